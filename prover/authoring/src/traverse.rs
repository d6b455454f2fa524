//! Ways through a syntax tree that several passes share.

use murphy_formats::mph::{
    Arm, Expr, Form, Item, Loop, Member, Name, NamedExpr, Pattern, PropertyKind,
};

/// The methods that change a place.
pub const CHANGING: [&str; 5] = ["push", "truncate", "insert", "remove", "clear"];

/// The expressions directly inside `expression`, in the order written, but for those in a type.
pub fn children(expression: &Expr) -> Vec<&Expr> {
    match &*expression.form {
        Form::Int(_) | Form::Bool(_) | Form::Name(_) | Form::Crashpoint => Vec::new(),
        Form::Option(only) | Form::Return(only) => only.iter().collect(),
        Form::Not(only)
        | Form::Negate(only)
        | Form::Is(only, _)
        | Form::Field(only, _)
        | Form::Let { value: only, .. }
        | Form::Assert { condition: only, .. }
        | Form::Assume(only) => vec![only],
        Form::Tuple(all)
        | Form::List(all)
        | Form::Variant { items: all, .. }
        | Form::Call(_, all)
        | Form::Cancel { arguments: all, .. }
        | Form::Emit { arguments: all, .. } => all.iter().collect(),
        Form::Repeat { item: left, length: right }
        | Form::Binary(_, left, right)
        | Form::Index { collection: left, key: right }
        | Form::Assign { place: left, value: right, .. }
        | Form::For { collection: left, body: right, .. } => vec![left, right],
        Form::Struct { fields, .. } => fields.iter().map(|NamedExpr { value, .. }| value).collect(),
        Form::Slice { sequence: owner, from, to } => {
            [owner].into_iter().chain(from).chain(to).collect()
        }
        Form::Method { receiver: owner, arguments: rest, .. } => {
            [owner].into_iter().chain(rest).collect()
        }
        Form::Generator { item, loops: clauses, filter } => [item]
            .into_iter()
            .chain(clauses.iter().map(|Loop { collection: of, .. }| of))
            .chain(filter)
            .collect(),
        Form::If { subject: condition, then, otherwise, .. } => {
            [condition, then].into_iter().chain(otherwise).collect()
        }
        Form::Match { subject, arms } => {
            let arms = arms.iter().flat_map(|Arm { guard, body, .. }| guard.iter().chain([body]));
            [subject].into_iter().chain(arms).collect()
        }
        Form::Block { statements: all, value: last }
        | Form::Arm { arguments: all, delay: last, .. } => all.iter().chain(last).collect(),
        Form::Send { arguments: all, recipients: to, .. } => all.iter().chain([to]).collect(),
    }
}

/// The properties that `item` declares, each with its kind and its condition. An `ensure` counts as
/// an invariant.
pub fn properties(item: &Item) -> Vec<(&Name, PropertyKind, &Expr)> {
    let mut found = Vec::new();
    if let Item::Property { kind, name, condition } = item {
        found.push((name, *kind, condition));
    } else if let Item::Group(group) = item {
        for member in &group.members {
            if let Member::Ensure { name, condition } = member {
                found.push((name, PropertyKind::Invariant, condition));
            }
        }
    }
    found
}

/// The names that `pattern` binds.
pub fn bindings(pattern: &Pattern) -> Vec<&Name> {
    match pattern {
        Pattern::Bind(name) => vec![name],
        Pattern::Tuple(parts) | Pattern::Variant { items: parts, .. } => {
            parts.iter().flat_map(bindings).collect()
        }
        Pattern::Option(Some(inner)) => bindings(inner),
        _ => Vec::new(),
    }
}

/// Whether `expression` is just `self`.
pub fn is_self(expression: &Expr) -> bool {
    matches!(&*expression.form, Form::Name(name) if name == "self")
}

/// Whether `place` begins with `self.`, and so is in a field even if a local has that field's name.
pub fn begins_with_self(place: &Expr) -> bool {
    match &*place.form {
        Form::Field(owner, _) | Form::Index { collection: owner, .. } => {
            is_self(owner) || begins_with_self(owner)
        }
        _ => false,
    }
}

/// The variable that `place` is a part of, if it is a place.
pub fn root(place: &Expr) -> Option<&str> {
    match &*place.form {
        Form::Name(name) => Some(name),
        Form::Field(owner, field) if is_self(owner) => Some(&field.text),
        Form::Field(owner, _) | Form::Index { collection: owner, .. } => root(owner),
        _ => None,
    }
}
