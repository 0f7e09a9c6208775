//! An exported package judges as its source does.

use std::process::Command;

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

/// Prints a validator's exit status for each input in a JSON file, without a process for each.
const DRIVER: &str = "import io, json, sys\ncode = compile(open(sys.argv[1]).read(), 'validator', 'exec')\n\
                      for text in json.load(open(sys.argv[2])):\n    sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()))\n    \
                      try: exec(code, {})\n    except SystemExit as end: print(end.code)\n";
const EVERY_RULE: [&str; 6] = [
    "t: 1..2\nrepeat t {\n  n: 2..4, p: 0.5..n\n  a[n as i]: -9..9 distinct where a != i and sum(a) >= 0\n  \
     tree(n) degree <= 2 { u, v where u < v }\n  g: grid(2, n, \".#\") once \"S\" contains \"#\"\n}\nsum n <= 5",
    "let size = 0\nrepeat 1..4 choose {\n  \"1\", s: string(0..4, \"()a\") balanced \"()\"\n  \"2\", x: 1..2, size += x\n  \
     \"3\", k: 0..size where size > 0\n}\n\"4\"\nsum len(s) <= 5",
    "n: 2..4, m: 0..4\ngraph(n, m) dag simple from 0 { u, v, w: -2..2 }\nx: 1..n where m == 0 or x > w[1] / 2 % 2",
    "n: 1..3\nw[n][n]: 0..2 contains 1 symmetric\ns: string(n, \"ab\") palindrome\nb[1..4]: 1..9 sorted where prime(b)",
    "n: 1..4\nrepeat n as i distinct(x, y) { x: 1..3 contains 1 times 1..2, y: 1..2 where y <= i, s: string(1..2, \"ab\") distinct }\n\
     k: min(x)..len(x) + count(y, 1) + 2",
    "n: 1..3\nw[n]: string(2, \"0-2\" sorted) matches \"0.|.2\" distinct\nrepeat n distinct { d: \"L\" | \"R\", \"to\", e: 1..2 where d == \"L\" or e == 1 }",
];

/// The input, and copies with one character dropped, doubled, or replaced by another of its own or a nearby one.
fn with_changes(input: &str) -> Vec<String> {
    let mut all = vec![input.to_owned()];
    for at in (0..input.len()).step_by(input.len() / 6 + 1) {
        let (own, other) = (input.as_bytes()[at], input.as_bytes()[(at * 7 + 2) % input.len()]);
        for new in [vec![], vec![own, own], vec![other], vec![own + 1], vec![own - 1]] {
            all.push(format!("{}{}{}", &input[..at], String::from_utf8_lossy(&new), &input[at + 1..]));
        }
    }
    all
}

#[test]
fn a_description_becomes_a_validator_that_rules_as_it_does() {
    let of_contests = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap();
    let of_contests = of_contests.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    for (description, count) in
        EVERY_RULE.map(|text| (text.into(), 40)).into_iter().chain(of_contests.map(|text| (text, 4)))
    {
        let format = Format::parse(&description).unwrap();
        let valid = (0..count)
            .map(|index| String::from_utf8(format.generate(1, 20 + index, 3 + index as u32 % 4).unwrap()).unwrap());
        let inputs = Vec::from_iter(valid.flat_map(|input| with_changes(&input)));
        let desk = Desk::new();
        desk.write("p/problem.toml", "format = 'format.txt'").write("p/format.txt", &description);
        desk.case("p/cases/1", &inputs[0], "1\n").write("inputs.json", json!(inputs).to_string());
        assert!(!ids(&desk.json("export p --out out")["not_carried"]).contains(&"rule"), "{description}");
        let words = ["-c", DRIVER, "out/input_validators/description/validator.py", "inputs.json"];
        let run = Command::new("python3").args(words).current_dir(desk.path("")).output().unwrap();
        assert!(run.status.success(), "{description}\n{}", String::from_utf8_lossy(&run.stderr));
        let statuses = String::from_utf8(run.stdout).unwrap();
        assert_eq!(statuses.lines().count(), inputs.len(), "{description}");
        for (input, status) in inputs.iter().zip(statuses.lines()) {
            let own = format.validate(input.as_bytes());
            assert_eq!(status, if own.is_ok() { "42" } else { "43" }, "{description}\n{input:?} {own:?}");
        }
    }
}

#[test]
fn a_group_hands_its_range_to_the_validator() {
    let desk = Desk::new();
    let group = "[[groups]]\nname = 'small'\npoints = 10\nrange = ['n=1..1e1']\n";
    desk.write("p/problem.toml", format!("format = 'format.txt'\nchecker = 'tokens'\n{group}"))
        .write("p/format.txt", "n: 1..99")
        .case("p/cases/small/1", "10\n", "1\n");
    export(&desk, "p");
    assert_eq!(desk.list("out/input_validators"), ["description"], "BAPCtools looks for the very name");
    assert!(desk.read("out/data/secret/small/test_group.yaml").contains(r#"{"description":["n=1..10"]}"#));
    desk.write("out/data/secret/small/1.in", "11\n");
    assert_eq!(fault_ids(&desk.json("check out")), ["invalid-input"]);
}
