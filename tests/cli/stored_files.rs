//! What release 0.1.0 wrote or read still opens whole. It made the files in `fixtures/version-1`.

use serde_json::Value;

use crate::problem_folders::assert_faults;
use crate::support::{Desk, repository};

fn stored(name: &str) -> String {
    repository(&format!("tests/fixtures/version-1/{name}"))
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/version-1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Later releases may add keys.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_problem_folder_and_its_saved_counterexample_still_judge() {
    let (desk, problem) = (Desk::new(), stored("problem"));
    assert_faults(&desk, &format!("{problem} -n 3"), &[]);
    let options = format!("-p {problem} -c {} --languages {}", stored("counterexamples"), stored("languages.toml"));
    desk.assert_verdict(&format!("{} {options}", stored("problem/solutions/overflows.c")), "WA");
    let report = desk.assert_verdict(&format!("{} {options}", stored("problem/solutions/correct.c")), "AC");
    assert_eq!(report["limits"]["time_ms"], 3000);
}

#[test]
fn a_description_still_reads_the_cases_made_from_it() {
    let desk = Desk::new();
    for case in ["generated/random-0001", "generated/random-0002", "generated/random-0003"] {
        let words =
            format!("solve -r {} -f {} {}", stored("count.py"), stored("queries.txt"), stored(&format!("{case}.in")));
        desk.run(&words).success().stdout(text_of(&format!("{case}.out")));
    }
}

#[test]
fn results_still_merge_and_lose_nothing() {
    let desk = Desk::new();
    let old: Value = serde_json::from_str(&text_of("stress.json")).unwrap();
    let new = desk.json(&format!("merge {}", stored("stress.json")));
    assert!(holds(&new, &old), "{new:#}");
    desk.run(&format!("merge {} {} --report r.csv", stored("validate-1.json"), stored("validate-2.json"))).code(1);
    assert_eq!(desk.read("r.csv"), text_of("merged.csv"));
    let joint = desk.json(&format!("merge {} {}", stored("stress-1.json"), stored("stress-2.json")));
    assert_eq!((&joint["verdict"], &joint["runs"], &joint["distinct"]), (&"AC".into(), &20.into(), &3.into()));
}
