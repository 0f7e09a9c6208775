//! ICPC/Kattis packages.

use std::os::unix::fs::symlink;

use crate::case_folders::zip_of;
use crate::problem_folders::{CRASH, DOUBLE, SPIN, SQUARE, assert_faults, assert_says};
use crate::support::Desk;

const CURRENT: &str = "problem_format_version: 2025-09\n";
/// Takes its bound from its first argument.
const VALIDATOR: &str = r#"int n; scanf("%d", &n); return n <= (argc > 1 ? atoi(argv[1]) : 9) ? 42 : 43;"#;
const CHECKER: &str = "import sys\n\
                       good = input().strip() == open(sys.argv[2]).read().strip()\n\
                       open(sys.argv[3] + 'judgemessage.txt', 'w').write('fine' if good else 'off\\nby a lot')\n\
                       sys.exit(42 if good else 43)";

fn package(metadata: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", metadata).c("p/input_validators/bound.c", VALIDATOR);
    for (name, input, answer) in [("sample/1", "2\n", "4\n"), ("secret/g/1", "3\n", "6\n")] {
        desk.write(&format!("p/data/{name}.in"), input).write(&format!("p/data/{name}.ans"), answer);
    }
    desk.c("p/submissions/accepted/double.c", DOUBLE);
    desk
}

