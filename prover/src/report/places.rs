//! Naming places in a model's source.

use std::path::Path;

use murphy_authoring::path_of;
use murphy_formats::mph::Place;

use crate::base::files::shown;

/// Names places in a model's source.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    /// The source.
    pub source: &'a str,
    /// Its file, unless it came from a certificate or the text must hold no path.
    pub file: Option<&'a str>,
}

impl Places<'_> {
    /// `file:line:column`.
    pub fn of(&self, at: usize) -> String {
        self.show(&Place::of(self.source, at))
    }

    /// The same for a place that is known already.
    pub fn show(&self, Place { file, line, column }: &Place) -> String {
        let path = path_of(Path::new(self.file.unwrap_or("source")), file.as_deref());
        format!("{}:{line}:{column}", shown(&path))
    }
}
