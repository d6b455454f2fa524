//! The model language, sentence by sentence: values, failures, ill-formed models, limits and events.

use murphy::model::timeline::inspect;
use murphy::walk::{self, Outcome, show};
use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight};
use murphy_checker::semantics::mph::{
    Budget, End, Model, Network, Read, Timed, Trigger, Truth, Value,
};
use murphy_checker::{Error, Limits};
use murphy_formats::ids::PartId;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::parse_expression;
use murphy_formats::timeline::Event;
use murphy_tests::brute_force::{self, BruteForce, safety_properties};

/// Declarations that the tables below may use.
const PRELUDE: &str = "
    const TEN = 10;
    type Small = 0..3;
    struct Point { x: Small, y: int }
    struct Blank {}
    enum Shape { Dot, Line(Small), Box(int, int) }
    fn double(n: Small) -> int { 2 * n }
    fn shrink(n: int) -> Small { if n < 0 { return 0; } n }
    message Ping(n: Small);
    message Note;
    node Peer[2] { stable term: int = self.index; on Ping(_) {} fn next() -> int { term + 1 } }
    reliable node Boss {}
";

fn subject(declarations: &str) -> Subject {
    Subject { source: format!("protocol \"test\";\n{declarations}"), ..Subject::default() }
}

fn model(declarations: &str) -> Model {
    brute_force::load(&subject(declarations).source)
}

fn start(model: &Model) -> Cluster {
    Cluster::initial(model).unwrap().unwrap()
}

/// The value of an expression in a property's context.
fn look(model: &Model, cluster: &Cluster, expression: &str) -> String {
    let value = inspect(model, cluster, &parse_expression(expression).unwrap(), &[]);
    show::value(model, &value.unwrap_or_else(|error| panic!("{expression}: {error}")))
}

/// The rows of a table, each split at its last `-->`.
fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    lines
        .map(|line| line.rsplit_once("-->").unwrap())
        .map(|(left, right)| (left.trim(), right.trim()))
}

