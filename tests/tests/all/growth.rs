//! The cost of a search and of its check follows the job. Cost is counted work, and never time.

use murphy::certify::Draft;
use murphy::model::{ClaimSearch, Count, count_with};
use murphy::search::{self, Engine, Findings, SECOND};
use murphy::walk::Goal;
use murphy_checker::cells::chart::Chart;
use murphy_checker::semantics::cluster::Cluster;
use murphy_formats::argument::EntryBlock;
use murphy_formats::ids::PartId;
use murphy_formats::manifest::Subject;
use murphy_tests::forge::honest::{limits, settings, verify};
use murphy_tests::forge::questions::load;

use crate::support::repository;

/// The model in a file, with one piece of its text replaced.
fn variant(path: &str, old: &str, new: &str) -> Subject {
    let source = std::fs::read_to_string(repository(path)).unwrap();
    assert!(source.contains(old), "{path} lacks `{old}`");
    Subject { source: source.replace(old, new), ..Subject::default() }
}

/// The time on the race's clock at which the default search decides safety, and its certificates.
fn decide(subject: &Subject) -> (u64, Vec<Draft>) {
    let model = load(subject);
    let goal = Goal::select(&model, &[]).unwrap().remove(0);
    let mut claim = ClaimSearch::new(&model, &goal, &[]);
    let settings = settings(Engine::Portfolio, 2, 5 * SECOND);
    claim.findings = search::search(&claim.task, Findings::default(), &settings, &mut ()).unwrap();
    assert_eq!(claim.findings.stopped, None);
    (claim.findings.clock, claim.drafts())
}

/// Asserts that the checker accepts each of `drafts` within so much work and so many items.
#[track_caller]
fn assert_checked_within(drafts: &[Draft], work: u64, items: u64) {
    let mut limits = limits(1);
    (limits.work, limits.items) = (work, items);
    for draft in drafts {
        verify(draft, &limits).unwrap();
    }
}

fn count(subject: &Subject, patience: u64) -> Count {
    count_with(&load(subject), &settings(Engine::Portfolio, 2, patience)).unwrap()
}

/// Each of its 2N states has N nodes to look at.
#[test]
fn a_ring_costs_its_states_times_its_nodes() {
    for nodes in [100u64, 400] {
        let ring = variant("corpus/ring.mph", "N = 50", &format!("N = {nodes}"));
        let (clock, drafts) = decide(&ring);
        assert!(clock < 100 * nodes * nodes, "{clock} for {nodes} nodes");
        assert_checked_within(&drafts, 40 * nodes * nodes, 200 * nodes);
        assert_eq!(count(&ring, clock), Count::States((2 * nodes).into()));
    }
}

#[test]
fn a_choice_costs_its_outcomes_once() {
    for (name, certificates) in [("choose8k", 1), ("choose8k_bug", 2)] {
        for width in [2000u64, 8000] {
            let path = format!("tests/cases/limits/{name}.mph");
            let (clock, drafts) = decide(&variant(&path, "8000", &width.to_string()));
            assert!(clock < 1000 * width, "{clock} for {name} with {width} outcomes");
            assert_eq!(drafts.len(), certificates);
            assert_checked_within(&drafts, 500 * width, 200 * width);
        }
    }
}

#[test]
fn a_choice_lists_its_candidates_once_however_they_are_written() {
    for candidates in ["0..4000", "x..x + 4000", "set(0..4000)", "i for i in 0..8000 if i % 2 == x"]
    {
        let model = load(&variant("tests/cases/limits/choose8k.mph", "0..8000", candidates));
        let start = Cluster::initial(&model).unwrap().unwrap();
        let mut chart = Chart::new(&model, &[start.into()], &model.limits);
        chart.run(&EntryBlock { part: PartId(0), states: 0..1, stimuli: 0..1 }).unwrap();
        assert_eq!(chart.state_count(PartId(0)), 4000);
        assert!(model.meter.work() < 300 * 4000, "{} for {candidates}", model.meter.work());
    }
}

#[test]
fn a_long_clock_takes_no_memory_and_is_read_at_most_once_at_each_time() {
    const PATH: &str = "tests/cases/limits/clock.mph";
    let minute = variant(PATH, "T = 60000", "T = 60000");
    let (clock, drafts) = decide(&minute);
    assert!(clock < 100 * 60_000, "{clock}");
    assert_checked_within(&drafts, 20 * 60_000, 1000);
    assert_eq!(count(&minute, clock), Count::States(90_002u32.into()));

    let mut day = variant(PATH, "T = 60000", "T = 86400000");
    day.source = day.source.replace("now >= T / 2", "A.up");
    let (clock, drafts) = decide(&day);
    assert!(clock < SECOND / 100, "{clock}");
    assert_checked_within(&drafts, 10_000, 1000);
}

#[test]
fn counting_one_node_takes_no_longer_than_proving_it() {
    let source = "protocol \"three dials\";
        node A {
            stable x: int = 0;
            stable y: int = 0;
            stable z: int = 0;
            action X { x = (x + 1) % 40; }
            action Y { y = (y + 1) % 40; }
            action Z { z = (z + 1) % 40; }
        }
        invariant Small: A.x + A.y + A.z < 120;";
    let dials = Subject { source: source.into(), ..Subject::default() };
    let (clock, _) = decide(&dials);
    assert_eq!(count(&dials, clock), Count::States(64_000u32.into()));
}

#[test]
fn an_action_runs_once_for_all_states_that_agree_in_what_it_reads() {
    let source = "protocol \"a slow action beside a counter\";
        node A {
            stable n: int = 0;
            stable total: int = 0;
            action Count { n += 1; }
            action Slow { total = sum(i for i in 0..10000); }
        }";
    let model = load(&Subject { source: source.into(), ..Subject::default() });
    let mut chart =
        Chart::new(&model, &[Cluster::initial(&model).unwrap().unwrap().into()], &model.limits);
    let mut work_of = |states| {
        let began: u64 = model.meter.work();
        chart.run(&EntryBlock { part: PartId(0), states, stimuli: 0..1 }).unwrap();
        model.work_since(began)
    };
    let (first, next_hundred) = (work_of(0..1), work_of(1..101));
    assert!(next_hundred < first, "{first} and then {next_hundred}");
}
