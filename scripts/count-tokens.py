#!/usr/bin/env python3
"""Counts the tokens of Rust that a build of each logic compiles, without tests and comments.

Usage: scripts/count-tokens.py CRATE_ROOT...

It follows `mod` declarations, and gives each module to the logics that its `cfg` names. So the
report follows the Cargo features, and keeps no list of files. Tokens measure what there is to read
better than lines do, as packing code into fewer lines does not reduce them.
"""

import re
import sys
from collections import Counter
from pathlib import Path

LOGICS = ("models", "theories", "formulas", "circuits")

TOKEN = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/                      # a comment
    | b?r(?P<hashes>\#*)".*?"(?P=hashes)        # a raw string
    | b?"(?:\\.|[^"\\])*"                       # a string
    | b?'(?:\\.[^']*|[^'\\])'                   # a character
    | '?\w+                                     # a name, a number or a lifetime
    | \.\.= | <<= | >>= | :: | -> | => | \.\. | && | \|\| | [-+*/%^&|<>=!]=
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)
# rustfmt ends an item at the margin, with a semicolon or a closing brace.
TEST_ITEM = re.compile(r"^#\[cfg\(test\)\]\n(?:[^\n]*;$|.*?^\}$)", re.MULTILINE | re.DOTALL)
MODULE = re.compile(r"^((?:#\[[^\]]*\]\n)*)(?:pub(?:\(\w+\))? )?mod (\w+);", re.MULTILINE)


def count(path, logics, tokens):
    """Adds a file and its modules to `tokens`, under the logics that compile each."""
    source = TEST_ITEM.sub("", path.read_text(encoding="utf-8"))
    tokens[logics] += sum(not token[0].startswith(("//", "/*")) for token in TOKEN.finditer(source))

    folder = path.parent if path.stem in ("lib", "main", "mod") else path.with_suffix("")
    for attributes, name in MODULE.findall(source):
        condition = "".join(re.findall(r"#\[cfg\([^\]]*\]", attributes))
        named = re.findall(r'feature = "(\w+)"', condition) or LOGICS
        file = folder / f"{name}.rs"
        if not file.exists():
            file = folder / name / "mod.rs"
        count(file, tuple(logic for logic in logics if logic in named), tokens)


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    tokens = Counter()
    for root in sys.argv[1:]:
        count(Path(root), LOGICS, tokens)

    def row(number, what):
        print(f"{number:9,}  {what}")

    print("Tokens of Rust, without tests and comments:")
    for logics in sorted(tokens, key=lambda logics: (-len(logics), [*map(LOGICS.index, logics)])):
        row(tokens[logics], ("shared by " if len(logics) > 1 else "only for ") + ", ".join(logics))
    row(tokens.total(), "in all")
    for logic in LOGICS:
        built = sum(number for logics, number in tokens.items() if logic in logics)
        row(built, f"in a checker for {logic} alone")


if __name__ == "__main__":
    main()
