//! The program's exit codes.

use crate::report::outcome::Outcome;

pub(super) fn exit_code(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Success => 0,
        Outcome::Violated => 1,
        Outcome::Invalid => 2,
        Outcome::Inconclusive => 3,
        Outcome::Refuted => 4,
    }
}
