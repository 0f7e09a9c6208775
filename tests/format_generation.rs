//! Generated inputs, and the properties that hold for every description in `tests/formats`.

use std::collections::HashSet;
use std::fs;

use tribunal::format::{Clues, Format, FormatError, MAX_LEVEL, SourceFamily, Trial, Vocabulary};

/// Descriptions where many draws lead nowhere, or that use the language's corners.
const AWKWARD: [&str; 12] = [
    "n: 1..50, m: 1..n*(n-1)/2\ngraph(n, m) simple { u, v }",
    "t: 1..99\nrepeat t {\nn: 1..99, q: 1..99\nrepeat q { l: 1..n, r: l+1..n }\n}",
    "n: 1..1e4\na[n]: 1..10 distinct",
    "n: 1..99 where n >= 60\na[n]: -1..1 where a != 0",
    "t: 1..99\nrepeat t {\nn: 1..99, m: 1..99\ng: grid(n, m, \"+-*/\") contains \"*\"\n}\nsum n*m <= 500",
    "repeat 1..50 { a: 0..1, b: 0..1 }\n\"0 0\"",
    "k: 0..5, a[k]: 1..3, s: string(0..3, \"ab\")\nl: 0..len(s)",
    "words[1..9]: string(1..3, \"a-c\") distinct",
    "n: 1..1e9, m: 0..20\ngraph(n, m) dag from 0 { u, v }",
    "n: 1..30\nrepeat n sorted { x: -1.5..1.5 }\na[n]: 0..100\nsum a <= 150",
    "n: 1..9\na[n]: -2^63..2^63-1 distinct",
    "n: 1..9, m: n-1..n*(n-1)\ngraph(n, m) simple directed connected { w: 1..2, u, v }",
];

fn greatest(format: &Format, seed: u64, index: u64) -> Result<Vec<u8>, FormatError> {
    format.generate_planned(&format.plan_at(seed, index, MAX_LEVEL), &Vocabulary::default())
}

fn descriptions() -> Vec<(String, Format)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap();
    let files = folder.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let texts = files.chain(AWKWARD.map(String::from));
    texts.map(|text| (text.clone(), parse(&text))).collect()
}

fn parse(description: &str) -> Format {
    Format::parse(description).unwrap_or_else(|error| panic!("{description}: {error}"))
}

fn text(format: &Format, index: u64, ceiling: u32) -> String {
    String::from_utf8(format.generate(7, index, ceiling).unwrap()).unwrap()
}

fn numbers(text: &str) -> Vec<i64> {
    text.split_whitespace().map(|token| token.parse().unwrap()).collect()
}

#[test]
fn generated_inputs_validate_and_survive_retyping() {
    for (description, format) in descriptions() {
        for index in (0..500).step_by(5) {
            let input = format.generate(1, index, 8).unwrap_or_else(|error| panic!("{description}{error}"));
            let input = String::from_utf8(input).unwrap();
            assert_eq!(format.validate(input.as_bytes()), Ok(()), "{description}\n{input}");
            let retyped = input.replace(' ', " \t").replace('\n', " \r\n");
            assert_eq!(format.normalize(retyped.trim_end().as_bytes()), Ok(input.into()), "{description}");
        }
    }
}

#[test]
fn crossed_hostile_and_listed_inputs_validate() {
    let vocabulary = Vocabulary::new([i64::MIN, -3, 0, 7, i64::MAX], ["ab", "#.", "é"].map(String::from));
    for (description, mut format) in descriptions() {
        // Most descriptions have only some of these names.
        let narrowed = ["n", "m", "q", "t", "h", "w", "s"].map(|name| format.narrow(&format!("{name}=0..64")).is_ok());
        let is_small = greatest(&format, 1, 0).unwrap().len() < 5000;
        for index in 0..if is_small { 40 } else { 1 } {
            let family = [SourceFamily::Cpp, SourceFamily::Python][index as usize % 2];
            let inputs = [
                format.hostile(1, index, Clues { family, ..Clues::default() }),
                greatest(&format, 1, index),
                format.generate_planned(&format.plan_at(1, index, 4), &vocabulary),
            ];
            for input in inputs {
                let input = input.unwrap_or_else(|error| panic!("{description}{narrowed:?}{error}"));
                assert_eq!(format.validate(&input), Ok(()), "{description}\n{index}");
            }
        }
        if let Some(space) = format.space(1 << 40) {
            let mut inputs = (0..space.slots().min(50)).filter_map(|slot| space.input(slot));
            assert!(inputs.all(|input| format.validate(&input).is_ok()), "{description}");
        }
    }
}

#[test]
fn shrinking_tries_only_new_valid_inputs_and_keeps_the_last_failure() {
    for (description, format) in descriptions() {
        for index in [60, 90, 120] {
            let mut failing = format.generate(2, index, 6).unwrap();
            let mut tried = HashSet::from([failing.clone()]);
            let shrunk = format.shrink(&failing.clone(), &mut |input| {
                assert_eq!(format.validate(input), Ok(()), "{description}");
                assert!(tried.insert(input.to_vec()), "{description}");
                if input.iter().map(|&byte| u32::from(byte)).sum::<u32>() % 3 > 0 {
                    return Trial::Passes;
                }
                failing = input.to_vec();
                Trial::Fails
            });
            assert_eq!(shrunk, failing, "{description}");
        }
    }
}

#[test]
fn the_sequence_of_inputs_is_pinned() {
    let format = parse("n: 2..9\na[n]: -1e9..1e9\ns: string(n, \"a-z\")\ntree(n) { u, v }");
    assert_eq!(
        [0, 50, 1000].map(|index| text(&format, index, 3)),
        ["2\n-1 1\nqa\n1 2\n", "5\n21 12 1 -13 -21\naaaaa\n4 2\n1 4\n2 3\n3 5\n", "2\n19 16\ngt\n1 2\n"]
    );
    assert_ne!(format.generate(7, 50, 3), format.generate(8, 50, 3));
}

