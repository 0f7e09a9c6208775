//! Attempts at one input, which change their sizes and their theme until every rule is met.

use super::random::Random;
use super::size::SizeRule;
use super::theme::{self, Theme};
use super::{InputGenerator, InputPlan, MAX_LEVEL, MAX_WASTE, ValueCap, Vocabulary};
use crate::format::error::{FormatError, Result};
use crate::format::layout::Walker;
use crate::format::model::Format;

const MAX_ATTEMPTS: u64 = 200;
/// After those, tiny inputs get this many more, since they cost little and meet a rare condition most often.
const TINY_ATTEMPTS: u64 = 2000;
const TINY_LEVEL: u32 = 3;
const TINY_WASTE: usize = 4096;

impl Format {
    /// Input number `index` of the seeded order, with no size or value above level `ceiling`.
    /// It is the same on any machine. An error points into the description.
    pub fn generate(&self, seed: u64, index: u64, ceiling: u32) -> Result<Vec<u8>> {
        self.generate_planned(&self.plan(seed, index).capped(ceiling), &Vocabulary::default())
    }

    /// The input of a plan, which now and then uses the numbers and words of `vocabulary`.
    pub fn generate_planned(&self, plan: &InputPlan, vocabulary: &Vocabulary) -> Result<Vec<u8>> {
        self.write_input(plan, vocabulary, |random| theme::choose(self, plan, random))
    }

    /// A rule that is rarely met can take minutes of attempts. They end with an error once this holds.
    pub fn give_up_when(&self, condition: fn() -> bool) {
        self.should_give_up.get_or_init(|| condition);
    }

    pub(super) fn write_input(
        &self,
        plan: &InputPlan,
        vocabulary: &Vocabulary,
        choose: impl Fn(&mut Random) -> (SizeRule, Theme),
    ) -> Result<Vec<u8>> {
        let mut level = plan.size_level.min(MAX_LEVEL);
        let (mut attempt, mut waste, mut highest) = (0, 0, MAX_LEVEL);
        let mut cap = None;
        loop {
            let mut random = Random::new(plan.seed, plan.index, attempt);
            // Some rules can be met only by smaller inputs, and some only by larger ones.
            let tried = match attempt {
                0..8 => level,
                8..40 => random.between(0, level.into()) as u32,
                40..MAX_ATTEMPTS => random.between(0, highest.into()) as u32,
                _ => random.between(0, highest.min(TINY_LEVEL).into()) as u32,
            };
            let (sizes, theme) = choose(&mut random);
            let sizes = match attempt {
                0 => sizes,
                1..8 if level < plan.size_level => sizes,
                2..8 if plan.size_level == MAX_LEVEL && cap.is_some() => SizeRule::Largest,
                1 if plan.size_level == MAX_LEVEL => SizeRule::Largest,
                _ => SizeRule::Any,
            };
            let theme = if attempt < 6 { theme } else { Theme::Mixed };
            let mut generator = InputGenerator::new(self, vocabulary, random, tried, sizes, theme);
            if cap.is_some() {
                (generator.cap, generator.shares) = (cap, Some(1));
            }
            // A stream of its own, so that these leave the other draws as they are.
            let mut aside = Random::new(plan.seed, plan.index, MAX_ATTEMPTS + TINY_ATTEMPTS + attempt);
            generator.input.start_mending(Some(aside.fraction()));
            generator.choose_habits(&mut aside);
            generator.value_level = match attempt {
                0..40 => plan.value_level,
                40..MAX_ATTEMPTS => tried.max(plan.value_level),
                _ => tried,
            };
            generator.value_cap = if attempt < 40 { plan.value_cap } else { ValueCap::NONE };
            let Err(error) = generator.node(&self.root) else {
                return Ok(generator.input.bytes);
            };
            attempt += 1;
            cap = generator.next_cap.filter(|_| attempt < 8);
            let spent = generator.waste + generator.input.bytes.len();
            waste += spent;
            let go_smaller = generator.too_large || spent > MAX_WASTE / 128 && waste > MAX_WASTE / 8;
            if go_smaller {
                highest = tried.saturating_sub(if waste > MAX_WASTE / 2 { 4 } else { 1 });
                level = level.min(highest);
            }
            let is_spent = attempt == MAX_ATTEMPTS + TINY_ATTEMPTS || attempt > MAX_ATTEMPTS && spent > TINY_WASTE;
            let is_unwanted = self.should_give_up.get().is_some_and(|condition| condition());
            if is_spent || is_unwanted || waste > MAX_WASTE && tried == 0 || waste > 2 * MAX_WASTE {
                return Err(FormatError { message: format!("cannot generate an input: {}", error.message), ..error });
            }
        }
    }
}
