//! Calls of functions, built-ins and methods, and the building of structs.

use murphy_formats::mph::{Expr, Form, Function, Loop, Name, NamedExpr, Param};

use super::effects::{Effect, Site};
use super::shape::{Kind, Shape};
use super::{Checker, Global};
use crate::traverse::CHANGING;

/// The functions that every model has.
pub const BUILT_IN: [&str; 13] = [
    "all", "any", "count", "sum", "min", "max", "set", "map", "seq", "choose", "subsets", "min_by",
    "max_by",
];

/// The methods of a shape: each one's name, parameter and result.
pub(super) fn methods<'a>(owner: &Shape<'a>) -> Vec<(&'static str, Option<Shape<'a>>, Shape<'a>)> {
    let optional = |item: &Shape<'a>| Kind::Option.of([item.clone()]);
    let mut methods = match owner.parts() {
        Some((Kind::Option, [item])) => {
            return vec![
                ("unwrap", None, item.clone()),
                ("unwrap_or", Some(item.clone()), item.clone()),
            ];
        }
        Some((Kind::Seq, [item])) => vec![
            ("first", None, item.clone()),
            ("last", None, item.clone()),
            ("get", Some(Shape::Int), optional(item)),
            ("push", Some(item.clone()), Shape::Nothing),
            ("truncate", Some(Shape::Int), Shape::Nothing),
            ("remove", Some(Shape::Int), Shape::Nothing),
        ],
        Some((Kind::Set, [item])) => vec![
            ("is_subset", Some(owner.clone()), Shape::Bool),
            ("insert", Some(item.clone()), Shape::Nothing),
            ("remove", Some(item.clone()), Shape::Nothing),
        ],
        Some((Kind::Map, [key, value])) => vec![
            ("get", Some(key.clone()), optional(value)),
            ("keys", None, Kind::Set.of([key.clone()])),
            ("values", None, Kind::Seq.of([value.clone()])),
            ("remove", Some(key.clone()), Shape::Nothing),
        ],
        _ => return Vec::new(),
    };
    methods.push(("len", None, Shape::Int));
    methods.push(("is_empty", None, Shape::Bool));
    methods.push(("clear", None, Shape::Nothing));
    methods
}

