//! Renaming, which never changes what a model means.
//!
//! The edits are made on drafts, and every model that holds an edited file is analysed again. Each
//! name must still have the same declaration, and no error may be new. So no rule of scope is
//! repeated here.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::analysis::{Analysis, Occurrence};
use super::document::{Document, Location};
use super::faults::Fault;
use super::navigation::Site;
use super::outline::Kind;
use super::vocabulary::{self, TYPES};
use super::workspace::{Drafts, Workspace};
use crate::typing::BUILT_IN_FUNCTIONS;

/// All that must be renamed together, and the models that it is in.
struct Plan {
    edits: BTreeMap<Site, Location>,
    analyses: Vec<Rc<Analysis>>,
}

impl Workspace {
    /// The name at an offset, or the reason that it cannot be renamed.
    pub fn renamable(&mut self, path: &Path, at: usize) -> Result<Range<usize>, String> {
        let (_, analysis) = self.in_context(path).ok_or("this file cannot be read")?;
        Ok(analysis.locate(&declared_name(&analysis, path, at)?.span).span)
    }

    /// The places at which to write `new` for the name at an offset, or the reason not to.
    pub fn rename(&mut self, path: &Path, at: usize, new: &str) -> Result<Vec<Location>, String> {
        let (document, analysis) = self.in_context(path).ok_or("this file cannot be read")?;
        let occurrence: &Occurrence = declared_name(&analysis, path, at)?;
        let span: Range<usize> = analysis.locate(&occurrence.span).span;
        let old: &str = &document.text()[span.clone()];
        if new != old {
            let declared = analysis.declaration(occurrence.targets[0]);
            require_fit(new, declared.map(|(_, declaration)| declaration.kind))?;
        }
        let plan: Plan = self.plan(&analysis, occurrence);
        let scope = document.declarations_around(span.start).last().map(|it| it.span.clone());
        match scope.filter(|_| analysis.is_local(occurrence)) {
            Some(scope) => require_understood(&plan, old, &document, scope)?,
            None => {
                let parts = plan.analyses.iter().flat_map(|analysis| &analysis.parts);
                let files: BTreeMap<&Path, &Rc<Document>> =
                    parts.map(|part| (part.document.path(), &part.document)).collect();
                for document in files.into_values() {
                    require_understood(&plan, old, document, 0..document.text().len())?;
                }
            }
        }
        let drafts: Drafts = drafts(&plan, new);
        for before in &plan.analyses {
            let after: Analysis = self.draft_analysis(before.root(), &drafts);
            require_same_meaning(before, &after)
                .map_err(|why| format!("`{old}` cannot be renamed to `{new}`: {why}"))?;
        }
        Ok(plan.edits.into_values().collect())
    }

    /// One occurrence may have several declarations: `n.f` for a node of any role, or a name in a
    /// library that each of its users declares. Those are all renamed, with their other occurrences.
    fn plan(&mut self, analysis: &Rc<Analysis>, occurrence: &Occurrence) -> Plan {
        let mut declared: BTreeSet<Site> = analysis.sites(occurrence);
        let mut plan = Plan { edits: BTreeMap::new(), analyses: Vec::new() };
        loop {
            let known: (usize, usize) = (declared.len(), plan.edits.len());
            let sites = declared.iter().chain(plan.edits.keys());
            let files: BTreeSet<PathBuf> = sites.map(|(path, _)| path.clone()).collect();
            plan.analyses = self.with_users(&files).iter().map(|it| self.analysis(it)).collect();
            for analysis in &plan.analyses {
                let mut found: Vec<&Occurrence> = analysis.occurrences_of(&declared);
                found.extend(
                    plan.edits.keys().filter_map(|(path, at)| analysis.occurrence(path, *at)),
                );
                for occurrence in found {
                    let location: Location = analysis.locate(&occurrence.span);
                    declared.extend(analysis.sites(occurrence));
                    plan.edits.insert(location.site(), location);
                }
            }
            if known == (declared.len(), plan.edits.len()) {
                return plan;
            }
        }
    }
}

fn declared_name<'a>(
    analysis: &'a Analysis,
    path: &Path,
    at: usize,
) -> Result<&'a Occurrence, &'static str> {
    match analysis.occurrence(path, at) {
        Some(occurrence) if occurrence.is_built_in => Err("a built-in cannot be renamed"),
        Some(occurrence) if !occurrence.targets.is_empty() => Ok(occurrence),
        _ => Err("there is no declared name here"),
    }
}

