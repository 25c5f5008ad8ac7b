//! Running the binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub(crate) const GAME: &str = "examples/emberfall/rules.toml";

/// The exit status, standard output and standard error.
pub(crate) fn attributes(arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_attributes"));
    let output = command.args(arguments).current_dir(ROOT).env("NO_COLOR", "1").output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

pub(crate) fn on_file(command: &str, name: &str, text: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    attributes(&[command, path.to_str().unwrap()])
}

pub(crate) fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|it| it.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { files_in(path) } else { vec![path] });
    let files = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it != "md")));
    assert!(!files.is_empty());
    files
}
