//! Shards, and merging them.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;
use rustix::process::{Pid, Signal};
use serde_json::{Value, json};

use crate::class::{GATE_OPTIONS, RIGHT, WRONG, doubling, gated, start_until_gate};
use crate::support::{Desk, example, json_of, processes_of, signal, wait_for_program};

const SEARCH: &str = "--reference right --format n.fmt --seed 7";

fn desk() -> Desk {
    let desk = doubling();
    desk.write("right", RIGHT).write("wrong", WRONG).write("n.fmt", "n: 1..9");
    desk
}

/// Writes `1.json` and so on, and returns their names, last first.
fn run_shards(desk: &Desk, words: &str, count: u32) -> String {
    let run = |index| {
        desk.run(&format!("{words} --shard {index}/{count} --report {index}.json")).stderr("");
        format!("{index}.json ")
    };
    (1..=count).rev().map(run).collect()
}

pub fn without_timings(mut value: Value) -> Value {
    match &mut value {
        Value::Array(items) => items.iter_mut().for_each(|item| *item = without_timings(item.take())),
        Value::Object(fields) => {
            for (name, field) in fields {
                let is_timing =
                    ["cpu_ms", "wall_ms", "memory_kib", "elapsed_ms", "slowest", "largest"].contains(&&**name);
                *field = if is_timing { Value::Null } else { without_timings(field.take()) };
            }
        }
        _ => {}
    }
    value
}

#[track_caller]
fn assert_merges_to_the_whole(desk: &Desk, words: &str, count: u32) -> Value {
    let whole = desk.command(words).arg("--json").output().unwrap();
    let merged =
        desk.run(&format!("merge --json {}", run_shards(desk, words, count))).code(whole.status.code().unwrap());
    let whole = without_timings(json_of(&whole));
    assert_eq!(without_timings(json_of(merged.get_output())), whole, "{words} in {count} shards");
    whole
}

fn edit(desk: &Desk, name: &str, change: impl FnOnce(&mut Value)) {
    let mut report = serde_json::from_str(desk.read(name).trim_start_matches('\u{feff}')).unwrap();
    change(&mut report);
    desk.write(name, report.to_string());
}

