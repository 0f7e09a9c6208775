//! `grade`: exports as teachers have them, and work as students hand it in.

use std::io::{Cursor, Write};
use std::os::unix::fs::symlink;

use bstr::ByteSlice;
use predicates::str::contains;
use rustix::process::Signal;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::class::{GATE_OPTIONS, gated, start_until_gate};
use crate::reports::{ALL, MARKUP, NOISY, junit, rows};
use crate::shards::without_timings;
use crate::support::{Desk, json_of, signal};

pub const BOTH: &str = "--problem p1 p2";
pub const DOUBLE: &str = "print(2 * int(input()))\n";
pub const SQUARE: &str = "print(int(input()) ** 2)\n";
const SECRET: &str = "7331";

/// `p1` doubles a number and `p2` squares it. Doubling 2 also squares it.
pub fn course() -> Desk {
    let desk = Desk::new();
    for (problem, answer) in [("p1", "14662\n"), ("p2", "53743561\n")] {
        desk.write(&format!("{problem}/problem.toml"), "").case(&format!("{problem}/cases/sample"), "2\n", "4\n");
        desk.case(&format!("{problem}/cases/hidden"), &format!("{SECRET}\n"), answer);
    }
    desk
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// For each student: `name#id total`, and each problem's verdict and files.
fn grades(report: &Value) -> Vec<String> {
    let problem =
        |one: &Value| format!("{} {}", one["verdict"].as_str().unwrap_or("-"), texts(&one["files"]).join(","));
    let line = |one: &Value| {
        let problems: Vec<_> = one["problems"].as_array().unwrap().iter().map(problem).collect();
        let (name, id) = (one["name"].as_str().unwrap(), one["id"].as_str().unwrap_or_default());
        format!("{name}#{id} {} | {}", one["total"], problems.join(" | ")).trim_end().to_owned()
    };
    report["students"].as_array().unwrap().iter().map(line).collect()
}

/// The remarks, and then `file: reason` for what is unmatched.
fn said_of(report: &Value, position: usize) -> Vec<String> {
    let student = &report["students"][position];
    let line = |one: &Value| format!("{}: {}", one["file"].as_str().unwrap(), one["reason"].as_str().unwrap());
    let unmatched = student["unmatched"].as_array().unwrap().iter().map(line);
    texts(&student["remarks"]).into_iter().map(String::from).chain(unmatched).collect()
}

#[test]
fn a_moodle_zip_gives_a_row_per_student() {
    let desk = course();
    let (double, square) = (DOUBLE.as_bytes(), SQUARE.as_bytes());
    let inner = zipped(&[("p2.py", square), ("__MACOSX/._p2.py", b"x"), (".git/hooks/p1.py", b"x")]);
    let outer = zipped(&[("hw/p1.py.txt", double), ("hw/more.zip", &inner), ("hw/.idea/x.xml", b"x")]);
    let export = zipped(&[
        ("Kim Minsu_11_assignsubmission_file/p1.py", b"print(0)"),
        ("Kim Minsu_11_assignsubmission_file/p1 (1).py", double),
        ("Kim Minsu_11_assignsubmission_file/extra.py", square),
        ("Kim Minsu_12_assignsubmission_file_/hw.zip", &outer),
        ("Lee_13_assignsubmission_onlinetext/onlinetext.html", b"<p>sorry</p>"),
        ("Park_14_assignsubmission_file_hw.rar", b"Rar!"),
        ("\u{1112}\u{1161}\u{11ab}_15_assignsubmission_file_Problem2.py", double),
        ("########################_16_assignsubmission_file/report.pdf", b"%PDF"),
    ]);
    desk.write("hw.zip", export.replace("#".repeat(24), encoding_rs::EUC_KR.encode("김철수 이영희 박민수 팀.").0));
    let report = desk.json(&format!("grade hw.zip {BOTH} {ALL} --feedback back"));
    let expected = [
        "Kim Minsu#11 100 | AC p1 (1).py | -",
        "Kim Minsu#12 200 | AC hw.zip/hw/p1.py.txt | AC hw.zip/hw/more.zip/p2.py",
        "Lee#13 0 | -  | -",
        "Park#14 0 | -  | -",
        "김철수 이영희 박민수 팀.#16 0 | -  | -",
        "한#15 50 | -  | WA Problem2.py",
    ];
    assert_eq!(grades(&report), expected);
    assert_eq!(said_of(&report, 0), ["p1 (1).py counts, as the later copy of p1.py", "extra.py: matches no problem"]);
    assert!(said_of(&report, 1).is_empty());
    for (position, words) in
        [(2, "web form"), (3, "hw.rar: an archive"), (4, "report.pdf: not a program"), (5, "a guess")]
    {
        assert!(said_of(&report, position)[0].contains(words), "{report:#}");
    }

    let rows = rows(&desk);
    assert_eq!(rows[0].join("|"), "Student|ID|p1|p2|Total|Notes|Identifier|Grade|Last modified (grade)");
    assert_eq!((rows.len(), rows[2].join("|")), (7, "Kim Minsu|12|100|100|200||Participant 12|200|".into()));
    let tests = junit(&desk);
    assert_eq!((&tests[0], &tests[2][1]), (&json!(["Kim Minsu (11)", "p1/hidden"]), &json!("p2/missing")));
    assert_eq!(desk.list("back").len(), 6);
    assert!(desk.read("back/Kim Minsu_12_assignsubmission_file_feedback.html").contains("200/200"));
    desk.run(&format!("grade hw.zip {BOTH}")).code(1).stdout(contains("extra.py: matches no problem"));
    assert!(desk.temporary_files().is_empty());
}

#[test]
fn a_canvas_export_fits_its_gradebook() {
    let desk = course();
    desk.write("c/kimminsu_LATE_71_900_p1-2.py", "from util import twice\nprint(twice(int(input())))");
    desk.write("c/kimminsu_LATE_71_901_util-1.py", "def twice(n):\n    return 2 * n");
    desk.write("c/leeann_72_902_p2.py", DOUBLE).write("c/leeann_72_903_p2-1.py", SQUARE);
    desk.write("c/parkbo_73_904_hw.sln", "x");
    let report = desk.json(&format!("grade c {BOTH} --report r.csv"));
    assert_eq!(said_of(&report, 2), ["hw.sln: a project's settings, without its sources"]);
    assert_eq!(
        grades(&report),
        ["kimminsu#71 100 | AC p1-2.py,util-1.py | -", "leeann#72 100 | -  | AC p2-1.py", "parkbo#73 0 | -  | -"]
    );
    assert_eq!((&report["students"][0]["late"], &report["students"][1]["late"]), (&json!(true), &json!(false)));
    let expected = "\u{feff}Student,ID,SIS User ID,SIS Login ID,Section,p1,p2,Total\r\nkimminsu,71,,,,100,0,100\r\n";
    assert!(desk.read("r.csv").starts_with(expected), "{}", desk.read("r.csv"));
}

#[test]
fn a_program_is_built_from_the_files_that_it_needs() {
    let desk = course();
    let main = |call: &str| {
        format!(
            "#include <stdio.h>\n#include \"Calc.h\"\nint main() {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", {call}(n)); }}"
        )
    };
    desk.write("c/ann/src/p1.c", main("twice")).write("c/ann/src/p2.c", main("square"));
    desk.write("c/ann/include/calc.h", "int twice(int);\nint square(int);").write("c/ann/src/notes.c", "to do");
    desk.write("c/ann/src/twice.c", "extern int two;\nint twice(int n) { return two * n; }")
        .write("c/ann/src/two.c", "int two = 2;");
    desk.write("c/ann/src/square.c", "int square(int n) { return n * n; }\n#ifdef TEST\nint main() {}\n#endif");
    desk.write("c/ann/cmake-build-debug/CMakeFiles/p1.c", "int main() {}").write("c/ann/p1.exe", "MZ");

    desk.write("c/bo/p1/main.py", "from lib import calc\nprint(calc.twice(int(input())))")
        .write("c/bo/p1/lib/__init__.py", "");
    desk.write("c/bo/p1/lib/calc.py", "from .base import TWO\ndef twice(n):\n    return TWO * n")
        .write("c/bo/p1/lib/base.py", "TWO = 2");
    desk.write("c/bo/p2/run.py", format!("import queue, shared\nqueue.Queue()\n{SQUARE}"))
        .write("c/bo/shared.py", "A = 1");
    desk.write("c/bo/p2/test_run.py", "import run\nprint('ok')").write("c/bo/p2/queue.py", "print('mine')");

    let report = desk.json(&format!("grade c {BOTH}"));
    let expected = [
        "ann# 200 | AC src/p1.c,include/calc.h,src/square.c,src/twice.c,src/two.c \
         | AC src/p2.c,include/calc.h,src/square.c,src/twice.c,src/two.c",
        "bo# 200 | AC p1/main.py,p1/lib/__init__.py,p1/lib/base.py,p1/lib/calc.py | AC p2/run.py,shared.py",
    ];
    assert_eq!(grades(&report), expected, "{report:#}");
    assert_eq!(said_of(&report, 0), ["src/notes.c: matches no problem"]);
    assert_eq!(said_of(&report, 1), ["p2/run.py counts for p2, and not p2/queue.py, p2/test_run.py"]);
}

