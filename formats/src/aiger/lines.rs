//! The lines of an AIGER file, and the numbers on them.

use super::Signal;
use crate::{Result, reject, require};

/// What is left of a file.
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    /// The number of the line that was read last.
    pub number: usize,
    /// The header's greatest variable.
    pub greatest: usize,
}

impl<'a> Lines<'a> {
    /// The next line that is not blank, without the blanks around it.
    #[inline]
    pub fn next_line(&mut self) -> Option<&'a [u8]> {
        while let Some(line) = self.rest.split_inclusive(|&byte| byte == b'\n').next() {
            self.rest = &self.rest[line.len()..];
            self.number = self.number.strict_add(1);
            if let trimmed @ [_, ..] = line.trim_ascii() {
                return Some(trimmed);
            }
        }
        None
    }

    /// A line of at least `least` signals and at most `N`, which by the header is `what`. Those
    /// that it lacks are the constant false.
    #[inline]
    pub fn signals<const N: usize>(&mut self, least: usize, what: &str) -> Result<[Signal; N]> {
        let Some(line) = self.next_line() else {
            reject!("the body disagrees with the header: the file ends where {what} should be");
        };
        let Self { number, greatest, .. } = *self;
        let Some(numbers) = numbers::<N>(line, least) else {
            reject!("line {number}: the body disagrees with the header, by which this is {what}");
        };
        if let Some(beyond) = numbers.iter().find(|&&literal| literal / 2 > greatest as u64) {
            reject!("line {number}: the literal {beyond} is beyond the header's M, {greatest}");
        }
        Ok(numbers.map(|literal| Signal(literal as u32)))
    }

    /// So many lines of one signal each.
    pub fn list(&mut self, count: usize, what: &str) -> Result<Vec<Signal>> {
        (0..count).map(|_| self.signals(1, what).map(|[signal]| signal)).collect()
    }

    /// Refuses a signal that an input, a latch or a gate on the last line may not have as its own.
    pub fn require_definable(&self, own: Signal) -> Result {
        let is_definable = own.variable() > 0 && !own.is_negated();
        require!(is_definable, "line {}: {} is negated or constant", self.number, own.0);
        Ok(())
    }
}

/// The numbers on a line, followed by zeros, if there are from `least` to `N` and nothing else.
#[inline]
pub(super) fn numbers<const N: usize>(line: &[u8], least: usize) -> Option<[u64; N]> {
    let mut words = line.split(|&byte| byte == b' ' || byte == b'\t').filter(|it| !it.is_empty());
    let mut numbers = [0; N];
    for (position, place) in numbers.iter_mut().enumerate() {
        match words.next() {
            Some(word) => *place = decimal(word)?,
            None if position < least => return None,
            None => break,
        }
    }
    words.next().is_none().then_some(numbers)
}

/// The value of some digits. One that is too great to hold is still too great for any use.
#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(0_u64, |value, &byte| {
        let digit = char::from(byte).to_digit(10)?;
        Some(value.saturating_mul(10).saturating_add(digit.into()))
    })
}
