//! How long a host may take over a call. One that takes far longer than expected may never end, and would be
//! waited for again cold.

use std::time::Duration;

const LEAST_PATIENCE: Duration = Duration::from_millis(500);
/// The time of a shorter input says nothing of a longer one's.
const TELLING_LENGTH: usize = 256;
/// From here on, a cold start costs little beside the reading.
const LONG_LENGTH: usize = 256 << 10;
/// Longer than any runtime needs to start and to load its libraries.
const LONG_RUN: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Patience {
    slowest: Duration,
    /// The length of the longest input so far, and its time.
    longest: (usize, Duration),
}

impl Patience {
    /// Takes note of a call, warm or cold. The time is zero if it did not end well.
    pub fn note(&mut self, length: usize, time: Duration) {
        self.slowest = self.slowest.max(time);
        if length >= self.longest.0.max(TELLING_LENGTH) && !time.is_zero() {
            self.longest = (length, time);
        }
    }

    /// For an input of this length, given the program's `quickest` cold run. A call that takes over `useful` would
    /// be run again anyway. There is none where a cold start costs little beside the run.
    pub fn for_length(&self, length: usize, quickest: Duration, useful: Duration) -> Option<Duration> {
        let (known, time) = self.longest;
        let by_length = time.mul_f64(length as f64 / known.max(1) as f64);
        let is_worth_trying = quickest < LONG_RUN && (length < LONG_LENGTH || by_length <= useful);
        is_worth_trying.then(|| LEAST_PATIENCE + (self.slowest * 8).max(by_length.max(quickest) * 3).min(useful))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patience_follows_the_slowest_call_and_the_length() {
        let (mut patience, ms) = (Patience::default(), Duration::from_millis);
        let beyond_least =
            |patience: &Patience, length| patience.for_length(length, ms(0), ms(4000)).unwrap() - LEAST_PATIENCE;
        patience.note(10, ms(75));
        patience.note(10, ms(1));
        assert_eq!([10, 1 << 20].map(|length| beyond_least(&patience, length)), [ms(600); 2]);
        patience = Patience::default();
        patience.note(1000, ms(4));
        patience.note(10, Duration::ZERO);
        assert_eq!([500, 64_000, 900_000].map(|length| beyond_least(&patience, length)), [ms(32), ms(768), ms(4000)]);
        assert_eq!(patience.for_length(1_100_000, ms(0), ms(4000)), None);
    }

    #[test]
    fn a_program_that_is_slow_on_any_input_is_waited_for_or_runs_cold() {
        let ms = Duration::from_millis;
        let patience = |quickest| Patience::default().for_length(10, ms(quickest), ms(4000));
        assert_eq!([900, 2000, 3000].map(patience), [Some(ms(3200)), Some(ms(4500)), None]);
    }
}