#[test]
fn a_class_merges_to_the_unsharded_result() {
    let desk = desk();
    desk.write("c/a", RIGHT).write("c/b", RIGHT).write("c/c.c", "?").write("c/d", WRONG).write("c/notes.txt", "hello");
    for (options, count) in [("", 1), ("", 2), ("", 3), ("", 7), ("--fail-fast", 3)] {
        assert_merges_to_the_whole(&desk, &format!("validate c --cases t {options}"), count);
    }
    desk.run("merge 1.json 2.json 3.json --report r.csv").code(1).stdout(contains("2 of 4 submissions accepted"));
    assert!(desk.read("r.csv").contains(r#""d","WA""#));
}

#[test]
fn one_submission_is_split_by_cases() {
    let desk = desk();
    assert_merges_to_the_whole(&desk, "validate wrong --cases t", 6);
    let whole = assert_merges_to_the_whole(&desk, &format!("validate {}", example("paths_only.cpp")), 3);
    assert!(whole["submissions"][0]["hints"][0].is_object());
    desk.run("validate right --cases t --shard 2/2").success().stdout(contains("all 2 cases in shard 2/2"));
}

#[test]
fn a_search_merges_to_the_unsharded_result() {
    let desk = desk();
    desk.write("rare", "#!/bin/sh\nread n\necho $((n == 6 ? 0 : 2 * n))\n").write("ce.c", "?");
    desk.write("gen", "#!/bin/sh\necho $(($1 % 4))\n");
    assert_eq!(assert_merges_to_the_whole(&desk, &format!("stress right {SEARCH} --runs 20"), 3)["runs"], 9);
    desk.write("wide.fmt", "n: 1..1e9");
    assert_eq!(assert_merges_to_the_whole(&desk, "stress right -r right -f wide.fmt -s 7 --runs 20", 3)["runs"], 20);
    assert!(
        assert_merges_to_the_whole(&desk, &format!("stress rare {SEARCH} --runs 200"), 3)["runs"].as_u64() > Some(3)
    );
    assert_merges_to_the_whole(&desk, &format!("stress right {SEARCH} --runs 7 --from 5"), 3);
    assert_merges_to_the_whole(&desk, &format!("stress ce.c {SEARCH} --runs 5"), 2);
    let repeating = assert_merges_to_the_whole(&desk, "stress right -r right -g gen --seed 1 --runs 20", 2);
    assert_eq!(repeating["distinct"], 4);
    assert_merges_to_the_whole(&desk, &format!("stress {} --exhaustive", example("paths_only.cpp")), 2);
}

#[test]
fn an_exhaustive_pass_says_so() {
    let desk = desk();
    let words = format!("stress {} --exhaustive --from 33554422", example("correct.cpp"));
    let names = run_shards(&desk, &words, 2);
    assert_eq!(desk.json(&format!("merge {names}"))["exhaustive"], false);
    // As if each had also run all the boards before those.
    for name in ["1.json", "2.json"] {
        edit(&desk, name, |report| (report["from"], report["runs"]) = (0.into(), (1 << 24).into()));
    }
    desk.run(&format!("merge {names}")).success().stdout(contains("all 33,554,432"));
}

#[test]
fn an_interrupted_search_is_refused_until_it_is_carried_on() {
    let desk = desk();
    gated(&desk, "a.c");
    // The gate holds it up at the third input of the first shard.
    desk.write(
        "a.c",
        desk.read("a.c").replace(r#"prctl(15, "gated");"#, r#"if (n == 3) prctl(15, "gated"); if (n == 3)"#),
    );
    let words = format!("stress a.c {SEARCH} --runs 60 --cold -j1 {GATE_OPTIONS}");
    let child = start_until_gate(&desk, &format!("{words} --shard 1/2 --report 1.json --json"));
    signal(&child, Signal::TERM);
    let stopped = json_of(&child.wait_with_output().unwrap());
    desk.write("gate", "open").run(&format!("{words} --shard 2/2 --report 2.json")).success();
    desk.run("merge 1.json 2.json").code(2).stderr(contains("was interrupted").and(contains("rerun shard 1/2")));

    desk.run(stopped["resume"].as_str().unwrap().split_once("tribunal ").unwrap().1).success();
    let rest = format!("1.from-{}.json", stopped["next"]);
    desk.run(&format!("merge {rest} 2.json")).code(2).stderr(contains("starts late"));
    let merged = desk.json(&format!("merge {rest} 2.json 1.json"));
    assert_eq!(without_timings(merged), without_timings(desk.json(&words)));
}

#[test]
fn missing_repeated_and_cut_off_shards_are_named() {
    let desk = desk();
    run_shards(&desk, "validate right --cases t", 3);
    desk.write("cut.json", &desk.read("2.json")[..300]).write("empty.json", "").write("other.json", "[1, 2, 3]");
    let edited = |name: &str, field: &str, value: Value| {
        desk.write(name, desk.read("2.json"));
        edit(&desk, name, |report| report[field] = value);
    };
    edited("stopped.json", "interrupted", true.into());
    edited("hollow.json", "submissions", json!([]));
    edited("later.json", "version", 2.into());
    edited("zero.json", "shard", json!({"index": 0, "count": 0}));
    for (name, cause) in [
        ("", "missing: shard 2/3"),
        ("cut.json", "cut.json is cut off"),
        ("empty.json", "empty.json is cut off"),
        ("absent.json", "cannot read absent.json"),
        ("other.json", "not a result"),
        ("stopped.json", "was interrupted"),
        ("hollow.json", "lacks some"),
        ("later.json", "of version 2"),
        ("zero.json", "no real shard"),
    ] {
        let refused = desk.run(&format!("merge 1.json {name} 3.json --report r.html")).code(2).stdout("");
        refused.stderr(contains(cause).and(contains("rerun shard 2/3")));
    }
    assert!(!desk.path("r.html").exists());
    desk.run("merge 1.json 2.json 2.json 3.json").code(2).stderr(contains("shard 2/3 is repeated"));
    desk.run("validate right --cases t --shard 2/9999 --report 1.json");
    desk.run("merge 1.json").code(2).stderr(contains("rerun shards 1/9999, 3/9999 to 9999/9999"));
}

#[test]
fn a_shard_of_another_run_is_named() {
    let desk = desk();
    desk.case("u/1", "1\n", "2\n").write("m.fmt", "n: 1..8");
    let check = |usual: &str, changes: &[(&str, &str, &str)]| {
        run_shards(&desk, usual, 3);
        for (old, new, cause) in changes {
            desk.run(&format!("{} --shard 1/3 --report 1.json", usual.replacen(old, new, 1)));
            let refused = desk.run("merge 1.json 2.json 3.json").code(2);
            refused
                .stderr(contains("1.json (shard 1/3) differs").and(contains(*cause)).and(contains("rerun shard 1/3")));
        }
    };
    let validate = "validate right --cases t";
    check(
        validate,
        &[
            ("right", "wrong", "in: submissions"),
            ("--cases t", "--cases u", "in: cases"),
            ("--cases t", "", "problem"),
            ("right", "right -t 1s", "in: time limit"),
            ("right", "right -m 64M", "in: memory limit"),
            ("right", "right --checker tokens", "in: checker"),
            ("right", "right --fail-fast", "in: --fail-fast"),
        ],
    );
    check(
        &format!("stress right {SEARCH} --runs 6"),
        &[
            ("right", "wrong", "in: submission"),
            ("reference right", "reference wrong", "in: reference"),
            ("n.fmt", "m.fmt", "in: input description"),
            ("seed 7", "seed 8", "in: seed"),
            ("runs 6", "runs 9", "in: budget"),
        ],
    );
    desk.run(&format!("{validate} --shard 1/3 --report 1.json"));
    desk.run("merge 1.json 2.json 3.json").code(2).stderr(contains("in: command"));
}

#[test]
fn a_description_is_compared_by_what_it_says() {
    let desk = desk();
    let shard = |index: u32, options: &str| {
        desk.run(&format!("stress right {SEARCH} --runs 6 --shard {index}/2 --report {index}.json {options}"))
            .success();
    };
    shard(1, "");
    desk.write("n.fmt", "# The number to double.\r\nn :  1 .. 9\r\n");
    shard(2, "");
    desk.run("merge 1.json 2.json").success();
    shard(2, "--range n=1..8");
    desk.run("merge 1.json 2.json").code(2).stderr(contains("description"));
}

#[test]
fn other_paths_and_machines_are_no_mismatch() {
    let (desk, elsewhere) = (desk(), desk());
    let source = "print(2 * int(input()))\n";
    desk.write("a.py", source).run("validate a.py --cases t --shard 1/2 --report 1.json").success();
    fs::rename(elsewhere.path("t"), elsewhere.path("tests")).unwrap();
    elsewhere.write("b/a.py", source.replace('\n', "\r\n"));
    desk.write("2.json", format!("\u{feff}{}", elsewhere.json("validate b/a.py --cases tests --shard 2/2")));
    assert_eq!(desk.json("merge 1.json 2.json")["notes"], json!([]));
    edit(&desk, "2.json", |report| {
        (report["cpus"], report["submissions"][0]["toolchain"]) = (json!(["Z80"]), "0.9".into())
    });
    let notes = desk.json("merge 1.json 2.json")["notes"].to_string();
    let causes = ["CPUs differ", "Z80 in shard 2/2", "Python 3 toolchains differ", "0.9 in shard 2/2"];
    assert!(causes.iter().all(|cause| notes.contains(cause)), "{notes}");
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_parallel_recipe_recovers_from_a_killed_shard() {
    let desk = desk();
    desk.write("my {} class/a", RIGHT).write("my {} class/c", WRONG);
    gated(&desk, "my {} class/b.c");
    let words = format!("validate 'my {{}} class' --cases t {GATE_OPTIONS}");
    let recipe = |shards: &str| {
        let usual = desk.process(&words);
        let folder = Path::new(usual.get_program()).parent().unwrap().display();
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/recipes/parallel.sh"));
        command.args(["3", "results"]).args(usual.get_args()).current_dir(desk.path(""));
        command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap())).env("SHARDS", shards);
        command.env("PARALLEL_HOME", desk.path("")).env_remove("PARALLEL");
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let first = recipe("");
    wait_for_program(&desk, "gated");
    let parent = |process: &Path| {
        let status = fs::read_to_string(process.join("status")).unwrap();
        Path::new("/proc").join(status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim())
    };
    let is_gated =
        |process: &&std::path::PathBuf| fs::read_to_string(process.join("comm")).is_ok_and(|comm| comm == "gated\n");
    let shard = parent(&parent(processes_of(&desk).iter().find(is_gated).unwrap()));
    assert!(fs::read_to_string(shard.join("cmdline")).unwrap().contains("--shard\x002/3"));
    let id = shard.file_name().unwrap().to_str().unwrap().parse().unwrap();
    rustix::process::kill_process(Pid::from_raw(id).unwrap(), Signal::KILL).unwrap();
    assert_cmd::assert::Assert::new(first.wait_with_output().unwrap()).code(2).stderr(contains("rerun shard 2/3"));

    desk.write("gate", "open");
    let second = assert_cmd::assert::Assert::new(recipe("2").wait_with_output().unwrap());
    second.code(1).stdout(contains("2 of 3 submissions accepted"));
    let merged = desk.json("merge results/1.json results/2.json results/3.json");
    assert_eq!(without_timings(merged), without_timings(desk.json(&words)));
}
