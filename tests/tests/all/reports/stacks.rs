//! The call stack of a step or a property that fails.

use serde_json::Value;

use super::check;
use crate::support::Sandbox;

const BANK: &str = r#"protocol "bank";
message Pay(n: int);
reliable node Client { on start { send Pay(6) to Bank; } }
node Bank {
    stable balance: int = 5;
    fn withdraw(amount: int) {
        let left = balance - amount;
        assert left >= 0, "<overdrawn>";
        balance = left;
    }
    on Pay(n) { withdraw(n + 1); }
}"#;

/// Each frame as `kind name node (arguments) locals`.
fn frames(report: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let list = |variables: &Value| {
        let one = |it: &Value| format!("{}={}", text(&it["name"]), text(&it["value"]));
        variables.as_array().unwrap().iter().map(one).collect::<Vec<String>>().join(" ")
    };
    let frame = |it: &Value| {
        let title: String = ["kind", "name", "node"].map(|key| text(&it[key])).join(" ");
        format!("{title} ({}) {}", list(&it["arguments"]), list(&it["locals"])).trim_end().into()
    };
    report["explanations"][0]["stack"].as_array().unwrap().iter().map(frame).collect()
}

/// The frames of a protocol with these declarations, and a function `share` that may divide by 0.
fn stack(declarations: &str) -> Vec<String> {
    let share = "fn share(t: int, k: int) -> int { let d = k - 1; t / d }";
    frames(&check(&format!("protocol \"p\"; {share} {declarations}"), "", 1).1)
}

#[test]
fn every_command_shows_the_stack_in_every_form() {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", BANK);
    sandbox.write("t.txt", "deliver Pay\n");
    let text = |file: &str| {
        format!(
            "  because\n    left  is  -2\n  call stack, innermost first\n    \
             fn withdraw in Bank, at {file}:8:9: assert left >= 0, \"<overdrawn>\"\n      \
             amount  is  7\n      left    is  -2\n    \
             on Pay in Bank, at {file}:11:17: withdraw(n + 1)\n      \
             n       is  6\n      sender  is  Client\n  where\n    Bank.balance  is  5\n"
        )
    };
    sandbox.run("murphy check m.mph --out found").exits(1);
    sandbox.run("murphy pack found --output all.wpk").exits(0);
    let commands = [
        ("check m.mph", "m.mph"),
        ("sample m.mph", "m.mph"),
        ("replay m.mph t.txt", "m.mph"),
        ("replay all.wpk", "source"),
    ];
    for (command, file) in commands {
        sandbox.run(&format!("murphy {command} --json r.json")).exits(1).says(&text(file));
        let report: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
        assert_eq!(
            frames(&report),
            ["function withdraw Bank (amount=7) left=-2", "handler Pay Bank (n=6 sender=Client)"]
        );
        assert_eq!(report["explanations"][0]["stack"][1]["place"], format!("{file}:11:17"));
    }
    sandbox.run("murphy report all.wpk").exits(0).says(&text("source"));
    let page = sandbox.run("murphy report all.wpk --html -").exits(0);
    let page = page.says("fn withdraw in Bank, at source:8:9").says("<th>amount</th><td>7</td>");
    assert!(!page.stdout.contains("<overdrawn>"));
}

#[test]
fn timers_starts_restarts_and_choices_have_stacks() {
    assert_eq!(
        stack("node N { on start { arm T(1); } timer T(k: int) { let z = share(4, k); } }"),
        ["function share - (t=4 k=1) d=0", "timer T N (k=1)"]
    );
    assert_eq!(
        stack("node N[2] { on start { let i = self.index; let z = share(4, i); } }"),
        ["function share - (t=4 k=1) d=0", "handler start N[1] () i=1"]
    );
    assert_eq!(
        stack(
            "node N { on restart { let c = choose([3, 1]); let z = share(4, c); } }
               bounds { crashes: 1, restarts: 1 }"
        )[1],
        "handler restart N () c=1"
    );
}

