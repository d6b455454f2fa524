//! Reading theories, and printing them again.

use murphy::theory::{Notation, Theory, format_theory};

use super::{corpus, fenced, read, tree};
use crate::support;

const HEAD: &str =
    "values red 7 not \"a b\"\npredicate P/0\npredicate Q/0\npredicate R/0\npredicate e/1\n";

#[track_caller]
fn same(left: &str, right: &str) {
    let axioms = |formula: &str| tree(&format!("{HEAD}axiom A: {formula}")).axioms;
    assert_eq!(axioms(left), axioms(right), "{left}");
}

#[test]
fn every_spelling_means_the_same() {
    let infix = ["∧ & && and", "⊕ ^ xor", "∨ | || or", "→ ->", "⇀ -\\", "≤ <=", "≡ <=>"];
    let prefix = [
        "¬ ! not",
        "◇ ⋄ diamond somewhere",
        "□ box everywhere",
        "∃ꟴ ∃Q existsQ",
        "∀ꟴ ∀Q forallQ",
        "∃ꟴ□ ∃Q□ quorum someQuorumEveryPoint",
        "∀ꟴ◇ ∀Q⋄ contra everyQuorumSomePoint",
        "∃ꟴ◇ ∃Q⋄ someQuorumSomePoint",
        "∀ꟴ□ ∀Q□ everyQuorumEveryPoint",
    ];
    let binders = ["∀ forall", "∃ exists", "∃⁰¹ ∃01 affine", "∃¹ ∃1 ∃! unique", "μ µ mu", "ν nu"];
    let shapes = [
        ("P @ Q", &infix[..]),
        ("@(P)", &prefix),
        ("@ x. P", &binders),
        ("red @ 7", &["= ==", "≠ !="]),
    ];
    for (shape, rows) in shapes {
        for row in rows {
            let spellings: Vec<String> =
                row.split(' ').map(|text| shape.replace('@', text)).collect();
            spellings.iter().for_each(|spelling| same(spelling, &spellings[0]));
        }
    }
}

#[test]
fn operators_group_as_documented() {
    for (bare, explicit) in [
        ("P ≡ Q ≤ R → P ∨ Q ⊕ R ∧ P", "P ≡ (Q ≤ (R → (P ∨ (Q ⊕ (R ∧ P)))))"),
        ("P ∧ Q ⊕ R ∨ P ⇀ Q ≤ R ≡ P", "(((((P ∧ Q) ⊕ R) ∨ P) ⇀ Q) ≤ R) ≡ P"),
        ("P → Q ⇀ R → P", "P → (Q ⇀ (R → P))"),
        ("P ≤ Q ≤ R", "(P ≤ Q) ≤ R"),
        ("¬P ∧ ◇Q ∧ ∃Q□¬R", "(¬P) ∧ (◇(Q)) ∧ ∃Q(□(¬(R)))"),
        ("¬red = 7", "red ≠ 7"),
        ("not not = \"a b\"", "¬('not' = 'a\\x20b')"),
        ("P ∧ ∀v. e(v) ≡ Q", "P ∧ (∀v. (e(v) ≡ Q))"),
        ("¬∃v. e(v) ∨ Q", "¬(∃v. (e(v) ∨ Q))"),
        ("latest x = red. x = 7 ∨ P", "latest x = 'red'. ((x = 7) ∨ P)"),
        ("∀QQ", "∀Q(Q)"),
        ("P();", "P # comment\n // another"),
        ("P\n\n```\nprose\n~~~~ muql\n  ∧ Q\n~~~~\n```muql", "P ∧ Q"),
    ] {
        same(bare, explicit);
    }
}

#[test]
fn only_muql_fences_are_read() {
    let inert =
        "````markdown\n```muql\nbroken\n```\n````\n```muql extra\nbroken\n```\n    ```muql\n";
    let theory =
        read(&format!("{inert}   ```` muql \nstages 2\n`````\n~~~\nnever closed")).unwrap();
    assert_eq!(theory.stages, 2);
    assert!(read(inert).unwrap_err().contains("no fenced `muql` block"));
    for unclosed in
        ["x\n```muql\nstages 1\n", "x\n````muql\n```", "x\n```muql\n~~~", "x\n```muql\n``` x"]
    {
        assert_eq!(read(unclosed).unwrap_err(), "file:2:1: this `muql` block is never closed");
    }
}

