//! Edits to the structure of a certificate. Each gives `None` where it does not apply.

use murphy::certify::Draft;
use murphy::encode;
use murphy_formats::ids::PartId;

use murphy_formats::argument::{Argument, Cell, EntryBlock, Head, MessageId, Rule};
use murphy_formats::codec;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::Answer;
use murphy_formats::timeline::{Event, length as length_of};
use murphy_formats::varint::{self, Reader};
use rand::Rng;
use rand::seq::{IndexedMutRandom, IndexedRandom};

use super::Dice;
use super::cover::Cover;
use super::graph::{Graph, NodeId, TERMINAL};

/// An argument that owns its bulk.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The head.
    pub head: Head,
    /// The chart's runs.
    pub chart: Vec<EntryBlock>,
    /// The rule's bytes.
    pub bulk: Vec<u8>,
}

impl Evidence {
    /// The argument of `draft`, if it has one that can be read.
    pub fn of(draft: &Draft) -> Option<Self> {
        let [(SectionKind::Argument, bytes)] = &draft.sections[..] else { return None };
        let Argument { head, chart, bulk } = Argument::parse(bytes).ok()?;
        Some(Self { head, chart, bulk: bulk.to_vec() })
    }

    /// The bytes of its section.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode::argument(&Argument {
            head: self.head.clone(),
            chart: self.chart.clone(),
            bulk: &self.bulk,
        })
    }
}

/// An edit, by what it changes.
#[derive(Clone, Copy)]
pub enum Edit {
    /// The answer or the sections.
    Whole(fn(&mut Draft, &mut Dice) -> Option<()>),
    /// An argument.
    Argument(fn(&mut Evidence, &mut Dice) -> Option<()>),
    /// The diagram of a `sets` argument, which is then made canonical again.
    Diagram(fn(&mut Graph, &mut Dice) -> Option<()>),
    /// The steps of an `unrolled` argument's first refutation, each as its numbers.
    Refutation(fn(&mut Vec<Vec<u64>>, &mut Dice) -> Option<()>),
    /// The generators and the bulk of a `cover` argument.
    Cover(fn(&mut Cover, &mut Dice) -> Option<()>),
    /// A timeline, whose claimed length is then corrected.
    Timeline(fn(&mut Vec<Event>, &mut Dice) -> Option<()>),
}

/// The edits after which a certificate might still be valid.
pub const EDITS: [(&str, Edit); 23] = [
    ("depth off by one", Edit::Whole(change_length)),
    ("answer", Edit::Whole(change_answer)),
    ("chart run left out", Edit::Argument(|evidence, dice| remove(&mut evidence.chart, dice))),
    ("chart runs reordered", Edit::Argument(|evidence, dice| disorder(&mut evidence.chart, dice))),
    ("chart entries", Edit::Argument(change_run)),
    ("cell left out", Edit::Argument(|evidence, dice| remove(&mut evidence.head.cells, dice))),
    ("cells reordered", Edit::Argument(|evidence, dice| disorder(&mut evidence.head.cells, dice))),
    ("cell replaced", Edit::Argument(change_cell)),
    ("queue", Edit::Argument(change_queue)),
    ("split leaf", Edit::Argument(change_splits)),
    ("flag", Edit::Argument(change_flag)),
    ("size", Edit::Argument(change_size)),
    ("cube", Edit::Argument(change_cube)),
    ("layer left out", Edit::Diagram(|graph, dice| remove(&mut graph.roots, dice))),
    ("layers reordered", Edit::Diagram(|graph, dice| disorder(&mut graph.roots, dice))),
    ("diagram node", Edit::Diagram(change_node)),
    ("diagram edge", Edit::Diagram(change_edge)),
    ("lemma left out", Edit::Refutation(remove)),
    ("literal or hint", Edit::Refutation(|steps, dice| change_lemma(steps, dice))),
    ("event left out", Edit::Timeline(remove)),
    ("events reordered", Edit::Timeline(disorder)),
    ("event added", Edit::Timeline(add_event)),
    ("choice", Edit::Timeline(|events, dice| change_choice(events, dice))),
];

/// The edits that spoil only the encoding, and so must always be refused.
pub const MISENCODINGS: [(&str, Edit); 5] = [
    ("padded number", Edit::Whole(pad)),
    ("padded head", Edit::Whole(pad_head)),
    ("trailing byte", Edit::Whole(|draft, _| draft.sections.last_mut().map(|last| last.1.push(0)))),
    ("unused section", Edit::Whole(repeat_section)),
    ("diagram not reduced", Edit::Argument(repeat_node)),
];