#[test]
fn a_guard_or_a_range_has_the_stack_of_its_own_arguments() {
    let sandbox = Sandbox::new();
    let source = r#"protocol "p";
        fn inverse(k: int) -> int { 1 / (k - k) }
        node N {
            action first(a in 1..4) when all(inverse(i) > 0 for i in [a * 10]) {}
            action second(a in 1..3, b in [inverse(a)]) {}
            action third(a in [2]) { assert a < 0; }
        }"#;
    sandbox.write("m.mph", source);
    let cases: [(&str, &[&str]); 3] = [
        ("first(2)", &["function inverse - (k=20)", "guard first N (a=2) i=20"]),
        ("second(1)", &["function inverse - (k=1)", "range second N (a=1)"]),
        ("third(2)", &["action third N (a=2)"]),
    ];
    for (action, expected) in cases {
        sandbox.write("t.txt", format!("act {action} at N\n"));
        let report: Value = sandbox.run("murphy replay m.mph t.txt --json -").exits(1).json();
        assert_eq!(frames(&report), expected);
    }
}

#[test]
fn a_handlers_guard_has_a_stack() {
    assert_eq!(
        stack(
            "message M(k: int);
             node N { on start { send M(1) to self; } on M(k) when share(4, k) > 0 { let z = 0; } }"
        ),
        ["function share - (t=4 k=1) d=0", "guard M N (k=1 sender=N)"]
    );
}

#[test]
fn an_ensure_has_a_stack_with_old_and_new_values() {
    assert_eq!(
        stack(
            "node N[2] {
                 stable n: int = 2;
                 action go when self.index == 1 { n = 1; }
                 ensure Kept: all(share(old(n), k) >= 0 for k in [n]);
             }"
        ),
        ["function share - (t=2 k=1) d=0", "property Kept N[1] () k=1"]
    );
}

#[test]
fn on_crash_has_a_stack_of_its_own_even_at_a_crashpoint() {
    let crashing = |first: u32| {
        stack(&format!(
            "message M(m: int);
             node N {{
                 volatile n: int = {first};
                 on start {{ send M(7) to self; }}
                 fn work() {{ n = 1; crashpoint; n = 2; }}
                 on M(m) {{ work(); }}
                 on crash {{ let k = n; let z = share(4, k); }}
             }}
             bounds {{ crashes: 1, events: 1 }}"
        ))
    };
    for first in [1, 2] {
        assert_eq!(crashing(first), ["function share - (t=4 k=1) d=0", "handler crash N () k=1"]);
    }
}

#[test]
fn a_start_that_chooses_has_the_stack_of_the_choices_that_fail() {
    assert_eq!(
        stack(
            "node N[2] { on start { let c = choose([5, 2, 7]); let z = share(4, c - self.index); } }"
        ),
        ["function share - (t=4 k=1) d=0", "handler start N[1] () c=2"]
    );
}

#[test]
fn a_monitor_shows_what_it_was_emitted() {
    let watched = |handler: &str| {
        stack(&format!(
            "message Seen(n: int); node N {{ action go {{ emit Seen(3); emit Seen(1); }} }}
             monitor M {{ ghost last: int = 0; {handler} }}"
        ))
    };
    assert_eq!(
        watched("on Seen(n) { last = share(4, n); }"),
        ["function share - (t=4 k=1) d=0", "handler Seen M (n=1 sender=N message=Seen(1))"]
    );
    assert_eq!(watched("on Seen(3) { last = 1; }"), ["handler Seen M (sender=N message=Seen(1))"]);
}

#[test]
fn strands_and_properties_have_stacks() {
    let strands = r#"strands "s"; shared n: int = 0;
        fn below(k: int, most: int) -> int { assert k < most; k }
        strand W[2] { step add { let next = n + 1; n = below(next, 2); } }"#;
    let (_, report) = check(strands, "", 1);
    let second: &str = report["timeline"][1]["node"].as_str().unwrap();
    assert_eq!(
        frames(&report),
        ["function below - (k=2 most=2)", &format!("step add {second} () next=2")]
    );
    assert_eq!(
        stack(
            "node N[2] { stable n: int = self.index; fn part(t: int) -> int { share(t, n) } }
             invariant P: all(all(a.part(j) < 9 for j in [7]) for a in N);"
        ),
        [
            "function share - (t=7 k=1) d=0",
            "function part N[1] (t=7)",
            "property P - () a=N[1] j=7"
        ]
    );
}

