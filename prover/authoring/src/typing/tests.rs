use std::path::Path;

use murphy_checker::Limits;
use murphy_formats::manifest::Subject;

use crate::load;

/// A protocol with `items` added, and `members` added to the role `Server`.
fn protocol(items: &str, members: &str) -> String {
    format!(
        "protocol \"p\";
        const N = 2;
        enum Role {{ Follower, Leader(int) }}
        struct Entry {{ term: 0..N, index: int }}
        message Ping(n: int);
        node Client {{ stable asked: bool = false; }}
        monitor History {{ ghost last: int = 0; fn peak() -> int {{ last }} }}
        node Server[N] {{
            stable term: int = 0;
            stable log: Seq<Entry> = [];
            volatile votes: Set<Server> = set();
            volatile sizes: Map<node, [0..N; 2]> = map();
            ghost seen: int = 0;
            timer Tick(n: int) {{ }}
            fn bump() -> bool {{ term += 1; true }}
            fn double() -> int {{ 2 * term }}
            {members}
        }}
        {items}"
    )
}

fn handler(body: &str) -> String {
    protocol("", &format!("on Ping(n) {{ {body} }}"))
}

fn item(items: &str) -> String {
    protocol(items, "")
}

fn member(members: &str) -> String {
    protocol("", members)
}

fn step(body: &str) -> String {
    format!(
        "strands \"s\"; shared x: int = 0; strand W[2] {{ local y: int = 0; step s {{ {body} }} }}"
    )
}

fn subject(source: &str) -> Subject {
    Subject { source: source.into(), ..Subject::default() }
}

fn warnings(source: &str) -> Vec<String> {
    let loaded = load(Path::new("m.mph"), &subject(source), &Limits::default());
    loaded.unwrap_or_else(|error| panic!("{error}")).1.render(false)
}

/// The first line of each error of the static checker alone.
fn errors(source: &str) -> Vec<String> {
    match crate::check(Path::new("m.mph"), &subject(source)) {
        Err(errors) => errors
            .to_string()
            .lines()
            .filter(|line| line.starts_with("m.mph:"))
            .map(String::from)
            .collect(),
        other => panic!("{other:?} for {source}"),
    }
}

#[test]
fn what_the_language_allows_passes() {
    for source in [
        handler("let s = set(); s.insert(sender); votes = s | set([self]) - set();"),
        handler("let m = map(); m[self] = [0, 1]; sizes = m; sizes[sender][0] = 1;"),
        handler(
            "let best = None; for e in log { if let Some(b) = best { term = b.term; } best = Some(e); }",
        ),
        handler("let a = []; a.push(1); a += 0..3; term = sum(a) + a[1..].len() + [0; n].last();"),
        handler("term = match log.get(0) { Some(e) => e.index, None => return };"),
        handler("term = if n > 0 { n } else { return; };"),
        handler("term = match n { 0 => 1, _ => { assert false, \"no\"; } };"),
        handler("match n { 0 => bump(), 1 => term = 1, _ => { } } if n > 0 { bump() }"),
        handler("send Ping(1) to [Client, sender] + others; send Ping(n) to set(Server) & votes;"),
        handler(
            "let n = n > 0; let (a, _): (bool, node) = (n, Client); assert a ==> self in sizes;",
        ),
        handler("self.term = self.double() + self.index + sender.index; self.votes.clear();"),
        handler(
            "term = choose(k for k in 0..=N if k > 0) + max(map([(1, 2)]).keys()) + min(1, 2);",
        ),
        handler("for (k, v) in sizes { assert (k, v) < (self, [1, 1]) || Some(k) > None; }"),
        handler(
            "seen = if seen > term { seen } else { term }; if seen > 3 { assert n > seen; emit Ping(seen); }",
        ),
        handler("let count = count([true]); let set = set([count]); assert set.is_subset(set());"),
        item("const EMPTY = []; invariant A: all(s.log != EMPTY && [1] != EMPTY for s in Server);"),
        item("fn f(a: int) -> int { if a > 0 { return 1; } else { return 2; }; } const B = f(N);"),
        item(
            "fn f(r: node) -> bool { r.up && r.term > History.peak() } invariant A: f(Server[0]);",
        ),
        item(
            "invariant A: all(r.index > 0 ==> r.double() > History.last for r in [Client] + Server);",
        ),
        item("fn max(a: bool) -> bool { a } const min = 1; const B = max(min(min, 2) > 0);"),
        item("type E = Entry; type R = Role; const B = (E(index: 0, term: 1), R::Leader(1));"),
        item("const FIRST = Server[0]; struct Unit { } const U: Unit = Unit(); message N(N: int);"),
        item(
            "fn pick() -> int { choose(0..now) } node M { action A { assert pick() > 0; } } bounds { time: 1 }",
        ),
        member(
            "stable next: Server = Server[(self.index + 1) % N]; action Tick(a in others, b in 0..a.index) when double() > b { arm Tick(b); }",
        ),
        step("y = x + self.index; x += y;")
            + "invariant A: all(w.y <= x for w in W) && W[0].y >= 0;",
    ] {
        assert_eq!(warnings(&source), [""; 0]);
    }
}

