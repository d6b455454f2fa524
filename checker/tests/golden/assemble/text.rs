//! The notation that all evidence shares: lines, words, lists, ranges and named fields.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// The lines of a value, trimmed, without comments or empty ones, and with each `include NAME`
/// replaced by the lines of that file.
pub fn lines(value: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in value.lines() {
        let line = line.split_once('#').map_or(line, |(content, _comment)| content).trim();
        if let Some(name) = line.strip_prefix("include ") {
            let path = format!("tests/golden/long/{name}.txt");
            found.extend(lines(&std::fs::read_to_string(&path).expect(&path)));
        } else if !line.is_empty() {
            found.push(line.into());
        }
    }
    found
}

/// The words of a value, with each `WORD*N` written out N times.
pub fn words(value: &str) -> Vec<String> {
    let mut found = Vec::new();
    for word in lines(value).join(" ").split_whitespace() {
        let (word, times) = word.split_once('*').unwrap_or((word, "1"));
        found.extend(std::iter::repeat_n(word.to_string(), number(times)));
    }
    found
}

pub fn number<T: FromStr>(word: &str) -> T {
    word.trim().parse().unwrap_or_else(|_| panic!("`{word}` is not a number that fits here"))
}

pub fn numbers<T: FromStr>(value: &str) -> Vec<T> {
    words(value).iter().map(|word| number(word)).collect()
}

/// Lists in brackets, such as `[0] [0 1]`.
pub fn lists(value: &str) -> Vec<Vec<u64>> {
    let list = |item: &str| numbers(item.trim().strip_prefix('[').expect("a list begins with `[`"));
    lines(value).join(" ").split_terminator(']').map(list).collect()
}

/// `FIRST..=LAST`, or one number.
pub fn range(text: &str) -> RangeInclusive<u64> {
    let (first, last) = text.split_once("..=").unwrap_or((text, text));
    number(first)..=number(last)
}

/// The values in a line such as `part 0, states 1..=2`, which must have exactly these names.
pub fn fields<'a, const N: usize>(line: &'a str, names: [&str; N]) -> [&'a str; N] {
    let mut rest = line.split(',');
    let values = names.map(|name| {
        let value = rest.next().and_then(|field| field.trim().strip_prefix(name));
        value.unwrap_or_else(|| panic!("`{line}` lacks `{name}`")).trim()
    });
    assert_eq!(rest.next(), None, "`{line}` has a field too many");
    values
}

/// The name and the text in parentheses of a word such as `queue(0,1)` or `clock`.
pub fn call(word: &str) -> (&str, &str) {
    word.strip_suffix(')').and_then(|word| word.split_once('(')).unwrap_or((word, ""))
}

/// The position of a word among some choices, which is how the format numbers them.
pub fn position(word: &str, choices: &[&str]) -> u64 {
    let found = choices.iter().position(|choice| *choice == word);
    found.unwrap_or_else(|| panic!("`{word}` is not one of {choices:?}")) as u64
}

pub fn hexadecimal(digits: &str) -> Vec<u8> {
    let byte = |at: usize| u8::from_str_radix(&digits[at..at + 2], 16).expect(digits);
    (0..digits.len()).step_by(2).map(byte).collect()
}

/// The bytes of `bytes(HEX)`, which stands for something that the notation cannot say.
pub fn escape(word: &str) -> Option<Vec<u8>> {
    let (name, digits) = call(word);
    (name == "bytes").then(|| hexadecimal(digits))
}
