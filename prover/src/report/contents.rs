//! What a certificate or package says of itself. Nothing here is verified, and every line says so.

use std::path::PathBuf;

use murphy_formats::manifest::{
    CircuitQuestion, Class, Goal, ModelQuestion, Question, TheoryQuestion,
};
use murphy_formats::text::escape;
use murphy_formats::timeline::{Sequel, Stall};
use serde_json::{Value, json};

use crate::base::words::counted;
use crate::certify::{Bundle, Draft};
use crate::model::Ending;

/// Labelled lists.
type Details = Vec<(&'static str, Vec<String>)>;

/// The contents of `bundle`, and the files that were `extracted` from it.
pub fn text(bundle: &Bundle, extracted: &[PathBuf]) -> String {
    let mut text = String::new();
    for draft in &bundle.certificates {
        text += &format!("UNVERIFIED claim of {} [{}]\n", draft.answer, draft.claim().file_name());
        text += &format!("  claim: {}\n", draft.question.id());
        text += &format!("  source sha256: {}\n", draft.question.source_hash());
        for (label, items) in details(draft).iter().filter(|(_, items)| !items.is_empty()) {
            text += &format!("  {label}: {}\n", escape(&items.join(", ")));
        }
    }
    for report in &bundle.reports {
        text += "UNVERIFIED report\n";
        text.extend(report.lines().map(|line| format!("  | {line}\n")));
    }
    for path in extracted {
        text += &format!("Wrote {}\n", escape(&path.display().to_string()));
    }
    text + "Nothing above is verified: murphy-check does that.\n"
}

/// The same, for programs.
pub fn json(bundle: &Bundle, extracted: &[PathBuf]) -> Value {
    json!({
        "schema": "murphy-inspect-v1",
        "verified": false,
        "certificates": bundle.certificates.iter().map(certificate).collect::<Value>(),
        "reports": bundle.reports,
        "extracted": extracted.iter().map(|path| path.display().to_string()).collect::<Value>(),
    })
}

fn certificate(draft: &Draft) -> Value {
    let mut json = json!({
        "name": draft.claim().file_name(),
        "claims": draft.answer.word(),
        "number": draft.answer.number(),
        "claim": draft.question.id().to_string(),
        "source": draft.question.source_hash().to_string(),
    });
    for (label, items) in details(draft) {
        json[label] = items.into();
    }
    json
}

/// What the certificate asks, beyond its source, and what evidence it holds.
fn details(draft: &Draft) -> Details {
    let mut details: Details = match &draft.question {
        Question::Model(question) => model_details(question),
        Question::Theory(question) => theory_details(question),
        Question::Formula(_) => Vec::new(),
        Question::Circuit(CircuitQuestion { circuit: _, events, left_out }) => vec![
            ("bound", events.iter().map(|most| format!("events={most}")).collect()),
            ("left_out", left_out.iter().map(u32::to_string).collect()),
        ],
    };
    if let Ok(Some(stall)) = draft.stall() {
        details.push(("stall", stall_details(&stall)));
    }
    let sizes =
        draft.sections.iter().map(|(kind, bytes)| format!("{kind:?} {} bytes", bytes.len()));
    details.push(("evidence", sizes.collect()));
    details
}

/// The source is not run here, so the instance is only a position.
fn stall_details(Stall { instance, sequel }: &Stall) -> Vec<String> {
    let ending: String = match sequel {
        Sequel::Loop(events) if !events.is_empty() => {
            format!("a loop of {}", counted(events.len() as u64, "event"))
        }
        Sequel::Loop(_) | Sequel::Trap | Sequel::Failure => {
            format!("a {}", Ending::of(sequel).word())
        }
    };
    vec![format!("instance {instance}"), ending]
}

fn model_details(ModelQuestion { subject, after, goal }: &ModelQuestion) -> Details {
    let properties: Vec<String> = match goal {
        Goal::Safety(names) => names.iter().cloned().chain(["NoFailure".into()]).collect(),
        Goal::Reach(name) | Goal::Progress(name) => vec![name.clone()],
        Goal::Settled => Vec::new(),
    };
    let network = subject.network.map(|network| format!("{network:?}").to_lowercase());
    vec![
        ("properties", properties),
        ("set", assignments(&subject.constants)),
        ("bound", assignments(&subject.bounds)),
        ("network", network.into_iter().collect()),
        ("after", after.iter().map(|event| format!("{event:?}")).collect()),
    ]
}

fn theory_details(question: &TheoryQuestion) -> Details {
    let class: Vec<String> = match question.class {
        Some(Class { points, values, stages, quorums }) => vec![
            format!("points <= {points}"),
            format!("values <= {values}"),
            format!("stages <= {stages}"),
            format!("quorums <= {quorums}"),
        ],
        None => Vec::new(),
    };
    vec![
        ("properties", question.property.iter().cloned().collect()),
        ("dropped", question.dropped.clone()),
        ("replaced", assignments(&question.replaced)),
        ("class", class),
    ]
}

fn assignments(pairs: &[(String, String)]) -> Vec<String> {
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect()
}
