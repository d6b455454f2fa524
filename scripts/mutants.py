#!/usr/bin/env python3
"""Mutates checker/src, and fails if the checker's own tests miss a mutant that is not explained
in checker/tests/survivors.txt. It needs `cargo install --locked cargo-mutants`.

cargo-mutants names the mutants. A build for each would take hours, so they share one: each function
gets a copy of its body for each of its mutants, and the variable MUTANT says which copy runs.
"""

import argparse
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ROOT: Path = Path(__file__).resolve().parent.parent
SURVIVORS: Path = ROOT / "checker/tests/survivors.txt"
RULES: tuple[str, ...] = ("cells/", "rules/", "claims/", "semantics/theory/", "verdict/")
# cargo-mutants looks into no macro, `new` or `Default`. It is shown these, which are just as long.
CHECKS: tuple[str, ...] = ("require",)
DISGUISES: dict[str, str] = {f"{name}!(": f"{name}_(" for name in CHECKS} | {"fn new(": "fn neW(", "impl Default": "impl DefaulT"}
# A whole statement, as rustfmt lays it out, that begins with a call or returns an error.
STATEMENT: re.Pattern[str] = re.compile(r"(?m)^(?=( +)((?:[\w.:]+!?|return Err)\(.*(?:\n\1[ )}].*)*))")
# The checker spells its arithmetic as methods, which cargo-mutants does not change.
ARITHMETIC: re.Pattern[str] = re.compile(r"(?<=\.)(strict|checked|saturating|wrapping)_(add|sub|mul)(?=\()")
OTHER_OPERATION: dict[str, str] = {"add": "sub", "sub": "add", "mul": "add"}
SWITCH: str = """
/// The mutant to run. With 0, each function that is entered is noted in the file `REACHED`.
pub(crate) fn mutant(function: usize) -> usize {
    use std::{env::var, io::Write, sync::LazyLock, sync::Once};
    static MUTANT: LazyLock<usize> = LazyLock::new(|| var("MUTANT").unwrap().parse().unwrap());
    static NOTED: [Once; 10_000] = [const { Once::new() }; 10_000];
    let mutant: usize = *MUTANT;
    if mutant == 0 {
        NOTED[function].call_once(|| {
            let file = std::fs::File::options().append(true).open(var("REACHED").unwrap());
            file.unwrap().write_all(format!("{function} ").as_bytes()).unwrap();
        });
    }
    mutant
}
"""


@dataclass(frozen=True)
class Body:
    """The statements of a function. Here, as in a mutant, places are counted in characters."""

    number: int
    name: str
    start: int
    end: int
    # Whether each mutant needs its own build: copies cannot return one `impl` type, and `main` has no switch.
    alone: bool


@dataclass
class Mutant:
    number: int
    file: str
    start: int
    end: int
    replacement: str
    body: Body | None
    name: str
    outcome: str = ""


@dataclass
class Test:
    command: list[str]
    seconds: float
    reached: set[int]


def copy_sources(tree: Path) -> dict[str, str]:
    """Makes a workspace of the trusted base alone, and gives the text of the checker's files."""
    for folder in ("formats", "checker"):
        shutil.rmtree(tree / folder, ignore_errors=True)
        shutil.copytree(ROOT / folder, tree / folder)
    shutil.copy(ROOT / "Cargo.lock", tree)
    manifest: str = re.sub(r"(?m)^(default-)?members = .*", 'members = ["checker"]', (ROOT / "Cargo.toml").read_text(), count=1)
    manifest = re.sub(r"(?m)^default-members = .*", "", manifest)
    (tree / "Cargo.toml").write_text(manifest + "[profile.dev.package.murphy-checker]\nopt-level = 0\n")
    source: Path = ROOT / "checker/src"
    return {str(path.relative_to(source)): path.read_text() for path in source.rglob("*.rs")}


def write_sources(tree: Path, sources: dict[str, str]) -> None:
    for file, text in sources.items():
        (tree / "checker/src" / file).write_text(text)


def describe(file: str, text: str, start: int, end: int, replacement: str, body: Body | None) -> str:
    """A name that has no line number, and so outlasts changes to the code around it."""
    before, after = text[text.rfind("\n", 0, start) + 1 : start], text[end : text.index("\n", end)]
    old: str = "body" if body and (start, end) == (body.start, body.end) else text[start:end]
    old = " ".join(old.split())[:70]
    return " ".join(f"{file} {body.name if body else 'const'}: {before}[{old} => {replacement}]{after}".split())


