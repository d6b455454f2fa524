//! One self-contained HTML page about some claims.
//!
//! All text goes through [`Text`]. The page's script and style are constants, and its policy lets
//! it load nothing.

mod countermodel;
mod diagram;
mod stepper;

use std::fmt::{self, Write as _};

use crate::base::words::grouped;
use crate::report::Places;
use crate::report::case::Case;
use crate::report::narration::Explanation;
use crate::report::verified::{ReportInput, Statement, exit_code};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// Text that stays text, in an element or in a quoted attribute.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            _ => f.write_char(character),
        })
    }
}

/// The page. `notes` are warnings and advice, which nothing has verified.
pub fn html(input: ReportInput, notes: &[String]) -> String {
    fmt::from_fn(|page| write_page(page, input, notes)).to_string()
}

fn write_page(page: &mut fmt::Formatter, input: ReportInput, notes: &[String]) -> fmt::Result {
    let cases = input
        .cases
        .iter()
        .map(|case| (case.model.title.clone(), case.result.clone(), case.verdict));
    let statements = input
        .statements
        .iter()
        .map(|statement| (subject(statement), statement.result().0, statement.verdict()));
    let claims: Vec<(String, String, &str)> = cases.chain(statements).collect();
    let title = Text(claims.first().map_or("", |claim| &claim.0));
    writeln!(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(page, r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#)?;
    writeln!(page, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(
        page,
        "<title>{title} · Murphy</title>\n<style>\n{}</style>\n</head>\n<body>",
        include_str!("page.css")
    )?;
    if claims.len() > 1 {
        let properties = input.cases.iter().map(|case| case.fact("properties").join(", "));
        let labels =
            properties.chain(input.statements.iter().map(|statement| fact(statement, "property")));
        writeln!(page, "<nav>")?;
        for (number, ((_, result, verdict), label)) in claims.iter().zip(labels).enumerate() {
            let (tone, label) = (tone(verdict), Text(&label));
            writeln!(
                page,
                r##"<a class="{tone}" href="#claim-{number}"><b>{}</b> {label}</a>"##,
                Text(result)
            )?;
        }
        writeln!(page, "</nav>")?;
    }
    if !notes.is_empty() {
        writeln!(page, r#"<aside class="open"><b>Warnings and advice (unverified)</b><ul>"#)?;
        notes.iter().try_for_each(|note| writeln!(page, "<li>{}</li>", Text(note)))?;
        writeln!(page, "</ul></aside>")?;
    }
    for (number, (title, ..)) in claims.iter().enumerate() {
        writeln!(page, r#"<article id="claim-{number}"><h1>{}</h1>"#, Text(title))?;
        match input.cases.get(number) {
            Some(case) => write_case(page, case, input.places(case))?,
            None => write_statement(page, &input.statements[number - input.cases.len()])?,
        }
        writeln!(page, "</article>")?;
    }
    writeln!(
        page,
        "<footer>Written by Murphy. This page is not evidence: <code>murphy-check</code> verifies the certificates.</footer>"
    )?;
    writeln!(page, "<script>\n{}</script>\n</body>\n</html>", include_str!("page.js"))
}

fn fact(statement: &Statement, label: &str) -> String {
    let facts = statement.accepted.facts.iter().filter(|fact| fact.0 == label);
    murphy_formats::text::escape(&facts.map(|fact| fact.1.join(", ")).collect::<String>())
}

fn subject(statement: &Statement) -> String {
    Some(fact(statement, "theory"))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| format!("Claim {:.16}", statement.accepted.claim))
}

/// The class that colours a result. A clean replay proves nothing, so it is not green.
fn tone(verdict: &str) -> &'static str {
    match exit_code(verdict) {
        1 | 2 => "bad",
        0 if verdict != "replayed" => "good",
        _ => "open",
    }
}

fn write_result(
    page: &mut fmt::Formatter,
    verdict: &str,
    result: &str,
    meaning: &str,
) -> fmt::Result {
    writeln!(
        page,
        r#"<p class="result {}"><b>{}</b> {}</p>"#,
        tone(verdict),
        Text(result),
        Text(meaning)
    )
}

fn write_facts(page: &mut fmt::Formatter, facts: &[(impl AsRef<str>, String)]) -> fmt::Result {
    writeln!(page, "<dl>")?;
    for (label, text) in facts {
        writeln!(page, "<dt>{}</dt><dd>{}</dd>", Text(label.as_ref()), Text(text))?;
    }
    writeln!(page, "</dl>")
}

fn write_case(page: &mut fmt::Formatter, case: &Case, places: Places) -> fmt::Result {
    write_result(page, case.verdict, &case.result, &case.meaning.join(" "))?;
    let mut facts: Vec<(&str, String)> = case.heading();
    facts.retain(|(label, _)| !matches!(*label, "Protocol" | "Model"));
    let Some(explanation) = &case.explanation else { return write_facts(page, &facts) };
    match explanation.schedule() {
        Some(schedule) => facts.extend([
            ("Choices", format!("{:?}", schedule.choices())),
            ("Material", format!("{:?}", schedule.material())),
        ]),
        None => facts.push(("Faults used", explanation.faults())),
    }
    writeln!(page, r#"<div class="columns">"#)?;
    write_facts(page, &facts)?;
    write_explanations(page, explanation, places)?;
    writeln!(page, r#"</div><div class="columns timeline"><div class="diagram">"#)?;
    diagram::write(page, explanation)?;
    writeln!(page, "</div>")?;
    stepper::write(page, explanation, places)?;
    writeln!(page, "</div>")
}

fn write_explanations(
    page: &mut fmt::Formatter,
    explanation: &Explanation,
    places: Places,
) -> fmt::Result {
    writeln!(page, "<div>")?;
    for evaluation in &explanation.evaluations {
        let headline: String = explanation.headline(evaluation, places);
        writeln!(
            page,
            r#"<section class="card"><h2>{}</h2><pre>{}</pre><table>"#,
            Text(&headline),
            Text(&evaluation.source)
        )?;
        for observed in &evaluation.values {
            writeln!(
                page,
                "<tr><th>{}</th><td>{}</td></tr>",
                Text(&observed.expression),
                Text(&grouped(&observed.value))
            )?;
        }
        writeln!(page, "</table></section>")?;
    }
    writeln!(page, "</div>")
}

fn write_statement(page: &mut fmt::Formatter, statement: &Statement) -> fmt::Result {
    let (result, meaning) = statement.result();
    write_result(page, statement.verdict(), &result, &meaning)?;
    write_facts(page, &statement.heading())?;
    statement
        .countermodel
        .iter()
        .try_for_each(|countermodel| countermodel::write(page, countermodel))
}
