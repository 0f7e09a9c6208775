//! Polygon packages and Library Checker problems.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::case_folders::zip_of;
use crate::support::Desk;

const DOUBLE: &str = "print(2 * int(input()))\n";
const CHECKER: &str = "import sys\nsys.exit(open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split())\n";
/// The group `small` has one digit.
const VALIDATOR: &str = "import re, sys\nsmall = sys.argv[1:] == ['--testset', 'tests', '--group', 'small']\n\
                         sys.exit(not re.fullmatch(rb'\\d\\n' if small else rb'\\d+\\n', sys.stdin.buffer.read()))\n";

/// A standard package as Windows saves it. Doubling is right, and `low.py` doubles only one digit.
const POLYGON: &str = r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem short-name="double">
  <names><name language="english" value="Twice &amp; no more"/></names>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>2500</time-limit>
      <memory-limit>134217728</memory-limit>
      <test-count>6</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="samples" points="0.0"/>
        <test method="generated" cmd="gen 7" group="small" points="30.0"/>
        <test method="generated" cmd="gen &quot;8&quot;" group="small" points="0.0"/>
        <test method="generated" cmd="many 9 50 600" from-file="4" group="large" points="10.0"/>
        <test method="generated" cmd="many 9 50 600" from-file="5" group="large" points="20.0"/>
        <test method="generated" cmd="many 9 50 600" from-file="6" group="large" points="40.0"/>
      </tests>
      <groups>
        <group name="samples" points-policy="each-test"/>
        <group name="small" points="30.0" points-policy="complete-group"/>
        <group name="large" points-policy="each-test"><dependencies><dependency group="small"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <files>
    <resources/>
    <executables>
      <executable><source path="files/gen.c" type="c.gcc"/><binary path="files/gen.exe" type="exe.win32"/></executable>
      <executable><source path="files\many.py" type="python.3"/></executable>
    </executables>
  </files>
  <assets>
    <checker type="testlib"><source path="files/check.py" type="python.3"/></checker>
    <validators><validator>
      <source path="files/val.py" type="python.3"/>
      <testset>
        <input-path-pattern>files/tests/validator-tests/%02d</input-path-pattern>
        <tests><test verdict="invalid" testset="tests" group="small"/></tests>
      </testset>
    </validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/main.py" type="python.3"/></solution>
      <solution tag="wrong-answer">
        <source path="solutions/low.py" type="python.3"/>
        <extra-tags><extra-tag group="small" tag="accepted"/></extra-tags>
      </solution>
      <solution tag="do-not-run"><source path="solutions/gone.py" type="python.3"/></solution>
    </solutions>
  </assets>
</problem>
"#;

pub fn polygon() -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.xml", format!("\u{feff}{}", POLYGON.replace('\n', "\r\n")))
        .write("p/tests/01", "1\r\n")
        .write("p/files/tests/validator-tests/01", "10\r\n")
        .c("p/files/gen.c", r#"printf("%I64d\n", atoll(argv[1]));"#)
        .write(
            "p/files/many.py",
            "import sys\nfor at, n in enumerate(sys.argv[1:], 4): open(f'0{at}', 'w').write(n + '\\n')\n",
        )
        .write("p/files/check.py", CHECKER)
        .write("p/files/val.py", VALIDATOR)
        .write("p/solutions/main.py", DOUBLE)
        .write("p/solutions/low.py", "print(2 * int(input()[0]))\n")
        .write("no-eight.py", "n = int(input())\nprint(2 * n * (n != 8))\n");
    desk
}

#[track_caller]
pub fn edit(desk: &Desk, name: &str, old: &str, new: &str) {
    let text = desk.read(name);
    assert!(text.contains(old), "{name} has no {old}");
    desk.write(name, text.replace(old, new));
}

pub fn fault_ids(report: &Value) -> Vec<&str> {
    report["faults"].as_array().unwrap().iter().map(|fault| fault["id"].as_str().unwrap()).collect()
}

fn files_below(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(desk.path(folder)).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.path().strip_prefix(desk.path(folder)).unwrap().display().to_string()).collect()
}

fn zip(desk: &Desk, folder: &str, name: &str) {
    let names = files_below(desk, folder);
    let texts: Vec<_> = names.iter().map(|name| desk.read(&format!("{folder}/{name}"))).collect();
    desk.write(name, zip_of(&Vec::from_iter(names.iter().zip(&texts).map(|(name, text)| (&**name, &**text)))));
}

#[test]
fn a_standard_polygon_package_is_generated_scored_and_left_as_it_is() {
    let desk = polygon();
    let before = files_below(&desk, "p");
    let report = desk.json("check p");
    assert_eq!(fault_ids(&report), [""; 0], "{report:#}");
    assert_eq!((&report["limits"]["time_ms"], &report["limits"]["memory_kib"]), (&json!(2500), &json!(131_072)));
    assert_eq!(report["skipped"][0]["name"], "solutions/gone.py");
    assert_eq!(files_below(&desk, "p"), before);

    zip(&desk, "p", "double-3$linux.zip");
    for (solution, score) in [("p/solutions/main.py", 100), ("p/solutions/low.py", 40), ("no-eight.py", 0)] {
        assert_eq!(desk.validate(&format!("{solution} --problem 'double-3$linux.zip'"))["score"], score, "{solution}");
    }
}