#[test]
fn each_mistake_gives_one_error() {
    for (source, message) in [
        (handler("if false { term = true; }"), "expected `int`, found `bool`"),
        (handler("term = trem;"), "unknown name `trem`; did you mean `term`?"),
        (handler("if n { }"), "expected `bool`, found `int`"),
        (handler("votes = [];"), "expected `Set<Server>`, found `Seq<_>`"),
        (handler("let s = set(); s.insert(1); s.insert(true);"), "expected `int`, found `bool`"),
        (handler("let m = map(); m[1] = 1; m[true] = 1;"), "expected `int`, found `bool`"),
        (handler("let a = None; a = Some(1); assert a.unwrap();"), "expected `bool`, found `int`"),
        (handler("let a = if n > 0 { 1 } else { true };"), "this branch gives `bool`"),
        (handler("term = if n > 0 { 1 };"), "expected `int`, found no value"),
        (handler("let a = log.clear();"), "expected a value"),
        (handler("assert log.get(0) == log[0];"), "expected `Option<Entry>`, found `Entry`"),
        (handler("assert true in votes;"), "expected `Server`, found `bool`"),
        (handler("votes += votes;"), "expected `int` or `Seq<_>`"),
        (handler("term = n | 1;"), "expected `Set<_>`, found `int`"),
        (handler("term = count(log);"), "`count` needs items of `bool`"),
        (handler("term = log[0].trem;"), "has no field `trem`; did you mean `term`?"),
        (handler("term = (1, 2).2;"), "has no field `2`"),
        (handler("term = log.lem();"), "has no method `lem`; did you mean `len`?"),
        (handler("sizes.insert(self, [0, 0]);"), "has no method `insert`"),
        (handler("votes[0] = self;"), "expected a sequence or a map"),
        (handler("for a in n { }"), "expected a collection"),
        (handler("let (a, b) = (1, 2, 3);"), "the pattern is for `(_, _)`"),
        (handler("let (a, a) = (1, 2);"), "duplicate binding of `a`"),
        (handler("assert n is Role::Follower;"), "the pattern is for `Role`"),
        (handler("assert Role::Leader(1) is Role::Leader;"), "takes 1 argument, not 0"),
        (handler("assert Some(1) is Some(a) && a > 0;"), "unknown name `a`"),
        (handler("{ let a = 1; } term = a;"), "unknown name `a`"),
        (handler("let a = Role::Folower;"), "did you mean `Follower`?"),
        (handler("let a = Entry(term: 0);"), "needs its field `index`"),
        (handler("let term = 1;"), "already a field's name"),
        (handler("let N = 1;"), "already a top-level name"),
        (handler("N = 1;"), "`N` cannot be changed"),
        (handler("log[1..].clear();"), "only a variable"),
        (handler("send Pong(1) to self;"), "unknown message `Pong`; did you mean `Ping`?"),
        (handler("send Ping to self;"), "takes 1 argument, not 0"),
        (handler("send Ping(1) to 0;"), "expected a node or a collection of nodes"),
        (handler("arm Tock(1);"), "did you mean `Tick`?"),
        (handler("arm Tick(1) after 2; term = now;"), "`time` must be stated"),
        (handler("term = sender.term;"), "cannot read the state of another node"),
        (handler("term = History.last;"), "cannot read the state of another node"),
        (handler("return 1;"), "expected no value, found `int`"),
        (handler("n + 1"), "expected no value, found `int`"),
        (member("fn f() -> int { for a in log { return 1; } }"), "expected `int`, found no value"),
        (member("fn f() -> int { return; }"), "this must return `int`"),
        (member("fn f() -> node { sender }"), "`sender` exists only"),
        (member("fn f() { g(); } fn g() { f(); }"), "depends on itself"),
        (member("stable a: int = term;"), "an initial value cannot read"),
        (member("stable a: int = double();"), "an initial value calls only"),
        (member("stable up: int = 0;"), "no field may be named `up`"),
        (member("stable a: Entri = 0;"), "unknown type `Entri`; did you mean `Entry`?"),
        (member("stable a: 0..true = 0;"), "expected `int`, found `bool`"),
        (member("on Ping { }"), "takes 1 argument, not 0"),
        (member("on Ping(a) { } on Ping(b) { }"), "duplicate handler for `Ping`"),
        (member("action A when bump() { }"), "a guard or range cannot change the state"),
        (member("action A(a in 0..choose([1])) { }"), "a guard or range cannot use `choose`"),
        (member("fn f() { crashpoint; } fn g() { f(); } on start { g(); }"), "`on start` cannot"),
        (item("invariant A: Server[0].bump();"), "a property cannot change the state"),
        (item("invariant A: Client.term > 0;"), "`Client` has no field `term`"),
        (item("invariant A: Server.term > 0;"), "`Seq<Server>` has no field `term`"),
        (item("invariant A: self.index > 0;"), "`self` exists only"),
        (item("fn f(r: Server) { r.log[0].term = 1; }"), "only names a node"),
        (item("invariant A: 1;"), "expected `bool`"),
        (item("invariant NoFailure: true;"), "no property may be named"),
        (item("fn f() { send Ping(1) to Client; }"), "only a node's own code can `send`"),
        (item("fn f() { assume true; }"), "a top-level function cannot use `assume`"),
        (
            item("fn f() -> bool { Client.asked } const B = f();"),
            "a constant, size or bound cannot",
        ),
        (item("monitor M { on Ping(a) { emit Ping(a); } }"), "only a node's own code can `emit`"),
        (item("monitor M { on Ping(a) { a = choose([1]); } }"), "a monitor cannot use `choose`"),
        (item("const A = B; const B = A;"), "depends on itself"),
        (item("type T = 0..f(); fn f() -> T { 0 }"), "depends on itself"),
        (item("struct List { rest: Option<List> }"), "depends on itself"),
        (item("node M[M.len()] { }"), "depends on itself"),
        (item("type N = int;"), "duplicate declaration `N`"),
        (item("enum E { }"), "an enum needs a variant"),
        (item("network fifo; network fifo;"), "duplicate `network`"),
        (item("bounds { drop: 1 }"), "unknown bound `drop`; did you mean `drops`?"),
        (step("assume x > 0;"), "a step cannot use `assume`"),
        (step("x = W[0].y;"), "a step cannot read"),
        (step("x = now;"), "strands have no clock"),
        (step("") + "shared z: int = x;", "an initial value cannot read a shared field"),
    ] {
        let errors = errors(&source);
        assert!(errors.len() == 1 && errors[0].contains(message), "{message}: {errors:#?}");
    }
}