impl Edit {
    /// The edited certificate.
    pub fn apply(self, draft: &Draft, dice: &mut Dice) -> Option<Draft> {
        let mut forged: Draft = draft.clone();
        match self {
            Self::Whole(edit) => edit(&mut forged, dice)?,
            Self::Timeline(edit) => {
                let mut events: Vec<Event> = timeline(draft)?;
                let before: u64 = length_of(&events);
                edit(&mut events, dice)?;
                let length: &mut u64 = length(&mut forged.answer)?;
                *length = (*length + length_of(&events)).checked_sub(before)?;
                forged.sections[0].1 = codec::encode(&events);
            }
            _ => {
                let mut evidence = Evidence::of(draft)?;
                self.change(&mut evidence, dice)?;
                forged.sections[0].1 = evidence.to_bytes();
            }
        }
        (forged.answer != draft.answer || forged.sections != draft.sections).then_some(forged)
    }

    fn change(self, evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
        match (self, &evidence.head.rule) {
            (Self::Argument(edit), _) => edit(evidence, dice)?,
            (Self::Diagram(edit), Rule::Sets) => {
                let mut graph = Graph::parse(&evidence.bulk, evidence.head.cells.len())?;
                edit(&mut graph, dice)?;
                evidence.bulk = graph.reduced().to_bytes();
            }
            (Self::Refutation(edit), Rule::Unrolled { .. }) => {
                let (mut tree, mut path) = (Reader(&evidence.bulk), Vec::<u64>::new());
                while path.last() != Some(&0) {
                    path.push(tree.u64().ok()?);
                }
                let mut steps: Vec<Vec<u64>> = steps(&numbers(tree.block().ok()?)?);
                edit(&mut steps, dice)?;
                let proof: Vec<u8> = varints(&steps.concat());
                path.push(proof.len() as u64);
                evidence.bulk = [&varints(&path), &proof, tree.0].concat();
            }
            (Self::Cover(edit), Rule::Cover { .. }) => {
                let mut cover = Cover::of(evidence)?;
                edit(&mut cover, dice)?;
                (evidence.head.rule, evidence.bulk) = (cover.rule(), cover.bulk());
            }
            _ => return None,
        }
        Some(())
    }
}

/// The events of `draft`, if it is a timeline's.
pub fn timeline(draft: &Draft) -> Option<Vec<Event>> {
    let [(SectionKind::Timeline, bytes)] = &draft.sections[..] else { return None };
    codec::decode(bytes, "timeline").ok()
}

/// The bytes of some numbers.
pub fn varints(numbers: &[u64]) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    numbers.iter().for_each(|&number| varint::put(&mut bytes, number));
    bytes
}

fn numbers(bytes: &[u8]) -> Option<Vec<u64>> {
    let mut reader = Reader(bytes);
    std::iter::from_fn(|| (!reader.0.is_empty()).then(|| reader.u64().ok())).collect()
}

/// Cuts binary LRAT into steps. An addition has two lists that end in 0, and a deletion one.
fn steps(numbers: &[u64]) -> Vec<Vec<u64>> {
    let (mut lists, mut steps) = (numbers.split_inclusive(|&number| number == 0), Vec::new());
    while let Some(list) = lists.next() {
        let hints = if list[0] == u64::from(b'a') { lists.next() } else { None };
        steps.push([list, hints.unwrap_or_default()].concat());
    }
    steps
}

pub(super) fn position<T>(items: &[T], dice: &mut Dice) -> Option<usize> {
    (!items.is_empty()).then(|| dice.random_range(0..items.len()))
}

pub(super) fn remove<T>(items: &mut Vec<T>, dice: &mut Dice) -> Option<()> {
    position(items, dice).map(|at| drop(items.remove(at)))
}

/// Moves an item, or puts a copy of it, elsewhere.
pub(super) fn disorder<T: Clone>(items: &mut Vec<T>, dice: &mut Dice) -> Option<()> {
    let from: usize = position(items, dice)?;
    let item: T = if dice.random() { items.remove(from) } else { items[from].clone() };
    items.insert(dice.random_range(0..=items.len()), item);
    Some(())
}

pub(super) fn nudge<T: Copy + Into<u64> + TryFrom<u64>>(
    number: &mut T,
    dice: &mut Dice,
) -> Option<()> {
    let by: i64 = *[-1, 1].choose(dice)?;
    *number = (*number).into().checked_add_signed(by)?.try_into().ok()?;
    Some(())
}

fn length(answer: &mut Answer) -> Option<&mut u64> {
    use Answer::{Counterexample, NoneShorter, Reachable};
    let (Counterexample(length) | NoneShorter(length) | Reachable(length)) = answer else {
        return None;
    };
    Some(length)
}

