//! The expectations in a model's comments, which `murphy test` runs.
//!
//! ```text
//! expectation = "expect" ["with" setting,+] ":" outcome
//! setting     = NAME "=" expr | "bound" NAME "=" expr | "network" KIND | "property" NAME
//! outcome     = "safe" | "holds" | "unreachable" NAME,* | "violated" NAME,*
//!             | N "states" | N "schedules"
//!             | "a counterexample" ["of" N "events"] ["violating" NAME,+]
//! ```
//!
//! An expectation goes on in the next line's comment if its line ends in `,` or `:`.

use std::collections::BTreeMap;
use std::path::Path;

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_formats::manifest::Subject;
use murphy_formats::mph::{self, Network, PropertyKind, Token};
use murphy_formats::text::SourceError;
use num_bigint::BigUint;

use crate::Diagnostics;
use crate::layout::comments;
use crate::problem::{Problem, did_you_mean};
use crate::sources::Sources;

/// What a model should give under some overrides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// The line on which it begins.
    pub line: usize,
    /// What follows the `//`, on one line.
    pub text: String,
    /// The model with its overrides.
    pub subject: Subject,
    /// The properties to check; none means all.
    pub properties: Vec<String>,
    /// What should come of it.
    pub outcome: Outcome,
}

/// What checking or counting should give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Everything selected holds.
    Safe,
    /// Safety holds, and some `reachable` is not reached: these at least.
    Unreachable(Vec<String>),
    /// Safety holds, and some progress property is violated: these at least.
    Violated(Vec<String>),
    /// A shortest counterexample, of this length if one is given, that violates at least these. With
    /// neither a length nor a name, a violation of progress will do too.
    Counterexample(Option<u64>, Vec<String>),
    /// A protocol has this many reachable states.
    States(BigUint),
    /// Strands have this many schedules.
    Schedules(BigUint),
}

/// The way in which a property can go wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Safety,
    Reachable,
    Progress,
}

/// The expectations in the normalised `source` of the model at `path`, or an error for each bad one.
/// Those of the files that it uses are about other models, and are not read.
pub fn read(path: &Path, source: &str) -> Result<Vec<Expectation>, Diagnostics> {
    let sources = || Sources::new(path, source);
    let file: mph::File = mph::parse(source).map_err(|error| sources().refuse(error))?;
    read_located(&file, source).map_err(|errors| sources().place_all(&errors))
}

/// The same for a source whose tree is `file`, with errors that keep their places as offsets.
pub(crate) fn read_located(
    file: &mph::File,
    source: &str,
) -> Result<Vec<Expectation>, Vec<Problem>> {
    let of_states = file.items.iter().flat_map(crate::traverse::properties);
    let of_states = of_states.map(|(name, kind, _)| match kind {
        PropertyKind::Reachable => (&*name.text, Class::Reachable),
        _ => (&*name.text, Class::Safety),
    });
    let of_progress = file.items.iter().filter_map(|item| match item {
        mph::Item::Progress(progress) => Some((&*progress.name.text, Class::Progress)),
        _ => None,
    });
    let properties: BTreeMap<&str, Class> =
        of_states.chain(of_progress).chain([(NO_FAILURE, Class::Safety)]).collect();
    let mut expectations: Vec<Expectation> = Vec::new();
    let mut errors: Vec<Problem> = Vec::new();
    let (mut counted, mut line): (usize, usize) = (0, 1);
    for (at, text) in passages(mph::files(source)[0].text) {
        if file.library {
            let message = "a library has no result to expect; put this in a model that uses it";
            return Err(vec![SourceError::new(at, message).into()]);
        }
        line += source[counted..at].matches('\n').count();
        counted = at;
        let parsed = mph::tokens(&text).and_then(|tokens| {
            let reader = Reader {
                text: &text,
                rest: &tokens,
                strands: file.strands,
                properties: &properties,
            };
            reader.expectation(line, source)
        });
        match parsed {
            Ok(expectation) => expectations.push(expectation),
            Err(error) => errors.push(SourceError::new(at + error.at, error.message).into()),
        }
    }
    if errors.is_empty() { Ok(expectations) } else { Err(errors) }
}

