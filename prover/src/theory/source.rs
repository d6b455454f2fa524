//! A loaded theory, and the changes that can be made to its axioms.

use std::path::Path;
use std::sync::Arc;

use murphy_formats::text::{escape, normalise};
use murphy_formats::theory::{Doubt, Theory as Tree, TheoryQuestion, doubts};

use crate::Error;
use crate::base::files;
use crate::base::threads::on_big_stack;

/// A well-formed theory. It keeps its source, and any drops and replacements, for its certificates.
#[derive(Clone, Debug)]
pub struct Theory {
    /// What errors call the source.
    pub(super) file: String,
    name: String,
    /// It names no property and no class.
    pub(crate) question: TheoryQuestion,
    pub(crate) tree: Arc<Tree>,
}

impl Theory {
    /// Reads a Markdown file. Unless the theory declares a name, it has the file's.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], whose message begins `file:line:column:` if the file could be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path: &Path = path.as_ref();
        let stem = path.file_stem().map_or(Tree::UNTITLED.into(), |stem| stem.to_string_lossy());
        Self::read(files::read_source(path)?, &files::shown(path), &stem)
    }

    /// Reads Markdown text.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], whose message begins `<string>:line:column:`.
    pub fn parse(markdown: &str) -> Result<Self, Error> {
        Self::read(normalise(markdown), "<string>", Tree::UNTITLED)
    }

    fn read(source: String, file: &str, default_name: &str) -> Result<Self, Error> {
        let question = TheoryQuestion { source, ..TheoryQuestion::default() };
        // A block that is skipped or hidden may well be the cause of an error.
        let tree: Arc<Tree> = tree(&question, file).map_err(|error| {
            let lines = [vec![error.to_string()], warnings(&question.source, file)].concat();
            Error::Invalid(lines.join("\n"))
        })?;
        let name: String = tree.name.clone().unwrap_or_else(|| default_name.into());
        Ok(Self { file: file.into(), name, question, tree })
    }

    /// The theory's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each `muql` block that Markdown shows but that is not read, or that is read but not shown. Each
    /// warning begins `file:line:`, and any makes `murphy-check --complete` fail.
    pub fn warnings(&self) -> Vec<String> {
        warnings(&self.question.source, &self.file)
    }

    /// The labels of the axioms that have not been dropped, in declared order.
    pub fn axioms(&self) -> impl Iterator<Item = &str> {
        self.tree.axioms.iter().map(|axiom| axiom.label.as_str())
    }

    /// The labels of the properties, in declared order.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        self.tree.properties.iter().map(|property| property.label.as_str())
    }

    /// Leaves an axiom out. Every certificate says so.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the source has no such axiom. The theory is then unchanged.
    pub fn drop_axiom(&mut self, label: &str) -> Result<(), Error> {
        self.change(label, |question| {
            question.dropped.push(label.into());
            question.dropped.sort();
            question.dropped.dedup();
        })
    }

    /// Gives an axiom another formula, which may use the theory's macros. Every certificate says so.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if there is no such axiom or the formula is ill-formed. The theory is then
    /// unchanged.
    pub fn replace_axiom(&mut self, label: &str, formula: &str) -> Result<(), Error> {
        self.change(label, |question| {
            question.replaced.push((label.into(), normalise(formula).trim().into()));
            question.replaced.sort();
        })
    }

    fn change(&mut self, label: &str, edit: impl FnOnce(&mut TheoryQuestion)) -> Result<(), Error> {
        let mut question: TheoryQuestion = self.question.clone();
        question.replaced.retain(|(replaced, _)| replaced != label);
        edit(&mut question);
        self.tree = tree(&question, &self.file)?;
        self.question = question;
        Ok(())
    }
}

fn warnings(source: &str, file: &str) -> Vec<String> {
    let file: String = escape(file);
    let warning = |Doubt { line, kind }: Doubt| format!("{file}:{line}: warning: {kind}");
    doubts(source).into_iter().map(warning).collect()
}

fn tree(question: &TheoryQuestion, file: &str) -> Result<Arc<Tree>, Error> {
    on_big_stack(|| question.theory(file))
        .map(Arc::new)
        .map_err(|error| Error::Invalid(error.to_string()))
}