#[test]
fn declarations_come_in_any_order_and_form() {
    let theory = tree(concat!(
        "property No-Dup!?: later(1)\nquorums {b, 2}, {'#x'}\nlet later(x): e(x)\npredicate e/1\n",
        r#"values 1, "\101\u00e9\n\q\"" t"#,
        "\npoints b 2, '#x' // c\ntime stutter\ntheory 'A // B'"
    ));
    assert_eq!(theory.values, ["1", "Aé\n\\q\"", "t"]);
    assert_eq!(theory.quorums, [vec![0, 1], vec![2]]);
    assert_eq!((theory.name.unwrap(), theory.stutter), ("A // B".into(), true));
    assert_eq!(theory.properties[0].label, "No-Dup!?");
}

#[test]
fn a_macro_captures_nothing() {
    let source = fenced("predicate r/2\nlet m(x): ∃v. r(x, v)\naxiom A: ∀v. m(v)");
    let printed = format_theory(&Theory::parse(&source).unwrap(), Notation::Unicode);
    assert!(printed.contains("axiom A: ∀v. ∃v_local1. r(v, v_local1)\n"), "{printed}");
}

#[test]
fn errors_have_a_place_and_a_cause() {
    for (code, place, cause) in [
        ("axiom A: P => Q", "2:12", "`=>` is no operator"),
        ("axiom A: P ∧ $", "2:14", "unexpected character"),
        ("axiom A: (P", "2:12", "expected `)`"),
        ("axiom A: P Q", "2:12", "expected the end"),
        ("axiom A: P;;", "2:12", "expected the end"),
        ("axiom A:", "2:9", "expected a formula"),
        ("axiom A: T P", "2:12", "expected `(`"),
        ("axiom A: twined(0)", "2:17", "a number from 1"),
        ("axiom A: ∀v w. P", "2:13", "expected `.`"),
        ("axiom A: latest x == red. P", "2:19", "expected `=`"),
        ("axiom A: latest x = x. P", "2:21", "`x` is an unknown value"),
        ("axiom A: P ∧\n  missing", "2:1", "`missing` is an unknown predicate"),
        ("axiom A: e(blue)", "2:12", "`blue` is an unknown value"),
        ("axiom A: ∀v. e('v')", "2:16", "`v` is an unknown value"),
        ("axiom A: e(red,)", "2:16", "expected a name"),
        ("axiom A: e", "2:10", "arity 1"),
        ("axiom A: μX. X(red)", "2:14", "arity 0"),
        ("axiom A: μX. e(X)", "2:16", "unknown value"),
        ("axiom A: ∀v. v", "2:14", "unknown predicate"),
        ("axiom A: ∀v. ∃v. P", "2:15", "shadows"),
        ("axiom A: ∀red. P", "2:11", "shadows"),
        ("axiom A: μP. P", "2:11", "shadows"),
        ("axiom A: ∀b. P", "2:11", "reserved"),
        ("axiom A: P\nproperty A: P", "3:10", "already a label"),
        ("let m(x, x): P", "2:10", "shadows"),
        ("let m: n\nlet n: m", "2:8", "recursive"),
        ("let unused: missing", "2:13", "unknown predicate"),
        ("let m(x): P\naxiom A: m(blue)", "3:12", "unknown value"),
        ("let m: e(v)\naxiom A: ∀v. m", "2:10", "unknown value"),
        ("let P: t", "4:11", "already a predicate or macro"),
        ("predicate once/0", "2:11", "reserved"),
        ("predicate a/0 c/0", "2:15", "expected the end"),
        ("stages 0", "2:8", "a number from 1"),
        ("stages 1\nstages 1", "3:1", "declared twice"),
        ("time linear", "2:6", "`finite`, `stutter`"),
        ("theory two words", "2:12", "expected the end"),
        ("points", "2:7", "expected a name"),
        ("points a,", "2:10", "expected a name"),
        ("points a 'a'", "2:10", "duplicate"),
        ("points a\n  c", "3:3", "expected a declaration"),
        ("points ''", "2:8", "empty"),
        ("points 'a", "2:8", "never closed"),
        ("points '\\x4'", "2:8", "bad escape"),
        ("points 1a", "2:8", "must be quoted"),
        ("quorums {a}", "2:1", "needs a `points`"),
        ("points a\nquorums {}", "3:10", "expected a name"),
        ("points a\nquorums {{a}}", "3:10", "expected a name"),
        ("points a\nquorums {c}", "3:10", "not a declared point"),
        ("points a c\nquorums {a,c} {c a}", "3:15", "duplicate"),
        ("# \u{202e}", "2:3", "bidirectional"),
    ] {
        let error = read(&fenced(&format!("{code}\n{HEAD}"))).expect_err(code);
        assert!(
            error.starts_with(&format!("file:{place}: ")) && error.contains(cause),
            "{code}: {error}"
        );
    }
}

