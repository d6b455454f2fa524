//! Models that are ill formed, and overrides of what a model declares.

use murphy_checker::Limits;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Network};
use murphy_formats::manifest::Subject;

use super::{PRELUDE, check_table, load, model, subject};

#[test]
fn ill_formed_models_are_rejected() {
    let table = "
        const A = B; const B = 1; fn min(n: int) -> int { n } const max = max(min(A), 2); --> accepted
        message TEN; invariant TEN: true; node N { timer TEN {} action TEN {} on TEN {} } --> accepted
        struct Entry { index: int, up: bool, TEN: int } --> accepted
        node N { stable a: int = 0; fn last() -> int { end([a]) } } fn end(s: Seq<int>) -> int { s.last() } --> accepted
        node N[0] {} --> accepted
        const TEN = 1; --> `TEN` is declared twice
        fn Small() {} --> declared twice
        node Point {} --> declared twice
        message Ping; --> declared twice
        invariant P: true; reachable P: true; --> declared twice
        struct S { a: int, a: int } --> declared twice
        enum E { A, A } --> declared twice
        fn f(a: int, a: int) {} --> declared twice
        node N { stable a: int = 0; ghost a: int = 0; } --> declared twice
        node N { on Note {} on Note {} } --> declared twice
        node N { on start {} on start {} } --> declared twice
        node N { timer T {} timer T {} } --> declared twice
        node N { action A {} action A {} } --> declared twice
        node N { action A(a in [1], a in [2]) {} } --> declared twice
        node N { fn f() {} fn f() {} } --> declared twice
        const A = { let (a, a) = (1, 2); a }; --> bound twice
        network fifo; network fifo; --> stands twice
        bounds {} bounds {} --> stands twice
        bounds { events: 1, events: 1 } --> bounded twice
        const A = B; const B = A; --> depends on itself
        type A = Option<A>; --> depends on itself
        struct S { next: Seq<S> } --> depends on itself
        enum E { A(E) } --> depends on itself
        fn f() { g(); } fn g() { if false { f(); } } --> depends on itself
        node N { fn f() { f(); } } --> depends on itself
        node N[N.len()] {} --> depends on itself
        node N { fn f() -> int { g(self) } } fn g(n: N) -> int { n.f() } --> depends on itself
        node N { stable TEN: int = 0; } --> is a top-level name
        fn f(Boss: int) {} --> is a top-level name
        const A = [1 for TEN in [1]]; --> is a top-level name
        node N { stable a: int = 0; on Ping(a) {} } --> accepted
        node N { stable a: int = 0; timer T(a: int) {} } --> already the name of a field
        node N { stable a: int = 0; on Note { let a = 1; } } --> already the name of a field
        node N { stable up: bool = true; } --> built in
        monitor M { ghost index: int = 0; } --> built in
        invariant NoFailure: true; --> built in
        message start; --> built in
        message restart; --> built in
        type int = 0..2; --> built in
        fn f() -> int { missing } --> no value `missing`
        fn f() -> int { { let a = 1; } a } --> no value `a`
        fn f() -> bool { Some(1) is Some(a) && a == 1 } --> no value `a`
        fn f() -> int { if let Some(a) = None { 1 } else { a } } --> no value `a`
        fn f() -> int { Small } --> no value `Small`
        fn f() { missing(); } --> no function `missing`
        fn f() { [1].missing(); } --> no method `missing`
        fn f(p: Point) -> int { p.missing } --> nothing has a field `missing`
        fn f(a: Missing) {} --> not declared
        fn f(a: TEN) {} --> not a type
        fn f() { double(1, 2); } --> takes 1 values, not 2
        fn f() { min(1, 2, 3); } --> does not take 3
        fn f() { double(n for n in [1]); } --> generator
        fn f() { Point(x: 1); } --> takes 2 values
        fn f() { Point(x: 1, x: 1); } --> unknown or given twice
        fn f() { Point(1, 2); } --> by name
        fn f() { Shape::Round; } --> no variant
        fn f() { Shape::Line; } --> takes 1 values
        fn f() { Point::Dot; } --> not an enum
        fn f() { TEN = 1; } --> not a local or a field
        fn f() { [1].push(1); } --> not a local or a field
        node N { on Missing {} } --> not declared
        node N { on Ping {} } --> takes 1 values
        node N { on Note { send Ping to Peer; } } --> takes 1 values
        node N { on Note { arm Missing; } } --> not declared
        node N { on start(a) {} } --> rejected
        fn f() -> node { self } --> no value `self`
        node N { on Note { self.double(1); } } --> no method `double`
        node N { timer T { send Note to sender; } } --> no value `sender`
        node N { fn f() -> node { sender } } --> no value `sender`
        monitor M { on Note { let a = others; } } --> no value `others`
        monitor M {} invariant P: M == M; --> no value `M`
        fn f() { send Note to Boss; } --> a top-level function may not send
        fn f() { assume true; } --> may not assume
        const A = choose([1]); --> a constant may not choose
        const A = now; bounds { time: 1 } --> may not read the clock
        const A = Peer[0].term; --> may not read another node
        const A = { return 1; }; --> may not return
        node N { stable a: int = 0; stable b: int = a; } --> an initial value may not use a field
        node N { stable a: int = f(); fn f() -> int { 1 } } --> an initial value may not
        node N { on Note { let a = Peer[0].term; } } --> may not read another node
        node N { on Note { let a = Boss.up; } } --> may not read another node
        node N { on Note { let a = Peer[0].next(); } } --> may not read another node
        node N { on Note { let a = peek(); } } fn peek() -> int { Peer[0].term } --> may not read another node
        node N { on Note { let a = M.b; } } monitor M { ghost b: int = 0; } --> may not read another node
        struct S { term: int } node N { on start { let a = Peer[0].term; } } --> only a property may read
        node N { on start { f(); } fn f() { crashpoint; } } --> `on start` may not have a crashpoint
        node N { on start { assume true; } } --> may not assume
        node N { on start { assume true; } } --> may not assume
        node N { action A when choose([true]) {} } --> a guard or range may not choose
        node N { stable a: int = 0; fn f() -> int { a = 1; a } action A(b in 0..f()) {} } --> may not change a field
        monitor M { on Note { emit Note; } } --> a monitor may not send
        monitor M { on Note { let a = choose([1]); } } --> a monitor may not choose
        monitor M { on start {} } --> rejected
        node N { stable a: int = 0; fn f() -> bool { a = 1; true } } invariant P: N.f(); --> changes nothing
        invariant P: choose([true]); --> a property may not choose
        invariant P: term == 0; --> no value `term`
        const A = 1 / 0; --> division by zero
        const A: Small = 3; --> outside
        type A = [int; -1]; --> negative
        type A = Int<0>; --> at least one bit
        type A = 0..true; --> expected an integer
        node N[-1] {} --> negative
        node N[4] { stable a: Small = self.index; } --> 3 is outside
        bounds { crashes: -1 } --> negative
        bounds { crashes: 0x1_0000_0000 } --> too large
        bounds { storms: 1 } --> no bound `storms`
        bounds { time: unlimited } --> must be finite
        invariant P: now == 0; --> state the bound `time`
        node N { timer T { arm T after 1; } } --> state the bound `time`
        network persistent; bounds { drops: 0, messages: unlimited } --> accepted
        network persistent; bounds { drops: 1 } --> persistent
        network persistent; bounds { duplicates: unlimited } --> persistent
        network persistent; bounds { messages: 9 } --> persistent
        network persistent; settled P: true; --> persistent
        node N { on start { send Ping(0) to Peer; } } bounds { messages: 1 } --> than `messages` allows
        node N { on start { emit Note; } } monitor M { on Note { assume false; } } --> no initial state
    ";
    check_table(table, false, |declarations| {
        let found = load(&subject(&format!("{PRELUDE} {declarations}")));
        assert!(!found.starts_with("limit"), "{declarations}: {found}");
        found
    });
}

