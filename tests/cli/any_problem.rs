//! `stress` on a problem with no folder: the sum of some numbers.

use serde_json::Value;

use crate::support::{Desk, SAMPLE, example};

const READ: &str = r#"int n; long long x, sum = 0, most = 0; scanf("%d", &n); for (int i = 0; i < n; i++) { scanf("%lld", &x); sum += x; if (x > most) most = x; }"#;
const GENERATOR: &str = "import random, sys\nrandom.seed(sys.argv[1])\nn = random.randint(1, 40)\nprint(n)\nprint(*(random.randint(0, 1000) for _ in range(n)))\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("sum.py", "input()\nprint(sum(map(int, input().split())))\n").write("gen.py", GENERATOR);
    desk.write("sum.fmt", "n: 1..2e5\na[n]: 0..1e9\n");
    desk.c("sum.c", &format!(r#"{READ} printf("%lld", sum);"#));
    desk.c("overflow.c", &format!(r#"{READ} printf("%d", (int)sum);"#));
    desk.c("picky.c", &format!(r#"{READ} printf("%lld", sum + (most >= 900));"#));
    desk
}

fn input_of(report: &Value) -> &str {
    report["counterexample"]["input"].as_str().unwrap_or_else(|| panic!("{report:#}"))
}

fn notes_of(report: &Value) -> String {
    report["notes"].to_string()
}

#[test]
fn a_right_solution_passes_and_the_problem_is_not_the_built_in_one() {
    let report = desk().json("stress sum.c --reference sum.py --generator gen.py --runs 100");
    assert_eq!(
        (&report["problem"], &report["verdict"], &report["runs"]),
        (&"custom".into(), &"AC".into(), &100.into())
    );
    assert_eq!(notes_of(&report), "[]");
}

#[test]
fn an_overflow_shrinks_to_three_numbers() {
    let report = desk().json("stress overflow.c --reference sum.c --format sum.fmt --seed 1");
    let numbers: Vec<i64> = input_of(&report).split_whitespace().map(|number| number.parse().unwrap()).collect();
    assert_eq!((numbers[0], numbers[1..].iter().sum::<i64>()), (3, 1 << 31));
}

#[test]
fn a_range_narrows_the_search() {
    let desk = desk();
    assert_eq!(desk.json("stress overflow.c -r sum.c -f sum.fmt --range n=1..2 --runs 500")["verdict"], "AC");
    desk.assert_refused("stress overflow.c -r sum.c -f sum.fmt --range m=1..2", "--range m=1..2");
    desk.write("bad.fmt", "n: 1..5\na[m]: 1..2\n")
        .assert_refused("stress sum.c -r sum.c -f bad.fmt", "bad.fmt: line 2, column 3");
}

#[test]
fn sizes_stay_within_what_the_reference_can_do() {
    let desk = desk();
    desk.c("brute.c", &format!(r#"{READ} while (n > 50 && clock() < 20 * CLOCKS_PER_SEC); printf("%lld", sum);"#));
    let report = desk.json("stress sum.c -r brute.c -f sum.fmt --runs 400 --seed 1 --reference-time-limit 100ms");
    assert_eq!((&report["verdict"], &report["runs"]), (&"AC".into(), &400.into()));
    assert!(notes_of(&report).contains("the reference is too slow"), "{report:#}");
}

#[test]
fn a_generators_input_shrinks_through_a_description_or_a_validator() {
    let desk = desk();
    desk.write("valid.py", "n = int(input())\nassert n == len(input().split()) >= 1\n");
    for help in ["--format sum.fmt", "--validator valid.py"] {
        assert_eq!(
            input_of(&desk.json(&format!("stress picky.c -r sum.c -g gen.py --seed 1 {help}"))),
            "1\n900\n",
            "{help}"
        );
    }
}

#[test]
fn with_neither_the_shortest_further_failure_is_reported() {
    let report = desk().json("stress picky.c -r sum.c -g gen.py --seed 1");
    let found = &report["counterexample"];
    assert!(found["input_bytes"].as_u64() < found["shrunk_from_bytes"].as_u64(), "{report:#}");
}

#[test]
fn a_reference_that_crashes_is_je_and_its_input_is_saved() {
    let desk = desk();
    desk.write("fragile.py", "n = int(input())\nprint(sum(map(int, input().split())) + 0 // (n - 7))\n");
    let words = "stress sum.c -r fragile.py -g gen.py --seed 1 --runs 1000";
    desk.run(words).code(2).stdout(predicates::str::contains("ZeroDivisionError"));
    let report = desk.json(words);
    assert_eq!(report["verdict"], "JE");
    assert!(desk.read(report["counterexample"]["saved"].as_str().unwrap()).starts_with("7\n"));
}

#[test]
fn a_broken_generator_is_je() {
    let desk = desk();
    desk.c("crash.c", "abort();").c("invalid.c", r#"puts("2\n950");"#).write("syntax.c", "?");
    for (options, cause) in [
        ("-g crash.c", "killed by SIGABRT, with seed "),
        ("-g invalid.c -f sum.fmt -n 1", "invalid input"),
        ("-g syntax.c", "does not compile"),
    ] {
        let report = desk.json(&format!("stress picky.c -r sum.c {options}"));
        assert!(report["verdict"] == "JE" && report.to_string().contains(cause), "{report:#}");
    }
}

#[test]
fn a_generator_that_repeats_itself_is_called_out() {
    let desk = desk();
    desk.c("same.c", r#"printf("1\n%d\n", atoi(argv[1]) % 2);"#);
    let report = desk.json("stress sum.c -r sum.c -g same.c --runs 50");
    assert!(
        report["distinct"] == 2 && notes_of(&report).contains("repeats itself: 2 distinct inputs in 50 runs"),
        "{report:#}"
    );
}

#[test]
fn a_generator_that_ignores_its_seed_still_varies() {
    let desk = desk();
    desk.write("unseeded.py", "import random\nprint(1)\nprint(random.getrandbits(60))\n");
    desk.write("unseeded.cpp", "#include <cstdio>\n#include <random>\nstd::mt19937_64 r(std::random_device{}());\nint main() { printf(\"1\\n%lu\\n\", r() >> 4); }");
    for generator in ["unseeded.py", "unseeded.cpp"] {
        let report = desk.json(&format!("stress sum.c -r sum.c -g {generator} --runs 50"));
        assert!(report["distinct"] == 50 && notes_of(&report).contains("--seed cannot repeat this run"), "{report:#}");
    }
}

#[test]
fn generate_and_solve_serve_any_problem() {
    let desk = desk();
    desk.run("generate -r sum.py -f sum.fmt --count 30 --seed 2 --out t").success();
    assert_eq!(desk.assert_verdict("sum.c --cases t", "AC")["cases"].as_array().unwrap().len(), 30);
    desk.command("solve -r sum.py").write_stdin("2\r\n40 2").assert().success().stdout("42\n");
    desk.assert_refused("stress sum.c -r sum.py", "pass --generator or --format");
    desk.assert_refused("stress sum.c -r sum.py -g gen.py --exhaustive", "--exhaustive needs");
}

#[test]
fn what_another_problem_lacks_is_named() {
    let desk = desk();
    desk.write("t/1.in", "1\n5\n").write("t/0.in", SAMPLE);
    for (words, cause) in [
        ("validate sum.c -c t", "t/1.in has no answer"),
        ("explain sum.c t/1.in", "t/1.in has no answer"),
        ("solve t/1.in", "not a board of the built-in problem; for another problem, pass --reference"),
        ("validate sum.c -f sum.fmt", "no cases; pass --cases"),
        ("generate -f sum.fmt --count 1 --out u", "pass --reference"),
        ("validate sum.c --checker sum.py", "--checker needs inputs and answers"),
    ] {
        desk.assert_refused(words, cause);
    }
    let report = desk.json("stress sum.c -g gen.py -n 5");
    assert!(report["problem"] == "custom" && report["runs"] == 5 && report["compared"] == 0, "{report:#}");
}

#[test]
fn the_built_in_problem_still_answers_anyones_boards() {
    let desk = Desk::new();
    desk.write("b.fmt", "b: grid(5, 5, \"SY\")");
    desk.c("g.c", r#"srand(atoi(argv[1])); for (int i = 1; i <= 30; i++) putchar(i % 6 ? "SY"[rand() % 2] : 10);"#);
    for options in ["-f b.fmt", "-g g.c"] {
        let report = desk.json(&format!("stress {} {options} -n 5", example("correct.cpp")));
        assert_eq!([&report["problem"], &report["verdict"]], ["princesses", "AC"]);
    }
}

#[test]
fn a_program_for_another_problem_is_told_so_briefly() {
    let desk = desk();
    desk.write("hello.py", "print('Hello World!')");
    for words in
        ["validate sum.c", "validate sum.py", "validate hello.py", "stress sum.c", "validate sum.c --checker tokens"]
    {
        let output = desk.command(words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.code() == Some(1) && said.contains("another problem"), "{said}");
        assert!(said.lines().count() < 10, "{said}");
    }
    assert!(!desk.path("counterexamples").exists());

    desk.write("begun.py", "rows = [input() for _ in range(5)]\nprint(1 // 0)");
    desk.write("counts.py", "print(open(0).read().count('S'))");
    for words in ["begun.py", "counts.py", "sum.c -p princesses"] {
        let hints = desk.validate(words)["hints"].to_string();
        assert!(hints != "[]" && !hints.contains("another-problem"), "{words}: {hints}");
    }
}
