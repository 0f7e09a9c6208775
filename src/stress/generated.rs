//! The numbered inputs of a seed. `stress`, `generate` and `check` all draw from here.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::described::{Crashes, DescribedInputs, Order};
use super::generators::{self, Behaviour};
use super::groups::is_within_ranges;
use super::reference::samples;
use crate::engine::JudgedTest;
use crate::format::Format;
use crate::judge::{
    self, AnswerOrigin, Judge, JudgeError, Loaded, Objection, Prepared, ProblemPrograms, Role, Spelling, Test,
};
use crate::language::Source;
use crate::model::Note;
use crate::problem::{Generator, InputSpace};
use crate::run::Blob;
use crate::util::{files, parallel};

/// A generator may read its seed with `atoi`.
const SEED_MASK: u64 = i32::MAX as u64;

pub struct GeneratedInputs<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub(super) generator: Generator<'a>,
    pub(super) seed: u64,
    maker: Maker<'a>,
    ranges: Option<&'a Format>,
    /// Of each generator program, once they have been observed.
    behaviours: Vec<Behaviour>,
    with_empty_answer: OnceLock<Test>,
}

enum Maker<'a> {
    Space(Box<dyn InputSpace>),
    Format(Box<DescribedInputs<'a>>),
    Programs,
}

impl<'a> GeneratedInputs<'a> {
    /// A description's inputs take hints from the source of `submission`.
    pub fn new(programs: &'a ProblemPrograms<'a>, seed: u64, submission: Option<(&Source, &Prepared)>) -> Result<Self> {
        Ok(Self::within(programs, programs.problem.inputs.generator()?, None, seed, submission.as_slice()))
    }

    /// With `ranges`, a narrowed description, only inputs that it allows. What a generator program
    /// prints beyond them is skipped.
    pub fn within(
        programs: &'a ProblemPrograms<'a>,
        generator: Generator<'a>,
        ranges: Option<&'a Format>,
        seed: u64,
        submissions: &[(&Source, &Prepared)],
    ) -> Self {
        let generator = match (generator, ranges) {
            (Generator::Programs, _) | (_, None) => generator,
            (_, Some(narrowed)) => Generator::Format(narrowed),
        };
        let maker = match generator {
            Generator::Space(space) => Maker::Space(space(seed)),
            Generator::Format(format) => {
                Maker::Format(DescribedInputs::new(programs, format, seed, submissions).into())
            }
            Generator::Programs => Maker::Programs,
        };
        Self { programs, generator, seed, maker, ranges, behaviours: Vec::new(), with_empty_answer: OnceLock::new() }
    }

    /// Tests for a non-empty prefix of `indices`. Only a description has more than one order.
    pub fn tests(&self, judge: &mut Judge, indices: &[u64], order: Order) -> Result<Vec<Loaded>> {
        self.unvetted(judge, indices, order)?.into_iter().map(|test| self.vetted(test)).collect()
    }

    /// As [`Self::tests`], but empty answers are let through, since a later one may not be empty. A search asks
    /// [`Self::objection_to_empty_answers`] when it is over.
    pub(super) fn tests_to_search(&self, judge: &mut Judge, indices: &[u64], order: Order) -> Result<Vec<Loaded>> {
        self.unvetted(judge, indices, order)?.into_iter().map(|test| self.vetted_to_search(test)).collect()
    }

    fn vetted_to_search(&self, loaded: Loaded) -> Result<Loaded> {
        match loaded {
            Ok(test) if test.has_empty_answer() && self.programs.problem.mode.needs_answers() => {
                self.with_empty_answer.get_or_init(|| test.clone());
                Ok(Ok(test))
            }
            loaded => self.vetted(loaded),
        }
    }

    /// Why the empty answers of a search prove nothing, if the reference prints no other.
    pub(super) fn objection_to_empty_answers(&self) -> Result<Option<JudgeError>> {
        self.with_empty_answer.get().map_or(Ok(None), |test| Ok(self.vetted(Ok(test.clone()))?.err()))
    }

