#!/usr/bin/env bash
# Takes Verilog designs through Yosys and ABC, as docs/guide/circuits.md does, and certifies what ABC
# says of them. It needs `yosys` and `berkeley-abc`. MURPHY_PROGRAMS names a folder with both of our
# programs; without it they are built.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${MURPHY_PROGRAMS:-}" ]; then
    cargo build --quiet --locked --workspace --bin murphy --bin murphy-check
    MURPHY_PROGRAMS=${CARGO_TARGET_DIR:-target}/debug
fi
PATH=$(cd "$MURPHY_PROGRAMS" && pwd):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp corpus/circuits/*.v tests/cases/circuits/*.v "$scratch"
cd "$scratch"

# Usage: expect CODE WORDS COMMAND...
expect() {
    local code=$1 words=$2 found=0 output
    shift 2
    output=$("$@" 2>&1) || found=$?
    if [[ $found != "$code" || $output != *"$words"* ]]; then
        printf 'circuits: "%s" should exit with %s and say "%s", but gave %s:\n%s\n' \
            "$*" "$code" "$words" "$found" "$output" >&2
        exit 1
    fi
}

# Usage: compile DESIGN PARAMETER VALUE NAME
compile() {
    yosys -q -p "read_verilog -formal $1.v; chparam -set $2 $3 top; prep -top top; flatten;
        memory_map; async2sync; techmap; setundef -anyseq; dffunmap; aigmap; opt_clean;
        write_aiger -zinit -symbols $4.aig; write_aiger -zinit -ascii $4.aag"
}

# Usage: try DESIGN PARAMETER LENGTH
# The design is safe with the parameter at 0. At 1 its shortest counterexample has this length.
try() {
    local design=$1 parameter=$2 length=$3
    echo "-- $design"
    rm -rf proof bug bounded shortest ./*.pla ./*.trace
    compile "$design" "$parameter" 0 good
    compile "$design" "$parameter" 1 bad

    expect 0 'Property proved' berkeley-abc -c 'read good.aig; fold; pdr -d -e -I good.pla'
    expect 0 'safe at every depth' murphy import good.aig good.pla --out proof
    expect 0 OK murphy-check proof --model good.aig --complete
    expect 0 OK murphy-check proof --model good.aag --complete
    expect 1 'another source' murphy-check proof --model bad.aig --complete
    # An invariant that excludes every state is false in the first.
    sed '/^[01-][01-]* 1$/{s/[01]/-/g;s/-$/1/}' good.pla >false.pla
    expect 1 'base` fails' murphy import good.aig false.pla

    expect 0 'was asserted' berkeley-abc -c 'read bad.aig; fold; pdr; write_cex -a bad.trace'
    expect 0 counterexample murphy import bad.aig bad.trace --out bug
    expect 0 OK murphy-check bug --model bad.aig --expect counterexample
    { head -n 2 bad.trace; echo '# DONE'; } >short.trace
    expect 1 'bad` fails' murphy import bad.aig short.trace

    expect 0 "was asserted in frame $length." berkeley-abc -c 'read bad.aig; fold; bmc3 -F 20'
    expect 1 "$length steps, minimal" murphy check bad.aig --bound events=20 --out shortest
    expect 0 'safe for' murphy check bad.aig --bound "events=$((length - 1))" --out bounded
    expect 0 OK murphy-check bounded --model bad.aig --bound "events=$((length - 1))" --complete
    expect 1 REJECTED murphy-check bounded --model bad.aig --complete
    expect 0 'safe for 12 steps' murphy check good.aig --bound events=12
}

try arbiter HURRY 4
try queue CARELESS 9
try mirror STALE 2
