//! How far the search of a description reaches, and what it does with a failure.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Desk, json_of, signal, wait_for_program};

const READ: &str = r#"static long a[200001]; int n; scanf("%d", &n); long sum = 0;
    for (int i = 0; i < n; i++) scanf("%ld", a + i), sum += a[i];"#;
const PRINT: &str = r#"printf("%ld\n", sum);"#;

/// The problem is to print the sum of an array. `fault` runs before `wrong.c` prints it.
fn desk(fault: &str) -> Desk {
    let desk = Desk::new();
    desk.write("sum.fmt", "n: 1..200000\na[n]: 1..1e9\n");
    desk.c("right.c", &format!("{READ} {PRINT}")).c("wrong.c", &format!("{READ} {fault} {PRINT}"));
    desk
}

fn found(report: &Value) -> &str {
    report["counterexample"]["input"].as_str().unwrap_or_else(|| panic!("nothing was found: {report:#}"))
}

#[test]
fn the_greatest_size_comes_within_twenty_inputs_of_any_seed() {
    let desk = desk("if (n == 200000) sum++;");
    for seed in [1, 77, 4242] {
        let report = desk.json(&format!("stress wrong.c -r right.c -f sum.fmt -n 20 -s {seed} --shrink-for 1ms"));
        assert!(found(&report).starts_with("200000\n"));
    }
}

#[test]
fn a_number_from_the_source_is_tried() {
    let desk = desk("if (a[0] == 731592046) sum++;");
    let report = desk.json("stress wrong.c -r right.c -f sum.fmt --range n=1..9 -n 20000 -s 1");
    assert_eq!(found(&report), "1\n731592046\n");
}

#[test]
fn a_small_space_is_listed_once_and_the_search_ends() {
    let desk = desk("if (n == 3 && a[0] == 2 && a[1] == 4 && a[2] == 1) sum++;");
    desk.write("few.fmt", "n: 1..3\na[n]: 1..4\n");
    for budget in ["--for 100s", "--exhaustive", "-n 500"] {
        let report = desk.json(&format!("stress right.c -r right.c -f few.fmt {budget}"));
        assert_eq!([&report["runs"], &report["distinct"]], [84, 84], "{budget}");
        assert_eq!(report["exhaustive"], true);
        assert_eq!(found(&desk.json(&format!("stress wrong.c -r right.c -f few.fmt {budget}"))), "3\n2 4 1\n");
    }
    desk.assert_refused("stress right.c -r right.c -f sum.fmt --exhaustive", "--range may narrow");
    let narrowed = desk.json("stress right.c -r right.c -f sum.fmt --exhaustive --range n=2 --range a=1..70");
    assert_eq!([&narrowed["runs"], &narrowed["distinct"]], [4900, 4900]);
}

#[test]
fn a_seeded_search_is_the_same_for_any_jobs_and_in_shards() {
    let desk = desk("if (n > 6 && sum % 97 == 5) sum++;");
    let search = "stress wrong.c -r right.c -f sum.fmt --range n=1..300 -n 3000 -s 5";
    let outcome = |more: &str| {
        let report = desk.json(&format!("{search} {more}"));
        (report["counterexample"]["index"].as_u64().unwrap(), found(&report).to_owned())
    };
    let first = outcome("-j 1");
    assert_eq!([outcome("-j 3"), outcome("--cold")], [first.clone(), first.clone()]);
    assert_eq!(outcome(&format!("--from {}", first.0)), first);
    assert_eq!(outcome(&format!("--shard {}/3", first.0 % 3 + 1)), first);
}

#[test]
fn a_hash_table_is_attacked_and_the_input_is_saved() {
    let desk = desk("");
    desk.write(
        "table.cpp",
        "#include <cstdio>\n#include <unordered_map>\nint main() { int n; long x; scanf(\"%d\", &n);\n\
         std::unordered_map<long, int> seen; while (n--) { scanf(\"%ld\", &x); seen[x]++;\n\
         // Counting the steps keeps the test free of timing.\n\
         if (seen.bucket_size(seen.bucket(x)) > 3000) for (volatile long i = 0; i < 2e10; i = i + 1); }\n\
         printf(\"%zu\\n\", seen.size()); }\n",
    );
    let report = desk.json("stress table.cpp -f sum.fmt --for 120s -s 1 -t 0.5s");
    assert_eq!(report["verdict"], "TLE");
    let saved = report["counterexample"]["saved"].as_str().unwrap();
    desk.run(&format!("solve -r right.c -f sum.fmt {saved}")).success();
}

