#!/usr/bin/env bash
# Fails if the trusted base, checker/ and formats/, is too long or has a dependency that is not listed.
set -euo pipefail
cd "$(dirname "$0")/.."

budget=7500
# Each of the four that we chose, followed by what it brings in on any platform.
allowed="
    bincode bincode_derive unty virtue
    nom memchr
    num-bigint autocfg num-integer num-traits
    sha2 block-buffer cfg-if cpufeatures crypto-common digest hybrid-array libc typenum
    murphy-checker murphy-formats"

status=0
complain() {
    echo "trusted base: $1" >&2
    status=1
}

# Tests, comments and blank lines are not counted. A test module ends its file.
lines=$(find checker/src formats/src -name '*.rs' ! -name tests.rs ! -path '*/tests/*' -exec awk '
    FNR == 1 { tests = 0 }
    /^#\[cfg\(test\)\]/ { getline; if ($0 ~ /\{/) tests = 1; next }
    !tests && !/^[[:space:]]*(\/\/|$)/' {} + | wc -l)
echo "trusted base: $lines lines, of at most $budget"
[ "$lines" -le "$budget" ] || complain "it is over its budget"

# The workspace is selected, so that features which only the prover turns on count too.
crates=$(cargo tree --locked --workspace --edges normal,build --target all --prefix depth --no-dedupe |
    awk '/^0/ { inside = /^0murphy-checker / } inside && NF { sub(/^[0-9]+/, ""); print $1 }' | sort -u)
[ -n "$crates" ] || complain "cargo listed no dependencies"
for crate in $crates; do
    grep -qxF "$crate" <(printf '%s\n' $allowed) || complain "$crate is not on the list of dependencies"
done

for package in checker formats; do
    [ ! -e "$package/build.rs" ] || complain "$package has a build script"
    grep -qxF '#![forbid(unsafe_code)]' "$package/src/lib.rs" || complain "$package allows unsafe code"
done
exit "$status"
