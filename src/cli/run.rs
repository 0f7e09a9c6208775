use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Status;
use super::machine_args::MachineArgs;
use super::problem_args::ProblemArgs;
use super::submission_args::SubmissionArgs;
use super::watch_args::{self, WatchArgs};
use crate::diagnosis;
use crate::judge::{ProblemPrograms, result_of_build};
use crate::language::BuildError;
use crate::model::{Depth, Progress, Stage};
use crate::report::{self, PassThrough};
use crate::run::interrupt;
use crate::single_run::{self, GivenInput, SingleRun};
use crate::util::files::{self, LARGEST_CASE};

const STDIN: &str = "/dev/stdin";

#[derive(clap::Args)]
pub struct RunArgs {
    /// A source, an executable or a jar
    #[arg(value_name = "SUBMISSION")]
    path: PathBuf,
    /// The input [default: stdin]
    #[arg(value_name = "INPUT_FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    watch: WatchArgs,
    #[command(flatten)]
    submission: SubmissionArgs,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl RunArgs {
    pub fn run(self) -> Result<Status> {
        if self.watch.watch {
            return self.repeat();
        }
        let problem = single_run::without_judging(self.problem.load_for_run(&self.path, &self.machine)?);
        let input = match self.input_file() {
            Some(path) => GivenInput::Whole(files::read(path, LARGEST_CASE)?),
            None => GivenInput::Stdin,
        };
        self.machine.with_workspace(|workspace| self.build_and_run(&ProblemPrograms::new(&problem, workspace), input))
    }

    fn input_file(&self) -> Option<&Path> {
        self.input.as_deref().filter(|path| path.as_os_str() != "-")
    }

    fn build_and_run(&self, programs: &ProblemPrograms, input: GivenInput) -> Result<Status> {
        let (source, effort) = (&self.submission.source(&self.path, programs), self.submission.effort(Depth::Short));
        let built = with_spinner(Stage::Building, || programs.build_submission(source));
        interrupt::check()?;
        let submission = &match built {
            Ok(submission) => submission,
            Err(error @ BuildError::Compile(_)) => {
                let mut result = result_of_build(&source.file_name(), Err(&error));
                result.hints = diagnosis::of_build_error(programs, source, &error, effort);
                report::print_compile_error(&result);
                return Ok(Status::Failed);
            }
            Err(error) => return Err(error.into()),
        };
        let run = SingleRun { programs, source, submission, effort };
        let stdout = PassThrough::stdout();
        let is_conversation = stdout.is_terminal() && self.input_file().is_none() && io::stdin().is_terminal();
        if is_conversation {
            report::print_typing_prompt();
        }
        let ended = run.carry_out(input, is_conversation, Box::new(stdout), Box::new(PassThrough::stderr()));
        // Where the problem has an output file, this is its content.
        let written = ended.as_ref().map_or(Ok(()), |ended| PassThrough::stdout().write_all(&ended.outcome.output));
        report::end_passed_output();
        written.context("cannot write to stdout")?;
        let ended = ended?;
        let summary = with_spinner(Stage::Diagnosing, || run.summary(ended));
        report::print_run(&summary);
        Ok(if summary.failure.is_some() { Status::Failed } else { Status::Passed })
    }

    /// A terminal is asked anew in each run. What a pipe gives is kept for all of them.
    fn repeat(&self) -> Result<Status> {
        let mut command = watch_args::current_command();
        let is_repeatable = self.input_file().is_none_or(|path| !files::is_special(path));
        ensure!(is_repeatable, "with --watch, the input must be a plain file, or come on stdin");
        if self.input_file().is_some() || io::stdin().is_terminal() {
            return watch_args::repeat(&command);
        }
        let mut kept = tempfile::NamedTempFile::new()?;
        match Path::new(STDIN).canonicalize().ok().filter(|path| path.is_file()) {
            Some(redirected) => {
                command.inputs.push(redirected.clone());
                command.stdin = Some(redirected);
            }
            None => {
                kept.write_all(&files::read_stream(io::stdin(), 0, LARGEST_CASE).context("cannot read stdin")?)?;
                command.stdin = Some(kept.path().into());
            }
        }
        watch_args::repeat(&command)
    }
}

fn with_spinner<T>(stage: Stage, work: impl FnOnce() -> T) -> T {
    report::with_progress(|listener| {
        listener(Progress::Began(stage));
        work()
    })
}
