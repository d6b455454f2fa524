//! Going on from notes.

use murphy_checker::Limits;
use murphy_checker::semantics::mph::Model;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, ModelQuestion, Question, Subject};

use crate::Error;
use crate::base::meter::MILLISECOND;
use crate::base::watch::Watch;
use crate::certify::Draft;
use crate::search::{self, Engine, Findings, Observer, Settings, Task};
use crate::walk::Goal;

const RAFT: &str = include_str!("../../../corpus/raft_replication.mph");
const PAXOS: &str = include_str!("../../../corpus/paxos.mph");

#[derive(Default)]
struct Run {
    pages: Vec<Vec<u8>>,
    proof: Vec<u8>,
}

impl Observer for Run {
    fn noted(&mut self, record: &[u8]) -> Result<(), Error> {
        self.pages.push(record.into());
        Ok(())
    }
}

fn subject(source: &str, constants: &[(&str, &str)]) -> Subject {
    Subject {
        source: source.into(),
        constants: constants.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        bounds: vec![("messages".into(), "unlimited".into())],
        network: None,
    }
}

/// Searches on from `notes`, and requires that the checker accepts the proof.
fn prove(subject: &Subject, engine: Engine, notes: &[Vec<u8>]) -> Run {
    let limits = Limits::default();
    let model = Model::load(subject, &limits).unwrap();
    let goal = Goal::select(&model, &[]).unwrap().remove(0);
    let question =
        ModelQuestion { subject: subject.clone(), after: Vec::new(), goal: goal.stored(&model) };
    let task =
        Task { subject: subject.clone(), prefix: Vec::new(), goal: Some(goal), max_events: None };
    let settings = Settings {
        journal: true,
        notes: notes.into(),
        work_per_note: MILLISECOND / 4,
        ..Settings::new(engine, limits.clone(), Watch::new(None, None))
    };
    let mut run = Run::default();
    let findings = search::search(&task, Findings::default(), &settings, &mut run).unwrap();
    run.proof = findings.absence.unwrap().bytes;
    let sections = vec![(SectionKind::Argument, run.proof.clone())];
    let draft = Draft { question: Question::Model(question), answer: Answer::Safe, sections };
    murphy_checker::verify(&draft.to_bytes(), &limits).unwrap();
    run
}

fn cases() -> [(Subject, Engine); 2] {
    [(subject(RAFT, &[("ENTRIES", "1")]), Engine::Cover), (subject(PAXOS, &[]), Engine::Products)]
}

#[test]
fn a_search_goes_on_from_its_notes_again_and_again() {
    for (subject, engine) in cases() {
        let whole = prove(&subject, engine, &[]).pages;
        assert!(whole.len() >= 6, "{engine} wrote {} pages", whole.len());
        let bytes = |pages: &[Vec<u8>]| pages.concat().len();

        let mut journal = whole[..whole.len() / 2].to_vec();
        let rest = prove(&subject, engine, &journal).pages;
        assert!(bytes(&rest) < bytes(&whole) - bytes(&journal) / 2, "{engine} began again");

        journal.extend(rest.iter().cloned());
        let last = prove(&subject, engine, &journal).pages;
        assert!(bytes(&last) < bytes(&rest) / 2, "{engine} lost the second run's pages");
    }
}

#[test]
fn notes_that_do_not_fit_are_passed_over() {
    let [raft, paxos] = cases();
    let fresh = prove(&raft.0, Engine::Cover, &[]);
    let mut cut_short = fresh.pages[..3].to_vec();
    cut_short[1].pop();
    let of_other_form = prove(&paxos.0, Engine::Products, &[]).pages;
    let of_other_model = prove(&paxos.0, Engine::Cover, &[]).pages;
    for notes in [&cut_short, &fresh.pages[1..], &of_other_form, &of_other_model] {
        assert!(prove(&raft.0, Engine::Cover, notes).proof == fresh.proof);
    }
}
