//! A file that a program does not read is named, and is never taken for a wrong proof.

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
