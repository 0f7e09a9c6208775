//! Mistakes in the call end with one clear line, and never with a panic.

use std::fs::File;
use std::process::Stdio;

use predicates::str::contains;

use crate::support::{Desk, SAMPLE};

#[test]
fn a_file_that_is_no_submission_is_named() {
    let desk = Desk::new();
    desk.write("empty.cpp", "").write("notes.txt", "hello").write("a.exe", "MZ\0\0").write("odd", "#!/no/such/shell\n");
    File::create(desk.path("huge.cpp")).unwrap().set_len(1 << 30).unwrap();
    for command in ["validate", "stress"] {
        for (name, cause) in [
            ("missing.cpp", "cannot read missing.cpp"),
            ("empty.cpp", "empty.cpp is empty"),
            ("notes.txt", "--language"),
            ("a.exe", "Windows program"),
            ("odd", "/no/such/shell"),
            ("huge.cpp", "larger than the limit of 16"),
            ("notes.txt --language cobol", "unknown language \"cobol\""),
        ] {
            desk.assert_refused(&format!("{command} {name}"), cause);
        }
    }
}

#[test]
fn a_nonsense_option_is_named() {
    let desk = Desk::new();
    for (option, cause) in [
        ("--time-limit 0", "between 1ms"),
        ("--time-limit -1s", "such as 2s"),
        ("--memory-limit lots", "such as 256MiB"),
        ("--memory-limit 3B", "1 MiB"),
        ("--jobs 0", "--jobs"),
        ("--shard 0/2", "counts from 1"),
        ("--runs 5 --exhaustive", "cannot be used with"),
    ] {
        desk.run(&format!("stress a.c {option}")).code(2).stderr(contains(cause));
    }
    desk.assert_refused("stress a.c --problem nowhere", "nowhere");
    desk.assert_refused("generate --count 40000000 --out t", "only 33,554,432");
}

#[test]
fn an_unwritable_folder_is_refused_before_the_work() {
    let desk = Desk::new();
    desk.write("file", "").c("a.c", "");
    desk.assert_refused("generate --count 1 --out file/t", "cannot make the folder file/t");
    desk.assert_refused("stress a.c --save file/t", "cannot write to file/t");
}

#[test]
fn an_oversized_case_is_refused() {
    let desk = Desk::new();
    desk.c("a.c", "").case("t/1", "", "1");
    File::create(desk.path("t/1.in")).unwrap().set_len(2 << 30).unwrap();
    desk.assert_refused("validate a.c --cases t", "larger than the limit of 1 GiB");
}

#[test]
fn a_closed_or_full_stdout_ends_cleanly() {
    let desk = Desk::new();
    desk.write("board", SAMPLE).c("a.c", "");
    for (words, status) in [("solve board", 0), ("validate a.c --cases board", 1), ("stress a.c --json", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = desk.process(words).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((closed.status.code(), closed.stderr), (Some(status), Vec::new()), "{words}");
        let full =
            desk.process(words).stdout(File::create("/dev/full").unwrap()).stderr(Stdio::piped()).output().unwrap();
        assert!(
            full.status.code() == Some(2) && full.stderr.starts_with(b"error: cannot write to stdout"),
            "{words}: {full:?}"
        );
    }
}
