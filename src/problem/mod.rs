//! What is judged, as data, with one loader for each layout.

mod built_in;
pub mod cases;
mod documents;
pub mod expectations;
mod folder;
mod kattis;
mod knowledge;
mod library_checker;
mod mode;
mod other_layouts;
pub mod own;
mod polygon;
mod princesses;
pub mod statement;
mod testcase_ac;
pub mod verdict_classes;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use built_in::Parts;
pub use cases::{Case, CaseOptions, Content, Printing, SharedOptions};
pub use documents::Documents;
pub use kattis::LONGEST_PATTERN;
pub use knowledge::{Knowledge, WrongOutput};
pub use mode::{Checker, Convention, Helper, IoFiles, Mode};

use crate::format::Format;
use crate::language::{Included, OnlineJudge, Source, Table};
use crate::model::results::{InferredDescription, Skipped};
use crate::model::scoring::{Group, Scoring};
use crate::model::{Comparison, Limits, MIB};
use crate::util::archive::{self, Unpacked};
use crate::util::{files, regex};
use expectations::Expectations;
use folder::Folder;

pub const DEFAULT_LIMITS: Limits = Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: 256 * MIB };
const HELPER_LIMITS: Limits = Limits { time: Duration::from_secs(10), memory: 2048 * MIB, output: 1024 * MIB };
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

/// What differs from one judge to another.
pub struct JudgeRules {
    /// Whose flags and allowances apply. `Problem::set_judge` changes it.
    pub judge: OnlineJudge,
    /// Whether the judge's allowances, if it has any, are added to the limits.
    pub allowance: bool,
    /// Whether Java starts only from a class `Main` in no package.
    pub wants_main_class: bool,
    /// The comparison that came with the judge. `None` once a checker is named.
    pub usual_comparison: Option<Comparison>,
    /// For generators, checkers and validators, and the least that a reference gets.
    pub helper_limits: Limits,
    /// Replaces the reference's usual time limit.
    pub reference_time: Option<Duration>,
    /// Checkers see outputs and answers, and validators inputs, without the blanks that end a line or the text.
    pub trims_for_checker: bool,
    /// A run that the checker gives less than full credit is AC, and not WA.
    pub accepts_partial_credit: bool,
    /// Validators see a CRLF as a newline, as they do on Windows.
    pub forgives_crlf: bool,
    /// A testlib checker's points are a percentage of the case's.
    pub points_are_percent: bool,
    /// Printing nothing may be right on every test.
    pub allows_empty_answers: bool,
    /// Where the checker is missing, a run is still judged for crashes and limits.
    pub runs_without_checker: bool,
    /// The checker and the use of files are known to be right, so no hint suggests others.
    pub is_settled: bool,
    /// For inputs that bring none of their own.
    pub usual_options: CaseOptions,
    pub included: Arc<Included>,
}

/// Which inputs are valid, and where new ones come from.
#[derive(Default)]
pub struct InputRules {
    pub format: Option<Format>,
    /// The description as a report shows it, if it was inferred.
    pub inferred: Option<InferredDescription>,
    pub validators: Vec<Helper>,
    pub generators: Vec<Source>,
    /// Every possible input, in an order that depends on the seed.
    pub space: Option<fn(u64) -> Box<dyn InputSpace>>,
}

#[derive(Default)]
pub struct CaseFiles {
    /// Those among the cases that are part of none.
    pub unused: Vec<Skipped>,
    /// The zips that the problem's files lie in.
    pub unpacked: Vec<Unpacked>,
    /// Whether what programs print for the cases, inputs and answers, is kept in the cache.
    pub are_cached: bool,
    /// The SHA-256 that each `NAME.in` and `NAME.out` should have, if the problem records them.
    pub hashes: Option<BTreeMap<String, String>>,
    /// `None` in a layout whose cases must be listed somewhere.
    pub home: Option<CaseHome>,
}

/// Where a new case must lie to become one of the problem's.
#[derive(Clone)]
pub struct CaseHome {
    pub folder: PathBuf,
    /// What its files' names start with.
    pub prefix: &'static str,
    pub answer_ending: &'static str,
}

impl CaseHome {
    /// For `NAME.in` and `NAME.out`.
    pub fn plain(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), prefix: "", answer_ending: "out" }
    }
}

#[allow(clippy::large_enum_variant, reason = "a problem has one")]
pub enum Reference {
    Function(fn(&[u8]) -> Result<Vec<u8>>),
    Program(Source),
}

#[derive(Clone, Copy)]
pub enum Generator<'a> {
    Programs,
    Space(fn(u64) -> Box<dyn InputSpace>),
    Format(&'a Format),
}

