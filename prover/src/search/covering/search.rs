//! One covering search, under fixed guesses.
//!
//! Elements are expanded oldest first, in batches. Threads work out a batch's successors from tables
//! that none of them changes, and one thread then takes them in, in order. So the result does not
//! depend on the number of threads.

use murphy_checker::cells::chart::NumberedStart;
use murphy_checker::cells::system::System;
use murphy_checker::rules::cover::counters::Tracked;
use murphy_formats::argument::{Cell, MessageId, Rule};
use murphy_formats::timeline::Event;

use super::charter::Charter;
use super::expand::{Expander, Expansion, Scratch, Successor};
use super::group::Group;
use super::judge::Judge;
use super::notes::{Notes, Written};
use super::replay::{Alarm, Replayed, replay};
use super::saturate::Draft;
use super::steps::{StateSet, Steps};
use super::store::{ElementId, Store};
use super::{Form, Guesses, Stall, export, orbits};
use crate::base::threads::in_parallel;
use crate::search::abstraction::LazyChart;
use crate::search::abstraction::numbered;
use crate::search::abstraction::realise;
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::task::LoadedTask;
use crate::search::{Absence, Depth, Settings, Tally};
use crate::walk::Goal;

/// A batch is at most this share of what waits, since an element may replace a later one.
const BATCH_SHARE: usize = 8;
const LARGEST_BATCH: usize = 512;
/// A smaller batch is not worth starting threads for.
const SMALLEST_SHARED_BATCH: usize = 64;
/// How many alarms may turn out to need a message twice, or out of order, before the search ends.
const MOST_UNREALISTIC: u32 = 16;
/// The table lookups in one unit of the race's work.
const LOOKUPS_PER_WORK: usize = 6;

pub enum Ending {
    Proved(Absence),
    Found(Vec<Event>),
    /// An alarm or the chart showed a guess to be wrong. These are the guesses that remain.
    Refined(Guesses),
    /// What is sought can be reached on a sticky network, and no timeline was found.
    Unrealistic,
    /// The notes to go on from could not be used.
    Misread,
}

/// A `reachable` that will be asked next, whose witness the search may pass on its way.
struct Errand<'m> {
    property: usize,
    task: LoadedTask<'m>,
    judge: Judge,
    /// How many elements have met it so far.
    hits: u64,
}

pub struct Search<'m> {
    task: &'m LoadedTask<'m>,
    guesses: &'m Guesses,
    jobs: usize,
    cells: Vec<Cell>,
    charter: Charter<'m>,
    store: Store,
    judge: Judge,
    errands: Vec<Errand<'m>>,
    scratch: Scratch,
    /// The alarms that are not looked into yet.
    alarms: Vec<Alarm>,
    unrealistic: u32,
    /// The number of entries when the chart was last seen to be symmetric.
    symmetric_at: u64,
    /// The work between two pages of notes, if there is a journal to put them in.
    work_per_page: Option<u64>,
    /// The work that was done when the last page was written.
    noted_at: u64,
    written: Written,
}

