//! Shell scripts as submissions, and as a package's programs.

use super::{assert_gets, desk};
use crate::probe;
use crate::support::Desk;

const COMPARE: &str = "#!/bin/sh\ncd \"$(dirname \"$0\")\"\nread got\nread wanted <\"$2\" || exit 1\n\
                       [ \"$4\" = strict ] && echo seen >\"$3/judgemessage.txt\" || exit 1\n\
                       [ \"$got\" = \"$wanted\" ] && exit 42\nexit 43\n";

fn package() -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "validation: custom\nvalidator_flags: strict\n");
    desk.write("p/data/secret/1.in", "21\n").write("p/data/secret/1.ans", "42\n");
    desk.c("right.c", "puts(\"42\");").c("wrong.c", "puts(\"41\");");
    desk
}

#[test]
fn a_sh_file_is_bash_unless_its_shebang_says_otherwise() {
    let desk = desk();
    desk.write("a.sh", "read -a words\r\n[[ $words ]] && echo $((words * 2))\r\n").assert_verdict("a.sh -c t", "AC");
    desk.write("b.sh", "#!/usr/bin/env python3\nprint(42)").assert_verdict("b.sh -c t", "AC");
}

#[test]
fn a_validator_in_bash_is_run() {
    let desk = package();
    desk.write("p/problem.yaml", "name: Twice\n").c("p/submissions/accepted/a.c", "puts(\"42\");");
    desk.write("p/input_validators/small.sh", "read n\n(( n < 10 )) && exit 42\nexit 43\n");
    let report = desk.json("check p");
    assert!(report["faults"].to_string().contains("small.sh rejects"), "{report:#}");
}

#[test]
fn a_script_that_changes_folder_still_finds_its_arguments() {
    for name in ["v/run", "v.sh"] {
        let desk = package();
        desk.write(&format!("p/output_validators/{name}"), COMPARE);
        desk.assert_verdict("right.c -p p -t 2", "AC");
        desk.assert_verdict("wrong.c -p p -t 2", "WA");
    }
}

#[test]
fn the_links_that_a_build_makes_are_kept_unless_they_lead_out() {
    let desk = package();
    desk.write("p/output_validators/v/src/compare", COMPARE);
    let build =
        "set -e\nmkdir bin\nln -s \"$PWD/src/compare\" bin/compare\nln -s bin/compare run\nln -s /bin/sh shell\n";
    desk.write("p/output_validators/v/build", build).assert_verdict("right.c -p p -t 2", "AC");
    desk.write("p/output_validators/v/build", format!("{build}ln -s {:?} peek\n", desk.path("right.c")));
    let output = desk.command("validate right.c -p p -t 2").output().unwrap();
    assert!(output.status.code() == Some(2) && format!("{output:?}").contains("peek leads out"), "{output:?}");
}

#[test]
fn a_build_script_works_under_another_supervisor() {
    let desk = package();
    desk.write("p/output_validators/v/compare", COMPARE).write("p/output_validators/v/build", "cat compare >run\n");
    let validate = desk.process("validate right.c -p p -t 2 --cache cache --json");
    assert_gets(&mut probe::under(probe::outsider(&desk), &validate), "AC");
}
