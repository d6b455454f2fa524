//! The log of one run, and what it means for a step's emissions to follow it.
//!
//! The generated [monitor](super::monitor) says the same in the model's language.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::semantics::mph::{Emission, MessageKind, Value};
use murphy_formats::ids::PartId;
use smallvec::SmallVec;

/// A line that tells of an emission.
#[derive(Clone, Debug)]
pub struct Line {
    pub node: PartId,
    pub kind: MessageKind,
    /// Each argument, unless the line leaves it out.
    pub arguments: Vec<Option<Value>>,
    pub spot: Spot,
}

/// Where a line stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    /// The position of its file among the log's.
    pub file: usize,
    /// Its number there, from 1.
    pub number: u64,
}

impl Line {
    /// In how many arguments it differs from an emission, if that has its node and its kind.
    pub fn differences(&self, node: PartId, emission: &Emission) -> Option<usize> {
        let pairs = self.arguments.iter().zip(emission.payload.items());
        let differing =
            pairs.filter(|(logged, emitted)| logged.as_ref().is_some_and(|it| it != *emitted));
        (self.node == node && self.kind == emission.kind).then(|| differing.count())
    }
}

/// What a log's files hold or lack that plays no part in the question.
#[derive(Clone, Debug, Default)]
pub struct PassedOver {
    pub without_event: u64,
    /// The lines whose event or node is not observed.
    pub unobserved: u64,
    /// How often each key occurs that names nothing.
    pub keys: BTreeMap<String, u64>,
    /// How often each argument is left out, as `Message.argument`.
    pub arguments: BTreeMap<String, u64>,
}

/// The log of one run. It has at least one line.
#[derive(Clone, Debug)]
pub struct Log {
    pub files: Vec<PathBuf>,
    /// The lists of lines within which order counts: one in all, or one for each node.
    pub streams: Vec<Vec<Line>>,
    /// The stream that each node's emissions must follow, unless that node is not logged.
    pub stream_of: IdVec<PartId, Option<usize>>,
    /// The number of lines in all streams.
    pub length: u64,
    pub observed: BTreeSet<MessageKind>,
    pub is_per_node: bool,
    /// Whether that follows from what the files hold, and not from an option.
    pub is_inferred: bool,
    /// Whether anything may be emitted after the end of a stream.
    pub is_open_ended: bool,
    pub passed_over: PassedOver,
}

/// How much of a log a timeline has emitted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cursor {
    /// The number of lines of each stream.
    pub read: SmallVec<[u32; 4]>,
    /// Their sum.
    pub explained: u64,
}

impl Log {
    pub fn beginning(&self) -> Cursor {
        Cursor { read: self.streams.iter().map(|_| 0).collect(), explained: 0 }
    }

    pub fn next_line(&self, cursor: &Cursor, stream: usize) -> Option<&Line> {
        self.streams[stream].get(cursor.read[stream] as usize)
    }

    /// Moves `cursor` over what `node` emits, up to the first emission that strays from the log.
    pub fn follow<'e>(
        &self,
        cursor: &mut Cursor,
        node: PartId,
        emits: &'e [Emission],
    ) -> Option<&'e Emission> {
        let stream: usize = self.stream_of[node]?;
        for emission in emits.iter().filter(|emission| self.observed.contains(&emission.kind)) {
            match self.next_line(cursor, stream) {
                Some(line) if line.differences(node, emission) == Some(0) => {
                    cursor.read[stream] += 1;
                    cursor.explained += 1;
                }
                None if self.is_open_ended => {}
                Some(_) | None => return Some(emission),
            }
        }
        None
    }

    /// The score of a timeline that explains the whole log. Unless the log is open-ended, its end
    /// counts as one more line, which a timeline passes if it emits nothing further.
    pub fn full_score(&self) -> u64 {
        self.length + u64::from(!self.is_open_ended)
    }

    /// How far a timeline gets that reaches `cursor`, and then perhaps `strays`.
    pub fn score(&self, cursor: &Cursor, strays: bool) -> u64 {
        if cursor.explained == self.length && !strays {
            self.full_score()
        } else {
            cursor.explained
        }
    }
}
