//! The cells that are no part's, and what moves do to them.
//!
//! The system must track the clock and some cell of every message, so that a network state shows
//! which messages may be in flight.

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_checker::base::slices::SliceNumbering;
use murphy_checker::cells::chart::{Chart, LabelId, NumberedStart};
use murphy_checker::cells::effects::{Fault, effects, guards};
use murphy_checker::cells::relation::{Constraint, Level, Move, QueueId, Relation};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::Budget;
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::define_id;
use murphy_formats::ids::Id as _;

use super::nodes::Cause;
use super::prefetch::prefetch_list;

/// Roughly the memory of a network state's first notes, and of one more for each move.
const RECORD_BYTES: usize = 120;
const NOTE_BYTES: usize = 18;

define_id! {
    /// The number of a network state.
    pub struct NetworkId;
}

/// Where a move leads that is not enabled.
const NOWHERE: NetworkId = NetworkId(u32::MAX);

/// A cell that is not 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setting {
    /// The cell.
    pub level: Level,
    /// Its value.
    pub value: u32,
}

/// What can happen in a network state, whatever the tuple is.
#[derive(Default)]
pub struct Prospects {
    /// The clock.
    pub now: u32,
    /// Whether it may be that of a settled state.
    pub is_quiet: bool,
    /// How many more messages the cap allows.
    room: i64,
    /// The nodes' own moves, and then each message that may be delivered.
    pub causes: Vec<Cause>,
    /// The drops and duplicates, message by message, then ticks and healing, with where each leads.
    pub faults: Vec<(Fault, NetworkId)>,
}

/// One thing that is known of a network state. All of it lies together, to be fetched at once.
#[derive(Clone, Copy)]
enum Note {
    Clock(u32),
    /// So many messages are in flight.
    Flight(u32),
    /// It is not that of a settled state.
    Busy,
    /// This message may be delivered.
    Offer(MessageId),
    Fault {
        fault: Fault,
        next: NetworkId,
    },
    /// A step with this label has been tried.
    Tried {
        label: LabelId,
        next: NetworkId,
    },
}

/// Where a label led from the network state in which it was last looked up.
#[derive(Clone, Copy)]
struct Recent {
    from: NetworkId,
    next: NetworkId,
}

/// The network states that have been met. One of them is *current*.
pub struct NetworkState {
    /// The system. Cells may be appended for messages that are charted later.
    pub system: System,
    /// The settings of each, by ascending level.
    pub rows: SliceNumbering<NetworkId, Setting>,
    /// Those of the current one.
    pub prospects: Prospects,
    current: NetworkId,
    /// What is known of each. That is nothing until it is first current, and never nothing after.
    records: IdVec<NetworkId, Vec<Note>>,
    recent: IdVec<LabelId, Recent>,
    /// How many more messages each label leaves in flight.
    growth: IdVec<LabelId, i32>,
    /// Each label's move, without the parts' cells.
    moves: IdVec<LabelId, Move>,
    /// The result of the last [`change`](Self::change).
    changed: Vec<Setting>,
    images: Vec<u32>,
    /// How many moves have been applied, enabled or not.
    pub applied: u64,
}

/// Entering a network state.
impl NetworkState {
    /// None yet.
    pub fn new(system: System) -> Self {
        Self {
            system,
            rows: SliceNumbering::default(),
            prospects: Prospects::default(),
            current: NOWHERE,
            records: IdVec::default(),
            recent: IdVec::default(),
            growth: IdVec::default(),
            moves: IdVec::default(),
            changed: Vec::new(),
            images: Vec::new(),
            applied: 0,
        }
    }

    /// The network state of a start.
    pub fn at_start(&mut self, chart: &Chart, start: &NumberedStart) -> NetworkId {
        let initial = self.system.initial(chart, start);
        let is_part = |level: Level| matches!(self.system.cells[level], Cell::Part(_));
        let settings = initial.with_ids().map(|(level, &value)| Setting { level, value });
        let settings = settings.filter(|setting| setting.value != 0 && !is_part(setting.level));
        self.rows.number(&settings.collect::<Vec<Setting>>())
    }

    /// Roughly the memory that they hold.
    pub fn bytes(&self) -> usize {
        self.rows.bytes() + RECORD_BYTES * self.records.len() + NOTE_BYTES * self.applied as usize
    }

