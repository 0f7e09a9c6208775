//! `-D NAME[=VALUE]`.

use crate::support::Desk;

const SWITCHED: &str = "#ifdef LOCAL\nputs(\"local\");\n#else\nputs(\"judge\");\n#endif";

#[test]
fn each_language_gets_them_in_its_own_way() {
    let desk = Desk::new();
    desk.case("c/1", "\n", "1 {main}\n")
        .c("a.c", "#define TEXT(x) #x\n#define SHOW(x) TEXT(x)\nprintf(\"%d %s\\n\", LOCAL, SHOW(WORD));")
        .write("a.py", "import os\nprint(os.getenv('LOCAL'), os.getenv('WORD'))")
        .write("a.rs", "#[cfg(all(LOCAL, WORD = \"{main}\"))]\nfn main() { println!(\"1 {{main}}\"); }")
        .write(
            "Main.java",
            "class Main { public static void main(String[] args) {
                System.out.println(System.getProperty(\"LOCAL\") + \" \" + System.getProperty(\"WORD\")); } }",
        );
    for source in ["a.c", "a.py", "a.rs", "Main.java"] {
        desk.assert_verdict(&format!("{source} -c c -DLOCAL -D WORD={{main}}"), "AC");
    }
}

#[test]
fn a_build_is_not_reused_for_other_defines() {
    let desk = Desk::new();
    desk.case("c/1", "\n", "judge\n").c("a.c", SWITCHED);
    desk.assert_verdict("a.c -c c", "AC");
    desk.assert_verdict("a.c -c c -DLOCAL", "WA");
    desk.assert_verdict("a.c -c c", "AC");
}

#[test]
fn a_search_has_them_and_the_reference_does_not() {
    let desk = Desk::new();
    desk.write("f.txt", "n: 1..1000000\n")
        .c("a.c", SWITCHED)
        .c("ref.c", SWITCHED)
        .write("a.py", "import os\nprint('local' if os.getenv('LOCAL') else 'judge')");
    for source in ["a.c", "a.py"] {
        let found = desk.json(&format!("stress {source} -r ref.c -f f.txt -n 50 -DLOCAL"));
        assert_eq!(found["verdict"], "WA", "{found:#}");
        assert!(found["counterexample"]["replay"].as_str().unwrap().contains("--define LOCAL"));
    }
}

#[test]
fn hints_follow_the_branch_that_was_built() {
    let desk = Desk::new();
    let body =
        "#ifdef LOCAL\nfreopen(\"in.txt\", \"r\", stdin);\n#endif\nint n = 0; scanf(\"%d\", &n); printf(\"%d\\n\", n);";
    desk.case("c/1", "7\n", "7\n").c("a.c", body);
    desk.assert_verdict("a.c -c c", "AC");
    assert_eq!(desk.assert_verdict("a.c -c c -DLOCAL", "WA")["hints"][0]["id"], "local-input-file");
}

#[test]
fn the_precompiled_header_does_not_hide_a_define() {
    let desk = Desk::new();
    // The header gives `_GLIBCXX_DEBUG_VECTOR` only if it is read with `_GLIBCXX_DEBUG`.
    let source = "#include <bits/stdc++.h>\nint main() {\n#ifdef _GLIBCXX_DEBUG_VECTOR\nputs(\"debug\");\n#endif\n\
                  #if defined(LOCAL) && defined(ONLINE_JUDGE)\nputs(\"local\");\n#endif\n}";
    desk.write("a.cpp", source).case("debug/1", "\n", "debug\n").case("local/1", "\n", "local\n");
    desk.run("precompile cpp --cache own").success();
    desk.assert_verdict("a.cpp -c local -DLOCAL --cache own", "AC");
    desk.assert_verdict("a.cpp -c debug -D_GLIBCXX_DEBUG --cache own", "AC");
}

#[test]
fn one_that_cannot_work_is_refused() {
    let desk = Desk::new();
    desk.case("c/1", "\n", "judge\n").c("a.c", SWITCHED);
    desk.run("validate a.c -c c -D 'A B'").code(2).stderr(predicates::str::contains("NAME=VALUE"));
    desk.write("own.toml", "[languages.c]\nbuild = ['gcc', '{sources}', '-o', 'main']");
    desk.assert_verdict("a.c -c c --languages own.toml", "AC");
    let report = desk.assert_verdict("a.c -c c --languages own.toml -DLOCAL", "JE");
    assert!(report.to_string().contains("{defines}"), "{report:#}");
}