#[test]
fn java_starts_from_the_file_that_names_the_problem() {
    let desk = course();
    let start = "public static void main(String[] args)";
    let read = "new java.util.Scanner(System.in).nextInt()";
    desk.write(
        "c/ann/src/app/P1 (1).java",
        format!(
            "package app; import lib.*; public class P1 {{ {start} {{ System.out.println(Main.twice({read})); }} }}"
        ),
    );
    desk.write(
        "c/ann/src/lib/Main.java",
        format!("package lib; public class Main {{ public static int twice(int n) {{ return 2 * n; }} {start} {{}} }}"),
    );
    desk.write("c/ann/src/app/Unfinished.java", "package app; class Unfinished {").write("c/bo/p1.py", DOUBLE);
    let report = desk.json("grade c --problem p1");
    assert_eq!(grades(&report)[0], "ann# 100 | AC src/app/P1 (1).java,src/lib/Main.java", "{report:#}");
    assert_eq!(report["students"][0]["problems"][0]["result"]["hints"], json!([]));
}

#[test]
fn a_pattern_and_groups_come_from_the_problem() {
    let desk = course();
    let groups = "[[groups]]\nname = 'easy'\npoints = 3\ncases = ['sample']\n[[groups]]\nname = 'hard'\npoints = 7\ncases = ['hidden']";
    desk.write("p2/problem.toml", format!("files = ['*power*']\n{groups}"));
    desk.write("20270001_kim_Power.py", DOUBLE)
        .write("20270001_kim_p1.py", DOUBLE)
        .write("20270002_lee_power.py", SQUARE);
    let words = format!("grade . {BOTH} --feedback back --report r.csv");
    desk.run(&words).code(1);
    let expected = [
        "kim#20270001 103 | AC 20270001_kim_p1.py | WA 20270001_kim_Power.py",
        "lee#20270002 10 | -  | AC 20270002_lee_power.py",
    ];
    let again = desk.json(&words);
    assert_eq!((grades(&again), &again["skipped"]), (expected.map(String::from).into(), &json!([])));
    assert!(desk.read("back/kim_20270001.html").contains("group hard <b>0/7</b>"));
}

