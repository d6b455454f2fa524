//! From a question to the theory that it is about.

use super::declaration::read_theory;
use super::token::{formula_tokens, statements};
use super::{Theory, TheoryQuestion};
use crate::cursor::Cursor;
use crate::text::SourceError;
use crate::{Result, reject, require};

impl TheoryQuestion {
    /// The theory asked about, after the drops and replacements. `file` names the source in errors.
    ///
    /// The whole source must be well formed, even the axioms that are dropped or replaced.
    pub fn theory(&self, file: &str) -> Result<Theory> {
        let Self { source, dropped, replaced, .. } = self;
        let in_source = |error: SourceError| error.to_error(&format!("{file}:"), source);
        let statements = statements(source).map_err(in_source)?;
        let cursors: Vec<Cursor> =
            statements.iter().map(|tokens| Cursor::new(source, tokens)).collect();
        let (mut theory, vocabulary) = read_theory(&cursors).map_err(in_source)?;

        // In this order and without repeats, the same changes always give the same claim id.
        require!(dropped.is_sorted_by(|a, b| a < b), "the dropped axioms are out of order");
        let is_sorted = replaced.is_sorted_by(|(a, _), (b, _)| a < b);
        require!(is_sorted, "the replaced axioms are out of order");
        for label in dropped {
            let Some(index) = axiom_index(&theory, label) else {
                reject!("{file}: there is no axiom {label:?} to drop");
            };
            theory.axioms.remove(index);
        }
        for (label, text) in replaced {
            let Some(index) = axiom_index(&theory, label) else {
                reject!("{file}: there is no axiom {label:?} to replace");
            };
            let in_text =
                |error: SourceError| error.to_error(&format!("replacement of {label}:"), text);
            let tokens = formula_tokens(text).map_err(in_text)?;
            let formula = vocabulary.read_formula(Cursor::new(text, &tokens)).map_err(in_text)?;
            theory.axioms[index].formula = formula;
        }
        Ok(theory)
    }
}

fn axiom_index(theory: &Theory, label: &str) -> Option<usize> {
    theory.axioms.iter().position(|axiom| axiom.label == label)
}
