//! The warnings on random models, held against a plain search of the cluster's semantics.

use std::collections::HashSet;

use murphy::model::timeline::phrase::Phrase;
use murphy::model::{self, Options, Report, Status, Timeline, Warning};
use murphy::walk::{self, Key, Kinds};
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Network};
use murphy_checker::{Limits, verify};
use murphy_formats::timeline::Event;
use murphy_tests::brute_force::{self, BruteForce};
use murphy_tests::random_model;

/// The plain search for a settled state gives up after this many states.
const MOST_STATES: usize = 500;

/// The state at the end of a timeline, whose events it finds by their words.
fn end_of(model: &Model, timeline: &Timeline) -> Cluster {
    let mut cluster: Cluster = Cluster::chosen(model, timeline.start_choices()).unwrap().unwrap();
    for wanted in timeline.events() {
        let enabled: Vec<Event> = walk::enabled_of(model, &cluster, Kinds::NO_PARTITIONS).unwrap();
        let words = |event| Phrase::of(model, &cluster, event).unwrap().display(model).to_string();
        let event = enabled.iter().find(|event| words(event) == wanted.to_string()).unwrap();
        cluster.apply(model, event).unwrap();
    }
    cluster
}

fn settles_without_a_fault(model: &Model, start: Cluster) -> bool {
    let mut seen: HashSet<Key> = HashSet::new();
    let mut open: Vec<Cluster> = vec![start];
    while let Some(cluster) = open.pop()
        && seen.len() < MOST_STATES
    {
        if cluster.is_settled(model).unwrap() {
            return true;
        }
        let mut visit = |event: Event, next: Result<&Cluster, _>| {
            let is_fault: bool = Phrase::of(model, &cluster, &event).unwrap().crashing
                || matches!(
                    event,
                    Event::Crash { .. } | Event::Drop { .. } | Event::Duplicate { .. }
                );
            if let Ok(next) = next
                && !is_fault
                && seen.insert(walk::key(model, next))
            {
                open.push(next.clone());
            }
            Ok(())
        };
        walk::successors(model, &cluster, Kinds::NO_PARTITIONS, &mut visit).unwrap();
    }
    false
}

/// Whether one more event than the bound allows reaches a new state.
fn has_states_beyond(source: &str, events: u64) -> bool {
    let longer = source.replace(&format!("events: {events},"), &format!("events: {},", events + 1));
    let model: Model = brute_force::load(&longer);
    !BruteForce::with_kinds(&model, Kinds::NO_PARTITIONS).layer(events as usize + 1).is_empty()
}

fn holds_at_any_length(report: &Report) -> bool {
    let (_, proof) = report.safety().certificates().next().unwrap();
    let verdicts = verify(proof, &Limits::default()).unwrap();
    verdicts[0].fact("any_value").iter().any(|bound| bound == "events")
}

#[test]
fn warnings_agree_with_a_plain_search() {
    let mut options = Options::default();
    options.properties = Some(vec!["Probe".into()]);
    let (mut doomed, mut quiet, mut cut) = (0, 0, 0);
    for seed in 0..60 {
        let mut source: String = random_model::protocol(seed);
        let can_settle: bool = brute_force::load(&source).network != Network::Persistent;
        source += if can_settle { "settled Probe: true;" } else { "invariant Probe: true;" };
        let report: Report = model::check(&model::Model::new(&source), &options).unwrap();
        if report.status() != Status::Safe {
            assert_eq!(report.warnings(), [], "seed {seed}");
            continue;
        }
        let model: Model = brute_force::load(&source);
        quiet += usize::from(can_settle && report.warnings().is_empty());
        for warning in report.warnings() {
            if let Warning::NeverSettles(_) | Warning::HeldBack(_) = warning {
                let end: Cluster = end_of(&model, warning.timeline().unwrap());
                assert!(!settles_without_a_fault(&model, end), "seed {seed}: {warning}");
                doomed += 1;
            }
        }
        let is_cut: bool =
            report.warnings().iter().any(|it| matches!(it, Warning::EventsCutOff(_)));
        match model.bounds.events {
            Some(events) if !holds_at_any_length(&report) => {
                assert!(is_cut || !has_states_beyond(&source, events), "seed {seed}");
                cut += usize::from(is_cut);
            }
            _ => assert!(!is_cut, "seed {seed}"),
        }
    }
    assert!(doomed > 2 && quiet > 2 && cut > 0, "{doomed} {quiet} {cut}");
}
