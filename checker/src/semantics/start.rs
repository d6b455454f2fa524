//! The initial states: what every `on start` makes of the declared values, under each list of choices.

use std::iter::repeat_n;
use std::rc::Rc;

use murphy_formats::ids::PartId;
use murphy_formats::timeline::Choices;
use murphy_formats::{Result, reject, require, within};

use super::cluster::{Applied, Cluster, allows_in_flight};
use super::mph::{Failure, Model, Step};
use crate::base::meter::total;

/// What each way to start counts as towards the limit on items. Whoever lists them keeps a cluster
/// for each, and then follows each.
const ITEMS_PER_START: u64 = 200;

/// A state that timelines start from.
#[derive(Clone, Debug)]
pub struct Start {
    /// The choices that a timeline records to start here. There are none if `on start` meets none,
    /// or if a prefix has made them.
    pub choices: Choices,
    /// The state.
    pub state: Cluster,
}

impl From<Cluster> for Start {
    fn from(state: Cluster) -> Self {
        Self { choices: Choices::new(), state }
    }
}

/// What comes of running every `on start` with one list of choices.
pub struct Opening {
    /// How that ends.
    pub applied: Applied,
    /// The initial state, if it ends as [`Applied::Done`].
    pub state: Cluster,
    /// The number of outcomes of each `choose` that was met.
    pub options: Vec<u32>,
}

impl Opening {
    /// Runs each node's `on start` in turn, until one fails or is disabled. Choices past the end
    /// count as 0.
    pub fn new(model: &Model, choices: &[u32]) -> Result<Self> {
        let (mut state, mut options) = (Cluster::declared(model), Vec::new());
        let began = model.meter.work();
        for node in model.nodes.ids() {
            let step = model.start(node, choices.get(options.len()..).unwrap_or_default())?;
            options.extend(&step.options);
            let applied = state.commit(model, node, step, None)?;
            if applied != Applied::Done {
                return Ok(Self { applied, state, options });
            }
            require_quick(model, began)?;
        }
        require_within_cap(model, &state)?;
        Ok(Self { applied: Applied::Done, state, options })
    }
}

impl Cluster {
    /// The state before any `on start`.
    pub fn declared(model: &Model) -> Self {
        let slots = model.nodes.iter().map(|node| &node.initial).chain([&model.monitors]);
        Self { parts: slots.map(|slots| Rc::from(slots.as_slice())).collect(), ..Self::default() }
    }

    /// The state after every `on start`, or the failure of one. They must meet exactly these choices.
    pub fn chosen(model: &Model, choices: &[u32]) -> Result<Result<Self, Failure>> {
        let Opening { applied, state, options } = Opening::new(model, choices)?;
        let ending = match applied {
            Applied::Done => Ok(state),
            Applied::Failed(failure) => Err(failure),
            Applied::Disabled(reason) => reject!("there is no initial state: {reason}"),
        };
        let (met, given) = (options.len(), choices.len());
        require!(met == given, "the start meets {met} choices, and the timeline has {given}");
        Ok(ending)
    }

    /// The same for a model whose `on start` meets no choice. Any other is rejected.
    pub fn initial(model: &Model) -> Result<Result<Self, Failure>> {
        Self::chosen(model, &[])
    }
}

/// Every way in which a model starts. There is at least one, though it may fail.
pub struct Starts {
    /// The initial states, in the lexicographic order of their choices. Some may be equal.
    pub states: Vec<Start>,
    /// Some choices under which an `on start` fails, if there are any.
    pub failing: Option<Choices>,
}

