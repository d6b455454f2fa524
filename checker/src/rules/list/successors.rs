//! All that can happen next in one whole state, at a span of times.
//!
//! These are the [`moves`](crate::cells::moves) and step boxes of the cell system, read straight from
//! the chart. A step leaves the clock alone, so it happens at those times of the span that its label
//! admits. A message that no cell shows is not in flight, and so has no delivery and no fault.

use murphy_formats::Result;
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::PartId;

use super::costs;
use super::state::{Held, Setting, set, value_at};
use crate::base::id_vec::IdVec;
use crate::base::intern::Map;
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, ClockSpan, FanId, LabelId, StateId, StimulusId, Transition};
use crate::cells::costs::label_bytes;
use crate::cells::effects::{Fault, effects, guards};
use crate::cells::moves::Origin;
use crate::cells::relation::{Constraint, Level, Move, QueueId, Queues};
use crate::cells::sought::Sought;
use crate::cells::system::System;
use crate::semantics::mph::Budget;

/// One thing that can happen.
#[derive(Clone, Copy)]
pub enum Sequel<'a> {
    /// An event leads to another state.
    Moves {
        /// The event.
        origin: Origin,
        /// The next state.
        cells: &'a [Setting],
        /// The times at which it can happen.
        clock: ClockSpan,
    },
    /// The clock advances.
    Waits {
        /// The times that it can reach.
        clock: ClockSpan,
    },
    /// A step or the monitors fail, and failures are sought.
    Fails {
        /// The label of the step.
        label: LabelId,
        /// The times at which it can begin.
        clock: ClockSpan,
    },
    /// An entry that may be needed is missing.
    Lacks {
        /// Its part.
        part: PartId,
        /// Its state.
        state: StateId,
        /// Its stimulus.
        stimulus: StimulusId,
    },
}

/// All that the sequels of a fan depend on. The state of its own node is not part of that.
#[derive(PartialEq, Eq, Hash)]
struct FanUse {
    fan: FanId,
    other_cells: Vec<Setting>,
    clock: ClockSpan,
}

/// Finds the sequels of one state after another.
pub struct Successors {
    /// The system. Whenever the chart numbers a message, a cell of that must be added at once.
    pub system: System,
    /// What has been spent on it.
    pub meter: Meter,
    seeks_failures: bool,
    part_levels: IdVec<PartId, Level>,
    /// Each label's move, without the parts' cells.
    moves: IdVec<LabelId, Move>,
    /// The fewest events with which each use of a fan has been followed.
    followed: Map<FanUse, u32>,
    next: Next,
}

impl Successors {
    /// It begins with nothing followed. `system` must track every part and every message.
    pub fn new(chart: &Chart, system: System, sought: &Sought) -> Self {
        let level_of = |part| system.cells.find(&Cell::Part(part)).expect("every part is tracked");
        Self {
            part_levels: chart.parts.ids().map(level_of).collect(),
            system,
            meter: Meter::new(&chart.model.limits),
            seeks_failures: sought.is_violation(),
            moves: IdVec::default(),
            followed: Map::default(),
            next: Next::default(),
        }
    }

    /// The state that `part` has among `cells`.
    #[inline]
    pub fn state_of(&self, cells: &[Setting], part: PartId) -> StateId {
        StateId(value_at(cells, self.part_levels[part]))
    }

    /// Makes [`each`](Self::each) leave out nothing on account of its earlier calls.
    pub fn forget(&mut self) {
        self.followed = Map::default();
    }

