//! The numbered inputs of a seed. `stress`, `generate` and `check` all draw from here.

use anyhow::{Context, Result};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::generators::{self, Behaviour};
use super::hangs::Hangs;
use super::sizes::Sizes;
use crate::format::{Format, MAX_LEVEL};
use crate::judge::{self, AnswerOrigin, Judge, JudgeError, JudgeErrorKind, Loaded, ProblemPrograms, Role, Test};
use crate::model::Note;
use crate::problem::{Generator, InputSpace};
use crate::run::Blob;
use crate::util::{files, parallel};

/// A batch ends once it holds this much, so that large inputs come one at a time.
const BATCH_BYTES: usize = 256 << 10;
/// A generator may read its seed with `atoi`.
const SEED_MASK: u64 = i32::MAX as u64;
/// How often an input is drawn again because the reference hangs on it.
const REDRAWS: u64 = 200;

pub struct GeneratedInputs<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    seed: u64,
    maker: Maker<'a>,
    sizes: Sizes,
    hangs: Hangs,
    /// Of each generator program, once they have been observed.
    behaviours: Vec<Behaviour>,
}

enum Maker<'a> {
    Space(Box<dyn InputSpace>),
    Format(&'a Format),
    Programs,
}

impl<'a> GeneratedInputs<'a> {
    /// If `is_timed`, sizes at which the reference is slow come more rarely.
    pub fn new(programs: &'a ProblemPrograms<'a>, seed: u64, is_timed: bool) -> Result<Self> {
        let maker = match programs.problem.inputs.generator()? {
            Generator::Space(space) => Maker::Space(space(seed)),
            Generator::Format(format) => Maker::Format(format),
            Generator::Programs => Maker::Programs,
        };
        Ok(Self { programs, seed, maker, sizes: Sizes::new(is_timed), hangs: Hangs::default(), behaviours: Vec::new() })
    }

    /// Tests for a non-empty prefix of `indices`.
    pub fn tests(&self, judge: &mut Judge, indices: &[u64]) -> Result<Vec<Loaded>> {
        self.unvetted(judge, indices)?.into_iter().map(|test| self.vetted(test)).collect()
    }

    pub fn vetted(&self, test: Loaded) -> Result<Loaded> {
        let others = (0..).map(|index| Ok(self.unvetted(&mut Judge::cold(self.programs), &[index])?.remove(0)));
        judge::vetted(self.programs, test, AnswerOrigin::Reference, others)
    }

    fn unvetted(&self, judge: &mut Judge, indices: &[u64]) -> Result<Vec<Loaded>> {
        match &self.maker {
            Maker::Space(space) => {
                let inputs = indices.iter().map(|&index| space.input(index).map(|input| Test::of(input.into())));
                judge.answer(inputs.collect::<Option<_>>().context("there are no more inputs")?)
            }
            Maker::Format(format) => loop {
                let tests = self.described(format, judge, indices)?;
                if !tests.is_empty() {
                    break Ok(tests);
                }
            },
            Maker::Programs => {
                let clean = |printed: Blob| Test::of(files::clean_input(printed.to_vec()).into());
                let mut tests = self.printed(judge, indices)?.into_iter().map(|printed| printed.map(clean)).peekable();
                match tests.next_if(Result::is_err) {
                    Some(error) => Ok(vec![error]),
                    None => judge.answer(tests.map_while(Result::ok).collect()),
                }
            }
        }
    }

    /// Ends before an input that was too much for the reference, which comes smaller next time.
    fn described(&self, format: &Format, judge: &mut Judge, indices: &[u64]) -> Result<Vec<Loaded>> {
        let (mut made, mut levels, mut bytes) = (Vec::new(), Vec::new(), 0);
        for &index in indices {
            let (input, level) = self.draw(format, index)?;
            bytes += input.len();
            made.push(Test::of(input.into()));
            levels.push(level);
            if bytes >= BATCH_BYTES {
                break;
            }
        }
        let mut tests = judge.answer(made)?;
        for (at, test) in tests.iter().enumerate() {
            match test {
                Ok(test) => self.sizes.note_time(test.reference_time, levels[at]),
                Err(fault) if fault.kind == JudgeErrorKind::TooHeavy && self.avoid(format, fault, levels[at])? => {
                    tests.truncate(at);
                    break;
                }
                Err(_) => {}
            }
        }
        Ok(tests)
    }

