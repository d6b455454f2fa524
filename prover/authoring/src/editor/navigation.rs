//! From a name to its declaration, its type and its other occurrences.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::analysis::{Analysis, Occurrence};
use super::document::{Document, Location};
use super::outline::Kind;
use super::vocabulary;
use super::workspace::Workspace;

/// What is shown about a name or an expression.
pub struct Hover {
    /// What it is about.
    pub span: Range<usize>,
    /// Its declaration with its comments, or its type, in the model language.
    pub code: String,
    /// A sentence on what it does or where it belongs.
    pub note: Option<String>,
}

/// Where a name begins, in a form that is the same in every analysis.
pub(super) type Site = (PathBuf, usize);

impl Location {
    pub(super) fn site(&self) -> Site {
        (self.document.path().into(), self.span.start)
    }
}

impl Analysis {
    /// The occurrences of any of the `declared`.
    pub(super) fn occurrences_of(&self, declared: &BTreeSet<Site>) -> Vec<&Occurrence> {
        let wanted: BTreeSet<usize> =
            declared.iter().filter_map(|(path, at)| self.offset(path, *at)).collect();
        let all = self.occurrences().iter();
        all.filter(|it| it.targets.iter().any(|target| wanted.contains(target))).collect()
    }

    /// Where an occurrence is declared.
    pub(super) fn sites(&self, occurrence: &Occurrence) -> BTreeSet<Site> {
        occurrence.targets.iter().map(|&at| self.locate_name(at).site()).collect()
    }

    /// Whether only the declaration that holds it can name it.
    pub(super) fn is_local(&self, occurrence: &Occurrence) -> bool {
        occurrence.targets.iter().all(|&at| self.declaration(at).is_none())
    }
}

impl Workspace {
    /// Where the name at an offset is declared. For the path of a `use`, that is the file's start.
    pub fn definition(&mut self, path: &Path, at: usize) -> Vec<Location> {
        let Some((document, analysis)) = self.in_context(path) else { return Vec::new() };
        if let Some(used) = document.uses.iter().find(|used| used.span.contains(&at)) {
            let file = self.used(path, &used.path);
            return Vec::from_iter(file.map(|document| Location { document, span: 0..0 }));
        }
        let targets = analysis.occurrence(path, at).into_iter().flat_map(|it| &it.targets);
        targets.map(|&target| analysis.locate_name(target)).collect()
    }

    /// Every occurrence of the name at an offset, in all files.
    pub fn references(&mut self, path: &Path, at: usize, with_declaration: bool) -> Vec<Location> {
        let Some((_, analysis)) = self.in_context(path) else { return Vec::new() };
        let Some(occurrence) = analysis.occurrence(path, at) else { return Vec::new() };
        let declared: BTreeSet<Site> = analysis.sites(occurrence);
        let mut analyses: Vec<Rc<Analysis>> = vec![analysis.clone()];
        if !analysis.is_local(occurrence) {
            let files: BTreeSet<PathBuf> = declared.iter().map(|(path, _)| path.clone()).collect();
            analyses.extend(self.with_users(&files).iter().map(|user| self.analysis(user)));
        }
        let mut found: BTreeMap<Site, Location> = BTreeMap::new();
        for analysis in analyses {
            let occurrences = analysis.occurrences_of(&declared).into_iter();
            found.extend(occurrences.map(|it| analysis.locate(&it.span)).map(|it| (it.site(), it)));
        }
        found.retain(|site, _| with_declaration || !declared.contains(site));
        found.into_values().collect()
    }

    /// Every occurrence of the name at an offset, in its own file.
    pub fn highlights(&mut self, path: &Path, at: usize) -> Vec<Range<usize>> {
        let Some((_, analysis)) = self.in_context(path) else { return Vec::new() };
        let Some(occurrence) = analysis.occurrence(path, at) else { return Vec::new() };
        let all = analysis.occurrences_of(&analysis.sites(occurrence)).into_iter();
        let located = all.map(|it| analysis.locate(&it.span));
        located.filter(|it| it.document.path() == path).map(|it| it.span).collect()
    }

    /// What to show about the name at an offset, or else about the expression there.
    pub fn hover(&mut self, path: &Path, at: usize) -> Option<Hover> {
        let (document, analysis) = self.in_context(path)?;
        let Some(occurrence) = analysis.occurrence(path, at) else {
            return unnamed(&document, &analysis, at);
        };
        let span: Range<usize> = analysis.locate(&occurrence.span).span;
        let name: &str = &document.text()[span.clone()];
        if analysis.is_local(occurrence) {
            let type_: String = analysis.focus(occurrence.span.start).typed?.type_;
            let note = vocabulary::description(name).filter(|_| occurrence.is_built_in);
            let is_call: bool = analysis.source.get(occurrence.span.end..)?.starts_with('(');
            let code: String = match type_ {
                _ if is_call => format!("{name}(…) -> {type_}"),
                _ if type_ == name => format!("type {name}"),
                _ => format!("{name}: {type_}"),
            };
            return Some(Hover { span, code, note: note.map(String::from) });
        }
        let mut lines: Vec<String> = Vec::new();
        let mut owners: Vec<&str> = Vec::new();
        for &target in &occurrence.targets {
            let (home, declaration) = analysis.declaration(target)?;
            let mut signature: String = declaration.signature(home);
            let head: String = format!("const {name}");
            if declaration.kind == Kind::Constant
                && let Some(rest) = signature.strip_prefix(&head)
                && !rest.trim_start().starts_with(':')
                && let Some(typed) = analysis.focus(target).typed
            {
                signature = format!("{head}: {}{rest}", typed.type_);
            }
            lines.extend(declaration.comments(home).into_iter().map(String::from));
            lines.push(signature);
            owners.extend(declaration.owner.map(|owner| &*home.outline()[owner].name));
        }
        let note = (!owners.is_empty()).then(|| format!("In `{}`.", owners.join("`, `")));
        Some(Hover { span, code: lines.join("\n"), note })
    }
}

/// The type of the smallest expression around a token that is no name.
fn unnamed(document: &Document, analysis: &Analysis, at: usize) -> Option<Hover> {
    let tokens: &[Range<usize>] = document.tokens();
    tokens.get(tokens.partition_point(|it| it.end <= at)).filter(|it| it.contains(&at))?;
    let typed = analysis.focus(analysis.offset(document.path(), at)?).typed?;
    let span: Range<usize> = analysis.locate(&typed.span).span;
    // A statement has no value, and a mistake has no type.
    (!matches!(&*typed.type_, "()" | "_")).then_some(Hover { span, code: typed.type_, note: None })
}
