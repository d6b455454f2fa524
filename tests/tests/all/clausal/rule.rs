//! The kernel: differential tests, forgeries, and how files are read.

use murphy::encode;
use murphy::report::export;
use murphy_checker::claims::formula;
use murphy_checker::claims::{self, scope::Topic};
use murphy_checker::rules::lrat;
use murphy_checker::{Error, Limits};
use murphy_formats::container::SectionKind;
use murphy_formats::dimacs::{self, Scanner};
use murphy_formats::lrat::Dialect;
use murphy_formats::manifest::{Answer, Claim, Digest, Question, SEMANTICS};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::random::{self, Live, Step};
use super::{PROOF, SQUARE};

fn check(cnf: impl AsRef<[u8]>, proof: impl AsRef<[u8]>) -> Result<(), Error> {
    formula::check_files(cnf.as_ref(), proof.as_ref(), &Limits::default())
}

#[track_caller]
fn rejected<T: std::fmt::Debug>(result: Result<T, Error>, text: &str) {
    assert!(matches!(&result, Err(Error::Rejected(reason)) if reason.contains(text)), "{result:?}");
}

/// What the plain checker says of a proof, as the start of a reason. Brute force checks each step.
fn plain_verdict(formula: &Live, steps: &[Step], dialect: Dialect) -> Result<(), String> {
    let mut live = formula.clone();
    let mut satisfiable = random::is_satisfiable(&live);
    for (step, number) in steps.iter().zip(1..) {
        if !random::apply(&mut live, step, dialect) {
            return Err(format!("step {number} ("));
        }
        let before = std::mem::replace(&mut satisfiable, random::is_satisfiable(&live));
        assert!(!before || satisfiable, "{step:?} loses every model");
    }
    if random::refutes(steps) { Ok(()) } else { Err("never derives the empty clause".into()) }
}

#[track_caller]
fn agrees(result: Result<(), Error>, plain: &Result<(), String>) {
    match plain {
        Ok(()) => assert_eq!(result, Ok(())),
        Err(reason) => rejected(result, reason),
    }
}

fn compare_with_plain_checker(dialect: Dialect, other: Dialect, formulas: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(6);
    let (mut refutations, mut forgeries, mut with_candidates, mut only_here) = (0, 0, 0, 0);
    for _ in 0..formulas {
        let formula = random::formula(&mut random);
        let (clauses, honest) =
            (random::flat(&formula), random::proof(&mut random, &formula, dialect));
        let cnf = encode::dimacs(random::VARIABLES as usize, &clauses);
        let has_candidate = |step: &&Step| matches!(step, Step::Add(.., hints) if hints.iter().any(|&hint| hint < 0));
        with_candidates += honest.iter().filter(has_candidate).count();
        for round in 0..12 {
            let mut steps = honest.clone();
            if round > 0 && !steps.is_empty() {
                random::forge(&mut random, &mut steps);
            }
            let end = (1..steps.len()).find(|&end| random::refutes(&steps[..end]));
            steps.truncate(end.unwrap_or(steps.len()));
            let binary = random::binary(&steps);
            let [here, there] = [dialect, other].map(|dialect| {
                let plain = plain_verdict(&formula, &steps, dialect);
                agrees(lrat::refute_in(dialect, &clauses, &binary, &Limits::default()), &plain);
                plain
            });
            // A file names no dialect, so it is a refutation if it is one in either.
            let text = export::lrat(formula.len() as u64, &binary).unwrap();
            for result in [check(&cnf, &binary), check(&cnf, text)] {
                if matches!(&result, Err(Error::Unreadable(why)) if why.contains("is LSR")) {
                    assert!(here.is_err() && there.is_err() && random::seems_to_substitute(&steps));
                    continue;
                }
                agrees(result.clone(), &there.clone().or(here.clone()));
                agrees(result, &here.clone().or(there.clone()));
            }
            forgeries += usize::from(here.as_ref().is_err_and(|reason| reason.starts_with("step")));
            refutations += usize::from(here.is_ok());
            only_here += usize::from(here.is_ok() && there.is_err());
        }
    }
    let counts = [refutations, forgeries, with_candidates];
    assert!(counts.iter().all(|&count| count > 200) && only_here > 0, "{counts:?} {only_here}");
}

#[test]
fn the_kernel_agrees_with_a_plain_checker_and_with_brute_force() {
    compare_with_plain_checker(Dialect::Lrat, Dialect::Lpr, 300);
}

#[test]
fn it_does_so_on_proofs_with_witnesses() {
    compare_with_plain_checker(Dialect::Lpr, Dialect::Lrat, 200);
}

