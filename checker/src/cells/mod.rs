//! Claims about models.
//!
//! That a timeline exists is shown by replaying it. That none does goes through three steps: the
//! [`chart`] tabulates the handlers, the cell [`system`] turns the table into [`moves`] and the
//! properties into boxes ([`split`]), and one of two rules ([`sets`], [`unrolled`]) shows
//! that the moves lead into no box.

pub mod chart;
mod meter;
pub mod moves;
mod scope;
pub mod split;
pub mod system;

pub(crate) use std::collections::{BTreeMap, BTreeSet};
pub(crate) use std::rc::Rc;

pub(crate) use murphy_formats::argument::{Argument, Cell, Head, Rule, Run};
pub(crate) use murphy_formats::container::{Kind, Section};
pub(crate) use murphy_formats::manifest::{Answer, Goal, ModelQuestion};
pub(crate) use murphy_formats::{codec, timeline::Event, varint::Reader, within};

pub(crate) use crate::base::intern::{Numbering, Set};
pub(crate) use crate::claims::scope::{Scope, Topic};
pub(crate) use crate::rules::{sets, timeline, unrolled};
pub(crate) use crate::semantics::cluster::Cluster;
pub(crate) use crate::semantics::mph::{
    Budget, Instance, Model, Network, PropertyKind, Read, TIMERS, Truth, Value,
};
pub(crate) use crate::{Error, Limits};
pub(crate) use chart::{Chart, Label, Outcome};
pub(crate) use meter::{DEEPEST, ITEM, Meter, spend};
pub(crate) use moves::Moves;
pub(crate) use murphy_formats::{reject, require};
pub(crate) use system::{Fault, Move, Queues, Relation, System, effects, guards};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// What a question looks for.
#[derive(Clone, Debug)]
pub struct Aim {
    /// The positions of the properties.
    pub properties: Vec<usize>,
    /// True to look for a violation or a failed step, false for a state where a `reachable` holds.
    pub safety: bool,
}

impl Aim {
    /// The aim of `goal`, whose properties must exist, be of its kind and stand in declared order.
    pub fn new(model: &Model, goal: &Goal) -> Result<Self> {
        let (names, safety) = match goal {
            Goal::Safety(names) => (names.as_slice(), true),
            Goal::Reach(name) => (std::slice::from_ref(name), false),
        };
        let mut properties: Vec<usize> = Vec::new();
        for (position, property) in model.properties.iter().enumerate() {
            let fits = (property.kind != PropertyKind::Reachable) == safety;
            if fits && names.get(properties.len()) == Some(&property.name) {
                properties.push(position);
            }
        }
        if let Some(name) = names.get(properties.len()) {
            reject!("the property {name} is unknown, out of order or of the wrong kind");
        }
        Ok(Self { properties, safety })
    }

    /// Whether a property that evaluates to `truth` is what is looked for.
    pub fn is_met_by(&self, truth: &Truth) -> bool {
        matches!(truth, Truth::True) != self.safety
    }
}

/// What a rule must show: that no path within the system's depth ends in what `aim` looks for.
#[allow(missing_docs)]
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub chart: &'a Chart<'a>,
    pub system: &'a System,
    pub aim: &'a Aim,
    pub argument: &'a Argument<'a>,
}

pub(crate) fn verify(
    question: &ModelQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope> {
    let model = Model::load(&question.subject, limits)?;
    let aim = Aim::new(&model, &question.goal)?;
    let mut scope = scope::of(question, &model, &aim);
    let prefix = question.after.len() as u64;
    let (last_depth, bytes) = match (answer, aim.safety, sections) {
        (Answer::Counterexample(length), true, [(Kind::Timeline, bytes)])
        | (Answer::Reachable(length), false, [(Kind::Timeline, bytes)]) => {
            let events: Vec<Event> = codec::decode(bytes, "timeline")?;
            require!(prefix + events.len() as u64 == length, "the timeline has another length");
            let met = timeline::witness(&model, &aim, &question.after, &events)?;
            scope.add(if aim.safety { Topic::Violated } else { Topic::Reached }, met);
            return Ok(scope);
        }
        // No timeline that begins with the prefix is shorter than it.
        (Answer::NoneShorter(length), true, []) if length == prefix && length > 0 => {
            return timeline::start(&model, &aim, &question.after).map(|_| scope);
        }
        (Answer::NoneShorter(length), true, [(Kind::Argument, bytes)]) if length > prefix => {
            (Some(length - 1), bytes)
        }
        (Answer::Safe, true, [(Kind::Argument, bytes)])
        | (Answer::Unreachable, false, [(Kind::Argument, bytes)]) => (model.bounds.events, bytes),
        _ => reject!("the answer, the question and the kinds of evidence do not fit together"),
    };
    let argument = Argument::parse(bytes)?;
    let closed: bool = argument.head.closed;
    require!(closed || last_depth.is_some(), "`events` is unlimited, but the depth is not");
    // The prefix is within `events`, or else replaying it fails.
    let depth = last_depth.filter(|_| !closed).map(|last| last.saturating_sub(prefix));
    let (chart, system) = prepare(&model, &aim, &question.after, &argument, depth)?;
    let case = Case { chart: &chart, system: &system, aim: &aim, argument: &argument };
    match argument.head.rule {
        Rule::Sets => sets::check(case)?,
        Rule::Unrolled(_) => unrolled::check(case)?,
    }
    scope.add(Topic::AnyValue, scope::any_value(&model, &system, closed));
    Ok(scope)
}

/// Runs an argument's chart from the end of the prefix, and checks its relaxation.
pub fn prepare<'m>(
    model: &'m Model,
    aim: &Aim,
    prefix: &[Event],
    argument: &Argument,
    depth: Option<u64>,
) -> Result<(Chart<'m>, System)> {
    let mut chart = Chart::new(model, timeline::start(model, aim, prefix)?, &model.limits);
    argument.chart.iter().try_for_each(|run| chart.run(run))?;
    System::new(&chart, &argument.head, depth).map(|system| (chart, system))
}
