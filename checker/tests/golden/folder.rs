//! A scratch folder in which to run `murphy-check`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use murphy_formats::container::Kind;
use murphy_formats::manifest::Manifest;
use murphy_formats::package;

use crate::case::container;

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
        let read = |member: &str| (Kind::Certificate, fs::read(self.0.join(member)).unwrap());
        let mut sections: Vec<(Kind, Vec<u8>)> = members.split(' ').map(read).collect();
        let claims = sections
            .iter()
            .map(|(_, bytes)| package::open(bytes).unwrap().certificates.remove(0).claim);
        let index = claims.map(|claim| (claim.file_name(), claim.question.id())).collect();
        sections.push((Kind::Report, b"A report.\n".to_vec()));
        self.write(name, &container(&Manifest::Package(index), &sections));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_murphy-check"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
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
fn a_report_that_cannot_be_written_is_an_error_unless_its_reader_has_gone() {
    let folder = Folder::new("streams");
    let code = |out: Stdio| folder.command("--version").stdout(out).output().unwrap().status.code();
    assert_eq!(code(std::io::pipe().unwrap().1.into()), Some(0));
    if let Ok(full) = fs::File::options().write(true).open("/dev/full") {
        assert_eq!(code(full.into()), Some(2));
    }
}
