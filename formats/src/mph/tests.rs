use super::*;

#[test]
fn the_corpus_parses() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "mph") {
            let source = std::fs::read_to_string(&path).unwrap();
            parse(&source).unwrap_or_else(|error| panic!("{path:?}:{}", error.locate(&source)));
        }
    }
}
