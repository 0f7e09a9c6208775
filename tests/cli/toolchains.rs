//! Toolchains, their libraries and the build cache, as users have them.

mod cache;
mod headers;
mod memory;
mod scripts;

use std::process::Command;

use serde_json::Value;

use crate::support::{Desk, json_of};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.case("t/1", "21\n", "42\n");
    desk
}

/// With the desk's folder `bin` first on `PATH`, and a cache of its own.
fn with_tools(desk: &Desk, bin: &str, words: &str) -> Command {
    let mut command = desk.process(&format!("{words} --cache cache --json"));
    command.env("PATH", format!("{}:{}", desk.path(bin).display(), std::env::var("PATH").unwrap()));
    command
}

#[track_caller]
fn assert_gets(command: &mut Command, verdict: &str) -> Value {
    let mut report = json_of(&command.output().unwrap());
    assert_eq!(report["submissions"][0]["verdict"], verdict, "{report:#}");
    report["submissions"][0].take()
}

/// A compiler that runs these lines first, and then the system's.
fn wrap(desk: &Desk, path: &str, lines: &str) {
    let real = which::which(path.rsplit('/').next().unwrap()).unwrap();
    desk.script(path, &format!("#!/bin/sh\n{lines}\nexec '{}' \"$@\"\n", real.display()));
}

