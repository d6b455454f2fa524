//! Seeded random models, as source text.
//!
//! Code drawn blindly is mostly huge, or idle, or broken in its first state. So a draft is explored
//! first. One that grows past [`MOST_STATES`] gets an `events` bound, and its properties are picked
//! from many candidates, so that some hold and others fail only deep down.

pub mod alike;
pub mod respell;
pub mod restless;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, PropertyKind, PropertyValue};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::brute_force::{BruteForce, each_start, load};

/// No generated model has more reachable states.
pub const MOST_STATES: usize = 2_000;
const FEWEST_STATES: usize = 20;
const MESSAGES: usize = 3;

/// A small protocol with one or two invariants, a `reachable`, and perhaps a `settled`.
pub fn protocol(seed: u64) -> String {
    draw_protocol(seed, false)
}

/// The same, with an `on start` that fails under some of its choices and not under all.
pub fn failing_at_start(seed: u64) -> String {
    draw_protocol(seed, true)
}

fn draw_protocol(seed: u64, fails_at_start: bool) -> String {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    loop {
        let mut draft = Protocol::new(&mut dice, fails_at_start);
        let (code, bounds) = (draft.code(seed), draft.bounds());
        let (settles, candidates) = (draft.network != "persistent", draft.conditions());
        if let Some(source) =
            complete(&mut dice, &code, Some(&bounds), &candidates, settles, fails_at_start)
        {
            return spelled_for(seed, source);
        }
    }
}

/// A small strands file, with the same mix of properties.
pub fn strands(seed: u64) -> String {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    loop {
        let (code, candidates) = draft_strands(&mut dice, seed);
        if let Some(source) = complete(&mut dice, &code, None, &candidates, true, false) {
            return spelled_for(seed, source);
        }
    }
}

/// One seed in three has its model in several files.
fn spelled_for(seed: u64, source: String) -> String {
    if seed % 3 == 1 { respell::respell(&source) } else { source }
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn percent(&mut self, chance: u32) -> bool {
        self.0.random_ratio(chance, 100)
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end as u32) as usize
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.0).expect("there is an option").clone()
    }

    /// The text, or nothing.
    fn perhaps(&mut self, chance: u32, text: &'static str) -> &'static str {
        if self.percent(chance) { text } else { "" }
    }
}

