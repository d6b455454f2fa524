//! The states that a search has reached, each with the times at which it has, layer by layer.

use std::collections::BTreeMap;
use std::ops::Range;

use murphy_checker::base::slices::SliceNumbering;
use murphy_checker::cells::chart::ClockSpan;
use murphy_checker::rules::list::costs;
use murphy_checker::rules::list::state::{Setting, likely_position};
use murphy_formats::define_id;
use murphy_formats::ids::Id as _;

use crate::encode::list::{Period, put_closed_state, put_state};

/// Roughly the memory of a span of times in the ordered map.
const SPAN_BYTES: usize = 24;

define_id! {
    /// The number of a state, whatever the clock says.
    pub struct ListedId;
}

/// A state at some times, none of which is reached with fewer events.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub state: ListedId,
    pub clock: ClockSpan,
}

pub struct Reached {
    pub states: SliceNumbering<ListedId, Setting>,
    /// The layers one after another, and then what has been added to the next.
    pub arrivals: Vec<Arrival>,
    /// Where each layer begins, and then where the last ends.
    starts: Vec<usize>,
    /// By state and first time, the last time of each span that is reached. No two spans of a state
    /// touch. Without a clock it stays empty.
    spans: BTreeMap<(ListedId, u32), u32>,
    /// The end of the clock.
    time: u32,
    /// What the checker will charge for the states.
    listed_bytes: usize,
}

/// Adding.
impl Reached {
    /// One layer, which has the `initials` at the time `now`, and the number of each of those.
    pub fn new(
        initials: impl Iterator<Item = Vec<Setting>>,
        now: u32,
        time: u32,
    ) -> (Self, Vec<ListedId>) {
        let mut reached = Self {
            states: SliceNumbering::default(),
            arrivals: Vec::new(),
            starts: vec![0],
            spans: BTreeMap::new(),
            time,
            listed_bytes: 0,
        };
        let mut numbers: Vec<ListedId> = Vec::new();
        for cells in initials {
            reached.add(&cells, ClockSpan { first: now, last: now });
            numbers.push(reached.states.number(&cells));
        }
        reached.end_layer();
        (reached, numbers)
    }

    /// Adds to the next layer those times of `clock` at which `cells` are new.
    #[inline]
    pub fn add(&mut self, cells: &[Setting], clock: ClockSpan) {
        let known: usize = self.states.len();
        let state: ListedId = match self.states.find_guessed(cells, likely_position(cells)) {
            Some(known) => known,
            None => self.states.number(cells),
        };
        let is_new: bool = state.index() == known;
        if is_new {
            self.listed_bytes += costs::state_bytes(cells.len());
        }
        if self.time > 0 {
            self.add_times(state, clock);
        } else if is_new {
            self.arrivals.push(Arrival { state, clock });
        }
    }

    /// Joins `clock` with the spans that it touches, from the latest down, and adds the gaps.
    fn add_times(&mut self, state: ListedId, clock: ClockSpan) {
        let touching = (state, 0)..=(state, clock.last.saturating_add(1));
        let (mut joined, mut open): (ClockSpan, Option<u32>) = (clock, Some(clock.last));
        while let Some((&(_, first), &last)) = self.spans.range(touching.clone()).next_back()
            && last.saturating_add(1) >= clock.first
        {
            if first <= clock.first && clock.last <= last {
                return;
            }
            self.spans.remove(&(state, first));
            if let Some(open) = open.filter(|&open| last < open) {
                let clock = ClockSpan { first: last + 1, last: open };
                self.arrivals.push(Arrival { state, clock });
            }
            open = first.checked_sub(1);
            joined = ClockSpan { first: joined.first.min(first), last: joined.last.max(last) };
        }
        if let Some(last) = open.filter(|&open| clock.first <= open) {
            self.arrivals.push(Arrival { state, clock: ClockSpan { first: clock.first, last } });
        }
        self.spans.insert((state, joined.first), joined.last);
    }

    /// Makes a layer of what has been added, unless that is nothing. Says whether it did.
    pub fn end_layer(&mut self) -> bool {
        let start: usize = self.starts[self.starts.len() - 1];
        if self.time > 0 {
            let mut layer: Vec<Arrival> = self.arrivals.split_off(start);
            layer.sort_unstable_by_key(|arrival| (arrival.state, arrival.clock.first));
            layer.dedup_by(|later, earlier| {
                let goes_on =
                    later.state == earlier.state && later.clock.first - 1 == earlier.clock.last;
                if goes_on {
                    earlier.clock.last = later.clock.last;
                }
                goes_on
            });
            self.arrivals.extend(layer);
        }
        let has_any: bool = self.arrivals.len() > start;
        if has_any {
            self.starts.push(self.arrivals.len());
        }
        has_any
    }
}

/// Reading.
impl Reached {
    /// The depth of the last layer.
    pub fn depth(&self) -> u32 {
        self.starts.len() as u32 - 2
    }

    /// The positions among the arrivals of the layer at `depth`.
    pub fn layer(&self, depth: u32) -> Range<usize> {
        self.starts[depth as usize]..self.starts[depth as usize + 1]
    }

    /// How many states are first reached at `depth`, each time counting as a state of its own.
    pub fn count(&self, depth: u32) -> u128 {
        let times = |arrival: &Arrival| u128::from(arrival.clock.last - arrival.clock.first) + 1;
        self.arrivals[self.layer(depth)].iter().map(times).sum()
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.states.bytes() + size_of_val(&*self.arrivals) + SPAN_BYTES * self.spans.len()
    }

    /// The most that the checker will charge for the list. An arrival may give it two periods.
    pub fn checker_bytes(&self) -> usize {
        self.listed_bytes + 2 * costs::PERIOD_BYTES * self.arrivals.len()
    }

    /// The evidence for every depth, once no layer follows the last.
    pub fn closed_list(&self) -> Vec<u8> {
        let mut firsts: Vec<u32> = vec![u32::MAX; self.states.len()];
        for arrival in &self.arrivals {
            let first: &mut u32 = &mut firsts[arrival.state.index()];
            *first = arrival.clock.first.min(*first);
        }
        let mut bytes: Vec<u8> = Vec::new();
        for (cells, first) in self.states.iter().zip(firsts) {
            put_closed_state(&mut bytes, cells, first);
        }
        bytes
    }

    /// The evidence for the layers up to `depth`. Times that they lack get one event more.
    pub fn list_up_to(&self, depth: u32) -> Vec<u8> {
        let mut dated: Vec<(Arrival, u32)> = Vec::new();
        for events in 0..=depth {
            dated.extend(self.arrivals[self.layer(events)].iter().map(|&each| (each, events)));
        }
        dated.sort_unstable_by_key(|(arrival, _)| (arrival.state, arrival.clock.first));
        let (mut bytes, mut periods): (Vec<u8>, Vec<Period>) = (Vec::new(), Vec::new());
        for of_state in dated.chunk_by(|(one, _), (other, _)| one.state == other.state) {
            periods.clear();
            for &(Arrival { clock, .. }, events) in of_state {
                periods.pop_if(|gap| gap.first == clock.first);
                periods.push(Period { first: clock.first, events });
                if clock.last < self.time {
                    periods.push(Period { first: clock.last + 1, events: depth + 1 });
                }
            }
            put_state(&mut bytes, &self.states[of_state[0].0.state], &periods);
        }
        bytes
    }
}
