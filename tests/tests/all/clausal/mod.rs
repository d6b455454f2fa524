//! Formulas and other people's proofs: `murphy-check --cnf`, `import`, `check` and `export`.

mod elaborated;
mod foreign;
mod random;
mod rule;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use cadical_sys::{CaDiCal, Status};
use murphy::encode;
use murphy::report::export;
use murphy_formats::lrat::Dialect;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::{Ran, Sandbox, repository};

const SQUARE: &str = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n";
const PROOF: &str = "5 1 0 1 2 0\n6 0 5 3 4 0\n";

fn import(cnf: impl AsRef<[u8]>, proof: impl AsRef<[u8]>) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("f.cnf", cnf);
    sandbox.write("proof", proof);
    sandbox.run("murphy import f.cnf proof --json -")
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    paths.sort();
    paths
}

#[track_caller]
fn verifies(program: &str, cnf: &Path, extension: &str) {
    let output =
        Command::new(program).arg(cnf).arg(cnf.with_extension(extension)).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(printed.contains("s VERIFIED"), "{program} on {cnf:?}:\n{printed}");
}

/// Exports a file, has both outside checkers and ours accept every obligation, and counts them.
fn second_opinions(sandbox: &Sandbox, file: &str) -> usize {
    sandbox.run(&format!("murphy export {file} exported")).exits(0);
    let formulas = files(&sandbox.path("exported"), "cnf");
    for cnf in &formulas {
        verifies(env!("DRAT_TRIM"), cnf, "drat");
        verifies(env!("LRAT_TRIM"), cnf, "lrat");
        let lrat = cnf.with_extension("lrat");
        sandbox.run(&format!("murphy-check --cnf {cnf:?} --lrat {lrat:?}")).exits(0);
    }
    std::fs::remove_dir_all(sandbox.path("exported")).unwrap();
    formulas.len()
}

/// Has CaDiCaL write the file `proof` about the file `f.cnf`.
fn refute_with_cadical(sandbox: &Sandbox, options: &[(&str, i32)]) {
    let mut solver = CaDiCal::new();
    options.iter().for_each(|&(name, value)| assert!(solver.set(name, value)));
    assert!(solver.trace_proof2(sandbox.path("proof").to_str().unwrap()));
    solver.read_dimacs2(sandbox.path("f.cnf").to_str().unwrap(), &mut 0, 0).unwrap();
    assert_eq!(solver.solve(), Status::UNSATISFIABLE);
    solver.close_proof_trace(false);
}

/// A sandbox with the files of `tests/cases/proof-formats`.
fn with_cases() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in std::fs::read_dir(repository("tests/cases/proof-formats")).unwrap() {
        let entry = entry.unwrap();
        sandbox.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    sandbox
}

fn pigeons(holes: i32) -> Vec<u8> {
    let mut clauses = Vec::new();
    for first in (0..=holes).map(|pigeon| pigeon * holes + 1) {
        clauses.extend((first..first + holes).chain([0]));
        clauses.extend((1..first).flat_map(|seat| [-seat, -first - (seat - 1) % holes, 0]));
    }
    encode::dimacs((holes * (holes + 1)) as usize, &clauses)
}

