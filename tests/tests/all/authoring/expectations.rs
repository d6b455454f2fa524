//! `murphy test`, and the comments that it reads.

use crate::support::Sandbox;

/// Three steps up, and a fourth that breaks `Low`.
const CLIMBER: &str = "protocol \"climber\";
const TOP = 3;
const STEPS = [1];
node N { stable n: 0..=9 = 0; action Up(step in STEPS) when n < TOP { n += step; } }
invariant Low: N.n <= 3;
invariant Any: true;
reachable One: N.n == 1;
reachable Three: N.n == 3;
";

#[test]
fn test_tells_met_expectations_from_unmet_ones() {
    let sandbox = Sandbox::new();
    let four = "a counterexample of 4 events violating Low";
    let cases = [
        (": safe", "met", "safe"),
        (": 4 states", "met", "4 states"),
        (": 5 states", "failed", "4 states"),
        (": a counterexample", "failed", "safe"),
        (": unreachable", "failed", "safe"),
        (" with TOP=4: safe", "failed", four),
        (" with TOP=4: a counterexample", "met", four),
        (" with TOP = 2 + 2:\n  //   a counterexample of 4 events violating Low.", "met", four),
        (" with TOP=4: a counterexample of 3 events", "failed", four),
        (" with TOP=4: a counterexample of 5 events", "failed", four),
        (" with TOP=4: a counterexample violating Low and Any", "failed", four),
        (" with TOP=4, property Any,\n// property One: safe", "met", "safe"),
        (" with TOP=4, bound events=3, network fifo: safe", "met", "safe"),
        (
            " with STEPS=[1, 10]: a counterexample of 1 event",
            "met",
            "a counterexample of 1 event violating NoFailure",
        ),
        (" with TOP=2: unreachable Three", "met", "unreachable Three"),
        (" with TOP=2: unreachable One", "failed", "unreachable Three"),
        (" with TOP=2: safe", "failed", "unreachable Three"),
    ];
    let comments: String = cases.iter().map(|case| format!("// expect{}\n", case.0)).collect();
    sandbox.write("m.mph", format!("{CLIMBER}{comments}"));
    (sandbox.run("murphy test m.mph --json report.json").exits(1))
        .says("m.mph:9: met: expect: safe\n")
        .says("m.mph:11: failed: expect: 5 states\n    found 4 states\n")
        .says("\n8 met, 9 failed\n");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), cases.len());
    for (result, (text, status, found)) in results.iter().zip(cases) {
        assert_eq!([&result["status"], &result["found"]], [status, found], "{text}");
    }
}

#[test]
fn a_malformed_or_missing_expectation_is_an_error() {
    let sandbox = Sandbox::new();
    for (comment, message) in [
        ("// expect safe", "m.mph:9:11: in this expectation, expected `:`"),
        ("// Expected: safe", "expected `expect`"),
        (
            "// expect: sfae",
            "expected `safe`, `unreachable`, `violated`, `a counterexample` or `N states`",
        ),
        ("// expect: safe enough", "expected nothing more"),
        ("// expect:\n\n// safe", "found its end"),
        ("// expect: 4 schedules", "expected `states`"),
        ("// expect with TOP: safe", "expected `NAME=EXPR`"),
        ("// expect with TOP=1,\n//  TOP=2: safe", "m.mph:10:5: in this expectation, `TOP` is set"),
        ("// expect with TOP=1 +: safe", "expected an expression"),
        ("// expect with TPO=1: safe", "did you mean `TOP`?"),
        ("// expect with network tcp: safe", "expected `unordered`"),
        ("// expect with property Lo: safe", "did you mean `Low`?"),
        ("// expect with property Low: 4 states", "a count cannot"),
        ("// expect: unreachable Low", "`Low` is no `reachable`"),
        ("// expect with property Any: a counterexample violating Low", "`Low` is not selected"),
        ("// We expect: safe\n// Expect nothing of it.", "no expectation"),
    ] {
        sandbox.write("m.mph", format!("{CLIMBER}{comment}"));
        sandbox.run("murphy test m.mph").exits(2).says(message);
    }
    sandbox.write("models/bare.mph", CLIMBER);
    sandbox.run("murphy test models").exits(2).says("no expectation");
    sandbox.write("models/deep/tested.mph", format!("{CLIMBER}// expect: safe"));
    sandbox.run("murphy test models").exits(0).says("1 met").says("bare.mph: no expectation");
    sandbox.run("murphy test models/deep models/bare.mph").exits(2).says("1 met, 1 error");
}

#[test]
fn an_undecided_expectation_is_not_met() {
    let sandbox = Sandbox::new();
    let endless =
        "node N { stable n: int = 0; action Up { n += 1; } } invariant Natural: N.n >= 0;";
    sandbox
        .write("m.mph", format!("protocol \"p\"; {endless}\n// expect: safe\n// expect: 1 state"));
    let report = sandbox.run("murphy test m.mph --timeout 0.2 --json -").exits(3).json();
    assert_eq!([0, 1].map(|at| &report["results"][at]["status"]), ["inconclusive"; 2]);
}
