//! `infer`, and `stress` with nothing written but the programs.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::Desk;

const STATEMENT: &str = r"# Heaviest crate

Time Limit: 3 sec / Memory Limit: 128 MB

A ship carries $N$ crates. OUTPUT_RULE

## Constraints

- $1 \leq N \leq 50$
- $-100 \leq W_i \leq 100$
- The ship can be loaded without tipping over.

## Input

```
N
W_1 W_2 ... W_N
```

## Output

OUTPUT_RULE

## Sample Input 1

```
3
4 -9 2
```

## Sample Output 1

```
4
```

## Sample Input 2

```
1
7
```

## Sample Output 2

```
7
```
";

/// A program that has the greatest weight in `best` before `ending`.
fn heaviest(start: i32, ending: &str) -> String {
    format!(
        r#"int n, w, best = {start}; scanf("%d", &n);
           for (int i = 0; i < n; i++) {{ scanf("%d", &w); if (w > best) best = w; }} {ending}"#
    )
}

const PRINT: &str = r#"printf("%d\n", best);"#;

fn desk_with(output_rule: &str) -> Desk {
    let desk = Desk::new();
    desk.write("task.md", STATEMENT.replace("OUTPUT_RULE", output_rule));
    desk.c("right.c", &heaviest(-100, PRINT)).c("wrong.c", &heaviest(0, PRINT));
    desk
}

fn desk() -> Desk {
    desk_with("Print the greatest weight.")
}

/// The replay command without the program's own path.
fn replay(report: &Value) -> String {
    report["counterexample"]["replay"].as_str().unwrap().split_once(' ').unwrap().1.into()
}

#[test]
fn infer_prints_only_a_description_that_format_takes() {
    let desk = desk();
    let printed = desk.run("infer task.md").success().stderr("").stdout(contains("-100..100"));
    desk.write("task.format", &printed.get_output().stdout);
    let report = desk.json("stress wrong.c -r right.c --format task.format -n 500 -s 1");
    assert_eq!((&report["verdict"], &report["inferred"]), (&"WA".into(), &Value::Null));
}

#[test]
fn a_statement_leads_to_a_small_counterexample_that_replays() {
    let desk = desk();
    let report = desk.json("stress wrong.c -r right.c --statement task.md -n 500 -s 1 --range N=1..9");
    assert_eq!(report["counterexample"]["input"], "1\n-1\n", "{report:#}");
    assert_eq!((&report["limits"]["time_ms"], &report["limits"]["memory_kib"]), (&3000.into(), &(128 << 10).into()));
    assert_eq!(desk.read(report["inferred"]["saved"].as_str().unwrap()), report["inferred"]["text"]);

    let replayed = desk.json(&replay(&report));
    assert_eq!(replayed["submissions"][0]["verdict"], "WA");
    assert_eq!(replayed["submissions"][0]["cases"].as_array().unwrap().len(), 1);
    assert_eq!(replayed["limits"], report["limits"]);
}

#[test]
fn the_description_and_its_caveats_stand_beside_a_counterexample() {
    let shown = contains("as inferred from task.md")
        .and(contains("-100..100"))
        .and(contains("not applied: The ship can be loaded without tipping over"))
        .and(contains("counterexamples/inferred-"));
    desk().run("stress wrong.c -r right.c --statement task.md -n 500 -s 1").code(1).stdout(shown);
}

#[test]
fn an_edited_description_is_not_overwritten() {
    let (desk, command) = (desk(), "stress wrong.c -r right.c --statement task.md -n 500 -s 1");
    let first = desk.json(command)["inferred"]["saved"].take();
    desk.write(first.as_str().unwrap(), "# mine\n");
    assert_ne!(desk.json(command)["inferred"]["saved"], first);
    assert_eq!(desk.read(first.as_str().unwrap()), "# mine\n");
}

#[test]
fn options_come_before_the_statement() {
    let desk = desk();
    desk.write("own.format", "n: 1..3\nw[n]: 0..9\n");
    let report = desk.json("stress wrong.c -r right.c --statement task.md -f own.format -t 1s -n 50");
    assert_eq!((&report["verdict"], &report["inferred"]), (&"AC".into(), &Value::Null));
    assert_eq!((&report["limits"]["time_ms"], &report["limits"]["memory_kib"]), (&1000.into(), &(128 << 10).into()));
}

#[test]
fn samples_alone_are_enough_whether_named_or_beside_the_source() {
    let desk = desk();
    desk.case("tests/1", "3\n4 -9 2\n", "4\n").case("tests/2", "2\n-3 7\n", "7\n");
    desk.run("infer --cases tests").success().stdout(contains("# guessed:"));
    for cases in ["", "--cases tests"] {
        let report = desk.json(&format!("stress wrong.c -r right.c {cases} -n 500 -s 1"));
        assert_eq!((&report["verdict"], &report["inferred"]["from"]), (&"WA".into(), &"2 cases".into()));
        assert_ne!(report["inferred"]["guessed"][0], Value::Null);
    }
}

