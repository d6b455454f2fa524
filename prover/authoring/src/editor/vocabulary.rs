//! The language's own words. Where it can, this asks the parser, so that the two cannot drift apart.

use murphy_formats::mph;

pub const HEADERS: [&str; 3] = ["protocol", "strands", "library"];
pub const STATEMENTS: [&str; 11] = [
    "let",
    "for",
    "return",
    "assert",
    "assume",
    "send",
    "emit",
    "arm",
    "cancel",
    "crashpoint",
    "else",
];
/// The words that begin an expression anywhere.
pub const VALUES: [&str; 6] = ["if", "match", "true", "false", "Some", "None"];
/// The words that go on after an expression, or after the head of a declaration.
pub const CONNECTIVES: [&str; 9] =
    ["in", "is", "for", "if", "else", "to", "after", "when", "repeat"];
/// What a node can handle beside messages.
pub const EVENTS: [&str; 3] = ["start", "restart", "crash"];
pub const TYPES: [&str; 9] = ["bool", "int", "node", "Int", "UInt", "Option", "Seq", "Set", "Map"];

/// The words and symbols that a syntax error with this `message` asks for.
pub fn asked_for(message: &str) -> Vec<&str> {
    let wanted: &str = message.split(", found ").next().unwrap_or_default();
    wanted.split('`').skip(1).step_by(2).collect()
}

/// The keywords that the parser asks for after `beginning`.
pub fn keywords_after(beginning: &str) -> Vec<String> {
    let Err(error) = mph::parse_file(&format!("{beginning} 0")) else { return Vec::new() };
    if error.at <= beginning.len() {
        return Vec::new();
    }
    asked_for(&error.message).into_iter().filter(|it| is_word(it)).map(String::from).collect()
}

/// What a file with this `header` begins with.
pub fn opening(header: &str) -> String {
    format!("{header} \"\";")
}

/// The keywords that begin a member of some kind of group.
pub fn member_keywords() -> Vec<String> {
    ["protocol \"\"; node N {", "strands \"\"; strand S {"].map(keywords_after).concat()
}

/// Whether `word` is special anywhere in the grammar.
pub fn is_keyword(word: &str) -> bool {
    let declarations = HEADERS.iter().flat_map(|header| keywords_after(&opening(header)));
    let mut asked = declarations.chain(member_keywords());
    asked.any(|keyword| keyword == word)
        || [&HEADERS[..], &CONNECTIVES, &EVENTS, &["unlimited"]].concat().contains(&word)
        || (is_word(word) && !is_name(word))
}

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether `text` is a name or a keyword.
pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_word_character)
}

/// Whether the parser takes `text` for a name.
pub fn is_name(text: &str) -> bool {
    is_word(text) && mph::parse_file(&format!("library \"\"; message {text};")).is_ok()
}

/// What a built-in function, method or value does.
pub fn description(name: &str) -> Option<&'static str> {
    Some(match name {
        "all" => "Whether every item is true.",
        "any" => "Whether some item is true.",
        "count" => "The number of true items.",
        "sum" => "The total of the items.",
        "min" => "The least item, or the lesser of two values.",
        "max" => "The greatest item, or the greater of two values.",
        "min_by" => "The first item with the least key.",
        "max_by" => "The first item with the greatest key.",
        "subsets" => "The set of all sets of the items.",
        "seq" => "A sequence of the items.",
        "set" => "A set of the items.",
        "map" => "A map of the pairs. The last for a key wins.",
        "choose" => "Any one item. Every choice is explored.",
        "old" => "The value before the event.",
        "len" => "The number of items.",
        "is_empty" => "Whether there is no item.",
        "first" => "The first item. It fails if there is none.",
        "last" => "The last item. It fails if there is none.",
        "get" => "Some of the item at an index or key, or None.",
        "keys" => "The set of the keys.",
        "values" => "The sequence of the values.",
        "is_subset" => "Whether all its items are in the other set.",
        "unwrap" => "The item. It fails on None.",
        "unwrap_or" => "The item, or the argument for None.",
        "push" => "Appends an item.",
        "truncate" => "Keeps at most this many items.",
        "insert" => "Adds an item.",
        "remove" => "Removes an item, a key or an index.",
        "clear" => "Removes every item.",
        "self" => "The node or strand that runs this code.",
        "sender" => "The node that sent or emitted the message.",
        "others" => "The others in the role of this one.",
        "now" => "The clock.",
        "index" => "The position in its role.",
        "up" => "Whether the node is running.",
        _ => return None,
    })
}
