//! The evaluator and the encoder against each other, and against the definitions written out
//! plainly. The plain version shares no code with them, not even the syntax tree.

use murphy::theory::{Notation, Theory, format_theory};
use murphy_checker::rules::frames::require_model;
use murphy_checker::semantics::theory::{Allowance, Circuit, Context, Frame, FramedTheory};
use murphy_checker::semantics::theory::{TheoryInterpreter, TruthBits, ValuationCell};
use murphy_checker::{Error, Limits};
use murphy_formats::theory::Truth;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{fenced, read, tree};

/// `f`, `b` and `t` are 0, 1 and 2. There is one for each context.
type Table = Vec<u8>;

#[derive(Clone, Debug)]
enum Plain {
    /// A constant, `twined(k)`, or a fixed point's variable.
    Word(String),
    /// The one predicate, on terms.
    Atom(Vec<String>),
    Equal(String, String),
    Unary(&'static str, Box<Plain>),
    Binary(&'static str, Box<Plain>, Box<Plain>),
    /// A binder, its variable, the term of a `latest`, and the body.
    Bind(&'static str, String, String, Box<Plain>),
}

impl Plain {
    fn text(&self) -> String {
        match self {
            Self::Word(word) => word.clone(),
            Self::Atom(terms) => format!("P({})", terms.join(", ")),
            Self::Equal(left, right) => format!("({left} = {right})"),
            Self::Unary(operator, operand) => format!("{operator}({})", operand.text()),
            Self::Binary(operator, left, right) => {
                format!("({} {operator} {})", left.text(), right.text())
            }
            Self::Bind("latest", name, term, body) => {
                format!("(latest {name} = {term}. {})", body.text())
            }
            Self::Bind(binder, name, _, body) => format!("({binder} {name}. {})", body.text()),
        }
    }
}

/// Every list of `length` truth values.
fn tables(length: usize) -> impl Iterator<Item = Table> {
    (0..3usize.pow(length as u32))
        .map(move |n| (0..length as u32).map(|place| (n / 3usize.pow(place) % 3) as u8).collect())
}

fn crisp(holds: bool) -> u8 {
    2 * u8::from(holds)
}

struct Definitions<'a> {
    frame: &'a Frame,
    contexts: Vec<[usize; 3]>,
    valuation: &'a [u8],
    values: Vec<(String, usize)>,
    fixed: Vec<(String, Table)>,
}

impl Definitions<'_> {
    fn term(&self, name: &str) -> usize {
        self.values.iter().rfind(|(known, _)| known == name).unwrap().1
    }

    fn each(&self, value: impl Fn(usize) -> u8) -> Table {
        (0..self.contexts.len()).map(value).collect()
    }

    fn table(&mut self, formula: &Plain) -> Table {
        match formula {
            Plain::Word(word) => match (
                ["f", "b", "t"].iter().position(|known| known == word),
                word.strip_prefix("twined("),
            ) {
                (Some(truth), _) => self.each(|_| truth as u8),
                (_, Some(rest)) => {
                    let twined =
                        self.twined(rest[..1].parse().unwrap(), (0..self.frame.points).collect());
                    self.each(|_| crisp(twined))
                }
                _ => self.fixed.iter().rfind(|(name, _)| name == word).unwrap().1.clone(),
            },
            Plain::Atom(terms) => self.each(|at| {
                let [stage, point, _] = self.contexts[at];
                let start = stage * self.frame.points + point;
                self.valuation[terms
                    .iter()
                    .fold(start, |cell, term| cell * self.frame.values + self.term(term))]
            }),
            Plain::Equal(left, right) => self.each(|_| crisp(self.term(left) == self.term(right))),
            Plain::Unary(operator, operand) => {
                let operand = self.table(operand);
                self.unary(operator, &operand)
            }
            Plain::Binary(operator, left, right) => {
                let (left, right) = (self.table(left), self.table(right));
                self.each(|at| match (*operator, left[at], right[at]) {
                    ("&", p, q) => p.min(q),
                    ("|", p, q) => p.max(q),
                    ("^", p, q) => p.min(2 - q).max(q.min(2 - p)),
                    ("->", p, q) => (2 - p).max(q),
                    ("-\\", p, q) => (2 - p).max(crisp(q == 2)),
                    ("<=", p, q) => crisp(p <= q),
                    (_, p, q) => crisp(p == q),
                })
            }
            Plain::Bind(binder @ ("mu" | "nu"), name, _, body) => {
                let least = *binder == "mu";
                let mut result = self.each(|_| crisp(least));
                for candidate in tables(self.contexts.len()) {
                    self.fixed.push((name.clone(), candidate.clone()));
                    let image = self.table(body);
                    self.fixed.pop();
                    if image
                        .iter()
                        .zip(&candidate)
                        .all(|(p, k)| if least { p <= k } else { k <= p })
                    {
                        result = self.each(|at| {
                            if least {
                                result[at].min(candidate[at])
                            } else {
                                result[at].max(candidate[at])
                            }
                        });
                    }
                }
                result
            }
            Plain::Bind(binder, name, term, body) => {
                let mut instances = Vec::new();
                for value in 0..self.frame.values {
                    self.values.push((name.clone(), value));
                    instances.push(self.table(body));
                    self.values.pop();
                }
                self.each(|at| self.quantified(binder, term, &instances, at))
            }
        }
    }

    fn quantified(&self, binder: &str, term: &str, instances: &[Table], at: usize) -> u8 {
        let here = || instances.iter().map(|instance| instance[at]);
        let two_reach = |truth: u8| here().filter(|&value| value >= truth).count() >= 2;
        let affine = if two_reach(2) {
            0
        } else if two_reach(1) {
            1
        } else {
            2
        };
        match binder {
            "forall" => here().min().unwrap(),
            "exists" => here().max().unwrap(),
            "affine" => affine,
            "unique" => affine.min(here().max().unwrap()),
            _ => {
                let [stage, point, quorum] = self.contexts[at];
                let earlier = (0..at).filter(|&then| matches!(self.contexts[then], [s, p, q] if s < stage && (p, q) == (point, quorum)));
                let last = earlier
                    .filter(|&then| instances.iter().any(|instance| instance[then] == 2))
                    .max();
                crisp(last.is_some_and(|then| instances[self.term(term)][then] == 2))
            }
        }
    }

    fn twined(&self, count: usize, shared: Vec<usize>) -> bool {
        let within = |quorum: &Vec<usize>| {
            shared.iter().copied().filter(|point| quorum.contains(point)).collect()
        };
        if count == 0 {
            !shared.is_empty()
        } else {
            self.frame.quorums.iter().all(|quorum| self.twined(count - 1, within(quorum)))
        }
    }

    fn unary(&self, operator: &str, operand: &Table) -> Table {
        let compound: &[&str] = match operator {
            "quorum" => &["existsQ", "box"],
            "contra" => &["forallQ", "diamond"],
            "someQuorumSomePoint" => &["existsQ", "diamond"],
            "everyQuorumEveryPoint" => &["forallQ", "box"],
            "infinitely" => &["forever", "sometime"],
            "ultimately" => &["sometime", "everyQuorumEveryPoint", "forever"],
            "!" => return self.each(|at| 2 - operand[at]),
            "T" | "F" | "B" | "TB" | "TF" | "FB" => {
                return self.each(|at| {
                    crisp(operator.contains(['F', 'B', 'T'][usize::from(operand[at])]))
                });
            }
            _ => return self.each(|at| self.modal(operator, operand, at)),
        };
        compound.iter().rfold(operand.clone(), |inner, part| self.unary(part, &inner))
    }

    fn modal(&self, operator: &str, operand: &Table, at: usize) -> u8 {
        let [stage, point, quorum] = self.contexts[at];
        let repeats = |s: usize| self.frame.stutter && s == stage && s + 1 == self.frame.stages;
        let sees = |[s, p, q]: [usize; 3]| match operator {
            "diamond" | "box" => {
                (s, q) == (stage, quorum) && self.frame.quorums[quorum].contains(&p)
            }
            "existsQ" | "forallQ" => (s, p) == (stage, point),
            _ if (p, q) != (point, quorum) => false,
            "yesterday" => s + 1 == stage,
            "tomorrow" => s == stage + 1 || repeats(s),
            "once" | "historically" => s < stage,
            "past" => s <= stage,
            _ => s > stage || repeats(s),
        };
        let seen = self
            .contexts
            .iter()
            .zip(operand)
            .filter(|(context, _)| sees(**context))
            .map(|(_, &value)| value);
        match operator {
            "box" | "forallQ" | "historically" | "forever" => seen.min().unwrap_or(2),
            _ => seen.max().unwrap_or(0),
        }
    }
}

const UNARY: [&str; 24] = [
    "!",
    "T",
    "F",
    "B",
    "TB",
    "TF",
    "FB",
    "diamond",
    "box",
    "existsQ",
    "forallQ",
    "quorum",
    "contra",
    "someQuorumSomePoint",
    "everyQuorumEveryPoint",
    "yesterday",
    "tomorrow",
    "once",
    "historically",
    "past",
    "sometime",
    "forever",
    "infinitely",
    "ultimately",
];

struct Generator {
    random: ChaCha8Rng,
    arity: usize,
    terms: Vec<String>,
    fixed: Vec<String>,
    /// How deeply fixed points may nest.
    fixed_depth: usize,
}

impl Generator {
    fn term(&mut self) -> String {
        self.terms[self.random.random_range(0..2 * self.terms.len()).min(self.terms.len() - 1)]
            .clone()
    }

