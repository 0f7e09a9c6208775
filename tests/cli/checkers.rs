//! Custom checkers, by each convention.

use crate::problem_folders::{CRASH, DOUBLE, SPIN, SQUARE, assert_says};
use crate::support::Desk;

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
