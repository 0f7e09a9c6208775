//! A row for each submission and a column for each case, or a gradebook of students and problems.

use std::io::Write;

use anyhow::Result;
use csv::{QuoteStyle, Terminator, Writer, WriterBuilder};

use super::sheet::Sheet;
use crate::model::Verdict;
use crate::model::results::grades::{GradesResult, Platform, StudentResult};
use crate::model::scoring::Score;
use crate::report::submission::UNFINISHED;
use crate::report::terminal::one_line;

/// Passed and total are apart, since a spreadsheet would take 3/4 for a date.
const COLUMNS: [&str; 8] = ["submission", "verdict", "detail", "passed", "cases", "cpu_ms", "memory_kib", "language"];
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn write(sheet: &Sheet, out: &mut dyn Write) -> Result<()> {
    let scored =
        sheet.submissions.iter().flat_map(|submission| &submission.scored).max_by_key(|scored| scored.groups.len());
    let groups: Vec<_> = scored.iter().flat_map(|scored| &scored.groups).map(|group| &group.name).collect();
    let mut header: Vec<_> = COLUMNS.map(String::from).into();
    header.extend(sheet.facts.iter().map(|(name, _)| name.to_string()));
    header.extend(scored.iter().flat_map(|_| ["score".into(), "max_score".into()]));
    header.extend(groups.iter().map(|name| format!("group {name}")));
    header.extend(sheet.case_names.iter().map(|name| format!("case {name}")));
    let mut table = Rows::new(header, QuoteStyle::NonNumeric, out)?;
    for submission in sheet.submissions.iter() {
        let figure = |most: Option<u64>| most.map(|most| most.to_string()).unwrap_or_default();
        let mut row = vec![
            submission.name.clone(),
            submission.standing(),
            submission.cause().unwrap_or_default(),
            submission.passed().to_string(),
            submission.case_count.to_string(),
            figure(submission.most_cpu_ms()),
            figure(submission.most_memory_kib()),
            submission.language.clone().unwrap_or_default(),
        ];
        row.extend(sheet.facts.iter().map(|(_, value)| value.clone()));
        if scored.is_some() {
            let own = submission.scored.as_ref();
            let of_group = |name: &&String| Some(own?.groups.iter().find(|group| group.name == **name)?.score);
            let whole = [own.map(|own| own.score), own.and_then(|own| own.max_score)];
            row.extend(whole.into_iter().chain(groups.iter().map(of_group)).map(points));
        }
        row.extend(
            submission
                .cells(&sheet.case_names)
                .map(|case| case.map(|case| case.verdict.to_string()).unwrap_or_default()),
        );
        table.add(row)?;
    }
    for name in sheet.pending {
        table.add(vec![name.clone(), UNFINISHED.into()])?;
    }
    for skipped in sheet.skipped {
        table.add(vec![skipped.name.clone(), "skipped".into(), skipped.reason.clone()])?;
    }
    table.finish()
}

/// It has the columns that the export's platform looks for when it imports grades. A score that is
/// not final is left empty, which an import passes over.
pub fn write_grades(grades: &GradesResult, out: &mut dyn Write) -> Result<()> {
    // Canvas takes every column after `Section` for an assignment, so it gets no notes.
    let (before, after): (&[&str], &[&str]) = match grades.platform {
        Some(Platform::Canvas) => (&["SIS User ID", "SIS Login ID", "Section"], &[]),
        Some(Platform::Moodle) => (&[], &["Notes", "Identifier", "Grade", "Last modified (grade)"]),
        None => (&[], &["Notes"]),
    };
    let problems: Vec<_> = grades.problems.iter().map(|problem| problem.heading.problem.as_str()).collect();
    let header = [&["Student", "ID"], before, &problems, &["Total"], after].concat();
    // A reader that does not know the byte-order mark fails on a quote after it.
    let mut table = Rows::new(header.into_iter().map(Into::into).collect(), QuoteStyle::Necessary, out)?;
    for student in &grades.students {
        let mut row = vec![student.name.clone(), student.id.clone().unwrap_or_default()];
        row.extend(before.iter().map(|_| String::new()));
        row.extend(student.problems.iter().map(|grade| points(grade.is_final().then_some(grade.score))));
        let total = points(student.final_total());
        row.push(total.clone());
        match grades.platform {
            Some(Platform::Canvas) => {}
            Some(Platform::Moodle) => {
                let participant = student.id.as_ref().map(|id| format!("Participant {id}"));
                row.extend([notes_on(student), participant.unwrap_or_default(), total]);
            }
            None => row.push(notes_on(student)),
        }
        table.add(row)?;
    }
    table.finish()
}

fn notes_on(student: &StudentResult) -> String {
    let unjudged = student.problems.iter().filter(|grade| grade.verdict.is_none_or(|verdict| verdict == Verdict::JE));
    let unjudged =
        unjudged.map(|grade| grade.judge_error().unwrap_or(format!("{} is {}", grade.problem, grade.standing())));
    unjudged.chain(student.remark_lines()).collect::<Vec<_>>().join(". ")
}

fn points(score: Option<Score>) -> String {
    score.map(|score| score.to_string()).unwrap_or_default()
}

struct Rows<'w> {
    writer: Writer<&'w mut dyn Write>,
    width: usize,
}

impl<'w> Rows<'w> {
    fn new(header: Vec<String>, quoting: QuoteStyle, out: &'w mut dyn Write) -> Result<Self> {
        // Without the mark, Excel reads the file in the system's code page.
        out.write_all("\u{feff}".as_bytes())?;
        let writer = WriterBuilder::new().terminator(Terminator::CRLF).quote_style(quoting).from_writer(out);
        let mut rows = Self { writer, width: header.len() };
        rows.add(header)?;
        Ok(rows)
    }

    fn add(&mut self, mut row: Vec<String>) -> Result<()> {
        row.resize(self.width, String::new());
        Ok(self.writer.write_record(row.iter().map(|cell| without_formula(cell)))?)
    }

    fn finish(mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }
}

/// Text that no spreadsheet takes for a formula, even one that splits cells at `;` or at tabs.
fn without_formula(text: &str) -> String {
    let guard = |piece: &str| {
        let is_formula =
            piece.trim_start_matches(|first: char| first.is_whitespace() || first == '"').starts_with(FORMULA_STARTS);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    one_line(text).replace('\t', "\\t").split_inclusive(';').map(guard).collect()
}