#[test]
fn a_number_is_read_the_same_wherever_it_stands() {
    let mut random = ChaCha8Rng::seed_from_u64(8);
    let mut numbers = 0;
    for (binary, bytes) in
        [(false, &b"00123456789999-/:c\n\xb5"[..]), (true, b"\0\x01\x02\x7f\x80\x81\xff")]
    {
        for _ in 0..5_000 {
            let length = random.random_range(1..=9);
            let mut word: Vec<u8> =
                (0..length).map(|_| *bytes.choose(&mut random).unwrap()).collect();
            word.push(if binary { 2 } else { b' ' });
            // A scanner that has read nothing yet takes the slow way, and then has a full window.
            let before: &[u8] = if binary { b"\x02" } else { b"1 " };
            let file = [before, &word, &before.repeat(20)].concat();
            let mut quick = Scanner::new(&file[..], binary).unwrap();
            quick.number().unwrap();
            let file = [if binary { &b""[..] } else { b" " }, &file[before.len()..]].concat();
            let mut slow = Scanner::new(&file[..], binary).unwrap();
            let read = quick.number();
            assert_eq!(read, slow.number(), "{word:?}");
            if read.is_ok() {
                assert_eq!(quick.peek(), slow.peek(), "{word:?}");
                numbers += 1;
            }
        }
    }
    assert!(numbers > 4_000, "{numbers}");
}

#[test]
fn a_rejection_names_the_step_and_the_reason() {
    for (proof, reason) in [
        ("c\n\n5 1 0 1 0", "step 1 (clause 5) of the proof, line 3: the hints reach no conflict"),
        ("5 0 1 0", "hint 1 is not unit"),
        ("4 d 2 0\n5 1 0 1 2 0", "step 2 (clause 5) of the proof, line 2: hint 2 is deleted"),
        ("5 1 0 5 0", "hint 5 is deleted or was never added"),
        ("4 1 0 1 2 0", "still in use"),
        ("0 1 0 1 2 0", "the id is 0"),
        ("-5 1 0 1 2 0", "id is negative"),
        ("4 d -1 0", "a deleted id is negative"),
        ("5 3 0 0\n6 -3 0 0", "RAT candidate 5"),
        ("5 1 0 1 2", "the file ends"),
        ("5 1 0 1 2 -0", "`-0` or"),
        ("5 1 0 1x 0", "`1x` is not a number"),
        ("5 2147483648 0 0", "a literal overflows"),
        ("18446744073709551621 1 0 1 2 0", "overflows 64 bits"),
        ("a\x0a\x02\x00\x02\x04\x00x", "step 2 of the proof: a binary step must begin"),
    ] {
        rejected(check(SQUARE, proof), reason);
    }
}

#[test]
fn a_formula_that_disagrees_with_its_header_is_refused_by_name() {
    for (cnf, reason) in [
        ("", "expected the header"),
        ("1 0\n", "expected the header"),
        ("p dnf 1 1\n1 0\n", "expected the header"),
        ("p cnf 1 2\n1 0\n", "the header says 2 clauses, but there are 1"),
        ("p cnf 1 1\n1 0\n0\n", "the header says 1 clauses, but there are 2"),
        ("p cnf 1 1\n\n-2 0\n", "line 3: variable 2 exceeds the header's 1"),
        ("p cnf 1 1\n-2147483648 0\n", "a literal overflows"),
        ("p cnf 2147483648 0\n", "variables overflows"),
        ("p cnf -1 0\n", "variables is negative"),
        ("p cnf 1 18446744073709551615\n", "but there are 0"),
        ("p cnf 1 1\n1", "the file ends"),
        ("p cnf 1 1\n1 0\n%\n0\n-1 0\n", "goes on after `%`"),
        ("p cnf 1 1\n1 0\np cnf 1 1\n", "`p` is not a number"),
    ] {
        rejected(check(cnf, PROOF), reason);
        rejected(formula::hash(cnf.as_bytes()), reason);
    }
}

#[test]
fn layout_and_comments_change_nothing_wherever_a_buffer_ends() {
    let expected = formula::hash(SQUARE.as_bytes()).unwrap();
    for length in (65_490..65_540).chain([0, 300_000]) {
        let comment =
            format!("c{}\r\n", "1 0 é".chars().cycle().take(length * 5 / 6).collect::<String>());
        let padding = " ".repeat(length % 6);
        let cnf = format!(
            "\u{feff}{comment}{padding}p\tcnf  2 4 \r\n1 2 0 1\r\nc within\r\n-2\t0 c after\n-1 2 0 -1 -2 0\n%\n0\n\n"
        );
        assert_eq!(formula::hash(cnf.as_bytes()), Ok(expected));
        let proof = format!("{comment}{padding}5\t1 1 0\r\n1 2 0 5 d 1 2 0\nc\n6 0 5 3 4 0");
        assert_eq!(check(cnf, proof), Ok(()));
    }
}

