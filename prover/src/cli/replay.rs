//! `replay`, on a certificate or on a model with a written timeline.

use std::path::Path;

use clap::Args;
use murphy_formats::text::escape;

use super::views::Views;
use super::{Replay, model, output, replay_progress, report};
use crate::Error;
use crate::base::watch::Watch;
use crate::base::words::counted;
use crate::certify::Bundle;
use crate::model::{Decided, Ending, Review, Session, Warning};
use crate::report::input::ReportInput;
use crate::report::model_claim::ModelClaim;
use crate::report::notation::{self, Reader, Reading};
use crate::report::outcome::Outcome;
use crate::report::places::Places;
use crate::report::verified::Verified;
use crate::report::{json, text};

#[derive(Args)]
#[command(
    next_help_heading = "Models",
    after_help = "Examples:\n  murphy replay counterexample.wpk\n  \
        murphy replay ledger.mph timeline.txt\n  murphy replay counter.mph --material 0x0001"
)]
pub(super) struct ReplayTimeline {
    /// Stop only at a violation of this property; repeat it for several [default: all]
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    /// Run the strands' schedule that these bytes stand for, such as [255,0,91] or 0xff005b
    #[arg(long, value_name = "BYTES", conflicts_with = "witness")]
    material: Option<String>,
    /// Run the strands with these numbers in turn, such as [1,0]
    #[arg(long, value_name = "STRANDS", conflicts_with_all = ["witness", "material"])]
    choices: Option<String>,
    #[command(flatten)]
    views: Views,
}

impl ReplayTimeline {
    /// Whether any option is given that only a model or a certificate takes.
    pub(super) fn any(&self) -> bool {
        self.is_for_model() || self.views.any()
    }

    fn is_for_model(&self) -> bool {
        !self.property.is_empty() || self.material.is_some() || self.choices.is_some()
    }
}

pub(super) fn replay(arguments: &Replay) -> Result<Outcome, Error> {
    let Replay { file, .. } = arguments;
    let is_named_so: bool =
        file.extension().is_some_and(|ending| ending == "wcert" || ending == "wpk");
    if is_named_so || Bundle::is_at(file) {
        replay_certificates(arguments)
    } else {
        replay_written(arguments)
    }
}

fn replay_certificates(arguments: &Replay) -> Result<Outcome, Error> {
    let Replay { file, witness, job, overrides, timeline, .. } = arguments;
    if witness.is_some() || timeline.is_for_model() || overrides.any() {
        let why = "a certificate replays as it is; to run its timeline on another model or with \
                   other options, use `murphy replay MODEL CERTIFICATE`";
        return Err(Error::Invalid(why.into()));
    }
    let watch = Watch::new(job.timeout, job.memory);
    let verified: Verified = report::verify(file, "", &job.certifier())?;
    let models: Vec<ModelClaim> = verified.model_claims(watch)?;
    output::warn_of_sources(&models);
    let input = ReportInput { models: &models, logic: &verified.logic, file: None };
    timeline.views.publish(&text::claims(input), &json::claims(input, &[file]), input, &[], job)?;
    Ok(input.outcome())
}

fn replay_written(arguments: &Replay) -> Result<Outcome, Error> {
    let Replay { file, job, overrides, timeline, .. } = arguments;
    let session: Session =
        model::open(file, overrides, &model::options(job, &timeline.property), job)?;
    let model = &session.model;
    let (violation, witnesses) = session.goals()?;
    let name: String = file.display().to_string();
    let places = Places { source: &model.subject.source, file: Some(&name) };
    let reader = Reader { model, properties: violation.properties(), places };
    let Reading { replay, violated, unread, sequel } = read(&reader, arguments)?;

    if let (Some(path), true) =
        (&arguments.witness, replay.timeline().is_empty() && unread == 0 && sequel.is_none())
    {
        super::output::note(&format!("note: {} holds no event", crate::base::files::shown(path)));
    }

    let decided: Vec<Decided> = if violated.is_empty() {
        replay_progress::violations(&session, &replay, sequel.as_ref(), &job.verifier())?
    } else {
        vec![session.confirm(replay.timeline(), &job.verifier())?]
    };
    let claims = decided.iter().map(|decided| ModelClaim::given(model, decided));
    let mut claims: Vec<ModelClaim> = claims.collect::<Result<_, _>>()?;
    if claims.is_empty() {
        let reached: Vec<String> = replay.reached(&witnesses)?;
        let mut warnings: Vec<Warning> = Vec::new();
        let review = Review { model, prefix: &replay.timeline(), proof_bytes: 0 };
        session.watch.during_extras(|| review.of_settled(&violation, &mut warnings));
        let mut clean = ModelClaim::clean(replay, &session.safety_question()?, &reached)?;
        if let Some(sequel) = sequel {
            clean.meaning.insert(0, harmless(sequel.ending).into());
        }
        claims.push(ModelClaim { warnings, ..clean });
    }
    let claim: &mut ModelClaim = &mut claims[0];
    claim.diagnostics = session.warnings.clone();
    if unread > 0 {
        let unit: &str = if model.strands { "later step" } else { "later event" };
        let unread: String = counted(unread as u64, unit);
        claim
            .meaning
            .push(format!("A timeline ends at its first violation, which left {unread} not run."));
    }

    let input = ReportInput { models: &claims, logic: &[], file: Some(&name) };
    let accepted = decided.iter().flat_map(|decided| &decided.accepted);
    let certificates: Vec<&Path> = accepted.map(|it| it.path.as_path()).collect();
    let text = text::claims(input) + &text::files("Certificate", certificates.iter().copied());
    timeline.views.publish(&text, &json::claims(input, &certificates), input, &[], job)?;
    Ok(input.outcome())
}

/// Why a timeline that can go on as it says violates no progress property.
fn harmless(ending: Ending) -> &'static str {
    if ending == Ending::Trap {
        "It is no trap: at its end, the goal of each selected `possible` is in reach or not owed."
    } else {
        "It can go on so for ever, and that is fair, but it leaves no selected goal owed for ever."
    }
}

/// Runs the timeline that the arguments give.
fn read<'a>(reader: &Reader<'a>, arguments: &Replay) -> Result<Reading<'a>, Error> {
    let ReplayTimeline { material, choices, .. } = &arguments.timeline;
    let invalid = |why: String| Error::Invalid(escape(&why));
    match (&arguments.witness, material, choices) {
        (Some(path), ..) => reader.file(path, &arguments.timeline.property),
        (None, None, None) => {
            let or: &str = if reader.model.strands { ", --material or --choices" } else { "" };
            let usage = format!("murphy replay MODEL TIMELINE{or}");
            Err(invalid(format!("replaying a model needs a timeline: {usage}")))
        }
        _ if !reader.model.strands => {
            Err(invalid("--material and --choices are for strands, and this is a protocol".into()))
        }
        (_, Some(material), _) => reader.material(&notation::material(material).map_err(invalid)?),
        (_, _, Some(choices)) => reader.choices(&notation::numbers(choices).map_err(invalid)?),
    }
}
