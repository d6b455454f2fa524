//! The command line. `help.txt` describes it.

use super::gate::{Expectation, expectation};
use super::*;

#[derive(Default)]
pub(super) struct Options {
    pub paths: Vec<PathBuf>,
    /// The hash of the source that `--model` names.
    pub model: Option<String>,
    pub claims: Vec<String>,
    pub expect: Option<Expectation>,
    pub cnf: Option<PathBuf>,
    pub lrat: Option<PathBuf>,
    pub json: Option<PathBuf>,
    pub brief: bool,
    pub limits: Limits,
    /// Text to print instead of checking anything.
    pub about: Option<&'static str>,
}

pub(super) fn parse(arguments: Vec<OsString>) -> Result<Options, String> {
    let mut options = Options::default();
    let mut seen: BTreeSet<String> = BTreeSet::new();
    let mut arguments = arguments.into_iter().peekable();
    while let Some(argument) = arguments.next() {
        let Some(text) = argument.to_str().filter(|text| text.starts_with('-')) else {
            options.paths.push(argument.into());
            continue;
        };
        let (flag, attached) = text.split_once('=').map_or((text, None), |(f, v)| (f, Some(v)));
        // A later flag must not silently undo what an earlier one demanded.
        if flag != "--claim" && !seen.insert(flag.into()) {
            return Err(format!("{flag} is given twice"));
        }
        // `--json a.wcert` must check that file, not overwrite it.
        let is_json = |next: &OsString| next == "-" || next.to_string_lossy().ends_with(".json");
        let mut value = || {
            let next = || arguments.next_if(|next| flag != "--json" || is_json(next));
            attached.map(OsString::from).or_else(next).ok_or(format!("{flag} needs a value"))
        };
        let number = |value: OsString| {
            let number = value.to_str().and_then(|text| text.parse::<u64>().ok());
            number.filter(|&number| number > 0).ok_or(format!("{flag} needs a positive integer"))
        };
        let is_bare: bool = attached.is_none();
        match flag {
            "--model" => options.model = Some(source_hash(value()?.as_ref())?),
            "--claim" => options.claims.push(value()?.to_string_lossy().to_lowercase()),
            "--expect" => options.expect = Some(expectation(&value()?.to_string_lossy())?),
            "--cnf" => options.cnf = Some(value()?.into()),
            "--lrat" => options.lrat = Some(value()?.into()),
            "--json" => options.json = Some(value().unwrap_or("-".into()).into()),
            "--jobs" => options.limits.jobs = number(value()?)?.min(1024) as usize,
            "-q" | "--quiet" | "--brief" if is_bare => options.brief = true,
            "-h" | "--help" if is_bare => options.about = Some(include_str!("help.txt")),
            "-V" | "--version" if is_bare => options.about = Some(VERSION),
            "--" if is_bare => options.paths.extend(arguments.by_ref().map(PathBuf::from)),
            _ => match options.limits.flags().into_iter().find(|(name, _)| *name == flag) {
                Some((_, limit)) => *limit = number(value()?)?,
                None => return Err(format!("unknown option {text}; see --help")),
            },
        }
    }
    Ok(options)
}

const VERSION: &str = concat!("murphy-check ", env!("CARGO_PKG_VERSION"), "\n");
