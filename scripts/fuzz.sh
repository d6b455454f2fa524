#!/usr/bin/env bash
# usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Fuzzes each target for SECONDS (600) of CPU time, and fails if any input shows a fault.
# MURPHY names a ready-made prover to make the seeds with. docs/developing/testing.md has the rest.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-600}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "usage: $0 [SECONDS [TARGET...]]" >&2; exit 2; }
all=(container dimacs lrat aiger theory model checker)
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=("${all[@]}")
for target in "${targets[@]}"; do
    [[ " ${all[*]} " == *" $target "* ]] || { echo "the targets are: ${all[*]}" >&2; exit 2; }
done
work=target/fuzzing
seeds=$work/seeds

# Runs the prover. Its exit code tells the verdict, and any verdict makes a good seed.
certify() {
    "$MURPHY" "$@" --jobs 1 --timeout 20 --out "$(mktemp -d "$work/proved/XXXXXX")" \
        >>"$work/seeds.log" 2>&1 || true
}

make_seeds() {
    if [ -z "${MURPHY:-}" ]; then
        cargo build --locked --release --target-dir target
        MURPHY=target/release/murphy
    fi
    rm -rf "$seeds" "$work/proved" "$work/seeds.log"
    mkdir -p "$work/proved" "${all[@]/#/$seeds/}"
    cp corpus/*.mph "$seeds/model"
    cp corpus/*.md "$seeds/theory"
    cp tests/cases/clausal/*.cnf "$seeds/dimacs"
    cp corpus/circuits/*.aag tests/cases/circuits/*.a[ai]g "$seeds/aiger"
    cp certificates/circuit-* "$seeds/checker"
    for proof in tests/cases/clausal/*.lrat tests/cases/proof-formats/*.lpr; do
        { cat "${proof%.*}.cnf"; printf @; cat "$proof"; } >"$seeds/lrat/${proof##*/}"
    done

    # Comments would draw most of the edits.
    sed -i 's|^ *//.*||' "$seeds"/model/*
    sed -i -n '/^```muql/,/^```$/p' "$seeds"/theory/*

    for engine in closure bfs saturation layers unrolled cover products; do
        certify check --engine $engine tests/cases/fuzz/model/events.mph
        certify check --engine $engine "$seeds/model/counter.mph"
        certify check --engine $engine "$seeds/model/two_phase.mph" --set MANAGERS=1 --bound events=3
        certify check --engine $engine "$seeds/model/alternating_bit_fifo.mph" --set ITEMS=1 --bound events=3
        certify check --engine $engine "$seeds/model/alternating_bit_fifo.mph" --set FIXED=false --bound events=3
    done
    certify check "$seeds/theory/fixedpoints.md"
    certify check "$seeds/theory/voting.md"
    certify search "$seeds/theory/choices.md" --max-points 2 --max-stages 1
    for formula in ok_basic ok_rat_extension unit_deletion_sat; do
        certify check "tests/cases/clausal/$formula.cnf"
    done
    for folder in "$work"/proved/*; do
        find "$folder" -name '*.wcert' -size -17k | while read -r certificate; do
            cp "$certificate" "$seeds/checker/${folder##*/}-${certificate##*/}"
        done
    done
    for answer in bounded-safe counterexample no-shorter reachable unreachable holds countermodel; do
        compgen -G "$seeds/checker/*-$answer-*" >/dev/null ||
            { echo "no seed answers $answer: see $work/seeds.log" >&2; exit 2; }
    done
    cp "$seeds"/checker/* "$seeds/container"
    "$MURPHY" pack "$seeds"/checker/*satisfiable* --output "$seeds/container/formulas.wpk" >/dev/null

    # The dictionary is every short ASCII string that the parsers and the interpreter spell out.
    grep -rhoE '"[^"\\{} ]{1,16}"' formats/src/{mph,theory} checker/src/semantics/mph |
        LC_ALL=C grep -v '[^ -~]' | sort -u >"$work/words"
}

[ -s "$work/words" ] || make_seeds

# Stable Rust has the coverage pass, though no sanitizer; the trusted base has no unsafe code for
# one to watch. With --target the flags stay off build scripts and macros, which have no libFuzzer.
host=$(rustc --print host-tuple)
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares" \
    cargo build --locked --manifest-path tests/fuzz/Cargo.toml --profile fuzz --target "$host" \
    --target-dir target

# The checker's own stack size, and a cap that turns a huge allocation into a fault.
ulimit -s 262144 -v 3145728
status=0
TIMEFORMAT=%0U
for target in "${targets[@]}"; do
    mkdir -p "$work/corpus/$target" "$work/faults/$target"
    inputs=("$work/corpus/$target" "$seeds/$target")
    [ ! -d "tests/cases/fuzz/$target" ] || inputs+=("tests/cases/fuzz/$target")
    log=$work/$target.log
    : >"$log"
    # libFuzzer goes by the clock, so on a busy machine it is run until it has had its time.
    spent=0 code=0
    while [ "$spent" -lt "$seconds" ] && [ "$code" -eq 0 ]; do
        took=$({ time MURPHY_FUZZ_TARGET=$target "target/$host/fuzz/murphy-fuzz" "${inputs[@]}" \
            -max_total_time=$((seconds - spent + 10)) -timeout=10 -max_len=16384 -dict="$work/words" \
            -artifact_prefix="$work/faults/$target/" -print_final_stats=1 >>"$log" 2>&1; } 2>&1) || code=$?
        spent=$((spent + ${took##*$'\n'}))
    done
    runs=$(awk '/number_of_executed_units/ { sum += $2 } END { print sum + 0 }' "$log")
    echo "$target: $runs inputs in $spent s of CPU"
    [ "$code" -eq 0 ] || { status=1; grep -aE -A1 'panicked at|ERROR|Test unit written' "$log" || tail "$log"; }
done
exit "$status"
