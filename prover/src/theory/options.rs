//! What to decide, and what may be spent on it.

use std::time::Duration;

use murphy_checker::Limits;
use murphy_checker::semantics::theory::Meter;
use murphy_formats::manifest::{Digest, Question};
use murphy_formats::text::escape;
use murphy_formats::theory::{Class, Formula, TheoryQuestion};

use super::Theory;
use crate::Error;
use crate::base::watch::Watch;

/// The properties to decide and the budgets. Start from the default and set fields.
///
/// ```
/// let mut options = murphy::theory::Options::default();
/// options.properties = Some(vec!["Agreement".into()]);
/// options.timeout = std::time::Duration::from_secs(120);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The properties, in the order to report them. `None`, the default, selects all. An empty list
    /// asks only whether the axioms have a model.
    pub properties: Option<Vec<String>>,
    /// The time for a whole search, or for each phase of a check: building the frame, each encoding
    /// and each call of the solver. Verifying the certificates is outside it.
    pub timeout: Duration,
    /// The most decisions in one call of the solver.
    pub max_decisions: u64,
    /// The most variables in one circuit.
    pub max_nodes: u64,
    /// The most contexts on which a fixed point with a nonmonotone body may depend.
    pub max_mu_contexts: u64,
    /// The number of threads, by default one for each core. The certificates do not depend on it.
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Self {
        let limits = Limits::default();
        Self {
            properties: None,
            timeout: Duration::from_secs(30),
            max_decisions: 10_000_000,
            max_nodes: 5_000_000,
            max_mu_contexts: limits.mu_contexts,
            jobs: limits.jobs,
        }
    }
}

/// The class of frames to search. Sizes are inclusive. Start from the default and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// The most points; 3 by default.
    pub max_points: u32,
    /// The most values. `None`, the default, means the number declared, or 2 if that is more.
    pub max_values: Option<u32>,
    /// The most stages; 3 by default.
    pub max_stages: u32,
    /// The most quorums, the whole set of points among them; 8 by default.
    pub max_quorums: u32,
    /// A budget, not a part of the class: the most frames to visit.
    pub max_frames: u64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { max_points: 3, max_values: None, max_stages: 3, max_quorums: 8, max_frames: 100_000 }
    }
}

/// One check or search, with its arguments validated.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub theory: Theory,
    /// For a search, the class and the most frames to visit.
    pub class: Option<Class>,
    pub max_frames: u64,
    /// Indices of the theory's properties.
    pub selected: Vec<usize>,
    pub options: Options,
    pub limits: Limits,
    pub memory: Option<u64>,
}

impl Task {
    pub fn new(theory: &Theory, bounds: Option<&Bounds>, options: &Options) -> Result<Self, Error> {
        let max_frames: u64 = bounds.map_or(1, |bounds| bounds.max_frames);
        let budgets =
            [max_frames, options.max_decisions, options.max_nodes, options.max_mu_contexts];
        if budgets.contains(&0) || options.jobs == 0 {
            return Err(Error::Invalid(
                "every budget, and the number of jobs, must be positive".into(),
            ));
        }
        let class: Option<Class> = match bounds {
            Some(bounds) => Some(class(theory, bounds)?),
            None => require_frame(theory).map(|()| None)?,
        };
        let mut limits = Limits::default();
        (limits.mu_contexts, limits.jobs) = (options.max_mu_contexts, options.jobs);
        let selected: Vec<usize> = select(theory, options.properties.as_deref())?;
        let (theory, options) = (theory.clone(), options.clone());
        Ok(Self { theory, class, max_frames, selected, options, limits, memory: None })
    }

    /// The label and formula of a selected property.
    pub(super) fn property(&self, index: usize) -> &(String, Formula) {
        &self.theory.tree.properties[self.selected[index]]
    }

    /// The question about `property`, or else about the axioms alone.
    pub(super) fn question(&self, property: Option<&str>) -> Question {
        let property: Option<String> = property.map(String::from);
        Question::Theory(TheoryQuestion {
            property,
            class: self.class,
            ..self.theory.question.clone()
        })
    }

    /// What identifies the task's journal: its one claim id, or a hash of its several.
    pub fn claim(&self) -> Digest {
        let labels = (0..self.selected.len()).map(|index| self.property(index).0.as_str());
        let ids: Vec<Digest> = labels.map(|label| self.question(Some(label)).id()).collect();
        match ids[..] {
            [] => self.question(None).id(),
            [only] => only,
            _ => Digest::of(&ids.iter().flat_map(|id| id.0).collect::<Vec<u8>>()),
        }
    }

    /// A watch whose time starts now.
    pub(super) fn watch(&self) -> Watch {
        Watch::new(Some(self.options.timeout), self.memory)
    }

    /// The result of `work` in the kernel, which `poll` may end. It is polled at least once.
    pub(super) fn metered<R>(
        &self,
        poll: impl Fn() -> Result<(), Error>,
        work: impl FnOnce(&Meter) -> Result<R, murphy_checker::Error>,
    ) -> Result<R, Error> {
        let as_limit = || poll().map_err(|error| murphy_checker::Error::Limit(error.to_string()));
        let mut meter = Meter::new(&self.limits);
        (meter.variables, meter.poll) = (self.options.max_nodes, &as_limit);
        let result: R = work(&meter)?;
        poll().map(|()| result)
    }
}

fn class(theory: &Theory, bounds: &Bounds) -> Result<Class, Error> {
    let declared = u32::try_from(theory.tree.values.len()).unwrap_or(u32::MAX);
    let values: u32 = bounds.max_values.unwrap_or(declared.max(2));
    let (points, stages, quorums) = (bounds.max_points, bounds.max_stages, bounds.max_quorums);
    if [points, values, stages, quorums].contains(&0) {
        return Err(Error::Invalid("every bound of a search must be positive".into()));
    }
    if values < declared {
        let file: &str = &theory.file;
        return Err(Error::Invalid(format!(
            "{file}: the bound of {values} on values is below the {declared} that are declared"
        )));
    }
    Ok(Class { points, values, stages, quorums })
}

fn require_frame(theory: &Theory) -> Result<(), Error> {
    let tree = &theory.tree;
    let sizes = [tree.points.len(), tree.values.len(), tree.stages, tree.quorums.len()];
    let keywords = ["`points`", "`values`", "`stages`", "`quorums`"].into_iter().zip(sizes);
    let missing: Vec<&str> =
        keywords.filter(|&(_, size)| size == 0).map(|(word, _)| word).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{}:1:1: the frame is incomplete: missing {}. Declare it, or use `search`, which needs none",
        theory.file,
        missing.join(", ")
    )))
}

fn select(theory: &Theory, labels: Option<&[String]>) -> Result<Vec<usize>, Error> {
    let declared: Vec<&str> = theory.properties().collect();
    let Some(labels) = labels else { return Ok((0..declared.len()).collect()) };
    let mut selected: Vec<usize> = Vec::new();
    for label in labels {
        let index: usize = declared.iter().position(|other| other == label).ok_or_else(|| {
            let known: String =
                if declared.is_empty() { "none".into() } else { declared.join(", ") };
            let (file, label) = (&theory.file, escape(label));
            Error::Invalid(format!("{file}: unknown property `{label}`; the theory has {known}"))
        })?;
        if !selected.contains(&index) {
            selected.push(index);
        }
    }
    Ok(selected)
}
