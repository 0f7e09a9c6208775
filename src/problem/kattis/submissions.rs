//! `submissions/`: what each one's folder and `submissions.yaml` claim of it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::yaml::Loose;
use super::{LONGEST_PATTERN, Package, list};
use crate::language::Source;
use crate::model::Label;
use crate::model::Verdict::{self, TLE};

use crate::problem::expectations::{
    Bound, Expectation, ExpectedScore, Labelled, REJECTED, ScoreRange, WRONG, matches_or_holds,
};
use crate::problem::folder;
use crate::problem::verdict_classes::{ACCEPTED, FAILING_FOLDERS, VerdictClass};
use crate::util::regex;

const FILE: &str = "submissions/submissions.yaml";

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a known key, or a group of cases with its own keys")]
struct SubmissionRule {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Vec<VerdictClass>>,
    required: Option<Vec<VerdictClass>>,
    message: Option<String>,
    use_for_time_limit: Option<Loose>,
    authors: IgnoredAny,
    model_solution: IgnoredAny,
    score: Option<ScoreRange>,
    #[serde(flatten)]
    groups: BTreeMap<String, SubmissionRule>,
}

impl Package<'_> {
    pub(super) fn read_submissions(&mut self) -> Result<()> {
        let Some(top) = self.folder.optional("submissions")? else { return Ok(()) };
        let rules: BTreeMap<String, SubmissionRule> = folder::read_yaml(self.folder.optional(FILE)?)?;
        for label in list(&top)?.into_iter().filter(|label| top.join(label).is_dir()) {
            for file in list(&top.join(&label))? {
                let name = format!("{label}/{file}");
                let source = Source { included: self.problem.rules.included.clone(), ..self.source(top.join(&name))? };
                // A rule under the folder's bare name changes its claim; any other adds to it.
                let is_replaced = usual_claim(&label).is_some() && rules.contains_key(&label);
                let expectations = if is_replaced { Vec::new() } else { Vec::from_iter(self.claim_of_folder(&label)?) };
                let mut labelled = Labelled { name, label: Label::Named(label.clone()), source, expectations };
                self.apply_rules(&rules, &label, &mut labelled)
                    .with_context(|| self.folder.root.join(FILE).display().to_string())?;
                if labelled.expectations.is_empty() {
                    self.problem.expectations.skip(&labelled.name, "its folder's name claims no verdict");
                } else {
                    self.problem.expectations.submissions.push(labelled);
                }
            }
        }
        for pattern in rules.keys() {
            let glob = glob(pattern)?;
            if !self.problem.expectations.submissions.iter().any(|labelled| matches_or_holds(&glob, &labelled.name)) {
                self.problem.expectations.skip(FILE, &format!("{pattern} matches no submission"));
            }
        }
        self.choose_reference();
        Ok(())
    }

    /// Prefers the languages that are quick and seldom missing.
    fn choose_reference(&mut self) {
        let rank = |name: &str| [".cpp", ".cc", ".c", ".java", ".py"].iter().position(|end| name.ends_with(end));
        self.problem.reference = self.problem.expectations.reference_by(|name| rank(name).unwrap_or(usize::MAX));
    }

    fn claim_of_folder(&self, label: &str) -> Result<Option<Expectation>> {
        Ok(match usual_claim(label) {
            Some(usual) if self.metadata.is_legacy() => {
                // A legacy label permits what is milder than it.
                let milder = match label {
                    "time_limit_exceeded" => WRONG,
                    "run_time_error" => REJECTED,
                    _ => &[],
                };
                Some(Expectation { permitted: usual.permitted.map(|own| [&own, milder].concat()), ..usual })
            }
            Some(usual) => Some(SubmissionRule::default().over(usual)?),
            None if label == "partially_accepted" && self.metadata.is_scoring() && self.has_legacy_grading => {
                Some(Expectation { score: Some(ExpectedScore::ShortOf(self.best_score()?)), ..Expectation::default() })
            }
            None => None,
        })
    }

    fn apply_rules(
        &self,
        rules: &BTreeMap<String, SubmissionRule>,
        label: &str,
        labelled: &mut Labelled,
    ) -> Result<()> {
        for (pattern, rule) in rules {
            if !matches_or_holds(&glob(pattern)?, &labelled.name) {
                continue;
            }
            let source = &mut labelled.source;
            // These name no version, so the one that the file's name leads to stays.
            let is_usual =
                |language: &str| language == "cpp" || language == "python3" && labelled.name.ends_with(".py");
            match rule.language.as_deref() {
                // NumPy needs CPython.
                Some("python3numpy") => source.language = Some("python".into()),
                Some(language) if !is_usual(language) => source.language = Some(language.into()),
                _ => {}
            }
            source.entry = rule.entrypoint.clone().or(source.entry.take());
            ensure!(rule.score.is_none() || self.metadata.is_scoring(), "{pattern}: only a scoring problem has scores");
            let base = if pattern == label { usual_claim(label) } else { None };
            labelled.expectations.push(rule.over(base.unwrap_or_default())?);
            for (group, rule) in &rule.groups {
                labelled.expectations.push(self.claim_on_group(group, rule).context(pattern.clone())?);
            }
        }
        Ok(())
    }

    fn claim_on_group(&self, group: &str, rule: &SubmissionRule) -> Result<Expectation> {
        ensure!(rule.groups.is_empty(), "the rules for {group} hold an unknown key");
        let glob = glob(group)?;
        let matches = self.problem.cases.iter().any(|case| matches_or_holds(&glob, &case.name));
        ensure!(matches, "{group} is no known key and matches no case");
        let mut groups = self.problem.scoring.iter().flat_map(|scoring| scoring.root.with_subgroups());
        let has_score = groups.any(|own| (own.is_listed || own.name == "secret") && glob.is_match(&own.name));
        ensure!(rule.score.is_none() || has_score, "{group} is no group with a score");
        rule.over(Expectation { cases: Some(glob), ..Expectation::default() })
    }
}

