//! Expressions and statements: their values, their failures and their limits.

use murphy::walk::{self, show};
use murphy_checker::semantics::cluster::Applied;
use murphy_checker::semantics::mph::Model;
use murphy_checker::{Error, Limits};
use murphy_formats::timeline::Event;

use super::{PRELUDE, check_table, describe, load, look, model, rows, start, subject};

/// The message without its line and column.
fn unplaced(text: &str) -> String {
    let words = text
        .split(' ')
        .filter(|word| word.split(':').count() != 3 || !word.starts_with(char::is_numeric));
    words.collect::<Vec<_>>().join(" ")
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
fn subsets_and_extremes_by_a_key() {
    let model = super::model("fn first<T>(items: Seq<T>) -> T { items[0] }");
    let cluster = super::start(&model);
    let table = "
        subsets([2, 1, 2]) --> set([set(), set([1]), set([1, 2]), set([2])])
        subsets([]) --> set([set()])
        subsets(n for n in 0..5).len() --> 32
        subsets(0..4) == set(seq(subsets(0..4))) && set([0, 2, 3]) in subsets(0..4) --> true
        min_by(n % 3 for n in [5, 4, 7, 8]) --> 4
        max_by(n % 3 for n in [4, 5, 7, 8]) --> 5
        max_by(-n for n in 0..9 if n > 2) --> 3
        max_by(v for (_, v) in map([(1, 5), (2, 9), (3, 9)])) --> (2, 9)
        (first([true]), first([(1, 2)])) --> (true, (1, 2))
    ";
    super::check_table(table, true, |expression| super::look(&model, &cluster, expression));
    let nothing = super::subject("const A = min_by(n for n in 0..3 if n > 5);");
    assert!(super::load(&nothing).contains("there is no item"));
}