#[test]
fn a_bad_archive_costs_only_its_student() {
    let desk = course();
    let good = zipped(&[("p1.py", DOUBLE.as_bytes())]);
    let nested = (0..5).fold(good.clone(), |inner, _| zipped(&[("again.zip", &inner)]));
    let mut corrupt = good.clone();
    corrupt[40] ^= 0xff;
    desk.write("c/a.zip", &good[..good.len() / 2]).write("c/b.zip", nested).write("c/c.zip", corrupt);
    desk.write("c/d.zip", zipped(&[("../../../p1.py", DOUBLE.as_bytes()), ("../e/p1.py", b"print(0)")]));
    desk.write("c/e.zip", good).write("c/f.zip", zipped(&[("p1.py", &vec![b' '; 17 << 20])])).write("c/g/p1.py", "");
    desk.write("c/h/.DS_Store", "x");
    symlink("../../p1/cases/hidden.out", desk.path("c/h/p1.py")).unwrap();
    let report = desk.json("grade c --problem p1");
    let totals: Vec<_> = report["students"].as_array().unwrap().iter().map(|one| one["total"].to_string()).collect();
    assert_eq!(totals.join(" "), "0 0 0 0 100 0 0 0");
    let reasons = [
        "a.zip: cannot be read",
        "inside 4 other zips",
        "p1.py: cannot be read",
        "leads out",
        "",
        "16 MiB",
        "empty",
        "a link",
    ];
    for (position, reason) in reasons.into_iter().enumerate() {
        assert!(said_of(&report, position).join("\n").contains(reason), "{reason}: {:#}", report["students"][position]);
    }
    assert_eq!((desk.list(""), desk.temporary_files().len()), (["c", "p1", "p2"].map(String::from).into(), 0));
}

