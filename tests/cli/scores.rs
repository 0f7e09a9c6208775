//! Groups, points and partial credit.

use serde_json::{Value, json};

use crate::problem_folders::{DOUBLE, assert_faults, assert_says};
use crate::support::Desk;

pub const GROUPS: &str = r#"
[[groups]]
name = "small"
points = 30
[[groups]]
name = "large"
points = 50
cases = ["large/*", "small/2"]
scoring = "each"
[[groups]]
name = "huge"
points = 20.5
requires = ["small"]
"#;

/// Doubles every number but these.
pub fn wrong_on(desk: &Desk, name: &str, numbers: &[u32]) {
    let slips: String = numbers.iter().map(|number| format!(" + (n == {number})")).collect();
    desk.c(name, &format!(r#"int n; scanf("%d", &n); printf("%d\n", 2 * n{slips});"#));
}

fn problem(settings: &str) -> Desk {
    let desk = Desk::new();
    for name in ["small/1", "small/2", "large/30", "large/40", "large/50", "huge/600"] {
        let number: u32 = name.split_once('/').unwrap().1.parse().unwrap();
        desk.case(&format!("p/cases/{name}"), &format!("{number}\n"), &format!("{}\n", 2 * number));
    }
    desk.write("p/problem.toml", settings).c("p/right.c", DOUBLE);
    desk
}

/// The total, and each group's verdict and score.
pub fn scores(submission: &Value) -> String {
    let groups = submission["groups"].as_array().unwrap_or_else(|| panic!("{submission:#}")).iter();
    let groups = groups.map(|group| format!(", {} {}", group["verdict"].as_str().unwrap_or("-"), group["score"]));
    format!("{}{}", submission["score"], groups.collect::<String>())
}

#[test]
fn groups_score_all_or_each_and_need_what_they_require() {
    let desk = problem(GROUPS);
    let right = desk.assert_verdict("p/right.c -p p", "AC");
    assert_eq!([&right["score"], &right["max_score"]], [100.5, 100.5]);
    assert_eq!(right["groups"][0], json!({"name": "small", "verdict": "AC", "score": 30, "max_score": 30}));

    wrong_on(&desk, "large.c", &[40]);
    assert_eq!(scores(&desk.assert_verdict("large.c -p p", "WA")), "88, AC 30, WA 37.5, AC 20.5");
    wrong_on(&desk, "small.c", &[2]);
    let small = desk.validate("small.c -p p");
    assert_eq!(scores(&small), "37.5, WA 0, WA 37.5, WA 0");
    assert_eq!(small["groups"][2]["failed_requirement"], "small");
    let shown = String::from_utf8(desk.run("validate small.c -p p").code(1).get_output().stdout.clone()).unwrap();
    assert!(shown.contains("requires small") && shown.contains("score 37.5/100.5"), "{shown}");

    desk.write("broken.c", "int main( {");
    assert_eq!(scores(&desk.assert_verdict("broken.c -p p", "CE")), "0, CE 0, CE 0, CE 0");
    assert_eq!(scores(&desk.validate("large.c -p p --fail-fast")), "12.5, - 0, WA 12.5, - 0");
}

#[test]
fn shards_merge_to_the_unsharded_score() {
    let desk = problem(GROUPS);
    wrong_on(&desk, "class/a.c", &[40]);
    wrong_on(&desk, "class/b.c", &[2]);
    for index in 1..=3 {
        desk.run(&format!("validate class -p p --shard {index}/3 --report {index}.json"));
    }
    let (merged, whole) = (desk.json("merge 1.json 2.json 3.json"), desk.json("validate class -p p"));
    for (position, expected) in ["88, AC 30, WA 37.5, AC 20.5", "37.5, WA 0, WA 37.5, WA 0"].into_iter().enumerate() {
        assert_eq!(scores(&merged["submissions"][position]), expected);
        assert_eq!(merged["submissions"][position]["groups"], whole["submissions"][position]["groups"]);
    }
}

#[test]
fn a_mistake_in_a_group_is_named() {
    let desk = problem("");
    let group = |keys: &str| format!("[[groups]]\nname = 'small'\n{keys}\n");
    for (settings, cause) in [
        (group("points = -1"), "line 3, column 10: points must be"),
        (group("points = nan"), "points must be"),
        (group(""), "missing field `points`"),
        (group("points = 1\nscoring = 'some'"), "`all` or `each`"),
        (group("points = 1\nrequires = ['tiny']"), "no group is named tiny"),
        (group("points = 1\nrequires = ['small']"), "requires itself"),
        (group("points = 1\ncases = ['little/*']"), "none matches little/*"),
        (group("points = 1\ncases = ['[a']"), "line 4"),
        (group("points = 1\nrange = ['n=1..2']"), "needs an input description"),
        (group("points = 1").repeat(2), "two groups are named small"),
        ("[submissions.scores]\n'right.c' = 1".into(), "needs [[groups]]"),
    ] {
        desk.write("p/problem.toml", settings);
        desk.assert_refused("validate p/right.c -p p", cause);
    }
}

#[test]
fn check_holds_solutions_to_scores_and_inputs_to_ranges() {
    let settings = |score: &str, range: &str| {
        let labels = format!("[submissions]\naccepted = ['right.c']\nscores = {{ 'large.c' = {score} }}");
        format!("format = 'format.txt'\n{labels}\n{GROUPS}range = ['n={range}']\n")
    };
    let desk = problem(&settings("88", "100..999"));
    desk.write("p/format.txt", "n: 1..1000\n");
    wrong_on(&desk, "p/large.c", &[40]);
    assert_eq!(scores(&assert_faults(&desk, "p", &[])["submissions"][1]), "88, AC 30, WA 37.5, AC 20.5");

    desk.write("p/problem.toml", settings("[0, 50]", "100..599"));
    let report = assert_faults(&desk, "p", &["invalid-input", "wrong-score"]);
    assert_says(&report["faults"][0]["text"], "huge/600 is outside the range of the group huge");
    assert_says(&report["faults"][1]["text"], "large.c scores 88, and not 0 to 50");
}

/// Under each convention, an answer that is one too large earns half of ten points.
#[test]
fn each_convention_gives_partial_credit() {
    let start = |output: &str, answer: &str| {
        format!("import sys\nslip = int({output}.read()) - int(open(sys.argv[{answer}]).read())\n")
    };
    let feedback = |file: &str, half: &str| {
        start("sys.stdin", "2")
            + &format!(
                "if slip == 1: open(sys.argv[3] + '{file}', 'w').write('{half}')\nsys.exit(43 - (slip in (0, 1)))"
            )
    };
    let points = "sys.stderr.write('points %d' % {0: 10, 1: 5}.get(slip, 0))\nsys.exit(7)";
    let checkers = [
        ("testlib", start("open(sys.argv[2])", "3") + points),
        ("cms", start("open(sys.argv[3])", "2") + "print({0: 1.0, 1: 0.5}.get(slip, 0))"),
        ("kattis", feedback("score.txt", "5")),
        ("kattis", feedback("score_multiplier.txt", "0.5")),
    ];
    let desk = problem("");
    wrong_on(&desk, "close.c", &[2]);
    wrong_on(&desk, "far.c", &[2, 2]);
    for (convention, checker) in checkers {
        let settings = format!("checker = 'check.py'\nconvention = '{convention}'\n");
        desk.write("p/check.py", checker).write("p/problem.toml", settings + "[[groups]]\nname = 'small'\npoints = 10");
        assert_eq!(scores(&desk.assert_verdict("p/right.c -p p", "AC")), "10, AC 10", "{convention}");
        assert_eq!(scores(&desk.assert_verdict("close.c -p p", "WA")), "5, WA 5", "{convention}");
        assert_eq!(scores(&desk.assert_verdict("far.c -p p", "WA")), "0, WA 0", "{convention}");
    }
}

#[test]
fn a_score_that_makes_no_sense_is_the_checkers_fault() {
    let desk = problem("");
    for (printed, cause) in [("2", "not from 0 to 1"), ("nan", "is no number"), ("", "is no number")] {
        desk.write("check.py", format!("print('{printed}')"));
        let report = desk.assert_verdict("p/right.c -p p --checker check.py --convention cms", "JE");
        assert_says(&report["cases"][0]["detail"], cause);
    }
    desk.write("check.py", "print(1.0)");
    let report = desk.assert_verdict("p/right.c -p p --checker check.py --convention cms", "JE");
    assert_says(&report["cases"][0]["detail"], "accepts nonsense");
}