#[test]
fn only_the_locals_in_scope_are_shown_each_with_its_own_value() {
    let source = r#"protocol "p"; node N { action go(a in [1]) {
        if a > 0 { let gone = 90; let too = gone; }
        let (a, _) = (a + 1, 0);
        let total = 0;
        for (i, j) in [(3, 4), (5, 6)] {
            total += i;
            if let Some(unseen) = [7].get(1) { total = unseen; } else {
                match Some(i) {
                    Some(other) if other == 3 => {}
                    Some(m) => { let later = sum(1 / (y - 9) for x in [8] for y in [x + 1]); }
                    None => {}
                }
            }
        }
    } }"#;
    let (text, report) = check(source, "", 1);
    assert_eq!(frames(&report), ["action go N (a=1) a=2 total=8 i=5 j=6 m=5 x=8 y=9"]);
    assert!(text.contains("a (shadowed)  is  1\n"), "{text}");
}

#[test]
fn long_values_and_deep_stacks_are_cut() {
    let mut source = String::from("protocol \"p\"; fn f0(xs: Seq<int>) -> int { xs[9000] }\n");
    for level in 1..30 {
        source += &format!("fn f{level}(xs: Seq<int>) -> int {{ f{}(xs) }}\n", level - 1);
    }
    let locals: String = (0..25).map(|number| format!("let v{number} = {number}; ")).collect();
    source += &format!("node N {{ action go {{ {locals} let z = f29([i for i in 0..5000]); }} }}");
    let (text, report) = check(&source, "", 1);
    for shown in ["fn f7,", "… 20 more calls", "fn f28,", ", … (5,000 items)", "… 5 earlier locals"]
    {
        assert!(text.contains(shown), "no `{shown}` in: {text}");
    }
    assert!(!text.contains("fn f8,") && text.lines().all(|line| line.len() < 300), "{text}");

    let stack = report["explanations"][0]["stack"].as_array().unwrap();
    assert_eq!((stack.len(), stack[30]["locals"].as_array().unwrap().len()), (31, 25));
    let whole = format!("{:?}", Vec::from_iter(0..5000));
    assert_eq!(stack[0]["arguments"][0]["value"], whole[..10_000]);
    assert_eq!(stack[0]["arguments"][0]["cut"], true);
}

#[test]
fn a_frame_in_a_used_file_is_placed_and_explained_there() {
    let sandbox = Sandbox::new();
    // The library's parameter has the name of one of the protocol's constants.
    let library = r#"library "l";
fn rare<T>(items: Seq<T>, item: T) { assert count(x == item for x in items) < 2; }"#;
    let protocol = r#"protocol "p"; use "lib/l.mph"; const items = 0;
node N { action go { rare([7, 8, 7], 7); } }"#;
    sandbox.write("lib/l.mph", library);
    sandbox.write("m.mph", protocol);
    (sandbox.run("murphy check m.mph").exits(1))
        .says("it counted 7, 7\n")
        .says("fn rare, at lib/l.mph:2:38: assert count")
        .says("action go in N, at m.mph:2:22: rare(");
}

#[test]
fn an_argument_that_hides_a_field_is_told_from_it() {
    let source = r#"protocol "p"; message Vote(term: int);
        node N {
            stable term: int = 5;
            on start { send Vote(3) to self; }
            on Vote(term) { assert term > self.term || sender != self; }
        }"#;
    let (text, report) = check(source, "", 1);
    assert_eq!(frames(&report), ["handler Vote N (term=3 sender=N)"]);
    let words: String = text.split_whitespace().collect::<Vec<&str>>().join(" ");
    assert!(words.contains("is false term is 3 self.term is 5"), "{text}");
}
