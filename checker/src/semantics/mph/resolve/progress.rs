//! Progress properties, whose instances are listed as the model loads.

use murphy_formats::mph::{self as syntax, Expr, Form, Pattern};

use super::define::qualifiers_of_action;
use super::names::require_distinct;
use super::routine::Environment;
use super::{Resolved, Resolver, require_few};
use crate::semantics::mph::evaluate::{Execution, Given};
use crate::semantics::mph::progress::Progress;
use crate::semantics::mph::stop::Stop;
use crate::semantics::mph::value::Value;

impl Resolver<'_> {
    pub(super) fn progress(&mut self, written: &syntax::Progress) -> Resolved {
        let names = || written.ranges.iter().map(|range| &range.name);
        require_distinct(names(), "parameters")?;
        let instances = self.instances(written)?;
        let params: Vec<Pattern> = names().cloned().map(Pattern::Bind).collect();
        let mut resolve = |condition| self.routine(Environment::property(), &params, condition);
        let trigger = written.trigger.as_ref().map(&mut resolve).transpose()?;
        let goal = resolve(&written.goal)?;
        self.model.progress.push(Progress {
            name: written.name.text.clone(),
            kind: written.kind,
            timely: written.timely,
            instances,
            trigger,
            goal,
        });
        Ok(())
    }

    /// The lists of arguments. The ranges are nested loops, as an action's are, but constant.
    fn instances(&mut self, written: &syntax::Progress) -> Resolved<Vec<Vec<Value>>> {
        let ranges = qualifiers_of_action(&written.ranges, None);
        let at = written.name.at;
        let no_body = Expr { at, end: at, form: Box::new(Form::Bool(true)) };
        let routine = self.qualified_routine(Environment::constant(), &[], &ranges, &no_body)?;
        let mut run = Execution::new(&self.model, &[], Given::default());
        let mut found = Vec::new();
        run.open(&routine)?;
        run.expand(&routine, 0, &mut found)?;
        require_few(found.len(), "instances of one property")?;
        self.require_small_constants()?;
        let arguments = found.into_iter().map(|expansion| match expansion.failure {
            Some(failure) => Err(Stop::from(failure)),
            None => Ok(expansion.values),
        });
        arguments.collect()
    }
}
