//! Builds drat-trim into this crate, from the copy that `cadical-sys` ships.

use std::path::PathBuf;

fn main() {
    let bridge = std::env::var_os("DEP_CADICAL_CXXBRIDGE_DIR1");
    let bridge = PathBuf::from(bridge.expect("cadical-sys says where its sources are"));
    cc::Build::new()
        .file("src/formula/drat_trim.c")
        .include(bridge.join("cadical-sys/cadical/test/cnf"))
        .opt_level(3)
        .warnings(false)
        .flag_if_supported("-w")
        .compile("murphy-drat-trim");
    println!("cargo::rerun-if-changed=src/formula/drat_trim.c");
}
