//! A model's text, with what overrides it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use murphy_authoring::Diagnostics;
use murphy_checker::Limits;
use murphy_formats::manifest::Subject;
use murphy_formats::{mph, text};

use crate::Error;
use crate::base::files;
use crate::base::threads::on_big_stack;

/// A protocol or a set of strands, with overrides of its constants, bounds and network.
///
/// Nothing is checked until the model is used, since an override can make a model valid as well as
/// invalid. The certificates hold the source and the overrides, and the checker prints both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    path: PathBuf,
    source: String,
    constants: BTreeMap<String, String>,
    bounds: BTreeMap<String, String>,
    network: Option<mph::Network>,
}

/// What a network may do to the messages in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Network {
    /// It delivers them in any order.
    Unordered,
    /// It delivers those from one sender to one recipient in the order in which they were sent.
    Fifo,
    /// It keeps each for ever, and delivers it any number of times.
    Persistent,
}

impl Model {
    /// The model with this text. Errors name its file as `model`. It reads no file, so for a
    /// text with a `use` there is [`with_files`](Self::with_files).
    pub fn new(source: &str) -> Self {
        Self::named(Path::new("model"), text::normalise(source))
    }

    /// The model in a file, with the files that it uses.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if a file cannot be read or is not UTF-8 text, or a `use` cannot be followed.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path: &Path = path.as_ref();
        Ok(Self::named(path, files::read_model(path)?))
    }

    /// The model at `path`, where `read` gives the text of that file and of each that it uses.
    ///
    /// ```
    /// use murphy::model::Model;
    ///
    /// let model = Model::with_files("models/main.mph", |path| match path.to_str() {
    ///     Some("models/main.mph") => Ok(r#"protocol "Main"; use "sizes.mph"; node A[N] {}"#.into()),
    ///     Some("models/sizes.mph") => Ok(r#"library "Sizes"; const N = 3;"#.into()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// })?;
    /// model.validate()?;
    /// # Ok::<(), murphy::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `read` fails, or a `use` cannot be followed.
    pub fn with_files(
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> io::Result<String>,
    ) -> Result<Self, Error> {
        let path: &Path = path.as_ref();
        let own: String = text::normalise(&read(path).map_err(|error| Error::io(path, &error))?);
        let read_used = |used: &str| read(&path.with_file_name(text::normal_path(used)));
        Ok(Self::named(path, on_big_stack(|| murphy_authoring::gather(path, &own, read_used))?))
    }

    fn named(path: &Path, source: String) -> Self {
        let path: PathBuf = path.into();
        Self { path, source, constants: BTreeMap::new(), bounds: BTreeMap::new(), network: None }
    }

    /// Replaces a constant's expression, as `--set` does. Of two for one name, the last counts.
    pub fn set(&mut self, constant: &str, expression: impl Display) -> &mut Self {
        self.constants.insert(constant.trim().into(), expression.to_string().trim().into());
        self
    }

    /// Replaces a bound with a number or `"unlimited"`, as `--bound` does.
    pub fn bound(&mut self, bound: &str, value: impl Display) -> &mut Self {
        self.bounds.insert(bound.trim().into(), value.to_string().trim().into());
        self
    }

    /// Replaces the network, as `--network` does.
    pub fn network(&mut self, network: Network) -> &mut Self {
        self.network = Some(match network {
            Network::Unordered => mph::Network::Unordered,
            Network::Fifo => mph::Network::Fifo,
            Network::Persistent => mph::Network::Persistent,
        });
        self
    }

    /// The text, with LF for its line ends and no byte-order mark, as certificates hold it. The
    /// files that the model uses follow its own.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Checks the syntax, the names, the types and the overrides, and gives the warnings.
    ///
    /// ```
    /// let model = murphy::model::Model::new("protocol \"Typo\";\ninvariant Small: tiks < 2;");
    /// let errors = model.validate().unwrap_err();
    /// let first = &errors.as_slice()[0];
    /// assert_eq!((first.line(), first.column()), (2, 18));
    /// ```
    ///
    /// # Errors
    ///
    /// The errors, each with its line and column. With `?` they become the [`Error`] that
    /// [`check`](super::check) would give.
    pub fn validate(&self) -> Result<Diagnostics, Diagnostics> {
        on_big_stack(|| {
            let loaded = murphy_authoring::load(&self.path, &self.subject(), &Limits::default());
            loaded.map(|(_, warnings)| warnings)
        })
    }

    /// The model that a certificate or an expectation is about, under the name of a file.
    #[doc(hidden)]
    pub fn from_subject(path: &Path, subject: &Subject) -> Self {
        Self {
            path: path.into(),
            source: subject.source.clone(),
            constants: subject.constants.iter().cloned().collect(),
            bounds: subject.bounds.iter().cloned().collect(),
            network: subject.network,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The source and the overrides, as a certificate stores them.
    pub(crate) fn subject(&self) -> Subject {
        Subject {
            source: self.source.clone(),
            constants: self.constants.clone().into_iter().collect(),
            bounds: self.bounds.clone().into_iter().collect(),
            network: self.network,
        }
    }
}
