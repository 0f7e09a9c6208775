//! Rules that refer to earlier arrays.

use tribunal::format::{Format, MAX_LEVEL, Trial};

fn parse(description: &str) -> Format {
    Format::parse(description).unwrap_or_else(|error| panic!("{description}: {error}"))
}

#[test]
fn rules_read_elements_and_aggregates() {
    for (rule, valid, invalid) in [
        ("b[n as i]: 1..a[i]", "2 5 3", "2 5 4"),
        ("k: a[1]..a[n]", "3", "4"),
        ("k: 1..n where a[k] == 5", "2", "3"),
        ("k: a[a[1]]", "5", "2"),
        ("k: sum(a)", "10", "9"),
        ("k: min(a)..max(a) where k != min(n, 9)", "5", "1"),
        ("b[len(a) - min(a)]: 0", "0", "0 0"),
        ("s: string(max(a), \"x\")", "xxxxx", "xxx"),
        ("w[2][n]: 0..9\nk: w[2][1] * 100 + sum(w)", "1 2 3\n4 5 6\n421", "1 2 3\n4 5 6\n221"),
        ("repeat 2 {\nb[2]: 1..9\nk: max(b) + b[1]\n}", "9 9\n18\n1 2\n3", "9 9\n18\n1 2\n10"),
        ("b[2]: 0..9\nsum b <= sum(a)", "9 1", "9 2"),
    ] {
        let format = parse(&format!("n: 3..5\na[n]: 1..5\n{rule}"));
        assert_eq!(format.validate(format!("3\n2 5 3\n{valid}\n").as_bytes()), Ok(()), "{rule}");
        assert!(format.validate(format!("3\n2 5 3\n{invalid}\n").as_bytes()).is_err(), "{rule}");
        for index in (0..240).step_by(8) {
            assert_eq!(format.validate(&format.generate(1, index, MAX_LEVEL).unwrap()), Ok(()), "{rule}");
        }
    }
}

#[test]
fn looking_outside_an_array_breaks_the_rule() {
    for (description, input) in [
        ("a[2]: 1..9\nk: 0..9 where a[k] > 0", "1 1\n0\n"),
        ("a[2]: 1..9\nk: 0..9 where a[k] > 0", "1 1\n3\n"),
        ("w[2][2]: 1..9\nk: 1..w[1][3]", "1 1\n1 1\n1\n"),
        ("a[0..2]: 1..9\nk: 1..max(a)", "\n1\n"),
    ] {
        let error = parse(description).validate(input.as_bytes()).unwrap_err();
        assert!(error.message.contains("outside an array"), "{description}: {error}");
    }
}

#[test]
fn only_earlier_arrays_of_integers_can_be_read() {
    for (description, part) in [
        ("n: 1..5\nk: n[1]", "not an earlier array"),
        ("p[2]: 0.1..0.9\nk: sum(p)", "not an earlier array"),
        ("a[3 as i]: 1..a[i-1]", "unknown name a"),
        ("repeat 2 { a[2]: 1..9 }\nk: a[1]", "unknown name a"),
        ("a[2]: 1..9\nk: a[1][1]", "one index"),
        ("w[3 as i][i]: 1..9\nk: w[1][1]", "rows of one length"),
        ("a[2]: 1..9\nsum a[1] <= 9", "bare name"),
    ] {
        let error = Format::parse(description).unwrap_err();
        assert!(error.message.contains(part), "{description}: {error}");
    }
}

#[test]
fn shrinking_keeps_values_within_the_array_that_bounds_them() {
    let format = parse("n: 1..99\na[n]: 1..99\nb[n as i]: 1..a[i]\nk: sum(b)..sum(a)");
    let shrunk = format.shrink(b"4\n9 80 70 5\n3 8 60 5\n150\n", &mut |input| {
        assert_eq!(format.validate(input), Ok(()));
        let b = str::from_utf8(input).unwrap().lines().nth(2).unwrap();
        if b.split(' ').any(|value| value.parse::<i64>().unwrap() >= 42) { Trial::Fails } else { Trial::Passes }
    });
    assert_eq!(shrunk, b"1\n42\n42\n42\n");
}
