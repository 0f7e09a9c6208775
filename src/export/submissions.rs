//! `submissions/`: the labelled solutions, and what is claimed of each.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::cases::ReadyCase;
use super::groups::CaseFolder;
use super::programs::is_python;
use super::{PackageWriter, names, yaml};
use crate::language::Source;
use crate::model::Verdict;
use crate::model::results::package::{Addition, Loss};
use crate::model::scoring::Score;
use crate::problem::expectations::{Bound, Expectation, ExpectedScore, Labelled, ScoreRange};
use crate::problem::verdict_classes::VerdictClass::{self, Ac, Rte, Tle, Wa};
use crate::problem::verdict_classes::{ACCEPTED, FAILING_FOLDERS};
use crate::problem::{LONGEST_PATTERN, Reference};
use crate::util::files::{self, LARGEST_SOURCE};

const ANY: [VerdictClass; 4] = [Ac, Wa, Tle, Rte];
/// For a submission that need neither pass nor fail.
const OTHER: &str = "other";

type Classes = BTreeSet<VerdictClass>;

/// The keys of `submissions.yaml` for one submission, on all cases or on some.
#[derive(Default)]
struct Claims {
    permitted: Option<Classes>,
    required: Option<Classes>,
    /// Each with its value as YAML.
    other_keys: BTreeMap<&'static str, String>,
}

impl PackageWriter<'_> {
    pub(super) fn write_submissions(&mut self, cases: &[ReadyCase], folders: &[CaseFolder]) -> Result<()> {
        let (mut text, mut taken, mut widened) = (String::new(), HashSet::new(), BTreeSet::new());
        let mut has_accepted = false;
        for labelled in self.solutions() {
            let mut claims = self.claims_of(&labelled, cases, folders);
            let mut whole = claims.remove("").unwrap_or_default();
            let folder = whole.folder();
            let name = match self.write_submission(&labelled.source, folder, &mut whole, &mut taken) {
                Ok(name) => name,
                Err(cause) => {
                    self.result.not_carried.push(Loss::Submission { name: labelled.name, cause: format!("{cause:#}") });
                    continue;
                }
            };
            if whole.permits_more_than_its_folder() {
                widened.insert(folder);
            }
            text += &format!("{}:\n{}", yaml(&name), whole.text("  "));
            for (pattern, claim) in claims {
                text += &format!("  {}:\n{}", yaml(&pattern), claim.text("    "));
            }
            has_accepted |= folder == ACCEPTED;
            self.result.submissions += 1;
        }
        if !has_accepted {
            self.result.to_add.push(Addition::AcceptedSubmission);
        }
        let wider = widened.iter().map(|folder| format!("{folder}:\n  permitted: {}\n", yaml(&ANY)));
        if text.is_empty() {
            Ok(())
        } else {
            self.draft.write("submissions/submissions.yaml", wider.collect::<String>() + &text)
        }
    }

    /// The reference too, which may be a brute force if another solution is accepted.
    fn solutions(&mut self) -> Vec<Labelled> {
        let mut all = self.problem.expectations.submissions.clone();
        if let Some(Reference::Program(source)) = &self.problem.reference
            && !all.iter().any(|labelled| labelled.source.path == source.path)
        {
            let mut reference = Labelled::new(&source.file_name(), "", source.clone(), &[]);
            if all.iter().any(Labelled::must_pass) {
                let permitted = Some(vec![Verdict::AC, Verdict::TLE, Verdict::MLE]);
                reference.expectations = vec![Expectation { permitted, ..Expectation::default() }];
            } else {
                self.result.to_add.push(Addition::TimedReference { name: source.file_name() });
            }
            all.push(reference);
        }
        all
    }

    /// By the pattern of the cases that they speak of, which is empty for all.
    fn claims_of(
        &mut self,
        labelled: &Labelled,
        cases: &[ReadyCase],
        folders: &[CaseFolder],
    ) -> BTreeMap<String, Claims> {
        let mut claims = BTreeMap::<String, Claims>::new();
        for rule in &labelled.expectations {
            let pattern = if rule.cases.is_some() { pattern_of(rule, cases, folders) } else { Some(String::new()) };
            match pattern {
                Some(pattern) => {
                    claims.entry(pattern).or_default().add(rule, self.problem.expectations.cover_every_case)
                }
                None => {
                    let cases = rule.cases.as_ref().map(|glob| glob.glob().to_string()).unwrap_or_default();
                    self.result.not_carried.push(Loss::Claim { name: labelled.name.clone(), cases });
                }
            }
        }
        claims
    }

    /// Gives its name below `submissions/`.
    fn write_submission(
        &self,
        source: &Source,
        folder: &str,
        claims: &mut Claims,
        taken: &mut HashSet<String>,
    ) -> Result<String> {
        let builder = &self.programs.workspace.builder;
        let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = names::unused(&stem, taken);
        if !builder.table.knows(source) {
            let ending = source.path.extension().unwrap_or_default().to_string_lossy();
            let name = format!("{folder}/{stem}.{}", names::legal(&ending));
            claims.other_keys.extend(source.language.as_ref().map(|language| ("language", yaml(language))));
            self.draft.write(&format!("submissions/{name}"), files::read(&source.path, LARGEST_SOURCE)?)?;
            return Ok(name);
        }

        let mut packed = builder.pack(source)?;
        if packed.has_main_class() {
            // One that does not compile is for the judge's tools to report.
            let class = self.programs.build_submission(source).map(|prepared| prepared.built.entry.clone());
            claims
                .other_keys
                .extend(class.ok().filter(|class| class != "Main").map(|class| ("entrypoint", yaml(&class))));
        } else if let Some(entry) = &source.entry {
            claims.other_keys.insert("entrypoint", yaml(entry));
        } else if is_python(&packed) && packed.files.len() > 1 {
            packed.rename_main("__main__");
            claims.other_keys.insert("entrypoint", yaml(&packed.main));
        } else if !source.path.is_dir() {
            packed.rename_main(&stem);
        }
        let is_one_file = packed.files.len() == 1 && Path::new(&packed.main).file_stem() == Some(stem.as_ref());
        let holder = if is_one_file { folder.into() } else { format!("{folder}/{stem}") };
        for (name, content) in &packed.files {
            self.draft.write_program(&format!("submissions/{holder}/{name}"), content)?;
        }
        Ok(if is_one_file { format!("{holder}/{}", packed.main) } else { holder })
    }
}

