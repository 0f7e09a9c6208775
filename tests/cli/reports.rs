//! Report files, each read back as its users would read it.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::class::{RIGHT, WRONG, doubling};
use crate::support::Desk;

pub const ALL: &str = "--report r.json --report r.xml --report r.csv --report r.html";
pub const MARKUP: &str = "<img src=x onerror=alert(1)>&amp;\"'";
pub const NOISY: &str = "#!/bin/sh\nprintf '</pre><script>alert(1)</script>]]>\\033[2J\\001\\377\\357\\277\\276'\n";

pub fn rows(desk: &Desk) -> Vec<Vec<String>> {
    let text = desk.read("r.csv");
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_reader(text.strip_prefix('\u{feff}').unwrap().as_bytes());
    reader.records().map(|row| row.unwrap().iter().map(Into::into).collect()).collect()
}

/// Each test's class, name, kind of failure and text, through a strict XML parser.
pub fn junit(desk: &Desk) -> Value {
    let script = "import json, xml.etree.ElementTree as T\n\
                  print(json.dumps([[t.get('classname'), t.get('name'), *[x for f in t for x in (f.tag, f.text)]] \
                  for t in T.parse('r.xml').iter('testcase')]))";
    let output = Command::new("python3").args(["-c", script]).current_dir(desk.path("")).output().unwrap();
    crate::support::json_of(&output)
}

pub fn hostile_class() -> Desk {
    let desk = doubling();
    for name in [MARKUP, "=cmd|x", " +1;@SUM(A1)", "a\x1b[31m\n\u{202e}b"] {
        desk.write(&format!("c/{name}"), NOISY);
    }
    fs::write(desk.path("c").join(std::ffi::OsStr::from_bytes(b"z\xff")), RIGHT).unwrap();
    desk.write("c/-skipped<b>.txt", "hello").write("c/ce.c", "#error <script>alert(1)</script>\n");
    desk.case("t/=<i>", "6\n", "12\n");
    desk
}

#[test]
fn every_format_has_the_same_results() {
    let desk = doubling();
    desk.write("c/김철수", RIGHT).write("c/b", WRONG).write("c/ce.py", "print(").write("c/notes.txt", "hello");
    let printed = desk.json(&format!("validate c --cases t {ALL}"));
    assert_eq!(serde_json::from_str::<Value>(&desk.read("r.json")).unwrap(), printed);

    let rows = rows(&desk);
    let grades: Vec<_> = rows.iter().map(|row| [0, 1, 3, 4, 9, 10].map(|column| &*row[column]).join("|")).collect();
    let expected = [
        "submission|verdict|passed|cases|case 2|case 3",
        "b|WA|2|5|AC|WA",
        "ce.py|CE|0|5||",
        "김철수|AC|5|5|AC|AC",
        "notes.txt|skipped||||",
    ];
    assert_eq!(grades, expected);

    let tests = junit(&desk);
    assert_eq!((tests.as_array().unwrap().len(), &tests[1]), (12, &json!(["b", "2"])));
    assert!(tests[2][2] == "failure" && tests[2][3].as_str().unwrap().contains("expected\n"), "{}", tests[2]);
    assert_eq!([&tests[5][1], &tests[5][2], &tests[11][2]], ["build", "failure", "skipped"]);
    assert!(desk.read("r.html").contains("1 of 3 submissions accepted, 1 skipped"));
}

#[test]
fn a_search_is_reported_in_every_format() {
    let desk = doubling();
    desk.write("right", RIGHT).write("wrong", WRONG).write("n.fmt", "n: 1..9");
    let words = format!("--reference right --format n.fmt --seed 7 --runs 30 {ALL}");
    let report = desk.json(&format!("stress wrong {words}"));
    assert_eq!([&rows(&desk)[1][1], &rows(&desk)[1][8]], ["WA", "7"]);
    assert_eq!(junit(&desk)[0][2], "failure");
    assert!(desk.read("r.html").contains("<mark>6</mark>"));
    assert!(!report["counterexample"]["replay"].as_str().unwrap().contains("--report"));
    desk.run(&format!("stress right {words}")).success();
    assert_eq!((junit(&desk), &*rows(&desk)[1][9]), (json!([["right", "generated inputs"]]), "9"));
}

