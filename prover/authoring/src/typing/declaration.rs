//! Declarations and types.

use std::collections::BTreeMap;

use murphy_formats::mph::{
    Bound, Expr, File, Form, Function, Group, Item, Member, Name, NamedExpr, Param, Type, Variant,
};
use murphy_formats::mph::{GroupKind, Pattern, Progress};

use super::effects::Site;
use super::expression::Want;
use super::shape::{Kind, Shape};
use super::{BOUNDS, Checker, Frame, Global, Members};
use crate::traverse::{self, bindings};

/// In a longer chain of constants or aliases, the shape of the next is taken as unknown.
const MOST_PENDING: usize = 32;

impl<'a> Checker<'a> {
    /// Reports each of `names` that repeats an earlier one, or is among the `banned`.
    pub(super) fn distinct<'n>(
        &mut self,
        what: &str,
        banned: &[&str],
        names: impl IntoIterator<Item = &'n Name>,
    ) {
        let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
        for name in names {
            if banned.contains(&&*name.text) {
                self.error(name, format!("no {what} may be named `{}`", name.text));
            } else if let Some(earlier) = seen.insert(&name.text, name.at) {
                self.error(name, format!("duplicate {what} `{}`", name.text)).rival = Some(earlier);
            }
        }
    }

    /// Learns every top-level name, so that declarations can come in any order.
    pub(super) fn declare(&mut self, file: &'a File) {
        let (mut names, mut messages, mut properties) = (Vec::new(), Vec::new(), Vec::new());
        let mut settings: BTreeMap<&str, usize> = BTreeMap::new();
        for item in &file.items {
            let (name, global): (&Name, Global) = match item {
                Item::Const { name, declared: type_, value } => {
                    (name, Global::Const(type_.as_ref(), value))
                }
                Item::Type { name, aliased: type_ } => (name, Global::Alias(type_)),
                Item::Struct { name, fields } => (name, Global::Struct(fields)),
                Item::Enum { name, variants } => (name, Global::Enum(variants)),
                Item::Function(function) => (&function.name, Global::Function(function)),
                Item::Shared { field: Param { name, declared: type_ }, .. } => {
                    (name, Global::Shared(type_))
                }
                Item::Group(group) => {
                    self.members.entry(&group.name.text).or_insert_with(|| Members::of(group));
                    properties
                        .extend(traverse::properties(item).into_iter().map(|(name, ..)| name));
                    (&group.name, Global::Group(group))
                }
                Item::Message { name, params } => {
                    self.messages.entry(&name.text).or_insert(params);
                    messages.push(name);
                    continue;
                }
                Item::Property { name, .. } | Item::Progress(Progress { name, .. }) => {
                    properties.push(name);
                    continue;
                }
                Item::Use { .. } => continue,
                Item::Network { at, .. } | Item::Bounds { at, .. } => {
                    let word =
                        if matches!(item, Item::Network { .. }) { "network" } else { "bounds" };
                    if let Some(earlier) = settings.insert(word, *at) {
                        self.error(&(*at..*at), format!("duplicate `{word}`: it may stand once"))
                            .rival = Some(earlier);
                    }
                    if let Item::Bounds { bounds, .. } = item {
                        self.timed |= bounds.iter().any(|Bound { name, .. }| name.text == "time");
                    }
                    continue;
                }
            };
            self.globals.entry(&name.text).or_insert((name, global));
            names.push(name);
        }
        self.distinct("declaration", &[], names);
        self.crash_message = messages.iter().find(|name| name.text == "crash").map(|name| name.at);
        self.distinct("message", &["start", "restart"], messages);
        self.distinct("property", &["NoFailure"], properties);
    }

    pub(super) fn item(&mut self, item: &'a Item) {
        self.frame = Frame::default();
        match item {
            Item::Const { name, declared: None, .. } => _ = self.shape_of(&name.text),
            Item::Const { name, declared: Some(type_), value } => {
                self.frame.owner = Some(name.at);
                let shape: Shape = self.type_(type_);
                self.expect(value, &shape);
            }
            Item::Type { name, aliased: type_ } => {
                self.frame.owner = Some(name.at);
                self.type_(type_);
            }
            Item::Struct { name, fields } => {
                self.frame.owner = Some(name.at);
                self.record("field", fields);
            }
            Item::Enum { name, variants } => {
                self.frame.owner = Some(name.at);
                if variants.is_empty() {
                    self.error(name, "an enum needs a variant");
                }
                self.distinct("variant", &[], variants.iter().map(|Variant { name, .. }| name));
                variants
                    .iter()
                    .flat_map(|Variant { types, .. }| types)
                    .for_each(|one| _ = self.type_(one));
            }
            Item::Message { params, .. } => self.record("parameter", params),
            Item::Function(function) => self.function(function),
            Item::Property { condition, .. } => {
                self.frame.site = Site::Property;
                self.expect(condition, &Shape::Bool);
            }
            Item::Progress(Progress { ranges, trigger, goal, .. }) => {
                self.frame.site = Site::Instances;
                self.ranges(ranges);
                self.frame.site = Site::Property;
                for condition in trigger.iter().chain([goal]) {
                    self.expect(condition, &Shape::Bool);
                }
            }
            Item::Shared { field, initial: value } => {
                self.distinct("field", &["up", "index"], [&field.name]);
                self.field(field, value);
            }
            Item::Group(group) => self.group(group),
            Item::Network { .. } | Item::Use { .. } => {}
            Item::Bounds { bounds, .. } => self.bounds(bounds),
        }
    }

    fn bounds(&mut self, bounds: &'a [Bound]) {
        self.distinct("bound", &[], bounds.iter().map(|Bound { name, .. }| name));
        for Bound { name, limit: value } in bounds {
            if !BOUNDS.contains(&&*name.text) {
                let message = self.unknown("unknown bound", &name.text, BOUNDS.into_iter());
                self.error(name, message).help(format!("the bounds are {}", BOUNDS.join(", ")));
            } else if name.text == "time" && value.is_none() {
                self.error(name, "`time` cannot be unlimited");
            }
            value.iter().for_each(|value| _ = self.expect(value, &Shape::Int));
        }
    }

    fn record(&mut self, what: &str, fields: &'a [Param]) {
        self.distinct(what, &[], fields.iter().map(|Param { name, .. }| name));
        fields.iter().for_each(|Param { declared: type_, .. }| _ = self.type_(type_));
    }

    fn field(&mut self, Param { declared: type_, .. }: &'a Param, value: &'a Expr) {
        self.frame.site = Site::Initial;
        let shape: Shape = self.type_(type_);
        self.expect(value, &shape);
    }

    fn params(&mut self, params: &'a [Param]) {
        self.distinct("parameter", &[], params.iter().map(|Param { name, .. }| name));
        for Param { name, declared: type_ } in params {
            let shape: Shape = self.type_(type_);
            self.bind(name, shape);
        }
    }

    /// Binds the parameters of an action or of a progress property.
    fn ranges(&mut self, ranges: &'a [NamedExpr]) {
        self.distinct("parameter", &[], ranges.iter().map(|NamedExpr { name, .. }| name));
        for NamedExpr { name, value: range } in ranges {
            let item: Shape = self.item_of(range);
            self.bind(name, item);
        }
    }

    fn function(&mut self, function: &'a Function) {
        (self.frame.site, self.frame.owner) = (Site::Function, Some(function.name.at));
        self.distinct("type parameter", &["bool", "int", "node"], &function.type_params);
        self.params(&function.params);
        match &function.result {
            Some(result) => {
                let shape: Shape = self.type_(result);
                self.frame.result = Some(shape.clone());
                self.expect(&function.body, &shape);
            }
            None => self.body(&function.body),
        }
    }

    /// A block that is to give no value.
    fn body(&mut self, body: &'a Expr) {
        self.frame.result = Some(Shape::Nothing);
        let shape: Shape = self.check(body, Want::Ignored);
        if let (None, Form::Block { value: Some(last), .. }) =
            (shape.join(&Shape::Nothing), &*body.form)
        {
            let in_function: bool = self.frame.site == Site::Function;
            let error = self.error(last, format!("expected no value, found {shape}"));
            // A call may be there for what it does.
            error.warning = matches!(*last.form, Form::Call(..) | Form::Method { .. });
            error.help(if in_function {
                "declare a result with `->`, or add `;`"
            } else {
                "add `;`"
            });
        }
    }

    fn group(&mut self, group: &'a Group) {
        self.frame.owner = Some(group.name.at);
        group.count.iter().for_each(|count| _ = self.expect(count, &Shape::Int));
        self.frame.owner = None;
        group.repeat.iter().for_each(|repeat| _ = self.expect(repeat, &Shape::Int));
        let names = group.members.iter().map(|member| match member {
            Member::Field { field: Param { name, .. }, .. } => ("field", name),
            Member::On { name, .. } => ("handler for", name),
            Member::Ensure { name, .. } => ("property", name),
            Member::Timer { name, .. } => ("timer", name),
            Member::Action { name, .. } => ("action", name),
            Member::Function(function) => ("function", &function.name),
            Member::Step { name, .. } => ("step", name),
        });
        for what in ["field", "handler for", "timer", "action", "function", "step"] {
            let banned: &[&str] = if what == "field" { &["up", "index"] } else { &[] };
            self.distinct(what, banned, names.clone().filter(|one| one.0 == what).map(|one| one.1));
        }
        if group.kind == GroupKind::Strand
            && !group.members.iter().any(|member| matches!(member, Member::Step { .. }))
        {
            self.error(&group.name, "a strand needs a step");
        }
        for member in &group.members {
            self.frame = Frame { site: Site::Body, group: Some(group), ..Frame::default() };
            self.member(member);
        }
    }

    fn member(&mut self, member: &'a Member) {
        match member {
            Member::Field { field, initial: value, .. } => {
                self.require_fresh(&field.name);
                self.field(field, value);
            }
            Member::Function(function) => self.function(function),
            Member::Step { body, .. } => self.body(body),
            Member::Timer { params, body, .. } => {
                self.params(params);
                self.body(body);
            }
            Member::On { name, patterns, guard, body } => {
                let site: Site = match &*name.text {
                    "start" => Site::Start,
                    "restart" => Site::Body,
                    "crash" if patterns.is_empty() && self.is_about_a_crash(name) => {
                        if let Some(rival) = self.crash_message {
                            let error = self.error(name, "another file's message hides `on crash`");
                            error.help("rename the message `crash`");
                            error.rival = Some(rival);
                        }
                        guard
                            .iter()
                            .for_each(|guard| _ = self.error(guard, "`on crash` has no guard"));
                        Site::Crash
                    }
                    _ => {
                        self.payload(name, patterns);
                        Site::Body
                    }
                };
                self.frame.site = Site::Guard;
                guard.iter().for_each(|guard| _ = self.expect(guard, &Shape::Bool));
                self.frame.site = site;
                self.body(body);
            }
            Member::Ensure { condition, .. } => {
                self.frame.site = Site::Ensure;
                self.expect(condition, &Shape::Bool);
            }
            Member::Action { ranges, guard, body, .. } => {
                self.frame.site = Site::Guard;
                self.ranges(ranges);
                guard.iter().for_each(|guard| _ = self.expect(guard, &Shape::Bool));
                self.frame.site = Site::Body;
                self.body(body);
            }
        }
    }

    /// Whether `on crash` is about a crash. It is not in a monitor, or if its own file has a message
    /// of that name.
    fn is_about_a_crash(&self, name: &Name) -> bool {
        let is_node: bool = self.frame.group.is_some_and(|it| it.kind != GroupKind::Monitor);
        is_node && !self.crash_message.is_some_and(|at| self.visibility.is_same_file(name.at, at))
    }

    fn payload(&mut self, message: &'a Name, patterns: &'a [Pattern]) {
        self.frame.has_sender = true;
        self.distinct("binding of", &[], patterns.iter().flat_map(bindings));
        let shapes: Option<Vec<Shape>> = self.message(message);
        let shapes: Vec<Shape> = self.arity(message, shapes, patterns.len());
        self.frame.may_hide_fields = true;
        for (pattern, shape) in patterns.iter().zip(shapes) {
            self.destructure(pattern, &shape, message);
        }
        self.frame.may_hide_fields = false;
    }

    /// The shape of a constant without a type, or of an alias, worked out when first needed.
    pub(super) fn shape_of(&mut self, name: &'a str) -> Shape<'a> {
        if self.pending < MOST_PENDING && !self.shapes.contains_key(name) {
            // A cycle meets this, and is reported from the mentions.
            self.shapes.insert(name, Shape::Unknown);
            self.pending += 1;
            let shape: Shape = match self.globals[name] {
                (name, Global::Const(None, value)) => {
                    let frame = Frame { owner: Some(name.at), ..Frame::default() };
                    self.within(frame, |this| this.value(value))
                }
                (_, Global::Alias(type_)) => self.resolve(type_),
                _ => Shape::Unknown,
            };
            self.pending -= 1;
            self.shapes.insert(name, shape);
        }
        self.shapes.get(name).cloned().unwrap_or(Shape::Unknown)
    }

    /// The shape of a type that is checked where it is written.
    pub(super) fn resolve(&mut self, type_: &'a Type) -> Shape<'a> {
        match type_ {
            Type::Named(name) if self.is_type_parameter(name) => Shape::Parameter(&name.text),
            Type::Named(name) => match (&*name.text, self.global(&name.text)) {
                ("bool", _) => Shape::Bool,
                ("int", _) => Shape::Int,
                ("node", _) => Shape::Node(None),
                (name, Some(Global::Alias(_))) => self.shape_of(name),
                (name, Some(Global::Struct(_) | Global::Enum(_))) => Shape::Declared(name),
                (name, Some(Global::Group(_))) => Shape::Node(Some(name)),
                _ => Shape::Unknown,
            },
            Type::Range(_) | Type::Int(_) | Type::UInt(_) => Shape::Int,
            Type::Tuple(parts) => Kind::Tuple.of(parts.iter().map(|part| self.resolve(part))),
            Type::Array { item, .. } | Type::Seq { item, .. } => Kind::Seq.of([self.resolve(item)]),
            Type::Option(item) => Kind::Option.of([self.resolve(item)]),
            Type::Set { item, .. } => Kind::Set.of([self.resolve(item)]),
            Type::Map { key, value, .. } => Kind::Map.of([self.resolve(key), self.resolve(value)]),
        }
    }

    /// Checks a type where it is written, and gives its shape.
    pub(super) fn type_(&mut self, type_: &'a Type) -> Shape<'a> {
        let frame = Frame { owner: self.frame.owner, ..Frame::default() };
        self.within(frame, |this| this.inspect(type_));
        self.resolve(type_)
    }

    fn inspect(&mut self, type_: &'a Type) {
        let (parts, size): (Vec<&Type>, Option<&Expr>) = match type_ {
            Type::Named(name) => return self.type_name(name),
            Type::Range(range) => return drop(self.value(range)),
            Type::Int(bits) | Type::UInt(bits) => (Vec::new(), Some(bits)),
            Type::Tuple(parts) => (parts.iter().collect(), None),
            Type::Array { item, length } => (vec![item], Some(length)),
            Type::Option(item) => (vec![item], None),
            Type::Seq { item, capacity: most } | Type::Set { item, capacity: most } => {
                (vec![item], most.as_deref())
            }
            Type::Map { key, value, capacity: most } => (vec![key, value], most.as_deref()),
        };
        parts.into_iter().for_each(|part| self.inspect(part));
        size.into_iter().for_each(|size| _ = self.expect(size, &Shape::Int));
    }

    fn type_name(&mut self, name: &'a Name) {
        const BUILT_IN: [&str; 3] = ["bool", "int", "node"];
        self.note_type(name);
        let is_type = |global: &Global| match global {
            Global::Group(group) => group.kind != GroupKind::Monitor,
            _ => matches!(global, Global::Alias(_) | Global::Struct(_) | Global::Enum(_)),
        };
        match self.globals.get(&*name.text).copied() {
            _ if BUILT_IN.contains(&&*name.text) || self.is_type_parameter(name) => {}
            Some((_, global)) if !is_type(&global) => {
                self.error(name, format!("`{}` is not a type", name.text));
            }
            Some((_, Global::Group(_))) => {}
            Some((declared, _)) => self.mention(declared, name, false),
            None => {
                let known = self.globals_that(is_type).chain(BUILT_IN);
                let message: String = self.unknown("unknown type", &name.text, known);
                self.error(name, message);
            }
        }
    }
}