#[test]
fn ill_formed_strands_are_rejected() {
    let table = "
        shared a: int = 0; fn f() -> int { a } strand W[256] { step s { a = f() + 1; } } --> accepted
        strand W { step s {} } --> 2 to 256
        strand W[257] { step s {} } --> 2 to 256
        strand W[2] {} --> may not be empty
        strand W[2] repeat 0 { step s {} } --> may not be empty
        strand W[2] { step s {} step s {} } --> declared twice
        strand W[2] { step s { assume true; } } --> may not assume
        strand W[2] { step s { let a = choose([1]); } } --> may not choose
        strand W[2] { local a: int = 0; step s { a = W[0].a; } } --> may not read another
        shared a: int = 0; strand W[2] { local a: int = 0; step s {} } --> is a top-level name
        shared a: int = 0; shared b: int = a; strand W[2] { step s {} } --> may not use a field
        shared a: int = 0; fn f() { a = 1; } strand W[2] { step s {} } --> may not change a field
        shared index: int = 0; strand W[2] { step s {} } --> built in
        strand W[2] { step s {} } invariant P: now == 0; --> rejected
    ";
    check_table(table, false, |declarations| {
        load(&Subject { source: format!("strands \"s\"; {declarations}"), ..Subject::default() })
    });
}

#[test]
fn errors_and_failures_have_their_places() {
    assert_eq!(load(&subject("const A =\n   1 + b;")), "rejected: 3:8: there is no value `b` here");
    assert!(load(&subject("const A = ;")).starts_with("rejected: 2:11: "));
    assert!(load(&subject("// a\rconst A = 1;")).contains("2:5: a carriage return"));
    assert!(load(&subject("// \u{202e}")).contains("bidirectional"));
    let model = model("node N { stable a: 0..1 = 0; fn f() { a += 1; } on start { f(); } }");
    let failure = Cluster::initial(&model).unwrap().unwrap_err();
    assert!(model.subject.source[failure.span.start..failure.span.end].starts_with("a += 1"));
}

