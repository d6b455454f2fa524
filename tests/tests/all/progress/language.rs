//! The syntax of progress, through the loader, the type checker, `fmt`, `list` and expectations.

use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Subject;

use crate::support::Sandbox;

const NODE: &str = "protocol \"p\";\nnode N[2] { stable n: 0..3 = 0; }\n";

/// Each with what `murphy` says of it, and what the checker's own loader does.
const MISTAKES: [(&str, &str, &str); 13] = [
    ("stabilizes G: true ~> true;", "has no trigger", "has no trigger"),
    ("timely possible G: true;", "expected one of `eventually`, `stabilizes`", "expected one of"),
    ("eventually G: true ~> true ~> true;", "expected `;`", "expected `;`"),
    ("invariant G: true ~> true;", "expected `;`", "expected `;`"),
    ("node M { fair timer T {} }", "expected `action`", "expected `action`"),
    ("eventually G: true; invariant G: true;", "duplicate property", "declared twice"),
    ("possible NoFailure: true;", "no property may be named", "is built in"),
    ("eventually G(a in N, a in N): true;", "duplicate parameter", "declared twice"),
    (
        "eventually G(i in 0..N[0].n): true;",
        "the range of a property's parameter cannot",
        "may not read",
    ),
    ("eventually G(i in 0..1 / 0): true;", "division by zero", "division by zero"),
    ("eventually G: choose([true]);", "a property cannot use `choose`", "may not choose"),
    ("eventually G: now > 0;", "`time`", "state the bound `time`"),
    ("network persistent; timely eventually G: true;", "no `timely`", "no `timely`"),
];

#[test]
fn a_mistake_is_refused_by_both_programs_with_its_place() {
    let sandbox = Sandbox::new();
    for (text, by_murphy, by_loader) in MISTAKES {
        let source = format!("{NODE}{text}\n");
        sandbox.write("m.mph", &source);
        sandbox.run("murphy list m.mph").exits(2).says(by_murphy).says("m.mph:3:");
        let error = Model::load(&Subject { source, ..Subject::default() }, &Default::default())
            .err()
            .unwrap();
        assert!(error.to_string().contains(by_loader), "{text}: {error}");
    }
    for text in ["eventually G(a in N): a.n ~> true;", "possible G(a in N): a.n;"] {
        sandbox.write("m.mph", format!("{NODE}{text}\n"));
        sandbox.run("murphy list m.mph").exits(2).says("expected `bool`");
    }
}

#[test]
fn the_new_words_are_still_names() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.mph",
        "protocol \"p\"; const timely = 1; const heals = 0; message possible;
         node eventually { stable fair: int = 0; stable strong: bool = false;
             fair action fair when fair < timely { fair += 1; strong = true; } }
         eventually stabilizes: eventually.strong; bounds { heals: heals }",
    );
    sandbox.run("murphy check m.mph").exits(0).says("stabilizes holds");
}

#[test]
fn fmt_lays_progress_out_and_list_shows_it() {
    let tidy = "\
protocol \"p\";
node Client[2] {
    stable waiting_for_a_long_time: bool = false;
    fair action A {}
    strong action B(i in 0..2) when true {}
}
timely eventually Short(c in Client, i in 0..2): c.up ~> i < 2;
stabilizes Calm: true;
possible Long(c in Client):
    c.waiting_for_a_long_time && c.waiting_for_a_long_time && c.waiting_for_a_long_time
    ~> !c.waiting_for_a_long_time;
bounds { partitions: 1, heals: 0 }
";
    let sandbox = Sandbox::new();
    let untidy: String =
        tidy.replace("\n    ~> ", "~>").replace(" ~> ", "~>").replace("y ev", "y   ev");
    sandbox.write("m.mph", untidy.replace("fair action", "fair\naction").replace("):\n", " ) :"));
    sandbox.run("murphy fmt m.mph").exits(0);
    assert_eq!(sandbox.read("m.mph"), tidy);
    let listed = sandbox.run("murphy list m.mph").exits(0);
    listed.says("Fair actions\n  fair Client.A\n  strong Client.B\n").says("heals = 0").says(
        "timely eventually Short  (4 instances)\n  stabilizes Calm\n  possible Long  (2 instances)",
    );
}

#[test]
fn expectations_know_progress() {
    let sandbox = Sandbox::new();
    let test = |expectation: &str| {
        let properties =
            "invariant I: true; eventually Good: true; eventually Bad: false; reachable R: false;";
        sandbox.write("m.mph", format!("{NODE}{properties}\n// expect{expectation}\n"));
        sandbox.run("murphy test m.mph --out out")
    };
    let met = [
        ": violated",
        ": violated Bad",
        ": a counterexample",
        ": a counterexample violating Bad",
        ": unreachable R",
        " with property Good: holds",
    ];
    for expectation in met {
        test(expectation).exits(0);
        sandbox.run("murphy gate m.mph out").exits(0);
    }
    let failed = [
        ": safe",
        ": violated Good",
        ": a counterexample violating I",
        ": a counterexample of 0 events",
        " with property Good: violated",
    ];
    for expectation in failed {
        test(expectation).exits(1).says("found ");
        sandbox.run("murphy gate m.mph out").exits(1);
    }
    test(": violated I").exits(2).says("`I` is no progress property");
    test(": a counterexample of 2 events violating Bad").exits(2).says("write `violated`");
    test(" with property Good: violated Bad").exits(2).says("`Bad` is not selected");
}
