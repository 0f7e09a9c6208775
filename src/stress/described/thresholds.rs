//! Bisects a number of a short input down to the two neighbours between which the answer changes. A `<` for
//! a `<=`, or a root in floating point, goes wrong only there, and a draw seldom hits that place in a wide range.

use std::collections::HashMap;
use std::time::Duration;

use bstr::ByteSlice;

use crate::format::{Format, ValueCap, ValueId};
use crate::judge::Test;
use crate::run::Blob;
use crate::stress::coverage::fingerprint;

/// A bisection takes dozens of inputs, so it ends at one that costs the reference this much.
const CHEAP_TIME: Duration = Duration::from_millis(25);
/// Past this many inputs under way, the earlier ones are taken to have been rejected.
const MOST_ASKED: usize = 1024;

#[derive(Default)]
pub(super) struct Thresholds {
    /// The latest drawn input, and a cheap one if there has been any. The next bisection starts from it.
    start: Option<Test>,
    /// The answer to it. "The greatest such number up to n" changes there, which takes no bisection to find.
    own_answer: Option<i64>,
    waiting: Vec<Bisection>,
    /// By the fingerprint of the input that tries a value.
    asked: HashMap<u64, (Bisection, i64)>,
}

struct Bisection {
    input: Blob,
    place: ValueId,
    /// A value, and the answer with it.
    near: i64,
    answer: Blob,
    /// A value with another answer, once one is known.
    far: Option<i64>,
}

impl Thresholds {
    pub fn may_start_from(&mut self, test: &Test) {
        let is_cheap = |test: &Test| test.reference_time < CHEAP_TIME;
        if !test.lacks_answer && (is_cheap(test) || !self.start.as_ref().is_some_and(is_cheap)) {
            self.start = Some(test.clone());
            self.own_answer = test.answer.fields().next().and_then(|token| token.to_str().ok()?.parse().ok());
        }
    }

    pub fn has_start(&self) -> bool {
        self.start.is_some()
    }

    /// The next step of a bisection, or the first of a new one. `None` if that step breaks a rule.
    pub fn next_input(&mut self, format: &Format, seed: u64, turn: u64, cap: ValueCap) -> Option<Vec<u8>> {
        let (bisection, value, parsed) = match self.waiting.pop() {
            Some(bisection) => {
                let (middle, parsed) = (bisection.near.midpoint(bisection.far?), format.read(&bisection.input).ok()?);
                (bisection, middle, parsed)
            }
            None => {
                let Test { input, answer, reference_time, .. } = self.start.clone()?;
                let parsed = format.read(&input).ok()?;
                let wanted = self.own_answer.take().filter(|_| reference_time >= CHEAP_TIME || turn.is_multiple_of(3));
                let (place, near, far) = parsed.leap(seed.wrapping_add(turn << 32), cap, wanted)?;
                (Bisection { input, place, near, answer, far: None }, far, parsed)
            }
        };
        let mut draft = parsed.edit();
        draft.set(bisection.place, value);
        let input = draft.finish()?.bytes().to_vec();
        if self.asked.len() == MOST_ASKED {
            self.asked.clear();
        }
        self.asked.insert(fingerprint(&input), (bisection, value));
        Some(input)
    }

    pub fn note_answer(&mut self, test: &Test) {
        let asked = self
            .asked
            .remove(&fingerprint(&test.input))
            .filter(|_| !test.lacks_answer && test.reference_time < CHEAP_TIME);
        let Some((mut bisection, value)) = asked else { return };
        if test.answer[..] == bisection.answer[..] {
            bisection.near = value;
        } else {
            bisection.far = Some(value);
        }
        if bisection.far.is_some_and(|far| far.abs_diff(bisection.near) > 1) {
            self.waiting.push(bisection);
        }
    }
}