#[test]
fn every_trap_has_its_expected_result() {
    let cases = repository("tests/cases/clausal");
    let table = std::fs::read_to_string(cases.join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 40);
    for row in table.lines().skip(1) {
        let [cnf, proof, formula, expected, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let malformed = cnf.starts_with("header_") || cnf.starts_with("literal_overflow");
        let (is_lrat, cnf, proof) = (proof.ends_with("lrat"), cases.join(cnf), cases.join(proof));
        let sandbox = Sandbox::new();
        let code = match expected {
            _ if malformed => 2,
            "accept" => 0,
            "reject" => 1,
            _ => panic!("{row}"),
        };
        let imported = sandbox.run(&format!("murphy import {cnf:?} {proof:?}")).exits(code);
        if code == 0 {
            sandbox
                .run(&format!("murphy-check murphy-out --model {cnf:?} --expect unsatisfiable"))
                .exits(0);
        } else {
            assert!(files(&sandbox.path("murphy-out"), "wcert").is_empty(), "{row}");
        }
        if !malformed {
            imported.says(if is_lrat { "LRAT" } else { "DRAT" });
            sandbox.run(&format!("murphy check {cnf:?}")).exits(i32::from(formula == "SAT"));
        }
        if is_lrat {
            let checked = sandbox.run(&format!("murphy-check --cnf {cnf:?} --lrat {proof:?}"));
            checked.exits(i32::from(expected == "reject"));
        }
    }
}

#[test]
fn the_solvers_own_formulas_get_its_authors_verdicts() {
    let folder = Path::new(env!("CADICAL_FORMULAS"));
    let script = std::fs::read_to_string(folder.join("run.sh")).unwrap();
    let mut decided = 0;
    for cnf in files(folder, "cnf") {
        let name = cnf.file_stem().unwrap().to_str().unwrap();
        let listed = |status: u8| script.lines().any(|line| line == format!("run {name} {status}"));
        // The script leaves out one formula, which takes too long.
        if !listed(10) && !listed(20) {
            assert_eq!(name, "prime4294967297");
            continue;
        }
        let sandbox = Sandbox::new();
        let report =
            sandbox.run(&format!("murphy check {cnf:?} --json -")).exits(listed(10).into()).json();
        assert_eq!(report["verdict"], if listed(10) { "satisfiable" } else { "unsatisfiable" });
        let obligations = second_opinions(&sandbox, report["package"].as_str().unwrap());
        assert_eq!(obligations, usize::from(listed(20)), "{name}");
        if cnf.with_extension("sol").exists() {
            let solution = cnf.with_extension("sol");
            sandbox.run(&format!("murphy import {cnf:?} {solution:?}")).exits(0);
        }
        decided += 1;
    }
    assert_eq!(decided, 84);
}

#[test]
fn the_solvers_own_proofs_are_imported_in_every_format() {
    let adder = std::fs::read(Path::new(env!("CADICAL_FORMULAS")).join("add16.cnf")).unwrap();
    // With `factor` the solver defines new variables by RAT steps.
    for (cnf, factor) in [(adder, 0), (pigeons(7), 1)] {
        // CaDiCaL's FRAT has hints at 1, and none at 2.
        let formats =
            [("DRAT", "lrat", 0), ("LRAT", "lrat", 1), ("FRAT", "frat", 1), ("FRAT", "frat", 2)];
        for ((format, option, value), binary) in
            formats.into_iter().flat_map(|it| [(it, 0), (it, 1)])
        {
            let sandbox = Sandbox::new();
            sandbox.write("f.cnf", &cnf);
            let options = [
                (option, value),
                ("binary", binary),
                ("factor", factor),
                ("preprocesslight", factor),
                ("factordelay", 0),
            ];
            refute_with_cadical(&sandbox, &options);
            let report = sandbox.run("murphy import f.cnf proof --json -").exits(0).json();
            assert_eq!(report["format"], [["text", "binary"][binary as usize], format].join(" "));
            let certificate = report["certificates"][0].as_str().unwrap();
            assert_eq!(second_opinions(&sandbox, certificate), 1);
            sandbox.run(&format!("murphy export {certificate} again")).exits(0);
            let drat = std::fs::read_to_string(&files(&sandbox.path("again"), "drat")[0]).unwrap();
            assert!(factor == 0 || drat.contains("\n57 "), "no new variable was defined");
        }
    }
}

#[test]
fn random_proofs_with_rat_steps_survive_import_and_export() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut imported = 0;
    while imported < 15 {
        let formula = random::formula(&mut random);
        let steps = random::proof(&mut random, &formula, Dialect::Lrat);
        if !random::refutes(&steps) {
            continue;
        }
        let (clauses, binary) = (random::flat(&formula), random::binary(&steps));
        let sandbox = Sandbox::new();
        sandbox.write("f.cnf", encode::dimacs(random::VARIABLES as usize, &clauses));
        sandbox.write("f.drat", export::drat(&clauses, &binary).unwrap());
        sandbox.write("f.lrat", binary);
        for proof in ["f.lrat", "f.drat"] {
            let ended = sandbox.run(&format!("murphy import f.cnf {proof} --json -")).exits(0);
            let certificate = &ended.json()["certificates"][0];
            sandbox.run(&format!("murphy export {certificate} exported")).exits(0);
            verifies(env!("DRAT_TRIM"), &files(&sandbox.path("exported"), "cnf")[0], "drat");
        }
        imported += 1;
    }
}

