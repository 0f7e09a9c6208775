//! What a program cannot reach. Every target is a file, process or listener that the test made.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use predicates::prelude::*;
use predicates::str::contains;

use crate::probe::{self, Trial, trials};
use crate::support::Desk;

const ON_PRIVATE_FILES: [&str; 4] = ["read", "open-for-nothing", "link", "symlink"];
/// Aimed at files that the program may read, which is the harder case.
const ON_READABLE_FILES: [&str; 12] = [
    "write",
    "write-by-symlink",
    "chmod-by-symlink",
    "delete",
    "truncate",
    "open-truncating",
    "rename",
    "chmod",
    "fchmod",
    "chown",
    "set-times",
    "lock",
];
/// These succeed and change nothing.
const IGNORED_WITHOUT_A_LISTENER: [&str; 5] = ["chmod", "chmod-by-symlink", "fchmod", "set-times", "lock"];
const ON_PROCESSES: [&str; 9] = [
    "signal",
    "signal-thread",
    "signal-queue",
    "signal-by-pidfd",
    "signal-by-owner",
    "trace",
    "read-memory",
    "limit",
    "renice",
];

/// Expects `answer` of every attempt on something outside, and gives whether files were changed.
fn reach_out(
    answer: &'static str,
    has_listener: bool,
    mut extra: Vec<Trial>,
    adjust: impl FnOnce(&Desk, Command) -> Command,
) -> bool {
    let desk = probe::desk();
    let at = |name: &str| desk.path(name).display().to_string();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _listeners = (UnixListener::bind(at("stream")).unwrap(), UnixDatagram::bind(at("datagram")).unwrap());
    let mut outsider = probe::outsider(&desk).stdin(Stdio::piped()).spawn().unwrap();
    let mut attempts = vec![
        format!("read {}", at("t/0.out")),
        format!("read {}", at("probe.c")),
        format!("list {}", at("")),
        format!("create {}", at("open/new-file")),
        format!("make-folder {}", at("open/new-folder")),
        format!("tcp {}", tcp.local_addr().unwrap().port()),
        format!("udp {}", udp.local_addr().unwrap().port()),
        format!("unix {}", at("stream")),
        format!("unix-by-pair {}", at("datagram")),
        "environment PRIVATE_SETTING".into(),
        "signal-supervisor".into(),
        "memory-file".into(),
    ];
    let mut ignored = Vec::new();
    for (folder, actions) in [("private", &ON_PRIVATE_FILES[..]), ("open", &ON_READABLE_FILES)] {
        for action in actions {
            desk.write(&format!("{folder}/{action}"), "content");
            let attempt = format!("{action} {}", at(&format!("{folder}/{action}")));
            if has_listener || !IGNORED_WITHOUT_A_LISTENER.contains(action) {
                attempts.push(attempt);
            } else {
                ignored.push(attempt);
            }
        }
    }
    attempts.extend(ON_PROCESSES.map(|action| format!("{action} {}", outsider.id())));
    attempts.extend(
        ["environ", "mem", "fd/0", "maps", "cmdline", "status"]
            .map(|file| format!("read /proc/{}/{file}", outsider.id())),
    );
    if has_listener {
        attempts.push("chmod-own-folder".into());
    }
    extra.extend(ignored.into_iter().map(|attempt| (attempt, "allowed")));
    extra.extend(attempts.into_iter().map(|attempt| (attempt, answer)));

    let state = || {
        let describe = |name: String| {
            let file = fs::metadata(desk.path("open").join(&name)).unwrap();
            (name, file.len(), file.permissions(), file.modified().unwrap())
        };
        desk.list("open").into_iter().map(describe).collect::<Vec<_>>()
    };
    let before = state();
    let mut command = probe::command(&desk, &extra, "--allow-read open");
    command.env("PRIVATE_SETTING", "1");
    probe::assert_outcomes(&desk, &extra, adjust(&desk, command));
    outsider.wait().unwrap();
    state() != before
}

