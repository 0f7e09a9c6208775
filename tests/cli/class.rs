//! A folder of submissions: finding them, keeping them apart, and carrying on.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Child;

use predicates::str::contains;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Desk, json_of, signal, wait_for_program};

pub const RIGHT: &str = "#!/bin/sh\nread n\necho $((2 * n))\n";
/// Wrong from the input 3 on.
pub const WRONG: &str = "#!/bin/sh\nread n\necho $((n < 3 ? 2 * n : n))\n";
/// Right, once the file `gate` is not empty. It waits for half a minute at most.
pub const GATED: &str = r#"extern int prctl(int, ...); int n; scanf("%d", &n); prctl(15, "gated");
    for (int i = 0; i < 3000; i++) { FILE *f = fopen("GATE", "r"); if (fgetc(f) != EOF) break; fclose(f); usleep(10000); }
    printf("%d\n", 2 * n);"#;
pub const GATE_OPTIONS: &str = "--allow-read gate --time-limit 30s";

/// With the cases `t/1` to `t/5`, whose answer is twice the input.
pub fn doubling() -> Desk {
    let desk = Desk::new();
    for n in 1..=5 {
        desk.case(&format!("t/{n}"), &format!("{n}\n"), &format!("{}\n", 2 * n));
    }
    desk
}

pub fn gated(desk: &Desk, name: &str) {
    desk.write("gate", "").c(name, &GATED.replace("GATE", desk.path("gate").to_str().unwrap()));
}

pub fn start_until_gate(desk: &Desk, words: &str) -> Child {
    let child = desk.spawn(words);
    wait_for_program(desk, "gated");
    child
}