    /// Visits every sequel of `from`. It may leave out one that it has visited before, from a state
    /// that was held within no more events.
    pub fn each(
        &mut self,
        chart: &Chart,
        from: Held,
        visit: &mut impl FnMut(Sequel) -> Result,
    ) -> Result {
        for label in &chart.labels.items()[self.moves.len()..] {
            self.meter.hold(label_bytes(label))?;
            self.moves.push(self.system.keep(effects(chart, label)));
        }
        for node in chart.nodes() {
            self.follow_entry(chart, from, node, StimulusId::OWN_MOVES, visit)?;
        }
        for setting in from.cells {
            self.meter.spend(costs::ENTRY_WORK)?;
            match self.system.cells[setting.level] {
                Cell::Copies(message) | Cell::Seen(message) => {
                    self.follow_messages(chart, from, &[message], visit)?;
                }
                Cell::Queue { .. } => {
                    let contents = self.system.queues[QueueId(setting.value)].clone();
                    self.follow_messages(chart, from, &contents, visit)?;
                }
                Cell::Cut => self.follow_fault(chart, from, Fault::Heal, visit)?,
                Cell::Part(_) | Cell::Budget(_) | Cell::Clock | Cell::Flight | Cell::Events => {}
            }
        }
        let time = chart.model.bounds.time;
        if from.clock.first < time {
            let clock = ClockSpan { first: from.clock.first.strict_add(1), last: time };
            visit(Sequel::Waits { clock })?;
        }
        Ok(())
    }

    /// Delivers the first of some messages in flight, and drops and duplicates each.
    fn follow_messages(
        &mut self,
        chart: &Chart,
        from: Held,
        messages: &[MessageId],
        visit: &mut impl FnMut(Sequel) -> Result,
    ) -> Result {
        self.meter.spend(messages.len())?;
        let recipient = chart.messages[messages[0]].recipient;
        self.follow_entry(chart, from, recipient, chart.stimulus(messages[0]), visit)?;
        let bounds = &chart.model.bounds;
        if bounds.allows(Budget::Drops) || bounds.allows(Budget::Duplicates) {
            // The move of a fault stands for every copy of its message.
            let mut distinct = messages.to_vec();
            distinct.sort_unstable();
            distinct.dedup();
            for message in distinct {
                self.follow_fault(chart, from, Fault::Drop(message), visit)?;
                self.follow_fault(chart, from, Fault::Duplicate(message), visit)?;
            }
        }
        Ok(())
    }

    fn follow_fault(
        &mut self,
        chart: &Chart,
        from: Held,
        fault: Fault,
        visit: &mut impl FnMut(Sequel) -> Result,
    ) -> Result {
        self.meter.spend(costs::BUILDING_WORK)?;
        let Some(relations) = self.system.fault(chart, fault) else { return Ok(()) };
        let (origin, clock) = (Origin::Fault(fault), from.clock);
        self.next.begin(from.cells, relations.len(), &self.meter)?;
        self.next.apply(&relations, &mut self.system.queues, &self.meter, &mut |cells| {
            visit(Sequel::Moves { origin, cells, clock })
        })
    }

    fn follow_entry(
        &mut self,
        chart: &Chart,
        from: Held,
        node: PartId,
        stimulus: StimulusId,
        visit: &mut impl FnMut(Sequel) -> Result,
    ) -> Result {
        self.meter.spend(costs::ENTRY_WORK)?;
        let state = self.state_of(from.cells, node);
        let Some(entry) = chart.entry_with_fans(node, state, stimulus) else {
            return visit(Sequel::Lacks { part: node, state, stimulus });
        };
        for &transition in entry.transitions {
            self.follow_step(chart, from, transition, visit)?;
        }
        for &fan in entry.fans {
            // What a lossless argument leaves out of a fan depends on the state that follows it.
            if self.system.lossless || self.is_new_use(fan, node, from)? {
                for &transition in chart.fan(fan) {
                    self.follow_step(chart, from, transition, visit)?;
                }
            }
        }
        Ok(())
    }

