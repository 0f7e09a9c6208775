//! A gradebook: a row for each submission, and a column for each case.

use std::io::Write;

use anyhow::Result;
use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::sheet::Sheet;
use crate::report::submission::UNFINISHED;
use crate::report::terminal::one_line;

/// Passed and total are apart, since a spreadsheet would take 3/4 for a date.
const COLUMNS: [&str; 8] = ["submission", "verdict", "detail", "passed", "cases", "cpu_ms", "memory_kib", "language"];
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn write(sheet: &Sheet, out: &mut dyn Write) -> Result<()> {
    // Without the mark, Excel reads the file in the system's code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut table =
        WriterBuilder::new().terminator(Terminator::CRLF).quote_style(QuoteStyle::NonNumeric).from_writer(out);
    let facts = sheet.facts.iter().map(|(name, _)| name.to_string());
    let cases = sheet.case_names.iter().map(|name| format!("case {name}"));
    let header: Vec<_> = COLUMNS.map(String::from).into_iter().chain(facts).chain(cases).collect();
    let width = header.len();
    let mut add = |mut row: Vec<String>| {
        row.resize(width, String::new());
        table.write_record(row.iter().map(|cell| inert(cell)))
    };
    add(header)?;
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
        row.extend(sheet.cells(submission).map(|case| case.map(|case| case.verdict.to_string()).unwrap_or_default()));
        add(row)?;
    }
    for name in sheet.pending {
        add(vec![name.clone(), UNFINISHED.into()])?;
    }
    for skipped in sheet.skipped {
        add(vec![skipped.name.clone(), "skipped".into(), skipped.reason.clone()])?;
    }
    Ok(table.flush()?)
}

/// Text that no spreadsheet takes for a formula, even one that splits cells at `;` or at tabs.
fn inert(text: &str) -> String {
    let guard = |piece: &str| {
        let is_formula =
            piece.trim_start_matches(|first: char| first.is_whitespace() || first == '"').starts_with(FORMULA_STARTS);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    one_line(text).replace('\t', "\\t").split_inclusive(';').map(guard).collect()
}
