//! What a wrong answer on any problem is told: overflows, nearby inputs, and state between tests.

use serde_json::{Value, json};

use crate::support::Desk;

fn hint<'r>(report: &'r Value, id: &str) -> Option<&'r Value> {
    report["hints"].as_array().unwrap().iter().find(|hint| hint["id"] == id)
}

#[track_caller]
fn assert_says(report: &Value, id: &str, words: &str) {
    assert!(hint(report, id).is_some_and(|hint| hint["text"].as_str().unwrap().contains(words)), "{report:#}");
}

/// A Java program that has read `int n`, with `body` from line 3 on.
fn java(body: &str) -> String {
    let start = "public class Main { public static void main(String[] args) {";
    format!("{start}\nint n = new java.util.Scanner(System.in).nextInt();\n{body}\n}} }}\n")
}

fn stress(desk: &Desk, submission: &str) -> Value {
    let report = desk.json(&format!("stress {submission} --format in.fmt --reference right.c -s 1 -n 2000"));
    assert_eq!(report["verdict"], "WA", "{report:#}");
    report
}

#[test]
fn an_overflow_gets_its_line_and_a_hash_that_passes_does_not() {
    let desk = Desk::new();
    desk.case("t/1", "3\n", "9\n").case("t/2", "100000\n", "10000000000\n");
    desk.write("a.java", java("int hash = n * 2000000011;\nlong area = n * n;\nSystem.out.println(area);"));
    desk.write(
        "a.c",
        "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n);\nvolatile int hash = n * 2000000011;\n\
         volatile int area = n * n;\nprintf(\"%d\\n\", area); }\n",
    );
    for name in ["a.java", "a.c"] {
        let report = desk.assert_verdict(&format!("{name} -c t"), "WA");
        assert_says(&report, "integer-overflow", &format!("{name}:4: "));
        assert_says(&report, "integer-overflow", "100000 * 100000");
    }
    // With no passing input to tell them apart, both lines are named.
    let report = desk.json("explain a.java t/2.in");
    assert_says(&report, "integer-overflow", "a.java:3: ");
    assert_says(&report, "integer-overflow", "also reports a.java:4.");
}

#[test]
fn an_overflow_that_also_passes_is_not_blamed() {
    let desk = Desk::new();
    desk.case("t/1", "3\n", "3\n").case("t/2", "100000\n", "7\n");
    desk.write("a.java", java("int hash = n * 2000000011;\nSystem.out.println(n);"));
    assert_says(&desk.assert_verdict("a.java -c t", "WA"), "integer-overflow", "may be meant");
}

#[test]
fn each_kind_of_java_arithmetic_is_checked_and_keeps_its_meaning() {
    let desk = Desk::new();
    desk.case("1", "100000\n", "1\n");
    let harmless = "final int K = 2 * 3; char c = 'a' + 1; switch (n) { case K: case K + 1: } \
                    int i = 0; int[] a = {n, n}; a[i++] += 1; Integer boxed = n; boxed -= 1; long big = n;";
    for (fault, said) in [
        ("a[i - 1] *= /* * */ boxed; n += big << 20;", "100001 * 99999 cannot"),
        ("n += big * big;", "10000100000 cannot"),
        ("n = (int) (big * big);", "10000000000 cannot"),
        ("big = big * big * big * big;", "type 'long'"),
        ("big = 1 << n / 2500;", "1 << 40"),
    ] {
        desk.write("a.java", java(&format!("{harmless}\n{fault}")));
        let report = desk.json("explain a.java 1.in");
        assert_says(&report, "integer-overflow", "a.java:4: ");
        assert_says(&report, "integer-overflow", said);
    }
}

#[test]
fn only_explain_rebuilds_for_small_numbers() {
    let desk = Desk::new();
    desk.case("1", "1\n", "2\n").c("a.c", "static int a[4]; volatile int at = argc + 3; printf(\"%d\", a[at] & 1);");
    assert_eq!(desk.assert_verdict("a.c -c 1.in", "WA")["hints"], json!([]));
    assert_says(&desk.json("explain a.c 1.in"), "out-of-bounds", "Found by a rebuild");
}

#[test]
fn a_shrunk_overflow_gets_its_line_and_its_threshold() {
    let desk = Desk::new();
    desk.write("in.fmt", "n: 1..1e6\n").c("right.c", r#"long n; scanf("%ld", &n); printf("%ld\n", n * n);"#);
    desk.c("a.c", r#"int n; scanf("%d", &n); printf("%d\n", n * n);"#);
    let report = stress(&desk, "a.c");
    assert_says(&report, "integer-overflow", "46341 * 46341");
    assert_says(&report, "nearest-passing", "n is 46340 instead of 46341");
}

#[test]
fn the_value_that_matters_is_told_from_the_one_that_does_not() {
    let desk = Desk::new();
    let program = |test: &str| format!(r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + ({test}));"#);
    desk.write("in.fmt", "a: 1..100, b: 1..100\n").c("right.c", &program("b > 50")).c("a.c", &program("b >= 50"));
    let report = stress(&desk, "a.c");
    assert_says(&report, "nearest-passing", "b is 49 instead of 50");
    assert_eq!(hint(&report, "nearest-passing").unwrap()["figures"][0]["panels"], json!([["1 49"]]));
    assert_says(&report, "irrelevant-values", "tried for a: 2, ");
}

const TESTS: &str = "t: 1..5\nrepeat t {\n  n: 1..5\n  a[n]: 1..9\n}\n";

/// Prints a sum for each test, after `reset`.
fn sums(reset: &str) -> String {
    format!(
        r#"int t, n, a, sum = 0; scanf("%d", &t);
        for (int test = 1; test <= t; test++) {{
            {reset}
            for (scanf("%d", &n); n--; sum += a) scanf("%d", &a);
            printf("Case #%d: %d\n", test, sum);
        }}"#
    )
}

#[test]
fn the_first_test_that_inherits_state_is_named() {
    let desk = Desk::new();
    desk.write("in.fmt", TESTS).c("right.c", &sums("sum = 0;")).c("a.c", &sums("if (test < 3) sum = 0;"));
    assert_says(&stress(&desk, "a.c"), "state-not-reset", "Test 3 passes alone");
    let unanswered = desk.json("stress a.c --format in.fmt -s 1 -n 2000");
    assert_says(&unanswered, "state-not-reset", "Test 3 gives one output alone");
    assert_eq!(unanswered["hints"].as_array().unwrap().len(), 1, "{unanswered:#}");
}

#[test]
fn rounds_that_share_state_in_the_reference_are_no_tests() {
    let desk = Desk::new();
    desk.write("in.fmt", TESTS).c("right.c", &sums("")).c("a.c", &sums("sum *= 2;"));
    assert_eq!(hint(&stress(&desk, "a.c"), "state-not-reset"), None);
}

#[test]
fn an_output_that_changes_is_called_unstable() {
    let desk = Desk::new();
    desk.write("in.fmt", "n: 1..9\n").write("a.py", "import os\nprint(os.urandom(8).hex())\n");
    assert_says(&desk.json("stress a.py --format in.fmt -s 1 -n 20"), "unstable-output", "Two runs");
}
