//! What holds for every description: those in `tests/formats`, and ones built at random.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use tribunal::format::syntax::*;
use tribunal::format::{Format, Labels, ParsedInput, Trial};

/// The choices that build one case. They are all 0 once used up, so proptest can shrink them.
struct Choices(std::vec::IntoIter<u8>);

impl Choices {
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % count
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}

fn check(cases: u32, property: impl Fn(&mut Choices)) {
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let run = |choices: Vec<u8>| {
        property(&mut Choices(choices.into_iter()));
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 600), run).unwrap();
}

fn lexeme(text: &str) -> Lexeme {
    Lexeme { text: text.to_owned(), ..Lexeme::default() }
}

/// Folds constants, as parsing does.
fn binary(op: Op, left: Formula, right: Formula) -> Formula {
    match (&left, &right) {
        (&Formula::Constant(a), &Formula::Constant(b)) => Formula::Constant(op.apply(a, b).unwrap_or(a)),
        _ => Formula::Binary(op, Box::new([left, right])),
    }
}

fn between(low: i128, high: Formula) -> Interval {
    Interval { low: Formula::Constant(low), high: Some(high), ..Interval::default() }
}

fn exactly(low: Formula) -> Interval {
    Interval { low, ..Interval::default() }
}

fn declare(name: &Lexeme, extents: Vec<Extent>, domain: Domain) -> Declaration {
    Declaration::new(name.clone(), extents, domain)
}

fn line(declarations: impl IntoIterator<Item = Declaration>) -> Vec<LineItem> {
    declarations.into_iter().map(|declaration| LineItem::Declaration(Box::new(declaration))).collect()
}

/// Rules that some input meets for any positive `N`. Each `$` starts a name.
const RULES: &[&str] = &[
    "$[2*N]: 1..N contains 1..N times 2",
    "$[N]: 0..99 sorted where sum($) == 3*N",
    "$[N]: 1..N distinct where $[1] == N",
    "$[N as $i]: 2..999 where prime($) and ($i == 1 or $ != $[$i-1])",
    "$[N][N]: -3..3 contains 0 symmetric",
    "$: string(2..2*N, \"()[]\") balanced \"()[]\"",
    "$: string(1..N, \"cab\" sorted), $k: count($, \"a\")",
    "$[N]: string(1..5, \"0-9\") matches \"0|[1-9]\\d*\" palindrome",
    "$: grid(N+1 as $i, N, \".#\") once \"S\" where ($i > 1 or $ != \"#\") and count($, \"#\") < N",
    "repeat N { $: 1..9 distinct sorted, $s: string(1..2, \"a-c\") distinct, $y: $..9 }\n$k: sum($y)",
    "repeat N distinct($x, $y) { $x: 1..N, $w: 0..9, $y: $x..N }",
    "tree(N) degree <= 2 from 0 { $u, $v where $u > $v, $w: 1..9 distinct }",
    "let $ = 0\nrepeat N choose {\n\"in\", $x: 1..9, $ += $x\n\"out\" where $ > 0, $ -= 1\n}\nwhere $ >= 0",
];

/// Builds descriptions that some input meets.
struct Author<'a> {
    choices: &'a mut Choices,
    names: usize,
    /// Expressions in scope that are small and positive.
    counts: Vec<Formula>,
    /// Arrays of positive integers in scope, with their lengths.
    arrays: Vec<(Lexeme, Formula)>,
}