#[test]
fn no_program_or_compiler_reads_another_s_work_or_the_answers() {
    let desk = course();
    let path = |name: &str| desk.path(name).display().to_string();
    desk.write("c/ann/p1.py", DOUBLE).write("c/ann/twice.h", "#define TWICE(n) (2 * n) // ann's own");
    desk.write("c/bo/p1.py", format!("exec(open('{}').read())", path("c/ann/p1.py")));
    desk.write("c/cy/p1.py", "import os\nexec(open(os.path.dirname(__file__) + '/../../0/0/p1.py').read())");
    desk.write("c/di/p1.py", format!("print(open('{}').read())", path("p1/cases/hidden.out")));
    for (student, header) in
        [("ed", "../ann/twice.h".into()), ("fa", path("c/ann/twice.h")), ("gu", path("p1/cases/hidden.out"))]
    {
        desk.write(&format!("c/{student}/p1.c"), format!("#include \"own.h\"\n#include \"{header}\"\nint main() {{}}"));
        desk.write(&format!("c/{student}/own.h"), "int own;");
    }
    let report = desk.json("grade c --problem p1");
    let problems = report["students"].as_array().unwrap().iter().map(|one| &one["problems"][0]);
    assert_eq!(Vec::from_iter(problems.clone().map(|one| &one["verdict"])), ["AC", "RE", "RE", "RE", "CE", "CE", "CE"]);
    assert!(problems.skip(4).all(|one| !one.to_string().contains("14662") && !one.to_string().contains("ann's own")));
}

