//! Many submissions in one `stress`, sets that kill wrong solutions, and the search of `check`.

use predicates::str::contains;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::problem_folders::{assert_faults, assert_says};
use crate::support::{Desk, json_of, signal, wait_for_program};

const FORMAT: &str = "n: 1..2000\na[n]: 1..10^9\n";
const SUM: &str = "-r sum.c -f sum.fmt";

/// Reads the numbers into `a`, adds them up in `s`, and does this before it prints `s`.
fn summing(change: &str) -> String {
    format!(
        r#"static long a[2000]; long n, s = 0; scanf("%ld", &n);
        for (int i = 0; i < n; i++) scanf("%ld", a + i), s += a[i];
        {change}; printf("%ld\n", s);"#
    )
}

/// Each of the rare ones is wrong for one length alone, so no input fails two of them.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("sum.fmt", FORMAT).c("sum.c", &summing("")).c("class/right.c", &summing(""));
    desk.c("class/overflow.c", &summing("s = (int) s"));
    desk.c("class/rare7.c", &summing("s += n == 7 && a[0] % 16 == 5 && a[1] > a[2]"));
    desk.c("class/rare9.c", &summing("if (n == 9 && a[0] % 16 == 5 && a[1] > a[2]) abort()"));
    desk
}

/// With a `problem.toml` and one easy case.
fn problem(settings: &str) -> Desk {
    let desk = desk();
    desk.write("problem.toml", format!("reference = 'sum.c'\nformat = 'sum.fmt'\n{settings}"));
    desk.case("cases/sample", "2\n1 2\n", "3\n");
    desk
}

fn column<'v>(list: &'v Value, key: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap()).collect()
}

fn length_of(desk: &Desk, case: &str) -> u32 {
    desk.read(&format!("{case}.in")).lines().next().unwrap().parse().unwrap()
}

#[test]
fn each_submission_gets_its_own_counterexample_and_replay() {
    let desk = desk();
    desk.write("class/broken.c", "int main(").write("class/notes.txt", "no program");
    let report = desk.json(&format!("stress class {SUM} -s 1 -n 20000 --report all.csv --report all.html"));
    let all = &report["submissions"];
    assert_eq!(column(all, "submission"), ["broken.c", "overflow.c", "rare7.c", "rare9.c", "right.c"]);
    assert_eq!(column(all, "verdict"), ["CE", "WA", "WA", "RE", "AC"]);
    assert_eq!((&report["version"], &all[4]["compared"]), (&json!(1), &json!(20000)));
    assert_eq!(column(&report["skipped"], "name"), ["notes.txt"]);
    let shrunk = all[2]["counterexample"]["input"].as_str().unwrap();
    assert!(shrunk.starts_with("7\n") && shrunk.ends_with(" 2 1 1 1 1 1\n"), "{shrunk}");
    let (_, replay) = all[3]["counterexample"]["replay"].as_str().unwrap().split_once(" validate ").unwrap();
    assert!(replay.starts_with("class/rare9.c --"), "{replay}");
    desk.assert_verdict(replay, "RE");
    assert!(["all.csv", "all.html"].iter().all(|file| desk.read(file).contains("rare9.c")));

    desk.run(&format!("stress class {SUM} -s 1 -n 20")).code(1).stdout(contains("of 5 submissions passed, 1 skipped"));
    desk.run(&format!("stress class/right.c sum.c {SUM} -n 20")).success();
}