/// Changes the claimed length, and perhaps extends the bulk to match.
fn change_length(draft: &mut Draft, dice: &mut Dice) -> Option<()> {
    nudge(length(&mut draft.answer)?, dice)?;
    let repeat_last =
        Edit::Diagram(|graph, _| graph.roots.last().copied().map(|last| graph.roots.push(last)));
    if let Some(longer) = repeat_last.apply(draft, dice).filter(|_| dice.random()) {
        *draft = longer;
    }
    Some(())
}

fn change_answer(draft: &mut Draft, dice: &mut Dice) -> Option<()> {
    use Answer::{Counterexample, NoneShorter, Reachable, Safe, Unreachable};
    let length: u64 = draft.answer.number().unwrap_or(dice.random_range(0..12));
    let lengths = [Counterexample(length), NoneShorter(length), Reachable(length)];
    draft.answer = *[&lengths[..], &[Safe, Safe, Unreachable]].concat().choose(dice)?;
    draft.sections.retain(|_| dice.random_ratio(7, 8));
    Some(())
}

fn change_run(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let EntryBlock { part, states, stimuli } = evidence.chart.choose_mut(dice)?;
    let mut numbers =
        [&mut part.0, &mut states.start, &mut states.end, &mut stimuli.start, &mut stimuli.end];
    nudge(*numbers.choose_mut(dice)?, dice)?;
    (states.start < states.end && stimuli.start < stimuli.end).then_some(())
}

fn change_cell(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let cell: &mut Cell = evidence.head.cells.choose_mut(dice)?;
    let (small, other): (u32, u32) = (dice.random_range(0..7), dice.random_range(0..3));
    let counts = [
        Cell::Copies(MessageId(small)),
        Cell::Seen(MessageId(small)),
        Cell::Queue { sender: PartId(small / 2), recipient: PartId(other) },
    ];
    let others = [
        Cell::Part(PartId(small)),
        Cell::Budget(small as u8),
        Cell::Clock,
        Cell::Flight,
        Cell::Cut,
        Cell::Events,
    ];
    *cell = match *cell {
        Cell::Seen(message) if dice.random() => Cell::Copies(message),
        Cell::Copies(message) if dice.random() => Cell::Seen(message),
        _ => *[&counts[..], &others].concat().choose(dice)?,
    };
    Some(())
}

fn change_queue(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let queues: &mut Vec<Vec<MessageId>> = &mut evidence.head.queues;
    match dice.random_range(0..4) {
        0 => remove(queues, dice),
        1 => disorder(queues, dice),
        2 => remove(queues.choose_mut(dice)?, dice),
        _ => nudge(&mut queues.choose_mut(dice)?.choose_mut(dice)?.0, dice),
    }
}

fn change_splits(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let splits: &mut Vec<bool> = &mut evidence.head.splits;
    match dice.random_range(0..3) {
        0 => remove(splits, dice),
        1 => disorder(splits, dice),
        _ => splits.choose_mut(dice).map(|evaluated| *evaluated ^= true),
    }
}

fn change_flag(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    match dice.random_range(0..5) {
        0 | 1 => evidence.head.lossless ^= true,
        2 | 3 => evidence.head.closed ^= true,
        _ => evidence.head.rule = Rule::Sets,
    }
    if evidence.head.closed && evidence.head.rule == Rule::Sets {
        let mut graph = Graph::parse(&evidence.bulk, evidence.head.cells.len())?;
        graph.roots = vec![*graph.roots.last()?];
        evidence.bulk = graph.to_bytes();
    }
    Some(())
}

fn change_size(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let Rule::Unrolled { sizes } = &mut evidence.head.rule else { return None };
    if dice.random_ratio(1, 8) { remove(sizes, dice) } else { nudge(sizes.choose_mut(dice)?, dice) }
}

/// Changes the variable at the root, or puts a new root above one or two copies of the tree.
fn change_cube(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let Rule::Unrolled { .. } = evidence.head.rule else { return None };
    let mut tree = Reader(&evidence.bulk);
    let below: Vec<u8> = match tree.u64().ok()? {
        0 => evidence.bulk.repeat(dice.random_range(1..=2)),
        _ => tree.0.to_vec(),
    };
    evidence.bulk = [varints(&[dice.random_range(1..200)]), below].concat();
    Some(())
}

fn change_node(graph: &mut Graph, dice: &mut Dice) -> Option<()> {
    let (level, edges) = graph.nodes[2..].choose_mut(dice)?;
    if dice.random() {
        return nudge(level, dice);
    }
    edges.clear();
    Some(())
}

fn change_edge(graph: &mut Graph, dice: &mut Dice) -> Option<()> {
    let node: usize = 2 + position(&graph.nodes[2..], dice)?;
    let edges = &mut graph.nodes[node].1;
    match dice.random_range(0..4) {
        0 => remove(edges, dice)?,
        1 => nudge(&mut edges.choose_mut(dice)?.0, dice)?,
        2 => edges.push((dice.random_range(0..6), edges.choose(dice)?.1)),
        _ => edges.choose_mut(dice)?.1 = dice.random_range(TERMINAL..node as NodeId),
    }
    Some(())
}

