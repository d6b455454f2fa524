#!/usr/bin/env bash
# Tests the builds of the checker that `cargo test` does not make: each logic alone, and all of them
# without overflow checks, as the release profile of a library's user has it.
set -euo pipefail
cd "$(dirname "$0")/.."

# A folder of its own keeps a partial checker away from the one that the other tests run.
target=${CARGO_TARGET_DIR:-target}/features
checker=$target/debug/murphy-check
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf 'p cnf 1 2\n1 0\n-1 0\n' >"$scratch/clash.cnf"
printf '3 0 1 2 0\n' >"$scratch/clash.lrat"

status=0
complain() {
    echo "features: $1" >&2
    status=1
}

# The logic of a certificate, by its name.
logic_of() {
    case ${1##*/} in
    circuit-*) echo circuits ;;
    *.satisfiable-* | *.unsatisfiable-*) echo formulas ;;
    *.holds-* | *.consistent-* | *.inconsistent-* | *.countermodel-* | *.no-earlier-frame-*) echo theories ;;
    *) echo models ;;
    esac
}

# Usage: expect_check BUILT NEEDED ARGUMENT...
# A checker for the logic BUILT accepts what needs that logic. Anything else is an error, not a
# rejection, and names the feature that it needs.
expect_check() {
    local built=$1 needed=$2 code=0 output
    shift 2
    output=$("$checker" --brief "$@") || code=$?
    if [ "$built" = "$needed" ]; then
        [[ $code = 0 && $output = ACCEPTED* ]] || complain "$built does not accept $*: $output"
    else
        [[ $code = 2 && $output = ERROR*"feature \`$needed\`"* && $output != *ACCEPTED* ]] ||
            complain "$built does not ask for $needed on $*: $output"
    fi
}

declare -A unneeded=([models]='' [theories]='num-bigint' [formulas]='num-bigint nom' [circuits]='num-bigint nom')

for logic in models theories formulas circuits; do
    echo "-- $logic alone"
    only=(--quiet --locked --package murphy-checker --no-default-features --features "$logic")
    cargo clippy "${only[@]}" --target-dir "$target" -- -D warnings || complain "$logic has warnings"
    cargo build "${only[@]}" --target-dir "$target"

    crates=$(cargo tree "${only[@]}" --edges normal,build --prefix none)
    for crate in ${unneeded[$logic]}; do
        if grep -q "^$crate " <<<"$crates"; then
            complain "$logic builds $crate"
        fi
    done

    [[ $("$checker" --help) = *"Logics built in: $logic" ]] || complain "--help does not say $logic alone"
    for certificate in certificates/*.wcert certificates/*.wpk; do
        expect_check "$logic" "$(logic_of "$certificate")" "$certificate"
    done
    expect_check "$logic" formulas --cnf "$scratch/clash.cnf" --lrat "$scratch/clash.lrat"
done

echo "-- without overflow checks"
unchecked=()
for package in murphy-checker murphy-formats; do
    unchecked+=(--config "profile.dev.package.$package.overflow-checks=false")
    unchecked+=(--config "profile.dev.package.$package.debug-assertions=false")
done
cargo test --quiet --locked --package murphy-checker --tests --target-dir "$target" "${unchecked[@]}"
exit "$status"
