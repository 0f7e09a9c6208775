//! The numbered inputs of a seed. `generate` and `stress` both draw from here.

use anyhow::{Context, Result};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::generators::{self, Behaviour};
use super::hangs::Hangs;
use super::sizes::Sizes;
use crate::format::{Format, MAX_LEVEL};
use crate::judge::{AnswerOrigin, Fault, FaultKind, Jury, Panel, Prepared, Test};
use crate::problem::{Generator, InputSpace, Problem};
use crate::run::{Blob, Call};
use crate::units::counted;

/// A batch ends once it holds this much, so that large inputs come one at a time.
const BATCH_BYTES: usize = 256 << 10;
/// A generator may read its seed with `atoi`.
const SEED_MASK: u64 = i32::MAX as u64;
/// How often an input is drawn again because the reference hangs on it.
const REDRAWS: u64 = 200;
pub const REPEATS_ITSELF: &str = "the generator repeats itself";

pub struct Inputs<'a> {
    pub jury: &'a Jury<'a>,
    pub seed: u64,
    kind: Kind<'a>,
    sizes: Sizes,
    hangs: Hangs,
    /// Of each generator program, once they have been observed.
    behaviours: Vec<Behaviour>,
}

enum Kind<'a> {
    Space(Box<dyn InputSpace>),
    Format(&'a Format),
    Programs(Vec<&'a Prepared>),
}

impl<'a> Inputs<'a> {
    pub fn new(jury: &'a Jury<'a>, seed: u64) -> Result<Self> {
        let kind = match jury.problem.generator()? {
            Generator::Space(space) => Kind::Space(space(seed)),
            Generator::Format => {
                Kind::Format(jury.problem.format.as_ref().context("this problem has no input description")?)
            }
            Generator::Programs(_) => Kind::Programs(jury.generators()?),
        };
        Ok(Self { jury, seed, kind, sizes: Sizes::new(false), hangs: Hangs::default(), behaviours: Vec::new() })
    }

    /// How many inputs there are, where they are all different and nothing is left out.
    pub fn space_size(&self) -> Option<u64> {
        if let Kind::Space(space) = &self.kind { Some(space.size()) } else { None }
    }

    /// For a search with a budget of time: sizes at which the reference is slow come more rarely.
    pub fn rationed(self) -> Self {
        Self { sizes: Sizes::new(true), ..self }
    }

    /// Tests for a non-empty prefix of `indices`.
    pub fn tests(&self, panel: &mut Panel<'a>, indices: &[u64]) -> Result<Vec<Result<Test, Fault>>> {
        let nth = |index: usize| Ok(self.unvetted(&mut Panel::cold(self.jury), &[index as u64])?.pop());
        let mut tests = Vec::with_capacity(indices.len());
        for test in self.unvetted(panel, indices)? {
            tests.push(match test {
                Ok(test) => panel.vetted(test, AnswerOrigin::Reference, nth)?,
                fault => fault,
            });
        }
        Ok(tests)
    }

    fn unvetted(&self, panel: &mut Panel<'a>, indices: &[u64]) -> Result<Vec<Result<Test, Fault>>> {
        match &self.kind {
            Kind::Space(space) => {
                let inputs = indices.iter().map(|&index| space.input(index).map(|input| Test::of(input.into())));
                panel.answer(inputs.collect::<Option<_>>().context("there are no more inputs")?)
            }
            Kind::Format(format) => loop {
                let tests = self.described(format, panel, indices)?;
                if !tests.is_empty() {
                    break Ok(tests);
                }
            },
            Kind::Programs(_) => {
                let mut printed = self.printed(panel, indices)?.into_iter().map(|input| input.map(Test::of)).peekable();
                match printed.next_if(Result::is_err) {
                    Some(fault) => Ok(vec![fault]),
                    None => panel.answer(printed.map_while(Result::ok).collect()),
                }
            }
        }
    }

    /// Ends before an input that was too much for the reference, which comes smaller next time.
    fn described(&self, format: &Format, panel: &mut Panel<'a>, indices: &[u64]) -> Result<Vec<Result<Test, Fault>>> {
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
        let mut tests = panel.answer(made)?;
        for (at, test) in tests.iter().enumerate() {
            match test {
                Ok(test) => self.sizes.note_time(test.reference_time, levels[at]),
                Err(fault) if fault.kind == FaultKind::TooHeavy && self.avoid(format, fault, levels[at])? => {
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
    fn avoid(&self, format: &Format, fault: &Fault, level: u32) -> Result<bool> {
        let Some(input) = &fault.input else { return Ok(false) };
        Ok(self.hangs.add_if_hang(self.jury, format, input, level, self.sizes.slow_time())?
            || self.sizes.give_up(level))
    }

    /// What the generator programs print for a prefix of `indices`.
    pub(super) fn printed(&self, panel: &mut Panel<'a>, indices: &[u64]) -> Result<Vec<Result<Blob, Fault>>> {
        let Kind::Programs(generators) = &self.kind else { return Ok(Vec::new()) };
        // Drawn, not taken in turn, so that no shard is left with only some of them.
        let pick = |index: u64| {
            (if index < generators.len() as u64 { index } else { scramble(index) } % generators.len() as u64) as usize
        };
        let mut printed = Vec::new();
        for (position, generator) in generators.iter().enumerate() {
            let calls: Vec<_> =
                indices.iter().filter(|&&index| pick(index) == position).map(|&index| self.call(index)).collect();
            printed.push(if calls.is_empty() { Vec::new() } else { panel.generate(generator, &calls)? }.into_iter());
        }
        Ok(indices.iter().map_while(|&index| printed[pick(index)].next()).collect())
    }

    fn call(&self, index: u64) -> Call {
        Call { args: vec![(scramble(self.seed).wrapping_add(index) & SEED_MASK).to_string()], ..Call::default() }
    }

    /// Observes the generator programs. A fault means that `wanted` different inputs cannot be had.
    pub fn vet_generators(&mut self, wanted: Option<u64>, jobs: usize) -> Result<Option<Fault>> {
        let Kind::Programs(programs) = &self.kind else { return Ok(None) };
        self.behaviours = crate::parallel::map(programs, jobs, |generator| {
            generators::observe(&mut Panel::cold(self.jury), generator, |index| self.call(index))
        })?;
        let none_varies = wanted != Some(1) && self.behaviours.iter().all(|&behaviour| behaviour == Behaviour::Stuck);
        let mut observed = programs.iter().zip(&self.behaviours);
        let faulty = observed.find(|&(_, &behaviour)| behaviour == Behaviour::Silent || none_varies);
        Ok(faulty.map(|(generator, &behaviour)| generators::fault(generator, behaviour)))
    }

    /// Keeps cold any generator whose own randomness a warm start would freeze.
    pub(super) fn keep_generators_random(&self, panel: &mut Panel<'a>) -> Result<()> {
        let Kind::Programs(programs) = &self.kind else { return Ok(()) };
        for (&generator, _) in programs.iter().zip(&self.behaviours).filter(|(_, seen)| **seen == Behaviour::Random) {
            let twice = panel.run_all(generator, &[self.call(0), self.call(0)])?;
            if *twice[0].output == *twice[1].output {
                panel.keep_cold(generator);
            }
        }
        Ok(())
    }

    /// What has kept the inputs from being those of the seed.
    pub fn notes(&self) -> Vec<String> {
        let Kind::Programs(programs) = &self.kind else {
            let limit = self.jury.reference().map(|reference| reference.program.limits.time);
            return limit.ok().and_then(|limit| self.sizes.note(limit)).into_iter().chain(self.hangs.note()).collect();
        };
        let note = |(generator, behaviour): (&&Prepared, &Behaviour)| {
            let what = match behaviour {
                Behaviour::Random => "gives different inputs for one seed, so --seed cannot repeat this run",
                Behaviour::Stuck if programs.len() > 1 => "gives the same input for every seed",
                _ => return None,
            };
            Some(format!("{} {what}; seed it from its first argument", generator.built.file_name()))
        };
        programs.iter().zip(&self.behaviours).filter_map(note).collect()
    }

    /// A description knows no rule that only a generator keeps, so its inputs are worth keeping.
    pub fn are_printed(&self) -> bool {
        matches!(self.kind, Kind::Programs(_))
    }
}

/// Calls out a generator program that has mostly printed what it printed before.
pub fn repetition_note(problem: &Problem, distinct: u64, runs: u64) -> Option<String> {
    repetition(distinct, runs).filter(|_| matches!(problem.generator, Some(Generator::Programs(_))))
}

pub fn repetition(distinct: u64, runs: u64) -> Option<String> {
    let repeats = runs > 1 && distinct <= runs / 2;
    repeats.then(|| {
        format!(
            "{REPEATS_ITSELF}: {} in {}; wider ranges would try more",
            counted(distinct, "distinct input"),
            counted(runs, "run")
        )
    })
}

fn scramble(value: u64) -> u64 {
    Xoshiro256PlusPlus::seed_from_u64(value).next_u64()
}
