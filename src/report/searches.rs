//! The searches of several submissions, as one report.

use super::documents::{Sheet, ToSheet};
use super::terminal::Align::{Left, Right};
use super::terminal::{FAINT, PLAIN, verdict_style};
use super::{Page, Show};
use crate::model::results::{StressReport, StressResult};
use crate::model::units::{counted, show_count};
use crate::model::{Note, Verdict};

impl Show for StressReport {
    fn show(&self, page: &mut Page) {
        if let Some(only) = self.only() {
            return only.show(page);
        }
        page.heading(&self.heading, None);
        let inferred =
            self.submissions.iter().flat_map(|result| &result.inferred).max_by_key(|own| own.saved.is_some());
        if let Some(inferred) = inferred {
            inferred.show_rules(page);
        }
        let shared_notes = self.shared_notes();
        for (position, result) in self.submissions.iter().enumerate() {
            // A fault of the problem stops them all, and is shown once.
            if !self.submissions[..position].iter().any(|earlier| is_same_error(earlier, result)) {
                result.show_among_others(page, &shared_notes);
            }
        }
        if let Some(inferred) = inferred {
            inferred.show_caveats(page, self.submissions.iter().any(|result| result.counterexample.is_some()));
        }
        page.notes(&shared_notes);
        page.skipped(&self.skipped);
        self.show_table(page);
        page.ending(self.resume().map(String::as_str), self.is_interrupted(), &self.summary());
    }
}

impl StressReport {
    /// Those that several have, which are about the problem.
    fn shared_notes(&self) -> Vec<&Note> {
        let (mut seen, mut shared) = (Vec::new(), Vec::new());
        for note in self.submissions.iter().flat_map(|result| &result.notes) {
            if !seen.contains(&note) {
                seen.push(note);
            } else if note.is_about_problem() && !shared.contains(&note) {
                shared.push(note);
            }
        }
        shared
    }

    fn show_table(&self, page: &mut Page) {
        let row = |result: &StressResult| {
            vec![
                (verdict_style(result.verdict), result.verdict.to_string()),
                (PLAIN, result.submission.clone()),
                (PLAIN, show_count(result.runs)),
                (FAINT, result.gist()),
            ]
        };
        page.gap();
        page.titled_table(&[Left, Left, Right, Left], &["", "submission", "inputs"], self.submissions.iter().map(row));
    }

    fn summary(&self) -> String {
        let passed = self.submissions.iter().filter(|result| result.verdict == Verdict::AC).count();
        let all = counted(self.submissions.len() as u64, "submission");
        let skipped = match self.skipped.len() {
            0 => String::new(),
            count => format!(", {} skipped", show_count(count as u64)),
        };
        format!("{} of {all} passed{skipped} ({})", show_count(passed as u64), self.submissions[0].seed_and_shard())
    }
}

fn is_same_error(one: &StressResult, other: &StressResult) -> bool {
    let error = |result: &StressResult| {
        let detail = result.counterexample.as_ref().map(|found| found.run.detail.clone());
        detail.or(result.message.clone()).filter(|_| result.verdict == Verdict::JE)
    };
    error(one).is_some() && error(one) == error(other)
}

impl ToSheet for StressReport {
    fn sheet(&self) -> Sheet<'_> {
        let mut sheet = self.submissions[0].sheet();
        if self.only().is_some() {
            return sheet;
        }
        let shared = self.shared_notes();
        let inferred = self.submissions[0].inferred.as_ref().map(|inferred| inferred.as_note());
        let mut notes: Vec<_> = inferred.into_iter().chain(shared.iter().map(ToString::to_string)).collect();
        let mut rows = Vec::new();
        for result in &self.submissions {
            rows.extend(result.sheet().submissions.into_owned());
            let replay = result.counterexample.as_ref().and_then(|found| found.replay.as_ref());
            let replay = replay.map(|replay| format!("to replay it, run {replay}"));
            let own = result.notes.iter().filter(|note| !shared.contains(note)).map(Note::to_string);
            let remarks = result.coverage().into_iter().chain(replay).chain(own);
            notes.extend(remarks.map(|remark| format!("{}: {remark}", result.submission)));
        }
        sheet.facts.retain(|&(what, _)| what != "runs");
        Sheet {
            summary: self.summary(),
            submissions: rows.into(),
            skipped: &self.skipped,
            notes,
            interrupted: self.is_interrupted(),
            command: self.resume().map(|resume| ("To carry on", resume)),
            ..sheet
        }
    }
}
