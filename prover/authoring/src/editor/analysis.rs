//! A document with the files that it uses, and what each name in them means.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use murphy_formats::mph::{self, File, Ungathered};
use murphy_formats::text::normal_path;

use super::document::{Document, Location};
use super::expectations::{self, Mentions};
use super::faults::Fault;
use super::outline::{Declaration, Kind};
use super::vocabulary::opening;
use crate::problem::Spanned;
use crate::typing::{self, Focus, Observed, Sighting};

/// After this many uses that fail, the model's own file is read alone.
const MOST_BAD_USES: usize = 16;

/// The file at a path from the model's folder, or the reason that it cannot be read.
pub type Reading = Result<Rc<Document>, String>;

/// One file of the source.
pub struct Part {
    pub document: Rc<Document>,
    pub start: usize,
}

/// A name where it is written. All offsets are in the source.
pub struct Occurrence {
    pub span: Range<usize>,
    /// Where the names of its declarations begin. `n.f` has several if `n` may be of several roles,
    /// and none if it is built in or the type of `n` is not known.
    pub targets: Vec<usize>,
    pub is_built_in: bool,
}

pub struct Analysis {
    /// The repaired texts, laid end to end.
    pub source: String,
    pub tree: Rc<File>,
    /// The model's own file is the first.
    pub parts: Vec<Part>,
    /// Each path that was asked for. The analysis stays valid while they all give the same.
    pub readings: BTreeMap<String, Reading>,
    /// The uses that were left out.
    pub bad_uses: Vec<Fault>,
    mentions: Mentions,
    observed: OnceCell<Observed>,
    occurrences: OnceCell<Vec<Occurrence>>,
    pub(super) faults: OnceCell<Vec<Fault>>,
}

impl Analysis {
    pub fn new(root: &Rc<Document>, mut read: impl FnMut(&str) -> Reading) -> Self {
        let mut analysis = Self {
            source: root.repair.text.clone(),
            tree: root.tree.clone(),
            parts: vec![Part { document: root.clone(), start: 0 }],
            readings: BTreeMap::new(),
            bad_uses: Vec::new(),
            mentions: expectations::mentions(root),
            observed: OnceCell::new(),
            occurrences: OnceCell::new(),
            faults: OnceCell::new(),
        };
        if !root.uses.is_empty()
            && analysis.link_quickly(&mut read).is_none()
            && !analysis.link(&mut read)
        {
            analysis.source = root.repair.text.clone();
            analysis.parts.truncate(1);
        }
        analysis
    }

    /// The source of a model whose own file has this text.
    fn gather(
        &mut self,
        own: &str,
        read: &mut dyn FnMut(&str) -> Reading,
    ) -> Result<String, Ungathered> {
        mph::gather(own, |path| {
            let reading = self.readings.entry(path.into()).or_insert_with(|| read(path));
            reading.clone().map(|document| without(&document, &self.bad_uses))
        })
    }

    /// Takes in the used files, if nothing is wrong. They are gathered for a text that has only the
    /// uses, which saves parsing the whole once more.
    fn link_quickly(&mut self, read: &mut dyn FnMut(&str) -> Reading) -> Option<()> {
        let root: Rc<Document> = self.root().clone();
        let mut stub: String = opening(root.header());
        stub.extend(root.uses.iter().map(|used| format!("use \"{}\";", used.path)));
        let gathered: String = self.gather(&stub, read).ok()?;
        let source: String = [&root.repair.text, &gathered[stub.len()..]].concat();
        self.tree = mph::parse(&source).ok()?.into();
        self.adopt(source);
        Some(())
    }

    /// Takes in the used files. A `use` that fails is noted and left out.
    fn link(&mut self, read: &mut dyn FnMut(&str) -> Reading) -> bool {
        while self.bad_uses.len() < MOST_BAD_USES {
            let gathered = self.gather(&without(self.root(), &self.bad_uses), read);
            let (source, linked) = match gathered {
                Ok(source) => {
                    let tree = mph::parse(&source);
                    (source, tree)
                }
                Err(Ungathered { source, error }) => (source, Err(error)),
            };
            self.adopt(source);
            match linked {
                Ok(tree) => {
                    self.tree = tree.into();
                    return true;
                }
                Err(error) => {
                    let fault: Fault = self.fault(&error.into());
                    let Location { document, span } = &fault.location;
                    let is_at_use: bool = document.uses.iter().any(|used| used.span == *span);
                    self.bad_uses.push(fault);
                    if !is_at_use {
                        return false;
                    }
                }
            }
        }
        false
    }

    fn adopt(&mut self, source: String) {
        let readings = self.readings.iter();
        let by_name: BTreeMap<String, &Rc<Document>> = readings
            .filter_map(|(path, it)| Some((normal_path(path), it.as_ref().ok()?)))
            .collect();
        self.parts.truncate(1);
        for file in mph::files(&source) {
            if let Some(&document) = file.name.and_then(|name| by_name.get(name)) {
                self.parts.push(Part { document: document.clone(), start: file.start });
            }
        }
        self.source = source;
    }