#[test]
fn a_validator_filters_the_search_and_the_shrinking() {
    let desk = desk("if (n >= 2) sum++;");
    desk.c("odd.c", &format!("{READ} return n % 2 == 0 || sum % 5 != 0;"));
    let loose = "-r right.c -f sum.fmt --range n=1..30 -s 1";
    let report = desk.json(&format!("stress wrong.c {loose} --validator odd.c -n 500"));
    let numbers: Vec<u64> = found(&report).split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert!(numbers[0] % 2 == 1 && numbers[1..].iter().sum::<u64>() % 5 == 0, "{numbers:?}");
    let report = desk.json(&format!("stress right.c {loose} --validator odd.c -n 500"));
    let [runs, skipped] = ["runs", "skipped"].map(|field| report[field].as_u64().unwrap());
    assert!(report["verdict"] == "AC" && runs > 0 && runs + skipped == 500, "{report:#}");

    desk.c("rare.c", &format!("{READ} return n != 1 || sum > 2;")).c("never.c", "return 1;");
    let report = desk.json(&format!("stress right.c {loose} --validator rare.c -n 500"));
    assert!(report["notes"].to_string().contains("rejected"), "{report:#}");
    let report = desk.json(&format!("stress right.c {loose} --validator never.c -n 50"));
    assert!(report["verdict"] == "JE" && report.to_string().contains("rejected every input"), "{report:#}");
}

#[test]
fn shrinking_ends_at_its_bound() {
    let desk = desk("if (n > 40 && sum % 1009 == 7) sum++;");
    let report = desk.json("stress wrong.c -r right.c -f sum.fmt --range n=41..300 -n 50000 -s 1 --shrink-for 1ms");
    assert!(report["verdict"] == "WA" && report["notes"].to_string().contains("--shrink-for"), "{report:#}");
}

