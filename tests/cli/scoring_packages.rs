//! ICPC packages with scores, and with several passes.

use std::os::unix::fs::symlink;

use crate::problem_folders::{DOUBLE, assert_faults, assert_says};
use crate::scores::{scores, wrong_on};
use crate::support::Desk;

const CURRENT: &str = "problem_format_version: 2025-09\n";

fn package(metadata: &str) -> Desk {
    let desk = Desk::new();
    for name in ["sample/1", "secret/g1/2", "secret/g1/3", "secret/g2/4", "secret/g2/5"] {
        let number: u32 = name.rsplit_once('/').unwrap().1.parse().unwrap();
        desk.write(&format!("p/data/{name}.in"), format!("{number}\n"));
        desk.write(&format!("p/data/{name}.ans"), format!("{}\n", 2 * number));
    }
    desk.write("p/problem.yaml", format!("{metadata}\nlimits: {{time_limit: 5}}"));
    desk.c("p/submissions/accepted/right.c", DOUBLE);
    desk
}

fn legacy_package() -> Desk {
    let desk = package("type: scoring");
    desk.write("p/data/testdata.yaml", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample")
        .write("p/data/sample/testdata.yaml", "accept_score: 0\ngrader_flags: first_error")
        .write("p/data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted")
        .write("p/data/secret/g1/testdata.yaml", "on_reject: break\naccept_score: 40\nrange: 0 40\ngrader_flags: min")
        .write("p/data/secret/g2/testdata.yaml", "on_reject: break\naccept_score: 60\nrange: 0 60\ngrader_flags: min");
    desk
}

#[test]
fn a_legacy_package_scores_by_its_grader_flags() {
    let desk = legacy_package();
    for ending in ["in", "ans"] {
        symlink(format!("../g1/3.{ending}"), desk.path(&format!("p/data/secret/g2/6.{ending}"))).unwrap();
    }
    wrong_on(&desk, "p/submissions/partially_accepted/a.c", &[1, 4]);
    wrong_on(&desk, "p/submissions/partially_accepted/b.c", &[2]);
    let report = assert_faults(&desk, "p", &[]);
    let all: Vec<_> = report["submissions"].as_array().unwrap().iter().map(scores).collect();
    assert_eq!(all, ["100, AC 40, AC 60", "40, AC 40, WA 0", "60, WA 0, AC 60"]);
    assert_eq!(report["submissions"][1]["cases"].as_array().unwrap().len(), 4, "a failed group ends there");

    // The link to a case of the first group costs it the second too.
    wrong_on(&desk, "p/submissions/partially_accepted/a.c", &[2, 3]);
    wrong_on(&desk, "p/submissions/partially_accepted/b.c", &[1]);
    let report = assert_faults(&desk, "p", &["wrong-score", "wrong-score"]);
    assert_says(&report["faults"][0]["text"], "the package's grader rejects it");
    assert_says(&report["faults"][1]["text"], "gets the best score, 100");
}

#[test]
fn the_keys_of_its_groups_tell_how_a_newer_package_is_graded() {
    let desk = legacy_package();
    desk.write("p/problem.yaml", "problem_format_version: 2023-07-draft\ntype: scoring\nlimits: {time_limit: 5}");
    wrong_on(&desk, "p/submissions/partially_accepted/a.c", &[1, 4]);
    assert_eq!(scores(&assert_faults(&desk, "p", &[])["submissions"][1]), "40, AC 40, WA 0");

    desk.write("p/data/secret/g1/testdata.yaml", "max_score: 30")
        .write("p/data/secret/g2/testdata.yaml", "max_score: 70");
    assert_eq!(scores(&desk.assert_verdict("p/submissions/partially_accepted/a.c -p p", "WA")), "30, AC 30, WA 0");
}

#[test]
fn a_custom_grader_scores_also_in_shards() {
    let desk = legacy_package();
    desk.write("p/data/secret/g2/testdata.yaml", "grading: custom\ngrader_flags: 15\nrange: 0 60");
    let grader = "import sys\nprint('AC', sys.stdin.read().count('AC') ** 2 * int(sys.argv[1]))";
    desk.write("p/graders/square.py", grader);
    wrong_on(&desk, "a.c", &[4]);
    assert_eq!(scores(&desk.assert_verdict("a.c -p p", "WA")), "55, AC 40, AC 15");
    for index in 1..=2 {
        desk.run(&format!("validate a.c -p p --shard {index}/2 --report {index}.json"));
    }
    assert_eq!(scores(&desk.json("merge 1.json 2.json")["submissions"][0]), "55, AC 40, AC 15");

    for (grader, cause) in [("print('fine')", "not a verdict with a score"), ("print('AC 61')", "more than its 60")] {
        desk.write("p/graders/square.py", grader);
        assert_says(&desk.assert_verdict("a.c -p p", "JE")["score_error"], cause);
    }
}

#[test]
fn a_current_package_scores_by_aggregation_and_holds_solutions_to_it() {
    let desk = package(&format!("{CURRENT}type: scoring"));
    desk.write("p/data/secret/g1/test_group.yaml", "max_score: 40\nrequire_pass: sample")
        .write("p/data/secret/g2/test_group.yaml", "max_score: 60\nscore_aggregation: sum");
    let checker = "import sys\n\
                   case, slip = int(open(sys.argv[1]).read()), int(input()) - int(open(sys.argv[2]).read())\n\
                   if case > 3 and slip == 1: open(sys.argv[3] + 'score_multiplier.txt', 'w').write('0.25'); slip = 0\n\
                   sys.exit(43 if slip else 42)";
    desk.write("p/output_validator/check.py", checker);
    wrong_on(&desk, "p/submissions/partial/close.c", &[5]);
    wrong_on(&desk, "p/submissions/partial/sample.c", &[1]);
    let rules =
        |score| format!("partial/close.c: {{score: 77.5}}\npartial/sample.c: {{secret/g1: {{score: {score}}}}}");
    desk.write("p/submissions/submissions.yaml", rules("[0, 10]"));
    let report = assert_faults(&desk, "p", &[]);
    assert_eq!(report["submissions"][1]["verdict"], "AC");
    assert_eq!(scores(&report["submissions"][1]), "77.5, AC 40, AC 37.5");
    assert_eq!(scores(&report["submissions"][2]), "60, WA 0, AC 60");

    desk.write("p/submissions/submissions.yaml", rules("40"));
    assert_says(&assert_faults(&desk, "p", &["wrong-score"])["faults"][0]["text"], "scores 0 in secret/g1, and not 40");

    for (settings, cause) in [
        ("score_aggregation: sum", "secret/g2 needs a max_score"),
        ("max_score: lots", "max_score: it is no number"),
        ("max_score: 1\nrequire_pass: secret/g0", "secret/g0, which is no group"),
    ] {
        desk.write("p/data/secret/g2/test_group.yaml", settings).assert_refused("check p", cause);
    }
    symlink("../g0/1.in", desk.path("p/data/secret/g2/6.in")).unwrap();
    desk.assert_refused("check p", "g2/6.in is a link that leads nowhere");
}

/// The first pass sends a number, and the second must take it back from that.
const TWO_PASSES: &str = "import os, sys\n\
    given, folder = open(sys.argv[1]).read(), sys.argv[3]\n\
    if INTERACTIVE: print(given.strip(), flush=True)\n\
    reply = input()\n\
    if os.path.exists(folder + 'secret'): sys.exit(42 if reply == open(folder + 'secret').read() else 43)\n\
    open(folder + 'secret', 'w').write(given.strip())\n\
    open(folder + 'nextpass.in', 'w').write('-' + reply + '\\n')\n\
    sys.exit(42)";

#[test]
fn a_multi_pass_solution_runs_again_on_what_the_validator_leaves() {
    for (kind, interactive) in [("multi-pass", "False"), ("[multi-pass, interactive]", "True")] {
        let desk = package(&format!("{CURRENT}type: {kind}"));
        desk.write("p/output_validator/check.py", TWO_PASSES.replace("INTERACTIVE", interactive));
        let solution = |back: &str| format!(r#"int n; scanf("%d", &n); printf("%d\n", n > 0 ? n + 7 : {back});"#);
        desk.c("p/submissions/accepted/right.c", &solution("-n - 7"));
        desk.c("p/submissions/wrong_answer/forgets.c", &solution("-n"));
        let remembers = r#"int n; scanf("%d", &n); FILE *f = fopen("note", n > 0 ? "w" : "r");
                           if (n > 0) fprintf(f, "%d", n); else if (f) fscanf(f, "%d", &n); printf("%d\n", n > 0 ? n : 0);"#;
        desk.c("p/submissions/wrong_answer/remembers.c", remembers);
        assert_faults(&desk, "p", &[]);
        let failure = desk.assert_verdict("p/submissions/wrong_answer/forgets.c -p p", "WA")["cases"][0].take();
        assert_says(&failure["detail"], "in pass 2");
        assert_eq!(failure["evidence"]["transcript"][0]["text"] == "-8", interactive == "True");

        let endless = TWO_PASSES.replace("INTERACTIVE", interactive).replace("os.path.exists(folder + 'secret')", "0");
        desk.write("p/output_validator/check.py", endless.replace("'-' + reply", "'1'"));
        let report = desk.assert_verdict("p/submissions/accepted/right.c -p p", "JE");
        assert_says(&report["cases"][0]["detail"], "more than 2 passes");
    }
}
