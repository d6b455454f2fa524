//! The commands, as a user of 3μQL Explorer runs them.

use std::collections::BTreeMap;

use murphy::certify::Journal;
use murphy::theory::{self, Options, Status, Theory, Truth};
use murphy_formats::manifest::Question;
use murphy_formats::theory::{Class, TheoryQuestion};
use serde_json::{Value, json};

use super::{corpus, fenced};
use crate::support::{Ran, Sandbox};

const ALONE: &str = "points a\nvalues u\nstages 1\nquorums {a}\n";

fn keys(json: &Value) -> String {
    json.as_object().unwrap().keys().map(String::as_str).collect::<Vec<_>>().join(" ")
}

fn statuses(report: &Value) -> Vec<&str> {
    report["properties"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["status"].as_str().unwrap())
        .collect()
}

fn files(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
        })
        .collect()
}

#[test]
fn the_tour_is_certified_and_needs_no_corpus() {
    let sandbox = Sandbox::new();
    std::fs::remove_file(sandbox.path("corpus")).unwrap();
    let tour = sandbox.run("murphy demo --output tour --jobs 1").exits(0);
    let tour = tour.says("30 scenarios, 81 property results, 22 countermodels: all as expected");
    sandbox.run("murphy demo --brief --jobs 3 --out again").exits(0);
    let certificates = |folder| {
        files(&sandbox, folder)
            .into_iter()
            .filter(|(name, _)| name.ends_with(".wcert"))
            .collect::<Vec<_>>()
    };
    assert!(certificates("murphy-out") == certificates("again"));
    sandbox.run("murphy-check murphy-out").exits(0);

    let saved = files(&sandbox, "tour");
    let count = |ending: &str| saved.keys().filter(|name| name.ends_with(ending)).count();
    assert_eq!([count(".json"), count(".countermodel.json"), count(".md")], [52, 22, 3]);
    let searches = [
        "choices",
        "voting",
        "voting_without_correct",
        "paxos_simpler",
        "paxos_simpler_without_write_affine",
    ];
    let frames = |key| {
        serde_json::from_slice::<Value>(&saved[&format!("search_{key}.json")]).unwrap()["stats"]["frames"].clone()
    };
    assert_eq!(searches.map(frames), [2, 72, 4, 12, 1]);
    for stem in saved.keys().filter_map(|name| name.strip_suffix(".md")) {
        sandbox
            .run(&format!("murphy replay tour/{stem}.md tour/{stem}.countermodel.json"))
            .exits(0);
    }

    let sandbox = Sandbox::new();
    // A scenario begins with its number. Most show a command, and then what it finds.
    let lines: Vec<&str> = tour.stdout.lines().collect();
    let mut commands = 0;
    for scenario in lines.chunk_by(|_, next| !next.trim_start().starts_with(char::is_numeric)) {
        let refutes = scenario.iter().any(|line| line.starts_with("COUNTEREXAMPLE  "));
        for command in scenario.iter().filter_map(|line| line.strip_prefix("$ ")) {
            sandbox.run(command).exits(refutes.into());
            commands += 1;
        }
    }
    assert_eq!(commands, 25);
}

#[test]
fn the_manuals_first_theory_holds() {
    let manual = crate::support::page("guide/theories.md");
    let theory = manual.split("````markdown\n").nth(1).unwrap().split("````").next().unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("first.md", theory);
    sandbox.run("murphy check first.md").exits(0).says("HOLDS IN SCOPE  Agreement");
}

#[test]
fn the_tour_fails_when_it_is_cut_short() {
    let sandbox = Sandbox::new();
    sandbox
        .run("murphy demo --search-only --brief")
        .exits(0)
        .says("5 scenarios, 7 property results, 3 countermodels");
    sandbox.run("murphy demo --brief --timeout 1e-9").exits(3).says("30 UNEXPECTED");
}

