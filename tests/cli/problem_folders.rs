//! `problem.toml`, testcase.ac folders, `init` and `check`.

use std::os::unix::fs::symlink;

use predicates::str::contains;
use serde_json::Value;

use crate::support::{Desk, json_of};

pub const DOUBLE: &str = r#"long n; scanf("%ld", &n); printf("%ld\n", 2 * n);"#;
pub const SQUARE: &str = r#"long n; scanf("%ld", &n); printf("%ld\n", n * n);"#;
pub const CRASH: &str = "abort();";
pub const SPIN: &str = "while (clock() < 5 * CLOCKS_PER_SEC);";
const PRINT_SEED: &str = "puts(argv[1]);";

/// The report of `check`, which must find exactly these faults.
#[track_caller]
pub fn assert_faults(desk: &Desk, words: &str, ids: &[&str]) -> Value {
    let output = desk.command(&format!("check --json {words}")).output().unwrap();
    let report = json_of(&output);
    let found: Vec<_> = report["faults"].as_array().unwrap().iter().map(|fault| &fault["id"]).collect();
    assert_eq!(found, ids, "{report:#}");
    assert_eq!(output.status.code(), Some(i32::from(!ids.is_empty())));
    report
}

#[track_caller]
pub fn assert_says(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "{words:?} is not in {value:#}");
}

/// The problem of doubling a number. Its one case does not tell doubling from squaring.
fn doubling(settings: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.toml", settings).case("p/cases/two", "2\n", "4\n");
    desk.c("p/double.c", DOUBLE).c("p/square.c", SQUARE).c("p/crash.c", CRASH).c("p/seed.c", PRINT_SEED);
    desk
}

#[test]
fn init_writes_a_sound_problem_and_never_overwrites() {
    let desk = Desk::new();
    desk.run("init p").success();
    let report = assert_faults(&desk, "p -n 3", &[]);
    assert_eq!([&report["stored_cases"], &report["generated_cases"]], [2, 3]);
    desk.run("check p -n 0").success().stdout(contains("No faults"));
    assert_eq!(desk.json("stress p/solutions/overflows.c -p p -s 1 -n 2000")["verdict"], "WA");

    desk.write("q/format.txt", "mine").assert_refused("init q", "q/format.txt exists already");
    assert_eq!((desk.list("q").len(), desk.read("q/format.txt").as_str()), (1, "mine"));
}

#[test]
fn settings_saved_on_windows_apply_and_flags_win() {
    let text = "\u{feff}name = 'twice'\r\ntime_limit = 1.5\r\nmemory_limit = '64 MB'\r\nallowance = false\r\n\
                cases = '.\\cases'";
    let desk = doubling(text);
    desk.write("double.py", "print(2 * int(input()))");
    let report = desk.json("validate double.py -p p");
    assert_eq!(report["problem"], "twice");
    let limits = &report["submissions"][0]["limits"];
    assert_eq!([&limits["time_ms"], &limits["memory_kib"]], [1500, 65536]);
    assert_eq!(desk.json("validate p/double.c -p p -t 3")["limits"]["time_ms"], 3000);
    desk.command("validate double.c").current_dir(desk.path("p")).assert().success().stdout(contains("twice"));
}

#[test]
fn a_bad_setting_is_refused_with_its_place() {
    let desk = doubling("");
    desk.write("secret.c", "private").write("p/.env", "private");
    symlink("../secret.c", desk.path("p/link.c")).unwrap();
    for (settings, cause) in [
        ("title = 'a'\n  timelimit = 1", "line 2, column 3: unknown field `timelimit`"),
        ("[submissions]\nwrong = []", "line 2, column 1: unknown field `wrong`"),
        ("time_limit = 'fast'", "line 1, column 14: expected a time"),
        ("checker = 'float:x'", "needs a tolerance"),
        ("reference = 'none.c'", "line 1, column 13: cannot read p/none.c"),
        ("reference = '../secret.c'", "leads out"),
        ("reference = '/etc/passwd'", "leads out"),
        ("reference = 'link.c'", "leads out"),
        ("format = '.env'", "hidden file"),
        ("input_file = '../in.txt'", "without a folder"),
        ("output_file = '/tmp/out.txt'", "without a folder"),
        ("output_file = '..'", "without a folder"),
        ("interactor = 'seed.c'\ninput_file = 'in'", "interactive"),
    ] {
        desk.write("p/problem.toml", settings).assert_refused("check p", cause);
    }
    symlink("../../secret.c", desk.path("p/cases/stolen.in")).unwrap();
    desk.write("p/problem.toml", "").assert_refused("validate p/double.c -p p", "stolen.in leads out");
    desk.assert_refused("check .", "no problem folder");
}

