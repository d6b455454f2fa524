#!/usr/bin/env bash
# usage: scripts/mutants.sh [rules|rest|all [K/N [CARGO-MUTANTS OPTION...]]]
# Mutates checker/, the proof rules first, and fails if the tests miss a mutant.
# K/N takes one shard of N, with K from 0. It needs `cargo install --locked cargo-mutants`.
set -euo pipefail
cd "$(dirname "$0")/.."

part=${1:-all}
shard=${2:-0/1}
options=("${@:3}")
if [[ ! $part =~ ^(rules|rest|all)$ || ! $shard =~ ^[0-9]+/[1-9][0-9]*$ ]]; then
    echo "usage: $0 [rules|rest|all [K/N [CARGO-MUTANTS OPTION...]]]" >&2
    exit 2
fi
if ! cargo mutants --version >/dev/null 2>&1; then
    echo "cargo-mutants is missing: cargo install --locked cargo-mutants" >&2
    exit 2
fi

rules=('checker/src/proof/*.rs' 'checker/src/theory/*.rs' checker/src/{lrat,formula,verdict}.rs)
# The tests of the rules, of forgeries and of the semantics. The others are about the prover.
tests=(--lib --test={rules,forgeries,engines,clausal,theories,container,language,archives,fuzz_inputs})
status=0

# Takes the name of a part, and the options that select its files.
mutate() {
    local output="target/mutants/$1-${shard/\//-of-}" code=0
    mkdir -p "$output"
    # Its own baseline would run only the mutated package, so ours is below and the timeout is stated.
    cargo mutants --package murphy-checker "${@:2}" --test-workspace=true --timeout 900 \
        --no-shuffle --shard "$shard" --output "$output" "${tests[@]/#/--cargo-arg=}" \
        --baseline=skip "${options[@]}" || code=$?
    case $code in
        0) ;;
        2 | 3) echo "see missed.txt and timeout.txt in $output/mutants.out" >&2; status=1 ;;
        *) exit "$code" ;;
    esac
}

# If a test failed already, every mutant would seem to be caught.
cargo test --locked --workspace "${tests[@]}"
[ "$part" = rest ] || mutate rules "${rules[@]/#/--file=}"
[ "$part" = rules ] || mutate rest "${rules[@]/#/--exclude=}"
exit "$status"
