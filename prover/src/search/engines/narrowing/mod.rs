//! Proving progress with decision diagrams, for the checker's `narrowing` rule.
//!
//! It saturates the exact system, and then narrows down the suspects of each instance. It finds no
//! violation, and leaves a property that it cannot prove to the explicit search.

mod closure;
mod heights;
mod strategy;

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;

use murphy_checker::Error;
use murphy_checker::cells::problem::Problem;
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::system::System;
use murphy_checker::rules::progress::narrowing::arena::Arena;
use murphy_checker::rules::progress::narrowing::suspects::Suspects;
use murphy_checker::rules::progress::property;
use murphy_checker::rules::progress::walk::Walk;
use murphy_checker::semantics::mph::{Model, Progress};
use murphy_formats::argument::{Argument, Cell};
use murphy_formats::manifest::Subject;
use murphy_formats::timeline::Event;

use super::Context;
use super::symbolic::Symbolic;
use crate::encode::put_block;
use crate::search::diagrams::{Ceiling, Order, Vertex};
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::task::LoadedTask;
use crate::search::{Depth, Settings, Task};

/// With no cap on `messages`, more copies of one than this, or a longer queue, is taken as a sign that
/// the network grows without end.
const CEILING: u32 = 64;
/// A unit of the checker's work on sets takes about as long as so many of the race's.
const SET_WORK: u64 = 2;

/// What is to be proved.
#[derive(Clone)]
pub struct Assignment {
    pub subject: Subject,
    pub prefix: Vec<Event>,
    /// The name of each property, and whether it is decided. That changes only while the engine is paused.
    pub properties: Arc<[(String, AtomicBool)]>,
    pub settings: Settings,
}

/// What the engine has come by.
pub enum News {
    /// It has all the states, so its work will end.
    Saturated,
    /// The bytes of a `Narrowing` section, for the property at this position.
    Proof(usize, Vec<u8>),
}

/// Tries one property after another.
pub fn run(
    assignment: &Assignment,
    order: Order,
    handle: &Rc<EngineHandle>,
    news: &Sender<News>,
) -> Result<(), Halt> {
    let Assignment { subject, prefix, properties, settings } = assignment;
    let model = Model::load(subject, &settings.limits)?;
    let starts: Vec<Walk> = Walk::starts(&model, property(&model, &properties[0].0)?, prefix)?;
    let unloaded =
        Task { subject: subject.clone(), prefix: prefix.clone(), goal: None, max_events: None };
    let task = LoadedTask {
        model: &model,
        unloaded: &unloaded,
        goal: None,
        sought: Sought::violation(Vec::new()),
        starts: starts.into_iter().map(|start| start.cluster.into()).collect(),
        max_events: None,
        names_obligations: true,
    };
    let mut symbolic = Symbolic::new(Context { task: &task, settings, handle }, order)?;
    let set: Vertex = saturate(&mut symbolic)?;
    let header = symbolic.header(Depth::Every, Vec::new());
    let closed: Vec<u8> = symbolic.absence(&header, &[set]).bytes;
    let chart = (*symbolic.chart).clone();
    drop(symbolic);
    // Nobody listens once the search is over, and the next pause then says so.
    let _ = news.send(News::Saturated);

    let system = System::new(&chart, &header.head)?;
    let problem = Problem { chart, system, sought: &task.sought, splits: &[], depth: None };
    for (position, (name, is_decided)) in properties.iter().enumerate() {
        let pace = |work: usize| {
            let is_wanted: bool =
                handle.spend(SET_WORK * work as u64).is_ok() && !is_decided.load(Ordering::Relaxed);
            if is_wanted { Ok(()) } else { Err(Error::Limit("no proof is wanted".into())) }
        };
        // A limit, or an evaluation that fails, costs only this property its proof.
        if let Ok(Some(proof)) = prove(&problem, property(&model, name)?, prefix, &closed, &pace) {
            let _ = news.send(News::Proof(position, proof));
        }
        handle.spend(0)?;
    }
    Ok(())
}

/// All the reachable states.
fn saturate(symbolic: &mut Symbolic) -> Result<Vertex, Halt> {
    let most: u32 = symbolic.context.task.model.bounds.messages.unwrap_or(CEILING);
    let ceiling = |cell: &Cell| match cell {
        Cell::Copies(_) => Ceiling::Value(most),
        Cell::Queue { .. } => Ceiling::QueueLength(most),
        _ => Ceiling::Value(u32::MAX),
    };
    let mut set: Vertex = symbolic.restart()?;
    symbolic.chart_for(set)?;
    loop {
        let ceilings = symbolic.system.cells.items().iter().map(ceiling).collect();
        let mut forward = symbolic.forward()?;
        set = symbolic.images.saturate(set, &mut forward, ceilings)?;
        symbolic.images.kept = vec![set];
        if !symbolic.chart_for(set)? {
            return Ok(set);
        }
    }
}

/// The section that proves `property` with the argument `closed`, unless some suspects remain.
fn prove(
    problem: &Problem,
    property: &Progress,
    prefix: &[Event],
    closed: &[u8],
    pace: &dyn Fn(usize) -> Result<(), Error>,
) -> Result<Option<Vec<u8>>, Error> {
    pace(closed.len())?;
    let starts: Vec<Walk> = Walk::starts(problem.chart.model, property, prefix)?;
    let arena = Arena::new(problem, property, &starts, Argument::parse(closed)?.bulk)?;
    let mut section: Vec<u8> = Vec::new();
    put_block(&mut section, closed);
    for instance in 0..property.instances.len() {
        let suspects = Suspects::new(&arena, instance, pace)?;
        let Some(steps) = strategy::clear(&arena, suspects)? else { return Ok(None) };
        put_block(&mut section, &steps);
    }
    Ok(Some(section))
}