/// The offset and the text of each expectation in a file. The slashes that begin its lines have
/// become spaces, so that offsets in it stay those of the file.
pub(crate) fn passages(file: &str) -> Vec<(usize, String)> {
    let mut passages: Vec<(usize, String)> = Vec::new();
    let mut comments = comments(file).into_iter().peekable();
    while let Some(first) = comments.next() {
        if !is_expectation(first.text) {
            continue;
        }
        let mut end: usize = first.end();
        while let Some(next) = comments.next_if(|next| {
            let between: &str = &file[end..next.at];
            file[..end].ends_with([',', ':']) && between.trim_matches([' ', '\t']) == "\n"
        }) {
            end = next.end();
        }
        let lines = file[first.at..end].split_inclusive('\n').map(|line| {
            let rest: &str = line.trim_start_matches([' ', '\t']).trim_start_matches('/');
            " ".repeat(line.len() - rest.len()) + rest
        });
        passages.push((first.at, lines.collect()));
    }
    passages
}

/// Whether a comment is meant as an expectation. A near miss counts, so that it is not passed over.
pub(crate) fn is_expectation(comment: &str) -> bool {
    let text: &str = comment.trim_start_matches('/').trim_start();
    let (word, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
    let goes_on: bool =
        rest.trim_start().starts_with(':') || (rest.starts_with(" with ") && rest.contains(':'));
    let lower: String = word.to_lowercase();
    let is_near = || lower.starts_with("expect") || strsim::osa_distance(&lower, "expect") <= 1;
    word == "expect" || (goes_on && is_near())
}

struct Reader<'a> {
    text: &'a str,
    /// The tokens not yet taken. The empty one at the end always stays.
    rest: &'a [Token<'a>],
    strands: bool,
    properties: &'a BTreeMap<&'a str, Class>,
}