#[test]
fn feedback_shows_the_samples_and_the_cause_of_a_crash() {
    let desk = course();
    let loud = "import sys\nn = input()\nprint(n, file=sys.stderr)\nif n == '2':\n    print('five')\nelse:\n    raise KeyError(n)\n";
    desk.write("c/ann/p1.py", loud).write("c/ann/p2.py", "print(input())");
    desk.c("c/bo/p1.c", "int n; scanf(\"%d\", &n);\nprintf(\"%d\\n\", 8 / (n == 2 ? 2 : n - n * argc));");
    desk.run(&format!("grade c {BOTH} --feedback back")).code(1);
    let (ann, bo) = (desk.read("back/ann.html"), desk.read("back/bo.html"));
    for text in ["<mark>five</mark>", "p1.py:7: an exception was not caught (KeyError)", "raise KeyError(n)"] {
        assert!(ann.contains(text), "{text}: {ann}");
    }
    assert!(bo.contains("p1.c:13: it divided by zero"), "{bo}");
    for hidden in [SECRET, "14662", "53743561", "<script"] {
        assert!(!ann.contains(hidden) && !bo.contains(hidden), "{hidden}");
    }
    assert!(!ann.contains("p1.c") && !bo.contains(">ann") && !bo.contains("five"));

    desk.run(&format!("grade c {BOTH} --feedback back --resume --show-cases 'hid*'")).code(1);
    assert!(desk.read("back/ann.html").contains("53743561"));
    desk.assert_refused(&format!("grade c {BOTH} --feedback back --show-cases x"), "matches no case");
}

#[test]
fn other_samples_are_not_resumed_since_the_kept_hints_may_be_about_a_hidden_case() {
    let desk = course();
    desk.write("c/ann/p1.py", "print(input())");
    let kept = || desk.json("grade c --problem p1 --resume")["kept"].clone();
    assert_eq!([kept(), kept()], [0, 1]);
    desk.write("p1/problem.toml", "samples = ['hidden']");
    assert_eq!([kept(), kept()], [0, 1]);
}

#[test]
fn names_and_output_stay_text() {
    let desk = course();
    for name in [MARKUP, "=cmd|x", "a\x1b[31m\n\u{202e}b", "A", "a"] {
        desk.write(&format!("c/{name}/p1"), NOISY).write(&format!("c/{name}/@{MARKUP}.pdf"), "x");
    }
    let shown = desk.run(&format!("grade c --problem p1 {ALL} --feedback back")).code(1).get_output().stdout.clone();
    let pages: Vec<_> =
        desk.list("back").iter().map(|name| desk.read(&format!("back/{name}"))).chain([desk.read("r.html")]).collect();
    assert!(pages.len() == 6 && pages.iter().all(|page| !page.contains("<img") && !page.contains("<script>")));
    for text in pages.into_iter().chain(["r.xml", "r.csv"].map(|name| desk.read(name))).chain(String::from_utf8(shown))
    {
        assert!(!text.contains(['\x1b', '\x01', '\u{202e}', '\u{fffe}']), "{text}");
    }
    assert!(rows(&desk).concat().iter().flat_map(|cell| cell.split(';')).all(|piece| !piece.starts_with(['=', '@'])));
    assert_eq!(junit(&desk)[0][0], MARKUP);
}

#[test]
fn an_interrupted_run_leaves_no_wrong_score_and_carries_on() {
    let desk = course();
    desk.write("c/ann/p1.py", DOUBLE).write("c/cy/p2.py", SQUARE);
    gated(&desk, "c/bo/p1.c");
    let words = format!("grade c {BOTH} {GATE_OPTIONS} --jobs 1 --report r.csv --feedback back --json");
    let child = start_until_gate(&desk, &words);
    signal(&child, Signal::INT);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(json_of(&output)["resume"].as_str().unwrap().ends_with("--resume"));
    assert_eq!(
        Vec::from_iter(rows(&desk).iter().map(|row| row[2..5].join("|"))),
        ["p1|p2|Total", "100|0|100", "|0|", "0||"]
    );
    assert_eq!((desk.list("back"), desk.temporary_files().len()), (vec!["ann.html".into()], 0));

    desk.write("gate", "open");
    let resumed = || json_of(&desk.command(&format!("{words} --resume")).output().unwrap());
    assert_eq!((&resumed()["kept"], &resumed()["kept"]), (&json!(1), &json!(3)));
    desk.write("c/ann/p1.py", SQUARE).write("c/al/p1.py", DOUBLE);
    let last = resumed();
    assert_eq!((&last["kept"], &grades(&last)[1]), (&json!(2), &"ann# 50 | WA p1.py | -".into()));
}

