//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use clap::Args;
use murphy_checker::Limits;

use super::output;
use crate::certify::{Certifier, Journals, Verifier, checker_beside};

/// Where results go, and what a job may spend.
#[derive(Args, Clone, Debug)]
pub struct Job {
    /// Write certificates to this folder
    #[arg(long, value_name = "DIR", default_value = "murphy-out")]
    pub out: PathBuf,
    /// Write the report as JSON to this file, or with - to standard output alone
    #[arg(long, value_name = "PATH")]
    pub json: Option<PathBuf>,
    /// Stop, without a verdict, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop, without a verdict, rather than use more memory than this, such as 4G or 512M
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// Use this many threads; the certificates are the same at any number [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Run this checker instead of the murphy-check beside murphy
    #[arg(long, value_name = "PATH")]
    pub checker: Option<PathBuf>,
    /// Start a new job, ignoring what an unfinished one recorded in the output folder
    #[arg(long)]
    pub retry: bool,
    /// Raise or lower a limit that murphy-check has as --max-NAME, such as work=50000000000
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    pub limit: Vec<(String, u64)>,
}

impl Job {
    /// The kernel's limits, with the number of threads.
    pub fn limits(&self) -> Limits {
        limits(self.jobs, &self.limit)
    }

    /// Where certificates go, and which checker judges them.
    pub fn certifier(&self) -> Certifier {
        let checker = choose_checker(self.checker.as_deref());
        Certifier { out: self.out.clone(), checker, limits: self.limits() }
    }

    /// Has `murphy-check` verify certificates in the output folder.
    pub fn verifier(&self) -> Verifier {
        Verifier::Separate(self.certifier())
    }

    /// The journals in the output folder.
    pub fn journals(&self) -> Journals {
        Journals { out: self.out.clone(), retry: self.retry }
    }
}

/// How a command that searches for nothing has certificates checked.
#[derive(Args)]
pub(super) struct Checking {
    /// Run this checker instead of the murphy-check beside murphy
    #[arg(long, value_name = "PATH")]
    checker: Option<PathBuf>,
    /// Raise or lower a limit that murphy-check has as --max-NAME, such as work=50000000000
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<(String, u64)>,
}

impl Checking {
    pub(super) fn certifier(&self, out: PathBuf) -> Certifier {
        let checker = choose_checker(self.checker.as_deref());
        Certifier { out, checker, limits: limits(None, &self.limit) }
    }
}

/// The kernel's limits, after `--jobs` and each `--limit`.
pub(super) fn limits(jobs: Option<u16>, given: &[(String, u64)]) -> Limits {
    let mut limits = Limits::default();
    limits.jobs = jobs.map_or(limits.jobs, usize::from);
    for (flag, field) in limits.flags() {
        if let Some((_, value)) = given.iter().rfind(|(name, _)| name == flag) {
            *field = *value;
        }
    }
    limits
}

/// The checker that was `given`, or the one beside this program, or else this program itself.
fn choose_checker(given: Option<&Path>) -> Option<PathBuf> {
    static SAID: Once = Once::new();
    given.map(Path::to_path_buf).or_else(checker_beside).or_else(|| {
        SAID.call_once(|| {
            output::note(
                "note: there is no murphy-check beside murphy, \
                 so the same kernel runs in a fresh process of murphy",
            );
        });
        std::env::current_exe().ok()
    })
}

/// The value of `--limit`, as a flag of the checker and its number.
pub(super) fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, number) = text.split_once('=').ok_or("expected NAME=N")?;
    let flag = format!("--max-{}", name.trim_start_matches("--").trim_start_matches("max-"));
    let mut limits = Limits::default();
    let flags: Vec<&str> = limits.flags().into_iter().map(|(flag, _)| flag).collect();
    if !flags.contains(&flag.as_str()) {
        return Err(format!("the limits are {}", flags.join(", ").replace("--max-", "")));
    }
    let number = number.parse::<u64>().ok().filter(|&number| number > 0);
    Ok((flag, number.ok_or("expected a positive integer")?))
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0 && seconds.is_finite());
    let seconds = seconds.ok_or("expected a positive, finite number of seconds")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Every unit is a power of 1024, however it is spelled.
fn size(text: &str) -> Result<u64, String> {
    let units = parse_size::Config::new().with_binary();
    // The crate takes neither a sign nor a number that begins with its point.
    match units.parse_size(format!("0{}", text.trim_start().trim_start_matches('+'))) {
        Ok(bytes @ 1..) => Ok(bytes),
        Err(parse_size::Error::PosOverflow) => Ok(u64::MAX),
        _ => Err("expected a size such as 4G or 512M; the units are K, M, G and T".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_are_in_powers_of_1024() {
        for text in
            ["512M", "512mb", "512 MiB", "0.5G", ".5g", "+524288K", "536870912", "536870912B"]
        {
            assert_eq!(size(text), Ok(512 << 20), "{text}");
        }
        assert_eq!(size("99999999999T"), Ok(u64::MAX));
        for text in ["", "0", "G", "-1G", "4X", "inf"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
