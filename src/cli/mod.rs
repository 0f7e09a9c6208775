//! The command line: one short file per command, and the options that they share.

mod check;
mod doctor;
mod explain;
mod export;
mod generate;
mod grade;
mod infer;
mod init;
mod limit_args;
mod listen;
mod machine_args;
mod manual;
mod merge;
mod precompile;
mod problem_args;
mod replay;
mod report_args;
mod run;
mod solve;
mod stress;
mod submission_args;
mod validate;
mod watch_args;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::model::Verdict;

const EXIT_STATUS: &str = "Exit status: 0 if nothing failed, 1 if a submission did, 2 if the call, the problem or \
                           tribunal itself is at fault, 130 if interrupted.";

/// An offline online-judge grader and stress tester
#[derive(Parser)]
#[command(name = "tribunal", version, after_help = EXIT_STATUS, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Build a submission and run it once, under the limits
    Run(run::RunArgs),
    /// Judge submissions on stored cases
    Validate(validate::ValidateArgs),
    /// Compare submissions with the reference on generated inputs, and shrink each one's first failure
    Stress(stress::StressArgs),
    /// Print an input description, inferred from a statement, sample cases or both
    Infer(infer::InferArgs),
    /// Say why a submission fails on one input
    Explain(explain::ExplainArgs),
    /// Write generated cases as NAME.in and NAME.out; with --kill, ones that fail wrong solutions
    Generate(generate::GenerateArgs),
    /// Print the reference's answer to an input
    Solve(solve::SolveArgs),
    /// Test a problem folder: its inputs, its answers and its labelled submissions
    Check(check::CheckArgs),
    /// Write a problem as an ICPC package
    Export(export::ExportArgs),
    /// Grade a class's work, student by student, on one or more problems
    Grade(grade::GradeArgs),
    /// Start a problem folder
    Init(init::InitArgs),
    /// Receive problems from the browser extension Competitive Companion
    Listen(listen::ListenArgs),
    /// Join the results of shards
    Merge(merge::MergeArgs),
    /// Test the toolchains and the protections on this machine
    Doctor(doctor::DoctorArgs),
    /// Print a shell's completion script
    Completions(manual::CompletionArgs),
    /// Print the man page
    Man(manual::ManArgs),
    #[command(name = precompile::NAME, hide = true)]
    Precompile(precompile::PrecompileArgs),
}

/// Ordered so that the worst of several is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    Fault = 2,
    Interrupted = 130,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::AC => Self::Passed,
            Verdict::JE => Self::Fault,
            _ => Self::Failed,
        }
    }
}

impl Cli {
    pub fn run(self) -> Result<Status> {
        match self.command {
            CliCommand::Run(args) => args.run(),
            CliCommand::Validate(args) => args.run(),
            CliCommand::Stress(args) => args.run(),
            CliCommand::Infer(args) => args.run(),
            CliCommand::Explain(args) => args.run(),
            CliCommand::Generate(args) => args.run(),
            CliCommand::Solve(args) => args.run(),
            CliCommand::Check(args) => args.run(),
            CliCommand::Grade(args) => args.run(),
            CliCommand::Export(args) => args.run(),
            CliCommand::Init(args) => args.run(),
            CliCommand::Listen(args) => args.run(),
            CliCommand::Merge(args) => args.run(),
            CliCommand::Doctor(args) => args.run(),
            CliCommand::Completions(args) => args.run(),
            CliCommand::Man(args) => args.run(),
            CliCommand::Precompile(args) => args.run(),
        }
    }
}

/// The one given, or a fresh one that is short enough to retype.
fn seed_or_random(seed: Option<u64>) -> Result<u64> {
    use rand::TryRng;
    match seed {
        Some(seed) => Ok(seed),
        None => Ok((rand::rngs::SysRng.try_next_u32()? % 1_000_000_000).into()),
    }
}
