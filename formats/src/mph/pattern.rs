//! Patterns.

use super::parser::Parser;
use super::tree::Pattern;
use crate::cursor::Parsed;

impl Parser<'_> {
    pub fn pattern(&mut self) -> Parsed<Pattern> {
        self.nested(|this| match this.peek(0) {
            "_" => {
                this.take();
                Ok(Pattern::Any)
            }
            "true" | "false" => Ok(Pattern::Bool(this.take() == "true")),
            "-" => this.negative_pattern(),
            "None" => {
                this.take();
                Ok(Pattern::Option(None))
            }
            "Some" => {
                this.take();
                Ok(Pattern::Option(Some(Box::new(this.sole_argument(Self::pattern)?))))
            }
            "(" => this.parenthesised(Self::pattern, |_, items| Pattern::Tuple(items)),
            _ if this.at_integer() => this.integer().map(Pattern::Int),
            _ if this.at_name() => this.named_pattern(),
            _ => this.expected("a pattern"),
        })
    }

    fn negative_pattern(&mut self) -> Parsed<Pattern> {
        let magnitude = self.following("-", Self::integer)?;
        Ok(Pattern::Int(-magnitude))
    }

    /// A name to bind, or a variant of the enum with that name.
    fn named_pattern(&mut self) -> Parsed<Pattern> {
        let name = self.name()?;
        let Some(variant) = self.maybe("::", Self::name)? else { return Ok(Pattern::Bind(name)) };
        Ok(Pattern::Variant { of: name, variant, items: self.arguments(Self::pattern)? })
    }
}
