//! An exported package judges as its source does.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tribunal::format::Format;

use crate::outside_packages::{edit, fault_ids, library_checker, polygon};
use crate::support::Desk;

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect()
}

/// Exports `problem` to `out`, which must pass `check`.
#[track_caller]
fn export(desk: &Desk, problem: &str) -> Value {
    let report = desk.json(&format!("export {problem} --out out"));
    let check = desk.json("check out");
    assert_eq!(fault_ids(&check), [""; 0], "{check:#}");
    assert_eq!(check["submissions"].as_array().unwrap().len(), report["submissions"], "{check:#}");
    report
}

#[track_caller]
fn assert_same(desk: &Desk, problem: &str, solution: &str, key: &str, wanted: Value) {
    for folder in [problem, "out"] {
        let report = desk.validate(&format!("{solution} --language python --problem {folder}"));
        let got = if report[key] == "PE" { json!("WA") } else { report[key].clone() };
        assert_eq!(got, wanted, "{solution} on {folder}: {report:#}");
    }
}

#[test]
fn a_polygon_package_keeps_its_scores_tags_and_statement() {
    let desk = polygon();
    desk.write("p/statement-sections/russian/legend.tex", "Удвойте.\r\n")
        .write("p/statement-sections/russian/name.tex", "Вдвое");
    let report = export(&desk, "p");
    assert_eq!(ids(&report["to_add"]), ["license"]);
    assert_eq!(ids(&report["not_carried"]), ["unused", "generators"]);
    assert_eq!(desk.read("out/statement/problem.ru.tex"), "\\problemname{Вдвое}\n\nУдвойте.\n");
    assert!(desk.read("out/problem.yaml").contains("time_limit: 2.5\n  time_resolution: 2.5\n"));
    assert_eq!(desk.read("out/data/invalid_input/01.in"), "10\n");
    assert_same(&desk, "p", "p/solutions/low.py", "score", json!(40));
    assert_same(&desk, "p", "no-eight.py", "score", json!(0));
}

#[test]
fn a_library_checker_problem_brings_its_headers_and_driver() {
    let desk = library_checker();
    export(&desk, "lc/math/twice");
    assert_eq!(desk.list("out/submissions/accepted/correct"), ["correct.cpp", "random.h", "twice.hpp"]);
    assert_eq!(desk.read("out/data/secret/step_01.ans"), "1986\n");
    assert_eq!(desk.list("out/data/sample"), ["example_00.ans", "example_00.in"]);
}

#[test]
fn each_comparison_forgives_the_same() {
    let outputs = ["1.0 b\\nc \\n\\n", "1.0  b\\nc\\n", "1.0 B\\nc\\n", "1.0004 b c"];
    for (checker, verdicts) in [
        ("lines", ["AC", "WA", "WA", "WA"]),
        ("exact", ["WA", "WA", "WA", "WA"]),
        ("ignore-case", ["AC", "AC", "AC", "WA"]),
        ("float:1e-3", ["AC", "AC", "WA", "AC"]),
    ] {
        let desk = Desk::new();
        desk.write("p/problem.toml", format!("checker = '{checker}'")).case("p/cases/1", "1\n", "1.0 b\nc\n");
        desk.run("export p --out out").success();
        for (output, verdict) in outputs.iter().zip(verdicts) {
            desk.write("a.py", format!("print('{output}', end='')"));
            assert_same(&desk, "p", "a.py", "verdict", json!(verdict));
        }
    }
}

#[test]
fn partial_credit_overlapping_groups_and_requirements_keep_their_scores() {
    let desk = Desk::new();
    let groups = "[[groups]]\nname = 'late'\npoints = 50\ncases = ['2', '3']\nrequires = ['each']\n\
                  [[groups]]\nname = 'each'\npoints = 40\ncases = ['1', '2']\nscoring = 'each'\n";
    desk.write("p/problem.toml", format!("checker = 'cms.py'\nconvention = 'cms'\nreference = 'echo.py'\n{groups}"))
        .write("p/echo.py", "print(input())\n")
        .write(
            "p/cms.py",
            "import sys\nwanted, got = (open(name).read().strip() for name in sys.argv[2:])\n\
                print(1 if got == wanted else 0.5 if got == 'half' else 0)\n",
        );
    for name in ["1", "2", "3", "10"] {
        desk.write(&format!("p/cases/{name}.in"), format!("{name}\n"));
    }
    let report = export(&desk, "p");
    assert!(ids(&report["not_carried"]).contains(&"partial-verdict"), "{report:#}");
    for (case, output, score) in [("10", "no", 90), ("3", "half", 65), ("1", "half", 30), ("2", "no", 20)] {
        desk.write("a.py", format!("n = input()\nprint('{output}' if n == '{case}' else n)\n"));
        assert_same(&desk, "p", "a.py", "score", json!(score));
    }
}

#[test]
fn a_testlib_interactor_and_its_checker_become_one_validator() {
    let desk = Desk::new();
    desk.write("p/problem.toml", "interactor = 'ask.py'\nchecker = 'check.py'\nreference = 'echo.py'\n")
        .write("p/cases/1.in", "5\n")
        .write("p/echo.py", "print(input())\n")
        .write(
            "p/ask.py",
            "import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\nreply = sys.stdin.readline()\n\
                open(sys.argv[2], 'w').write(reply)\nsys.exit(not reply.strip().isdigit())\n",
        )
        .write("p/check.py", "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())\n");
    export(&desk, "p");
    for (reply, verdict) in [("5", "AC"), ("6", "WA"), ("five", "WA")] {
        desk.write("a.py", format!("input()\nprint('{reply}')\n"));
        assert_same(&desk, "p", "a.py", "verdict", json!(verdict));
    }
}

