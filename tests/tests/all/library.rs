//! `murphy::model` and `murphy::formula`, through their documented items alone.

use std::time::Duration;

use murphy::Error;
use murphy::formula::{self, Format, Formula};
use murphy::model::{self, Count, Engine, Model, Network, Options, Report, Status, Warning};
use murphy_checker::{Limits, verify};

use crate::support::{Sandbox, repository};

const COUNTER: &str = r#"protocol "Counter";
const LIMIT = 3;
const GOAL = 3;
reliable node Clock {
    volatile ticks: int = 0;
    action Tick when ticks < 3 { ticks += 1; }
}
invariant Small: Clock.ticks <= LIMIT;
reachable Late: Clock.ticks == GOAL;
"#;
/// Every clause over two variables, which takes a lemma to refute.
const SQUARE: &str = "p cnf 2 4\n1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n";

fn check(model: &Model) -> Report {
    model::check(model, &Options::default()).unwrap()
}

fn only(properties: &[&str]) -> Options {
    let mut options = Options::default();
    options.properties = Some(properties.iter().map(|name| name.to_string()).collect());
    options
}

/// The checker's own word on each certificate.
fn words<'a>(certificates: impl Iterator<Item = (&'a str, &'a [u8])>) -> Vec<&'static str> {
    certificates.map(|(_, bytes)| verify(bytes, &Limits::default()).unwrap()[0].word()).collect()
}

#[test]
fn a_safe_model_comes_with_its_proof_and_its_witnesses() {
    let report = check(&Model::new(COUNTER));
    assert_eq!((report.status(), report.reason()), (Status::Safe, None));
    assert!(report.counterexample().is_none() && report.warnings().is_empty());
    assert_eq!(report.safety().properties(), ["Small"]);
    let [late] = report.reachable() else { panic!("there is one `reachable`") };
    assert_eq!((late.status(), late.properties()), (Status::Reachable, &["Late".to_owned()][..]));
    assert_eq!(late.timeline().unwrap().events().len(), 3);
    assert_eq!(words(report.certificates()), ["safe", "reachable"]);
}

#[test]
fn a_counterexample_tells_what_each_event_changed() {
    let report = check(Model::new(COUNTER).set("LIMIT", 7).set("LIMIT", "0 + 1"));
    let safety = report.safety();
    assert_eq!(report.status(), Status::Counterexample);
    assert_eq!(safety.violated(), ["Small"]);
    assert_eq!((safety.is_minimal(), safety.proved_depth()), (true, Some(1)));
    assert!(report.reachable().is_empty());
    let [_, last] = report.counterexample().unwrap().events() else { panic!("it has two events") };
    assert_eq!((last.kind(), last.node()), ("act", Some("Clock")));
    let change = &last.changes()[0];
    assert_eq!(change.place, "Clock.ticks");
    assert_eq!((change.before.as_deref(), change.after.as_deref()), (Some("1"), Some("2")));
    assert_eq!(words(report.certificates()), ["counterexample", "no-shorter-timeline"]);
}

#[test]
fn a_failed_step_is_a_counterexample_whatever_is_selected() {
    let model = Model::new(&COUNTER.replace("ticks += 1;", "ticks += 1; assert ticks < 2;"));
    let report = model::check(&model, &only(&[])).unwrap();
    assert_eq!(report.safety().violated(), ["NoFailure"]);
    assert!(report.safety().properties().is_empty());
    assert!(report.counterexample().unwrap().failure().is_some());
}

#[test]
fn bounds_and_the_selection_change_the_claim() {
    let mut model = Model::new(COUNTER);
    let whole = check(&model);
    model.bound("events", 2);
    let bounded = check(&model);
    assert_eq!((bounded.status(), bounded.safety().status()), (Status::Unreachable, Status::Safe));
    assert_ne!(bounded.safety().claim(), whole.safety().claim());
    assert_eq!(model::check(&model, &only(&["Small"])).unwrap().status(), Status::Safe);
    assert_eq!(model::count(&model, &Options::default()), Ok(Count::States(3_u8.into())));
}

#[test]
fn a_settled_property_that_is_never_tested_gets_a_warning() {
    let model = Model::new(
        r#"protocol "Restless";
           message Ping;
           reliable node Echo { on start { send Ping to Echo; } on Ping { send Ping to Echo; } }
           settled Nonsense: false;"#,
    );
    let report = check(&model);
    assert_eq!(
        (report.status(), report.warnings()),
        (Status::Safe, &[Warning::NothingSettles][..])
    );
}

#[test]
fn the_library_and_the_program_give_the_same_certificates_and_timelines() {
    let sandbox = Sandbox::new();
    let mut model = Model::load(repository("corpus/lost_decision.mph")).unwrap();
    model.set("FIXED", false).set("PARTICIPANTS", 2).network(Network::Fifo);
    let report = check(&model);
    sandbox.write("m.mph", model.source());
    let flags = "--set FIXED=false --set PARTICIPANTS=2 --network fifo";
    sandbox.run(&format!("murphy check m.mph {flags}")).exits(1);
    assert_eq!(report.certificates().count(), 2);
    for (name, bytes) in report.certificates() {
        assert!(std::fs::read(sandbox.path("murphy-out").join(name)).unwrap() == bytes, "{name}");
    }
    sandbox.write("timeline.txt", report.counterexample().unwrap().to_string());
    sandbox.run(&format!("murphy replay m.mph timeline.txt {flags}")).exits(1);
}

