//! Evidence for hints holds only what was observed.

use tribunal::format::{Format, InputChange, NamedValue, Trial};

fn trial(has_failed: bool) -> Trial {
    if has_failed { Trial::Fails } else { Trial::Passes }
}

fn show(value: &NamedValue) -> String {
    let test = value.test.map_or(String::new(), |test| format!(" in test {test}"));
    format!("{}={}{test}", value.name, value.text)
}

fn nearest(description: &str, input: &str, fails: impl Fn(&str) -> Trial) -> Option<(String, String)> {
    let format = Format::parse(description).unwrap();
    let input = format.read(input.as_bytes()).unwrap();
    let found = input.nearest_passing(99, &mut |input| fails(str::from_utf8(input).unwrap()))?;
    let change = match &found.change {
        InputChange::Stepped { old, new } => format!("{} to {new}", show(old)),
        InputChange::Removed(values) => format!("without {}", Vec::from_iter(values.iter().map(show)).join(" ")),
    };
    Some((String::from_utf8(found.input).unwrap(), change))
}

fn irrelevant(description: &str, input: &str, fails: impl Fn(&str) -> Trial) -> Vec<String> {
    let format = Format::parse(description).unwrap();
    let input = format.read(input.as_bytes()).unwrap();
    let found = input.irrelevant_values(99, &mut |input| fails(str::from_utf8(input).unwrap()));
    found.iter().map(|found| format!("{}: {}", show(&found.value), found.tried.join(" "))).collect()
}

#[test]
fn the_nearest_passing_input_names_its_change() {
    let tests = "t: 1..9\nrepeat t {\nn: 1..9\na[n]: 0..9\n}";
    let queries = "q: 1..9\nrepeat q choose {\n\"pop\"\n\"push\", x: 0..9\n}";
    for (description, input, passing, change) in [
        ("n: 1..9\na[n]: 0..99", "2\n3 50\n", "2\n3 49\n", "a[2]=50 to 49"),
        ("n: 1..9\na[n]: 0..9\nb[n]: 0..9", "2\n3 5\n4 6\n", "1\n5\n6\n", "without a[1]=3 b[1]=4"),
        ("p: -1.00..1.00", "-0.50\n", "-0.51\n", "p=-0.50 to -0.51"),
        ("g: grid(2, 2, \".#\")", "..\n#.\n", "..\n..\n", "g[2][1]=# to ."),
        ("s: string(1..9, \"a-z\")", "abc\n", "ac\n", "without s[2]=b"),
        (tests, "2\n1\n0\n2\n0 4\n", "2\n1\n0\n2\n0 3\n", "a[2]=4 in test 2 to 3"),
        (tests, "1\n1\n4\n", "1\n1\n3\n", "a[1]=4 to 3"),
        (queries, "2\npop\npush 4\n", "2\npop\npush 5\n", "x[2]=4 to 5"),
    ] {
        let found = nearest(description, input, |input| trial(input != passing));
        assert_eq!(found, Some((passing.to_owned(), change.to_owned())));
    }
}

#[test]
fn a_change_that_moves_other_values_is_no_evidence() {
    assert_eq!(nearest("l: 1..9, r: l..9", "4 4", |input| trial(input != "5 5\n")), None);
    assert_eq!(irrelevant("l: 1..3, r: l..3", "1 1", |_| Trial::Fails), ["r=1: 2 3"]);
}

#[test]
fn a_rejected_input_is_no_evidence() {
    assert_eq!(nearest("a[2]: 0..9", "4 4", |_| Trial::Rejected), None);
    assert_eq!(irrelevant("a[2]: 0..9", "0 0", |_| Trial::Rejected), [""; 0]);
}

#[test]
fn a_value_is_irrelevant_only_if_every_other_one_tried_fails() {
    let fails = |input: &str| {
        let numbers = Vec::from_iter(input.split_whitespace().map(|token| token.parse::<i64>().unwrap()));
        trial(numbers[1] < 100 && numbers[3] % 2 == 0)
    };
    assert_eq!(irrelevant("n: 1..9\na[n]: 0..100", "3\n0 0 0", fails), ["a[2]=0: 1 25 50 100"]);
}

#[test]
fn a_value_that_shrinking_left_above_its_simplest_costs_no_trial() {
    assert_eq!(irrelevant("a: 1..9, b: -9..9", "2 -9", |input| panic!("{input} was tried")), [""; 0]);
}

#[test]
fn trials_end_at_their_limit_or_at_stop() {
    let format = Format::parse("a[9]: 0..99").unwrap();
    let input = format.read(b"0 0 0 0 0 0 0 0 0").unwrap();
    for (answer, expected_trials, expected_values) in [(Trial::Fails, 14, 1), (Trial::Stop, 2, 0)] {
        let mut trials = 0;
        let mut fails = |_: &[u8]| {
            trials += 1;
            answer
        };
        assert_eq!(input.nearest_passing(7, &mut fails), None);
        assert_eq!(input.irrelevant_values(7, &mut fails).len(), expected_values);
        assert_eq!(trials, expected_trials);
    }
}
