//! Seeded random protocols whose nodes are alike, or are alike but for one flaw.
//!
//! They are drawn for covering search. A node forgets what it has asked, and may ignore a question
//! until it opens, so states differ in messages that matter only later. That is where a join errs.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Dice, complete, spelled_for};

const ANSWER: &str = " send Answer(v) to sender;";

/// What tells one node of the role `A` from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// Nothing does.
    None,
    /// One handler.
    Handler,
    /// The properties.
    Property,
    /// The initial state.
    Start,
}

impl Flaw {
    /// Each flaw, in the order in which the seeds take them.
    pub const ALL: [Self; 4] = [Self::None, Self::Handler, Self::Property, Self::Start];

    /// The flaw in the protocol of `seed`.
    pub fn of(seed: u64) -> Self {
        Self::ALL[seed as usize % Self::ALL.len()]
    }
}

/// A small protocol with one or two invariants, a `reachable`, and perhaps a `settled`.
pub fn protocol(seed: u64) -> String {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    loop {
        let mut draft = Protocol::new(&mut dice, Flaw::of(seed));
        let (code, candidates) = (draft.code(seed), draft.conditions());
        let settles = draft.network != "persistent" && dice.percent(30);
        // The bounds are in the code, so `events` is never among them. A cover could not use it.
        if let Some(source) = complete(&mut dice, &code, None, &candidates, settles, false) {
            return spelled_for(seed, source);
        }
    }
}

/// The features of one protocol, from which its code is drawn.
struct Protocol<'a> {
    dice: &'a mut Dice,
    flaw: Flaw,
    network: &'static str,
    /// How many nodes `A` has. `B` has one, if it exists.
    count: usize,
    /// The index of the node that has the flaw.
    odd: usize,
    /// The role whose nodes ask, and the role that they ask.
    asking: &'static str,
    asked: &'static str,
    clock: bool,
    timers: bool,
    monitor: bool,
    crashes: bool,
}

impl<'a> Protocol<'a> {
    fn new(dice: &'a mut Dice, flaw: Flaw) -> Self {
        let shapes = [(2, "A", "A"), (2, "A", "B"), (3, "A", "B"), (2, "B", "A"), (3, "B", "A")];
        let has_hub = flaw == Flaw::Handler && dice.percent(50);
        let (count, asking, asked) = dice.pick(if has_hub { &shapes[1..3] } else { &shapes });
        let is_small = count == 2;
        Self {
            flaw,
            network: dice.pick(&["persistent", "persistent", "unordered", "fifo"]),
            count,
            odd: dice.below(count),
            asking,
            asked,
            clock: is_small && dice.percent(25),
            timers: dice.percent(25),
            monitor: dice.percent(25),
            crashes: is_small && dice.percent(30),
            dice,
        }
    }

    fn code(&mut self, seed: u64) -> String {
        let mut code = format!(
            "protocol \"alike-{seed}\";\n\ntype Small = 0..3;\nnetwork {};\n\
             message Ask(v: Small);\nmessage Answer(v: Small);\n",
            self.network
        );
        code += &self.role("A", self.count);
        if self.asking != self.asked {
            code += &self.role("B", 1);
        }
        if self.monitor {
            let body = self.dice.pick(&[
                "who.insert(sender);",
                "assume who.is_empty() || sender in who; who.insert(sender);",
                "if v == 2 { who = set([sender]); }",
            ]);
            code += &format!(
                "\nmonitor Watch {{\n    ghost who: Set<node> = set();\n    on Ask(v) {{ {body} }}\n}}\n"
            );
        }
        code + &format!("\nbounds {{ {} }}\n", self.bounds())
    }

    fn role(&mut self, name: &str, count: usize) -> String {
        let flaw = if name == "A" { self.flaw } else { Flaw::None };
        let is_odd = format!("self.index == {}", self.odd);
        let storage = if self.crashes { self.dice.pick(&["stable", "volatile"]) } else { "stable" };
        let mut members: Vec<String> = vec![
            "stable x: Small = 0;".into(),
            format!("stable idle: bool = {};", name == self.asking),
            "stable open: bool = false;".into(),
            "stable got: Set<Small> = set();".into(),
            format!("{storage} seen: Set<node> = set();"),
        ];
        let mut start = String::new();
        if name == self.asking {
            let target = if self.asking == self.asked { "others" } else { self.asked };
            members.push(format!(
                "action Go(v in 1..3) when idle {{ idle = false; send Ask(v) to {target}; }}"
            ));
            let has_flaw = flaw == Flaw::Handler && name != self.asked;
            members.push(format!("on Answer(v) {{ {} }}", self.handler(has_flaw)));
        }
        if name == self.asked {
            // If only the first to ask is answered, a symmetry can make that any node but the odd one.
            let (gate, answer) = if self.flaw == Flaw::Handler && name != "A" {
                ("open && got.is_empty()", ANSWER)
            } else {
                let gate = self.dice.pick(&["open", "open", "open && x == 0", "!open"]);
                (gate, self.dice.perhaps(50, ANSWER))
            };
            let body = self.handler(flaw == Flaw::Handler);
            members.push(if self.dice.percent(30) {
                format!("on Ask(v) when {gate} {{ got.insert(v); {body}{answer} }}")
            } else {
                format!("on Ask(v) {{ if {gate} {{ got.insert(v); {body}{answer} }} }}")
            });
            members.push(self.opening(&mut start));
        }
        if flaw == Flaw::Start {
            let mut changes = vec!["x = 1;", "seen.insert(self);", "x = choose(0..2);"];
            changes.extend((name == self.asking).then_some("idle = false;"));
            changes.extend((name == self.asked).then_some("send Ask(1) to self;"));
            start += &format!("if {is_odd} {{ {} }} ", self.dice.pick(&changes));
        }
        if name == self.asked && self.dice.percent(25) {
            start += self.dice.pick(&[
                "open = choose([false, true]); ",
                "if choose([false, true]) { send Ask(1) to self; } ",
            ]);
        }
        if self.crashes && name == self.asking && self.dice.percent(50) {
            let watched = self.dice.perhaps(if self.monitor { 50 } else { 0 }, " emit Ask(2);");
            members.push(format!("on crash {{ send Ask(2) to {};{watched} }}", self.asked));
        }
        if name == "A" && self.dice.percent(25) {
            let mut conditions =
                vec!["old(got).is_subset(got)", "old(open) ==> open", "x >= old(x)"];
            let of_one = format!("!({is_odd}) || old(x) < 2 || x == 2");
            conditions.extend((flaw == Flaw::Property).then_some(of_one.as_str()));
            members.push(format!("ensure Kept: {};", self.dice.pick(&conditions)));
        }
        members.push(format!("on start {{ {start}}}"));
        format!("\nnode {name}[{count}] {{\n    {}\n}}\n", members.join("\n    "))
    }

