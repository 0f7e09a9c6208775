//! Generated programs with ordinary bugs get the same verdict on the same input, warm and cold.
//!
//! `validate` gives each input's cold verdict, and `stress` must stop at the first failure among
//! them. Only its first input runs cold, where no program fails, and its notes tell of any other
//! cold run that decided. On the last input each program is wrong if and only if it runs warm, so
//! one that passes the rest shows that its host was still serving.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::bugs::{CPP, DIALOGUE, GO, JAVA, JAVASCRIPT, PYTHON, PYTHON_DIALOGUE, Parts, THREAD_FRAME};
use super::{failed_only_warm, gave_up_warm, was_missed_warm};
use crate::support::Desk;

const REFERENCE: &str = "--reference double.c";
const GENERATOR: &str = "--generator counter.c --seed 1";
const LIMITS: &str = "--time-limit 10s --jobs 1";
const INPUTS: usize = 4;

struct Trial {
    desk: Desk,
    /// In the order of the search.
    inputs: Vec<String>,
}

impl Trial {
    fn new() -> Self {
        let desk = Desk::new();
        desk.c("double.c", r#"int n; scanf("%d", &n); printf("%d\n", 2 * n);"#);
        desk.c("counter.c", r#"printf("%d\n", atoi(argv[1]) % 900 + 100);"#);
        desk.run(&format!("generate {REFERENCE} {GENERATOR} --count {INPUTS} --out cases")).success();
        let ask = r#"int n, answer; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n); fflush(stdout);"#;
        let rule = r#"return scanf("%d", &answer) != 1 || answer != 2 * n || scanf("%d", &answer) != EOF;"#;
        desk.c("asker.c", &[ask, rule].concat());
        let names = desk.list("cases").into_iter().filter(|name| name.ends_with(".in"));
        let inputs = names.map(|name| desk.read(&format!("cases/{name}")).trim().to_owned()).collect();
        Self { desk, inputs }
    }

    /// Consecutive seeds go through all the bugs.
    fn source(&self, parts: &Parts, edits: &[(&str, &str)], seed: usize) -> String {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed as u64);
        let mut source = edits.iter().fold(parts.frame.to_owned(), |frame, (old, new)| frame.replace(old, new));
        source = source.replace("$BUG", parts.bugs[seed % parts.bugs.len()]);
        for (blank, choices) in [("$SEED", parts.seeds), ("$READ", parts.reads), ("$WRITE", parts.writes)] {
            source = source.replace(blank, choices.choose(&mut rng).unwrap());
        }
        for (blank, range) in [("$FEW", 1..12), ("$SOME", 12..2000), ("$MANY", 40_000..200_000)] {
            source = source.replace(blank, &rng.random_range(range).to_string());
        }
        source
            .replace("$NUMBER", &seed.to_string())
            .replace("$TRIGGER", &self.inputs[rng.random_range(1..INPUTS - 1)])
            .replace("$LAST", &self.inputs[INPUTS - 1])
    }

    fn build(&self, tool: &str, words: &[impl AsRef<std::ffi::OsStr>]) {
        let output = Command::new(tool).args(words).current_dir(self.desk.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Returns the verdict that both ways gave.
    fn compare(&self, program: &str, source: &str) -> String {
        let cold = self.desk.validate(&format!("{program} --cases cases {LIMITS}"));
        let cases = cold["cases"].as_array().unwrap();
        let failure = cases.iter().position(|case| case["verdict"] != "AC");
        assert_ne!(failure, Some(0), "{source}\n{cold:#}");
        let verdict = cases[failure.unwrap_or(0)]["verdict"].as_str().unwrap();

        // A busy machine can make any one search fall back to cold runs.
        let ran_warm = (0..5).any(|_| {
            let warm = self.desk.json(&format!("stress {program} {REFERENCE} {GENERATOR} {LIMITS} --runs {INPUTS}"));
            let shown = format!("{source}\ncold: {verdict} at {failure:?}\nwarm: {warm:#}");
            assert_eq!(warm["verdict"], verdict, "{shown}");
            assert_eq!(warm["runs"], failure.map_or(INPUTS, |index| index + 1), "{shown}");
            assert!(!was_missed_warm(&warm) && !gave_up_warm(&warm), "{shown}");
            let reached_last = warm["notes"].to_string().contains(&format!("input #{INPUTS} got WA warm"));
            assert_eq!(failed_only_warm(&warm), reached_last, "{shown}");
            failure.is_some() || reached_last
        });
        assert!(ran_warm, "it never ran warm:\n{source}");
        verdict.into()
    }
}

fn assert_varied(verdicts: impl Iterator<Item = String>) {
    let verdicts: BTreeSet<_> = verdicts.collect();
    assert!(["AC", "RE", "WA"].iter().all(|&verdict| verdicts.contains(verdict)), "{verdicts:?}");
}

/// Built here, since `stress` would rebuild each source that crashes with sanitizers.
fn cpp(parts: &Parts, edits: &[(&str, &str)], options: &str, seeds: impl Iterator<Item = usize>) {
    if !cfg!(target_arch = "x86_64") {
        return;
    }
    let trial = Trial::new();
    assert_varied(seeds.map(|seed| {
        let source = trial.source(parts, edits, seed);
        trial.desk.write("a.cpp", &source);
        let linking = if seed % 4 == 3 { "-pie" } else { "-static" };
        trial.build("g++", &["-O2", "-w", "-pthread", linking, "a.cpp", "-o", "program"]);
        trial.compare(&format!("program {options}"), &source)
    }));
}

/// One run of the compiler builds them all.
fn java(seeds: Range<usize>) {
    let trial = Trial::new();
    let names: Vec<_> = seeds.clone().map(|seed| format!("Main{seed}.java")).collect();
    for (seed, name) in seeds.clone().zip(&names) {
        trial.desk.write(name, trial.source(&JAVA, &[], seed));
    }
    trial.build("javac", &names);
    assert_varied(seeds.zip(&names).map(|(seed, name)| {
        let mut jar = ZipWriter::new(File::create(trial.desk.path("a.jar")).unwrap());
        jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default()).unwrap();
        writeln!(jar, "Main-Class: Main{seed}").unwrap();
        for class in trial.desk.list("") {
            if class.ends_with(".class") && class.split(['$', '.']).next() == name.strip_suffix(".java") {
                jar.start_file(&class, SimpleFileOptions::default()).unwrap();
                jar.write_all(&fs::read(trial.desk.path(&class)).unwrap()).unwrap();
            }
        }
        jar.finish().unwrap();
        trial.compare("a.jar", &trial.desk.read(name))
    }));
}

/// `program` is a file's name, and any options.
fn from_source(parts: &Parts, edits: &[(&str, &str)], program: &str, seeds: impl Iterator<Item = usize>) {
    let trial = Trial::new();
    assert_varied(seeds.map(|seed| {
        let source = trial.source(parts, edits, seed);
        trial.desk.write(program.split(' ').next().unwrap(), &source);
        trial.compare(program, &source)
    }));
}

/// A source that speaks of threads gets the host that forks.
const FORKED: [(&str, &str); 1] = [("import io,", "import threading, io,")];

#[test]
fn a_few_cpp_programs_agree() {
    cpp(&CPP, &[], "", 0..8);
}

#[test]
fn a_few_java_programs_agree() {
    java(0..4);
}

#[test]
fn a_few_python_programs_agree() {
    from_source(&PYTHON, &[], "a.py", 0..6);
}

#[test]
#[ignore = "slow"]
fn many_cpp_programs_agree() {
    cpp(&CPP, &[], "", 8..130);
}

#[test]
#[ignore = "slow"]
fn many_java_programs_agree() {
    java(4..34);
}

#[test]
#[ignore = "slow"]
fn many_python_programs_agree() {
    from_source(&PYTHON, &[], "a.py", 6..50);
}

#[test]
#[ignore = "slow"]
fn forked_python_programs_agree() {
    from_source(&PYTHON, &FORKED, "a.py", 0..24);
}

#[cfg(target_arch = "x86_64")]
mod in_the_native_host {
    use super::*;

    #[test]
    fn dialogues_agree() {
        cpp(&DIALOGUE, &[], "--interactor asker.c", 0..9);
        from_source(&PYTHON_DIALOGUE, &[], "a.py --interactor asker.c", 0..3);
    }

    #[test]
    fn a_few_javascript_programs_agree() {
        from_source(&JAVASCRIPT, &[], "a.js", 0..3);
    }

    #[test]
    #[ignore = "slow"]
    fn many_javascript_programs_agree() {
        from_source(&JAVASCRIPT, &[], "a.js", 3..29);
    }

    #[test]
    #[ignore = "slow"]
    fn programs_on_a_thread_agree() {
        cpp(&CPP, &THREAD_FRAME, "", 0..25);
    }

    #[test]
    #[ignore = "slow"]
    fn sanitized_programs_agree() {
        // The others read far past an array, or what was never written, which differs between cold runs.
        from_source(&CPP, &[], "a.cpp --sanitize", [1, 2, 3, 7, 9, 14, 15].into_iter().chain(17..25));
    }

    #[test]
    #[ignore = "needs Go"]
    fn go_programs_agree() {
        from_source(&GO, &[], "a.go", 0..12);
    }
}
