use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail, ensure};

use super::machine_args::MachineArgs;
use super::problem_args::ProblemArgs;
use super::{Status, seed_or_random};
use crate::files;
use crate::judge::{Jury, Panel};
use crate::language::Builder;
use crate::parallel::{self, lock};
use crate::problem::{Generator, Problem, Reference};
use crate::report::{self, GenerationReport, Heading, Progress};
use crate::run::interrupt;
use crate::shard::Shard;
use crate::stress::{Inputs, repetition_note};
use crate::units::show_count;

const BATCH: u64 = 16;
const MOST_CASES: u64 = 100_000_000;
/// Repeats are looked for among this many of the first cases.
const COMPARED: u64 = 100_000;

#[derive(clap::Args)]
pub struct Args {
    /// How many cases to write
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_CASES))]
    count: u64,
    /// The same seed gives the same cases, the ones that `stress` tries [default: random]
    #[arg(short, long, value_name = "S")]
    seed: Option<u64>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Overwrite files that hold something else
    #[arg(long)]
    force: bool,
    /// Write only the Ith of N equal shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let problem = self.problem.load(None)?;
        let runs_programs = !matches!(problem.reference, Some(Reference::BuiltIn(_)))
            || matches!(problem.generator, Some(Generator::Programs(_)));
        // With no program to run, any kernel will do.
        let report = match runs_programs {
            true => {
                self.machine.with_builder(|builder| self.generate(&problem, builder, builder.machine.is_confined()))
            }
            false => self.generate(&problem, &self.machine.builder(None)?, true),
        };
        report::print(&report?, self.json)?;
        Ok(Status::Passed)
    }

    fn generate(&self, problem: &Problem, builder: &Builder, confined: bool) -> Result<GenerationReport> {
        let (seed, shard) = (seed_or_random(self.seed)?, self.shard.unwrap_or(Shard::WHOLE));
        let jury = Jury::for_generated_inputs(problem, builder);
        let mut inputs = Inputs::new(&jury, seed)?;
        if let Some(size) = inputs.space_size() {
            ensure!(self.count <= size, "this problem has only {} different inputs", show_count(size));
        }
        if let Some(fault) = inputs.vet_generators(Some(self.count), self.machine.jobs())? {
            bail!("{fault}");
        }
        files::make_folder(&self.out)?;
        let (distinct, count) = (self.write_cases(&inputs, shard)?, shard.share_of(self.count));
        let mut notes = inputs.notes();
        notes.extend(repetition_note(problem, distinct, count.min(COMPARED)));
        let out = self.out.display().to_string();
        Ok(GenerationReport { heading: Heading::new(problem, confined), seed, count, out, notes })
    }

    /// Returns how many of the compared inputs were distinct.
    fn write_cases(&self, inputs: &Inputs, shard: Shard) -> Result<u64> {
        let count = shard.share_of(self.count);
        let progress = Progress::counting("cases", count);
        let seen = Mutex::new(HashSet::new());
        let starts: Vec<_> = (0..count).step_by(BATCH as usize).collect();
        parallel::map(&starts, self.machine.jobs(), |&start| {
            let mut panel = Panel::cold(inputs.jury);
            for position in start..count.min(start + BATCH) {
                interrupt::check()?;
                let input = self.write_case(inputs, &mut panel, shard.item(position))?;
                if position < COMPARED {
                    lock(&seen).insert(input);
                }
                progress.advance(1);
            }
            Ok(())
        })?;
        Ok(seen.into_inner().unwrap_or_else(PoisonError::into_inner).len() as u64)
    }

    fn write_case<'a>(&self, inputs: &Inputs<'a>, panel: &mut Panel<'a>, index: u64) -> Result<blake3::Hash> {
        let digits = (self.count.ilog10() as usize + 1).max(4);
        let path = |ending: &str| self.out.join(format!("random-{:0digits$}.{ending}", index + 1));
        let write_all = |written: &[(PathBuf, &[u8])]| {
            if let Some((taken, _)) =
                written.iter().find(|(path, content)| !self.force && files::holds_something_else(path, content))
            {
                bail!(
                    "{} holds something else; choose another --out, or pass --force to overwrite it",
                    taken.display()
                );
            }
            written.iter().try_for_each(|(path, content)| files::write(path, content))
        };
        match inputs.tests(panel, &[index])?.remove(0) {
            Ok(test) => {
                write_all(&[(path("in"), &test.input), (path("out"), &test.answer)]).map(|()| blake3::hash(&test.input))
            }
            Err(fault) => {
                let Some(input) = &fault.input else { bail!("{fault}") };
                write_all(&[(path("in"), input)])?;
                bail!("on {}, {fault}", path("in").display())
            }
        }
    }
}