    /// How many copies of messages are in flight, where they are counted.
    pub fn copies(&self, id: NetworkId) -> u32 {
        let is_count =
            |setting: &&Setting| matches!(self.system.cells[setting.level], Cell::Copies(_));
        self.rows[id].iter().filter(is_count).map(|setting| setting.value).sum()
    }

    /// Starts to fetch what is known of network states that will be current soon, and later.
    #[inline]
    pub fn prefetch(&self, soon: NetworkId, later: NetworkId) {
        prefetch_list(&self.records, soon.index(), later.index());
    }

    /// Makes a network state current.
    #[inline]
    pub fn enter(&mut self, chart: &Chart, id: NetworkId) -> Result<(), Error> {
        if id == self.current { Ok(()) } else { self.switch(chart, id) }
    }

    fn switch(&mut self, chart: &Chart, id: NetworkId) -> Result<(), Error> {
        self.current = id;
        self.records.resize(self.rows.len(), Vec::new());
        if self.records[id].is_empty() {
            let mut notes: Vec<Note> = self.describe();
            self.note_faults(chart, &mut notes)?;
            self.records[id] = notes;
        }
        let cap: Option<u32> =
            if self.system.lossless { None } else { chart.model.bounds.messages };
        let Prospects { now, is_quiet, room, causes, faults } = &mut self.prospects;
        *now = 0;
        *is_quiet = true;
        *room = cap.map_or(i64::MAX, i64::from);
        causes.clear();
        causes.push(Cause::OWN);
        faults.clear();
        for &note in &self.records[id] {
            match note {
                Note::Clock(value) => *now = value,
                Note::Flight(count) => *room -= i64::from(count),
                Note::Busy => *is_quiet = false,
                Note::Offer(message) => causes.push(Cause::delivery(message)),
                Note::Fault { fault, next } => faults.push((fault, next)),
                Note::Tried { label, next } => self.recent[label] = Recent { from: id, next },
            }
        }
        Ok(())
    }

    /// The value of `cell` in the current network state.
    fn value(&self, cell: Cell) -> u32 {
        let mut settings = self.rows[self.current].iter();
        settings
            .find(|setting| self.system.cells[setting.level] == cell)
            .map_or(0, |setting| setting.value)
    }

    /// What the cells of the current network state say by themselves.
    fn describe(&self) -> Vec<Note> {
        let (system, settings) = (&self.system, &self.rows[self.current]);
        let mut notes: Vec<Note> = Vec::with_capacity(2 * settings.len() + 2);
        let is_busy =
            settings.iter().any(|setting| system.is_quiet_at_zero(system.cells[setting.level]));
        let (now, in_flight) = (self.value(Cell::Clock), self.value(Cell::Flight));
        // One of the first two notes is always made, so that the record is not empty.
        if now > 0 || !is_busy {
            notes.push(Note::Clock(now));
        }
        if is_busy {
            notes.push(Note::Busy);
        }
        if in_flight > 0 {
            notes.push(Note::Flight(in_flight));
        }
        let heads = settings.iter().filter_map(|setting| messages(system, setting).first());
        notes.extend(heads.copied().map(Note::Offer));
        notes
    }

    /// Notes where each fault leads from the current network state.
    fn note_faults(&mut self, chart: &Chart, notes: &mut Vec<Note>) -> Result<(), Error> {
        for fault in self.faults_worth_trying(chart) {
            let Some(relations) = self.system.fault(chart, fault) else { continue };
            let mut copy: usize = 0;
            while let Some(next) = self.apply(&relations, copy)? {
                notes.push(Note::Fault { fault, next });
                copy += 1;
            }
        }
        Ok(())
    }

    /// The checker's `System::fault` and its relations alone decide whether a fault is enabled. This
    /// only saves time, by leaving out what they would refuse: a message that is not in flight, drops
    /// and duplicates if both budgets are 0, ticks past `time`, and healing without a partition. To
    /// leave out more would give a proof that the checker rejects.
    fn faults_worth_trying(&self, chart: &Chart) -> impl Iterator<Item = Fault> + use<> {
        let bounds = &chart.model.bounds;
        let mut flight: Vec<MessageId> = Vec::new();
        if bounds.allows(Budget::Drops) || bounds.allows(Budget::Duplicates) {
            let settings = self.rows[self.current].iter();
            flight.extend(settings.flat_map(|setting| messages(&self.system, setting)));
            flight.dedup();
        }
        let is_cut: bool = self.value(Cell::Cut) > 0;
        let faults = Fault::all(flight, bounds.time - self.value(Cell::Clock));
        faults.filter(move |&fault| fault != Fault::Heal || is_cut)
    }
}

