//! Finding a routine in the source, and the names of its locals at one place.
//!
//! The interpreter keeps no names. It numbers a local by its position among those in scope, which
//! [`Routine::locate`] lists in the same order.

use murphy_formats::mph::{Expr, File, Form, Function, Item, Member, Name, NamedExpr, Param};
use murphy_formats::text::Span;

use crate::authoring::traverse::{bindings, children};

/// The kinds of code that a call stack holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// A function, at top level or in a role.
    Function,
    /// An `on`.
    Handler,
    /// A timer's block.
    Timer,
    /// An action's block.
    Action,
    /// The collection that an action's argument is drawn from.
    Range,
    /// A `when`.
    Guard,
    /// A strand's step.
    Step,
    /// A property's condition.
    Property,
}

impl FrameKind {
    /// Its name for programs.
    pub fn word(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Handler => "handler",
            Self::Timer => "timer",
            Self::Action => "action",
            Self::Range => "range",
            Self::Guard => "guard",
            Self::Step => "step",
            Self::Property => "property",
        }
    }
}

/// A declaration that has code and locals of its own.
pub struct Routine<'f> {
    pub kind: FrameKind,
    pub name: &'f Name,
    /// Whether it belongs to a role, a monitor or a group of strands.
    pub is_member: bool,
    params: Vec<&'f Name>,
    ranges: &'f [NamedExpr],
    guard: Option<&'f Expr>,
    body: &'f Expr,
}

/// What there is at one place in a routine.
pub struct Located<'f> {
    /// The part of the routine that it is in.
    pub kind: FrameKind,
    /// The statement or expression.
    pub expr: &'f Expr,
    /// The locals in scope. A later one shadows an earlier one.
    pub names: Vec<&'f Name>,
    /// How many of those, from the first, are arguments.
    pub arguments: usize,
}

impl<'f> Routine<'f> {
    /// The routine whose body or guard holds `span`.
    pub fn around(file: &'f File, span: Span) -> Option<Self> {
        let mut routines = file.items.iter().flat_map(Self::in_item);
        routines.find(|it| it.guard.into_iter().chain([it.body]).any(|code| holds(code, span)))
    }

    fn in_item(item: &'f Item) -> Vec<Self> {
        match item {
            Item::Function(function) => vec![Self::function(function)],
            Item::Property { name, condition, .. } => {
                vec![Self::plain(FrameKind::Property, name, condition)]
            }
            Item::Progress(progress) => {
                let conditions = progress.trigger.iter().chain([&progress.goal]);
                let routine = |condition| Self {
                    params: progress.ranges.iter().map(|range| &range.name).collect(),
                    ..Self::plain(FrameKind::Property, &progress.name, condition)
                };
                conditions.map(routine).collect()
            }
            Item::Group(group) => group.members.iter().filter_map(Self::member).collect(),
            Item::Use { .. }
            | Item::Const { .. }
            | Item::Type { .. }
            | Item::Struct { .. }
            | Item::Enum { .. }
            | Item::Message { .. }
            | Item::Network { .. }
            | Item::Bounds { .. }
            | Item::Shared { .. } => Vec::new(),
        }
    }

    fn member(member: &'f Member) -> Option<Self> {
        let routine: Self = match member {
            Member::Field { .. } => return None,
            Member::On { name, patterns, guard, body } => {
                let params = patterns.iter().flat_map(bindings).collect();
                Self {
                    params,
                    guard: guard.as_ref(),
                    ..Self::plain(FrameKind::Handler, name, body)
                }
            }
            Member::Timer { name, params, body, .. } => {
                Self { params: names(params), ..Self::plain(FrameKind::Timer, name, body) }
            }
            Member::Action { name, ranges, guard, body, .. } => {
                Self { ranges, guard: guard.as_ref(), ..Self::plain(FrameKind::Action, name, body) }
            }
            Member::Ensure { name, condition } => Self::plain(FrameKind::Property, name, condition),
            Member::Function(function) => Self::function(function),
            Member::Step { name, body } => Self::plain(FrameKind::Step, name, body),
        };
        Some(Self { is_member: true, ..routine })
    }

    fn function(Function { name, params, body, .. }: &'f Function) -> Self {
        Self { params: names(params), ..Self::plain(FrameKind::Function, name, body) }
    }

    fn plain(kind: FrameKind, name: &'f Name, body: &'f Expr) -> Self {
        Self { kind, name, is_member: false, params: Vec::new(), ranges: &[], guard: None, body }
    }

    /// The innermost code that holds `span`, with the locals in scope as it begins.
    pub fn locate(&self, span: Span) -> Located<'f> {
        let mut names: Vec<&Name> = self.params.clone();
        for range in self.ranges {
            if holds(&range.value, span) {
                return descend(FrameKind::Range, &range.value, names, span);
            }
            names.push(&range.name);
        }
        match self.guard.filter(|guard| holds(guard, span)) {
            Some(guard) => descend(FrameKind::Guard, guard, names, span),
            None => descend(self.kind, self.body, names, span),
        }
    }
}

fn names(params: &[Param]) -> Vec<&Name> {
    params.iter().map(|param| &param.name).collect()
}

fn holds(expr: &Expr, span: Span) -> bool {
    expr.at <= span.start && span.end <= expr.end
}

fn descend<'f>(kind: FrameKind, expr: &'f Expr, names: Vec<&'f Name>, span: Span) -> Located<'f> {
    let mut located = Located { kind, expr, arguments: names.len(), names };
    while located.expr.span() != span
        && let Some((child, bound)) = child_around(located.expr, span)
    {
        located.expr = child;
        located.names.extend(bound);
    }
    located
}

/// The expression directly inside `expr` that holds `span`, and the names that `expr` binds for it.
fn child_around(expr: &Expr, span: Span) -> Option<(&Expr, Vec<&Name>)> {
    let child: &Expr = children(expr).into_iter().find(|child| holds(child, span))?;
    let is_child = |other: &Expr| std::ptr::eq(other, child);
    let bound: Vec<&Name> = match &*expr.form {
        Form::Block { statements, .. } => {
            statements.iter().take_while(|each| !is_child(each)).flat_map(bound_by_let).collect()
        }
        Form::Generator { loops, .. } => {
            let earlier = loops.iter().take_while(|each| !is_child(&each.collection));
            earlier.flat_map(|each| bindings(&each.pattern)).collect()
        }
        Form::Match { arms, .. } => {
            let taken = arms.iter().filter(|arm| arm.guard.iter().chain([&arm.body]).any(is_child));
            taken.flat_map(|arm| bindings(&arm.pattern)).collect()
        }
        Form::If { pattern: Some(pattern), then: body, .. } | Form::For { pattern, body, .. }
            if is_child(body) =>
        {
            bindings(pattern)
        }
        _ => Vec::new(),
    };
    Some((child, bound))
}

fn bound_by_let(statement: &Expr) -> Vec<&Name> {
    if let Form::Let { pattern, .. } = &*statement.form { bindings(pattern) } else { Vec::new() }
}
