//! Faults of the machine never decide a verdict.

use std::process::Command;

use serde_json::Value;

use crate::probe;
use crate::support::{Desk, json_of};

/// The `--json` report, with TMPDIR on a file system of its own that only this command sees.
fn with_small_disk(desk: &Desk, mount_options: &str, words: &str) -> Option<Value> {
    let mounted = || {
        let mut command = Command::new("unshare");
        let script = format!("mount -t tmpfs -o {mount_options} small \"$TMPDIR\" && exec \"$@\"");
        command.args(["--map-root-user", "--mount", "sh", "-c", &script, "sh"]);
        command
    };
    if !probe::under(mounted(), &desk.process("--version")).output().is_ok_and(|output| output.status.success()) {
        eprintln!("skipped: this machine gives no private mount namespace");
        return None;
    }
    Some(json_of(&probe::under(mounted(), &desk.process(&format!("{words} --json"))).output().unwrap()))
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["submissions"].as_array().unwrap().iter().map(|one| one["verdict"].as_str().unwrap()).collect()
}

#[test]
fn a_full_disk_is_no_compile_error() {
    let desk = Desk::new();
    desk.case("t/1", "\n", "1\n").c("a.c", r#"static char table[8 << 20] = "1"; puts(table + argc - 1);"#);
    desk.c("b.c", "not C");
    let Some(report) = with_small_disk(&desk, "size=4m", "validate a.c b.c -c t --cache cache") else { return };
    assert_eq!(verdicts(&report), ["JE", "CE"], "{report:#}");
    assert!(report["submissions"][0]["message"].as_str().unwrap().contains("TMPDIR"), "{report:#}");
    desk.assert_verdict("a.c -c t --cache cache", "AC");
}

#[test]
fn output_that_a_full_disk_swallowed_is_no_wrong_answer() {
    let desk = Desk::new();
    desk.case("t/1", "\n", &"1\n".repeat(1 << 20)).write("problem.toml", "cases = 't'\noutput_file = 'out'");
    desk.c("a.c", r#"freopen("out", "w", stdout); for (int i = 0; i < 1 << 20; i++) puts("1");"#);
    desk.assert_verdict("a.c -p .", "AC");
    for mount_options in ["size=1m", "nr_inodes=2"] {
        let Some(report) = with_small_disk(&desk, mount_options, "validate a.c -p . -j1") else { return };
        assert_eq!(verdicts(&report), ["JE"], "{report:#}");
    }
}

#[test]
fn a_submission_that_fills_the_disk_fails_no_other() {
    let desk = Desk::new();
    desk.case("t/1", "\n", "1\n");
    let fill = "static char block[1 << 20]; int file = creat(\"f\", 0600), wrote = 0;";
    desk.c("a.c", &format!("{fill} for (int i = 0; i < 40; i++) write(file, block, sizeof block); sleep(1);"));
    desk.c("b.c", &format!(r#"{fill} usleep(400000); printf("%d\n", write(file, block, 99999) == 99999);"#));
    assert_eq!(verdicts(&desk.json("validate a.c b.c -c t")), ["WA", "AC"]);
    let Some(report) = with_small_disk(&desk, "size=8m", "validate a.c b.c -c t -j2") else { return };
    assert_eq!(verdicts(&report), ["JE", "AC"], "{report:#}");
}

/// Right unless it finds the neighbour running while it is itself kept from the CPU, which is
/// how a solution that goes by the clock behaves. Asking outright keeps other load out of the test.
const NEEDS_THE_CPU: &str = r#"
import os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
deadline = time.time() + 1.5
while time.time() < deadline and time.process_time() < 0.5:
    pass
print('late' if os.path.exists(MARK) else 'done')
"#;
const CROWDS_THE_CPU: &str = r#"
import os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
end = time.time() + 2.5
open(MARK, 'w').close()
is_first = os.fork() and os.fork()
while time.time() < end:
    pass
if is_first:
    os.remove(MARK)
    print('done')
"#;

#[test]
fn a_failure_beside_a_busy_neighbour_is_confirmed_alone() {
    let desk = Desk::new();
    let mark = format!("{:?}", desk.path("mark"));
    desk.case("t/1", "\n", "done\n").write("b.py", NEEDS_THE_CPU.replace("MARK", &mark));
    desk.write("a.py", CROWDS_THE_CPU.replace("MARK", &mark));
    let report = desk.json("validate a.py b.py -c t -j2 -t 10 --unconfined");
    assert_eq!(verdicts(&report), ["AC", "AC"], "{report:#}");
}

#[test]
fn an_ordinary_wrong_answer_is_not_run_twice() {
    let desk = Desk::new();
    for case in 0..30 {
        desk.case(&format!("t/{case}"), "\n", "1\n");
    }
    desk.c("a.c", &format!(r#"fputc('.', fopen({:?}, "a")); usleep(60000);"#, desk.path("runs")));
    desk.assert_verdict("a.c -c t -j2 --unconfined", "WA");
    // On a busy machine, the first few are repeated, and the diagnosis takes some.
    assert!((30..45).contains(&desk.read("runs").len()), "{}", desk.read("runs"));
}

#[test]
fn a_program_may_raise_its_stack_limit() {
    let desk = Desk::new();
    let python = "import os, resource as r\nr.setrlimit(r.RLIMIT_STACK, (1 << 30, -1))\n\
                  r.prlimit(os.getpid(), r.RLIMIT_STACK, (-1, -1))\nprint(1)";
    let raise = "#include <sys/resource.h>\nstruct rlimit all = {RLIM_INFINITY, RLIM_INFINITY};\n\
                 if (setrlimit(RLIMIT_STACK, &all) || prlimit(getpid(), RLIMIT_STACK, &all, 0)) return 1;";
    let descend = "volatile char *frame = __builtin_alloca(200 << 20); for (int i = 200 << 20; i > 0; i -= 4096) frame[i - 1] = 1;";
    desk.case("t/1", "\n", "1\n").write("a.py", python).c("a.c", &format!(r#"{raise} puts("1");"#));
    desk.c("deep.c", &format!(r#"{raise} {descend} puts("1");"#));
    desk.assert_verdict("deep.c -c t -m 64MiB", "MLE");

    let command = desk.process("validate a.c a.py -c t --json");
    let (low, supervised) = (probe::under_ulimit("-s 8192", &command), probe::under(probe::outsider(&desk), &command));
    for mut command in [low, supervised, command] {
        let report = json_of(&command.output().unwrap());
        assert_eq!(verdicts(&report), ["AC", "AC"], "{report:#}");
    }
}

#[test]
fn a_program_may_lock_date_and_copy_its_own_files() {
    let desk = Desk::new();
    let program = "import fcntl, os, shutil, sqlite3\n\
                   fcntl.lockf(open('a', 'w'), fcntl.LOCK_EX)\n\
                   sqlite3.connect('db').execute('create table t (x)')\n\
                   os.utime('a', (5, 7))\n\
                   shutil.copy2('a', 'b')\n\
                   print(int(os.stat('b').st_mtime))";
    desk.case("t/1", "\n", "7\n").write("a.py", program).assert_verdict("a.py -c t", "AC");
}

#[test]
fn python_may_use_a_pool_of_processes() {
    let desk = Desk::new();
    let program = "import multiprocessing as m\n\
                   if __name__ == '__main__':\n \
                   for method in 'fork', 'spawn':\n  \
                   context = m.get_context(method)\n  \
                   with context.Pool(2) as pool:\n   \
                   print(sum(pool.map(abs, [-1, -2])) + context.Value('i', 4).value)";
    desk.case("t/1", "\n", "7\n7\n").write("a.py", program).assert_verdict("a.py -c t -t 10", "AC");
}

#[test]
fn a_build_script_may_change_modes_and_times_under_another_supervisor() {
    let desk = Desk::new();
    desk.case("t/1", "\n", "1\n");
    let mut command =
        probe::under(probe::outsider(&desk), &desk.process("validate a.c -c t --checker a --cache cache --json"));
    desk.script("a/build", "#!/bin/sh -e\nprintf '#!/bin/sh\\ncmp -s $2 $3\\n' > run\nchmod +x run\ntouch run\n");
    desk.c("a.c", r#"puts("1");"#);
    let report = json_of(&command.output().unwrap());
    assert_eq!(verdicts(&report), ["AC"], "{report:#}");
}