#[test]
fn a_sum_is_reached_by_one_huge_test_and_by_many_tiny_ones() {
    let format = parse("t: 1..1000\nrepeat t {\nn: 1..20000\ns: string(n, \"ab\")\n}\nsum n <= 20000");
    let shapes: HashSet<(usize, usize)> = (0..12)
        .map(|index| {
            let input = String::from_utf8(greatest(&format, 7, index).unwrap()).unwrap();
            let lengths: Vec<_> = input.lines().skip(2).step_by(2).map(str::len).collect();
            (lengths.len(), lengths.iter().sum())
        })
        .collect();
    assert!(shapes.contains(&(1, 20000)) && shapes.contains(&(1000, 20000)), "{shapes:?}");
}

#[test]
fn arrays_take_extreme_repeated_and_ordered_values() {
    let format = parse("a[30]: -1e9..1e9");
    let arrays: Vec<_> = (200..800).map(|index| numbers(&text(&format, index, MAX_LEVEL))).collect();
    let kinds = |array: &Vec<i64>| HashSet::<&i64>::from_iter(array).len();
    assert!(arrays.contains(&vec![1_000_000_000; 30]));
    assert!(arrays.contains(&vec![-1_000_000_000; 30]));
    assert!(arrays.iter().any(|array| kinds(array) == 2));
    assert!(arrays.iter().any(|array| kinds(array) == 30 && array.is_sorted()));
    assert!(arrays.iter().any(|array| kinds(array) == 30 && !array.is_sorted()));
}

#[test]
fn grids_take_every_density() {
    let format = parse("g: grid(5, 5, \"YS\")");
    let densities: HashSet<_> = (0..500).map(|index| text(&format, index, MAX_LEVEL).matches('S').count()).collect();
    assert_eq!(densities.len(), 26);
}

#[test]
fn trees_include_paths_stars_and_shapes_between() {
    let format = parse("tree(30) { u, v }");
    let highest_degree = |index| {
        let ends = numbers(&text(&format, index, MAX_LEVEL));
        (1..=30).map(|vertex| ends.iter().filter(|&&end| end == vertex).count()).max().unwrap()
    };
    let degrees: HashSet<_> = (0..100).map(highest_degree).collect();
    assert!(degrees.contains(&2) && degrees.contains(&29) && degrees.len() > 8, "{degrees:?}");
}

#[test]
fn rules_that_cannot_be_met_are_errors_with_a_position() {
    for (description, line, part) in [
        ("n: 1..9\nk: n+1..n", 2, "no possible value"),
        ("n: 5..9\na[n]: 1..4 distinct", 2, "distinct values"),
        ("n: 2..9\ngraph(n, n*n) simple { u, v }", 2, "no such graph"),
        ("repeat 5 distinct { a: 1..2, b: 1..2 }", 1, "too few distinct"),
        ("t: 5..9\nrepeat t { n: 3..9 }\nsum n <= 10", 2, "past 10"),
        ("repeat 2 { repeat 2 { repeat 2 {\na: 1..9 where a > 9\n} } }", 2, "condition"),
        ("n: 2..1e5\ngraph(n, 1e7) simple dag { u, v }", 2, "cannot generate"),
        ("n: 1..9\na[1e12]: 1..9", 2, "64 MiB"),
        ("g: grid(1e5, 1e4, \"ab\")", 1, "64 MiB"),
    ] {
        let error = parse(description).generate(1, 0, MAX_LEVEL).unwrap_err();
        assert!(error.line == line && error.message.contains(part), "{description}: {error}");
    }
}

#[test]
fn a_rule_that_only_large_inputs_break_gives_smaller_ones() {
    let line = "x".repeat(2000);
    let format = parse(&format!("n: 1..1e4\nrepeat n {{ \"{line}\" }}\na[n]: 1..50 distinct"));
    assert_eq!(format.validate(&greatest(&format, 1, 0).unwrap()), Ok(()));
}

#[test]
fn narrowing_restricts_generation_but_not_validation() {
    let mut format = parse("n: 1..1e5, k: 1..n\na[n]: -1e9..1e9\ns: string(1..99, \"1\")");
    for spec in ["n=4..8", " k = 4 ", "a=-1e3..-5", "s=2"] {
        format.narrow(spec).unwrap();
    }
    let mut sizes = HashSet::new();
    for index in 0..300 {
        let values = numbers(&text(&format, index, MAX_LEVEL));
        let [n, 4, ref array @ .., 11] = values[..] else { panic!("{values:?}") };
        assert!(array.iter().all(|value| (-1000..=-5).contains(value)));
        sizes.insert(n);
    }
    assert_eq!(sizes, (4..=8).collect());
    assert_eq!(format.validate(b"1 1\n7\n1\n"), Ok(()));
    assert_eq!(format.shrink(b"5 4\n-9 -9 -9 -9 -9\n11\n", &mut |_| Trial::Fails), b"4 4\n-5 -5 -5 -5\n11\n");
    for (spec, part) in [
        ("m=1..2", "no number"),
        ("n=8..1", "leaves no value"),
        ("n=9", "lies in 4..8"),
        ("n=1.5", "decimals"),
        ("n", "such as n=1..8"),
        ("n=1..k", "such as n=1..8"),
    ] {
        let error = format.narrow(spec).unwrap_err().to_string();
        assert!(error.contains(part), "{spec}: {error}");
    }
}
