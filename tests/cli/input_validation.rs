//! What descriptions and validators make of stored and generated inputs.

use crate::problem_folders::{DOUBLE, assert_faults, assert_says};
use crate::support::{Desk, SAMPLE, example};

const STRICT: &str = "import re, sys\nsys.exit(0 if re.fullmatch(rb'[0-9]\\n', sys.stdin.buffer.read()) else 1)";

fn problem(settings: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.toml", format!("reference = 'double.c'\n{settings}")).c("p/double.c", DOUBLE);
    desk.write("p/n.txt", "n: 0..9").write("p/strict.py", STRICT).case("p/cases/1", "2\n", "4\n");
    desk
}

#[test]
fn cleaning_changes_no_value_of_a_case_with_an_answer() {
    let desk = Desk::new();
    desk.write("f.txt", "n: 0..9\ns: string(1..9, \"A-Z\")").write("a.py", "print(repr(open(0).read()))");
    desk.case("t/case", "7\nabC\n", r"'7\nabC\n'").case("t/sign", "+07  \n\nA\n", r"'+07\nA\n'");
    desk.case("t/blanks", " 7 \r\n\r\nA", r"'7\nA\n'").assert_verdict("a.py -c t -f f.txt", "AC");

    desk.case("board", &SAMPLE.to_lowercase().replace('y', "y "), "2\n");
    desk.assert_verdict(&format!("{} -c board.in", example("correct.cpp")), "AC");
}

#[test]
fn check_validates_the_bytes_that_are_stored() {
    for settings in ["format = 'n.txt'", "validator = 'strict.py'"] {
        let desk = problem(settings);
        assert_faults(&desk, "p -n 0", &[]);
        for input in ["2\r\n", "2", "02\n", "2 \n", "\u{feff}2\n"] {
            assert_faults(desk.write("p/cases/1.in", input), "p -n 0", &["invalid-input"]);
        }
    }
}

#[test]
fn check_validates_the_bytes_that_are_generated() {
    for settings in ["format = 'n.txt'", "validator = 'strict.py'"] {
        let desk = problem(&format!("generators = ['g.c']\n{settings}"));
        assert_faults(desk.c("p/g.c", "puts(argv[1]);"), "p -n 3", &[]);
        assert_faults(desk.c("p/g.c", "fputs(argv[1], stdout);"), "p -n 3", &["invalid-input"]);
    }
}

#[test]
fn testcase_ac_trims_an_input_for_its_validator() {
    let desk = Desk::new();
    desk.c("p/correct.c", DOUBLE).case("p/sample_1", "2 \r\n\r\n", "4");
    desk.c("p/validator.cpp", r#"char all[9] = ""; fread(all, 1, 8, stdin); return strcmp(all, "2\n") != 0;"#);
    assert_faults(&desk, "p", &[]);
}

#[test]
fn a_validator_that_crashes_is_at_fault_but_one_that_asserts_rejects() {
    for (name, source, id) in [
        ("v.py", "import no_such_module", "judge-error"),
        ("v.c", "int main() { return *(volatile int *)0; }", "judge-error"),
        ("v.py", "assert int(input()) > 5, 'too small'", "invalid-input"),
        ("v.c", "#include <assert.h>\nint main(int n) { assert(n > 5); }", "invalid-input"),
    ] {
        let desk = problem(&format!("validator = '{name}'"));
        assert_says(&assert_faults(desk.write(&format!("p/{name}"), source), "p", &[id])["faults"], name);

        let report = desk.c("zero.c", r#"puts("0");"#).json("stress zero.c -p p -f p/n.txt --range n=1..5 -n 5");
        assert_eq!(report["verdict"], "JE");
        let cause =
            if id == "judge-error" { format!("the validator {name} failed") } else { format!("The first: {name}") };
        assert_says(&report, &cause);
    }
}