#[test]
fn compressed_files_are_told_by_their_content() {
    type Compressor = fn(&[u8]) -> Vec<u8>;
    let compressors: [Compressor; 4] = [
        |bytes| {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
        },
        |bytes| liblzma::encode_all(bytes, 1).unwrap(),
        |bytes| {
            let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
            encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
        },
        |bytes| zstd::encode_all(bytes, 1).unwrap(),
    ];
    let claim = &import(SQUARE, PROOF).exits(0).json()["claim"];
    for compress in compressors {
        let in_streams =
            |text: &str| text.as_bytes().chunks(4).flat_map(compress).collect::<Vec<u8>>();
        for proof in [PROOF, "1 0\n0\n"] {
            assert_eq!(
                &import(in_streams(SQUARE), in_streams(proof)).exits(0).json()["claim"],
                claim
            );
        }
        let whole = compress(PROOF.as_bytes());
        import(SQUARE, &whole[..whole.len() / 2]).exits(2).says("proof: ");
    }
}

#[test]
fn formats_that_resemble_each_other_are_told_apart() {
    let wide = format!("p cnf 60 52\n{}1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n", "3 4 0\n".repeat(48));
    let cases: [(&str, &[u8], &str); 8] = [
        (SQUARE, b"1 0 0", "text DRAT"),
        (SQUARE, b"9 0\n1\n0\n0\n", "text DRAT"),
        (SQUARE, b"d 1 7 0\r\n1\t1 0 c two 0\r\n0", "text DRAT"),
        (SQUARE, b"5 1 0\n1 2 0\n6 0\n5 3 4 0\n", "text LRAT"),
        (SQUARE, b"5 1 0 1 2 0 6 0 5 3 4 0", "text LRAT"),
        ("p cnf 1 1\n0\n", b"", "text DRAT"),
        // The first hint, 50, is the byte `d`.
        (&wide, b"a\x6a\x02\0\x64\x62\0a\x6c\0\x6a\x66\x68\0", "binary LRAT"),
        (&wide, b"a\x6a\x02\0d\x06\x08\0a\x02\0a\0", "binary DRAT"),
    ];
    for (cnf, proof, format) in cases {
        assert_eq!(import(cnf, proof).exits(0).json()["format"], format);
    }
    let sandbox = Sandbox::new();
    sandbox.write("f.cnf", SQUARE);
    sandbox.write("proof", "7 0 1 0\n0\n");
    sandbox.run("murphy import f.cnf proof").exits(1).says("rejected as text LRAT");
    let mut command = sandbox.command("murphy import f.cnf - --format drat");
    let proof = std::fs::File::open(sandbox.path("proof")).unwrap();
    assert!(command.stdin(proof).output().unwrap().status.success());
}

#[test]
fn a_bad_drat_proof_is_rejected_with_its_step() {
    let cnf = "p cnf 4 5\n1 2 0\n1 -2 0\n-1 3 4 0\n-3 2 0\n-4 2 0\n";
    for (proof, reason) in [
        ("d 3 4 0\nd 1 0\n9 1 0\nd 1 9 0\n-1 0\n0\n", "step 5 of the proof: the lemma `-1 0`"),
        ("d 3 4 0\n1 0\n2 0\n-2 -1 0\n0\n", "step 4 of the proof: the lemma `-2 -1 0`"),
        ("1 0\n0\n", "step 2 of the proof: the empty clause does not follow"),
        ("1 0\n", "never derives the empty clause"),
        ("1 0\n\n2 x 0\n", "step 2 of the proof, line 3: `x` is not a number"),
        ("4294967297 0\n", "a literal overflows"),
    ] {
        assert_eq!(import(cnf, proof).exits(1).says(reason).json()["verdict"], "rejected");
    }
}