    pub fn vetted(&self, test: Loaded) -> Result<Loaded> {
        let cold = || Judge::cold(self.programs);
        // Most answers need no vetting, so the samples are not read before they are asked for.
        let stored = std::iter::once_with(|| samples(self.programs, None)).flat_map(|samples| match samples {
            Ok(samples) => samples.into_iter().map(|(_, sample)| Ok(sample)).collect(),
            Err(error) => vec![Err(error)],
        });
        let stored = stored.map(|sample| cold().answer_one(sample?));
        let generated = (0..).map(|index| Ok(self.unvetted(&mut cold(), &[index], Order::Seeded)?.remove(0)));
        judge::vetted(self.programs, test, AnswerOrigin::Reference, stored.chain(generated))
    }

    pub(super) fn may_repeat(&self) -> bool {
        !matches!(self.maker, Maker::Space(_))
    }

    /// Why an input is not known to be valid.
    pub(super) fn objection_to(&self, test: &Test) -> Result<Option<JudgeError>> {
        let detail = match judge::validate_input(&mut Judge::cold(self.programs), test, Spelling::Forgiving)? {
            None => return Ok(None),
            Some(Objection::ValidatorFailed(cause)) => cause,
            Some(Objection::Invalid(cause)) => format!("the generator made an invalid input: {cause}"),
        };
        Ok(Some(JudgeError::new(detail, Some(test.input.clone()))))
    }

    /// The generator program that prints this input, with its arguments and the seed.
    pub fn call(&self, index: u64) -> Option<String> {
        let Maker::Programs = self.maker else { return None };
        let GeneratorTurn { generator, seed } = self.turn(index);
        Some(format!("{} {seed}", self.programs.problem.inputs.generators[generator].call_name()))
    }

    pub(super) fn is_in_range(&self, input: &[u8]) -> bool {
        self.ranges.is_none_or(|format| is_within_ranges(format, input))
    }

    pub(super) fn observe(&self, passes: &[JudgedTest]) {
        if let Maker::Format(described) = &self.maker {
            described.observe(passes);
        }
    }

    pub(super) fn answer_late(&self, trial: &JudgedTest) -> Result<Option<Loaded>> {
        let Maker::Format(described) = &self.maker else { return Ok(None) };
        described.answer_late(trial)?.map(|test| self.vetted_to_search(test)).transpose()
    }

    /// For when tests that were loaded will not be observed.
    pub(super) fn forget_pending(&self) {
        if let Maker::Format(described) = &self.maker {
            described.forget_pending();
        }
    }

    pub(super) fn crashes_put_off(&self) -> Option<Crashes> {
        if let Maker::Format(described) = &self.maker { described.crashes_put_off() } else { None }
    }

    fn unvetted(&self, judge: &mut Judge, indices: &[u64], order: Order) -> Result<Vec<Loaded>> {
        match &self.maker {
            Maker::Space(space) => {
                let inputs = indices.iter().map(|&index| space.input(index).map(|input| Test::of(input.into())));
                judge.answer(inputs.collect::<Option<_>>().context("there are no more inputs")?)
            }
            Maker::Format(described) => described.tests(judge, indices, order),
            Maker::Programs => {
                let clean = |printed: Blob| Test::of(files::clean_input(printed.to_vec()).into());
                let mut tests = self.printed(judge, indices)?.into_iter().map(|printed| printed.map(clean)).peekable();
                match tests.next_if(Result::is_err) {
                    Some(error) => Ok(vec![error]),
                    None => self.answer_those_in_range(judge, tests.map_while(Result::ok).collect()),
                }
            }
        }
    }

    fn answer_those_in_range(&self, judge: &mut Judge, mut tests: Vec<Test>) -> Result<Vec<Loaded>> {
        let are_in_range: Vec<_> = tests.iter().map(|test| self.is_in_range(&test.input)).collect();
        let mut marks = are_in_range.iter();
        tests.retain(|_| marks.next() == Some(&true));
        let mut answered = if tests.is_empty() { Vec::new() } else { judge.answer(tests)? }.into_iter();
        let loaded = |&is_in_range| if is_in_range { answered.next() } else { Some(Err(JudgeError::skipped())) };
        Ok(are_in_range.iter().map_while(loaded).collect())
    }

