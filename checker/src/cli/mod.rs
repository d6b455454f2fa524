//! The `murphy-check` program. No other part of the checker opens a file, prints or exits.
//!
//! A run reads its [`options`], [`check`]s the [`files`] that they name, and [`render`]s a report.

mod check;
pub mod files;
mod json_file;
mod options;
pub mod place;
pub mod process;
mod render;
mod report;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write as _};
use std::path::Path;

use murphy_formats::text;

use crate::base::lookout;
use crate::claims;
use options::{About, Json, Options};
use report::Status;

/// What ends a run without a report: a wrong command line, or a failure to read or write what it names.
struct Fatal(String);

impl Fatal {
    fn at(path: &Path, error: impl Display) -> Self {
        Self(format!("{}: {error}", path.display()))
    }
}

/// Runs the program on its arguments, without its own name, and gives the exit code.
pub fn run(arguments: Vec<OsString>) -> u8 {
    // A panic's message can hold text from a certificate, so it is escaped too.
    std::panic::set_hook(Box::new(|panic| complain(&panic.to_string())));
    let discarded = json_file::discard_earlier(&arguments)
        .map_err(|error| Fatal(format!("the earlier report cannot be removed: {error}")));
    match discarded.and(options::parse(arguments)).and_then(obey) {
        Ok(status) => status.exit_code(),
        Err(Fatal(why)) => {
            complain(&why);
            Status::Error.exit_code()
        }
    }
}

fn obey(mut options: Options) -> Result<Status, Fatal> {
    if let Some(about) = options.about {
        print(&describe(about))?;
        return Ok(Status::Accepted);
    }
    if let Some(Json::File(path)) = &options.json {
        let Options { paths, model, cnf, lrat, .. } = &options;
        let inputs = paths.iter().chain(model).chain(cnf).chain(lrat);
        json_file::require_replaceable(path, inputs).map_err(|error| Fatal::at(path, error))?;
    }
    process::fit_jobs(&mut options.limits);
    let timeout = options.limits.timeout.take().map(lookout::after);
    let report = process::run(timeout, || check::run(&options))?;
    match &options.json {
        None => print(&render::text(&report, options.brief))?,
        Some(Json::StandardOutput) => print(&render::json(&report))?,
        Some(Json::File(path)) => {
            print(&render::text(&report, options.brief))?;
            json_file::write(path, &render::json(&report))
                .map_err(|error| Fatal::at(path, error))?;
        }
    }
    Ok(report.status())
}

fn describe(about: About) -> String {
    match about {
        About::Help => {
            let logics = claims::BUILT_IN.join(", ");
            format!("{}\nLogics built in: {logics}\n", include_str!("help.txt"))
        }
        About::Version => format!("murphy-check {}\n", env!("CARGO_PKG_VERSION")),
    }
}

fn print(text: &str) -> Result<(), Fatal> {
    match io::stdout().write_all(text.as_bytes()) {
        Ok(()) => Ok(()),
        // A reader that has gone away is no error: the exit code still gives the result.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(Fatal(format!("standard output: {error}"))),
    }
}

fn complain(why: &str) {
    // If standard error fails, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "murphy-check: {}", text::escape(why));
}
