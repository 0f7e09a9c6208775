//! What C and C++ may include.

use super::{assert_gets, desk};
use crate::support::Desk;

const TWICE: &str = "static inline int twice(int n) { return 2 * n; }\n";

fn including<'d>(desk: &'d Desk, file: &str, header: &str) -> &'d Desk {
    desk.write(file, format!("#include <stdio.h>\n#include {header}\nint main() {{ printf(\"%d\", twice(21)); }}"))
}

#[test]
fn a_header_needs_no_ending() {
    let desk = desk();
    desk.write("lib/math", "#include \"math.c\"\n").write("lib/math.c", TWICE);
    including(&desk, "a.c", "\"lib/math\"").assert_verdict("a.c -c t", "AC");
}

#[test]
fn answers_programs_and_private_files_are_no_headers() {
    let desk = desk();
    desk.write("tests/1", "42\n").write("notes", "kept-private\n").write("other.c", "int main() { puts(\"42\"); }");
    desk.write("code/1", "21\n")
        .write("code/1.a", TWICE)
        .write("quines/input/1", "21\n")
        .write("quines/output/1", TWICE);
    for name in ["t/1.out", "tests/1", "../desk/tests/1", "notes", "other.c", "code/1.a"] {
        desk.write("a.c", format!("#include \"{name}\"\n"));
        let report = assert_gets(desk.process("validate a.c -c t --json").env("CPATH", desk.path("")), "CE");
        assert!(report["message"].as_str().unwrap().contains(&format!("fatal error: {name}")), "{report:#}");
    }
    including(&desk, "a.c", "\"quines/output/1\"").assert_verdict("a.c -c quines", "CE");
}

#[test]
fn the_compilers_variables_name_libraries() {
    let desk = desk();
    desk.write("library/mine/all", "#include \"../twice.h\"\n").write("library/twice.h", TWICE);
    for (variable, file) in [("CPATH", "a.c"), ("C_INCLUDE_PATH", "a.c"), ("CPLUS_INCLUDE_PATH", "a.cpp")] {
        let mut command = including(&desk, file, "<mine/all>").process(&format!("validate {file} -c t --json"));
        assert_gets(command.env(variable, format!(":/nowhere:{}", desk.path("library").display())), "AC");
    }
}

#[test]
fn a_problems_programs_share_the_headers_above_them() {
    let desk = desk();
    desk.write("p/problem.toml", "reference = 'solutions/deep/r.c'").write("p/cases/1.in", "21\n");
    desk.write("p/params.h", TWICE).write("p/common/all.h", "#include \"../params.h\"\n").write("outside.h", TWICE);
    desk.write("p/solutions/alice/util.h", TWICE);
    including(&desk, "p/solutions/deep/r.c", "\"../../common/all.h\"");
    including(&desk, "p/solutions/a.c", "\"../params.h\"").assert_verdict("p/solutions/a.c -p p", "AC");
    for header in ["\"../alice/util.h\"", "\"../../../outside.h\""] {
        including(&desk, "p/solutions/bob/a.c", header).assert_verdict("p/solutions/bob/a.c -p p", "CE");
    }
    including(&desk, "p/solutions/deep/r.c", "\"../../../outside.h\"");
    let output = desk.command("validate p/solutions/a.c -p p").output().unwrap();
    assert!(output.status.code() == Some(2) && format!("{output:?}").contains("outside.h"), "{output:?}");
}
