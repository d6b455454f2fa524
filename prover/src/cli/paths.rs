//! What is done about the paths on a command line before its command begins.
//!
//! The paths are taken from the parser by the names of their options, so that the same rules hold
//! for every command:
//!
//! - No output takes the place of an input, of another output, or of a file that could be an input.
//! - Every output can be written.
//! - An earlier result is gone, so that it cannot pass for this run's.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches};
use murphy_checker::cli::place::resolve;

use crate::Error;
use crate::base::files::{self, Content, shown};

/// The commands that take `--out`, and end well without writing there.
const NEED_NO_OUTPUT_FOLDER: [&str; 3] = ["count", "oracle", "replay"];
/// What only the JSON of a report or a trace holds.
const MARKS_OF_A_RESULT: [&str; 3] =
    ["\"schema\": \"murphy-", "-report-v1\"", "\"format\": \"ITF\""];

/// What a command does with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Input,
    /// It writes a report, a page, a trace, a diagram or a circuit there.
    Result,
    /// It writes a package there, and may have read the package that was there.
    Package,
    /// It writes files in it.
    Folder,
}

impl Role {
    fn of(argument: &Arg) -> Self {
        let is_folder = argument.get_value_names().is_some_and(|names| names[0] == "DIR");
        match argument.get_id().as_str() {
            _ if is_folder => Self::Folder,
            "json" | "html" | "itf" | "mermaid" | "qasm" => Self::Result,
            "output" => Self::Package,
            _ => Self::Input,
        }
    }
}

/// Where a path leads.
pub(super) struct Place {
    resolved: PathBuf,
    /// The regular file that is there, even behind a descriptor.
    file: Option<PathBuf>,
}

impl Place {
    pub(super) fn of(path: &Path) -> Self {
        Self {
            resolved: resolve(path).unwrap_or_else(|_| path.into()),
            file: path.canonicalize().ok().filter(|file| file.is_file()),
        }
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        (self.resolved == other.resolved && self.resolved != Path::new("/dev/null"))
            || (self.file.is_some() && self.file == other.file)
    }
}

/// One path on the command line.
struct Given {
    /// Such as `--json`, or `FILE`.
    option: String,
    path: PathBuf,
    role: Role,
    place: Place,
}

impl Given {
    fn new(argument: &Arg, path: &Path) -> Self {
        let role = Role::of(argument);
        let place = Place::of(match role {
            Role::Input if path == Path::new("-") => Path::new("/dev/stdin"),
            Role::Result | Role::Package if path == Path::new("-") => Path::new("/dev/stdout"),
            _ => path,
        });
        let option: String = match argument.get_long() {
            Some(long) => format!("--{long}"),
            None => argument.get_value_names().unwrap_or_default().join(" "),
        };
        Self { option, path: path.into(), role, place }
    }

    fn refuse(&self, why: &str) -> Result<(), Error> {
        Err(Error::Invalid(format!("{} {}: {why}", self.option, shown(&self.path))))
    }

    /// Refuses an output that would overwrite `other`.
    fn require_apart_from(&self, other: &Self) -> Result<(), Error> {
        let named = || format!("{} {}", other.option, shown(&other.path));
        match other.role {
            Role::Folder if other.place.resolved.starts_with(&self.place.resolved) => {
                self.refuse(&format!("{} needs a folder here", named()))
            }
            _ if !self.place.is(&other.place) => Ok(()),
            Role::Input if self.role == Role::Package && self.holds_certificates() => Ok(()),
            Role::Input => self.refuse("this would overwrite an input of the run"),
            _ => self.refuse(&format!("two outputs would go to the same place, with {}", named())),
        }
    }

    fn holds_certificates(&self) -> bool {
        !files::is_stream(&self.path) && Content::of_file(&self.path) == Some(Content::Certificates)
    }

    /// Refuses an output that would overwrite a model or the like, as `--json *.mph` would.
    fn require_replaceable(&self) -> Result<(), Error> {
        let target: &Path = &self.place.resolved;
        let by_name: Option<Content> = Content::of_name(&self.path).or(Content::of_name(target));
        if self.role == Role::Result && by_name == Some(Content::Certificates) {
            return self.refuse("this is the name of a certificate or package");
        }
        let start: Vec<u8> = files::peek(target, 16).unwrap_or_default().to_ascii_lowercase();
        let openings: [&[u8]; 3] = [b"{", b"<!doctype html", b"openqasm"];
        let is_earlier_result: bool = openings.iter().any(|opening| start.starts_with(opening));
        if is_earlier_result || length(target).unwrap_or(0) == 0 {
            return Ok(());
        }
        // A diagram belongs in Markdown, so there only a `muql` block makes a theory.
        let by_name = by_name.filter(|&kind| kind != Content::Theory || self.option != "--mermaid");
        match Content::of_file(target).or(by_name) {
            // `pack` looks at what the package proves.
            Some(Content::Certificates) if self.role == Role::Package => Ok(()),
            Some(content) => self.refuse(&format!("this would overwrite {content}")),
            None => Ok(()),
        }
    }

