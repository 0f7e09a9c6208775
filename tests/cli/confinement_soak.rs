//! Many runs, good and misbehaving, on a machine whose cores are all busy.

use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::probe::{self, Trial};
use crate::support::processes_of;

const RUNS: usize = 10_000;
const LONGEST_SPIN: Duration = Duration::from_secs(180);
/// A supervisor needs most of these while it walks the deepest folder.
const MOST_DESCRIPTORS: usize = 56;

fn mixture(private: &Path) -> Vec<Trial> {
    let private = private.display();
    let kinds = [
        (1000, "own-files".into(), "allowed"),
        (500, "own-signal".into(), "allowed"),
        (500, "own-mode".into(), "allowed"),
        (100, "touch 8".into(), "allowed"),
        (30, "spin 100".into(), "allowed"),
        (20, "children-spin 50".into(), "allowed"),
        (10, "children-share 8".into(), "allowed"),
        (1000, "litter 3".into(), "allowed"),
        (1000, "linger".into(), "allowed"),
        (500, format!("read {private}"), "denied"),
        (500, format!("delete {private}"), "denied"),
        (500, "signal-supervisor".into(), "denied"),
        (50, "forks 1".into(), "denied"),
        (50, "threads".into(), "denied"),
        (500, "no-such-action".into(), "WA"),
        (500, "crash".into(), "RE"),
        (100, "print 2".into(), "OLE"),
        (50, "litter 40".into(), "OLE"),
        (100, "touch 24".into(), "MLE"),
        (10, "children-touch 32".into(), "MLE"),
        (20, "spin 2000".into(), "TLE"),
        (10, "orphan-spins 2000".into(), "TLE"),
        (10, "sleep".into(), "TLE"),
    ];
    let mut trials: Vec<_> =
        kinds.into_iter().flat_map(|(count, input, expected)| vec![(input, expected); count]).collect();
    trials.resize(RUNS, ("nothing".into(), "allowed"));
    trials.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    trials
}

#[test]
#[ignore = "keeps every core busy for a minute or more"]
fn soak_gives_no_wrong_verdict_and_leaks_nothing() {
    let desk = probe::desk();
    let trials = mixture(&desk.write("private", "kept").path("private"));
    let mut command = probe::command(&desk, &trials, "-j4 -t 300ms -m 16MiB --output-limit 1MiB");
    let mut harness = command.stdout(File::create(desk.path("report.json")).unwrap()).spawn().unwrap();
    let (done, began, mut most_descriptors) = (AtomicBool::new(false), Instant::now(), 0);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) && began.elapsed() < LONGEST_SPIN {
                    std::hint::spin_loop()
                }
            });
        }
        while harness.try_wait().unwrap().is_none() {
            let processes = processes_of(&desk).into_iter().chain([format!("/proc/{}", harness.id()).into()]);
            let counts = processes.flat_map(|process| fs::read_dir(process.join("fd"))).map(Iterator::count);
            most_descriptors = counts.fold(most_descriptors, usize::max);
            std::thread::sleep(Duration::from_millis(100));
        }
        done.store(true, Ordering::Relaxed);
    });
    println!("{RUNS} runs in {:.0?}, with at most {most_descriptors} descriptors in a process", began.elapsed());
    probe::assert_report(&trials, &serde_json::from_str(&desk.read("report.json")).unwrap());
    probe::assert_nothing_is_left(&desk);
    assert!((1..=MOST_DESCRIPTORS).contains(&most_descriptors));
    assert_eq!(desk.read("private"), "kept");
}
