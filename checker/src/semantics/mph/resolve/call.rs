//! Calls: of declared functions, of the built-in ones, and of methods.

use murphy_formats::mph::{Expr, Form, Name};
use murphy_formats::text::Span;

use super::names::{Meaning, Namespace, require_arity};
use super::routine::generator_in;
use super::{Resolved, Resolver};
use crate::semantics::mph::code::{CallSite, Code, Iterable};
use crate::semantics::mph::effects::Effects;
use crate::semantics::mph::evaluate::{builtin_function, builtin_method, editing_method};
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::value::{Compound, Value};

impl Resolver<'_> {
    /// `name(arguments)`. A role's function hides a top-level one, which hides a built-in one.
    pub(super) fn call(&mut self, span: Span, name: &Name, arguments: &[Expr]) -> Resolved<Code> {
        if self.environment.is_ensure && name.text == "old" {
            return self.old(span, name, arguments);
        }
        let namespace = match self.own_function(name) {
            Some(own) => own,
            None if self.is_callable(&name.text) => {
                self.require_no_capture(name)?;
                Namespace::Top
            }
            None => return self.builtin(span, &name.text, arguments),
        };
        let Meaning::Function(id) = self.meaning(namespace, name)? else {
            // The parser cannot tell a struct without fields from a call.
            if !arguments.is_empty() {
                return Err(Stop::invalid("the fields of a struct are given by name"));
            }
            return self.structure(span, name, &[]);
        };
        let function = &self.model.functions[id];
        require_arity(name, function.params.len(), arguments.len())?;
        // A role's function needs a node to run on, which an initial value does not have yet.
        let needs_node = if namespace == Namespace::Top { Effects::NONE } else { Effects::READS };
        self.uses(function.routine.effects | needs_node)?;
        let site = self.call_site(arguments)?;
        Ok(Code::value(span, move |run| run.call(id, None, &site)))
    }

    /// A file must not change what the code of another means, by hiding a built-in function from it.
    fn require_no_capture(&self, name: &Name) -> Resolved {
        let text = &name.text;
        let is_built_in = text == "choose" || builtin_function(text).is_some();
        if is_built_in && self.is_from_another_file(Namespace::Top, name) {
            let message = format!("the built-in `{text}` is hidden by another file");
            return Err(Stop::invalid(message).at(name.at));
        }
        Ok(())
    }

    /// The namespace of the current role's functions, if it has one with this name.
    fn own_function(&self, name: &Name) -> Option<Namespace> {
        let namespace = Namespace::Functions(self.environment.role?);
        self.declares(namespace, &name.text).then_some(namespace)
    }

    fn call_site(&mut self, arguments: &[Expr]) -> Resolved<CallSite> {
        let nesting = self.depth.strict_sub(self.environment.depth);
        Ok(CallSite { nesting, arguments: self.expressions(arguments)? })
    }

    pub(super) fn builtin(&mut self, span: Span, name: &str, arguments: &[Expr]) -> Resolved<Code> {
        if name == "choose" {
            self.uses(Effects::CHOOSES)?;
            let (items, is_pure) = self.with_purity(|this| this.iterable(span, name, arguments))?;
            return Ok(Code::value(span, move |run| run.choose_among(&items, is_pure)));
        }
        let Some(function) = builtin_function(name) else {
            return Err(Stop::invalid(format!("there is no function `{name}`")));
        };
        let items = self.iterable(span, name, arguments)?;
        Ok(Code::value(span, move |run| function(run, &items)))
    }

    /// What the built-in function `name` goes through.
    fn iterable(&mut self, span: Span, name: &str, arguments: &[Expr]) -> Resolved<Iterable> {
        if matches!(name, "min_by" | "max_by") && !is_one_loop(arguments) {
            return Err(Stop::invalid(format!("`{name}` takes a generator with one `for`")));
        }
        if let Some((qualifiers, item)) = generator_in(arguments) {
            return self.generator(&qualifiers, item);
        }
        let collection = match (name, arguments) {
            (_, [collection]) => self.expression(collection)?,
            ("set" | "map", []) | ("min" | "max", [_, _]) => {
                self.list(span, Compound::Seq, arguments)?
            }
            _ => {
                let message = format!("`{name}` does not take {} arguments", arguments.len());
                return Err(Stop::invalid(message));
            }
        };
        Ok(Iterable::Collection(collection))
    }

    /// `receiver.name(arguments)`. If the receiver turns out to be a node, this calls a function of
    /// its role, which only a property may do.
    pub(super) fn method(
        &mut self,
        span: Span,
        receiver: &Expr,
        name: &Name,
        arguments: &[Expr],
    ) -> Resolved<Code> {
        let arity = arguments.len();
        if self.role_if_self(receiver).is_some() && self.own_function(name).is_some() {
            return self.call(span, name, arguments);
        }
        if let Some(edit) = editing_method(&name.text, arity) {
            return self.change(span, receiver, edit, arguments.first());
        }
        let builtin = builtin_method(&name.text, arity);
        if builtin.is_none() {
            self.require_observer(name, arity)?;
            self.uses(Effects::READS_OTHERS)?;
        }
        let receiver = self.receiver(receiver)?;
        let site = self.call_site(arguments)?;
        let name = name.text.clone();
        Ok(Code::value(span, move |run| {
            let receiver = run.eval(&receiver)?;
            if let Value::Node(node) = receiver {
                return match run.model.observer(node.role, &name, arity) {
                    Some(id) if run.given.world.is_some() => run.call(id, Some(node), &site),
                    _ => Err(Stop::invalid(format!(
                        "`{name}` cannot be called on this node from here"
                    ))),
                };
            }
            let Some(builtin) = builtin else {
                return Err(Stop::invalid(format!("this value has no method `{name}`")));
            };
            let argument = match site.arguments.first() {
                Some(argument) => run.eval(argument)?,
                None => Value::Unit,
            };
            builtin(run, &receiver, &argument)
        }))
    }

    /// Requires that some role has such a function, which changes nothing. Every role's function of
    /// that name is resolved, so that a cycle through any of them is found.
    fn require_observer(&mut self, name: &Name, arity: usize) -> Resolved {
        let Name { at, text } = name;
        let mut found = false;
        for role in self.model.roles.ids() {
            self.lookup(Namespace::Functions(role), text)?;
            if self.model.observer(role, text, arity).is_some() {
                found = true;
            }
        }
        if !found {
            let message = format!("no method `{text}` fits here and changes nothing");
            return Err(Stop::invalid(message).at(*at));
        }
        Ok(())
    }
}

fn is_one_loop(arguments: &[Expr]) -> bool {
    let [only] = arguments else { return false };
    matches!(&*only.form, Form::Generator { loops, .. } if loops.len() == 1)
}
