//! One submission case by case, or many as a table.

use super::Align::{Left, Right};
use super::blocks::{kibibytes, milliseconds};
use super::{FAILED, FAINT, NOTICE, PLAIN, Page, Show, verdict_style};
use crate::model::Verdict;
use crate::model::results::{CaseResult, SubmissionResult, ValidationResult};
use crate::model::scoring::{GroupResult, Scored};
use crate::model::units::{counted, show_count};
use crate::report::submission::in_shard;

impl Show for ValidationResult {
    fn show(&self, page: &mut Page) {
        match &self.submissions[..] {
            [only] if self.submission_count == 1 && self.skipped.is_empty() => {
                page.heading(&self.heading, only.language.as_ref().zip(only.limits));
                self.show_one(only, page);
            }
            _ => {
                page.heading(&self.heading, None);
                self.show_many(page);
            }
        }
    }
}

impl ValidationResult {
    fn show_one(&self, submission: &SubmissionResult, page: &mut Page) {
        if page.shows_another_problem(&submission.hints) {
            return page.verdict(submission.verdict, &format!("{} fails the built-in problem", submission.name));
        }
        let row = |case: &CaseResult| {
            // The first failure shows how an output differs.
            let is_plain_difference = case.verdict == Verdict::WA && case.credit.is_none();
            vec![
                (verdict_style(case.verdict), case.verdict.to_string()),
                (PLAIN, case.name.clone()),
                (PLAIN, milliseconds(case.cpu_ms)),
                (PLAIN, kibibytes(case.memory_kib)),
                (FAINT, if is_plain_difference { String::new() } else { case.detail.clone() }),
            ]
        };
        page.table(&[Left, Left, Right, Right, Left], &submission.cases.iter().map(row).collect::<Vec<_>>());
        let first_failure = submission.first_failure().map(|case| &case.name);
        for case in submission.cases.iter().filter(|case| Some(&case.name) != first_failure) {
            self.show_stderr(&case.name, case, page);
        }
        if let Some(case) = submission.first_failure() {
            page.failure(&format!("First failure: {}", case.name), case);
        }
        if let Some(message) = &submission.message {
            page.verbatim(message);
        }
        if let Some(scored) = submission.scored.as_ref().filter(|_| submission.message.is_none()) {
            show_groups(scored, page);
        }
        page.hints(&submission.hints);
        page.notes(&self.notes);
        self.show_verdict(submission, page);
    }

    fn show_verdict(&self, submission: &SubmissionResult, page: &mut Page) {
        let name = &submission.name;
        let passed = match (submission.passed() as u64, submission.case_count as u64) {
            (1, 1) => format!("{name} passed the only case"),
            (0, 1) if !self.interrupted => format!("{name} failed the only case"),
            (passed, all @ 2..) if passed == all => format!("{name} passed all {}", counted(all, "case")),
            (passed, all) => format!("{name} passed {} of {}", show_count(passed), counted(all, "case")),
        };
        let passed = passed + &in_shard(self.shard);
        if self.interrupted {
            let rest = show_count((submission.case_count - submission.cases.len()) as u64);
            page.gap();
            return page.paragraph((NOTICE, "Interrupted: "), &format!("{passed}; {rest} did not run"));
        }
        let text = match (submission.verdict, submission.most_cpu_ms().zip(submission.most_memory_kib())) {
            (Verdict::CE, _) => format!("{name} does not compile"),
            (Verdict::JE, _) => format!("{name} could not be judged, through no fault of its own"),
            (Verdict::AC, Some((cpu, memory))) => {
                format!("{passed}, in at most {} and {}", milliseconds(cpu), kibibytes(memory))
            }
            _ if submission.not_run() > 0 => {
                format!("{passed}; {} did not run, because of --fail-fast", show_count(submission.not_run() as u64))
            }
            _ => passed,
        };
        let is_partial = submission.message.is_none() && submission.cases.len() < self.case_names.len();
        let score = match &submission.scored {
            Some(scored) if is_partial => format!("; score {scored} so far"),
            Some(scored) => format!("; score {scored}"),
            None => String::new(),
        };
        page.verdict(submission.verdict, &(text + &score));
    }

    fn show_stderr(&self, name: &str, case: &CaseResult, page: &mut Page) {
        if self.shows_stderr
            && let Some(stderr) = case.evidence.as_ref().and_then(|evidence| evidence.stderr.as_ref())
        {
            page.gap();
            page.excerpt(&format!("stderr of {name}"), stderr);
        }
    }

    fn show_many(&self, page: &mut Page) {
        let row = |submission: &SubmissionResult| {
            vec![
                (verdict_style(submission.verdict), submission.verdict_with_score()),
                (PLAIN, submission.name.clone()),
                (PLAIN, submission.tally()),
                (PLAIN, submission.most_cpu_ms().map(milliseconds).unwrap_or_default()),
                (PLAIN, submission.most_memory_kib().map(kibibytes).unwrap_or_default()),
                (FAINT, submission.cause().unwrap_or_default()),
            ]
        };
        let titles = ["", "submission", "passed", "time", "memory"];
        page.titled_table(&[Left, Left, Right, Right, Right, Left], &titles, self.submissions.iter().map(row));
        for submission in &self.submissions {
            for case in &submission.cases {
                self.show_stderr(&format!("{} on {}", submission.name, case.name), case, page);
            }
        }
        page.skipped(&self.skipped);
        page.notes(&self.notes);
        page.ending(self.resume.as_deref(), self.interrupted, &self.summary());
    }

    pub(in crate::report) fn summary(&self) -> String {
        let unfinished = self.submissions.iter().filter(|submission| submission.is_unfinished()).count();
        let accepted =
            self.submissions.iter().filter(|submission| submission.verdict == Verdict::AC).count() - unfinished;
        let all = counted(self.submissions.len() as u64, "submission");
        let mut summary = format!("{} of {all} accepted{}", show_count(accepted as u64), in_shard(self.shard));
        let others = [
            (self.kept, "kept from the earlier run"),
            (unfinished, "unfinished"),
            (self.pending.len(), "not judged yet"),
            (self.skipped.len(), "skipped"),
        ];
        for (count, what) in others {
            if count > 0 {
                summary += &format!(", {} {what}", show_count(count as u64));
            }
        }
        summary
    }
}

fn show_groups(scored: &Scored, page: &mut Page) {
    let row = |group: &GroupResult| {
        vec![
            group.verdict.map_or((FAINT, "-".into()), |verdict| (verdict_style(verdict), verdict.to_string())),
            (PLAIN, format!("group {}", group.name)),
            (PLAIN, group.score.out_of(group.max_score)),
            (FAINT, group.failed_requirement.as_ref().map(|name| format!("requires {name}")).unwrap_or_default()),
        ]
    };
    if !scored.groups.is_empty() {
        page.gap();
        page.table(&[Left, Left, Right, Left], &scored.groups.iter().map(row).collect::<Vec<_>>());
    }
    if let Some(error) = &scored.score_error {
        page.gap();
        page.paragraph((FAILED, "No score: "), error);
    }
}
