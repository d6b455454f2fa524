//! Small certificates that ask for endless work or memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use murphy_formats::argument::Head;

use super::*;

/// The limits of these tests, far below the defaults so that they are reached quickly.
const ITEMS: u64 = 1_000_000;
const WORK: u64 = 20_000_000;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it only counts, and passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The claim that a model is safe.
struct Attack {
    question: ModelQuestion,
    evidence: Evidence,
}

impl Attack {
    /// The first node's own moves are charted for this many states. The one set is the start.
    fn new(items: &str, states: u32) -> Self {
        let source = format!("protocol \"attack\";\n{items}");
        let question = about(&Subject { source, ..Subject::default() }, &[]).swap_remove(0);
        let parts = (0..=load(&question.subject).nodes.len() as u32).map(PartId).map(Cell::Part);
        let (cells, queues, splits) =
            (parts.chain([Cell::Clock]).collect(), Vec::new(), Vec::new());
        let head = Head { rule: Rule::Sets, closed: true, lossless: false, cells, queues, splits };
        let chart = Vec::from_iter((states > 0).then_some(EntryBlock {
            part: PartId(0),
            states: 0..states,
            stimuli: 0..1,
        }));
        Self { question, evidence: Evidence { head, chart, bulk: vec![1] } }
    }

    fn with(mut self, edit: impl FnOnce(&mut Evidence)) -> Self {
        edit(&mut self.evidence);
        self
    }

    fn draft(&self) -> Draft {
        absence_draft(&self.question, Answer::Safe, self.evidence.to_bytes())
    }
}

/// A node that counts for ever, and does `more` each time.
fn counter(more: &str) -> String {
    format!(
        "message M(v: int);
        node A {{
            stable n: int = 0; stable wide: Seq<int> = [];
            action Go {{ n += 1; {more} }}
            on M(_) {{ }}
        }}"
    )
}

/// A FIFO queue that starts with two messages in turn, any of which can be lost.
fn long_queue(length: u32) -> Attack {
    let items = format!(
        "network fifo; message M(v: int); bounds {{ drops: unlimited }}
        node A {{ on start {{ for i in 0..{length} {{ send M(i % 2) to self; }} }} on M(_) {{ assume false; }} }}"
    );
    Attack::new(&items, 1).with(|evidence| {
        evidence.head.cells.push(Cell::Queue { sender: PartId(0), recipient: PartId(0) });
        evidence.head.queues.push((0..length).map(|at| MessageId(at % 2)).collect());
        evidence.chart[0].stimuli.end = 3;
        evidence.bulk = vec![0, 3, 0, 1, 1];
    })
}

/// A set of one state, in which this many messages have been seen, the first of them deepest.
fn deep_diagram(cells: u32) -> Attack {
    let items = format!(
        "message M(v: int);
        node A {{ on start {{ for i in 0..{cells} {{ send M(i) to self; }} }} on M(_) {{ }} }}"
    );
    Attack::new(&items, 1).with(|evidence| {
        evidence.head.cells.extend((0..cells).rev().map(MessageId).map(Cell::Seen));
        evidence.bulk =
            [vec![0, 3, 0, 1], [0, 0, 0, 1].repeat(cells as usize - 1), vec![1]].concat();
    })
}