/// Adds bounds and properties to a draft, unless it is too small or too large to be of use.
/// Each candidate is a condition that may or may not ever be true.
fn complete(
    dice: &mut Dice,
    code: &str,
    bounds: Option<&str>,
    candidates: &[String],
    settles: bool,
    fails_at_start: bool,
) -> Option<String> {
    let with_bounds = |events: &str| {
        bounds.map_or(code.into(), |bounds| format!("{code}\nbounds {{ {events}{bounds} }}\n"))
    };
    let probes =
        candidates.iter().enumerate().map(|(at, holds)| format!("invariant P{at}: {holds};\n"));
    let model: Model = load(&(with_bounds("") + &probes.collect::<String>()));
    if each_start(&model)?.iter().any(|(_, state)| state.is_none()) != fails_at_start {
        return None;
    }
    // Each `ensure` of the code is a property too, and stands before these.
    let first_probe: usize = model.properties.len() - candidates.len();
    let mut search = BruteForce::new(&model);
    let limit: usize =
        if bounds.is_some() && dice.percent(20) { 3 + dice.below(6) } else { usize::MAX };
    let (mut layers, mut count): (Vec<Vec<Cluster>>, usize) = (Vec::new(), 0);
    let complete: bool = loop {
        // A layer is rarely less than half as large as the one before, so stop short of a costly one.
        if layers.len() > limit
            || layers.last().is_some_and(|last| count + last.len() > MOST_STATES)
        {
            break false;
        }
        let layer: &[Cluster] = search.layer(layers.len());
        if layer.is_empty() || count + layer.len() > MOST_STATES {
            break layer.is_empty();
        }
        count += layer.len();
        layers.push(layer.to_vec());
    };
    if count < FEWEST_STATES || !complete && (bounds.is_none() || layers.len() < 4 + dice.below(6))
    {
        return None;
    }
    let mut source = with_bounds(&if complete {
        String::new()
    } else {
        format!("events: {}, ", layers.len() - 1)
    });
    let resting = |layer: &Vec<Cluster>| -> Vec<Cluster> {
        layer.iter().filter(|state| state.is_settled(&model).unwrap()).cloned().collect()
    };
    let settled: Vec<Vec<Cluster>> = layers.iter().map(resting).collect();
    let safe: bool = dice.percent(40);
    let wanted = [
        (PropertyKind::Invariant, "invariant First", true),
        (PropertyKind::Invariant, "invariant Second", dice.percent(40)),
        (PropertyKind::Settled, "settled Quiet", settles && dice.percent(50)),
        (PropertyKind::Reachable, "reachable Goal", true),
    ];
    for (kind, head, _) in wanted.into_iter().filter(|(.., wanted)| *wanted) {
        let layers: &[Vec<Cluster>] =
            if kind == PropertyKind::Settled { &settled } else { &layers };
        let depth_of = |candidate: usize| -> Option<usize> {
            let falsifies = |state: &Cluster| {
                state.holds(&model, first_probe + candidate).unwrap() != PropertyValue::True
            };
            layers.iter().position(|layer| layer.iter().any(falsifies))
        };
        let holds: bool = if kind == PropertyKind::Reachable {
            dice.percent(25)
        } else {
            safe || dice.percent(25)
        };
        // One that holds if that is the aim, or else the deepest to fail of the first few that do.
        let (first, enough) = (dice.below(candidates.len()), 1 + dice.below(12));
        let tried = (first..candidates.len()).chain(0..first).map(|at| (depth_of(at), at));
        let apt = tried.filter(|(depth, _)| if holds { depth.is_none() } else { *depth > Some(0) });
        let best: usize =
            apt.take(if holds { 1 } else { enough }).max().map_or(first, |(_, at)| at);
        let condition: &str = &candidates[best];
        source += &match (kind, condition.strip_prefix("all(!")) {
            (PropertyKind::Reachable, Some(rest)) => format!("{head}: any({rest};\n"),
            (PropertyKind::Reachable, None) => format!("{head}: !({condition});\n"),
            _ => format!("{head}: {condition};\n"),
        };
    }
    Some(source)
}

