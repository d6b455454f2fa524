#!/usr/bin/env bash
# Writes the .crate files of the last commit in a folder.
#
# Usage: scripts/package.sh DIR
#
# Cargo leaves a workspace's profiles out of its packages, and they make the checker faster and give
# it a second guard against overflow. So the packages are made from a copy in which the two programs'
# manifests carry the workspace's release profiles.
set -euo pipefail
mkdir -p "${1:?usage: scripts/package.sh DIR}"
destination=$(cd "$1" && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

git -C "$(dirname "$0")/.." archive HEAD | tar -x -C "$copy"
cd "$copy"
for manifest in checker/Cargo.toml prover/Cargo.toml; do
    { echo; awk '/^\[/ { keep = /^\[profile\.release/ } keep' Cargo.toml; } >>"$manifest"
done
cargo package --quiet --locked --no-verify --workspace --exclude murphy-tests --target-dir target
cp target/package/*.crate "$destination"