fn python(desk: &Desk, args: &[&str]) -> String {
    let mut command = Command::new("python3");
    command.args(args).current_dir(desk.path("")).env("PYTHONUSERBASE", desk.path("home/.local"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

#[test]
fn without_static_libraries_c_and_cpp_build_and_run_warm() {
    let desk = desk();
    let refusal = r#"case " $* " in *" -static "*) echo "ld: cannot find -lc" >&2; exit 1;; esac"#;
    wrap(&desk, "tools/bin/gcc", refusal);
    wrap(&desk, "tools/bin/g++", refusal);
    desk.c("a.c", r#"int n; scanf("%d", &n); printf("%d", 2 * n);"#).c("bad.c", "return missing;");
    desk.write("a.cpp", "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << n + n; }");
    let report = assert_gets(&mut with_tools(&desk, "tools/bin", "validate bad.c -c t"), "CE");
    assert!(report["message"].as_str().unwrap().contains("missing"), "{report:#}");
    assert_gets(&mut with_tools(&desk, "tools/bin", "validate a.c -c t"), "AC");
    desk.write("f.txt", "n: 1..1000000\n");
    let report = json_of(&with_tools(&desk, "tools/bin", "stress a.cpp -r a.c -f f.txt -n 200").output().unwrap());
    assert!(report["verdict"] == "AC" && !report.to_string().contains("ran cold"), "{report:#}");
}

#[test]
fn old_c_builds_with_a_compiler_that_wants_to_be_asked() {
    let desk = desk();
    desk.write("a.c", "twice(n) { return 2 * n; }\nmain() { int n; scanf(\"%d\", &n); printf(\"%d\", twice(n)); }");
    desk.write("bad.c", "int main() { return missing; }");
    let message = desk.assert_verdict("bad.c -c t", "CE")["message"].to_string();
    assert!(!message.contains("permissive"), "{message}");
    // As gcc 14 does.
    let strict = r#"if [ "$1" = -fpermissive ]; then shift; set -- "$@" -w; fi
        case " $* " in *" -fpermissive ") exit 0;; *" -w ") ;; *) set -- "$@" -Werror=implicit;; esac"#;
    wrap(&desk, "tools/bin/gcc", strict);
    assert_gets(&mut with_tools(&desk, "tools/bin", "validate a.c -c t"), "AC");
}

#[test]
fn toolchains_read_their_own_files_in_a_conda_environment() {
    let desk = desk();
    let sysroot = desk.path("env/some-linux-gnu/sysroot");
    let (sysroot, env) = (sysroot.display(), desk.path("env").display().to_string());
    desk.write("env/conda-meta/history", "").write("env/some-linux-gnu/sysroot/factor.h", "#define FACTOR 2\n");
    let lines = format!("[ \"$1\" != -print-sysroot ] || exec echo '{sysroot}'\nset -- \"$@\" -isystem '{sysroot}'");
    wrap(&desk, "env/bin/gcc", &lines);
    desk.c("a.c", "#include <factor.h>\nprintf(\"%d\", 21 * FACTOR);");
    assert_gets(&mut with_tools(&desk, "env/bin", "validate a.c -c t"), "AC");

    // As the JDK, it lies deep in the environment. As Node, it reads OpenSSL's settings.
    desk.script("env/lib/deep/bin/deep", &format!("#!/bin/sh\ncat '{env}/lib/four' '{env}/ssl/openssl.cnf'\n"));
    std::os::unix::fs::symlink("../lib/deep/bin/deep", desk.path("env/bin/deep")).unwrap();
    desk.write("env/lib/four", "4").write("env/ssl/openssl.cnf", "2").write("a.deep", "x");
    desk.write("table.toml", "[languages.deep]\nextensions = ['deep']\nrun = ['deep']");
    assert_gets(&mut with_tools(&desk, "env/bin", "validate a.deep -c t --languages table.toml"), "AC");
}

#[test]
fn python_imports_the_users_packages_and_reads_nothing_else_at_home() {
    let desk = desk();
    desk.write("home/.local/private", "3");
    let private = desk.path("home/.local/private");
    let source = format!("import mine\ntry: open({private:?})\nexcept OSError: print(mine.FACTOR * int(input()))\n");
    desk.write("a.py", source);
    let validate = |bin: &str| {
        let mut command = with_tools(&desk, bin, "validate a.py -c t");
        command.env("PYTHONUSERBASE", desk.path("home/.local"));
        command
    };
    python(&desk, &["-m", "venv", "--without-pip", "--system-site-packages", "open"]);
    assert_gets(&mut validate("open/bin"), "RE");
    let user_site = python(&desk, &["-c", "import site; print(site.getusersitepackages())"]);
    desk.write(&format!("{user_site}/mine/__init__.py"), "FACTOR = 2");
    assert_gets(&mut validate("open/bin"), "AC");

    python(&desk, &["-m", "venv", "--without-pip", "--copies", "closed"]);
    assert_gets(&mut validate("closed/bin"), "RE");
    desk.write(&format!("closed/lib/{}/site-packages/mine.py", desk.list("closed/lib")[0]), "FACTOR = 2");
    assert_gets(&mut validate("closed/bin"), "AC");
}

#[test]
fn node_meets_no_package_file_of_the_users_above_the_cache() {
    let desk = desk();
    desk.write("package.json", r#"{"type": "module"}"#).write("a.js", "require('fs').writeSync(1, '42');");
    desk.assert_verdict("a.js -c t --cache cache", "AC");
    desk.assert_verdict("a.js -c t --cache cache --unconfined", "AC");
}

#[test]
fn a_missing_header_or_crate_gets_a_hint() {
    let desk = desk();
    desk.write("a.cpp", "#include <nowhere/segtree>\nint main() {}").write("b.c", "#include <conio.h>\n");
    desk.write("a.rs", "use proconio::input;\nfn main() { input! { n: u32 } }");
    for (name, id, words) in [
        ("a.cpp", "missing-header", "--include"),
        ("b.c", "missing-header", "Windows"),
        ("a.rs", "missing-crate", "cargo"),
    ] {
        let report = desk.assert_verdict(&format!("{name} -c t"), "CE");
        let hint = &report["hints"][0];
        assert!(hint["id"] == id && hint["text"].as_str().unwrap().contains(words), "{report:#}");
    }
    let report = desk.write("b.rs", "fn main() { io::stdin(); }").assert_verdict("b.rs -c t", "CE");
    assert!(!report.to_string().contains("missing-crate"), "{report:#}");
}

#[test]
fn a_class_table_shows_what_is_wrong_with_each_source() {
    let desk = desk();
    let sources = [
        ("a.c", "int add(int, int);\nint main() { return add(1, 2); }", "undefined reference to `add'"),
        ("Error.cpp", "int main() {\nreturn nothing; }", "Error.cpp:2:8: error:"),
        ("a.java", "class Main { int a }", "a.java:1: error: ';' expected"),
        ("a.js", "throw new Error(;", "SyntaxError: Unexpected token"),
        ("a.py", "raise KeyError(]", "SyntaxError: closing parenthesis"),
        ("a.rs", "use std::fmt::Error;\nfn main() { x }", "cannot find value `x`"),
    ];
    for (name, source, _) in sources {
        desk.write(&format!("class/{name}"), source);
    }
    let output = desk.command("validate class -c t").output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for (_, _, cause) in sources {
        assert!(table.contains(cause), "{cause} is not in {table}");
    }
}

#[test]
fn a_table_from_the_first_release_still_works() {
    let desk = desk();
    let table = "[languages.shell]\nextensions = ['sh']\nrun = ['sh', '-c', 'echo 42']\n\
                 [languages.heap]\nextensions = ['heap']\nrun = ['echo', '{memory_mib}']\n\
                 allowance = { memory_factor = 2, extra_mib = 10 }\n\
                 [tools.gcc]\ninstall = 'gcc-12'\nreads = ['share']\n";
    desk.write("table.toml", table).write("a.sh", "exit 1").write("a.heap", "x").c("a.c", "puts(\"42\");");
    for name in ["a.sh", "a.heap", "a.c"] {
        desk.assert_verdict(&format!("{name} -c t -m 16 --languages table.toml"), "AC");
    }
}
