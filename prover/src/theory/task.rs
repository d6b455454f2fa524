//! One check or search, with its arguments validated.

use murphy_checker::Limits;
use murphy_checker::semantics::theory::Allowance;
use murphy_formats::manifest::{Digest, Question};
use murphy_formats::text::escape;
use murphy_formats::theory::{Class, LabelledFormula, TheoryQuestion};

use super::{Bounds, Options, Theory};
use crate::Error;
use crate::base::watch::Watch;

/// The values that a search allows by default, unless more are declared.
const DEFAULT_VALUES: u32 = 2;

/// What to decide, and what may be spent on it.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub theory: Theory,
    /// The frames of a search. A check has only the declared frame.
    pub class: Option<Class>,
    /// The most frames to visit.
    pub max_frames: u64,
    /// Indices of the theory's properties.
    selected: Vec<usize>,
    pub options: Options,
    pub limits: Limits,
    pub memory: Option<u64>,
}

impl Task {
    /// A search within `bounds`, or without them a check.
    pub fn new(theory: &Theory, bounds: Option<&Bounds>, options: &Options) -> Result<Self, Error> {
        let max_frames = bounds.map_or(1, |bounds| bounds.max_frames);
        let budgets =
            [max_frames, options.max_decisions, options.max_nodes, options.max_mu_contexts];
        if budgets.contains(&0) || options.jobs == 0 {
            let problem = "every budget, and the number of jobs, must be positive";
            return Err(Error::Invalid(problem.into()));
        }
        let class = bounds.map(|bounds| class(theory, bounds)).transpose()?;
        if class.is_none() {
            require_frame(theory)?;
        }
        let mut limits = Limits::default();
        limits.mu_contexts = options.max_mu_contexts;
        limits.jobs = options.jobs;
        Ok(Self {
            theory: theory.clone(),
            class,
            max_frames,
            selected: select(theory, options.properties.as_deref())?,
            options: options.clone(),
            limits,
            memory: None,
        })
    }

    pub fn is_search(&self) -> bool {
        self.class.is_some()
    }

    /// How many properties are selected.
    pub(super) fn property_count(&self) -> usize {
        self.selected.len()
    }

    /// A property, by its place among those selected.
    pub(super) fn property(&self, index: usize) -> &LabelledFormula {
        &self.theory.tree.properties[self.selected[index]]
    }

    /// The question about `property`, or else about the axioms alone.
    pub(super) fn question(&self, property: Option<&str>) -> Question {
        Question::Theory(TheoryQuestion {
            property: property.map(String::from),
            class: self.class,
            ..self.theory.question.clone()
        })
    }

    /// What identifies the task's journal: its one claim id, or a hash of its several.
    pub fn claim(&self) -> Digest {
        let id = |index: usize| self.question(Some(&self.property(index).label)).id();
        let ids: Vec<Digest> = (0..self.property_count()).map(id).collect();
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

    /// A fresh allowance for the checker's code.
    pub(super) fn allowance(&self) -> Allowance {
        Allowance { variables: self.options.max_nodes, ..Allowance::new(&self.limits) }
    }
}

fn class(theory: &Theory, bounds: &Bounds) -> Result<Class, Error> {
    let declared = u32::try_from(theory.tree.values.len()).unwrap_or(u32::MAX);
    let values = bounds.max_values.unwrap_or(declared.max(DEFAULT_VALUES));
    let Bounds { max_points: points, max_stages: stages, max_quorums: quorums, .. } = *bounds;
    if [points, values, stages, quorums].contains(&0) {
        return Err(Error::Invalid("every bound of a search must be positive".into()));
    }
    if values < declared {
        let file = &theory.file;
        return Err(Error::Invalid(format!(
            "{file}: the bound of {values} on values is below the {declared} that are declared"
        )));
    }
    Ok(Class { points, values, stages, quorums })
}

fn require_frame(theory: &Theory) -> Result<(), Error> {
    let tree = &theory.tree;
    let sizes = [
        ("`points`", tree.points.len()),
        ("`values`", tree.values.len()),
        ("`stages`", tree.stages),
        ("`quorums`", tree.quorums.len()),
    ];
    let missing: Vec<&str> =
        sizes.into_iter().filter(|&(_, size)| size == 0).map(|(keyword, _)| keyword).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{}:1:1: the frame is incomplete: missing {}. Declare it, or use `search`, which needs none",
        theory.file,
        missing.join(", ")
    )))
}

/// The indices of the properties with these labels, each once; or else of all.
fn select(theory: &Theory, labels: Option<&[String]>) -> Result<Vec<usize>, Error> {
    let declared: Vec<&str> = theory.properties().collect();
    let Some(labels) = labels else { return Ok((0..declared.len()).collect()) };
    let mut selected = Vec::new();
    for label in labels {
        let Some(index) = declared.iter().position(|other| other == label) else {
            let known = if declared.is_empty() { "none".into() } else { declared.join(", ") };
            return Err(Error::Invalid(format!(
                "{}: unknown property `{}`; the theory has {known}",
                theory.file,
                escape(label)
            )));
        };
        if !selected.contains(&index) {
            selected.push(index);
        }
    }
    Ok(selected)
}
