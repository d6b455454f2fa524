//! Reports and countermodels for a person.

use std::fmt;

use murphy_checker::semantics::theory::Context;
use murphy_formats::text::escape;
use murphy_formats::theory::{Class, doubts};

use super::CLAIM;
use super::tables::{quorum, shown};
use crate::theory::{Countermodel, NamedValuation, PropertyResult, Report, Statistics, Status};

/// A larger valuation is left out of a report's text.
const MAX_CELLS_SHOWN: usize = 400;

impl Countermodel {
    /// The failure's context, in words.
    pub(crate) fn place(&self) -> String {
        let Context { stage, point, quorum: index } = self.failure;
        let point = shown(&self.points()[point]);
        format!("stage {stage}, point {point}, quorum {}", quorum(&self.valuation.frame, index))
    }
}

impl fmt::Display for Countermodel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Countermodel to {} in {}", self.property(), escape(&self.theory))?;
        writeln!(f, "{}", self.valuation.frame)?;
        writeln!(f, "{} is f at {}\n\n{}", self.property(), self.place(), self.valuation)?;
        for axiom in &self.axiom_values {
            writeln!(f, "axiom {}: {}", axiom.label, axiom.letters().join(", "))?;
        }
        Ok(())
    }
}

impl Report {
    /// What was asked and the answers, without tables or certificates.
    pub(crate) fn summary(&self) -> String {
        let mut lines = self.question_lines();
        lines.push(String::new());
        if self.properties.is_empty() || self.status == Status::Inconsistent {
            lines.push(format!("{}: {}", self.heading(self.status), self.reason));
        }
        let results = self.properties.iter().filter(|result| result.status != Status::Inconsistent);
        lines.extend(results.map(|result| self.result_lines(result)));
        let doubts = doubts(&self.task.theory.question.source);
        if !doubts.is_empty() {
            let numbers: Vec<String> = doubts.iter().map(|doubt| doubt.line.to_string()).collect();
            lines.push(format!(
                "\nWARNING: Markdown shows other `muql` blocks than were read. See line {}.",
                numbers.join(", line ")
            ));
        }
        lines.join("\n") + "\n"
    }

    fn question_lines(&self) -> Vec<String> {
        let theory = &self.task.theory;
        let mut lines = vec![format!("Theory: {}", escape(theory.name()))];
        if let Some(Class { points, values, stages, quorums }) = self.task.class {
            let fewest_values = theory.tree.values.len().max(1);
            lines.push(format!(
                "Bounds: points 1..{points}; values {fewest_values}..{values}; stages 1..{stages}; \
                 at most {quorums} quorums; time {}",
                theory.tree.time()
            ));
            let Statistics {
                frames, consistent_frames, inconsistent_frames, unknown_frames, ..
            } = self.statistics;
            lines.push(format!(
                "Frames: {frames} checked ({consistent_frames} consistent, \
                 {inconsistent_frames} inconsistent, {unknown_frames} undecided)"
            ));
        } else {
            lines.push(self.first_frame.to_string());
        }
        for label in &theory.question.dropped {
            lines.push(format!("Dropped: {label}"));
        }
        for (label, formula) in &theory.question.replaced {
            lines.push(format!("Replaced: {label} = {}", escape(formula)));
        }
        lines
    }

    fn result_lines(&self, result: &PropertyResult) -> String {
        let start = format!("{}  {}", self.heading(result.status), result.name);
        let reason = &result.reason;
        match &result.countermodel {
            None if result.status == Status::Holds => start,
            None => format!("{start}: {reason}"),
            Some(found) if self.task.is_search() => {
                let frame = found.valuation.frame.to_string().replace('\n', "\n    ");
                format!("{start}: f at {}\n    {reason}\n    {frame}", found.place())
            }
            Some(found) => format!("{start}: f at {}", found.place()),
        }
    }

    fn heading(&self, status: Status) -> &'static str {
        let is_search = self.task.is_search();
        match status {
            Status::Holds if is_search => "HOLDS WITHIN SEARCH BOUNDS",
            Status::Holds => "HOLDS IN SCOPE",
            Status::Inconsistent if is_search => "INCONSISTENT WITHIN BOUNDS",
            Status::Inconsistent => "INCONSISTENT",
            Status::Counterexample => "COUNTEREXAMPLE",
            Status::Satisfiable => "SATISFIABLE",
            Status::Unknown => "UNKNOWN",
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        for found in self.properties.iter().filter_map(PropertyResult::countermodel) {
            if is_shown(&found.valuation) {
                write!(f, "\nCountermodel to {}:\n{}", found.property(), found.valuation)?;
            }
        }
        if self.status == Status::Satisfiable
            && self.task.is_search()
            && let Some(model) = &self.model
        {
            writeln!(f, "{}", model.frame)?;
            if is_shown(model) {
                write!(f, "\n{model}")?;
            }
        }
        writeln!(f, "\n{CLAIM}")?;
        for (name, _) in self.certificates() {
            writeln!(f, "Certificate: {}", escape(name))?;
        }
        Ok(())
    }
}

fn is_shown(valuation: &NamedValuation) -> bool {
    (1..=MAX_CELLS_SHOWN).contains(&valuation.cells.len())
}
