//! What is printed, and the status that a run ends with.

use std::io::{self, Read as _};

use murphy_formats::manifest::{Answer, AnswerKind};
use murphy_formats::{Error, Result};

use super::report::{Line, Report, Status};
use super::{Fatal, options, render};
use crate::claims::scope::{Scope, Topic};
use crate::{Demands, Expectation, Limits, Verdict};

fn report(results: impl IntoIterator<Item = Result<Verdict>>, demands: &Demands) -> Report {
    let line = |result| Line { file: "a.wcert".into(), reports: None, result };
    Report::new(results.into_iter().map(line).collect(), demands)
}

fn answering(answer: Answer) -> Result<Verdict> {
    Ok(Verdict::assumed(answer.word(), "source", answer, Scope::default()))
}

#[test]
fn text_from_a_certificate_cannot_forge_a_line() {
    let mut scope = Scope::new(true);
    scope.add_one(Topic::Overrides, "N=1\nOK: \"9\x1b");
    let report =
        report([Ok(Verdict::assumed("a", "source", Answer::Safe, scope))], &Demands::new());

    let text = render::text(&report, false);
    assert!(text.lines().next().unwrap().contains("with overrides or omissions"));
    assert!(text.contains("\n  overrides: N=1\\nOK: \"9\\u{1b}\n"), "{text}");
    let json = render::json(&report);
    assert!(json.contains(r#"{"overrides": ["N=1\u000aOK: \u00229\u001b"]}"#), "{json}");
}

#[test]
fn an_objection_rejects_the_line_of_its_verdict() {
    let limit = Err(Error::Limit("too much".into()));
    let results = [limit, answering(Answer::Safe), answering(Answer::Unreachable)];
    let report = report(results, &Demands::new().expect(AnswerKind::Safe));
    let statuses: Vec<Status> = report.lines.iter().map(Line::status).collect();
    assert_eq!(statuses, [Status::Limit, Status::Accepted, Status::Rejected]);
    assert_eq!(report.status().exit_code(), 1);
}

#[test]
fn a_verdict_whose_partner_reached_a_limit_is_not_rejected() {
    let mut scope = Scope::new(false);
    scope.add_one(Topic::OtherProperties, "Second");
    let holds = Ok(Verdict::assumed("a", "source", Answer::Holds, scope));
    let cases = [
        (answering(Answer::Counterexample(3)), Demands::new().expect(Expectation::Minimal)),
        (holds, Demands::new().source("source")),
    ];
    for (result, demands) in cases {
        assert_eq!(report([result.clone()], &demands).status(), Status::Rejected);
        let limit = Err(Error::Limit("too much".into()));
        assert_eq!(report([result, limit], &demands).status(), Status::Limit);
    }
}

#[cfg(feature = "models")]
#[test]
fn a_limit_in_comparing_configurations_is_no_rejection() {
    let source = "protocol \"p\"; const N = 1 + 1; node A {}\n";
    let mut scope = Scope::new(false);
    scope.overrides.constants.insert("N".into(), "2".into());
    let safe = || Ok(Verdict::assumed("a", source, Answer::Safe, scope.clone()));
    let demands = Demands::new().source(source);
    assert_eq!(report([safe()], &demands).status(), Status::Accepted);
    let hurried = demands.limits(&Limits { steps: 0, ..Limits::default() });
    assert_eq!(report([safe()], &hurried).status(), Status::Limit);
}

#[test]
fn a_logic_that_is_left_out_is_neither_a_pass_nor_a_rejection() {
    let results = [Err(Error::Unsupported("left out".into())), answering(Answer::Reachable(1))];
    let report = report(results, &Demands::new().expect(AnswerKind::Safe));
    assert_eq!(report.status().exit_code(), 2);
}

#[test]
fn a_flag_without_a_value_refuses_one() {
    for argument in ["--brief=no", "-q=0", "--help=x", "--version=1", "--=a.wcert"] {
        let refusal = options::parse(vec![argument.into()]).err().map(|Fatal(why)| why);
        assert_eq!(refusal, Some(format!("unknown option {argument}; see --help")));
    }
}

#[test]
fn a_failure_to_read_says_nothing_against_a_proof() {
    struct Broken;
    impl io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("broken"))
        }
    }
    let cnf = "p cnf 1 2\n1 0\n-1 0\n";
    let limits = Limits::default();
    let long = |start: &str| format!("{start}{}", " ".repeat(100_000));
    for result in [
        Verdict::of_refutation(Broken, io::empty(), &limits),
        Verdict::of_refutation(cnf.as_bytes(), Broken, &limits),
        Verdict::of_refutation(long(cnf).as_bytes().chain(Broken), io::empty(), &limits),
        Verdict::of_refutation(cnf.as_bytes(), long("3 0").as_bytes().chain(Broken), &limits),
    ] {
        assert_eq!(report([result], &Demands::new()).status(), Status::Error);
    }
}