def list_mutants(tree: Path, sources: dict[str, str]) -> list[Mutant]:
    """Those of cargo-mutants, one for each arithmetic method, and one that leaves out each statement that can refuse."""
    pattern: str = "|".join(map(re.escape, DISGUISES))
    write_sources(tree, {file: re.sub(pattern, lambda m: DISGUISES[m[0]], text) for file, text in sources.items()})
    command: list[str] = ["cargo", "mutants", "--package", "murphy-checker", "--list", "--json"]
    listed: list[dict] = json.loads(subprocess.check_output(command, cwd=tree))
    mutants: list[Mutant] = []
    for file in sorted(sources, key=lambda file: (not file.startswith(RULES), file)):
        text: str = sources[file]
        lines: list[int] = [0, 0] + [newline.end() for newline in re.finditer("\n", text)]
        changes: list[tuple[int, int, str]] = []
        bodies: dict[int, Body] = {}
        for each in (each for each in listed if each["file"] == f"checker/src/{file}"):
            start, end = (lines[each["span"][side]["line"]] + each["span"][side]["column"] - 1 for side in ("start", "end"))
            changes.append((start, end, each["replacement"]))
            if each["genre"] == "FnValue":
                name: str = each["function"]["function_name"].replace("neW", "new").replace("DefaulT", "Default")
                alone: bool = "impl " in each["function"]["return_type"] or file == "main.rs"
                bodies.setdefault(start, Body(len(mutants) + len(changes), name, start, end, alone))
        for found in STATEMENT.finditer(text):
            refuses: bool = found[2].endswith("?;") or found[2].startswith((*CHECKS, "reject!", "return Err"))
            if refuses and found[2].endswith(";") and any(b.start <= found.start(2) < b.end for b in bodies.values()):
                changes.append((*found.span(2), ""))
        for found in ARITHMETIC.finditer(text):
            if any(b.start <= found.start() < b.end for b in bodies.values()):
                changes.append((*found.span(), f"{found[1]}_{OTHER_OPERATION[found[2]]}"))
        for start, end, replacement in sorted(set(changes)):
            body: Body | None = next((b for _, b in sorted(bodies.items()) if b.start <= start < b.end), None)
            name = describe(file, text, start, end, replacement, body)
            mutants.append(Mutant(len(mutants) + 1, file, start, end, replacement, body, name))
    return mutants


def weave(text: str, mutants: list[Mutant]) -> tuple[str, list[tuple[range, Mutant]]]:
    """One file with all of these mutants, and the lines that each takes."""
    woven, done = "", 0
    places: list[tuple[range, Mutant]] = []
    for body in sorted({mutant.body for mutant in mutants}, key=lambda body: body.start):
        woven += f"{text[done : body.start]}match crate::mutant({body.number}) {{\n"
        for mutant in (mutant for mutant in mutants if mutant.body == body):
            first: int = woven.count("\n") + 1
            copy: str = f"{text[body.start : mutant.start]} {mutant.replacement} {text[mutant.end : body.end]}"
            woven += f"{mutant.number} => {{ {copy}\n}}\n"
            places.append((range(first, woven.count("\n") + 1), mutant))
        woven += f"_ => {{ {text[body.start : body.end]}\n}} }}"
        done = body.end
    return woven + text[done:], places


def build(tree: Path) -> tuple[list[str], list[dict]]:
    """The programs that hold the checker's tests, but for those that read its source, and the compiler's errors."""
    command: list[str] = ["cargo", "test", "--package", "murphy-checker", "--lib", "--test", "golden", "--no-run", "--message-format=json"]
    settings: dict[str, str] = {"RUSTFLAGS": "--cap-lints=allow", "CARGO_TARGET_DIR": "target", "CARGO_BUILD_BUILD_DIR": "target"}
    ended = subprocess.run(command, cwd=tree, env=os.environ | settings, capture_output=True, text=True)
    messages: list[dict] = [json.loads(line) for line in ended.stdout.splitlines()]
    errors: list[dict] = [each["message"] for each in messages if each.get("message", {}).get("level") == "error"]
    if ended.returncode != 0 and not errors:
        sys.exit(ended.stderr)
    return [each["executable"] for each in messages if each.get("executable") and each["profile"]["test"]], errors


def build_together(tree: Path, sources: dict[str, str], mutants: list[Mutant]) -> list[str]:
    """Builds these mutants into one checker, but for those that do not compile."""
    while True:
        viable: list[Mutant] = [mutant for mutant in mutants if mutant.outcome != "unviable"]
        woven = {file: weave(text, [each for each in viable if each.file == file]) for file, text in sources.items()}
        write_sources(tree, {file: text + SWITCH * (file == "lib.rs") for file, (text, _) in woven.items()})
        programs, errors = build(tree)
        if not errors:
            return programs
        for span in (span for error in errors for span in error["spans"] if span["is_primary"]):
            while span["expansion"]:
                span = span["expansion"]["span"]
            for lines, mutant in woven.get(span["file_name"].removeprefix("checker/src/"), ("", []))[1]:
                if span["line_start"] in lines:
                    mutant.outcome = "unviable"
        if all(mutant.outcome != "unviable" for mutant in viable):
            sys.exit("".join(error["rendered"] for error in errors))