    fn formula(&mut self, depth: usize) -> Plain {
        let roll = self.random.random_range(0..12);
        match (depth, roll) {
            (0, 0..6) if !self.fixed.is_empty() => {
                Plain::Word(self.fixed.choose(&mut self.random).unwrap().clone())
            }
            (0, 10) => {
                Plain::Equal(self.terms.choose(&mut self.random).unwrap().clone(), self.term())
            }
            (0, 11) => Plain::Word(
                ["f", "b", "t", "twined(1)", "twined(2)", "twined(3)"]
                    .choose(&mut self.random)
                    .unwrap()
                    .to_string(),
            ),
            (0, _) => Plain::Atom((0..self.arity).map(|_| self.term()).collect()),
            (_, 0) => self.formula(0),
            (_, 1) if self.fixed.len() < self.fixed_depth => self.fixed_point(depth),
            (_, 1..6) => Plain::Unary(
                UNARY.choose(&mut self.random).unwrap(),
                self.formula(depth - 1).into(),
            ),
            (_, 6..10) => {
                let operator = ["&", "&", "|", "|", "^", "->", "-\\", "<=", "<=>"]
                    .choose(&mut self.random)
                    .unwrap();
                Plain::Binary(
                    operator,
                    self.formula(depth - 1).into(),
                    self.formula(depth - 1).into(),
                )
            }
            _ => {
                let binder = ["forall", "exists", "affine", "unique", "latest"]
                    .choose(&mut self.random)
                    .unwrap();
                let (name, term) = (format!("x{}", self.terms.len()), self.term());
                self.terms.push(name.clone());
                let body = self.formula(depth - 1);
                self.terms.pop();
                Plain::Bind(binder, name, term, body.into())
            }
        }
    }

