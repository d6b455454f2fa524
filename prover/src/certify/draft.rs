//! A certificate before the checker has seen it.

use murphy_formats::codec;
use murphy_formats::container::{Container, Section, SectionKind};
use murphy_formats::manifest::{Answer, Claim, Manifest, Question, SEMANTICS};
use murphy_formats::timeline::{Event, Stall};

use crate::Error;
use crate::encode::seal;

/// A claim with its evidence, which nothing has checked yet.
#[derive(Clone, Debug)]
pub struct Draft {
    /// What is asked.
    pub question: Question,
    /// What the evidence is to establish.
    pub answer: Answer,
    /// The evidence.
    pub sections: Vec<(SectionKind, Vec<u8>)>,
}

impl Draft {
    /// What is claimed.
    pub fn claim(&self) -> Claim {
        Claim { semantics: SEMANTICS, question: self.question.clone(), answer: self.answer }
    }

    /// The evidence, in the form that the checker takes.
    pub fn evidence(&self) -> Vec<Section<'_>> {
        self.sections.iter().map(|(kind, bytes)| (*kind, bytes.as_slice())).collect()
    }

    /// The certificate's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let manifest = Manifest::Certificate(Box::new(self.claim()));
        seal(&Container { manifest, sections: self.evidence() })
    }

    /// The whole timeline, prefix included, if this is about a model and holds one.
    pub fn timeline(&self) -> Result<Option<Vec<Event>>, Error> {
        let (Question::Model(question), [(SectionKind::Timeline, bytes), ..]) =
            (&self.question, &self.sections[..])
        else {
            return Ok(None);
        };
        let events: Vec<Event> = codec::decode(bytes, "timeline")?;
        Ok(Some([&question.after[..], &events].concat()))
    }

    /// How that timeline goes on to violate a progress property, if it does.
    pub fn stall(&self) -> Result<Option<Stall>, Error> {
        let section = self.sections.iter().find(|(kind, _)| *kind == SectionKind::Stall);
        Ok(section.map(|(_, bytes)| codec::decode(bytes, "stall")).transpose()?)
    }
}
