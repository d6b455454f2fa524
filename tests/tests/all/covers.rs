//! Covering search against brute force, on seeded random models whose nodes are alike or nearly so.
//!
//! `MURPHY_SCALE=N` runs N times as many seeds, and `MURPHY_SEED=N` starts at that one.

use std::collections::{BTreeMap, BTreeSet};

use murphy::certify::Draft;
use murphy::search::{Engine, SECOND};
use murphy_checker::cells::chart::{Chart, StateId};
use murphy_checker::cells::sought::Sought;
use murphy_checker::claims::model::Timelines;
use murphy_checker::semantics::mph::{Model, Network};
use murphy_formats::argument::{Argument, MessageId};
use murphy_formats::ids::Id;
use murphy_formats::manifest::{Answer, ModelQuestion, Subject};
use murphy_tests::forge::cover::{Cover, Element};
use murphy_tests::forge::edits::Evidence;
use murphy_tests::forge::honest::{absence_draft, limits, prove, settings, verify};
use murphy_tests::forge::oracle::{self, Fact};
use murphy_tests::forge::questions::{self, load, seeds};
use murphy_tests::random_model::alike::Flaw;

use crate::engines::judge;
use crate::support::repository;
use crate::worked_example::{block, bytes_of};

const ENGINES: [Engine; 2] = [Engine::Cover, Engine::Products];

fn cover_of(draft: &Draft) -> Option<Cover> {
    Cover::of(&Evidence::of(draft)?)
}

/// Whether, in every state of `element`, the recipient of `message` is up and ignores it.
fn is_ignored(chart: &Chart, cover: &Cover, element: &Element, message: MessageId) -> bool {
    let node = chart.messages[message].recipient;
    let states = &cover.sets[node.index()][element.sets[node.index()] as usize];
    states.iter().map(|&state| StateId(state)).all(|state| {
        let transitions = chart.entry(node, state, chart.stimulus(message)).unwrap();
        Model::is_up(&chart.slots(node, state))
            && transitions
                .iter()
                .all(|it| it.next == state && chart.labels[it.label].emits.is_none())
    })
}

/// Whether two elements differ only in messages that they ignore. A search joins all such elements
/// at first, so they stay apart only after a false alarm has made it refine its joins.
fn has_refined_joins(question: &ModelQuestion, draft: &Draft) -> bool {
    let (model, cover) = (load(&question.subject), cover_of(draft).unwrap());
    let sought = Sought::new(&model, &question.goal).unwrap();
    let argument = Argument::parse(&draft.sections[0].1).unwrap();
    let timelines = Timelines { model: &model, sought: &sought, prefix: &question.after };
    let chart: Chart = timelines.problem(&argument, None).unwrap().chart;
    let mut seen = BTreeSet::new();
    cover.elements.iter().any(|element| {
        let mut heeded: BTreeSet<u32> = element.messages.clone();
        heeded.retain(|&message| !is_ignored(&chart, &cover, element, MessageId(message)));
        !seen.insert((&element.sets, &element.counters, heeded))
    })
}

/// What a search did to get these `drafts`, of which none is false.
fn features(question: &ModelQuestion, drafts: &[Draft]) -> Vec<&'static str> {
    let proof = drafts.iter().find_map(|draft| Some((draft, cover_of(draft)?)));
    let Some((draft, cover)) = proof else {
        return Vec::from_iter(drafts.first().map(|_| "no cover"));
    };
    let has_counter = |element: &Element| element.counters.iter().any(|&value| value > 0);
    let features = [
        ("a cover", true),
        ("a symmetry", cover.pointers.iter().any(|pointer| pointer.symmetry > 0)),
        ("a product of symmetries", !cover.products.is_empty()),
        ("no symmetry", cover.generators.is_empty()),
        ("a set of several states", cover.sets.iter().flatten().any(|set| set.len() > 1)),
        ("a counter", cover.elements.iter().any(has_counter)),
        ("a prefix", !question.after.is_empty()),
        ("refined joins", has_refined_joins(question, draft)),
    ];
    features.into_iter().filter_map(|(name, is_used)| is_used.then_some(name)).collect()
}

