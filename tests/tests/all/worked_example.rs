//! The specification's worked example shows a real certificate, about the model that it shows.

use murphy_checker::{Limits, verify};

use crate::support::repository;

/// The text of the page's first fenced block in `language`.
pub fn block<'a>(page: &'a str, language: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// The bytes of a hexadecimal listing, in which `#` begins a comment.
pub fn bytes_of(listing: &str) -> Vec<u8> {
    let code = listing.lines().map(|line| line.split('#').next().unwrap());
    let digits: String = code.flat_map(str::split_whitespace).collect();
    let byte = |at: usize| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

#[test]
fn the_bytes_prove_the_model_safe() {
    let path = repository("docs/specification/worked-example.md");
    let page = std::fs::read_to_string(path).unwrap();
    let certificate = bytes_of(block(&page, "hex"));

    let verdicts = verify(&certificate, &Limits::default()).unwrap();
    assert_eq!(verdicts[0].word(), "safe");
    assert!(page.contains(verdicts[0].claim()), "the page gives another claim id");
    assert!(page.contains(&format!("has {} bytes", certificate.len())));

    let source = block(&page, "rust").as_bytes();
    let holds_source = certificate.windows(source.len()).any(|window| window == source);
    assert!(holds_source, "the certificate is about another model than the page shows");
}