impl Author<'_> {
    fn name(&mut self) -> Lexeme {
        self.names += 1;
        lexeme(&format!("v{}", self.names))
    }

    fn count(&mut self) -> Formula {
        self.choices.pick(&self.counts)
    }

    fn positive(&mut self) -> Formula {
        match self.choices.below(5) {
            0 => Formula::Constant(self.choices.pick(&[1, 9, 20_000])),
            1 => binary(self.choices.pick(&[Op::Add, Op::Multiply, Op::Min, Op::Max]), self.count(), self.positive()),
            2 | 3 if !self.arrays.is_empty() => {
                let (name, length) = self.choices.pick(&self.arrays);
                let aggregate = self.choices.pick(&[Aggregate::Sum, Aggregate::Min, Aggregate::Max, Aggregate::Length]);
                self.choices.pick(&[Formula::Element(name.clone(), vec![length]), Formula::Aggregate(aggregate, name)])
            }
            _ => self.count(),
        }
    }

    fn domain(&mut self) -> Domain {
        match self.choices.below(7) {
            0 => Domain::Words(vec!["L".to_owned(), "\"R\\".to_owned()]),
            1 => Domain::Numbers(Interval { decimals: 2, ..between(-5, self.positive()) }),
            2 => {
                let length = if self.choices.one_in(2) { exactly(self.count()) } else { between(1, self.count()) };
                let contains = self.choices.one_in(4).then(|| "b".to_owned());
                Domain::Letters(Box::new(Letters { length, alphabet: lexeme("a-c"), contains, ..Letters::default() }))
            }
            _ => Domain::Numbers(between(self.choices.pick(&[1, 0, -7]), self.positive())),
        }
    }

    fn value(&mut self) -> Declaration {
        declare(&self.name(), Vec::new(), self.domain())
    }

    fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.counts.clone(), self.arrays.clone());
        let built = build(self);
        (self.counts, self.arrays) = outer;
        built
    }

    fn array(&mut self, name: Lexeme) -> Declaration {
        let (mut length, mut high, mut index) = (self.count(), self.positive(), None);
        let mut order = ElementOrder::default();
        if !self.arrays.is_empty() && self.choices.one_in(2) {
            let (earlier, place) = (self.choices.pick(&self.arrays), self.name());
            high = Formula::Element(earlier.0, vec![Formula::Variable(place.clone())]);
            (length, index) = (earlier.1, Some(place));
        } else if self.choices.one_in(2) {
            order = ElementOrder { distinct: self.choices.one_in(2), sorted: self.choices.one_in(2) };
            high = length.clone();
        }
        self.arrays.push((name.clone(), length.clone()));
        let extents = vec![Extent { length: exactly(length), index }];
        Declaration { order, ..declare(&name, extents, Domain::Numbers(between(1, high))) }
    }

    fn statement(&mut self, depth: usize) -> Statement {
        let name = self.name();
        let extent = |length| Extent { length: exactly(length), index: None };
        Statement::Line(match self.choices.below(12) {
            0 | 1 => {
                let count = Formula::Variable(name.clone());
                let high = binary(Op::Min, Formula::Constant(6), self.positive());
                let condition =
                    self.choices.one_in(4).then(|| binary(Op::Unequal, count.clone(), Formula::Constant(2)));
                self.counts.push(count);
                line([Declaration { condition, ..declare(&name, Vec::new(), Domain::Numbers(between(1, high))) }])
            }
            2..5 => line([self.array(name)]),
            5 => line([declare(&name, vec![extent(self.count()), extent(self.count())], self.domain())]),
            6 => {
                let (rows, length) = (Some(exactly(self.count())), exactly(self.count()));
                let grid =
                    Letters { rows, length, alphabet: lexeme(".#"), once: Some("S".to_owned()), ..Letters::default() };
                line([declare(&name, Vec::new(), Domain::Letters(Box::new(grid)))])
            }
            7 => {
                let free = Extent { length: between(0, self.count()), index: None };
                line([self.value(), declare(&name, vec![free], self.domain())])
            }
            8 => return Statement::Edges(self.edges()),
            9 | 10 if depth < 2 => return Statement::Repeat(self.scoped(|author| author.repeat(name, depth))),
            _ => line([self.value(), self.value()]),
        })
    }

    fn edges(&mut self) -> EdgeList {
        let ends = vec![LineItem::Vertex(self.name()), LineItem::Vertex(self.name())];
        let (vertices, from_zero) = (self.count(), self.choices.one_in(2));
        let mut list =
            EdgeList { vertices, from_zero, line: [ends, line([self.value()])].concat(), ..EdgeList::default() };
        if self.choices.one_in(2) {
            use GraphOption::*;
            list.edges = Some(binary(Op::Subtract, list.vertices.clone(), Formula::Constant(1)));
            list.options.extend([Simple, Loopless, Connected, Directed, Dag].iter().filter(|_| self.choices.one_in(3)));
        }
        list
    }

    fn repeat(&mut self, index: Lexeme, depth: usize) -> Repeat {
        let rounds = Extent { length: exactly(self.count()), index: Some(index.clone()) };
        self.counts.push(Formula::Variable(index));
        let choose = self.choices.one_in(3);
        let mut query = |word| Statement::Line([vec![LineItem::Literal(lexeme(word))], line([self.value()])].concat());
        let body = if choose { vec![query("ask"), query("set")] } else { self.block(depth + 1) };
        Repeat { rounds, choose, body, ..Repeat::default() }
    }

    /// One of `RULES`, with names of its own and a count that is in scope.
    fn rule(&mut self) -> Vec<Statement> {
        let (name, count) = (self.name().text, self.count().to_string());
        let text = self.choices.pick(RULES).replace('$', &name).replace('N', &count);
        text.parse::<Description>().unwrap_or_else(|error| panic!("{text}: {error}")).0
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        let statements = self.choices.below(4);
        let part = |_| if self.choices.one_in(3) { self.rule() } else { vec![self.statement(depth)] };
        (0..=statements).flat_map(part).collect()
    }
}

