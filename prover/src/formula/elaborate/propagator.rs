//! Unit propagation with two watched literals, which can say how it came to a conflict.

use std::ops::{Not, Range};

use super::outline::{ClauseIndex, append};

/// How often hints are gone through before the watched literals take over. A list in order or in
/// reverse takes two rounds at most, and a shuffled one could take as many as it has hints.
const HINT_ROUNDS: usize = 4;

/// Twice a variable's number, plus one if the literal is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal(u32);

impl Literal {
    pub fn new(dimacs: i32) -> Self {
        Self(dimacs.unsigned_abs() << 1 | u32::from(dimacs < 0))
    }

    pub fn dimacs(self) -> i32 {
        let variable = self.variable() as i32;
        if self.0 & 1 == 1 { -variable } else { variable }
    }

    fn variable(self) -> usize {
        self.index() >> 1
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Why what is supposed cannot be.
#[derive(Clone, Copy)]
pub(super) enum Conflict {
    /// Every literal of this clause is false.
    Clause(ClauseIndex),
    /// This literal was to be supposed false, and is true.
    Literal(Literal),
}

/// The outcome of a piece of propagation, which ends early at a conflict.
pub(super) type Propagated<T = ()> = Result<T, Conflict>;

struct Clause {
    /// Its distinct literals. The first two are the watched ones.
    literals: Range<usize>,
    is_live: bool,
}

#[derive(Clone, Copy)]
struct Watcher {
    clause: ClauseIndex,
    /// Another literal of the clause. While it is true, the clause need not be looked at.
    blocker: Literal,
}

/// How a variable came to have its value.
#[derive(Clone, Copy, Default)]
struct Cause {
    /// The clause that forced it. There is none if it was supposed.
    reason: Option<ClauseIndex>,
    /// Its place on the trail.
    place: u32,
    /// Whether the explanation that is being written has it already.
    is_explained: bool,
}

pub(super) struct Propagator {
    clauses: Vec<Clause>,
    literals: Vec<Literal>,
    /// By literal. The watchers of a deleted clause are dropped when they are met.
    watchers: Vec<Vec<Watcher>>,
    is_true: Vec<bool>,
    /// By variable.
    causes: Vec<Cause>,
    /// The true literals, from the oldest.
    trail: Vec<Literal>,
    /// How many of them have been propagated.
    propagated: usize,
}

impl Propagator {
    pub fn new(variables: usize) -> Self {
        Self {
            clauses: Vec::new(),
            literals: Vec::new(),
            watchers: vec![Vec::new(); 2 * (variables + 1)],
            is_true: vec![false; 2 * (variables + 1)],
            causes: vec![Cause::default(); variables + 1],
            trail: Vec::new(),
            propagated: 0,
        }
    }

    /// Stores a clause of distinct literals, which is not live yet.
    pub fn store(&mut self, literals: &[Literal]) -> ClauseIndex {
        let literals: Range<usize> = append(&mut self.literals, literals);
        self.clauses.push(Clause { literals, is_live: false });
        ClauseIndex::at(self.clauses.len() - 1)
    }

    /// How many clauses are stored.
    pub fn stored(&self) -> usize {
        self.clauses.len()
    }

    pub fn literals(&self, clause: ClauseIndex) -> &[Literal] {
        &self.literals[self.clauses[clause.position()].literals.clone()]
    }

    pub fn is_live(&self, clause: ClauseIndex) -> bool {
        self.clauses[clause.position()].is_live
    }

    pub fn is_false(&self, literal: Literal) -> bool {
        self.is_true[(!literal).index()]
    }

    pub fn trail(&self) -> &[Literal] {
        &self.trail
    }

    /// The clause that gave a literal's variable its value.
    pub fn reason(&self, literal: Literal) -> Option<ClauseIndex> {
        self.causes[literal.variable()].reason
    }

    /// Makes a new unit clause the reason of a true literal, and gives that clause.
    pub fn restate(&mut self, literal: Literal) -> ClauseIndex {
        let unit: ClauseIndex = self.store(&[literal]);
        self.attach(unit);
        self.causes[literal.variable()].reason = Some(unit);
        unit
    }

    /// Makes a clause live. It watches the literals that are the first to stop being false as the
    /// trail is taken back. One that was live before needs a [`sweep`](Self::sweep) since then.
    pub fn attach(&mut self, clause: ClauseIndex) {
        let stored: &mut Clause = &mut self.clauses[clause.position()];
        stored.is_live = true;
        let literals: &mut [Literal] = &mut self.literals[stored.literals.clone()];
        if literals.len() < 2 {
            return;
        }
        let false_since = |literal: Literal| {
            let is_false: bool = self.is_true[(!literal).index()];
            if is_false { self.causes[literal.variable()].place } else { u32::MAX }
        };
        for watched in 0..2 {
            let best = (watched..literals.len()).max_by_key(|&place| false_since(literals[place]));
            literals.swap(watched, best.unwrap_or(watched));
        }
        self.watchers[literals[0].index()].push(Watcher { clause, blocker: literals[1] });
        self.watchers[literals[1].index()].push(Watcher { clause, blocker: literals[0] });
    }

    pub fn detach(&mut self, clause: ClauseIndex) {
        self.clauses[clause.position()].is_live = false;
    }

    /// Drops the watchers of every clause that is not live.
    pub fn sweep(&mut self) {
        for watchers in &mut self.watchers {
            watchers.retain(|watcher| self.clauses[watcher.clause.position()].is_live);
        }
    }

    /// Keeps only the oldest `length` literals of the trail.
    pub fn take_back(&mut self, length: usize) {
        for literal in self.trail.drain(length..) {
            self.is_true[literal.index()] = false;
        }
        self.propagated = self.propagated.min(length);
    }

    fn assign(&mut self, literal: Literal, reason: Option<ClauseIndex>) {
        self.is_true[literal.index()] = true;
        let place = self.trail.len() as u32;
        self.causes[literal.variable()] = Cause { reason, place, is_explained: false };
        self.trail.push(literal);
    }

    pub fn suppose_false(&mut self, literals: &[Literal]) -> Propagated {
        for &literal in literals {
            if self.is_true[literal.index()] {
                return Err(Conflict::Literal(literal));
            }
            if !self.is_false(literal) {
                self.assign(!literal, None);
            }
        }
        Ok(())
    }

    /// Draws the consequence of one clause, and says whether several of its literals are not false.
    pub fn examine(&mut self, clause: ClauseIndex) -> Propagated<bool> {
        let mut open = self.literals(clause).iter().filter(|&&literal| !self.is_false(literal));
        match (open.next().copied(), open.next()) {
            (None, _) => Err(Conflict::Clause(clause)),
            (Some(unit), None) => {
                if !self.is_true[unit.index()] {
                    self.assign(unit, Some(clause));
                }
                Ok(false)
            }
            (Some(_), Some(_)) => Ok(true),
        }
    }

    /// Draws the consequences of those of these clauses that are live, though perhaps not all.
    pub fn follow(&mut self, hints: &[ClauseIndex]) -> Propagated {
        let mut waiting: Vec<ClauseIndex> =
            hints.iter().copied().filter(|&hint| self.is_live(hint)).collect();
        for _ in 0..HINT_ROUNDS {
            let mut kept: usize = 0;
            for place in 0..waiting.len() {
                if self.examine(waiting[place])? {
                    waiting[kept] = waiting[place];
                    kept += 1;
                }
            }
            waiting.truncate(kept);
            waiting.reverse();
        }
        Ok(())
    }

    /// Draws every consequence of the live clauses that have two literals or more.
    pub fn propagate(&mut self) -> Propagated {
        while let Some(&literal) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let mut watchers: Vec<Watcher> = std::mem::take(&mut self.watchers[(!literal).index()]);
            let mut outcome: Propagated = Ok(());
            watchers.retain_mut(|watcher| {
                if outcome.is_err() || self.is_true[watcher.blocker.index()] {
                    return true;
                }
                self.revisit(watcher, !literal).unwrap_or_else(|conflict| {
                    outcome = Err(conflict);
                    true
                })
            });
            self.watchers[(!literal).index()] = watchers;
            outcome?;
        }
        Ok(())
    }

    /// Looks at a clause whose watched literal has become false, and says whether it still watches that.
    #[inline]
    fn revisit(&mut self, watcher: &mut Watcher, watched: Literal) -> Propagated<bool> {
        let stored: &Clause = &self.clauses[watcher.clause.position()];
        if !stored.is_live {
            return Ok(false);
        }
        let literals: &mut [Literal] = &mut self.literals[stored.literals.clone()];
        if literals[0] == watched {
            literals.swap(0, 1);
        }
        let other: Literal = literals[0];
        watcher.blocker = other;
        if self.is_true[other.index()] {
            return Ok(true);
        }
        let is_open = |&place: &usize| !self.is_true[(!literals[place]).index()];
        if let Some(place) = (2..literals.len()).find(is_open) {
            literals.swap(1, place);
            self.watchers[literals[1].index()].push(*watcher);
            return Ok(false);
        }
        if self.is_false(other) {
            return Err(Conflict::Clause(watcher.clause));
        }
        self.assign(other, Some(watcher.clause));
        Ok(true)
    }

    /// The clauses that lead to a conflict, in order, for one who supposes that `lemma` is false.
    pub fn explain(&mut self, conflict: Conflict, lemma: &[Literal]) -> Vec<ClauseIndex> {
        let mut met: Vec<Literal> =
            lemma.iter().copied().filter(|&literal| self.is_false(literal)).collect();
        for literal in &met {
            self.causes[literal.variable()].is_explained = true;
        }
        let mut waiting: Vec<Literal> = match conflict {
            Conflict::Clause(clause) => self.literals(clause).to_vec(),
            Conflict::Literal(literal) => vec![literal],
        };
        let mut chain: Vec<(u32, ClauseIndex)> = Vec::new();
        while let Some(literal) = waiting.pop() {
            let cause: &mut Cause = &mut self.causes[literal.variable()];
            if std::mem::replace(&mut cause.is_explained, true) {
                continue;
            }
            met.push(literal);
            if let Some(reason) = cause.reason {
                chain.push((cause.place, reason));
                waiting.extend_from_slice(self.literals(reason));
            }
        }
        for literal in met {
            self.causes[literal.variable()].is_explained = false;
        }
        chain.sort_unstable();
        let mut chain: Vec<ClauseIndex> = chain.into_iter().map(|(_, reason)| reason).collect();
        if let Conflict::Clause(clause) = conflict {
            chain.push(clause);
        }
        chain
    }
}