#[test]
fn a_check_has_the_json_of_muql() {
    let sandbox = Sandbox::new();
    let line = "murphy check corpus/voting.md --drop Correct --property UnanimousTrueDelivery --property Agreement";
    let report = sandbox
        .run(&format!("{line} --solver pysat --countermodels found --json -"))
        .exits(1)
        .json();
    assert_eq!(
        keys(&report),
        "schema status theory scope reason properties consistency_model stats certificates"
    );
    assert_eq!(
        (&report["schema"], &report["status"]),
        (&json!("muql-report-v1"), &json!("checked"))
    );
    assert_eq!(keys(&report["scope"]), "points quorums stages time values claim");
    assert_eq!(report["scope"]["quorums"][4], json!(["alice", "bob", "carol", "dave"]));
    assert_eq!(keys(&report["stats"]), "seconds backend decisions variables clauses");
    assert_eq!(statuses(&report), ["holds", "counterexample"]);
    assert_eq!(keys(&report["properties"][0]), "name status reason");
    let countermodel = &report["properties"][1]["countermodel"];
    assert_eq!(
        keys(countermodel),
        "schema theory scope property failure valuation axiom_values replayed"
    );
    assert_eq!(
        countermodel["failure"],
        json!({"time": 0, "point": "alice", "quorum": ["alice", "bob", "carol"], "value": "f"})
    );
    assert_eq!(keys(&countermodel["valuation"][5]), "predicate time point args value");
    assert_eq!(countermodel["valuation"][5]["point"], "bob");
    assert_eq!(countermodel["axiom_values"]["Intersection"], json!(["t"]));
    assert!(files(&sandbox, "found").keys().eq(["02-Agreement.json", "02-Agreement.txt"]));
    assert_eq!(sandbox.read("found/02-Agreement.json"), format!("{countermodel:#}\n"));

    sandbox
        .run(line)
        .exits(1)
        .says("HOLDS IN SCOPE  UnanimousTrueDelivery")
        .says("COUNTEREXAMPLE  Agreement");
    let certificate = report["certificates"][1].as_str().unwrap();
    sandbox
        .run(&format!("murphy-check {certificate}"))
        .exits(0)
        .says("dropped: Correct")
        .says("property: Agreement");
    sandbox.run(&format!("murphy-check {certificate} --model corpus/voting.md")).exits(1);
}

#[test]
fn a_search_has_the_json_of_muql() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .run("murphy search corpus/voting.md --max-points 2 --max-stages 1 --json -")
        .exits(0)
        .json();
    assert_eq!(
        keys(&report),
        "schema theory bounds status complete reason properties stats consistency_scope consistency_model certificates"
    );
    assert_eq!(
        keys(&report["bounds"]),
        "points values named_values stages max_quorums time max_frames timeout max_decisions max_nodes max_mu_contexts frame_class claim"
    );
    assert_eq!(
        keys(&report["stats"]),
        "frames consistent_frames inconsistent_frames unknown_frames decisions solver seconds"
    );
    assert_eq!(
        [&report["status"], &report["complete"], &report["bounds"]["values"]],
        [&json!("complete"), &json!(true), &json!([1, 2])]
    );
    assert_eq!([&report["stats"]["frames"], &report["stats"]["inconsistent_frames"]], [8, 2]);

    sandbox.write(
        "names.md",
        fenced("predicate P/1\npredicate idle/0\nproperty Few?: ∃⁰¹v0. ∃value0. T(P(v0))"),
    );
    let report =
        sandbox.run("murphy search names.md --countermodels found --json -").exits(1).json();
    assert_eq!(
        [&report["theory"], &report["status"], &report["complete"]],
        [&json!("names"), &json!("counterexample"), &json!(false)]
    );
    let countermodel = &report["properties"][0]["countermodel"];
    assert_eq!(countermodel["scope"]["values"], json!(["v1", "value1"]));
    assert_eq!(
        countermodel["valuation"][2],
        json!({"predicate": "idle", "time": 0, "point": "p0", "args": [], "value": "f"})
    );
    sandbox.run("murphy replay found/01-Few_.md found/01-Few_.json").exits(0).says("VALIDATED:");
    sandbox.run("murphy check found/01-Few_.md").exits(1);
    let certificates = format!("{} {}", report["certificates"][0], report["certificates"][1]);
    sandbox.run(&format!("murphy-check --expect minimal {certificates}")).exits(0);
}

#[test]
fn axioms_alone_are_satisfiable_or_inconsistent() {
    let sandbox = Sandbox::new();
    sandbox.write("two.md", fenced(&format!("{ALONE}predicate P/0\naxiom Differ: ◇T(P) ∧ ◇F(P)")));
    sandbox.run("murphy search two.md").exits(0).says("SATISFIABLE");
    let report = sandbox.run("murphy search two.md --json -").exits(0).json();
    assert_eq!(
        [&report["status"], &report["consistency_scope"]["points"]],
        [&json!("satisfiable"), &json!(["p0", "p1"])]
    );
    sandbox.run("murphy check two.md --drop Differ").exits(0).says("SATISFIABLE");

    sandbox.write("goal.md", sandbox.read("two.md") + &fenced("property Goal: t"));
    sandbox.run("murphy check goal.md").exits(2).says("INCONSISTENT");
    let report = sandbox.run("murphy check goal.md --json -").exits(2).json();
    assert_eq!(
        [&report["status"], &report["properties"], &report["consistency_model"]],
        [&json!("inconsistent"), &json!([]), &Value::Null]
    );
    sandbox.run("murphy search goal.md --max-points 1").exits(2).says("INCONSISTENT WITHIN BOUNDS");
    assert_eq!(
        statuses(&sandbox.run("murphy search goal.md --max-points 1 --json -").exits(2).json()),
        ["inconsistent"]
    );
    // Having seen only inconsistent frames is not having seen them all.
    sandbox.run("murphy search goal.md --max-frames 2").exits(3);
}