    /// The action or timer that opens a node. What that needs in `on start` is added to `start`.
    fn opening(&mut self, start: &mut String) -> String {
        if self.timers {
            *start += if self.clock { "arm Open after 1; " } else { "arm Open; " };
            return "timer Open { open = true; }".into();
        }
        let when = if self.clock { self.dice.pick(&[" && now > 0", " && now == 0"]) } else { "" };
        format!("action Open when !open{when} {{ open = true; }}")
    }

    fn handler(&mut self, has_flaw: bool) -> String {
        let common = self.statement();
        if !has_flaw {
            return common.into();
        }
        let flaws = ["x = 2;", "got.insert(0);", "x = 3 - v;", "assert v < 2;", "assume v < 2;"];
        // This one leads only to states that the other nodes have too.
        if self.dice.percent(40) {
            return format!("assert v < 2 || self.index != {}; x = 1;", self.odd);
        }
        format!("{common} if self.index == {} {{ {} }}", self.odd, self.dice.pick(&flaws))
    }

    fn statement(&mut self) -> &'static str {
        let mut statements = vec![
            "x = v;",
            "x = max(x, v);",
            "if x == 0 { x = v; }",
            "x = min(x + 1, 2);",
            "seen.insert(sender);",
            "if seen.is_empty() { seen.insert(sender); x = v; }",
        ];
        if self.monitor {
            statements.extend(["emit Ask(v);"; 4]);
        }
        statements.extend(self.crashes.then_some("x = 1; crashpoint; x = v;"));
        statements.extend(self.clock.then_some("if now == 0 { x = v; }"));
        self.dice.pick(&statements)
    }

    fn bounds(&mut self) -> String {
        let mut bounds: Vec<&str> = Vec::new();
        if self.crashes {
            bounds.push(self.dice.pick(&["crashes: 1", "crashes: 1, restarts: 1"]));
        }
        bounds.extend((self.timers && self.dice.percent(60)).then_some("timers: 1"));
        bounds.extend(self.clock.then_some("time: 1"));
        if self.network != "persistent" && self.count == 2 {
            bounds.push(self.dice.pick(&["drops: 1", "duplicates: 1", "messages: 2"]));
        }
        bounds.join(", ")
    }

    /// Conditions that hold, if they do, because of something that a wrong cover would forget.
    fn conditions(&mut self) -> Vec<String> {
        let Self { asking, asked, odd, .. } = *self;
        let mut conditions: Vec<String> = vec![
            format!("all(!(a.got.len() > 1) for a in {asked})"),
            format!("all(!(a.got.len() > 1 && a.x == 1) for a in {asked})"),
            "all(!(0 in a.got) for a in A)".into(),
            format!("all(!(b in a.seen && b.idle) for a in {asked} for b in {asking})"),
            format!("!(all(b.idle for b in {asking}) && any(a.x > 0 for a in {asked}))"),
            "all(!(a.x + b.x == 3) for a in A for b in A if a < b)".into(),
            "all(!(a.x == 2 && a.got.is_empty()) for a in A)".into(),
        ];
        if self.timers {
            conditions.push(format!("count(a.open for a in {asked}) < 2"));
        }
        if self.clock {
            conditions.push(format!("all(!(a.open && now == 0) for a in {asked})"));
        }
        if self.crashes {
            conditions.push("count(!a.up for a in A) < 2".into());
        }
        if self.monitor {
            conditions.push("Watch.who.len() < 2".into());
        }
        if self.flaw == Flaw::Property || self.flaw == Flaw::Start && self.dice.percent(40) {
            let (one, other) = (format!("A[{odd}]"), format!("A[{}]", (odd + 1) % self.count));
            conditions = vec![
                format!("{one}.got.len() < 2"),
                format!("{one}.x == 0 || !{one}.idle"),
                format!("{one}.x != 2 || {other}.x != 1"),
                format!("{one}.idle || !{other}.idle"),
                format!("{other}.open || !{one}.open"),
                format!("{one}.x <= {other}.x"),
            ];
        }
        conditions
    }
}