/// `name verdict` for each submission.
pub fn verdicts(report: &Value) -> Vec<String> {
    let line = |one: &Value| format!("{} {}", one["name"].as_str().unwrap(), one["verdict"].as_str().unwrap());
    report["submissions"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn submissions_are_found_at_any_depth_in_natural_order() {
    let desk = doubling();
    desk.write("c/s10/main", RIGHT).write("c/s2/main", WRONG).write("c/s2-late/a/b/main", RIGHT);
    desk.write("c/김철수/main.py", "print(2 * int(input()))").write("c/s3/main.py", "print(");
    let expected = ["s2/main WA", "s2-late/a/b/main AC", "s3/main.py CE", "s10/main AC", "김철수/main.py AC"];
    assert_eq!(verdicts(&desk.json("validate c --cases t")), expected);
    desk.run("validate c --cases t").code(1).stdout(contains("2/5")).stdout(contains("3 of 5 submissions accepted"));
    assert_eq!(verdicts(&desk.json("validate c/s10 c/s2/main ./c/s2 --cases t")), ["c/s10/main AC", "c/s2/main WA"]);
}

#[test]
fn names_that_are_not_utf8_stay_distinct() {
    let desk = doubling();
    desk.write("c/\\xfe", RIGHT);
    for name in [b"\xfe", b"\xff"] {
        fs::write(desk.path("c").join(std::ffi::OsStr::from_bytes(name)), RIGHT).unwrap();
    }
    assert_eq!(verdicts(&desk.json("validate c --cases t")), [r"\\xfe AC", r"\xfe AC", r"\xff AC"]);
}

#[test]
fn what_is_no_submission_is_listed_and_stops_nothing() {
    let desk = doubling();
    desk.write("c/good", RIGHT).write("c/empty.c", "").write("c/notes.txt", "hello").write("c/lib.h", "int x;");
    desk.write("c/.git/hook.py", "print(1)").write("private.c", "the secret").write("c/ref", RIGHT);
    File::create(desk.path("c/huge.cpp")).unwrap().set_len(1 << 32).unwrap();
    fs::create_dir(desk.path("c/nobody")).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, desk.path("c/pipe.c"), 0o644.into()).unwrap();
    for (link, target) in [("loop.c", "loop.c"), ("out.c", "../private.c"), ("up", ".."), ("copy", "good")] {
        symlink(target, desk.path("c").join(link)).unwrap();
    }
    let report = desk.json("validate c --cases t --reference c/ref");
    assert_eq!(verdicts(&report), ["good AC"]);
    let expected = [
        (".git", "hidden"),
        ("copy", "link to something else"),
        ("empty.c", "is empty"),
        ("huge.cpp", "larger than"),
        ("lib.h", "header"),
        ("loop.c", "looping"),
        ("nobody", "empty folder"),
        ("notes.txt", "known language"),
        ("out.c", "out of the folder"),
        ("pipe.c", "pipe"),
        ("ref", "problem's own"),
        ("up", "out of the folder"),
    ];
    assert_eq!(report["skipped"].as_array().unwrap().len(), expected.len(), "{report:#}");
    for (skipped, (name, cause)) in report["skipped"].as_array().unwrap().iter().zip(expected) {
        assert!(skipped["name"] == name && skipped["reason"].as_str().unwrap().contains(cause), "{skipped}");
    }
    desk.run("validate c/good c/pipe.c --cases t").success().stdout(contains("c/pipe.c is a pipe"));
}

#[test]
fn a_folder_too_deep_to_read_stops_nothing() {
    let desk = doubling();
    let chain = ["d".repeat(250).as_str(); 10].join("/");
    desk.write("c/good", RIGHT).write(&format!("c/{chain}/x"), "").write(&format!("lower/{chain}/main"), RIGHT);
    fs::rename(desk.path("lower"), desk.path(&format!("c/{chain}/lower"))).unwrap();
    let report = desk.json("validate c --cases t");
    assert_eq!(verdicts(&report), ["good AC"]);
    assert!(report["skipped"].to_string().contains("File name too long"), "{}", report["skipped"]);
}

#[test]
fn cases_and_reports_in_the_folder_are_left_out() {
    let desk = doubling();
    desk.write("good", RIGHT).write("t/gen.py", "print(1)").write("grades.csv", "old");
    let report = desk.json("validate . --cases t --report grades.csv");
    assert_eq!((verdicts(&report), &report["skipped"]), (vec!["good AC".to_owned()], &json!([])));
}

#[test]
fn a_folder_without_submissions_is_an_error() {
    let desk = doubling();
    desk.write("c/notes.txt", "hello").write("good", RIGHT);
    fs::create_dir(desk.path("none")).unwrap();
    desk.assert_refused("validate c --cases t", "no submission in c (c/notes.txt is not");
    desk.assert_refused("validate none --cases t", "no submission in none");
    desk.assert_refused("validate good typo --cases t", "cannot read typo");
}

#[test]
fn a_chosen_language_takes_only_its_own_files() {
    let desk = doubling();
    let source = "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n); }";
    desk.write("c/a.c", source).write("c/b", RIGHT).write("c/notes.txt", "hello").write("plain/a.txt", source);
    let report = desk.json("validate c --cases t --language c99");
    assert_eq!(verdicts(&report), ["a.c AC", "b AC"]);
    assert!(report["submissions"][0]["language"].as_str().unwrap().contains("99"));
    desk.assert_verdict("plain --cases t --language c99", "AC");
}

#[test]
fn nobody_can_use_a_classmates_file_or_the_reference() {
    let desk = doubling();
    desk.write("c/copier.sh", "#!/bin/sh\nexec sh honest.sh\n").write("c/honest.sh", RIGHT);
    desk.write("c/bob/twice.h", "#define TWICE(n) (2 * n)\n");
    let user = |header| format!("#include \"{header}\"\nint n; scanf(\"%d\", &n); printf(\"%d\", TWICE(n));");
    desk.c("c/bob/main.c", &user("twice.h")).c("c/alice.c", &user("bob/twice.h"));
    let expected = ["alice.c CE", "bob/main.c AC", "copier.sh RE", "honest.sh AC"];
    assert_eq!(verdicts(&desk.json("validate c --cases t")), expected);
    desk.assert_verdict("c/alice.c --cases t", "AC");
    desk.assert_verdict("c/copier.sh --cases t", "AC");
    desk.assert_verdict("c/copier.sh --cases t --reference c/honest.sh", "RE");
    desk.write("n.fmt", "n: 1..9");
    assert_eq!(desk.json("stress c/copier.sh --reference c/honest.sh --format n.fmt --runs 1")["verdict"], "RE");
}

#[test]
fn a_stopped_run_keeps_what_it_finished() {
    for stop in [Signal::INT, Signal::KILL] {
        let desk = doubling();
        desk.write("c/a", RIGHT).write("c/b", WRONG).write("c/d", RIGHT);
        gated(&desk, "c/c.c");
        let words = format!("validate c --cases t -j1 {GATE_OPTIONS} --report r.csv --report r.xml");
        let child = start_until_gate(&desk, &format!("{words} --json"));
        signal(&child, stop);
        let output = child.wait_with_output().unwrap();
        let mut resume = format!("{words} --resume");
        if stop == Signal::INT {
            let report = json_of(&output);
            assert_eq!(output.status.code(), Some(130));
            assert_eq!(
                (verdicts(&report), &report["pending"]),
                (vec!["a AC".into(), "b WA".into()], &json!(["c.c", "d"]))
            );
            assert!(
                desk.read("r.csv").contains(r#""c.c","unfinished""#) && desk.read("r.xml").contains(r#"errors="2""#)
            );
            resume = report["resume"].as_str().unwrap().split_once("tribunal ").unwrap().1.into();
        }
        desk.write("gate", "open");
        let report = desk.json(&resume);
        assert_eq!(verdicts(&report), ["a AC", "b WA", "c.c AC", "d AC"]);
        assert_eq!(report["kept"], 2);
    }
}

#[test]
fn an_unfinished_run_destroys_no_finished_result() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/d", WRONG);
    gated(&desk, "c/c.c");
    let words = format!("validate c --cases t -j1 {GATE_OPTIONS} --report r.csv");
    desk.write("gate", "open").run(&words).code(1);
    let finished = desk.read("r.csv");
    let child = start_until_gate(desk.write("gate", ""), &words);
    signal(&child, Signal::INT);
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("r.unfinished.csv"), "{output:?}");
    assert_eq!(desk.read("r.csv"), finished);
    assert!(desk.read("r.unfinished.csv").contains(r#""d","unfinished""#));
    assert_eq!(desk.write("gate", "open").json(&format!("{words} --resume"))["kept"], 3);
}

#[test]
fn an_edit_that_is_undone_leaves_no_verdict_behind() {
    let desk = doubling();
    desk.write("c/d", RIGHT);
    gated(&desk, "c/c.c");
    let words = format!("validate c --cases t -j1 {GATE_OPTIONS}");
    let child = start_until_gate(&desk, &words);
    desk.write("c/d", WRONG).write("gate", "open");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(1));
    assert_eq!(verdicts(&desk.write("c/d", RIGHT).json(&format!("{words} --resume"))), ["c.c AC", "d AC"]);
}

#[test]
fn cases_that_fail_fast_left_out_are_not_counted_as_failed() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/b", WRONG);
    desk.run("validate c --cases t --fail-fast")
        .stdout(contains(" 2/3 "))
        .stdout(contains("2 later cases did not run"));
    desk.run("validate c/b --cases t --fail-fast").stdout(contains("2 did not run"));
}

