//! Speed never changes a verdict.

mod bugs;
mod chance;
mod differential;

use std::fs;

use serde_json::Value;

use crate::support::{Desk, repository};

/// The odd programs read n, here from 11 to 14, and print 2n. Those that fail do so only at 13.
const PROBLEM: &str = "--reference double.c --generator counter.c --time-limit 1s --memory-limit 64MiB --output-limit 1MiB --seed 1 --jobs 1";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.c("double.c", r#"int n; scanf("%d", &n); printf("%d\n", 2 * n);"#);
    desk.c("counter.c", r#"printf("%d\n", atoi(argv[1]) % 4 + 11);"#);
    desk
}

/// The search reruns a few inputs cold at its end, which can make up for a host that missed one.
fn was_missed_warm(report: &Value) -> bool {
    report["notes"].to_string().contains("passed warm but failed cold")
}

fn failed_only_warm(report: &Value) -> bool {
    report["notes"].to_string().contains("warm, but that did not repeat")
}

fn gave_up_warm(report: &Value) -> bool {
    report["notes"].to_string().contains("ran cold") && !failed_only_warm(report)
}

/// A fixture's name starts with its verdict, and ends in `_cold` if it cannot run warm.
fn agree_on(endings: &[&str], language: &str) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/odd");
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(|name| endings.iter().any(|ending| name.ends_with(ending))).collect();
    assert!(names.len() >= 3, "{names:?}");
    // PyPy counts neither frames nor references.
    for name in names.into_iter().filter(|name| !(language.contains("pypy") && name.contains("_cpython."))) {
        let stress = |options: &str| {
            let source = repository(&format!("tests/fixtures/odd/{name}"));
            desk().json(&format!("stress {source} {PROBLEM} {language} {options}"))
        };
        let (warm, cold) = (stress("--runs 12"), stress("--runs 4 --cold"));
        assert_eq!(cold["verdict"], name.split('_').next().unwrap().to_uppercase(), "{name}: {cold:#}");
        for key in ["/verdict", "/counterexample/index", "/counterexample/input"] {
            assert_eq!(warm.pointer(key), cold.pointer(key), "{name}: {warm:#}");
        }
        assert_ne!(cold["counterexample"]["index"], 0, "{name}: the first input always runs cold");
        assert!(!was_missed_warm(&warm) && !failed_only_warm(&warm), "{name}: {warm:#}");
        let has_native_host = cfg!(target_arch = "x86_64") || !endings.contains(&".c");
        if has_native_host {
            assert_eq!(gave_up_warm(&warm), name.contains("_cold."), "{name}: {warm:#}");
        }
    }
}

#[test]
fn odd_native_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".c", ".cpp", ".rs"], "");
}

#[test]
fn odd_java_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".java"], "");
}

#[test]
fn odd_python_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".py"], "");
}

#[test]
fn odd_javascript_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".js", ".mjs"], "");
}

#[test]
#[ignore = "needs Go"]
fn odd_go_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".go"], "");
}

#[test]
#[ignore = "needs PyPy"]
fn odd_pypy_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".py"], "--language pypy");
}

#[test]
#[ignore = "needs Kotlin"]
fn odd_kotlin_programs_get_the_same_verdict_both_ways() {
    agree_on(&[".kt"], "");
}

/// Whether a program that is wrong only when it runs warm is seen to be. A busy machine can make
/// any one search fall back to cold runs.
fn runs_warm(desk: &Desk, submission: &str) -> bool {
    (0..3).any(|_| failed_only_warm(&desk.json(&format!("stress {submission} {PROBLEM} --runs 6"))))
}

#[test]
#[ignore = "needs PyPy"]
fn pypy_runs_warm() {
    let desk = desk();
    desk.write("a.py", format!("{IS_WARM}print(2 * n + warm)\n"));
    assert!(runs_warm(&desk, "a.py --language pypy"));
}

#[test]
#[ignore = "needs Kotlin"]
fn kotlin_runs_warm() {
    let desk = desk();
    let warm = "if (Throwable().stackTrace.size > 2) 1 else 0";
    desk.write("a.kt", format!("fun main() = println(2 * readLine()!!.toInt() + {warm})"));
    assert!(runs_warm(&desk, "a.kt"));
}