impl<'m> Search<'m> {
    pub fn run(
        task: &'m LoadedTask<'m>,
        settings: &Settings,
        handle: &'m EngineHandle,
        form: Form,
        guesses: &'m Guesses,
        notes: Option<Notes>,
    ) -> Result<Ending, Halt> {
        let (model, cells) = (task.model, export::tracked_cells(task.model));
        let lazy = LazyChart::new(model, &task.starts, &settings.limits);
        let parts: usize = lazy.parts.len();
        let group = Group::new(&guesses.classes, parts);
        handle.spend((group.order() * parts * (1 + group.generators)) as u64 / 4)?;
        let steps = Steps::new(form, group, Tracked::new(&model.bounds, &cells)?, parts);
        let judge = Judge::new(&lazy, task.sought.clone())?;
        let mut errands: Vec<Errand> = Vec::new();
        for &property in &settings.witnesses {
            let task: LoadedTask = task.with_goal(Goal::Witness(property));
            let judge = Judge::new(&lazy, task.sought.clone())?;
            errands.push(Errand { property, task, judge, hits: 0 });
        }
        let mut search = Self {
            task,
            guesses,
            jobs: settings.limits.jobs.max(1),
            cells,
            charter: Charter::new(lazy, steps, handle)?,
            store: Store::default(),
            judge,
            errands,
            scratch: Scratch::default(),
            alarms: Vec::new(),
            unrealistic: 0,
            symmetric_at: 0,
            work_per_page: settings.journal.then_some(settings.work_per_note),
            noted_at: handle.work(),
            written: Written::default(),
        };
        match search.explore(notes) {
            Ok(ending) => Ok(ending),
            Err(Stall::Halt(halt)) => Err(halt),
            Err(Stall::Asymmetric) => {
                let classes = search.charter.split_by_chart(&guesses.classes)?;
                Ok(Ending::Refined(Guesses { classes, ..guesses.clone() }))
            }
            Err(Stall::Misread) => Ok(Ending::Misread),
            Err(Stall::Uncharted) => unreachable!("only a thread of a batch cannot chart"),
        }
    }

    fn explore(&mut self, notes: Option<Notes>) -> Result<Ending, Stall> {
        self.charter.copy_new_numbers()?;
        if let Some(notes) = notes {
            self.resume(notes)?;
        }
        // After notes the starts are covered already, and this only finds their pointers again.
        for start in self.charter.lazy.starts.clone() {
            self.take_in_start(start)?;
        }
        let mut done: usize = self.store.expanded.last().map_or(0, |&id| id as usize + 1);
        loop {
            if let Some(ending) = self.look_into_alarms()? {
                return Ok(ending);
            }
            let waiting: usize = self.store.elements.len() - done;
            if waiting == 0 {
                return self.conclude();
            }
            self.take_notes();
            let end: usize = done + waiting.div_ceil(BATCH_SHARE).min(LARGEST_BATCH);
            self.expand_batch((done as ElementId..end as ElementId).collect())?;
            done = end;
            if self.charter.lazy.entries() > 4 * self.symmetric_at {
                self.require_symmetric()?;
            }
            let stored = self.store.elements.len() as u64;
            self.charter.handle.tally(Tally { stored, waiting: stored - done as u64 });
            let tables: usize = self.charter.steps.bytes() + self.charter.closures.bytes();
            self.charter.handle.holds(self.store.bytes() + 2 * self.charter.lazy.bytes() + tables);
        }
    }

    /// Goes on from `notes`. They leave the split trees out, which judging the elements grows again.
    fn resume(&mut self, notes: Notes) -> Result<(), Stall> {
        self.written = notes.restore(&mut self.charter, &mut self.store)?;
        for id in 0..self.store.elements.len() as ElementId {
            if self.store.element(id).replaced_by.is_none() {
                let work: usize = self.judge_element(id)?;
                self.spend(work)?;
            }
        }
        self.noted_at = self.charter.handle.work();
        Ok(())
    }

    /// Writes a page if one is due. Notes have no place for an alarm, so none may have been passed.
    fn take_notes(&mut self) {
        let handle: &EngineHandle = self.charter.handle;
        let is_due = |interval: u64| handle.work() - self.noted_at >= interval;
        if self.work_per_page.is_some_and(is_due) && self.unrealistic == 0 {
            handle.note(self.written.page(self.guesses, &self.charter, &self.store));
            self.noted_at = handle.work();
        }
    }

    fn require_symmetric(&mut self) -> Result<(), Stall> {
        if self.symmetric_at < self.charter.lazy.entries() {
            self.charter.require_symmetric()?;
            self.symmetric_at = self.charter.lazy.entries();
        }
        Ok(())
    }

    fn expander(&mut self) -> Expander<'_, Charter<'m>> {
        Expander {
            source: &mut self.charter,
            store: &self.store,
            joins: &self.guesses.joins,
            scratch: &mut self.scratch,
            found: Expansion::default(),
        }
    }

