//! Interactive problems.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::problem_folders::{CRASH, DOUBLE, SQUARE, assert_faults};
use crate::support::Desk;

const ASK: &str = r#"int m; puts("3"); return scanf("%d", &m) == 1 && m == 6 ? 0 : 1;"#;
const ANSWER: &str = r#"scanf("%d", &n); printf("%d\n", 2 * n);"#;
const THINK: &str = "while (clock() < CLOCKS_PER_SEC * 3 / 2);";

/// A race would show on only some runs.
const REPEATS: usize = 25;

/// With an interactor `i.c` and a solution `a.c`, both unbuffered.
fn desk(interactor: &str, solution: &str, cases: usize) -> Desk {
    let desk = Desk::new();
    for case in 0..cases {
        desk.write(&format!("t/{case}.in"), "3\n");
    }
    for (name, body) in [("i.c", interactor), ("a.c", solution)] {
        desk.c(name, &format!("setbuf(stdout, 0); int n; {body}"));
    }
    desk
}

#[track_caller]
fn assert_every_case(desk: &Desk, options: &str, verdict: &str) -> Value {
    let report = desk.assert_verdict(&format!("a.c -c t --interactor i.c {options}"), verdict);
    let cases = report["cases"].as_array().unwrap();
    assert!(cases.iter().all(|case| case["verdict"] == verdict), "{report:#}");
    report
}

