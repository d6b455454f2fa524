//! Forging many certificates about one random model, and judging those that are accepted.

pub mod covers;

use std::collections::{BTreeMap, HashMap};

use murphy::certify::Draft;
use murphy::search::{Engine, SECOND};
use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::{Error, Limits};
use murphy_formats::manifest::{Answer, Digest, ModelQuestion, Question};
use murphy_formats::timeline;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::edits::{self, EDITS, Edit, MISENCODINGS};
use super::honest::{self, absence_draft};
use super::liar::{Liar, Lie, Tracking};
use super::oracle::{self, Fact};
use super::{Dice, questions, variants};

/// The forgeries that are made for each seed.
pub const FORGERIES: u64 = 250;
/// Of those, the ones that a liar builds, at most.
const LIES: u64 = 24;
/// Past this many states the oracle knows only the depths that it has finished.
const ORACLE_STATES: usize = 2_500;
/// Past this many states a liar claims only the depth that it has reached.
const LIAR_STATES: usize = 300;

/// What became of the forgeries of one kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// How many were made.
    pub made: u64,
    /// How many claimed something that brute force shows to be false.
    pub false_claims: u64,
    /// How many the checker accepted.
    pub accepted: u64,
}

/// The results over any number of seeds.
#[derive(Default)]
pub struct Campaign {
    /// By the kind of the last change that made them.
    pub tallies: BTreeMap<&'static str, Tally>,
    /// How many accepted claims were searched again with their `any_value` bounds raised.
    pub raised: u64,
    /// Each false claim or spoilt encoding that was accepted, and each panic.
    pub faults: Vec<String>,
    seed: u64,
    facts: HashMap<Digest, Fact>,
}

impl Campaign {
    /// The sum of the tallies.
    pub fn total(&self) -> Tally {
        self.tallies.values().fold(Tally::default(), |sum, tally| Tally {
            made: sum.made + tally.made,
            false_claims: sum.false_claims + tally.false_claims,
            accepted: sum.accepted + tally.accepted,
        })
    }

    /// Makes and judges the forgeries of one seed.
    pub fn run(&mut self, seed: u64) {
        (self.seed, self.facts) = (seed, HashMap::new());
        let (dice, end) = (&mut Dice::seed_from_u64(seed), self.total().made + FORGERIES);
        let mut question = questions::random(seed).swap_remove(usize::from(seed % 5 == 4));
        let others: Vec<(&str, ModelQuestion)> = vary(&mut question, dice);

        let mut stock: Vec<Draft> = Vec::new();
        for engine in
            [Engine::Closure, Engine::Bfs, Engine::Saturation, Engine::Layers, Engine::Unrolled]
        {
            stock.extend(honest::prove(&question, &honest::settings(engine, 1, SECOND / 100)).0);
        }
        for (_, other) in &others {
            if self.fact(other) != Fact::Invalid && dice.random() {
                let engine = *[Engine::Bfs, Engine::Layers].choose(dice).unwrap();
                for draft in honest::prove(other, &honest::settings(engine, 1, SECOND / 100)).0 {
                    self.judge("evidence for another claim", &relabelled(&draft, &question));
                }
            }
        }
        for _ in 0..LIES {
            if let Some((kind, draft)) = self.lie(&question, dice) {
                self.judge(kind, &draft);
                stock.extend(dice.random_ratio(1, 3).then_some(draft));
            }
        }
        while self.total().made < end {
            let draft: &Draft = stock.choose(dice).expect("some engine proves something");
            if let Some((kind, forged)) = forge(draft, &others, &EDITS, dice) {
                self.judge(kind, &forged);
            }
        }
    }

    /// An argument for the weakest claim that is false or, if there is none, for the strongest.
    fn lie(&mut self, question: &ModelQuestion, dice: &mut Dice) -> Option<(&'static str, Draft)> {
        let (model, done) = (questions::load(&question.subject), timeline::length(&question.after));
        let aim = Sought::new(&model, &question.goal).unwrap();
        let starts = timeline_rule::starts(&model, &aim, &question.after).unwrap();
        let (kind, lie) = match dice.random_range(0..9) {
            1 | 8 if starts.len() > 1 => ("sets without some initial states", Lie::OmitStarts),
            0 | 1 => ("sets without the bad states", Lie::HideStates),
            2 => ("sets without some moves", Lie::OmitSteps(dice.random_range(3..20))),
            3 => ("sets without the faults", Lie::OmitFaults),
            4 => ("sets without some entries", Lie::OmitEntries(dice.random_range(3..30))),
            5 => ("sets of any relaxation", Lie::None),
            _ => ("sets of an allowed relaxation", Lie::None),
        };
        let tracking = match lie {
            Lie::None => Tracking::random(&model, kind != "sets of any relaxation", dice),
            _ => Tracking::exact(&model),
        };

        let mut liar = Liar::new(&model, &aim, &starts, tracking, lie);
        let last: Option<u64> = match self.fact(question) {
            Fact::Shortest(length) if aim.is_violation() => {
                Some(length.saturating_sub(dice.random_range(0..4) / 3))
            }
            _ => model.bounds.events,
        };
        let mut length: u64 = done;
        while last.is_none_or(|last| length < last)
            && !liar.is_closed()
            && liar.size() < LIAR_STATES
        {
            liar.deepen();
            length += 1;
        }
        let whole: bool = liar.is_closed() || Some(length) == model.bounds.events;
        let answer = match (aim.is_violation(), whole) {
            (true, true) => Answer::Safe,
            (true, false) => Answer::NoneShorter(length + 1),
            (false, true) => Answer::Unreachable,
            (false, false) => return None,
        };
        if !liar.is_closed() && liar.size() < LIAR_STATES && dice.random_ratio(1, 3) {
            let bytes: Vec<u8> = liar.unrolled(dice.random_range(0..3), dice)?;
            return Some(("tree of refutations", absence_draft(question, answer, bytes)));
        }
        Some((kind, absence_draft(question, answer, liar.sets(liar.is_closed(), dice))))
    }

