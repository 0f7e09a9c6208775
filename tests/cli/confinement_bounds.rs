//! How much a program may use, and that nothing of it outlives its run.

use std::process::Stdio;

use assert_cmd::prelude::*;
use predicates::str::contains;
use rustix::process::Signal;

use crate::probe::{self, assert_trials, trials};
use crate::support::{processes_of, signal, wait_for_program, wait_until};

#[test]
fn live_threads_and_processes_are_bounded() {
    for (options, answer) in [("", "denied"), ("--unconfined", "allowed")] {
        assert_trials(&trials(&[("forks 1", answer), ("threads", answer), ("forks-in-turn", "allowed")]), options);
    }
}

#[test]
fn without_a_seccomp_listener_too_many_processes_end_the_run() {
    let (desk, trials) = (probe::desk(), trials(&[("forks +2", "RE"), ("forks-in-turn", "allowed")]));
    let command = probe::under(probe::outsider(&desk), &probe::command(&desk, &trials, ""));
    probe::assert_outcomes(&desk, &trials, command);
}

#[test]
fn the_time_of_children_counts() {
    let list = [
        ("children-spin 50", "allowed"),
        ("children-spin 600", "TLE"),
        ("orphan-spins 600", "TLE"),
        ("ignore-children", "denied"),
    ];
    assert_trials(&trials(&list), "-t 300ms");
}

#[test]
fn children_that_waited_for_a_cpu_were_not_idle() {
    assert_trials(&trials(&[("children-spin 60", "allowed"); 32]), "-t 150ms -j32");
}

#[test]
fn the_memory_of_children_counts_once() {
    let list = [
        ("children-touch 16", "allowed"),
        ("children-touch 48", "MLE"),
        ("children-touch +48", "MLE"),
        ("children-share 20", "allowed"),
        ("shared-memory 8", "allowed"),
        ("shared-memory 48", "denied"),
    ];
    assert_trials(&trials(&list), "-m 32MiB");
}

#[test]
fn the_folder_is_bounded() {
    let list = [
        ("one-file 80", "OLE"),
        ("many-files 80", "OLE"),
        ("deleted-files 80", "OLE"),
        ("deleted-files 40", "allowed"),
        ("nest 32", "allowed"),
        ("nest 33", "OLE"),
    ];
    assert_trials(&trials(&list), "--output-limit 1MiB");
}

#[test]
fn nothing_lasts_to_the_next_run() {
    let list = [("litter 3", "allowed"), ("litter 300", "OLE"), ("linger", "allowed"), ("litter 3", "allowed")];
    let (desk, trials) = (probe::desk(), trials(&list));
    for options in ["-j1", "-j1 --unconfined"] {
        let command = probe::under_ulimit("-n 64", &probe::command(&desk, &trials, options));
        probe::assert_outcomes(&desk, &trials, command);
    }
}

#[test]
fn nothing_survives_the_harness() {
    let desk = probe::desk();
    desk.c("gen.c", r#"puts("linger lingering");"#).c("reference.c", "");
    let validate = || probe::command(&desk, &trials(&[("linger lingering", "TLE")]), "-t 60s");
    let stress = || desk.process("stress probe.c -g gen.c -r reference.c -t 60s -n 1 --empty-answers");
    for (stop, status) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        for mut command in [validate(), stress()] {
            let mut harness = command.stdout(Stdio::null()).spawn().unwrap();
            wait_for_program(&desk, "lingering");
            let family = processes_of(&desk);
            signal(&harness, stop);
            assert_eq!(harness.wait().unwrap().code(), status);
            if stop == Signal::KILL {
                // A supervisor empties its folder last, so what is alive then has escaped it.
                wait_until("the supervisors are done", || desk.temporary_files().is_empty());
            }
            let is_probe = |comm: String| ["main\n", "lingering\n"].contains(&comm.as_str());
            assert!(!family.iter().any(|process| std::fs::read_to_string(process.join("comm")).is_ok_and(is_probe)));
            wait_until("the supervisors are gone", || processes_of(&desk).is_empty());
            probe::assert_nothing_is_left(&desk);
        }
    }
}

#[test]
fn a_shells_limits_never_become_a_verdict() {
    let (desk, trials) = (probe::desk(), trials(&[("recurse 32", "allowed"), ("crash", "RE")]));
    let command = probe::command(&desk, &trials, "");
    probe::assert_outcomes(&desk, &trials, probe::under_ulimit("-Ss 1024", &command));
    for (limit, cause) in [("-s 8192", "`ulimit -s` holds its stack to 8"), ("-n 40", "`ulimit -n` is 40")] {
        let output = probe::under_ulimit(limit, &command).output().unwrap();
        let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
        assert!(output.status.code() == Some(2) && said.contains(cause), "{output:?}");
    }
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let desk = probe::desk();
    let mut command = probe::command(&desk, &trials(&[("nothing", "allowed")]), "");
    command.env("TMPDIR", desk.path("absent")).assert().code(2).stdout(contains("cannot make a working folder in"));
}
