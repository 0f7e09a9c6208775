//! Shrinking ends at the input that a person would write.

use std::collections::HashSet;

use tribunal::format::{Format, MAX_LEVEL, Trial, shrink_text};

const ARRAY: &str = "n: 1..2e4\na[n]: -1e9..1e9";
const TESTS: &str = "t: 1..300\nrepeat t {\nn: 1..300\nrepeat n { a: 1..999, b: 1..999 }\n}\nsum n <= 900";
const TREE: &str = "n: 1..300\ntree(n) { u, v }";
const PERMUTATION: &str = "n: 1..300\np[n]: 1..n distinct";
const GRAPH: &str = "n: 2..60, m: n-1..min(90, n*(n-1)/2)\ngraph(n, m) simple connected { u, v }";

/// The numbers on each line.
type Rows = [Vec<i64>];

fn rows(input: &str) -> Vec<Vec<i64>> {
    input.lines().map(|line| line.split_whitespace().map(|token| token.parse().unwrap()).collect()).collect()
}

fn on_rows(bug: impl Fn(&Rows) -> bool) -> impl Fn(&str) -> bool {
    move |input| bug(&rows(input))
}

/// What some large inputs that show `bug` shrink to, and the most trials that one took.
fn shrunk(description: &str, described: bool, bug: impl Fn(&str) -> bool) -> (Vec<String>, usize) {
    let format = Format::parse(description).unwrap();
    let has_bug = |input: &[u8]| format.validate(input).is_ok() && bug(str::from_utf8(input).unwrap());
    let inputs = (195..2000).map(|index| format.generate(3, index, MAX_LEVEL).unwrap());
    let (mut results, mut most_trials) = (Vec::new(), 0);
    for input in inputs.filter(|input| has_bug(input)).take(4) {
        let mut tried = HashSet::new();
        let mut fails = |input: &[u8]| {
            assert!(tried.insert(input.to_vec()));
            if has_bug(input) { Trial::Fails } else { Trial::Passes }
        };
        let result = if described { format.shrink(&input, &mut fails) } else { shrink_text(&input, &mut fails) };
        assert!(has_bug(&result));
        results.push(String::from_utf8(result).unwrap());
        most_trials = most_trials.max(tried.len());
    }
    assert_eq!(results.len(), 4);
    (results, most_trials)
}

/// Every result starts with `start`, both with the description and without it.
#[track_caller]
fn assert_both_shrink_to(description: &str, start: &str, bug: impl Fn(&str) -> bool) {
    assert_shrinks_to(description, start, &bug);
    let (results, _) = shrunk(description, false, bug);
    assert!(results.iter().all(|result| result.starts_with(start)), "as text: {results:?}");
}

#[track_caller]
fn assert_shrinks_to(description: &str, start: &str, bug: impl Fn(&str) -> bool) {
    let (results, trials) = shrunk(description, true, bug);
    assert!(results.iter().all(|result| result.starts_with(start)), "{results:?}");
    assert!(trials < 400, "{trials} trials");
}

fn highest_degree(edges: &Rows) -> usize {
    let mut ends: Vec<i64> = edges.iter().flat_map(|edge| [edge[0], edge[1]]).collect();
    ends.sort_unstable();
    ends.chunk_by(i64::eq).map(<[i64]>::len).max().unwrap_or(0)
}

#[test]
fn an_overflow_comes_out_as_three_numbers() {
    let overflows = on_rows(|rows| i32::try_from(rows[1].iter().sum::<i64>()).is_err());
    assert_shrinks_to(ARRAY, "3\n", &overflows);
    let (results, _) = shrunk(ARRAY, false, overflows);
    assert!(results.iter().all(|result| rows(result)[0][0] <= 6), "{results:?}");
}

#[test]
fn values_keep_only_the_relation_that_matters() {
    let has_pair =
        |related: fn(i64, i64) -> bool| on_rows(move |rows| rows[1].windows(2).any(|pair| related(pair[0], pair[1])));
    assert_both_shrink_to(ARRAY, "2\n0 0\n", has_pair(|a, b| a == b));
    assert_shrinks_to(ARRAY, "2\n2 1\n", has_pair(|a, b| a > b && b > 0));
    assert_shrinks_to(ARRAY, "2\n1000 1001\n", has_pair(|a, b| a >= 1000 && (a + 1..a + 9).contains(&b)));
}

#[test]
fn one_test_of_many_is_isolated() {
    let in_later_test = on_rows(|rows| rows.iter().any(|row| matches!(row[..], [a, b] if a >= 500 && b >= 7)));
    assert_both_shrink_to(TESTS, "1\n1\n500 7\n", in_later_test);
}

#[test]
fn state_that_leaks_between_tests_keeps_two() {
    assert_both_shrink_to(TESTS, "2\n1\n1 1\n1\n1 1\n", on_rows(|rows| rows[0][0] > 1));
}

