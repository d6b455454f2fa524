#!/usr/bin/env bash
# Reports the size of the trusted base, checker/ and formats/, for each logic. Fails if it has a
# dependency that is not listed here, a build script or unsafe code.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each of the four that we chose, followed by what it brings in on any platform.
allowed=(
    bincode bincode_derive unty virtue
    nom memchr
    num-bigint autocfg num-integer num-traits
    sha2 block-buffer cfg-if cpufeatures crypto-common digest hybrid-array libc typenum
    murphy-checker murphy-formats
)

status=0
complain() {
    echo "trusted base: $1" >&2
    status=1
}

scripts/count-tokens.py checker/src/lib.rs checker/src/main.rs formats/src/lib.rs

# The workspace is selected, so that features which only the prover turns on count too.
crates=$(cargo tree --locked --workspace --edges normal,build --target all --prefix depth --no-dedupe |
    awk '/^0/ { inside = /^0murphy-checker / } inside && NF { sub(/^[0-9]+/, ""); print $1 }' | sort -u)
[ -n "$crates" ] || complain "cargo listed no dependencies"
for crate in $crates; do
    [[ " ${allowed[*]} " == *" $crate "* ]] || complain "$crate is not on the list of dependencies"
done

for package in checker formats; do
    if [ -e "$package/build.rs" ] || grep -qE '^build *=' "$package/Cargo.toml"; then
        complain "$package has a build script"
    fi
done
for root in checker/src/lib.rs checker/src/main.rs formats/src/lib.rs; do
    grep -qxF '#![forbid(unsafe_code)]' "$root" || complain "$root allows unsafe code"
done
exit "$status"