    /// An input with its level. One that the reference hangs on gives way to another, which may be larger.
    fn draw(&self, format: &Format, index: u64) -> Result<(Vec<u8>, u32)> {
        let draw = |seed, index| {
            let level = self.sizes.level(index, format.level(seed, index, MAX_LEVEL));
            anyhow::Ok((format.generate(seed, index, level).context("the input description")?, level))
        };
        for redraw in 0..REDRAWS {
            let (input, level) = draw(self.seed.wrapping_add(redraw), index + redraw)?;
            if !self.hangs.includes(&input) {
                return Ok((input, level));
            }
        }
        anyhow::bail!("the reference hangs on {REDRAWS} inputs in a row")
    }

    /// Keeps the input that was too much for the reference, or else its size, from coming again.
    fn avoid(&self, format: &Format, fault: &JudgeError, level: u32) -> Result<bool> {
        let Some(input) = &fault.input else { return Ok(false) };
        Ok(self.hangs.add_if_hang(self.programs, format, input, level, self.sizes.slow_time())?
            || self.sizes.give_up(level))
    }

    /// What the generator programs print for a prefix of `indices`, byte for byte.
    pub fn printed(&self, judge: &mut Judge, indices: &[u64]) -> Result<Vec<Result<Blob, JudgeError>>> {
        let (programs, mut printed) = (judge.programs, Vec::new());
        for (number, generator) in programs.with_role(Role::Generator).enumerate() {
            let seeds = indices.iter().map(|&index| self.turn(index)).filter(|turn| turn.generator == number);
            let calls: Vec<_> = seeds.map(|turn| generators::call(turn.seed)).collect();
            printed.push(match calls.is_empty() {
                true => Vec::new().into_iter(),
                false => judge::print_inputs(&mut judge.runners, programs.prepared(generator)?, &calls)?.into_iter(),
            });
        }
        Ok(indices.iter().map_while(|&index| printed[self.turn(index).generator].next()).collect())
    }

    /// Each round gives every generator the same seed. Their order varies, so that no shard is left
    /// with only some of them. Under seed 0, round `n` has the seed `n`.
    pub fn turn(&self, index: u64) -> GeneratorTurn {
        let count = self.programs.problem.inputs.generators.len() as u64;
        let round = index / count;
        let seed = (scramble(self.seed) ^ scramble(0)).wrapping_add(round) & SEED_MASK;
        let shift = if count > 1 && round > 0 { scramble(round) % count } else { 0 };
        GeneratorTurn { generator: ((index + shift) % count) as usize, seed }
    }

    /// Observes the generator programs. An error means that `wanted` different inputs cannot be had.
    pub fn vet_generators(&mut self, wanted: Option<u64>, jobs: usize) -> Result<Option<JudgeError>> {
        let (programs, sources) = (self.programs, &self.programs.problem.inputs.generators);
        let own: Vec<_> = programs.with_role(Role::Generator).collect();
        self.behaviours =
            parallel::map(&own, jobs, |own| generators::observe(programs, programs.prepared(own)?, self.turn(0).seed))?;
        if let Some(known) = &programs.problem.knowledge
            && !own.is_empty()
            && let Some(Ok(first)) = self.printed(&mut Judge::cold(programs), &[0])?.pop()
            && let Some(noun) = known.disowns_input(&first)
        {
            anyhow::bail!("{} prints no {noun}; for another problem, pass --reference", sources[0].file_name());
        }
        let none_varies = wanted != Some(1) && self.behaviours.iter().all(|&behaviour| behaviour == Behaviour::Stuck);
        let faulty =
            sources.iter().zip(&self.behaviours).find(|&(_, &behaviour)| behaviour == Behaviour::Silent || none_varies);
        Ok(faulty.map(|(generator, &behaviour)| generators::fault(&generator.file_name(), behaviour)))
    }

    /// What has kept the inputs from being those of the seed.
    pub fn notes(&self) -> Vec<Note> {
        let generators = &self.programs.problem.inputs.generators;
        let of_generators =
            generators.iter().zip(&self.behaviours).filter_map(|(generator, behaviour)| match behaviour {
                Behaviour::Random => Some(Note::GeneratorIsRandom(generator.file_name())),
                Behaviour::Stuck if generators.len() > 1 => Some(Note::GeneratorIsStuck(generator.file_name())),
                _ => None,
            });
        let of_sizes =
            self.sizes.note(|| self.programs.reference().ok().map(|reference| reference.program.limits.time));
        of_generators.chain(of_sizes).chain(self.hangs.note()).collect()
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