#[test]
fn a_bad_call_is_refused() {
    let desk = course();
    desk.write("c/ann/p1.py", DOUBLE)
        .write("empty/.DS_Store", "")
        .write("cut.zip", "PK")
        .write("other/p1/problem.toml", "");
    desk.case("other/p1/cases/1", "1\n", "2\n");
    for (words, cause) in [
        ("nowhere --problem p1", "cannot read nowhere"),
        ("empty --problem p1", "holds no student's work"),
        ("cut.zip --problem p1", "cannot read cut.zip"),
        ("c/ann/p1.py --problem p1", "no folder or zip"),
        ("c --problem p1 --problem other/p1", "two problems are called p1"),
        ("c --problem p1 --feedback cut.zip", "cannot make the folder"),
    ] {
        desk.assert_refused(&format!("grade {words}"), cause);
    }
    desk.run("grade c --problem p1").success();
}

#[test]
fn an_export_is_found_inside_folders_and_zips() {
    let desk = course();
    let inner = zipped(&[("Bo/p1.py", DOUBLE.as_bytes()), ("Ann/p2.py", SQUARE.as_bytes())]);
    desk.write("all.zip", zipped(&[("week 3/download.zip", &inner)]));
    assert_eq!(
        grades(&desk.json(&format!("grade all.zip {BOTH}"))),
        ["Ann# 100 | -  | AC p2.py", "Bo# 100 | AC p1.py | -"]
    );
}

#[test]
fn a_judge_error_is_no_zero() {
    let desk = course();
    desk.write("c/ann/p1.py", DOUBLE).write("c/ann/p2.xyz", "1").write("c/bo/p1.py", DOUBLE);
    desk.write("l.toml", "[languages.xyz]\nextensions = ['xyz']\nrun = ['no-such-runtime', '{main}']");
    desk.run(&format!("grade c {BOTH} --languages l.toml --report r.csv"))
        .code(2)
        .stdout(contains("p2 could not be judged"));
    assert_eq!(
        Vec::from_iter(rows(&desk).iter().map(|row| row[2..5].join("|"))),
        ["p1|p2|Total", "100||", "100|0|100"]
    );
}

#[test]
fn shards_merge_to_the_unsharded_result() {
    let desk = course();
    desk.write("c/Ann/p1.py", DOUBLE).write("c/ann/p2.py", DOUBLE).write("c/ann/x.py", SQUARE).write("c/bo.rar", "");
    desk.write("c/cy/p1.py", "print(").write("c/cy/p2 (1).py", SQUARE).write("c/cy/p2.py", "1").write("c/notes.md", "");
    let whole = without_timings(desk.json(&format!("grade c {BOTH} --feedback whole --report whole.csv")));
    for count in [3, 5] {
        for index in 1..=count {
            desk.run(&format!("grade c {BOTH} --shard {index}/{count} --report {index}.json --feedback parts"));
        }
        let parts: Vec<_> = (1..=count).rev().map(|index| format!("{index}.json")).collect();
        let merged = desk.json(&format!("merge {} --report merged.csv", parts.join(" ")));
        assert_eq!(without_timings(merged), whole);
        assert_eq!((desk.read("merged.csv"), desk.list("parts")), (desk.read("whole.csv"), desk.list("whole")));
    }
    desk.run("merge 1.json 2.json 4.json 5.json").code(2).stderr(contains("missing: shard 3/5"));
    desk.write("p2/problem.toml", "[[groups]]\nname = 'all'\npoints = 5\ncases = ['*']").write("c/al/p1.py", DOUBLE);
    desk.run(&format!("grade c {BOTH} --shard 3/5 --report 3.json"));
    desk.run("merge 1.json 2.json 3.json 4.json 5.json").code(2).stderr(contains("of p2")).stderr(contains("students"));
}
