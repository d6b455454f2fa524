//! The forms of circuits, mappings, traces and invariants, well made and not.

use murphy::Error;
use murphy::circuit::{self, Circuit, Status};

use super::{import, options};

/// The latch copies the input, and is bad.
const DELAY: &str = "aag 2 1 1 0 0 1\n2\n4 2\n4\n";
/// Two latches swap their values, and the first is bad.
const SWAP: &str = "aag 2 0 2 0 0 1\n2 4\n4 2\n2\n";

fn claim(aiger: impl AsRef<[u8]>) -> String {
    circuit::check(&Circuit::parse(aiger).unwrap(), 1, &options()).unwrap().claim()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    assert!(
        matches!(&result, Err(Error::Invalid(why)) if why.contains(words)),
        "{words}: {result:?}"
    );
}

#[test]
fn spelling_numbering_and_names_do_not_change_a_claim() {
    let plain: &str = "aag 4 1 1 0 2 1\n2\n4 9\n8\n6 4 2\n8 7 3\n";
    let same: [&[u8]; 6] = [
        b"aig 4 1 1 0 2 1\n9\n8\n\x02\x02\x01\x04",
        b"aig 4 1 1 0 2 1 0 0 0\n9 0\n8\n\x02\x02\x01\x04i0 go\nb0 oops\ncn\0\0\xff",
        b"\xef\xbb\xbfaag 4 1 1 0 2 1\r\n2\r\n4 9\r\n8\r\n6 4 2\r\n8 7 3\r\nc\r\n",
        b"\naag  4 1 1 0 2 1 \n2\n\n4\t9 0\n8\n6 2 4\n8 7 3",
        b"aag 4 1 1 0 2 1\n2\n4 9\n8\n8 7 3\n6 4 2\nl0 caf\xe9\n",
        b"aag 40 1 1 0 2 1\n80\n6 3\n2\n2 81 11\n10 6 80\n",
    ];
    for aiger in same {
        assert_eq!(claim(aiger), claim(plain), "{}", aiger.escape_ascii());
    }
    assert_ne!(claim(plain.replace("4 9", "4 9 4")), claim(plain));
}

#[test]
fn a_malformed_circuit_is_refused_by_name() {
    let cases: [(&[u8], &str); 24] = [
        (b"", "not AIGER"),
        (b"a\0a\0g\0 \0", "UTF-16"),
        (b"aag 1 1 0 0\n2\n", "five numbers"),
        (b"aag 1 1 0 0 0\r2\r", "carriage return"),
        (b"aig 1 1 0 1 0\r\n2\r\n", "copied as text"),
        (b"aag 1 1 0 0 0 0 0 1\n2\n1\n2\n", "liveness"),
        (b"aag 1 1 0 0 0 0 0 0 1\n2\n2\n", "liveness"),
        (b"aag 99999999999999999999999 0 0 0 0\n", "count of variables is over the limit"),
        (b"aig 90000000 90000000 0 0 0\n", "count of inputs is over the limit"),
        (b"aag 1 0 0 4000000000 0\n", "count of outputs is over the limit"),
        (b"aig 90000000 0 0 0 90000000\n", "too short for 0 latches and 90000000 gates"),
        (b"aig 3 1 0 0 0\n", "M is 3, but"),
        (b"aag 1 2 0 0 0\n2\n4\n", "M is 1, but"),
        (b"aag 2 2 0 0 0\n2\n", "ends where an input"),
        (b"aag 2 1 0 1 1\n2\n4 2 2\n", "line 3: the body disagrees with the header"),
        (b"aag 2 1 0 0 0\n2\n4 2 2\n", "line 3: the body disagrees with the header"),
        (b"aag 1 1 0 0 0\n2\nl0 absent\n", "names nothing that the header counts"),
        (b"aag 1 1 0 1 0\n2\n4\n", "line 3: the literal 4 is beyond"),
        (b"aag 2 1 0 1 0\n2\n4\n", "4 is used, but never defined"),
        (b"aag 2 2 0 0 0\n2\n2\n", "line 3: 2 is defined twice"),
        (b"aag 1 1 0 0 0\n3\n", "negated or constant"),
        (b"aag 2 0 0 0 2\n2 4 1\n4 3 1\n", "cycle: the gate 2"),
        (b"aig 1 0 0 0 1\n\0\0", "cycle: the gate 2"),
        (b"aig 2 0 0 0 2\n\x01\0\x05\0", "below 0"),
    ];
    for (aiger, words) in cases {
        assert_refused(Circuit::parse(aiger), words);
    }
}