    /// What the generator programs print for a prefix of `indices`, byte for byte.
    pub fn printed(&self, judge: &mut Judge, indices: &[u64]) -> Result<Vec<Result<Blob, JudgeError>>> {
        let (programs, mut printed) = (judge.programs, Vec::new());
        for (number, generator) in programs.with_role(Role::Generator).enumerate() {
            let seeds = indices.iter().map(|&index| self.turn(index)).filter(|turn| turn.generator == number);
            let calls: Vec<_> = seeds.map(|turn| generators::call(generator.source, turn.seed)).collect();
            printed.push(match calls.is_empty() {
                true => Vec::new().into_iter(),
                false => judge::print_inputs(&mut judge.runners, programs.prepared(generator)?, &calls)?.into_iter(),
            });
        }
        Ok(indices.iter().map_while(|&index| printed[self.turn(index).generator].next()).collect())
    }

    /// Each round gives every generator the same seed. Their order varies, so that no shard is left
    /// with only some of them. Under seed 0, round `n` has the seed `n`.
    pub(super) fn turn(&self, index: u64) -> GeneratorTurn {
        let count = self.programs.problem.inputs.generators.len() as u64;
        let round = index / count;
        let seed = (scramble(self.seed) ^ scramble(0)).wrapping_add(round) & SEED_MASK;
        let shift = if count > 1 && round > 0 { scramble(round) % count } else { 0 };
        GeneratorTurn { generator: ((index + shift) % count) as usize, seed }
    }

    /// Whether the first generator's input is plainly for another problem. If so, gives what one for this is called.
    pub fn foreign_input(&self) -> Option<&'static str> {
        let known = self.programs.problem.knowledge.as_ref().filter(|_| matches!(self.maker, Maker::Programs))?;
        // A generator that does not build or run is reported by the search.
        known.disowns_input(&self.printed(&mut Judge::cold(self.programs), &[0]).ok()?.pop()?.ok()?)
    }

    /// Observes the generator programs. An error means that `wanted` different inputs cannot be had.
    pub fn vet_generators(&mut self, wanted: Option<u64>, jobs: usize) -> Result<Option<JudgeError>> {
        let (programs, sources) = (self.programs, &self.programs.problem.inputs.generators);
        let own: Vec<_> = programs.with_role(Role::Generator).collect();
        self.behaviours = parallel::map(&own, jobs, |own| generators::observe(programs, own, self.turn(0).seed))?;
        if let Some(noun) = self.foreign_input() {
            anyhow::bail!("{} prints no {noun}; for another problem, pass --reference", sources[0].file_name());
        }
        let none_varies = wanted != Some(1) && self.behaviours.iter().all(|&behaviour| behaviour == Behaviour::Stuck);
        let faulty =
            sources.iter().zip(&self.behaviours).find(|&(_, &behaviour)| behaviour == Behaviour::Silent || none_varies);
        Ok(faulty.map(|(generator, &behaviour)| generators::fault(&generator.call_name(), behaviour)))
    }

    /// What has kept the inputs from being those of the seed.
    pub fn notes(&self) -> Vec<Note> {
        let generators = &self.programs.problem.inputs.generators;
        let of_generators =
            generators.iter().zip(&self.behaviours).filter_map(|(generator, behaviour)| match behaviour {
                Behaviour::Random => Some(Note::GeneratorIsRandom(generator.call_name())),
                Behaviour::Stuck if generators.len() > 1 => Some(Note::GeneratorIsStuck(generator.call_name())),
                _ => None,
            });
        if let Maker::Format(described) = &self.maker { described.notes() } else { of_generators.collect() }
    }

    pub fn note_of_repeats(&self, distinct: u64, runs: u64) -> Option<Note> {
        Note::of_repeats(distinct, runs).filter(|_| matches!(self.maker, Maker::Programs))
    }
}

pub struct GeneratorTurn {
    pub generator: usize,
    pub seed: u64,
}

fn scramble(value: u64) -> u64 {
    Xoshiro256PlusPlus::seed_from_u64(value).next_u64()
}
