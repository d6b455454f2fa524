//! What a set of true verdicts may be taken to say.

use murphy_formats::manifest::Answer::{self, *};

use super::*;
use crate::claims::scope::Topic;

/// A verdict on the question `claim`, about the source `s`.
fn line(claim: &str, answer: Answer) -> Line {
    let verdict = Verdict {
        claim: claim.into(),
        source: "s".into(),
        answer,
        scope: Scope::default(),
        minimal: false,
    };
    Line { file: claim.into(), reports: None, result: Ok(verdict) }
}

/// The report on these lines, with these arguments and `--model` if a source is given.
fn judge(mut lines: Vec<Line>, arguments: &str, model: Option<&str>) -> String {
    let mut options =
        options::parse(arguments.split_whitespace().map(Into::into).collect()).unwrap();
    derive_minimal(lines.iter_mut().filter_map(|line| line.result.as_mut().ok()).collect());
    options.model = model.map(String::from);
    gate::apply(&mut lines, &options);
    render::text(&lines, false)
}

fn passes(verdicts: &[(&str, Answer)], arguments: &str) -> bool {
    let lines = verdicts.iter().map(|&(claim, answer)| line(claim, answer)).collect();
    judge(lines, arguments, None).lines().last().unwrap().starts_with("OK")
}

#[test]
fn only_a_whole_pass_is_taken_for_safe() {
    let safe = |verdicts: &[(&str, Answer)]| passes(verdicts, "--expect safe");
    assert!(safe(&[("a", Safe), ("b", Safe), ("r", Reachable(3))]));
    assert!(safe(&[("a", Safe), ("a", NoneShorter(4))]));
    assert!(!safe(&[("a", NoneShorter(u64::MAX))]));
    assert!(!safe(&[("r", Reachable(3))]));
    for other in [Unreachable, Counterexample(2), NoneShorter(4), Inconsistent, Countermodel(0)] {
        assert!(!safe(&[("a", Safe), ("b", other)]), "{other}");
    }
    assert!(!judge(vec![line("a", NoneShorter(9))], "", None).contains("safe"));
}

#[test]
fn a_theory_holds_only_if_nothing_fails_or_is_undecided() {
    assert!(passes(&[("a", Holds), ("b", Holds), ("c", Consistent)], "--expect holds"));
    assert!(!passes(&[("c", Consistent)], "--expect holds"));
    for other in [Countermodel(1), NoEarlierFrame(5), Inconsistent] {
        assert!(!passes(&[("a", Holds), ("b", other)], "--expect holds"), "{other}");
    }
    assert!(passes(&[("a", Holds), ("b", Countermodel(1))], "--expect countermodel"));
}

#[test]
fn minimal_needs_the_same_question_and_the_same_number() {
    let minimal = |verdicts: &[(&str, Answer)]| passes(verdicts, "--expect minimal");
    assert!(minimal(&[("a", Counterexample(7)), ("a", NoneShorter(7))]));
    assert!(minimal(&[("a", Countermodel(3)), ("a", NoEarlierFrame(3))]));
    assert!(minimal(&[("a", Counterexample(0))]) && minimal(&[("a", Countermodel(0))]));
    assert!(!minimal(&[("a", Counterexample(7))]) && !minimal(&[("a", NoneShorter(7))]));
    assert!(!minimal(&[("a", Counterexample(7)), ("a", NoneShorter(6))]));
    assert!(!minimal(&[("a", Countermodel(3)), ("a", NoEarlierFrame(2))]));
    let lines = vec![line("a", Counterexample(7)), line("b", NoneShorter(7))];
    assert!(!judge(lines, "", None).contains("minimal"));
}

#[test]
fn a_tolerated_witness_does_not_answer_for_the_claim() {
    let verdicts = [("a", Safe), ("r", Reachable(1))];
    assert!(passes(&verdicts, "--claim a --expect safe"));
    assert!(!passes(&verdicts, "--claim a --expect reachable"));
    assert!(!passes(&verdicts, "--claim r --expect safe"));
    assert!(!passes(&verdicts[1..], "--claim a"));
}

#[test]
fn a_model_must_be_the_same_and_unaltered() {
    let altered = || {
        let mut line = line("a", Safe);
        let scope = &mut line.result.as_mut().unwrap().scope;
        scope.altered = true;
        scope.add_one(Topic::Overrides, "N=1\nOK: 9\x1b");
        vec![line]
    };
    assert!(judge(vec![line("a", Safe)], "", Some("s")).ends_with("OK: 1 accepted, 0 not\n"));
    assert!(judge(vec![line("a", Safe)], "", Some("t")).contains("another source"));
    assert!(judge(altered(), "", Some("s")).starts_with("REJECTED"));
    let report = judge(altered(), "", None);
    assert!(report.lines().next().unwrap().contains("with overrides or omissions"));
    assert!(report.contains("\n  overrides: N=1\\nOK: 9\\u{1b}\n"), "{report}");
}

#[test]
fn a_theory_matches_its_model_only_with_every_property_decided() {
    let about = |property: &str, other: &str, answer: Answer, class: &[&str]| {
        let mut line = line(property, answer);
        let scope = &mut line.result.as_mut().unwrap().scope;
        scope.add_one(Topic::Property, property);
        scope.add_one(Topic::OtherProperties, other);
        scope.add(Topic::Class, class);
        line
    };
    let both = |second: Answer, class: &[&str]| {
        vec![about("p", "q", Holds, class), about("q", "p", second, class)]
    };
    let passes = |lines, arguments| judge(lines, arguments, Some("s")).contains("\nOK: ");
    assert!(passes(both(Holds, &[]), "--expect holds"));
    assert!(passes(both(Countermodel(0), &[]), ""));
    assert!(!passes(both(NoEarlierFrame(2), &[]), ""));
    assert!(!passes(vec![about("p", "q", Holds, &[])], "--expect holds"));
    assert!(!passes(both(Holds, &["points <= 1"]), "--expect holds"));
    assert!(passes(both(Holds, &["points <= 1"]), "--expect holds --claim p --claim q"));
}

#[test]
fn a_flag_without_a_value_refuses_one() {
    for argument in ["--brief=no", "-q=0", "--help=x", "--version=1", "--=a.wcert"] {
        let refusal = options::parse(vec![argument.into()]).err();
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
    let (cnf, limits) = ("p cnf 1 2\n1 0\n-1 0\n", Limits::default());
    let long = |start: &str| format!("{start}{}", " ".repeat(100_000));
    for result in [
        formula::check_files(Broken, io::empty(), &limits),
        formula::check_files(cnf.as_bytes(), Broken, &limits),
        formula::check_files(long(cnf).as_bytes().chain(Broken), io::empty(), &limits),
        formula::check_files(cnf.as_bytes(), long("3 0").as_bytes().chain(Broken), &limits),
    ] {
        assert_eq!(render::status(&result.unwrap_err()), (2, "error"));
    }
}