#[test]
fn the_page_holds_a_counterexample_whole() {
    let desk = doubling();
    desk.write("a", RIGHT).write("b", WRONG).write("f", "n: 3..3\nrepeat 200 { x: 7..7 }");
    desk.run("stress b -r a -f f -n 1 --report r.html").code(1);
    assert!(desk.read("r.html").contains(&format!("3\n{}</pre>", "7\n".repeat(200))));
}

#[test]
fn names_and_output_stay_text() {
    let desk = hostile_class();
    let shown = desk.run(&format!("validate c --cases t {ALL}")).code(1).get_output().stdout.clone();
    for text in ["r.xml", "r.csv", "r.html"].map(|name| desk.read(name)).into_iter().chain(String::from_utf8(shown)) {
        assert!(!text.contains(['\x1b', '\x01', '\u{202e}', '\u{fffe}']) && text.contains(r"z\xff"), "{text}");
    }
    for piece in rows(&desk).concat().iter().flat_map(|cell| cell.split(';')) {
        assert!(!piece.trim_start().starts_with(['=', '+', '-', '@']), "{piece}");
    }
    let tests = junit(&desk);
    let marked_up = tests.as_array().unwrap().iter().find(|test| test[0] == MARKUP).unwrap();
    assert!(marked_up[3].as_str().unwrap().contains(r"</script>]]>\x1b[2J\x01\xff\u{fffe}"), "{marked_up}");
    assert!(["<script>", "<img", "<b>.txt"].iter().all(|tag| !desk.read("r.html").contains(tag)));
}

#[test]
fn a_bad_target_is_refused_before_the_work() {
    let desk = doubling();
    desk.write("a", RIGHT).write("folder.json/x", "").write("input.csv", "1\n").write("n.json", "n: 1..9");
    desk.write("locked.csv", "").write("real.csv", "7\n").write("t/7.out", "14\n");
    fs::set_permissions(desk.path("locked.csv"), std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    symlink("../real.csv", desk.path("t/7.in")).unwrap();
    for (options, cause) in [
        ("--cases t --report r.pdf", "must end in .json"),
        ("--cases t --report nowhere/r.json", "no folder nowhere"),
        ("--cases t --report folder.json", "not a plain file"),
        ("--cases t --report locked.csv", "read-only"),
        ("--cases t --report real.csv", "is an input"),
        ("--cases input.csv --reference a --report ./input.csv", "is an input"),
    ] {
        desk.assert_refused(&format!("validate a {options} --report r.html"), cause);
    }
    desk.assert_refused("stress a --reference a --format n.json --report n.json", "is an input");
    desk.assert_refused("merge n.json --report n.json", "is an input");
    assert_eq!((desk.read("n.json"), desk.path("r.html").exists()), ("n: 1..9".into(), false));
}

#[test]
fn a_report_replaces_the_old_one_whole() {
    let desk = doubling();
    desk.write("a", RIGHT).write("out/r.csv", "old");
    let reader = fs::File::open(desk.path("out/r.csv")).unwrap();
    desk.run("validate a --cases t --report out/r.csv").success();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(desk.read("out/r.csv").contains("AC") && desk.list("out") == ["r.csv"]);
}

#[test]
fn scores_and_groups_are_in_every_format() {
    let desk = doubling();
    let groups = "cases = 't'\n[[groups]]\nname = 'small'\npoints = 30\ncases = ['1', '2']\n\
                  [[groups]]\nname = 'large'\npoints = 70\ncases = ['3', '4', '5']\n";
    desk.write("problem.toml", groups).write("c/a", RIGHT).write("c/b", WRONG).write("c/ce.py", "print(");
    desk.run(&format!("validate c --problem . {ALL}")).code(1);
    let scores: Vec<_> = rows(&desk).iter().map(|row| row[8..13].join("|")).collect();
    assert_eq!(
        scores,
        ["score|max_score|group small|group large|case 1", "100|100|30|70|AC", "30|100|30|0|AC", "0|100|0|0|"]
    );
    assert!(desk.read("r.xml").contains(r#"<property name="score" value="30"/>"#));
    assert!(desk.read("r.xml").contains(r#"<property name="group large" value="70"/>"#));
    assert!(["30/100", "group large <b>0/70</b>"].iter().all(|text| desk.read("r.html").contains(text)));
}
