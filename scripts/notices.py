#!/usr/bin/env python3
"""Writes NOTICES.md from the licence files of what is linked in. With --check, only compares."""

import json
import subprocess
import sys
from pathlib import Path

ROOT: Path = Path(__file__).resolve().parent.parent
TARGET: str = "x86_64-unknown-linux-gnu"
# C and C++ code that a crate bundles under a licence of its own: (name, crate, file).
BUNDLED: list[tuple[str, str, str]] = [
    ("CaDiCaL", "cadical-sys", "cadical/LICENSE"),
    ("drat-trim", "cadical-sys", "cadical/test/cnf/drat-trim.c"),
    ("XZ Utils (liblzma)", "liblzma-sys", "xz/COPYING.0BSD"),
    ("Zstandard", "zstd-sys", "zstd/LICENSE"),
]


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, text=True)


def linked(package: str) -> set[tuple[str, str]]:
    """The name and version of each crate that is linked into `package`."""
    tree: str = cargo("tree", "-p", package, "-e", "normal,no-proc-macro", "--prefix", "none", "--target", TARGET)
    crates = (line.split() for line in tree.splitlines() if not line.startswith("murphy"))
    return {(name, version.removeprefix("v")) for name, version, *_ in crates}


def licence_files(folder: Path, expression: str) -> list[Path]:
    """The MIT licence where the crate offers it as a choice, or else all its licence files."""
    files: list[Path] = sorted(
        path for path in folder.iterdir() if path.name.upper().startswith(("LICEN", "COPYING")) and path.is_file()
    )
    mit: list[Path] = [path for path in files if "MIT" in path.name.upper()]
    if not files:
        sys.exit(f"{folder.name} has no licence file")
    return mit if mit and " AND " not in expression else files


def text_of(path: Path) -> str:
    text: str = path.read_text(encoding="utf-8")
    if path.suffix == ".c":
        text = text[text.index("Copyright") : text.index("*/")].rstrip("* \n")
    return "\n".join(line.rstrip() for line in text.strip("\n").splitlines())


def notices() -> str:
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", TARGET))["packages"]
    crates: set[tuple[str, str]] = linked("murphy")
    folders: dict[str, Path] = {}
    users: dict[str, set[str]] = {}
    for package in packages:
        if (package["name"], package["version"]) in crates:
            folder = folders[package["name"]] = Path(package["manifest_path"]).parent
            for path in licence_files(folder, package["license"]):
                users.setdefault(text_of(path), set()).add(package["name"])
    for name, crate, file in BUNDLED:
        users.setdefault(text_of(folders[crate] / file), set()).add(name)
    in_checker: str = ", ".join(sorted(name for name, _ in linked("murphy-checker")))
    sections: list[str] = [f"## {', '.join(sorted(names))}\n\n```text\n{text}\n```\n" for text, names in users.items()]
    return "\n".join([
        "# Notices\n",
        "Murphy is under the MIT or the Apache 2.0 licence, at your choice. On Linux, `murphy` links everything below.",
        "Both programs also link Rust's standard library, which is under the same two licences as Murphy.\n",
        f"`murphy-check` links only {in_checker}.\n",
        "Where a crate offers the MIT licence among others, that one is given. `scripts/notices.py` writes this file.\n",
        *sorted(sections, key=str.lower),
    ])


if __name__ == "__main__":
    file: Path = ROOT / "NOTICES.md"
    if sys.argv[1:] != ["--check"]:
        file.write_text(notices(), encoding="utf-8")
    elif file.read_text(encoding="utf-8") != notices():
        sys.exit("NOTICES.md is out of date: run scripts/notices.py")