    fn take_in_start(&mut self, start: NumberedStart) -> Result<(), Stall> {
        let mut tuple: Vec<StateSet> = start.states.iter().map(|state| state.0).collect();
        if self.charter.steps.form == Form::Products {
            for (node, set) in self.charter.steps.nodes().zip(&mut tuple) {
                *set = self.charter.number_set(node, &[start.states[node]])?;
            }
        }
        let chart = &self.charter.lazy;
        let mut messages: Vec<MessageId> = start.flight;
        messages.sort_unstable();
        messages.dedup();
        let counters = self.charter.steps.tracked.of(&chart.start);
        let start =
            self.expander().start(Draft { tuple, messages, counters, stale: Vec::new() })?;
        self.take_in(start)?;
        self.store.starts.extend(self.store.pointers.pop());
        Ok(())
    }

    fn expand_batch(&mut self, mut batch: Vec<ElementId>) -> Result<(), Stall> {
        batch.retain(|&id| self.store.element(id).replaced_by.is_none());
        let mut shared = self.expand_side_by_side(&batch).into_iter();
        for id in batch {
            let expansion: Option<Expansion> = shared.next().flatten();
            if self.store.element(id).replaced_by.is_some() {
                self.spend(expansion.map_or(0, |wasted| wasted.work))?;
                continue;
            }
            let expansion: Expansion = match expansion {
                Some(expansion) => self.expander().complete(id, expansion)?,
                None => self.expander().expand(id)?,
            };
            let first: usize = self.store.pointers.len();
            self.take_in(expansion)?;
            self.store.note_expanded(id, first);
        }
        Ok(())
    }

    /// The expansions of `batch` in which every node's entries are charted.
    fn expand_side_by_side(&self, batch: &[ElementId]) -> Vec<Option<Expansion>> {
        if batch.len() < SMALLEST_SHARED_BATCH {
            return Vec::new();
        }
        let (shared, store, joins) = (self.charter.shared(), &self.store, &self.guesses.joins);
        let pieces: Vec<&[ElementId]> = batch.chunks(batch.len().div_ceil(4 * self.jobs)).collect();
        let expand_piece = |piece: usize| -> Vec<Option<Expansion>> {
            let (mut source, mut scratch) = (shared, Scratch::default());
            let expand = |&id: &ElementId| {
                let (source, scratch) = (&mut source, &mut scratch);
                let found = Expansion::default();
                Expander { source, store, joins, scratch, found }.expand(id).ok()
            };
            pieces[piece].iter().map(expand).collect()
        };
        in_parallel(pieces.len(), self.jobs, expand_piece).into_iter().flatten().collect()
    }

    fn spend(&self, lookups: usize) -> Result<(), Halt> {
        self.charter.handle.spend((lookups / LOOKUPS_PER_WORK) as u64)
    }

    /// Stores the successors of one element, and their pointers.
    fn take_in(&mut self, Expansion { successors, mut work }: Expansion) -> Result<(), Stall> {
        for successor in successors {
            match successor {
                Successor::Covered(pointer) => self.store.pointers.push(pointer),
                Successor::Fails(failing) if self.task.sought.is_violation() => {
                    self.alarms.push(Alarm::Fails(failing));
                }
                Successor::Fails(_) => {}
                Successor::Deferred(_) => unreachable!("the expansion was completed"),
                Successor::New(candidate) => {
                    let inserted = self.store.insert(candidate);
                    self.store.pointers.push(inserted.pointer);
                    work += 100 + 2 * inserted.work;
                    // An element with a known tuple may still have an earlier clock.
                    if inserted.is_new_tuple || self.task.model.bounds.time > 0 {
                        work += self.judge_element(inserted.pointer.element)?;
                    }
                }
            }
        }
        Ok(self.spend(work)?)
    }