impl Starts {
    /// Lists them. A node's step sees only that node, so its ways to start are the same whatever the
    /// nodes before it chose. Only the monitors can tie them together.
    pub fn of(model: &Model) -> Result<Self> {
        let first = Opening::new(model, &[])?;
        if first.options.is_empty() {
            return match first.applied {
                Applied::Done => Ok(Self { states: vec![first.state.into()], failing: None }),
                Applied::Failed(_) => Ok(Self { states: Vec::new(), failing: Some(Vec::new()) }),
                Applied::Disabled(reason) => reject!("there is no initial state: {reason}"),
            };
        }
        let began = model.meter.work();
        let mut all = Self { states: vec![Cluster::declared(model).into()], failing: None };
        for (node, ways) in model.nodes.ids().zip(ways_to_start(model, began)?) {
            for earlier in std::mem::take(&mut all.states) {
                let size = earlier.state.parts.len().saturating_add(earlier.state.flight.len());
                let copies = ways.len().saturating_sub(1);
                model
                    .meter
                    .count(copies.saturating_mul(size.saturating_add(earlier.choices.len())));
                for (start, way) in repeat_n(earlier, ways.len()).zip(&ways) {
                    require_quick(model, began)?;
                    all.add(model, start, node, way)?;
                }
            }
        }
        for start in &all.states {
            require_within_cap(model, &start.state)?;
        }
        require_light(model, &all.states)?;
        require!(
            !all.states.is_empty() || all.failing.is_some(),
            "there is no initial state: every way to start meets an empty `choose` or a monitor's \
             false `assume`"
        );
        Ok(all)
    }

    /// Adds what becomes of `start` when `node`, which is the next to start, does so in this way.
    fn add(&mut self, model: &Model, mut start: Start, node: PartId, way: &Way) -> Result {
        let watched = if way.step.emits.is_empty() { 0 } else { model.monitors.len() };
        model.meter.spend(size_of_step(&way.step).saturating_add(watched))?;
        start.choices.extend(&way.choices);
        match start.state.commit(model, node, way.step.clone(), None)? {
            Applied::Done => self.states.push(start),
            Applied::Failed(_) => self.failing = self.failing.take().or(Some(start.choices)),
            Applied::Disabled(_) => {}
        }
        Ok(())
    }
}

/// One node's `on start`, with one list of choices.
struct Way {
    choices: Choices,
    step: Step,
}

/// Each node's steps that are not disabled, unless they have too many combinations.
fn ways_to_start(model: &Model, began: u64) -> Result<Vec<Vec<Way>>> {
    let most = model.limits.items / ITEMS_PER_START;
    let mut by_node = Vec::new();
    let mut combinations: usize = 1;
    for node in model.nodes.ids() {
        let mut ways = Vec::new();
        model.each_start(node, &mut |choices, step| {
            model.meter.spend(size_of_step(&step))?;
            if !step.end.is_disabled() {
                ways.push(Way { choices: choices.to_vec(), step });
            }
            require_quick(model, began)?;
            within(combinations.saturating_mul(ways.len()), most, "ways to start (--max-items)")
        })?;
        combinations = combinations.saturating_mul(ways.len().max(1));
        by_node.push(ways);
    }
    Ok(by_node)
}

/// The work of making or copying a step, beyond its code. It has an option for each of its choices.
fn size_of_step(Step { state, sends, emits, options, .. }: &Step) -> usize {
    total([state.as_ref().map_or(1, Vec::len), sends.len(), emits.len(), options.len()])
}

/// The starts share their values, but whoever numbers them hashes each in full, with no meter.
fn require_light(model: &Model, starts: &[Start]) -> Result {
    let began = model.meter.work();
    for Start { state, .. } in starts {
        let slots = state.parts.iter().flat_map(|slots| slots.iter());
        for value in slots.chain(state.flight.iter().map(|it| &it.message.payload)) {
            model.meter.spend(value.weight())?;
        }
        let items = model.work_since(began);
        within(items, model.limits.items, "items in the initial states (--max-items)")?;
    }
    Ok(())
}

fn require_quick(model: &Model, began: u64) -> Result {
    within(model.work_since(began), model.limits.items, "steps in `on start`")
}

/// To leave such a state out would make the initial states depend on the bound, and then a proof
/// could never hold at any value of it.
fn require_within_cap(model: &Model, state: &Cluster) -> Result {
    require!(
        allows_in_flight(model, state.flight.len()),
        "the initial state has more in flight than `messages` allows"
    );
    Ok(())
}