fn attacks() -> Vec<(&'static str, Draft, &'static str)> {
    const ENDLESS: u32 = u32::MAX - 1;
    let (items, work) = ("--max-items", "--max-work");
    let timed = |items: &str| Attack::new(&format!("{items} bounds {{ time: 4000000000 }}"), 1);
    let forbidden_ticks = |evidence: &mut Evidence| {
        evidence.head.splits = [vec![true], vec![false; ITEMS as usize / 8]].concat();
    };
    let resting =
        "node R[2] { stable n: int = 0; on start { arm T; } idle timer T { n += 1; arm T; } }
        settled Any: R[0].n >= 0;";
    let regions = Attack::new(resting, 4_000).with(|evidence| {
        evidence.chart.push(EntryBlock { part: PartId(1), ..evidence.chart[0].clone() });
        evidence.head.splits = [vec![true], vec![false; 4_001]].concat();
    });
    let every_tick = Attack::new("node A { } bounds { time: 6000 }", 1)
        .with(|evidence| evidence.bulk = [varints(&[0, 2, 6_000]), [0, 1].repeat(6_001)].concat());
    let unrolling = |events: &str, clock: u32| {
        Attack::new(&format!("node A {{ }} bounds {{ events: {events} }}"), 1).with(|evidence| {
            (evidence.head.rule, evidence.head.closed) =
                (Rule::Unrolled { sizes: vec![1, 1, clock] }, false);
        })
    };
    let arguments = [
        ("a counter", Attack::new(&counter(""), ENDLESS), items),
        ("wide values", Attack::new(&counter("wide = [n; 5000];"), ENDLESS), items),
        (
            "wide emissions",
            Attack::new(&counter("for i in 0..5000 { emit M(n); }"), ENDLESS),
            items,
        ),
        (
            "wide labels",
            Attack::new(&counter("for i in 0..5000 { send M(n) to self; }"), ENDLESS),
            items,
        ),
        (
            "slow entries",
            Attack::new(&counter("for i in 0..50000 { assert i >= 0; }"), ENDLESS),
            work,
        ),
        ("states by stimuli", Attack::new(&counter("send M(n) to self;"), 10_000), items),
        ("a step at each time", timed("node A { action Go { assert now >= 0; } }"), items),
        ("no step at each time", timed("node A { action Go { assume now < 0; } }"), work),
        ("a move for each tick", timed("node A { }"), items),
        (
            "a split by the clock",
            timed("node A { } invariant Any: now >= 0;").with(forbidden_ticks),
            items,
        ),
        (
            "rest at each time",
            timed("node A { } node B { action Go when now < 0 { } } settled Any: true;"),
            items,
        ),
        ("large regions", regions, items),
        ("moves by edges", every_tick, work),
        ("a long queue", long_queue(3_000), items),
        ("a longer queue", long_queue(5_000), "messages in a queue"),
        ("a deep unrolling", unrolling("1000000000000000000", 1), items),
        ("a wide unrolling", unrolling("1", u32::MAX), items),
    ];
    let mut attacks = Vec::from(arguments.map(|(name, attack, flag)| (name, attack.draft(), flag)));
    let question = bounded(bounded(relay(""), "events", "unlimited"), "duplicates", "unlimited");
    let events = [vec![GO], vec![Event::Duplicate { message: 0 }; 100_000]].concat();
    attacks.push(("a crowded network", timeline_draft(&question, &events), work));
    attacks
}

#[test]
fn no_small_certificate_outruns_the_limits() {
    let mut limits = limits(2);
    (limits.items, limits.work) = (ITEMS, WORK);
    let mut faults = Vec::new();
    for (name, draft, flag) in attacks() {
        PEAK.store(HELD.load(Relaxed), Relaxed);
        let result = verify(&draft, &limits);
        let peak = PEAK.load(Relaxed) as u64;
        println!("{name}: {} MB", peak >> 20);
        let stopped = matches!(&result, Err(Error::Limit(reason)) if reason.contains(flag));
        if !stopped || peak > 6 * 32 * ITEMS {
            faults.push(format!("{name}: {result:?}, with {peak} bytes"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    // The deepest diagram for each size of stack fits it. This is here so as not to disturb the peaks.
    refuses(&deep_diagram(2_997).draft(), "the chart lacks");
    refuses(&deep_diagram(99_997).draft(), "the chart lacks");
    let deeper = verify(&deep_diagram(99_998).draft(), &super::limits(1));
    assert!(matches!(deeper, Err(Error::Limit(reason)) if reason.contains("cells in a diagram")));
}

#[test]
fn the_leaves_of_a_tree_share_one_limit() {
    let mut limits = limits(1);
    limits.work = 100_000;
    verify(&unrolled(&relay(""), 3, 0), &limits).unwrap();
    let many = unrolled(&relay(""), 3, 6);
    accepts(&many);
    assert!(matches!(verify(&many, &limits), Err(Error::Limit(_))));
}
