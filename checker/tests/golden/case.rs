//! From the settings of a case to a certificate, and to what the checker says of it.

use std::collections::BTreeMap;
use std::str::FromStr;

use murphy_checker::claims::formula;
use murphy_checker::semantics::theory::{Interpreter, Meter, each_frame};
use murphy_checker::{Error, Limits, Verdict, verify};
use murphy_formats::container::Kind;
use murphy_formats::manifest::{Answer, Claim, Digest, Goal, Manifest};
use murphy_formats::manifest::{ModelQuestion, Question, SEMANTICS, Subject};
use murphy_formats::mph::Network;
use murphy_formats::theory::{Class, TheoryQuestion};
use murphy_formats::timeline::Event;
use murphy_formats::{codec, varint};

const KEYS: &str = "source fill ask constants bounds network after dropped replaced class \
                    semantics answer evidence limits";
const FACTS: &str = "model overrides network bounds properties left_out violated reached any_value \
                     theory property other_properties dropped replaced time class scope frame \
                     frames variables clauses";

/// The latest value of each keyword.
#[derive(Clone, Default)]
pub struct Case(pub BTreeMap<String, String>);

impl Case {
    pub fn set(&mut self, key: &str, value: &str) {
        assert!(KEYS.split(' ').any(|known| known == key), "the keyword {key} is unknown");
        self.0.insert(key.into(), value.trim_start_matches('\n').into());
    }

    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    pub fn source(&self) -> String {
        let source: String = format!("{}\n", self.get("source"));
        self.0.get("fill").map_or(source.clone(), |fill| source.replace('$', fill))
    }

    /// Each line `NAME=TEXT` of a setting.
    fn pairs(&self, key: &str) -> Vec<(String, String)> {
        let pairs = self.get(key).lines().map(|line| line.split_once('=').unwrap());
        pairs.map(|(name, text)| (name.into(), text.into())).collect()
    }

    fn model(&self, goal: Goal) -> Question {
        let networks = [Network::Unordered, Network::Fifo, Network::Persistent];
        let subject = Subject {
            source: self.source(),
            constants: self.pairs("constants"),
            bounds: self.pairs("bounds"),
            network: self.0.get("network").map(|name| named(name, &networks)),
        };
        Question::Model(ModelQuestion { subject, after: events(self.get("after")), goal })
    }

    fn theory(&self, property: Option<String>) -> TheoryQuestion {
        let class = self.0.get("class").map(|sizes| {
            let [points, values, stages, quorums] = numbers(sizes).try_into().unwrap();
            Class { points, values, stages, quorums }
        });
        let (dropped, replaced) = (numbers(self.get("dropped")), self.pairs("replaced"));
        TheoryQuestion { source: self.source(), dropped, replaced, property, class }
    }

    /// How many frames the question has, and a hash of them and of the axioms' clauses in each.
    fn clauses(&self, limits: &Limits) -> Result<String, Error> {
        let question: TheoryQuestion = self.theory(None);
        let (theory, meter) = (question.theory("source")?, Meter::new(limits));
        let mut frames: Vec<(Vec<u8>, Vec<i32>)> = Vec::new();
        each_frame(&theory, question.class, &meter, &mut |frame| {
            let encode = || Interpreter::new(&theory, &frame, &meter)?.encode_axioms();
            let encoder = (!theory.axioms.is_empty()).then(encode).transpose()?;
            frames.push((frame.to_bytes(), encoder.map_or(Vec::new(), |it| it.circuit.clauses)));
            Ok(true)
        })?;
        let hash: String = Digest::of(&codec::encode(&frames)).to_string();
        Ok(format!("frames: {}, hash: {hash:.16}", frames.len()))
    }

    pub fn certificate(&self) -> Vec<u8> {
        let evidence: Vec<(Kind, Vec<u8>)> = self.get("evidence").lines().map(section).collect();
        let question: Question = match head(self.get("ask")) {
            ("safety", names) => self.model(Goal::Safety(numbers(names))),
            ("reach", name) => self.model(Goal::Reach(name.into())),
            ("property", name) => Question::Theory(self.theory(Some(name.into()))),
            ("axioms", "") => Question::Theory(self.theory(None)),
            ("formula", "") => Question::Formula(Digest::of(&evidence[0].1)),
            ("formula", hash) => Question::Formula(Digest(bytes(hash).try_into().unwrap())),
            other => panic!("cannot ask {other:?}"),
        };
        let semantics: u32 = self.0.get("semantics").map_or(SEMANTICS, |n| n.parse().unwrap());
        let claim = Claim { semantics, question, answer: answer(self.get("answer")) };
        container(&Manifest::Certificate(Box::new(claim)), &evidence)
    }

    /// `accepted` with the verdict and then a line for each fact, or an error with its reason.
    /// `limit` is a setting to add to the case's own, such as `work=100`.
    pub fn outcome(&self, limit: &str) -> String {
        let limits: Limits = limits(&format!("{} {limit}", self.get("limits")));
        let result: Result<String, Error> = match self.get("ask") {
            "files" => {
                let (cnf, proof) = (self.source(), self.get("evidence").as_bytes());
                formula::check_files(cnf.as_bytes(), proof, &limits).map(|()| "refuted".into())
            }
            "clauses" => self.clauses(&limits),
            _ => verify(&self.certificate(), &limits).map(|verdicts| describe(&verdicts[0])),
        };
        match result {
            Ok(verdict) => format!("accepted {verdict}"),
            Err(Error::Limit(reason)) => format!("limit {reason}"),
            Err(error) => format!("rejected {error}"),
        }
    }

