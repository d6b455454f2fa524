//! What a set of true verdicts may be taken to say.

use murphy_formats::manifest::Answer::{
    Consistent, Counterexample, Countermodel, Holds, Inconsistent, NoEarlierFrame, NoneShorter,
    Reachable, Safe, Satisfiable, Unreachable,
};
use murphy_formats::manifest::{Answer, AnswerKind};

use super::{Demands, Expectation, Reason};
use crate::claims::scope::{Scope, Topic};
use crate::verdict::{Verdict, mark_minimal};

const SOURCE: &str = "the source\n";

fn verdict(claim: &str, answer: Answer, facts: &[(Topic, &str)]) -> Verdict {
    let mut scope = Scope::new(false);
    for &(topic, item) in facts {
        scope.add_one(topic, item);
    }
    Verdict::assumed(claim, SOURCE, answer, scope)
}

/// Verdicts with these claim ids and answers, as if they were verified together.
fn verdicts(answers: &[(&str, Answer)]) -> Vec<Verdict> {
    let mut all: Vec<Verdict> =
        answers.iter().map(|&(id, answer)| verdict(id, answer, &[])).collect();
    mark_minimal(&mut all);
    all
}

fn expect(expectation: impl Into<Expectation>) -> Demands {
    Demands::new().expect(expectation)
}

fn passes(demands: &Demands, answers: &[(&str, Answer)]) -> bool {
    demands.check(&verdicts(answers)).is_ok()
}

fn reason(demands: &Demands, verdicts: &[Verdict]) -> Option<Reason> {
    demands.check(verdicts).err().map(|objection| objection.reason().clone())
}

#[test]
fn only_a_whole_pass_is_taken_for_safe() {
    let safe = expect(AnswerKind::Safe);
    assert!(passes(&safe, &[("a", Safe), ("b", Safe), ("r", Reachable(3))]));
    assert!(passes(&safe, &[("a", Safe), ("a", NoneShorter(4))]));
    assert!(!passes(&safe, &[("a", NoneShorter(u64::MAX))]));
    assert!(!passes(&safe, &[("r", Reachable(3))]));
    for other in [Unreachable, Counterexample(2), NoneShorter(4), Inconsistent, Countermodel(0)] {
        assert!(!passes(&safe, &[("a", Safe), ("b", other)]), "{other}");
    }
    assert!(!verdict("a", NoneShorter(9), &[]).to_string().contains("safe"));
}

#[test]
fn a_theory_holds_only_if_nothing_fails_or_is_undecided() {
    let holds = expect(AnswerKind::Holds);
    assert!(passes(&holds, &[("a", Holds), ("b", Holds), ("c", Consistent)]));
    assert!(!passes(&holds, &[("c", Consistent)]));
    for other in [Countermodel(1), NoEarlierFrame(5), Inconsistent] {
        assert!(!passes(&holds, &[("a", Holds), ("b", other)]), "{other}");
    }
    assert!(passes(&expect(AnswerKind::Countermodel), &[("a", Holds), ("b", Countermodel(1))]));
}

#[test]
fn an_answer_about_a_formula_tolerates_only_its_like() {
    let satisfiable = expect(AnswerKind::Satisfiable);
    assert!(passes(&satisfiable, &[("a", Satisfiable), ("b", Satisfiable)]));
    assert!(!passes(&satisfiable, &[("a", Satisfiable), ("b", Reachable(1))]));
}

#[test]
fn minimal_needs_the_same_question_and_the_same_number() {
    let minimal = expect(Expectation::Minimal);
    assert!(passes(&minimal, &[("a", Counterexample(7)), ("a", NoneShorter(7))]));
    assert!(passes(&minimal, &[("a", Countermodel(3)), ("a", NoEarlierFrame(3))]));
    assert!(passes(&minimal, &[("a", Counterexample(0))]));
    assert!(passes(&minimal, &[("a", Countermodel(0))]));
    assert!(!passes(&minimal, &[("a", Counterexample(7))]));
    assert!(!passes(&minimal, &[("a", NoneShorter(7))]));
    assert!(!passes(&minimal, &[("a", Counterexample(7)), ("a", NoneShorter(6))]));
    assert!(!passes(&minimal, &[("a", Countermodel(3)), ("a", NoEarlierFrame(2))]));
    assert!(!verdicts(&[("a", Counterexample(7)), ("b", NoneShorter(7))])[0].is_minimal());
}

#[test]
fn a_tolerated_witness_does_not_answer_for_the_claim() {
    let both = [("a", Safe), ("r", Reachable(1))];
    assert!(passes(&expect(AnswerKind::Safe).claim("A"), &both));
    assert!(!passes(&expect(AnswerKind::Reachable).claim("a"), &both));
    assert!(!passes(&expect(AnswerKind::Safe).claim("r"), &both));
    assert!(!passes(&Demands::new().claim("a"), &both[1..]));
}

#[test]
fn each_pinned_claim_has_an_expected_verdict() {
    let mixed = [("lost", Reachable(1)), ("split", Unreachable)];
    assert!(passes(&expect(AnswerKind::Unreachable).claim("split"), &mixed));
    assert!(!passes(&expect(AnswerKind::Unreachable).claim("split").claim("lost"), &mixed));
    let theory = [("p", Holds), ("q", Countermodel(0))];
    assert!(!passes(&expect(Expectation::Minimal).claim("p").claim("q"), &theory));

    assert!(passes(&expect(AnswerKind::Safe).claim("a"), &[("a", Safe), ("a", NoneShorter(2))]));
    let both = [("a", Safe), ("r", Reachable(1))];
    let pinned = expect(AnswerKind::Safe).claim("a").claim("r");
    assert!(!passes(&pinned, &both));
    assert!(passes(&pinned.expect(AnswerKind::Reachable), &both));
}

