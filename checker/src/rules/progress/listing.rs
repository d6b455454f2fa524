//! A listing of [exact](crate::cells::exact) states, and the check that it is closed.
//!
//! **Statement.** If a listing holds a state, and each step of each state that it holds is charted,
//! does not fail and leads to a state that it holds, then it holds every state that can follow.
//!
//! The states stand in groups, one for each network state. The groups ascend, and so do the states in
//! a group, so no state is there twice and each is found by bisection. A *row*, which is a network
//! state or a list of parts, is written as how many numbers it shares with the row before, and then
//! the others.

use std::cmp::Ordering;
use std::ops::Range;

use murphy_formats::argument::read_chart;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::varint::Reader;
use murphy_formats::{Error, Result, reject, require};

use super::costs;
use super::walk::Walk;
use crate::Limits;
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::base::slices::SliceNumbering;
use crate::base::threads;
use crate::cells::chart::{Chart, LabelId, View};
use crate::cells::exact::{Cause, Mechanics, NetworkState, Obstacle, Stepper};
use crate::semantics::cluster::Cluster;
use crate::semantics::mph::Model;
use crate::semantics::start::Start;

/// The states are checked in at most so many pieces, each of at least so many. Neither depends on
/// the number of threads, so no result does.
const MOST_PIECES: usize = 16;
const FEWEST_IN_A_PIECE: usize = 1 << 15;

/// A step from a listed state.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub cause: Cause,
    /// The position of the state that it leads to.
    pub to: u32,
}

/// Is given each state as it is read: the bytes that follow it, its position, its parts and its clock.
type Visit<'a> = &'a mut dyn FnMut(&mut Reader, u32, &[u32], u32) -> Result;
/// Is given each state's position with all its steps, and a meter for its own work.
type Check<'a> = &'a (dyn Fn(u32, &[Step], &Meter) -> Result + Sync);

/// Reads and runs a chart that names obligations, from the ends of some timelines.
pub(super) fn run_chart<'m>(
    model: &'m Model,
    starts: &[Walk],
    reader: &mut Reader,
) -> Result<Chart<'m>> {
    let mut chart = empty_chart(model, starts);
    for block in read_chart(reader)? {
        chart.run(&block)?;
    }
    Ok(chart)
}

/// A chart that names obligations, in which only `starts` are numbered.
pub fn empty_chart<'m>(model: &'m Model, starts: &[Walk]) -> Chart<'m> {
    let starts: Vec<Start> = starts.iter().map(|start| start.cluster.clone().into()).collect();
    let mut chart = Chart::new(model, &starts, &model.limits);
    chart.name_obligations();
    chart
}

/// The number of each part's state in `cluster`, if all are numbered.
pub fn parts_of(chart: &Chart, cluster: &Cluster) -> Option<Vec<u32>> {
    let state_of = |part: PartId| {
        let values = cluster.parts[part].iter().map(|value| chart.values.find(value));
        Some(chart.parts[part].states.find(&values.collect::<Option<Vec<_>>>()?)?.0)
    };
    chart.parts.ids().map(state_of).collect()
}

/// The listed states, each by its position.
pub(super) struct Listing<'c> {
    pub chart: View<'c>,
    mechanics: Mechanics,
    limits: Limits,
    networks: SliceNumbering<u32, u32>,
    /// The position of each group's first state, and then the number of states.
    firsts: Vec<u32>,
    /// The parts of all states, state after state.
    parts: Vec<u32>,
    /// How many parts a state has.
    width: usize,
}

/// Reading.
impl<'c> Listing<'c> {
    /// Reads all that is left in `reader`. Without `has_faults`, no fault counts as a step.
    pub fn read(
        chart: &'c Chart,
        has_faults: bool,
        mut reader: Reader,
        visit: Visit,
    ) -> Result<Self> {
        let mut listing = Self {
            chart: chart.view(),
            mechanics: Mechanics::new(chart, has_faults)?,
            limits: chart.model.limits.clone(),
            networks: SliceNumbering::default(),
            firsts: vec![0],
            parts: Vec::new(),
            width: chart.parts.len(),
        };
        let meter = Meter::new(&listing.limits);
        let counts: Vec<u32> = chart.parts.ids().map(|part| chart.state_count(part)).collect();
        let (mut network, mut parts, mut state) = (Vec::new(), Vec::new(), 0);
        while !reader.is_empty() {
            let length = reader.u32()?.index();
            meter.hold(costs::network_bytes(length))?;
            read_row(&mut reader, &mut network, length, state)?;
            require!(
                listing.mechanics.is_state(&network),
                "state {state} has no such network state"
            );
            listing.networks.number(&network);
            parts.clear();
            for _ in 0..=reader.u32()? {
                meter.hold(costs::state_bytes(listing.width))?;
                read_row(&mut reader, &mut parts, listing.width, state)?;
                let is_numbered = parts.iter().zip(&counts).all(|(part, count)| part < count);
                require!(is_numbered, "state {state} has a part whose state is not numbered");
                listing.parts.extend_from_slice(&parts);
                visit(&mut reader, state, &parts, Mechanics::now(&network))?;
                state = state.next();
            }
            listing.firsts.push(state);
        }
        Ok(listing)
    }
}