def run(tree: Path, command: list[str], mutant: int, seconds: float) -> str:
    """What one test makes of a mutant, within 4 GiB and this much processor time."""

    def confine() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (int(seconds), int(seconds) + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    settings: dict[str, str] = os.environ | {"MUTANT": str(mutant), "REACHED": str(tree / "reached")}
    quiet: dict[str, int] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    child = subprocess.Popen(command, cwd=tree / "checker", env=settings, preexec_fn=confine, process_group=0, **quiet)
    try:
        return {0: "survived", -signal.SIGXCPU: "timed out"}.get(child.wait(10 * seconds), "caught")
    except subprocess.TimeoutExpired:
        return "timed out"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


def baseline(tree: Path, programs: list[str]) -> list[Test]:
    """Every test, the quickest first. If one failed already, every mutant would seem to be caught."""
    tests: list[Test] = []
    for program in programs:
        for name in re.findall(r"(?m)^(\S+): test$", subprocess.check_output([program, "--list"], text=True)):
            (tree / "reached").write_text("")
            command, start = [program, "--exact", name], time.monotonic()
            if run(tree, command, 0, 60) != "survived":
                sys.exit(f"the test {name} fails without a mutant")
            tests.append(Test(command, time.monotonic() - start, set(map(int, (tree / "reached").read_text().split()))))
    return sorted(tests, key=lambda test: test.seconds)


def judge(tree: Path, mutant: Mutant, tests: list[Test]) -> None:
    outcomes = (run(tree, test.command, mutant.number, 2 + 4 * test.seconds) for test in tests)
    mutant.outcome = next((outcome for outcome in outcomes if outcome != "survived"), "survived")


def judge_all(tree: Path, sources: dict[str, str], mutants: list[Mutant]) -> None:
    together: list[Mutant] = [mutant for mutant in mutants if mutant.body and not mutant.body.alone]
    tests: list[Test] = baseline(tree, build_together(tree, sources, together))
    for mutant in (mutant for mutant in together if not mutant.outcome):
        judge(tree, mutant, [test for test in tests if mutant.body.number in test.reached])
        print(f"{mutant.outcome}: {mutant.name}", file=sys.stderr)
    write_sources(tree, sources)
    for mutant in (mutant for mutant in mutants if not mutant.outcome):
        text: str = sources[mutant.file]
        write_sources(tree, {mutant.file: f"{text[: mutant.start]} {mutant.replacement} {text[mutant.end :]}"})
        if build(tree)[1]:
            mutant.outcome = "unviable"
        else:
            judge(tree, mutant, tests)
        write_sources(tree, {mutant.file: text})
        print(f"{mutant.outcome}: {mutant.name}", file=sys.stderr)


def known_survivors() -> list[tuple[str, str]]:
    """The name and kind of each. A line `KIND: REASON` stands above the indented names that it explains."""
    known: list[tuple[str, str]] = []
    kind: str = ""
    for line in SURVIVORS.read_text().splitlines():
        if line.startswith(" "):
            known.append((line.strip(), kind))
        elif line and not line.startswith("#"):
            kind = line.partition(":")[0]
    return known


def report(mutants: list[Mutant], prefixes: tuple[str, ...]) -> bool:
    """Prints the counts, and says whether every survivor is known."""
    known: list[tuple[str, str]] = [each for each in known_survivors() if each[0].startswith(prefixes)]
    kinds: dict[str, str] = dict(known)
    for title, is_rule in (("proof rules", True), ("the rest", False)):
        part: list[Mutant] = [mutant for mutant in mutants if mutant.file.startswith(RULES) == is_rule]
        counts = Counter(m.outcome + (f" ({kinds.get(m.name, 'NEW')})" if m.outcome == "survived" else "") for m in part)
        print(f"{title}: {len(part)} mutants", *(f"{count} {what}" for what, count in sorted(counts.items())), sep=", ")
    found = Counter(mutant.name for mutant in mutants if mutant.outcome == "survived")
    listed = Counter(name for name, _ in known)
    slow = Counter(mutant.name for mutant in mutants if mutant.outcome == "timed out")
    for name in (listed - found - slow).elements():
        print(f"is listed, but did not survive: {name}")
    for name in (found - listed).elements():
        print(f"survives, and is not listed: {name}")
    return found <= listed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", nargs="*", default=[""], help="mutate only these, such as cells/ or rules/lrat/")
    parser.add_argument("--work", type=Path, default=ROOT / "target/mutants", help="where to build")
    options: argparse.Namespace = parser.parse_args()
    if subprocess.run(["cargo", "mutants", "--version"], capture_output=True).returncode != 0:
        parser.error("cargo-mutants is missing: cargo install --locked cargo-mutants")
    tree: Path = options.work.resolve() / "workspace"
    sources: dict[str, str] = copy_sources(tree)
    mutants: list[Mutant] = [each for each in list_mutants(tree, sources) if each.name.startswith(tuple(options.prefix))]
    if not mutants:
        parser.error("no file in checker/src with a mutant begins so")
    judge_all(tree, sources, mutants)
    sys.exit(0 if report(mutants, tuple(options.prefix)) else 1)


if __name__ == "__main__":
    main()
