//! Which values stand on which lines, and what they are called. Bounds come later.

mod block;
mod mentions;
mod naming;
mod queries;
mod read;
mod search;

pub use read::{Observed, SampleLines};

use super::term::{Symbol, Term};
use super::text::Sentence;

/// The most values and repeats that a layout may have.
pub const MAX_SLOTS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    Stated(Term),
    /// To the end of the line or of the input.
    Unstated,
}

#[derive(Clone, Debug)]
pub enum RowEntry {
    Word(String),
    Value { slot: usize, length: Option<Count> },
}

#[derive(Clone, Debug)]
pub enum SketchPart {
    Row(Vec<RowEntry>),
    /// With `choose`, each round is the one row of the body that starts with the line's first word.
    Repeat {
        slot: usize,
        count: Count,
        choose: bool,
        body: Vec<SketchPart>,
    },
}

/// Values and repeats are slots, numbered in the order in which they start.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub parts: Vec<SketchPart>,
    pub labels: Vec<SlotLabel>,
}

#[derive(Clone, Debug, Default)]
pub struct SlotLabel {
    pub symbol: Option<Symbol>,
    /// What the statement's index adds to the place in this list: 1 for `p_2 … p_n`.
    pub offset: i128,
}

/// Where a slot stands.
pub struct SlotSite<'a> {
    /// The repeats around it, outermost first.
    pub scope: Vec<usize>,
    /// Its row, if that is one of a `choose`.
    pub branch: Option<usize>,
    /// For an array or a repeat.
    pub count: Option<&'a Count>,
    /// For a repeat.
    pub body: Option<&'a [SketchPart]>,
}

impl SketchPart {
    fn row(&self) -> Option<&[RowEntry]> {
        if let Self::Row(entries) = self { Some(entries) } else { None }
    }
}

impl SlotSite<'_> {
    pub fn is_counted_by(&self, slot: usize) -> bool {
        matches!(self.count, Some(Count::Stated(term)) if term.uses(slot))
    }
}

impl Sketch {
    pub fn sites(&self) -> Vec<SlotSite<'_>> {
        sites(&self.parts)
    }

    pub fn has_own_row(&self, wanted: usize) -> bool {
        let mut parts = self.sites().into_iter().filter_map(|site| site.body).flatten().chain(&self.parts);
        parts.any(|part| matches!(part.row(), Some([RowEntry::Value { slot, .. }]) if *slot == wanted))
    }
}

fn sites(parts: &[SketchPart]) -> Vec<SlotSite<'_>> {
    fn visit<'a>(parts: &'a [SketchPart], scope: &[usize], choose: bool, sites: &mut Vec<SlotSite<'a>>) {
        for (row, part) in parts.iter().enumerate() {
            let site = |count, body| SlotSite { scope: scope.to_vec(), branch: choose.then_some(row), count, body };
            match part {
                SketchPart::Row(entries) => sites.extend(entries.iter().filter_map(|entry| match entry {
                    RowEntry::Word(_) => None,
                    RowEntry::Value { length, .. } => Some(site(length.as_ref(), None)),
                })),
                SketchPart::Repeat { slot, count, choose, body } => {
                    sites.push(site(Some(count), Some(body)));
                    visit(body, &[scope, &[*slot]].concat(), *choose, sites);
                }
            }
        }
    }
    let mut sites = Vec::new();
    visit(parts, &[], false, &mut sites);
    sites
}

/// Layouts that read all samples, the likeliest first: those of a format block, then those of a search.
pub fn candidates(input: &[Sentence], legend: &[Sentence], samples: &[SampleLines]) -> impl Iterator<Item = Sketch> {
    let queries = queries::forms(input, legend);
    let shown = block::layouts(input, &queries);
    let searched = std::iter::once_with(move || naming::rank(search::layouts(samples), input, &queries, samples));
    shown.into_iter().chain(searched.flatten()).filter(|sketch| sketch.observe(samples).is_some())
}