impl SubmissionRule {
    /// `base` with this rule's keys in place of its own.
    fn over(&self, base: Expectation) -> Result<Expectation> {
        let permitted = self.permitted.as_deref().map(verdicts).or(base.permitted);
        let required = self.required.as_deref().map(verdicts).or(base.required);
        let bound = match self.use_for_time_limit.as_ref().map(|choice| choice.text().unwrap_or_default()) {
            Some("false") => None,
            Some("lower") => Some(Bound::Lower),
            Some("upper") => Some(Bound::Upper),
            None | Some("true") if required.as_deref() == Some(&[TLE]) => Some(Bound::Upper),
            None | Some("true") => permitted.as_ref().filter(|all| !all.contains(&TLE)).map(|_| Bound::Lower),
            Some(_) => bail!("use_for_time_limit must be true, false, lower or upper"),
        };
        Ok(Expectation {
            cases: base.cases,
            permitted,
            required,
            message: self.message.clone(),
            bound,
            score: self.score.map(ExpectedScore::Within),
        })
    }
}

/// What a folder of this name claims.
fn usual_claim(label: &str) -> Option<Expectation> {
    let failing = FAILING_FOLDERS.iter().find(|(folder, _)| *folder == label).map(|(_, required)| verdicts(required));
    failing.or_else(|| (label == ACCEPTED).then(Vec::new)).map(|failures| Expectation::of(&failures))
}

fn verdicts(classes: &[VerdictClass]) -> Vec<Verdict> {
    classes.iter().flat_map(|class| class.verdicts()).copied().collect()
}

fn glob(pattern: &str) -> Result<GlobMatcher> {
    ensure!(pattern.len() <= LONGEST_PATTERN, "a pattern in {FILE} is longer than {LONGEST_PATTERN} bytes");
    ensure!(pattern.matches('{').count() <= 20, "{pattern} has more than 20 pairs of braces");
    // People write `{a, b}`, and no name in a package may hold a space.
    let pattern = regex!(r"\s*([,}])\s*|(\{)\s*").replace_all(pattern.trim_end_matches('/'), "$1$2");
    Ok(GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build()?.compile_matcher())
}
