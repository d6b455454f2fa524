#!/usr/bin/env bash
# Installs the last commit as a user would, from its packages and from a git URL, and runs each
# program's main job outside the checkout.
#
# Usage: scripts/test-install.sh [checker]
#
# With `checker` it installs only murphy-check, which takes a minute; the prover builds CaDiCaL too.
# Set MURPHY_BUILD_DIR to a folder to keep the builds in for the next run.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
build=$(mkdir -p "${MURPHY_BUILD_DIR:=$scratch/build}" && cd "$MURPHY_BUILD_DIR" && pwd)
cd "$scratch"

# Runs a command that must end with the given exit code.
exits() {
    local expected=$1 code=0
    shift
    "$@" || code=$?
    [ "$code" -eq "$expected" ] || { echo "FAILED: \`$*\` exited with $code, not $expected" >&2; exit 1; }
}

"$repository/scripts/package.sh" packages
for crate in packages/*.crate; do
    tar -xzf "$crate" -C packages
    for file in LICENSE-MIT LICENSE-APACHE NOTICES.md; do
        exits 0 cmp "$repository/$file" "${crate%.crate}/$file"
    done
done
git clone --quiet --bare "$repository" murphy.git
commit=$(git -C "$repository" rev-parse HEAD)

# Installs package $2 under the folder $1, which is named after the way to do it.
install_from() {
    local way=$1 package=$2 from=() patches=()
    if [ "$way" = git ]; then
        from=(--git "file://$scratch/murphy.git" --rev "$commit" "$package")
    else
        local folder dependency
        folder=$(echo "$scratch/packages/$package"-[0-9]*/)
        exits 0 grep -q 'overflow-checks = true' "$folder/Cargo.toml"
        # The packages that this one depends on stand in for their published selves.
        for dependency in murphy-formats murphy-checker murphy-authoring murphy-strands; do
            [ "$dependency" != "$package" ] || continue
            patches+=(--config "patch.crates-io.$dependency.path='$(echo "$scratch/packages/$dependency"-[0-9]*/)'")
        done
        # This records the stand-ins in the lock file, and keeps every other version.
        cargo update --quiet --workspace --manifest-path "$folder/Cargo.toml" "${patches[@]}"
        from=(--path "$folder" "${patches[@]}")
    fi
    cargo install --quiet --locked --root "$scratch/$way" --target-dir "$build" "${from[@]}"
}

printf 'p cnf 2 3\n1 2 0\n-1 0\n-2 0\n' >small.cnf
printf '4 0 2 3 1 0\n' >right.lrat
printf '4 0 2 1 0\n' >wrong.lrat
cp "$repository/corpus/ledger.mph" .

for way in package git; do
    echo "== murphy-check from a $way, with no C or C++ compiler"
    CC=false CXX=false install_from "$way" murphy-checker
    check=$scratch/$way/bin/murphy-check
    exits 0 "$check" --cnf small.cnf --lrat right.lrat
    exits 1 "$check" --cnf small.cnf --lrat wrong.lrat
    if [ -d "$repository/certificates" ]; then
        cp -R "$repository/certificates" "$way-certificates"
        exits 0 "$check" --brief "$way-certificates"
    fi
    [ "${1:-}" != checker ] || continue

    echo "== murphy from a $way"
    install_from "$way" murphy
    murphy=$scratch/$way/bin/murphy
    exits 0 "$murphy" check ledger.mph --out "$way-safe"
    exits 0 "$check" --model ledger.mph --complete "$way-safe"
    exits 0 "$murphy" demo --brief
    # Alone, the prover runs the kernel in a fresh process of itself.
    mv "$check" "$scratch/murphy-check"
    exits 1 "$murphy" check ledger.mph --set ATOMIC_APPLY=false --out "$way-broken"
    exits 0 "$scratch/murphy-check" --expect minimal "$way-broken"
done
echo "Every installation works."