#[test]
fn polygon_tags_groups_and_stored_files_are_held_to() {
    for (file, old, new, fault) in [
        ("p/problem.xml", "gen 7", "gen 77", "invalid-input"),
        ("p/problem.xml", r#"group="small" tag="accepted""#, r#"group="large" tag="accepted""#, "wrong-label"),
        ("p/problem.xml", r#"from-file="6""#, r#"from-file="7""#, "unusable-input"),
        ("p/files/tests/validator-tests/01", "10", "1", "lax-validator"),
    ] {
        let desk = polygon();
        edit(&desk, file, old, new);
        assert!(fault_ids(&desk.json("check p")).contains(&fault), "{new}");
    }
    let desk = polygon();
    desk.write("p/tests/02", "3\r\n").write("p/tests/02.a", "14\r\n");
    assert_eq!(desk.assert_verdict("p/solutions/main.py --problem p", "WA")["score"], 0);
}

#[test]
fn generated_tests_are_kept_until_their_programs_change() {
    let desk = polygon();
    let random = "import random\nprint(random.randrange(10**18))\n";
    desk.write("p/solutions/main.py", random);
    let answers = || {
        desk.run("export p --out out --cache cache").success();
        let answer = desk.read("out/data/sample/samples/01.ans");
        std::fs::remove_dir_all(desk.path("out")).unwrap();
        answer
    };
    assert_eq!(answers(), answers());
    desk.write("p/solutions/main.py", DOUBLE);
    assert_eq!(answers(), "2\n");
}

#[test]
fn polygon_files_graders_and_percentages() {
    let desk = polygon();
    edit(
        &desk,
        "p/problem.xml",
        r#"input-file="" output-file="""#,
        r#"input-file="in.txt" output-file="out.txt" treat-points-from-checker-as-percent="true""#,
    );
    let grader = r#"<file for-types="python.*" path="files/main.py"><assets><asset name="solution"/></assets></file>"#;
    edit(&desk, "p/problem.xml", "<resources/>", &format!("<resources>{grader}</resources>"));
    desk.write(
        "p/files/main.py",
        "import solution\nprint(solution.twice(int(open('in.txt').read())), file=open('out.txt', 'w'))\n",
    )
    .write("p/solutions/model.py", "def twice(n): return 2 * n\n")
    .write("near.py", "def twice(n): return 2 * n + (n == 600)\n")
    .write(
        "p/files/check.py",
        "import sys\ngot, wanted = (open(name).read().strip() for name in sys.argv[2:4])\n\
                print('points', 100 if got == wanted else 25 * (got == '1201'), file=sys.stderr)\nsys.exit(7)\n",
    );
    edit(&desk, "p/problem.xml", "solutions/main.py", "solutions/model.py");
    assert_eq!(desk.validate("near.py --problem p")["score"], 70);
}

#[test]
fn a_broken_polygon_package_is_refused_with_its_cause() {
    let nested = "<a>".repeat(100_000);
    for (old, new, cause) in [
        ("</problem>", "", "problem.xml"),
        ("<resources/>", &*nested, "problem.xml"),
        ("<problem ", "<!DOCTYPE a [<!ENTITY b \"c\">]><problem ", "DTD"),
        (">2500<", ">fast<", "problem.xml: line 6: <time-limit> holds \"fast\""),
        (">6<", ">7<", "says 7, but 6 tests are listed"),
        (">tests/%02d<", ">tests/%s<", "needs one %d"),
        (">tests/%02d<", ">lost/%02d<", "test 1: cannot read p/lost/01"),
        ("gen 7", "maker 7", "calls maker, which is not among the executables"),
        ("files/check.py", "../no-eight.py", "leads out of the problem's folder"),
        ("files/check.py", "files/tests", "is a folder"),
        (r#"dependency group="small""#, r#"dependency group="tiny""#, "names tiny, which is no group"),
        (r#"dependency group="small""#, r#"dependency group="large""#, "requires itself"),
        (r#"points="10.0""#, r#"points="NaN""#, "\"NaN\" for its points"),
        (r#"tag="main""#, r#"tag="accepted""#, "no solution is tagged main"),
        (r#"input-file="""#, r#"input-file="../in""#, "no plain file name"),
        (r#"input-file="""#, r#"run-count="2""#, "run-count"),
    ] {
        let desk = polygon();
        edit(&desk, "p/problem.xml", old, new);
        desk.assert_refused("check p", cause);
    }
    let desk = polygon();
    std::os::unix::fs::symlink(desk.path("no-eight.py"), desk.path("p/tests/02")).unwrap();
    desk.assert_refused("check p", "p/tests/02 leads out");
}

const INFO: &str = "title = 'Twice'\ntimelimit = 2\nchecker = 'checker.py'\nverifier = 'verifier.py'\n\
                    [[tests]]\nname = 'example.in'\nnumber = 1\n[[tests]]\nname = 'step.cpp'\nnumber = 2\n\
                    [[solutions]]\nname = 'low.py'\nexpect = 'WA'\nallow_tle = true\n\
                    [[solutions]]\nname = 'function.cpp'\nfunction = true\n[params]\nN_MAX = 1_000\n";

/// A checkout with one problem, in `lc/math/twice`.
pub fn library_checker() -> Desk {
    let desk = Desk::new();
    let cases = [("example_00", 1), ("step_00", 1000), ("step_01", 993)];
    let hashes = cases.iter().flat_map(|(name, n)| [(format!("{name}.in"), *n), (format!("{name}.out"), 2 * n)]);
    let hash = |n: i32| Sha256::digest(format!("{n}\n")).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let hashes: Value = hashes.map(|(name, n)| (name, hash(n))).collect();
    desk.write("lc/common/random.h", "#include <cstdio>\n#include <cstdlib>\nconst int STEP = 7;\n");
    for (name, content) in [
        ("info.toml", INFO),
        ("hash.json", &hashes.to_string()),
        ("params.h", "#define N_MAX 5 // from an older run\n"),
        ("checker.py", CHECKER),
        ("verifier.py", VALIDATOR),
        ("gen/example_00.in", "1\n"),
        (
            "gen/step.cpp",
            "#include \"random.h\"\n#include \"../params.h\"\nint main(int, char **v) { printf(\"%lld\\n\", N_MAX - STEP * atoi(v[1])); }\n",
        ),
        ("lib/twice.hpp", "#include \"random.h\"\ninline int twice(int n) { return 2 * n; }\n"),
        (
            "sol/correct.cpp",
            "#include \"../lib/twice.hpp\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }\n",
        ),
        ("sol/low.py", "print(2 * int(input()[0]))\n"),
        ("sol/function.cpp", "int solve(int n) { return n + n; }\n"),
        ("grader/solve.hpp", "#include <cstdio>\nint solve(int);\n"),
        (
            "grader/grader.cpp",
            "#include \"solve.hpp\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", solve(n)); }\n",
        ),
    ] {
        desk.write(&format!("lc/math/twice/{name}"), content);
    }
    desk
}

#[test]
fn a_library_checker_problem_is_generated_and_held_to_its_hashes() {
    let desk = library_checker();
    let before = files_below(&desk, "lc");
    zip(&desk, "lc", "checkout.zip");
    for problem in ["lc/math/twice", "checkout.zip"] {
        let report = desk.json(&format!("check {problem}"));
        assert_eq!((fault_ids(&report).len(), &report["stored_cases"]), (0, &json!(3)), "{report:#}");
        let labels = Vec::from_iter(report["submissions"].as_array().unwrap().iter().map(|one| &one["label"]));
        assert_eq!(labels, ["AC", "WA, allow_tle", "AC"]);
    }
    assert_eq!(files_below(&desk, "lc"), before);

    edit(&desk, "lc/math/twice/info.toml", "1_000", "2_000");
    let report = desk.json("check lc/math/twice");
    assert_eq!(fault_ids(&report), ["wrong-hash"]);
    assert!(report["faults"][0]["text"].as_str().unwrap().contains("step_00.in"), "{report:#}");
}

#[test]
fn a_library_checker_problem_away_from_its_checkout_says_what_it_needs() {
    let desk = library_checker();
    std::fs::rename(desk.path("lc/math/twice"), desk.path("twice")).unwrap();
    let said = desk.command("validate twice/sol/low.py --problem twice").output().unwrap();
    let said = [said.stdout, said.stderr].concat();
    assert!(String::from_utf8_lossy(&said).contains("needs random.h"), "{}", String::from_utf8_lossy(&said));
    desk.run("check twice --include lc/common").success();

    for (old, new, cause) in [
        ("number = 2", "number = 'two'", "info.toml: line 10"),
        ("number = 2", "number = 9_000_000_000", "100000 tests"),
        ("number = 1", "number = 2", "gen/example_01.in"),
        ("'WA'", "'CE'", "unknown variant `CE`"),
        ("'low.py'", "'../../lc/common/random.h'", "leads out"),
        ("1_000", "[1]", "N_MAX is neither"),
    ] {
        desk.write("twice/info.toml", INFO.replace(old, new));
        desk.assert_refused("check twice", cause);
    }
}

#[test]
fn a_layout_that_is_not_read_is_named() {
    for (file, cause) in [("task.yaml", "is a CMS task"), ("init.yml", "DMOJ"), ("contest.xml", "Polygon contest")] {
        Desk::new().write(&format!("p/{file}"), "").assert_refused("check p", cause);
    }
}
