//! Options that choose the problem, or make one up on the spot.

mod loading;

use std::path::{Path, PathBuf};

pub use loading::StoredCases;

use super::limit_args::LimitArgs;
use crate::problem::{Convention, own};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Problem")]
pub struct ProblemArgs {
    /// `princesses`, or a problem folder or zip [default: what lies beside the submission, else princesses]
    #[arg(short, long, value_name = "NAME|DIR")]
    problem: Option<PathBuf>,
    /// A program whose answers are trusted
    #[arg(short, long, value_name = "PROGRAM")]
    reference: Option<PathBuf>,
    /// A program that prints an input, with any arguments, as in "gen.py 20"; a seed follows them
    #[arg(short, long, value_name = "PROGRAM")]
    generator: Vec<String>,
    /// A description of the input, which generates, validates and shrinks
    #[arg(short, long, value_name = "FILE")]
    format: Option<PathBuf>,
    /// The problem's statement, for its samples and limits; `stress` and `generate` also infer a description from it
    #[arg(long, value_name = "FILE")]
    statement: Option<PathBuf>,
    /// Narrow a variable of the description, as in n=1..8
    #[arg(long, value_name = "NAME=RANGE")]
    range: Vec<String>,
    /// lines, tokens, exact, ignore-case, float[:TOLERANCE], or a program [default: the judge's; lines on boj]
    #[arg(long, value_name = "NAME|PROGRAM")]
    checker: Option<PathBuf>,
    /// A program that accepts only valid inputs
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,
    /// A program that the submission talks to
    #[arg(long, value_name = "PROGRAM")]
    interactor: Option<PathBuf>,
    /// How the checker, validator and interactor given here are called
    #[arg(long, value_enum, default_value_t, value_name = "NAME")]
    convention: Convention,
    /// The file that solutions read in place of stdin
    #[arg(long, value_name = "NAME", value_parser = own::parse_file_name, conflicts_with = "interactor")]
    input_file: Option<String>,
    /// The file that solutions write in place of stdout
    #[arg(long, value_name = "NAME", value_parser = own::parse_file_name, conflicts_with = "interactor")]
    output_file: Option<String>,
    /// Printing nothing may be right on every input
    #[arg(long)]
    empty_answers: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[arg(skip)]
    is_another_problem: bool,
}

impl ProblemArgs {
    /// As if only `--problem` and the limits were given.
    pub fn of_named(problem: &Path, limits: &LimitArgs) -> Self {
        Self { problem: Some(problem.into()), limits: limits.clone(), ..Self::default() }
    }

    /// The same options, where the built-in problem is known not to be meant.
    pub fn of_another_problem(&self) -> Self {
        Self { is_another_problem: true, ..self.clone() }
    }
}
