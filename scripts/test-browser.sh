#!/usr/bin/env bash
# Runs the tests of the HTML report in a real browser, which `cargo test` leaves out.
# It uses the program that CHROMIUM names, or else a Chromium on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)} || {
    echo "$0: Chromium is not on the PATH. Install it, or set CHROMIUM to its program." >&2
    exit 2
}
export CHROMIUM

# With --workspace, the libraries that `cargo test --workspace` has built serve here too.
exec cargo test --workspace --locked --features murphy-tests/browser --test browser "$@"
