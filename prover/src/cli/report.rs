//! `report`.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_formats::text::escape;

use super::status_line::StatusLine;
use super::views::Views;
use super::{options, output};
use crate::Error;
use crate::base::watch::Watch;
use crate::certify::Certifier;
use crate::report::input::ReportInput;
use crate::report::outcome::Outcome;
use crate::report::text;
use crate::report::verified::Verified;

#[derive(Args)]
#[command(after_help = "Examples:\n  murphy report release.wpk --html release.html\n  \
    murphy report counterexample.wcert --itf trace.json --mermaid")]
pub(super) struct Report {
    /// The certificate or package
    file: PathBuf,
    #[command(flatten)]
    views: Views,
    /// Show only the claim whose id begins with this
    #[arg(long, value_name = "ID")]
    claim: Option<String>,
    #[command(flatten)]
    checking: options::Checking,
}

pub(super) fn report(arguments: &Report) -> Result<Outcome, Error> {
    let Report { file, views, claim, checking } = arguments;
    let certifier: Certifier = checking.certifier(PathBuf::new());
    let verified: Verified = verify(file, claim.as_deref().unwrap_or_default(), &certifier)?;
    let models = verified.model_claims(Watch::default())?;
    output::warn_of_sources(&models);
    let input = ReportInput { models: &models, logic: &verified.logic, file: None };
    if !views.any() {
        output::print(&text::claims(input))?;
    }
    views.write(input, &[])?;
    if views.lack_a_timeline(input) {
        let why =
            format!("{}: it holds no timeline to make a trace or a diagram of", file.display());
        return Err(Error::Invalid(escape(&why)));
    }
    Ok(Outcome::Success)
}

/// The claims in `file` whose ids begin with `claim`, once the checker has verified it.
pub(super) fn verify(file: &Path, claim: &str, certifier: &Certifier) -> Result<Verified, Error> {
    let _status = StatusLine::start("checking the certificates");
    Verified::open(file, claim, certifier)
}