#[test]
fn a_limit_is_inconclusive_and_says_why() {
    let endless = Model::new(&COUNTER.replace(" when ticks < 3", "").replace("<= LIMIT", ">= 0"));
    let mut options = Options::default();
    options.engine = Engine::Bfs;
    options.timeout = Some(Duration::from_millis(50));
    let report = model::check(&endless, &options).unwrap();
    assert_eq!(report.status(), Status::Inconclusive);
    assert_eq!(report.reason(), Some("the time limit was reached"));
    assert!(matches!(model::count(&endless, &options), Err(Error::Stopped(_))));
}

#[test]
fn mistakes_are_invalid_and_have_their_places() {
    let mut no_jobs = Options::default();
    no_jobs.jobs = 0;
    for options in [no_jobs, only(&["Smal"])] {
        assert!(matches!(model::check(&Model::new(COUNTER), &options), Err(Error::Invalid(_))));
    }
    assert!(matches!(Model::load(repository("corpus/absent.mph")), Err(Error::Invalid(_))));

    let misspelt = Model::new(&COUNTER.replace("<= LIMIT", "<= LIMT").replace('\n', "\r\n"));
    let errors = misspelt.validate().unwrap_err();
    let [error] = errors.as_slice() else { panic!("{errors}") };
    assert_eq!((error.file(), error.line(), error.column()), ("model", 8, 33));
    let refusal = model::check(&misspelt, &Options::default()).unwrap_err();
    assert_eq!(refusal, Error::Invalid(errors.to_string()));

    let errors = Model::new(COUNTER).set("LIMT", 1).validate().unwrap_err();
    assert!(errors.as_slice()[0].message().contains("did you mean `LIMIT`"), "{errors}");
    assert!(Model::new("protocol \"a\u{202e}\";").validate().is_err());
}

#[test]
fn a_small_stack_is_enough_and_results_cross_threads() {
    let deep = format!("{}LIMIT{}", "(0 + ".repeat(30), ")".repeat(30));
    let mut model = Model::new(&COUNTER.replace("<= LIMIT", &format!("<= {deep}")));
    model.set("LIMIT", 1);
    let work = move || {
        model.validate().unwrap();
        let formula = Formula::parse(SQUARE).unwrap();
        (check(&model), formula::check(&formula, &formula::Options::default()).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap();
    let (on_model, on_formula) = thread.join().unwrap();
    assert_eq!(on_model.status(), Status::Counterexample);
    assert_eq!(on_formula.status(), formula::Status::Unsatisfiable);
}

#[test]
fn a_formula_is_solved_either_way() {
    let solve = |text: &str| formula::check(&Formula::parse(text).unwrap(), &Default::default());
    let satisfied = solve("p cnf 9 2\n9 0\n-9 -4 0\n").unwrap();
    assert_eq!(satisfied.assignment(), Some(&[-4, 9][..]));
    assert_eq!(words(satisfied.certificates()), ["satisfiable"]);
    let refuted = solve(SQUARE).unwrap();
    assert_eq!((refuted.status(), refuted.assignment()), (formula::Status::Unsatisfiable, None));
    assert_eq!(words(refuted.certificates()), ["unsatisfiable"]);
    assert!(matches!(Formula::parse("p cnf 1 2\n1 0\n"), Err(Error::Invalid(_))));
}

#[test]
fn a_proof_is_imported_or_rejected() {
    let sandbox = Sandbox::new();
    let square = Formula::parse(SQUARE).unwrap();
    let import = |proof: &str, options: &formula::Options| {
        sandbox.write("proof", proof);
        formula::import(&square, sandbox.path("proof"), options)
    };
    let mut options = formula::Options::default();
    let lrat = import("5 2 0 1 2 0\n6 0 5 3 4 0\n", &options).unwrap();
    assert_eq!(
        (lrat.format(), words(lrat.certificates())),
        (Some(Format::Lrat), vec!["unsatisfiable"])
    );
    for wrong in ["5 2 0 1 3 0\n6 0 5 3 4 0\n", "s SATISFIABLE\nv 1 2 0\n"] {
        let report = import(wrong, &options).unwrap();
        assert_eq!(
            (report.status(), report.certificates().count()),
            (formula::Status::Rejected, 0)
        );
        assert!(report.reason().is_some());
    }

    assert!(matches!(import("2 0\n0\n", &options), Err(Error::Invalid(_))));
    options.program = Some(env!("CARGO_BIN_EXE_test-murphy").into());
    let drat = import("2 0\n0\n", &options).unwrap();
    assert_eq!(
        (drat.format(), words(drat.certificates())),
        (Some(Format::Drat), vec!["unsatisfiable"])
    );
    assert_eq!(import("0\n", &options).unwrap().status(), formula::Status::Rejected);
}
