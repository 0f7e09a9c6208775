//! A row for each student, and then what a teacher should look at.

use super::Align::{Left, Right};
use super::blocks::limits;
use super::{FAINT, NOTICE, PLAIN, Page, STRONG, Show, verdict_style};
use crate::model::results::grades::{GradesResult, ProblemGrade, StudentResult};
use crate::model::units::counted;
use crate::report::submission::FailureCounts;

impl Show for GradesResult {
    fn show(&self, page: &mut Page) {
        for problem in &self.problems {
            let points = problem.max_score.map(|most| format!(" · {most} points")).unwrap_or_default();
            let cases = counted(problem.case_names.len() as u64, "case");
            let facts = format!("{points} · {cases} · {}", limits(problem.heading.limits));
            let unconfined = if problem.heading.confined { "" } else { " · unconfined" };
            page.line(&[(STRONG, &problem.heading.problem), (PLAIN, &facts), (NOTICE, unconfined)]);
        }
        page.gap();
        self.show_table(page);
        self.show_remarks(page);
        page.skipped(&self.skipped);
        page.gap();
        for (position, problem) in self.problems.iter().enumerate() {
            let counts = FailureCounts::new(&problem.case_names, self.judged_on(position).map(|(_, result)| result));
            if let Some(worst) = counts.most_failed() {
                page.paragraph((STRONG, &format!("{}  ", problem.heading.problem)), &worst);
            }
        }
        page.notes(&self.notes);
        page.ending(self.resume.as_deref(), self.interrupted, &self.summary());
    }
}

impl GradesResult {
    fn show_table(&self, page: &mut Page) {
        let cell = |grade: &ProblemGrade| match grade.verdict {
            Some(verdict) => (verdict_style(verdict), format!("{} {verdict:3}", grade.score)),
            None => (FAINT, grade.standing()),
        };
        let row = |student: &StudentResult| {
            let total = student.final_total().map_or("?".into(), |total| total.to_string());
            let end = [(STRONG, total), (NOTICE, if student.late { "late" } else { "" }.into())];
            [(PLAIN, student.label())].into_iter().chain(student.problems.iter().map(cell)).chain(end).collect()
        };
        // Padded, to stand above the scores and not the verdicts.
        let problems = self.problems.iter().map(|problem| format!("{:7}", problem.heading.problem));
        let titles: Vec<_> = ["student".into()].into_iter().chain(problems).chain(["total".into()]).collect();
        let aligns = [vec![Left], vec![Right; self.problems.len() + 1], vec![Left]].concat();
        page.titled_table(&aligns, &titles, self.students.iter().map(row));
    }

    fn show_remarks(&self, page: &mut Page) {
        let lines_of = |student: &StudentResult| -> Vec<_> {
            student.problems.iter().filter_map(ProblemGrade::judge_error).chain(student.remark_lines()).collect()
        };
        let remarks = self.students.iter().map(|student| (student, lines_of(student)));
        for (position, (student, lines)) in remarks.filter(|(_, lines)| !lines.is_empty()).enumerate() {
            if position == 0 {
                page.gap();
                page.line(&[(STRONG, "To check")]);
            }
            page.line(&[(PLAIN, "  "), (PLAIN, &student.label())]);
            lines.iter().for_each(|line| page.paragraph((FAINT, "  - "), &super::one_line(line)));
        }
    }
}