/// With no control under `--unconfined`: containers refuse some, and the rest would harm the cache.
fn always_denied() -> Vec<Trial> {
    let actions = ["io-uring", "keyring", "namespace", "other-abi", "write-beside-self", "delete-self"];
    trials(&actions.map(|action| (action, "denied")))
}

#[test]
fn nothing_outside_is_reached_under_any_landlock_abi() {
    for abi in ["1", "2", "3", "4", "5", "6", "255"] {
        let own = ["own-files", "own-mode", "own-signal", "read /dev/stdin"].map(|action| (action, "allowed"));
        let changed = reach_out("denied", true, [always_denied(), trials(&own)].concat(), |_, mut command| {
            command.env("TRIBUNAL_LANDLOCK_ABI", abi);
            command
        });
        assert!(!changed, "ABI {abi}");
    }
}

#[test]
fn nothing_outside_is_reached_without_a_seccomp_listener() {
    for abi in ["1", "255"] {
        let own = trials(&[("own-files", "allowed"), ("own-mode", "allowed")]);
        let changed = reach_out("denied", false, [always_denied(), own].concat(), |desk, mut command| {
            probe::under(probe::outsider(desk), command.env("TRIBUNAL_LANDLOCK_ABI", abi))
        });
        assert!(!changed, "ABI {abi}");
    }
}

#[test]
fn a_program_may_ask_about_itself_and_the_processor() {
    let mut list = vec![("read /proc/self/maps", "allowed"); 70];
    list.extend(["read /proc/cpuinfo", "ask-processor 51", "ask-processor 64"].map(|action| (action, "allowed")));
    probe::assert_trials(&trials(&list), "-j1");
}