impl Claims {
    fn add(&mut self, rule: &Expectation, covers_every_case: bool) {
        let required = rule.required.as_deref().map(classes);
        // Such a label says nothing of the cases after the one that bears it out.
        let is_loose = !covers_every_case && required.is_some();
        if let Some(new) = rule.permitted.as_deref().filter(|_| !is_loose).map(classes) {
            self.permitted = Some(self.permitted.take().map_or(new.clone(), |old| &old & &new));
        }
        let usual_bound = match (&required, &self.permitted) {
            (Some(required), _) if required.iter().eq(&[Tle]) => Some(Bound::Upper),
            (_, Some(permitted)) if !permitted.contains(&Tle) => Some(Bound::Lower),
            _ => None,
        };
        self.required = self.required.take().into_iter().chain(required).min_by_key(Classes::len);
        if rule.bound != usual_bound
            && covers_every_case
            && (rule.permitted.is_some() || rule.required.is_some() || rule.bound.is_some())
        {
            let choice = rule.bound.map_or("false", |bound| if bound == Bound::Lower { "lower" } else { "upper" });
            self.other_keys.insert("use_for_time_limit", choice.into());
        }
        self.other_keys.extend(rule.message.as_ref().map(|message| ("message", yaml(message))));
        let score = match rule.score {
            Some(ExpectedScore::Within(ScoreRange::Exactly(score))) => Some(yaml(&score)),
            Some(ExpectedScore::Within(ScoreRange::Between(least, most))) => Some(yaml(&[least, most])),
            Some(ExpectedScore::ShortOf(Some(best))) if best.0 > 0.0 => {
                Some(yaml(&[Score(0.0), Score(best.0 - 0.01).rounded()]))
            }
            _ => None,
        };
        self.other_keys.extend(score.map(|score| ("score", score)));
    }

    fn folder(&self) -> &'static str {
        if self.permitted.as_ref().is_some_and(|permitted| permitted.iter().eq(&[Ac])) {
            return ACCEPTED;
        }
        let fits = |usual: &[VerdictClass]| {
            self.required.as_ref().is_some_and(|own| own.iter().all(|class| usual.contains(class)))
        };
        FAILING_FOLDERS.iter().find(|(_, required)| fits(required)).map_or(OTHER, |(folder, _)| folder)
    }

    fn permits_more_than_its_folder(&self) -> bool {
        let permitted = self.permitted.clone().unwrap_or(ANY.into());
        let usual = FAILING_FOLDERS.iter().find(|(folder, _)| *folder == self.folder());
        usual.is_some_and(|(_, required)| permitted.iter().any(|class| *class != Ac && !required.contains(class)))
    }

    fn text(&self, indent: &str) -> String {
        let permitted = ("permitted", yaml(&self.permitted.clone().unwrap_or(ANY.into())));
        let required = self.required.as_ref().map(|required| ("required", yaml(required)));
        let keys = [permitted].into_iter().chain(required).chain(self.other_keys.clone());
        keys.map(|(key, value)| format!("{indent}{key}: {value}\n")).collect()
    }
}

fn classes(verdicts: &[Verdict]) -> Classes {
    ANY.into_iter().filter(|class| class.verdicts().iter().any(|verdict| verdicts.contains(verdict))).collect()
}

/// Names the package's cases that the rule covers, by whole folders where it can.
fn pattern_of(rule: &Expectation, cases: &[ReadyCase], folders: &[CaseFolder]) -> Option<String> {
    let placed = folders
        .iter()
        .flat_map(|folder| folder.cases.iter().map(|(at, name)| (*at, format!("{}/{name}", folder.path))));
    let (covered, others): (Vec<_>, Vec<_>) = placed.partition(|(at, _)| rule.covers(&cases[*at].name));
    let shared: HashSet<_> =
        others.iter().flat_map(|(_, path)| Path::new(path).ancestors()).chain([Path::new("")]).collect();
    let widest = |path| Path::new(path).ancestors().take_while(|above| !shared.contains(above)).last()?.to_str();
    let parts = Vec::from_iter(covered.iter().filter_map(|(_, path)| widest(path)).collect::<BTreeSet<_>>());
    match parts[..] {
        [] => None,
        [only] => Some(only.into()),
        // A score is that of one group.
        _ if rule.score.is_some() => None,
        _ => Some(format!("{{{}}}", parts.join(","))).filter(|pattern| pattern.len() <= LONGEST_PATTERN),
    }
}
