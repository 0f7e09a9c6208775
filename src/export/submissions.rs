//! `submissions/`: the labelled solutions, and what is claimed of each.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::cases::ReadyCase;
use super::claims::{ANY, Claims};
use super::folders::CaseFolder;
use super::programs::is_python;
use super::{PackageWriter, names, yaml};
use crate::language::Source;
use crate::model::Verdict;
use crate::model::results::package::{Addition, Loss};
use crate::problem::expectations::{Expectation, Labelled};
use crate::problem::verdict_classes::ACCEPTED;
use crate::problem::{LONGEST_PATTERN, Reference};
use crate::util::files::{self, LARGEST_SOURCE};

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