#[test]
fn a_budget_that_runs_out_gives_unknown() {
    let sandbox = Sandbox::new();
    for command in ["check", "search"] {
        for budget in ["--timeout 1e-9", "--max-decisions 1", "--max-nodes 50", "--limit work=100"]
        {
            let report = sandbox
                .run(&format!(
                    "murphy {command} corpus/paxos.md --property Agreement {budget} --json -"
                ))
                .exits(3)
                .json();
            assert_eq!(
                (statuses(&report), &report["status"]),
                (vec!["unknown"], &json!("unknown")),
                "{budget}"
            );
            assert_eq!(report["certificates"], json!([]));
        }
    }
    let search = "murphy search corpus/voting.md --max-points 2 --max-stages 1";
    sandbox
        .run(&format!("{search} --max-frames 7"))
        .exits(3)
        .says("UNKNOWN  Agreement: the limit of 7 frames");
    sandbox.run(&format!("{search} --max-frames 8")).exits(0);
    let report =
        sandbox.run(&format!("{search} --max-frames 7 --drop Correct --json -")).exits(3).json();
    assert_eq!(statuses(&report), ["counterexample", "unknown", "unknown"]);

    let points: Vec<String> = (0..13).map(|point| format!("p{point}")).collect();
    let frame = format!(
        "points {}\nquorums {{{}}}\nvalues u\nstages 1",
        points.join(" "),
        points.join("} {")
    );
    sandbox.write("wide.md", fenced(&format!("{frame}\nproperty G: t")));
    let report = sandbox.run("murphy check wide.md --json -").exits(3).json();
    assert_eq!(keys(&report["scope"]), "points quorum_generators stages time values claim");
}

#[test]
fn the_limit_on_contexts_reaches_the_checker_and_replay() {
    let sandbox = Sandbox::new();
    sandbox.write("mu.md", fenced("points a\nvalues u\nquorums {a}\nstages 9\nproperty G: T(μX. ¬yesterday(X))\nproperty H: t"));
    assert_eq!(
        statuses(&sandbox.run("murphy check mu.md --json -").exits(3).json()),
        ["unknown", "holds"]
    );
    sandbox.run("murphy check mu.md --max-mu-contexts 9 --countermodels found").exits(1);
    sandbox.run("murphy replay mu.md found/01-G.json").exits(3);
    sandbox.run("murphy replay mu.md found/01-G.json --max-mu-contexts 9").exits(0);

    // An undecided frame does not stop the search, but leaves the countermodel not known to be least.
    sandbox.write("late.md", fenced("property G: (μX. ¬yesterday(X) ∨ t) ∧ ∀v. ∀w. v = w"));
    let search = sandbox
        .run("murphy search late.md --max-mu-contexts 1 --out late")
        .exits(1)
        .says("the first known");
    assert!(!search.stdout.contains("minimal"));
    sandbox.run("murphy-check late --expect minimal").exits(1);
}

#[test]
fn bad_arguments_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.md", fenced("axiom A:\n  t => t"));
    for (arguments, message) in [
        ("list bad.md", "bad.md:3:5: `=>`"),
        ("check missing.md", "missing.md"),
        ("check corpus/choices.md", "missing `points`, `values`, `stages`, `quorums`"),
        ("check corpus/voting.md --property Correct", "unknown property `Correct`"),
        ("check corpus/voting.md --drop Agreement", "no axiom \"Agreement\""),
        (
            "check corpus/voting.md --replace Correct=t --drop Correct",
            "no axiom \"Correct\" to replace",
        ),
        ("check corpus/voting.md --replace Correct", "AXIOM=FORMULA"),
        ("check corpus/voting.md --replace 'Correct=t & x'", "replacement of Correct:1:5"),
        ("check corpus/voting.md --set N=1", "for models"),
        ("check corpus/counter.mph --drop A", "this is no theory"),
        ("check corpus/voting.md --max-nodes 0", "--max-nodes"),
        ("check corpus/voting.md --timeout inf", "--timeout"),
        ("check corpus/voting.md --solver z3", "--solver"),
        ("search corpus/bracha.md --max-values 1", "below the 2"),
        ("search corpus/bracha.md --max-points 0", "--max-points"),
        ("replay corpus/voting.md", "needs a countermodel"),
        ("replay corpus/voting.md corpus/voting.md", "not JSON"),
    ] {
        sandbox.run(&format!("murphy {arguments}")).exits(2).says(message);
    }
}