#[test]
fn limits_are_refusals() {
    let refusal = |code: String| Theory::parse(&fenced(&code)).unwrap_err().to_string();
    let doubling: String = (0..60).map(|n| format!("let m{n}: m{0} ∧ m{0}\n", n + 1)).collect();
    assert!(refusal(doubling + "let m60: t").contains("limit of 100000 nodes"));
    let wide: String = vec!["t"; 50_000].join(" ∧ ");
    let uses: String = (0..40).map(|n| format!("axiom A{n}: m\n")).collect();
    assert!(refusal(format!("let m: {wide}\n{uses}")).contains("limit of 2000000 nodes"));
    let chain: String = (0..300).map(|n| format!("let m{n}: m{}\n", n + 1)).collect();
    assert!(refusal(chain + "let m300: t").contains("limit of 256"));
    for opening in ["(", "¬", "t → ", "T(", "ultimately("] {
        assert!(refusal(format!("axiom A: {}t", opening.repeat(50_000))).contains("limit of 256"));
    }
    assert!(refusal(format!("points {}", "a".repeat(1001))).contains("1000 bytes"));
    assert!(refusal(format!("axiom A: {}", "(\n".repeat(1_000_001))).contains("1000000 tokens"));
}

#[test]
fn the_deepest_and_the_longest_formulas_are_decided() {
    let deep = format!("{}t{}", "(".repeat(250), " ∧ t ⊕ f ∨ f → t ≤ t ≡ t)".repeat(250));
    let long = vec!["t"; 50_000].join(" ∧ ");
    let code = format!(
        "points a\nvalues v\nstages 1\nquorums {{a}}\nproperty D: {deep}\nproperty L: {long}"
    );
    let theory = Theory::parse(&fenced(&code)).unwrap();
    let report = murphy::theory::check(&theory, &Default::default()).unwrap();
    assert_eq!(report.status(), murphy::theory::Status::Holds);
    assert!(format_theory(&theory, Notation::Ascii).len() > long.len() / 2);
}

#[test]
fn a_printed_theory_loads_as_the_same() {
    let awkward = fenced(&format!(
        "theory 'é\\u202e\\U0001f600'\npoints 'a b' time\nvalues time '\\\\' and\nquorums {{'a b'}}\n\
         predicate P/1\naxiom A: ∀ Qx. {} ∧ ◇(and ≠ Qx) ∧ P('\\\\')",
        ["'time' = Qx"; 30].join(" ∧ ")
    ));
    let files = std::fs::read_dir(support::repository("corpus"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let theories = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let stems: Vec<String> =
        theories.map(|path| path.file_stem().unwrap().to_str().unwrap().into()).collect();
    assert!(stems.len() >= 13);
    for source in
        stems.iter().filter(|stem| *stem != "README").map(|stem| corpus(stem)).chain([awkward])
    {
        for notation in [Notation::Unicode, Notation::Ascii] {
            let printed = format_theory(&Theory::parse(&source).unwrap(), notation);
            assert_eq!(read(&printed), read(&source), "{printed}");
            assert!(printed.lines().all(|line| line.chars().count() <= 88), "{printed}");
            assert!(notation == Notation::Unicode || printed.is_ascii());
        }
    }
}

#[test]
fn damaged_sources_never_panic() {
    use rand::{Rng, SeedableRng};
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(4);
    let original: Vec<char> = corpus("paxos").chars().collect();
    let mut refused = 0;
    for _ in 0..1500 {
        let mut text = original.clone();
        for _ in 0..3 {
            let (to, from) =
                (random.random_range(0..text.len()), random.random_range(0..text.len()));
            text[to] =
                [text[from], '\\', '"', '\n'][random.random_range(0..8usize).saturating_sub(4)];
        }
        refused += usize::from(read(&text.into_iter().collect::<String>()).is_err());
    }
    assert!((1000..1500).contains(&refused), "{refused}");
}
