//! Progress in reports, in the checker's demands, and at the limits.

use serde_json::{Value, json};

use crate::support::Sandbox;

const SERVER: &str = "corpus/progress/silent_server.mph";

fn verdicts(report: &Value) -> Vec<String> {
    let claims = report["progress"].as_array().unwrap().iter();
    claims
        .map(|it| {
            format!("{} {}", it["property"].as_str().unwrap(), it["verdict"].as_str().unwrap())
        })
        .collect()
}

/// The one certificate of the progress property at a position.
fn certificate(report: &Value, position: usize) -> &str {
    let [path] = &report["progress"][position]["certificates"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    path.as_str().unwrap()
}

#[test]
fn a_pass_states_its_fairness_in_both_programs() {
    let sandbox = Sandbox::new();
    let check = "murphy check corpus/progress/lost_wakeup.mph --set THREADS=2";
    sandbox
        .run(check)
        .exits(0)
        .says("Served holds on every fair timeline")
        .says("weak for Thread.Finish");
    let report: Value = sandbox.run(&format!("{check} --json -")).exits(0).json();
    assert_eq!(
        (&report["verdict"], verdicts(&report)),
        (&json!("safe"), vec!["Served holds".into()])
    );
    let checked = sandbox.run(&format!("murphy-check {}", certificate(&report, 0))).exits(0);
    checked
        .says("progresses")
        .says("fairness: faults stop")
        .says("none for Thread.Want, weak for Thread.Finish");
    sandbox
        .run(&format!("murphy-check {}", report["certificates"][0].as_str().unwrap()))
        .exits(0)
        .says("other progress: Served");
}

#[test]
fn a_pass_says_when_it_holds_for_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.mph",
        "protocol \"p\"; node N[2] {} eventually G(a in N): a.index == 0 ~> true; possible None0(i in 0..0): false;",
    );
    sandbox
        .run("murphy check m.mph")
        .exits(0)
        .says("never true for G(N[1])")
        .says("None0 has no instance");
    sandbox.run("murphy-check murphy-out").exits(0).says("never triggered: 1").says("instances: 0");
}

#[test]
fn a_violation_exits_with_1_and_replays() {
    let sandbox = Sandbox::new();
    let check = format!("murphy check {SERVER} --set FIXED=false");
    let text = sandbox.run(&check).exits(1).says("VERIFIED VIOLATION OF PROGRESS");
    text.says("Answered is violated: after 3 events, a fair loop of 2 events")
        .says("loop  // events 4 to 5 repeat for ever");
    let report: Value = sandbox.run(&format!("{check} --json -")).exits(1).json();
    assert_eq!(report["verdict"], "violated");
    assert_eq!(verdicts(&report), ["Answered violated", "Answerable violated"]);
    let shape =
        |claim: &Value| json!([claim["instance"], claim["ending"], claim["loop"], claim["length"]]);
    assert_eq!(shape(&report["progress"][0]), json!(["Answered", "loop", 3, 5]));
    assert_eq!(shape(&report["progress"][1]), json!(["Answerable", "trap", null, 3]));
    let replayed =
        sandbox.run(&format!("murphy replay {} --json -", report["package"].as_str().unwrap()));
    assert_eq!(replayed.exits(1).json()["verdict"], "violated");
    sandbox
        .run(&format!(
            "murphy report {} --html page.html --itf trace.json",
            certificate(&report, 0)
        ))
        .exits(0);
    sandbox.run(&format!("murphy inspect {}", certificate(&report, 1))).exits(0).says("stalls");
}

#[test]
fn complete_and_expect_demand_every_progress_property() {
    let sandbox = Sandbox::new();
    let report: Value = sandbox.run(&format!("murphy check {SERVER} --json -")).exits(0).json();
    let (safe, first, second) = (
        report["certificates"][0].as_str().unwrap(),
        certificate(&report, 0),
        certificate(&report, 1),
    );
    let demand = |demands: &str, files: &[&str]| {
        sandbox.run(&format!("murphy-check --model {SERVER} {demands} {}", files.join(" ")))
    };
    demand("--complete", &[safe, first, second]).exits(0);
    demand("--complete", &[safe, first]).exits(1).says("the progress property Answerable holds");
    demand("--complete", &[first, second]).exits(1).says("the model is safe");
    demand("--expect safe", &[safe, first]).exits(0);
    demand("--expect progresses", &[safe, first, second]).exits(0);
    demand("--expect progresses", &[safe, second]).exits(1).says("decides the property Answered");
    demand("--expect stalls", &[safe, first, second]).exits(1);
    sandbox.run("murphy pack murphy-out --output release.wpk").exits(0).says("progresses");
    demand("--complete", &["release.wpk"]).exits(0);
    demand("--complete --bound heals=unlimited", &["release.wpk"]).exits(0);
    demand("--complete --bound heals=0", &["release.wpk"])
        .exits(1)
        .says("heals=unlimited in place of heals=0");

    sandbox.run(&format!("murphy check {SERVER} --set FIXED=false --out bad")).exits(1);
    demand("--set FIXED=false --expect stalls", &["bad"]).exits(0);
    for passing in ["--complete", "--expect safe", "--expect progresses"] {
        demand(&format!("--set FIXED=false {passing}"), &["bad"]).exits(1);
    }
}

