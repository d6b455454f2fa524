//! Simplifying material while a finding remains.
//!
//! Shorter material is simpler, and of two of one length the lexicographically smaller. Every edit
//! gives simpler material, so reduction ends. It is a local search, and may miss the simplest.

use std::fmt;

use super::{Contract, Finding, Schedule, Space, StrandSet};

/// Reduced material. Simpler material with the same finding may exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reduced {
    schedule: Schedule,
    finding: Finding,
}

impl Reduced {
    /// The material, without trailing zeros.
    pub fn material(&self) -> &[u8] {
        significant(&self.schedule)
    }

    /// The schedule that the material stands for.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Its finding: the original's claim, perhaps at another step.
    pub fn finding(&self) -> &Finding {
        &self.finding
    }
}

impl fmt::Display for Reduced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "reduced to material {:?}: {}", self.material(), self.finding)
    }
}

impl<S: Clone, C> Contract<'_, S, C> {
    /// Simplifies `material` while its finding names the same claim, trying at most `attempts`
    /// other schedules. Gives `None` if the material has no finding.
    pub fn reduce(
        &self,
        strands: &StrandSet<C>,
        material: &[u8],
        attempts: u64,
    ) -> Option<Reduced> {
        let mut finding: Finding = self.replay(strands, material)?;
        let mut judge = self.judge(strands);
        let keeps = |schedule: &Schedule| match judge.run(schedule.choices()) {
            Err(found) if found.claim() == finding.claim() => {
                finding = found;
                true
            }
            _ => false,
        };
        let material: Vec<u8> = strands.space().reduce(material, attempts, keeps);
        Some(Reduced { schedule: strands.space().interpret(&material), finding })
    }
}

impl Space {
    /// Reduces `material`, which is taken to have some finding, by deleting, zeroing, lowering and
    /// swapping bytes. The result has no trailing zeros.
    ///
    /// `keeps` says whether a simpler schedule still has that finding, and is asked at most
    /// `attempts` times. The result stands for the last schedule that it accepted, or else for the
    /// original one.
    pub fn reduce(
        &self,
        material: &[u8],
        attempts: u64,
        keeps: impl FnMut(&Schedule) -> bool,
    ) -> Vec<u8> {
        let best: Vec<u8> = significant(&self.interpret(material)).to_vec();
        let mut reducer = Reducer { space: self, best, attempts, keeps };
        loop {
            let before: Vec<u8> = reducer.best.clone();
            if reducer.round().is_none() || reducer.best == before {
                return reducer.best;
            }
        }
    }
}

fn significant(schedule: &Schedule) -> &[u8] {
    let material: &[u8] = schedule.material();
    &material[..material.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// Its methods give `None` once the attempts are spent.
struct Reducer<'a, F> {
    space: &'a Space,
    best: Vec<u8>,
    attempts: u64,
    keeps: F,
}

impl<F: FnMut(&Schedule) -> bool> Reducer<'_, F> {
    /// Tries every edit once, the boldest first.
    fn round(&mut self) -> Option<()> {
        let mut width: usize = self.best.len().next_power_of_two();
        while width > 0 {
            // From the end, since the bytes after a violation are the likeliest to be idle.
            for start in (0..self.best.len()).step_by(width).rev() {
                let span = |material: &[u8]| start..material.len().min(start + width);
                if !self.attempt(start, |material| drop(material.drain(span(material))))? {
                    self.attempt(start, |material| {
                        let span = span(material);
                        material[span].fill(0);
                    })?;
                }
            }
            width /= 2;
        }
        for place in 0..self.best.len() {
            for lower in 1..self.best.get(place).copied().unwrap_or(0) {
                if self.attempt(place, |material| material[place] = lower)? {
                    break;
                }
            }
            self.attempt(place + 1, |material| material[place..=place + 1].sort_unstable())?;
        }
        Some(())
    }

    /// Edits the best material, if it has a byte at `place`, and says whether the edit was kept.
    fn attempt(&mut self, place: usize, edit: impl FnOnce(&mut Vec<u8>)) -> Option<bool> {
        if place >= self.best.len() {
            return Some(false);
        }
        let mut material: Vec<u8> = self.best.clone();
        edit(&mut material);
        if material == self.best {
            return Some(false);
        }
        self.attempts = self.attempts.checked_sub(1)?;
        let schedule: Schedule = self.space.interpret(&material);
        let kept: bool = (self.keeps)(&schedule);
        if kept {
            self.best = significant(&schedule).to_vec();
        }
        Some(kept)
    }
}