#[test]
fn the_page_of_an_interrupted_submission_does_not_call_it_accepted() {
    let desk = doubling();
    gated(&desk, "a.c");
    let child = start_until_gate(&desk, &format!("validate a.c --cases t {GATE_OPTIONS} --report r.html"));
    signal(&child, Signal::INT);
    child.wait_with_output().unwrap();
    assert!(desk.read("r.html").contains("0 of 1 submission accepted, 1 unfinished"));
}

#[test]
fn a_link_error_is_shown_by_its_cause() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/b.c", "int twice(int); int main() { return twice(0); }");
    desk.run("validate c --cases t").stdout(contains("undefined reference to `twice'"));
}

#[test]
fn resuming_rejudges_what_has_changed() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/b", WRONG);
    let kept = |options: &str| desk.json(&format!("validate c --cases t {options}"))["kept"].as_u64().unwrap();
    let first = desk.json("validate c --cases t --resume");
    assert_eq!(desk.json("validate c --cases t --resume")["submissions"], first["submissions"]);
    assert_eq!([kept("--resume"), kept(""), kept("--resume -t 3s"), kept("--resume --checker exact")], [2, 0, 0, 0]);
    desk.write("c/b", RIGHT).write("c/late", WRONG).write("t/1.in", "1\r\n");
    let report = desk.json("validate c --cases t --resume");
    assert_eq!((verdicts(&report).join(", "), &report["kept"]), ("a AC, b AC, late WA".into(), &json!(1)));
    desk.write("t/1.out", "3\n");
    assert_eq!(verdicts(&desk.json("validate c --cases t --resume")), ["a WA", "b WA", "late WA"]);
}

#[test]
fn a_broken_jar_is_its_authors_fault() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/b.jar", "no archive");
    desk.run("validate c --cases t").code(1).stdout(contains("CE  b.jar"));
}

#[test]
fn a_judge_error_is_not_kept() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/b.c", "int main;").write("l.toml", "[languages.c]\nbuild = ['no-such-compiler']");
    for kept in [0, 1] {
        let report = desk.json("validate c --cases t --resume --languages l.toml");
        assert_eq!((verdicts(&report).join(", "), &report["kept"]), ("a AC, b.c JE".into(), &json!(kept)));
    }
}

#[test]
fn a_line_of_progress_that_a_kill_cut_short_costs_only_itself() {
    let desk = doubling();
    desk.write("c/a", RIGHT).write("c/b", WRONG);
    let kept = || desk.json("validate c --cases t --resume --cache cache")["kept"].clone();
    assert_eq!(kept(), 0);
    let mut files = walkdir::WalkDir::new(desk.path("cache")).into_iter().flatten();
    let journal = files.find(|file| file.file_name() == "journal.jsonl").unwrap().into_path();
    File::options().write(true).open(&journal).unwrap().set_len(journal.metadata().unwrap().len() - 9).unwrap();
    assert_eq!([kept(), kept()], [1, 2]);
}

#[test]
fn a_package_keeps_its_reference_as_a_submission_and_its_included_files_count() {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Twice\n")
        .write("p/data/secret/1.in", "2\n")
        .write("p/data/secret/1.ans", "4\n");
    for name in ["a", "b"] {
        desk.write(&format!("p/submissions/accepted/{name}.py"), "from factor import K\nprint(K * int(input()))");
    }
    for (factor, verdict) in [(2, "AC"), (3, "WA")] {
        desk.write("p/include/python3/factor.py", format!("K = {factor}"));
        let report = desk.json("validate p/submissions/accepted --problem p --time-limit 2s --resume");
        assert_eq!(verdicts(&report), [format!("a.py {verdict}"), format!("b.py {verdict}")]);
    }
}
