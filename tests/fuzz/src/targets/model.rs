//! The target for `.mph` files, and the random timelines that it and the whole checker's run.

use murphy_checker::Error;
use murphy_checker::cells::sought::Sought;
use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight};
use murphy_checker::semantics::mph::{Model, Trigger};
use murphy_checker::semantics::start::Starts;
use murphy_formats::ids::PartId;
use murphy_formats::manifest::{Answer, ModelQuestion, Subject};
use murphy_formats::timeline::Event;

use super::Dice;

/// How many events one timeline tries, enabled or not.
const TRIES: usize = 40;

/// Parses and loads a model, and evaluates every property along one timeline.
pub fn run(input: &[u8]) -> Result<(), Error> {
    let subject = Subject { source: super::source(input), ..Subject::default() };
    let model = Model::load(&subject, &super::limits())?;
    walk(&model, u64::MAX, 0, |cluster| {
        let Some(cluster) = cluster else { return Ok(()) };
        cluster.is_settled(&model)?;
        (0..model.properties.len()).try_for_each(|at| cluster.holds(&model, at).map(drop))
    })
}

/// Panics if a few random timelines refute an accepted claim that there is none.
pub fn challenge(question: &ModelQuestion, answer: Answer) {
    let depth: u64 = match answer {
        _ if !question.after.is_empty() => return,
        Answer::Safe | Answer::Unreachable => u64::MAX,
        Answer::NoneShorter(length) => length - 1,
        _ => return,
    };
    let model = Model::load(&question.subject, &super::limits()).expect("it was accepted");
    let aim = Sought::new(&model, &question.goal).expect("it was accepted");
    for seed in 0..3 {
        // Reaching a limit refutes nothing.
        let _ = walk(&model, depth, seed, |cluster| {
            let met: bool = match cluster {
                None => aim.is_violation(),
                Some(state) if aim.is_violation() => {
                    !state.violated(&model, &aim.properties)?.is_empty()
                }
                Some(state) => aim.is_met_by(&state.holds(&model, aim.properties[0])?),
            };
            assert!(!met, "timeline {seed} refutes the accepted answer `{answer}`");
            Ok(())
        });
    }
}

/// Visits each state of a random timeline of at most `depth` events, and `None` for a failed step.
fn walk(
    model: &Model,
    depth: u64,
    seed: u64,
    visit: impl Fn(Option<&Cluster>) -> Result<(), Error>,
) -> Result<(), Error> {
    let Starts { mut states, failing } = Starts::of(model)?;
    if failing.is_some() {
        return visit(None);
    }
    let mut cluster: Cluster = states.swap_remove(seed as usize % states.len()).state;
    visit(Some(&cluster))?;
    let (mut left, mut dice) = (depth.min(model.bounds.events.unwrap_or(depth)), Dice(seed));
    for _ in 0..TRIES {
        // The limits hold for each event, so the sum needs one of its own.
        if left == 0 || model.meter.work() > model.limits.items {
            break;
        }
        let event: Event = propose(model, &cluster, &mut dice)?;
        match cluster.apply(model, &event)? {
            Applied::Done => {
                left -= 1;
                visit(Some(&cluster))?;
            }
            Applied::Failed(_) => visit(None)?,
            Applied::Disabled(_) => {}
        }
    }
    Ok(())
}

/// An event that has a fair chance of being enabled.
fn propose(model: &Model, cluster: &Cluster, dice: &mut Dice) -> Result<Event, Error> {
    if model.nodes.is_empty() {
        return Ok(Event::AdvanceTime { ticks: 1 });
    }
    let node = dice.below(model.nodes.len()) as u32;
    let in_flight = cluster.flight.get(dice.below(cluster.flight.len().max(1)));
    let choices: Vec<u32> = Vec::new();
    let mut event: Event = match (dice.below(16), in_flight) {
        (0, Some(&InFlight { id: message, .. })) => Event::Drop { message },
        (1, Some(&InFlight { id: message, .. })) => Event::Duplicate { message },
        (2, _) if cluster.partition.is_some() => Event::Heal,
        (2, _) => Event::Partition { first: vec![0], second: vec![node] },
        (3, _) => Event::AdvanceTime { ticks: 1 },
        (4..10, Some(&InFlight { id: message, .. })) => Event::Deliver { message, choices },
        _ => {
            let own =
                model.own_triggers(PartId(node), &cluster.parts[PartId(node)], cluster.now)?.value;
            match own.get(dice.below(own.len().max(1))) {
                Some(&Trigger::Timer { position: timer, .. }) => {
                    Event::FireTimer { node, timer, choices }
                }
                Some(&Trigger::Act { offer, .. }) => Event::Act { node, offer, choices },
                Some(&Trigger::Strand(strand)) => Event::Step { strand },
                Some(Trigger::Restart) => Event::Restart { node, choices },
                _ => Event::Crash { node },
            }
        }
    };
    if let Ok((node, trigger)) = cluster.trigger(model, &event)?
        && let Event::Deliver { choices, .. }
        | Event::Restart { choices, .. }
        | Event::FireTimer { choices, .. }
        | Event::Act { choices, .. } = &mut event
    {
        let (state, mut seen) = (&cluster.parts[node], 0_usize);
        model.each_step(node, state, &trigger, cluster.now, true, &mut |outcomes, _| {
            seen += 1;
            if dice.below(seen) == 0 {
                *choices = outcomes.to_vec();
            }
            Ok(())
        })?;
    }
    Ok(event)
}