    /// Notes that `node` follows `fan`, and says whether that can give anything new.
    fn is_new_use(&mut self, fan: FanId, node: PartId, from: Held) -> Result<bool> {
        self.meter.spend(costs::lookup_work(from.cells.len(), 0))?;
        let mut other_cells = from.cells.to_vec();
        set(&mut other_cells, self.part_levels[node], 0);
        let fan_use = FanUse { fan, other_cells, clock: from.clock };
        if self.followed.get(&fan_use).is_some_and(|&events| events <= from.events) {
            return Ok(false);
        }
        self.meter.hold(costs::state_bytes(from.cells.len()))?;
        self.followed.insert(fan_use, from.events);
        Ok(true)
    }

    /// Follows a transition of a node, with the monitors' reaction to it.
    #[inline]
    fn follow_step(
        &mut self,
        chart: &Chart,
        from: Held,
        transition: Transition,
        visit: &mut impl FnMut(Sequel) -> Result,
    ) -> Result {
        self.meter.spend(costs::ENTRY_WORK)?;
        let (id, label) = (transition.label, &chart.labels[transition.label]);
        if self.system.lossless
            && self.system.omits(chart, self.state_of(from.cells, label.part), transition)
        {
            return Ok(());
        }
        let Some(clock) = label.clock.map_or(Some(from.clock), |span| span.overlap(from.clock))
        else {
            return Ok(());
        };
        self.next.begin(from.cells, self.moves[id].len(), &self.meter)?;
        let mut fails = label.fails;
        if let Some(emission) = label.emits {
            let (part, stimulus) = (chart.monitors(), emission.into());
            let state = self.state_of(from.cells, part);
            match chart.entry(part, state, stimulus) {
                None => return visit(Sequel::Lacks { part, state, stimulus }),
                // A monitor's `assume` is false.
                Some([]) => return Ok(()),
                // The monitors make no choices, so there is no other.
                Some([reaction, ..]) => {
                    fails = chart.labels[reaction.label].fails;
                    set(&mut self.next.cells, self.part_levels[part], reaction.next.0);
                }
            }
        }
        if !fails {
            set(&mut self.next.cells, self.part_levels[label.part], transition.next.0);
            let relations = &self.moves[id];
            self.next.apply(relations, &mut self.system.queues, &self.meter, &mut |cells| {
                visit(Sequel::Moves { origin: Origin::Step(id), cells, clock })
            })
        } else if self.seeks_failures {
            self.meter.spend(costs::BUILDING_WORK)?;
            let relations = self.system.keep(guards(chart, label));
            self.next.apply(&relations, &mut self.system.queues, &self.meter, &mut |_| {
                visit(Sequel::Fails { label: id, clock })
            })
        } else {
            Ok(())
        }
    }
}

/// The next state, while it is being made.
#[derive(Default)]
struct Next {
    cells: Vec<Setting>,
    /// A stack of the next values that are being gone through, outermost level first.
    values: Vec<u32>,
}

impl Next {
    /// Starts from `cells`, to which a move of so many `relations` will be applied.
    #[inline]
    fn begin(&mut self, cells: &[Setting], relations: usize, meter: &Meter) -> Result {
        self.cells.clear();
        self.cells.extend_from_slice(cells);
        meter.spend(costs::move_work(cells.len(), relations))
    }

    /// Visits each state that `relations` make of the cells, and leaves those as they were.
    fn apply(
        &mut self,
        relations: &[Constraint],
        queues: &mut Queues,
        meter: &Meter,
        visit: &mut impl FnMut(&[Setting]) -> Result,
    ) -> Result {
        let Some((Constraint { level, relation }, rest)) = relations.split_first() else {
            return visit(&self.cells);
        };
        let (value, first) = (value_at(&self.cells, *level), self.values.len());
        relation.charged_image(value, queues, &mut self.values, meter)?;
        for position in first..self.values.len() {
            set(&mut self.cells, *level, self.values[position]);
            self.apply(rest, queues, meter, visit)?;
        }
        self.values.truncate(first);
        set(&mut self.cells, *level, value);
        Ok(())
    }
}
