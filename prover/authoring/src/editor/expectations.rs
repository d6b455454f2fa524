//! The names in `// expect` comments, which must follow a renaming too.
//!
//! This reads as much of an expectation as there is, and leaves its errors to `murphy test`'s reader.

use murphy_formats::mph::{self, Expr, Name, Token};

use super::document::Document;
use super::outline::Kind;
use crate::expectation::passages;

/// What a file's expectations name, with offsets in its repaired text.
#[derive(Default)]
pub struct Mentions {
    pub names: Vec<(Kind, Name)>,
    /// The values of overrides.
    pub values: Vec<Expr>,
}

pub fn mentions(document: &Document) -> Mentions {
    let mut mentions = Mentions::default();
    let text: &str = mph::files(&document.repair.legible)[0].text;
    for (at, passage) in passages(text) {
        let start: usize = document.repair.to_repaired(at);
        let tokens: Vec<Token> = mph::tokens(&passage).unwrap_or_default();
        let name = |token: &Token| Name { at: start + token.at, text: token.text.into() };
        let mut rest: &[Token] = &tokens;
        let mut has_settings: bool = tokens.get(1).is_some_and(|second| second.text == "with");
        if has_settings {
            rest = &tokens[2..];
        }
        while has_settings && let Some(end) = end_of_setting(rest) {
            let setting: &[Token] = &rest[..end];
            match setting {
                [constant, Token { text: "=", .. }, ..] => {
                    mentions.names.push((Kind::Constant, name(constant)));
                }
                [Token { text: "property", .. }, property] => {
                    mentions.names.push((Kind::Property, name(property)));
                }
                _ => {}
            }
            if let Some(equals) = setting.iter().find(|token| token.text == "=") {
                let value: &str = &passage[equals.end()..rest[end].at];
                mentions.values.extend(mph::parse_expression_at(value, start + equals.end()));
            }
            has_settings = rest[end].text == ",";
            rest = &rest[end + 1..];
        }
        let is_before_names =
            |token: &&Token| !matches!(token.text, "unreachable" | "violated" | "violating");
        // A `,` or an `and` stands between two names.
        let culprits = rest.iter().skip_while(is_before_names).skip(1).step_by(2);
        mentions.names.extend(culprits.map(|token| (Kind::Property, name(token))));
    }
    mentions
}

/// The position of the token that ends the first setting.
fn end_of_setting(tokens: &[Token]) -> Option<usize> {
    let mut open: usize = 0;
    tokens.iter().position(|token| {
        match token.text {
            "(" | "[" | "{" => open += 1,
            ")" | "]" | "}" => open = open.saturating_sub(1),
            _ => {}
        }
        matches!((token.text, open), ("", _) | ("," | ":", 0))
    })
}
