//! What a submission and an interactor said to each other.

use serde::{Deserialize, Serialize};

use super::Excerpt;
use super::excerpt::as_text;
use crate::run::{Line, Speaker, Transcript};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptLine {
    /// Counted from 1, over both sides. A long dialogue skips its middle.
    pub number: u64,
    pub from: Speaker,
    /// `…` marks where it is cut.
    pub text: String,
}

pub(super) fn lines_of(transcript: &Transcript) -> Vec<TranscriptLine> {
    let last_from = transcript.first.len() as u64 + transcript.omitted + 1;
    let numbered = (1..).zip(&transcript.first).chain((last_from..).zip(&transcript.last));
    let shown = |(number, line): (u64, &Line)| TranscriptLine {
        number,
        from: line.speaker,
        text: as_text(&line.start) + if line.is_cut { "…" } else { "" },
    };
    numbered.map(shown).collect()
}

/// Each line after the name of who wrote it.
pub(super) fn as_excerpt(transcript: &[TranscriptLine]) -> Excerpt {
    let (mut lines, mut previous) = (Vec::new(), 0);
    for line in transcript {
        match line.number.saturating_sub(previous).saturating_sub(1) {
            0 => {}
            1 => lines.push("… 1 more line".into()),
            omitted => lines.push(format!("… {omitted} more lines")),
        }
        let name = match line.from {
            Speaker::Submission => "submission",
            Speaker::Interactor => "interactor",
        };
        lines.push(format!("{name}: {}", line.text));
        previous = line.number;
    }
    Excerpt { lines, first_line: 1, ..Excerpt::default() }
}
