//! What `stress` finds without a reference, or past its reach.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::Desk;

const READ: &str = r#"static int a[100001]; int n; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);"#;
const SUM: &str = r#"sum = 0; for (int i = 0; i < n; i++) sum += a[i]; printf("%ld\n", (long) sum);"#;

/// The problem is to print the sum of an array. The brute force runs out of memory past 60 elements.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("sum.fmt", "n: 1..100000\na[n]: 1..100000\n").c("right.c", &format!("{READ} long {SUM}"));
    desk.c("brute.c", &format!("{READ} if (n > 60) for (volatile long i = 0; i < 1e10; i++); long {SUM}"));
    desk
}

fn hint_ids(report: &Value) -> Vec<&str> {
    report["hints"].as_array().unwrap().iter().map(|hint| hint["id"].as_str().unwrap()).collect()
}

#[test]
fn a_pass_without_a_reference_says_that_nothing_was_compared() {
    let desk = desk();
    let report = desk.json("stress right.c -f sum.fmt -n 25 -s 1");
    assert_eq!([&report["verdict"], &report["runs"], &report["compared"]], [&json!("AC"), &json!(25), &json!(0)]);
    desk.run("stress right.c -f sum.fmt -n 25 -s 1")
        .success()
        .stdout(contains("No answer was compared. Inputs, up to n = 100000"));
}

#[test]
fn without_a_reference_the_stored_answers_are_compared() {
    let desk = desk();
    desk.case("test/1", "1\n4\n", "4\n")
        .case("test/2", "2\n4 5\n", "9\n")
        .c("first.c", &format!("{READ} n = 1; long {SUM}"));
    let report = desk.json("stress first.c -f sum.fmt -n 5");
    assert!(report["verdict"] == "WA" && report["counterexample"]["expected"] == "9\n", "{report:#}");
    desk.run("stress right.c -f sum.fmt -n 5").success().stdout(contains("it passes 2 stored cases"));
}

#[test]
fn a_pass_says_how_far_the_reference_reached() {
    let report = desk().json("stress right.c -r brute.c -f sum.fmt -n 60 -s 1 --reference-time-limit 0.2s");
    let size = |field: &str| report[field]["greatest"].as_str().unwrap()["n = ".len()..].parse::<u32>().unwrap();
    assert!(report["verdict"] == "AC" && size("compared_up_to") <= 60 && size("tried_up_to") == 100_000, "{report:#}");
    assert!((1..60).contains(&report["compared"].as_u64().unwrap()));
}

#[test]
fn a_crash_past_the_reference_is_found_shrunk_and_replayable() {
    let desk = desk();
    desk.c("short.c", &format!("{READ} if (n > 5000) abort(); long {SUM}"));
    for reference in ["", "-r brute.c --reference-time-limit 0.2s"] {
        let report = desk.json(&format!("stress short.c {reference} -f sum.fmt -n 20 -s 1"));
        let found = &report["counterexample"];
        assert!(report["verdict"] == "RE" && found["lacks_answer"] == true, "{report:#}");
        assert!(found["input"].as_str().unwrap().starts_with("5001\n"));
        assert!(found["replay"].as_str().unwrap().contains("tribunal run short.c"));
    }
}

#[test]
fn an_overflow_past_the_reference_fails_and_one_beside_a_right_answer_is_a_hint() {
    let desk = desk();
    desk.c("narrow.c", &format!("{READ}\nint {SUM}"));
    let search = "-r brute.c -f sum.fmt -n 40 -s 1 --reference-time-limit 0.2s --shrink-for 2s";
    let report = desk.json(&format!("stress narrow.c {search}"));
    assert!(report["verdict"] == "RE" && report.to_string().contains("overflow"), "{report:#}");

    let hash = "volatile int hash = 7; for (int i = 0; i < n; i++) hash = hash * 1000003 + a[i];";
    desk.c("hashed.c", &format!("{READ} {hash} long {SUM}"));
    let report = desk.json(&format!("stress hashed.c {search}"));
    assert!(report["verdict"] == "AC" && report["hints"].to_string().contains("overflow"), "{report:#}");
}

#[test]
fn output_that_changes_from_run_to_run_fails() {
    let desk = desk();
    desk.write("moody.py", "import os\nprint(os.urandom(8).hex())\n");
    let report = desk.json("stress moody.py -f sum.fmt -n 10 -s 1");
    assert!(report["verdict"] == "WA" && report.to_string().contains("a second run differs"), "{report:#}");
}

