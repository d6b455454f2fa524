//! Naming places in a model's source.

use murphy_formats::text::{escape, line_and_column};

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
        let (line, column) = line_and_column(self.source, at);
        format!("{}:{line}:{column}", self.file_name())
    }

    /// What stands for the file in a place.
    pub fn file_name(&self) -> String {
        escape(self.file.unwrap_or("source"))
    }
}
