#!/usr/bin/env bash
# Builds murphy-check of the last commit twice, offline, from vendored sources in two different
# folders, and fails unless the two programs have the same bytes.
#
# Usage: scripts/rebuild-checker.sh [DIR]
#
# With DIR it leaves there the program, and the sources as murphy-check-sources.tar.gz. The build.sh
# in that archive needs no network, and gives the same bytes with the same toolchain and linker.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sources=$scratch/murphy-check-sources

mkdir -p "$sources/.cargo"
git -C "$(dirname "$0")/.." archive HEAD Cargo.toml Cargo.lock checker formats \
    LICENSE-MIT LICENSE-APACHE NOTICES.md | tar -x -C "$sources"
(
    cd "$sources"
    # Without the prover, cargo keeps and vendors only the checker's part of the lock file.
    sed -e 's/^members = .*/members = ["formats", "checker"]/' -e '/^default-members/d' Cargo.toml >cut.toml
    mv cut.toml Cargo.toml
    cargo vendor --quiet vendor
)
cat >"$sources/.cargo/config.toml" <<'END'
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "vendor"
END
cat >"$sources/build.sh" <<'END'
#!/bin/sh
# Builds target/release/murphy-check. The empty cargo home keeps a user's settings and caches out,
# and the remapping keeps this folder's name out of the program.
set -eu
cd "$(dirname "$0")"
here=$(pwd -P)
CARGO_HOME=$here/target/home CARGO_ENCODED_RUSTFLAGS=--remap-path-prefix=$here=. \
    cargo build --quiet --frozen --release --target-dir target --bin murphy-check
END
chmod +x "$sources/build.sh"
tar -czf "$sources.tar.gz" -C "$scratch" murphy-check-sources

programs=()
for folder in "$scratch/first" "$scratch/second/and deeper"; do
    mkdir -p "$folder"
    tar -xzf "$sources.tar.gz" -C "$folder"
    "$folder/murphy-check-sources/build.sh"
    programs+=("$folder/murphy-check-sources/target/release/murphy-check")
done
cmp "${programs[@]}"
echo "Both builds have the SHA-256 $(sha256sum <"${programs[0]}" | cut -d' ' -f1), with $(rustc --version)."
if [ $# -gt 0 ]; then
    mkdir -p "$1"
    cp "${programs[0]}" "$sources.tar.gz" "$1"
fi
