//! A label's expectations as the keys of `submissions.yaml`.

use std::collections::{BTreeMap, BTreeSet};

use super::yaml;
use crate::model::Verdict;
use crate::model::scoring::Score;
use crate::problem::expectations::{Bound, Expectation, ExpectedScore, ScoreRange};
use crate::problem::verdict_classes::VerdictClass::{self, Ac, Rte, Tle, Wa};
use crate::problem::verdict_classes::{ACCEPTED, FAILING_FOLDERS};

pub(super) const ANY: [VerdictClass; 4] = [Ac, Wa, Tle, Rte];
/// For a submission that need neither pass nor fail.
const OTHER: &str = "other";

type Classes = BTreeSet<VerdictClass>;

/// The keys of `submissions.yaml` for one submission, on all cases or on some.
#[derive(Default)]
pub(super) struct Claims {
    permitted: Option<Classes>,
    required: Option<Classes>,
    /// Each with its value as YAML.
    pub other_keys: BTreeMap<&'static str, String>,
}

impl Claims {
    pub fn add(&mut self, rule: &Expectation, covers_every_case: bool) {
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

    pub fn folder(&self) -> &'static str {
        if self.permitted.as_ref().is_some_and(|permitted| permitted.iter().eq(&[Ac])) {
            return ACCEPTED;
        }
        let fits = |usual: &[VerdictClass]| {
            self.required.as_ref().is_some_and(|own| own.iter().all(|class| usual.contains(class)))
        };
        FAILING_FOLDERS.iter().find(|(_, required)| fits(required)).map_or(OTHER, |(folder, _)| folder)
    }

    pub fn permits_more_than_its_folder(&self) -> bool {
        let permitted = self.permitted.clone().unwrap_or(ANY.into());
        let usual = FAILING_FOLDERS.iter().find(|(folder, _)| *folder == self.folder());
        usual.is_some_and(|(_, required)| permitted.iter().any(|class| *class != Ac && !required.contains(class)))
    }

    pub fn text(&self, indent: &str) -> String {
        let permitted = ("permitted", yaml(&self.permitted.clone().unwrap_or(ANY.into())));
        let required = self.required.as_ref().map(|required| ("required", yaml(required)));
        let keys = [permitted].into_iter().chain(required).chain(self.other_keys.clone());
        keys.map(|(key, value)| format!("{indent}{key}: {value}\n")).collect()
    }
}

fn classes(verdicts: &[Verdict]) -> Classes {
    ANY.into_iter().filter(|class| class.verdicts().iter().any(|verdict| verdicts.contains(verdict))).collect()
}
