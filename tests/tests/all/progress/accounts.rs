//! What a report says about a violation of progress, in each of its forms.

use serde_json::{Value, json};

use crate::support::Sandbox;

const SILENT: &str = "corpus/progress/silent_server.mph --set FIXED=false";

/// The item of the first progress property of a protocol with these declarations.
#[track_caller]
fn stall(declarations: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", format!("protocol \"p\"; {declarations}"));
    let report: Value = sandbox.run("murphy check m.mph --json -").exits(1).json();
    assert_eq!(report["verdict"], "violated", "{report}");
    report["progress"][0].clone()
}

fn hints(stall: &Value) -> Vec<&str> {
    stall["hints"].as_array().unwrap().iter().map(|hint| hint["kind"].as_str().unwrap()).collect()
}

/// The status of the obligation with this event, and what holds it back.
#[track_caller]
fn fate(stall: &Value, event: &str) -> Value {
    let mut obligations = stall["obligations"].as_array().unwrap().iter();
    let found = obligations.find(|it| it["event"] == event).unwrap_or_else(|| panic!("{stall}"));
    json!([found["status"], found["held_by"]])
}

#[test]
fn the_debt_dates_from_the_trigger_that_was_not_answered() {
    let found: Value = stall(
        "node N { stable n: 0..6 = 0; fair action Up when n < 5 { n += 1; } }
         eventually G: N.n == 1 || N.n == 3 ~> N.n == 2;",
    );
    assert_eq!((&found["owed"]["since"], &found["loop"]), (&json!(3), &json!(5)));
    assert!(found["owed"]["trigger"]["values"].to_string().contains(r#""value":"3""#), "{found}");
    assert_eq!(found["state"], json!([{ "field": "N.n", "value": "5" }]));
    assert_eq!(fate(&found, "act Up at N"), json!(["not_enabled", ["guard"]]));
}

#[test]
fn a_goal_that_comes_and_goes_is_shown_where_it_is_false() {
    let found: Value = stall(
        "node N { stable on_: bool = true; fair action Flip { on_ = !on_; } } stabilizes G: N.on_;",
    );
    assert_eq!((&found["owed"]["since"], &found["owed"]["evaluated"]), (&Value::Null, &json!(1)));
    assert_eq!(fate(&found, "act Flip at N"), json!(["met", []]));
}

#[test]
fn each_hint_on_fairness_mends_its_model() {
    let flips = "fair action Flip when !done { odd = !odd; }";
    for (members, kind) in [
        ("action Go { done = true; } action Idle {}".to_owned(), "fair"),
        (format!("{flips} action Go when odd {{ done = true; }}"), "strong"),
        (format!("{flips} fair action Go when odd {{ done = true; }}"), "strong"),
    ] {
        let model = |members: &str| {
            format!(
                "node N {{ stable odd: bool = false; stable done: bool = false; {members} }}
                 eventually G: N.done;"
            )
        };
        let found: Value = stall(&model(&members));
        assert_eq!(
            hints(&found).iter().filter(|it| **it != "possible").collect::<Vec<_>>(),
            [&kind]
        );
        assert!(
            found["hints"][0]["text"].as_str().unwrap().contains(&format!("`{kind} action Go`"))
        );

        let mended: String = members
            .replace("fair action Go", "action Go")
            .replace("action Go", &format!("{kind} action Go"));
        let sandbox = Sandbox::new();
        sandbox.write("m.mph", format!("protocol \"p\"; {}", model(&mended)));
        sandbox.run("murphy check m.mph").exits(0);
    }
    Sandbox::new()
        .run("murphy check corpus/progress/split_vote.mph --property Always")
        .exits(1)
        .says("write `timely eventually Always`");
}

#[test]
fn what_holds_something_back_is_named_in_a_stop_and_in_a_trap() {
    let sends =
        "on start { arm T; } timer T { send M to self; send M to self; } on M { done = true; }";
    let cases = [
        (sends, "bounds { messages: 1 }", "fire T at N", "cap"),
        (
            "on start { arm T after 3; } timer T { done = true; }",
            "bounds { time: 2 }",
            "fire T at N",
            "clock",
        ),
        ("on start { arm T; } timer T { assume done; }", "", "fire T at N", "assume"),
        (
            "fair action A { done = choose([b for b in [true] if done]); }",
            "",
            "act A at N",
            "assume",
        ),
        ("on start { send M to self; } on M when done {}", "", "deliver M from N to N", "guard"),
        ("fair action A { done = true; }", "bounds { crashes: 1 }", "restart N", "budget"),
    ];
    for (members, bounds, event, cause) in cases {
        for kind in ["eventually", "possible"] {
            let found: Value = stall(&format!(
                "message M; node N {{ stable done: bool = false; {members} }} {kind} G: N.done; {bounds}"
            ));
            assert_eq!(
                fate(&found, event)[1].as_array().unwrap().last().unwrap(),
                cause,
                "{found}"
            );
            assert_eq!(hints(&found)[0], cause, "{found}");
        }
    }
}

#[test]
fn the_clock_is_blamed_if_a_guard_or_the_goal_reads_it() {
    let guarded =
        "node N { stable done: bool = false; fair action A when now > 2 { done = true; } }";
    for source in
        [format!("{guarded} eventually G: N.done;"), "node N {} eventually G: now > 2;".into()]
    {
        assert_eq!(
            hints(&stall(&format!("{source} bounds {{ time: 2 }}"))),
            ["clock", "out_of_reach"]
        );
    }
    assert_eq!(
        hints(&stall("node N {} eventually G: false; bounds { time: 2 }")),
        ["out_of_reach"]
    );
}

#[test]
fn a_bound_that_only_bars_the_way_out_is_named_too() {
    let found: Value = stall(
        "node N { stable done: bool = false; action A { arm T after 1; } timer T { done = true; } }
         eventually G: N.done; bounds { time: 0 }",
    );
    assert_eq!(hints(&found), ["clock", "out_of_reach"]);
}

#[test]
fn a_failed_evaluation_has_its_call_stack() {
    let found: Value = stall(
        "fn at(i: int) -> bool { [true][i] }
         node N { stable n: 0..2 = 0; action A { n = 1; } }
         eventually G(k in 0..1): at(N.n + k) ~> true;",
    );
    let explanation: &Value = &found["explanations"][0];
    assert_eq!((&found["ending"], &found["loop"]), (&json!("failure"), &Value::Null));
    assert_eq!(explanation["stack"][0]["arguments"][0]["value"], "1");
    assert_eq!(explanation["stack"][1]["arguments"][0]["name"], "k");
}

#[test]
fn a_certificate_gives_the_same_account_in_every_form() {
    let sandbox = Sandbox::new();
    let report: Value = sandbox.run(&format!("murphy check {SILENT} --json -")).exits(1).json();
    for item in report["progress"].as_array().unwrap() {
        let path: &str = item["certificates"][0].as_str().unwrap();
        let replayed: Value =
            sandbox.run(&format!("murphy replay {path} --json -")).exits(1).json();
        for key in ["timeline", "ending", "loop", "owed", "state", "obligations", "hints"] {
            assert_eq!(replayed[key], item[key], "{key}");
        }
        sandbox.run(&format!("murphy export {path} exported")).exits(0);
    }

    let path: &str = report["progress"][0]["certificates"][0].as_str().unwrap();
    let met = "fire Retry at Client: it happens, as event 4";
    sandbox.run(&format!("murphy report {path}")).exits(0).says(met);
    sandbox.run(&format!("murphy inspect {path}")).exits(0).says("a loop of 2 events");
    sandbox
        .run(&format!("murphy report {path} --html p.html --itf t.json --mermaid d.txt"))
        .exits(0);
    for file in ["p.html", "t.json", "d.txt"] {
        assert!(sandbox.read(file).contains(met), "{file}");
    }
    let looped =
        "loop for ever\n    Note over n1: 4. fire Retry\n    n1->>n0: 5. Request\n    end\n";
    assert!(sandbox.read("d.txt").contains(looped));

    // The last state is followed by that after the loop's first event.
    let trace: Value = serde_json::from_str(&sandbox.read("t.json")).unwrap();
    assert_eq!((&trace["loop"], trace["states"].as_array().unwrap().len()), (&json!(4), 6));
    sandbox
        .run("murphy check corpus/progress/lock_order.mph --set FIXED=false --itf t.json")
        .exits(1);
    let trace: Value = serde_json::from_str(&sandbox.read("t.json")).unwrap();
    assert_eq!((&trace["loop"], trace["states"].as_array().unwrap().len()), (&json!(6), 7));
}

#[test]
fn safety_never_passes_for_progress() {
    let sandbox = Sandbox::new();
    let report: Value =
        sandbox.run(&format!("murphy check {SILENT} --html p.html --json -")).exits(1).json();
    let page: String = sandbox.read("p.html");
    let (_, first_result) = page.split_once("<p class=\"result ").unwrap();
    assert!(first_result.starts_with("bad\"><b>VERIFIED VIOLATION OF PROGRESS"));
    let (package, safe) =
        (report["package"].as_str().unwrap(), report["certificates"][0].as_str().unwrap());
    sandbox.run(&format!("murphy replay {package}")).exits(1).says("BUT PROGRESS IS VIOLATED");
    sandbox.run(&format!("murphy replay {safe}")).exits(0).says("BUT PROGRESS IS NOT SHOWN");
    sandbox
        .run(&format!("murphy check {SILENT} --property NoFailure"))
        .exits(0)
        .says("Progress was not decided for: Answered, Answerable.");
}

#[test]
fn a_pass_has_its_fairness_and_its_warning_in_every_form() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.mph",
        "protocol \"p\"; node N[3] { fair action A {} }\neventually G(a in N): a.index == 1 ~> true;",
    );
    let report: Value = sandbox.run("murphy check m.mph --html p.html --json -").exits(0).json();
    assert_eq!(report["progress"][0]["never_triggered"], json!(["G(N[0])", "G(N[2])"]));
    let warning = ":2:23: the trigger is never true for G(N[0]), G(N[2])";
    assert!(report["warnings"][0].as_str().unwrap().contains(warning), "{report}");
    let stored =
        sandbox.run(&format!("murphy report {}", report["package"].as_str().unwrap())).exits(0);
    for text in [sandbox.read("p.html"), stored.stdout] {
        assert!(text.contains(warning) && text.contains("weak for N.A"), "{text}");
        assert!(!text.contains("BUT PROGRESS"), "{text}");
    }
}