#[test]
fn ids_and_variables_may_be_as_great_as_their_types() {
    let cnf = SQUARE.replace("2 4", "X 4").replace('2', "X").replace('X', "2147483647");
    let id = u64::MAX;
    let proof = format!("9 2147483646 -1 0 0\n{id} 1 0 1 2 0\n7 0 {id} 3 4 0\n");
    assert_eq!(check(cnf, proof), Ok(()));
}

#[test]
fn work_is_limited_and_rat_steps_visit_only_their_candidates() {
    let mut proof: String = (10..50_000)
        .map(|id| format!("{id} {id} 1 0 0\n{} -{id} -1 0 -{id} 0\n", id + 50_000))
        .collect();
    proof += PROOF;
    let mut limits = Limits::default();
    limits.work = 200_000;
    assert_eq!(formula::check_files(SQUARE.as_bytes(), proof.as_bytes(), &limits), Ok(()));
    limits.work = 50_000;
    let limited = formula::check_files(SQUARE.as_bytes(), proof.as_bytes(), &limits);
    assert!(matches!(limited, Err(Error::Limit(_))), "{limited:?}");
}

#[test]
fn forged_certificates_are_rejected() {
    use Answer::{Satisfiable, Unsatisfiable};
    use SectionKind::{Assignment, Cnf, Lrat};
    let verify = |cnf: &[u8], answer, sections: &[(SectionKind, &[u8])]| {
        let claim =
            Claim { semantics: SEMANTICS, question: Question::Formula(Digest::of(cnf)), answer };
        claims::verify(&claim, sections, &Limits::default())
    };
    let square = dimacs::encode(SQUARE.as_bytes()).unwrap();
    assert_eq!(square, b"\x04\x08\x02\x04\0\x02\x05\0\x03\x04\0\x03\x05\0");
    let proof: &[u8] = b"a\x0a\x02\0\x02\x04\0a\x0c\0\x0a\x06\x08\0";
    let refute =
        |cnf: &[u8], proof: &[u8]| verify(cnf, Unsatisfiable, &[(Cnf, cnf), (Lrat, proof)]);
    let scope = refute(&square, proof).unwrap();
    assert_eq!(scope.items(Topic::Variables), ["2"]);
    assert_eq!(scope.items(Topic::Clauses), ["4"]);
    rejected(refute(&square, &[proof, b"d\x02\0"].concat()), "goes on after the empty clause");
    rejected(refute(&square, &[b"a\x8a\0", &proof[2..]].concat()), "padded");
    rejected(refute(&square, &[b"a\x0a\x02\x01", &proof[4..]].concat()), "-0");
    rejected(refute(&square, PROOF.as_bytes()), "must begin with");
    rejected(refute(&[b"\x84\0", &square[1..]].concat(), proof), "padded");
    rejected(refute(&[&square[..], b"%0"].concat(), proof), "the formula");
    rejected(refute(SQUARE.as_bytes(), proof), "the formula");
    (0..proof.len()).for_each(|end| rejected(refute(&square, &proof[..end]), "proof"));

    let cnf = dimacs::encode("p cnf 9 2\n7 0\n-3 -7 0\n".as_bytes()).unwrap();
    let satisfy = |bits: &[u8]| verify(&cnf, Satisfiable, &[(Cnf, &cnf), (Assignment, bits)]);
    satisfy(&[1]).unwrap();
    rejected(satisfy(&[0]), "falsifies clause 1");
    rejected(satisfy(&[3]), "falsifies clause 2");
    rejected(satisfy(&[5]), "exactly one bit");
    rejected(satisfy(&[1, 0]), "exactly one bit");
    rejected(verify(&cnf, Unsatisfiable, &[(Cnf, &square), (Lrat, proof)]), "not the one");
    rejected(verify(&cnf, Unsatisfiable, &[(Cnf, &cnf), (Assignment, &[1])]), "cannot give");
    for answer in [Satisfiable, Answer::Safe] {
        rejected(verify(&square, answer, &[(Cnf, &square), (Lrat, proof)]), "cannot give");
    }
    let sections = [(Cnf, &square[..]), (Lrat, proof), (Lrat, proof)];
    rejected(verify(&square, Unsatisfiable, &sections), "two sections");
    rejected(verify(&square, Unsatisfiable, &sections[..1]), "two sections");
}