#[test]
fn more_submissions_than_stay_warm_each_get_what_they_would_alone() {
    let desk = Desk::new();
    let read = r#"int n; scanf("%d", &n);"#;
    desk.c("gen.c", r#"printf("%d\n", atoi(argv[1]) % 1000);"#).c("same.c", &format!(r#"{read} printf("%d", n);"#));
    for number in 0..12 {
        let is_wrong = format!("n >= {0} && n < {0} + {1}", 900 - 70 * number, number % 3);
        desk.c(&format!("class/{number}.c"), &format!(r#"{read} printf("%d", n + ({is_wrong}));"#));
    }
    let report = desk.json("stress class -r same.c -g gen.c -s 0 -n 1000");
    for (number, result) in (0..).zip(report["submissions"].as_array().unwrap()) {
        let (verdict, runs) = if number % 3 == 0 { ("AC", 1000) } else { ("WA", 901 - 70 * number) };
        assert_eq!(
            [&result["verdict"], &result["runs"], &result["distinct"]],
            [&json!(verdict), &json!(runs), &json!(runs)]
        );
    }
}

#[test]
fn shards_of_several_submissions_merge_to_the_whole() {
    let desk = desk();
    let words = format!("stress class {SUM} -s 3 -n 6000");
    let gist = |report: Value| -> Vec<_> {
        let gist =
            |one: &Value| json!([one["submission"], one["verdict"], one["runs"], one["counterexample"]["input"]]);
        report["submissions"].as_array().unwrap().iter().map(gist).collect()
    };
    for shard in [1, 2] {
        desk.run(&format!("{words} --shard {shard}/2 --report {shard}.json")).code(1);
    }
    assert_eq!(gist(desk.json("merge 1.json 2.json")), gist(desk.json(&words)));

    desk.c("class/right.c", &summing("s += 0")).run(&format!("{words} --shard 2/2 --report 2.json")).code(1);
    desk.run("merge 1.json 2.json").code(2).stderr(contains("in: submissions"));
}

#[test]
fn ctrl_c_keeps_the_failures_and_carries_on_for_the_rest() {
    let desk = desk();
    desk.c("waits.c", &summing(r#"extern int prctl(int, ...); if (n > 1000) prctl(15, "waiting"), sleep(60)"#));
    desk.c("wrong.c", &summing("s++"));
    let child = desk.spawn(&format!("stress wrong.c waits.c {SUM} -s 1 -n 100 -t 60s -j 1 --json"));
    wait_for_program(&desk, "waiting");
    signal(&child, Signal::INT);
    let output = child.wait_with_output().unwrap();
    let all = &json_of(&output)["submissions"];
    assert_eq!((output.status.code(), column(all, "verdict")), (Some(130), vec!["WA", "AC"]));
    assert!(all[1]["resume"].as_str().unwrap().ends_with(&format!("--from {}", all[1]["next"])), "{all:#}");
    desk.write("part.json", &output.stdout).run("merge part.json").code(2).stderr(contains("was interrupted"));
}

#[test]
fn a_reference_that_gets_a_stored_case_wrong_is_not_trusted() {
    let desk = desk();
    desk.case("t/short", "1\n5\n", "5\n").case("t/huge", "3\n1000000000 1000000000 1000000000\n", "3000000000\n");
    let words = "class/right.c -r class/overflow.c -f sum.fmt -c t -n 50";
    let report = desk.json(&format!("stress {words}"));
    assert_eq!(report["verdict"], "JE");
    assert_says(&report["counterexample"]["run"]["detail"], "overflow.c gets the stored case huge wrong");
    assert!(!desk.path("counterexamples").exists());
    desk.assert_refused(&format!("generate -o made --kill {words}"), "gets the stored case huge wrong");
    desk.run(&format!("stress {words} --range a=1..1000")).success();

    desk.c("slow.c", &summing("if (a[0] > 1000) while (clock() < 5 * CLOCKS_PER_SEC)"));
    desk.c("gen.c", r#"printf("1\n%d\n", atoi(argv[1]) % 1000 + 1);"#);
    desk.run("stress sum.c -r slow.c -g gen.c -c t -n 50").success();
}

#[test]
fn a_set_spans_the_sizes_and_kills_all_that_can_be_killed() {
    let desk = desk();
    desk.c(
        "class/slow.c",
        &summing("if (n == 2000 && a[0] < a[1] && a[1] < a[9]) while (clock() < 5 * CLOCKS_PER_SEC)"),
    );
    let words = format!("generate {SUM} -t 200ms --count 8 --seed 1 --runs 20000 --kill class --out");
    let report = desk.json(&format!("{words} t"));
    assert_eq!(column(&report["killed"], "name"), ["overflow.c", "rare7.c", "rare9.c", "slow.c"]);
    assert_eq!(report["survivors"], json!([{"name": "right.c", "reason": "it passed 20,000 generated inputs"}]));
    let names = column(&report["cases"], "name");
    let lengths: Vec<_> = names.iter().map(|name| length_of(&desk, &format!("t/{name}"))).collect();
    assert!(desk.list("t").len() == 16 && lengths[0] == 1 && lengths[7] == 2000, "{names:?}");
    assert!(
        ["-kills-rare7", "-max-n_2000", "-tiny-n_1"].iter().all(|part| names.iter().any(|name| name.contains(part)))
    );
    let judged = desk.json("validate class -c t -t 200ms --fail-fast");
    assert_eq!(column(&judged["submissions"], "verdict"), ["WA", "WA", "RE", "AC", "TLE"]);
}

#[test]
fn a_set_is_written_whole_or_not_at_all() {
    let desk = desk();
    let words = format!("generate {SUM} --count 4 --seed 1 --runs 20000 --kill class/rare7.c --out");
    desk.run(&format!("{words} t -j 1")).success().stdout(contains("1 of 1 wrong solution killed"));
    let last = desk.list("t").pop().unwrap();
    desk.write(&format!("u/{last}"), "mine").assert_refused(&format!("{words} u -j 3"), "holds something else");
    assert_eq!(desk.list("u"), [last]);
    desk.run(&format!("{words} u --force")).success();
    assert_eq!(desk.list("u"), desk.list("t"));
    desk.assert_refused(&format!("{words} v --shard 1/2"), "leave out --shard");
}

#[test]
fn a_small_count_goes_to_the_cases_that_kill_the_most() {
    let desk = desk();
    for least in [3, 5, 8] {
        desk.c(&format!("many/{least}.c"), &summing(&format!("s += n >= {least} && n <= 12 && a[0] % 8 == 3")));
    }
    let generate = |kill: &str| desk.json(&format!("generate {SUM} -n 1 -s 1 --runs 20000 -o t --force --kill {kill}"));
    assert_eq!(generate("many")["survivors"], json!([]));
    let report = generate("class/rare7.c class/rare9.c");
    assert_eq!(
        column(&report["survivors"], "reason"),
        ["it can be killed, but killing all takes 2 cases; raise --count"]
    );
}

#[test]
fn inputs_beyond_a_brute_force_get_an_accepted_solutions_answers_or_are_left_out() {
    let desk = desk();
    desk.c("brute.c", &summing("if (n > 300) while (clock() < 5 * CLOCKS_PER_SEC)"));
    desk.c("large.c", &summing("if (n == 2000) abort()"));
    let settings = "reference = 'brute.c'\nformat = 'sum.fmt'\nreference_time_limit = '100ms'\n[submissions]\nrejected = ['large.c']";
    let report = desk.write("problem.toml", settings).json("generate -n 3 -s 1 --runs 30 -o t --kill");
    assert_says(&report["survivors"][0]["reason"], "the reference cannot answer");
    assert!(column(&report["cases"], "name").iter().all(|name| length_of(&desk, &format!("t/{name}")) <= 300));

    desk.write("problem.toml", format!("{settings}\naccepted = ['class/right.c']"));
    assert_eq!(column(&desk.json("generate -n 3 -s 1 --runs 30 -o u --kill")["killed"], "name"), ["large.c"]);
    desk.assert_verdict("sum.c -c u", "AC");
}

const GROUPS: &str = "[[groups]]\nname = 'sample'\npoints = 0\n\
                      [[groups]]\nname = 'few'\npoints = 30\ncases = ['*small*']\nrange = ['n=1..8']\n\
                      [[groups]]\nname = 'all'\npoints = 70\ncases = ['*small*', 'all/*']\n";

#[test]
fn each_group_gets_cases_within_its_range_under_its_names() {
    let desk = problem(&format!("[submissions.scores]\n'class/rare9.c' = 30\n'class/right.c' = 100\n{GROUPS}"));
    let report = desk.json("generate --count 13 --seed 1 --runs 20000 --out cases --kill");
    assert_eq!((column(&report["killed"], "name"), &report["survivors"]), (vec!["class/rare9.c"], &json!([])));
    let (names, groups) = (column(&report["cases"], "name"), column(&report["cases"], "group"));
    assert_eq!(groups, [["few"; 6].as_slice(), &["all"; 7]].concat());
    let longest = |names: &[&str]| names.iter().map(|name| length_of(&desk, &format!("cases/{name}"))).max();
    assert_eq!((longest(&names[..6]), longest(&names[6..])), (Some(8), Some(2000)));
    assert_faults(&desk, ". -n 0", &[]);
    desk.assert_refused("generate --count 1 --out t", "too few for 2 groups");
}

#[test]
fn a_generator_serves_a_group_with_what_it_prints_in_range() {
    let desk = problem(&format!("generators = ['gen.c 20']\n{GROUPS}"));
    desk.c(
        "gen.c",
        r#"int s = atoi(argv[2]), n = s % atoi(argv[1]) + 9 * (*argv[1] == '9') + 1;
        printf("%d\n", n); while (n--) printf("%d%c", s % 1000 + 1, n ? ' ' : '\n');"#,
    );
    let report = desk.json("generate --count 6 --seed 0 --out t");
    let names = column(&report["cases"], "name");
    assert!(names.iter().all(|name| name.contains("gen_20-seed_")), "{names:?}");
    assert_eq!([2, 5].map(|place| length_of(&desk, &format!("t/{}", names[place]))), [8, 20]);
    let report = desk.json("generate --count 6 --seed 0 --out u --generator 'gen.c 99'");
    assert_says(&report["notes"], "too few inputs within the range of the group few");
}

#[test]
fn generate_infers_a_description_from_cases() {
    let desk = desk();
    desk.case("t/1", "3\n4 1 7\n", "12\n").case("t/2", "5\n10 20 3 9 9\n", "51\n");
    let report = desk.json("generate -r sum.c --cases t --count 3 --out made --range n=1..9");
    assert_eq!((report["inferred"]["text"].is_string(), desk.list("made").len()), (true, 6));
    desk.assert_verdict("class/right.c -c made", "AC");
}

#[test]
fn check_finds_and_saves_what_the_cases_miss() {
    let desk = problem(
        "[submissions]\nwrong_answer = ['class/overflow.c', 'class/rare7.c']\nrun_time_error = ['class/rare9.c']",
    );
    desk.write("cases/kills-rare7.in", "1\n1\n").write("cases/kills-rare7.out", "1\n");
    let report = assert_faults(&desk, ". --for 200s", &["uncaught"; 3]);
    assert_eq!([1, 2].map(|fault| &report["faults"][fault]["case"]["verdict"]), ["WA", "RE"]);
    assert_eq!(desk.list("cases").len(), 4);

    let report = assert_faults(&desk, ". --for 200s --save", &["uncaught"; 3]);
    assert_eq!(report["saved"], json!(["overflow", "rare7-2", "rare9"].map(|name| format!("./cases/kills-{name}.in"))));
    assert_eq!(desk.read("cases/kills-rare7.in"), "1\n1\n");
    assert_eq!(assert_faults(&desk, ". --save", &[])["saved"], json!([]));
}

#[test]
fn check_says_how_far_it_looked_in_vain() {
    let desk = problem("[submissions]\nwrong_answer = ['class/right.c']");
    let report = assert_faults(&desk, ". --for 300ms --save", &["uncaught"]);
    assert_says(&report["notes"], "a search found no case for class/right.c: it passed");
    assert_eq!(desk.list("cases").len(), 2);
}

#[test]
fn check_saves_no_answer_of_a_reference_in_doubt() {
    let desk = problem("[submissions]\nwrong_answer = ['class/overflow.c']");
    desk.c("sum.c", &summing("s += n == 2"));
    assert_says(&assert_faults(&desk, ". -n 0 --save", &["reference-disagrees", "uncaught"])["notes"], "in doubt");
    assert_eq!(desk.list("cases").len(), 2);
}

#[test]
fn check_saves_into_a_group_where_a_solution_scores_too_much() {
    let desk = problem(&format!("[submissions.scores]\n'class/rare9.c' = 30\n{GROUPS}"));
    desk.case("cases/small-1", "1\n1\n", "1\n");
    assert_eq!(
        assert_faults(&desk, ". --for 200s --save", &["wrong-score"])["saved"],
        json!(["./cases/all/kills-rare9.in"])
    );
    assert_faults(&desk, ". -n 0", &[]);
}

#[test]
fn check_searches_a_package_on_inputs_that_its_validator_accepts() {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Sum").c("p/submissions/accepted/sum.c", &summing(""));
    desk.c("p/submissions/wrong_answer/even.c", &summing("s += n == 2 || n % 4 == 0"));
    desk.c("p/input_validators/valid.c", r#"int n; scanf("%d", &n); return n == 2 || n > 9 ? 43 : 42;"#);
    for (name, input, answer) in [
        ("sample/1", "3\n4 1 7\n", "12\n"),
        ("secret/1", "5\n10 20 3 9 9\n", "51\n"),
        ("secret/2", "6\n2 6 1 8 5 4\n", "26\n"),
    ] {
        desk.write(&format!("p/data/{name}.in"), input).write(&format!("p/data/{name}.ans"), answer);
    }
    assert_faults(&desk, "p -t 5 --for 200s --save", &["uncaught"]);
    assert!([4, 8].contains(&length_of(&desk, "p/data/secret/kills-even")));
    assert_faults(&desk, "p -t 5", &[]);
}

#[test]
fn a_generator_is_named_with_its_arguments() {
    let desk = desk();
    desk.c(
        "my gen.c",
        r#"if (argc > 4) abort(); printf("1\n%d\n", atoi(argv[1]) + atoi(argv[2]) * (atoi(argv[argc - 1]) % 9));"#,
    );
    desk.c("seven.c", &summing("s += a[0] == 107"));
    let stress = |arguments: &str| desk.json(&format!("stress seven.c -r sum.c -s 0 -n 50 -g 'my gen.c {arguments}'"));
    let found = &stress("100 1")["counterexample"];
    assert_eq!((&found["input"], &found["printed_by"]), (&json!("1\n107\n"), &json!("my gen.c 100 1 7")));
    assert_says(&found["replay"], "--generator 'my gen.c 100 1'");
    assert_says(&stress("100 0")["counterexample"]["run"]["detail"], "my gen.c 100 0 ignores its seed");
    assert_says(&stress("1 2 3")["counterexample"]["run"]["detail"], "with the arguments 1 2 3 0");
}
