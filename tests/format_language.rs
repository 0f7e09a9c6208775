//! Parsing descriptions, and reading inputs with them.

use tribunal::format::{Format, FormatError};

const BOARD: &str = "g: grid(2, 3, \"YS\")";

fn parse(description: &str) -> Format {
    Format::parse(description).unwrap_or_else(|error| panic!("{description}: {error}"))
}

#[track_caller]
fn assert_error(error: Option<FormatError>, position: (usize, usize), part: &str, subject: &str) {
    let error = error.unwrap_or_else(|| panic!("{subject:?} was accepted"));
    assert!(error.message.contains(part), "{subject:?}: {error}");
    assert_eq!((error.line, error.column), position, "{subject:?}: {error}");
}

#[test]
fn description_errors_point_at_their_cause() {
    for (description, position, part) in [
        ("", (1, 1), "expected a line"),
        ("# only a comment\n", (2, 1), "expected a line"),
        ("n: 1..m", (1, 7), "unknown name m"),
        ("n: 1..5\r\nn: 1..5", (2, 1), "already in use"),
        ("n: 5..1", (1, 1), "no possible value"),
        ("n: 1..5\nk: n+10..n", (2, 1), "no possible value"),
        ("n: 1..1e19", (1, 1), "64 bits"),
        ("n: 1..1e99", (1, 7), "too large"),
        ("n: 1..1/0", (1, 8), "divides by zero"),
        ("n: 1..5 k: 1..5", (1, 9), "expected a comma"),
        ("n: 1…5", (1, 5), "unexpected character"),
        ("a[3]: 1..5\nk: 1..a", (2, 7), "not a single integer"),
        ("repeat 2 { n: 1..5 }\na[n]: 1..5", (2, 3), "unknown name n"),
        ("repeat 2 {\n  n: 1..5\n", (3, 1), "expected \"}\""),
        ("n: 1..5 }", (1, 9), "closes nothing"),
        ("s: string(3, \"a-z)", (1, 14), "closing quote"),
        ("s: string(3, \"z-a\")", (1, 14), "backwards"),
        ("n: 1..2, g: grid(2, 2, \"ab\")", (1, 10), "line of its own"),
        ("a[1..3]: 1..5, n: 1..2", (1, 1), "last on its line"),
        ("repeat 1..3 { a: 1..5 }\nb: 1..5", (1, 8), "must end the input"),
        ("repeat 2 choose {\n\"1\"\n\"1\", a: 1..2\n}", (3, 1), "its own fixed word"),
        ("tree(3) { u }", (1, 1), "two bare names"),
        ("graph(3, 3) planar { u, v }", (1, 13), "expected simple"),
        ("a: 1..9 where 1 < a < 5", (1, 21), "join comparisons"),
        ("a[3]: -1..1\nsum a <= 2", (2, 1), "negative"),
        ("a[3]: 1..2\nb[3]: 1..2\nsum a + b <= 9", (3, 1), "in scope together"),
        ("repeat 3 sorted { a: 1..2, b: 1..2 }", (1, 1), "single numbers"),
    ] {
        assert_error(Format::parse(description).err(), position, part, description);
    }
}

#[test]
fn descriptions_past_a_limit_are_refused() {
    let nested = |depth| format!("{}a: 1..2{}", "repeat 1 { ".repeat(depth), " }".repeat(depth));
    parse(&nested(8));
    for (description, part) in [
        (nested(9), "at most 8 deep"),
        (format!("a: {}", "(".repeat(60_000)), "at most 64 operands"),
        (format!("a: {}1", "-".repeat(60_000)), "at most 64 operands"),
        (format!("a: 1..2\nb: a{}", "+a".repeat(30_000)), "at most 64 operands"),
        ("# é".repeat(20_000), "at most 64 KiB"),
        (format!("{}: 1..2", "a".repeat(41)), "at most 40"),
    ] {
        let error = Format::parse(&description).unwrap_err();
        assert!(error.message.contains(part), "{error}");
    }
}

