#!/usr/bin/env bash
# Drives `murphy lsp` from the `nvim` on the PATH, set up with the very lines that the manual gives.
# It tests the programs in the folder MURPHY_PROGRAMS, or else builds them.
set -euo pipefail
cd "$(dirname "$0")/.."

for program in nvim luacheck; do
    command -v "$program" >/dev/null || {
        echo "$0: $program is not on the PATH. Debian has the packages neovim and lua-check." >&2
        exit 2
    }
done
if [ -z "${MURPHY_PROGRAMS:-}" ]; then
    cargo build --quiet --workspace --locked --bin murphy
fi
PATH=$(cd "${MURPHY_PROGRAMS:-${CARGO_TARGET_DIR:-target}/debug}" && pwd):$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
awk '/^```/ { is_lua = /lua$/; next } is_lua' docs/guide/editors.md >"$scratch/init.lua"
cp tests/editors/neovim.lua "$scratch"
cp -R tests/cases/editor "$scratch/my models"
luacheck --quiet --globals vim -- "$scratch/init.lua" tests/editors/neovim.lua

# Neovim keeps its logs and state here, and reads none of the user's own.
export XDG_{CACHE,CONFIG,DATA,STATE}_HOME="$scratch/home"
cd "$scratch/my models"
timeout 120 nvim --headless -n -i NONE -u ../init.lua -c 'luafile ../neovim.lua' -c cquit </dev/null
murphy list votes.mph | grep -F PEERS
murphy fmt --check votes.mph
echo "Neovim has edited a model through the server"
