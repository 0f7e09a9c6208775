//! Writes generated inputs, with their answers, as cases.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};

use super::GeneratedInputs;
use super::coverage::fingerprint;
use super::described::Order;
use super::reference::check_reference;
use super::save::ensure_nothing_is_lost;
use crate::engine::{Engine, Event, Job, JobSize};
use crate::judge::{Judge, Loaded, ProblemPrograms};
use crate::model::units::show_count;
use crate::model::{Listener, Note, Progress, Shard, Stage};
use crate::problem::Generator;
use crate::util::files;
use crate::util::parallel::lock;

/// Repeats are looked for among this many of the first cases.
const COMPARED: u64 = 100_000;

pub struct CaseWriter<'a> {
    pub folder: &'a Path,
    pub count: u64,
    pub shard: Shard,
    /// Whether a file that holds something else is overwritten.
    pub force: bool,
    pub listener: Listener<'a>,
}

struct WritingJob<'a> {
    writer: &'a CaseWriter<'a>,
    inputs: GeneratedInputs<'a>,
    seen: Mutex<HashSet<u64>>,
}

impl CaseWriter<'_> {
    pub fn write(&self, programs: &ProblemPrograms, seed: u64, jobs: usize) -> Result<Vec<Note>> {
        if let Generator::Space(space) = programs.problem.inputs.generator()? {
            let size = space(seed).size();
            ensure!(self.count <= size, "this problem has only {} different inputs", show_count(size));
        }
        let inputs = self.vetted_inputs(programs, seed, jobs)?;
        files::make_folder(self.folder)?;
        let count = self.shard.share_of(self.count);
        (self.listener)(Progress::Began(Stage::Cases(count)));
        let job = WritingJob { writer: self, inputs, seen: Mutex::default() };
        Engine::cold(programs, jobs).run(&job, JobSize { loads_all: true, ..JobSize::new(0, 0..count) })?;
        let repeats = job.inputs.note_of_repeats(lock(&job.seen).len() as u64, count.min(COMPARED));
        Ok(job.inputs.notes().into_iter().chain(repeats).collect())
    }

    /// Fails if they or their answers could not be trusted.
    pub(super) fn vetted_inputs<'p>(
        &self,
        programs: &'p ProblemPrograms<'p>,
        seed: u64,
        jobs: usize,
    ) -> Result<GeneratedInputs<'p>> {
        ensure!(programs.problem.can_answer(), "this problem has no reference; pass --reference");
        let mut inputs = GeneratedInputs::new(programs, seed, None)?;
        if let Some(error) = inputs.vet_generators(Some(self.count), jobs)? {
            bail!("{error}");
        }
        if let Some(wrong) = check_reference(programs, jobs, Some(self.folder))? {
            bail!("{}", wrong.error);
        }
        Ok(inputs)
    }

    fn path(&self, position: u64, ending: &str) -> PathBuf {
        let digits = (self.count.ilog10() as usize + 1).max(4);
        self.folder.join(format!("random-{:0digits$}.{ending}", self.shard.item(position) + 1))
    }

    fn write_all(&self, texts: &[(PathBuf, &[u8])]) -> Result<()> {
        if !self.force {
            texts.iter().try_for_each(|(path, content)| ensure_nothing_is_lost(path, content))?;
        }
        texts.iter().try_for_each(|(path, content)| files::write(path, content))
    }
}

impl Job for WritingJob<'_> {
    fn load(&self, judge: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        self.inputs.tests(judge, &[self.writer.shard.item(positions.start)], Order::Answered)
    }

    fn observe(&self, event: Event) -> Result<()> {
        let Event::Loaded { position, test } = event else { return Ok(()) };
        let (writer, input_path) = (self.writer, self.writer.path(position, "in"));
        let test = match test {
            Ok(test) => test,
            Err(error) => {
                let Some(input) = &error.input else { bail!("{error}") };
                writer.write_all(&[(input_path.clone(), input)])?;
                bail!("on {}, {error}", input_path.display())
            }
        };
        writer.write_all(&[(input_path, &test.input), (writer.path(position, "out"), &test.answer)])?;
        if position < COMPARED {
            lock(&self.seen).insert(fingerprint(&test.input));
        }
        (writer.listener)(Progress::Advanced(1));
        Ok(())
    }
}