#[test]
fn a_legacy_package_keeps_its_groups_and_credits() {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Echo\ntype: scoring\nauthor: A. Setter\nlicense: cc0\nkeywords: easy io\n")
        .write("p/.timelimit", "3")
        .write("p/problem_statement/problem.tex", "Echo it.\n")
        .write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\n")
        .write("p/data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted\n")
        .write("p/data/secret/a/testdata.yaml", "on_reject: break\naccept_score: 30\ngrader_flags: min\n")
        .write("p/data/secret/b/testdata.yaml", "accept_score: 35\ngrader_flags: sum\n")
        .write("p/submissions/accepted/echo.py", "print(input())\n");
    for (name, text) in [
        ("sample/1", "0\n"),
        ("secret/a/1", "1\n"),
        ("secret/a/2", "2\n"),
        ("secret/b/1", "3\n"),
        ("secret/b/2", "4\n"),
    ] {
        desk.write(&format!("p/data/{name}.in"), text).write(&format!("p/data/{name}.ans"), text);
    }
    let report = export(&desk, "p");
    assert_eq!((ids(&report["to_add"]), ids(&report["not_carried"])), (vec!["input-validator"], vec![]));
    assert!(desk.read("out/problem.yaml").contains("credits: \"A. Setter\"\n"));
    assert_eq!(desk.read("out/statement/problem.en.tex"), "Echo it.\n");
    for (wrong, score) in [(0, 100), (2, 70), (3, 65)] {
        desk.write("a.py", format!("n = int(input())\nprint(n + (n == {wrong}))\n"));
        assert_same(&desk, "p", "a.py", "score", json!(score));
    }

    std::fs::remove_dir_all(desk.path("out")).unwrap();
    edit(&desk, "p/data/secret/b/testdata.yaml", "sum", "max");
    assert_eq!(ids(&desk.json("export p --out out")["not_carried"]), ["grading"]);
}

#[test]
fn nothing_is_overwritten_or_left_half_written() {
    let desk = Desk::new();
    desk.run("init p").success();
    desk.write("taken/notes.txt", "mine").assert_refused("export p --out taken", "no empty folder");
    assert_eq!(desk.list("taken"), ["notes.txt"]);
    let report = export(&desk, "p");
    assert_eq!(ids(&report["to_add"])[..2], ["statement", "license"]);

    desk.write("p/cases/new.in", "1\n1\n").write("p/solutions/reference.py", "raise SystemExit(3)\n");
    desk.run("export p --out deep/down").code(2);
    assert_eq!(desk.list(""), ["out", "p", "taken"]);
}

/// Each input is valid or else breaks one rule.
#[test]
fn a_description_becomes_a_validator_that_rules_as_it_does() {
    let description = "t: 1..2\nrepeat t {\n  n: 2..4, p: 0.5..1.5\n  a[n as i]: -9..9 distinct where a != i and sum(a) >= 0\n  \
                       tree(n) { u, v where u < v }\n  g: grid(2, n, \".#\") once \"S\"\n}\nsum n <= 5\nlet size = 0\n\
                       repeat 1..3 choose {\n  \"push\", s: string(1..4, \"()a\") balanced \"()\", size += 1\n  \"pop\" where size > 0\n}\n\"end\"\n";
    let valid = "1\n3 1.0\n2 -1 0\n1 2\n1 3\n.S#\n...\npush (a)\npop\nend\n";
    let desk = Desk::new();
    desk.write("p/problem.toml", "format = 'format.txt'").write("p/format.txt", description).case(
        "p/cases/1",
        valid,
        "1\n",
    );
    desk.run("export p --out out").success();
    let test = &valid[2..valid.find("push").unwrap()];
    let twice = format!("2\n{test}");
    let changes = [
        ("", ""),
        ("1\n3", &format!("{twice}3")[..]),
        ("1.0", "1"),
        ("1.0", "1.6"),
        ("2 -1 0", "2 -1 2"),
        ("2 -1 0", "1 -1 0"),
        ("2 -1 0", "2 -3 0"),
        ("2 -1 0", "2 -1 -0"),
        ("2 -1 0", "2  -1 0"),
        ("1 3\n", "1 2\n"),
        ("1 3\n", "3 1\n"),
        ("...", "..S"),
        ("...", ".."),
        ("(a)", ")a("),
        ("push (a)\n", ""),
        ("pop\n", "pop\npop\npop\n"),
        ("end\n", "end"),
        ("end\n", "end\n\n"),
        ("\n", "\r\n"),
    ];
    for (old, new) in changes {
        let input = valid.replacen(old, new, 1);
        let mut validator = Command::new("python3");
        validator.arg(desk.path("out/input_validators/description.py"));
        let mut child = validator.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert_eq!(Format::parse(description).unwrap().validate(input.as_bytes()).is_ok(), old.is_empty(), "{input}");
        assert_eq!(child.wait().unwrap().code(), Some(if old.is_empty() { 42 } else { 43 }), "{input}");
    }
}