#[test]
fn a_missing_flush_is_idle_whatever_the_interactor_makes_of_the_end() {
    let desk = Desk::new();
    desk.write("t/1.in", "3\n").c("a.c", r#"char reply; puts("?"); read(0, &reply, 1);"#);
    desk.write("i.py", "question = input()\nprint('yes', flush=True)");
    let report = desk.assert_verdict("a.c -c t --interactor i.py -t 0.1", "TLE");
    assert!(report["cases"][0]["detail"].as_str().unwrap().starts_with("idle"), "{report:#}");
    assert_eq!(report["hints"][0]["id"], "waiting");
}

#[test]
fn a_timeout_stands_when_the_interactor_cannot_bear_the_end() {
    assert_every_case(&desk("while (getchar() != EOF); abort();", THINK, 1), "-t 0.1", "TLE");
}

#[test]
fn flooding_a_slow_interactor_is_the_solutions_timeout() {
    for delay in ["usleep(5000);", "for (long end = clock() + 5000; clock() < end;);"] {
        let interactor =
            format!(r#"for (int i = 0; i < 6000 && getchar() != EOF; i++) {{ {delay} puts("no"); }} return 1;"#);
        let flood = "static char block[1 << 16]; for (int i = 0; i < 99; i++) write(1, block, sizeof block);";
        assert_every_case(&desk(&interactor, flood, 1), "-t 0.1", "TLE");
    }
}

#[test]
fn the_interactors_time_is_not_the_solutions() {
    for delay in [THINK, "usleep(1500000);"] {
        assert_every_case(&desk(&format!("{delay} {ASK}"), ANSWER, 1), "-t 0.1", "AC");
    }
}

#[test]
fn either_side_may_close_its_output_and_carry_on() {
    let doubles_at_the_end = r#"scanf("%d", &n); while (getchar() != EOF); printf("%d\n", 2 * n); return n != 3;"#;
    let closes = r#"puts("3"); close(1); return getchar() != '6';"#;
    assert_every_case(&desk(closes, doubles_at_the_end, 3), "", "AC");
    assert_every_case(&desk(doubles_at_the_end, closes, 3), "", "AC");
}

#[test]
fn a_wrong_reply_comes_before_the_crash_that_follows_it() {
    let wrong = r#"scanf("%d", &n); puts("7");"#;
    assert_every_case(&desk(ASK, &format!("{wrong} {CRASH}"), 200), "-j 8", "WA");
    let hesitant = r#"puts("3"); scanf("%d", &n); usleep(200000); return 1;"#;
    assert_every_case(&desk(hesitant, &format!("{wrong} return 1;"), 2), "", "WA");
}

#[test]
fn a_failure_shows_what_was_said() {
    let desk = desk(ASK, r#"scanf("%d", &n); printf("<b>"); usleep(1000); puts("\033[2J\377");"#, 1);
    desk.c("i.c", r#"char line[99]; puts("3"); fflush(stdout); fgets(line, 99, stdin); return 1;"#);
    let said = json!([
        {"number": 1, "from": "interactor", "text": "3"},
        {"number": 2, "from": "submission", "text": "<b>\u{1b}[2J\\xff"},
    ]);
    assert_eq!(assert_every_case(&desk, "", "WA")["cases"][0]["evidence"]["transcript"], said);
    let shown = "    interactor: 3\n    submission: <b>\\x1b[2J\\xff\n";
    desk.run("validate a.c -c t --interactor i.c --report r.html").stdout(contains(shown));
    let page = desk.read("r.html");
    assert!(page.contains("interactor: 3\nsubmission: &#60;b&#62;") && !page.contains('\x1b'), "{page}");
    desk.write("f", "n: 3..9").run("stress a.c --interactor i.c -f f -n 1").stdout(contains(shown));
}

#[test]
fn a_long_transcript_keeps_both_ends() {
    let interactor = r#"for (int i = 1; i <= 500; i++) printf("%d\n", i), scanf("%d", &n); return 1;"#;
    let desk = desk(interactor, r#"while (scanf("%d", &n) == 1) printf("%d%300s\n", -n, "");"#, 1);
    let report = assert_every_case(&desk, "", "WA");
    let lines = report["cases"][0]["evidence"]["transcript"].as_array().unwrap();
    assert_eq!((lines.len(), &lines[0]["text"], &lines[29]["number"]), (30, &json!("1"), &json!(1000)));
    assert_eq!(lines[29]["text"], format!("{:<160}…", -500));
    desk.run("validate a.c -c t --interactor i.c").stdout(contains("… 970 more lines"));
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

const ASK_FROM_FILE: &str = r#"int m; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n);
                     return scanf("%d", &m) == 1 && m == 2 * n ? ACCEPT : REJECT;"#;
const FLOOD: &str =
    r#"static char block[1 << 16]; for (int i = 0; i < 48; i++) fwrite(block, 1, sizeof block, stdout);"#;

#[test]
fn a_rejection_comes_before_the_crash_that_it_causes() {
    assert_dialogue(ASK_FROM_FILE, r#"puts("0"); while (getchar() != EOF); abort();"#, "5", REPEATS, "WA");
}

#[test]
fn a_crash_comes_before_the_rejection_that_it_causes() {
    assert_dialogue(ASK_FROM_FILE, CRASH, "5", REPEATS, "RE");
    assert_dialogue(ASK_FROM_FILE, "", "5", REPEATS, "WA");
}

#[test]
fn writing_after_an_accept_is_harmless_and_crashing_is_not() {
    assert_dialogue(ASK_FROM_FILE, &format!("{ANSWER} while (getchar() != EOF); {FLOOD}"), "5", REPEATS, "AC");
    assert_dialogue(ASK_FROM_FILE, &format!("{ANSWER} while (getchar() != EOF); abort();"), "5", REPEATS, "RE");
}

#[test]
fn an_interactor_may_fill_the_pipe_of_a_solution_that_has_left() {
    assert_dialogue(&format!("{FLOOD} return REJECT;"), "", "5", REPEATS, "WA");
}

#[test]
fn a_deadlock_is_the_solutions_timeout() {
    assert_dialogue(ASK_FROM_FILE, r#"scanf("%d %d", &n, &n);"#, "50ms", 4, "TLE");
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
        format!("setbuf(stdout, 0); int n; {}", ASK_FROM_FILE.replace("ACCEPT", accept).replace("REJECT", reject))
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
    desk.c(
        "i.c",
        &format!("setbuf(stdout, 0); int n; {}", ASK_FROM_FILE.replace("ACCEPT", "0").replace("REJECT", "1")),
    );
    desk.c("a.c", r#"int n; scanf("%d", &n); if (n > 3) { puts("0"); fflush(stdout); sleep(20); }"#);
    desk.c("g.c", r#"puts("50");"#).write("f", "n: 3..100");
    assert_eq!(desk.json("stress a.c --interactor i.c -g g.c -f f -n 1")["counterexample"]["input"], "3\n");
}
