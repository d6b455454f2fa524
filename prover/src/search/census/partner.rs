//! The second chart of a census. It has a thread of its own if the jobs allow one, and does just the
//! same if they do not.

use std::time::Duration;

use murphy_checker::Error;
use murphy_checker::base::lookout;
use murphy_checker::base::threads::catch_panic;
use murphy_checker::cells::chart::{Chart, StateId};
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::EntryBlock;

use super::parcel::{Packer, Parcel, Unpacker};
use crate::base::crew::{Crew, Link, MemberId};
use crate::search::abstraction::LazyChart;
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::task::{LoadedTask, STEPS_PER_UNIT};
use crate::search::{Settings, Task};

/// The partner answers every job, if only with a limit, so this is merely how long one wait lasts.
const PATIENCE: Duration = Duration::from_millis(100);

/// States of a node, to be run with its first so many stimuli.
struct Job {
    states: Parcel,
    stimuli: u32,
}

/// What came of a job.
struct Outcome {
    /// What was new to the partner.
    found: Parcel,
    has_failure: bool,
    work: u64,
}

type Reply = Result<Outcome, Error>;

/// The census's side of the link.
pub struct Partner {
    crew: Crew<Job, Reply>,
    member: MemberId,
    packer: Packer,
    unpacker: Unpacker,
    /// How many jobs have not been collected.
    pending: usize,
    /// Whether a step of a collected job fails.
    pub has_failure: bool,
}

impl Partner {
    pub fn start(task: &Task, settings: &Settings) -> Result<Self, Halt> {
        let mut crew = Crew::new(settings.limits.jobs, settings.watch);
        let (task, limits, lookout) = (task.clone(), settings.limits.clone(), lookout::current());
        let body = move |link: Link<Job, Reply>| {
            let work = || serve(&Model::load(&task.subject, &limits)?, &task, &link);
            if let Err(error) = lookout::during(lookout, || catch_panic(work)) {
                link.send(Err(error));
            }
        };
        // SAFETY: the link stays in the body.
        let member = unsafe { crew.start(body) }.map_err(|why| Halt::GaveUp(why.to_string()))?;
        let (packer, unpacker) = (Packer::default(), Unpacker::default());
        Ok(Self { crew, member, packer, unpacker, pending: 0, has_failure: false })
    }

    /// Sets it to run a `block` of `chart` that begins at stimulus 0.
    pub fn assign(&mut self, chart: &Chart, block: &EntryBlock) {
        let states: Parcel = self.packer.pack(chart, block.part, block.states.clone());
        self.crew.tell(self.member, Job { states, stimuli: block.stimuli.end });
        self.pending += 1;
    }

    /// Waits until at most so many jobs are `left`, and numbers in `chart` what the others found.
    pub fn collect(
        &mut self,
        left: usize,
        chart: &mut LazyChart,
        handle: &EngineHandle,
    ) -> Result<(), Halt> {
        while self.pending > left {
            let Some(reply) = self.crew.listen(PATIENCE) else { continue };
            let Outcome { found, has_failure, work } = reply?;
            self.pending -= 1;
            self.has_failure |= has_failure;
            self.unpacker.unpack(&found, chart.for_numbering());
            handle.spend(work)?;
        }
        Ok(())
    }
}

/// The partner's side, until the census has no more jobs.
fn serve(model: &Model, task: &Task, link: &Link<Job, Reply>) -> Result<(), Error> {
    let mut chart = Chart::new(model, &LoadedTask::new(model, task)?.starts, &model.limits);
    let (mut packer, mut unpacker) = (Packer::default(), Unpacker::default());
    while let Some(Job { states, stimuli }) = link.receive() {
        let part = states.part;
        let states: Vec<StateId> = unpacker.unpack(&states, &mut chart);
        let (known_states, known_labels) = (chart.state_count(part), chart.labels.len());
        let began: u64 = model.meter.work();
        for &StateId(state) in &states {
            chart.run(&EntryBlock { part, states: state..state + 1, stimuli: 0..stimuli })?;
        }
        let entries: u64 = states.len() as u64 * u64::from(stimuli);
        link.send(Ok(Outcome {
            found: packer.pack(&chart, part, known_states..chart.state_count(part)),
            has_failure: chart.labels.items()[known_labels..].iter().any(|label| label.fails),
            work: entries + model.work_since(began) / STEPS_PER_UNIT,
        }));
    }
    Ok(())
}