#[test]
fn a_long_chain_of_gates_in_reverse_needs_no_deep_stack() {
    const GATES: usize = 100_000;
    let gates = (1..=GATES).rev().map(|gate| format!("{} {} 2\n", 2 * gate + 2, 2 * gate));
    let aiger = format!("aag {} 1 0 0 {GATES}\n2\n{}", GATES + 1, String::from_iter(gates));
    assert_eq!(Circuit::parse(aiger).unwrap().gates(), GATES);
}

#[test]
fn a_mapping_comes_from_a_comment_or_else_from_symbols_or_else_from_positions() {
    // The model's first latch is stuck at 0 and bad, and its second is stuck at 1.
    let model: &str = "aag 9 0 2 0 0 1\n18 18\n6 6 1\n18\n";
    let crossed: &str = "aag 2 0 2 0 0 1\n2 2 1\n4 4\n4\n";
    let status = |notes: &str| import(model, &format!("{crossed}{notes}")).map(|it| it.status());
    assert_eq!(status(""), Ok(Status::Rejected));
    assert_eq!(status("l0 = 6\nl1 =18 stuck\n"), Ok(Status::Safe));
    assert_eq!(status("l0 = 18\nl1 = 6\nc\nMAPPING 1\r\n4 18\r\n"), Ok(Status::Safe));
    assert_eq!(status("l0 = 6\nl1 = 18\nc\nMAPPING 0\n"), Ok(Status::Rejected));
    assert_refused(status("l0 = 8\n"), "the literal 8, which the model lacks");
    assert_refused(status("c\nMAPPING 1\n6 6\n"), "the literal 6, which the witness lacks");
    assert_refused(status("c\nMAPPING 2\n4 18\n"), "promises 2 pairs, but has 1");
}

#[test]
fn a_latch_may_be_mapped_to_a_gate_that_follows_it() {
    // The model's latch begins with either value and then stays 1. It is bad if it is 0 later on.
    let model: &str = "aag 3 0 2 0 1 1\n2 1 2\n4 1\n6\n6 4 3\n";
    // The witness has only the second latch. An input supplies the first value of the other.
    let witness: &str = "aag 4 1 1 0 2 1\n2\n4 1\n8\n6 5 2\n8 6 4\nc\nMAPPING 2\n4 4\n7 2\n";
    let report = import(model, witness).unwrap();
    assert_eq!((report.status(), report.warnings()), (Status::Safe, &[][..]));
}

#[test]
fn a_mapping_cannot_take_states_away_from_the_model() {
    let to_a_constant: &str = "aag 1 0 0 0 1\n2 0 0\nc\nMAPPING 1\n2 4\n";
    let failure = import(DELAY, to_a_constant).unwrap().failure().unwrap().to_string();
    assert!(failure.contains("`transition`") && failure.contains("is mapped"), "{failure}");

    let bad_if_they_differ: &str = "aag 3 2 0 0 1 1\n2\n4\n6\n6 4 3\n";
    let to_one_input: &str = "aag 1 1 0 0 0\n2\nc\nMAPPING 2\n2 2\n2 4\n";
    assert_eq!(import(bad_if_they_differ, to_one_input).unwrap().status(), Status::Rejected);
}

