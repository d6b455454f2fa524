//! Random models with logs of their own timelines, and edits of those, against brute force.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use murphy::base::progress::Silent;
use murphy::base::threads::on_big_stack;
use murphy::certify::{Draft, Verifier};
use murphy::model::conform::{Conformance, Format, Grouping, Reader, Verdict};
use murphy::model::timeline::phrase::lane_name;
use murphy::model::timeline::step_of;
use murphy::model::{self, Options, Session};
use murphy::walk::{self, Kinds};
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Step, Value};
use murphy_formats::argument::{Argument, Rule};
use murphy_formats::container::SectionKind;
use murphy_formats::timeline::Event;
use murphy_tests::brute_force::each_start;
use murphy_tests::random_model;
use rand::seq::IndexedRandom as _;
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

const MODELS: u64 = 60;
const EDITS: usize = 4;

/// A line or an emission. Every message of a random model is `M0`, `M1` or `M2`, with one number.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Said {
    node: u32,
    kind: u32,
    value: Option<i64>,
}

#[derive(Debug)]
struct Case {
    lines: Vec<Said>,
    observed: BTreeSet<u32>,
    is_per_node: bool,
    is_open_ended: bool,
}

/// The random model, with emissions in about half of its routines.
fn talkative(seed: u64, dice: &mut ChaCha8Rng) -> String {
    let talk = |line: &str| {
        let is_routine =
            ["on ", "timer ", "idle ", "action "].iter().any(|it| line.trim().starts_with(it));
        let is_monitors = line.contains("total") || line.contains("last") || line.contains("odd");
        let emits = ["emit M2(x);", "emit M1(y);", "emit M2(y); emit M2(x);", "", ""];
        match line.split_once("{ ") {
            Some((head, body)) if is_routine && !is_monitors => {
                format!("{head}{{ {} {body}\n", emits.choose(dice).unwrap())
            }
            _ => format!("{line}\n"),
        }
    };
    random_model::protocol(seed).lines().map(talk).collect()
}

fn said(node: u32, step: &Step) -> impl Iterator<Item = Said> {
    step.emits.iter().map(move |emission| {
        let Value::Int(value) = emission.payload.items()[0] else { panic!("it is a number") };
        Said { node, kind: emission.kind.0, value: Some(value) }
    })
}

fn said_by(model: &Model, cluster: &Cluster, event: &Event) -> Vec<Said> {
    let step = step_of(model, cluster, event).unwrap();
    step.iter().flat_map(|(node, step)| said(node.0, step)).collect()
}

/// Each initial state, with what its start emits.
fn starts(model: &Model) -> Vec<(Cluster, Vec<Said>)> {
    let with_emissions = |(mut choices, state): (Vec<u32>, Option<Cluster>)| {
        let mut all: Vec<Said> = Vec::new();
        for node in model.nodes.ids().filter(|_| state.is_some()) {
            let step: Step = model.start(node, &choices).unwrap();
            choices.drain(..step.options.len());
            all.extend(said(node.0, &step));
        }
        Some((state?, all))
    };
    each_start(model).unwrap_or_default().into_iter().filter_map(with_emissions).collect()
}

fn successors(model: &Model, cluster: &Cluster) -> Vec<(Cluster, Vec<Said>)> {
    let mut all = Vec::new();
    let walked = walk::successors(model, cluster, Kinds::ALL, &mut |event, next| {
        all.extend(next.ok().map(|next| (next.clone(), said_by(model, cluster, &event))));
        Ok(())
    });
    walked.unwrap();
    all
}

fn random_run(model: &Model, dice: &mut ChaCha8Rng) -> Vec<Said> {
    let Some((mut cluster, mut all)) = starts(model).choose(dice).cloned() else {
        return Vec::new();
    };
    for _ in 0..model.bounds.events.unwrap_or(u64::MAX).min(12) {
        let Some((next, more)) = successors(model, &cluster).choose(dice).cloned() else { break };
        cluster = next;
        all.extend(more);
    }
    all
}

impl Case {
    /// Which lines are explained once `emitted` follows those in `done`, and whether it all fits.
    fn after(&self, done: &[bool], emitted: &[Said]) -> (Vec<bool>, bool) {
        let mut done: Vec<bool> = done.to_vec();
        for one in emitted.iter().filter(|one| self.observed.contains(&one.kind)) {
            let is_due =
                |&at: &usize| !done[at] && (!self.is_per_node || self.lines[at].node == one.node);
            match (0..done.len()).find(is_due).map(|at| (at, self.lines[at])) {
                Some((at, line)) if Said { value: line.value.or(one.value), ..line } == *one => {
                    done[at] = true
                }
                None if self.is_open_ended => {}
                _ => return (done, false),
            }
        }
        (done, true)
    }

    /// Whether the log conforms, and the most lines that a timeline explains.
    fn brute_force(&self, model: &Model) -> (bool, u64) {
        let nothing: Vec<bool> = vec![false; self.lines.len()];
        let mut arrivals: Vec<_> =
            starts(model).into_iter().map(|it| (it, nothing.clone())).collect();
        let (mut seen, mut most) = (HashSet::new(), 0);
        for events in 0.. {
            for ((cluster, emitted), before) in std::mem::take(&mut arrivals) {
                let (done, fits) = self.after(&before, &emitted);
                most = most.max(done.iter().filter(|&&it| it).count() as u64);
                if fits && !done.contains(&false) {
                    return (true, most);
                }
                let goes_on: bool = fits && model.bounds.events.is_none_or(|bound| events < bound);
                if goes_on && seen.insert((walk::key(model, &cluster), done.clone())) {
                    arrivals.extend(
                        successors(model, &cluster).into_iter().map(|it| (it, done.clone())),
                    );
                }
            }
            if arrivals.is_empty() {
                break;
            }
        }
        (false, most)
    }

