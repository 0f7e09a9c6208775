//! Mutants, single tests and the inputs tried for evidence are all valid.

use std::fs;

use tribunal::format::{Format, MultiTest, Trial, ValueCap};

/// Whether one of the first few mutants of `input` is `wanted`.
fn reaches(description: &str, input: &str, wanted: &str) -> bool {
    let format = Format::parse(description).unwrap();
    let input = format.read(input.as_bytes()).unwrap();
    (0..600).filter_map(|seed| input.mutate(seed)).any(|mutant| mutant.bytes() == wanted.as_bytes())
}

#[test]
fn runs_are_sorted_reversed_and_made_constant_or_periodic() {
    for wanted in ["1 2 5 7 9\n", "9 7 5 2 1\n", "7 1 9 2 5\n", "99 99 99 99 99\n", "5 2 5 2 5\n", "5 2 9 0 7\n"] {
        assert!(reaches("a[5]: 0..99", "5 2 9 1 7", wanted), "{wanted}");
    }
}

#[test]
fn rows_and_columns_are_exchanged() {
    for wanted in ["7 8 9\n4 5 6\n1 2 3\n", "1 3 2\n4 6 5\n7 9 8\n"] {
        assert!(reaches("a[3][3]: 1..9", "1 2 3\n4 5 6\n7 8 9", wanted), "{wanted}");
    }
}

#[test]
fn a_pattern_grows_to_the_greatest_size() {
    for (description, input, wanted) in [
        ("s: string(1..11, \"a-z\")", "abc", "abcabcabcab\n"),
        ("n: 1..4\na[2*n]: 1..9", "1\n3 8", "4\n3 8 3 8 3 8 3 8\n"),
        ("n: 1..7\np[n]: 1..n distinct", "2\n2 1", "7\n2 1 4 3 6 5 7\n"),
        ("n: 1..6\na[n]: 1..99 distinct sorted", "2\n3 5", "6\n3 5 6 8 9 11\n"),
        ("n: 1..7\np[n-1 as i]: 1..i", "3\n1 2", "7\n1 2 3 4 5 6\n"),
        ("n: 1..6\ntree(n) { u, v }", "3\n1 2\n2 3", "5\n1 2\n2 3\n3 4\n4 5\n"),
        ("n: 1..5, m: 1..99\ngraph(n, m) simple { u, v }", "3 2\n1 3\n2 3", "5 4\n1 3\n2 3\n3 5\n4 5\n"),
        ("t: 1..99\nrepeat t { n: 1..9, a[n]: 1..9 }\nsum n <= 7", "1\n2 4 5", "3\n2 4 5\n2 4 5\n2 4 5\n"),
    ] {
        assert!(reaches(description, input, wanted), "{description}");
    }
}

#[test]
fn only_a_repeat_of_self_contained_rounds_is_multi_test() {
    use MultiTest::*;
    for (description, expected) in [
        ("t: 1..9\nrepeat t {\nn: 1..9\na[n]: 1..n\n}\nsum n <= 20", Some(Plainly)),
        ("repeat 1..9 { n: 1..9, a[n]: 1..9 }", Some(Plainly)),
        ("repeat 1..9 {\nw: 1..9, h: 1..9\ng: grid(h, w, \"01\")\n}\n\"0 0\"", Some(Plainly)),
        ("t: 1..9\nrepeat t { g: grid(3, 3, \"xo\") }", Some(Plainly)),
        ("n: 1..9\nrepeat n { x: 1..9, y: 1..x }", Some(Possibly)),
        ("n: 1..9\nrepeat n { point[3]: 1..9 }", Some(Possibly)),
        ("n: 1..9\nrepeat n { s: string(1..9, \"ab\") }", Some(Possibly)),
        ("n: 1..9\nrepeat n { x: 1..n }", None),
        ("n: 1..9, k: 1..9\nrepeat n { x: 1..9 }", None),
        ("n: 1..9\nrepeat n { x: 1..9 }\nk: 1..9", None),
        ("n: 1..9\nrepeat n as i { row[i]: 1..9 }", None),
        ("n: 1..9\nrepeat n distinct { x: 1..9 }", None),
        ("n: 1..9\nlet used = 0\nrepeat n { x: 1..9 - used }", None),
        ("n: 2..9\nrepeat n { x: 1..9 }", None),
        ("q: 1..9\nrepeat q choose {\n\"pop\"\n\"push\", x: 0..9\n}", None),
        ("n: 1..9\ng: grid(n, 3, \"01\")", None),
        ("n: 1..9\na[n]: 1..9", None),
    ] {
        assert_eq!(Format::parse(description).unwrap().multi_test(), expected, "{description}");
    }
}