#[test]
fn a_case_too_large_to_learn_from_is_left_out_and_said_so() {
    let desk = desk();
    desk.case("tests/1", "3\n4 -9 2\n", "4\n").case("tests/2", &format!("200000\n{}\n", "1 ".repeat(200_000)), "1\n");
    desk.run("infer --cases tests").success().stdout(contains("# not applied: 1 case, too large"));
    desk.assert_refused("infer --cases tests/2.in", "too large");
}

#[test]
fn validate_takes_the_samples_of_a_statement() {
    let report = desk().assert_verdict("right.c --statement task.md", "AC");
    assert_eq!(report["cases"].as_array().unwrap().len(), 2);
}

#[test]
fn an_input_on_which_the_reference_crashes_is_skipped_and_counted() {
    let desk = desk();
    desk.c("picky.c", &heaviest(-100, &format!("if (best < 0) return 3; {PRINT}")));
    let report = desk.json("stress wrong.c -r picky.c --statement task.md -n 100 -s 1");
    assert!(report["verdict"] == "AC" && report["skipped"].as_u64() > Some(0), "{report:#}");
}

#[test]
fn the_tolerance_and_the_letter_case_of_the_statement_apply() {
    for (rule, ending) in [
        ("Print it with an absolute or relative error of at most $10^{-4}$.", r#"printf("%f HEAVY\n", best + 1e-5);"#),
        ("You can print each letter in any case (upper or lower).", r#"printf("%d heavy\n", best);"#),
    ] {
        let desk = desk_with(rule);
        let statement = STATEMENT.replace("OUTPUT_RULE", rule);
        desk.write("task.md", statement.replace("```\n4\n", "```\n4 HEAVY\n").replace("```\n7\n", "```\n7 HEAVY\n"));
        desk.c("loud.c", &heaviest(-100, r#"printf("%d HEAVY\n", best);"#)).c("near.c", &heaviest(-100, ending));
        let command = "stress near.c -r loud.c --statement task.md -n 20 -s 1";
        assert_eq!(desk.json(command)["verdict"], "AC", "{rule}");
        assert_eq!(desk.json(&format!("{command} --checker lines"))["verdict"], "WA", "{rule}");
    }
}

#[test]
fn shrinking_stops_short_of_an_input_that_has_no_answer() {
    let desk = desk_with("Print the greatest weight, which the crew has made sure of.");
    desk.c("quiet.c", &heaviest(-100, &format!("if (best > 0) {PRINT}")));
    desk.c("last.c", &heaviest(-100, &format!("best += w == 0; {PRINT}")));
    let report = desk.json("stress last.c -r quiet.c --statement task.md -n 2000 -s 1");
    assert_eq!(report["counterexample"]["input"], "2\n1 0\n", "{report:#}");
}

#[test]
fn where_several_answers_are_allowed_a_difference_is_no_wrong_answer() {
    let desk = desk_with("If there are multiple solutions, print any of them.");
    let options = "-r right.c --statement task.md -n 100 -s 1";
    let report = desk.json(&format!("stress wrong.c {options}"));
    assert_eq!((&report["verdict"], &report["compared"]), (&"AC".into(), &0.into()), "{report:#}");
    assert!(report["notes"].to_string().contains("--checker"));
    assert_eq!(desk.json(&format!("stress wrong.c {options} --checker tokens"))["verdict"], "WA");
    desk.assert_refused("validate wrong.c --statement task.md", "--checker");

    desk.c("crash.c", &heaviest(-100, &format!("if (n == 2) abort(); {PRINT}")));
    let report = desk.json(&format!("stress crash.c {options}"));
    assert_eq!(report["verdict"], "RE");
    desk.run(&replay(&report)).code(1);
}

#[test]
fn a_statement_as_an_editor_saved_it_gives_the_same_description() {
    let desk = desk();
    let saved = format!("\u{feff}{}", desk.read("task.md").replace('\n', "\r\n"));
    desk.write("wide.md", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).write("crlf.md", saved);
    let clean = desk.run("infer task.md").success().get_output().stdout.clone();
    for name in ["wide.md", "crlf.md"] {
        desk.run(&format!("infer {name}")).success().stdout(clean.clone());
    }
}

#[test]
fn what_cannot_be_inferred_from_is_refused_with_its_cause() {
    let desk = desk();
    desk.write("task.pdf", "%PDF-1.7\n").write("story.txt", "A ship carries crates.\n");
    desk.assert_refused("infer task.pdf", "task.pdf is not text");
    desk.assert_refused("infer lost.md", "cannot read lost.md");
    desk.assert_refused("infer story.txt", "found no sample");
    desk.assert_refused("stress wrong.c -r right.c --statement story.txt", "pass --generator or --format");
    desk.assert_refused("stress wrong.c -r right.c", "--statement");
}