/// What to write for a method that Rust has and this language lacks.
fn instead_of(method: &str) -> Option<&'static str> {
    Some(match method {
        "contains" | "contains_key" => "write `x in c`",
        "insert" => "a map takes `m[key] = value`, and a sequence `push`",
        "push" | "add" => "a set takes `insert`, and a sequence `push`",
        "is_some" | "is_none" => "write `x is Some(_)` or `x is None`",
        "iter" | "into_iter" | "clone" => "leave it out: values are copied",
        "union" | "intersection" | "difference" => "sets have `|`, `&` and `-`",
        "pop" => "read `last()`, then `truncate`",
        _ if BUILT_IN.contains(&method) => "that is a function: write it before its argument",
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn shapes_of(&mut self, params: &'a [Param]) -> Vec<Shape<'a>> {
        params.iter().map(|Param { declared: type_, .. }| self.resolve(type_)).collect()
    }

    /// The shapes of a message's parameters.
    pub(super) fn message(&mut self, name: &Name) -> Option<Vec<Shape<'a>>> {
        self.note_message(name);
        let params: Option<&[Param]> = self.messages.get(&*name.text).copied();
        if params.is_none() {
            let message =
                self.unknown("unknown message", &name.text, self.messages.keys().copied());
            self.error(name, message);
        }
        params.map(|params| self.shapes_of(params))
    }

    /// A shape for each of the `given` arguments, from the `params` if they are known and as many.
    pub(super) fn arity(
        &mut self,
        name: &Name,
        params: Option<Vec<Shape<'a>>>,
        given: usize,
    ) -> Vec<Shape<'a>> {
        if let Some(wanted) = params.as_ref().map(Vec::len).filter(|wanted| *wanted != given) {
            let plural: &str = if wanted == 1 { "" } else { "s" };
            self.error(
                name,
                format!("`{}` takes {wanted} argument{plural}, not {given}", name.text),
            );
        }
        params.filter(|params| params.len() == given).unwrap_or_else(|| vec![Shape::Unknown; given])
    }

    pub(super) fn arguments(
        &mut self,
        name: &Name,
        params: Option<Vec<Shape<'a>>>,
        given: &'a [Expr],
    ) {
        for (argument, param) in given.iter().zip(self.arity(name, params, given.len())) {
            self.argument(&param, argument);
        }
    }

    /// What the shapes of a parameter and of its argument have in common.
    pub(super) fn argument(&mut self, param: &Shape<'a>, argument: &'a Expr) -> Shape<'a> {
        if let Form::Generator { .. } = *argument.form {
            self.error(argument, "only a built-in function takes a generator")
                .help("put it between `[` and `]`");
        }
        self.like(param, argument)
    }

    pub(super) fn construct(&mut self, name: &'a Name, given: &'a [NamedExpr]) -> Shape<'a> {
        let Some((declared, Global::Struct(fields))) = self.declared(name) else {
            given.iter().for_each(|NamedExpr { value, .. }| _ = self.value(value));
            let known = self.globals_that(|global| matches!(global, Global::Struct(_)));
            let message: String = self.unknown("unknown struct", &name.text, known);
            return self.fail(name, message);
        };
        let (shape, errors) = (Shape::Declared(declared), self.diagnostics.len());
        self.distinct("field", &[], given.iter().map(|NamedExpr { name: field, .. }| field));
        for NamedExpr { name: field, value } in given {
            let wanted: Shape = self.field_of(&shape, field);
            self.like(&wanted, value);
        }
        let missing =
            fields.iter().find(|field| given.iter().all(|it| it.name.text != field.name.text));
        // A misspelt field has been reported already.
        if let Some(Param { name: field, .. }) =
            missing.filter(|_| self.diagnostics.len() == errors)
        {
            self.error(name, format!("`{declared}` needs its field `{}`", field.text));
        }
        shape
    }

    pub(super) fn call(&mut self, name: &'a Name, given: &'a [Expr]) -> Shape<'a> {
        self.offer_values(name);
        if name.text == "old" && self.in_ensure() {
            self.note_built_in(name);
            if let [only] = given
                && !matches!(*only.form, Form::Generator { .. })
            {
                return self.value(only);
            }
            self.arguments(name, Some(vec![Shape::Unknown]), given);
            return Shape::Unknown;
        }
        let own = self.own().and_then(|own| own.functions.get(&*name.text).copied());
        let declared = self.globals.get(&*name.text).map(|(declared, _)| declared.at);
        let foreign = declared.filter(|&at| !self.visibility.is_same_file(name.at, at));
        match (own.filter(|_| self.frame.site != Site::Initial), self.global(&name.text)) {
            (None, Some(Global::Function(_) | Global::Struct(_)))
                if BUILT_IN.contains(&&*name.text) && foreign.is_some() =>
            {
                let message =
                    format!("another file hides the built-in `{}` from this one", name.text);
                let error = self.error(name, message);
                error.help("rename what that file declares");
                error.rival = foreign;
            }
            (Some(function), _) | (_, Some(Global::Function(function))) => {
                return self.apply(function, name, given);
            }
            (_, Some(Global::Struct(_))) if given.is_empty() => return self.construct(name, &[]),
            _ if BUILT_IN.contains(&&*name.text) => return self.built_in(name, given),
            (_, Some(Global::Struct(_))) => {
                self.error(name, format!("name each field, as in `{}(field: value)`", name.text));
            }
            _ if name.text == "old" && own.is_none() => {
                self.error(name, "`old` exists only in an `ensure`'s own condition")
                    .help("write `ensure Name: … old(field) …;` in the role, and pass old values to functions");
            }
            _ if own.is_some() => {
                _ = self.error(name, "an initial value calls only top-level functions")
            }
            _ => {
                let known = (self.own().into_iter().flat_map(|own| own.functions.keys().copied()))
                    .chain(self.globals_that(|global| matches!(global, Global::Function(_))));
                let message = self.unknown("unknown function", &name.text, known.chain(BUILT_IN));
                self.error(name, message);
            }
        }
        given.iter().for_each(|argument| _ = self.value(argument));
        Shape::Unknown
    }

    fn built_in(&mut self, name: &Name, given: &'a [Expr]) -> Shape<'a> {
        self.note_built_in(name);
        let (item, place): (Shape, &Expr) = match (&*name.text, given) {
            ("set", []) => return Kind::Set.of([Shape::Unknown]),
            ("map", []) => return Kind::Map.of([Shape::Unknown, Shape::Unknown]),
            ("min_by" | "max_by", _) => return self.extreme_by(name, given),
            ("min" | "max", [first, second]) => {
                let shape: Shape = self.value(first);
                return self.like(&shape, second);
            }
            (_, [collection]) => (self.item_of(collection), collection),
            _ => {
                self.arguments(name, Some(vec![Shape::Unknown]), given);
                return Shape::Unknown;
            }
        };
        let (needs, result): (Shape, Shape) = match &*name.text {
            "all" | "any" => (Shape::Bool, Shape::Bool),
            "count" => (Shape::Bool, Shape::Int),
            "sum" => (Shape::Int, Shape::Int),
            "set" => return Kind::Set.of([item]),
            "subsets" => return Kind::Set.of([Kind::Set.of([item])]),
            "seq" => return Kind::Seq.of([item]),
            "map" => match item.parts() {
                Some((Kind::Tuple, pair @ [_, _])) => return Kind::Map.of(pair.iter().cloned()),
                _ => {
                    let pair: [Shape; 2] = [Shape::Unknown, Shape::Unknown];
                    (Kind::Tuple.of(pair.clone()), Kind::Map.of(pair))
                }
            },
            "choose" => {
                self.effect(Effect::Choose, name);
                return item;
            }
            _ => return item,
        };
        if needs.join(&item).is_none() {
            self.error(place, format!("`{}` needs items of {needs}, found {item}", name.text));
        }
        result
    }

    /// `min_by` and `max_by` give an item of the collection that their generator goes through.
    fn extreme_by(&mut self, name: &Name, given: &'a [Expr]) -> Shape<'a> {
        if let [only] = given
            && let Form::Generator { item: key, loops, filter } = &*only.form
            && let [Loop { pattern, collection }] = loops.as_slice()
        {
            return self.scoped(|this| {
                let item: Shape = this.item_of(collection);
                this.pattern(pattern, &item, collection);
                filter.iter().for_each(|filter| _ = this.expect(filter, &Shape::Bool));
                this.value(key);
                item
            });
        }
        let name_text: &str = &name.text;
        self.error(name, format!("`{name_text}` takes a generator with one `for`"))
            .help(format!("`{name_text}(e.term for e in log)` gives an `e`, chosen by its `term`"));
        Shape::Unknown
    }

    pub(super) fn method(
        &mut self,
        owner: &'a Expr,
        name: &'a Name,
        given: &'a [Expr],
    ) -> Shape<'a> {
        let shape: Shape = self.owner(owner);
        self.note_member(&shape, name, true);
        if let Shape::Node(role) = shape {
            return self.node_function(role, name, given);
        }
        let methods = methods(&shape);
        let Some((_, param, result)) = methods.iter().find(|method| method.0 == name.text) else {
            if !shape.is_open() {
                let known = methods.iter().map(|method| method.0);
                let message = self.unknown(&format!("{shape} has no method"), &name.text, known);
                self.error(name, message).help = instead_of(&name.text).map(String::from);
            }
            self.arguments(name, None, given);
            return Shape::Unknown;
        };
        if CHANGING.contains(&&*name.text) {
            self.change(owner);
        }
        let (Some(param), [argument]) = (param, given) else {
            self.arguments(name, Some(param.iter().cloned().collect()), given);
            return result.clone();
        };
        let item: Shape = self.like(param, argument);
        match &*name.text {
            "unwrap_or" => return item,
            "push" => self.refine(owner, &Kind::Seq.of([item])),
            "insert" => self.refine(owner, &Kind::Set.of([item])),
            _ => {}
        }
        result.clone()
    }

    /// `r.f(…)`, as a property calls it.
    fn node_function(
        &mut self,
        role: Option<&'a str>,
        name: &Name,
        given: &'a [Expr],
    ) -> Shape<'a> {
        let tables = self.roles(role).into_iter().map(|role| &self.members[role].functions);
        let found: Vec<&Function> =
            tables.clone().filter_map(|table| table.get(&*name.text).copied()).collect();
        if found.is_empty() {
            let what: String = format!("{} has no function", Shape::Node(role));
            let message = self.unknown(&what, &name.text, tables.flat_map(|it| it.keys().copied()));
            self.error(name, message);
        } else {
            self.effect(Effect::Observe, name);
        }
        if let [function] = found[..] {
            return self.apply(function, name, given);
        }
        self.arguments(name, None, given);
        Shape::Unknown
    }
}
