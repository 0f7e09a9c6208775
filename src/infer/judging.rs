//! What a statement says about how answers are judged.

use std::time::Duration;

use super::page::Sections;
use super::phrases::{Cue, JUDGES, Meaning};
use super::term::Term;
use super::text::{Piece, PieceKind, Sentence};
use crate::model::units::{parse_memory, parse_time};
use crate::util::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JudgeSite {
    AtCoder,
    Codeforces,
    Baekjoon,
    Kattis,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judging {
    pub time_limit: Option<Duration>,
    /// In bytes. A judge's megabyte is 2^20 of them.
    pub memory_limit: Option<u64>,
    /// Absolute or relative.
    pub tolerance: Option<f64>,
    pub any_case: bool,
    pub several_answers: bool,
    pub interactive: bool,
    pub site: Option<JudgeSite>,
}

/// The limit is the first amount with its unit that follows the heading closely. One that no option
/// could set was misread, and is passed over.
const TIME: &str =
    r"(?is)(?:time limit|시간 제한|実行時間制限).{0,90}?(\d{1,5}(?:\.\d+)?)[ $]*(ms\b|milli|s\b|sec|초|秒)";
const MEMORY: &str =
    r"(?is)(?:memory limit|메모리 제한|メモリ制限).{0,120}?(\d{1,7})[ $]*(?:([kmg])i?b\b|([kmg])[a-z]+byte)";
/// Polygon's TeX: `\begin{problem}{Name}{input}{output}{2 seconds}{256 megabytes}`.
const TEX_LIMITS: &str = r"\{([\d.]+ seconds?)\}\{(\d+ megabytes)\}";

impl Judging {
    pub(super) fn of(statement: &str, sections: &Sections, legend: &[Sentence], output: &[Sentence]) -> Judging {
        let mut header = sections.legend.clone();
        if statement.contains("\\begin{problem}")
            && let Some(found) = regex!(TEX_LIMITS).captures(statement)
        {
            header = format!("time limit {} memory limit {}", &found[1], &found[2]);
        }
        let time_limit = regex!(TIME).captures(&header).and_then(|found| {
            let unit = if found[2].starts_with(['m', 'M']) { "ms" } else { "" };
            parse_time(&format!("{}{unit}", &found[1])).ok()
        });
        let memory_limit = regex!(MEMORY).captures(&header).and_then(|found| {
            let unit = found.get(2).or(found.get(3))?.as_str();
            parse_memory(&format!("{}{unit}", &found[1])).ok()
        });
        let all = || output.iter().chain(legend);
        let is_about_form = |sentence: &&Sentence| sentence.says(Meaning::AnyCase) || sentence.says(Meaning::Tolerance);
        Judging {
            time_limit,
            memory_limit,
            tolerance: all().filter(|sentence| sentence.says(Meaning::Tolerance)).find_map(tolerance),
            any_case: output.iter().any(|sentence| sentence.says(Meaning::AnyCase)),
            several_answers: output
                .iter()
                .filter(|sentence| !is_about_form(sentence))
                .filter(|sentence| !breaks_tie(sentence))
                .any(|sentence| sentence.says(Meaning::SeveralAnswers) || sentence.says(Meaning::AnyChoice))
                || legend.iter().any(|sentence| sentence.says(Meaning::SeveralAnswers)),
            interactive: sections.has_interaction || all().any(|sentence| sentence.says(Meaning::Interactive)),
            site: JUDGES
                .iter()
                .find(|(_, marks)| marks.split('|').any(|mark| statement.contains(mark)))
                .map(|(site, _)| *site),
        }
    }
}

/// "If there are several answers, print the smallest."
fn breaks_tie(sentence: &Sentence) -> bool {
    let is_word =
        |piece: &Piece, wanted: &str| matches!(&piece.kind, PieceKind::Word(word) if word.starts_with(wanted));
    let is_free_choice = sentence.pieces.iter().any(|piece| is_word(piece, "any") || is_word(piece, "arbitrar"));
    let several = sentence.find(Meaning::SeveralAnswers).chain(sentence.find(Meaning::AnyChoice));
    let Some(start) = several.map(|phrase| phrase.at.end).max() else { return false };
    !is_free_choice
        && sentence.says(Meaning::Conditional)
        && sentence.find(Meaning::Cue(Cue::TieBreak)).any(|phrase| phrase.at.start > start)
}

/// The first small number in the sentence. A pasted `10^{-6}` arrives as `10-6`.
fn tolerance(sentence: &Sentence) -> Option<f64> {
    sentence.pieces.iter().find_map(|piece| match piece.term()? {
        Term::Decimal { scaled, digits } => {
            Some(*scaled as f64 / 10f64.powi(*digits as i32)).filter(|size| (0.0..1.0).contains(size))
        }
        _ => {
            let text = sentence.text[piece.at.clone()].replace(' ', "");
            let digits: u8 = text.strip_prefix("10-").or(text.strip_prefix("1e-"))?.parse().ok()?;
            Some(1.0 / 10f64.powi(digits.into()))
        }
    })
}
