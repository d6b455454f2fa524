//! One self-contained HTML page about some claims.
//!
//! All text goes through [`Text`]. The page's script and style are constants, and its policy lets
//! it load nothing.

mod claim;
mod countermodel;
mod diagram;
mod stepper;
mod text;

use std::fmt;

use murphy_checker::claims::scope::Topic;

use super::input::ReportInput;
use super::warnings::Notice;
use claim::Tone;
use text::Text;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
    base-uri 'none'; form-action 'none'";
const FOOTER: &str = "Written by Murphy. This page is not evidence: \
    <code>murphy-check</code> verifies the certificates.";

/// A claim, as the page's title and its list of links name it.
struct Summary {
    title: String,
    headline: String,
    properties: String,
    tone: Tone,
}

/// The page. `notes` follow the warnings, and nothing has verified them either.
pub fn page(input: ReportInput, notes: &[String]) -> String {
    fmt::from_fn(|page| write_page(page, input, notes)).to_string()
}

fn summaries(input: ReportInput) -> Vec<Summary> {
    let models = input.models.iter().map(|claim| Summary {
        title: claim.model.title.clone(),
        headline: claim.headline.clone(),
        properties: claim.facts.on(Topic::Properties).join(", "),
        tone: Tone::of_model(claim),
    });
    let logic = input.logic.iter().map(|claim| Summary {
        title: claim.title(),
        headline: claim.headline(),
        properties: claim.fact(Topic::Property),
        tone: claim.outcome().into(),
    });
    models.chain(logic).collect()
}

fn write_page(page: &mut fmt::Formatter, input: ReportInput, notes: &[String]) -> fmt::Result {
    let summaries: Vec<Summary> = summaries(input);
    write_head(page, summaries.first().map_or("", |first| &first.title))?;
    if summaries.len() > 1 {
        write_links(page, &summaries)?;
    }
    let warnings: Vec<Notice> = input.notices();
    if !warnings.is_empty() || !notes.is_empty() {
        write_notes(page, &warnings, notes)?;
    }
    for (number, summary) in summaries.iter().enumerate() {
        writeln!(page, r#"<article id="claim-{number}"><h1>{}</h1>"#, Text(&summary.title))?;
        match input.models.get(number) {
            Some(about) => claim::write_model(page, about, input.places(about))?,
            None => claim::write_logic(page, &input.logic[number - input.models.len()])?,
        }
        writeln!(page, "</article>")?;
    }
    writeln!(page, "<footer>{FOOTER}</footer>")?;
    writeln!(page, "<script>\n{}</script>\n</body>\n</html>", include_str!("page.js"))
}

fn write_head(page: &mut fmt::Formatter, title: &str) -> fmt::Result {
    writeln!(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(page, r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#)?;
    writeln!(page, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(page, "<title>{} · Murphy</title>", Text(title))?;
    writeln!(page, "<style>\n{}</style>\n</head>\n<body>", include_str!("page.css"))
}

fn write_links(page: &mut fmt::Formatter, summaries: &[Summary]) -> fmt::Result {
    writeln!(page, "<nav>")?;
    for (number, Summary { headline, properties, tone, .. }) in summaries.iter().enumerate() {
        write!(page, r##"<a class="{}" href="#claim-{number}">"##, tone.class())?;
        writeln!(page, "<b>{}</b> {}</a>", Text(headline), Text(properties))?;
    }
    writeln!(page, "</nav>")
}

fn write_notes(page: &mut fmt::Formatter, warnings: &[Notice], notes: &[String]) -> fmt::Result {
    writeln!(page, r#"<aside class="open"><b>Warnings and advice (unverified)</b><ul>"#)?;
    for warning in warnings {
        write_warning(page, warning)?;
    }
    for note in notes {
        writeln!(page, "<li>{}</li>", Text(note))?;
    }
    writeln!(page, "</ul></aside>")
}

fn write_warning(page: &mut fmt::Formatter, notice: &Notice) -> fmt::Result {
    let Notice { sentence, start, events } = notice;
    write!(page, "<li>{}", Text(sentence))?;
    if let Some(line) = start {
        write!(page, "<p><code>{}</code></p>", Text(line))?;
    }
    if !events.is_empty() {
        write!(page, "<ol>")?;
        for event in events {
            write!(page, "<li><code>{}</code></li>", Text(event))?;
        }
        write!(page, "</ol>")?;
    }
    writeln!(page, "</li>")
}