/// The features of one protocol, from which its code is drawn.
struct Protocol<'a> {
    dice: &'a mut Dice,
    network: &'static str,
    /// Each role's name and, if it has one, its count.
    roles: Vec<(&'static str, Option<usize>)>,
    clock: bool,
    timers: bool,
    monitor: bool,
    crashes: bool,
    capped: bool,
    /// Whether steps may fail.
    risky: bool,
    /// Whether `on start` may choose.
    has_starts: bool,
    /// Whether some of its choices fail.
    fails_at_start: bool,
    /// Whether handlers may have guards.
    guards: bool,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Site {
    /// The first message that may be sent. Replies only go upwards, so conversations end.
    first_message: usize,
    has_value: bool,
    has_sender: bool,
    is_start: bool,
}

impl Site {
    const PLAIN: Self =
        Self { first_message: 0, has_value: false, has_sender: false, is_start: false };
}

impl<'a> Protocol<'a> {
    fn new(dice: &'a mut Dice, fails_at_start: bool) -> Self {
        let network = dice.pick(&["unordered", "unordered", "fifo", "fifo", "persistent"]);
        let shapes: [&[(&str, Option<usize>)]; 5] = [
            &[("A", Some(2))],
            &[("A", Some(2))],
            &[("A", Some(3))],
            &[("A", Some(1)), ("B", None)],
            &[("A", Some(2)), ("B", None)],
        ];
        Self {
            network,
            roles: dice.pick(&shapes).to_vec(),
            clock: dice.percent(30),
            timers: dice.percent(55),
            monitor: dice.percent(40),
            crashes: dice.percent(50),
            capped: network != "persistent" && dice.percent(40),
            risky: dice.percent(25),
            has_starts: dice.percent(35) || fails_at_start,
            fails_at_start,
            guards: dice.percent(35),
            dice,
        }
    }

    fn code(&mut self, seed: u64) -> String {
        let mut code = format!(
            "protocol \"random-{seed}\";\n\ntype Small = 0..3;\nnetwork {};\n",
            self.network
        );
        code.extend((0..MESSAGES).map(|kind| format!("message M{kind}(v: Small);\n")));
        for (name, count) in self.roles.clone() {
            code += &self.role(name, count);
        }
        if self.monitor {
            let demand = match self.dice.below(4) {
                0 => "assume total + v < 3; ",
                1 if self.risky => "assert total < 2 || v != last; ",
                2 if self.clock => "if now == 0 { return; } ",
                _ => "",
            };
            code += &format!(
                "\nmonitor Watch {{\n    ghost total: 0..=2 = 0;\n    ghost last: Small = 0;\n    \
                 on M0(v) {{ {demand}total = min(total + 1, 2); last = v; }}\n    \
                 on M1(_) {{ last = sender.index; }}\n}}\n"
            );
            code += self.dice.perhaps(25, "\nmonitor Echo {\n    ghost odd: bool = false;\n    on M0(v) { odd = odd != (v == 1); }\n}\n");
        }
        code
    }

    fn role(&mut self, name: &str, count: Option<usize>) -> String {
        let count: String = count.map_or(String::new(), |count| format!("[{count}]"));
        let fuel = self.dice.pick(&["1", "1", "2", "if self.index == 0 { 1 } else { 0 }"]);
        let mut members: Vec<String> = vec![
            "stable x: Small = 0;".into(),
            format!("volatile y: Small = {};", self.dice.pick(&["0", "0", "self.index"])),
            format!("stable fuel: 0..=2 = {fuel};"),
            format!("{} seen: Set<node> = set();", self.dice.pick(&["stable", "volatile"])),
            "stable log: Seq<Small, 2> = [];".into(),
        ];
        if self.has_starts {
            let failing = [
                "x = choose([3, 0, 1]); ",
                "if self.index == 0 { y = 2 / choose(0..3); } ",
                "x = choose(0..2); assert x == 0 || self.index == 0; ",
                "if self.index == 0 { send M0(choose([1, 3, 0])) to A; } ",
            ];
            let sound = [
                "x = choose(0..2); ",
                "if self.index == 0 { y = choose([2, 0, 2]); } ",
                "if self.index == 0 { x = choose(0..2); y = choose(x..=1); } ",
                "if self.index == 0 && choose([true, false]) { send M1(1) to A; } ",
                "if self.index == 0 { send M0(choose(0..2)) to choose(A); } ",
            ];
            let choice = self.dice.pick(if self.fails_at_start { &failing[..] } else { &sound });
            let site = Site { is_start: true, ..Site::PLAIN };
            members.push(format!("on start {}", self.block(site, choice)));
        } else if self.dice.percent(45) {
            members.push(format!(
                "on start {}",
                self.block(Site { is_start: true, ..Site::PLAIN }, "")
            ));
        }
        if self.crashes && self.dice.percent(50) {
            members.push(self.on_crash());
        }
        if self.dice.percent(30) {
            members.push(format!("ensure Kept{name}: {};", self.ensured()));
        }
        if self.crashes && self.dice.percent(60) {
            members.push(format!("on restart {}", self.block(Site::PLAIN, "")));
        }
        for kind in 0..MESSAGES {
            let loops: bool =
                (self.capped || self.network == "persistent") && self.dice.percent(20);
            let first_message: usize = if loops { kind } else { kind + 1 };
            let site = Site { first_message, has_value: true, has_sender: true, is_start: false };
            if !(self.risky && kind == MESSAGES - 1 && self.dice.percent(10)) {
                let guard: String = self.guard(site);
                members.push(format!("on M{kind}(v) {guard}{}", self.block(site, "")));
            }
        }
        if self.timers {
            let (idle, site) = (
                self.dice.perhaps(30, "idle "),
                Site { first_message: 1, has_value: true, ..Site::PLAIN },
            );
            members.push(format!("{idle}timer T(v: 0..2) {}", self.block(site, "")));
        }
        let ranges = self.dice.pick(&["", "", "(v in 0..2)", "(v in x..2)", "(v in [y, 1])"]);
        let guard = match self.dice.below(8) {
            0 | 1 => format!(" && {}", self.test(Site::PLAIN)),
            2 if self.risky => " && 2 / (2 - x) > 0".into(),
            _ => String::new(),
        };
        let site = Site { has_value: !ranges.is_empty(), ..Site::PLAIN };
        let opening = format!("fuel -= 1; {} ", self.send(site));
        members
            .push(format!("action Go{ranges} when fuel > 0{guard} {}", self.block(site, &opening)));
        if self.dice.percent(20) {
            let range = if self.risky { self.dice.pick(&["log[..y]", "log"]) } else { "log" };
            members.push(format!("action Use(v in {range}) when v != y {{ y = v; }}"));
        }
        let reliable = self.dice.perhaps(15, "reliable ");
        format!("\n{reliable}node {name}{count} {{\n    {}\n}}\n", members.join("\n    "))
    }

    /// A handler's guard, or nothing.
    fn guard(&mut self, site: Site) -> String {
        match self.dice.below(8) {
            0..=2 if self.guards => format!("when {} ", self.test(site)),
            3 if self.guards => "when !(sender in seen) ".into(),
            4 if self.guards && self.risky => "when 2 / (2 - x) > v ".into(),
            _ => String::new(),
        }
    }

    fn on_crash(&mut self) -> String {
        let mut bodies: Vec<&str> = vec![
            "send M2(y) to others;",
            "send M1(x) to A[0];",
            "if y > 0 { send M2(y) to self; }",
        ];
        bodies.extend(if self.monitor { &["emit M0(y);", "emit M0(x);"][..] } else { &[] });
        bodies.extend(self.clock.then_some("if now > 0 { send M2(1) to A[0]; }"));
        bodies.extend(self.risky.then_some("assert x + y < 3;"));
        format!("on crash {{ {} }}", self.dice.pick(&bodies))
    }

    /// The condition of an `ensure`. The first three always hold.
    fn ensured(&mut self) -> &'static str {
        let mut conditions: Vec<&str> = vec![
            "fuel <= old(fuel)",
            "all(log[i] == old(log[i]) for i in 0..old(log.len()))",
            "self.up ==> old(seen).is_subset(seen)",
            "x >= old(x)",
            "old(y) < 2 || y == old(y)",
            "old(x) < 2 || x != old(x)",
        ];
        conditions.extend(self.crashes.then_some("old(self.up) || x == old(x)"));
        conditions.extend(self.clock.then_some("now < 1 || x == old(x)"));
        conditions.extend(self.risky.then_some("x < 2 || old(log[0]) == log[0]"));
        self.dice.pick(&conditions)
    }

    fn block(&mut self, site: Site, opening: &str) -> String {
        let count: usize = 1 + self.dice.below(3) - usize::from(!opening.is_empty());
        let statements: String = (0..count).map(|_| self.statement(site) + " ").collect();
        format!("{{ {opening}{statements}}}")
    }

    fn statement(&mut self, site: Site) -> String {
        let (value, test) = (self.value(site), self.test(site));
        loop {
            return match self.dice.below(19) {
                0 | 1 => format!("x = {value};"),
                2 => format!("y = {value};"),
                3 => "x = min(x + 1, 2);".into(),
                4..=6 if site.first_message < MESSAGES => self.send(site),
                7 | 8 => format!("if {test} {{ {} }}", self.statement(site)),
                9 if site.has_sender => "seen.insert(sender);".into(),
                10 if self.risky && self.dice.percent(40) => format!("log.push({value});"),
                10 => format!("if log.len() < 2 {{ log.push({value}); }}"),
                11 | 12 if self.timers => {
                    let delay = if self.clock {
                        self.dice.pick(&["", " after 1", " after 2", " after x"])
                    } else {
                        ""
                    };
                    format!("arm T({}){delay};", self.dice.pick(&["0", "0", "1", "x % 2"]))
                }
                13 if self.timers && self.dice.percent(40) => "cancel T(0);".into(),
                14 | 15 if self.monitor => {
                    format!("emit M{}({value});", self.dice.pick(&[0, 0, 1, 2]))
                }
                16 if self.crashes && !site.is_start => {
                    format!("x = {value}; crashpoint; y = x; x = {};", self.value(site))
                }
                17 if !site.is_start && self.dice.percent(50) => format!("assume {test};"),
                18 if self.risky && !site.is_start => match self.dice.below(3) {
                    0 => "x += 1;".into(),
                    _ => format!("assert x < 2 || {test};"),
                },
                _ => continue,
            };
        }
    }

    fn send(&mut self, site: Site) -> String {
        let kind: usize =
            (site.first_message + usize::from(self.dice.percent(25))).min(MESSAGES - 1);
        let mut recipients: Vec<&str> =
            vec!["self", "A[0]", "A[(self.index + 1) % A.len()]", "others", "A"];
        recipients.extend(if site.has_sender { &["sender", "sender", "seen"][..] } else { &[] });
        recipients.extend(if self.roles.len() > 1 { &["B", "B"][..] } else { &[] });
        recipients.extend(self.dice.percent(20).then_some("[A[0], A[0]]"));
        format!("send M{kind}({}) to {};", self.value(site), self.dice.pick(&recipients))
    }

    /// An expression of type `Small`.
    fn value(&mut self, site: Site) -> &'static str {
        let mut values: Vec<&str> =
            vec!["0", "1", "x", "y", "(x + 1) % 3", "self.index", "log.len()"];
        values.extend(if site.has_value {
            &["v", "v", "(v + 1) % 3", "max(x, v)"][..]
        } else {
            &[]
        });
        values.extend(self.clock.then_some("min(now, 2)"));
        values.extend(
            (!site.is_start)
                .then(|| self.dice.pick(&["choose(0..2)", "choose([x, 2])", "choose(x..2)"])),
        );
        self.dice.pick(&values)
    }

    fn test(&mut self, site: Site) -> &'static str {
        let mut tests: Vec<&str> =
            vec!["x == y", "x < 2", "y != 1", "x > 0", "seen.is_empty()", "self.index == 0"];
        tests.extend(if site.has_value { &["v == x", "v > 0", "v >= y"][..] } else { &[] });
        tests.extend(if self.clock { &["now > 0", "now < 2"][..] } else { &[] });
        self.dice.pick(&tests)
    }

    fn bounds(&mut self) -> String {
        let mut bounds: Vec<String> = Vec::new();
        let mut add = |dice: &mut Dice, name: &str, chance: u32, limits: &[&str]| {
            if dice.percent(chance) {
                bounds.push(format!("{name}: {}", dice.pick(limits)));
            }
        };
        let lossy = u32::from(self.network != "persistent");
        add(self.dice, "crashes", 100 * u32::from(self.crashes), &["1", "1", "2", "unlimited"]);
        add(self.dice, "restarts", 85 * u32::from(self.crashes), &["1", "1", "2", "unlimited"]);
        add(self.dice, "drops", 40 * lossy, &["1", "2", "unlimited"]);
        add(
            self.dice,
            "duplicates",
            35 * lossy,
            if self.capped { &["1", "2", "unlimited"] } else { &["1"] },
        );
        add(self.dice, "partitions", 20, &["1", "1", "unlimited"]);
        add(self.dice, "timers", 75 * u32::from(self.timers), &["1", "2", "3"]);
        add(self.dice, "messages", 100 * u32::from(self.capped), &["1", "2", "3", "4"]);
        add(self.dice, "time", 100 * u32::from(self.clock), &["1", "2", "3"]);
        bounds.join(", ")
    }

    fn conditions(&mut self) -> Vec<String> {
        // Each event adds little to this sum, so a high threshold is crossed late, if at all.
        let progress = "sum(a.x + a.log.len() + a.seen.len() - a.fuel for a in A)";
        let draw = |at: usize| {
            if at.is_multiple_of(3) { format!("{progress} < {}", at / 3) } else { self.condition() }
        };
        (0..30).map(draw).collect()
    }

    fn condition(&mut self) -> String {
        let other = if self.roles.len() > 1 { "B" } else { "A[1]" };
        match self.dice.below(7) {
            0 | 1 => format!("all(!({} && {}) for a in A)", self.fact("a"), self.fact("a")),
            2 => format!(
                "all(!({} && {}) for a in A for b in A if a != b)",
                self.fact("a"),
                self.fact("b")
            ),
            3 => format!("all(!({}) for a in A if {})", self.fact("a"), self.fact("a")),
            4 => format!("sum(a.x + a.log.len() for a in A) <= {}", 1 + self.dice.below(5)),
            5 => format!("{} ==> !({})", self.fact("A[0]"), self.fact(other)),
            _ => {
                format!("!({} && {} && {})", self.fact("A[0]"), self.fact(other), self.fact(other))
            }
        }
    }

    /// Something that is false at first, mostly, and may become true of a node.
    fn fact(&mut self, node: &str) -> String {
        let mut facts: Vec<&str> = vec![
            "N.x == 1",
            "N.x == 2",
            "N.y == 2",
            "N.y == 1",
            "N.x > N.y",
            "N.fuel == 0",
            "N.seen.len() > 0",
            "N.seen.len() > 1",
            "N.log.len() == 2",
            "1 in N.log",
        ];
        facts.extend(self.crashes.then_some("!N.up"));
        facts.extend(if self.clock { &["now == 1", "now > N.x"][..] } else { &[] });
        facts.extend(if self.monitor {
            &["Watch.total == 2", "Watch.last > N.x"][..]
        } else {
            &[]
        });
        facts.extend(self.risky.then_some("N.x > 0 && N.log[0] == 1"));
        self.dice.pick(&facts).replace('N', node)
    }
}