/// Moves from the current network state.
impl NetworkState {
    /// Whether a step with `label` can begin.
    pub fn allows(&mut self, chart: &Chart, label: LabelId) -> Result<bool, Error> {
        let relations: Move = self.system.keep(guards(chart, &chart.labels[label]));
        self.change(&relations, 0)
    }

    /// Where a step with `label` leads, if it is enabled.
    #[inline]
    pub fn after(&mut self, chart: &Chart, label: LabelId) -> Result<Option<NetworkId>, Error> {
        let next: NetworkId = match self.recent.get(label) {
            Some(recent) if recent.from == self.current => recent.next,
            Some(_) if i64::from(self.growth[label]) > self.prospects.room => NOWHERE,
            _ => self.try_label(chart, label)?,
        };
        Ok((next != NOWHERE).then_some(next))
    }

    fn try_label(&mut self, chart: &Chart, label: LabelId) -> Result<NetworkId, Error> {
        for new in &chart.labels.items()[self.moves.len()..] {
            self.moves.push(self.system.keep(effects(chart, new)));
            self.growth.push(new.sends.len() as i32 - i32::from(new.takes.is_some()));
            self.recent.push(Recent { from: NOWHERE, next: NOWHERE });
        }
        // The move is lent out, since applying it changes the rest of `self`.
        let relations: Move = std::mem::take(&mut self.moves[label]);
        let applied = self.apply(&relations, 0);
        self.moves[label] = relations;
        let next: NetworkId = applied?.unwrap_or(NOWHERE);
        self.records[self.current].push(Note::Tried { label, next });
        self.recent[label] = Recent { from: self.current, next };
        Ok(next)
    }

    fn apply(&mut self, relations: &Move, copy: usize) -> Result<Option<NetworkId>, Error> {
        let is_enabled: bool = self.change(relations, copy)?;
        Ok(is_enabled.then(|| self.rows.number(&self.changed)))
    }

    /// Puts in `changed` an outcome of `relations`, and says if there is one. A fault in a queue has
    /// one for each `copy` of its message, and any other move has only that for copy 0.
    fn change(&mut self, relations: &Move, mut copy: usize) -> Result<bool, Error> {
        self.applied += 1;
        self.changed.clear();
        let mut rest: &[Setting] = &self.rows[self.current];
        for &Constraint { level, ref relation } in relations {
            let mut value: u32 = 0;
            while let [setting, later @ ..] = rest
                && setting.level <= level
            {
                if setting.level == level {
                    value = setting.value;
                } else {
                    self.changed.push(*setting);
                }
                rest = later;
            }
            self.images.clear();
            relation.image(value, &mut self.system.queues, &mut self.images)?;
            let chosen: usize =
                if has_outcome_per_copy(relation) { std::mem::take(&mut copy) } else { 0 };
            let Some(&value) = self.images.get(chosen) else { return Ok(false) };
            if value != 0 {
                self.changed.push(Setting { level, value });
            }
        }
        self.changed.extend_from_slice(rest);
        Ok(copy == 0)
    }
}

/// Whether a relation on a cell of the network can have several next values. A move has at most one
/// such relation, since a message travels in one queue.
#[inline]
fn has_outcome_per_copy(relation: &Relation) -> bool {
    match relation {
        Relation::Replace { .. } => true,
        Relation::Add { .. } | Relation::Mark { .. } | Relation::Pass { .. } => false,
        Relation::Pairs(_) => unreachable!("only the cells of parts have tables"),
    }
}

/// The messages that a setting shows to be in flight; of a queue, the head first.
fn messages<'a>(system: &'a System, setting: &Setting) -> &'a [MessageId] {
    match &system.cells[setting.level] {
        Cell::Copies(message) | Cell::Seen(message) => std::slice::from_ref(message),
        Cell::Queue { .. } => &system.queues[QueueId(setting.value)],
        Cell::Part(_) | Cell::Budget(_) | Cell::Clock | Cell::Flight | Cell::Cut | Cell::Events => {
            &[]
        }
    }
}
