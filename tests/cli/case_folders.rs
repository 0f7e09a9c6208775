//! `--cases`, in each layout and however the files were saved.

use std::io::{Cursor, Write};

use bstr::ByteSlice;
use predicates::prelude::*;
use predicates::str::{contains, starts_with};
use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Desk, SAMPLE, example};

const ECHO: &str = "for (int c; (c = getchar()) != EOF;) putchar(c == '\\n' ? '$' : c);";

#[test]
fn every_layout_is_read_in_natural_order() {
    let desk = Desk::new();
    desk.case("t/case-10", "a\n", "a$").case("t/case-2", "b\n", "b$");
    desk.write("t/deep/x.in", "c\n").write("t/deep/x.ans", "c$");
    desk.write("t/1/input.txt", "d\n").write("t/1/output.txt", "d$");
    desk.write("t/NOTEPAD.IN.txt", "e\n").write("t/NOTEPAD.OUT.txt", "e$");
    desk.write("t/.hidden.in", "").write("t/case-2.in~", "").write("t/#x.in#", "").write("t/README.md", "");
    let report = desk.c("a.c", ECHO).assert_verdict("a.c --cases t", "AC");
    let names: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| case["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["1", "NOTEPAD", "case-2", "case-10", "deep/x"]);
    assert_eq!(desk.assert_verdict("a.c --cases t/deep/x.in", "AC")["cases"].as_array().unwrap().len(), 1);
}

#[test]
fn one_input_is_judged_whatever_else_lies_beside_it() {
    let desk = Desk::new();
    desk.case("1", "a\n", "a$").write("2.in", "").write("2.in.txt", "").c("a.c", ECHO);
    std::os::unix::fs::symlink("nowhere", desk.path("broken")).unwrap();
    desk.assert_verdict("a.c --cases 1.in", "AC");
}

#[test]
fn the_submission_gets_the_clean_input() {
    let desk = Desk::new();
    desk.case("t/crlf", "a\r\nb\r\n", "a$b$\r\n")
        .case("t/bom", "\u{feff}a\nb\n", "\u{feff}a$b$")
        .case("t/cut", "a\nb", "a$b$");
    desk.c("a.c", ECHO).assert_verdict("a.c --cases t", "AC");
}

#[test]
fn an_input_without_an_answer_gets_the_references() {
    let desk = Desk::new();
    desk.write("t/typed.in", SAMPLE.to_lowercase().replace('y', "y "));
    desk.run(&format!("validate {} --cases t", example("correct.cpp"))).success().stdout(starts_with("princesses"));
    desk.c("a.c", ECHO).run("validate a.c --cases t").code(1).stdout(contains("expected 2, got YYYYY$"));
    desk.write("t/typed.in", SAMPLE.replacen('S', "X", 1))
        .assert_refused("validate a.c --cases t", "typed.in: line 2, column 1");
}

#[test]
fn another_problems_cases_are_not_called_the_built_in_ones() {
    let desk = Desk::new();
    desk.case("t/1", "1 2\n", "1 2$").c("a.c", ECHO);
    desk.run("validate a.c --cases t")
        .success()
        .stdout(starts_with("custom (cases in t) · 2 s").and(contains("rincesses").not()));
    desk.write("t/2.in", "3\n").assert_refused("validate a.c --cases t", "--reference");
    desk.assert_verdict("a.c --cases t --reference a.c", "AC");
}

#[test]
fn a_folder_that_cannot_be_judged_is_an_error() {
    let desk = Desk::new();
    desk.c("a.c", ECHO).write("none/notes.md", "").assert_refused("validate a.c --cases none", "no cases in none");
    desk.case("t/1", "", "").write("t/2.out", "").assert_refused("validate a.c --cases t", "2.out has no input");
    desk.assert_refused("validate a.c --cases missing", "cannot read the cases in missing");
}

pub fn zip_of(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}

/// The names of the cases, which `a.c` must pass.
#[track_caller]
fn assert_cases(desk: &Desk, options: &str, wanted: &[&str]) {
    assert_eq!(names(&desk.assert_verdict(&format!("a.c {options}"), "AC")["cases"]), wanted);
}

#[test]
fn one_rule_pairs_the_layouts_of_other_judges() {
    let desk = Desk::new();
    let layouts = [
        ("a/in/00.txt", "a/out/00.txt", "a/00"),
        ("b/07", "b/07.a", "b/07"),
        ("c/echo.in.2b", "c/echo.out.2b", "c/echo.2b"),
        ("d/ECHO.INP", "d/ECHO.OUT", "d/ECHO"),
        ("e/I.4", "e/O.4", "e/4"),
        ("f/004.dat", "f/004.ans", "f/004"),
        ("g/input/input03.txt", "g/output/output3.txt", "g/input/03"),
        ("h/input_large.txt", "h/output_large.txt", "h/large"),
        ("i/t.in", "i/t.ok", "i/t"),
        ("j/예제 입력 1.txt", "j/예제 출력 1.txt", "j/예제 1"),
    ];
    for (input, answer, name) in layouts {
        desk.write(&format!("t/{input}"), format!("{name}\n")).write(&format!("t/{answer}"), format!("{name}$"));
    }
    assert_cases(desk.c("a.c", ECHO), "-c t", &layouts.map(|(.., name)| name));
    for (input, ..) in layouts {
        desk.run(&format!("explain a.c 't/{input}'")).success();
    }
}

#[test]
fn a_file_is_used_or_listed_or_refused() {
    let desk = Desk::new();
    desk.c("a.c", ECHO).case("t/1", "1\n", "stale").write("t/1.ans", "1$").write("t/1.err", "7");
    desk.write("t/README", "2024").write("t/input_maker.py", "").write("t/notes.txt", "to do").write("t/.x", "");
    let report = desk.json("validate a.c -c t");
    let mut unused = names(&report["unused_files"]);
    unused.sort();
    assert_eq!(unused, [".x", "1.err", "1.out", "README", "input_maker.py", "notes.txt"]);
    desk.run("validate a.c -c t").success().stdout(contains("not used as cases").and(contains("notes.txt")));

    for (name, content, cause) in [
        ("big.txt", "100000 3\n", "t/big.txt looks like part of a case"),
        ("case2", "abc\n", "t/case2 looks like part of a case"),
        ("2.inn", "5\n", "t/2.inn looks like part of a case"),
        ("input_big.txt", "abc\n", "t/input_big.txt has no answer"),
        ("expected_big.txt", "abc\n", "t/expected_big.txt has no input"),
        ("2.in.gz", "", "t/2.in.gz is packed"),
        ("1.in.txt", "", "are the same case"),
    ] {
        desk.write(&format!("t/{name}"), content).assert_refused("validate a.c -c t", cause);
        std::fs::remove_file(desk.path(&format!("t/{name}"))).unwrap();
    }
}

#[test]
fn a_compiled_program_is_no_answer() {
    let desk = Desk::new();
    desk.c("a.c", ECHO).write("t/a.in", "1\n").write("t/a.out", b"\x7fELF\x02\x01\x01\0");
    assert_cases(&desk, "-c t -r a.c", &["a"]);
    assert_cases(&desk, "-c t/a.in -r a.c", &["a"]);
}

#[test]
fn cases_may_be_given_several_times() {
    let desk = Desk::new();
    desk.c("a.c", ECHO).case("x/t/1", "a\n", "a$").case("y/t/1", "b\n", "b$").case("2", "c\n", "c$");
    assert_cases(&desk, "-c x/t -c y/t -c 2.in -c ./x/t", &["t/1", "t/1 (2)", "2"]);
}

#[test]
fn the_files_of_cph_and_cargo_compete_hold_cases() {
    let desk = Desk::new();
    let prob = |text: &str| format!(r#"{{"timeLimit":3000,"tests":[{{"input":"{text}","output":"{text}$"}}]}}"#);
    desk.c("a.c", ECHO).write(".cph/.a.c_9f.prob", prob("a")).write(".cph/.b.c_01.prob", prob("a").replace('$', "?"));
    for place in [".", ".cph", ".cph/.a.c_9f.prob"] {
        assert_cases(&desk, &format!("-c {place}"), &["1"]);
    }
    assert_eq!(desk.json("validate a.c -c .")["limits"]["time_ms"], 3000);
    desk.c("c.c", ECHO).assert_refused("validate c.c -c .", "hold different problems");

    let suite = "---\ntype: Batch\ntimelimit: 2s 500ms\nmatch:\n  Float:\n    relative_error: 1e-3\n    absolute_error: ~\n\
                 cases:\n  - name: sample1\n    in: |\n      1\n    out: |\n      0.3333\nextend: []\n";
    desk.write("testcases/a.yml", suite).write("testcases/b.yml", suite).c("a.c", r#"puts("0.33333333");"#);
    desk.write("testcases/a/in/x.txt", "2").write("testcases/a/out/x.txt", "0.3334");
    desk.write("testcases/b/in/x.txt", "2").write("testcases/b/out/x.txt", "9");
    assert_cases(&desk, "-c testcases", &["sample1", "a/x"]);
    assert_cases(&desk, "-c testcases/a.yml", &["sample1", "x"]);
    desk.write("many.yml", "type: Batch\nmatch: {Checker: {cmd: judge, shell: Bash}}\ncases: [{in: '1', out: '1'}]");
    desk.assert_refused("validate a.c -c many.yml", "pass --checker");
    desk.write("long.yml", suite.replace("2s 500ms", "500000000000years"));
    desk.assert_refused("validate a.c -c long.yml", "long.yml: timelimit: the time must be between");
}

#[test]
fn a_zip_is_read_as_its_folder_and_leaves_nothing() {
    let desk = Desk::new();
    let files = [("tests/1.in", "a\r\n"), ("tests\\1.out", "a$"), ("__MACOSX/tests/._1.in", "\0")];
    assert_cases(desk.c("a.c", ECHO).write("t.ZIP", zip_of(&files)), "-c t.ZIP", &["1"]);
    desk.write("t.zip", zip_of(&files[1..])).assert_refused("validate a.c -c t.zip", "t.zip/1.out has no input");
    desk.write("t.zip", zip_of(&[("../1.in", "")])).assert_refused("validate a.c -c t.zip", "leads out");
    desk.write("t.zip", "<html>").assert_refused("validate a.c -c t.zip", "cannot unpack t.zip");
    let mut linked = ZipWriter::new(Cursor::new(Vec::new()));
    linked.add_symlink("1.in", "../a.c", SimpleFileOptions::default()).unwrap();
    desk.write("t.zip", linked.finish().unwrap().into_inner()).assert_refused("validate a.c -c t.zip", "is a link");
    desk.write("t.7z", "").assert_refused("validate a.c -c t.7z", "unpack it first");
    assert_eq!(desk.temporary_files(), Vec::<String>::new());
}

#[test]
fn names_in_a_zip_may_be_in_a_windows_code_page() {
    let desk = Desk::new();
    desk.c("a.c", ECHO);
    for (encoding, input, answer, name) in [
        (encoding_rs::EUC_KR, "예제입력1.txt", "예제출력1.txt", "예제1"),
        (encoding_rs::SHIFT_JIS, "表の入力1.txt", "表の出力1.txt", "表の1"),
    ] {
        let (input, answer) = (encoding.encode(input).0, encoding.encode(answer).0);
        let (first, second) = ("I".repeat(input.len()), "O".repeat(answer.len()));
        let zip = zip_of(&[(&first, "a\n"), (&second, "a$")]).replace(first, input).replace(second, answer);
        assert_cases(desk.write("t.zip", zip), "-c t.zip", &[name]);
    }
}