pub trait InputSpace: Sync {
    fn size(&self) -> u64;
    /// A different input for each index below `size`.
    fn input(&self, index: u64) -> Option<Vec<u8>>;
}

impl InputRules {
    /// An input that the reference fails on is then probably invalid.
    pub fn is_guessed(&self) -> bool {
        self.inferred.is_some()
    }

    /// Whether the description may allow inputs that the problem does not.
    pub fn may_be_loose(&self) -> bool {
        self.is_guessed() || !self.validators.is_empty()
    }

    pub fn generator(&self) -> Result<Generator<'_>> {
        let programs = (!self.generators.is_empty()).then_some(Generator::Programs);
        let first = programs.or(self.space.map(Generator::Space)).or(self.format.as_ref().map(Generator::Format));
        first.context("this problem has no way to make inputs; pass --generator or --format")
    }
}

impl Problem {
    /// A problem with the default limits and checker, and nothing else yet.
    pub fn new(name: impl Into<String>) -> Self {
        let rules = JudgeRules {
            judge: OnlineJudge::default(),
            allowance: true,
            wants_main_class: true,
            usual_comparison: Some(Comparison::Lines),
            helper_limits: HELPER_LIMITS,
            reference_time: None,
            trims_for_checker: false,
            accepts_partial_credit: false,
            forgives_crlf: false,
            points_are_percent: false,
            allows_empty_answers: false,
            runs_without_checker: false,
            is_settled: false,
            usual_options: CaseOptions::default(),
            included: Arc::default(),
        };
        Self {
            name: name.into(),
            title: None,
            limits: DEFAULT_LIMITS,
            mode: Mode::Batch { checker: Checker::BuiltIn(Comparison::Lines), files: IoFiles::default() },
            rules,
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

    /// A folder, its settings file, or a zip of it.
    pub fn from_folder(path: &Path) -> Result<Self> {
        if archive::is_zip(path) {
            let unpacked = folder::unpack(path)?;
            let folder = Folder { zip: Some(path.into()), ..Folder::open(&unpacked.root)? };
            let mut problem = Self::read(folder).map_err(|error| unpacked.restore_names(&error))?;
            problem.case_files.unpacked.push(unpacked);
            return Ok(problem);
        }
        let is_settings =
            [own::FILE, kattis::FILE, polygon::FILE, library_checker::FILE].iter().any(|file| path.ends_with(file));
        Self::read(Folder::open(if is_settings { files::folder_of(path) } else { path })?)
    }

    fn read(folder: Folder) -> Result<Self> {
        let problem = Self::read_by_layout(&folder)?;
        Ok(Self { folder: Some(folder), ..problem })
    }

    fn read_by_layout(folder: &Folder) -> Result<Self> {
        if folder.has(own::FILE) {
            own::load(folder)
        } else if kattis::recognises(folder) && (folder.has("data") || other_layouts::describe(folder).is_none()) {
            kattis::load(folder)
        } else if folder.has(polygon::FILE) {
            polygon::load(folder)
        } else if folder.has(library_checker::FILE) {
            library_checker::load(folder)
        } else if testcase_ac::recognises(folder)? {
            testcase_ac::load(folder)
        } else if let Some(only) = library_checker::only_problem_in(folder)? {
            library_checker::load(&only)
        } else if let Some(what) = other_layouts::describe(folder) {
            bail!("{} {what}", folder.root.display())
        } else {
            bail!(
                "{} is no problem folder: it has no problem.toml, problem.yaml, problem.xml, info.toml or correct* file",
                folder.root.display()
            )
        }
    }

    /// A checker that was named or set stays.
    pub fn set_judge(&mut self, judge: OnlineJudge) {
        self.rules.judge = judge;
        self.follow_judge(Table::built_in());
    }

    /// Takes over what this table says of the problem's judge.
    pub fn follow_judge(&mut self, table: &Table) {
        let settings = table.judge(self.rules.judge);
        self.rules.wants_main_class = settings.wants_main_class;
        if let Mode::Batch { checker: Checker::BuiltIn(comparison), .. } = &mut self.mode
            && Some(*comparison) == self.rules.usual_comparison
        {
            *comparison = settings.comparison();
            self.rules.usual_comparison = Some(*comparison);
        }
    }

    /// No judge's usual comparison replaces this one.
    pub fn name_checker(&mut self, checker: Checker) {
        self.mode.set_checker(checker);
        self.rules.usual_comparison = None;
    }

    /// Whether answers are compared in the judge's usual way, because nothing names a checker.
    pub fn has_usual_comparison(&self) -> bool {
        matches!(self.mode, Mode::Batch { checker: Checker::BuiltIn(own), .. } if Some(own) == self.rules.usual_comparison)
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
