//! Custom checkers and interactors, by both conventions.

use crate::problem_folders::{CRASH, DOUBLE, SPIN, SQUARE, assert_faults, assert_says};
use crate::support::Desk;

/// A race would show on only some runs.
const REPEATS: usize = 25;

#[test]
fn a_checker_rules_by_its_convention() {
    let desk = Desk::new();
    desk.case("t/1", "3\n", "6\n").c("double.c", DOUBLE).c("square.c", SQUARE);
    let read = r#"int got, wanted; fscanf(fopen(argv[ANSWER], "r"), "%d", &wanted); fscanf(OUTPUT, "%d", &got);"#;
    let testlib = read.replace("ANSWER", "3").replace("OUTPUT", r#"fopen(argv[2], "r")"#);
    let kattis = read.replace("ANSWER", "2").replace("OUTPUT", "stdin");
    desk.c("testlib.c", &format!(r#"{testlib} fprintf(stderr, "saw %d", got); return got != wanted;"#));
    let tell = r#"chdir(argv[3]); fprintf(fopen("judgemessage.txt", "w"), "saw %d", got);"#;
    desk.c("kattis.c", &format!("{kattis} {tell} return 42 + (got != wanted);"));
    for convention in ["testlib", "kattis"] {
        let flags = format!("-c t --checker {convention}.c --convention {convention}");
        desk.assert_verdict(&format!("double.c {flags}"), "AC");
        assert_eq!(desk.assert_verdict(&format!("square.c {flags}"), "WA")["cases"][0]["detail"], "saw 9");
    }
}

#[test]
fn a_checker_that_fails_is_a_judge_error() {
    let desk = Desk::new();
    desk.case("t/1", "3\n", "6\n").c("a.c", DOUBLE).write("raises.py", "raise ValueError('oops')");
    desk.assert_verdict("a.c -c t --checker raises.py", "JE");
    for (body, convention, verdict) in [
        ("return 2;", "testlib", "PE"),
        ("return 3;", "testlib", "JE"),
        ("return 7;", "testlib", "JE"),
        ("return 42;", "testlib", "JE"),
        (CRASH, "testlib", "JE"),
        ("return 0;", "kattis", "JE"),
        (CRASH, "kattis", "JE"),
    ] {
        desk.c("k.c", body).assert_verdict(&format!("a.c -c t --checker k.c --convention {convention}"), verdict);
    }
    desk.write("p/problem.yaml", "validation: custom\nlimits: {validation_time: 0.1}");
    desk.write("p/data/secret/1.in", "3\n").write("p/data/secret/1.ans", "6\n");
    desk.c("p/output_validators/spin.c", &format!("{SPIN} return 42;"));
    assert_says(&desk.assert_verdict("a.c -p p -t 5", "JE"), "CPU time");
    desk.run("validate a.c -p p -t 5").code(2);
}

#[test]
fn without_a_reference_only_testlibs_failure_blames_the_submission() {
    let desk = Desk::new();
    desk.write("f", "n: 3..3").c("a.c", DOUBLE);
    for (convention, output, reject, verdict) in [
        ("testlib", r#"fopen(argv[2], "r")"#, 1, "WA"),
        ("kattis", "stdin", 43, "JE"),
        ("cms", r#"fopen(argv[3], "r")"#, 0, "JE"),
    ] {
        desk.c("k.c", &format!(r#"puts("0"); return getc({output}) == '6' ? 3 : {reject};"#));
        let report = desk.json(&format!("stress a.c -f f -n 1 --checker k.c --convention {convention}"));
        assert_eq!(report["verdict"], verdict, "{report:#}");
    }
}

/// Every repeat gets `verdict`, under both conventions. The interactor ends with ACCEPT or REJECT.
#[track_caller]
fn assert_dialogue(interactor: &str, solution: &str, limit: &str, repeats: usize, verdict: &str) {
    let desk = Desk::new();
    for case in 0..repeats {
        desk.write(&format!("t/{case}.in"), "3\n");
    }
    desk.c("a.c", &format!("setbuf(stdout, 0); int n; {solution}"));
    for (convention, accept, reject) in [("testlib", "0", "1"), ("kattis", "42", "43")] {
        let body = interactor.replace("ACCEPT", accept).replace("REJECT", reject);
        desk.c("i.c", &format!("setbuf(stdout, 0); int n; {body}"));
        let report = desk.validate(&format!("a.c -c t --interactor i.c --convention {convention} -t {limit} -j 4"));
        let verdicts: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
        assert_eq!(verdicts, vec![verdict; repeats], "{convention}: {report:#}");
    }
}

const ASK: &str = r#"int m; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n);
                     return scanf("%d", &m) == 1 && m == 2 * n ? ACCEPT : REJECT;"#;
const ANSWER: &str = r#"scanf("%d", &n); printf("%d\n", 2 * n);"#;
const FLOOD: &str =
    r#"static char block[1 << 16]; for (int i = 0; i < 48; i++) fwrite(block, 1, sizeof block, stdout);"#;

#[test]
fn a_rejection_comes_before_the_crash_that_it_causes() {
    assert_dialogue(ASK, r#"puts("0"); while (getchar() != EOF); abort();"#, "5", REPEATS, "WA");
}

#[test]
fn a_crash_comes_before_the_rejection_that_it_causes() {
    assert_dialogue(ASK, CRASH, "5", REPEATS, "RE");
    assert_dialogue(ASK, "", "5", REPEATS, "WA");
}

#[test]
fn writing_after_an_accept_is_harmless_and_crashing_is_not() {
    assert_dialogue(ASK, &format!("{ANSWER} while (getchar() != EOF); {FLOOD}"), "5", REPEATS, "AC");
    assert_dialogue(ASK, &format!("{ANSWER} while (getchar() != EOF); abort();"), "5", REPEATS, "RE");
}

#[test]
fn an_interactor_may_fill_the_pipe_of_a_solution_that_has_left() {
    assert_dialogue(&format!("{FLOOD} return REJECT;"), "", "5", REPEATS, "WA");
}

#[test]
fn a_deadlock_is_the_solutions_timeout() {
    assert_dialogue(ASK, r#"scanf("%d %d", &n, &n);"#, "50ms", 4, "TLE");
    assert_dialogue(&format!("{FLOOD} return REJECT;"), FLOOD, "50ms", 4, "TLE");
}

#[test]
fn an_interactors_crash_comes_first() {
    assert_dialogue(CRASH, "while (getchar() != EOF); abort();", "5", REPEATS, "JE");
    assert_dialogue("while (getchar() != EOF); abort();", CRASH, "5", REPEATS, "JE");
}

#[test]
fn interactive_problems_load_from_folders() {
    let desk = Desk::new();
    let interactor = |accept, reject| {
        format!("setbuf(stdout, 0); int n; {}", ASK.replace("ACCEPT", accept).replace("REJECT", reject))
    };
    desk.write("p/problem.yaml", "problem_format_version: 2025-09\ntype: interactive");
    desk.write("p/data/secret/1.in", "3\n").write("p/data/secret/1.ans", "");
    desk.c("p/output_validator/i.c", &interactor("42", "43"));
    desk.c("p/submissions/accepted/a.c", DOUBLE).c("p/submissions/wrong_answer/b.c", SQUARE);
    assert_faults(&desk, "p", &[]);

    desk.write(
        "q/problem.toml",
        "interactor = 'i.c'\nformat = 'f'\n[submissions]\naccepted = ['a.c']\nwrong_answer = ['b.c']",
    );
    desk.c("q/i.c", &interactor("0", "1")).c("q/a.c", DOUBLE).c("q/b.c", SQUARE).write("q/f", "n: 3..100");
    assert_faults(&desk, "q -n 3", &[]);
    assert_eq!(desk.json("stress q/b.c -p q -n 5")["counterexample"]["input"], "3\n");
}

#[test]
fn a_rejection_shrinks_whether_the_solution_exits_or_is_stopped() {
    let desk = Desk::new();
    desk.c("i.c", &format!("setbuf(stdout, 0); int n; {}", ASK.replace("ACCEPT", "0").replace("REJECT", "1")));
    desk.c("a.c", r#"int n; scanf("%d", &n); if (n > 3) { puts("0"); fflush(stdout); sleep(20); }"#);
    desk.c("g.c", r#"puts("50");"#).write("f", "n: 3..100");
    assert_eq!(desk.json("stress a.c --interactor i.c -g g.c -f f -n 1")["counterexample"]["input"], "3\n");
}
