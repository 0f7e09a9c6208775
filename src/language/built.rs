//! A finished build, and the command that runs it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::cache::Entry;
use super::{Language, Toolchain, template};
use crate::model::{Limits, MIB};
use crate::run::{Command, NamedFile, Program};
use crate::util::files::{self, LARGEST_BINARY};

const SANITIZER_OPTIONS: [(&str, &str); 2] = [
    // Leaks are no fault in a contest, and finding them needs ptrace.
    ("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:quarantine_size_mb=16"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
];

/// Starts a command with a whole path for each argument that names a file of the call. It takes the
/// program's own folder, the number of words before those arguments, and the command.
const WITH_WHOLE_PATHS: &str = r#"own=$1 words=$2; shift 2
for word do
    if [ $((words -= 1)) -lt 0 ] && [ -e "./$word" ] && ! [ -e "$own/$word" ]; then word=$PWD/$word; fi
    set -- "$@" "$word"; shift
done
exec "$@""#;

#[derive(Clone, Debug)]
pub struct Built {
    pub language: Arc<Language>,
    /// Of the bytes that were built, as `Builder::digest` gives it.
    pub digest: String,
    /// The main class of a JVM program.
    pub entry: String,
    pub sanitized: bool,
    pub toolchains: Vec<Toolchain>,
    /// The main file's name in the build.
    pub(super) main: String,
    pub(super) real_name: String,
    pub(super) folder: Entry,
    pub(super) also_readable: Vec<PathBuf>,
    /// Copied to the working folder of each run.
    pub(super) files: Vec<NamedFile>,
}

/// What a program or its compiler printed in `folder`, with the main file under the name that the user knows.
pub(super) fn restore_names(text: &[u8], folder: &Path, main: &str, real_name: &str) -> String {
    let text = String::from_utf8_lossy(text).replace(&format!("{}/", folder.display()), "");
    text.replace(&format!("./{main}"), main).replace(main, real_name)
}

impl Built {
    pub fn program(&self, limits: Limits) -> Program {
        let mut program = Program::new(self.command(limits), limits);
        program.files = self.files.clone();
        program
    }

    /// Lets a script find the files that its arguments name after it has changed folder.
    pub fn give_whole_paths(&self, command: &mut Command) {
        if self.language.is_script() {
            let words = command.argv.len().to_string();
            let shell = ["/bin/sh", "-c", WITH_WHOLE_PATHS, "sh"].map(OsString::from);
            command.argv.splice(..0, shell.into_iter().chain([self.folder.path.clone().into(), words.into()]));
        }
    }

    /// Fails if its files in the cache have changed since it was built: no run of it proves anything
    /// then. It costs one `stat` for each file.
    pub fn ensure_whole(&self) -> Result<()> {
        self.folder.ensure_unchanged().with_context(|| format!("the build of {} is lost", self.real_name))
    }

    pub(super) fn command(&self, limits: Limits) -> Command {
        let memory_mib = (limits.memory.saturating_sub(self.language.runtime_memory()) / MIB).to_string();
        let (folder, main) = (self.folder.path.to_string_lossy(), self.main_file().display().to_string());
        let values = [("{memory_mib}", &*memory_mib), ("{dir}", &folder), ("{main}", &main), ("{entry}", &self.entry)];
        let language = &self.language;
        let words = template::expand(&language.run, &[("{flags}", &language.flags)], &values, language);
        let mut command = template::command(words, &self.toolchains);
        for (name, value) in &language.env {
            command.env.push((name.clone(), template::fill_in(value, &values).into()));
        }
        for define in language.defines().iter().filter(|_| language.define.is_none()) {
            command.env.retain(|(name, _)| *name != define.name);
            command.env.push((define.name.clone(), define.value_or_one().into()));
        }
        command.stack = language.setup.as_ref().and_then(|setup| setup.stack).filter(|&stack| stack < limits.memory);
        command.readable.push(self.folder.path.clone());
        command.readable.extend(self.also_readable.iter().cloned());
        if self.sanitized {
            command.inspects_itself = true;
            // Endless recursion must meet the stack's end, where it is reported, before the memory limit.
            command.stack = Some(limits.memory / 2);
            command.env.extend(SANITIZER_OPTIONS.map(|(name, value)| (name.into(), value.into())));
        }
        command
    }

    /// Holds the program, and a copy of each of its sources.
    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    /// The content of the main file, and of each other file of the build that is wanted.
    pub fn sources(&self, is_wanted: impl Fn(&Path) -> bool) -> impl Iterator<Item = Vec<u8>> {
        let main = self.main_file();
        let paths = WalkDir::new(self.folder()).into_iter().flatten().map(DirEntry::into_path);
        let wanted = paths.filter(move |path| *path == main || is_wanted(path));
        wanted.filter_map(|path| files::read(&path, LARGEST_BINARY).ok())
    }

    /// The versions of its compiler and runtime.
    pub fn toolchain_versions(&self) -> String {
        self.toolchains.iter().map(|toolchain| toolchain.version.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// The main file as it was built.
    pub fn main_file(&self) -> PathBuf {
        self.folder.path.join(&self.main)
    }

    /// The name that the user knows the main file by.
    pub fn file_name(&self) -> &str {
        &self.real_name
    }

    /// What the program wrote to stderr, with its file under that name.
    pub fn restore_names(&self, stderr: &[u8]) -> String {
        restore_names(stderr, &self.folder.path, &self.main, &self.real_name)
    }
}
