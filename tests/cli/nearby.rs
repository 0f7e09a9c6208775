//! What lies beside a source, when no problem is named.

use serde_json::json;

use crate::support::Desk;

const DOUBLES: &str = "print(2 * int(input()))";
const FAILS_FROM_FIVE: &str = "n = int(input())\nprint(2 * n if n < 5 else 0)";

fn with_a_search(desk: &Desk) -> &Desk {
    desk.write("brute.py", DOUBLES).write("f.txt", "n: 1..9\n")
}

#[test]
fn a_search_takes_the_problem_or_the_limits_beside_its_source() {
    let desk = Desk::new();
    with_a_search(&desk).write("p/a.py", DOUBLES).write("p/ref.py", DOUBLES).write("p/f.txt", "n: 1..9\n");
    desk.write("p/problem.toml", "reference = 'ref.py'\nformat = 'f.txt'");
    let report = desk.json("stress p/a.py -n 5");
    assert_eq!(json!([report["title"], report["verdict"]]), json!(["from p/problem.toml", "AC"]));

    let cph = json!({"url": "https://atcoder.jp/x", "timeLimit": 3000, "tests": [{"input": "1", "output": "2"}]});
    desk.write("b.py", DOUBLES).write(".cph/.b.py_0f.prob", cph.to_string());
    let report = desk.json("stress b.py -r brute.py -f f.txt -n 5");
    assert_eq!(
        json!([report["title"], report["limits"]["time_ms"]]),
        json!(["cph's cases for b.py; as on AtCoder", 3000])
    );
}

#[test]
fn a_search_with_its_own_inputs_needs_no_cases_beside_it() {
    let desk = Desk::new();
    with_a_search(&desk).write("a.py", FAILS_FROM_FIVE).write("b.py", DOUBLES).case("test/1", "1\n", "2\n");
    desk.assert_refused("stress a.py -r brute.py", "cannot tell whether test/1.in is for a.py");
    assert_eq!(desk.json("stress a.py -r brute.py -f f.txt")["verdict"], "WA");
    // The note of its source is no stray file among the cases.
    let replayed = desk.command("validate a.py -c counterexamples").output().unwrap();
    let said = String::from_utf8_lossy(&replayed.stdout);
    assert!(replayed.status.code() == Some(1) && !said.contains(".sources"), "{said}");
}

#[test]
fn cases_may_lie_in_an_input_and_an_output_folder() {
    let desk = Desk::new();
    desk.write("sol.py", FAILS_FROM_FIVE).write("input/input1.txt", "1\n").write("output/output1.txt", "2\n");
    desk.write("input/input2.txt", "6\n").write("output/output2.txt", "12\n");
    let report = desk.assert_verdict("sol.py", "WA");
    assert_eq!([&report["cases"][0]["verdict"], &report["cases"][1]["verdict"]], ["AC", "WA"]);
}

#[test]
fn a_saved_crash_comes_back_without_an_answer() {
    let desk = Desk::new();
    desk.write("a.py", "n = int(input())\nprint(2 * n + 0 // (n - 7))")
        .write("f.txt", "n: 1..9\n")
        .case("1", "1\n", "2\n");
    assert_eq!(desk.json("stress a.py -f f.txt")["verdict"], "RE");
    desk.assert_verdict("a.py", "RE");
    assert_eq!(desk.write("a.py", DOUBLES).assert_verdict("a.py", "AC")["case_count"], 2);
}

#[test]
fn a_reference_that_is_slow_to_start_still_answers() {
    let desk = Desk::new();
    let fills_tables = "while (clock() < CLOCKS_PER_SEC * 1.3) {}";
    desk.c("brute.c", &format!(r#"{fills_tables} int n; scanf("%d", &n); printf("%d\n", 2 * n);"#));
    desk.write("a.py", DOUBLES).write("f.txt", "n: 1..1000\n");
    let report = desk.json("stress a.py -r brute.c -f f.txt -t 1s -n 1");
    assert_eq!(json!([report["verdict"], report["compared"]]), json!(["AC", 1]));
}