#[test]
fn a_pass_that_tests_nothing_or_needs_less_than_its_mapping_says_so() {
    let warning = |model: &str, witness: &str| {
        let report = import(model, witness).unwrap();
        assert_eq!(report.status(), Status::Safe);
        report.warnings().join("\n")
    };
    let empty: &str = "aag 0 0 0 0 0\n";
    assert!(warning(empty, empty).contains("nothing was tested"));
    assert!(warning("aag 0 0 0 0 0 1 1\n1\n0\n", empty).contains("no first state"));
    let idle_pair: &str = "aag 2 0 2 0 0 2\n2 4\n4 2\n2\n4\nc\nMAPPING 3\n2 2\n4 4\n1 2\n";
    assert!(warning(SWAP, idle_pair).contains("does without part of the mapping"));
}

#[test]
fn traces_are_read_in_each_of_their_forms() {
    let length = |model: &str, trace: &str| {
        import(model, trace).map(|report| report.counterexample().map(circuit::Trace::length))
    };
    let forms = [
        "1\nb0\n0\n1\n0\n.\n",
        "\u{feff}c found\r\n1\r\nb0\r\nx\r\n1\r\n\r\nx\r\n.",
        "u0\n2\nb0\n.\n1\nb0\n0\n0\n1\n1\n.\n1\nb0\n0\n1\n1\n1\n.\n",
        "0\n1\n0# DONE\n",
    ];
    for trace in forms {
        assert_eq!(length(DELAY, trace), Ok(Some(1)), "{trace}");
    }
    assert_eq!(length(DELAY, "1\nb0\n0\nx\nx\n.\n"), Ok(None));
    // Without inputs, the lines of inputs are blank. An `x` takes the value of a reset function.
    assert_eq!(length("aag 1 0 1 1 0\n2 1\n2\n", "1\nb0\n0\n\n\n.\n"), Ok(Some(1)));
    assert_eq!(length("aag 3 1 2 1 0\n2\n4 4 6\n6 6 2\n4\n", "1\nb0\nxx\n1\n.\n"), Ok(Some(0)));
    // Each property that is named must be reached.
    let two: &str = "aag 2 1 1 0 0 2\n2\n4 2\n4\n2\n";
    assert_eq!(length(two, "1\nb1b0\n0\n1\n0\n.\n"), Ok(Some(1)));
    assert_eq!(length(two, "1\nb0 b1\n0\n1\n.\n"), Ok(None));

    let refusals = [
        ("", "empty"),
        ("0\nb0\n.\n", "without evidence"),
        ("1\nj0\n0\n1\n.\n", "liveness"),
        ("1\nb1\n0\n1\n.\n", "line 2: the model has no property b1"),
        ("1\nb0\n00\n1\n.\n", "line 3: expected `0`, `1` or `x` for each latch"),
        ("1\nb0\n0\n2\n.\n", "line 4: expected `0`, `1` or `x` for each input"),
        ("1\nb0\n0\n.\n", "a line of inputs"),
        ("1\nb0\n0\n1\n0\n", "cut short"),
        ("p cnf 1 1\n", "line 1: expected"),
    ];
    for (trace, words) in refusals {
        assert_refused(length(DELAY, trace), words);
    }
}

#[test]
fn an_invariant_becomes_a_witness_circuit() {
    let pla = |rows: &str| format!("# From ABC\n.i 2\n.o 1\n.ilb a b\n.ob inv\n{rows}.e\n");
    assert_eq!(import(SWAP, &pla("-1 1\n")).unwrap().status(), Status::Safe);
    let obligation = |rows| import(SWAP, &pla(rows)).unwrap().failure().unwrap().to_string();
    assert!(obligation("").contains("`inductive`") && obligation("00 1\n").contains("`base`"));
    assert_refused(import(SWAP, &pla("1 1\n")), "line 6: expected 2");
    assert_refused(import(SWAP, ".i 1\n1 1\n.e\n"), "pdr -d -e");
    assert_refused(import(SWAP, ".i 2\n-1 1\n"), "cut short");
}