    /// Whether the case stays within this value of the limit `name`.
    pub fn fits(&self, name: &str, value: u64) -> bool {
        !self.outcome(&format!("{name}={value}")).starts_with("limit")
    }

    /// The least value that it stays within.
    pub fn least(&self, name: &str) -> u64 {
        let mut high: u64 = (0..40).map(|n| 1 << n).find(|&n| self.fits(name, n)).unwrap();
        let mut low: u64 = high / 2;
        while low + 1 < high {
            let middle: u64 = low.midpoint(high);
            *(if self.fits(name, middle) { &mut high } else { &mut low }) = middle;
        }
        high
    }
}

/// The bytes of a certificate or package, written without the prover.
pub fn container(manifest: &Manifest, sections: &[(Kind, Vec<u8>)]) -> Vec<u8> {
    let (mut bytes, manifest) = (b"\x89MURPHY\n\x01".to_vec(), codec::encode(manifest));
    varint::put(&mut bytes, manifest.len() as u64);
    bytes.extend(manifest);
    for (kind, content) in sections {
        bytes.push(*kind as u8);
        varint::put(&mut bytes, content.len() as u64);
        bytes.extend(content.iter().chain(&Digest::of(content).0));
    }
    bytes.extend(Digest::of(&bytes).0);
    bytes
}

fn describe(verdict: &Verdict) -> String {
    let facts = FACTS.split(' ').map(|label| (label, verdict.fact(label)));
    let facts = facts.filter(|(_, items)| !items.is_empty());
    let lines = facts.map(|(label, items)| format!("\n{label}: {}", items.join(", ")));
    assert_eq!(verdict.is_minimal(), verdict.to_string().contains(", minimal"));
    format!("{verdict}\nclaim: {:.16}{}", verdict.claim(), lines.collect::<String>())
}

/// The first word, and the rest.
pub fn head(text: &str) -> (&str, &str) {
    text.split_once([' ', '\n']).unwrap_or((text, ""))
}

fn numbers<T: FromStr<Err: std::fmt::Debug>>(text: &str) -> Vec<T> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn bytes(hex: &str) -> Vec<u8> {
    let digits: String = hex.replace(' ', "");
    let byte = |at: usize| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

fn named<T: Copy + std::fmt::Debug>(name: &str, all: &[T]) -> T {
    *all.iter().find(|each| format!("{each:?}").eq_ignore_ascii_case(name)).expect(name)
}

fn limits(settings: &str) -> Limits {
    static DEFAULT: std::sync::LazyLock<Limits> = std::sync::LazyLock::new(Limits::default);
    let mut limits: Limits = DEFAULT.clone();
    limits.jobs = 2;
    for (name, value) in settings.split_whitespace().map(|each| each.split_once('=').unwrap()) {
        *match name {
            "file-bytes" => &mut limits.file_bytes,
            "steps" => &mut limits.steps,
            "items" => &mut limits.items,
            "work" => &mut limits.work,
            "total-work" => &mut limits.total_work,
            "mu-contexts" => &mut limits.mu_contexts,
            _ => panic!("the limit {name} is unknown"),
        } = value.parse().unwrap();
    }
    limits
}

fn answer(text: &str) -> Answer {
    use Answer::*;
    let (word, number) = head(text);
    let numbered = [Counterexample, NoneShorter, Reachable, Countermodel, NoEarlierFrame];
    let numbered = numbered.map(|answer| answer(number.parse().unwrap_or(0)));
    let plain = [Safe, Unreachable, Satisfiable, Unsatisfiable, Holds, Inconsistent, Consistent];
    numbered.into_iter().chain(plain).find(|answer| answer.parts().0 == word).expect(word)
}

fn section(line: &str) -> (Kind, Vec<u8>) {
    use Kind::*;
    let kinds = [Timeline, Argument, Cnf, Lrat, Assignment, Valuation, Frames];
    match head(line) {
        ("events", list) => (Timeline, codec::encode(&events(list))),
        (kind, hex) => (named(kind, &kinds), bytes(hex)),
    }
}

fn events(list: &str) -> Vec<Event> {
    list.split_terminator(',').map(str::trim).map(event).collect()
}

fn event(text: &str) -> Event {
    let (kind, rest) = head(text);
    let (first, second) = rest.split_once('/').unwrap_or((rest, ""));
    match (kind, &numbers::<u32>(first)[..], numbers::<u32>(second)) {
        ("deliver", &[message], choices) => Event::Deliver { message: message.into(), choices },
        ("drop", &[message], _) => Event::Drop { message: message.into() },
        ("duplicate", &[message], _) => Event::Duplicate { message: message.into() },
        ("crash", &[node], _) => Event::Crash { node },
        ("restart", &[node], choices) => Event::Restart { node, choices },
        ("partition", first, second) => Event::Partition { first: first.into(), second },
        ("heal", [], _) => Event::Heal,
        ("fire", &[node, timer], choices) => Event::FireTimer { node, timer, choices },
        ("advance", &[ticks], _) => Event::AdvanceTime { ticks },
        ("act", &[node, offer], choices) => Event::Act { node, offer, choices },
        ("step", &[strand], _) => Event::Step { strand },
        _ => panic!("`{text}` is no event"),
    }
}
