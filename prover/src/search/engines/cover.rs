//! Covering search as an engine. It proves every depth or none.

use super::Context;
use crate::search::covering::{self, Form};
use crate::search::portfolio::handle::Halt;
use crate::walk::Goal;

pub fn run(Context { task, settings, handle }: Context, form: Form) -> Result<(), Halt> {
    // It cannot tell that nothing is in flight, which is most of what makes a state settled.
    if !matches!(task.goal, Some(Goal::Violation(_) | Goal::Witness(_))) {
        return Ok(());
    }
    // With a timeline known, there is no proof of every depth to find.
    handle.heed_timelines(true);
    handle.hand_over(covering::prove(task, settings, handle, form)?);
    Ok(())
}
