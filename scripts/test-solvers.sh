#!/usr/bin/env bash
# Imports the proofs of the `cryptominisat5` and `cadical` on the PATH, which `cargo test` does not need.
# It tests the programs in the folder MURPHY_PROGRAMS, or else builds them.
set -euo pipefail
cd "$(dirname "$0")/.."

for solver in cryptominisat5 cadical; do
    command -v "$solver" >/dev/null || {
        echo "$0: $solver is not on the PATH. Debian has the packages cryptominisat and cadical." >&2
        exit 2
    }
done
if [ -z "${MURPHY_PROGRAMS:-}" ]; then
    cargo build --quiet --workspace --locked --bin murphy --bin murphy-check
fi
PATH=$(cd "${MURPHY_PROGRAMS:-${CARGO_TARGET_DIR:-target}/debug}" && pwd):$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp tests/cases/proof-formats/{four,pigeons}.cnf "$scratch"
cp tests/cases/clausal/{tautology_in_input,empty_clause_in_input}.cnf "$scratch"
cd "$scratch"

# exits CODE TEXT COMMAND...: the command must exit with the code, and print the text.
exits() {
    local code=0
    "${@:3}" >output 2>&1 || code=$?
    if [ "$code" -ne "$1" ] || ! grep -qF "$2" output; then
        echo "$0: \`${*:3}\` exited with $code, and should say \`$2\` and exit with $1:" >&2
        cat output >&2
        exit 1
    fi
}

# Random 3-SAT, well past the threshold. The generator is written out, since awks differ in theirs.
awk 'BEGIN {
    print "p cnf 150 750"
    for (seed = i = 1; i <= 3 * 750; i++) {
        seed = seed * 16807 % 2147483647
        printf "%d %s", (seed % 150 + 1) * (int(seed / 150) % 2 ? 1 : -1), i % 3 ? "" : "0\n"
    }
}' >random.cnf

# The edges of a ladder that is closed with a twist, of which one corner has an odd number and each
# other an even number. CryptoMiniSat can solve it by Gaussian elimination.
awk -v n=24 'BEGIN {
    print "p cnf", n + n / 2, 4 * n
    for (i = 0; i < n; i++)
        for (signs = 0; signs < 8; signs++) {
            a = signs % 2; b = int(signs / 2) % 2; c = int(signs / 4)
            if ((a + b + c) % 2 != (i == 0))
                print (1 - 2 * a) * (i + 1), (1 - 2 * b) * ((i + 1) % n + 1), (1 - 2 * c) * (n + i % (n / 2) + 1), 0
        }
}' >parity.cnf

# Eight sums of four variables, as clauses. Each variable is in two sums, and only one sum is odd.
awk -v n=8 'BEGIN {
    print "p cnf", 2 * n, 8 * n
    for (i = 0; i < n; i++) {
        split((i + 1) " " ((i + 1) % n + 1) " " (n + i + 1) " " (n + (i + 3) % n + 1), sum)
        for (signs = 0; signs < 16; signs++) {
            clause = ""; ones = 0
            for (j = 1; j <= 4; j++) {
                bit = int(signs / 2 ^ (j - 1)) % 2; ones += bit
                clause = clause (1 - 2 * bit) * sum[j] " "
            }
            if (ones % 2 != (i == 0)) print clause 0
        }
    }
}' >sums.cnf

for cnf in *.cnf; do
    exits 20 UNSATISFIABLE cryptominisat5 --verb 0 "$cnf" proof
    exits 0 "text FRAT" murphy import "$cnf" proof --out "$cnf.out"
    exits 0 ACCEPTED murphy-check "$cnf.out" --model "$cnf" --complete
    for encoding in true false; do
        exits 20 UNSATISFIABLE cadical -q --binary=$encoding "$cnf" proof
        exits 0 DRAT murphy import "$cnf" proof
    done
done

# With `--presimp` it looks for XORs before it searches. Debian's 5.11.4 still writes only clauses. A
# later one may write XOR steps, which must be named.
for cnf in parity.cnf sums.cnf; do
    exits 20 UNSATISFIABLE cryptominisat5 --verb 0 --presimp 1 "$cnf" proof
    if grep -qE '^(i|[oadf] x) ' proof; then
        exits 2 FRAT-XOR murphy import "$cnf" proof
    else
        exits 0 "text FRAT" murphy import "$cnf" proof
    fi
    exits 20 UNSATISFIABLE cryptominisat5 --verb 0 --presimp 1 --xor 0 "$cnf" proof
    exits 0 "text FRAT" murphy import "$cnf" proof
done
# Its proof about `x` lines rests on clauses that neither file states.
printf 'p cnf 4 4\nx1 2 3 0\nx2 3 4 0\n1 4 0\n-1 -4 0\n' >sums.xnf
exits 20 UNSATISFIABLE cryptominisat5 --verb 0 sums.xnf proof
exits 2 "XOR constraints" murphy import sums.xnf proof
exits 2 "XOR constraints" murphy-check --cnf sums.xnf --lrat proof

cadical random.cnf - >log || [ $? -eq 20 ]
exits 2 "with a binary proof in it" murphy import random.cnf log

exits 20 UNSATISFIABLE cryptominisat5 --verb 0 random.cnf proof
exits 2 "is FRAT" murphy-check --cnf random.cnf --lrat proof
# Without its first lemmas, the rest no longer follows.
awk '$1 != "a" || ++lemmas > 1000' proof >thinned
exits 1 "rejected as text FRAT" murphy import random.cnf thinned
echo "the proofs of both solvers are imported"
