//! The sections of a certificate about a theory.

use murphy_checker::semantics::theory::Frame;
use murphy_formats::container::SectionKind;
use murphy_formats::theory::{ClauseList, Truth};
use murphy_formats::varint;

use super::put_block;

/// A certificate's evidence.
pub type Sections = Vec<(SectionKind, Vec<u8>)>;

/// A model or a countermodel, in the frame at a position.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    /// How many frames come before its own.
    pub position: usize,
    /// A truth value for each cell.
    pub cells: &'a [Truth],
}

/// The proof that a frame has no model, or no countermodel.
pub struct RefutedFrame<'a> {
    /// The frame.
    pub frame: &'a Frame,
    /// Which of its lists of clauses the proof refutes.
    pub clauses: ClauseList,
    /// The proof, in binary LRAT.
    pub proof: &'a [u8],
}

/// The content of a `Valuation` section.
pub fn valuation(witness: Witness) -> Vec<u8> {
    let mut section = Vec::new();
    varint::put(&mut section, witness.position as u64);
    section.extend(witness.cells.iter().map(|&truth| truth as u8));
    section
}

/// The evidence for a witness. `frames` are the question's, at least as far as the witness's own.
pub fn witnessed<'a>(frames: impl IntoIterator<Item = &'a Frame>, witness: Witness) -> Sections {
    let mut listing = Vec::new();
    for frame in frames.into_iter().take(witness.position + 1) {
        put_block(&mut listing, &frame.to_bytes());
    }
    vec![(SectionKind::Frames, listing), (SectionKind::Valuation, valuation(witness))]
}

/// The evidence that the first frames are refuted, and that one of them has `model`, if it is given.
pub fn refuted(frames: &[RefutedFrame], model: Option<Witness>) -> Sections {
    let mut listing = Vec::new();
    for refuted in frames {
        put_block(&mut listing, &refuted.frame.to_bytes());
        varint::put(&mut listing, refuted.clauses as u64);
    }
    let mut sections = vec![(SectionKind::Frames, listing)];
    sections.extend(model.map(|model| (SectionKind::Valuation, valuation(model))));
    sections.extend(frames.iter().map(|refuted| (SectionKind::Lrat, refuted.proof.to_vec())));
    sections
}