    fn edit(&mut self, model: &Model, dice: &mut ChaCha8Rng) {
        let [at, other] = [(); 2].map(|()| dice.random_range(0..self.lines.len()));
        match dice.random_range(0..5) {
            0 => self.lines[at].value = Some(dice.random_range(0..3)),
            1 => self.lines[at].node = dice.random_range(0..model.nodes.len() as u32),
            2 if self.lines.len() > 1 => drop(self.lines.remove(at)),
            3 => self.lines.swap(at, other),
            _ => self.lines.insert(at, self.lines[other]),
        }
    }

    /// Murphy's answer in the same form. It adds the kinds of proof that it used to `proofs`.
    fn conform(&self, session: &Session, proofs: &RefCell<BTreeSet<&str>>) -> (bool, u64) {
        let model: &Model = &session.model;
        let text = self.lines.iter().map(|line| {
            let mut json =
                json!({ "node": lane_name(model, line.node), "event": format!("M{}", line.kind) });
            if let Some(value) = line.value {
                json["v"] = value.into();
            }
            format!("{json}\n")
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text.collect::<String>()).unwrap();
        let format = Format {
            observe: self.observed.iter().map(|kind| format!("M{kind}")).collect(),
            grouping: if self.is_per_node { Grouping::PerNode } else { Grouping::Separate },
            is_open_ended: self.is_open_ended,
            ..Format::default()
        };
        let reader = Reader::new(model, &format, session.watch).unwrap();
        let logs = reader.read(&[file.path().into()]).unwrap();
        let judge = |draft: &Draft| {
            if let [(SectionKind::Argument, bytes)] = &draft.sections[..] {
                let head = Argument::parse(bytes).unwrap().head;
                proofs.borrow_mut().insert(match head.rule {
                    Rule::List if head.lossless => "lossless list",
                    Rule::List => "list",
                    Rule::Cover { .. } => "cover",
                    _ => "other",
                });
            }
            Verifier::InProcess(session.settings.limits.clone()).certify_one(draft)
        };
        let (goal, _) = session.goals().unwrap();
        let conformance = Conformance {
            session,
            properties: goal.properties(),
            judge: &judge,
            progress: &Silent,
        };
        let checked = conformance
            .check(&logs[0])
            .unwrap_or_else(|error| panic!("{error}\n{self:?}\n{}", model.subject.source));
        assert_ne!(checked.verdict(), Verdict::Inconclusive, "{:?}", checked.stopped);
        (checked.verdict() == Verdict::Conforms, checked.explained())
    }
}

/// Compares the logs of one model, and gives how many conform and how many diverge.
fn compare(seed: u64, proofs: &RefCell<BTreeSet<&str>>) -> [u32; 2] {
    let dice = &mut ChaCha8Rng::seed_from_u64(seed);
    let source: String = talkative(seed, dice);
    let mut limits = murphy_checker::Limits::default();
    limits.jobs = 1;
    let session = Session::open(&model::Model::new(&source), &Options::default(), limits).unwrap();
    let model: &Model = &session.model;
    let mut counts: [u32; 2] = [0, 0];
    for edits in (0..=EDITS).map(|round| round.min(1 + round / EDITS)) {
        let observed: BTreeSet<u32> = (0..3).filter(|_| dice.random_ratio(4, 5)).collect();
        let mut lines: Vec<Said> = random_run(model, dice);
        lines.retain(|line| observed.contains(&line.kind));
        for line in &mut lines {
            line.value = line.value.filter(|_| dice.random_ratio(5, 6));
        }
        let (is_per_node, is_open_ended) = (dice.random_ratio(1, 3), dice.random_ratio(1, 5));
        if is_per_node {
            lines.sort_by_key(|line| line.node);
        }
        if lines.is_empty() {
            continue;
        }
        let mut case = Case { lines, observed, is_per_node, is_open_ended };
        (0..edits).for_each(|_| case.edit(model, dice));
        let expected =
            if edits == 0 { (true, case.lines.len() as u64) } else { case.brute_force(model) };
        assert_eq!(case.conform(&session, proofs), expected, "seed {seed}: {case:?}\n{source}");
        counts[usize::from(!expected.0)] += 1;
    }
    counts
}

#[test]
fn real_logs_conform_and_edited_ones_get_the_verdict_of_brute_force() {
    on_big_stack(|| {
        let proofs = RefCell::default();
        let counts: Vec<[u32; 2]> = (0..MODELS).map(|seed| compare(seed, &proofs)).collect();
        let [conforming, diverging]: [u32; 2] =
            [0, 1].map(|at| counts.iter().map(|it| it[at]).sum());
        assert!(conforming > 60 && diverging > 60, "{conforming} conform and {diverging} diverge");
        let used = proofs.into_inner();
        assert!(used.is_superset(&["cover", "list", "lossless list"].into()), "{used:?}");
    });
}
