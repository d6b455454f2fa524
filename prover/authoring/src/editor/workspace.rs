//! The files that there are, and which of them use which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use murphy_formats::text::normalise;

use super::analysis::{Analysis, Reading};
use super::document::Document;

/// The files that are not open in the editor. A file has one path, however it is reached.
pub trait Disk {
    /// The normalised text at `path`, or the reason that it cannot be read.
    fn read(&self, path: &Path) -> Result<String, String>;

    /// The path of the file that the one at `user` names in a `use`.
    fn locate(&self, user: &Path, used: &str) -> Result<PathBuf, String>;
}

/// Texts that stand in for some files, to see what an edit would do.
pub(super) type Drafts = BTreeMap<PathBuf, Rc<Document>>;

/// The open documents, over the files on disk.
///
/// A file on disk is read again whenever it is needed, and parsed again only if it has changed. So
/// no answer depends on hearing of a change.
pub struct Workspace {
    disk: Box<dyn Disk>,
    open: BTreeMap<PathBuf, Rc<Document>>,
    /// The models and libraries on disk.
    known: BTreeSet<PathBuf>,
    last_read: BTreeMap<PathBuf, Rc<Document>>,
    analyses: BTreeMap<PathBuf, Rc<Analysis>>,
}

impl Workspace {
    /// A workspace in which nothing is open or known.
    pub fn new(disk: impl Disk + 'static) -> Self {
        Self {
            disk: Box::new(disk),
            open: BTreeMap::new(),
            known: BTreeSet::new(),
            last_read: BTreeMap::new(),
            analyses: BTreeMap::new(),
        }
    }

    /// Lets `text` stand for the file at `path`, until it is closed.
    pub fn open(&mut self, path: &Path, text: &str) {
        self.open.insert(path.into(), Document::new(path, normalise(text)));
    }

    /// Goes back to the file on disk.
    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
    }

    /// Says which files are on disk, for finding the users of a file and for symbols.
    pub fn know(&mut self, paths: BTreeSet<PathBuf>) {
        self.last_read.retain(|path, _| paths.contains(path));
        self.analyses.retain(|path, _| paths.contains(path) || self.open.contains_key(path));
        self.known = paths;
    }

    /// The open document or else the file at `path`, or the reason that it cannot be read.
    pub fn document(&mut self, path: &Path) -> Result<Rc<Document>, String> {
        if let Some(open) = self.open.get(path) {
            return Ok(open.clone());
        }
        let text: String = self.disk.read(path)?;
        if self.last_read.get(path).is_none_or(|last| last.text() != text) {
            self.last_read.insert(path.into(), Document::new(path, text));
        }
        Ok(self.last_read[path].clone())
    }

    /// The paths of all documents, the open ones first.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let closed = self.known.iter().filter(|path| !self.open.contains_key(*path));
        self.open.keys().chain(closed).cloned().collect()
    }

    /// All documents that can be read, the open ones first.
    pub fn documents(&mut self) -> Vec<Rc<Document>> {
        self.paths().iter().filter_map(|path| self.document(path).ok()).collect()
    }

    /// The document that the one at `user` names in a `use`.
    pub(super) fn used(&mut self, user: &Path, used: &str) -> Reading {
        let path: PathBuf = self.disk.locate(user, used)?;
        self.document(&path)
    }

    /// The files that a `use` in `user` takes in, directly or not.
    pub(super) fn reached_by(&mut self, user: &Document, used: &str) -> BTreeSet<PathBuf> {
        let mut reached: BTreeSet<PathBuf> = BTreeSet::new();
        let mut waiting: Vec<Rc<Document>> = Vec::from_iter(self.used(user.path(), used));
        while let Some(document) = waiting.pop() {
            if reached.insert(document.path().into()) {
                waiting.extend(
                    document.uses.iter().flat_map(|it| self.used(document.path(), &it.path)),
                );
            }
        }
        reached
    }

    /// The documents that are among `paths` or use one of them, directly or not. The open ones are
    /// first.
    pub(super) fn with_users(&mut self, paths: &BTreeSet<PathBuf>) -> Vec<Rc<Document>> {
        let mut documents: Vec<Rc<Document>> = self.documents();
        for path in paths {
            if documents.iter().all(|document| document.path() != path) {
                documents.extend(self.document(path));
            }
        }
        let mut users: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
        for document in &documents {
            for used in
                document.uses.iter().flat_map(|it| self.disk.locate(document.path(), &it.path))
            {
                users.entry(used).or_default().push(document.path());
            }
        }
        let mut found: BTreeSet<&Path> = BTreeSet::new();
        let mut waiting: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
        while let Some(path) = waiting.pop() {
            if found.insert(path) {
                waiting.extend(users.get(path).into_iter().flatten());
            }
        }
        documents.iter().filter(|document| found.contains(document.path())).cloned().collect()
    }

    /// The analysis of the model whose own file is `root`.
    pub(super) fn analysis(&mut self, root: &Rc<Document>) -> Rc<Analysis> {
        if let Some(kept) = self.analyses.get(root.path()).cloned()
            && Rc::ptr_eq(kept.root(), root)
            && kept.readings.iter().all(|(path, then)| match (then, self.used(root.path(), path)) {
                (Ok(then), Ok(now)) => Rc::ptr_eq(then, &now),
                (Err(then), Err(now)) => *then == now,
                _ => false,
            })
        {
            return kept;
        }
        let analysis: Rc<Analysis> = self.draft_analysis(root, &Drafts::new()).into();
        self.analyses.insert(root.path().into(), analysis.clone());
        analysis
    }

    /// The same, if `drafts` were in place.
    pub(super) fn draft_analysis(&mut self, root: &Rc<Document>, drafts: &Drafts) -> Analysis {
        let drafted = |it: Rc<Document>| drafts.get(it.path()).cloned().unwrap_or(it);
        Analysis::new(&drafted(root.clone()), |path| self.used(root.path(), path).map(drafted))
    }

    /// The document at `path`, and an analysis that covers it. A library may name what its users
    /// declare, so it is read as a part of a model that uses it, if there is one.
    pub(super) fn in_context(&mut self, path: &Path) -> Option<(Rc<Document>, Rc<Analysis>)> {
        let document: Rc<Document> = self.document(path).ok()?;
        if document.tree.library {
            let users: Vec<Rc<Document>> = self.with_users(&BTreeSet::from([path.into()]));
            for model in users.iter().filter(|user| !user.tree.library) {
                let analysis: Rc<Analysis> = self.analysis(model);
                if analysis.part_of(path).is_some() {
                    return Some((document, analysis));
                }
            }
        }
        let analysis: Rc<Analysis> = self.analysis(&document);
        Some((document, analysis))
    }
}
