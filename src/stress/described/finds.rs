//! The inputs that are worth varying: stored cases, the few that pass a strict filter, and those
//! with an unusual answer. Where nearly every draw is answered "No", the bugs lie around the "Yes".
//! Edits that raise the greatest answer lead to an overflow, or past a program's "infinity".

use std::hash::BuildHasher;
use std::time::Duration;

use bstr::ByteSlice;
use foldhash::fast::FixedState;

use crate::judge::Test;
use crate::model::InputKind;
use crate::run::Blob;

pub(super) const LARGEST_CASE: u64 = 64 << 10;
/// Inputs are classed by the binary digits of their length, since tiny ones have answers of their own.
/// Longer ones would take all the time that there is for varying.
const CLASSES: usize = 11;
const KEPT_IN_CLASS: usize = 8;
/// An answer is not usual before it leads all others by so many.
const LEAST_LEAD: u64 = 6;
/// The greatest answers are sought among inputs that cost the reference at most this more than the cheapest.
const CHEAP_TIME: Duration = Duration::from_millis(20);
const MEASURED_TOKENS: usize = 32;

#[derive(Default)]
pub(super) struct Finds {
    stored: Vec<Blob>,
    classes: [LengthClass; CLASSES],
    least_time: Option<Duration>,
}

#[derive(Default)]
struct LengthClass {
    kept: Vec<Blob>,
    offered: usize,
    /// The longest drawn input. The reference may be far too slow for a longer one.
    longest: usize,
    /// A majority vote among the answers of drawn inputs.
    leader: u64,
    lead: u64,
    votes: u64,
    /// The latest input with the greatest answer, and that answer's magnitude.
    greatest: Option<Blob>,
    magnitude: f64,
}

impl LengthClass {
    fn vote(&mut self, answer: u64) {
        if self.lead == 0 {
            self.leader = answer;
        }
        self.lead = if answer == self.leader { self.lead + 1 } else { self.lead - 1 };
        self.votes += 1;
    }

    /// Some other answer has three votes in four.
    fn is_unusual(&self, answer: u64) -> bool {
        answer != self.leader && self.lead >= LEAST_LEAD && self.lead * 2 >= self.votes
    }

    /// The latest take the places of the earliest, so that edits add up.
    fn keep(&mut self, input: &Blob) {
        if self.kept.iter().any(|kept| kept[..] == input[..]) {
            return;
        }
        match self.kept.get_mut(self.offered % KEPT_IN_CLASS) {
            Some(earliest) => *earliest = input.clone(),
            None => self.kept.push(input.clone()),
        }
        self.offered += 1;
    }
}

impl Finds {
    pub fn new(stored: Vec<Blob>) -> Self {
        Self { stored, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty() && self.classes.iter().all(|class| class.kept.is_empty() && class.greatest.is_none())
    }

    /// Takes the stored cases and each class in turn. Every other turn goes to the greatest answers.
    pub fn pick(&self, turn: usize) -> Option<Blob> {
        let in_turn = |groups: Vec<&[Blob]>, turn: usize| {
            let groups = Vec::from_iter(groups.into_iter().filter(|group| !group.is_empty()));
            let group = groups[turn.checked_rem(groups.len())?];
            Some(group[turn / groups.len() % group.len()].clone())
        };
        let groups = self.classes.iter().map(|class| &class.kept[..]).chain([&self.stored[..]]);
        let kept = || in_turn(groups.collect(), turn / 2);
        let greatest = || in_turn(self.classes.iter().map(|class| class.greatest.as_slice()).collect(), turn / 2);
        if turn.is_multiple_of(2) { kept().or_else(greatest) } else { greatest().or_else(kept) }
    }

    pub fn consider(&mut self, test: &Test) {
        if !test.lacks_answer {
            self.keep_if_unusual(test);
            self.keep_if_greatest(test);
        }
    }

    pub fn keep(&mut self, input: &Blob) {
        if let Some(class) = self.class_of(input) {
            class.keep(input);
        }
    }

    fn keep_if_unusual(&mut self, test: &Test) {
        let is_drawn = matches!(test.kind, InputKind::Tiny | InputKind::Small | InputKind::Wide);
        let may_count = is_drawn || test.kind == InputKind::NearCase;
        let Some(class) = self.class_of(&test.input).filter(|_| may_count) else { return };
        let answer = FixedState::default().hash_one(&test.answer[..]);
        if is_drawn {
            class.vote(answer);
            class.longest = class.longest.max(test.input.len());
        }
        if class.is_unusual(answer) && test.input.len() <= class.longest {
            class.keep(&test.input);
        }
    }

    fn keep_if_greatest(&mut self, test: &Test) {
        let least_time = self.least_time.insert(self.least_time.unwrap_or(Duration::MAX).min(test.reference_time));
        let is_cheap = test.reference_time <= *least_time + CHEAP_TIME;
        if let Some(class) = self.class_of(&test.input).filter(|_| is_cheap)
            && let Some(magnitude) = greatest_number(&test.answer).map(f64::abs)
            && magnitude >= class.magnitude
        {
            (class.greatest, class.magnitude) = (Some(test.input.clone()), magnitude);
        }
    }

    fn class_of(&mut self, input: &[u8]) -> Option<&mut LengthClass> {
        self.classes.get_mut(input.len().checked_ilog2()? as usize)
    }
}

/// The one of its first numbers that is furthest from zero.
pub(super) fn greatest_number(answer: &[u8]) -> Option<f64> {
    let numbers = answer.fields().take(MEASURED_TOKENS).filter_map(|token| token.to_str().ok()?.parse::<f64>().ok());
    numbers.filter(|number| number.is_finite()).max_by(|one, other| one.abs().total_cmp(&other.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answered(input: String, answer: &str, kind: InputKind) -> Test {
        Test { answer: answer.as_bytes().into(), kind, ..Test::of(input.into_bytes().into()) }
    }

    #[test]
    fn only_an_answer_that_is_rare_for_its_length_is_kept() {
        let mut finds = Finds::default();
        for number in 0..40 {
            finds.keep_if_unusual(&answered(format!("{number:02}"), ["Yes", "No"][number % 2], InputKind::Tiny));
            finds.keep_if_unusual(&answered(format!("{number:08}"), "No", InputKind::Small));
        }
        finds.keep_if_unusual(&answered("longer than any".into(), "Yes", InputKind::NearCase));
        assert!(finds.is_empty());
        finds.keep_if_unusual(&answered("12345678".into(), "Yes", InputKind::Small));
        assert_eq!(&finds.pick(0).unwrap()[..], b"12345678");
    }

    #[test]
    fn the_cheap_input_with_the_greatest_answer_is_kept() {
        let mut finds = Finds::default();
        for (input, answer) in [("10", "5"), ("11", "2 -70.5"), ("12", "69"), ("13", "inf")] {
            finds.consider(&answered(input.into(), answer, InputKind::Medium));
        }
        let costly = Test { reference_time: CHEAP_TIME * 2, ..answered("14".into(), "900", InputKind::Medium) };
        finds.consider(&costly);
        assert_eq!(&finds.pick(0).unwrap()[..], b"11");
    }
}
