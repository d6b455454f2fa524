//! An interrupt stops every search in its process for good, so this test has a program of its own.

#[path = "support/formulas.rs"]
mod formulas;
mod support;

use formulas::assigning;
use murphy::base::watch::{self, Watch};
use murphy::certify::Certifier;
use support::Sandbox;

#[test]
fn certifying_still_works_after_an_interrupt() {
    let sandbox = Sandbox::new();
    watch::interrupt();
    assert!(Watch::default().check().is_err());
    let checker = Some(sandbox.path("bin/murphy-check"));
    let certifier = Certifier { out: sandbox.path("out"), checker, limits: Default::default() };
    certifier.certify(&[assigning(1, true)]).unwrap();
    sandbox.run("murphy-check out --expect satisfiable").exits(0);
}
