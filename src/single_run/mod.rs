//! One run of a submission, for its author to see. Its output is compared with nothing.

mod input;

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

pub use input::GivenInput;
use input::{Arrival, Incoming};

use crate::diagnosis::{Diagnosis, Effort, Symptom};
use crate::judge::{Failure, Judgement, Prepared, ProblemPrograms, Test, limit_or_exit_verdict};
use crate::language::Source;
use crate::model::{Comparison, RunSummary, Verdict};
use crate::problem::{Checker, Mode, Problem};
use crate::run::{Blob, LiveRun, Outcome};
use crate::util::files;

/// A pipe that ends without a longer pause is given as a file, as a judge gives its input.
const LONGEST_PAUSE: Duration = Duration::from_millis(300);

pub struct SingleRun<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub source: &'a Source,
    pub submission: &'a Prepared,
    pub effort: Effort,
}

pub struct EndedRun {
    /// Its output is only that of an output file.
    pub outcome: Outcome,
    /// `None` if it was too much to keep.
    input: Option<Blob>,
}

/// Keeps how a solution is run, and drops what rules on it. The user takes an interactor's place.
pub fn without_judging(problem: Problem) -> Problem {
    let mode = Mode::Batch { checker: Checker::BuiltIn(Comparison::Lines), files: problem.mode.files().clone() };
    Problem { mode, knowledge: None, ..problem }
}

impl SingleRun<'_> {
    /// In a conversation, a person types the input and reads the output as it goes.
    pub fn carry_out(
        &self,
        input: GivenInput,
        is_conversation: bool,
        stdout: Box<dyn Write + Send>,
        stderr: Box<dyn Write + Send>,
    ) -> Result<EndedRun> {
        let Self { programs, submission, .. } = self;
        let pause = if is_conversation { Duration::ZERO } else { LONGEST_PAUSE };
        // An input file must be whole before the program starts.
        let pause = programs.problem.mode.files().input.is_none().then_some(pause);
        let arrival = match input {
            GivenInput::Whole(bytes) => Arrival::Whole(bytes),
            GivenInput::Stdin => Incoming::start(io::stdin()).gather(pause).context("cannot read stdin")?,
        };
        let (whole, stream) = match arrival {
            Arrival::Whole(bytes) => (self.cleaned(bytes), None),
            Arrival::Ongoing(stream) => (Blob::default(), Some(Box::new(stream) as _)),
        };
        let is_streamed = stream.is_some();
        let mut program = submission.built.program(submission.program.limits);
        program.output_file = submission.program.output_file.clone();
        if is_conversation {
            program.command.env.push(("PYTHONUNBUFFERED".into(), "1".into()));
        }
        // A runtime such as Node.js would try to take a terminal over, which confinement forbids.
        let is_native = Path::new(&program.command.argv[0]).starts_with(submission.built.folder());
        let ran = LiveRun {
            machine: &programs.workspace.machine,
            program: &program,
            call: &Test::of(whole.clone()).call(programs.problem),
            has_terminal: is_conversation && is_streamed && is_native,
            stream,
            stdout,
            stderr,
        }
        .run()?;
        submission.built.ensure_whole()?;
        Ok(EndedRun { outcome: ran.outcome, input: if is_streamed { ran.streamed } else { Some(whole) } })
    }

    /// An input that the problem's description does not allow is run all the same.
    fn cleaned(&self, bytes: Vec<u8>) -> Blob {
        let bytes = files::clean_input(bytes);
        let format = self.programs.problem.inputs.format.as_ref();
        format.and_then(|format| format.normalize(&bytes).ok()).unwrap_or(bytes).into()
    }

    /// The hint for a crash may take further runs, whose output is not shown.
    pub fn summary(&self, EndedRun { outcome, input }: EndedRun) -> RunSummary {
        let Self { programs, source, submission, effort } = *self;
        let ruling = limit_or_exit_verdict(&outcome, &submission.program.limits);
        let mut summary = RunSummary {
            name: source.file_name(),
            cpu: outcome.usage.cpu,
            memory: outcome.usage.memory,
            failure: ruling.as_ref().map(|ruling| (ruling.verdict, ruling.detail.clone())),
            hint: None,
        };
        let judgement = Judgement::new(ruling, outcome);
        if let (Verdict::RE | Verdict::MLE, Some(input)) = (judgement.ruling.verdict, input) {
            let failure = Failure { test: Test::of(input), judgement };
            let hints = Diagnosis { programs, source, submission, effort }.hints(Symptom::Failed(&failure));
            summary.hint = hints.into_iter().next();
        }
        summary
    }
}
