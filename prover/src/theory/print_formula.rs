//! Formulas as text, with as few parentheses as keep their meaning and as many as keep it clear.

use murphy_formats::ids::Id;
use murphy_formats::theory::spelling::{BINARY, BINDERS, EQUAL, Spelled, Strength, UNARY, UNEQUAL};
use murphy_formats::theory::{Binary, Binder, Formula, Modality, PredicateId, Term, Theory, Unary};
use pretty::{Arena, DocAllocator as _, DocBuilder};

use super::Notation;
use super::quote::quoted;

pub(super) type Doc<'a> = DocBuilder<'a, Arena<'a>>;

/// How tightly a printed formula holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tightness {
    /// A binder, whose body reaches as far right as it can.
    Open,
    /// An operator between operands. A comparison may follow a prefix bare, but that reads badly,
    /// so it counts as one with a prefix's strength.
    Infix(Strength),
    /// What never needs parentheses.
    Closed,
}

impl Tightness {
    fn of(formula: &Formula) -> Self {
        match formula {
            Formula::Bind { .. } => Self::Open,
            Formula::Chain { operator, .. } => Self::Infix(Strength::of(*operator)),
            _ if Comparison::of(formula).is_some() => Self::Infix(Strength::Prefix),
            _ => Self::Closed,
        }
    }
}

/// `v = w`, or its negation.
struct Comparison {
    left: Term,
    signs: &'static [&'static str],
    right: Term,
}

impl Comparison {
    fn of(formula: &Formula) -> Option<Self> {
        let (signs, inner) = match formula {
            Formula::Unary { operator: Unary::Not, operand } => (UNEQUAL, &**operand),
            _ => (EQUAL, formula),
        };
        let &Formula::Equal { left, right } = inner else { return None };
        Some(Self { left, signs, right })
    }
}

pub(super) struct FormulaPrinter<'a> {
    arena: &'a Arena<'a>,
    theory: &'a Theory,
    notation: Notation,
    /// The name of the variable at each level.
    bound: Vec<String>,
}

impl<'a> FormulaPrinter<'a> {
    pub fn new(arena: &'a Arena<'a>, theory: &'a Theory, notation: Notation) -> Self {
        Self { arena, theory, notation, bound: Vec::new() }
    }