fn random_description(choices: &mut Choices) -> Description {
    let n = lexeme("n");
    let first = Statement::Line(line([declare(&n, Vec::new(), Domain::Numbers(between(1, Formula::Constant(8))))]));
    let counts = vec![Formula::Variable(n), Formula::Constant(3)];
    Description([vec![first], Author { choices, names: 0, counts, arrays: Vec::new() }.block(0)].concat())
}

/// Any expression over `x` and `a`, whether or not it has a value.
fn random_formula(choices: &mut Choices, depth: usize) -> Formula {
    use Op::*;
    let ops =
        [Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max, Less, AtLeast, Equal, Unequal, And, Or, Gcd];
    match choices.below(if depth == 0 { 3 } else { 12 }) {
        0 => Formula::Variable(lexeme("x")),
        1 => Formula::Constant(choices.pick(&[0, 0, 2, -3, 300_000, -20_000])),
        2 => Formula::Aggregate(Aggregate::Min, lexeme("a")),
        3 => Formula::Element(lexeme("a"), vec![random_formula(choices, depth - 1)]),
        4 => binary(choices.pick(&[Absolute, Prime]), random_formula(choices, depth - 1), Formula::Constant(0)),
        5 => Formula::Count(lexeme("a"), Box::new(random_formula(choices, depth - 1))),
        6 => binary(Equal, Formula::Text(lexeme("\"")), random_formula(choices, depth - 1)),
        _ => binary(choices.pick(&ops), random_formula(choices, depth - 1), random_formula(choices, depth - 1)),
    }
}

fn edited<'a>(input: &ParsedInput<'a>, choices: &mut Choices) -> Option<ParsedInput<'a>> {
    let (places, counts) = (Vec::from_iter(input.places()), Vec::from_iter(input.counts().into_keys()));
    let mut draft = input.edit();
    for _ in 0..=choices.below(2) {
        let (index, labels) = (choices.below(4), choices.pick(&[Labels::Merge, Labels::Drop, Labels::Keep]));
        match choices.below(3) {
            1 if !counts.is_empty() => draft.insert(choices.pick(&counts), index),
            2 if !counts.is_empty() => draft.delete(choices.pick(&counts), index..index + 1 + choices.below(2), labels),
            _ => draft.set(choices.pick(&places), choices.pick(&[0, 1, 2, 5, 12, -1, i64::MIN])),
        }
    }
    draft.finish()
}

fn assert_holds_together(description: &Description, choices: &mut Choices) {
    let text = description.to_string();
    assert_eq!(text.parse().as_ref(), Ok(description), "{text}");
    let format = Format::parse(&text).unwrap_or_else(|error| panic!("{text}{error}"));
    assert_eq!(format.to_string(), text);

    let bytes = format.generate(choices.below(256) as u64, 40 + choices.below(80) as u64, 5);
    let bytes = bytes.unwrap_or_else(|error| panic!("{text}{error}"));
    assert_eq!(format.validate(&bytes), Ok(()), "{text}");
    let input = format.read(&bytes).unwrap();
    assert_eq!(input.edit().finish().map(|same| same.bytes().to_vec()).as_ref(), Some(&bytes), "{text}");

    for changed in (0..6).filter_map(|_| edited(&input, choices)) {
        assert_eq!(format.validate(changed.bytes()), Ok(()), "{text}");
    }

    let mut trials = 0;
    let shrunk = format.shrink(&bytes, &mut |candidate| {
        assert_eq!(format.validate(candidate), Ok(()), "{text}");
        trials += 1;
        if trials > 20 { Trial::Stop } else { choices.pick(&[Trial::Fails, Trial::Passes, Trial::Passes]) }
    });
    assert!(format.read(&shrunk).unwrap().places().count() <= input.places().count(), "{text}");
}

#[test]
fn random_descriptions_print_generate_edit_and_shrink() {
    check(300, |choices| assert_holds_together(&random_description(choices), choices));
}

#[test]
fn contest_descriptions_print_generate_edit_and_shrink() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap() {
        let description = fs::read_to_string(entry.unwrap().path()).unwrap().parse().unwrap();
        check(3, |choices| assert_holds_together(&description, choices));
    }
}

#[test]
fn any_expression_prints_and_parses_back() {
    check(500, |choices| {
        let range = Interval { high: Some(random_formula(choices, 3)), ..exactly(random_formula(choices, 3)) };
        let value = declare(&lexeme("y"), Vec::new(), Domain::Numbers(range));
        let condition = Some(random_formula(choices, 3));
        let description = Description(vec![Statement::Line(line([Declaration { condition, ..value }]))]);
        assert_eq!(description.to_string().parse().as_ref(), Ok(&description), "{description}");
    });
}
