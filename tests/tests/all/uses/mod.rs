//! Models of several files, generic functions, and the hints for other languages' syntax.

mod commands;
mod loading;
mod random;
mod typing;

use std::io::ErrorKind;
use std::path::Path;

use murphy::model::Model;

/// The model in the first of some files, each given by its path and its text.
fn gathered(files: &[(&str, &str)]) -> Result<Model, murphy::Error> {
    Model::with_files(files[0].0, |path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.to_string()).ok_or(ErrorKind::NotFound.into())
    })
}

/// The errors that keep the model from loading, or else its warnings.
fn complaints(files: &[(&str, &str)]) -> String {
    match gathered(files) {
        Ok(model) => model.validate().unwrap_or_else(|errors| errors).to_string(),
        Err(error) => error.to_string(),
    }
}
