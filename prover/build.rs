//! Builds drat-trim into this crate, from the copy that `cadical-sys` ships.

use std::path::PathBuf;

fn main() {
    let bridge = std::env::var_os("DEP_CADICAL_CXXBRIDGE_DIR1");
    let bridge = PathBuf::from(bridge.expect("cadical-sys says where its sources are"));
    cc::Build::new()
        .file(bridge.join("cadical-sys/cadical/test/cnf/drat-trim.c"))
        .define("main", "murphy_drat_trim")
        // These names are too plain to share with whatever else a program links.
        .define("init", "murphy_drat_init")
        .define("parse", "murphy_drat_parse")
        .define("verify", "murphy_drat_verify")
        .define("compare", "murphy_drat_compare")
        .define("analyze", "murphy_drat_analyze")
        .define("propagate", "murphy_drat_propagate")
        .opt_level(2)
        .warnings(false)
        .flag_if_supported("-w")
        .compile("murphy-drat-trim");
    println!("cargo::rerun-if-changed=build.rs");
}