#[test]
fn a_description_reads_the_same_however_it_was_saved() {
    let clean = "t: 1..9\nrepeat t {\n  n: 1..9, k: 1..n  # sizes\n}\n";
    let inputs = |text: &str| Vec::from_iter((0..20).map(|index| parse(text).generate(1, index, 5).unwrap()));
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n\n"),
        clean.replace(' ', "\u{a0}"),
        clean.replace(" {", "\n{"),
        format!("\u{feff}{}", clean.trim_end()),
    ] {
        assert_eq!(inputs(&saved), inputs(clean), "{saved:?}");
    }
}

#[test]
fn expressions_follow_the_usual_precedence() {
    for (expression, value) in [
        ("2+3*4", "14"),
        ("10-3-2", "5"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("7/2*2 + 7%2", "7"),
        ("2.5e5 + 1_000", "251000"),
        ("max(1, abs(3-9), min(4, 5))", "6"),
        ("(1 < 2 and 2 != 2 or 3 >= 3)", "1"),
        ("1e18 * 1e18 / 1e20", "10000000000000000"),
        ("-2^63", "-9223372036854775808"),
        ("-0.05", "-0.05"),
    ] {
        let input = parse(&format!("x: {expression}")).generate(0, 0, 0).unwrap();
        assert_eq!(input, format!("{value}\n").as_bytes(), "{expression}");
    }
}

#[test]
fn typed_inputs_become_clean_but_are_not_valid() {
    for (description, typed, clean) in [
        (BOARD, "YSY\r\nSSY\r\n", "YSY\nSSY\n"),
        (BOARD, "YSY\rSSY", "YSY\nSSY\n"),
        (BOARD, "\n  y s y \n\n\ts\u{a0}s\ty\n \n", "YSY\nSSY\n"),
        ("n: 0..5\na[n]: 1..9\nk: 1..9", "0\n7\n", "0\n\n7\n"),
        ("a[3]: -9..9", "+1  007\t-0", "1 7 0\n"),
        ("x[4]: -9.00..9.00", "1 -.5 2.500 3.\n", "1.00 -0.50 2.50 3.00\n"),
        ("repeat 2 choose {\n\"push\", d: \"L\" | \"R\"\n\"pop\"\n}", "PUSH l\nPop\n", "push L\npop\n"),
        ("s: string(0..3, \"a-c\")\nn: 1..2", " \r\n1", "\n1\n"),
        ("repeat 1..9 { a: 0..9, b: 0..9 }\n\"0 0\"", "0 1\n\n0  0", "0 1\n0 0\n"),
    ] {
        let format = parse(description);
        assert_eq!(format.normalize(typed.as_bytes()), Ok(clean.into()), "{typed:?}");
        assert_eq!(format.validate(clean.as_bytes()), Ok(()), "{clean:?}");
        assert!(format.validate(typed.as_bytes()).is_err(), "{typed:?}");
    }
}

#[test]
fn layout_errors_point_at_the_first_wrong_byte() {
    let format = parse("a: 1..9, b: 1..9");
    for (input, position, part) in [
        ("1 2", (1, 4), "expected the end of the line, found the end of the input"),
        ("1 2\r\n", (1, 4), "carriage return"),
        ("1  2\n", (1, 3), "found a space"),
        ("1 02\n", (1, 3), "expected \"2\", found \"02\""),
        ("1 2\n\n", (2, 1), "expected the end of the input"),
    ] {
        assert_error(format.validate(input.as_bytes()).err(), position, part, input);
    }
}

#[test]
fn input_errors_point_at_their_cause() {
    let graph = |options| format!("graph(3, 3) {options} {{ u, v }}");
    for (description, input, position, part) in [
        (BOARD, "", (1, 1), "found the end of the input"),
        (BOARD, "YSY\r\nSXY\r\n", (2, 2), "expected one of \"YS\" for g, found \"XY\""),
        (BOARD, "YS\nSSY\n", (1, 3), "found the end of the line"),
        (BOARD, "YSYY\nSSY\n", (1, 4), "expected the end of the line"),
        (BOARD, "YSY\nSSY\n\nYYY\n", (4, 1), "expected the end of the input"),
        (BOARD, "Y\u{a0}\u{1b}[2J", (1, 3), "\\u{1b}"),
        (r#"s: string(2, "o-x")"#, "o-", (1, 2), "a dash between letters or digits makes a range"),
        (r#"s: string(2, "a-zA") once "A""#, "AB", (1, 2), r#"one of "a-zA" for s"#),
        ("s: string(2, \"aB\")", "Ab", (1, 1), "one of"),
        ("s: string(2, \"a-z\"), n: 1..2", "ab1", (1, 3), "to end after 2"),
        ("s: string(2..3, \"a-z\")", "abcd", (1, 4), "at most 3"),
        ("s: string(2..3, \"a-z\")", "a", (1, 1), "is 1, outside 2..3"),
        ("n: 1..5, k: 1..n", "3 4", (1, 3), "k is 4, outside 1..3"),
        ("n: 1..5", "99999999999999999999", (1, 1), "expected an integer"),
        ("n: 1..5", "-", (1, 1), "expected an integer"),
        ("x: 0.0..1.0", "0.25", (1, 1), "1 decimals"),
        ("a[3]: 1..5", "1 2\n3", (1, 4), "found the end of the line"),
        ("a[3]: 1..5 distinct", "2 1 2", (1, 5), "distinct"),
        ("a[3]: 1..5 sorted", "1 3 2", (1, 5), "sorted"),
        ("a[2][2]: 0..11 contains 1", "0 11\n10 0", (1, 1), "at least once"),
        ("g: grid(1, 2, \".#\") contains \"#\"", "..", (1, 1), "at least once"),
        ("g: grid(2, 2, \".\") once \"S\"", "S.\n.S", (1, 1), "not 2 times"),
        ("repeat 3 distinct { x: 1..5, y: 1..5 }", "1 2\n2 1\n\n01  2", (4, 1), "distinct"),
        ("a: 1..5, b: 1..5 where a != b", "2 2", (1, 3), "condition"),
        ("p[3 as i]: 1..i", "1 3 1", (1, 3), "outside 1..2"),
        ("repeat 3 { n: 1..5 }\nsum n <= 7", "5\n3\n1", (2, 1), "past 7"),
        ("repeat 1 choose {\n\"1\"\n\"2\"\n}", "3", (1, 1), "one of"),
        ("tree(4) { u, v }", "1 2\n2 3\n3 1", (1, 1), "do not connect"),
        ("tree(2) from 0 { u, v }", "1 2", (1, 3), "outside 0..1"),
        (&graph("loopless"), "1 2\n3 3\n1 3", (2, 1), "to itself"),
        (&graph("simple"), "1 2\n2 3\n2 1", (3, 1), "repeats"),
        (&graph("dag"), "1 2\n2 3\n3 1", (1, 1), "cycle"),
        ("n: 0..9\nk: 0..9/n", "0\n1", (2, 1), "divides by zero"),
        ("n: 1..1e18\nrepeat n { a[0]: 1..2 }", "1000000000000\n", (2, 1), "are empty"),
    ] {
        assert_error(parse(description).normalize(input.as_bytes()).err(), position, part, input);
    }
}

#[test]
fn graph_options_allow_what_they_do_not_forbid() {
    for (options, input) in [
        ("", "1 1\n1 2\n1 2\n"),
        ("loopless", "1 2\n1 2\n2 1\n"),
        ("simple directed", "1 2\n2 1\n1 3\n"),
        ("dag connected", "3 1\n3 2\n2 1\n"),
    ] {
        let format = parse(&format!("graph(3, 3) {options} {{ u, v }}"));
        assert_eq!(format.validate(input.as_bytes()), Ok(()), "{options}");
    }
}

#[test]
fn messages_stay_short_whatever_the_input() {
    let error = parse("n: 1..5").validate(&[0xff; 100_000]).unwrap_err().to_string();
    assert!(error.starts_with("line 1, column 1: expected an integer for n"), "{error}");
    assert!(error.chars().count() < 100, "{error}");
}

#[test]
fn a_long_run_of_empty_lines_is_read_as_empty_strings() {
    let input = format!("{}a\n", "\n".repeat(200_000));
    assert_eq!(parse("repeat 1..1e9 { s: string(0..1, \"a\") }").validate(input.as_bytes()), Ok(()));
}
