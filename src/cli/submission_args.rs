//! Options for how a submission is built and run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::class::{Roster, SubmissionFinder};
use crate::diagnosis::Effort;
use crate::judge::ProblemPrograms;
use crate::language::{Define, Source};
use crate::model::Depth;

#[derive(clap::Args)]
pub struct SubmissionArgs {
    /// The submission's language, such as cpp20 or pypy [default: by its file name]
    #[arg(short, long, value_name = "ID")]
    language: Option<String>,
    /// Define a macro, JVM property, Rust cfg or environment variable for the submission; may be repeated
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    /// Build C and C++ with sanitizers and debug containers, to find undefined behaviour
    #[arg(long)]
    pub sanitize: bool,
    /// Start a fresh process for every run, also to search, shrink and diagnose
    #[arg(long)]
    pub cold: bool,
}

impl SubmissionArgs {
    pub fn effort(&self, depth: Depth) -> Effort {
        Effort { depth, warm: !self.cold }
    }

    /// Each of many submissions gets only a brief diagnosis.
    pub fn effort_for(&self, roster: &Roster) -> Effort {
        self.effort(if roster.is_class() { Depth::Brief } else { Depth::Short })
    }

    /// The submissions among `paths`. A folder may hold the `unlisted` files without a mention.
    pub fn find<'a>(
        &self,
        paths: &[PathBuf],
        programs: &'a ProblemPrograms<'a>,
        unlisted: impl Iterator<Item = &'a Path>,
    ) -> Result<Roster> {
        SubmissionFinder { programs, template: self.source("", programs), unlisted: unlisted.collect() }.find(paths)
    }

    pub fn source(&self, path: impl Into<PathBuf>, programs: &ProblemPrograms) -> Source {
        let off_limits = programs.paths().into();
        Source {
            off_limits,
            language: self.language.clone(),
            sanitize: self.sanitize,
            defines: self.defines.clone(),
            judge: programs.problem.rules.judge,
            ..Source::new(path)
        }
    }
}
