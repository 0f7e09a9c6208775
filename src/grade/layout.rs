//! Copies one program's files into a folder of their own, which is all that its build can see.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::program::StudentProgram;
use super::work::CodeFile;
use crate::language::Source;
use crate::util::files;

/// A name that is too long, holds a NUL, or is both a file's and a folder's.
const BAD_NAME: [ErrorKind; 5] = [
    ErrorKind::InvalidFilename,
    ErrorKind::InvalidInput,
    ErrorKind::AlreadyExists,
    ErrorKind::NotADirectory,
    ErrorKind::IsADirectory,
];

/// `template` says how it is built. The inner error is the student's, and the outer one the machine's.
pub fn lay_out(program: &StudentProgram, work: &[CodeFile], folder: &Path, template: Source) -> Result<Result<Source>> {
    let paths = || program.files.values().chain(program.forwarded.keys());
    let main = &program.files[&program.main];
    let is_shared = |at: usize| paths().all(|path| at + 1 < path.len() && path[at] == main[at]);
    let shared = (0..main.len()).take_while(|&at| is_shared(at)).count();
    let name_of = |file: &usize| program.files[file][shared..].join("/");
    let copies = program.files.keys().map(|file| (name_of(file), work[*file].read()));
    let forwards = program.forwarded.iter().map(|(path, header)| {
        let up = "../".repeat(path.len() - shared - 1);
        (path[shared..].join("/"), Ok(format!("#include \"{up}{}\"\n", name_of(header)).into_bytes()))
    });
    for (name, content) in copies.chain(forwards) {
        let (path, content) = match content {
            Ok(content) => (folder.join(&name), content),
            Err(error) => return Ok(Err(error)),
        };
        match fs::create_dir_all(files::folder_of(&path)).and_then(|()| fs::write(&path, content)) {
            Ok(()) => {}
            Err(error) if BAD_NAME.contains(&error.kind()) => return Ok(Err(anyhow!("{name}: {error}"))),
            Err(error) => return Err(error).with_context(|| format!("cannot write {}", path.display())),
        }
    }
    Ok(Ok(Source {
        path: folder.join(name_of(&program.main)),
        project: (program.files.len() > 1).then(|| folder.into()),
        linked: program.linked.iter().map(name_of).collect(),
        ..template
    }))
}
