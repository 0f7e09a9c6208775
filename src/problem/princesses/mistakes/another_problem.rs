//! Tells a program for some other problem from a wrong solution of the built-in one.

use crate::language::Code;
use crate::model::Hint;
use crate::util::regex;

const READS: &str = r"(?i)\b(?:\w*scan\w*|cin|input|stdin|f?gets|getchar\w*|f?read\w*|System\.in)\b|\bopen\(0";
/// The board's letters or their codes.
const LETTERS: &str = r#"["'`](?:[SYsy]|SY|YS)["'`]|\b(?:83|89)\b"#;
/// The board's side or its cells as a size.
const SIZE: &str = r"(?:<=?|\.\.|until|range\(|repeat\(|\[)\s*2?5\s*(?:[;)\]{]|$)";
const CODE_IN_ANOTHER_FILE: &str = r#"#\s*include\s*"[\w./]+"|^\s*mod\s+\w+;"#;

/// For a program that has failed on a board. One that reads nothing and prints no words may be a
/// first sketch for any problem.
pub fn another_problem(code: &Code, wrong_output: &[u8]) -> Option<Hint> {
    let prints_words = wrong_output.iter().any(u8::is_ascii_alphabetic);
    let is_sketch = code.line_matching(regex!(READS)).is_none() && !prints_words;
    if is_sketch || code.line_matching(regex!(&[LETTERS, SIZE, CODE_IN_ANOTHER_FILE].join("|"))).is_some() {
        return None;
    }
    let text = format!(
        "{} seems to be for another problem than the built-in one. Name yours with --cases, --problem, or \
         --reference with --generator or --format. For the whole report, pass --problem princesses.",
        code.name
    );
    Some(Hint::new(Hint::ANOTHER_PROBLEM, text))
}
