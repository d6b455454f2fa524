//! A file that a program does not read is named, and is never taken for a wrong proof.

use murphy_formats::dimacs;
use murphy_formats::foreign::SAMPLE_BYTES;

use super::{PROOF, SQUARE, import, refute_with_cadical, with_cases};
use crate::support::Sandbox;

#[test]
fn both_programs_name_a_format_that_neither_reads() {
    let sandbox = with_cases();
    sandbox.write("compact", "1 1 2 0 0\n2 -1 2 0 0\n5 * 1 2 0\n");
    sandbox.write(
        "backward",
        "6 0 5 3 4 0\r\n5 2 0 1 2 0\r\n4 -1 -2 0 0\r\n3 1 -2 0 0\r\n2 -1 2 0 0\r\n1 1 2 0 0\r\n",
    );
    sandbox.write("commented", format!("\u{feff}* a solver\n{}", sandbox.read("four.pbp")));
    sandbox.write("lidrup", "c a solver\np lidrup\ni 1 1 2 0\n");
    sandbox.write("alethe", "(assume h1 (or a b))\n");
    sandbox.write("wide", b"\xff\xfe5\0 \x002\0");
    sandbox.write("circuit", "aag 1 1 0 1 0\n2\n2\n");
    sandbox.write("mixed", b"c a solver\nc\na\x04\0a\0c done\ns UNSATISFIABLE\n");
    sandbox.write("packed_dsr", b"\x01\x04\0\x01\0");
    sandbox.write("packed_lsr", b"\x04\x08\0\x03\x0a\x04\0\x02\x04\0");
    sandbox.write("lz4", b"\x04\x22\x4d\x18\x64\x40");
    for (proof, name) in [
        ("four.pbp", "VeriPB"),
        ("commented", "VeriPB"),
        ("four.trace", "TraceCheck"),
        ("compact", "TraceCheck"),
        ("backward", "TraceCheck"),
        ("lidrup", "LIDRUP"),
        ("alethe", "unknown format"),
        ("wide", "UTF-16"),
        ("lz4", "compressed with lz4"),
        ("circuit", "an AIGER circuit"),
        ("mixed", "with a binary proof in it"),
        ("packed_dsr", "binary DSR or LSR"),
        ("packed_lsr", "binary DSR or LSR"),
        ("four.cnf", "a DIMACS formula"),
    ] {
        sandbox.run(&format!("murphy-check --cnf four.cnf --lrat {proof}")).exits(2).says(name);
        for option in ["", "--format lrat", "--format frat"] {
            sandbox.run(&format!("murphy import four.cnf {proof} {option}")).exits(2).says(name);
        }
    }
}

#[test]
fn the_solvers_other_formats_are_named() {
    let formats = [
        ("lidrup", "LIDRUP"),
        ("idrup", "IDRUP"),
        ("veripb", "VeriPB"),
        ("frat", "FRAT"),
        ("lrat", "DRAT"),
    ];
    for (option, name) in formats {
        for binary in [0, 1] {
            let sandbox = Sandbox::new();
            sandbox.write("f.cnf", super::pigeons(4));
            refute_with_cadical(
                &sandbox,
                &[(option, i32::from(name != "DRAT")), ("binary", binary)],
            );
            sandbox.run("murphy-check --cnf f.cnf --lrat proof").exits(2).says(name);
            let code = if name.ends_with("RAT") { 0 } else { 2 };
            sandbox.run("murphy import f.cnf proof").exits(code).says(name);
        }
    }
}

#[test]
fn the_checker_names_what_only_import_reads() {
    let sandbox = with_cases();
    sandbox.write("glucose", "o proof DRUP\n2 0\n0\n");
    for (cnf, proof, name) in [
        ("four.cnf", "four.drat", "is DRAT or DPR, which `murphy import"),
        ("four.cnf", "glucose", "is DRAT or DPR"),
        ("pigeons.cnf", "pigeons.dpr", "is DRAT or DPR"),
        ("four.cnf", "four.frat", "is FRAT, which `murphy import"),
        ("four.cnf", "four.lrat.xz", "the proof is compressed with xz"),
        ("four.cnf.xz", "four.lrat", "the formula is compressed with xz"),
    ] {
        sandbox.run(&format!("murphy-check --cnf {cnf} --lrat {proof}")).exits(2).says(name);
        sandbox.run(&format!("murphy import {cnf} {proof}")).exits(0);
    }
    sandbox.run("murphy-check four.lrat.xz").exits(2).says("compressed with xz");
    sandbox.run("murphy-check murphy-out --model four.cnf.xz").exits(2).says("compressed with xz");
    sandbox
        .run("murphy import four.cnf four.frat --format drat")
        .exits(2)
        .says("looks like text FRAT");
}

/// A proof in text as binary.
fn in_binary(text: &str) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    for line in text.lines() {
        let deleted: Option<&str> = line.split_once("d ").map(|(_, rest)| rest);
        let numbers = deleted.unwrap_or(line).split_whitespace().map(|it| it.parse().unwrap());
        let numbers: Vec<i32> = numbers.collect();
        bytes.push(if deleted.is_some() { b'd' } else { b'a' });
        dimacs::clauses(&numbers).for_each(|list| dimacs::put_clause(&mut bytes, list));
    }
    bytes
}

