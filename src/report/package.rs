//! The result of `export`.

use std::fmt::{self, Display};

use super::terminal::{NOTICE, PLAIN, STRONG};
use super::{Page, Show};
use crate::model::results::package::{Addition, Loss, PackageResult};
use crate::model::units::counted;
use crate::util::shell::quote_path;

impl Show for PackageResult {
    fn show(&self, page: &mut Page) {
        page.heading(&self.heading, None);
        list(page, "Still to add", &self.to_add);
        list(page, "Not carried over", &self.not_carried);
        page.gap();
        let mut secret = counted(self.secret_cases as u64, "secret case");
        if self.groups > 0 {
            secret += &format!(" in {}", counted(self.groups as u64, "group"));
        }
        if self.generated_cases > 0 {
            secret += &format!(" ({} generated)", self.generated_cases);
        }
        let (samples, submissions) = (self.samples as u64, self.submissions as u64);
        let parts = format!("{}, {secret} and {}", counted(samples, "sample"), counted(submissions, "submission"));
        page.paragraph((PLAIN, ""), &format!("Wrote {parts} to {}", self.out));
        page.line(&[(PLAIN, "To test it: "), (STRONG, &format!("tribunal check {}", quote_path(&self.out)))]);
    }
}

fn list(page: &mut Page, title: &str, items: &[impl Display]) {
    if !items.is_empty() {
        page.gap();
        page.line(&[(NOTICE, title)]);
    }
    for item in items {
        page.paragraph((PLAIN, "  - "), &item.to_string());
    }
}

impl Display for Addition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Statement => write!(out, "the statement; statement/problem.en.tex only holds its place"),
            Self::License => write!(out, "license and credits in problem.yaml; without them nobody may use it"),
            Self::Sample => write!(out, "a sample, in data/sample"),
            Self::Interaction => write!(out, "a NAME.interaction for each sample, for the statement to show"),
            Self::InputValidator => write!(out, "an input validator, in input_validators"),
            Self::AcceptedSubmission => write!(out, "a right solution, in submissions/accepted"),
            Self::TimedReference { name } => {
                write!(out, "a faster accepted submission, if the reference {name} does not keep the time limit")
            }
            Self::FolderName => write!(out, "a name of only a-z and 0-9 for the package's folder"),
            Self::Toolchain { program, language } => {
                write!(out, "{language} on the judge, for {program}; the format promises only C, C++ and Python 3")
            }
        }
    }
}

impl Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unused(part) => write!(out, "{}: {}", part.name, part.reason),
            Self::Generators => write!(out, "the generators; the package has only finished cases"),
            Self::Allowances => write!(out, "the extra time and memory of slower languages; one limit holds for all"),
            Self::OutputFile { name } => write!(
                out,
                "the output file {name}; the format has only stdout, so change the statement and the submissions"
            ),
            Self::Rule { line } => write!(
                out,
                "the rule on line {line} of the description in input_validators/description/, which skips it"
            ),
            Self::RoundedPoints { group, points } => {
                write!(out, "the {points} points of {group}, which are rounded; the format has only whole points")
            }
            Self::Grading { group } => {
                write!(out, "how {group} is graded, which the format cannot state; review its test_group.yaml")
            }
            Self::PartialVerdict => {
                write!(out, "WA for a partly right output; it keeps its points, but the format calls that AC")
            }
            Self::Probe { name } => {
                write!(out, "{name}, a test of the checker or validator that the format cannot hold")
            }
            Self::Submission { name, cause } => write!(out, "the submission {name}: {cause}"),
            Self::Claim { name, cases } => write!(out, "what the label of {name} says of {cases}"),
        }
    }
}
