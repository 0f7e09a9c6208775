//! Splits a statement at its headings.

use std::collections::{BTreeMap, VecDeque};

use super::PageLine;
use crate::infer::SamplePair;
use crate::infer::phrases::{HEADINGS, STREAM_NAMES, Topic};

#[derive(Default)]
pub struct Sections {
    pub legend: String,
    pub constraints: String,
    pub input: String,
    pub output: String,
    pub has_interaction: bool,
    pub samples: Vec<SamplePair>,
    /// Numbers such as `105`, and the powers that they were taken for.
    pub restored_powers: BTreeMap<String, String>,
}

pub(super) fn is_markdown_heading(line: &str) -> bool {
    line.starts_with(['#', '*']) && topic(line).is_some()
}

fn topic(line: &str) -> Option<Topic> {
    if line.len() > 60 {
        return None;
    }
    let letters = line.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let letters = letters.trim_end_matches("copy").trim_end_matches("복사");
    HEADINGS.iter().find(|(_, names)| names.split('|').any(|name| name == letters)).map(|(topic, _)| *topic)
}

impl Sections {
    pub(super) fn of(lines: &[PageLine]) -> Sections {
        let mut sections = Sections::default();
        let (mut current, mut is_past_output) = (Topic::Legend, false);
        // A table has both headings before both texts.
        let mut awaited = VecDeque::new();
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let (mut rest, mut has_blocks) = (lines, false);
        while let [line, after @ ..] = rest {
            let names_stream = after.first().is_some_and(|next| STREAM_NAMES.contains(&next.text.trim()));
            if let Some(topic) = heading(line).filter(|_| !names_stream) {
                current = match topic {
                    Topic::Input if is_past_output => Topic::SampleInput,
                    Topic::Output if is_past_output => Topic::SampleOutput,
                    _ => topic,
                };
                is_past_output |= matches!(topic, Topic::Output | Topic::Samples) && !sections.input.is_empty();
                sections.has_interaction |= topic == Topic::Interaction;
                match current {
                    Topic::SamplesSideBySide => awaited.extend([Topic::SampleInput, Topic::SampleOutput]),
                    Topic::SampleInput | Topic::SampleOutput => awaited.push_back(current),
                    _ => awaited.clear(),
                }
            } else if !awaited.is_empty() {
                if !matches!(line.text.trim(), "" | "Copy") {
                    let is_input = awaited.pop_front() == Some(Topic::SampleInput);
                    if !is_input && has_blocks && line.block.is_none() {
                        // The block of this output is empty, and the line explains it.
                        outputs.resize(inputs.len(), Vec::new());
                        continue;
                    }
                    has_blocks = line.block.is_some();
                    let text = take_sample(&mut rest, is_input && awaited.is_empty());
                    if is_input {
                        inputs.push(text);
                    } else if outputs.len() < inputs.len() {
                        // A further one is part of an explanation, and no answer to the next input.
                        outputs.push(text);
                    }
                    continue;
                }
            } else if let Some(section) = sections.text_of(current) {
                *section += &line.text;
                section.push('\n');
            }
            rest = after;
        }
        if sections.input.is_empty() && sections.constraints.is_empty() {
            sections.input = sections.legend.clone();
        }
        outputs.resize(inputs.len(), Vec::new());
        sections.samples =
            inputs.into_iter().zip(outputs).map(|(input, output)| SamplePair { input, output }).collect();
        sections
    }

    fn text_of(&mut self, topic: Topic) -> Option<&mut String> {
        match topic {
            Topic::Legend => Some(&mut self.legend),
            Topic::Constraints => Some(&mut self.constraints),
            Topic::Input => Some(&mut self.input),
            Topic::Output | Topic::Interaction => Some(&mut self.output),
            _ => None,
        }
    }
}

fn heading(line: &PageLine) -> Option<Topic> {
    if line.block.is_some() { None } else { topic(&line.text) }
}

/// Takes a preformatted block. In plain text an input runs to the next heading, and an output to an empty line.
fn take_sample(rest: &mut &[PageLine], may_have_gaps: bool) -> Vec<u8> {
    let block = rest[0].block;
    let belongs = |line: &&PageLine| {
        line.block == block
            && heading(line).is_none()
            && (block.is_some() || may_have_gaps || !line.text.trim().is_empty())
    };
    let sample;
    (sample, *rest) = rest.split_at(rest.iter().take_while(belongs).count());
    let text: String = sample.iter().map(|line| line.text.trim_end().replace('\u{a0}', " ") + "\n").collect();
    format!("{}\n", text.trim_end()).into_bytes()
}