impl<'a> Reader<'a> {
    fn take(&mut self) -> &'a str {
        let text: &str = self.rest[0].text;
        self.rest = &self.rest[usize::from(!text.is_empty())..];
        text
    }

    fn eat(&mut self, word: &str) -> bool {
        self.rest[0].text == word && self.take() == word
    }

    fn refuse<T>(&self, message: &str) -> Result<T, SourceError> {
        Err(SourceError::new(self.rest[0].at, format!("in this expectation, {message}")))
    }

    fn expected<T>(&self, what: &str) -> Result<T, SourceError> {
        match self.rest[0].text {
            "" => self.refuse(&format!("expected {what}, found its end")),
            found => self.refuse(&format!("expected {what}, found `{found}`")),
        }
    }

    fn expect(&mut self, word: &str, what: &str) -> Result<(), SourceError> {
        if self.eat(word) { Ok(()) } else { self.expected(what) }
    }

    fn expectation(mut self, line: usize, source: &str) -> Result<Expectation, SourceError> {
        self.expect("expect", "`expect`")?;
        let (mut constants, mut bounds) = (BTreeMap::new(), BTreeMap::new());
        let (mut network, mut properties): (Option<Network>, Vec<String>) = (None, Vec::new());
        let mut more: bool = self.eat("with");
        while more {
            // A constant may have a keyword's name.
            let is_constant: bool = self.rest.get(1).is_some_and(|next| next.text == "=");
            if !is_constant && self.eat("bound") {
                self.assignment(&mut bounds)?;
            } else if !is_constant && self.eat("property") {
                properties.push(self.property()?);
            } else if !is_constant && network.is_none() && self.eat("network") {
                network = Some(self.network()?);
            } else {
                self.assignment(&mut constants)?;
            }
            more = self.eat(",");
        }
        self.expect(":", "`:` and an outcome")?;
        let outcome: Outcome = self.outcome(&properties)?;
        self.eat(".");
        self.expect("", "nothing more")?;
        let (constants, bounds) = (constants.into_iter().collect(), bounds.into_iter().collect());
        let subject = Subject { source: source.into(), constants, bounds, network };
        Ok(Expectation { line, text: one_line(self.text), subject, properties, outcome })
    }

    fn assignment(&mut self, earlier: &mut BTreeMap<String, String>) -> Result<(), SourceError> {
        if self.rest.get(1).is_none_or(|next| next.text != "=") {
            return self.expected(
                "`NAME=EXPR`, `bound NAME=VALUE`, `property NAME` or one `network KIND`",
            );
        } else if earlier.contains_key(self.rest[0].text) {
            return self.refuse(&format!("`{}` is set twice", self.rest[0].text));
        }
        let (name, _equals) = (self.take(), self.take());
        let (start, mut open): (usize, usize) = (self.rest[0].at, 0);
        while !matches!((self.rest[0].text, open), ("", _) | ("," | ":", 0)) {
            match self.take() {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open = open.saturating_sub(1),
                _ => {}
            }
        }
        let value: &str = &self.text[start..self.rest[0].at];
        mph::parse_expression(value).map_err(|it| SourceError::new(start + it.at, it.message))?;
        earlier.insert(name.into(), one_line(value));
        Ok(())
    }

    fn network(&mut self) -> Result<Network, SourceError> {
        match () {
            () if self.eat("unordered") => Ok(Network::Unordered),
            () if self.eat("fifo") => Ok(Network::Fifo),
            () if self.eat("persistent") => Ok(Network::Persistent),
            () => self.expected("`unordered`, `fifo` or `persistent`"),
        }
    }

    fn property(&mut self) -> Result<String, SourceError> {
        match self.rest[0].text {
            "" => self.expected("a property"),
            name if self.properties.contains_key(name) => Ok(self.take().into()),
            name => {
                let hint: String = did_you_mean(name, self.properties.keys().copied());
                self.refuse(&format!("`{name}` is not a property{hint}"))
            }
        }
    }

    /// The properties that an outcome names. Each must be one that could have that outcome.
    fn culprits(&mut self, selected: &[String], wanted: Class) -> Result<Vec<String>, SourceError> {
        let mut names: Vec<String> = Vec::new();
        while names.is_empty() || self.eat(",") || self.eat("and") {
            let name: &str = self.rest[0].text;
            let is_selected: bool =
                selected.is_empty() || name == NO_FAILURE || selected.iter().any(|one| one == name);
            match self.properties.get(name) {
                Some(&class) if class != wanted => {
                    let why: &str = match (wanted, class) {
                        (Class::Reachable, _) => "is no `reachable`",
                        (_, Class::Reachable) => "cannot be violated",
                        (_, Class::Safety) => {
                            "is no progress property; write `a counterexample violating` before it"
                        }
                        (_, Class::Progress) => {
                            "is a progress property; write `violated` before it, with no length"
                        }
                    };
                    return self.refuse(&format!("`{name}` {why}"));
                }
                Some(_) if !is_selected => {
                    return self.refuse(&format!("`{name}` is not selected"));
                }
                _ => names.push(self.property()?),
            }
        }
        Ok(names)
    }

    /// The same, where the names may be left out.
    fn any_culprits(
        &mut self,
        selected: &[String],
        wanted: Class,
    ) -> Result<Vec<String>, SourceError> {
        let is_bare: bool = matches!(self.rest[0].text, "" | ".");
        if is_bare { Ok(Vec::new()) } else { self.culprits(selected, wanted) }
    }

    fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, SourceError> {
        let Ok(number) = self.rest[0].text.replace('_', "").parse() else {
            return self.expected(what);
        };
        self.take();
        Ok(number)
    }

    fn outcome(&mut self, selected: &[String]) -> Result<Outcome, SourceError> {
        if self.eat("safe") || self.eat("holds") {
            return Ok(Outcome::Safe);
        } else if self.eat("unreachable") {
            return self.any_culprits(selected, Class::Reachable).map(Outcome::Unreachable);
        } else if self.eat("violated") {
            return self.any_culprits(selected, Class::Progress).map(Outcome::Violated);
        } else if self.eat("a") || self.rest[0].text == "counterexample" {
            self.expect("counterexample", "`counterexample`")?;
            let length: Option<u64> =
                self.eat("of").then(|| self.number("a length")).transpose()?;
            if length.is_some() && !["event", "steps", "step"].iter().any(|unit| self.eat(unit)) {
                self.expect("events", "`events`")?;
            }
            if !self.eat("violating") {
                return Ok(Outcome::Counterexample(length, Vec::new()));
            }
            if length.is_none() && self.properties.get(self.rest[0].text) == Some(&Class::Progress)
            {
                return self.culprits(selected, Class::Progress).map(Outcome::Violated);
            }
            return Ok(Outcome::Counterexample(length, self.culprits(selected, Class::Safety)?));
        }
        let unit: &str = if self.strands { "schedules" } else { "states" };
        let count: BigUint = self.number(&format!(
            "`safe`, `unreachable`, `violated`, `a counterexample` or `N {unit}`"
        ))?;
        if !selected.is_empty() {
            return self.refuse("a count cannot have a `property`");
        } else if !self.eat(unit.trim_end_matches('s')) {
            self.expect(unit, &format!("`{unit}`"))?;
        }
        Ok(if self.strands { Outcome::Schedules(count) } else { Outcome::States(count) })
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<&str>>().join(" ")
}
