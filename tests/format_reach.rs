//! The corners that generated inputs reach, the attacks in hostile ones, and the listing of all inputs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashSet};

use tribunal::format::{Clues, Format, MAX_LEVEL, SourceFamily, Vocabulary};

fn parse(description: &str) -> Format {
    Format::parse(description).unwrap_or_else(|error| panic!("{description}: {error}"))
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

fn numbers(text: &str) -> Vec<i64> {
    text.split_whitespace().map_while(|token| token.parse().ok()).collect()
}

fn seeded(description: &str, count: u64) -> Vec<String> {
    let format = parse(description);
    (0..count).map(|index| text(format.generate(3, index, MAX_LEVEL).unwrap())).collect()
}

fn at_level(format: &Format, seed: u64, index: u64, level: u32) -> Vec<u8> {
    format.generate_planned(&format.plan_at(seed, index, level), &Vocabulary::default()).unwrap()
}

fn greatest(description: &str, count: u64) -> Vec<String> {
    let format = parse(description);
    (0..count).map(|index| text(at_level(&format, 3, index, MAX_LEVEL))).collect()
}

fn hostile(description: &str, count: u64, clues: Clues) -> Vec<String> {
    let format = parse(description);
    (0..count).map(|index| text(format.hostile(3, index, clues).unwrap())).collect()
}

#[test]
fn the_first_inputs_of_any_seed_span_the_sizes() {
    let format = parse("n: 1..3e4\ns: string(n, \"ab\")");
    for seed in 0..5 {
        let sizes = Vec::from_iter((0..20).map(|index| numbers(&text(format.generate(seed, index, 20).unwrap()))[0]));
        assert_eq!((sizes[0], sizes[4]), (1, 30_000));
        assert!(sizes.iter().filter(|&&size| size <= 12).count() >= 9, "{sizes:?}");
        assert!(sizes.iter().any(|size| (30..10_000).contains(size)), "{sizes:?}");
    }
}

#[test]
fn large_inputs_recur_but_are_rare() {
    let format = parse("n: 1..2e5\na[n]: 1..9");
    let levels = Vec::from_iter((20..5020).map(|index| format.plan(7, index).size_level));
    assert_eq!(levels.iter().filter(|&&level| level == MAX_LEVEL).count(), 20);
    assert!(levels.iter().filter(|&&level| level <= 5).count() > 3900);
}

#[test]
fn a_number_that_is_no_length_is_mostly_small_and_obeys_the_ceiling() {
    let format = parse("n: 1..2e5, steps: 1..1e18\na[n]: 0..9");
    let steps = |plan| numbers(&text(format.generate_planned(&plan, &Vocabulary::default()).unwrap()))[1];
    let plans = Vec::from_iter((0..400).map(|index| format.plan_at(1, index, 3)));
    assert!(plans.iter().filter(|&&plan| steps(plan) < 1_000_000).count() > 220);
    assert!(plans.iter().filter(|&&plan| steps(plan) > 1 << 40).count() > 40);
    assert!(plans.iter().all(|plan| steps(plan.capped(3)) < 50));
}

#[test]
fn a_greatest_value_meets_each_constant_grid_of_the_greatest_area() {
    let inputs = greatest("r: 1..3000, c: 1..3000/r, k: 1..max(r, c)\ng: grid(r, c, \"abc\")", 40);
    for letter in ['a', 'c'] {
        assert!(inputs.iter().any(|input| numbers(input)[2] == 3000 && input.matches(letter).count() == 3000));
    }
}

#[test]
fn sizes_cross_their_extremes_early() {
    let sizes =
        |description| BTreeSet::from_iter(greatest(description, 6).iter().map(|text| numbers(text)[..2].to_vec()));
    let grids = sizes("n: 1..70, m: 1..300\ng: grid(n, m, \".#\")");
    assert!([[1, 300], [70, 1], [70, 300]].iter().all(|size| grids.contains(&size[..])), "{grids:?}");
    let graphs = sizes("n: 1..500, m: 0..900\ngraph(n, m) { u, v }");
    assert!([[500, 0], [500, 499], [500, 900]].iter().all(|size| graphs.contains(&size[..])), "{graphs:?}");
}

#[test]
fn numbers_include_round_ones_and_related_ones() {
    let lone = HashSet::<i64>::from_iter(seeded("x: 1..1e12", 20_000).iter().map(|input| numbers(input)[0]));
    for wanted in [99_999_999, 100_000_000, 100_000_001, 1 << 31, (1 << 32) - 1] {
        assert!(lone.contains(&wanted), "{wanted}");
    }
    let mut triples = seeded("a: 1..1e9, b: 1..1e9, c: 1..1e9", 3000).into_iter().map(|input| numbers(&input));
    assert!(triples.any(|abc| abc[0].min(abc[1]) > 1_000_000 && abc[0] != abc[1] && abc[0] + abc[1] == abc[2]));
}

#[test]
fn strings_include_long_palindromes() {
    assert!(seeded("s: string(1..90, \"a-z\")", 2000).iter().map(|input| input.trim()).any(|word| {
        word.len() >= 40 && word.bytes().eq(word.bytes().rev()) && HashSet::<u8>::from_iter(word.bytes()).len() > 6
    }));
}

#[test]
fn a_vocabulary_shows_in_values_sizes_and_strings() {
    let format = parse("x: 1..1e9, n: 1..120\ns: string(n, \"a-z\")");
    let vocabulary = Vocabulary::new([73_519, 83], ["dreamer".to_owned()]);
    let generate = |index| text(format.generate_planned(&format.plan_at(1, index, 19), &vocabulary).unwrap());
    let inputs = Vec::from_iter((0..3000).map(generate));
    assert!(inputs.iter().any(|input| input.starts_with("73519 ")));
    assert!(inputs.iter().any(|input| numbers(input)[0] > 73_519 && numbers(input)[0] % 73_519 == 0));
    assert!(inputs.iter().any(|input| input.contains("dreamerdreamer")));
    let with_size = |size| inputs.iter().filter(|input| numbers(input)[1] == size).count();
    assert!(with_size(83) > with_size(87));
}

#[test]
fn keys_of_one_bucket_fill_arrays_columns_and_queries() {
    let clues = Clues { family: SourceFamily::Cpp, hash_table: true, ..Clues::default() };
    for body in ["a[n]: 1..1e9", "repeat n { x: 1..1e9 }", "repeat n choose {\n\"0\", x: 1..1e9\n\"1\", y: 1..1e9\n}"] {
        let values = numbers(&hostile(&format!("n: 1..24000\n{body}"), 1, clues)[0]);
        let keys = HashSet::<&i64>::from_iter(values[1..].iter().filter(|&&value| value > 1));
        assert!(keys.iter().all(|&key| key % 20753 == 0) && (10274..20753).contains(&keys.len()), "{body}");
    }
}

#[test]
fn a_hub_makes_dijkstra_revisit_stale_entries() {
    let clues = Clues { shortest_path: true, ..Clues::default() };
    let description = "n: 2..1000, m: n-1..1000\ngraph(n, m) simple connected { u, v, w: 1..1e9 }";
    let values = numbers(&hostile(description, 1, clues)[0]);
    let mut out = vec![Vec::new(); 1001];
    values[2..].chunks(3).for_each(|edge| out[edge[0] as usize].push((edge[1] as usize, edge[2])));
    let (mut best, mut queue, mut scanned) = (vec![i64::MAX; 1001], BinaryHeap::from([Reverse((0, 1))]), 0);
    while let Some(Reverse((distance, from))) = queue.pop() {
        scanned += out[from].len();
        for &(to, weight) in &out[from] {
            if distance + weight < best[to] {
                best[to] = distance + weight;
                queue.push(Reverse((best[to], to)));
            }
        }
    }
    assert!(scanned > 50_000, "{scanned}");
}

#[test]
fn a_string_collides_under_a_polynomial_hash() {
    let input = &hostile("s: string(1..4096, \"a-z\")", 1, Clues { string_hash: true, ..Clues::default() })[0];
    let hash = |part: &str| part.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
    let (left, right) = input.trim().split_at(2048);
    assert!(left != right && hash(left) == hash(right));
}

#[test]
fn queries_are_widest_and_chain_both_ways() {
    let inputs = hostile("n: 1..4, q: 1..3\nrepeat q { a: 1..n, b: 1..n }", 4, Clues::default());
    let queries = ["1 4\n1 4\n1 4", "1 2\n1 3\n1 4", "4 3\n4 2\n4 1", "2 1\n3 1\n4 1"];
    assert_eq!(inputs, queries.map(|queries| format!("4 3\n{queries}\n")));
}

#[test]
fn early_hostile_inputs_differ_and_include_the_most_tests() {
    for description in ["n: 1..300\na[n]: 1..1e9", "n: 1..300\ntree(n) { u, v }", "s: string(1..300, \"a-z\")"] {
        assert_eq!(HashSet::<String>::from_iter(hostile(description, 10, Clues::default())).len(), 10);
    }
    let tests = hostile("t: 1..500\nrepeat t {\nn: 1..500\na[n]: 1..9\n}\nsum n <= 500", 3, Clues::default());
    assert!(tests[0].starts_with("1\n500\n") && tests[2].starts_with("500\n1\n"));
}

/// Every text of at most `length` of the `pieces` that the description accepts.
fn accepted_texts(format: &Format, pieces: &[&str], length: usize) -> BTreeSet<Vec<u8>> {
    let (mut texts, mut accepted) = (vec![String::new()], BTreeSet::new());
    for _ in 0..length {
        texts = texts.iter().flat_map(|text| pieces.iter().map(move |piece| format!("{text}{piece}"))).collect();
        let inputs = texts.iter().map(|text| text.clone().into_bytes());
        accepted.extend(inputs.filter(|input| format.validate(input).is_ok()));
    }
    accepted
}

#[test]
fn a_space_lists_exactly_the_valid_inputs() {
    let digits = ["1 ", "2 ", "3 ", "1\n", "2\n", "3\n"];
    let letters = ["a", "b", "S", "\n"];
    for (description, pieces, length) in [
        ("n: 1..3, k: 1..n\nl: k..3, r: l..3 where r != 2", &digits[..], 4),
        ("n: 1..3\na[n]: 1..3 distinct", &digits, 4),
        ("n: 1..3\na[n]: 1..3 sorted\nx: 1..max(a)", &digits, 5),
        ("n: 2..3\ntree(n) { u, v }", &digits, 5),
        ("m: 1..2\ngraph(3, m) simple dag { u, v }", &digits, 5),
        ("t: 1..2\nrepeat t {\nn: 1..2\na[n]: 1..2\n}\nsum n <= 2", &digits, 5),
        ("repeat 1..2 choose {\n\"1\", x: 1..3\n\"2\"\n}", &digits, 4),
        ("g: grid(2, 2, \"ab\") once \"S\"", &letters, 6),
        ("s: string(0..4, \"ab\") contains \"b\"", &letters, 5),
    ] {
        let format = parse(description);
        let space = format.space(10_000).unwrap();
        let mut listed = Vec::from_iter((0..=space.slots()).filter_map(|slot| space.input(slot)));
        listed.sort();
        assert!(!listed.is_empty(), "{description}");
        assert_eq!(listed, Vec::from_iter(accepted_texts(&format, pieces, length)), "{description}");
    }
}

#[test]
fn a_space_is_counted_without_being_listed() {
    let slots = |description| parse(description).space(50_000_000).map(|space| space.slots());
    assert_eq!(slots("g: grid(5, 5, \"ab\")"), Some(1 << 25));
    assert_eq!(slots("n: 1..1e7"), Some(10_000_000));
    assert_eq!(slots("p[10]: 1..10 distinct"), Some(3_628_800));
    assert_eq!([slots("n: 1..1e9"), slots("n: 1..1e9\na[n]: 0..0"), slots("x: -2^63..2^63-1")], [None; 3]);

    let mut format = parse("n: 1..2e5\na[n]: 1..1e9");
    format.narrow("n=1..2").and_then(|()| format.narrow("a=8..9")).unwrap();
    let space = format.space(6).unwrap();
    let inputs = Vec::from_iter((0..6).filter_map(|slot| space.input(slot)).map(text));
    assert_eq!(inputs, ["1\n8\n", "1\n9\n", "2\n8 8\n", "2\n9 8\n", "2\n8 9\n", "2\n9 9\n"]);
}

#[test]
fn a_list_nearly_repeats_an_earlier_one() {
    let format = parse("s: string(12..20, \"a-z\")\nt: string(8..30, \"a-z\")");
    let pairs = Vec::from_iter((0..2000).filter_map(|index| {
        let input = text(at_level(&format, 1, index, 19));
        let (s, t) = input.trim().split_once('\n')?;
        (HashSet::<u8>::from_iter(s.bytes()).len() > 9).then(|| (s.to_owned(), t.to_owned()))
    }));
    let sorted = |word: &str| BinaryHeap::from_iter(word.bytes()).into_sorted_vec();
    let differences = |s: &str, t: &str| s.bytes().zip(t.bytes()).filter(|(a, b)| a != b).count();
    assert!(pairs.iter().any(|(s, t)| s == t));
    assert!(pairs.iter().any(|(s, t)| s.len() == t.len() && differences(s, t) == 1));
    assert!(pairs.iter().any(|(s, t)| s.contains(t) && !s.starts_with(t)));
    assert!(pairs.iter().any(|(s, t)| sorted(s) == sorted(t) && differences(s, t) > 5));
}

#[test]
fn numbers_include_smooth_ones_and_ones_of_few_digits() {
    let lone = Vec::from_iter(greatest("x: 1..1e18", 10_000).iter().map(|input| numbers(input)[0]));
    let large = || lone.iter().filter(|&&number| number > 1 << 40);
    let without = |number: i64, prime: i64| (0..60).fold(number, |n, _| if n % prime == 0 { n / prime } else { n });
    assert!(large().any(|&number| number % 30 == 0 && [2, 3, 5].into_iter().fold(number, without) == 1));
    assert!(large().any(|number| BTreeSet::from_iter(number.to_string().bytes()) == BTreeSet::from(*b"79")));
}

#[test]
fn a_lone_number_is_attacked_with_a_large_prime_and_a_prime_square() {
    let inputs = hostile("x: 2..1e12", 4, Clues::default());
    for wanted in [999_999_999_989, 999_983i64.pow(2)] {
        assert!(inputs.contains(&format!("{wanted}\n")), "{inputs:?}");
    }
}

#[test]
fn some_long_lists_of_queries_keep_to_one_kind() {
    let inputs = seeded("repeat 500 choose {\n\"add\", x: 1..9\n\"remove\", y: 1..9\n}", 100);
    assert!(inputs.iter().any(|input| !input.contains("remove")));
}

#[test]
fn strings_include_runs_of_one_class_of_characters() {
    let is_title = |word: &str| {
        let rest = HashSet::<u8>::from_iter(word.bytes().skip(1));
        word.starts_with(char::is_uppercase) && rest.len() > 9 && rest.iter().all(u8::is_ascii_lowercase)
    };
    assert!(seeded("s: string(20, \"a-zA-Z0-9\")", 500).iter().any(|input| is_title(input.trim())));
}

#[test]
fn a_condition_that_only_tiny_values_meet_is_no_dead_end() {
    for input in seeded("x: 1..1e9, y: 1..1e9\nz: 1..1e9\nwhere x*x + y*y == z*z + 1", 60) {
        let [x, y, z] = numbers(&input)[..] else { panic!("{input}") };
        assert_eq!(x * x + y * y, z * z + 1);
    }
}

#[test]
fn the_least_and_greatest_in_an_arrays_own_condition_are_of_the_whole() {
    for (condition, valid, invalid) in [
        ("min(a) != max(a)", "2 2 3", "2 2 2"),
        ("max(a) == 70", "1 70 5", "1 69 5"),
        ("max(a) - min(a) <= 4", "9 5 7", "9 4 7"),
    ] {
        let description = format!("n: 2..500\na[n]: 1..1e9 where {condition}");
        let format = parse(&description);
        assert_eq!(format.validate(format!("3\n{valid}\n").as_bytes()), Ok(()));
        assert!(format.validate(format!("3\n{invalid}\n").as_bytes()).is_err());
        for input in greatest(&description, 3) {
            assert!(input.starts_with("500\n") && format.validate(input.as_bytes()).is_ok(), "{condition}");
        }
    }
    assert!(Format::parse("a[5]: 1..9 where a < max(a)").unwrap_err().message.contains("all of a"));
}

#[test]
fn a_range_around_zero_is_all_zeros_at_the_greatest_size() {
    let zeros = format!("300 0\n{}\n", ["0"; 300].join(" "));
    assert!(greatest("n: 1..300, k: -1e9..1e9\na[n]: -1e9..1e9", 6).contains(&zeros));
}

#[test]
fn decimals_include_halves() {
    assert!(seeded("x: 0.000..99.999", 1000).iter().filter(|input| input.ends_with(".500\n")).count() > 10);
}

#[test]
fn the_extremes_of_the_values_are_crossed_below_the_greatest_size_too() {
    let format = Format::parse("n: 1..2000, k: 1..n\na[n]: -9999..9999").unwrap();
    let inputs = Vec::from_iter((0..20).map(|place| {
        let plan = format.plan_at(1, place, 12).at_extremes(place);
        let input = String::from_utf8(format.generate_planned(&plan, &Default::default()).unwrap()).unwrap();
        Vec::from_iter(input.split_whitespace().map(|word| word.parse::<i64>().unwrap()))
    }));
    let n = inputs[0][0];
    assert!((50..500).contains(&n), "{n}");
    let constant = |value| vec![value; n as usize];
    for (k, values) in [(n, constant(9999)), (n, constant(-9999)), (1, constant(9999)), (n, (0..n).collect())] {
        assert!(inputs.contains(&[vec![n, k], values].concat()));
    }
}

#[test]
fn several_strings_are_whole_words_of_the_programs_at_once() {
    let format = parse(r#"s: string(1..12, "a-zA-Z"), t: string(1..12, "a-zA-Z")"#);
    let vocabulary = Vocabulary::new([], ["Open", "Sesame", "Yes", "No"].map(String::from));
    let inputs = (0..10_000).map(|index| format.generate_planned(&format.plan(1, index), &vocabulary).unwrap());
    assert!(inputs.filter(|input| input == b"Open Sesame\n").count() >= 3);
}

#[test]
fn numbers_include_high_powers_and_powers_of_round_numbers() {
    let format = parse("x: 1..1e18");
    let lone = HashSet::<i64>::from_iter((0..60_000).map(|index| numbers(&text(at_level(&format, 1, index, 20)))[0]));
    for wanted in [13i64.pow(16), 3i64.pow(37), 1001i64.pow(3)] {
        assert!(lone.contains(&wanted), "{wanted}");
    }
}

#[test]
fn rows_and_matrices_include_progressions_from_any_start() {
    let matrices = Vec::from_iter(seeded("m[3][4]: 1..1e6", 4000).iter().map(|input| numbers(input)));
    let steps = |values: &[i64]| Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
    for wanted in [[1; 11], [-1; 11], [1, 1, 1, 5, 1, 1, 1, 5, 1, 1, 1]] {
        let is_it = |values: &Vec<i64>| (1000..999_000).contains(&values[0]) && steps(values) == wanted;
        assert!(matrices.iter().any(is_it), "{wanted:?}");
    }
}

#[test]
fn matrices_include_latin_squares_with_and_without_blocks() {
    let are_whole = |cells: &[i64], group_of: fn(usize) -> usize| {
        HashSet::<(usize, i64)>::from_iter((0..).map(group_of).zip(cells.iter().copied())).len() == cells.len()
    };
    let squares = seeded("m[16][16]: 1..16", 1500).into_iter().map(|input| numbers(&input));
    let latin = squares.filter(|cells| are_whole(cells, |at| at / 16) && are_whole(cells, |at| at % 16));
    let have_blocks = BTreeSet::from_iter(latin.map(|cells| are_whole(&cells, |at| at / 64 * 4 + at % 16 / 4)));
    assert_eq!(have_blocks.len(), 2);
}

#[test]
fn one_list_is_greatest_while_another_is_least() {
    let format = parse("a[3]: 1..1e6\nb[3]: 1..1e6");
    let at_extremes =
        |place| format.generate_planned(&format.plan_at(1, place, 3).at_extremes(place), &Vocabulary::default());
    let inputs = Vec::from_iter((0..150).map(|place| numbers(&text(at_extremes(place).unwrap()))));
    let [least, greatest] = [[1; 3], [1_000_000; 3]];
    assert!(inputs.contains(&[least, greatest].concat()) && inputs.contains(&[greatest, least].concat()));
}

#[test]
fn a_long_list_has_values_as_large_as_its_length() {
    let format = parse("n: 500..600\na[n]: 1..1e9");
    let is_like_labels = |values: Vec<i64>| {
        values.iter().all(|&value| value <= values[0] + 1) && HashSet::<&i64>::from_iter(&values).len() > 250
    };
    assert!((0..100).filter(|&index| is_like_labels(numbers(&text(at_level(&format, 1, index, 19))))).count() > 5);
}

#[test]
fn a_wide_number_soon_meets_the_limits_of_an_int() {
    let lone = HashSet::<i64>::from_iter(seeded("x: -9e18..9e18", 20_000).iter().map(|input| numbers(input)[0]));
    for wanted in [(1 << 31) - 1, 1 << 31, -(1 << 31), -(1 << 31) - 1] {
        assert!(lone.contains(&wanted), "{wanted}");
    }
}

#[test]
fn a_hostile_tree_has_many_leaves_at_both_ends() {
    let hubs = |input: &String| {
        let mut degrees = [0; 1001];
        numbers(input)[1..].iter().for_each(|&vertex| degrees[vertex as usize] += 1);
        degrees.iter().filter(|&&degree| degree > 100).count()
    };
    assert!(hostile("n: 2..1000\ntree(n) { u, v }", 12, Clues::default()).iter().any(|input| hubs(input) == 2));
}

#[test]
fn a_distinct_repeat_that_could_take_every_round_still_grows_long() {
    let format = parse("n: 1..100, m: 1..n*(n+1)/2\nrepeat m distinct { l: 1..n, r: l..n }");
    for seed in 0..10 {
        let sizes = numbers(&text(format.generate(seed, 4, MAX_LEVEL).unwrap()));
        assert!(sizes[0] == 100 && sizes[1] > 2000, "{:?}", &sizes[..2]);
    }
}

#[test]
fn a_graph_may_be_many_short_cycles() {
    let is_triangles = |input: &String| {
        let ends = numbers(input);
        let edges: HashSet<_> = ends.chunks(2).flat_map(|edge| [(edge[0], edge[1]), (edge[1], edge[0])]).collect();
        (1..=90).all(|vertex| {
            let neighbours = Vec::from_iter((1..=90).filter(|&other| edges.contains(&(vertex, other))));
            matches!(neighbours[..], [one, other] if edges.contains(&(one, other)))
        })
    };
    assert!(seeded("graph(90, 90) simple { u, v }", 1000).iter().any(is_triangles));
}

#[test]
fn queries_name_earlier_keys_and_edges() {
    let cards = seeded("repeat 30 choose {\n\"1\", x: 1..1e9\n\"2\", y: 1..1e9\n}", 400);
    assert!(cards.iter().any(|input| {
        let keys =
            |kind| HashSet::<i64>::from_iter(numbers(input).chunks(2).filter(|it| it[0] == kind).map(|it| it[1]));
        keys(1).intersection(&keys(2)).filter(|&&key| (1 << 20..999_000_000).contains(&key)).count() > 3
    }));
    let graphs = seeded("tree(40) { u, v }\nrepeat 20 { a: 1..40, b: 1..40 }", 400);
    assert!(graphs.iter().map(|input| numbers(input)).any(|ends| {
        let (edges, queries) = (HashSet::<&[i64]>::from_iter(ends[..78].chunks(2)), ends[78..].chunks(2));
        HashSet::<&[i64]>::from_iter(queries).intersection(&edges).count() > 12
    }));
}

#[test]
fn numbers_that_a_program_compares_with_come_in_their_order() {
    let (format, mut vocabulary) = (parse("a: 1..99, b: 1..99, c: 1..99, d: 1..99, e: 1..99"), Vocabulary::default());
    vocabulary.compared = vec![0, 1, 12, 36, 14, 8, 48, 0];
    let mut inputs = (0..2000).map(|index| format.generate_planned(&format.plan(1, index), &vocabulary).unwrap());
    assert!(inputs.any(|input| input == b"12 36 14 8 48\n"));
}

#[test]
fn strings_of_one_list_may_each_have_their_own_pattern() {
    assert!(greatest("repeat 8 { s: string(50..60, \"a-z\") }", 300).iter().any(|input| {
        let letters = Vec::from_iter(input.lines().map(|line| HashSet::<u8>::from_iter(line.bytes()).len()));
        letters.iter().filter(|&&count| count <= 2).count() >= 2 && letters.iter().filter(|&&n| n > 18).count() >= 2
    }));
}

#[test]
fn nearly_greatest_sizes_vary_in_the_upper_half() {
    let format = parse("n: 1..1000\na[n]: 1..9");
    let sizes = BTreeSet::from_iter((0..20).map(|index| {
        let plan = format.plan_at(1, index, MAX_LEVEL).at_nearly_greatest_sizes();
        numbers(&text(format.generate_planned(&plan, &Vocabulary::default()).unwrap()))[0]
    }));
    assert!(sizes.len() > 10 && sizes.iter().all(|&size| size >= 500), "{sizes:?}");
}

#[test]
fn lists_with_rules_that_often_refuse_a_round_still_grow_long() {
    let removals = "q: 1..5000\nlet k = 0\nrepeat q choose {\n\"1\", k += 1\n\"2\", x: 1..k distinct\n}";
    let rare = "q: 1..5000\nrepeat q choose {\n\"1\"\n\"2\", u: 1..1e6, v: 1..1e6 where gcd(u, v) > 5000\n}";
    let strings = "n: 1..5000\nrepeat n { t: string(1..5000, \"a-z\") distinct }\nsum len(t) <= 5000";
    for (description, least) in [(removals, 5000), (rare, 5000), (strings, 200)] {
        let input = &greatest(description, 1)[0];
        assert_eq!(parse(description).validate(input.as_bytes()), Ok(()));
        assert!(numbers(input)[0] >= least, "{description}");
    }
    assert!(greatest(removals, 4).iter().any(|input| input.matches("\n2 ").count() > 1000));
}

#[test]
fn hostile_rows_under_a_sum_are_few_and_long_as_well_as_many_and_short() {
    let inputs = hostile("n: 2..900\nrepeat n { s: string(1..900, \"ab\") }\nsum len(s) <= 900", 3, Clues::default());
    let lengths = inputs.iter().map(|input| Vec::from_iter(input.lines().skip(1).map(str::len)));
    assert_eq!(Vec::from_iter(lengths), [vec![30; 30], vec![1; 900], vec![450; 2]]);
}
