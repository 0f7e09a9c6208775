//! What is judged, as data, with one loader for each layout.

mod built_in;
mod case;
pub mod cases;
mod documents;
pub mod expectations;
mod folder;
mod inputs;
mod kattis;
mod knowledge;
mod layouts;
mod library_checker;
mod mode;
pub mod own;
mod polygon;
mod princesses;
mod rules;
pub mod statement;
mod testcase_ac;
pub mod verdict_classes;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

pub use built_in::Parts;
pub use case::{Case, CaseFiles, CaseHome, CaseOptions, Content, Printing, SharedOptions};
pub use documents::Documents;
pub use inputs::{Generator, InputRules, InputSpace};
pub use kattis::LONGEST_PATTERN;
pub use knowledge::{Knowledge, WrongOutput};
pub use mode::{Checker, Convention, Helper, IoFiles, Mode};
pub use rules::JudgeRules;

use crate::language::Source;
use crate::model::scoring::{Group, Scoring};
use crate::model::{Comparison, Limits, MIB};
use crate::util::{files, regex};
use expectations::Expectations;
use folder::Folder;

const DEFAULT_LIMITS: Limits = Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: 256 * MIB };
/// Of a package that lists its tests or gives their number.
const MOST_TESTS: usize = 100_000;

pub struct Problem {
    pub name: String,
    /// Follows the name in the first line of a report.
    pub title: Option<String>,
    pub limits: Limits,
    pub mode: Mode,
    pub rules: JudgeRules,
    pub inputs: InputRules,
    pub reference: Option<Reference>,
    pub cases: Vec<Case>,
    /// The names of the cases that solvers may see, where the problem lists them. See `is_sample`.
    pub samples: Option<HashSet<String>>,
    /// `set_scoring` sets it.
    pub scoring: Option<Scoring>,
    /// For the groups of a legacy ICPC package that ask for one.
    pub grader: Option<Source>,
    /// Globs of the file names that students hand in for it.
    pub handed_in_as: Vec<String>,
    pub case_files: CaseFiles,
    pub expectations: Expectations,
    pub knowledge: Option<Box<dyn Knowledge>>,
    /// What it was read from.
    pub folder: Option<Folder>,
}

#[allow(clippy::large_enum_variant, reason = "a problem has one")]
pub enum Reference {
    Function(fn(&[u8]) -> Result<Vec<u8>>),
    Program(Source),
}

impl Problem {
    /// A problem with the default limits and checker, and nothing else yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            title: None,
            limits: DEFAULT_LIMITS,
            mode: Mode::Batch { checker: Checker::BuiltIn(Comparison::Lines), files: IoFiles::default() },
            rules: JudgeRules::default(),
            inputs: InputRules::default(),
            reference: None,
            cases: Vec::new(),
            samples: None,
            scoring: None,
            grader: None,
            handed_in_as: Vec::new(),
            case_files: CaseFiles::default(),
            expectations: Expectations::default(),
            knowledge: None,
            folder: None,
        }
    }

    /// The description is a guess and every sample has an answer, so an input without one has
    /// probably broken a promise of the statement.
    pub fn doubts_empty_answers(&self) -> bool {
        let has_answer = |case: &Case| match &case.answer {
            Some(Content::Held(answer)) => !answer.trim_ascii().is_empty(),
            Some(Content::File(path)) => path.metadata().is_ok_and(|file| file.len() > 1),
            _ => false,
        };
        self.inputs.is_guessed()
            && self.mode.needs_answers()
            && self.reference.is_some()
            && !self.rules.allows_empty_answers
            && !self.cases.is_empty()
            && self.cases.iter().all(has_answer)
    }

    /// For a package whose programs make its tests. Some of them take long, so their work is kept.
    fn generating_its_cases(name: String) -> Self {
        let mut problem = Self::new(name);
        problem.rules.helper_limits.time = Duration::from_secs(60);
        problem.rules.is_settled = true;
        problem.case_files.are_cached = true;
        problem
    }

    /// Call it once the problem has its cases, which learn what they are worth.
    pub fn set_scoring(&mut self, scoring: Scoring) -> Result<()> {
        scoring.check_requirements()?;
        let mut worth = HashMap::new();
        for (name, points) in scoring.root.with_subgroups().into_iter().flat_map(Group::own_cases) {
            let most = worth.entry(name).or_insert(points);
            *most = if points > *most { points } else { *most };
        }
        for case in &mut self.cases {
            let options = case.options.get_or_insert_with(|| Arc::new(self.rules.usual_options.clone()));
            Arc::make_mut(options).worth = worth.get(case.name.as_str()).copied().flatten();
        }
        self.scoring = Some(scoring);
        Ok(())
    }

    /// Unless the problem lists its samples, they are the cases that are named or filed as such.
    pub fn is_sample(&self, case: &str) -> bool {
        match &self.samples {
            Some(samples) => samples.contains(case),
            None => {
                !case.starts_with("secret/") && regex!(r"(?i)(^|/)[\d_-]*(sample|example)s?([^a-z]|$)").is_match(case)
            }
        }
    }

    /// A case's own, or else the usual ones.
    pub fn options_of<'a>(&'a self, own: &'a SharedOptions) -> &'a CaseOptions {
        own.as_deref().unwrap_or(&self.rules.usual_options)
    }

    /// Adds to the title.
    pub fn mention(&mut self, text: &str) {
        self.title = Some(self.title.as_ref().map_or(text.into(), |title| format!("{title}; {text}")));
    }

    /// The clean form of an input as a person saved it.
    pub fn typed(&self, input: Vec<u8>) -> Result<Vec<u8>> {
        let input = files::clean_input(input);
        if let Some(noun) = self.knowledge.as_ref().and_then(|known| known.disowns_input(&input)) {
            bail!("this is not a {noun}; for another problem, pass --reference");
        }
        Ok(if let Some(format) = &self.inputs.format { format.normalize(&input)? } else { input })
    }

    /// Whether an input without a stored answer can be judged.
    pub fn can_answer(&self) -> bool {
        self.reference.is_some() || !self.mode.needs_answers()
    }

    /// Whether making and answering inputs takes no program, and so works on any kernel.
    pub fn needs_no_program(&self) -> bool {
        matches!(self.reference, Some(Reference::Function(_))) && self.inputs.generators.is_empty()
    }

    pub fn lacks_checker(&self) -> bool {
        matches!(self.mode, Mode::Batch { checker: Checker::Missing, .. })
    }

    pub fn ensure_checker(&self) -> Result<()> {
        ensure!(
            !self.lacks_checker(),
            "{} is special-judged but has no checker; pass --checker, or add checker.cpp to a testcase.ac folder",
            self.name
        );
        Ok(())
    }
}