#[test]
fn assignments_are_imported_only_if_they_satisfy() {
    let cnf = "p cnf 5 3\n1 2 0\n-1 3 0\n4 -4 0\n";
    for output in [
        "c solver\r\ns SATISFIABLE\r\nv 1 -2\r\nv 3\r\nv 0\r\nc done",
        "v -1 2 0",
        "SAT\n1 2 3 0\n",
    ] {
        assert_eq!(import(cnf, output).exits(0).json()["verdict"], "satisfiable");
    }
    for (output, reason) in [
        ("v 1 2 -3 0", "clause 2, `-1 3 0`"),
        ("v 2 0", "clause 2"),
        ("v 1 3\nv -1 0", "line 2: variable 1 is both true and false"),
        ("v 1 3 6 0", "variable 6 exceeds"),
        ("v 1 3", "the file ends"),
        ("v 1 3 0\nv 2 0", "goes on after"),
    ] {
        import(cnf, output).exits(1).says(reason);
    }
    import(cnf, "s UNSATISFIABLE\n").exits(2).says("needs its DRAT or LRAT");
}

#[test]
fn huge_variables_cost_no_memory() {
    let sandbox = Sandbox::new();
    let huge = |text: &str| text.replace("1 ", "2147483647 ");
    sandbox.write("f.cnf", huge(&SQUARE.replace("2 4", "1 4")));
    sandbox.write("f.drat", huge("2000000000 0\n1 0\n0\n"));
    sandbox.write("g.cnf", huge("p cnf 1 2\n1 0\n-1 -5 0\n"));
    sandbox.run("murphy check f.cnf --memory 200M").exits(0);
    sandbox.run("murphy import f.cnf f.drat --memory 200M").exits(0);
    let report = sandbox.run("murphy check g.cnf --memory 200M --json -").exits(1).json();
    assert_eq!(report["assignment"], serde_json::json!([-5, 2147483647]));
}

#[test]
fn a_limit_is_inconclusive_and_a_missing_file_is_invalid() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cnf", pigeons(15));
    sandbox.write("f.drat", "1 0\n0\n");
    for line in
        ["check f.cnf --timeout 0.1", "check f.cnf --memory 1K", "import f.cnf f.drat --memory 1K"]
    {
        let report = sandbox.run(&format!("murphy {line} --json -")).exits(3).json();
        assert_eq!(report["verdict"], "inconclusive");
        assert_eq!(report["certificates"], serde_json::json!([]));
    }
    sandbox.run("murphy import f.cnf absent").exits(2).says("absent");
    sandbox.run("murphy check f.cnf --property P").exits(2);
    sandbox.run("murphy export f.cnf out").exits(2).says("not a Murphy file");
}

#[test]
fn murphy_imports_drat_with_nothing_beside_it() {
    let sandbox = Sandbox::new();
    std::fs::remove_file(sandbox.path("bin/murphy-check")).unwrap();
    sandbox.write("f.cnf", SQUARE);
    sandbox.write("f.drat", "1 0\n0\n");
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let mut command = sandbox.command("murphy import f.cnf f.drat");
    assert!(
        command.env_clear().env("TMPDIR", sandbox.path("tmp")).output().unwrap().status.success()
    );
    assert_eq!(std::fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}

#[test]
fn outside_checkers_accept_the_obligations_of_models_and_theories() {
    for (line, code, has_refutations) in [
        ("check corpus/counter.mph --engine unrolled", 1, true),
        ("check corpus/two_phase.mph --engine unrolled --bound events=5", 1, true),
        ("check corpus/counter.mph --engine layers", 1, false),
        ("check corpus/voting.md", 0, true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("murphy {line}")).exits(code);
        let packages = files(&sandbox.path("murphy-out"), "wpk");
        let obligations = second_opinions(&sandbox, &format!("{:?}", packages[0]));
        assert_eq!(obligations > 0, has_refutations, "{line}");
    }
}