#[test]
fn arrays_of_one_length_lose_the_same_indices() {
    let bug = on_rows(|rows| rows[1].iter().zip(&rows[2]).any(|(&a, &b)| a > 70 && b > 40));
    assert_both_shrink_to("n: 1..500\na[n]: 0..99\nb[n]: 0..99", "1\n71\n41\n", bug);
}

#[test]
fn a_permutation_keeps_its_pattern() {
    let bug = on_rows(|rows| rows[1].windows(3).any(|run| run[1] > run[0] && run[0] > run[2]));
    assert_both_shrink_to(PERMUTATION, "3\n2 3 1\n", bug);
}

#[test]
fn a_tree_bug_takes_a_handful_of_vertices() {
    assert_both_shrink_to(TREE, "4\n", on_rows(|rows| highest_degree(&rows[1..]) >= 3));
    let is_deep = on_rows(|rows| {
        let depths = rows[1].iter().fold(vec![0], |mut depths, &parent| {
            depths.push(depths[parent as usize - 1] + 1);
            depths
        });
        depths.contains(&4)
    });
    assert_both_shrink_to("n: 1..300\nparent[n-1 as i]: 1..i", "5\n1 2 3 4\n", is_deep);
}

#[test]
fn a_cycle_becomes_a_triangle() {
    assert_both_shrink_to(GRAPH, "3 3\n", on_rows(|rows| rows[0][1] >= rows[0][0]));
}

#[test]
fn queries_follow_the_elements_that_they_name() {
    let description =
        "n: 1..300, q: 1..300\na[n]: 0..99\nrepeat q choose {\n\"1\", x: 1..n\n\"2\", l: 1..n, r: l..n\n}";
    let bug = on_rows(|rows| {
        rows[2..]
            .iter()
            .any(|query| matches!(query[..], [2, l, r] if rows[1][l as usize - 1] > rows[1][r as usize - 1]))
    });
    assert_shrinks_to(description, "2 1\n1 0\n2 1 2\n", bug);
}

#[test]
fn strings_and_grids_lose_what_does_not_matter() {
    assert_both_shrink_to("s: string(1..999, \"a-e\")", "cd\n", |input| input.contains("cd"));
    assert_both_shrink_to("n: 1..40, m: 1..40\ng: grid(n, m, \"01\")", "1 3\n101\n", |input| {
        input.lines().skip(1).any(|row| row.contains("101"))
    });
}

#[test]
fn no_single_cell_of_a_shrunk_board_can_be_simpler() {
    let bug = |board: &str| board.match_indices('S').map(|(at, _)| at * at).sum::<usize>() % 7 == 3;
    for board in shrunk("g: grid(5, 5, \"YS\")", true, bug).0 {
        for (at, _) in board.match_indices('S') {
            assert!(!bug(&format!("{}Y{}", &board[..at], &board[at + 1..])), "{board}");
        }
    }
}

#[test]
fn stop_ends_the_search_with_the_best_so_far() {
    let (format, input) = (Format::parse(ARRAY).unwrap(), b"8\n1 2 3 4 5 6 7 8\n");
    for described in [true, false] {
        let mut answers = [Trial::Fails, Trial::Stop].into_iter();
        let mut fails = |_: &[u8]| answers.next().expect("no trial after Stop");
        let result = if described { format.shrink(input, &mut fails) } else { shrink_text(input, &mut fails) };
        assert_eq!(result, b"4\n1 2 3 4\n");
    }
}

#[test]
fn an_unreadable_input_is_returned_unchanged() {
    let format = Format::parse(ARRAY).unwrap();
    assert_eq!(format.shrink(b"2\n1 x\n", &mut |_| unreachable!()), b"2\n1 x\n");
}

/// The result, and the number of trials.
fn shrunk_from(description: &str, described: bool, input: &str, fails: impl Fn(&str) -> Trial) -> (String, usize) {
    let (format, mut trials) = (Format::parse(description).unwrap(), 0);
    assert_eq!(fails(input), Trial::Fails);
    let mut fails = |input: &[u8]| {
        trials += 1;
        assert!(trials < 5000, "it does not end");
        let is_valid = described || format.validate(input).is_ok();
        if is_valid { fails(str::from_utf8(input).unwrap()) } else { Trial::Rejected }
    };
    let input = input.as_bytes();
    let result = if described { format.shrink(input, &mut fails) } else { shrink_text(input, &mut fails) };
    (String::from_utf8(result).unwrap(), trials)
}

fn trial(has_failed: bool) -> Trial {
    if has_failed { Trial::Fails } else { Trial::Passes }
}

fn first_number(input: &str) -> usize {
    input.split_whitespace().next().unwrap().parse().unwrap()
}

fn joined(numbers: impl Iterator<Item = usize>) -> String {
    Vec::from_iter(numbers.map(|number| number.to_string())).join(" ")
}

const LONG_ARRAY: &str = "n: 1..4e4\na[n]: -1e9..1e9";

fn long_array() -> String {
    format!("40000\n{}\n", joined((0..40_000).map(|at| at * at % 999_983)))
}