    fn require_writable(&self) -> Result<(), Error> {
        let target: PathBuf = resolve(&self.path).map_err(|error| Error::io(&self.path, &error))?;
        let folder: &Path = match self.role {
            Role::Folder => &self.path,
            _ if target.is_dir() || self.path.to_string_lossy().ends_with('/') => {
                return self.refuse("this is a folder, not a file");
            }
            _ => target.parent().unwrap_or(&target),
        };
        files::require_writable(folder)
            .or_else(|error| self.refuse(&format!("this cannot be written: {error}")))
    }
}

/// All the paths of one run.
pub(super) struct Paths(Vec<Given>);

impl Paths {
    /// Those that `program` found on its command line, with the defaults.
    pub(super) fn new(program: &clap::Command, matches: &ArgMatches) -> Self {
        let (name, matches) = matches.subcommand().expect("a command is required");
        let command = program.find_subcommand(name).expect("the parser found it");
        let mut given: Vec<Given> = Vec::new();
        for argument in command.get_arguments() {
            let id: &str = argument.get_id().as_str();
            if id == "out" && NEED_NO_OUTPUT_FOLDER.contains(&name) {
                continue;
            }
            if let Ok(Some(paths)) = matches.try_get_many::<PathBuf>(id) {
                given.extend(paths.map(|path| Given::new(argument, path)));
            }
        }
        Self(given)
    }

    fn with(&self, role: Role) -> impl Iterator<Item = &Given> {
        self.0.iter().filter(move |given| given.role == role)
    }

    /// Refuses the paths if they break a rule, and otherwise empties the earlier results.
    pub(super) fn prepare(&self) -> Result<Emptied, Error> {
        self.require_separate_streams()?;
        for output in self.with(Role::Result).chain(self.with(Role::Package)) {
            for other in self.0.iter().filter(|other| !std::ptr::eq(*other, output)) {
                output.require_apart_from(other)?;
            }
            if !files::is_stream(&output.path) {
                output.require_replaceable()?;
                output.require_writable()?;
            }
        }
        self.with(Role::Folder).try_for_each(Given::require_writable)?;

        let mut emptied = Emptied(Vec::new());
        for Given { path, place, .. } in self.with(Role::Result) {
            if !files::is_stream(path) && length(path).is_some_and(|bytes| bytes > 0) {
                files::write(path, b"")?;
                emptied.0.push(place.resolved.clone());
            }
        }
        Ok(emptied)
    }

    /// The second reader of a stream would find it empty.
    fn require_separate_streams(&self) -> Result<(), Error> {
        let streams: Vec<&Given> =
            self.with(Role::Input).filter(|input| files::is_stream(&input.path)).collect();
        for (position, stream) in streams.iter().enumerate() {
            if streams[..position].iter().any(|earlier| earlier.place.is(&stream.place)) {
                return stream.refuse("only one of the inputs can be read from this stream");
            }
        }
        Ok(())
    }
}

/// The files that held an earlier result. Each waits empty, to hand its permissions on to the new
/// result, and is removed at the end if there is none.
pub(super) struct Emptied(Vec<PathBuf>);

impl Drop for Emptied {
    fn drop(&mut self) {
        for file in self.0.iter().filter(|file| length(file) == Some(0)) {
            // An empty file that stays is no result either.
            let _ = fs::remove_file(file);
        }
    }
}

fn length(file: &Path) -> Option<u64> {
    file.metadata().ok().map(|about| about.len())
}

/// Removes the earlier `--json` and `--itf` files of a command line that was refused. Such a line
/// may not say what its author meant, so a file goes only if it is surely a result and no input.
pub(super) fn discard_earlier_results(arguments: &[OsString]) {
    let (mut results, mut others): (Vec<&Path>, Vec<&Path>) = Default::default();
    for (previous, word) in arguments.iter().zip(arguments.iter().skip(1)) {
        let attached = word.to_str().filter(|word| word.starts_with("--"));
        let (option, value) = match attached.and_then(|word| word.split_once('=')) {
            Some((option, value)) => (Some(option), Path::new(value)),
            None => (previous.to_str(), Path::new(word)),
        };
        let is_result = matches!(option, Some("--json" | "--itf"));
        if is_result { &mut results } else { &mut others }.push(value);
    }
    for path in results.into_iter().filter(|path| !files::is_stream(path)) {
        let place = Place::of(path);
        let text: String = files::read_source_or_json(path).unwrap_or_default();
        if text.starts_with('{')
            && MARKS_OF_A_RESULT.iter().any(|mark| text.contains(mark))
            && !others.iter().any(|other| Place::of(other).is(&place))
        {
            // The refusal is the error to tell.
            let _ = fs::remove_file(place.resolved);
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory as _, value_parser};

    use super::*;

    /// An output under a new name would be taken for an input, and go unguarded.
    #[test]
    fn whatever_is_said_to_be_written_is_an_output() {
        let program = crate::cli::Program::command();
        let arguments = program.get_subcommands().flat_map(clap::Command::get_arguments);
        let path_type = value_parser!(PathBuf).type_id();
        let paths = arguments.filter(|it| it.get_value_parser().type_id() == path_type);
        let options: Vec<&Arg> = paths.filter(|path| !path.is_positional()).collect();
        assert!(options.len() > 30);
        for option in options {
            let is_written = option.get_help().unwrap().to_string().starts_with("Write");
            assert_eq!(Role::of(option) != Role::Input, is_written, "{}", option.get_id());
        }
    }
}