#[test]
fn a_legacy_package_is_checked_and_lists_what_cannot_run() {
    let desk = package("\u{feff}name: Twice\r\nlimits:\r\n  memory: 128\r\n");
    desk.write("p/.timelimit", "0.1\n").write("p/input_validators/a.ctd", "EOF");
    desk.c("p/submissions/wrong_answer/square.c", SQUARE).c("p/submissions/run_time_error/crash.c", CRASH);
    desk.c("p/submissions/time_limit_exceeded/spin.c", SPIN).c("p/submissions/other/a.c", DOUBLE);
    desk.write("p/submissions/accepted/old.py", "#!/usr/bin/python2\nprint 4")
        .write("p/submissions/accepted/a.hs", "x");
    desk.write("p/submissions/accepted/two/twice.c", "int twice(int n) { return 2 * n; }");
    desk.c("p/submissions/accepted/two/a.c", r#"int n, twice(int); scanf("%d", &n); printf("%d", twice(n));"#);

    let report = assert_faults(&desk, "p", &[]);
    assert_eq!([&report["limits"]["time_ms"], &report["limits"]["memory_kib"]], [100, 128 << 10]);
    let listed = |key: &str, field: &str| {
        report[key].as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(listed("submissions", "verdict"), ["AC", "AC", "RE", "TLE", "WA"]);
    assert_eq!(listed("skipped", "name"), ["input_validators/a.ctd", "other/a.c", "accepted/a.hs", "accepted/old.py"]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let desk = package("");
    for (metadata, cause) in [
        ("type: multi-pass", "there is none"),
        ("type: submit-answer", "submit-answer problems are not supported"),
        ("problem_format_version: 2031-01", "2031-01 is not supported"),
        ("validation: custom", "there is none"),
        ("validator_flags: float_tolerance", "needs a tolerance"),
        ("validator_flags: ignore_order", "no flag \"ignore_order\""),
        ("name: a\nlimitz: 1", "limitz"),
        ("limits: {time_multiplier: 0}", "between 1 and 1000"),
    ] {
        desk.write("p/problem.yaml", metadata).assert_refused("check p", cause);
    }
    desk.write("p/problem.yaml", "# nothing\n");
    for (settings, cause) in [("grading: custom", "custom grader"), ("grader_flags: always_accept", "always_accept")] {
        desk.write("p/data/testdata.yaml", settings).assert_refused("check p", cause);
    }
    desk.write("p/data/testdata.yaml", "").write("p/data/secret/2.in", "1\n").assert_refused("check p", "no .ans");
    desk.write("p/static_validator/a.py", "").assert_refused("check p", "static validators");
}

#[test]
#[ignore = "needs PyPy"]
fn python_runs_under_pypy_unless_told_otherwise() {
    let desk = package("");
    desk.write("a.py", "print(2 * int(input()))");
    assert_eq!(desk.assert_verdict("a.py -p p -t 5", "AC")["language"], "PyPy 3");
    assert_eq!(desk.assert_verdict("a.py -p p -t 5 -l python", "AC")["language"], "Python 3");
}

#[test]
fn links_work_only_within_the_package() {
    for link in ["data/secret/2.in", "submissions/accepted/a.c", "include/c/a.h", "input_validators/v/a.c"] {
        let desk = package("");
        let link = desk.write("private", "1\n").path(&format!("p/{link}"));
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(desk.path("private"), link).unwrap();
        desk.assert_refused("check p", "leads out");
    }
    let desk = package("");
    symlink("../sample", desk.path("p/data/secret/again")).unwrap();
    assert_eq!(assert_faults(&desk, "p", &[])["stored_cases"], 3);
    symlink("..", desk.path("p/data/secret/loop")).unwrap();
    desk.assert_refused("check p", "loop");
}

#[test]
fn flags_come_from_the_problem_then_the_groups_then_the_case() {
    let desk = package("validator_flags: float_absolute_tolerance 0.5");
    desk.c("near.c", r#"int n; scanf("%d", &n); printf("%d.2\n", 2 * n);"#);
    desk.assert_verdict("near.c -p p -t 5", "AC");
    desk.assert_verdict("near.c -p p -t 5 --checker tokens", "WA");
    desk.write("p/data/secret/testdata.yaml", "output_validator_flags: float_absolute_tolerance 0.1");
    desk.write("p/data/secret/g/testdata.yaml", "input_validator_flags: 2");
    let cases = &desk.validate("near.c -p p -t 5")["cases"];
    assert_eq!([&cases[0]["verdict"], &cases[1]["verdict"]], ["AC", "WA"]);
    assert_says(&assert_faults(&desk, "p", &["invalid-input"])["faults"], "secret/g/1");

    let own = "output_validator_args: [float_tolerance, 1e-1]\ninput_validator_args: {bound: [3], other: [1]}";
    desk.write("p/problem.yaml", CURRENT).write("p/data/secret/g/1.yaml", own);
    let cases = &desk.validate("near.c -p p -t 5")["cases"];
    assert_eq!([&cases[0]["verdict"], &cases[1]["verdict"]], ["WA", "AC"]);
    assert_faults(&desk, "p", &[]);
}

#[test]
fn constants_included_files_arguments_and_case_files_reach_the_programs() {
    let desk = package(&format!("{CURRENT}constants: {{k: 2, top: {{value: 9, tex: nine}}}}"));
    desk.write("p/data/test_group.yaml", "input_validator_args: ['{{top.value}}']\nargs: [n.txt]");
    desk.write("p/data/sample/1.files/n.txt", "2").write("p/data/secret/g/1.files/n.txt", "3");
    desk.write("p/include/python3/__main__.py", "import mine, sys\nprint(mine.times({{k}}, open(sys.argv[1]).read()))");
    desk.write("p/include/default/k.txt", "{{k}}");
    desk.c(
        "p/submissions/accepted/k.c",
        r#"int n, k; scanf("%d", &n); fscanf(fopen("k.txt", "r"), "%d", &k); printf("%d", k * n + k - {{k}});"#,
    );
    assert_faults(&desk, "p", &[]);
    desk.write("mine.py", "def times(k, n): return k * int(n)").assert_verdict("mine.py -p p -t 5", "AC");
}

#[test]
fn a_validator_folder_may_bring_its_own_scripts() {
    let desk = package("validation: custom");
    desk.write("p/output_validators/v/check.py", CHECKER);
    desk.write("p/output_validators/v/run", "#!/bin/sh\nexec python3 \"$(dirname \"$0\")/check.py\" \"$@\"\n");
    desk.c("p/input_validators/v/v.c", VALIDATOR).write("p/input_validators/v/build", "#!/bin/sh\ncc v.c -o run\n");
    assert_faults(&desk, "p", &[]);
    assert_eq!(desk.c("a.c", SQUARE).assert_verdict("a.c -p p", "WA")["cases"][1]["detail"], "off");
    assert_says(
        &assert_faults(desk.write("p/input_validators/v/build", "true"), "p", &["broken-helper"]),
        "no run file",
    );
}

#[test]
fn submissions_yaml_adds_to_the_labels_and_overrides_them() {
    let desk = package(CURRENT);
    desk.write("p/output_validator/check.py", CHECKER).c("p/submissions/wrong_answer/square.c", SQUARE);
    let rules = |text: &str| desk.write("p/submissions/submissions.yaml", text);
    let sound =
        "wrong_answer/{square,b}.*:\n  message: by a lot\n  sample: {permitted: [AC]}\n  secret/*: {required: [WA]}";
    assert_faults(rules(sound), "p -t 5", &[]);
    assert_faults(rules("wrong_answer/*: {message: never}"), "p -t 5", &["wrong-label"]);
    assert_faults(rules("wrong_answer/*: {sample: {required: [WA]}}"), "p -t 5", &["uncaught"]);
    rules("accepted: {permited: {}}").assert_refused("check p", "permited is no known key");

    // It crashes only after its first wrong answer, which the legacy format would not notice.
    desk.c("p/submissions/wrong_answer/both.c", r#"int n; scanf("%d", &n); puts("0"); return n == 3;"#);
    assert_faults(rules(""), "p -t 5", &["wrong-label"]);
    assert_faults(rules("wrong_answer: {permitted: [AC, WA, RTE]}"), "p -t 5", &[]);
    rules("").write("p/problem.yaml", "validation: custom");
    assert_faults(&desk, "p -t 5", &[]);
    std::fs::rename(desk.path("p/submissions/wrong_answer"), desk.path("p/submissions/run_time_error")).unwrap();
    let report = assert_faults(&desk, "p -t 5", &["wrong-label"]);
    assert_says(&report["faults"], "square.c gets RE or MLE or OLE on no case");
}

#[test]
fn the_validators_own_tests_are_run() {
    let desk = package(CURRENT);
    desk.write("p/data/invalid_input/big.in", "10\n");
    for (group, output) in [("invalid_output", "3"), ("valid_output", " 2 ")] {
        desk.case(&format!("p/data/{group}/1"), "1\n", output).write(&format!("p/data/{group}/1.ans"), "2\n");
    }
    assert_faults(&desk, "p", &[]);
    desk.write("p/data/invalid_input/big.in", "9\n").write("p/data/invalid_output/1.out", "2");
    assert_faults(
        desk.write("p/data/valid_output/1.out", "3"),
        "p",
        &["lax-validator", "lax-checker", "rejected-answer"],
    );
}

#[test]
fn the_time_limit_is_derived_once_unless_it_is_given() {
    let desk =
        package(&format!("{CURRENT}limits: {{time_resolution: 0.001, time_multipliers: {{ac_to_time_limit: 20}}}}"));
    desk.c("p/submissions/accepted/slow.c", &format!("while (clock() < CLOCKS_PER_SEC / 20); {DOUBLE}"))
        .c("a.c", DOUBLE);
    let limit = |words: &str| desk.json(words)["limits"]["time_ms"].as_u64().unwrap();
    let derived = limit("validate a.c -p p");
    assert!(derived >= 1000 && derived % 20 == 0, "{derived}");
    assert_eq!(limit("validate a.c -p p"), derived);
    assert_eq!(limit("validate a.c -p p -t 7"), 7000);
    let checked = limit("check p");
    assert_eq!(limit("validate a.c -p p"), checked);

    desk.write("p/problem.yaml", format!("{CURRENT}limits: {{time_resolution: 600}}"));
    assert_eq!(limit("validate a.c -p p"), 600_000);
    desk.write(
        "p/problem.yaml",
        format!("{CURRENT}limits: {{time_limit: 40, time_multipliers: {{ac_to_time_limit: 1000}}}}"),
    );
    assert_says(&assert_faults(&desk, "p", &["time-margin"])["faults"], "slow.c");
    std::fs::remove_dir_all(desk.path("p/submissions")).unwrap();
    desk.write("p/problem.yaml", "").assert_refused("validate a.c -p p", "pass --time-limit");
}

#[test]
fn a_constant_keeps_its_text() {
    let constants = "# 상수\nconstants:\n  a: N\n  b: 007\n  c: &big 2e5\n  d: {value: 1_000, tex: 0.50} # note\n  e: 'off'\n  \
                     f: *big\n  g: 100000000000000000000\n";
    let desk = package(&format!("{CURRENT}name: Yes\n{constants}"));
    desk.c("p/submissions/accepted/double.c", r#"puts("{{a}} {{b}} {{c}} {{d}} {{d.tex}} {{e}} {{f}} {{g}}");"#);
    for name in ["sample/1", "secret/g/1"] {
        desk.write(&format!("p/data/{name}.ans"), "N 007 2e5 1_000 0.50 off 2e5 100000000000000000000\n");
    }
    assert_eq!(assert_faults(&desk, "p -t 5", &[])["title"], "Yes");
}

#[test]
fn a_packages_inputs_are_validated_as_stored() {
    let desk = package(CURRENT);
    desk.c("p/input_validators/lines.c", r"getchar(); return getchar() == '\n' ? 42 : 43;");
    assert_faults(&desk, "p -t 5", &[]);
    assert_faults(desk.write("p/data/sample/1.in", "2\r\n"), "p -t 5", &["invalid-input"]);
}

#[test]
fn braces_may_hold_spaces_and_an_empty_choice() {
    let desk = package(CURRENT);
    for rule in ["accepted/double{,2}.c: {required: [WA]}", "accepted/*: {'{ sample , x }/{ 1 }': {required: [WA]}}"] {
        assert_faults(desk.write("p/submissions/submissions.yaml", rule), "p -t 5", &["uncaught"]);
    }
}

#[test]
fn a_stray_copy_of_an_input_is_listed() {
    let desk = package("");
    desk.write("p/data/sample/1 copy.in", "2\n");
    assert_eq!(assert_faults(&desk, "p -t 5", &[])["skipped"][0]["name"], "data/sample/1 copy.in");
    let report = desk.json("validate p/submissions/accepted/double.c -p p -t 5");
    assert_eq!(report["unused_files"][0]["name"], "data/sample/1 copy.in");
    std::fs::remove_dir_all(desk.path("p/data")).unwrap();
    desk.assert_refused("check p", "p has no data folder");
}

#[test]
fn limits_come_from_domjudges_settings_and_the_formats_version() {
    let desk = package("");
    desk.write("p/domjudge-problem.ini", "; limits\r\nname = \"Twice; again\"\r\ntimelimit='3.5'\r\n");
    std::fs::remove_file(desk.path("p/problem.yaml")).unwrap();
    let report = assert_faults(&desk, "p", &[]);
    assert_eq!([&report["limits"]["time_ms"], &report["limits"]["memory_kib"]], [3500, 1 << 20]);
    assert_eq!(report["title"], "Twice; again");
    let report = assert_faults(desk.write("p/problem.yaml", CURRENT).write("p/.timelimit", "4"), "p", &[]);
    assert_eq!([&report["limits"]["time_ms"], &report["limits"]["memory_kib"]], [4000, 2 << 20]);
}

#[test]
fn languages_are_those_of_the_packages_judge() {
    let desk = package(CURRENT);
    assert_eq!(desk.c("a.cpp", DOUBLE).assert_verdict("a.cpp -p p -t 5", "AC")["language"], "C++23");
    desk.write("p/submissions/accepted/n.py", "print(2 * int(input()))");
    desk.write("p/submissions/submissions.yaml", "accepted/n.py: {language: python3numpy}");
    assert_eq!(assert_faults(&desk, "p -t 5", &[])["submissions"][1]["language"], "Python 3");
}

#[test]
fn the_table_shows_the_verdict_that_was_ruled_on() {
    let desk = package("");
    let wrong_then_crash = r#"int n; scanf("%d", &n); puts("0"); return n == 3;"#;
    desk.c("p/submissions/run_time_error/a.c", wrong_then_crash);
    assert_eq!(assert_faults(&desk, "p -t 5", &[])["submissions"][1]["verdict"], "RE");
    std::fs::rename(desk.path("p/submissions/run_time_error"), desk.path("p/submissions/wrong_answer")).unwrap();
    let report = assert_faults(desk.write("p/problem.yaml", CURRENT), "p -t 5", &["wrong-label"]);
    assert_eq!(report["submissions"][1]["verdict"], "RE");
}

#[test]
fn a_zipped_package_works_as_its_folder() {
    let desk = Desk::new();
    let solution = desk.c("a.c", DOUBLE).read("a.c");
    let files = [
        ("twice/problem.yaml", "name: Twice"),
        ("twice/submissions/accepted/a.c", &solution),
        ("twice/data/secret/1.in", "3\n"),
        ("twice/data/secret/1.ans", "6\n"),
    ];
    assert_eq!(assert_faults(desk.write("p.zip", zip_of(&files)), "p.zip", &[])["problem"], "twice");
    desk.c("b.c", SQUARE).assert_verdict("b.c -p p.zip", "WA");
    desk.write("p.zip", zip_of(&files[..3])).assert_refused("check p.zip", " p.zip/data/secret/1.in has no .ans");
    assert_eq!(desk.temporary_files(), Vec::<String>::new());
}

#[test]
fn a_timeout_in_one_group_does_not_show_the_margin_of_another() {
    let limits = "limits: {time_limit: 0.2, time_multipliers: {ac_to_time_limit: 1, time_limit_to_tle: 5}}";
    let desk = package(&format!("{CURRENT}{limits}"));
    // Far too slow on the sample, but only twice the limit on the secret case.
    let slow = r#"int n; scanf("%d", &n); while (clock() < CLOCKS_PER_SEC * (n == 2 ? 5 : 0.4)); printf("%d", 2 * n);"#;
    desk.c("p/submissions/time_limit_exceeded/slow.c", slow);
    desk.write("p/submissions/submissions.yaml", "time_limit_exceeded/slow.c: {secret: {required: [TLE]}}");
    assert_faults(&desk, "p --jobs 1", &["time-margin"]);
}

#[test]
fn an_included_driver_may_lie_in_a_folder() {
    let desk = package("limits: {time_limit: 5}");
    let driver = "import os, runpy\nrunpy.run_path(os.path.dirname(__file__) + '/../a.py', {'n': int(input())})";
    desk.write("p/include/python3/own/main.py", driver).write("a.py", "print(2 * n)");
    desk.assert_verdict("a.py -p p", "AC");
}
