//! What the static checker says of generic functions, arguments' names, and others' syntax.

use super::complaints;

fn about(items: &str) -> String {
    let source = format!(
        "protocol \"p\"; struct E {{ a: int }} message M(term: int, to: node);
        fn is_prefix<T>(a: Seq<T>, b: Seq<T>) -> bool {{ a.len() <= b.len() && b[..a.len()] == a }}
        fn swap<A, B,>(pair: (A, B)) -> (B, A) {{ (pair.1, pair.0) }}
        {items}"
    );
    complaints(&[("m.mph", &source)])
}

fn about_handler(body: &str) -> String {
    about(&format!(
        "node N {{ stable term: bool = false; ghost to: int = 0; on M(term, to) {{ {body} }} }}"
    ))
}

#[test]
fn what_is_allowed_passes() {
    for found in [
        about("const X = is_prefix([], [1]) && is_prefix([true], []) && swap((1, true)).0;"),
        about("fn again<B, A>(b: B, a: A) -> (A, B) { let p: (A, B) = swap((b, a)); p }"),
        about("type T = bool; struct S { t: T } fn f<T>(t: T, s: S) -> bool { s.t && t == t }"),
        about("fn none<T>() -> Option<T> { None } const X: Option<int> = none();"),
        about("node N { fn id<T>(t: T) -> T { t } } invariant I: N.id(1) < 2 && N.id(true);"),
        about(
            "const X = min_by(e.a for e in [E(a: 1)]).a + max_by(v for (_, v) in map([(1, true)])).0;",
        ),
        about("const X: Set<Set<int>> = subsets(0..2); const use = 1; const library = use;"),
        about("struct subsets {} fn min_by(a: int) -> int { a } const X = (subsets(), min_by(1));"),
        about("fn f() -> int { let mut = 1; let while = mut; while }"),
        about_handler("self.term = term > 0; self.to += 1; send M(term, to) to to;"),
    ] {
        assert_eq!(found, "");
    }
}

#[test]
fn each_mistake_is_named_with_what_to_write() {
    for (found, expected) in [
        (about("const X = is_prefix([1], [true]);"), "expected `Seq<int>`, found `Seq<bool>`"),
        (about("const X: int = swap((1, true)).0;"), "expected `int`, found `bool`"),
        (about("fn f<T>(t: T) -> int { t + 1 }"), "found `T`"),
        (about("fn f<T, U>(t: T) -> U { t }"), "expected `U`, found `T`"),
        (about("fn f<T>(p: (T, T)) {} fn g() { f((1, true)); }"), "expected `(T, T)`"),
        (about("fn f<T, T>() {}"), "duplicate type parameter `T`"),
        (about("fn f<T>() {} fn g(t: T) {}"), "unknown type `T`"),
        (about("const X = min_by([1]);"), "takes a generator with one `for`"),
        (about("const X = max_by(a for a in [1] for b in [2]);"), "with one `for`"),
        (about_handler("term = 1;"), "warning: this changes the argument `term`, not the field"),
        (about_handler("self.term = term;"), "expected `bool`, found `int`"),
        (
            about_handler("self.term = self.to > 0;"),
            "the ghost field `to` affects the field `term`",
        ),
        (about_handler("let term = 1;"), "already a field's name"),
        (about_handler("let mut a = 1;"), "leave `mut` out"),
        (about_handler("let (mut a, b) = (1, 2);"), "leave `mut` out"),
        (about_handler("while term < 3 { }"), "there is only `for`"),
        (about_handler("if true { while (term < 3) { } }"), "there is only `for`"),
        (about_handler("while !self.term { }"), "there is only `for`"),
        (about_handler("let s = {1, 2};"), "a set is `set([1, 2])`"),
        (about_handler("assert term in {min(1, 2), 2};"), "a set is `set([1, 2])`"),
        (about_handler("let s = {a for a in 0..2};"), "a set is `set([1, 2])`"),
        (about("const S: Set<int> = {};"), "a set is `set([1, 2])`"),
        (about("const S: Set<int> = {1};"), "a set is `set([1, 2])`"),
        (about_handler("let e = E { a: 1 };"), "`E(field: value)`"),
        (about_handler("if E(a: 1) == E { a: 1 } { }"), "`E(field: value)`"),
        (about("fn f() -> E { E { a: 1 } }"), "`E(field: value)`"),
        (about_handler("term' = term + 1;"), "no primed variables"),
        (
            complaints(&[
                ("m.mph", "protocol \"p\"; use \"l.mph\";"),
                ("l.mph", "library \"l\"; bounds {}"),
            ]),
            "a library holds no",
        ),
    ] {
        assert!(found.contains(expected), "{expected}\n{found}");
    }
    assert!(!about("fn f() { 1, 2 }").contains("set("));
}