#[test]
fn each_test_can_stand_alone() {
    for (description, input, second) in [
        ("t: 1..9\nrepeat t { n: 1..9, a[n]: 1..9 }", "3\n1 4\n2 5 6\n1 7", "1\n2 5 6\n"),
        ("repeat 1..9 { a: 1..9 }", "4\n5\n6", "5\n"),
        ("repeat 1..9 { a: 1..9 }\n\"0\"", "4\n5\n6\n0", "5\n0\n"),
    ] {
        let format = Format::parse(description).unwrap();
        let input = format.read(input.as_bytes()).unwrap();
        assert_eq!(input.test_count(), Some(3));
        assert_eq!(input.only_test(1).unwrap().bytes(), second.as_bytes());
        assert!(input.only_test(3).is_none());
    }
}

#[test]
fn all_that_comes_from_a_contest_input_is_valid() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap() {
        let format = Format::parse(&fs::read_to_string(entry.unwrap().path()).unwrap()).unwrap();
        let bytes = format.generate(1, 60, 4).unwrap();
        let input = format.read(&bytes).unwrap();
        let assert_valid = |input: &[u8]| assert_eq!(format.validate(input), Ok(()), "{format}");

        let mutants = Vec::from_iter((0..4).filter_map(|seed| Some((seed, input.mutate(seed)?))));
        assert!(!mutants.is_empty(), "{format}");
        for (seed, mutant) in mutants {
            assert_valid(mutant.bytes());
            assert!(mutant.bytes() != bytes && input.mutate(seed).unwrap().bytes() == mutant.bytes(), "{format}");
        }
        for index in 0..input.test_count().unwrap_or(0).min(3) {
            let alone = input.only_test(index).unwrap();
            assert_valid(alone.bytes());
            assert_eq!(alone.test_count(), Some(1), "{format}");
        }
        let mut fails = |input: &[u8]| {
            assert_valid(input);
            Trial::Fails
        };
        assert_eq!(input.nearest_passing(20, &mut fails), None);
        input.irrelevant_values(20, &mut fails);
    }
}

#[test]
fn a_mutation_may_move_a_whole_row_and_keep_its_differences() {
    let format = Format::parse("a[4]: 1..1e9").unwrap();
    let row = format.read(b"50 700 31 9000\n").unwrap();
    assert!(
        (0..2000)
            .filter_map(|seed| row.mutate_nearby(seed, ValueCap::NONE))
            .any(|moved| moved.bytes() == b"51 701 32 9001\n")
    );
}

#[test]
fn a_target_is_made_of_the_values_that_come_after_it() {
    let format = Format::parse("n: 1..9, k: 1..1e18\na[n]: 1..1e9").unwrap();
    let input = format.read(b"3 5\n700001 90 800003\n").unwrap();
    let targets = Vec::from_iter((0..2000).filter_map(|seed| input.with_target(seed, ValueCap::NONE)));
    for wanted in [700_001i64 * 800_003, 700_001 + 90, 800_003 - 90] {
        let text = format!("3 {wanted}\n700001 90 800003\n");
        assert!(targets.iter().any(|target| target.bytes() == text.as_bytes()), "{wanted}");
    }
}

#[test]
fn a_mutation_leaps_past_no_cap() {
    let format = Format::parse("k: 1..1e18, a: 1..1e9").unwrap();
    let (input, cap) = (format.read(b"3 3\n").unwrap(), ValueCap { level: 2, fields: format.fields_beyond(2)[0] });
    let mutants = Vec::from_iter((0..300).filter_map(|seed| input.mutate_nearby(seed, cap)));
    let greatest = |nth| mutants.iter().filter_map(|mutant| mutant.value(mutant.places().nth(nth)?)).max().unwrap();
    assert!(greatest(0) < 100 && greatest(1) == 1_000_000_000);
}
