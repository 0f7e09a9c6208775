//! `run`, and the stderr of passing cases.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

use predicates::str::{contains, is_match};
use rustix::process::Signal;
use rustix::pty::{self, OpenptFlags};

use crate::support::{Desk, processes_of, signal, wait_for_program};

const ECHO: &str = "int c; while ((c = getchar()) != EOF) putchar(c);";

fn read_until(from: &mut impl Read, end: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(end.as_bytes()) {
        let mut byte = [0];
        assert!(from.read_exact(&mut byte).is_ok(), "no {end:?} in {:?}", String::from_utf8_lossy(&seen));
        seen.push(byte[0]);
    }
    String::from_utf8(seen).unwrap()
}

#[test]
fn both_streams_pass_whole_and_one_line_is_added() {
    let desk = Desk::new();
    desk.c("a.c", r#"for (int i = 0; i < 30000; i++) printf("%d\n", i), fprintf(stderr, "\033[2J%d\n", i);"#);
    let lines = |lead: &str| (0..30000).map(|number| format!("{lead}{number}\n")).collect::<String>();
    let ran = desk.run("run a.c -t 20s").success().stdout(lines(""));
    let stderr = String::from_utf8_lossy(&ran.get_output().stderr);
    let own = stderr.strip_prefix(&lines("\x1b[2J")).unwrap();
    assert!(own.starts_with("a.c ran in ") && own.ends_with("iB\n") && own.lines().count() == 1, "{own}");
}

#[test]
fn a_saved_input_is_clean_and_need_not_be_a_board() {
    let desk = Desk::new();
    let saved = "\u{feff}Y Y\r\n\r\n2 3";
    desk.c("a.c", ECHO).write("my input.txt", saved);
    desk.run("run a.c 'my input.txt'").success().stdout("Y Y\n\n2 3\n");
    desk.command("run a.c").write_stdin(saved).assert().success().stdout("Y Y\n\n2 3\n");
    desk.assert_refused("run a.c missing.txt", "cannot read missing.txt");
    desk.assert_refused("run missing.c", "missing.c");
}

#[test]
fn with_no_problem_the_limits_are_the_defaults() {
    let desk = Desk::new();
    desk.c("a.c", "static char line[1 << 20]; for (int i = 0; i < 9; i++) fwrite(line, 1, sizeof line, stdout);");
    desk.run("run a.c").success();
    desk.run("run a.c --problem princesses").code(1).stderr(contains("OLE"));
}

#[test]
fn a_crash_or_a_limit_is_one_line_and_status_1() {
    let desk = Desk::new();
    desk.write("crash.c", "int main() {\n  int *volatile p = 0;\n  return *p;\n}\n")
        .c("loop.c", "while (clock() < 20 * CLOCKS_PER_SEC);")
        .c("sleep.c", "sleep(60);")
        .c("hog.c", "char *volatile p = malloc(99 << 20); memset(p, 1, 99 << 20); return p[5] - 1;")
        .c("flood.c", "for (int i = 0; i < 1000000; i++) puts(\"1\");");
    for (words, line) in [
        ("crash.c", "RE  crash.c: killed by SIGSEGV .* hint: crash.c:3: "),
        ("loop.c -t 100ms", "TLE loop.c: used more than 100 ms"),
        ("sleep.c -t 100ms", "TLE sleep.c: idle"),
        ("hog.c -m 32MiB", "MLE hog.c"),
        ("flood.c --output-limit 1KiB", "OLE flood.c"),
    ] {
        let ran = desk.run(&format!("run {words}")).code(1).stderr(is_match(format!("^{line}.*\n$")).unwrap());
        assert!(ran.get_output().stdout.len() <= 1024);
    }
    desk.write("broken.c", "int main() { return x; }");
    desk.run("run broken.c").code(1).stdout("").stderr(is_match("(?s)broken.c:1.*CE  broken.c").unwrap());
}

#[test]
fn a_problems_files_take_the_place_of_the_streams() {
    let desk = Desk::new();
    desk.write("p/problem.toml", "input_file = 'sum.in'\noutput_file = 'sum.out'\n")
        .c("a.c", &format!(r#"freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout); {ECHO}"#));
    desk.command("run a.c -p p").write_stdin("4 5\n").assert().success().stdout("4 5\n");
}

#[test]
fn the_problem_beside_the_source_gives_the_limits() {
    let desk = Desk::new();
    desk.write("p/problem.toml", "time_limit = '100ms'").c("p/a.c", "while (clock() < CLOCKS_PER_SEC);");
    desk.run("run p/a.c").code(1).stderr(contains("more than 100 ms"));
    desk.write("p/problem.toml", "time_limit = ");
    desk.assert_refused("run p/a.c", "problem.toml");
    desk.c("b.c", "puts(WORD);").c("other.c", "").case("other_1", "1\n", "1\n");
    desk.run(r#"run b.c -D 'WORD="mine"'"#).success().stdout("mine\n");
}

#[test]
fn neither_a_slow_writer_nor_a_slow_reader_is_a_timeout() {
    let desk = Desk::new();
    let body = r#"puts("ready"); fflush(stdout); getchar(); static char a[1 << 20]; fwrite(a, 1, sizeof a, stdout);"#;
    desk.c("a.c", body);
    let mut child = desk.process("run a.c -t 200ms").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    read_until(child.stdout.as_mut().unwrap(), "ready\n");
    std::thread::sleep(Duration::from_millis(1200));
    child.stdin.take().unwrap().write_all(b"1\n").unwrap();
    std::thread::sleep(Duration::from_millis(1200));
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(0), 1 << 20));
}

#[test]
fn at_a_terminal_a_program_prompts_and_holds_nothing_of_the_users() {
    let desk = Desk::new();
    desk.c(
        "a.c",
        r#"int n; while (printf("n? "), scanf("%d", &n) == 1) printf("twice %d\n", 2 * n);
           write(0, "\033[6n", 4); printf("end %d\n", getchar());"#,
    );
    desk.write("a.py", "import sys\nprint('n? ', end='')\nfor line in sys.stdin:\n  print('twice', 2 * int(line))\n");
    for (name, last) in [("a.c", "\\x1b[6nend -1"), ("a.py", "a.py ran in")] {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let mut user = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&user).unwrap();
        let side = || pty::ioctl_tiocgptpeer(&user, flags).unwrap();
        let mut child =
            desk.process(&format!("run {name}")).stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
        read_until(&mut user, "n? ");
        user.write_all(b"21\n").unwrap();
        read_until(&mut user, "twice 42\r\n");
        user.write_all(b"\x04").unwrap();
        read_until(&mut user, last);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_program_cannot_reach_the_files_behind_its_streams() {
    let desk = Desk::new();
    desk.c("a.c", r#"ftruncate(1, 0); ftruncate(2, 0); pwrite(0, "x", 1, 0); pwrite(1, "x", 1, 0);"#);
    desk.write("in", "mine\n").write("log", "earlier\n");
    let open = |name| File::options().read(true).append(true).open(desk.path(name)).unwrap();
    let status = desk.process("run a.c").stdin(open("in")).stdout(open("log")).stderr(open("log")).status().unwrap();
    assert!(status.success() && desk.read("log").starts_with("earlier\na.c ran in"));
    assert_eq!(desk.read("in"), "mine\n");
}

#[test]
fn an_interrupt_ends_a_program_that_waits_for_input() {
    let desk = Desk::new();
    desk.write(
        "a.c",
        "#include <stdio.h>\n#include <sys/prctl.h>\nint main() { prctl(PR_SET_NAME, \"asks\"); getchar(); }",
    );
    let mut child = desk.process("run a.c").stdin(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    wait_for_program(&desk, "asks");
    signal(&child, Signal::INT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(processes_of(&desk).is_empty() && desk.temporary_files().is_empty());
}

#[test]
fn validate_shows_the_stderr_of_passing_cases_when_asked() {
    let desk = Desk::new();
    desk.c("a.c", r#"for (int i = 1; i <= 40; i++) fprintf(stderr, "step %d\n", i); puts("1");"#);
    desk.case("cases/right", "1\n", "1\n").case("cases/wrong", "2\n", "2\n");
    assert!(desk.validate("a.c -c cases")["cases"][0]["evidence"].is_null());
    let report = desk.validate("a.c -c cases --show-stderr");
    assert_eq!(report["cases"][0]["verdict"], "AC");
    for case in report["cases"].as_array().unwrap() {
        assert_eq!(case["evidence"]["stderr"]["lines"][19], "step 20");
    }
    desk.run("validate a.c -c cases --show-stderr").stdout(contains("stderr of right\n    step 1\n"));
}
