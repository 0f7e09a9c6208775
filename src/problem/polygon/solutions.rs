//! A Polygon package's solutions, and what their tags claim.

use anyhow::Result;
use globset::GlobBuilder;

use super::xml::Element;
use super::{MAIN_TESTSET, PolygonPackage};
use crate::language::Source;
use crate::model::Label;
use crate::model::Verdict::{AC, MLE, PE, TLE};
use crate::problem::Reference;
use crate::problem::expectations::{CRASHED, Expectation, Labelled, REJECTED, WRONG};

impl PolygonPackage<'_> {
    pub(super) fn read_solutions(&mut self) -> Result<()> {
        for solution in self.root.all("assets/solutions/solution") {
            let (tag, name) = (solution.need("tag")?, solution.child("source")?.need("path")?.replace('\\', "/"));
            let Some(whole) = claim_of(tag) else {
                self.problem.expectations.skip(&name, &format!("its tag {tag} claims no verdict"));
                continue;
            };
            let source = Source { included: self.problem.rules.included.clone(), ..self.source(solution)? };
            if tag == "main" {
                self.problem.reference = Some(Reference::Program(source.clone()));
            }
            let expectations = self.with_extra_tags(whole, solution)?;
            let expected = &mut self.problem.expectations;
            expected.cover_every_case |= expectations.len() > 1;
            expected.submissions.push(Labelled { name, label: Label::Named(tag.into()), source, expectations });
        }
        self.ensure_answers()
    }

    /// An extra tag replaces the solution's own in one group, or in the whole test set.
    fn with_extra_tags(&self, mut whole: Expectation, solution: Element) -> Result<Vec<Expectation>> {
        let testset = self.testset.get("name").unwrap_or(MAIN_TESTSET);
        let mut of_groups = Vec::new();
        for extra in solution.all("extra-tags/extra-tag") {
            if extra.get("testset").is_some_and(|other| other != testset) {
                continue;
            }
            let claim = claim_of(extra.need("tag")?).unwrap_or_default();
            let Some(group) = extra.get("group") else {
                whole = claim;
                continue;
            };
            let glob = GlobBuilder::new(&globset::escape(group)).backslash_escape(false).build()?;
            let claim = Expectation { cases: Some(glob.compile_matcher()), ..claim };
            if self.problem.cases.iter().any(|case| claim.covers(&case.name)) {
                of_groups.push(claim);
            }
        }
        for claim in &of_groups {
            let both = whole.permitted.take().zip(claim.permitted.as_ref());
            whole.permitted = both.map(|(mut own, theirs)| {
                own.extend(Vec::from_iter(theirs.iter().filter(|verdict| !own.contains(verdict))));
                own
            });
        }
        Ok([vec![whole], of_groups].concat())
    }
}

fn claim_of(tag: &str) -> Option<Expectation> {
    Some(match tag {
        "main" | "accepted" => Expectation::of(&[]),
        "wrong-answer" => Expectation::of(WRONG),
        "presentation-error" => Expectation::of(&[PE]),
        "time-limit-exceeded" => Expectation::of(&[TLE]),
        "memory-limit-exceeded" => Expectation::of(&[MLE]),
        "time-limit-exceeded-or-memory-limit-exceeded" => Expectation::of(&[TLE, MLE]),
        "time-limit-exceeded-or-accepted" => Expectation { permitted: Some(vec![AC, TLE]), ..Expectation::default() },
        "runtime-error" => Expectation::of(CRASHED),
        "rejected" | "failed" => Expectation::of(REJECTED),
        _ => return None,
    })
}
