//! The tests that a set is chosen from, and which wrong solutions fail on them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use anyhow::{Result, anyhow, bail};

use crate::engine::{Engine, Event, Job, JobSize, KeptTests, Submission};
use crate::judge::{Judge, Loaded, Prepared, ProblemPrograms, Test};
use crate::model::Verdict;
use crate::util::parallel::lock;

/// Each is known by its number, and has an input of its own.
pub struct Candidates<'a> {
    programs: &'a ProblemPrograms<'a>,
    tests: KeptTests<'a>,
    numbers: HashMap<blake3::Hash, usize>,
    all: Vec<Candidate>,
}

pub struct Candidate {
    /// What it probes.
    pub label: String,
    pub input_bytes: usize,
}

/// One solution's verdicts other than AC, by the candidate's place among those that it ran on.
pub type Failures = BTreeMap<usize, Verdict>;

/// How far each solution runs.
#[derive(Clone, Copy)]
pub enum Until {
    FirstFailure,
    /// Further timeouts would take too long.
    FirstTimeout,
}

impl Until {
    fn is_reached(self, verdict: Verdict) -> bool {
        match self {
            Self::FirstFailure => verdict != Verdict::AC,
            Self::FirstTimeout => verdict == Verdict::TLE,
        }
    }
}

struct TrialJob<'a> {
    candidates: &'a Candidates<'a>,
    numbers: &'a [usize],
    solutions: &'a [&'a Prepared],
    until: Until,
    failures: Mutex<Vec<Failures>>,
}

impl<'a> Candidates<'a> {
    pub fn new(programs: &'a ProblemPrograms<'a>) -> Self {
        Self { programs, tests: KeptTests::new(&programs.workspace.cache), numbers: HashMap::new(), all: Vec::new() }
    }

    pub fn has(&self, test: &Test) -> bool {
        self.numbers.contains_key(&blake3::hash(&test.input))
    }

    /// Gives its number. One that is there already keeps its label.
    pub fn add(&mut self, test: Test, label: String) -> Result<usize> {
        let number = *self.numbers.entry(blake3::hash(&test.input)).or_insert(self.all.len());
        if number == self.all.len() {
            self.all.push(Candidate { label, input_bytes: test.input.len() });
            drop(self.tests.get_or_load(number as u64, || Ok(Ok(test)))?);
        }
        Ok(number)
    }

    pub fn get(&self, number: usize) -> &Candidate {
        &self.all[number]
    }

    pub fn test(&self, number: usize) -> Result<Test> {
        let test = self.tests.get_or_load(number as u64, || bail!("the cache has no room for the cases"))?;
        test.map_err(|error| anyhow!("{error}"))
    }

    /// Runs each solution cold, on these candidates in order.
    pub fn try_on(
        &self,
        numbers: &[usize],
        solutions: &[&Prepared],
        until: Until,
        jobs: usize,
    ) -> Result<Vec<Failures>> {
        if solutions.is_empty() {
            return Ok(Vec::new());
        }
        let failures = Mutex::new(vec![Failures::new(); solutions.len()]);
        let job = TrialJob { candidates: self, numbers, solutions, until, failures };
        Engine::cold(self.programs, jobs).run(&job, JobSize::new(solutions.len(), 0..numbers.len() as u64))?;
        Ok(std::mem::take(&mut *lock(&job.failures)))
    }
}

impl Job for TrialJob<'_> {
    fn load(&self, _: &mut Judge, positions: Range<u64>) -> Result<Vec<Loaded>> {
        Ok(vec![Ok(self.candidates.test(self.numbers[positions.start as usize])?)])
    }

    fn submission(&self, number: usize) -> Submission<'_> {
        Submission::Ready(self.solutions[number])
    }

    fn stops(&self, _: usize, verdict: Verdict) -> bool {
        self.until.is_reached(verdict)
    }

    fn observe(&self, event: Event) -> Result<()> {
        match event {
            Event::Judged { submission, program, trials: [trial], .. } if !trial.judgement.passed() => {
                let ruling = &trial.judgement.ruling;
                if ruling.verdict == Verdict::JE {
                    bail!("{} could not be judged: {}", program.built.file_name(), ruling.detail);
                }
                lock(&self.failures)[submission].insert(trial.position as usize, ruling.verdict);
            }
            Event::NotJudged { error, .. } => bail!("{error}"),
            Event::Finished { submission, stopped_at: Some(last), .. } => {
                lock(&self.failures)[submission].retain(|&place, _| place as u64 <= last);
            }
            _ => {}
        }
        Ok(())
    }
}