/// Where the kernel gives no huge pages, both pass.
#[test]
fn huge_pages_count_warm_as_they_do_cold() {
    let desk = desk();
    let touch = "for (int at = 0; n == 13 && at < 200; at++) table[at << 21] = 1;";
    desk.write(
        "a.c",
        format!(
            r#"#include <stdio.h>
            #include <sys/mman.h>
            int main(void) {{
                int n; scanf("%d", &n);
                volatile char *table = mmap(0, 200 << 21, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                madvise((void *)table, 200 << 21, MADV_HUGEPAGE);
                {touch}
                printf("%d\n", 2 * n);
            }}"#
        ),
    );
    let [warm, cold] = ["", "--cold"].map(|way| desk.json(&format!("stress a.c {PROBLEM} --runs 4 {way}")));
    assert!(warm["verdict"] == cold["verdict"] && !was_missed_warm(&warm), "{warm:#} {cold:#}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_host_that_keeps_dying_in_a_dialogue_is_given_up() {
    let desk = desk();
    let ask = r#"int n, answer; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n); fflush(stdout);"#;
    desk.c("asker.c", &format!(r#"{ask} return scanf("%d", &answer) != 1 || answer != 2 * n;"#));
    // The kernel only refuses a path at an unmapped address, but the host reads it.
    desk.c("a.c", r#"int n; scanf("%d", &n); open((char *)4096, O_RDONLY); printf("%d\n", 2 * n);"#);
    let report = desk.json(&format!("stress a.c {PROBLEM} --interactor asker.c --runs 40"));
    assert!(report["verdict"] == "AC" && report["notes"].to_string().contains("kept dying"), "{report:#}");
}

#[test]
fn a_program_finds_its_data_files_warm_too() {
    let c = r#"int n, factor = 1; FILE *file = fopen("data/factor", "r"); if (file) fscanf(file, "%d", &factor);
        scanf("%d", &n); printf("%d\n", factor * n);"#;
    let java = r#"import java.util.Scanner;
        class Main { public static void main(String[] args) throws Exception {
            int factor = new Scanner(new java.io.FileInputStream("data/factor")).nextInt();
            System.out.println(factor * new Scanner(System.in).nextInt()); } }"#;
    let desk = desk();
    desk.c("c/main.c", c).write("java/Main.java", java);
    desk.write("python/main.py", "print(int(open('data/factor').read()) * int(input()))");
    for folder in ["c", "java", "python"] {
        desk.write(&format!("{folder}/data/factor"), "2");
        let report = desk.json(&format!("stress double.c {} --runs 12", PROBLEM.replace("double.c", folder)));
        assert!(report["verdict"] == "AC" && !failed_only_warm(&report), "{folder}: {report:#}");
    }
}

/// A cold run leads its process group; a warm one has another process id.
const IS_WARM: &str = "import os\nn = int(input())\nwarm = os.getpgid(0) != os.getpid()\n";

#[test]
fn a_failure_that_is_only_warm_is_noted_and_the_rest_runs_cold() {
    let desk = desk();
    desk.write("a.py", format!("{IS_WARM}print(2 * n + warm)\n"));
    let report = desk.json(&format!("stress a.py {PROBLEM} --runs 10"));
    assert!(report["verdict"] == "AC" && report["runs"] == 10, "{report:#}");
    assert!(report["notes"].to_string().contains("got WA warm, but that did not repeat"), "{report:#}");
}

#[test]
fn a_failure_that_is_only_cold_is_caught_on_the_slowest_input() {
    let desk = desk();
    let slow = "import time\nwhile n == 13 and time.process_time() < 0.2: pass\n";
    desk.write("a.py", format!("{IS_WARM}{slow}print(2 * n + (n == 13 and not warm))\n"));
    let report = desk.json(&format!("stress a.py {PROBLEM} --runs 4"));
    assert!(report["verdict"] == "WA" && report["counterexample"]["input"] == "13\n", "{report:#}");
}
