//! Sequences of numbers that are slow to hash or to factor.

use super::boundary::prime_up_to;

/// The bucket counts that libstdc++'s unordered containers grow through.
pub(super) const GCC_12: &[i64] = &[257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061, 712697];
pub(super) const GCC_7: &[i64] = &[337, 709, 1493, 3209, 6427, 12983, 26267, 53201, 107897, 218971, 444487];
pub(super) const GCC_6: &[i64] = &[199, 409, 823, 1741, 3739, 7517, 15173, 30727, 62233, 126271, 256279];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SlowKeys {
    OneBucket(&'static [i64]),
    PythonDict,
    PythonSet,
    LargePrimes,
    /// The last divisor that trial division has to try.
    PrimeSquare,
}

impl SlowKeys {
    /// At least one value, to be repeated in a list of `count`. A narrow range may not hold them.
    pub fn values(self, (low, high): (i64, i64), count: i64) -> Vec<i64> {
        match self {
            SlowKeys::OneBucket(growth) => one_bucket(growth, (low.max(1), high.max(1)), count),
            // PyPy's first step from slot 1 differs from CPython's, unless the key is 0.
            SlowKeys::PythonDict if low > 0 => probe_chains(1, &[6, 7], 1, high, count),
            SlowKeys::PythonDict => probe_chains(0, &[1], 1, high, count),
            // CPython's set tries ten slots in a row at each step.
            SlowKeys::PythonSet => probe_chains(1, &[1], 10, high, count),
            SlowKeys::PrimeSquare => vec![prime_up_to(high.max(0).isqrt()).pow(2)],
            SlowKeys::LargePrimes => {
                let next = |&prime: &i64| Some(prime_up_to(prime - 1)).filter(|&next| next > high / 2);
                std::iter::successors(Some(prime_up_to(high)), next).take(count.clamp(1, 1000) as usize).collect()
            }
        }
    }
}

/// Enough multiples of a bucket count that the table grows to it early, and too few to outgrow it.
fn one_bucket(growth: &[i64], (low, high): (i64, i64), count: i64) -> Vec<i64> {
    let multiples = |buckets: i64| (low - 1) / buckets + 1..=high / buckets;
    let is_reached = |pair: &&[i64]| {
        let factors = multiples(pair[1]);
        pair[0] < (factors.end() - factors.start()).min(count / 2)
    };
    let buckets = growth.windows(2).rfind(is_reached).map_or(growth[0], |pair| pair[1]);
    // The program may add a few keys of its own.
    let keys =
        Vec::from_iter(multiples(buckets).take((buckets - 8).min(count) as usize).map(|factor| factor * buckets));
    if keys.is_empty() { vec![high] } else { keys }
}

/// Fills the slots that a search for `key` visits, from each of `starts` on, and then repeats `key`.
fn probe_chains(key: i64, starts: &[i64], slots_per_step: i64, high: i64, count: i64) -> Vec<i64> {
    // The steps are the same modulo every table size up to this one.
    let table = 1 << (high.clamp(32, 1 << 30) - 16).ilog2();
    let filled = (count / 2).min(table / 4) as usize;
    let (mut keys, mut slots) = (vec![table + key], starts.to_vec());
    while keys.len() < filled {
        for slot in &mut slots {
            keys.extend((*slot..*slot + slots_per_step).filter(|&other| other != key));
            *slot = (5 * *slot + 1) % table;
        }
    }
    keys.resize(keys.len().max(count as usize), key);
    keys
}
