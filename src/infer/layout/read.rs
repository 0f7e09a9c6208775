//! Reads samples by a layout.

use super::{Count, MAX_SLOTS, RowEntry, Sketch, SketchPart};
use crate::infer::term::Term;

/// The tokens of each line that has any.
pub type SampleLines<'a> = Vec<Vec<&'a str>>;

/// What the samples hold in one slot.
#[derive(Clone, Default)]
pub struct Observed<'a> {
    pub tokens: Vec<&'a str>,
    /// Of an array or repeat.
    pub lengths: Vec<usize>,
    /// The statement's array is one string in the samples.
    pub is_glued: bool,
}

pub(super) struct SketchReader<'a, 'text> {
    pub rest: &'a [Vec<&'text str>],
    pub values: [Option<i64>; MAX_SLOTS],
    places: Vec<usize>,
    /// Empty if nothing is to be recorded.
    observed: &'a mut [Observed<'text>],
}

impl Sketch {
    /// `None` if a sample does not fit.
    pub fn observe<'text>(&self, samples: &[SampleLines<'text>]) -> Option<Vec<Observed<'text>>> {
        let mut observed = vec![Observed::default(); self.labels.len()];
        for lines in samples {
            let mut reader = SketchReader::new(lines, &mut observed);
            reader.parts(&self.parts).filter(|_| reader.rest.is_empty())?;
        }
        Some(observed)
    }
}

impl<'a, 'text> SketchReader<'a, 'text> {
    pub fn new(lines: &'a [Vec<&'text str>], observed: &'a mut [Observed<'text>]) -> Self {
        SketchReader { rest: lines, values: [None; MAX_SLOTS], places: Vec::new(), observed }
    }

    pub fn eval(&self, term: &Term) -> Option<usize> {
        let placed;
        let term = if self.places.is_empty() || matches!(term, Term::Slot(_)) {
            term
        } else {
            let place = |depth: usize| self.places.get(depth).map(|place| Term::Number(*place as i128));
            placed = term.rewrite(&|part| if let Term::Place(depth) = part { place(*depth) } else { None })?;
            &placed
        };
        term.span(&|slot| self.values[slot].map(|value| [value.into(); 2]))?[0].try_into().ok()
    }

    pub fn parts(&mut self, parts: &[SketchPart]) -> Option<()> {
        for (at, part) in parts.iter().enumerate() {
            match part {
                SketchPart::Row(entries) => self.row(entries)?,
                SketchPart::Repeat { slot, count, choose, body } => {
                    let stated = if let Count::Stated(term) = count { Some(self.eval(term)?) } else { None };
                    let lines_after = parts.len() - at - 1;
                    let mut round = 0;
                    while stated.map_or(self.rest.len() > lines_after, |rounds| round < rounds) {
                        round += 1;
                        self.places.push(round);
                        self.round(body, *choose)?;
                        self.places.pop();
                    }
                    if let Some(observed) = self.observed.get_mut(*slot) {
                        observed.lengths.push(round);
                    }
                }
            }
        }
        Some(())
    }

    /// Takes at least one line.
    fn round(&mut self, body: &[SketchPart], choose: bool) -> Option<()> {
        let (first, lines) = (self.rest.first()?[0], self.rest.len());
        if choose {
            let starts_so =
                |part: &&SketchPart| matches!(part.row(), Some([RowEntry::Word(word), ..]) if word == first);
            self.parts(std::slice::from_ref(body.iter().find(starts_so)?))?;
        } else {
            self.parts(body)?;
        }
        (self.rest.len() < lines).then_some(())
    }

    fn row(&mut self, entries: &[RowEntry]) -> Option<()> {
        if let [RowEntry::Value { length: Some(Count::Stated(term)), .. }] = entries
            && self.eval(term)? == 0
        {
            return Some(());
        }
        let mut tokens = &self.rest.split_off_first()?[..];
        for entry in entries {
            let (slot, length) = match entry {
                RowEntry::Word(word) if word == tokens.split_off_first()? => continue,
                RowEntry::Word(_) => return None,
                RowEntry::Value { slot, length } => (slot, length),
            };
            let wanted = match length {
                None => 1,
                Some(Count::Unstated) => tokens.len(),
                Some(Count::Stated(term)) => self.eval(term)?,
            };
            let is_glued =
                wanted > 1 && !self.observed.is_empty() && matches!(tokens, [token] if token.len() == wanted);
            let taken = tokens.split_off(..if is_glued { 1 } else { wanted })?;
            if length.is_none() {
                self.values[*slot] = taken[0].parse().ok();
            }
            if let Some(observed) = self.observed.get_mut(*slot) {
                observed.tokens.extend(taken);
                observed.lengths.push(wanted);
                observed.is_glued |= is_glued;
            }
        }
        tokens.is_empty().then_some(())
    }
}
