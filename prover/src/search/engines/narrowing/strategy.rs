//! Choosing the steps that clear the suspects of one instance.
//!
//! The steps that look only at moves cost little, and dispose of all that a protocol does only finitely
//! often. What remains is Emerson and Lei's search for fair cycles, forwards: each obligation in turn
//! removes the states that it threatens, and that follow no state where it is relieved. Once none
//! removes any, the suspects that follow no others are a core.

use std::collections::BTreeMap;

use murphy_checker::Error;
use murphy_checker::cells::relation::{Move, Relation};
use murphy_checker::rules::progress::narrowing::algebra::Reading;
use murphy_checker::rules::progress::narrowing::arena::{Arena, Calm};
use murphy_checker::rules::progress::narrowing::suspects::{Step, Suspects, Threat};
use murphy_checker::semantics::mph::ProgressKind;

use super::{closure, heights};
use crate::encode::narrowing::put_step;
use crate::search::diagrams::{EMPTY, Vertex};

/// The bytes of steps that leave no suspect without the goal, if it finds such.
pub fn clear(arena: &Arena, suspects: Suspects) -> Result<Option<Vec<u8>>, Error> {
    let mut strategy = Strategy { suspects, bytes: Vec::new() };
    let mut reasons: Vec<Reason> = Vec::new();
    if arena.property.kind == ProgressKind::Stabilizes {
        reasons.push(Reason::Lack);
    } else {
        strategy.follow_debt()?;
    }
    let serving = (0..).zip(&arena.calm).filter_map(|(calm, it)| Some((it.serves?, calm)));
    reasons.extend(serving.collect::<BTreeMap<_, u32>>().into_values().map(Reason::Obligation));

    strategy.take(&Step::Prune)?;
    strategy.simplify()?;
    let mut in_turn = reasons.iter().cycle();
    let mut fruitless: usize = 0;
    while !strategy.suspects.are_cleared()? {
        let Some(&reason) = in_turn.next().filter(|_| fruitless < reasons.len()) else {
            return Ok(None);
        };
        fruitless += 1;
        if strategy.threaten(reason)? {
            fruitless = 0;
            if strategy.take(&Step::Prune)? {
                strategy.simplify()?;
            }
        }
    }
    Ok(Some(strategy.bytes))
}

/// What a core must have.
#[derive(Clone, Copy)]
enum Reason {
    /// A state that lacks the goal.
    Lack,
    /// Fairness to the obligation of the calm move at this position.
    Obligation(u32),
}

struct Strategy<'a> {
    suspects: Suspects<'a>,
    bytes: Vec<u8>,
}

impl Strategy<'_> {
    /// Takes a step, and keeps it if it removes anything. Says whether it did.
    fn take(&mut self, step: &Step) -> Result<bool, Error> {
        if self.suspects.are_cleared()? {
            return Ok(false);
        }
        let before = (self.suspects.states, size(&self.suspects.live));
        self.suspects.take(step)?;
        let is_fruitful: bool = (self.suspects.states, size(&self.suspects.live)) != before;
        if is_fruitful {
            put_step(&mut self.bytes, &self.suspects.algebra, step);
        }
        Ok(is_fruitful)
    }

    /// Keeps the suspects in which the goal can be owed.
    fn follow_debt(&mut self) -> Result<(), Error> {
        let Suspects { owing, lacking, .. } = self.suspects;
        let carriers: Vec<&Move> = self.suspects.carriers();
        let owed = closure::within(&mut self.suspects.algebra, owing, lacking, &carriers)?;
        if owed != lacking {
            self.take(&Step::Owed(owed))?;
        }
        Ok(())
    }

    /// Takes the steps that need no set, until they remove nothing.
    fn simplify(&mut self) -> Result<(), Error> {
        loop {
            loop {
                for step in heights::steps(&self.suspects.live) {
                    self.take(&step)?;
                }
                if !self.take(&Step::Balance)? {
                    break;
                }
            }
            if !(self.take(&Step::Starve)? && self.take(&Step::Prune)?) {
                return Ok(());
            }
        }
    }

    /// Removes the suspects that one reason rules out. Says whether there were any.
    fn threaten(&mut self, reason: Reason) -> Result<bool, Error> {
        let Threat { threatened, relieved } = match reason {
            Reason::Lack => self.suspects.threat_of_lack()?,
            Reason::Obligation(calm) => self.suspects.threat_of_obligation(calm)?,
        };
        if self.suspects.algebra.difference(threatened, relieved)? == EMPTY {
            return Ok(false);
        }
        let set: Vertex = self.all_after(relieved)?;
        if self.suspects.algebra.difference(threatened, set)? == EMPTY {
            return Ok(false);
        }
        self.take(&match reason {
            Reason::Lack => Step::AfterLack(set),
            Reason::Obligation(calm) => Step::AfterMeeting { calm, set },
        })
    }

    /// The suspects that live moves lead to from `set`.
    fn all_after(&mut self, mut set: Vertex) -> Result<Vertex, Error> {
        let suspects: &mut Suspects = &mut self.suspects;
        let timers: Vec<Calm> = suspects.live.iter().filter(|it| it.waits).cloned().collect();
        loop {
            let others = suspects.live.iter().filter(|it| !it.waits).map(|it| &it.relations);
            let others: Vec<&Move> = others.collect();
            let closed = closure::within(&mut suspects.algebra, set, suspects.states, &others)?;
            let fired: Vertex = suspects.image(closed, &timers, Reading::After)?;
            let kept: Vertex = suspects.algebra.intersection(fired, suspects.states)?;
            set = suspects.algebra.union(closed, kept)?;
            if set == closed {
                return Ok(set);
            }
        }
    }
}

/// How many relations and pairs some moves have.
fn size(moves: &[Calm]) -> usize {
    let size = |it: &Relation| if let Relation::Pairs(pairs) = it { pairs.len() } else { 1 };
    moves.iter().flat_map(|calm| &calm.relations).map(|it| size(&it.relation)).sum()
}
