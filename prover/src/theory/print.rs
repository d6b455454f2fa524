//! Theories as text, with as few parentheses as keep their meaning and as many as keep it clear.

use murphy_formats::theory::spelling::{BINARY, BINDERS, IMPLICATION, KEYWORDS, PREFIX, UNARY};
use murphy_formats::theory::{Binder, Formula, Modality, Term, Theory as Tree, Unary};
use pretty::{Arena, DocAllocator as _, DocBuilder};

use super::scope::{letter, time};
use super::{Countermodel, Theory};
use crate::Error;

const WIDTH: usize = 88;
/// The strength of all that may follow a prefix operator bare. A comparison may, but reads badly.
const TIGHTEST: u8 = PREFIX + 1;

/// How operators are spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// `∀v. ∃ꟴ□echo(v) ⇀ ready(v)`
    #[default]
    Unicode,
    /// `forall v. quorum(echo(v)) -\ ready(v)`, with escapes in names where they are needed.
    Ascii,
}

/// The name of a theory, point or value, quoted unless it can stand bare anywhere.
pub(super) fn item(name: &str, notation: Notation) -> String {
    let is_number: bool = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_word: bool = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !name.starts_with(|first: char| first.is_ascii_digit());
    // A keyword at the start of a wrapped line would begin a statement.
    if is_number || (is_word && !KEYWORDS.split(' ').any(|keyword| keyword == name)) {
        return name.into();
    }
    let escaped = |character: char| -> String {
        match character {
            '"' | '\\' => format!("\\{character}"),
            ' '..='~' => character.into(),
            _ if notation == Notation::Unicode && character.escape_debug().len() == 1 => {
                character.into()
            }
            '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
            _ => format!("\\U{:08x}", u32::from(character)),
        }
    };
    format!("\"{}\"", name.chars().map(escaped).collect::<String>())
}

/// A file that loads as `tree`.
pub(super) fn markdown(name: &str, tree: &Tree, notation: Notation) -> String {
    format!("```muql\n{}```\n", statements(name, tree, notation, false))
}

/// What `murphy list` shows. Unlike a file, it may wrap a long list of names.
pub(crate) fn listing(theory: &Theory, notation: Notation) -> String {
    statements(theory.name(), &theory.tree, notation, true)
}

/// A file with `theory`'s formulas and `countermodel`'s frame.
pub(crate) fn standalone(theory: &Theory, countermodel: &Countermodel) -> Result<String, Error> {
    let (valuation, mut tree) = (&countermodel.valuation, Tree::clone(&theory.tree));
    let scope = &valuation.scope;
    if valuation.predicates != tree.predicates
        || !scope.values.starts_with(&tree.values)
        || scope.frame.stutter != tree.stutter
    {
        return Err(Error::Invalid(
            "the countermodel is for other predicates, values or time".into(),
        ));
    }
    (tree.points, tree.values) = (scope.points.clone(), scope.values.clone());
    (tree.stages, tree.quorums) = (scope.frame.stages, scope.frame.quorums.clone());
    Ok(format!(
        "# A frame in which {} fails\n\nMacros are expanded, and any drops and replacements are applied.\n\n{}",
        countermodel.property(),
        markdown(theory.name(), &tree, Notation::Unicode)
    ))
}

fn statements(name: &str, tree: &Tree, notation: Notation, wrap_lists: bool) -> String {
    let arena: Arena = Arena::new();
    let items =
        |names: &[String]| names.iter().map(|name| item(name, notation)).collect::<Vec<String>>();
    let points: Vec<String> = items(&tree.points);
    let set = |members: &Vec<usize>| {
        format!(
            "{{{}}}",
            members.iter().map(|&point| &*points[point]).collect::<Vec<&str>>().join(",")
        )
    };
    let mut declarations: Vec<(&str, Vec<String>)> = vec![
        ("theory", vec![item(name, notation)]),
        ("points", points.clone()),
        ("values", items(&tree.values)),
        ("stages", (tree.stages > 0).then(|| tree.stages.to_string()).into_iter().collect()),
        ("time", vec![time(tree.stutter).into()]),
        ("quorums", tree.quorums.iter().map(set).collect()),
    ];
    declarations.extend(
        tree.predicates.iter().map(|(name, arity)| ("predicate", vec![format!("{name}/{arity}")])),
    );
    let mut lines: Vec<Doc> = Vec::new();
    for (keyword, items) in declarations.into_iter().filter(|(_, items)| !items.is_empty()) {
        let gap: Doc = if wrap_lists { arena.softline() } else { arena.space() };
        lines.push(arena.text(keyword).append(" ").append(arena.intersperse(items, gap).nest(4)));
    }
    let mut printer = Printer { arena: &arena, tree, notation, bound: Vec::new() };
    for (keyword, labelled) in [("axiom", &tree.axioms), ("property", &tree.properties)] {
        lines.extend(labelled.first().map(|_| arena.nil()));
        for (label, formula) in labelled {
            let body: Doc = arena.line().append(printer.formula(formula, None)).nest(4);
            lines.push(arena.text(format!("{keyword} {label}:")).append(body).group());
        }
    }
    lines.into_iter().map(|line| format!("{}\n", line.pretty(WIDTH))).collect()
}

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

struct Printer<'a> {
    arena: &'a Arena<'a>,
    tree: &'a Tree,
    notation: Notation,
    /// The name of the variable at each level.
    bound: Vec<String>,
}

