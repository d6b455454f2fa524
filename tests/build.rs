//! Builds drat-trim and lrat-trim as programs, from the copies that `cadical-sys` ships, so that
//! tests and benchmarks have a second opinion.

use std::path::PathBuf;

fn main() {
    let folder = |name: &str| PathBuf::from(std::env::var_os(name).expect(name));
    let sources = folder("DEP_CADICAL_CXXBRIDGE_DIR1").join("cadical-sys/cadical/test/cnf");
    let sources = sources.canonicalize().expect("cadical-sys ships its test folder");
    println!("cargo::rustc-env=CADICAL_FORMULAS={}", sources.display());
    // Each is optimised as its authors build it.
    let programs: [(&str, &str, &[&str]); 2] =
        [("DRAT_TRIM", "drat-trim", &["-O2"]), ("LRAT_TRIM", "lrat-trim", &["-O3", "-DNDEBUG"])];
    for (variable, name, flags) in programs {
        let program = folder("OUT_DIR").join(name);
        let mut compiler = cc::Build::new().warnings(false).get_compiler().to_command();
        compiler.arg("-w").args(flags).arg(sources.join(format!("{name}.c")));
        let status = compiler.arg("-o").arg(&program).status().expect("the C compiler runs");
        assert!(status.success(), "{name} does not compile");
        println!("cargo::rustc-env={variable}={}", program.display());
    }
    println!("cargo::rerun-if-changed=build.rs");
}
