//! Reports as text, and as the JSON of 3μQL Explorer.

use std::fmt;

use murphy_formats::text::escape;
use murphy_formats::theory::Class;
use serde_json::{Value, json};

use super::scope::{CLAIM, Valuation, time};
use super::{PropertyResult, Report, Status};

const SOLVER: &str = "cadical";
/// A larger countermodel is left out of a report's text.
const MAX_CELLS_SHOWN: usize = 400;

impl PropertyResult {
    fn json(&self) -> Value {
        let status: &str = match self.status {
            Status::Holds => "holds",
            Status::Counterexample => "counterexample",
            Status::Inconsistent => "inconsistent",
            Status::Satisfiable | Status::Unknown => "unknown",
        };
        let mut json = json!({"name": self.name, "status": status, "reason": self.reason});
        if let Some(countermodel) = &self.countermodel {
            json["countermodel"] = countermodel.json();
        }
        json
    }
}

impl Report {
    pub(crate) fn json(&self) -> Value {
        let properties: Vec<Value> = self.properties.iter().map(PropertyResult::json).collect();
        let certificates: Vec<&str> = self.certificates().map(|(name, _)| name).collect();
        let (counts, model) = (&self.statistics, self.model.as_ref());
        let all_refuted: bool = self.properties.iter().all(|result| result.countermodel.is_some());
        let status: &str = match (self.status, self.task.class) {
            (Status::Inconsistent, _) => "inconsistent",
            (Status::Unknown, _) => "unknown",
            (_, None) => "checked",
            (Status::Satisfiable, _) => "satisfiable",
            _ if all_refuted => "counterexample",
            _ => "complete",
        };
        let Some(class) = self.task.class else {
            return json!({
                "schema": "muql-report-v1",
                "status": status,
                "theory": self.task.theory.name(),
                "scope": self.scope.json(),
                "reason": self.reason,
                "properties": properties,
                "consistency_model": model.map(Valuation::json),
                "stats": {
                    "seconds": counts.seconds,
                    "backend": SOLVER,
                    "decisions": counts.decisions,
                    "variables": counts.variables,
                    "clauses": counts.clauses,
                },
                "certificates": certificates,
            });
        };
        json!({
            "schema": "muql-search-report-v1",
            "theory": self.task.theory.name(),
            "bounds": self.bounds(class),
            "status": status,
            "complete": self.complete,
            "reason": self.reason,
            "properties": properties,
            "stats": {
                "frames": counts.frames,
                "consistent_frames": counts.consistent_frames,
                "inconsistent_frames": counts.inconsistent_frames,
                "unknown_frames": counts.unknown_frames,
                "decisions": counts.decisions,
                "solver": SOLVER,
                "seconds": counts.seconds,
            },
            "consistency_scope": model.map(|model| model.scope.json()),
            "consistency_model": model.map(Valuation::json),
            "certificates": certificates,
        })
    }

    fn bounds(&self, class: Class) -> Value {
        let (tree, options) = (&self.task.theory.tree, &self.task.options);
        json!({
            "points": [1, class.points],
            "values": [tree.values.len().max(1), class.values],
            "named_values": tree.values,
            "stages": [1, class.stages],
            "max_quorums": class.quorums,
            "time": time(tree.stutter),
            "max_frames": self.task.max_frames,
            "timeout": options.timeout.as_secs_f64(),
            "max_decisions": options.max_decisions,
            "max_nodes": options.max_nodes,
            "max_mu_contexts": options.max_mu_contexts,
            "frame_class": "every union-closed family of nonempty sets of points that has the \
                            whole set, up to a renaming of points",
            "claim": CLAIM,
        })
    }

    fn label(&self, status: Status) -> &'static str {
        match (status, self.task.class) {
            (Status::Holds, None) => "HOLDS IN SCOPE",
            (Status::Holds, Some(_)) => "HOLDS WITHIN SEARCH BOUNDS",
            (Status::Inconsistent, None) => "INCONSISTENT",
            (Status::Inconsistent, Some(_)) => "INCONSISTENT WITHIN BOUNDS",
            (Status::Counterexample, _) => "COUNTEREXAMPLE",
            (Status::Satisfiable, _) => "SATISFIABLE",
            (Status::Unknown, _) => "UNKNOWN",
        }
    }

    /// What was asked and the answers, without tables or certificates.
    pub(crate) fn summary(&self) -> String {
        let (theory, counts) = (&self.task.theory, &self.statistics);
        let mut lines: Vec<String> = vec![format!("Theory: {}", escape(theory.name()))];
        if let Some(Class { points, values, stages, quorums }) = self.task.class {
            let (least, time) = (theory.tree.values.len().max(1), time(theory.tree.stutter));
            lines.push(format!(
                "Bounds: points 1..{points}; values {least}..{values}; stages 1..{stages}; \
                 at most {quorums} quorums; time {time}"
            ));
            lines.push(format!(
                "Frames: {} checked ({} consistent, {} inconsistent, {} undecided)",
                counts.frames,
                counts.consistent_frames,
                counts.inconsistent_frames,
                counts.unknown_frames
            ));
        } else {
            lines.push(self.scope.to_string());
        }
        lines.extend(theory.question.dropped.iter().map(|label| format!("Dropped: {label}")));
        let replaced = theory.question.replaced.iter();
        lines.extend(
            replaced.map(|(label, formula)| format!("Replaced: {label} = {}", escape(formula))),
        );
        lines.push(String::new());
        if self.properties.is_empty() || self.status == Status::Inconsistent {
            lines.push(format!("{}: {}", self.label(self.status), self.reason));
        }
        for result in self.properties.iter().filter(|result| result.status != Status::Inconsistent)
        {
            let (label, name) = (self.label(result.status), &result.name);
            lines.push(match (result.status, &result.countermodel) {
                (Status::Holds, _) => format!("{label}  {name}"),
                (_, Some(found)) if self.task.class.is_some() => {
                    let scope: String = found.valuation.scope.to_string().replace('\n', "\n    ");
                    format!(
                        "{label}  {name}: f at {}\n    {}\n    {scope}",
                        found.place(),
                        result.reason
                    )
                }
                (_, Some(found)) => format!("{label}  {name}: f at {}", found.place()),
                (_, None) => format!("{label}  {name}: {}", result.reason),
            });
        }
        lines.join("\n") + "\n"
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        let is_small =
            |valuation: &Valuation| (1..=MAX_CELLS_SHOWN).contains(&valuation.cells.len());
        for found in self.properties.iter().filter_map(PropertyResult::countermodel) {
            if is_small(&found.valuation) {
                write!(f, "\nCountermodel to {}:\n{}", found.property(), found.valuation)?;
            }
        }
        if let (Status::Satisfiable, Some(model), Some(_)) =
            (self.status, &self.model, self.task.class)
        {
            writeln!(f, "{}", model.scope)?;
            if is_small(model) {
                write!(f, "\n{model}")?;
            }
        }
        writeln!(f, "\n{CLAIM}")?;
        self.certificates().try_for_each(|(name, _)| writeln!(f, "Certificate: {}", escape(name)))
    }
}
