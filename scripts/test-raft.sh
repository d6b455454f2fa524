#!/usr/bin/env bash
# Checks logs of the `raft` crate against tests/raft/raft.mph, with and without a planted fault.
# It tests the programs in the folder MURPHY_PROGRAMS, or else builds them.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v protoc >/dev/null || {
    echo "$0: protoc is not on the PATH. Debian has the package protobuf-compiler." >&2
    exit 2
}
target=${CARGO_TARGET_DIR:-target}
if [ -z "${MURPHY_PROGRAMS:-}" ]; then
    cargo build --quiet --workspace --locked --bin murphy --bin murphy-check
fi
cargo fmt --check --manifest-path tests/raft/Cargo.toml
cargo build --quiet --locked --manifest-path tests/raft/Cargo.toml --target-dir "$target/raft"
PATH=$(cd "${MURPHY_PROGRAMS:-$target/debug}" && pwd):$(cd "$target/raft/debug" && pwd):$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp tests/raft/raft.mph "$scratch"
cd "$scratch"

# conform CODE TEXT ARGUMENT...: `murphy conform raft.mph` must exit with the code, and print the text.
conform() {
    local code=0
    murphy conform raft.mph "${@:3}" --strict --timeout 300 >output 2>&1 || code=$?
    if [ "$code" -ne "$1" ] || ! grep -qxF "$2" output; then
        echo "$0: with \`${*:3}\` it exited with $code, and should say \`$2\` and exit with $1:" >&2
        cat output >&2
        exit 1
    fi
}

murphy fmt --check raft.mph
for seed in 1 2 28; do
    raft-logs --seed "$seed" --lines 5000 >"run-$seed.jsonl"
done
conform 0 "Coverage: the timelines ran 12 of 12 handlers, timers and actions." run-*.jsonl
conform 0 "RESULT: VERIFIED: THE LOG CONFORMS" run-2.jsonl --confirm murphy-out

mkdir nodes
for node in 0 1 2; do
    grep -F "{\"node\":\"Server[$node]\"" run-1.jsonl >"nodes/$node.jsonl"
done
conform 0 "RESULT: VERIFIED: THE LOG CONFORMS" nodes

# The harness tells of the second vote itself, so the line does not come from Murphy.
raft-logs --seed 28 --lines 2500 --forget-vote >forgetful.jsonl 2>second-votes
line=$(sed -n '1s/^line \([0-9]*\):.*/\1/p' second-votes)
conform 1 "RESULT: VERIFIED: THE LOG DIVERGES AT forgetful.jsonl:$line" forgetful.jsonl --out fault
conform 1 "RESULT: VERIFIED: THE LOG DIVERGES AT forgetful.jsonl:$line" forgetful.jsonl --confirm fault
echo "the raft crate's logs conform, and the forgotten vote diverges at line $line"
