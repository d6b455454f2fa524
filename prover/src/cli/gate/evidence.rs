//! The certificates that were handed in, and which of them are about one configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use murphy_checker::claims::differences;
use murphy_checker::claims::overrides::Overrides;
use murphy_checker::cli::files::find;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::{Digest, Goal, Question};
use murphy_formats::text::escape;

use crate::Error;
use crate::certify::{self, Draft};

/// Certificates that nothing has verified yet, by the hashes of their bytes. A folder often holds
/// one both loose and packed.
pub(super) struct Evidence(BTreeMap<Digest, Draft>);

impl Evidence {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut drafts: BTreeMap<Digest, Draft> = BTreeMap::new();
        for (file, usable) in paths.iter().flat_map(|path| find(path)) {
            usable.map_err(|why| Error::Invalid(escape(&format!("{}: {why}", file.display()))))?;
            for draft in certify::read(&file)? {
                drafts.insert(Digest::of(&draft.to_bytes()), draft);
            }
        }
        Ok(Self(drafts))
    }

    /// Those that ask for one of `goals` in the configuration of `model`, each with its goal.
    pub fn about<'g>(&self, model: &Model, goals: &'g [Goal]) -> Vec<(&'g Goal, Draft)> {
        let (source, demanded) = (&model.subject.source, Overrides::of(&model.subject));
        let is_same = |found: &Overrides| {
            *found == demanded
                || differences(source, found, &demanded, &model.limits)
                    .is_ok_and(|it| it.is_empty())
        };
        let mut compared: BTreeMap<Overrides, bool> = BTreeMap::new();
        let mut about: Vec<(&Goal, Draft)> = Vec::new();
        for draft in self.0.values() {
            if let Question::Model(question) = &draft.question
                && question.subject.source == *source
                && question.after.is_empty()
                && let Some(goal) = goals.iter().find(|&goal| *goal == question.goal)
                && *compared.entry(Overrides::of(&question.subject)).or_insert_with_key(is_same)
            {
                about.push((goal, draft.clone()));
            }
        }
        about
    }

    /// What to tell the user if there are none.
    pub fn why_none_is_about(&self, model: &Model) -> Vec<String> {
        let own = Digest::of(model.subject.source.as_bytes());
        let sources: BTreeSet<Digest> =
            self.0.values().map(|it| it.question.source_hash()).collect();
        match sources.first() {
            Some(other) if !sources.contains(&own) => vec![
                format!("no certificate is about this source, which has the sha256 {own}"),
                format!("one is about a source with the sha256 {other}"),
                "to see the difference, run `murphy inspect FILE --source | diff - MODEL`".into(),
            ],
            _ => vec!["no certificate is about this configuration and these properties".into()],
        }
    }
}