    /// `formula`, with no parentheses around it.
    pub fn formula(&mut self, formula: &Formula) -> Doc<'a> {
        if let Some(Comparison { left, signs, right }) = Comparison::of(formula) {
            let sign = self.spell(signs);
            return self.arena.text(format!("{} {sign} {}", self.term(left), self.term(right)));
        }
        match formula {
            Formula::Constant(truth) => self.arena.text(truth.letter()),
            Formula::Variable(level) => self.arena.text(self.bound[level.index()].clone()),
            Formula::Twined(count) => self.arena.text(format!("twined({count})")),
            Formula::Atom { predicate, arguments } => self.atom(*predicate, arguments),
            Formula::Equal { .. } => unreachable!("it is a comparison"),
            Formula::Unary { .. } => self.unary(formula),
            Formula::Chain { operator, operands } => self.chain(*operator, operands),
            Formula::Bind { binder, name, body } => self.binding(*binder, name, body),
        }
    }

    /// `formula`, in parentheses if it is looser than `needed`.
    fn operand(&mut self, formula: &Formula, needed: Tightness) -> Doc<'a> {
        let doc = self.formula(formula);
        if Tightness::of(formula) < needed { doc.nest(1).parens() } else { doc }
    }

    fn atom(&self, predicate: PredicateId, arguments: &[Term]) -> Doc<'a> {
        let name = self.arena.text(self.theory.predicates[predicate.index()].name.as_str());
        if arguments.is_empty() {
            return name;
        }
        let comma = self.arena.text(",").append(self.arena.line());
        let terms = self.arena.intersperse(arguments.iter().map(|&term| self.term(term)), comma);
        name.append(terms.nest(2).parens().group())
    }

    fn chain(&mut self, operator: Binary, operands: &[Formula]) -> Doc<'a> {
        let sign = self.spell(spellings_of(BINARY, operator));
        let strength = Strength::of(operator);
        // The two implications are not associative, so a nested one is marked on either side.
        let first = if strength == Strength::Implication { strength.tighter() } else { strength };
        let mut doc = self.operand(&operands[0], Tightness::Infix(first));
        for operand in &operands[1..] {
            let operand = self.operand(operand, Tightness::Infix(strength.tighter())).nest(2);
            doc = doc.append(self.arena.line()).append(sign).append(" ").append(operand);
        }
        doc.group()
    }

    /// Spells as many of the operators at the top of `formula` as one word or sign stands for.
    fn unary(&mut self, formula: &Formula) -> Doc<'a> {
        // In Unicode, `∃ꟴ□` is clearer than the word for the two together.
        let prefers_signs = |operators: &[Unary]| {
            self.notation == Notation::Unicode
                && matches!(operators, [first, _] if looks_at(*first, Modality::Quorum))
        };
        let rows = UNARY.iter().filter(|row| !prefers_signs(row.meaning));
        let fitting = rows.filter_map(|row| Some((row, strip_operators(formula, row.meaning)?)));
        let (row, operand) = fitting
            .max_by_key(|(row, _)| row.meaning.len())
            .expect("every operator has a spelling");

        let spelling = self.spell(row.spellings);
        let is_word = spelling.starts_with(|first: char| first.is_ascii_alphabetic());
        let is_before_members = matches!(operand, Formula::Unary { operator, .. } if looks_at(*operator, Modality::Member));
        let operand = if is_word || (spelling.ends_with('ꟴ') && !is_before_members) {
            self.arena.line_().append(self.formula(operand)).nest(2).group().parens()
        } else {
            self.operand(operand, Tightness::Closed)
        };
        self.arena.text(spelling).append(operand)
    }

    fn binding(&mut self, binder: Binder, name: &str, body: &Formula) -> Doc<'a> {
        let name = self.free_name(name);
        let head = if let Binder::Latest(term) = binder {
            format!("latest {name} = {}.", self.term(term))
        } else {
            let sign = self.spell(spellings_of(BINDERS, binder));
            // `∀Q` would be the modality.
            let gap = if sign.is_ascii() || name.starts_with('Q') { " " } else { "" };
            format!("{sign}{gap}{name}.")
        };
        self.bound.push(name);
        let printed = self.formula(body);
        self.bound.pop();
        // A run of binders stays on one line for as long as it fits.
        let body = if matches!(body, Formula::Bind { .. }) {
            self.arena.softline().append(printed)
        } else {
            self.arena.line().append(printed).nest(2)
        };
        self.arena.text(head).append(body).group()
    }

    /// `name`, or one like it: a macro's variable may have the name of one around its call.
    fn free_name(&self, name: &str) -> String {
        let is_taken = |name: &String| {
            self.bound.contains(name)
                || self.theory.values.contains(name)
                || self.theory.predicates.iter().any(|predicate| predicate.name == *name)
        };
        let others = (1usize..).map(|number| format!("{name}_local{number}"));
        let mut candidates = std::iter::once(name.to_owned()).chain(others);
        candidates.find(|name| !is_taken(name)).expect("the candidates never end")
    }

    fn term(&self, term: Term) -> String {
        match term {
            Term::Value(value) => quoted(&self.theory.values[value.index()], self.notation),
            Term::Variable(level) => self.bound[level.index()].clone(),
        }
    }

    fn spell(&self, spellings: &[&'static str]) -> &'static str {
        let fits = |spelling: &&&str| self.notation == Notation::Unicode || spelling.is_ascii();
        spellings.iter().find(fits).expect("every operator has an ASCII spelling")
    }
}

fn spellings_of<T: PartialEq>(table: &[Spelled<T>], meaning: T) -> &'static [&'static str] {
    let row = table.iter().find(|row| row.meaning == meaning);
    row.expect("every operator has a spelling").spellings
}

fn looks_at(operator: Unary, modality: Modality) -> bool {
    operator == Unary::Any(modality) || operator == Unary::All(modality)
}

/// What is under `operators`, if `formula` begins with them.
fn strip_operators<'f>(formula: &'f Formula, operators: &[Unary]) -> Option<&'f Formula> {
    operators.iter().try_fold(formula, |formula, wanted| match formula {
        Formula::Unary { operator, operand } if operator == wanted => Some(&**operand),
        _ => None,
    })
}
