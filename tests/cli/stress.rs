//! `stress` on the built-in problem.

use predicates::str::contains;
use rustix::process::Signal;
use tribunal_reference::wrong::algorithms;
use tribunal_reference::{Board, solve};

use crate::support::{Desk, example, json_of, processes_of, signal, wait_for_program};

const READ: &str = "char b[31] = {0}; fread(b, 1, 30, stdin); int s = 0; for (char *c = b; *c; c++) s += *c == 'S';";
/// The boards, with a reference that always answers 0.
const ZERO: &str = "--problem princesses --reference zero.c";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.c("zero.c", "getchar(); puts(\"0\");");
    desk
}

#[test]
fn a_pass_says_what_ran() {
    let desk = Desk::new();
    let words = format!("stress {} --runs 50 --seed 7", example("correct.cpp"));
    let report = desk.json(&words);
    for (key, value) in [("version", 1), ("seed", 7), ("runs", 50), ("distinct", 50)] {
        assert_eq!(report[key], value, "{key}");
    }
    assert!(
        report["verdict"] == "AC" && report["counterexample"].is_null() && report["notes"] == serde_json::json!([]),
        "{report:#}"
    );
    desk.run(&words)
        .success()
        .stdout(contains("50 distinct inputs"))
        .stdout(contains("slowest"))
        .stdout(contains("most memory"))
        .stderr("");
    assert_eq!(desk.list(""), Vec::<String>::new());
}

#[test]
fn a_counterexample_is_minimal_saved_and_replayable() {
    let desk = Desk::new();
    let report = desk.json(&format!("stress {} --seed 1 --save 'my finds' -t 3s", example("paths_only.cpp")));
    let found = &report["counterexample"];
    let board: Board = found["input"].as_str().unwrap().parse().unwrap();
    assert_eq!(found["expected"], format!("{}\n", solve(board)));
    assert_ne!(found["expected"], found["actual"]);
    assert_eq!(board.s_count(), 4, "with fewer S every answer is 0");
    assert!(
        algorithms()
            .any(|(bug, wrong)| bug.id == "paths-only" && found["actual"] == format!("{}\n", wrong.answer(board)))
    );

    let saved = found["saved"].as_str().unwrap();
    assert_eq!(
        (desk.read(saved), desk.read(&saved.replace(".in", ".out"))),
        (board.to_string(), format!("{}\n", solve(board)))
    );
    let (_, replay) = found["replay"].as_str().unwrap().split_once(" validate ").unwrap();
    desk.run(&format!("validate {replay}")).code(1).stdout(contains("· 3 s")).stdout(contains("failed the only case"));
}

#[test]
fn the_result_is_the_same_for_any_jobs_warm_or_cold() {
    let desk = desk();
    desk.c("a.c", &format!("{READ} printf(\"%d\", s == 17 && b[0] == 'Y' && b[7] == 'Y' && b[14] == 'Y');"));
    let found = |options: &str| {
        let report = desk.json(&format!("stress a.c {ZERO} --seed 5 --runs 100000 {options}"));
        assert_eq!(report["verdict"], "WA");
        (report["runs"].clone(), report["counterexample"]["input"].clone())
    };
    let alone = found("-j 1");
    assert_eq!(found("-j 5"), alone);
    assert_eq!(found("-j 3 --cold"), alone);
}

#[test]
fn a_crash_shrinks_to_the_same_crash() {
    let desk = desk();
    desk.c("a.c", &format!("{READ} if (s >= 9) abort(); if (s == 8) return 1; puts(\"0\");"));
    let found = &desk.json(&format!("stress a.c {ZERO} --seed 1"))["counterexample"];
    assert_eq!(
        (found["input"].as_str().unwrap().matches('S').count(), &found["run"]["detail"]),
        (9, &"killed by SIGABRT".into())
    );
}

#[test]
fn a_failure_that_does_not_repeat_is_reported() {
    let desk = desk();
    desk.c("a.c", "getchar(); unsigned char r; getentropy(&r, 1); printf(\"%d\", r < 2);");
    let report = desk.json(&format!("stress a.c {ZERO} --runs 100000"));
    assert_eq!((&report["verdict"], &report["counterexample"]["repeats"]), (&"WA".into(), &false.into()), "{report:#}");
}

#[test]
fn shards_share_the_inputs_equally() {
    let desk = desk();
    let runs = |shard: &str| desk.json(&format!("stress zero.c {ZERO} --runs 100 --shard {shard}"))["runs"].take();
    assert_eq!([runs("1/3"), runs("2/3"), runs("3/3")], [34, 33, 33]);
}

#[test]
fn an_exhaustive_run_ends_at_the_last_board() {
    let report = desk().json(&format!("stress zero.c {ZERO} --exhaustive --from {}", (1 << 25) - 300));
    assert_eq!(
        (&report["runs"], &report["next"], &report["exhaustive"]),
        (&300.into(), &(1 << 25).into(), &false.into())
    );
}

#[test]
fn ctrl_c_prints_the_summary_and_how_to_resume() {
    let desk = desk();
    desk.c(
        "a.c",
        &format!(
            "{READ} extern int prctl(int, ...); if (s == 13) {{ prctl(15, \"waiting\"); sleep(60); }} puts(\"0\");"
        ),
    );
    let child = desk.spawn(&format!("stress a.c {ZERO} --exhaustive -t 60s -j 1 --json"));
    wait_for_program(&desk, "waiting");
    signal(&child, Signal::INT);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(processes_of(&desk).is_empty() && desk.temporary_files().is_empty());

    let report = json_of(&output);
    assert!(
        report["interrupted"] == true && report["runs"].as_u64().unwrap() > 0 && report["runs"] == report["next"],
        "{report:#}"
    );
    let resume = report["resume"].as_str().unwrap();
    assert!(
        resume.contains(" stress a.c --exhaustive ")
            && resume.ends_with(&format!("--seed 0 --from {}", report["next"])),
        "{resume}"
    );
}