/// Leaves a child out, keeping its next sibling's place, and with it one list that is empty.
fn change_lemma(steps: &mut [Vec<u64>], dice: &mut Dice) -> Option<()> {
    let step: &mut Vec<u64> = steps.choose_mut(dice)?;
    let at: usize = position(step, dice).filter(|&at| at > 0 && step[at] != 0)?;
    match dice.random_range(0..3) {
        0 => drop(step.remove(at)),
        1 => step[at] ^= 1,
        _ => step[at] += 2,
    }
    Some(())
}

/// Adds an event, which is likely to be disabled or over its budget.
fn add_event(events: &mut Vec<Event>, dice: &mut Dice) -> Option<()> {
    let (node, message): (u32, u64) = (dice.random_range(0..3), dice.random_range(0..4));
    let options = [
        Event::Deliver { message, choices: Vec::new() },
        Event::Drop { message },
        Event::Duplicate { message },
        Event::Crash { node },
        Event::Restart { node, choices: Vec::new() },
        Event::Partition { first: vec![0], second: vec![node] },
        Event::Heal,
        Event::FireTimer { node, timer: 0, choices: Vec::new() },
        Event::AdvanceTime { ticks: node },
        Event::Act { node, offer: 0, choices: Vec::new() },
        Event::Step { strand: node },
    ];
    events.insert(dice.random_range(0..=events.len()), options.choose(dice)?.clone());
    Some(())
}

fn change_choice(events: &mut [Event], dice: &mut Dice) -> Option<()> {
    let (Event::Deliver { choices, .. }
    | Event::Restart { choices, .. }
    | Event::FireTimer { choices, .. }
    | Event::Act { choices, .. }
    | Event::Start { choices }) = events.choose_mut(dice)?
    else {
        return None;
    };
    match choices.choose_mut(dice) {
        Some(choice) => nudge(choice, dice)?,
        None => choices.push(0),
    }
    Some(())
}

/// Gives a number in an argument's chart or bulk a further byte.
fn pad(draft: &mut Draft, dice: &mut Dice) -> Option<()> {
    let [(SectionKind::Argument, bytes)] = &mut draft.sections[..] else { return None };
    let mut reader = Reader(bytes);
    let mut pieces = [reader.block().ok()?, reader.block().ok()?, reader.0].map(<[u8]>::to_vec);
    let piece: &mut Vec<u8> = &mut pieces[dice.random_range(1..3)];
    let at: usize = position(piece, dice).filter(|&at| piece[at] < 0x80)?;
    piece.splice(at..=at, [piece[at] | 0x80, 0]);
    let block = |piece: &[u8]| [&varints(&[piece.len() as u64]), piece].concat();
    *bytes = [block(&pieces[0]), block(&pieces[1]), pieces[2].clone()].concat();
    Some(())
}

/// Writes the first number of a head or a timeline in three bytes.
fn pad_head(draft: &mut Draft, _: &mut Dice) -> Option<()> {
    let (kind, bytes) = draft.sections.first_mut()?;
    let widen = |head: &[u8]| Some([&[251, *head.first()?, 0], &head[1..]].concat());
    if *kind == SectionKind::Timeline {
        *bytes = widen(bytes)?;
    } else {
        let mut reader = Reader(bytes);
        let head: Vec<u8> = widen(reader.block().ok()?)?;
        *bytes = [&varints(&[head.len() as u64]), &head, reader.0].concat();
    }
    Some(())
}

fn repeat_section(draft: &mut Draft, _: &mut Dice) -> Option<()> {
    draft.sections.push(draft.sections.first()?.clone());
    Some(())
}

/// Makes one of the edges to a shared node lead to a copy of it.
fn repeat_node(evidence: &mut Evidence, dice: &mut Dice) -> Option<()> {
    let Rule::Sets = evidence.head.rule else { return None };
    let mut graph = Graph::parse(&evidence.bulk, evidence.head.cells.len())?;
    let (parent, copy) = (2 + position(&graph.nodes[2..], dice)?, graph.nodes.len() as NodeId);
    let child: NodeId = std::mem::replace(&mut graph.nodes[parent].1.choose_mut(dice)?.1, copy);
    let is_shared: bool = graph.nodes.iter().flat_map(|node| &node.1).any(|edge| edge.1 == child);
    (is_shared && child != TERMINAL).then(|| {
        graph.nodes.push(graph.nodes[child as usize].clone());
        evidence.bulk = graph.to_bytes();
    })
}