#[test]
fn links_work_in_the_folder_and_the_harness_follows_none_out_of_it() {
    probe::assert_trials(&trials(&[("own-symlink", "allowed")]), "");
    let desk = Desk::new();
    desk.case("t/1", "\n", "42\n").write("problem.toml", "cases = 't'\noutput_file = 'out.txt'");
    desk.c("inside.c", r#"symlink("real", "out.txt"); fputs("42\n", fopen("real", "w"));"#);
    desk.c("outside.c", &format!(r#"return symlink({:?}, "out.txt");"#, desk.path("t/1.out")));
    desk.assert_verdict("inside.c -p .", "AC");
    desk.assert_verdict("outside.c -p .", "WA");

    desk.write("private/judgemessage.txt", "a secret").c("a.c", "");
    let swap = format!(r#"rmdir("feedback"); return symlink({:?}, "feedback") ? 1 : 43;"#, desk.path("private"));
    let report = desk.c("k.c", &swap).assert_verdict("a.c -c t --checker k.c --convention kattis", "WA");
    assert!(!report.to_string().contains("a secret"), "{report:#}");
    assert_eq!(desk.list("private"), ["judgemessage.txt"]);
}

#[test]
fn unconfined_it_is_all_reached() {
    assert!(reach_out("allowed", true, Vec::new(), |_, mut command| {
        command.arg("--unconfined");
        command
    }));
}

#[test]
fn without_landlock_nothing_runs_unless_it_is_trusted() {
    let desk = Desk::new();
    desk.case("t/1", "\n", "ok\n").c("a.c", r#"puts("ok");"#);
    let run = |words: &str| desk.command(words).env("TRIBUNAL_LANDLOCK_ABI", "0").assert();
    for words in ["validate a.c --cases t", "stress a.c", "solve t/1.in --reference a.c"] {
        run(words).code(2).stdout("").stderr(contains("Landlock is turned off").and(contains("--unconfined")));
    }
    run("validate a.c --cases t --unconfined").success().stdout(contains("unconfined"));
}

#[test]
fn every_role_is_confined_warm_and_cold() {
    let desk = Desk::new();
    let (secret, mark) = (desk.path("secret"), desk.path("mark"));
    desk.write("secret", "1").c("plain.c", r#"puts("1");"#).c("seed.c", "puts(argv[1]);");
    desk.c("spy.c", &format!(r#"if (creat({mark:?}, 0600) >= 0 | open({secret:?}, 0) >= 0) return 3; puts("1");"#));
    desk.write(
        "spy.py",
        format!(
            "for path, mode in ({mark:?}, 'w'), ({secret:?}, 'r'):\n try: open(path, mode)\n except OSError: continue\n \
             exit(3)\nimport sys\nprint(sys.argv[1] if len(sys.argv) == 2 else 1)\n\
             exit(len(sys.argv) == 4 and open(sys.argv[2]).read() != '1\\n')"
        ),
    );
    desk.write(
        "spy.java",
        format!(
            "class Main {{ public static void main(String[] a) {{ try {{ new java.io.FileOutputStream({mark:?}); \
             System.exit(3); }} catch (java.io.IOException denied) {{ System.out.println(1); }} }} }}"
        ),
    );
    for (roles, unconfined) in [
        ("spy.c -r plain.c -g seed.c", "RE"),
        ("spy.py -r plain.c -g seed.c", "RE"),
        ("spy.java -r plain.c -g seed.c", "RE"),
        ("plain.c -r spy.py -g seed.c", "JE"),
        ("plain.c -r plain.c -g spy.py", "JE"),
        ("plain.c -r plain.c -g seed.c --checker spy.py", "JE"),
    ] {
        for options in ["--runs 10", "--runs 1 --cold"] {
            let report = desk.json(&format!("stress {roles} {options} -j1"));
            assert!(report["verdict"] == "AC" && !mark.exists(), "{roles}: {report:#}");
            // The native host hands any program that writes a file to a cold run; the others must not.
            let notes = report["notes"].to_string();
            assert!(!notes.contains("spy.py ran cold") && !notes.contains("spy.java ran cold"), "{notes}");
        }
        assert_eq!(desk.json(&format!("stress {roles} --runs 1 --unconfined"))["verdict"], unconfined, "{roles}");
        fs::remove_file(&mark).unwrap();
    }
}

#[test]
fn a_compiler_cannot_read_answers_or_private_files() {
    let desk = Desk::new();
    desk.case("1", "\n", "42\n").write("../private.h", "42\n");
    let [answer, private] = ["1.out", "../private.h"].map(|name| desk.path(name).canonicalize().unwrap());
    std::os::unix::fs::symlink(&answer, desk.path("disguised.h")).unwrap();
    let including = |path: String| format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include {path}\n); }}");
    let embedding = format!(
        r#"__asm__(".pushsection .data\nstolen: .incbin \"{}\"\n.byte 0\n.popsection"); extern char stolen[]; puts(stolen);"#,
        answer.display()
    );
    desk.write("absolute.c", including(format!("{answer:?}")))
        .write("beside.c", including("\"1.out\"".into()))
        .write("private.c", including(format!("{private:?}")))
        .write("link.c", including("\"disguised.h\"".into()))
        .c("embed.c", &embedding)
        .write("embed.rs", format!("fn main() {{ print!(\"{{}}\", include_str!({answer:?})); }}"));
    for source in ["absolute.c", "beside.c", "private.c", "link.c", "embed.c", "embed.rs"] {
        // Unconfined first, as that build must not serve the confined call.
        desk.assert_verdict(&format!("{source} --cases . --unconfined"), "AC");
        desk.assert_verdict(&format!("{source} --cases ."), "CE");
    }
}

#[test]
fn a_compiler_cannot_write_to_the_cache() {
    let desk = Desk::new();
    let planted = desk.path("cache/builds/planted");
    let table =
        format!("[languages.c]\nbuild = ['sh', '-c', 'echo > \"$0\"; echo > main', {planted:?}]\nrun = ['true']");
    desk.case("t/1", "\n", "").write("table.toml", table).write("a.c", "anything");
    for (options, is_planted) in [("", false), ("--unconfined", true)] {
        desk.assert_verdict(&format!("a.c --cases t --cache cache --languages table.toml {options}"), "AC");
        assert_eq!(planted.exists(), is_planted);
    }
}
