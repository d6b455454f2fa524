//! A short hunt by random walks, outside the race.

use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;

use crate::Error;
use crate::search::{Settings, Task};
use crate::walk::sample::{Hunt, RandomWalks};
use crate::walk::{Goal, only_start};

/// Every run draws the same walks.
const SEED: u64 = 0;

/// The shortest timeline after the prefix of `task` that `work` finds to meet `goal`.
pub(super) fn glance(
    model: &Model,
    task: &Task,
    goal: &Goal,
    settings: &Settings,
    work: u64,
) -> Result<Option<Vec<Event>>, Error> {
    let start = only_start(model, goal, &task.prefix)?;
    let mut spent: u64 = 0;
    let mut poll = |more: u64| {
        spent += more;
        if spent > work {
            return Err(Error::Stopped("the work is spent".into()));
        }
        settings.watch.check()
    };
    let mut hunt = Hunt::new(model, start.as_ref(), task.max_events, goal, &mut poll);
    hunt.run_until_stopped(&mut RandomWalks::new(SEED), u64::MAX)?;
    Ok(hunt.found)
}
