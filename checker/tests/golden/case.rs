//! The settings of a case, and what the checker says of it.

use std::collections::BTreeMap;

use murphy_checker::claims::formula;
use murphy_checker::rules::frames;
use murphy_checker::semantics::theory::{Allowance, FramedTheory};
use murphy_checker::{Error, Limits, Verdict, verify};
use murphy_formats::codec;
use murphy_formats::manifest::Digest;
use murphy_formats::theory::{Class, TheoryQuestion};

use crate::assemble;

const KEYS: &str = "source fill ask constants bounds network after dropped replaced class \
                    semantics answer evidence limits rule cells queues splits chart sets \
                    diagram sizes tree generators products elements pointers bulk list";
const FACTS: &str = "model uses overrides network bounds properties left_out violated reached any_value \
                     theory property other_properties dropped replaced time class scope frame \
                     frames markdown variables clauses circuit";

/// The latest value of each keyword.
#[derive(Clone, Default)]
pub struct Case(pub BTreeMap<String, String>);

impl Case {
    pub fn set(&mut self, key: &str, value: &str) {
        assert!(KEYS.split(' ').any(|known| known == key), "the keyword {key} is unknown");
        self.0.insert(key.into(), value.trim_start_matches('\n').into());
    }

    pub fn find(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// A setting, which is empty if it is not set.
    pub fn get(&self, key: &str) -> &str {
        self.find(key).unwrap_or("")
    }

    pub fn source(&self) -> String {
        let source: String = format!("{}\n", self.get("source"));
        self.0.get("fill").map_or(source.clone(), |fill| source.replace('$', fill))
    }

    /// The question about a theory's axioms alone.
    fn axioms(&self) -> TheoryQuestion {
        let class = self.find("class").map(|bounds| {
            let [points, values, stages, quorums] = assemble::class(bounds);
            Class { points, values, stages, quorums }
        });
        let dropped = self.get("dropped").split_whitespace().map(String::from).collect();
        let replaced = assemble::overrides(self.get("replaced"));
        TheoryQuestion { source: self.source(), dropped, replaced, property: None, class }
    }

    /// How many frames the question has, and a hash of them and of the axioms' clauses in each.
    fn clauses(&self, limits: &Limits) -> Result<String, Error> {
        let question: TheoryQuestion = self.axioms();
        let (theory, allowance) = (question.theory("source")?, Allowance::new(limits));
        let mut frames: Vec<(Vec<u8>, Vec<i32>)> = Vec::new();
        for frame in frames::frames(&theory, question.class, &allowance)? {
            let frame = frame?;
            let mut clauses = Vec::new();
            if !theory.axioms.is_empty() {
                let framed = FramedTheory::new(&theory, &frame, &allowance)?;
                clauses.extend(frames::axiom_clauses(&framed)?.clauses());
            }
            frames.push((frame.to_bytes(), clauses));
        }
        let hash: String = Digest::of(&codec::encode(&frames)).to_string();
        Ok(format!("frames: {}, hash: {hash:.16}", frames.len()))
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
            _ => {
                verify(&assemble::certificate(self), &limits).map(|verdicts| describe(&verdicts[0]))
            }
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
            if self.fits(name, middle) {
                high = middle;
            } else {
                low = middle;
            }
        }
        high
    }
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