/// Replaces `row` with the next, which has `length` numbers and must be greater.
#[inline]
fn read_row(reader: &mut Reader, row: &mut Vec<u32>, length: usize, state: u32) -> Result {
    let shared = reader.u32()?.index();
    require!(shared <= row.len() && shared < length, "state {state} shares too much of a row");
    let replaced = row.get(shared).copied();
    row.truncate(shared);
    for _ in shared..length {
        row.push(reader.u32()?);
    }
    require!(Some(row[shared]) > replaced, "state {state} is out of order");
    Ok(())
}

/// Finding states.
impl Listing<'_> {
    /// The position of a start, which must be listed.
    pub fn position_of(&self, chart: &Chart, start: &Cluster) -> Result<u32> {
        let find = || {
            let network = self.networks.find(&self.mechanics.state_of(chart, start)?)?;
            self.find(network, &parts_of(chart, start)?)
        };
        find().ok_or_else(|| Error::Rejected("the listing lacks the state at the start".into()))
    }

    /// The state that a tick leads to from the one at `state`, if that is listed.
    pub fn after_tick(&self, state: u32, meter: &Meter) -> Result<Option<u32>> {
        let network = &self.networks[self.network_of(state)];
        meter.spend(network.len().saturating_add(self.width))?;
        let later = self.mechanics.after_tick(network).and_then(|later| self.networks.find(&later));
        Ok(later.and_then(|later| self.find(later, self.parts_at(state))))
    }

    fn network_of(&self, state: u32) -> u32 {
        u32::at(self.firsts.partition_point(|&first| first <= state)).previous()
    }

    #[inline]
    fn group(&self, network: u32) -> Range<u32> {
        self.firsts[network.index()]..self.firsts[network.next().index()]
    }

    #[inline]
    fn parts_at(&self, state: u32) -> &[u32] {
        &self.parts[state.index().strict_mul(self.width)..][..self.width]
    }

    #[inline]
    fn find(&self, network: u32, parts: &[u32]) -> Option<u32> {
        let mut open = self.group(network);
        while !open.is_empty() {
            let middle = open.start.midpoint(open.end);
            match self.parts_at(middle).cmp(parts) {
                Ordering::Less => open.start = middle.next(),
                Ordering::Greater => open.end = middle,
                Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    /// The same, but it first tries `guess`, which it then moves past the result. States that follow
    /// each other tend to lead by one label to states that do.
    #[inline]
    fn find_guessed(&self, network: u32, parts: &[u32], guess: &mut u32) -> Option<u32> {
        let is_right =
            self.group(network).contains(guess) && self.parts_at(*guess).iter().eq(parts);
        let found = if is_right { *guess } else { self.find(network, parts)? };
        *guess = found.next();
        Some(found)
    }
}

/// Closure.
impl Listing<'_> {
    /// Checks that every step of every state leads to a listed state, and lets `check` see them.
    pub fn require_closed(&self, check: Check) -> Result {
        let count = self.parts.len().strict_div(self.width);
        let size = count.div_ceil(MOST_PIECES).max(FEWEST_IN_A_PIECE);
        let piece = |first: usize| u32::at(first)..u32::at(first.saturating_add(size).min(count));
        let pieces: Vec<Range<u32>> = (0..count).step_by(size).map(piece).collect();
        let work = self.limits.work.strict_div(pieces.len().max(1) as u64);
        let share = Limits { work, ..self.limits.clone() };
        let check_piece = |piece: &Range<u32>| self.check_piece(piece.clone(), &share, check);
        threads::map(&pieces, self.limits.jobs, check_piece).into_iter().collect()
    }

    fn check_piece(&self, piece: Range<u32>, share: &Limits, check: Check) -> Result {
        let mut stepper = Stepper::new(self.width.strict_sub(1), Meter::new(share));
        let mut guesses: IdVec<LabelId, u32> = IdVec::default();
        let (mut parts, mut steps): (Vec<u32>, Vec<Step>) = (Vec::new(), Vec::new());
        let mut entered: Range<u32> = 0..0;
        for state in piece {
            let escapes = |cause: Cause| {
                Error::Rejected(format!("{cause} leads from state {state} out of the listing"))
            };
            let mut number =
                |cause, next: &NetworkState| self.networks.find(next).ok_or_else(|| escapes(cause));
            if !entered.contains(&state) {
                let network = self.network_of(state);
                stepper.enter(&self.mechanics, &self.networks[network], &mut number)?;
                entered = self.group(network);
            }
            self.parts_at(state).clone_into(&mut parts);
            steps.clear();
            let mut add = |cause: Cause, network: u32, parts: &[u32]| {
                let found = match cause {
                    Cause::Step(label) => self.find_guessed(network, parts, guesses.grow_to(label)),
                    _ => self.find(network, parts),
                };
                steps.push(Step { cause, to: found.ok_or_else(|| escapes(cause))? });
                Ok(())
            };
            match stepper.each(&self.mechanics, self.chart, &mut parts, &mut number, &mut add)? {
                None => check(state, &steps, &stepper.meter)?,
                Some(Obstacle::Fails(label)) => {
                    reject!("{} fails in state {state}", Cause::Step(label))
                }
                Some(Obstacle::Lacks { part, state: own, stimulus }) => reject!(
                    "state {state} needs the entry of part {part}, state {own} and stimulus \
                     {stimulus}, which the chart lacks"
                ),
            }
        }
        Ok(())
    }
}