#[test]
fn a_replacement_may_use_macros_and_is_part_of_the_claim() {
    let sandbox = Sandbox::new();
    let replace = "--replace 'BrCorrect = quorum(correctReady) & red = red'";
    sandbox
        .run(&format!(
            "murphy check corpus/bracha.md {replace} --property BrConsistency --countermodels found"
        ))
        .exits(1);
    sandbox
        .run("murphy-check murphy-out")
        .exits(0)
        .says("replaced: BrCorrect = quorum(correctReady) & red = red");
    sandbox
        .run(&format!("murphy replay corpus/bracha.md found/01-BrConsistency.json {replace}"))
        .exits(0);
    sandbox
        .run("murphy replay corpus/bracha.md found/01-BrConsistency.json")
        .exits(2)
        .says("BrCorrect is not valid");
}

#[test]
fn the_verdict_is_the_checkers() {
    let sandbox = Sandbox::new();
    for command in ["check corpus/voting.md", "search corpus/voting.md", "demo --search-only"] {
        for checker in ["/bin/true", "/bin/false"] {
            assert_eq!(
                sandbox.run(&format!("murphy {command} --checker {checker}")).exits(4).stdout,
                ""
            );
        }
    }
}

#[test]
fn list_takes_templates_any_file_name_and_either_notation() {
    let sandbox = Sandbox::new();
    sandbox
        .run("murphy list corpus/choices.md --notation unicode")
        .exits(0)
        .says("property AtMostOne: ∃⁰¹v. chosen(v)");
    sandbox
        .run("murphy list corpus/bracha.md --notation ascii")
        .exits(0)
        .says("(forall v. TF(echo(v))) | (forall v. B(echo(v)))");
    sandbox.write("voting.txt", corpus("voting"));
    sandbox.run("murphy list voting.txt").exits(0).says("theory Voting");
    let ran =
        Ran::of(sandbox.command("murphy list corpus/voting.md").env("LC_ALL", "C.ISO-8859-1"));
    assert!(!ran.exits(0).says("theory Voting").stdout.is_ascii());
}

#[test]
fn replay_believes_nothing_in_a_witness() {
    let theory = Theory::parse(&fenced("points a c\nvalues u v\nstages 1\nquorums {c}\npredicate P/1\naxiom A: T(P(u))\nproperty G: ◇P(v)\nproperty H: t")).unwrap();
    let report = theory::check(&theory, &Options::default()).unwrap();
    let found = report.properties()[0].countermodel().unwrap();
    assert_eq!(
        (found.failure(), found.truth("P", 0, "c", &["v"])),
        ((0, "a", vec!["c"]), Some(Truth::False))
    );
    let replay = |pointer: &str, value: Value| {
        let mut witness: Value = serde_json::from_str(&found.to_json()).unwrap();
        *witness.pointer_mut(pointer).unwrap() = value;
        theory::replay(&theory, &witness.to_string(), &Options::default())
    };
    for ignored in ["/theory", "/scope/claim", "/axiom_values", "/replayed"] {
        assert_eq!(replay(ignored, json!(false)).as_ref(), Ok(found));
    }
    assert_eq!(replay("/scope/quorums", json!([["c", "a"], ["c"]])).as_ref(), Ok(found));
    let cells = found.to_json().parse::<Value>().unwrap()["valuation"].as_array().unwrap().clone();
    let stranger = json!({"predicate": "P", "time": 1, "point": "a", "args": ["u"], "value": "t"});
    for (pointer, value, because) in [
        ("", json!([]), "schema"),
        ("/schema", json!("muql-report-v1"), "schema"),
        ("/scope/points", json!(["c", "a"]), "scope.points"),
        ("/scope/values", json!(["v", "u"]), "scope.values"),
        ("/scope/stages", json!(1.0), "scope.stages"),
        ("/scope/time", json!("stutter"), "scope.time"),
        ("/scope/quorums", json!([["c"], ["c"], ["a", "c"]]), "scope.quorums"),
        ("/property", json!("A"), "unknown"),
        ("/property", json!("H"), "is not f"),
        ("/failure/time", json!(1), "context"),
        ("/failure/time", json!(false), "context"),
        ("/failure/quorum", json!("c"), "context"),
        ("/failure/quorum", json!(["a"]), "context"),
        ("/failure/value", json!("b"), "value"),
        ("/valuation", json!(cells[1..]), "P(u) at stage 0, point a is missing"),
        ("/valuation", json!([&cells[..], &cells[..1]].concat()), "duplicate"),
        ("/valuation", json!([&cells[..], &[stranger]].concat()), "no cell"),
        ("/valuation/0/time", json!(0.0), "integer"),
        ("/valuation/0/args", json!("u"), "array"),
        ("/valuation/0/value", json!("b"), "axiom A is not valid"),
        ("/valuation/3/value", json!("b"), "is not f"),
    ] {
        let error = replay(pointer, value).unwrap_err();
        assert!(
            matches!(&error, murphy::Error::Invalid(why) if why.contains(because)),
            "{pointer}: {error}"
        );
    }
}

