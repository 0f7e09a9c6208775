//! How long a host may take over a call. One that takes far longer than expected may never end, and would be
//! waited for again cold.

use std::time::Duration;

const LEAST_PATIENCE: Duration = Duration::from_millis(500);
/// The time of a shorter input says nothing of a longer one's.
const TELLING_LENGTH: usize = 256;

#[derive(Default)]
pub(super) struct Patience {
    latest: Duration,
    /// The length of the longest input so far, and its time.
    longest: (usize, Duration),
}

impl Patience {
    /// Takes note of a call, warm or cold. The time is zero if it did not end well.
    pub fn note(&mut self, length: usize, time: Duration) {
        self.latest = time;
        if length >= self.longest.0.max(TELLING_LENGTH) && !time.is_zero() {
            self.longest = (length, time);
        }
    }

    /// For an input of this length. A call that takes over `useful` would be run again anyway.
    pub fn for_length(&self, length: usize, useful: Duration) -> Duration {
        let (known, time) = self.longest;
        let by_length = time.mul_f64(length as f64 / known.max(1) as f64);
        LEAST_PATIENCE + (self.latest * 2).max((by_length * 3).min(useful))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patience_follows_the_latest_call_and_the_length() {
        let (mut patience, ms) = (Patience::default(), Duration::from_millis);
        let beyond_least = |patience: &Patience, length| patience.for_length(length, ms(4000)) - LEAST_PATIENCE;
        patience.note(10, ms(300));
        assert_eq!([10, 1 << 20].map(|length| beyond_least(&patience, length)), [ms(600); 2]);
        patience.note(1000, ms(4));
        patience.note(10, Duration::ZERO);
        assert_eq!([500, 64_000, 1 << 20].map(|length| beyond_least(&patience, length)), [ms(6), ms(768), ms(4000)]);
    }
}