fn require_fit(name: &str, kind: Option<Kind>) -> Result<(), String> {
    // A node's function is called as a method is.
    let is_method: bool = kind == Some(Kind::Function) && vocabulary::description(name).is_some();
    if !vocabulary::is_word(name) || name.len() > murphy_formats::mph::LITERAL_LIMIT {
        Err("a name has only ASCII letters, digits and `_`, and does not begin with a digit".into())
    } else if vocabulary::is_keyword(name) {
        Err(format!("`{name}` is a keyword"))
    } else if is_method || BUILT_IN_FUNCTIONS.contains(&name) || TYPES.contains(&name) {
        Err(format!("`{name}` is built in"))
    } else {
        Ok(())
    }
}

/// Refuses if `name` stands in `scope` where it is not known what it means, and so could be missed.
fn require_understood(
    plan: &Plan,
    name: &str,
    document: &Document,
    scope: Range<usize>,
) -> Result<(), String> {
    let path: &Path = document.path();
    let analyses = || plan.analyses.iter().filter(|analysis| analysis.part_of(path).is_some());
    let has_errors: bool = analyses().all(|analysis| !errors(analysis).is_empty());
    if document.repair.legible.len() < document.text().len() {
        return Err(format!("{} cannot be read", document.place(0)));
    }
    for token in document.tokens().iter().filter(|token| scope.contains(&token.start)) {
        if document.text()[token.clone()] != *name {
            continue;
        }
        let readings: Vec<&Occurrence> =
            analyses().filter_map(|analysis| analysis.occurrence(path, token.start)).collect();
        let is_known: bool = readings.iter().any(|it| it.is_built_in || !it.targets.is_empty());
        // In code without errors, what the checker did not meet is a keyword or the name of a bound.
        if !is_known && (has_errors || !readings.is_empty()) {
            let place: String = document.place(token.start);
            let advice: &str = if has_errors { "mend the errors" } else { "state the type there" };
            return Err(format!("it is not known what `{name}` means at {place}; {advice} first"));
        }
    }
    Ok(())
}

fn drafts(plan: &Plan, name: &str) -> Drafts {
    let edits: Vec<&Location> = plan.edits.values().collect();
    let mut drafts = Drafts::new();
    for in_one_file in edits.chunk_by(|a, b| a.document.path() == b.document.path()) {
        let document: &Document = &in_one_file[0].document;
        let (mut text, mut copied): (String, usize) = (String::new(), 0);
        for Location { span, .. } in in_one_file {
            text.extend([&document.text()[copied..span.start], name]);
            copied = span.end;
        }
        text += &document.text()[copied..];
        drafts.insert(document.path().into(), Document::new(document.path(), text));
    }
    drafts
}

/// The errors that a name can cause. Evaluating constants again would only take time.
fn errors(analysis: &Analysis) -> Vec<Fault> {
    analysis.plain_faults().into_iter().filter(|fault| !fault.is_warning).collect()
}

/// For each occurrence in order, which occurrences are its declarations.
fn bindings(analysis: &Analysis) -> impl Iterator<Item = (&Occurrence, Vec<usize>)> {
    let all: &[Occurrence] = analysis.occurrences();
    let number = |target: &usize| all.partition_point(|it| it.span.start < *target);
    all.iter().map(move |it| (it, it.targets.iter().map(number).collect()))
}

fn require_same_meaning(before: &Analysis, after: &Analysis) -> Result<(), String> {
    let place = |Location { document, span }: &Location| document.place(span.start);
    let (had, has) = (errors(before), errors(after));
    if has.len() > had.len() {
        let old: BTreeSet<&str> = had.iter().map(|error| &*error.message).collect();
        let new = has.iter().find(|it| !old.contains(&*it.message)).or(has.first());
        if let Some(Fault { location, message, .. }) = new {
            return Err(format!("{}: {message}", place(location)));
        }
    }
    let mut later = bindings(after);
    for (occurrence, declarations) in bindings(before) {
        if later.next().is_none_or(|(_, now)| now != declarations) {
            let location: Location = before.locate(&occurrence.span);
            let name: &str = &location.document.text()[location.span.clone()];
            return Err(format!("`{name}` at {} would mean something else", place(&location)));
        }
    }
    match later.next() {
        Some((extra, _)) => {
            Err(format!("a name at {} would gain a meaning", place(&after.locate(&extra.span))))
        }
        None => Ok(()),
    }
}