#[test]
fn a_failure_that_needs_a_length_gets_the_least_one_in_few_trials() {
    for least in [40_000, 32_769, 20_001] {
        let (result, trials) =
            shrunk_from(LONG_ARRAY, true, &long_array(), |input| trial(first_number(input) >= least));
        assert!(result == format!("{least}\n{}\n", joined((0..least).map(|_| 0))), "{}", first_number(&result));
        assert!(trials < 120, "{trials} trials");
    }
    let (result, _) = shrunk_from(LONG_ARRAY, false, &long_array(), |input| trial(first_number(input) > 32_768));
    assert!(first_number(&result) == 32_769 && result.len() < 70_000, "{} bytes", result.len());
    let doubled = long_array().replacen("40000", "20000", 1);
    let (result, _) =
        shrunk_from("n: 1..2e4\na[2*n]: 0..1e9", true, &doubled, |input| trial(first_number(input) > 9999));
    assert_eq!(first_number(&result), 10_000);
}

#[test]
fn a_large_input_that_cannot_shrink_is_soon_left_alone() {
    let input = long_array();
    for described in [true, false] {
        let (result, trials) = shrunk_from(LONG_ARRAY, described, &input, |other| trial(other == input));
        assert!(result == input && trials < 150, "{trials} trials");
    }
}

#[test]
fn endless_small_gains_on_a_large_input_end() {
    let (input, sum) = (long_array(), |input: &str| rows(input)[1].iter().sum::<i64>());
    let least = sum(&input) / 100 * 99;
    let (result, trials) =
        shrunk_from(LONG_ARRAY, true, &input, |input| trial(first_number(input) == 40_000 && sum(input) >= least));
    assert!(sum(&result) < sum(&input) && trials < 150, "{trials} trials");
}

#[test]
fn queries_that_do_not_matter_go_although_the_tree_must_stay_large() {
    let description = "n: 1..3e4, q: 1..3e4\np[n-1 as i]: 1..i\nrepeat q { a: 1..n, b: 1..n }";
    let queries =
        String::from_iter((1..=9000).map(|at| format!("{} {}\n", at * 7919 % 30_000 + 1, at * at % 30_000 + 1)));
    let input = format!("30000 9000\n{}\n{queries}", joined(1..30_000));
    let jumps_far = on_rows(|rows| {
        let mut depths = vec![0i64, 0];
        rows[1].iter().for_each(|&parent| depths.push(depths[parent as usize] + 1));
        rows[2..].iter().any(|query| depths[query[0] as usize].abs_diff(depths[query[1] as usize]) >= 1 << 14)
    });
    let (result, trials) = shrunk_from(description, true, &input, |input| trial(jumps_far(input)));
    assert_eq!(result.lines().next(), Some("16385 1"));
    assert!(trials < 400, "{trials} trials");
}

#[test]
fn a_validator_that_rejects_most_candidates_still_allows_progress() {
    let brackets = |input: &str| {
        let depths = Vec::from_iter(input.trim().bytes().scan(0, |depth, letter| {
            *depth += if letter == b'(' { 1 } else { -1 };
            Some(*depth)
        }));
        let is_balanced = depths.iter().all(|&depth| depth >= 0) && depths.last() == Some(&0);
        if is_balanced { trial(depths.contains(&3)) } else { Trial::Rejected }
    };
    let nested = "(".repeat(3001) + &")".repeat(3001);
    let mixed = String::from_iter((0..300).map(|at| "(".repeat(at % 7 + 1) + "()" + &")".repeat(at % 7 + 1)));
    for input in [nested, format!("({mixed})")] {
        assert_eq!(shrunk_from("s: string(1..9999, \"()\")", true, &input, brackets).0, "((()))\n");
    }

    let input = format!("5000\n{}\n", joined((0..5000).map(|at| at * at)));
    let (result, _) = shrunk_from(LONG_ARRAY, true, &input, |input| {
        let values = &rows(input)[1];
        if values.is_sorted_by(|a, b| a < b) { trial(values.len() > 3) } else { Trial::Rejected }
    });
    assert_eq!(result, "4\n0 1 2 3\n");
}

#[test]
fn a_large_number_that_must_keep_its_remainder_takes_few_trials() {
    let format = Format::parse("n: 1..1e18").unwrap();
    let shrunk = |modulus: u64| {
        let mut trials = 0;
        let number = |input: &[u8]| std::str::from_utf8(input).unwrap().trim().parse::<u64>().unwrap();
        let best = format.shrink(b"999999999999999997\n", &mut |input| {
            trials += 1;
            let fails = number(input) > 1 << 53 && number(input) % modulus == 1;
            if fails && trials < 5000 { Trial::Fails } else { Trial::Passes }
        });
        assert!(trials < 2000, "{trials} trials modulo {modulus}");
        number(&best)
    };
    assert_eq!(shrunk(2), (1 << 53) + 1);
    assert!(shrunk(3) < 999_999_999_999_999_997);
}
