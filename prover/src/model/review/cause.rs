//! What keeps a cluster from being at rest.

use murphy_checker::Error;
use murphy_formats::text::Span;
use rustc_hash::FxHashSet;

use super::sketch::{Sketch, Sketcher};
use super::space::State;
use super::table::{Ending, Kind, Step, StepId, Stimulus, Table};
use crate::model::sites::SiteId;

/// The code that is to blame.
#[derive(Clone, Copy)]
pub enum Cause {
    /// It can run again and again.
    Runs(SiteId),
    /// It is on offer, and blocked at this `assume`, `choose` or handler's guard.
    Waits(SiteId, Span),
}

impl Cause {
    pub fn site(self) -> SiteId {
        match self {
            Self::Runs(site) | Self::Waits(site, _) => site,
        }
    }
}

/// Whether a state is at rest.
pub enum Stillness {
    Settled,
    /// It would be settled if its blocked actions had guards instead.
    Waiting(Cause),
    Busy,
}

pub fn stillness(table: &mut Table, state: &State) -> Result<Stillness, Error> {
    if !state.flight.is_empty() || state.is_cut {
        return Ok(Stillness::Busy);
    }
    let mut first_blocked: Option<Cause> = None;
    for &local in &state.nodes {
        for id in table.entry(Stimulus { local, message: None, now: state.now })?.steps() {
            let step: &Step = &table.steps[id];
            // Each step that ends at a crashpoint has a twin that goes on.
            if !step.is_pending() || step.crashes {
                continue;
            }
            let (Kind::Action, Some(site)) = (step.kind, step.site) else {
                return Ok(Stillness::Busy);
            };
            let Ending::Blocked(Some(at)) = table.monitored(id, state.monitors, state.now)? else {
                return Ok(Stillness::Busy);
            };
            first_blocked.get_or_insert(Cause::Waits(site, at));
        }
    }
    Ok(first_blocked.map_or(Stillness::Settled, Stillness::Waiting))
}

/// Why a sketch does not come to rest. It runs on, for about `work` at most, until it is stuck or
/// every step leads back to where it has been.
pub fn of_doom(
    sketcher: &mut Sketcher,
    mut sketch: Sketch,
    work: u64,
) -> Result<Option<Cause>, Error> {
    let end: u64 = sketcher.table.ration.spent() + work;
    let mut seen: FxHashSet<Sketch> = FxHashSet::default();
    loop {
        let Some(mut pending) = sketcher.steps(&sketch)? else { return Ok(None) };
        pending.retain(|&id| sketcher.table.steps[id].is_pending());
        let successors: Vec<Sketch> = sketcher.successors(&sketch, &pending)?;
        seen.insert(sketch);
        match successors.into_iter().find(|next| !seen.contains(next)) {
            Some(next) if sketcher.table.ration.spent() <= end => sketch = next,
            _ => return Ok(blame(sketcher.table, &pending)),
        }
    }
}

/// The last of these steps that is enabled, since timers and actions stand after the deliveries that
/// they cause. If there is none, the first that is blocked.
fn blame(table: &Table, pending: &[StepId]) -> Option<Cause> {
    let steps = || pending.iter().map(|&id| &table.steps[id]);
    if let Some(enabled) = steps().rfind(|step| matches!(step.ending, Ending::In(_))) {
        return enabled.site.map(Cause::Runs);
    }
    steps().find_map(|step| match step.ending {
        Ending::Blocked(at) => Some(Cause::Waits(step.site?, at?)),
        Ending::In(_) | Ending::Fails => None,
    })
}
