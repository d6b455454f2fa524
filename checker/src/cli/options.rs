//! The command line. `help.txt` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::time::Duration;

use murphy_formats::manifest::Network;

use super::{Fatal, json_file};
use crate::base::limits::Limits;
use crate::claims::overrides::Overrides;
use crate::demands::Expectation;

/// More jobs than this are taken as this many.
const MOST_JOBS: u64 = 1024;

/// The flags that may be given more than once.
const REPEATABLE: [&str; 3] = ["--claim", "--set", "--bound"];

#[derive(Default)]
pub struct Options {
    pub paths: Vec<PathBuf>,
    pub model: Option<PathBuf>,
    pub complete: bool,
    pub overrides: Overrides,
    pub claims: Vec<String>,
    pub expectation: Option<Expectation>,
    pub cnf: Option<PathBuf>,
    pub lrat: Option<PathBuf>,
    pub json: Option<Json>,
    pub brief: bool,
    pub limits: Limits,
    pub about: Option<About>,
}

/// Where the JSON report goes.
pub enum Json {
    StandardOutput,
    File(PathBuf),
}

/// What to print instead of checking anything.
#[derive(Clone, Copy)]
pub enum About {
    Help,
    Version,
}

type Arguments = Peekable<std::vec::IntoIter<OsString>>;

pub fn parse(arguments: Vec<OsString>) -> Result<Options, Fatal> {
    let mut options = Options::default();
    let mut seen: BTreeSet<String> = BTreeSet::new();
    let mut rest: Arguments = arguments.into_iter().peekable();
    while let Some(argument) = rest.next() {
        let Some(text) = argument.to_str().filter(|&text| text.starts_with('-') && text != "-")
        else {
            options.paths.push(argument.into());
            continue;
        };
        let flag = Flag::new(text, &mut rest);
        // A later flag must not silently undo what an earlier one demanded.
        let is_new = seen.insert(flag.name.into());
        if !is_new && !REPEATABLE.contains(&flag.name) {
            return Err(Fatal(format!("{} is given twice", flag.name)));
        }
        options.set(flag)?;
    }
    Ok(options)
}

impl Options {
    fn set(&mut self, flag: Flag) -> Result<(), Fatal> {
        let is_bare = flag.attached.is_none();
        match flag.name {
            "--model" => self.model = Some(flag.value()?.into()),
            "--complete" if is_bare => self.complete = true,
            "--set" => flag.assign(&mut self.overrides.constants)?,
            "--bound" => flag.assign(&mut self.overrides.bounds)?,
            "--network" => self.overrides.network = Some(flag.network()?),
            "--claim" => self.claims.push(flag.value()?.to_string_lossy().into()),
            "--expect" => self.expectation = Some(flag.expectation()?),
            "--cnf" => self.cnf = Some(flag.value()?.into()),
            "--lrat" => self.lrat = Some(flag.value()?.into()),
            "--json" => self.json = Some(flag.json()),
            "--jobs" => self.limits.jobs = flag.number()?.min(MOST_JOBS) as usize,
            "--timeout" => self.limits.timeout = Some(flag.seconds()?),
            "-q" | "--quiet" | "--brief" if is_bare => self.brief = true,
            "-h" | "--help" if is_bare => self.about = Some(About::Help),
            "-V" | "--version" if is_bare => self.about = Some(About::Version),
            "--" if is_bare => self.paths.extend(flag.rest.map(PathBuf::from)),
            other => match self.limits.flags().into_iter().find(|&(name, _)| name == other) {
                Some((_, limit)) => *limit = flag.number()?,
                None => return Err(Fatal(format!("unknown option {}; see --help", flag.text))),
            },
        }
        Ok(())
    }
}

/// An argument that starts with `-`. Its value is attached with `=`, or else is the next argument.
struct Flag<'a> {
    text: &'a str,
    name: &'a str,
    attached: Option<&'a str>,
    rest: &'a mut Arguments,
}

impl<'a> Flag<'a> {
    fn new(text: &'a str, rest: &'a mut Arguments) -> Self {
        match text.split_once('=') {
            Some((name, value)) => Self { text, name, attached: Some(value), rest },
            None => Self { text, name: text, attached: None, rest },
        }
    }

    fn value(self) -> Result<OsString, Fatal> {
        let value = self.attached.map(OsString::from).or_else(|| self.rest.next());
        value.ok_or_else(|| Fatal(format!("{} needs a value", self.name)))
    }

    fn number(self) -> Result<u64, Fatal> {
        let name = self.name;
        match self.value()?.to_string_lossy().parse() {
            Ok(number @ 1..) => Ok(number),
            _ => Err(Fatal(format!("{name} needs a positive integer"))),
        }
    }

    /// Adds a value of the form `NAME=TEXT` to those before it.
    fn assign(self, earlier: &mut BTreeMap<String, String>) -> Result<(), Fatal> {
        let flag = self.name;
        let value = self.value()?;
        let Some((name, text)) = value.to_str().and_then(|value| value.split_once('=')) else {
            return Err(Fatal(format!("{flag} needs NAME=VALUE")));
        };
        match earlier.insert(name.trim().into(), text.into()) {
            Some(_) => Err(Fatal(format!("{flag} {} is given twice", name.trim()))),
            None => Ok(()),
        }
    }

    fn network(self) -> Result<Network, Fatal> {
        let name = self.value()?;
        let networks = [Network::Unordered, Network::Fifo, Network::Persistent];
        let network = networks.into_iter().find(|network| name == network.name());
        network.ok_or_else(|| Fatal("--network needs unordered, fifo or persistent".into()))
    }

    fn seconds(self) -> Result<Duration, Fatal> {
        let name = self.name;
        match self.value()?.to_string_lossy().parse::<f64>() {
            Ok(seconds) if seconds > 0.0 && seconds.is_finite() => {
                Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            }
            _ => Err(Fatal(format!("{name} needs a positive, finite number of seconds"))),
        }
    }

    fn expectation(self) -> Result<Expectation, Fatal> {
        let expectation = self.value()?.to_string_lossy().parse();
        expectation.map_err(|_| Fatal("--expect needs a verdict that --help lists".into()))
    }

    /// The value is optional, and `--json a.wcert` must check that file, not overwrite it.
    fn json(self) -> Json {
        let is_value = |next: &OsString| json_file::is_destination(Path::new(next));
        match self.attached.map(OsString::from).or_else(|| self.rest.next_if(is_value)) {
            Some(path) if Path::new(&path) != "-" => Json::File(path.into()),
            _ => Json::StandardOutput,
        }
    }
}