#[test]
fn a_verdict_without_a_claim_id_does_not_have_the_empty_one() {
    assert!(!passes(&Demands::new().claim(""), &[("", Answer::Unsatisfiable)]));
}

#[test]
fn what_needs_a_source_does_not_pass_without_one() {
    let safe = verdicts(&[("a", Safe)]);
    let none = Demands::new;
    for demands in [none().complete(), none().set("N", 1), none().network(crate::Network::Fifo)] {
        assert_eq!(reason(&demands, &safe), Some(Reason::NoSource));
    }
    assert_eq!(reason(&none().source(SOURCE).complete(), &[]), Some(Reason::NoVerdict));
}

#[test]
fn a_settled_state_stands_beside_a_pass_but_is_no_witness_of_a_reachable() {
    let both = [("a", Safe), ("s", Answer::Settles(2))];
    assert!(passes(&expect(AnswerKind::Safe).claim("a"), &both));
    assert!(!passes(&expect(AnswerKind::Reachable), &both));
}

#[test]
fn a_source_must_be_the_same_and_unaltered() {
    let safe = verdicts(&[("a", Safe)]);
    assert_eq!(reason(&Demands::new().source(SOURCE), &safe), None);
    assert_eq!(reason(&Demands::new().source("\u{feff}the source\r\n"), &safe), None);
    let Some(Reason::OtherSource { demanded, found }) = reason(&Demands::new().source("x"), &safe)
    else {
        panic!("another source passes");
    };
    assert_eq!(found, safe[0].source_hash());
    assert_ne!(demanded, found);

    let altered = [Verdict::assumed("a", SOURCE, Safe, Scope::new(true))];
    assert_eq!(reason(&Demands::new().source(SOURCE), &altered), Some(Reason::Altered));
    assert_eq!(reason(&Demands::new().claim("a"), &altered), None);
}

#[test]
fn a_later_demand_does_not_undo_an_earlier_one() {
    let safe = [("a", Safe)];
    assert!(!passes(&Demands::new().source("another").source(SOURCE), &safe));
    assert!(!passes(&expect(AnswerKind::Reachable).expect(AnswerKind::Safe), &safe));
    assert!(!passes(&Demands::new().claim("b").claim("a"), &safe));
}

#[test]
fn nothing_is_no_pass() {
    assert_eq!(reason(&Demands::new(), &[]), Some(Reason::NoVerdict));
    assert_eq!(reason(&Demands::new().source(SOURCE), &[]), Some(Reason::NoVerdict));
    let expected = Expectation::Minimal;
    assert_eq!(reason(&expect(expected), &[]), Some(Reason::MissingAnswer { expected }));
}

#[test]
fn a_theory_matches_its_source_only_with_every_property_decided() {
    let about = |property, other, answer| {
        verdict(property, answer, &[(Topic::Property, property), (Topic::OtherProperties, other)])
    };
    let with_q = |answer| [about("p", "q", Holds), about("q", "p", answer)];
    let source = Demands::new().source(SOURCE);
    let holds = source.clone().expect(AnswerKind::Holds);
    let undecided = Some(Reason::Undecided { property: "q".into() });
    assert_eq!(reason(&holds, &with_q(Holds)), None);
    assert_eq!(reason(&source, &with_q(Countermodel(0))), None);
    assert_eq!(reason(&source, &with_q(NoEarlierFrame(2))), undecided);
    assert_eq!(reason(&holds, &[about("p", "q", Holds)]), undecided);
}

#[test]
fn witnesses_are_demanded_of_a_model_only_if_they_are_expected() {
    let witness = |name, other| {
        verdict(name, Reachable(1), &[(Topic::Reached, name), (Topic::OtherProperties, other)])
    };
    let all = [
        verdict("a", Safe, &[(Topic::OtherProperties, "q")]),
        witness("p", "q"),
        witness("q", "p"),
    ];
    let safe = expect(AnswerKind::Safe).source(SOURCE);
    let reachable = expect(AnswerKind::Reachable).source(SOURCE);
    assert_eq!(reason(&safe, &all[..2]), None);
    assert_eq!(reason(&reachable, &all), None);
    assert_eq!(reason(&reachable, &all[1..2]), Some(Reason::Undecided { property: "q".into() }));
}

#[test]
fn only_a_claim_id_fixes_the_frames_of_a_search() {
    let search = [verdict("p", Holds, &[(Topic::Class, "points <= 1")])];
    let holds = expect(AnswerKind::Holds).source(SOURCE);
    assert_eq!(reason(&holds, &search), Some(Reason::FramesNotFixed));
    assert_eq!(reason(&holds.claim("p"), &search), None);
}

#[test]
fn an_objection_tells_which_verdict_it_is_to() {
    let all =
        verdicts(&[("a", Safe), ("b", Unreachable), ("r", Reachable(1)), ("c", NoneShorter(2))]);
    let positions = |demands: Demands, verdicts| -> Vec<Option<usize>> {
        demands.objections(verdicts).iter().map(|objection| objection.position()).collect()
    };
    assert_eq!(positions(expect(AnswerKind::Safe), &all), [Some(1), Some(3)]);
    assert_eq!(positions(expect(AnswerKind::Safe).claim("a"), &all[2..3]), [None, None]);
}

#[test]
fn every_expectation_is_parsed_from_its_word() {
    let answers = AnswerKind::ALL.iter().copied().map(Expectation::Answer);
    for expectation in answers.chain([Expectation::Minimal]) {
        assert_eq!(expectation.to_string().parse(), Ok(expectation));
    }
}
