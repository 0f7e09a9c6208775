//! Values that programs treat specially: round numbers, primes, and what their own sources mention.

use num_integer::Roots;

use super::random::Random;
use crate::format::model::Alphabet;

/// Where an `int`, an `unsigned` and the exact integers of a `double` end. In a narrower range they
/// give its highest power of two.
const TYPE_BITS: [u32; 4] = [31, 31, 32, 53];

/// The integers and string literals of the programs under test.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    numbers: Vec<i64>,
    words: Vec<Vec<u8>>,
    /// The numbers that they test for equality, in the order of the sources. A run of them may be a special case.
    pub compared: Vec<i64>,
    /// They take roots or logarithms, which floating point gets wrong beside a power.
    pub takes_roots: bool,
}

impl Vocabulary {
    /// The order and repeats of `numbers` and `words` do not matter.
    pub fn new(numbers: impl IntoIterator<Item = i64>, words: impl IntoIterator<Item = String>) -> Vocabulary {
        let mut numbers = Vec::from_iter(numbers);
        let mut words = Vec::from_iter(words.into_iter().map(String::into_bytes).filter(|word| !word.is_empty()));
        let lengths = Vec::from_iter(words.iter().map(|word| word.len() as i64));
        words.extend(numbers.iter().map(|number| number.to_string().into_bytes()));
        numbers.extend(lengths);
        numbers.sort_unstable();
        numbers.dedup();
        words.sort_unstable();
        words.dedup();
        Vocabulary { numbers, words, ..Vocabulary::default() }
    }

    /// A place in `compared` with room for a run.
    pub(super) fn start_of_run(&self, random: &mut Random) -> Option<usize> {
        (self.compared.len() > 1).then(|| random.below(self.compared.len() - 1))
    }

    pub(super) fn has_word_in(&self, alphabet: &Alphabet) -> bool {
        self.words.iter().any(|word| word.iter().all(|&letter| alphabet.places[usize::from(letter)].is_some()))
    }

    /// A word that `alphabet` can spell, as places in it, the last letter first. It may be cut short.
    pub(super) fn spelling(&self, random: &mut Random, alphabet: &Alphabet) -> Option<Vec<i64>> {
        let place = |&letter: &u8| alphabet.places[usize::from(letter)].map(i64::from);
        let mut spelled = (0..16)
            .find_map(|_| self.words[random.below(self.words.len())].iter().map(place).collect::<Option<Vec<i64>>>())?;
        if random.one_in(4) {
            spelled.truncate(1 + random.below(spelled.len()));
        }
        spelled.reverse();
        Some(spelled)
    }

    /// A boundary in `low..=high` or a neighbour of one; any value if none turns up.
    pub(super) fn boundary(&self, random: &mut Random, (low, high): (i64, i64)) -> i64 {
        let most = low.saturating_abs().max(high).max(1);
        let known = &self.numbers[..self.numbers.partition_point(|&number| number <= most.saturating_add(1))];
        for _ in 0..4 {
            let any = random.between(1, most);
            let target = match random.below(if known.is_empty() { 10 } else { 18 }) {
                _ if self.takes_roots && random.one_in(2) => self.power(random, most),
                0 => 1 << random.between(0, most.ilog2().into()),
                1 => 1 << random.pick(&TYPE_BITS).min(most.ilog2()),
                2 | 3 => 10i64.pow(random.between(0, most.ilog10().into()) as u32),
                4 | 5 => {
                    let unit = 10i64.pow(random.between(0, any.ilog10().into()) as u32);
                    any - any % unit - random.pick(&[0, unit / 2])
                }
                6..9 => self.power(random, most),
                9 if random.one_in(2) => prime_up_to(any.isqrt()).pow(2),
                9 => prime_up_to(any),
                10..15 => random.pick(known),
                _ => {
                    let number = random.pick(known);
                    let times = random.magnitude((most / number.saturating_abs().max(1)) as u64);
                    number.saturating_mul(times as i64)
                }
            };
            let value = target.saturating_add(random.pick(&[0, 0, -1, 1]));
            let value = if low < 0 && random.one_in(2) { value.saturating_neg() } else { value };
            if (low..=high).contains(&value) {
                return value;
            }
        }
        random.between(low, high)
    }

    /// A square, a cube, or a power of a small number, at most `most`.
    fn power(&self, random: &mut Random, most: i64) -> i64 {
        if random.one_in(3) {
            let base = random.between(3, 20);
            let (highest, any) = (most.ilog(base), random.between(0, most.ilog(base).into()) as u32);
            return base.pow(random.pick(&[highest, any]));
        }
        let exponent = random.pick(&[2, 3]);
        let root = most.nth_root(exponent);
        let base =
            if root > 1 && random.one_in(2) { self.boundary(random, (1, root)) } else { random.between(1, root) };
        base.pow(exponent)
    }
}

/// The greatest prime that is at most `most`, or 2.
pub(super) fn prime_up_to(most: i64) -> i64 {
    (3..=most).rev().find(|&number| primal_check::miller_rabin(number as u64)).unwrap_or(2)
}