/// Runs every row, and reports all whose result does not hold the expected text.
#[track_caller]
fn check_table(table: &str, exact: bool, run: impl Fn(&str) -> String) {
    assert!(rows(table).count() > 0 && rows(table).all(|(_, expected)| !expected.is_empty()));
    let wrong: Vec<String> = rows(table)
        .map(|(input, expected)| (input, expected, run(input)))
        .filter(
            |(_, expected, found)| {
                if exact { found != expected } else { !found.contains(expected) }
            },
        )
        .map(|(input, expected, found)| {
            format!("{input}\n    expected {expected}\n    found    {found}")
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn describe(error: Error) -> String {
    match error {
        Error::Limit(reason) => format!("limit: {reason}"),
        other => format!("rejected: {other}"),
    }
}

/// The message without its line and column.
fn unplaced(text: &str) -> String {
    let words = text
        .split(' ')
        .filter(|word| word.split(':').count() != 3 || !word.starts_with(char::is_numeric));
    words.collect::<Vec<_>>().join(" ")
}

fn load(subject: &Subject) -> String {
    let loaded =
        Model::load(subject, &Limits::default()).and_then(|model| Cluster::initial(&model));
    loaded.map_or_else(describe, |_| "accepted".into())
}

/// What comes of statements as the body of an action.
fn act(body: &str) -> String {
    let source = subject(&format!(
        "{PRELUDE} node Main {{
            stable small: Small = 0;
            stable wide: Int<65> = 0;
            stable log: Seq<Small, 2> = [];
            stable pair: [bool; 2] = [false; 2];
            stable peers: Set<Peer, 1> = set();
            stable table: Map<Small, (Small, Option<Small>), 1> = map();
            stable point: Point = Point(x: 0, y: 0);
            timer Later(n: Small) {{}}
            action Go {{ {body} }}
        }}"
    ));
    let limits = {
        let mut limits = Limits::default();
        limits.steps = 200_000;
        limits
    };
    let applied = Model::load(&source, &limits).and_then(|model| {
        start(&model).apply(&model, &Event::Act { node: 3, offer: 0, choices: vec![] })
    });
    unplaced(&match applied {
        Ok(Applied::Done) => "done".into(),
        Ok(Applied::Failed(failure)) => format!("fails: {}", failure.message),
        Ok(Applied::Disabled(_)) => "disabled".into(),
        Err(error) => describe(error),
    })
}

#[test]
fn expressions_have_their_values() {
    let table = "
        1 + 2 * 3 - 0x10 + 1_000 --> 991
        [7 / 2, -7 / 2, 7 / -2, -7 / -2, 6 / -2] --> [3, -4, -4, 3, -3]
        [7 % 2, -7 % 2, 7 % -2, -7 % -2, 6 % -2] --> [1, 1, -1, -1, 0]
        9223372036854775807 + 1 --> 9223372036854775808
        -9223372036854775808 - 1 --> -9223372036854775809
        -(-9223372036854775807 - 1) --> 9223372036854775808
        (-9223372036854775807 - 1) / -1 --> 9223372036854775808
        4294967296 * 4294967296 * 4294967296 --> 79228162514264337593543950336
        (0x1_0000_0000_0000_0000 - 0xffff_ffff_ffff_ffff) == 1 --> true
        [-0x1_0000_0000_0000_0001 / 2, -0x1_0000_0000_0000_0001 % 2] --> [-9223372036854775809, 1]
        seq(set([0x1_0000_0000_0000_0000, 0, -0x1_0000_0000_0000_0000]))[1] --> 0
        [1 < 2, 2 <= 2, 2 > 2, 2 >= 3, 1 != 1, 1 == 1] --> [true, true, false, false, false, true]
        [false < true, None < Some(0), Some(1) < Some(0), Peer[1] < Boss] --> [true, true, false, true]
        [Shape::Dot < Shape::Line(0), Shape::Line(2) < Shape::Box(0, 0), Shape::Box(1, 0) < Shape::Box(0, 5)] --> [true, true, false]
        [[1] < [1, 0], [2] < [1, 5], (1, 2) < (1, 3), set([3, 1]) < set([2])] --> [true, false, true, true]
        [map([(1, 9)]) < map([(2, 0)]), Point(y: 0, x: 1) < Point(y: 9, x: 0)] --> [true, false]
        [false && 1 / 0 == 0, true || 1 / 0 == 0, false ==> 1 / 0 == 0] --> [false, true, true]
        [false ==> false ==> false, true ==> false, !true, true || false && false] --> [true, false, false, true]
        [1 in [0, 1], 2 in set([1]), 1 in map([(1, 2)]), 2 in map([(1, 2)])] --> [true, false, true, false]
        [3 in 0..3, 3 in 0..=3, -1 in 0..3, 5 in 0..1_000_000_000_000] --> [false, true, false, true]
        (0..3, 1..=2, 3..3, 3..1) --> ([0, 1, 2], [1, 2], [], [])
        9223372036854775807..=9223372036854775808 --> [9223372036854775807, 9223372036854775808]
        (set([1, 2]) | set([2, 3]), set([1, 2]) & set([2, 3]), set([1, 2]) - set([2])) --> (set([1, 2, 3]), set([2]), set([1]))
        [1] + [2, 1] --> [1, 2, 1]
        [Some(1) is Some(_), None is Some(_), (1, true) is (1, true), -1 is -1, Shape::Dot is Shape::Line(n)] --> [true, false, true, true, false]
        ((1, (2, 3)).1.0, Point(y: 5, x: 1).y, [4, 5][1], map([(1, 2)])[1]) --> (2, 5, 5, 2)
        ((0..4)[1..3], (0..4)[..1], (0..4)[4..]) --> ([1, 2], [0], [])
        ([true; 2], [0; 0], (1,), Blank(), Point(y: 5, x: 1)) --> ([true, true], [], (1,), Blank(), Point(x: 1, y: 5))
        if TEN < 5 { 1 } else if TEN < 20 { 2 } else { 3 } --> 2
        if let Some((a, b)) = Some((1, 2)) { a + b } else { 0 } --> 3
        match Shape::Box(1, 2) { Shape::Dot => 0, Shape::Box(a, b) if a > b => 1, Shape::Box(_, b) => b, _ => 9 } --> 2
        { let a = 1; let a = a + 1; { let a = 7; } a } --> 2
        { let (a, _): (Small, int) = (7, 0); a } --> 7
        { let a = [1]; let b = a; b.push(2); b[0] = 5; (a, b) } --> ([1], [5, 2])
        { let total = 0; for (k, v) in map([(2, 3), (1, 4)]) { total = total * 100 + k * 10 + v; } total } --> 1423
        { let s = [1, 2]; for n in s { s.push(n); } s } --> [1, 2, 1, 2]
        { let i = 0; let s = [0, 0]; s[i] = { i = 1; 7 }; s } --> [0, 7]
        { let n = 1; n += { n = 10; 1 }; n -= 2; n } --> 9
        [(a, b) for a in 0..3 for b in a..3 if a != b] --> [(0, 1), (0, 2), (1, 2)]
        [all([true, false]), any([true, false]), all(n > 0 for n in []), any(n > 0 for n in [])] --> [false, true, true, false]
        [all(1 / n > 5 for n in [1, 0]), any(1 / n > 0 for n in [1, 0])] --> [false, true]
        [count(n > 0 for n in 0..3), count([true, false]), sum(1..=4), sum(n for n in [])] --> [2, 1, 10, 0]
        (min([3, 1, 2]), max(-n for n in 1..3), min(1, 2), max(None, Some(0))) --> (1, -1, 1, Some(0))
        (set(), map(), set([2, 1, 2]), seq(set([2, 1])), seq(map([(1, 2)]))) --> (set(), map(), set([1, 2]), [1, 2], [(1, 2)])
        map((n % 2, n) for n in 0..4) --> map([(0, 2), (1, 3)])
        ([1, 2].len(), map([(1, 2)]).len(), set().is_empty(), [1, 2].first(), [1, 2].last()) --> (2, 1, true, 1, 2)
        [[5].get(0), [5].get(1), [5].get(-1), map([(1, 2)]).get(1), map([(1, 2)]).get(2)] --> [Some(5), None, None, Some(2), None]
        (map([(2, 0), (1, 0)]).keys(), map([(2, 7), (1, 9)]).values()) --> (set([1, 2]), [9, 7])
        [set([1]).is_subset(set([1, 2])), set([3]).is_subset(set([1]))] --> [true, false]
        [Some(1).unwrap(), Some(1).unwrap_or(2), None.unwrap_or(2)] --> [1, 1, 2]
        { let s = [1, 2, 3]; s.truncate(9); s.remove(0); s.truncate(1); s += [4]; s } --> [2, 4]
        { let s = set([2]); s.insert(1); s.insert(1); s.remove(2); s.remove(7); s } --> set([1])
        { let m = map(); m[2] = [1]; m[1] = []; m[2].push(5); m.remove(1); m.remove(7); m } --> map([(2, [1, 5])])
        { let (s, m) = ([1], map([(1, 1)])); s.clear(); m.clear(); (s, m) } --> ([], map())
        { let p = (Point(x: 0, y: 0), 1); p.0.y = 9; p.1 += 1; p } --> (Point(x: 0, y: 9), 2)
        (double(2), shrink(-5), double(shrink(double(1)))) --> (4, 0, 4)
        (Peer, Boss, Peer[1].index, Boss.index) --> ([Peer[0], Peer[1]], Boss, 1, 0)
        { let count = 2; count(n < count for n in 0..5) } --> 2
    ";
    check_table(table, true, |expression| {
        let source = subject(&format!("{PRELUDE} const RESULT = {expression};"));
        let model = Model::load(&source, &Limits::default());
        model.map_or_else(describe, |model| show::value(&model, &model.constants[1].value))
    });
    // What is shown can be read back.
    let model = model(PRELUDE);
    for (_, shown) in rows(table) {
        assert_eq!(look(&model, &start(&model), shown), shown);
    }
}

#[test]
fn steps_fail_where_the_language_says() {
    let table = r#"
        assert small == 0; small = 2; assert self.small == 2; --> done
        assert false; --> fails: an assertion is false
        assert 1 > 2, "no luck"; --> fails: no luck
        assume false; assert false; --> disabled
        let n = choose([]); --> disabled
        return; assert false; --> done
        small = 3; --> fails: 3 is outside 0..=2
        small -= 1; --> fails: -1 is outside
        small = 3; small = 0; --> fails
        wide = 0xffff_ffff_ffff_ffff; wide = -0x1_0000_0000_0000_0000; --> done
        wide = 0x1_0000_0000_0000_0000; --> fails
        wide = -0x1_0000_0000_0000_0001; --> fails
        log = [0, 1]; log.push(2); --> fails: 3 items
        log.push(3); --> fails: 3 is outside
        log = [0]; log[0] = 3; --> fails: 3 is outside
        log += [0, 0, 0]; --> fails
        pair.remove(0); --> fails: 1 items
        pair = [true; 3]; --> fails
        peers.insert(Boss); --> fails: the node is not a `Peer`
        peers = set(Peer); --> fails: 2 items
        table[0] = (0, None); table[0] = (1, Some(2)); --> done
        table[0] = (0, None); table[1] = (0, None); --> fails: 2 items
        table[3] = (0, None); --> fails: 3 is outside
        table[0] = (0, None); table[0].1 = Some(3); --> fails: 3 is outside
        table[0].0 = 1; --> fails: the key is not in the map
        point.x = 3; --> fails
        let p = point; p.x = 3; --> fails
        let p = Point(x: 3, y: 0); --> fails
        let s = Shape::Line(3); --> fails
        let n = double(3); --> fails
        let n = shrink(3); --> fails
        send Ping(3) to Peer; --> fails
        emit Ping(3); --> fails
        arm Later(3); --> fails
        cancel Later(3); --> fails
        send Ping(0) to Boss; --> fails: `Boss` has no handler for `Ping`
        send Note to []; emit Note; cancel Later(0); --> done
        let n = log[0]; --> fails: no index 0 among 0 items
        let n = [1][-1]; --> fails: no index -1
        let n = [1][0x1_0000_0000_0000_0000]; --> fails: no index
        log[0] = 0; --> fails
        log.remove(0); --> fails
        log.truncate(-1); --> fails
        let s = [0; -1]; --> fails
        let s = [1][..2]; --> fails: no slice
        let s = [1][1..0]; --> fails: no slice
        let s = [1][-1..]; --> fails: no slice
        let n = table[0]; --> fails: the key is not in the map
        let m = map(); m[0] += 1; --> fails: the key is not in the map
        let n = None.unwrap(); --> fails
        let n = min(log); --> fails
        let n = max(n for n in log); --> fails
        let n = log.first(); --> fails
        let n = log.last(); --> fails
        let n = 1 / small; --> fails: division by zero
        let n = 1 % small; --> fails: division by zero
        match small { 1 => {} } --> fails: no arm matches
        let Some(n) = log.get(0); --> fails: a value does not match
        for (1, n) in [(0, 0)] {} --> fails: a value does not match
    "#;
    check_table(table, false, act);
}

#[test]
fn type_errors_are_rejections_and_never_failures() {
    let table = "
        small = true; --> rejected: a value is not of its declared type
        point = Blank(); --> rejected
        table[0] = (0,); --> rejected
        log = set(); --> rejected
        assert 1; --> rejected: expected a bool
        if small {} --> rejected
        assert 1 == true; --> rejected: values of different types
        assert [1] < set([1]); --> rejected
        assert (1, 2) != (1, 2, 3); --> rejected
        assert Shape::Dot != point; --> rejected
        assert true in 0..2; --> rejected
        assert true in [1]; --> rejected
        assert 1 in 1; --> rejected
        let s = set([1, true]); --> rejected
        let m = map([(1, 1), (true, 1)]); --> rejected
        let m = map([1]); --> rejected: expected
        let n = true + 1; --> rejected: expected an integer
        let n = [1] + set([1]); --> rejected
        let n = [1] - [1]; --> rejected
        let n = 1 | 2; --> rejected
        let n = sum([[1]]); --> rejected
        let n = count([1]); --> rejected
        let n = peers[0]; --> rejected
        let n = peers.first(); --> rejected
        let n = log.keys(); --> rejected
        let n = small.len(); --> rejected
        let n = small.unwrap(); --> rejected
        let n = (1, 2).2; --> rejected
        let n = Shape::Line(0).0; --> rejected
        let n = small.index; --> rejected
        peers.push(Peer[0]); --> rejected
        log.insert(0); --> rejected
        point.clear(); --> rejected
        for n in (1, 2) {} --> rejected
        let (a, b) = (1, 2, 3); --> rejected
        assert small is Some(_); --> rejected
        assert point is Shape::Dot; --> rejected
        send Ping(0) to 1; --> rejected: expected a node
        send Ping(0) to [[Peer[0]]]; --> rejected: expected a node
        let n = Peer[0].len(); --> rejected
        let peer = Peer[0]; peer.term = 1; --> rejected
    ";
    check_table(table, false, act);
}

#[test]
fn exhaustion_is_a_limit() {
    let table = "
        for a in 0..1000 { for b in 0..1000 {} } --> limit: more than 200000 steps
        let s = 0..1_000_000_000_000_000_000_000; --> limit
        let s = [0; 1_000_000_000_000]; --> limit
        let s = [[0; 1000]; 1000]; --> limit
        let n = 3; for _ in 0..100 { n = n * n; } --> limit
        let s = [0]; for _ in 0..100 { s += s; } --> limit
        let s = 0; for _ in 0..50 { s = (s, s); } --> limit
        let s = 0; for _ in 0..100 { s = Some(s); } --> limit: a value nests
        let s = [0]; for _ in 0..100 { s[0] = s; } --> limit: a value nests
        let s = 0..5000; for _ in 0..5000 { assert s == s; } --> limit
        let s = 0..5000; for _ in 0..5000 { let t = s; t[0] = 1; } --> limit
        let s = set(0..5000); for _ in 0..5000 { let t = s - s; } --> limit
        let n: UInt<100_000_000> = 0; --> limit
    ";
    check_table(table, false, act);
    let chain = |count: usize, link: fn(usize) -> String| (0..count).map(link).collect::<String>();
    for declarations in [
        chain(3000, |n| format!("const C{n} = C{};", n + 1)),
        chain(3000, |n| format!("type T{n} = (T{},);", n + 1)),
        chain(3000, |n| format!("fn f{}() {{ f{n}(); }}", n + 1)) + "fn f0() {} const C = f3000();",
        chain(60, |n| format!("fn f{}() {{ f{n}(); f{n}(); }}", n + 1))
            + "fn f0() {} const C = f60();",
        format!("fn f() {{ {} }}", chain(5000, |n| format!("let a{n} = 0;"))),
        "node Many[1_000_000] {}".into(),
        "network persistent; message M(n: int);
            node N { on M(_) {} on start { for n in 0..9000 { send M(n) to self; } } }"
            .into(),
    ] {
        let found = load(&subject(&declarations));
        assert!(found.starts_with("limit"), "{found}");
    }
    let mut limits = Limits::default();
    limits.items = 10_000;
    let source = subject("node N { action Go { for _ in 0..40 { let n = choose(0..2); } } }");
    let model = Model::load(&source, &limits).unwrap();
    assert!(matches!(walk::enabled(&model, &start(&model)), Err(Error::Limit(_))));
}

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
        node N { stable a: int = 0; on Ping(a) {} } --> already the name of a field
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
        node N { on start { let a = choose([1]); } } --> may not choose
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
    assert_eq!(model.bounds.budgets.values(), [Some(5), Some(0), Some(4), Some(0), Some(0), None]);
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

/// An event in brief: its kind, then its numbers, then any choices. A partition has two words of digits.
fn event(text: &str) -> Event {
    let words: Vec<&str> = text.split_whitespace().collect();
    let number = |at: usize| words[at].parse::<u32>().unwrap();
    let choices = |from: usize| (from..words.len()).map(number).collect();
    let side = |at: usize| words[at].chars().filter_map(|digit| digit.to_digit(10)).collect();
    match words[0] {
        "deliver" => Event::Deliver { message: number(1).into(), choices: choices(2) },
        "drop" => Event::Drop { message: number(1).into() },
        "duplicate" => Event::Duplicate { message: number(1).into() },
        "crash" => Event::Crash { node: number(1) },
        "restart" => Event::Restart { node: number(1), choices: choices(2) },
        "partition" => Event::Partition { first: side(1), second: side(2) },
        "heal" => Event::Heal,
        "fire" => Event::FireTimer { node: number(1), timer: number(2), choices: choices(3) },
        "advance" => Event::AdvanceTime { ticks: number(1) },
        "act" => Event::Act { node: number(1), offer: number(2), choices: choices(3) },
        "step" => Event::Step { strand: number(1) },
        other => panic!("{other}"),
    }
}

/// Each row is events between commas, then `?` and a query. It gives the query's value after
/// them, or else how the last of them ended, which must then have changed nothing.
#[track_caller]
fn check_timelines(model: &Model, table: &str) {
    check_table(table, false, |row| {
        let (events, query) = row.split_once('?').unwrap_or((row, "0"));
        let events: Vec<&str> = events.split(',').filter(|text| !text.trim().is_empty()).collect();
        let mut cluster = start(model);
        for (position, text) in events.iter().enumerate() {
            let before = cluster.clone();
            let ending = match walk::apply(model, &mut cluster, &event(text)).unwrap() {
                Outcome::Done(_) => continue,
                Outcome::Failed(failure) => format!("fails: {}", failure.message),
                Outcome::Disabled(reason) => format!("disabled: {reason}"),
            };
            assert_eq!((&cluster, position + 1), (&before, events.len()), "{row}: {ending}");
            return ending;
        }
        let value = match query.trim() {
            "flight" => {
                format!(
                    "{:?}",
                    cluster.flight.iter().map(|InFlight { id, .. }| *id).collect::<Vec<_>>()
                )
            }
            "settled" => cluster.is_settled(model).unwrap().to_string(),
            "crashes" => cluster.used[Budget::Crashes].to_string(),
            expression => look(model, &cluster, expression),
        };
        format!("= {value}.")
    });
}

const NETWORK: &str = "
    message M(n: int);
    node N[3] {
        stable got: Seq<(int, int)> = [];
        on start { if self.index == 0 { send M(1) to [N[1], N[1]]; send M(2) to others; } }
        on M(n) { got.push((n, sender.index)); }
        action Again when self.index == 0 { send M(2) to N; }
    }
";

#[test]
fn the_three_networks_carry_messages() {
    let faults =
        "bounds { drops: 1, duplicates: 2, partitions: 1, crashes: 1, restarts: 1, messages: 5 }";
    check_timelines(
        &model(&format!("{NETWORK} {faults}")),
        "? flight --> = [0, 1, 2, 3].
        deliver 2, deliver 0 ? N[1].got --> = [(2, 0), (1, 0)].
        deliver 0, deliver 0 --> disabled: no such message
        deliver 0 1 --> disabled: its choices
        drop 1 ? flight --> = [0, 2, 3].
        drop 1, drop 0 --> disabled: its budget
        drop 9 --> disabled: no such message
        duplicate 0, duplicate 0 --> disabled: it would leave too many
        act 0 0 --> disabled: it would leave too many
        deliver 0, deliver 1, act 0 0 ? flight --> = [2, 3, 4, 5, 6].
        crash 1, deliver 0 --> disabled: the recipient is down
        crash 1, restart 1, deliver 0 ? N[1].got --> = [(1, 0)].
        crash 0, deliver 0 ? flight --> = [1, 2, 3].
        partition 0 1, deliver 3, deliver 0 --> disabled: the recipient is cut off
        partition 0 12, heal, deliver 0 ? flight --> = [1, 2, 3].
        partition 0 1, heal, partition 0 1 --> disabled: its budget
        partition 1 0 --> disabled: the lowest node
        partition 01 12 --> disabled: the sides overlap
        partition 0 21 --> disabled: a side
        partition 0 3 --> disabled: a side
        partition 0 - --> disabled: a side
        heal --> disabled
        crash 3 --> disabled: there is no such node
        step 0 --> disabled",
    );
    check_timelines(
        &model(&format!("{NETWORK} network fifo; {faults}")),
        "deliver 3, deliver 0, deliver 2 --> disabled: the message is not at the head
        drop 1, deliver 0, deliver 2 ? N[1].got --> = [(1, 0), (2, 0)].
        duplicate 0 ? flight --> = [0, 4, 1, 2, 3].",
    );
    check_timelines(
        &model(&format!("{NETWORK} network persistent;")),
        "? flight --> = [0, 1, 2].
        deliver 0, deliver 0 ? N[1].got --> = [(1, 0), (1, 0)].
        act 0 0, act 0 0 ? flight --> = [0, 1, 2, 3].",
    );
}

#[test]
fn crashes_keep_only_what_is_stable() {
    let declarations = "
        message M;
        node N {
            stable disk: int = 0;
            ghost shadow: int = 0;
            volatile memory: int = 5;
            on start { memory = 6; arm T; }
            on restart { disk += 10; }
            on M {}
            timer T {}
            action Write { disk += 1; shadow += 1; memory += 1; send M to self; emit M; crashpoint; disk += 1; }
        }
        reliable node R { stable done: bool = false; action Write { crashpoint; done = true; } }
        monitor Seen { ghost count: int = 0; on M { count += 1; } }
        bounds { crashes: 1, restarts: 1 }
    ";
    check_timelines(
        &model(declarations),
        "act 0 0 0, crash 0 ? (N.up, N.disk, N.shadow, N.memory) --> = (false, 2, 1, 5).
        act 0 0 1 ? (N.up, N.disk, N.shadow, N.memory, Seen.count) --> = (false, 1, 1, 5, 1).
        act 0 0 1 ? flight --> = [0].
        act 0 0 1 ? crashes --> = 1.
        act 0 0 1, restart 0 ? (N.up, N.disk) --> = (true, 11).
        act 0 0 1, restart 0, crash 0 --> disabled: its budget
        crash 0, restart 0, act 0 0 1 --> disabled: no crash is left
        crash 0, restart 0, act 0 0 0 ? N.disk --> = 12.
        crash 0, restart 0, fire 0 0 --> disabled: no such timer
        crash 0, act 0 0 0 --> disabled
        act 0 0 --> disabled: its choices
        act 0 0 2 --> disabled
        restart 0 --> disabled: the node is up
        crash 1 --> disabled: the node is down or reliable
        act 1 0 ? R.done --> = true.
        act 1 0 0 --> disabled: its choices",
    );
}

#[test]
fn timers_wait_for_their_deadlines() {
    let declarations = "
        node N {
            stable fired: Seq<(int, int)> = [];
            on start { arm Beat; arm T(2) after 2; arm T(1) after 1; }
            timer T(n: int) { fired.push((n, now)); if n == 1 { arm T(2) after 3; } }
            idle timer Beat { cancel T(1); cancel T(2); arm Beat; }
        }
        bounds { time: 4, timers: 2 }
    ";
    check_timelines(
        &model(declarations),
        "fire 0 0 --> disabled: no such timer is armed and due
        advance 3, fire 0 1, fire 0 0 ? N.fired --> = [(2, 3), (1, 3)].
        advance 1, fire 0 0, advance 2, fire 0 0 --> disabled: no such timer
        advance 1, fire 0 0, advance 3, fire 0 0 ? N.fired --> = [(1, 1), (2, 4)].
        advance 0 --> disabled
        advance 2, advance 3 --> disabled
        fire 0 2, fire 0 0, fire 0 0 --> disabled: its budget
        ? settled --> = false.
        fire 0 2 ? settled --> = true.",
    );
}

#[test]
fn actions_offer_the_arguments_that_pass_or_fail_their_guards() {
    let declarations = "
        node N {
            stable last: Option<(int, int)> = None;
            action Pair(a in [2, 0, 1], b in 0..2 / a) when 1 / (1 - b) > 0 { last = Some((a, b)); }
            action Never when false {}
            action Pick { last = Some((choose([7, 8]), choose(n for (n, _) in map([(5, 0), (4, 0)])))); }
        }
    ";
    check_timelines(
        &model(declarations),
        "act 0 0 ? N.last --> = Some((2, 0)).
        act 0 1 --> fails: division by zero
        act 0 2 ? N.last --> = Some((1, 0)).
        act 0 3 --> fails: division by zero
        act 0 4 1 0 ? N.last --> = Some((8, 4)).
        act 0 4 1 --> disabled: its choices
        act 0 4 1 0 0 --> disabled: its choices
        act 0 4 2 0 --> disabled
        act 0 5 --> disabled: no such action",
    );
    check_timelines(&model("node N { action A when 1 / 0 == 0 {} }"), "? settled --> = false.");
    check_timelines(&model("node N { action A { assume false; } }"), "? settled --> = false.");
    check_timelines(
        &model("node N[2] { action A when false {} } bounds { crashes: 1, partitions: 1 }"),
        "? settled --> = true.\n crash 0 ? settled --> = false.\n partition 0 1 ? settled --> = false.",
    );
}

#[test]
fn monitors_see_emissions_in_order_within_the_event() {
    let declarations = r#"
        message E(n: int);
        node N[2] {
            on E(_) {}
            action Emit(n in 0..4) { emit E(n); emit E(9); if n > 1 { send E(0) to N; } }
        }
        monitor First {
            ghost seen: Seq<(int, node)> = [];
            fn length() -> int { seen.len() }
            on E(n) { seen.push((n, sender)); assume n != 1; }
        }
        monitor Second { ghost total: int = 0; on E(n) { total += n; assert n != 1 && n != 2, "two"; } }
        bounds { messages: 1 }
    "#;
    check_timelines(
        &model(declarations),
        "act 1 0 ? (First.seen, First.length(), Second.total) --> = ([(0, N[1]), (9, N[1])], 2, 9).
        act 0 1 --> disabled: a monitor
        act 0 2 --> fails: two
        act 0 3 --> disabled: it would leave too many",
    );
}

#[test]
fn strands_keep_their_own_order_and_locals() {
    let model = brute_force::load(
        r#"strands "s";
        strand W[2] repeat 2 { local seen: int = self.index; step a { seen += 10; } step b { log.push(seen); } }
        shared log: Seq<int> = [];
        strand Last { local one: int = 1; local two: int = 2; step only { log.push(two); } }"#,
    );
    check_timelines(
        &model,
        "step 1, step 2, step 1, step 1, step 1 ? (log, W[0].seen, W[1].seen, Last.one) --> = ([2, 11, 21], 0, 21, 1).
        step 2, step 2 --> disabled
        step 3 --> disabled
        crash 0 --> disabled
        step 0, step 0, step 0, step 0, step 1, step 1, step 1, step 1 ? settled --> = false.
        step 0, step 0, step 0, step 0, step 1, step 1, step 1, step 1, step 2 ? settled --> = true.",
    );
}

#[test]
fn steps_report_their_choices_and_whether_they_read_the_clock() {
    let model = model(
        "node N { action A { if choose(0..2) == 1 { assume now > 0; } crashpoint; } } bounds { time: 1 }",
    );
    let state = &model.nodes[PartId(0)].initial;
    let Timed { value: triggers, read_clock } = model.own_triggers(PartId(0), state, 0).unwrap();
    assert!(matches!(triggers[..], [Trigger::Crash, Trigger::Act { .. }]) && !read_clock);
    let steps = |may_crash: bool| {
        let mut steps = Vec::new();
        let mut visit = |choices: &[u32], step: murphy_checker::semantics::mph::Step| {
            steps.push((choices.to_vec(), step.end, step.read_clock, step.state.is_some()));
            Ok(())
        };
        model.each_step(PartId(0), state, &triggers[1], 0, may_crash, &mut visit).unwrap();
        steps
    };
    let span_of = |code: &str| {
        let start = model.subject.source.find(code).unwrap();
        murphy_formats::text::Span { start, end: start + code.len() }
    };
    let done = (vec![0, 0], End::Done, false, false);
    let disabled = (vec![1], End::Disabled { at: Some(span_of("assume now > 0")) }, true, false);
    let crashed = (vec![0, 1], End::Crashed { at: span_of("crashpoint") }, false, true);
    assert_eq!(steps(false), [done.clone(), disabled.clone()]);
    assert_eq!(steps(true), [done, crashed, disabled]);
}

#[test]
fn properties_split_into_instances_that_agree_with_the_whole() {
    let table = "
        invariant P: all(p.term < 2 for p in Peer); --> True from [True, True]
        invariant P: all(all(a.next() != b.term for b in Peer if a != b) for a in Peer); --> False from [False, True]
        invariant P: all(n == 0 for p in Peer for n in 0..=p.term); --> False from [True, False]
        invariant P: all(false for p in Peer if p.term > 0); --> False from [True, False]
        invariant P: all(true for n in [1, 0] for m in 0..1 / n); --> Failed from [True, Failed]
        invariant P: all(true for Some(n) in [Some(1), None]); --> Failed from [Failed]
        invariant P: all({ a += 1; a < 2 } for a in [0] for b in 0..2); --> False from [False]
        invariant P: all({ let t = a; t += 1; t < 3 } for a in 0..2); --> True from [True, True]
        invariant P: any(p.up for p in Peer); --> True from [True]
        invariant P: all(false for p in []); --> True from []
        fn all(s: Seq<bool>) -> bool { false } invariant P: all([true]); --> False from [False]
        reachable P: any(p.term == 1 for p in Peer); --> True from [False, True]
        reachable P: any(1 / p.term == 1 for p in Peer); --> Failed from [Failed, True]
        reachable P: all(p.term == 1 for p in Peer); --> False from [False]
    ";
    check_table(table, true, |property| {
        let model = model(&format!("{PRELUDE} {property}"));
        let cluster = start(&model);
        let name = |truth: Truth| format!("{truth:?}").split('(').next().unwrap().to_owned();
        let world = |read: Read| match read {
            Read::Slot { part, slot } => Some(cluster.parts[PartId(part.0)][slot as usize].clone()),
            Read::Clock => None,
        };
        let instances = model.instances(0).unwrap();
        let each: Vec<String> =
            instances.iter().map(|one| name(model.evaluate(one, &world).unwrap())).collect();
        format!("{} from [{}]", name(cluster.holds(&model, 0).unwrap()), each.join(", "))
    });
    let model = model(&format!(
        "{PRELUDE} invariant P: all(p.term > now for p in Peer); bounds {{ time: 0 }}"
    ));
    let second = &model.instances(0).unwrap()[1];
    assert_eq!(
        model.evaluate(second, &|_| None).unwrap(),
        Truth::Needs(Read::Slot { part: PartId(1), slot: 2 })
    );
    let fields = |read: Read| (read != Read::Clock).then_some(Value::Int(1));
    assert_eq!(model.evaluate(second, &fields).unwrap(), Truth::Needs(Read::Clock));
}

#[test]
fn a_failing_evaluation_violates_and_is_no_witness() {
    let model = model(
        "node N { stable n: 0..3 = 2; action Down when n > 0 { n -= 1; } }
        invariant Divides: 2 / N.n > 0; settled Rests: N.n == 9; reachable Zero: 0 / N.n == N.n;",
    );
    let mut search = BruteForce::new(&model);
    assert_eq!(search.shortest_violation(&safety_properties(&model)).unwrap().len(), 2);
    assert_eq!(search.layer(2)[0].violated(&model, &[0, 1, 2]).unwrap(), [0, 1]);
    assert_eq!(search.shortest_witness(2), None);
}
