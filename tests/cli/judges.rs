//! `--judge`, and the judge of a problem's URL.

use serde_json::json;

use crate::support::Desk;

const ON_TWO_LINES: &str = "print(1)\nprint(2)";

#[test]
fn only_baekjoon_gives_allowances_and_compares_lines() {
    let desk = Desk::new();
    desk.case("c/1", "\n", "1 2\n").write("a.py", ON_TWO_LINES);
    for (flag, title, verdict, millis) in [
        ("", "cases in c", "PE", 8000),
        ("--judge boj", "cases in c", "PE", 8000),
        ("--judge codeforces", "cases in c; as on Codeforces", "AC", 2000),
        ("--judge AtCoder", "cases in c; as on AtCoder", "AC", 2000),
        ("--judge kattis", "cases in c; as on Kattis", "AC", 2000),
        ("--judge codeforces --checker lines", "cases in c; as on Codeforces", "PE", 2000),
    ] {
        let report = desk.json(&format!("validate a.py -c c {flag}"));
        let judged = &report["submissions"][0];
        assert_eq!(
            json!([report["title"], judged["verdict"], judged["limits"]["time_ms"]]),
            json!([title, verdict, millis])
        );
    }
}

#[test]
fn each_has_its_standard_macros_and_stack() {
    let desk = Desk::new();
    let macros = ["ONLINE_JUDGE", "BOJ", "ATCODER"].map(|name| format!("#ifdef {name}\nputs(\"{name}\");\n#endif\n"));
    let source = format!(
        "#include <cstdio>\n#include <sys/resource.h>\nint main() {{\nrlimit stack; getrlimit(RLIMIT_STACK, &stack);\n\
         printf(\"%d %d\\n\", __cplusplus > 202002, int(stack.rlim_cur >> 20));\n{}}}",
        macros.concat()
    );
    desk.write("a.cpp", &source).write("ref.cpp", &source).write("unanswered/1.in", "1\n");
    for (judge, printed) in [
        ("boj", "0 512\nONLINE_JUDGE\nBOJ\n"),
        ("codeforces", "1 256\nONLINE_JUDGE\n"),
        ("atcoder", "1 512\nONLINE_JUDGE\nATCODER\n"),
        ("kattis", "1 512\n"),
    ] {
        desk.case("c/1", "\n", printed).assert_verdict(&format!("a.cpp -c c -m 512 --judge {judge}"), "AC");
    }
    desk.assert_verdict("a.cpp -c unanswered -r ref.cpp -m 512 --judge codeforces", "AC");
}

#[test]
fn the_class_main_is_asked_for_only_where_it_is_needed() {
    let desk = Desk::new();
    let source = "public class Solver { public static void main(String[] args) { System.out.println(1); } }";
    desk.case("c/1", "\n", "1\n").write("Solver.java", source);
    for (judge, is_asked) in [("atcoder", true), ("codeforces", false)] {
        let report = desk.assert_verdict(&format!("Solver.java -c c --judge {judge}"), "AC");
        assert_eq!(report.to_string().contains("java-class-name"), is_asked, "{judge}");
    }
}

#[test]
fn a_problem_names_it_or_its_url_does() {
    let desk = Desk::new();
    desk.case("p/cases/1", "\n", "1 2\n").write("a.py", ON_TWO_LINES);
    let url = "url = 'https://atcoder.jp/contests/abc1/tasks/abc1_a'\n";
    for (settings, flag, verdict) in [
        (url.to_owned(), "", "AC"),
        (url.to_owned(), "--judge boj", "PE"),
        (format!("{url}judge = 'boj'"), "", "PE"),
        (format!("{url}checker = 'lines'"), "", "PE"),
        ("judge = 'Codeforces'".into(), "", "AC"),
        ("url = 'https://example.org/1'".into(), "", "PE"),
    ] {
        desk.write("p/problem.toml", settings).assert_verdict(&format!("a.py -p p {flag}"), verdict);
    }
    desk.write("p/problem.toml", "judge = 'topcoder'")
        .assert_refused("validate a.py -p p", "line 1, column 9: the judges are");

    let tests = json!([{"input": "\n", "output": "1 2\n"}]);
    desk.write("x.prob", json!({"url": "https://codeforces.com/contest/1/problem/A", "tests": tests}).to_string());
    desk.assert_verdict("a.py -c x.prob", "AC");
}

#[test]
fn the_user_can_change_its_settings() {
    let desk = Desk::new();
    desk.case("c/1", "\n", "1 2\n").write("a.py", ON_TWO_LINES);
    desk.write("own.toml", "[judges.codeforces]\nchecker = 'lines'\nallowances = true");
    let report = desk.assert_verdict("a.py -c c --judge codeforces --languages own.toml", "PE");
    assert_eq!(report["limits"]["time_ms"], 8000);
}
