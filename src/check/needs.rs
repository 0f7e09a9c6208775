//! Which stored cases a solution need not run on: twins of others, and those that cannot change its score.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;

use crate::problem::{Case, Content, Problem};

/// All by the cases' positions.
pub struct CaseNeeds {
    /// The groups that hold each case directly.
    groups: Vec<Vec<usize>>,
    ends_at_failure: Vec<bool>,
    /// The other cases that are the same files with the same options, as links make them.
    twins: Vec<Vec<usize>>,
}

impl CaseNeeds {
    pub fn new(problem: &Problem) -> Self {
        let positions: HashMap<_, usize> = problem.cases.iter().map(|case| case.name.as_str()).zip(0..).collect();
        let all_groups = problem.scoring.as_ref().map(|scoring| scoring.root.with_subgroups()).unwrap_or_default();
        let mut groups = vec![Vec::new(); problem.cases.len()];
        for (number, group) in all_groups.iter().enumerate() {
            for &position in group.own_cases().filter_map(|(name, _)| positions.get(name)) {
                groups[position].push(number);
            }
        }
        let mut alike = HashMap::<_, Vec<usize>>::new();
        for (position, case) in problem.cases.iter().enumerate() {
            if let Some(identity) = identity(problem, case) {
                alike.entry(identity).or_default().push(position);
            }
        }
        let mut twins = vec![Vec::new(); problem.cases.len()];
        for class in alike.values() {
            for &position in class {
                twins[position] = class.iter().copied().filter(|&other| other != position).collect();
            }
        }
        Self { groups, ends_at_failure: all_groups.iter().map(|group| group.ends_at_failure()).collect(), twins }
    }

    pub fn twins(&self, position: usize) -> &[usize] {
        self.twins.get(position).map_or(&[], Vec::as_slice)
    }

    /// Whether the input can still change a score, after failures with no credit at these earlier positions.
    pub fn counts(&self, position: usize, failures: &[usize]) -> bool {
        let groups_of = |position: usize| self.groups.get(position).map_or(&[][..], Vec::as_slice);
        let has_failed = |group| failures.iter().any(|&failure| groups_of(failure).contains(group));
        groups_of(position).iter().any(|group| !self.ends_at_failure[*group] || !has_failed(group))
    }
}

fn identity(problem: &Problem, case: &Case) -> Option<String> {
    let file = |content: &Content| match content {
        Content::File(path) => path.metadata().ok().map(|file| (file.dev(), file.ino())),
        _ => None,
    };
    let own = problem.options_of(&case.options);
    // What a case is worth bounds the points that a checker may give it.
    let worth = own.worth.filter(|_| !problem.mode.checker_programs().is_empty() || !problem.mode.is_batch());
    let files = (file(&case.input)?, file(case.answer.as_ref()?)?);
    own.files.is_empty().then(|| format!("{:?}", (files, &own.args, &own.checker_args, own.comparison, worth)))
}
