#!/bin/sh
# Fails unless all that MODEL states is proved, exactly as it is written. Then leaves the proof in
# PACKAGE. MODEL may be a theory too.
#
# Usage: release-gate.sh MODEL PACKAGE [OPTION OF `murphy check`]...
set -eu
[ $# -ge 2 ] || { echo "usage: $0 MODEL PACKAGE [OPTION]..." >&2; exit 2; }
model=$1 package=$2
shift 2

# Neither an earlier package nor an earlier run's certificates may pass for this run's.
case $package in
*.wpk) rm -f "$package" ;;
*) echo "$0: the package's name must end in .wpk" >&2; exit 2 ;;
esac
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

murphy check "$model" --out "$work/out" "$@"
murphy pack "$work/out" --output "$work/proof.wpk"
# This line is the gate. It trusts nothing that the two above said.
murphy-check --model "$model" --complete "$work/proof.wpk"

mkdir -p "$(dirname "$package")"
cp "$work/proof.wpk" "$package.partial"
mv "$package.partial" "$package"