#[test]
fn ctrl_c_keeps_what_shrinking_has_reached() {
    let desk =
        desk(r#"extern int prctl(int, ...); if (n == 500) { prctl(15, "waiting"); sleep(60); } sum += n > 500;"#);
    let child = desk.spawn("stress wrong.c -r right.c -f sum.fmt --range n=1..4000 -n 20 -s 1 -t 60s --cold --json");
    wait_for_program(&desk, "waiting");
    signal(&child, Signal::INT);
    let report = json_of(&child.wait_with_output().unwrap());
    let found = &report["counterexample"];
    assert!(found["input_bytes"].as_u64() < found["shrunk_from_bytes"].as_u64(), "{report:#}");
}

#[test]
fn inputs_with_a_rare_answer_are_varied() {
    // A rising row of 12 is drawn now and then, but never with these two values in it.
    let program = |fault: &str| {
        format!(
            r#"long a[12]; int rises = 1; for (int i = 0; i < 12; i++) scanf("%ld", a + i), rises &= !i || a[i-1] < a[i];
            {fault} puts(rises ? "Yes" : "No");"#
        )
    };
    let desk = Desk::new();
    desk.write("row.fmt", "a[12]: 1..1e9\n");
    let fault = "if (a[5] > 1 << 20 && a[5] == a[4] + 1 && a[11] == a[10] + 1 && a[9] - a[6] > a[5] / 4) rises = 0;";
    desk.c("right.c", &program("")).c("wrong.c", &program(fault));
    assert_eq!(desk.json("stress wrong.c -r right.c -f row.fmt --for 120s -s 1 --shrink-for 1ms")["verdict"], "WA");
}

#[test]
fn a_timed_search_goes_on_after_the_reference_crashes_and_is_je_if_nothing_else_fails() {
    let desk = desk("if (n >= 4) sum++;");
    desk.c("fragile.c", &format!("{READ} if (n == 1 && sum == 1) abort(); {PRINT}"));
    desk.write("ones.fmt", "n: 1..200000\na[n]: 1..1\n");
    let search = "-r fragile.c -f ones.fmt -s 1 -j 1";
    let report = desk.json(&format!("stress wrong.c {search} --for 120s"));
    assert_eq!(found(&report), "4\n1 1 1 1\n");
    assert!(report["notes"].to_string().contains("On the first, the reference fragile.c failed"), "{report:#}");
    let report = desk.json(&format!("stress right.c {search} --for 0.3s"));
    assert!(report["verdict"] == "JE" && found(&report) == "1\n1\n", "{report:#}");

    desk.c("broken.c", "abort();");
    assert_eq!(desk.json("stress right.c -r broken.c -f sum.fmt --for 3600s")["verdict"], "JE");
}

#[test]
fn under_an_inferred_description_an_empty_answer_is_not_compared() {
    let desk = desk("");
    desk.case("t/1", "3\n1 5 9\n", "15\n").case("t/2", "2\n4 4\n", "8\n").case("t/3", "4\n7 2 1 3\n", "13\n");
    desk.c("silent.c", &format!("{READ} if (sum % 7 != 0) {PRINT}"));
    let report = desk.json("stress right.c -r silent.c --cases t -n 200 -s 1");
    assert!(report["verdict"] == "AC" && report["skipped"].as_u64() > Some(0), "{report:#}");
    assert_eq!(desk.json("stress right.c -r silent.c -f sum.fmt -n 200 -s 1 --range n=1..5")["verdict"], "WA");
}

#[test]
fn a_brute_force_that_loops_over_one_number_is_compared_on_large_values_of_another() {
    let desk = Desk::new();
    let read = r#"long k, a; scanf("%ld %ld", &k, &a);"#;
    desk.write("times.fmt", "k: 1..1e10, a: 1..1e8\n");
    desk.c("brute.c", &format!(r#"{read} volatile long sum = 0; while (k--) sum += a; printf("%ld\n", sum);"#));
    desk.c("wrong.c", &format!(r#"{read} printf("%ld\n", k * a + (a > 99000000));"#));
    let report = desk.json("stress wrong.c -r brute.c -f times.fmt --for 120s -s 1 -t 1s");
    assert_eq!(found(&report), "1 99000001\n");
}

#[test]
fn inputs_are_edited_toward_a_greater_answer() {
    // Only four values that are each near a place of their own score so much.
    let program = |fault: &str| {
        format!(
            r#"long score = 4000000, a; for (long i = 1; i <= 4; i++) scanf("%ld", &a), score -= labs(a - i * i * 7919 % 99991 * 9);
            {fault} printf("%ld\n", score);"#
        )
    };
    let desk = Desk::new();
    desk.write("four.fmt", "a[4]: 1..1e6\n");
    desk.c("right.c", &program("")).c("wrong.c", &program("if (score > 4000000 - 2000) score = 0;"));
    assert_eq!(desk.json("stress wrong.c -r right.c -f four.fmt --for 120s -s 1 --shrink-for 1ms")["verdict"], "WA");
}

#[test]
fn the_corner_with_the_greatest_answer_is_tried_at_the_greatest_size() {
    let program = |fault: &str| {
        format!(
            r#"long n, a, b, c, d, e, f, sum = 0; scanf("%ld", &n);
            while (scanf("%ld %ld %ld %ld %ld %ld", &a, &b, &c, &d, &e, &f) == 6) sum += a / b + c / d + e / f;
            {fault} printf("%ld\n", sum);"#
        )
    };
    let desk = Desk::new();
    desk.write(
        "six.fmt",
        "n: 1..20000\nrepeat n { a: 1..1e9, b: 1..1e9, c: 1..1e9, d: 1..1e9, e: 1..1e9, f: 1..1e9 }\n",
    );
    desk.c("right.c", &program("")).c("wrong.c", &program("if (sum / n / n == 150000 && n > 19999) sum = 0;"));
    let report = desk.json("stress wrong.c -r right.c -f six.fmt --for 120s -s 1 --shrink-for 1ms");
    assert!(found(&report).starts_with("20000\n1000000000 1 1000000000 1 1000000000 1\n"), "{report:#}");
}

#[test]
fn the_very_place_where_the_answer_changes_is_tried() {
    let program =
        |less: &str| format!(r#"long n; scanf("%ld", &n); puts(n {less} 7919L * 7907 * 7901 ? "No" : "Yes");"#);
    let desk = Desk::new();
    desk.write("one.fmt", "n: 1..1e18\n").c("right.c", &program("<")).c("wrong.c", &program("<="));
    let report = desk.json("stress wrong.c -r right.c -f one.fmt --for 120s -s 1");
    assert_eq!(found(&report), format!("{}\n", 7919u64 * 7907 * 7901));
}

/// C that uses this much CPU time.
fn burn(seconds: f64) -> String {
    format!("while (clock() < CLOCKS_PER_SEC * {seconds});")
}

#[test]
fn a_reference_that_is_too_slow_on_any_input_gets_more_time() {
    let desk = desk("sum++;");
    desk.c("tables.c", &format!("{READ} {} {PRINT}", burn(1.2)));
    let report = desk.json("stress wrong.c -r tables.c -f sum.fmt --for 120s -s 1 -t 1s --shrink-for 1ms --cold");
    assert_eq!(report["verdict"], "WA", "{report:#}");
    assert!(!report["notes"].to_string().contains("hangs"), "{report:#}");
}

#[test]
fn a_pass_on_few_inputs_says_so() {
    let desk = desk(&burn(0.1));
    let notes = |budget| desk.json(&format!("stress wrong.c -r right.c -f sum.fmt {budget}"))["notes"].to_string();
    assert!(notes("--for 1s -j 1").contains("there was time for only"));
    assert_eq!(notes("-n 3"), "[]");
}

#[test]
fn a_reference_that_keeps_pace_with_the_submission_is_asked_at_the_greatest_size() {
    let heavy = format!("if (n > 20000) {{ {} }}", burn(0.4));
    let desk = desk(&format!("{heavy} sum += n > 150000;"));
    desk.c("heavy.c", &format!("{READ} {heavy} {PRINT}"));
    let report = desk.json("stress wrong.c -r heavy.c -f sum.fmt --for 120s -s 1 -t 2s --shrink-for 1ms --cold");
    assert_eq!(report["verdict"], "WA", "{report:#}");
}

#[test]
fn a_reference_that_keeps_pace_may_pass_its_usual_limit_but_not_one_that_is_set() {
    let heavy = format!("if (n == 200000) {{ {} }}", burn(1.3));
    let desk = desk(&format!("if (n == 200000) {{ {} sum++; }}", burn(0.8)));
    desk.c("heavy.c", &format!("{READ} {heavy} {PRINT}"));
    let words = "stress wrong.c -r heavy.c -f sum.fmt -s 1 -t 1s --shrink-for 1ms --cold";
    let report = desk.json(&format!("{words} --for 120s"));
    assert_eq!(report["verdict"], "WA", "{report:#}");
    assert_eq!(desk.json(&format!("{words} --for 5s --reference-time-limit 1s"))["verdict"], "AC");
}

#[test]
fn a_reference_that_falls_behind_is_still_asked_within_its_limit() {
    let desk = desk("sum += n == 200000;");
    desk.c("slower.c", &format!("{READ} if (n == 200000) {{ {} }} {PRINT}", burn(0.5)));
    let report = desk.json("stress wrong.c -r slower.c -f sum.fmt --for 120s -s 1 -t 2s --shrink-for 1ms");
    assert_eq!(report["verdict"], "WA", "{report:#}");
}

#[test]
fn a_reference_that_crashes_on_a_small_share_of_the_inputs_is_used_for_the_whole_budget() {
    let desk = desk("if (sum > 1000 && sum % 9973 == 4321) sum++;");
    desk.c("fragile.c", &format!("{READ} if (sum > 1000 && sum % 7 == 3) abort(); {PRINT}"));
    let report = desk.json("stress wrong.c -r fragile.c -f sum.fmt --range n=1..9 --for 120s -s 1 --shrink-for 1ms");
    assert_eq!(report["verdict"], "WA", "{report:#}");
}
