//! Conditions, patterns, columns and running values: each is checked, built at full size, and shrunk.

use tribunal::format::{Clues, Format, MAX_LEVEL, Trial};

/// A rule over `n`; an input for `n = 4` that meets it; one that does not; and part of the error.
const RULES: &[(&str, &str, &str, &str)] = &[
    (
        "graph(n, n-1) simple connected { u, v where u < v, w: 1..9 }",
        "1 2 5\n2 4 1\n2 3 1",
        "1 2 5\n4 2 1\n2 3 1",
        "line 3, column 1: this edge breaks",
    ),
    ("graph(n, n/2) simple directed { u, v, w: 1..9 where u > v }", "2 1 5\n4 2 1", "2 1 5\n2 4 1", "this edge breaks"),
    ("graph(n, n/2) simple { u, v where u <= n/2 and v > n/2 }", "1 3\n2 3", "1 3\n1 2", "this edge breaks"),
    (
        "tree(n) degree <= 2 { u, v }",
        "1 2\n3 1\n4 3",
        "1 2\n3 1\n1 4",
        "line 4, column 1: this edge takes the degree of vertex 1 past 2",
    ),
    (
        "m: n-1..n+1\ngraph(n, m) simple connected degree <= 3 { u, v where u < v }",
        "4\n1 2\n1 3\n1 4\n2 3",
        "4\n1 2\n1 3\n1 4\n3 2",
        "edge",
    ),
    ("graph(n, n-1) dag degree <= 2 { u, v }", "1 2\n2 3\n1 3", "1 2\n1 3\n1 4", "degree"),
    ("tree(n) { u, v, w: 1..n-1 distinct }", "1 2 3\n2 3 1\n3 4 2", "1 2 3\n2 3 1\n3 4 3", "w must be distinct"),
    (
        r#"g: grid(2, n, "ab") once "S" where g[1][1] == "a" and g[2][n] == "b""#,
        "aSbb\naaab",
        "aSbb\naaaa",
        r#"condition (g[2][n] == "b")"#,
    ),
    (
        r#"g: grid(3 as i, n as j, ".x") where j > 1 and j < n or g == "x""#,
        "x..x\nxx.x\nx..x",
        "x..x\n.x.x\nx..x",
        r#"line 3, column 1: g is ".""#,
    ),
    ("p[n]: 1..n distinct where p[1] == 2 and p[n] != n", "2 4 1 3", "2 3 1 4", "condition"),
    (
        "let size = 0\nrepeat n choose {\n\"+\", c: 1..9, size += c\n\"-\", c: 1..size, size -= c\n\"?\" where size > 0\n}",
        "+ 3\n?\n- 2\n- 1",
        "+ 3\n- 2\n- 1\n?",
        "line 5, column 2: the rule on line 6",
    ),
    (
        "repeat n { t: 1..2*n distinct sorted, x: t..3*n }",
        "1 1\n2 9\n5 5\n8 8",
        "1 1\n5 9\n2 5\n8 8",
        "line 4, column 1: t must be sorted, but 2 follows 5",
    ),
    (
        r#"repeat n { s: string(1..4, "a-z") distinct, age: 1..n distinct }"#,
        "a 1\nab 2\nb 4\nc 3",
        "a 1\nab 2\nb 4\nab 3",
        "line 5, column 1: s must be distinct",
    ),
    (
        "repeat n distinct(l, r) { l: 1..n, r: l..n, w: 1..9 }",
        "1 1 5\n1 2 5\n2 2 5\n2 4 1",
        "1 1 5\n1 2 5\n1 1 6\n2 4 1",
        "line 4, column 1: (l, r) must be distinct",
    ),
    ("repeat n choose {\n\"1\", x: 1..n distinct\n\"2\"\n}", "1 1\n2\n1 2\n2", "1 1\n2\n1 1\n2", "1 occurs again"),
    (
        "repeat n { x: 1..9, y: 1..9 }\nk: max(x)+y[n]+count(x, 1)",
        "1 1\n7 2\n1 3\n2 4\n13",
        "1 1\n7 2\n1 3\n2 4\n12",
        "outside 13..13",
    ),
    ("repeat n as i { x: 1..2 where i == 1 or x != x[i-1] }", "1\n2\n1\n2", "1\n2\n2\n1", "condition"),
    ("a[n as i]: 1..1e9 where i == 1 or abs(a[i] - a[i-1]) == 7", "9 2 9 16", "9 2 9 15", "a is 15"),
    ("a[n+1]: 1..n contains 1..n", "2 1 4 3 1", "2 1 4 4 1", "must contain 3 at least once"),
    ("a[2*n]: 1..n contains 1..n times 2", "1 2 3 4 4 3 2 1", "1 2 3 4 4 3 2 2", "exactly 2 times, not 1"),
    ("a[n]: 0..1e9 sorted where sum(a) == 3*n", "0 1 5 6", "0 1 5 7", "adds up to 13, more than 12"),
    ("a[n]: 2..1e9 where prime(a)", "2 3 5 999999937", "2 3 561 7", "a is 561"),
    ("a[n]: 2..1e9 distinct sorted where prime(a)", "2 3 5 11", "2 3 3 11", "3 occurs again"),
    ("repeat n { p: 2..1e9 distinct where prime(p), e: 1..9 }", "3 1\n2 1\n7 2\n5 1", "3 1\n2 1\n7 2\n3 1", "again"),
    ("p[n as i]: 1..n distinct where n == 1 or p != i", "2 1 4 3", "2 1 3 4", "p is 3"),
    ("p[n as i]: -1..n distinct contains -1 where p != 0 and p != i", "-1 1 4 2", "-1 1 4 4", "p is 4"),
    ("a[n as i]: 1..i sorted", "1 1 3 3", "1 2 1 4", "1 follows 2"),
    ("a[n as i]: 1..1e9 sorted where i == 1 or a[i] - a[i-1] <= 3", "5 8 8 9", "5 9 9 9", "a is 9"),
    (
        "b[n]: 1..3*n\na[n]: 1..3*n distinct sorted where count(b, a) == 0",
        "1 1 5 2\n3 4 6 9",
        "1 1 5 2\n3 4 5 9",
        "a is 5",
    ),
    ("a[n]: 1..1e18 where a % 1000003 == 5 and gcd(a, 6) == 1", "5 5 5 5", "5 5 5 1000008", "condition"),
    (r#"s: string(n, "za-c" sorted)"#, "abbz", "abzb", "column 4: s must be sorted"),
    (r#"s: string(2*n, "()[]") balanced "()[]""#, "([])()[]", "([)]()[]", "column 3: s must be balanced"),
    (r#"s: string(n..n+1, "()x") balanced "()""#, "(x)x", "(x(x)", "balanced"),
    (r#"s: string(n, "a-z") palindrome"#, "abba", "abca", "differs at 2 and 3"),
    ("a[n]: 1..9 palindrome", "1 2 2 1", "1 2 2 3", "palindrome"),
    (r#"s: string(n, "0-9") matches "[1-9].*5""#, "1005", "0105", "column 1: s must match"),
    (
        r#"t[n]: string(4..5, "0-9:") matches "(1?\d|2[0-3]):[0-5]\d""#,
        "0:00 23:59 12:30 9:05",
        "0:00 24:00 12:30 9:05",
        "column 7: t must match",
    ),
    (
        r#"s: string(3*n, "ABC") where count(s, "A") == n and count(s, "B") == n"#,
        "ABCABCABCABC",
        "ABCABCABCABB",
        r#""B" exactly 4 times, not 5"#,
    ),
    ("s: string(n, \"ab\")\nt: string(n as i, \"a-c\") where t != s[i]", "abba\nbcab", "abba\nbcbb", r#"t is "b""#),
    (
        r#"repeat n { s: string(7, "atcoder") once "atcoder" }"#,
        "atcoder\nredocta\natcoder\natcoder",
        "atcoder\nredocta\natcoder\natcodee",
        "exactly once",
    ),
    (
        r#"repeat n { d: "up" | "down", k: 0..9 where d == "up" or k == 0 }"#,
        "up 3\ndown 0\nup 0\nup 1",
        "up 3\ndown 1\nup 0\nup 1",
        "condition",
    ),
];

/// As `RULES`, for inputs of `n * n` values.
const SQUARE_RULES: &[(&str, &str, &str, &str)] = &[
    (
        "w[n as i][n as j]: 0..9*(i != j) symmetric",
        "0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 6 0",
        "0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 7 0",
        "line 5, column 1: w must be symmetric, but [4][3]",
    ),
    (
        r#"g: grid(n as i, n as j, "ox-") where (g == "-") == (i == j) and (j >= i or g != g[j][i])"#,
        "-ooo\nx-oo\nxx-o\nxxx-",
        "-ooo\nx-oo\nxx-o\nxxo-",
        "condition",
    ),
];

fn parse(description: &str) -> Format {
    Format::parse(description).unwrap_or_else(|error| panic!("{description}: {error}"))
}

fn first_number(input: &[u8]) -> usize {
    str::from_utf8(input).unwrap().lines().next().unwrap().parse().unwrap()
}

#[test]
fn rules_print_back_and_name_what_breaks_them() {
    for (rule, valid, invalid, part) in [RULES, SQUARE_RULES].concat() {
        let format = parse(&format!("n: 4..9\n{rule}"));
        assert_eq!(parse(&format.to_string()).to_string(), format.to_string());
        assert_eq!(format.validate(format!("4\n{valid}\n").as_bytes()), Ok(()), "{rule}");
        let error = format.validate(format!("4\n{invalid}\n").as_bytes()).expect_err(rule);
        assert!(error.to_string().contains(part), "{rule}: {error}");
    }
}

#[test]
fn rules_are_met_at_small_and_large_sizes() {
    for (rules, large) in [(RULES, 3000), (SQUARE_RULES, 60)] {
        for (rule, ..) in rules {
            for (sizes, inputs) in [("4..9".to_owned(), 100), (large.to_string(), 6)] {
                let format = parse(&format!("n: {sizes}\n{rule}"));
                for index in 0..inputs {
                    let input =
                        format.generate(1, 3 * index, MAX_LEVEL).unwrap_or_else(|error| panic!("{rule}: {error}"));
                    assert_eq!(format.validate(&input), Ok(()), "{rule}");
                }
            }
        }
    }
}

#[test]
fn hostile_inputs_meet_the_rules_at_the_greatest_size() {
    for (rules, large) in [(RULES, 1000), (SQUARE_RULES, 30)] {
        for (rule, ..) in rules {
            let format = parse(&format!("n: 4..{large}\n{rule}"));
            let mut greatest = 0;
            for index in 0..12 {
                let input =
                    format.hostile(1, index, Clues::default()).unwrap_or_else(|error| panic!("{rule}: {error}"));
                assert_eq!(format.validate(&input), Ok(()), "{rule}");
                greatest += usize::from(first_number(&input) == large);
            }
            // A few attacks balance one size against another.
            assert!(greatest >= 9, "{rule}: {greatest}");
        }
    }
}

#[test]
fn listing_gives_exactly_the_inputs_that_meet_the_rules() {
    for (description, count) in [
        (r#"s: string(0..8, "()") balanced "()""#, 1 + 1 + 2 + 5 + 14),
        (r#"s: string(3, "abc") once "abc""#, 6),
        (r#"s: string(1..2, "0-9") matches "0|[1-9].*""#, 100),
        ("a[3]: 0..4 where sum(a) == 4", 15),
        ("a[4]: 1..2 contains 1..2 times 2", 6),
        ("w[2][2]: 0..1 symmetric", 8),
        ("a[3 as i]: 1..3 where i == 1 or a != a[i-1]", 12),
        ("tree(4) degree <= 2 { u, v where u < v }", 12 * 6),
        ("repeat 2 { x: 1..3 distinct sorted, y: 0..1 }", 12),
        ("let t = 0\nrepeat 3 { x: 0..1, t += x }\nwhere t == 2", 3),
        ("let t = 0\nx: 0..1, t += x\nn: 1..2 where n > 2 - t\na[n]: 0..1", 4),
    ] {
        let format = parse(description);
        let space = format.space(1 << 20).expect(description);
        assert_eq!((0..space.slots()).filter_map(|slot| space.input(slot)).count(), count, "{description}");
    }
}

#[test]
fn shrinking_reaches_the_least_size_under_every_rule() {
    for (rule, ..) in [RULES, SQUARE_RULES].concat() {
        let large = parse(&format!("n: 40\n{rule}")).generate(1, 7, MAX_LEVEL).unwrap();
        let format = parse(&format!("n: 4..40\n{rule}"));
        let shrunk = format.shrink(&large, &mut |input| {
            assert_eq!(format.validate(input), Ok(()), "{rule}");
            Trial::Fails
        });
        assert_eq!(first_number(&shrunk), 4, "{rule}");
    }
}

#[test]
fn a_condition_may_follow_a_repeat_that_ends_the_input() {
    let format = parse("let total = 0\nrepeat 1..9 { x: -1..1, total += x }\nwhere total == 0");
    assert_eq!(format.validate(b"1\n0\n-1\n"), Ok(()));
    assert_eq!(format.validate(b"1\n0\n").map_err(|error| error.line), Err(2));
}

#[test]
fn new_words_are_still_free_as_names() {
    let names = "let: 1..2, where: 1..2, times: 1..2, degree: 1..2, count: 1..2, prime: 1..2, matches: 1..2";
    let description = format!("{names}\nwhere - 1 <= palindrome <= let\ngraph(degree, 1) {{ symmetric, balanced }}");
    assert_eq!(parse(&description).validate(b"1 1 1 1 1 1 1\n0\n1 1\n"), Ok(()));
    assert_eq!(parse("repeat 1 { x: 1..2 }\nx: 3..4, y: max(x)").validate(b"1\n4 4\n"), Ok(()));
}

#[test]
fn misplaced_rules_are_refused_with_their_cause() {
    for (description, part) in [
        ("x: 1..9 distinct", "needs an array, or a column"),
        (r#"s: string(3, "ab") sorted"#, "inside the parentheses"),
        (r#"s: string(3, "ab") matches "(a""#, "unclosed group"),
        (r#"s: string(3, "ab") matches "c+""#, "no string of this alphabet"),
        (r#"s: string(3, "ab") matches "a{99999}""#, "too large"),
        (r#"s: string(30, "ab") matches ".*a.{20}""#, "too large"),
        (r#"s: string(2, "()") balanced "(""#, "in pairs"),
        (r#"s: string(2, "()") balanced "[]""#, "in the alphabet"),
        (r#"s: string(2, "ab") where s[1] == "c""#, "not a word or a single character"),
        ("n = 1..5", "expected \":\""),
        ("n: 1..5, n += 1", "only a \"let\""),
        ("repeat 3 { x: 1..9, y: 1..sum(x) }", "running value"),
        ("w[3 as i][i]: 1..9 symmetric", "rows of one length"),
        ("n: 1..9\nrepeat n distinct(n, x) { x: 1..9 }", "n is not a single value"),
        ("x: 1..9 palindrome", "a string or an array"),
        ("n: 1..9\na[1 << n]: 1..9", "write 2^n"),
        ("x: 0..2^64-1", "64 bits with sign"),
        ("tree(3) { u: 0..2, v: 0..2 }", "from 0"),
        ("let size = 0\nx: 1..size[1]", "running value"),
        (r#"s: string(2, "ab"), t: string(2, "ab") where s != t"#, "compare whole lists or strings"),
    ] {
        let error = Format::parse(description).unwrap_err();
        assert!(error.message.contains(part), "{description}: {error}");
    }
}

#[test]
fn a_rule_that_nothing_meets_is_an_error() {
    for description in [
        "a[3]: 1..1e18 contains 1..1e18",
        "a[3]: 1..9 where sum(a) == 28",
        "x: 1..1e18 where x % 2 == 2",
        r#"s: string(3, "()") balanced "()""#,
        "tree(5) degree <= 1 { u, v }",
        "repeat 3 { x: 1..2 distinct, y: 1..9 }",
    ] {
        assert!(parse(description).generate(1, 0, MAX_LEVEL).is_err(), "{description}");
    }
}
