//! A set of cases that spans the sizes and corners of each group, and fails given wrong solutions.

mod candidates;
mod choice;
pub(super) mod names;
mod spanning;

use anyhow::{Context, Result, bail, ensure};

use super::build::build_all;
use super::groups::{CaseGroup, CaseGroups};
use super::kills::{KillSearch, Target};
use super::save::ensure_nothing_is_lost;
use super::{CaseWriter, GeneratedInputs};
use crate::judge::ProblemPrograms;
use crate::language::{BuildError, Source};
use crate::model::results::{Kill, KilledSolution, Survival, Survivor, TestSet, WrittenCase};
use crate::model::{Note, Progress, Shard, Stage};
use crate::problem::Generator;
use crate::util::files;
use candidates::{Candidates, Until};
use choice::{Choice, Chooser};
use spanning::SpanningInputs;

const MOST_CASES: u64 = 10_000;

pub struct WrongSolution {
    pub name: String,
    pub source: Source,
}

pub struct SetWriter<'a> {
    pub programs: &'a ProblemPrograms<'a>,
    pub writer: &'a CaseWriter<'a>,
    pub search: &'a KillSearch<'a>,
    pub groups: &'a CaseGroups<'a>,
    pub seed: u64,
}

/// The set so far. Nothing is written before all of it is known.
struct SetSoFar<'a> {
    candidates: Candidates<'a>,
    /// Each with its candidate.
    cases: Vec<(WrittenCase, usize)>,
    /// Of each target.
    results: Vec<TargetResult>,
    notes: Vec<Note>,
}

#[derive(Default)]
struct TargetResult {
    kills: Vec<Kill>,
    /// In each group that it passes.
    survivals: Vec<Survival>,
}

