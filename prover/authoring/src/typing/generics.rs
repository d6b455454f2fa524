//! Generic functions. In its own body a type parameter fits only itself. At a call, each stands for
//! what the arguments have in its place.

use std::collections::BTreeMap;

use murphy_formats::mph::{Expr, File, Function, Item, Member, Name};

use super::Checker;
use super::shape::Shape;

/// What is known of each type parameter in one call.
type Inferred<'a> = BTreeMap<&'a str, Shape<'a>>;

/// The generic functions of `file`, by where their names stand.
pub fn generic_functions(file: &File) -> BTreeMap<usize, &Function> {
    let mut functions: Vec<&Function> = Vec::new();
    for item in &file.items {
        if let Item::Function(function) = item {
            functions.push(function);
        } else if let Item::Group(group) = item {
            functions.extend(group.members.iter().filter_map(|member| match member {
                Member::Function(function) => Some(function),
                _ => None,
            }));
        }
    }
    functions.retain(|function| !function.type_params.is_empty());
    functions.into_iter().map(|function| (function.name.at, function)).collect()
}

impl<'a> Checker<'a> {
    /// Whether a type's name is a parameter of the function in which it is written.
    pub(super) fn is_type_parameter(&self, name: &Name) -> bool {
        self.type_parameters(name).iter().any(|param| param.text == name.text)
    }

    /// Those of the function in which `name` is written.
    pub(super) fn type_parameters(&self, name: &Name) -> &'a [Name] {
        match self.generic_functions.range(..=name.at).next_back() {
            Some((_, &function)) if name.at < function.body.end => &function.type_params,
            _ => &[],
        }
    }

    /// Checks the arguments of a call from left to right, and gives the shape of its result.
    pub(super) fn apply(
        &mut self,
        function: &'a Function,
        name: &Name,
        given: &'a [Expr],
    ) -> Shape<'a> {
        self.note(name, Some(function.name.at));
        self.mention(&function.name, name, true);
        let params: Vec<Shape> = self.shapes_of(&function.params);
        let mut inferred = Inferred::new();
        for (argument, param) in given.iter().zip(self.arity(name, Some(params), given.len())) {
            let found: Shape = self.argument(&substitute(&param, &inferred), argument);
            if infer(&param, &found, &mut inferred).is_none() {
                self.error(argument, format!("expected {param}, found {found}"));
            }
        }
        let result = function.result.as_ref().map_or(Shape::Nothing, |it| self.resolve(it));
        substitute(&result, &inferred)
    }
}

fn substitute<'a>(shape: &Shape<'a>, inferred: &Inferred<'a>) -> Shape<'a> {
    match shape {
        Shape::Parameter(name) => inferred.get(name).cloned().unwrap_or(Shape::Unknown),
        Shape::Compound(kind, parts) => kind.of(parts.iter().map(|it| substitute(it, inferred))),
        _ => shape.clone(),
    }
}

/// Learns from what was `found` for `param`. It gives nothing if that contradicts itself.
fn infer<'a>(param: &Shape<'a>, found: &Shape<'a>, inferred: &mut Inferred<'a>) -> Option<()> {
    match (param, found.parts()) {
        (Shape::Parameter(name), _) => {
            let known: &mut Shape = inferred.entry(name).or_insert(Shape::Unknown);
            *known = known.join(found)?;
        }
        (Shape::Compound(_, params), Some((_, parts))) => {
            for (param, part) in params.iter().zip(parts) {
                infer(param, part, inferred)?;
            }
        }
        _ => {}
    }
    Some(())
}
