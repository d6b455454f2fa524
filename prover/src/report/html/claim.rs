//! One claim on a page: its result, its scope, and its timeline or countermodel.

use std::fmt;

use super::text::Text;
use super::{countermodel, diagram, stepper};
use crate::model::timeline::Evaluation;
use crate::report::account::Telling;
use crate::report::logic_claim::LogicClaim;
use crate::report::model_claim::ModelClaim;
use crate::report::narration;
use crate::report::outcome::Outcome;
use crate::report::particulars::{self, Content, Row, Table};
use crate::report::places::Places;

/// The colour of a result.
#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    Open,
}

impl From<Outcome> for Tone {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Success => Self::Good,
            Outcome::Inconclusive => Self::Open,
            Outcome::Violated | Outcome::Invalid | Outcome::Refuted => Self::Bad,
        }
    }
}

impl Tone {
    /// One timeline that violates nothing proves nothing, so it is not green.
    pub fn of_model(claim: &ModelClaim) -> Self {
        claim.status.map_or(Self::Open, |status| Outcome::from(status).into())
    }

    /// Its class in the style sheet.
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Open => "open",
        }
    }
}

pub fn write_model(page: &mut fmt::Formatter, claim: &ModelClaim, places: Places) -> fmt::Result {
    write_result(page, Tone::of_model(claim), &claim.headline, &claim.meaning.join(" "))?;
    let mut facts: Vec<(&str, String)> = claim.heading();
    // The title stands above.
    facts.retain(|(label, _)| !matches!(*label, "Protocol" | "Model"));
    let Some(explanation) = &claim.explanation else { return write_facts(page, &facts) };
    let telling: Option<Telling> = claim.telling(places);
    match explanation.schedule() {
        Some(schedule) => {
            facts.push(("Choices", format!("{:?}", schedule.choices())));
            facts.push(("Material", format!("{:?}", schedule.material())));
        }
        None => facts.push(("Faults used", narration::faults(&explanation.replay))),
    }
    writeln!(page, r#"<div class="columns">"#)?;
    write_facts(page, &facts)?;
    writeln!(page, "<div>")?;
    for evaluation in &explanation.evaluations {
        write_evaluation(page, evaluation, places)?;
    }
    writeln!(page, "</div>")?;
    writeln!(page, r#"</div><div class="columns timeline"><div class="diagram">"#)?;
    diagram::write(page, explanation, telling)?;
    writeln!(page, "</div>")?;
    stepper::write(page, &explanation.replay, telling, places)?;
    writeln!(page, "</div>")?;
    let Some(telling) = telling else { return Ok(()) };
    write!(
        page,
        r#"<section class="card account"><h2>Why {} is violated</h2>"#,
        Text(&telling.account.instance)
    )?;
    write_tables(page, &telling.tables())?;
    writeln!(page, "</section>")
}

pub fn write_logic(page: &mut fmt::Formatter, claim: &LogicClaim) -> fmt::Result {
    write_result(page, claim.outcome().into(), &claim.headline(), &claim.meaning())?;
    write_facts(page, &claim.heading())?;
    match &claim.countermodel {
        Some(found) => countermodel::write(page, found),
        None => Ok(()),
    }
}

fn write_result(
    page: &mut fmt::Formatter,
    tone: Tone,
    headline: &str,
    meaning: &str,
) -> fmt::Result {
    let class: &str = tone.class();
    writeln!(page, r#"<p class="result {class}"><b>{}</b> {}</p>"#, Text(headline), Text(meaning))
}

fn write_facts(page: &mut fmt::Formatter, facts: &[(impl AsRef<str>, String)]) -> fmt::Result {
    writeln!(page, "<dl>")?;
    for (label, text) in facts {
        writeln!(page, "<dt>{}</dt><dd>{}</dd>", Text(label.as_ref()), Text(text))?;
    }
    writeln!(page, "</dl>")
}

fn write_evaluation(
    page: &mut fmt::Formatter,
    evaluation: &Evaluation,
    places: Places,
) -> fmt::Result {
    let headline: String = narration::headline(evaluation, places);
    write!(page, r#"<section class="card"><h2>{}</h2>"#, Text(&headline))?;
    writeln!(page, "<pre>{}</pre>", Text(&evaluation.source))?;
    write_tables(page, &particulars::tables(evaluation, places))?;
    writeln!(page, "</section>")
}

fn write_tables(page: &mut fmt::Formatter, tables: &[Table]) -> fmt::Result {
    for Table { title, rows } in tables {
        writeln!(page, "<table><caption>{title}</caption>")?;
        for row in rows {
            write_row(page, row)?;
        }
        writeln!(page, "</table>")?;
    }
    Ok(())
}

fn write_row(page: &mut fmt::Formatter, Row { depth, content }: &Row) -> fmt::Result {
    write!(page, r#"<tr style="--depth: {depth}">"#)?;
    match content {
        Content::Heading(words) => {
            write!(page, r#"<th colspan="2" class="scope">{}</th>"#, Text(words))?
        }
        Content::Value { label, value } => {
            write!(page, "<th>{}</th><td>{}</td>", Text(label), Text(value))?
        }
        Content::Remark(words) => write!(page, r#"<td colspan="2">{}</td>"#, Text(words))?,
    }
    writeln!(page, "</tr>")
}
