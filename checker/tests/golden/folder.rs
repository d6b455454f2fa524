//! A scratch folder in which to run `murphy-check`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use murphy_formats::package;

use crate::assemble::{self, Member};

pub struct Folder(PathBuf);

impl Folder {
    pub fn new(name: &str) -> Self {
        let name: String = format!("golden-{name}-{}", std::process::id());
        let folder = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        drop(fs::remove_dir_all(&folder.0));
        fs::create_dir_all(&folder.0).unwrap();
        folder
    }

    pub fn write(&self, name: &str, content: &[u8]) {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        let text = fs::read_to_string(self.0.join(name));
        text.map_or("absent".into(), |text| format!("holds\n{}", text.trim_end()))
    }

    pub fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.0.join(name)).unwrap();
    }

    /// Makes a package of certificates, which must be named in a package's order, and one report.
    pub fn pack(&self, name: &str, members: &str) {
        let member = |file: &str| {
            let certificate = fs::read(self.0.join(file)).unwrap();
            let claim = package::open(&certificate).unwrap().certificates.remove(0).claim;
            Member { name: claim.file_name(), claim_id: claim.question.id(), certificate }
        };
        let members: Vec<Member> = members.split(' ').map(member).collect();
        self.write(name, &assemble::package(&members, "A report.\n"));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_murphy-check"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    fn code_of_printing_to(&self, out: Stdio) -> Option<i32> {
        self.command("--version").stdout(out).output().unwrap().status.code()
    }

    /// The exit code, and then all that is printed.
    pub fn run(&self, arguments: &str) -> String {
        let ended = self.command(arguments).output().unwrap();
        let printed = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
        format!("exit-{}\n{printed}", ended.status.code().unwrap()).trim_end().into()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        drop(fs::remove_dir_all(&self.0));
    }
}

#[test]
fn a_report_whose_reader_has_gone_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Folder::new("gone").code_of_printing_to(writer.into()), Some(0));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn a_report_that_cannot_be_written_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    assert_eq!(Folder::new("full").code_of_printing_to(full.into()), Some(2));
}