#[test]
fn named_files_take_the_place_of_stdin_and_stdout() {
    let desk = doubling("input_file = 'a.in'\noutput_file = 'a.out'\nreference = 'files.c'\ngenerators = ['seed.c']");
    let reopen = r#"freopen("a.in", "r", stdin); freopen("a.out", "w", stdout);"#;
    desk.c("p/files.c", &format!("{reopen}{DOUBLE}")).c("wrong.c", &format!("{reopen}{SQUARE}"));
    desk.assert_verdict("p/files.c -p p", "AC");
    desk.assert_verdict("p/double.c -p p", "WA");
    assert_eq!(desk.json("stress p/files.c -p p -n 20")["verdict"], "AC");
    assert_eq!(desk.json("stress wrong.c -p p -n 20")["verdict"], "WA");
}

#[test]
fn each_label_is_held_to_its_verdict() {
    let desk = doubling("");
    desk.case("p/cases/three", "3\n", "6\n").c("p/spin.c", SPIN).write("p/broken.c", "int main(");
    let labels = "time_limit = '100ms'\n[submissions]\naccepted = ['double.c']\nwrong_answer = ['square.c']\n\
                  run_time_error = ['crash.c']\ntime_limit_exceeded = ['spin.c']\nrejected = ['crash.c']";
    let report = assert_faults(desk.write("p/problem.toml", labels), "p", &[]);
    assert_eq!(report["submissions"].as_array().unwrap().len(), 5);
    assert!(report["submissions"][0]["time_percent"].is_u64());

    let labels = "[submissions]\naccepted = ['square.c', 'broken.c']\nwrong_answer = ['crash.c', 'double.c']";
    let faults = ["compile-error", "wrong-label", "wrong-label", "uncaught"];
    let report = assert_faults(desk.write("p/problem.toml", labels), "p", &faults);
    assert_says(&report["faults"][1], "square.c is labelled accepted, but gets WA");
    assert_says(&report["faults"][3], "fail to catch double.c");
}

#[test]
fn a_generated_input_that_the_cases_lack_is_shown() {
    let desk = doubling("reference = 'double.c'\ngenerators = ['seed.c']\n[submissions]\nwrong_answer = ['square.c']");
    assert_eq!(assert_faults(&desk, "p -n 3", &["uncaught"])["faults"][0]["case"]["name"], "seed.c 1");
}

