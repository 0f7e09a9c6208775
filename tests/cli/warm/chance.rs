//! What is random in a cold run is random in a warm one.

#![cfg(target_arch = "x86_64")]

use std::process::Command;

use super::{PROBLEM, desk, failed_only_warm};
use crate::support::Desk;

/// Wrong for one seed in `odds`, and only when it runs warm, so that no cold run can find it.
fn unlucky(desk: &Desk, generator: &str, seed: &str, odds: u32) {
    let source = format!(
        r#"#include <cstdio>
        #include <random>
        #include <sys/auxv.h>
        {generator} rng({seed});
        int main() {{
            bool unlucky = rng() % {odds} == 0 && !getauxval(AT_SYSINFO_EHDR);
            int n; scanf("%d", &n);
            printf("%d\n", 2 * n + unlucky);
        }}"#
    );
    desk.write("a.cpp", source);
}

#[test]
fn a_seed_from_the_processor_is_new_in_each_call() {
    for seed in ["std::random_device{}()", "__builtin_ia32_rdtsc()"] {
        let desk = desk();
        unlucky(&desk, "std::mt19937", seed, 40);
        let linked = Command::new("g++").args(["a.cpp", "-o", "dynamic"]).current_dir(desk.path("")).status();
        assert!(linked.unwrap().success());
        for program in ["a.cpp", "dynamic"] {
            let report = desk.json(&format!("stress {program} {PROBLEM} --runs 800"));
            assert!(failed_only_warm(&report), "{program} seeded by {seed}: {report:#}");
        }
    }
}

#[test]
fn an_interpreter_draws_new_numbers_in_each_call() {
    let python =
        "import os, random\nprint(2 * int(input()) + (os.getpgid(0) != os.getpid() and random.random() < 1 / 40))";
    let node =
        "console.log(2 * require('fs').readFileSync(0) + (!/native/.test(Math.random) && Math.random() < 1 / 40));";
    for (name, source) in [("a.py", python), ("a.js", node)] {
        let desk = desk();
        desk.write(name, source);
        let finds = |seconds| failed_only_warm(&desk.json(&format!("stress {name} {PROBLEM} --for {seconds}s")));
        assert!([2, 8, 32].into_iter().any(finds), "{name}");
    }
}

#[test]
fn a_program_seeded_from_an_address_runs_cold() {
    let programs = [
        ("std::mt19937 rng((size_t)new char);", "rng();", true),
        ("", "srand((size_t)&n); rand();", true),
        ("", "std::mt19937_64 rng((size_t)malloc(1)); for (int at = 0; at < n; at++) sink = rng();", true),
        ("std::mt19937 rng((size_t)new char ^ __builtin_ia32_rdtsc());", "rng();", false),
        ("std::list<int> numbers(1000);", "numbers.resize(n);", false),
    ];
    for (global, work, is_seeded) in programs {
        let desk = desk();
        let headers = "#include <cstdio>\n#include <list>\n#include <random>\nvolatile size_t sink;";
        let main = format!(r#"int main() {{ int n; scanf("%d", &n); {work} printf("%d\n", 2 * n); }}"#);
        desk.write("a.cpp", [headers, global, &main].join("\n"));
        let report = desk.json(&format!("stress a.cpp {PROBLEM} --runs 8"));
        assert_eq!(report["verdict"], "AC", "{report:#}");
        assert_eq!(report["notes"].to_string().contains("from an address"), is_seeded, "{global} {work}: {report:#}");
    }
}

#[test]
fn addresses_change_during_a_search() {
    let desk = desk();
    // Its state is one word, which the host does not recognise as a generator.
    unlucky(&desk, "std::minstd_rand", "(size_t)new char", 16);
    let finds = |seconds| failed_only_warm(&desk.json(&format!("stress a.cpp {PROBLEM} --for {seconds}s")));
    assert!([1, 2, 4, 16, 64].into_iter().any(finds));
}