    pub fn root(&self) -> &Rc<Document> {
        &self.parts[0].document
    }

    pub fn part_of(&self, path: &Path) -> Option<&Part> {
        self.parts.iter().find(|part| part.document.path() == path)
    }

    fn part_at(&self, at: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.start <= at) - 1]
    }

    /// The offset in the source of one in a document's text.
    pub fn offset(&self, path: &Path, at: usize) -> Option<usize> {
        self.part_of(path).map(|part| part.start + part.document.repair.to_repaired(at))
    }

    /// Where some bytes of the source were written.
    pub fn locate(&self, span: &Range<usize>) -> Location {
        let Part { document, start } = self.part_at(span.start);
        let span: Range<usize> = document.original(&(span.start - start..span.end - start));
        Location { document: document.clone(), span }
    }

    /// Where the name that begins at an offset of the source was written.
    pub fn locate_name(&self, at: usize) -> Location {
        let Location { document, span } = self.locate(&(at..at));
        Location { span: span.start..document.word_at(span.start).end, document }
    }

    /// The declaration whose name begins at an offset of the source. A local has none.
    pub fn declaration(&self, at: usize) -> Option<(&Document, &Declaration)> {
        let Part { document, start } = self.part_at(at);
        Some((document, document.declaration_at(document.repair.to_original(at - start))?))
    }

    /// Every declaration that has a name, with the offset of that in the source.
    pub fn declarations(&self) -> impl Iterator<Item = (usize, &Declaration)> {
        self.parts.iter().flat_map(|Part { document, start }| {
            let named = document.outline().iter().filter(|it| !it.name.is_empty());
            named.map(move |it| (start + document.repair.to_repaired(it.name_span.start), it))
        })
    }

    /// What the static checker knows at an offset of the source.
    pub fn focus(&self, at: usize) -> Focus {
        typing::observe(&self.tree, &self.mentions.values, Some(at)).focus
    }

    pub fn observed(&self) -> &Observed {
        self.observed.get_or_init(|| typing::observe(&self.tree, &self.mentions.values, None))
    }

    /// In the order of the source.
    pub fn occurrences(&self) -> &[Occurrence] {
        self.occurrences.get_or_init(|| self.index(self.observed().sightings.clone()))
    }

    /// Adds the declarations themselves and the names in expectations, and sorts them all.
    fn index(&self, mut sightings: Vec<Sighting>) -> Vec<Occurrence> {
        let mut named: BTreeMap<(bool, &str), usize> = BTreeMap::new();
        for (at, Declaration { kind, name, .. }) in self.declarations() {
            // A handler's name is its message's.
            if *kind != Kind::Handler {
                sightings.push(Sighting::of(at..at + name.len(), at));
            }
            if matches!(kind, Kind::Constant | Kind::Property) {
                named.entry((*kind == Kind::Constant, name)).or_insert(at);
            }
        }
        for (kind, name) in &self.mentions.names {
            let declared: Option<&usize> = named.get(&(*kind == Kind::Constant, &name.text));
            sightings.extend(declared.map(|&at| Sighting::of(name.span(), at)));
        }
        sightings.sort_by_key(|sighting| (sighting.span.start, sighting.target));
        sightings.dedup_by_key(|sighting| (sighting.span.start, sighting.target));
        let same_names = sightings.chunk_by(|a, b| a.span.start == b.span.start);
        let occurrences = same_names.map(|all| Occurrence {
            span: all[0].span.clone(),
            targets: all.iter().filter_map(|sighting| sighting.target).collect(),
            is_built_in: all[0].is_built_in,
        });
        occurrences.filter(|it| !self.locate(&it.span).span.is_empty()).collect()
    }

    /// The name that holds an offset of a document's text, or ends there.
    pub fn occurrence(&self, path: &Path, at: usize) -> Option<&Occurrence> {
        let word: Range<usize> = self.part_of(path)?.document.word_at(at);
        let start: usize = self.offset(path, word.start).filter(|_| !word.is_empty())?;
        let occurrences: &[Occurrence] = self.occurrences();
        occurrences.get(occurrences.binary_search_by_key(&start, |it| it.span.start).ok()?)
    }
}

/// A document's repaired text, with spaces for its uses that have failed.
fn without(document: &Rc<Document>, bad_uses: &[Fault]) -> String {
    let mut text: String = document.repair.text.clone();
    for Fault { location, .. } in bad_uses {
        if Rc::ptr_eq(&location.document, document) {
            let path: usize = document.repair.to_repaired(location.span.start);
            let tokens = mph::tokens(&text).unwrap_or_default();
            let position: usize = tokens.partition_point(|token| token.at < path);
            if let Some([keyword, _, semicolon]) = tokens.get(position - 1..position + 2) {
                let span: Range<usize> = keyword.at..semicolon.end();
                text.replace_range(span.clone(), &" ".repeat(span.len()));
            }
        }
    }
    text
}
