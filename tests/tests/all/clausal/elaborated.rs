//! FRAT and DPR, whose hints the prover finds, and LPR from import to export.

use murphy::encode;
use murphy::formula::{self, Format, Formula, Options, Status};
use murphy::report::export;
use murphy_formats::container::{Container, SectionKind};
use murphy_formats::lrat::Dialect;
use murphy_formats::varint;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::random::{self, Live, Step};
use super::{SQUARE, files, import, with_cases};

/// A FRAT proof as it is being written, in text and in binary.
#[derive(Default)]
struct Frat {
    text: String,
    binary: Vec<u8>,
}

impl Frat {
    fn put(&mut self, letter: char, ids: &[u64], signed: impl IntoIterator<Item = i64>) {
        self.text += &format!("{letter} ");
        self.binary.push(letter as u8);
        for &id in ids {
            self.text += &format!("{id} ");
            varint::put(&mut self.binary, id);
        }
        for number in signed {
            self.text += &format!("{number} ");
            varint::put(&mut self.binary, 2 * number.unsigned_abs() + u64::from(number < 0));
        }
        self.text += "0\n";
        self.binary.push(0);
    }

    /// The steps, with their hints shuffled and thinned, and with every id moved now and then.
    fn of(formula: &Live, steps: &[Step], random: &mut ChaCha8Rng) -> Self {
        let wide =
            |clause: &[i32]| clause.iter().map(|&literal| i64::from(literal)).collect::<Vec<_>>();
        let mut frat = Self::default();
        let mut live = formula.clone();
        for (&id, clause) in formula.iter().rev() {
            frat.put('o', &[id as u64], wide(clause).into_iter().rev());
        }
        let mut shift: i64 = 0;
        for step in steps {
            if random.random_ratio(1, 4) {
                let pairs = live.keys().flat_map(|id| [id + shift, id + shift + 1]);
                frat.put('r', &pairs.map(|id| id as u64).collect::<Vec<_>>(), []);
                frat.put('t', &[3], []);
                shift += 1;
            }
            match step {
                Step::Add(id, literals, hints) => {
                    frat.put('a', &[(id + shift) as u64], wide(literals));
                    let mut hints: Vec<i64> =
                        hints.iter().map(|hint| hint + hint.signum() * shift).collect();
                    hints.shuffle(random);
                    hints.retain(|_| random.random_ratio(3, 4));
                    if random.random() {
                        frat.put('l', &[], hints);
                    }
                    live.insert(*id, literals.clone());
                }
                Step::Delete(id) => {
                    frat.put(
                        'd',
                        &[(id + shift) as u64],
                        wide(&live.remove(id).unwrap_or_default()),
                    );
                }
            }
        }
        for (id, clause) in &live {
            frat.put('f', &[(id + shift) as u64], wide(clause));
        }
        frat
    }
}

/// What the library makes of a proof, and whether its certificate has a witness. There is nothing
/// for one that it takes for DSR.
fn elaborate(clauses: &[i32], proof: &[u8], format: Option<Format>) -> Option<(Status, bool)> {
    let cnf = String::from_utf8(encode::dimacs(random::VARIABLES as usize, clauses)).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, proof).unwrap();
    let mut options = Options::default();
    options.format = format;
    let report = formula::import(&Formula::parse(&cnf).unwrap(), &file, &options);
    if report.as_ref().is_err_and(|error| error.to_string().contains("is DSR")) {
        return None;
    }
    let report = report.unwrap_or_else(|error| panic!("{error}\n{cnf}\n{}", proof.escape_ascii()));
    let is_lpr = |bytes| Container::parse(bytes).unwrap().sections[1].0 == SectionKind::Lpr;
    Some((report.status(), report.certificates().any(|(_, bytes)| is_lpr(bytes))))
}