#[test]
fn a_bound_that_ends_timelines_is_invalid_only_where_progress_is_selected() {
    let sandbox = Sandbox::new();
    for bound in ["events", "timers"] {
        let limited = format!("{SERVER} --bound {bound}=5");
        sandbox
            .run(&format!("murphy check {limited}"))
            .exits(2)
            .says(&format!("`--bound {bound}=unlimited`"));
        sandbox.run(&format!("murphy check {limited} --property NoFailure")).exits(0);
        sandbox.run(&format!("murphy count {limited}")).exits(0);
    }
    sandbox
        .run(&format!("murphy sample {SERVER} --property Answered"))
        .exits(2)
        .says("is a progress property");
}

#[test]
fn progress_waits_for_safety() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.mph",
        "protocol \"p\"; node N { action A { assert false; } } eventually G: true;",
    );
    let report: Value = sandbox.run("murphy check m.mph --json -").exits(1).json();
    assert_eq!(
        (&report["verdict"], verdicts(&report)),
        (&json!("counterexample"), vec!["G inconclusive".into()])
    );
}

#[test]
fn an_endless_network_gets_advice_unless_it_has_a_violation() {
    let sandbox = Sandbox::new();
    let source = "protocol \"p\"; message M;
        node N { stable done: bool = false; on start { arm T; } timer T { send M to self; arm T; } on M { done = true; } }
        eventually Good: N.done; eventually Bad: false;";
    sandbox.write("m.mph", source);
    for network in ["unordered", "fifo"] {
        let check = format!("murphy check m.mph --network {network} --property");
        sandbox
            .run(&format!("{check} Good"))
            .exits(3)
            .says("can grow without end")
            .says("`--bound messages=2`");
        sandbox.run(&format!("{check} Good --bound messages=2")).exits(0);
        sandbox.run(&format!("{check} Bad")).exits(1);
    }
}

#[test]
fn a_limit_is_inconclusive() {
    let sandbox = Sandbox::new();
    let check = "murphy check corpus/progress/lost_wakeup.mph --property Served --limit work=40000 --json -";
    let report: Value = sandbox.run(check).exits(3).json();
    assert_eq!(verdicts(&report), ["Served inconclusive"]);
    assert!(report["progress"][0]["reason"].as_str().unwrap().contains("--max-work"), "{report}");
}

/// The model has enough states for both programs to share them among threads.
#[test]
fn certificates_do_not_depend_on_threads_or_on_other_properties() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.mph",
        "protocol \"p\"; node N[2] { stable n: 0..260 = 0; fair action A when n < 259 { n += 1; } }
         eventually G(a in N): a.n == 259; possible P: N[0].n == 259;",
    );
    let bytes = |options: &str, out: &str| {
        let report: Value = sandbox
            .run(&format!("murphy check m.mph {options} --out {out} --json -"))
            .exits(0)
            .json();
        std::fs::read(sandbox.path(certificate(&report, 0))).unwrap()
    };
    assert!(bytes("--jobs 1 --property G", "one") == bytes("--jobs 3", "three"));
}

#[test]
fn heals_bind_safety_counts_and_timelines_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.mph",
        "protocol \"p\"; message M; node A { on start { send M to B; } } node B { stable got: bool = false; on M { got = true; } }
         invariant Unheard: !B.got; bounds { partitions: 2 }",
    );
    sandbox.write("cut.txt", "partition A from B\n");
    let check = "murphy check m.mph --after cut.txt --bound";
    sandbox.run(&format!("{check} heals=1")).exits(1).says("heal");
    sandbox.run(&format!("{check} heals=0")).exits(0).says("still bind").says("heals=0");
    sandbox.write("healed.txt", "partition A from B\nheal\n");
    sandbox.run("murphy replay m.mph healed.txt --bound heals=0").exits(2).says("heals=0");

    let source: String = sandbox.read("m.mph");
    for bounds in [
        "partitions: 2, heals: 0",
        "partitions: 3, heals: 1, events: 3",
        "partitions: unlimited, heals: 2",
        "partitions: 1, heals: 4",
    ] {
        let source: String = source.replace("partitions: 2", bounds);
        let states: usize =
            murphy_tests::brute_force::BruteForce::new(&murphy_tests::brute_force::load(&source))
                .states()
                .len();
        sandbox.write("counted.mph", source);
        assert_eq!(
            sandbox.run("murphy count counted.mph").exits(0).stdout,
            format!("{states} states (unverified)\n")
        );
    }
}

#[test]
fn a_library_may_state_a_progress_property() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "done.mph",
        "library \"done\";
         message Done;
         monitor Watch { ghost seen: bool = false; on Done { seen = true; } }
         eventually Ends: Watch.seen;",
    );
    let user = |action: &str| {
        format!("protocol \"p\"; use \"done.mph\"; node N {{ {action} Go {{ emit Done; }} }}")
    };
    sandbox.write("fair.mph", user("fair action"));
    sandbox.write("plain.mph", user("action"));
    sandbox.run("murphy check fair.mph --out proof").exits(0);
    sandbox.run("murphy-check --model fair.mph --complete proof").exits(0);
    sandbox.run("murphy check plain.mph").exits(1).says("Ends");
}
