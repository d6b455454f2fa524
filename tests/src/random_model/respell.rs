//! Writes a random model again with used files, generic functions and the rarer built-ins.
//!
//! Its behaviour stays the same, which `tests/all/uses/random.rs` checks.

use murphy_formats::mph;

const LIBRARY: &str = "library \"helpers\";
fn larger<T>(first: T, second: T) -> T { max_by(each for each in [first, second]) }
fn has_nothing<T>(all: Set<T>) -> bool { subsets(all).len() == 1 }
fn with<T>(items: Seq<T>, last: T) -> Seq<T> { let more: Seq<T> = [last]; items + more }
";

const REWRITES: [(&str, &str); 5] = [
    ("max(x, v)", "larger(x, v)"),
    ("min(x + 1, 2)", "min_by(each for each in [x + 1, 2])"),
    (" seen.is_empty()", " has_nothing(seen)"),
    ("log.push(seen);", "log = with(log, seen);"),
    ("log.len() < 2", "with(log, 0).len() < 3"),
];

/// A source whose own file uses a library, and then all of `plain`, which uses that library too.
/// So what is appended to the source goes into the file that has the nodes.
pub fn respell(plain: &str) -> String {
    let (header, rest) = plain.split_once('\n').expect("the header has a line of its own");
    let rest: String = REWRITES.iter().fold(rest.into(), |text, (old, new)| text.replace(old, new));
    let body: String = rest.lines().map(|line| rename_argument(line) + "\n").collect();
    let own = format!("{header}\nuse \"lib/helpers.mph\";\nuse \"parts/body.mph\";\n");
    let read = |path: &str| match path {
        "parts/body.mph" => {
            Ok::<_, String>(format!("{header}\nuse \"../lib/helpers.mph\";\n{body}"))
        }
        _ => Ok(LIBRARY.into()),
    };
    mph::gather(&own, read).unwrap_or_else(|error| panic!("{error:?}"))
}

/// Some handlers' argument `v` becomes `to`, and others' takes the name of the field `x`.
fn rename_argument(line: &str) -> String {
    let name: &str = match line.trim_start().split('(').next() {
        Some("on M1" | "on Ask") => "to",
        Some("on M2" | "on Answer") => "x",
        _ => return line.into(),
    };
    let mut renamed = String::new();
    let mut copied: usize = 0;
    for token in mph::tokens(line).expect("it is code") {
        renamed += &line[copied..token.at];
        renamed += match token.text {
            "v" => name,
            "x" if name == "x" && !renamed.ends_with('.') => "self.x",
            other => other,
        };
        copied = token.at + token.text.len();
    }
    renamed
}
