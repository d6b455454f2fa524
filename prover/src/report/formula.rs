//! The report on a formula, whose text and JSON have nearly the same fields.

use std::fmt::Display;
use std::path::Path;

use serde_json::{Value, json};

use super::json::{SCHEMA, paths};
use crate::base::files::shown;
use crate::formula::{Formula, Report, Status};

/// The most variables whose values are printed. The JSON has them all.
const SHOWN_VARIABLES: usize = 200;

/// A report in both of its forms.
pub struct FormulaReport {
    pub text: String,
    pub json: Value,
}

impl FormulaReport {
    /// The result, with no path in its text. There is no `formula` if a limit ended the reading of it.
    pub fn new(result: &Report, formula: Option<&Formula>) -> Self {
        let verdict: String = result.status().to_string();
        let certificates: Value = paths(result.accepted());
        let mut report = Self {
            text: format!("{verdict}\n"),
            json: json!({
                "schema": SCHEMA, "verdict": verdict, "claim": null, "certificates": certificates
            }),
        };
        if let Some(formula) = formula {
            report.add("claim", formula.claim());
            report.add("variables", formula.variables());
            report.add("clauses", formula.clauses());
        }
        if let Some(read_as) = result.read_as() {
            report.add("format", read_as);
        }
        if let Some(reason) = result.reason() {
            report.add("reason", reason);
        }
        if let Some(literals) = result.assignment() {
            report.add_assignment(literals);
        }
        // A rejection is told on standard error alone.
        if result.status() == Status::Rejected {
            report.text.clear();
        }
        report
    }

    /// Names the certificate's file, which the JSON has already.
    pub fn add_certificate(&mut self, path: &Path) {
        self.add_line("certificate", &shown(path));
    }

    pub fn add_package(&mut self, path: &Path) {
        self.add_line("package", &shown(path));
        self.json["package"] = path.to_string_lossy().into();
    }

    fn add_assignment(&mut self, literals: &[i32]) {
        if literals.len() <= SHOWN_VARIABLES {
            let words: String = literals.iter().map(|literal| format!("{literal} ")).collect();
            self.add_line("assignment", &format!("{words}0"));
        }
        self.json["assignment"] = literals.into();
    }

    fn add(&mut self, key: &str, value: impl Into<Value> + Display) {
        self.add_line(key, &value);
        self.json[key] = value.into();
    }

    fn add_line(&mut self, label: &str, value: &dyn Display) {
        self.text += &format!("  {label}: {value}\n");
    }
}