/// The code of a strands file, and candidate conditions.
fn draft_strands(dice: &mut Dice, seed: u64) -> (String, Vec<String>) {
    let mut code = format!(
        "strands \"random-{seed}\";\n\nshared a: 0..4 = 0;\nshared b: int = 0;\nshared log: Seq<int> = [];\n"
    );
    let mut statements: Vec<&str> = vec![
        "seen = a;",
        "seen = b;",
        "a = (seen + 1) % 4;",
        "b = seen + 1;",
        "b += 1;",
        "b -= a;",
        "a = (a + self.index + 1) % 4;",
        "if a == seen { b += 2; }",
        "if log.len() < 2 { log.push(seen); }",
        "if b > 1 { a = 0; } else { seen += 1; }",
    ];
    statements.extend(if dice.percent(25) { &["a += 1;", "assert b < 4;"][..] } else { &[] });
    let groups = dice.pick(&[&["W[2]"][..], &["W[3]"], &["W[1]", "Other"], &["W[2]", "Other"]]);
    for group in groups {
        code += &format!(
            "\nstrand {group}{} {{\n    local seen: int = 0;\n",
            dice.perhaps(35, " repeat 2")
        );
        for step in 0..1 + dice.below(3) {
            let body: Vec<&str> = (0..1 + dice.below(2)).map(|_| dice.pick(&statements)).collect();
            code += &format!("    step s{step} {{ {} }}\n", body.join(" "));
        }
        code += "}\n";
    }
    let mut condition = || {
        let (small, large) = (dice.below(4), 1 + dice.below(8));
        dice.pick(&[
            format!("b < {large}"),
            format!("!(a == {small} && b == {large})"),
            format!("all(!(w.seen == {large} && a == {small}) for w in W)"),
            format!("log != [{small}, {}]", large % 3),
            format!("W[0].seen <= b + {small}"),
        ])
    };
    (code + "\n", (0..24).map(|_| condition()).collect())
}