#[test]
fn both_engines_agree_with_brute_force() {
    let mut counts = BTreeMap::<(Engine, &str), BTreeMap<Flaw, u32>>::new();
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(40) {
        for question in questions::alike(seed) {
            let fact: Fact = oracle::decide(&question, usize::MAX);
            // On any other network a message cannot arrive again and again, as a cover lets it.
            let may_give_up: bool = load(&question.subject).network != Network::Persistent;
            for engine in ENGINES {
                let (drafts, stopped) = prove(&question, &settings(engine, 1, 5 * SECOND));
                if let Err(fault) = judge(&question, fact, &drafts, stopped, may_give_up) {
                    faults.push(format!("seed {seed}, {engine}, {fact:?}: {fault}"));
                    continue;
                }
                for feature in features(&question, &drafts) {
                    let by_flaw = counts.entry((engine, feature)).or_default();
                    *by_flaw.entry(Flaw::of(seed)).or_default() += 1;
                }
            }
        }
    }
    for ((engine, feature), by_flaw) in &counts {
        println!("{engine} with {feature}: {by_flaw:?}");
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));

    assert!(counts.contains_key(&(Engine::Products, "a set of several states")));
    for engine in ENGINES {
        let flaws = |feature| counts.get(&(engine, feature)).cloned().unwrap_or_default();
        for feature in ["a product of symmetries", "a counter", "a prefix", "refined joins"] {
            assert!(!flaws(feature).is_empty(), "{engine} never has {feature}");
        }
        for feature in ["a cover", "no cover"] {
            assert_eq!(flaws(feature).len(), Flaw::ALL.len(), "{engine} with {feature}");
        }
        for flaw in [Flaw::None, Flaw::Property, Flaw::Start] {
            assert!(flaws("a symmetry").contains_key(&flaw), "{engine} with {flaw:?}");
        }
        assert!(flaws("no symmetry").contains_key(&Flaw::Handler), "{engine}");
    }
}

/// The safety question about `source`, and the cover with which `engine` proves it.
fn prove_safe(source: &str, engine: Engine, jobs: usize) -> (ModelQuestion, Draft) {
    let subject = Subject { source: source.into(), ..Subject::default() };
    let question: ModelQuestion = questions::about(&subject, &[]).swap_remove(0);
    let (mut drafts, stopped) = prove(&question, &settings(engine, jobs, 30 * SECOND));
    assert_eq!((drafts.len(), stopped), (1, None), "{engine}");
    assert_eq!(drafts[0].answer, Answer::Safe, "{engine}");
    (question, drafts.remove(0))
}

#[test]
fn joins_are_refined_only_if_they_raise_a_false_alarm() {
    // The two values are ignored alike until the store opens, which a timer's budget makes a branch.
    let source = |most: u32| {
        format!(
            "protocol \"late\";
             message Put(v: int);
             node Client {{
                 stable done: bool = false;
                 action Go(v in 0..2) when !done {{ done = true; send Put(v) to Store; }}
             }}
             node Store {{
                 stable open: bool = false;
                 stable got: Set<int> = set();
                 on start {{ arm Open; }}
                 timer Open {{ open = true; }}
                 on Put(v) {{ if open {{ got.insert(v); }} }}
             }}
             invariant Few: Store.got.len() <= {most};
             bounds {{ timers: 1 }}"
        )
    };
    for engine in ENGINES {
        for (most, is_refined) in [(2, false), (1, true)] {
            let (question, draft) = prove_safe(&source(most), engine, 1);
            verify(&draft, &limits(1)).unwrap();
            assert_eq!(has_refined_joins(&question, &draft), is_refined, "{engine}, {most}");
        }
    }
}

#[test]
fn a_cover_is_the_same_at_any_number_of_jobs() {
    let source = "protocol \"wide\";
        message Pick(v: int);
        node Picker[3] {
            stable picked: Option<int> = None;
            action Go(v in 1..=12) when picked == None { picked = Some(v); send Pick(v) to Judge; }
        }
        node Judge[2] { stable best: int = 0; on Pick(v) { best = max(best, v); } }
        invariant Earned: all(j.best == 0 || any(p.picked != None for p in Picker) for j in Judge);";
    // Threads share a search only when hundreds of elements wait at once.
    for (engine, fewest) in [(Engine::Cover, 3_000), (Engine::Products, 400)] {
        let (_, alone) = prove_safe(source, engine, 1);
        verify(&alone, &limits(1)).unwrap();
        let cover: Cover = cover_of(&alone).unwrap();
        assert!(cover.elements.len() > fewest, "{engine}: {}", cover.elements.len());
        assert!(!cover.generators.is_empty(), "{engine}");
        for jobs in [2, 5] {
            let (_, shared) = prove_safe(source, engine, jobs);
            assert!(shared.to_bytes() == alone.to_bytes(), "{engine} differs at {jobs} jobs");
        }
    }
}

#[test]
fn the_bytes_in_the_specification_prove_its_model_safe() {
    let page = std::fs::read_to_string(repository("docs/specification/cover-rule.md")).unwrap();
    let subject = Subject { source: block(&page, "rust").into(), ..Subject::default() };
    let question: ModelQuestion = questions::about(&subject, &[]).swap_remove(0);
    let draft: Draft = absence_draft(&question, Answer::Safe, bytes_of(block(&page, "hex")));
    assert_eq!(verify(&draft, &limits(1)).unwrap().word(), "safe");
    assert_eq!(cover_of(&draft).unwrap().elements.len(), 3);
}
