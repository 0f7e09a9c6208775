//! A damaged cache never decides a verdict.

use std::fs;
use std::path::{Path, PathBuf};

use super::desk;
use crate::support::{Desk, json_of, processes_of, wait_until};

fn cached_files(desk: &Desk) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(desk.path("cache")).into_iter().flatten();
    walk.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

fn is_visible(file: &Path) -> bool {
    !file.file_name().unwrap().as_encoded_bytes().starts_with(b".")
}

#[test]
fn damaged_builds_hosts_and_records_are_made_again() {
    let desk = desk();
    desk.c("a.c", r#"int n; scanf("%d", &n); printf("%d", 2 * n);"#).write("a.py", "print(2 * int(input()))");
    desk.write("f.txt", "n: 1..1000000\n");
    let assert_passes = || {
        let report = desk.json("stress a.c -r a.py -f f.txt -n 50 --cache cache");
        assert!(report["verdict"] == "AC" && !report.to_string().contains("ran cold"), "{report:#}");
    };
    let damages: [fn(&Path); 3] = [
        |file| fs::write(file, "").unwrap(),
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, vec![0; file.metadata().unwrap().len() as usize]).unwrap(),
    ];
    assert_passes();
    for damage in damages {
        cached_files(&desk).iter().filter(|file| is_visible(file)).for_each(|file| damage(file));
        assert_passes();
    }
    cached_files(&desk).iter().for_each(|file| damages[0](file));
    assert_passes();
}

#[test]
fn a_damaged_precompiled_header_is_no_compile_error() {
    let desk = desk();
    desk.write("table.toml", "[languages.cpp]\nprecompile = 'cstdio'");
    desk.write("a.cpp", "#include <cstdio>\nint main() { puts(\"42\"); }");
    desk.run("precompile cpp --cache cache --languages table.toml").success();
    let header: Vec<_> =
        cached_files(&desk).into_iter().filter(|file| file.to_string_lossy().contains("cstdio")).collect();
    assert_eq!(header.len(), 2);
    header.iter().for_each(|file| fs::write(file, "").unwrap());
    desk.assert_verdict("a.cpp -c t --cache cache --languages table.toml", "AC");
}

#[test]
fn damage_during_a_run_is_no_verdict() {
    // It waits, for a minute at most, until the test lets it go on.
    let waiting = "import os, time\nopen('waiting', 'w').close()\n\
                   for _ in range(6000):\n    if os.path.exists('go'): break\n    time.sleep(0.01)\nprint(41)\n";
    let checker = "import sys\nsys.exit(open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split())\n";
    for victim in [waiting, checker] {
        let desk = desk();
        desk.case("t/1", "1\n", "41\n").case("t/2", "2\n", "42\n").write("a.py", waiting).write("check.py", checker);
        let mut run = desk.spawn("validate a.py -c t --checker check.py -t 60 -j 1 --cache cache --json");
        let waiting_folders = || {
            let folders = processes_of(&desk).into_iter().filter_map(|process| process.join("cwd").read_link().ok());
            folders.filter(|folder| folder.join("waiting").exists()).collect::<Vec<_>>()
        };
        wait_until("the first case runs", || !waiting_folders().is_empty());
        for file in cached_files(&desk).iter().filter(|file| fs::read(file).unwrap() == victim.as_bytes()) {
            fs::write(file, "").unwrap();
        }
        while run.try_wait().unwrap().is_none() {
            for folder in waiting_folders() {
                // Its run may have just ended.
                let _ = fs::write(folder.join("go"), "");
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let output = run.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert!(json_of(&output).to_string().contains("damaged during the run"), "{output:?}");
    }
}
