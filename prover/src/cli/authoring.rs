//! `new`, `fmt`, and `list` on a model.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use murphy_checker::Limits;
use murphy_formats::mph;

use super::{FileKind, output};
use crate::Error;
use crate::authoring::{self, layout};
use crate::base::files;
use crate::report::outcome::Outcome;

#[derive(Args)]
#[command(after_help = "Examples:\n  murphy new protocol\n  murphy new strands models/queue.mph")]
pub(super) struct New {
    /// What to start
    kind: Starter,
    /// The file to write, which must not exist, or - for standard output [default: KIND.mph or theory.md]
    path: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Starter {
    /// Nodes that send messages, crash and restart
    Protocol,
    /// A protocol that must make progress, with fair actions
    Progress,
    /// Threads whose steps interleave over shared fields
    Strands,
    /// Axioms and properties in three-valued modal logic
    Theory,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  murphy fmt ledger.mph\n  murphy fmt --check models")]
pub(super) struct Fmt {
    /// Models, or folders of them; one that comes from a pipe is printed
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing; name the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub(super) fn new(arguments: &New) -> Result<Outcome, Error> {
    let (name, text): (&str, &str) = match arguments.kind {
        Starter::Protocol => ("protocol.mph", authoring::starters::PROTOCOL),
        Starter::Progress => ("progress.mph", authoring::starters::PROGRESS),
        Starter::Strands => ("strands.mph", authoring::starters::STRANDS),
        Starter::Theory => ("theory.md", authoring::starters::THEORY),
    };
    let name: &Path = Path::new(name);
    let ending = name.extension().unwrap_or_default();
    let path: PathBuf = match arguments.path.as_deref() {
        None => name.into(),
        Some(path) if files::is_stream(path) => {
            return output::write(path, text).map(|()| Outcome::Success);
        }
        Some(path) if path.is_dir() || path.to_string_lossy().ends_with('/') => path.join(name),
        Some(path) if path.extension().is_none() => path.with_extension(ending),
        Some(path) => path.into(),
    };
    let shown: String = files::shown(&path);
    if FileKind::of(&path) != FileKind::of(name) {
        let reason =
            format!("{shown}: Murphy goes by a file's ending; use `.{}`", ending.display());
        return Err(Error::Invalid(reason));
    }
    let staged = files::stage(path.parent().unwrap_or(Path::new(".")), text.as_bytes());
    match staged.and_then(|staged| staged.persist_noclobber(&path).map_err(|it| it.error)) {
        Ok(_) => {
            let word = shlex::try_quote(&shown).expect("a zero byte is shown as an escape");
            output::print(&format!("Wrote {shown}. Next: murphy check {word}\n"))?;
            Ok(Outcome::Success)
        }
        Err(error)
            if error.kind() == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok() =>
        {
            Err(Error::Invalid(format!("{shown}: this already exists; give another name")))
        }
        Err(error) => Err(Error::io(&path, &error)),
    }
}

/// The files among `paths`, and the `.mph` files in the folders, by name. Hidden entries and links
/// to folders are passed over.
pub(super) fn models(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Error> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect);
        let mut entries: Vec<fs::DirEntry> = entries.map_err(|error| Error::io(folder, &error))?;
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        entries.sort_by_key(fs::DirEntry::file_name);
        for path in entries.iter().map(fs::DirEntry::path) {
            if path.is_dir() && !path.is_symlink() {
                search(&path, found)?;
            } else if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("mph")) {
                found.push(path);
            }
        }
        Ok(())
    }
    let mut found: Vec<PathBuf> = Vec::new();
    for path in paths {
        let before: usize = found.len();
        if path.is_dir() {
            search(path, &mut found)?;
        } else if FileKind::of(path) == FileKind::Model {
            found.push(path.clone());
        }
        if found.len() == before {
            return Err(Error::Invalid(format!("{}: no model (.mph) is here", files::shown(path))));
        }
    }
    Ok(found)
}

pub(super) fn fmt(arguments: &Fmt) -> Result<Outcome, Error> {
    let mut outcome = Outcome::Success;
    for path in models(&arguments.paths)? {
        match lay_out(&path, arguments.check) {
            Ok(false) => {}
            Ok(true) if arguments.check => {
                output::print(&format!("Would change {}\n", files::shown(&path)))?;
                outcome = outcome.max(Outcome::Violated);
            }
            Ok(true) => output::print(&format!("Changed {}\n", files::shown(&path)))?,
            Err(error) => {
                output::note(&error.to_string());
                outcome = outcome.max(Outcome::from(&error));
            }
        }
    }
    Ok(outcome)
}

/// Lays a file out, unless this is only a `check`, and says whether that changes it. A stream
/// cannot be changed, so its model is printed.
fn lay_out(path: &Path, check: bool) -> Result<bool, Error> {
    let source: String = files::read_source(path)?;
    let mut text: String = layout::format(&source)
        .map_err(|error| output::refusal(authoring::refusal(path, &source, error)))?;
    let differs: bool = text != source;
    if !check && files::is_stream(path) {
        return output::print(&text).map(|()| false);
    }
    if differs && !check {
        // The byte-order mark and the line ends are the editor's business, so they stay.
        let raw: String = fs::read_to_string(path).map_err(|error| Error::io(path, &error))?;
        if raw.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) {
            text = text.replace('\n', "\r\n");
        }
        let mark: &str = if raw.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        files::write(path, format!("{mark}{text}").as_bytes())?;
    }
    Ok(differs)
}

pub(super) fn list(arguments: &super::List) -> Result<Outcome, Error> {
    let subject = arguments.overrides.model(&arguments.file)?.subject();
    let listed = match mph::parse(&subject.source) {
        Ok(file) if file.library && !arguments.overrides.any() => {
            authoring::list_library(&arguments.file, &subject)
        }
        _ => authoring::load(&arguments.file, &subject, &Limits::default())
            .map(|(model, warnings)| (authoring::listing(&model), warnings)),
    };
    let (listing, warnings) = listed.map_err(output::refusal)?;
    output::rendered(&warnings).iter().for_each(|warning| output::note(warning));
    output::print(&listing)?;
    Ok(Outcome::Success)
}