#[test]
fn proofs_with_substitutions_are_named() {
    let sandbox = with_cases();
    for (extension, name) in [("dsr", "is DSR"), ("lsr", "is LSR")] {
        let text: String = sandbox.read(&format!("pigeons.{extension}"));
        sandbox.write("binary", in_binary(&text));
        sandbox.write("windows", format!("\u{feff}c a tool\r\n{}", text.replace('\n', "\r\n")));
        let given: &str = if extension == "dsr" { "dpr" } else { "lpr" };
        for proof in [&format!("pigeons.{extension}"), "binary", "windows"] {
            let line = format!("murphy-check --cnf pigeons.cnf --lrat {proof}");
            sandbox.run(&line).exits(2).says(name).says("check it with");
            let line = format!("murphy import pigeons.cnf {proof}");
            sandbox.run(&line).exits(2).says(name).says("check it with");
            sandbox.run(&format!("{line} --format {given}")).exits(2).says(name);
        }
    }
}

#[test]
fn a_substitution_is_found_however_late_it_comes() {
    let sandbox = with_cases();
    let late = |step: &str, name: &str| step.repeat(SAMPLE_BYTES / 4) + &sandbox.read(name);
    sandbox.write("late.dsr", late("d 1 2 0\n", "pigeons.dsr"));
    sandbox.write("late.lsr", late("45 d 0\n", "pigeons.lsr"));
    sandbox.run("murphy import pigeons.cnf late.dsr --format dpr").exits(2).says("is DSR");
    sandbox.run("murphy import pigeons.cnf late.lsr").exits(2).says("is LSR");
    sandbox.run("murphy-check --cnf pigeons.cnf --lrat late.lsr").exits(2).says("is LSR");
}

#[test]
fn repeats_that_only_look_like_a_substitution_change_no_verdict() {
    import(SQUARE, "1 1 1 1 2 0\n1 0\n0\n").exits(0);
    let repeats = "9 1 1 1 1 2 0 1 2 0\n";
    import(SQUARE, format!("{repeats}{PROOF}")).exits(0);
    import(SQUARE, format!("{repeats}{}", PROOF.replace("1 2 0", "1 0"))).exits(1);
}

#[test]
fn both_programs_name_a_formula_that_is_not_plain_dimacs() {
    let sandbox = with_cases();
    for (formula, name) in [
        ("p cnf 2 2\n1 2 0\nx1 -2 0\n", "line 3, is DIMACS with XOR constraints"),
        ("p cnf 2 1\na 1 0\ne 2 0\n1 2 0\n", "is QDIMACS"),
        ("c at least two\np knf 2 1\nk 2 1 2 0\n", "is KNF"),
        ("p wcnf 2 1 9\n9 1 2 0\n", "is WCNF"),
        ("p inccnf\n1 2 0\na 1 0\n", "is incremental CNF"),
        ("* #variable= 2 #constraint= 1\n+1 x1 +1 x2 >= 1;\n", "is OPB"),
    ] {
        sandbox.write("f.cnf", formula);
        sandbox.run("murphy-check --cnf f.cnf --lrat four.lrat").exits(2).says(name);
        sandbox.run("murphy import f.cnf four.lrat").exits(2).says(name);
    }
    sandbox.write("f.aag", "aag 1 1 0 1 0\n2\n2\n");
    sandbox.run("murphy-check --cnf f.aag --lrat four.lrat").exits(2).says("an AIGER circuit");
    sandbox.run("murphy-check --cnf four.lrat --lrat four.cnf").exits(2).says("swap the two files");
    sandbox.run("murphy-check --cnf four.cnf --lrat .").exits(2).says("the proof cannot be read");
    sandbox.write("lz4", b"\x04\x22\x4d\x18\x64\x40");
    sandbox.run("murphy import f.aag lz4").exits(2).says("compressed with lz4");
}

#[test]
fn steps_about_xor_constraints_are_named() {
    for step in ["o x 5 1 2 0", "a x 5 1 2 0 l 1 0", "i 5 1 2 0 l 1 0", "i x 5 1 2 0 l 1 0"] {
        import(SQUARE, format!("o 1 1 2 0\n{step}\n")).exits(2).says("FRAT-XOR").says("step 2");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let sandbox = with_cases();
    sandbox.write("wrong", PROOF.replace("1 2 0", "1 0"));
    for (line, code) in [
        ("murphy-check --cnf four.cnf --lrat - <four.lrat", 0),
        ("cat four.cnf | murphy-check --cnf - --lrat four.lrat", 0),
        ("cat wrong | murphy-check --cnf four.cnf --lrat=-", 1),
        ("cat four.frat | murphy-check --cnf four.cnf --lrat -", 2),
        ("cat four.cnf four.lrat | murphy-check --cnf - --lrat -", 2),
        ("cat four.frat | murphy import four.cnf -", 0),
        ("cat pigeons.cnf | murphy import - pigeons.dpr --out other", 0),
        ("cat four.pbp | murphy import four.cnf -", 2),
        ("cat murphy-out/*.wcert | murphy-check - --model four.cnf", 0),
        ("cat four.cnf | murphy-check murphy-out --model -", 0),
        ("cat pigeons.cnf | murphy-check murphy-out --model -", 1),
    ] {
        sandbox.shell(line).exits(code);
    }
}