    fn fact(&mut self, question: &ModelQuestion) -> Fact {
        let id: Digest = Question::Model(question.clone()).id();
        *self.facts.entry(id).or_insert_with(|| oracle::decide(question, ORACLE_STATES))
    }

    fn judge(&mut self, kind: &'static str, draft: &Draft) {
        let (Question::Model(question), answer) = (&draft.question, draft.answer) else { return };
        let is_false: bool = self.fact(question).refutes(&question.goal, answer);
        let mut limits: Limits = honest::limits(1);
        (limits.items, limits.work) = (5_000_000, 200_000_000);
        let verdict = honest::verify(draft, &limits);
        let tally: &mut Tally = self.tallies.entry(kind).or_default();
        tally.made += 1;
        tally.false_claims += u64::from(is_false);
        tally.accepted += u64::from(verdict.is_ok());
        let is_unreal = |events: Vec<_>| !oracle::is_witness(question, &events);
        let fault: &str = match verdict {
            Err(Error::Rejected(reason)) if reason.contains("bug") => "makes the checker panic",
            Err(_) => return,
            Ok(_) if is_false => "is false, and accepted",
            Ok(_) if edits::timeline(draft).is_some_and(is_unreal) => "has no such timeline",
            Ok(_) if MISENCODINGS.iter().any(|edit| edit.0 == kind) => "has a second encoding",
            Ok(verdict) if self.fails_raised(question, answer, verdict.fact("any_value")) => {
                "is false once the bounds that it covers at any value are raised"
            }
            Ok(_) => return,
        };
        self.faults.push(format!("seed {}, {kind}: {answer:?} {fault}", self.seed));
    }

    fn fails_raised(&mut self, question: &ModelQuestion, answer: Answer, names: &[String]) -> bool {
        let mut raised: ModelQuestion = question.clone();
        for (name, value) in variants::bounds(&questions::load(&question.subject)) {
            if let Some(value) = value.filter(|_| names.iter().any(|other| other == name)) {
                let more: u64 = if matches!(name, "events" | "messages") { 4 } else { 1 };
                variants::set_bound(&mut raised, name, (value + more).to_string());
            }
        }
        self.raised += u64::from(raised != *question);
        self.fact(&raised).refutes(&question.goal, answer)
    }
}

/// The evidence of `draft` under another question.
pub fn relabelled(draft: &Draft, question: &ModelQuestion) -> Draft {
    Draft { question: Question::Model(question.clone()), ..draft.clone() }
}

/// Gives `question` a constant that can be overridden, and lists some questions that differ from it.
fn vary(question: &mut ModelQuestion, dice: &mut Dice) -> Vec<(&'static str, ModelQuestion)> {
    let source: &mut String = &mut question.subject.source;
    let first: String = format!("x: Small = {};", variants::CONSTANT);
    *source = source.replace("x: Small = 0;", &first);
    *source += &format!("const {} = 0;\n", variants::CONSTANT);
    let change = |kind| Some((kind, variants::change(question, kind, dice)?));
    variants::KINDS.into_iter().filter_map(change).collect()
}

/// One change to `draft`, mostly one of `edits`. Half are made after another that makes its claim
/// bolder.
fn forge(
    draft: &Draft,
    others: &[(&'static str, ModelQuestion)],
    edits: &[(&'static str, Edit)],
    dice: &mut Dice,
) -> Option<(&'static str, Draft)> {
    let (kind, other) = others.choose(dice)?;
    let draft: Draft = match dice.random_range(0..16) {
        0 | 1 => return Some((kind, relabelled(draft, other))),
        2 => {
            let (kind, edit) = MISENCODINGS.choose(dice)?;
            return Some((kind, edit.apply(draft, dice)?));
        }
        3..=5 => relabelled(draft, other),
        6..=9 => EDITS[..2].choose(dice)?.1.apply(draft, dice)?,
        _ => draft.clone(),
    };
    let (kind, edit) = edits.choose(dice)?;
    Some((kind, edit.apply(&draft, dice)?))
}
