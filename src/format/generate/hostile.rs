//! Inputs of the greatest size that are likely to be slow.
//!
//! Each kind of field has its own list of attacks, the most promising first. Input number `i` takes
//! the `i`th of every list, so it attacks all its fields at once.

use super::Vocabulary;
use super::edges::{EdgeOrder, GraphShape};
use super::keys::{GCC_6, GCC_7, GCC_12, SlowKeys};
use super::pattern::Pattern;
use super::plan::{Aim, InputPlan, MAX_LEVEL};
use super::random::Random;
use super::size::SizeRule;
use super::style::{ListPlace, Outlier};
use super::theme::Theme;
use crate::format::error::Result;
use crate::format::expr::{Expr, Op};
use crate::format::model::{Field, FieldId, FieldKind, Format, Graph};

/// From this input on, attacks are combined at random.
const LISTED: u64 = 18;

/// What a submission seems to use. It changes only the order of the attacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clues {
    pub family: SourceFamily,
    pub hash_table: bool,
    pub sort: bool,
    pub shortest_path: bool,
    pub string_hash: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SourceFamily {
    Cpp,
    Python,
    #[default]
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Attack {
    clues: Clues,
    turn: u64,
    /// Past the listed turns, this picks from each list.
    seed: u64,
}

impl Format {
    /// Hostile input number `index`: valid, of the greatest size, and the same on any machine.
    pub fn hostile(&self, seed: u64, index: u64, clues: Clues) -> Result<Vec<u8>> {
        // The most tests are too short for the other attacks, so they take no turn from them.
        let has_tests = self.fields.iter().any(|field| field.counts_tests && field.sets_size());
        let attack = Attack { clues, turn: index - u64::from(has_tests && index > 2), seed };
        let sizes = if has_tests && index == 2 { SizeRule::Greatest } else { attack.sizes(self) };
        let plan = InputPlan::new(MAX_LEVEL, MAX_LEVEL, seed, index, Aim::Any);
        self.write_input(&plan, &Vocabulary::default(), |_| (sizes, Theme::Hostile(attack)))
    }
}

impl Attack {
    /// This turn's choice. Picks with the same `stream` and as many choices go together.
    fn pick<T: Copy>(self, stream: usize, choices: &[T]) -> T {
        if self.turn < LISTED {
            choices[self.turn as usize % choices.len()]
        } else {
            Random::new(self.seed, self.turn, stream as u64).pick(choices)
        }
    }

    fn sizes(self, format: &Format) -> SizeRule {
        use SizeRule::*;
        let graph = format.lists.iter().find_map(|list| list.graph.as_ref().filter(|_| !format.is_tree(list)));
        let strings = format.fields.iter().filter(|field| matches!(field.kind, FieldKind::Letter(_))).count();
        let limits_area = format.sizes().any(|size| matches!(size.high, Expr::Binary(Op::Divide, _)))
            || format.sums.iter().any(|sum| matches!(sum.term, Expr::Binary(Op::Multiply, _)));
        let is_in_row = |&id: &FieldId| format.fields[id].is_size && !format.is_single(&format.fields[id]);
        let rows_share_a_sum = format.sums.iter().any(|sum| sum.variables.iter().any(is_in_row));
        let has_several = format.sizes().filter(|size| !size.counts_tests).count() > 1;
        match graph.map(|graph| self.graph(format, graph, false).0) {
            _ if self.turn >= LISTED && self.pick(1, &[true, false, false, false]) => Extreme,
            _ if !has_several => Largest,
            // These shapes need more edges than vertices.
            Some(GraphShape::Hub | GraphShape::Lattice) => FirstHalved,
            Some(GraphShape::Clique) => Balanced,
            Some(GraphShape::Path) if self.turn < 4 => OneApart,
            None if limits_area => self.pick(2, &[Balanced, Balanced, Largest, Balanced, OnlyLeast(0)]),
            // The most rows leave one element for each.
            None if rows_share_a_sum => self.pick(2, &[Balanced, Largest, OnlyLeast(0), Balanced, Largest]),
            None if strings > 1 => self.pick(2, &[LaterHalved, LaterHalved, Largest, FirstHalved, Largest]),
            _ => Largest,
        }
    }

    pub fn graph(self, format: &Format, graph: &Graph, is_tree: bool) -> (GraphShape, EdgeOrder) {
        use {EdgeOrder::*, GraphShape::*};
        let mut shapes = vec![
            (Path, Built),
            (Star, Built),
            (Star, Flipped),
            (Broom, Shuffled),
            (Path, Shuffled),
            (Caterpillar, Built),
            (Binary, Built),
            (Path, Flipped),
            (Random, Shuffled),
            (Broom, Built),
            (DoubleBroom, Shuffled),
        ];
        if !is_tree {
            let is_weighted = format.weight(graph).is_some();
            let place = if is_weighted { usize::from(!self.clues.shortest_path) } else { 3 };
            shapes.splice(place..place, [(Hub, Built), (Lattice, Built)]);
            shapes.insert(5, (Clique, Shuffled));
        }
        self.pick(0, &shapes)
    }

    /// A `habit` for `draw_line`: queries are mixed, in phases, or mostly of one kind.
    pub fn query_habit(self) -> u32 {
        self.pick(3, &[3, 2, 3, 3, 0, 8, 10, 3, 16])
    }

    pub fn pattern(self, format: &Format, id: FieldId, place: ListPlace) -> (Pattern, Outlier) {
        use Pattern::*;
        let (field, stream) = (&format.fields[id], 4 + id);
        if !field.is_number() {
            let is_grid = place.rows > 1 && field.span.1 < 6;
            return if is_grid { (self.grid(stream), Outlier::None) } else { self.text(format, id) };
        }
        let is_second = id > 0 && is_pair(format, id - 1);
        let follows_index = field.high.variables().iter().any(|&used| format.fields[used].kind == FieldKind::Index);
        let bounds_others = format.fields[id..].iter().any(|later| later.high.variables().contains(&id));
        let pattern = if is_second || is_pair(format, id) {
            // Wide ranges, and the chains that a union-find grows in either order of its arguments.
            let pairs = [
                [Least, Greatest],
                [Least, Successor],
                [Greatest, Countdown],
                [Successor, Least],
                [LowTenth, HighTenth],
                [Consecutive, Successor],
                [Uniform, Uniform],
                [Successor, Consecutive],
                [Countdown, Greatest],
            ];
            let pair = if format.is_single(field) && self.turn < 5 { pairs[0] } else { self.pick(0, &pairs) };
            pair[usize::from(is_second)]
        } else if format.is_single(field) && bounds_others && self.turn < LISTED {
            Greatest
        } else if format.is_single(field) && field.anchor.is_some() {
            self.pick(stream, &[Middle, Greatest, Middle, Least, Uniform])
        } else if format.is_single(field) {
            let [prime, square] = [SlowKeys::LargePrimes, SlowKeys::PrimeSquare].map(Keys);
            self.pick(stream, &[Greatest, prime, Middle, square, Least, Uniform, HighTenth, High])
        } else if field.span.1.abs_diff(field.span.0) < 4 && is_pair(format, id + 1) {
            // The kind of a query. A mix meets whichever kind is slow.
            self.pick(stream, &[Uniform, Uniform, Uniform, Uniform, Rising, Least, Greatest])
        } else if follows_index {
            // Parents: a path, a star, and trees between.
            self.pick(stream, &[Greatest, Least, High, Middle, Uniform])
        } else {
            self.numbers(stream)
        };
        (pattern, Outlier::None)
    }

    fn numbers(self, stream: usize) -> Pattern {
        use Pattern::*;
        let [buckets, gcc_7, gcc_6] = [GCC_12, GCC_7, GCC_6].map(|growth| Keys(SlowKeys::OneBucket(growth)));
        let [dict, set, primes] = [SlowKeys::PythonDict, SlowKeys::PythonSet, SlowKeys::LargePrimes].map(Keys);
        let mut patterns = vec![
            Rising,
            Greatest,
            Falling,
            Uniform,
            primes,
            OrganPipe,
            Least,
            Zigzag,
            Checkerboard,
            Consecutive,
            buckets,
            dict,
            set,
            gcc_7,
            gcc_6,
            Low,
            Magnitudes,
        ];
        let hashes = match self.clues.family {
            SourceFamily::Cpp => vec![buckets],
            SourceFamily::Python => vec![dict, set],
            SourceFamily::Other if self.clues.hash_table => vec![buckets],
            SourceFamily::Other => Vec::new(),
        };
        if self.clues.sort {
            patterns[3..=5].rotate_right(1);
        }
        patterns.retain(|pattern| !hashes.contains(pattern));
        let place = if self.clues.hash_table { 0 } else { 5 };
        patterns.splice(place..place, hashes);
        self.pick(stream, &patterns)
    }

    fn text(self, format: &Format, id: FieldId) -> (Pattern, Outlier) {
        use Pattern::*;
        let earlier = format.fields[..id].iter().filter(|field| matches!(field.kind, FieldKind::Letter(_))).count();
        let mut patterns = [
            (Least, if earlier > 0 { Outlier::Last } else { Outlier::None }),
            (Least, if earlier > 0 { Outlier::None } else { Outlier::Last }),
            (ThueMorse(earlier % 2 == 1), Outlier::None),
            (Uniform, Outlier::None),
            (Checkerboard, Outlier::None),
            (Rising, Outlier::None),
            (Greatest, Outlier::None),
            (Least, Outlier::At(u64::MAX / 2)),
            (Fibonacci, Outlier::None),
            (Palindrome, Outlier::None),
            (Falling, Outlier::None),
            (Periodic, Outlier::Last),
        ];
        if self.clues.string_hash {
            patterns[..3].rotate_right(1);
        }
        self.pick(4, &patterns)
    }

    fn grid(self, stream: usize) -> Pattern {
        use Pattern::*;
        // Either letter may be the wall.
        let [snake, other_snake, maze, other_maze] = [Snake(false), Snake(true), Maze(false), Maze(true)];
        self.pick(stream, &[Least, Greatest, snake, Checkerboard, Uniform, other_snake, maze, other_maze, Density])
    }
}

/// Field `id` and the next are the ends of a range, or two labels of one kind.
fn is_pair(format: &Format, id: FieldId) -> bool {
    let [first, second, ..] = &format.fields[id..] else { return false };
    let counted = |field: &Field| field.anchor.map(|(count, _)| count);
    let are_alike = counted(first).is_some() && counted(first) == counted(second);
    let are_values = [first, second].iter().all(|field| field.is_number() && !field.is_size);
    are_values && first.owner == second.owner && (are_alike || second.low.variables().contains(&id))
}
