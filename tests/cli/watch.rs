//! `--watch`.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Desk, processes_of, signal, wait_for_program, wait_until};

const WAITING: &str = "Waiting for a save";

struct Watching<'a> {
    desk: &'a Desk,
    child: Child,
    runs: usize,
}

impl<'a> Watching<'a> {
    fn start(desk: &'a Desk, words: &str, stdin: &str) -> Self {
        let log = File::create(desk.path("../log")).unwrap();
        let mut command = desk.process(&format!("{words} --watch"));
        let mut child = command.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        Self { desk, child, runs: 0 }
    }

    /// Waits for the next run that shows this.
    #[track_caller]
    fn expect(&mut self, text: &str) {
        let position = || {
            let log = self.desk.read("../log");
            let finished = log.matches(WAITING).count();
            log.split(WAITING).take(finished).skip(self.runs).position(|run| run.contains(text))
        };
        wait_until(&format!("a run shows {text:?}"), || position().is_some());
        self.runs += position().unwrap() + 1;
    }

    #[track_caller]
    fn expect_rest(&self) {
        std::thread::sleep(Duration::from_millis(700));
        let log = self.desk.read("../log");
        assert!(log.matches(WAITING).count() == self.runs && log.ends_with("ends this\n"), "{log}");
    }

    fn interrupt(mut self) {
        signal(&self.child, Signal::INT);
        assert_eq!(self.child.wait().unwrap().code(), Some(130));
        wait_until("no process is left", || processes_of(self.desk).is_empty());
        assert_eq!(self.desk.temporary_files(), [""; 0]);
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn save_by_rename(desk: &Desk, name: &str, content: &str) {
    desk.write("draft", content);
    fs::rename(desk.path("draft"), desk.path(name)).unwrap();
}

#[test]
fn every_kind_of_save_reruns_and_no_error_ends_it() {
    let desk = Desk::new();
    desk.write("a.py", "print('first', input())").write("notes.txt", "");
    let mut watching = Watching::start(&desk, "run a.py", "piped\n");
    watching.expect("first piped");
    desk.write("notes.txt", "other").write("b.py", "");
    watching.expect_rest();
    for word in ["second", "third"] {
        save_by_rename(&desk, "a.py", &format!("print('{word}', input())"));
        watching.expect(&format!("{word} piped"));
    }
    desk.write("a.py", "print(");
    watching.expect("does not compile");
    fs::remove_file(desk.path("a.py")).unwrap();
    watching.expect("error:");
    desk.write("a.py", "print('back')");
    watching.expect("back");
    watching.expect_rest();
    watching.interrupt();
}

#[test]
fn a_header_counts_wherever_it_lies_and_before_it_exists() {
    let desk = Desk::new();
    desk.write("a/a.c", "#include <stdio.h>\n#include \"../lib/word.h\"\nint main() { puts(WORD); }");
    desk.write("lib/word.h", "#include \"inner.h\"\n");
    let mut watching = Watching::start(&desk, "run a/a.c --unconfined", "");
    watching.expect("does not compile");
    for word in ["apple", "pear"] {
        desk.write("lib/inner.h", format!("#define WORD \"{word}\"\n"));
        watching.expect(word);
    }
    watching.interrupt();
}

#[test]
fn a_problems_files_count_and_reports_do_not() {
    let desk = Desk::new();
    desk.write("a.py", "print(input())").write("problem.toml", "title = 'Echo'").case("cases/1", "1\n", "1\n");
    let mut watching = Watching::start(&desk, "validate a.py --report cases/report.json --report report.html", "");
    watching.expect("passed the only case");
    watching.expect_rest();
    desk.case("cases/more/2", "2\n", "2\n");
    watching.expect("passed all 2");
    desk.write("cases/more/2.out", "3\n");
    watching.expect("passed 1 of 2");
    desk.write("problem.toml", "title = 'Repeat'");
    watching.expect("Repeat");
    watching.expect_rest();
    watching.interrupt();
}

#[test]
fn a_saved_counterexample_causes_no_loop() {
    let desk = Desk::new();
    desk.write("a.py", "print(0)").write("ref.py", "print(1)").write("gen.py", "import sys; print(sys.argv[1])");
    let mut watching = Watching::start(&desk, "stress a.py -r ref.py -g gen.py -n 3 --seed 1 --cache my/cache", "");
    watching.expect("WA");
    watching.expect_rest();
    desk.write("a.py", "print(2)");
    watching.expect("WA");
    watching.expect_rest();
    desk.write("ref.py", "print(2)");
    watching.expect("AC");
    watching.interrupt();
}

#[test]
fn a_save_or_an_interrupt_abandons_a_long_run() {
    let desk = Desk::new();
    let slow = |name| {
        format!(
            "#include <sys/prctl.h>\n#include <unistd.h>\nint main() {{ prctl(PR_SET_NAME, \"{name}\"); sleep(400); }}"
        )
    };
    desk.write("a.c", slow("first"));
    let watching = Watching::start(&desk, "run a.c -t 200s", "");
    wait_for_program(&desk, "first");
    desk.write("a.c", slow("second"));
    wait_for_program(&desk, "second");
    watching.interrupt();
}
