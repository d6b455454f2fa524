//! What the programs read and write: no file is lost, pipes work, and names stay text.

mod exchange;
mod names;
mod outputs;
mod pipes;

use crate::support::{Sandbox, repository};

const SAFE: &str = "protocol \"safe\";\n// expect: safe\nnode A { stable x: 0..=1 = 0; }\n";
const BROKEN: &str = "protocol \"broken\";\n// expect: a counterexample of 1 event\n\
    node A { stable x: 0..=1 = 0; action go() { x = 1; } }\ninvariant Zero: A.x == 0;\n";
const THEORY: &str = "# Prose\n\n```muql\npoints a\nvalues v\nstages 1\nquorums {a}\n\
    predicate P/0\nproperty Same: P <=> P\nproperty Always: P\n```\n";

/// Holds one small input of each kind, and a certificate and a package of the broken model.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("safe.mph", SAFE);
    sandbox.write("broken.mph", BROKEN);
    sandbox.write("theory.md", THEORY);
    sandbox.write("f.cnf", "c two units\np cnf 1 2\n1 0\n-1 0\n");
    sandbox.write("f.lrat", "3 0 1 2 0\n");
    sandbox.write("go.txt", "act go at A\n");
    sandbox.run("murphy check broken.mph --out first").exits(1);
    sandbox.shell("cp first/counterexample-*.wcert c.wcert; cp first/*.wpk p.wpk").exits(0);
    sandbox
}

/// Holds one of the files in `tests/cases/files`.
fn sandbox_with(case: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::copy(repository("tests/cases/files").join(case), sandbox.path(case)).unwrap();
    sandbox
}
