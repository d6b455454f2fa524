//! What names mean: variables, fields, variants and patterns.

use murphy_formats::mph::{Expr, Form, Group, GroupKind, Name, Param, Pattern, Variant};

use super::effects::{Effect, Site};
use super::shape::{Kind, Shape};
use super::{Checker, Global, Local, MOST_SUGGESTIONS};
use crate::problem::Spanned;
use crate::traverse::bindings;

impl<'a> Checker<'a> {
    pub(super) fn local(&mut self, name: &str) -> Option<&mut Shape<'a>> {
        Some(&mut self.frame.locals.get_mut(name)?.last_mut()?.shape)
    }

    pub(super) fn is_field(&self, name: &str) -> bool {
        self.own().is_some_and(|own| own.fields.contains_key(name))
    }

    pub(super) fn require_fresh(&mut self, name: &Name) {
        if let Some(&(declared, _)) = self.globals.get(&*name.text) {
            let error = self.error(name, format!("`{}` is already a top-level name", name.text));
            error.help("a field, local or pattern needs a name of its own");
            error.rival = Some(declared.at);
        }
    }

    pub(super) fn bind(&mut self, name: &'a Name, shape: Shape<'a>) {
        if self.sees_global(name) {
            self.require_fresh(name);
        }
        if self.is_field(&name.text) && !self.frame.may_hide_fields {
            self.error(name, format!("`{}` is already a field's name", name.text))
                .help("this would bind a new variable; give it another name");
        }
        self.note_binding(name, &shape);
        self.frame.locals.entry(&name.text).or_default().push(Local { at: name.at, shape });
        self.frame.bound.push(&name.text);
    }

    pub(super) fn clock(&mut self, place: &Expr) {
        if self.strands {
            self.error(place, "strands have no clock");
        } else if !std::mem::replace(&mut self.timed, true) {
            self.error(place, "this uses the clock, so the bound `time` must be stated")
                .help("add, say, `bounds { time: 4 }`");
        }
    }

    pub(super) fn name(&mut self, name: &'a str, place: &Expr) -> Shape<'a> {
        self.note_variable(name, place);
        let role: Option<&Group> = self.frame.group.filter(|it| it.kind != GroupKind::Monitor);
        let own = Shape::Node(role.map(|role| &*role.name.text));
        match name {
            "self" if role.is_some() => own,
            "others" if role.is_some() => Kind::Seq.of([own]),
            "self" | "others" => {
                self.fail(place, format!("`{name}` exists only in a node's or a strand's code"))
            }
            "sender" if self.frame.has_sender => Shape::Node(None),
            "sender" => self.fail(place, "`sender` exists only in a message handler's own block"),
            "now" => {
                self.clock(place);
                self.effect(Effect::Clock, place);
                Shape::Int
            }
            _ => self.variable(name, place),
        }
    }

    fn variable(&mut self, name: &'a str, place: &Expr) -> Shape<'a> {
        if let Some(shape) = self.local(name) {
            return shape.clone();
        }
        self.field_or_global(name, place)
    }

    /// The shape of a name, whether or not a local hides it.
    pub(super) fn field_or_global(&mut self, name: &'a str, place: &Expr) -> Shape<'a> {
        if let Some(&type_) = self.own().and_then(|own| own.fields.get(name)) {
            if self.frame.site == Site::Initial {
                self.error(place, format!("an initial value cannot read the field `{name}`"));
            }
            return self.resolve(type_);
        }
        let Some(&(declared, global)) = self.globals.get(name) else {
            return self.unknown_variable(name, place);
        };
        if matches!(global, Global::Const(..) | Global::Group(_)) {
            self.mention(declared, place, false);
        }
        match global {
            Global::Const(Some(type_), _) => self.resolve(type_),
            Global::Const(None, _) => self.shape_of(name),
            Global::Shared(type_) => {
                self.effect(Effect::ReadShared, place);
                self.resolve(type_)
            }
            Global::Group(Group { kind: GroupKind::Monitor, .. }) => {
                self.fail(place, format!("`{name}` is a monitor, not a value"))
            }
            Global::Group(Group { count: None, .. }) => Shape::Node(Some(name)),
            Global::Group(_) => Kind::Seq.of([Shape::Node(Some(name))]),
            Global::Function(_) => self.fail(place, format!("`{name}` is a function, not a value")),
            _ => self.fail(place, format!("`{name}` is a type, not a value")),
        }
    }

    fn unknown_variable(&mut self, name: &str, place: &Expr) -> Shape<'a> {
        if self.diagnostics.len() >= MOST_SUGGESTIONS {
            return self.fail(place, format!("unknown name `{name}`"));
        }
        let fields = self.own().into_iter().flat_map(|own| own.fields.keys().copied());
        let known = (self.frame.bound.iter().copied().chain(fields))
            .chain(self.globals_that(|global| !matches!(global, Global::Function(_))))
            .chain(["self", "sender", "others", "now", "true", "false", "None"]);
        let message: String = self.unknown("unknown name", name, known);
        let variant = self.globals.iter().find_map(|(owner, (_, global))| match global {
            Global::Enum(variants)
                if variants.iter().any(|Variant { name: one, .. }| one.text == name) =>
            {
                Some(format!("write `{owner}::{name}`"))
            }
            _ => None,
        });
        let holder = self.members.iter().find(|(_, members)| members.fields.contains_key(name));
        let help = variant.or(holder.map(|(owner, _)| format!("that is a field of `{owner}`")));
        self.error(place, message).help = help;
        Shape::Unknown
    }

    /// The shape of what stands before a dot, where a monitor may stand as if it were a node.
    pub(super) fn owner(&mut self, owner: &'a Expr) -> Shape<'a> {
        match &*owner.form {
            Form::Name(name)
                if self.is_kind(name, GroupKind::Monitor) && self.local(name).is_none() =>
            {
                self.note_variable(name, owner);
                Shape::Node(Some(name))
            }
            _ => self.value(owner),
        }
    }

    pub(super) fn is_kind(&self, name: &str, kind: GroupKind) -> bool {
        matches!(self.global(name), Some(Global::Group(group)) if group.kind == kind)
    }

    /// The groups that a node of `role` may belong to.
    pub(super) fn roles(&self, role: Option<&'a str>) -> Vec<&'a str> {
        let nodes = self.members.keys().filter(|name| !self.is_kind(name, GroupKind::Monitor));
        role.map_or_else(|| nodes.copied().collect(), |role| vec![role])
    }

    pub(super) fn field_of(&mut self, owner: &Shape<'a>, name: &'a Name) -> Shape<'a> {
        self.note_member(owner, name, false);
        let mut known: Vec<&str> = Vec::new();
        match owner {
            Shape::Unknown | Shape::Never => return Shape::Unknown,
            Shape::Compound(Kind::Tuple, parts) => {
                if let Some(part) = name.text.parse().ok().and_then(|at: usize| parts.get(at)) {
                    return part.clone();
                }
            }
            Shape::Declared(owner) => {
                if let Some(Global::Struct(fields)) = self.global(owner) {
                    if let Some(Param { declared: type_, .. }) =
                        fields.iter().find(|one| one.name.text == name.text)
                    {
                        return self.resolve(type_);
                    }
                    known.extend(fields.iter().map(|Param { name: field, .. }| &*field.text));
                }
            }
            Shape::Node(role) => {
                let is_monitor = role.is_some_and(|role| self.is_kind(role, GroupKind::Monitor));
                if name.text == "index" && !is_monitor {
                    return Shape::Int;
                }
                let mut found: Vec<Shape> = Vec::new();
                if name.text == "up" && !is_monitor && !self.strands {
                    found.push(Shape::Bool);
                }
                for role in self.roles(*role) {
                    let fields = &self.members[role].fields;
                    known.extend(fields.keys().chain(&["index", "up"]));
                    let type_ = fields.get(&*name.text).copied();
                    found.extend(type_.map(|type_| self.resolve(type_)));
                }
                if !found.is_empty() {
                    self.effect(Effect::Observe, name);
                    let common = found.iter().try_fold(Shape::Never, |all, one| all.join(one));
                    return common.unwrap_or(Shape::Unknown);
                }
            }
            _ => {}
        }
        let what: String = format!("{owner} has no field");
        let message: String = self.unknown(&what, &name.text, known.into_iter());
        self.error(name, message).help = match owner.parts() {
            Some((Kind::Option, _)) => Some("unwrap it, or use `if let`".into()),
            Some((Kind::Seq, [Shape::Node(_)])) => {
                Some("pick one node, by index or with `for`".into())
            }
            Some(_) if name.text == "len" => Some("write `len()`".into()),
            _ => None,
        };
        Shape::Unknown
    }

    /// The struct or enum that `name` stands for, through any aliases.
    pub(super) fn declared(&mut self, name: &'a Name) -> Option<(&'a str, Global<'a>)> {
        self.note_global(name);
        let &(declared, global) = self.globals.get(&*name.text)?;
        self.mention(declared, name, false);
        match (global, matches!(global, Global::Alias(_)).then(|| self.shape_of(&name.text))) {
            (_, Some(Shape::Declared(target))) => Some((target, self.global(target)?)),
            _ => Some((&name.text, global)),
        }
    }

    /// The shape of `owner::name`, and of its payload.
    pub(super) fn variant(
        &mut self,
        owner: &'a Name,
        name: &Name,
    ) -> (Shape<'a>, Option<Vec<Shape<'a>>>) {
        let Some((declared, Global::Enum(variants))) = self.declared(owner) else {
            let known = self.globals_that(|global| matches!(global, Global::Enum(_)));
            let message: String = self.unknown("unknown enum", &owner.text, known);
            return (self.fail(owner, message), None);
        };
        self.note_variant(variants, name);
        let found = variants.iter().find(|Variant { name: variant, .. }| variant.text == name.text);
        if found.is_none() {
            let known = variants.iter().map(|Variant { name: variant, .. }| &*variant.text);
            let message = self.unknown(&format!("`{declared}` has no variant"), &name.text, known);
            self.error(name, message);
        }
        let payload =
            found.map(|Variant { types, .. }| types.iter().map(|one| self.resolve(one)).collect());
        (Shape::Declared(declared), payload)
    }

    /// Checks that `pattern` can match the value of `subject`, and binds its names.
    pub(super) fn pattern(&mut self, pattern: &'a Pattern, shape: &Shape<'a>, subject: &Expr) {
        self.distinct("binding of", &[], bindings(pattern));
        self.destructure(pattern, shape, subject);
    }

    pub(super) fn destructure(
        &mut self,
        pattern: &'a Pattern,
        shape: &Shape<'a>,
        at: &impl Spanned,
    ) {
        let (matches, inner): (Shape, &[Pattern]) = match pattern {
            Pattern::Any => return,
            Pattern::Bind(name) => return self.bind(name, shape.clone()),
            Pattern::Int(_) => (Shape::Int, &[]),
            Pattern::Bool(_) => (Shape::Bool, &[]),
            Pattern::Tuple(parts) => (Kind::Tuple.of(vec![Shape::Unknown; parts.len()]), parts),
            Pattern::Option(inner) => (
                Kind::Option.of([Shape::Unknown]),
                inner.as_deref().map_or(&[], std::slice::from_ref),
            ),
            Pattern::Variant { of: owner, variant: name, items: parts } => {
                let (matches, payload) = self.variant(owner, name);
                if matches.join(shape).is_none() {
                    self.error(
                        owner,
                        format!("the pattern is for {matches}, but the value is {shape}"),
                    );
                }
                let payload: Vec<Shape> = self.arity(name, payload, parts.len());
                return parts
                    .iter()
                    .zip(payload)
                    .for_each(|(it, of)| self.destructure(it, &of, name));
            }
        };
        let joined: Shape = matches.join(shape).unwrap_or_else(|| {
            self.fail(at, format!("the pattern is for {matches}, but the value is {shape}"))
        });
        for (position, part) in inner.iter().enumerate() {
            let shape = joined.parts().map_or(&Shape::Unknown, |(_, parts)| &parts[position]);
            self.destructure(part, shape, at);
        }
    }
}