#[test]
fn a_broken_part_is_named() {
    let desk = doubling("");
    desk.write("p/broken.c", "int main(").write("p/small.txt", "n: 0..1").c("p/same.c", r#"puts("1");"#);
    desk.c("p/even.c", r#"int n; scanf("%d", &n); fputs("odd", stderr); return n % 2;"#);
    for (settings, id, words) in [
        ("generators = ['crash.c']", "unusable-input", "the generator crash.c failed"),
        ("generators = ['broken.c']", "broken-helper", "broken.c does not compile"),
        ("generators = ['seed.c']\nvalidator = 'even.c'", "invalid-input", "seed.c 1 is invalid: even.c rejects it"),
        ("validator = 'crash.c'", "judge-error", "SIGABRT"),
        ("format = 'small.txt'", "invalid-input", "two is invalid"),
        ("checker = 'crash.c'", "judge-error", "the checker crash.c failed"),
    ] {
        desk.write("p/problem.toml", format!("reference = 'double.c'\n{settings}"));
        assert_says(&assert_faults(&desk, "p -n 3", &[id])["faults"], words);
    }
    desk.write("p/problem.toml", "reference = 'double.c'\ngenerators = ['same.c']");
    assert_says(&assert_faults(&desk, "p -n 3", &["unusable-input"])["faults"], "repeats itself");
    assert_faults(desk.write("p/problem.toml", "reference = 'same.c'"), "p", &["reference-disagrees"]);
    desk.write("p/problem.toml", "reference = 'crash.c'\ngenerators = ['seed.c']");
    assert_faults(&desk, "p -n 2", &["no-answer", "reference-disagrees"]);
}

#[test]
fn a_testcase_ac_folder_loads_by_its_file_names() {
    let desk = Desk::new();
    let file = |name: &str| format!("testcase/boj/7/{name}");
    desk.write(&file("metadata.yaml"), "title: 2048\ntimeLimitMs: 1500\nmemoryLimitMb: 64\ncodes:\n  correct_b.c: c99");
    desk.c(&file("correct_a.c"), DOUBLE).c(&file("correct_b.c"), DOUBLE).c(&file("rejected.c"), SQUARE);
    desk.c(&file("generator_seed.c"), PRINT_SEED).case(&file("sample_1"), "2\n", "4\n");
    desk.write(&file("singlegen_0.py"), "print(0)").write(&file("singlegen_0.py.out"), "0");
    desk.write(&file("testcase_2.txt"), "2").write(&file("notes.txt"), "");
    desk.write(&file("validator.cpp"), "#include \"testlib.h\"\nint main() { return VALID; }");
    desk.write("third_party/testlib/testlib.h", "#define VALID 0");

    let report = assert_faults(&desk, "testcase/boj/7 -n 2", &[]);
    assert_eq!([&report["problem"], &report["title"], &report["skipped"][0]["name"]], ["7", "2048", "notes.txt"]);
    assert_eq!([&report["limits"]["time_ms"], &report["stored_cases"]], [1500, 3]);
    assert_eq!(report["submissions"][1]["language"], "C99");
    assert_faults(&desk, "testcase/boj/7 -n 0", &["uncaught"]);
    assert_eq!(desk.json("stress testcase/boj/7/rejected.c -p testcase/boj/7 -n 5")["verdict"], "WA");
}

#[test]
fn testcase_ac_metadata_decides_how_outputs_are_judged() {
    let desk = Desk::new();
    desk.write("testcase/koi/1/correct.py", "print('1 2')").write("testcase/koi/1/metadata.yaml", "outputOnly: true");
    for (printed, verdict) in [(r"1 \n2\n\n", "AC"), ("1  2", "PE"), ("1 3", "WA")] {
        desk.write("a.py", format!("print('{printed}')"));
        assert_eq!(desk.assert_verdict("a.py -p testcase/koi/1", verdict)["limits"]["time_ms"], 2000);
    }
    desk.write("testcase/koi/1/metadata.yaml", "outputOnly: true\nisSpecialJudge: true");
    desk.assert_refused("validate a.py -p testcase/koi/1", "special-judged");
    desk.assert_verdict("a.py -p testcase/koi/1 --checker float:1", "AC");
    desk.write("trims.py", "import sys\nsys.exit([open(name).read() for name in sys.argv[2:]] != ['1\\n2', '1 2'])");
    desk.write("a.py", r"print('1 \n2 \n')").assert_verdict("a.py -p testcase/koi/1 --checker trims.py", "AC");
    desk.write("testcase/koi/1/metadata.yaml", "timeLimit: 1").assert_refused("check testcase/koi/1", "timeLimit");
}

#[test]
fn a_testcase_ac_limit_of_zero_is_the_default() {
    let desk = Desk::new();
    desk.write("p/metadata.yaml", "timeLimitMs: 0\nmemoryLimitMb: 0").c("p/correct.c", DOUBLE);
    let report = assert_faults(desk.case("p/sample_1", "2\n", "4\n"), "p", &[]);
    assert_eq!([&report["limits"]["time_ms"], &report["limits"]["memory_kib"]], [2000, 256 << 10]);
}

#[test]
fn a_missing_reference_is_one_fault() {
    let desk = doubling("format = 'n.txt'\n[submissions]\nwrong_answer = ['square.c']");
    desk.write("p/n.txt", "n: 0..9").write("p/cases/three.in", "3\n");
    let report = assert_faults(&desk, "p", &["no-answer"]);
    assert_says(&report["faults"], "three has no answer: the problem has no reference");
    assert_eq!(report["skipped"][0]["name"], "square.c");
    assert_faults(desk.write("p/cases/three.out", "6\n"), "p", &[]);
}