#[test]
fn the_library_gives_the_programs_certificates() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy check corpus/basics.md").exits(1);
    let (theory, mut options) =
        (Theory::load(sandbox.path("corpus/basics.md")).unwrap(), Options::default());
    let (report, written) =
        (theory::check(&theory, &options).unwrap(), files(&sandbox, "murphy-out"));
    assert_eq!(report.certificates().filter(|(name, bytes)| written[*name] == *bytes).count(), 12);
    options.timeout = std::time::Duration::ZERO;
    assert_eq!(theory::check(&theory, &options).unwrap().status(), Status::Unknown);
    let found = report.properties()[1].countermodel().unwrap();
    assert!(theory::witness_theory(&Theory::parse(&corpus("voting")).unwrap(), found).is_err());
}

#[test]
fn a_search_gives_the_same_bytes_at_any_jobs_and_after_resuming() {
    let sandbox = Sandbox::new();
    let search = "murphy search corpus/bracha.md --drop BrReady!! --max-points 4 --max-quorums 5 --max-stages 1";
    let first = sandbox.run(&format!("{search} --jobs 1 --out one --json -")).exits(1).json();
    let second = sandbox.run(&format!("{search} --jobs 5 --out five --json -")).exits(1).json();
    assert_eq!(
        [&first["properties"], &first["stats"]["decisions"]],
        [&second["properties"], &second["stats"]["decisions"]]
    );
    assert!(files(&sandbox, "one") == files(&sandbox, "five"));

    sandbox.run(&format!("{search} --max-frames 3 --out resumed")).exits(3).says("journal");
    sandbox
        .run(&format!("{search} --max-frames 10 --out resumed"))
        .exits(3)
        .says("3 frames re-verified");
    let other =
        sandbox.run("murphy search corpus/bracha.md --max-frames 1 --out resumed --retry").exits(3);
    assert!(!other.stdout.contains("Resumed"));
    sandbox.run(&format!("{search} --out resumed")).exits(1).says("10 frames re-verified");
    let mut resumed = files(&sandbox, "resumed");
    assert_eq!(resumed.extract_if(.., |name, _| name.ends_with(".journal")).count(), 1);
    assert!(files(&sandbox, "one").iter().all(|(name, bytes)| resumed[name] == *bytes));
}

#[test]
fn a_journal_is_verified_before_it_is_used() {
    let sandbox = Sandbox::new();
    let search = "murphy search corpus/choices.md --max-points 1 --max-stages 1";
    sandbox.run(&format!("{search} --out clean")).exits(1);
    let class = Some(Class { points: 1, values: 2, stages: 1, quorums: 8 });
    let question = TheoryQuestion {
        source: corpus("choices"),
        property: Some("AtMostOne".into()),
        class,
        ..Default::default()
    };
    let mut journal = Journal::fresh(&sandbox.path("forged"), Question::Theory(question).id());
    // A frame, a query, decisions, a kind and the evidence: two false models, and a false proof.
    for record in [&[0, 0, 0, 0, 2, 0, 1][..], &[0, 1, 0, 0, 2, 0, 2], &[1, 1, 0, 1, 1, 0], &[0xff]]
    {
        journal.append(record).unwrap();
    }
    drop(journal);
    let forged = files(&sandbox, "forged");
    // A copy, since a child of another test may still share the lock on the original.
    forged.iter().for_each(|(name, bytes)| sandbox.write(&format!("out/{name}"), bytes));
    assert!(!sandbox.run(&format!("{search} --out out")).exits(1).stdout.contains("Resumed"));
    assert!(files(&sandbox, "out") == files(&sandbox, "clean"));
}
