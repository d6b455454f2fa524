//! The rule that shows a progress property to hold with sets of states, where a listing would be too
//! long.
//!
//! **Statement.** Let a set hold each start, and be closed under the moves of a cell system that is
//! *exact*, so that a move is enabled just if its events are. Let no evaluation fail in it or in the
//! prefix. An instance then holds if some [`Step`]s narrow its [`Suspects`] down until the goal is true
//! in all of them.
//!
//! **Why it is sound.** Every violation has a [core](suspects) within the set, with a state in which
//! the goal is false. Each step keeps every core among the suspects.
//!
//! | Module | Holds |
//! |---|---|
//! | [`arena`] | The exact moves, and what each means for fairness |
//! | [`suspects`] | The steps that remove states, and what a core is |
//! | `live` | The steps that remove moves |
//! | `truths` | Where the trigger and the goal are true |
//! | [`algebra`] | Unions, differences and images of sets |

pub mod algebra;
pub mod arena;
mod live;
pub mod suspects;
mod truths;

use murphy_formats::argument::{Argument, Rule};
use murphy_formats::timeline::Event;
use murphy_formats::varint::Reader;
use murphy_formats::{Error, Result, reject, require};

use self::algebra::Algebra;
use self::arena::Arena;
use self::suspects::{Step, Suspects};
use super::costs;
use super::listing::empty_chart;
use super::walk::Walk;
use crate::base::meter::Meter;
use crate::cells::problem::Problem;
use crate::cells::relation::Level;
use crate::cells::sought::Sought;
use crate::cells::system::System;
use crate::rules::sets;
use crate::rules::sets::diagram::{Diagram, EMPTY, Vertex};
use crate::semantics::mph::{Model, Progress};

/// How a [`Step`] is written.
#[expect(missing_docs, reason = "each is named for its step")]
pub mod code {
    pub const OWED: u32 = 0;
    pub const PRUNE: u32 = 1;
    pub const HEIGHTS: u32 = 2;
    pub const BALANCE: u32 = 3;
    pub const STARVE: u32 = 4;
    pub const AFTER_LACK: u32 = 5;
    pub const AFTER_MEETING: u32 = 6;
}

/// Checks that `property` holds of the timelines that begin with `prefix`. It lists the instances
/// whose trigger is true in no state of the set or the prefix.
pub fn check(
    model: &Model,
    property: &Progress,
    prefix: &[Event],
    bytes: &[u8],
) -> Result<Vec<usize>> {
    let starts = Walk::starts(model, property, prefix)?;
    let mut reader = Reader(bytes);
    let Argument { head, chart: blocks, bulk } = Argument::parse(reader.block()?)?;
    require!(head.rule == Rule::Sets && head.closed, "progress needs one closed set");
    let mut chart = empty_chart(model, &starts);
    for block in &blocks {
        chart.run(block)?;
    }
    let system = System::new(&chart, &head)?;
    let sought = &Sought::violation(Vec::new());
    let problem = Problem { chart, system, sought, splits: &head.splits, depth: None };
    let arena = Arena::new(&problem, property, &starts, bulk)?;
    sets::check(&problem, bulk)?;

    let meter = Meter::new(&model.limits);
    let pace = |work: usize| meter.spend(work.saturating_mul(costs::SET_WORK));
    let mut untriggered = Vec::new();
    for instance in 0..property.instances.len() {
        let mut suspects = Suspects::new(&arena, instance, &pace)?;
        if !suspects.is_triggered {
            untriggered.push(instance);
        }
        let (mut steps, mut number) = (Reader(reader.block()?), 0_usize);
        while !steps.is_empty() {
            let step = read_step(&mut steps, &arena, &mut suspects.algebra)?;
            suspects.take(&step).map_err(|error| match error {
                Error::Rejected(flaw) => {
                    Error::Rejected(format!("step {number} of instance {instance} {flaw}"))
                }
                other => other,
            })?;
            number = number.strict_add(1);
        }
        require!(suspects.are_cleared()?, "a suspect of instance {instance} still lacks the goal");
    }
    reader.finish()?;
    Ok(untriggered)
}

fn read_step(reader: &mut Reader, arena: &Arena, algebra: &mut Algebra) -> Result<Step> {
    let mut set = |reader: &mut Reader| -> Result<Vertex> {
        let diagram = Diagram::parse(reader.block()?, &arena.largest)?;
        match algebra.import(&diagram)?[..] {
            [] => Ok(EMPTY),
            [only] => Ok(only),
            _ => reject!("a step has several sets"),
        }
    };
    Ok(match reader.u32()? {
        code::OWED => Step::Owed(set(reader)?),
        code::PRUNE => Step::Prune,
        code::HEIGHTS => {
            let level = Level(reader.u32()?);
            let heights = (0..reader.u32()?).map(|_| reader.u32()).collect::<Result<_>>()?;
            Step::Heights { level, heights }
        }
        code::BALANCE => Step::Balance,
        code::STARVE => Step::Starve,
        code::AFTER_LACK => Step::AfterLack(set(reader)?),
        code::AFTER_MEETING => Step::AfterMeeting { calm: reader.u32()?, set: set(reader)? },
        code => reject!("no step has the code {code}"),
    })
}
