//! A scratch folder to run `tribunal` in, and the programs that many tests use.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Output, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use tempfile::TempDir;

pub const SAMPLE: &str = "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY\n";
/// Only keeps a broken build from hanging the suite.
const PATIENCE: Duration = Duration::from_secs(300);

const C_HEADERS: &str = "#define _GNU_SOURCE\n#include <errno.h>\n#include <fcntl.h>\n#include <signal.h>\n\
                         #include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n\
                         #include <unistd.h>\n#include <sys/wait.h>\n";

/// The current folder of each command, with a temporary folder of its own.
pub struct Desk {
    root: TempDir,
}

impl Desk {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        for folder in ["desk", "tmp"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        Self { root }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("desk").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn script(&self, name: &str, content: &str) -> &Self {
        self.write(name, content);
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    /// A C program with this body for `main`, and the usual headers.
    pub fn c(&self, name: &str, body: &str) -> &Self {
        self.write(name, format!("{C_HEADERS}int main(int argc, char **argv) {{\n{body}\n}}\n"))
    }

    /// `NAME.in` and `NAME.out`.
    pub fn case(&self, name: &str, input: &str, answer: &str) -> &Self {
        self.write(&format!("{name}.in"), input).write(&format!("{name}.out"), answer)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The sorted names in a folder.
    pub fn list(&self, name: &str) -> Vec<String> {
        names_in(&self.path(name))
    }

    pub fn temporary_files(&self) -> Vec<String> {
        names_in(&self.root.path().join("tmp"))
    }

    /// `tribunal` with these words, split as a shell would. All tests share one build cache.
    pub fn process(&self, words: &str) -> std::process::Command {
        let user = self.root.path().metadata().unwrap().uid();
        let mut command = std::process::Command::new(binary());
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TRIBUNAL_")) {
            command.env_remove(name);
        }
        command
            .args(shlex::split(words).unwrap())
            .current_dir(self.path(""))
            .env("TMPDIR", self.root.path().join("tmp"))
            .env("XDG_CONFIG_HOME", self.root.path().join("config"))
            .env("TRIBUNAL_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("cache-{user}")))
            .env("TRIBUNAL_NO_PRECOMPILE", "1")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::from_std(self.process(words));
        command.timeout(PATIENCE);
        command
    }

    pub fn run(&self, words: &str) -> Assert {
        self.command(words).assert()
    }

    pub fn spawn(&self, words: &str) -> Child {
        self.process(words).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The `--json` report, whatever the exit status.
    pub fn json(&self, words: &str) -> Value {
        json_of(&self.command(words).arg("--json").output().unwrap())
    }

    /// The report of the only submission that `validate` is given.
    pub fn validate(&self, words: &str) -> Value {
        self.json(&format!("validate {words}"))["submissions"][0].take()
    }

    #[track_caller]
    pub fn assert_verdict(&self, words: &str, verdict: &str) -> Value {
        let report = self.validate(words);
        assert_eq!(report["verdict"], verdict, "{words}: {report:#}");
        report
    }

    /// Exit status 2, with one line on stderr that holds `cause`.
    #[track_caller]
    pub fn assert_refused(&self, words: &str, cause: &str) {
        let output = self.command(words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(cause) && said.lines().count() == 1,
            "{words}: {output:?}"
        );
    }
}

/// `TRIBUNAL_UNDER_TEST` names another build, to show that a new test fails on it.
fn binary() -> PathBuf {
    std::env::var_os("TRIBUNAL_UNDER_TEST").map_or(env!("CARGO_BIN_EXE_tribunal").into(), PathBuf::from)
}

#[track_caller]
pub fn json_of(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON in {output:?}"))
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// A file of the repository, quoted for a command.
pub fn repository(path: &str) -> String {
    shlex::try_quote(&format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap().into_owned()
}

pub fn example(name: &str) -> String {
    repository(&format!("examples/princesses/{name}"))
}

/// The processes whose current folder is among the desk's temporary ones: supervisors and their runs.
pub fn processes_of(desk: &Desk) -> Vec<PathBuf> {
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    processes
        .filter(|process| {
            fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(desk.root.path().join("tmp")))
        })
        .collect()
}

#[track_caller]
pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits until a program under test has given itself this name with `prctl(PR_SET_NAME)`.
#[track_caller]
pub fn wait_for_program(desk: &Desk, name: &str) {
    let is_it = |process: &PathBuf| fs::read_to_string(process.join("comm")).is_ok_and(|comm| comm.trim() == name);
    wait_until("the program runs", || processes_of(desk).iter().any(is_it));
}

pub fn signal(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}