    fn fixed_point(&mut self, depth: usize) -> Plain {
        let name = format!("X{}", self.fixed.len());
        self.fixed.push(name.clone());
        let body = self.formula(depth - 1);
        self.fixed.pop();
        Plain::Bind(
            ["mu", "nu"].choose(&mut self.random).unwrap(),
            name,
            String::new(),
            body.into(),
        )
    }
}

fn literals(bits: TruthBits) -> [i32; 2] {
    [bits.valid.0, bits.is_true.0]
}

/// The truth of each literal under the one assignment that extends `valuation` and satisfies the
/// clauses. It is found by unit propagation, so that the clauses themselves are tested.
fn propagate(circuit: &Circuit, valuation: &[u8]) -> impl Fn(i32) -> bool + use<> {
    let mut assigned = vec![None; circuit.variables() + 1];
    for (cell, &value) in valuation.iter().enumerate() {
        let [valid, truth] = literals(TruthBits::of_cell(ValuationCell(cell as u32)));
        (assigned[valid as usize], assigned[truth as usize]) = (Some(value >= 1), Some(value == 2));
    }
    for clause in murphy::sat::split(circuit.clauses()) {
        let value = |literal: &&i32| {
            assigned[literal.unsigned_abs() as usize].map(|truth| truth == (**literal > 0))
        };
        if !clause.iter().any(|literal| value(&literal) == Some(true)) {
            let open: Vec<i32> =
                clause.iter().filter(|literal| value(literal).is_none()).copied().collect();
            assert_eq!(open.len(), 1, "the clause {clause:?} is false, or defines nothing");
            assigned[open[0].unsigned_abs() as usize] = Some(open[0] > 0);
        }
    }
    move |literal| assigned[literal.unsigned_abs() as usize].unwrap() == (literal > 0)
}

/// Compares the three meanings of `formula` at every context and on every valuation.
fn compare(declarations: &str, formula: &Plain) {
    let code = format!("theory x\n{declarations}\nproperty G: {}", formula.text());
    let (theory, limits) = (tree(&code), Limits::default());
    for notation in [Notation::Unicode, Notation::Ascii] {
        let printed = format_theory(&Theory::parse(&fenced(&code)).unwrap(), notation);
        assert_eq!(read(&printed).as_ref(), Ok(&theory), "{printed}");
    }
    let allowance = Allowance::new(&limits);
    let (frame, property) =
        (Frame::declared(&theory, &allowance).unwrap(), &theory.properties[0].formula);
    let framed = FramedTheory::new(&theory, &frame, &allowance).unwrap();
    let mut encoder = TheoryInterpreter::encoder(&framed, Circuit::with_cells(framed.cell_count()));
    let encoded = encoder.table(property).unwrap();
    let circuit = encoder.into_circuit();
    for valuation in tables(framed.cell_count()) {
        let (contexts, values) = (
            frame.shape().contexts().map(|at| [at.stage, at.point, at.quorum]).collect(),
            theory.values.iter().cloned().zip(0..).collect(),
        );
        let mut definitions = Definitions {
            frame: &frame,
            contexts,
            valuation: &valuation,
            values,
            fixed: Vec::new(),
        };
        let expected = definitions.table(formula);
        let cells: Vec<Truth> = valuation
            .iter()
            .map(|&value| [Truth::False, Truth::Both, Truth::True][usize::from(value)])
            .collect();
        let evaluated =
            TheoryInterpreter::evaluator(&framed, &cells).unwrap().table(property).unwrap();
        let holds = propagate(&circuit, &valuation);
        for (&[stage, point, quorum], expected) in definitions.contexts.iter().zip(expected) {
            let context = Context { stage, point, quorum };
            assert_eq!(
                evaluated.at(context),
                Truth::ALL[usize::from(expected)].into(),
                "{code}\n{valuation:?} at {context:?}"
            );
            assert_eq!(
                literals(encoded.at(context)).map(&holds),
                [expected >= 1, expected == 2],
                "{code}\n{valuation:?} at {context:?}"
            );
        }
    }
}

/// Compares `count` formulas on each frame, in each kind of time.
fn compare_random(frames: &[(&str, &str, usize, &str, usize)], count: u64, fixed_depth: usize) {
    for (number, &(points, quorums, stages, values, arity)) in (0..).zip(frames) {
        for seed in 0..count {
            let time = ["finite", "stutter"][seed as usize % 2];
            let declarations = format!(
                "points {points}\nquorums {quorums}\nstages {stages}\nvalues {values}\ntime {time}\npredicate P/{arity}"
            );
            let (random, terms) = (
                ChaCha8Rng::seed_from_u64(number << 32 | seed),
                values.split(' ').map(String::from).collect(),
            );
            let mut generator = Generator { random, arity, terms, fixed: Vec::new(), fixed_depth };
            compare(
                &declarations,
                &if fixed_depth > 0 { generator.fixed_point(4) } else { generator.formula(4) },
            );
        }
    }
}

#[test]
fn random_formulas_mean_what_the_definitions_say() {
    let frames = [
        ("a", "{a}", 1, "u v w", 1),
        ("a", "{a}", 1, "u v", 2),
        ("a", "{a}", 4, "u", 0),
        ("a", "{a}", 2, "u v", 1),
        ("a c", "{a}", 1, "u v", 1),
        ("a c", "{a} {c}", 2, "u", 0),
        ("a c d", "{a,c} {c,d} {a,d}", 1, "u", 0),
    ];
    compare_random(&frames, 200, 0);
    compare_random(&[("a", "{a}", 3, "u v", 1)], 60, 0);
}

#[test]
fn random_fixed_points_are_what_the_definition_says() {
    compare_random(
        &[("a", "{a}", 1, "u v", 1), ("a", "{a}", 2, "u", 0), ("a c", "{a,c}", 1, "u", 0)],
        250,
        2,
    );
    compare_random(&[("a", "{a}", 3, "u", 0), ("a c", "{a}", 1, "u", 0)], 200, 1);
    compare_random(&[("a c", "{a,c}", 2, "u", 0), ("a", "{a}", 2, "u v", 1)], 40, 1);
    compare_random(&[("a c", "{a}", 1, "u", 0)], 25, 2);
}

#[test]
fn the_leader_test_is_what_the_definition_says() {
    let word = |word: &str| Box::new(Plain::Word(word.into()));
    let leader = || Box::new(Plain::Atom(Vec::new()));
    let and = |left, right| Box::new(Plain::Binary("&", left, right));
    let bodies = [
        and(leader(), word("X")),
        and(word("X"), leader()),
        and(and(Plain::Unary("box", leader()).into(), word("X")), word("b")),
        and(and(leader(), word("X")), word("X")),
    ];
    for (body, binder) in bodies.iter().flat_map(|body| [(body, "mu"), (body, "nu")]) {
        let test = Plain::Unary("!", Plain::Unary("diamond", body.clone()).into());
        let formula = Plain::Bind(binder, "X".into(), String::new(), test.into());
        compare("points a c d\nquorums {a,c}\nstages 1\nvalues u\npredicate P/0", &formula);
    }
}

#[test]
fn only_a_nonmonotone_body_has_a_limit_on_its_contexts() {
    let meaning = |stages: usize, formula: &str, most: u64| {
        let theory = tree(&format!(
            "points a c d e g h i j k\nquorums {{a}}\nvalues u\nstages {stages}\naxiom A: {formula} ∨ t"
        ));
        let mut limits = Limits::default();
        limits.mu_contexts = most;
        let allowance = Allowance::new(&limits);
        let frame = Frame::declared(&theory, &allowance).unwrap();
        match require_model(&FramedTheory::new(&theory, &frame, &allowance).unwrap(), &[]) {
            Ok(_) => true,
            Err(Error::Limit(reason)) if reason.contains("nonmonotone fixed point") => false,
            Err(other) => panic!("{formula}: {other}"),
        }
    };
    assert!(meaning(3, "(μX. ¬yesterday(X))", 3) && !meaning(4, "(μX. ¬yesterday(X))", 3));
    assert!(meaning(40, "(μX. ¬X)", 1) && meaning(40, "(νX. ¬¬tomorrow(∃Q◇X))", 1));
    assert!(meaning(2, "(μX. ¬◇(b ∧ X))", 1) && !meaning(1, "(μX. ¬◇(b ∨ X))", 8));
    assert!(meaning(1, "(μX. ¬X ∧ μY. Y)", 1) && !meaning(1, "(μX. ¬(μY. X))", 8));
}