    /// Notes an alarm if the element has a state that is sought, and runs the errands. Gives the work.
    fn judge_element(&mut self, id: ElementId) -> Result<usize, Stall> {
        let element = self.store.element(id);
        let (tuple, clock) = (&self.store.tuples[element.tuple], element.counters.clock);
        let meets = |judge: &mut Judge, charter: &Charter| -> Result<bool, Stall> {
            Ok(judge.find(&charter.lazy, charter.steps.states_of(tuple), clock)?.is_some())
        };
        if meets(&mut self.judge, &self.charter)? {
            self.alarms.push(Alarm::Meets(id));
        }
        let mut work: usize = std::mem::take(&mut self.judge.work);
        for position in (0..self.errands.len()).rev() {
            let errand: &mut Errand = &mut self.errands[position];
            let is_met: bool = meets(&mut errand.judge, &self.charter)?;
            work += std::mem::take(&mut errand.judge.work);
            errand.hits += u64::from(is_met);
            // Replays that keep failing are tried more and more rarely.
            if is_met
                && errand.hits.isqrt().pow(2) == errand.hits
                && let Replayed::Path(path) =
                    replay(&mut self.charter, &self.store, &mut errand.judge, Alarm::Meets(id))?
                && let Some(witness) = realise(&errand.task, &self.charter.lazy, &path)?
            {
                self.charter.handle.witnessed(errand.property, witness);
                self.errands.remove(position);
            }
        }
        Ok(work)
    }

    fn look_into_alarms(&mut self) -> Result<Option<Ending>, Stall> {
        let mut blamed: Option<Guesses> = None;
        for alarm in std::mem::take(&mut self.alarms).into_iter().take(MOST_UNREALISTIC as usize) {
            self.require_symmetric()?;
            match replay(&mut self.charter, &self.store, &mut self.judge, alarm)? {
                Replayed::Path(path) => {
                    self.charter.handle.spend(500 * path.hops.len() as u64)?;
                    if let Some(timeline) = realise(self.task, &self.charter.lazy, &path)? {
                        return Ok(Some(Ending::Found(timeline)));
                    }
                    self.unrealistic += 1;
                }
                Replayed::Spurious(kind) if blamed.is_none() => {
                    let joins = self.guesses.joins.without(kind);
                    let by_joins = Guesses { joins, ..self.guesses.clone() };
                    blamed = Some(self.blame_property(alarm)?.unwrap_or(by_joins));
                }
                Replayed::Spurious(_) => {}
            }
        }
        if self.unrealistic >= MOST_UNREALISTIC {
            return Ok(Some(Ending::Unrealistic));
        }
        Ok(blamed.map(Ending::Refined))
    }

    /// The guesses without the symmetries that the property lacks, if the alarm shows any.
    fn blame_property(&mut self, alarm: Alarm) -> Result<Option<Guesses>, Halt> {
        let Alarm::Meets(id) = alarm else { return Ok(None) };
        let old = &self.guesses.classes;
        let classes =
            orbits::split_by_property(&self.charter, &self.store, &mut self.judge, id, old)?;
        Ok((classes != *old).then(|| Guesses { classes, ..self.guesses.clone() }))
    }

    /// Writes the proof of a search that has closed, if it holds.
    fn conclude(&mut self) -> Result<Ending, Stall> {
        if self.unrealistic > 0 {
            return Ok(Ending::Unrealistic);
        }
        self.require_symmetric()?;
        if let Some(id) = orbits::find_sought_image(&self.charter, &self.store, &mut self.judge)? {
            return Ok(self
                .blame_property(Alarm::Meets(id))?
                .map_or(Ending::Unrealistic, Ending::Refined));
        }
        let splits: Vec<bool> = self.judge.splits(&self.charter.lazy)?;
        let bulk: Vec<u8> = export::bulk(&self.charter.steps, &self.store, &self.cells);
        let mut system =
            System { cells: numbered(self.cells.iter().copied()), ..System::default() };
        system.queues.number(Vec::new());
        let rule = Rule::Cover { generators: self.charter.steps.group.generator_images() };
        let header = self.charter.lazy.header(Depth::Every, rule, &system, splits);
        Ok(Ending::Proved(self.charter.lazy.absence(&header, &bulk)))
    }
}
