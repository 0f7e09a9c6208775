//! A statement in any form, as sections of plain lines and samples.
//!
//! In those lines mathematics stands between `$` signs, where the form marks it, and code between backticks.

mod html;
mod paste;
mod sections;
mod tex;

use pulldown_cmark::{Options, Parser};
use unicode_normalization::UnicodeNormalization;

pub use sections::Sections;

use super::{InferError, MAX_TEXT_BYTES};

#[derive(Default)]
struct PageLine {
    text: String,
    /// The number of the preformatted block that the line is in.
    block: Option<usize>,
}

pub fn read(statement: &str) -> Result<Sections, InferError> {
    let text: String = statement.trim_start_matches('\u{feff}').nfc().collect();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let start = text.trim_start();
    let is_markdown = text.lines().any(|line| line.starts_with("```") || sections::is_markdown_heading(line));
    let is_html = ["</p>", "</div>", "</pre>", "</P>"].iter().any(|tag| text.contains(tag));
    let lines = if start.starts_with("<!") || is_html && !is_markdown {
        html::lines(&text)?
    } else if is_markdown {
        let mut page = String::new();
        let events = Parser::new_ext(&text, Options::ENABLE_MATH | Options::ENABLE_TABLES);
        pulldown_cmark::html::push_html(&mut page, events.map(html::keep_line_break));
        html::lines(&page)?
    } else {
        tex::lines(&paste::rejoin_scripts(&text))
    };
    let mut sections = Sections::of(&lines);
    let texts = [&mut sections.legend, &mut sections.constraints, &mut sections.input, &mut sections.output];
    if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_TEXT_BYTES {
        return Err(InferError::StatementTooLarge);
    }
    for section in texts {
        *section = section.lines().map(|line| tex::plain(line) + "\n").collect();
    }
    paste::repair(&mut sections);
    Ok(sections)
}