impl SetWriter<'_> {
    pub fn write(&self, wrong: &[WrongSolution]) -> Result<(TestSet, Vec<Note>)> {
        let (programs, count) = (self.programs, self.writer.count as usize);
        let groups = self.groups.open_or_whole();
        ensure!(
            self.writer.shard == Shard::WHOLE,
            "a set with --kill or with groups is chosen as a whole; leave out --shard"
        );
        ensure!(self.writer.count <= MOST_CASES, "a set with --kill or with groups has at most {MOST_CASES} cases");
        ensure!(count >= groups.len(), "--count {count} is too few for {} groups", groups.len());

        (self.search.listener)(Progress::Began(Stage::Building));
        let sources: Vec<_> = wrong.iter().map(|solution| solution.source.clone()).collect();
        let built = build_all(programs, &sources, self.search.warm, self.search.jobs)?;
        let notes = self.writer.vetted_inputs(programs, self.seed, self.search.jobs)?.notes();
        files::make_folder(self.writer.folder)?;
        let (mut set, mut names, mut targets) = (TestSet::default(), Vec::new(), Vec::new());
        for (WrongSolution { name, source }, built) in wrong.iter().zip(&built) {
            let reason = match built {
                Ok(program) => {
                    names.push(name.clone());
                    targets.push(Target::new(programs, source, program)?);
                    continue;
                }
                Err(BuildError::Compile(error)) => Survival::DoesNotCompile(error.cause.clone()),
                Err(error) => Survival::NotJudged(error.to_string()),
            };
            set.survivors.push(Survivor { name: name.clone(), reason });
        }

        let results = targets.iter().map(|_| TargetResult::default()).collect();
        let mut draft = SetSoFar { candidates: Candidates::new(programs), cases: Vec::new(), results, notes };
        for (number, &group) in groups.iter().enumerate() {
            // What a group with few inputs cannot use goes to the later ones.
            let share = (count - draft.cases.len()) / (groups.len() - number);
            let added = self.add_group(group, number, share, &Vec::from_iter(&targets), &mut draft);
            match group {
                Some(group) => added.with_context(|| format!("the group {}", group.name()))?,
                None => added?,
            }
        }
        self.write_files(&draft)?;

        for (name, TargetResult { kills, survivals }) in names.into_iter().zip(draft.results) {
            // That it merely passed one group says the least.
            match survivals.into_iter().rev().min_by_key(|survival| matches!(survival, Survival::Passed { .. })) {
                Some(reason) if kills.is_empty() => set.survivors.push(Survivor { name, reason }),
                _ => set.killed.push(KilledSolution { name, kills }),
            }
        }
        set.cases = draft.cases.into_iter().map(|(case, _)| case).collect();
        draft.notes.extend((set.cases.len() < count).then_some(Note::FewInputs(set.cases.len() as u64)));
        draft.notes.extend(self.search.answers.note());
        Ok((set, Note::distinct(draft.notes)))
    }

    fn add_group(
        &self,
        group: Option<&CaseGroup>,
        number: usize,
        count: usize,
        targets: &[&Target],
        draft: &mut SetSoFar,
    ) -> Result<()> {
        let (search, narrowed) = (self.search, group.and_then(|group| group.narrowed.as_ref()));
        (search.listener)(Progress::Began(Stage::Choosing));
        let code: Vec<_> = targets.iter().map(|target| target.code()).collect();
        let seed = self.seed.wrapping_add(number as u64);
        let inputs_of = |generator| GeneratedInputs::within(self.programs, generator, narrowed, seed, &code);
        let usual = inputs_of(self.programs.problem.inputs.generator()?);
        let described = narrowed.map(|narrowed| inputs_of(Generator::Format(narrowed)));

        let (mut inputs, mut spanning) = (&usual, SpanningInputs::new(&usual, search.answers, search.jobs)?);
        let mut drawn = spanning.draw(count, &mut draft.candidates)?;
        draft.notes.extend(spanning.invalid.take());
        if let (Generator::Programs, Some(described), Some(group)) = (usual.generator, &described, group)
            && drawn.len() < count
        {
            draft.notes.push(Note::GroupFromDescription(group.name().into()));
            (inputs, spanning) = (described, SpanningInputs::new(described, search.answers, search.jobs)?);
            drawn.extend(spanning.draw(count - drawn.len(), &mut draft.candidates)?);
        }
        if drawn.is_empty() {
            let causes = draft.notes.iter().chain(&inputs.notes()).map(|note| format!("; {note}")).collect::<String>();
            bail!("no new input was valid and had an answer{causes}");
        }
        let choice = Chooser { search, inputs, targets, count }.choose(&drawn, &mut spanning, &mut draft.candidates)?;
        draft.notes.extend(inputs.notes());
        self.add_cases(group, choice, targets, draft)
    }

    /// Names them, and judges the targets on them as `validate` would.
    fn add_cases(
        &self,
        group: Option<&CaseGroup>,
        choice: Choice,
        targets: &[&Target],
        draft: &mut SetSoFar,
    ) -> Result<()> {
        let (first, digits) = (draft.cases.len(), (self.writer.count.ilog10() as usize + 1).max(2));
        let group_name = group.map(|group| group.name().to_owned());
        for &number in &choice.cases {
            let candidate = draft.candidates.get(number);
            let serial = format!("{:0digits$}", draft.cases.len() + 1);
            let stem = format!("{serial}-{}", candidate.label);
            let name = match group {
                Some(group) => {
                    let barred = self.groups.barred_to(&draft.candidates.test(number)?.input);
                    self.groups.name_in(group, &[&stem, &serial], &barred)?
                }
                None => stem,
            };
            draft
                .cases
                .push((WrittenCase { name, group: group_name.clone(), input_bytes: candidate.input_bytes }, number));
        }
        let programs: Vec<_> = targets.iter().map(|target| target.program).collect();
        let failures = draft.candidates.try_on(&choice.cases, &programs, Until::FirstFailure, self.search.jobs)?;
        for ((result, failures), survival) in draft.results.iter_mut().zip(failures).zip(choice.survivals) {
            match failures.first_key_value() {
                Some((&place, &verdict)) => {
                    result.kills.push(Kill { case: draft.cases[first + place].0.name.clone(), verdict })
                }
                None => result.survivals.push(survival),
            }
        }
        Ok(())
    }

    /// All or, if one would replace something else, none.
    fn write_files(&self, draft: &SetSoFar) -> Result<()> {
        let for_each_file = |act: &dyn Fn(&std::path::Path, &[u8]) -> Result<()>| {
            draft.cases.iter().try_for_each(|(case, number)| {
                let (test, path) = (draft.candidates.test(*number)?, self.writer.folder.join(&case.name));
                act(&path.with_added_extension("in"), &test.input)?;
                act(&path.with_added_extension("out"), &test.answer)
            })
        };
        if !self.writer.force {
            for_each_file(&ensure_nothing_is_lost)?;
        }
        for_each_file(&|path, content| {
            files::make_folder(files::folder_of(path)).and_then(|()| files::write(path, content))
        })
    }
}
