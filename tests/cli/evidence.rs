//! A pass needs evidence that something was compared.

use predicates::str::contains;
use serde_json::Value;

use crate::support::Desk;

const READ: &str = r#"long a = 0, b = 0; scanf("%ld %ld", &a, &b);"#;
const TO_FILES: &str = r#"freopen("gap.in", "r", stdin); freopen("gap.out", "w", stdout);"#;

/// The problem is to print the first number less the second.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("gap.fmt", "a: 1..1000, b: 1..1000\n").case("t/1", "9 4\n", "5\n");
    desk.c("right.c", &format!(r#"{READ} printf("%ld\n", a - b);"#));
    desk.c("wrong.c", &format!(r#"{READ} printf("%ld\n", a + b);"#)).c("silent.c", "");
    desk.c("gen.c", r#"srand(atoi(argv[1])); printf("%d %d\n", rand() % 99 + 1, rand() % 99 + 1);"#);
    desk
}

#[track_caller]
fn assert_je(desk: &Desk, words: &str, cause: &str) {
    let output = desk.command(words).arg("--json").output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    let said = String::from_utf8_lossy(&said);
    assert!(output.status.code() == Some(2) && said.contains(cause), "{words}: {said}");
}

fn hint_text(report: &Value, id: &str) -> String {
    let hint = report["hints"].as_array().unwrap().iter().find(|hint| hint["id"] == id);
    hint.unwrap_or_else(|| panic!("no {id} in {report:#}"))["text"].as_str().unwrap().into()
}

#[test]
fn a_reference_that_uses_files_is_named_and_the_files_can_be_given() {
    let desk = desk();
    desk.c("filed.c", &format!(r#"{TO_FILES} {READ} printf("%ld\n", a - b);"#));
    desk.c("filed_wrong.c", &format!(r#"{TO_FILES} {READ} printf("%ld\n", a + b);"#));
    let advice = "--input-file gap.in --output-file gap.out";
    for submission in ["filed_wrong.c", "right.c"] {
        assert_je(&desk, &format!("stress {submission} -r filed.c -f gap.fmt -n 9"), advice);
    }
    assert_je(&desk, "generate -r filed.c -f gap.fmt -n 3 -o made", advice);
    assert!(desk.list("made").is_empty());
    for (submission, verdict) in [("filed.c", "AC"), ("filed_wrong.c", "WA")] {
        assert_eq!(desk.json(&format!("stress {submission} -r filed.c -f gap.fmt -n 9 {advice}"))["verdict"], verdict);
    }
    assert!(hint_text(&desk.assert_verdict("filed.c -c t", "WA"), "local-output-file").contains("input_file"));
}

#[test]
fn two_programs_that_miss_their_input_file_do_not_agree() {
    let desk = desk();
    desk.c("local.c", &format!(r#"freopen("in.txt", "r", stdin); {READ} printf("%ld\n", a - b);"#));
    assert_je(&desk, "stress local.c -r local.c -f gap.fmt -n 9", "the reference reads in.txt");
    desk.c("unused.c", &format!(r#"if (argc > 5) freopen("in.txt", "r", stdin); {READ} printf("%ld\n", a - b);"#));
    assert_eq!(desk.json("stress right.c -r unused.c -f gap.fmt -n 20")["verdict"], "AC");
}

#[test]
fn a_reference_that_falls_back_on_its_input_is_used() {
    let desk = desk();
    let read = "try:\n    text = open('in.txt').read()\n    print('local')\nexcept OSError:\n    text = input()\n";
    desk.write("either.py", format!("{read}a, b = map(int, text.split())\nprint(a - b)\n"));
    desk.c("plain.c", &format!(r#"{READ} printf("%ld\n", a - b);"#));
    assert_eq!(desk.json("stress plain.c -r either.py -f gap.fmt -n 9")["verdict"], "AC");
}

#[test]
fn answers_that_are_all_empty_prove_nothing_unless_the_problem_says_so() {
    let desk = desk();
    desk.case("blank/1", "1 2\n", "").case("blank/2", "3 4\n", " \n").write("bare/1.in", "1 2\n");
    desk.case("mixed/1", "9 4\n", "5\n").write("mixed/2.in", "1 2\n");
    for words in ["stress silent.c -r silent.c -g gen.c -n 5", "validate silent.c -r silent.c -c bare"] {
        assert_je(&desk, words, "the reference prints nothing");
        desk.run(&format!("{words} --empty-answers")).success();
    }
    assert_je(&desk, "validate right.c -r silent.c -c mixed", "the reference prints nothing");
    assert_je(&desk, "validate silent.c -c blank", "every stored answer is empty");
    desk.assert_verdict("silent.c -c blank/1.in", "AC");
    desk.write("problem.toml", "cases = 'blank'\nempty_answers = true").assert_verdict("silent.c", "AC");
}

#[test]
fn an_answer_that_is_only_sometimes_empty_is_compared() {
    let desk = desk();
    desk.c("rare.c", &format!(r#"{READ} if (a % 10 == 7) puts("seven");"#));
    desk.case("some/1", "1 2\n", "").case("some/2", "7 2\n", "seven\n").assert_verdict("rare.c -c some", "AC");
    assert_eq!(desk.json("stress rare.c -r rare.c -g gen.c -n 50 -s 1")["verdict"], "AC");
    assert_eq!(desk.json("stress silent.c -r rare.c -g gen.c -n 200 -s 1")["verdict"], "WA");
}

#[test]
fn a_search_goes_on_past_hundreds_of_empty_answers() {
    let desk = desk();
    desk.c("count.c", r#"printf("%d 0\n", atoi(argv[1]));"#);
    desk.c("late.c", &format!(r#"{READ} if (a == 700) puts("found");"#));
    assert_eq!(desk.json("stress late.c -r late.c -g count.c -n 900 -s 0")["verdict"], "AC");
    assert_eq!(desk.json("stress silent.c -r late.c -g count.c -n 900 -s 0")["counterexample"]["input"], "700 0\n");
    assert_je(&desk, "stress late.c -r late.c -g count.c -n 500 -s 0", "the reference prints nothing");
}

#[test]
fn a_stored_answer_shows_that_the_reference_can_print() {
    let desk = desk();
    desk.c("count.c", r#"printf("%d 0\n", atoi(argv[1]));"#).c("chatty.c", r#"puts("found");"#);
    desk.c("never.c", &format!(r#"{READ} if (b == 1) puts("found");"#)).case("shown/1", "5 1\n", "found\n");
    assert_je(&desk, "stress chatty.c -r never.c -g count.c -n 9", "the reference prints nothing");
    assert_eq!(desk.json("stress chatty.c -r never.c -g count.c -n 9 -c shown")["verdict"], "WA");
}

#[test]
fn a_generator_that_does_not_vary_is_the_problems_fault() {
    let desk = desk();
    desk.c("clock.c", r#"srand(time(0)); printf("%d 0\n", rand());"#).c("fixed.c", r#"puts("5 0");"#);
    for (generator, cause) in
        [("silent.c", "prints nothing"), ("clock.c", "ignores its seed"), ("fixed.c", "ignores its seed")]
    {
        assert_je(&desk, &format!("stress wrong.c -r right.c -g {generator} -n 20"), cause);
        assert_je(&desk, &format!("generate -r right.c -g {generator} -n 20 -o made"), cause);
    }
    desk.write("problem.toml", "reference = 'right.c'\ngenerators = ['fixed.c']");
    desk.run("check").code(1).stdout(contains("ignores its seed"));
}

#[test]
fn a_small_input_space_is_no_fault() {
    let desk = desk();
    desk.c("few.c", r#"srand(atoi(argv[1])); printf("%d 1\n", rand() % 2);"#).c("fixed.c", r#"puts("5 0");"#);
    for options in ["-g few.c -n 100", "-g fixed.c -n 1", "-g fixed.c -g gen.c -n 20"] {
        desk.run(&format!("stress right.c -r right.c {options}")).success();
    }
}

#[test]
fn a_checker_or_interactor_that_accepts_nonsense_is_not_trusted() {
    let desk = desk();
    let same = "open(sys.argv[2]).read().split() == open(sys.argv[3]).read().split()";
    desk.write("scores.py", format!("import sys\nprint(float({same}))\n"));
    desk.write("parses.py", "import sys\nprint(int(open(sys.argv[2]).read()) == 5)\n");
    desk.write("module.py", "def check(got, wanted):\n    return got == wanted\n");
    for checker in ["scores.py", "parses.py", "module.py"] {
        assert_je(&desk, &format!("validate wrong.c -c t --checker {checker}"), "accepts nonsense");
    }
    assert_je(&desk, "stress wrong.c -r right.c -g gen.c -n 5 --checker module.py", "accepts nonsense");
    desk.write("problem.toml", "reference = 'right.c'\nchecker = 'module.py'\ncases = 't'");
    assert_eq!(desk.json("check")["faults"][0]["id"], "lax-checker");

    desk.c("talks.c", r#"puts("9 4"); fflush(stdout); int n = 0; scanf("%d", &n); puts(n == 5 ? "OK" : "WRONG");"#);
    assert_je(&desk, "validate wrong.c --interactor talks.c --checker lines", "accepts nonsense");
}

#[test]
fn a_checker_that_crashes_on_nonsense_is_still_used() {
    let desk = desk();
    desk.write("k.py", "import sys\nsys.exit([1, 0][int(open(sys.argv[2]).read()) ** 0.5 > 2.5])\n");
    desk.assert_verdict("wrong.c -c t --checker k.py", "AC");
    desk.assert_verdict("right.c -c t --checker k.py", "WA");
}

#[test]
fn zero_points_are_no_pass() {
    let desk = desk();
    let read = r#"long got = 0, wanted; fscanf(fopen(argv[2], "r"), "%ld", &got); fscanf(fopen(argv[3], "r"), "%ld", &wanted);"#;
    let rule = r#"if (got == wanted + 1) { fputs("partially correct (0) close\n", stderr); return 0; }"#;
    desk.c("k.c", &format!("{read} {rule} return got != wanted;"));
    desk.c("near.c", &format!(r#"{READ} printf("%ld\n", a - b + (a % 40 == 9));"#));
    desk.assert_verdict("near.c -c t --checker k.c", "WA");
    let found = |options| desk.json(&format!("stress near.c -r right.c -g gen.c -s 1 -n 400 --checker k.c {options}"));
    assert_eq!((&found("")["verdict"], &found("")["runs"]), (&"WA".into(), &found("--cold")["runs"]));
}

#[test]
fn a_tolerance_is_at_most_one_and_includes_its_bound() {
    let desk = desk();
    desk.assert_refused("validate wrong.c -c t --checker float:1e6", "at most 1");
    desk.c("copy.c", "for (int c; (c = getchar()) != EOF;) putchar(c);");
    for tenths in 0..10 {
        desk.case(&format!("edge/{tenths}"), &format!("0.{tenths}1\n"), &format!("0.{tenths}\n"));
    }
    desk.assert_verdict("copy.c -c edge --checker float:0.01", "AC");
    desk.assert_verdict("copy.c -c edge --checker float:0.0099999", "WA");
}

#[test]
fn a_near_miss_names_the_checker_that_would_accept_it() {
    let desk = desk();
    desk.c("copy.c", "for (int c; (c = getchar()) != EOF;) putchar(c);");
    for (output, answer, id, checker) in [
        ("2.5\n", "2.500000000\n", "close-numbers", "float"),
        ("0.3333\n", "0.333333\n", "close-numbers", "float:1e-4"),
        ("YES\n", "Yes\n", "letter-case", "ignore-case"),
        ("3\n2 3 1\n", "3\n1 3 2\n", "another-answer", "PROGRAM"),
    ] {
        let report = desk.case("near/1", output, answer).assert_verdict("copy.c -c near", "WA");
        assert!(hint_text(&report, id).contains(&format!("--checker {checker}")), "{report:#}");
        if checker != "PROGRAM" {
            desk.assert_verdict(&format!("copy.c -c near --checker {checker}"), "AC");
        }
    }
    desk.case("near/1", "1000000001\n", "1000000000\n");
    assert_eq!(desk.assert_verdict("copy.c -c near", "WA")["hints"].to_string(), "[]");
}

#[test]
fn a_reference_that_hangs_on_one_input_keeps_no_size_from_being_tried() {
    let desk = desk();
    desk.write("n.fmt", "n: 1..1e9\n");
    desk.c("hangs.c", &format!(r#"{READ} while (a <= 2 && clock() < 20 * CLOCKS_PER_SEC); printf("%ld\n", a);"#));
    desk.c("large.c", &format!(r#"{READ} printf("%ld\n", a % 5000);"#));
    let report = desk.json("stress large.c -r hangs.c -f n.fmt -s 1 -n 300 --reference-time-limit 300ms");
    assert!(report["verdict"] == "WA" && report["notes"].to_string().contains("the reference hangs"), "{report:#}");
}

#[test]
fn the_generated_input_is_saved_beside_one_that_may_break_its_rule() {
    let desk = desk();
    desk.c("multiples.c", r#"printf("%d 7\n", 7 * (atoi(argv[1]) % 50 + 2));"#);
    let words = "stress wrong.c -r right.c -g multiples.c -f gap.fmt -s 1";
    let found = &desk.json(words)["counterexample"];
    assert_eq!((&found["input"], &found["held_to"][0]), (&"1 1\n".into(), &"the description".into()));
    assert!(desk.read(found["original_saved"].as_str().unwrap()).ends_with(" 7\n"));
    desk.run(words).stdout(contains("held only to the description"));
}

#[test]
fn the_cost_of_sanitizers_decides_no_verdict() {
    let desk = desk();
    let burn = "while (clock() < CLOCKS_PER_SEC * SECONDS);";
    let only_sanitized = format!("\n#ifdef __SANITIZE_ADDRESS__\n{}\n#endif\n", burn.replace("SECONDS", "20"));
    desk.c("costly.c", &format!(r#"{only_sanitized} puts("5");"#));
    let report = desk.assert_verdict("costly.c -c t -t 0.1 --sanitize", "AC");
    assert!(report["cases"][0]["detail"].as_str().unwrap().contains("without sanitizers"));
    desk.c("slow.c", &format!(r#"{} puts("5");"#, burn.replace("SECONDS", "0.3")));
    desk.assert_verdict("slow.c -c t -t 0.1 --sanitize", "TLE");
}