#[test]
fn state_kept_between_tests_fails_and_numbered_output_does_not() {
    let desk = Desk::new();
    desk.write("tests.fmt", "t: 1..50\nrepeat t {\n n: 1..20\n a[n]: 1..9\n}\n");
    let program = |reset: &str| {
        format!(
            r#"int t, n, x, sum = 0; scanf("%d", &t); for (int test = 1; test <= t; test++) {{ {reset}
            for (scanf("%d", &n); n--; sum += x) scanf("%d", &x); printf("Case #%d: %d\n", test, sum); }}"#
        )
    };
    desk.c("clean.c", &program("sum = 0;")).c("stale.c", &program(""));
    assert_eq!(desk.json("stress clean.c -f tests.fmt -n 200 -s 1")["verdict"], "AC");
    let report = desk.json("stress stale.c -f tests.fmt -n 200 -s 1");
    assert_eq!(report["counterexample"]["input"], "2\n1\n1\n1\n1\n", "{report:#}");
    assert!(hint_ids(&report).contains(&"state-not-reset"), "{report:#}");
}

#[test]
fn stored_answers_tell_tests_from_queries_whatever_their_count_is_called() {
    let desk = Desk::new();
    desk.write("q.fmt", "q: 1..50\nrepeat q {\n n: 1..20\n a[n]: 1..9\n}\n");
    let program = |reset: &str| {
        format!(
            r#"int q, n, x, most = 0; for (scanf("%d", &q); q--; printf("%d\n", most)) {{ {reset}
            for (scanf("%d", &n); n--; most = x > most ? x : most) scanf("%d", &x); }}"#
        )
    };
    desk.c("stale.c", &program("if (most != 9) most = 0;")).c("running.c", &program(""));
    let input = "3\n2\n5 1\n1\n2\n1\n7\n";
    desk.case("tests/1", input, "5\n2\n7\n").case("queries/1", input, "5\n5\n7\n");
    let report = desk.json("stress stale.c -f q.fmt --cases tests -n 300 -s 1");
    assert_eq!(report["counterexample"]["input"], "2\n1\n9\n1\n1\n", "{report:#}");
    assert_eq!(desk.json("stress running.c -f q.fmt --cases queries -n 300 -s 1")["verdict"], "AC");
}

#[test]
fn a_checker_alone_judges_a_constructive_problem() {
    let desk = Desk::new();
    desk.write("n.fmt", "n: 2..1e9\n");
    desk.write(
        "check.py",
        "import sys\nn = int(open(sys.argv[1]).read())\nparts = [int(word) for word in open(sys.argv[2]).read().split()]\n\
         sys.exit(0 if len(parts) == 2 and min(parts) > 0 and sum(parts) == n else 1)\n",
    );
    desk.c("split.c", r#"int n; scanf("%d", &n); printf("%d %d\n", n / 2, n - n / 2);"#);
    desk.c("halves.c", r#"int n; scanf("%d", &n); printf("%d %d\n", n / 2, n / 2);"#);
    let report = desk.json("stress split.c -f n.fmt --checker check.py -n 30 -s 1");
    assert!(report["verdict"] == "AC" && report["compared"] == 30, "{report:#}");
    let report = desk.json("stress halves.c -f n.fmt --checker check.py -n 30 -s 1");
    assert!(report["verdict"] == "WA" && report["counterexample"]["input"] == "3\n", "{report:#}");
    let replay = report["counterexample"]["replay"].as_str().unwrap().split_once(" validate ").unwrap().1;
    desk.assert_verdict(replay, "WA");
    desk.assert_verdict(&replay.replace("halves.c", "split.c"), "AC");

    desk.write("same.py", "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())\n");
    let report = desk.json("stress halves.c -f n.fmt --checker same.py -n 30 -s 1");
    assert!(report["verdict"] == "JE" && report.to_string().contains("pass --reference"), "{report:#}");
}

#[test]
fn samples_are_varied_and_compared_beside_a_reference_that_does_only_the_shortest_inputs() {
    let desk = desk();
    desk.c("brute.c", &format!("{READ} if (n > 15) for (volatile long i = 0; i < 1e10; i++); long {SUM}"));
    desk.case("t/1", "3\n48211 7 90313\n", "138531\n");
    // The source holds none of these numbers, so only an edit of the sample leads here.
    desk.c(
        "wrong.c",
        &format!("{READ} a[1] += n == 3 && a[1] > 7 && a[0] == 211 + 6 * 8000 && a[2] == 313 + 9 * 10000; long {SUM}"),
    );
    let report =
        desk.json("stress wrong.c -r brute.c -f sum.fmt --cases t --for 120s -s 1 --reference-time-limit 0.4s");
    assert_eq!(report["counterexample"]["input"], "3\n48211 8 90313\n", "{report:#}");
}
