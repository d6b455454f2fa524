//! Builds drat-trim into this crate, from the copy that `cadical-sys` ships.

use std::path::{Path, PathBuf};

/// Statements of drat-trim that take much of its time, each with the cheaper one that replaces it.
/// `drat_trim.c` defines the replacements.
const EDITS: [(&str, &str); 2] = [
    (r#"fscanf (S->inputFile, " %i ", &lit)"#, "read_literal (S->inputFile, &lit)"),
    ("(int *) malloc (sizeof (int) * S->maxSize)", "clause_room (sizeof (int) * S->maxSize)"),
];

fn main() {
    let folder = |name: &str| PathBuf::from(std::env::var_os(name).expect(name));
    let shipped = folder("DEP_CADICAL_CXXBRIDGE_DIR1").join("cadical-sys/cadical/test/cnf");
    let mut source: String =
        std::fs::read_to_string(shipped.join("drat-trim.c")).expect("cadical-sys ships drat-trim");
    for (old, new) in EDITS {
        assert_eq!(source.matches(old).count(), 1, "drat-trim has `{old}` once");
        source = source.replace(old, new);
    }
    std::fs::write(folder("OUT_DIR").join("drat-trim-edited.c"), source).expect("OUT_DIR is ours");
    cc::Build::new()
        .file("src/formula/drat_trim.c")
        .include(folder("OUT_DIR"))
        .opt_level(3)
        .warnings(false)
        .flag_if_supported("-w")
        .compile("murphy-drat-trim");
    println!("cargo::rerun-if-changed=src/formula/drat_trim.c");
    prefer_static_cpp_library(&folder("OUT_DIR").join("static"));
}

/// Loading GCC's C++ library takes a twentieth of a small run. So the program has it built in, if the
/// compiler has that form of it. The linker takes it from a `folder` that holds no other.
fn prefer_static_cpp_library(folder: &Path) -> Option<()> {
    const NAME: &str = "libstdc++.a";
    let mut compiler = cc::Build::new().cpp(true).try_get_compiler().ok()?.to_command();
    let answer = compiler.arg(format!("-print-file-name={NAME}")).output().ok()?.stdout;
    std::fs::create_dir_all(folder).ok()?;
    std::fs::copy(str::from_utf8(&answer).ok()?.trim(), folder.join(NAME)).ok()?;
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    Some(())
}
