//! Reading a certificate's frames and refutations, in step with the checker's own list of frames.
//!
//! The `Frames` section adds no knowledge, since each frame in it must be the one that the checker
//! derives. It shows where a prover and the checker disagree, and makes a certificate pay with
//! bytes for each frame that it has the checker visit.

use murphy_formats::container::{Section, SectionKind};
use murphy_formats::theory::{Class, ClauseList, Formula, Theory, Valuation};
use murphy_formats::varint::Reader;
use murphy_formats::{Result, reject, require};

use super::class::{FrameIterator, frames};
use super::{axiom_clauses, failure_clauses};
use crate::base::meter::total;
use crate::semantics::theory::{Allowance, Circuit, Frame, FramedTheory};

/// A frame that the question asks about.
pub struct ListedFrame {
    /// How many frames come before it.
    pub position: u64,
    /// The frame, as the checker derived it.
    pub frame: Frame,
}

/// Clauses that the checker built, and what the certificate offers as their refutation.
pub struct Refutation<'a> {
    /// The clauses.
    pub circuit: Circuit,
    /// The LRAT proof, which is not checked yet.
    pub proof: &'a [u8],
}

/// The sections of a certificate about a theory, of which the first so many frames have been read.
pub struct FrameEvidence<'a> {
    theory: &'a Theory,
    allowance: &'a Allowance,
    /// The frames that the checker has yet to derive.
    expected: FrameIterator<'a>,
    /// What is left of the `Frames` section, and of the sections after the valuation.
    listing: Reader<'a>,
    proofs: &'a [Section<'a>],
    frames_listed: u64,
    last_frame: Option<Frame>,
    bytes: usize,
}

impl<'a> FrameEvidence<'a> {
    /// Opens the sections: one `Frames`, perhaps a `Valuation`, which is given too, and the proofs.
    pub fn open(
        theory: &'a Theory,
        class: Option<Class>,
        sections: &'a [Section<'a>],
        allowance: &'a Allowance,
    ) -> Result<(Self, Option<Valuation>)> {
        let [(SectionKind::Frames, listing), rest @ ..] = sections else {
            reject!("frames must come first");
        };
        let (valuation, proofs) = match rest {
            [(SectionKind::Valuation, bytes), proofs @ ..] => {
                (Some(Valuation::read(bytes)?), proofs)
            }
            proofs => (None, proofs),
        };
        let evidence = Self {
            theory,
            allowance,
            expected: frames(theory, class, allowance)?,
            listing: Reader(listing),
            proofs,
            frames_listed: 0,
            last_frame: None,
            bytes: total(sections.iter().map(|(_, bytes)| bytes.len())),
        };
        Ok((evidence, valuation))
    }

    /// The question's next frame, if it has another. The certificate must list that frame next.
    pub fn next_frame(&mut self) -> Result<Option<ListedFrame>> {
        let Some(frame) = self.expected.next().transpose()? else { return Ok(None) };
        let position = self.frames_listed;
        let is_listed = self.listing.block().is_ok_and(|bytes| bytes == frame.to_bytes());
        require!(is_listed, "frame {position} is missing or out of place: {frame}");
        self.frames_listed = position.strict_add(1);
        self.last_frame = Some(frame.clone());
        Ok(Some(ListedFrame { position, frame }))
    }

    /// What is offered against the frame that was listed last. The certificate chooses between the
    /// two lists of clauses, and the checker builds the list.
    pub fn next_refutation(
        &mut self,
        listed: &ListedFrame,
        property: Option<&Formula>,
    ) -> Result<Refutation<'a>> {
        let position = listed.position;
        let framed = self.theory_in(listed)?;
        let axioms = axiom_clauses(&framed)?;
        let circuit = match (ClauseList::from_number(self.listing.u64()?), property) {
            (Some(ClauseList::Axioms), _) => axioms,
            (Some(ClauseList::Failure), Some(property)) => {
                failure_clauses(&framed, axioms, property)?
            }
            (Some(ClauseList::Failure), None) | (None, _) => {
                reject!("frame {position} does not say which clauses are refuted");
            }
        };
        let Some(&(SectionKind::Lrat, proof)) = self.proofs.split_off_first() else {
            reject!("frame {position} has no refutation");
        };
        Ok(Refutation { circuit, proof })
    }

    /// How many frames have been read.
    pub fn frames_listed(&self) -> u64 {
        self.frames_listed
    }

    /// The frame that was read last.
    pub fn last_frame(&self) -> Option<&Frame> {
        self.last_frame.as_ref()
    }

    /// Whether every frame and every section has been read.
    pub fn is_used_up(&self) -> bool {
        self.listing.is_empty() && self.proofs.is_empty()
    }

    pub(super) fn theory_in<'f>(&self, listed: &'f ListedFrame) -> Result<FramedTheory<'f>>
    where
        'a: 'f,
    {
        FramedTheory::new(self.theory, &listed.frame, self.allowance)
    }

    /// The size of all the sections together.
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
