//! What the solver says about one frame. None of it is verified yet.

use murphy_checker::semantics::theory::Frame;
use murphy_formats::theory::Truth;

/// What is asked of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Query {
    /// Whether the axioms have a model.
    Axioms,
    /// Whether a property has a countermodel. The number is its place among those selected.
    Property(usize),
}

/// A query about the frame at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FrameQuery {
    pub position: usize,
    pub query: Query,
}

/// The answer to one query.
#[derive(Clone, Debug)]
pub(super) enum Decision {
    /// A model, or for a property a countermodel.
    Found(Vec<Truth>),
    /// The LRAT proof that there is none.
    Refuted(Vec<u8>),
    /// Why it is not known.
    Unknown(String),
}

/// A decision with its cost.
#[derive(Clone, Debug)]
pub(super) struct Solution {
    pub decision: Decision,
    /// The solver's own decisions, on variables.
    pub decisions: u64,
    pub variables: usize,
    pub clauses: usize,
    /// Whether it came from a journal.
    pub resumed: bool,
}

impl Solution {
    /// One that needed no solver.
    pub fn free(decision: Decision) -> Self {
        Self { decision, decisions: 0, variables: 0, clauses: 0, resumed: false }
    }

    /// The model or countermodel, if one was found.
    pub fn found(&self) -> Option<&[Truth]> {
        match &self.decision {
            Decision::Found(cells) => Some(cells),
            Decision::Refuted(_) | Decision::Unknown(_) => None,
        }
    }
}

/// What is known about one frame.
#[derive(Debug)]
pub(super) struct Visit {
    pub frame: Frame,
    pub axioms: Solution,
    /// For each selected property; `None` if it did not have to be asked.
    pub properties: Vec<Option<Solution>>,
}

impl Visit {
    /// The solution to `query`, if that was asked.
    pub fn solution(&self, query: Query) -> Option<&Solution> {
        match query {
            Query::Axioms => Some(&self.axioms),
            Query::Property(index) => self.properties[index].as_ref(),
        }
    }

    /// Each query that was asked, with its solution.
    pub fn solutions(&self) -> impl Iterator<Item = (Query, &Solution)> {
        let properties = (0..self.properties.len()).map(Query::Property);
        let queries = std::iter::once(Query::Axioms).chain(properties);
        queries.filter_map(|query| Some((query, self.solution(query)?)))
    }
}