#[test]
fn every_valid_proof_is_elaborated_and_no_satisfiable_formula_is_refuted() {
    let mut random = ChaCha8Rng::seed_from_u64(9);
    let (mut with_witness, mut without, mut refused) = (0, 0, 0);
    for round in 0..240 {
        let dialect = if round % 3 == 0 { Dialect::Lrat } else { Dialect::Lpr };
        let formula = random::formula(&mut random);
        let clauses = random::flat(&formula);
        let mut steps = random::proof(&mut random, &formula, dialect);
        let is_valid = random::refutes(&steps);
        if !is_valid {
            // Units for all the variables of a clause bring about a conflict, so something is checked.
            steps.extend(
                formula[&1]
                    .iter()
                    .zip(100..)
                    .map(|(literal, id)| Step::Add(id, vec![-literal], Vec::new())),
            );
            steps.push(Step::Add(200, Vec::new(), Vec::new()));
            random::forge(&mut random, &mut steps);
        }
        let frat = Frat::of(&formula, &steps, &mut random);
        let mut results = vec![
            elaborate(&clauses, frat.text.as_bytes(), None),
            elaborate(&clauses, &frat.binary, None),
        ];
        if dialect == Dialect::Lpr {
            let dpr = export::without_hints(dialect, &clauses, &random::binary(&steps)).unwrap();
            results.push(elaborate(&clauses, &dpr, Some(Format::Dpr)));
        }
        for result in results {
            let Some((status, has_witness)) = result else {
                assert!(!is_valid && random::seems_to_substitute(&steps), "{}", frat.text);
                continue;
            };
            if is_valid {
                assert_eq!(status, Status::Unsatisfiable, "{}", frat.text);
                *if has_witness { &mut with_witness } else { &mut without } += 1;
            } else if random::is_satisfiable(&formula) {
                assert_eq!(status, Status::Rejected, "{}", frat.text);
                refused += 1;
            }
        }
    }
    let counts = [with_witness, without, refused];
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn a_dpr_proof_goes_from_import_to_export_and_back() {
    let sandbox = with_cases();
    let report = sandbox.run("murphy import pigeons.cnf pigeons.dpr --json -").exits(0).json();
    assert_eq!(report["format"], "text DPR");
    sandbox.run("murphy-check murphy-out --model pigeons.cnf --complete").exits(0);
    sandbox.run(&format!("murphy export {} exported", report["certificates"][0])).exits(0);
    let [cnf, dpr, lpr] =
        ["cnf", "dpr", "lpr"].map(|end| files(&sandbox.path("exported"), end).remove(0));
    sandbox.run(&format!("murphy-check --cnf {cnf:?} --lrat {lpr:?}")).exits(0);
    sandbox.run(&format!("murphy import {cnf:?} {lpr:?}")).exits(0).says("text LPR");
    sandbox.run(&format!("murphy import {cnf:?} {dpr:?}")).exits(0).says("text DPR");

    let (cnf, proof) = (sandbox.read("pigeons.cnf"), sandbox.read("pigeons.dpr"));
    let mut binary: Vec<u8> = Vec::new();
    for line in proof.lines() {
        let numbers: Vec<i32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        binary.push(b'a');
        murphy_formats::dimacs::put_clause(&mut binary, &numbers[..numbers.len() - 1]);
    }
    import(&cnf, binary).exits(0).says("binary DPR");
    for witness in ["-4 -17 1 0", "-4 -17 20 0", "-4 -17 1 20 -20 0", "-4 1 20 0"] {
        import(&cnf, proof.replacen("-4 -17 1 20 0", witness, 1))
            .exits(1)
            .says(&format!("step 1 of the proof: the lemma `-4 -17 {witness}`"))
            .says("nor by its witness");
    }
}

#[test]
fn a_repeated_first_literal_is_still_read_as_it_was() {
    // With a witness, each first lemma would be the unit -3, which is not redundant.
    let cnf = "p cnf 3 5\n3 0\n1 2 -3 0\n1 -2 -3 0\n-1 2 -3 0\n-1 -2 -3 0\n";
    let originals = "o 1 3 0\no 2 1 2 -3 0\no 3 1 -2 -3 0\no 4 -1 2 -3 0\no 5 -1 -2 -3 0\n";
    for (proof, format) in [
        ("6 -3 -3 1 0 2 3 0\n7 0 1 6 4 5 0\n".to_owned(), "text LRAT"),
        ("-3 -3 1 0\n0\n".to_owned(), "text DRAT"),
        (format!("{originals}a 6 -3 -3 1 0\na 7 0\n"), "text FRAT"),
    ] {
        import(cnf, proof).exits(0).says(format);
    }
}

#[test]
fn a_deleted_unit_clause_may_be_relied_on_or_gone() {
    let cnf = "p cnf 3 5\n3 0\n1 2 -3 0\n1 -2 -3 0\n-1 2 -3 0\n-1 -2 -3 0\n";
    let originals = "o 1 3 0\no 2 1 2 -3 0\no 3 1 -2 -3 0\no 4 -1 2 -3 0\no 5 -1 -2 -3 0\n";
    import(cnf, format!("{originals}d 1 3 0\na 6 1 0\na 7 0\n")).exits(0);
    // The variable 4 is first made false, and then true.
    let reused = "a 6 -4 0\nd 6 -4 0\na 7 4 0\na 8 1 -4 0\na 9 0\n";
    import(cnf, format!("{originals}{reused}")).exits(0);
}

#[test]
fn a_bad_frat_proof_is_rejected_with_its_step() {
    let three = "o 1 1 2 0\no 2 1 -2 0\no 3 -1 2 0\n";
    for (rest, reason) in [
        ("o 4 -1 0\na 5 0\n", "step 4 of the proof, line 4: the original clause `-1 0` is not in"),
        ("a 5 -1 0 l 3 1 0\na 6 0\n", "step 4 of the proof: the lemma `-1 0` follows neither"),
        ("a 5 1 0\na 6 0 l 5 3 0\n", "step 5 of the proof: the empty clause does not follow"),
        ("o 4 -1 -2 0\nd 4 -1 -2 0\na 5 1 0\na 6 0\n", "the empty clause does not follow"),
        ("o 4 -1 -2 0\na 5 1 0\n", "never derives the empty clause"),
        ("a 5 1 0 l 1", "step 4 of the proof, line 4: the file ends"),
        ("r 1 0\n", "the id 1 is relocated to none"),
        ("z 1 0\n", "`z` begins no step"),
    ] {
        import(SQUARE, format!("{three}{rest}"))
            .exits(1)
            .says("rejected as text FRAT")
            .says(reason);
    }
    import(SQUARE, b"o\x01\x02\x04\0a\x85").exits(1).says("binary FRAT").says("ends within a step");
    let commented =
        b"ca note\0o\x01\x02\x04\0o\x02\x02\x05\0o\x03\x03\x04\0o\x04\x03\x05\0a\x05\x02\0a\x06\0";
    import(SQUARE, commented).exits(0).says("binary FRAT");
}