#[test]
fn a_ghost_that_flows_too_far_gives_one_warning() {
    for (source, message) in [
        (handler("term = seen;"), "the field `term`"),
        (handler("let a = 0; for b in 0..2 { term = a; a = self.seen; }"), "the field `term`"),
        (handler("if seen > 0 { bump(); }"), "the field `term`"),
        (handler("if seen > 0 { return; } votes.clear();"), "the field `votes`"),
        (handler("send Ping(seen) to self;"), "what is sent"),
        (handler("match seen { 0 => cancel Tick(0), _ => { } }"), "a timer"),
        (handler("assume seen < 2;"), "whether this step can run"),
        (member("fn f() -> int { seen } action A when f() > 0 { }"), "when this action can run"),
    ] {
        let warnings = warnings(&source);
        let expected = format!("warning: the ghost field `seen` affects {message}");
        assert!(warnings.len() == 1 && warnings[0].contains(&expected), "{message}: {warnings:#?}");
    }
}

#[test]
fn long_chains_and_doubling_types_end() {
    let chain = |link: fn(usize) -> String| item(&(0..3_000).map(link).collect::<String>());
    for source in [
        chain(|n| format!("const A{n} = A{};", n + 1)) + "const A3000 = A0;",
        chain(|n| format!("fn f{n}() {{ f{}(); }}", n + 1)) + "fn f3000() { f0(); }",
        chain(|n| format!("type T{} = (T{n}, T{n});", n + 1)) + "type T0 = T3000;",
    ] {
        assert!(errors(&source)[0].contains("depends on itself"));
    }
}
