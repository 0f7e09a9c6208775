//! A program as the user gave it, and what kind of file that is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{Constants, Define, Included, Language, Library, OnlineJudge, Table};
use crate::util::files::{self, LARGEST_BINARY, first_bytes};

pub(super) const ELF_MAGIC: &[u8] = b"\x7fELF";

/// A source file, an executable, a jar, or a folder that holds one program's sources.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    pub language: Option<String>,
    /// Builds and runs it in place of its own language, as PyPy does for Python. Its digest stays the same.
    pub stand_in: Option<Arc<Language>>,
    /// The main class, or the main file of a folder.
    pub entry: Option<String>,
    /// The folder that holds all of its files and nothing else. `path` is then the one that starts it.
    pub project: Option<PathBuf>,
    /// The other files of that folder to hand to the compiler, by their names within it.
    pub linked: Vec<String>,
    /// A generator's arguments, which come before its seed. They are no part of its digest.
    pub args: Vec<String>,
    /// A program of the problem's own, which may use the files beside it. A submission may not:
    /// they could be the reference or a classmate's work.
    pub is_trusted: bool,
    pub sanitize: bool,
    /// The user's own.
    pub defines: Vec<Define>,
    /// It belongs to the problem, and so is no part of the digest.
    pub judge: OnlineJudge,
    /// Whether it is built as `Language::checked` says.
    pub checked: bool,
    pub constants: Arc<Constants>,
    pub included: Arc<Included>,
    pub library: Arc<Library>,
    /// The real paths of files and subfolders beside it that are someone else's.
    pub off_limits: Arc<HashSet<PathBuf>>,
    /// The problem's inputs and answers, which are no headers whatever they hold.
    pub case_files: Arc<Vec<PathBuf>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// A reference, generator, checker or validator.
    pub fn of_problem(path: impl Into<PathBuf>) -> Self {
        Self { is_trusted: true, ..Self::new(path) }
    }

    /// By its name or its first bytes.
    pub fn is_program(&self, table: &Table) -> bool {
        self.language.is_some() || table.by_extension(&self.path).is_some() || recognise(&self.path, table).is_ok()
    }

    pub(super) fn has_many_files(&self) -> bool {
        self.project.is_some() || self.path.is_dir()
    }

    /// Its file's name with its arguments.
    pub fn call_name(&self) -> String {
        [self.file_name()].into_iter().chain(self.args.iter().cloned()).collect::<Vec<_>>().join(" ")
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }
}

pub(super) fn is_executable(path: &Path) -> bool {
    let fits = path.metadata().is_ok_and(|file| file.len() <= LARGEST_BINARY);
    fits && first_bytes(path).is_ok_and(|start| start.starts_with(ELF_MAGIC))
}

/// By its first bytes, for a file whose name says nothing.
pub(super) fn recognise<'t>(path: &Path, table: &'t Table) -> Result<&'t Arc<Language>> {
    let start = first_bytes(path)?;
    let shown = path.display();
    if let Some(line) = files::decode(&start).strip_prefix("#!") {
        let mut words = line.lines().next().unwrap_or_default().split_whitespace();
        let interpreter = words.next().unwrap_or_default();
        let name = if interpreter.ends_with("/env") {
            words.find(|word| !word.starts_with('-'))
        } else {
            interpreter.rsplit('/').next()
        };
        if let Some(language) = name.and_then(|name| table.by_interpreter(name)) {
            return Ok(language);
        }
        ensure!(Path::new(interpreter).is_file(), "{shown} needs {interpreter:?}, which is not installed");
        return table.by_id("script");
    }
    let native_machine = if cfg!(target_arch = "x86_64") { object::elf::EM_X86_64 } else { object::elf::EM_AARCH64 };
    let complaint = match start.as_slice() {
        elf if elf.starts_with(ELF_MAGIC) && elf.get(18..20) == Some(&native_machine.0.to_le_bytes()) => {
            return table.by_id("binary");
        }
        elf if elf.starts_with(ELF_MAGIC) => "is built for another processor; give its source instead",
        [b'M', b'Z', ..] => "is a Windows program; give its source instead",
        [] => "is empty",
        _ => "is not a source in a known language, an executable or a jar; name its language with --language",
    };
    bail!("{shown} {complaint}")
}
