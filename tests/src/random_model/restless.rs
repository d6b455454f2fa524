//! Seeded random protocols that can run for ever, with progress properties.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::Dice;

/// A draft of a small protocol. Its states may be too many, and its steps never fail.
pub fn protocol(seed: u64) -> String {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    let mut draft = Draft {
        network: dice.pick(&["unordered", "unordered", "fifo", "fifo", "persistent"]),
        has_clock: dice.percent(25),
        has_monitor: dice.percent(25),
        has_crashes: dice.percent(35),
        dice,
    };
    let mut source = format!("protocol \"restless-{seed}\";\nnetwork {};\n", draft.network);
    source += "message P(v: 0..2);\nmessage Q;\n";
    let count: usize = draft.dice.pick(&[1, 1, 1, 2]);
    source += &draft.role(&format!("A[{count}]"));
    source += &draft.role("B");
    if draft.has_monitor {
        let demand: &str = draft.dice.perhaps(50, "assume v != last; ");
        source += &format!(
            "monitor W {{\n    ghost last: 0..2 = 0;\n    on P(v) {{ {demand}last = v; }}\n}}\n"
        );
    }
    source + &draft.properties() + &draft.bounds()
}

struct Draft {
    dice: Dice,
    network: &'static str,
    has_clock: bool,
    has_monitor: bool,
    has_crashes: bool,
}

impl Draft {
    fn role(&mut self, head: &str) -> String {
        let mut members: Vec<String> =
            vec!["stable x: 0..3 = 0;".into(), "volatile y: bool = false;".into()];
        let opening = ["arm T(0);", "arm T(0);", "send Q to B;", "send P(1) to A; arm T(1);", ""];
        let choice: &str = self.dice.perhaps(20, "x = choose([0, 2]); ");
        members.push(format!("on start {{ {choice}{} }}", self.dice.pick(&opening)));
        if self.has_crashes && self.dice.percent(40) {
            members.push("on crash { if y { send Q to B; } }".into());
        }
        if self.has_crashes && self.dice.percent(70) {
            members.push(format!("on restart {}", self.block("0")));
        }
        members.push(format!("on P(v) {}", self.block("v")));
        let guard: String =
            if self.dice.percent(20) { format!("when {} ", self.test()) } else { String::new() };
        members.push(format!("on Q {guard}{}", self.block("1")));
        members.push(format!("timer T(v: 0..2) {}", self.block("v")));
        for name in ["Go", "Spin"].into_iter().take(self.dice.below(3)) {
            let fairness: &str = self.dice.pick(&["", "fair ", "fair ", "strong ", "strong "]);
            let (ranges, value) = self.dice.pick(&[("", "1"), ("", "0"), ("(v in 0..2)", "v")]);
            let (guard, block) = (self.test(), self.block(value));
            members.push(format!("{fairness}action {name}{ranges} when {guard} {block}"));
        }
        let reliable: &str = self.dice.perhaps(30, "reliable ");
        format!("{reliable}node {head} {{\n    {}\n}}\n", members.join("\n    "))
    }

    /// `value` is an expression that is 0 or 1.
    fn block(&mut self, value: &str) -> String {
        let count: usize = self.dice.pick(&[0, 1, 1, 2, 2, 3]);
        format!("{{ {}}}", (0..count).map(|_| self.statement(value) + " ").collect::<String>())
    }

    fn statement(&mut self, value: &str) -> String {
        loop {
            return match self.dice.below(20) {
                0 | 1 => "x = min(x + 1, 2);".into(),
                2 => format!(
                    "x = {};",
                    self.dice.pick(&[value, "(x + 1) % 3", "2", "choose([x, 2])"])
                ),
                3 | 4 => format!("y = {};", self.dice.pick(&["!y", "!y", "true", "x == 1"])),
                5..=8 => {
                    let message: String = self.dice.pick(&["Q".into(), format!("P({value})")]);
                    format!(
                        "send {message} to {};",
                        self.dice.pick(&["A", "A[0]", "B", "B", "self"])
                    )
                }
                9..=11 => {
                    let delay: &str =
                        if self.has_clock { self.dice.pick(&["", " after 1"]) } else { "" };
                    format!("arm T({}){delay};", self.dice.pick(&["0", value]))
                }
                12 => format!("cancel T({});", self.dice.pick(&["0", value])),
                13..=15 => format!("if {} {{ {} }}", self.test(), self.statement(value)),
                16 => format!("assume {};", self.test()),
                17 | 18 if self.has_monitor => format!("emit P({value});"),
                19 if self.has_crashes => "crashpoint;".into(),
                _ => continue,
            };
        }
    }

    fn test(&mut self) -> &'static str {
        if self.has_clock && self.dice.percent(20) {
            return self.dice.pick(&["now == 1", "now < 2"]);
        }
        self.dice.pick(&["y", "!y", "!y", "x < 2", "x < 2", "x == 0", "x > 0", "true"])
    }

    /// Each property has the one parameter `a`.
    fn properties(&mut self) -> String {
        let mut text = String::new();
        for (number, kind) in
            ["eventually", "eventually", "stabilizes", "possible"].iter().enumerate()
        {
            let has_trigger: bool = *kind != "stabilizes" && self.dice.percent(60);
            let trigger: String =
                if has_trigger { self.condition() + " ~> " } else { String::new() };
            let goal: String = match self.dice.below(40) {
                0 => "1 / (2 - B.x) == 1".into(),
                1..=16 => format!("{} || {}", self.condition(), self.condition()),
                _ => self.condition(),
            };
            text += &format!("{kind} G{number}(a in A): {trigger}{goal};\n");
            if *kind != "possible" && self.network != "persistent" {
                text += &format!("timely {kind} T{number}(a in A): {trigger}{goal};\n");
            }
        }
        text
    }

    fn condition(&mut self) -> String {
        let mut options = vec![
            "a.x == 2", "a.x > 0", "a.y", "!a.y", "B.x == 2", "B.x > 0", "B.y", "!B.y", "B.x < 2",
        ];
        options.extend(
            self.has_clock.then_some(["now == 1", "now == 1", "now == 2"]).into_iter().flatten(),
        );
        options.extend(self.has_monitor.then_some("W.last == 1"));
        options.extend(self.has_crashes.then_some(["a.up", "!B.up"]).into_iter().flatten());
        self.dice.pick(&options).into()
    }

    fn bounds(&mut self) -> String {
        let mut bounds: Vec<String> = Vec::new();
        let mut offer = |dice: &mut Dice, chance: u32, name: &str, values: &[&str]| {
            if dice.percent(chance) {
                bounds.push(format!("{name}: {}", dice.pick(values)));
            }
        };
        let dice: &mut Dice = &mut self.dice;
        if self.network != "persistent" {
            offer(dice, 100, "messages", &["2", "2", "3"]);
            offer(dice, 25, "drops", &["1", "unlimited"]);
            offer(dice, 15, "duplicates", &["1", "unlimited"]);
        }
        if self.has_crashes {
            offer(dice, 100, "crashes", &["1", "1", "unlimited"]);
            offer(dice, 75, "restarts", &["1", "unlimited"]);
        }
        if dice.percent(30) {
            offer(dice, 100, "partitions", &["1", "1", "2", "unlimited"]);
            offer(dice, 75, "heals", &["0", "0", "1"]);
        }
        if self.has_clock {
            offer(dice, 100, "time", &["2"]);
        }
        format!("bounds {{ {} }}\n", bounds.join(", "))
    }
}