#[test]
fn overrides_replace_constants_bounds_and_the_network() {
    let with = |constants: &[(&str, &str)], bounds: &[(&str, &str)]| {
        let own = |pairs: &[(&str, &str)]| {
            pairs.iter().map(|(a, b)| (a.to_string(), b.to_string())).collect()
        };
        let plain = subject(
            "const A: 0..9 = 1; const B = A + 1; fn f() {} bounds { crashes: B, events: 5 }",
        );
        Subject {
            constants: own(constants),
            bounds: own(bounds),
            network: Some(Network::Fifo),
            ..plain
        }
    };
    let overridden = with(&[("A", "2 * 2")], &[("drops", "A"), ("events", "unlimited")]);
    let model = Model::load(&overridden, &Limits::default()).unwrap();
    assert_eq!(
        model.bounds.budgets.values(),
        [Some(5), Some(0), Some(4), Some(0), Some(0), None, None]
    );
    assert_eq!(
        (model.bounds.events, model.bounds.messages, model.network),
        (None, None, Network::Fifo)
    );
    for (subject, expected) in [
        (with(&[("C", "1")], &[]), "no constant `C`"),
        (with(&[("f", "1")], &[]), "no constant `f`"),
        (with(&[("A", "9")], &[]), "in the override of `A`: 9 is outside"),
        (with(&[("A", "B")], &[]), "depends on itself"),
        (with(&[("A", "1 +")], &[]), "in the override of `A`"),
        (with(&[("A", "1; const C = 2")], &[]), "in the override of `A`"),
        (with(&[("A", "1\n+ 1")], &[]), "one plain line"),
        (with(&[("A", "1 // \u{202e}")], &[]), "one plain line"),
        (with(&[("B", "1"), ("A", "1")], &[]), "ascend strictly"),
        (with(&[], &[("drops", "1"), ("drops", "1")]), "ascend strictly"),
        (with(&[], &[("storms", "1")]), "no bound `storms`"),
        (with(&[], &[("time", "unlimited")]), "must be finite"),
    ] {
        assert!(load(&subject).contains(expected), "{expected}: {}", load(&subject));
    }
}