impl<'a> Printer<'a> {
    /// `formula`, in parentheses unless it binds as tightly as `weakest`. With `None` it needs none.
    fn formula(&mut self, formula: &Formula, weakest: Option<u8>) -> Doc<'a> {
        let (doc, strength) = self.bare(formula);
        if strength < weakest { doc.nest(1).parens() } else { doc }
    }

    /// `formula` without parentheses, and how tightly it binds.
    fn bare(&mut self, formula: &Formula) -> (Doc<'a>, Option<u8>) {
        let text: String = match formula {
            Formula::Constant(truth) => letter(*truth).into(),
            Formula::Variable(level) => self.bound[*level].clone(),
            Formula::Twined(count) => format!("twined({count})"),
            Formula::Atom(predicate, terms) if terms.is_empty() => {
                self.tree.predicates[*predicate].0.clone()
            }
            Formula::Atom(predicate, terms) => {
                let terms = terms.iter().map(|&term| self.term(term));
                let terms: Doc =
                    self.arena.intersperse(terms, self.arena.text(",").append(self.arena.line()));
                let name: Doc = self.arena.text(self.tree.predicates[*predicate].0.as_str());
                return (name.append(terms.nest(2).parens().group()), Some(TIGHTEST));
            }
            Formula::Equal(left, right) => return self.comparison(*left, "=", *right),
            Formula::Unary(Unary::Not, operand) if let Formula::Equal(left, right) = **operand => {
                return self.comparison(left, self.spell(&["≠", "!="]), right);
            }
            Formula::Unary(..) => return (self.unary(formula), Some(TIGHTEST)),
            Formula::Chain(operator, operands) => {
                let row = BINARY.iter().find(|(_, (other, _))| other == operator);
                let &(spellings, (_, strength)) = row.expect("every operator has a spelling");
                // The two implications are not associative, so a nested one is always marked.
                let mut doc: Doc =
                    self.formula(&operands[0], Some(strength + u8::from(strength == IMPLICATION)));
                for operand in &operands[1..] {
                    let operand: Doc = self.formula(operand, Some(strength + 1)).nest(2);
                    doc = doc
                        .append(self.arena.line())
                        .append(self.spell(spellings))
                        .append(" ")
                        .append(operand);
                }
                return (doc.group(), Some(strength));
            }
            Formula::Bind(binder, name, body) => return (self.binding(*binder, name, body), None),
        };
        (self.arena.text(text), Some(TIGHTEST))
    }

    fn comparison(&self, left: Term, sign: &str, right: Term) -> (Doc<'a>, Option<u8>) {
        (self.arena.text(format!("{} {sign} {}", self.term(left), self.term(right))), Some(PREFIX))
    }

    /// Spells as many of the operators at the top of `formula` as one word or sign stands for.
    fn unary(&mut self, formula: &Formula) -> Doc<'a> {
        let unicode: bool = self.notation == Notation::Unicode;
        let rows = UNARY.iter().filter(|(_, operators)| {
            !(unicode
                && matches!(
                    operators,
                    [Unary::Any(Modality::Quorum) | Unary::All(Modality::Quorum), _]
                ))
        });
        let matching = rows.filter_map(|&(spellings, operators)| {
            let operand = operators.iter().try_fold(formula, |formula, wanted| match formula {
                Formula::Unary(operator, operand) if operator == wanted => Some(&**operand),
                _ => None,
            })?;
            Some((operators.len(), spellings, operand))
        });
        let (_, spellings, operand) =
            matching.max_by_key(|row| row.0).expect("every operator has a spelling");
        let spelling: &str = self.spell(spellings);
        let on_members: bool = matches!(
            operand,
            Formula::Unary(Unary::Any(Modality::Member) | Unary::All(Modality::Member), _)
        );
        let operand: Doc = if spelling.starts_with(|first: char| first.is_ascii_alphabetic())
            || (spelling.ends_with('ꟴ') && !on_members)
        {
            self.arena.line_().append(self.formula(operand, None)).nest(2).group().parens()
        } else {
            self.formula(operand, Some(TIGHTEST))
        };
        self.arena.text(spelling).append(operand)
    }

    fn binding(&mut self, binder: Binder, name: &str, body: &Formula) -> Doc<'a> {
        // A macro's variable may have the name of one around its call.
        let mut candidates = std::iter::once(name.to_owned())
            .chain((1usize..).map(|number| format!("{name}_local{number}")));
        let name: String =
            candidates.find(|name| self.is_free(name)).expect("the candidates never end");
        let head: String = match binder {
            Binder::Latest(term) => format!("latest {name} = {}.", self.term(term)),
            _ => {
                let row = BINDERS.iter().find(|(_, other)| *other == binder);
                let sign: &str = self.spell(row.expect("every binder has a spelling").0);
                let gap: &str = if sign.is_ascii() || name.starts_with('Q') { " " } else { "" };
                format!("{sign}{gap}{name}.")
            }
        };
        self.bound.push(name);
        let gap: Doc = if matches!(body, Formula::Bind(..)) {
            self.arena.softline()
        } else {
            self.arena.line()
        };
        let indent: isize = if matches!(body, Formula::Bind(..)) { 0 } else { 2 };
        let body: Doc = gap.append(self.formula(body, None)).nest(indent);
        self.bound.pop();
        self.arena.text(head).append(body).group()
    }

    fn is_free(&self, name: &String) -> bool {
        let predicates = self.tree.predicates.iter().map(|(name, _)| name);
        !self.bound.iter().chain(&self.tree.values).chain(predicates).any(|taken| taken == name)
    }

    fn term(&self, term: Term) -> String {
        match term {
            Term::Value(index) => item(&self.tree.values[index], self.notation),
            Term::Variable(level) => self.bound[level].clone(),
        }
    }

    fn spell(&self, spellings: &[&'static str]) -> &'static str {
        let fits = |spelling: &&&str| self.notation == Notation::Unicode || spelling.is_ascii();
        spellings.iter().find(fits).expect("every operator has an ASCII spelling")
    }
}
