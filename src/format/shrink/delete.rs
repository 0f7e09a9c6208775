//! Passes that delete elements.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::Shrinker;
use super::search::{FEW, Halt, Shrinking, chunks, halvings};
use crate::format::edit::Labels;
use crate::format::model::{FieldId, FieldKind};
use crate::format::tree::ValueId;

impl Shrinker<'_> {
    /// Deletes halves of what each count counts, then quarters, and so on down to single indices.
    /// No count gets finer steps before all have had the coarser ones.
    pub(super) fn delete_elements(&mut self) -> Result<(), Halt> {
        for pieces in (1..usize::BITS).map(|power| 1 << power) {
            let mut can_refine = false;
            for field in self.count_fields() {
                let rows = self.best.tree.columns[field].len();
                let places = (0..rows).rev().map(|row| ValueId { field, row });
                if rows > FEW && pieces == 2 {
                    self.attempt(&self.best.clone(), |draft| places.clone().for_each(|place| draft.set(place, 0)))?;
                }
                for place in places {
                    // Coarser pieces may have been single indices already.
                    if self.count(place) > pieces / 2 || pieces == 2 {
                        let work = self.search.work;
                        self.delete_pieces(place, pieces)?;
                        // A gain in one count of many is no real gain.
                        self.search.work = self.search.work.max(work + usize::from(rows > FEW));
                    }
                    can_refine |= self.count(place) > pieces;
                }
            }
            if !can_refine {
                break;
            }
        }
        Ok(())
    }

    fn count(&self, place: ValueId) -> usize {
        self.best.count(place).unwrap_or(0)
    }

    /// The fields that count things, the one with the most values under it first.
    fn count_fields(&self) -> Vec<FieldId> {
        let mut weights = BTreeMap::<FieldId, usize>::new();
        for (place, weight) in self.best.counts() {
            *weights.entry(place.field).or_default() += weight;
        }
        let mut fields = Vec::from_iter(weights.keys().copied());
        fields.sort_by_key(|field| Reverse(weights[field]));
        fields
    }

    /// Deletes each of so many `pieces`, and again for as long as that gains much.
    fn delete_pieces(&mut self, place: ValueId, pieces: usize) -> Result<(), Halt> {
        let sweep = |this: &mut Self| {
            let count = this.count(place);
            // Many failures show in any few elements, and such a trial is cheap.
            if pieces == 2 && count > FEW && this.delete(place, count.isqrt()..count)? {
                return Ok(());
            }
            chunks(count, count.div_ceil(pieces).max(1)).try_for_each(|run| this.delete(place, run).map(drop))
        };
        while self.gains(|this| this.count(place), sweep)? {}
        // Finer sweeps are long, and of no use if it is the length that matters.
        if pieces == 4 && self.count(place) > FEW {
            self.trade(place)?;
            self.cut_ends(place)?;
        }
        Ok(())
    }

    fn delete(&mut self, place: ValueId, run: Range<usize>) -> Result<bool, Halt> {
        let base = self.best.clone();
        if run.end <= self.count(place) {
            for &labels in base.ways_to_delete(place) {
                if self.attempt(&base, |draft| draft.delete(place, run.clone(), labels))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Finds by bisection how much can go from the end, and then from the start.
    fn cut_ends(&mut self, place: ValueId) -> Result<(), Halt> {
        for from_end in [true, false] {
            let (base, count) = (self.best.clone(), self.count(place));
            let labels = base.ways_to_delete(place)[0];
            self.longest_cut(count.saturating_sub(1) as u64, |this, step| {
                let run = if from_end { count - step as usize..count } else { 0..step as usize };
                this.attempt(&base, |draft| draft.delete(place, run, labels))
            })?;
        }
        Ok(())
    }

    /// Deletes runs of a string that close as many brackets as they open. Few other runs can go
    /// from a string that has to stay balanced.
    pub(super) fn delete_balanced_runs(&mut self) -> Result<(), Halt> {
        for (id, list) in self.format.lists.iter().enumerate() {
            let (Some(field), Some((counter, 0))) = (list.sole_field(), list.counter) else { continue };
            let FieldKind::Letter(alphabet) = &self.format.fields[field].kind else { continue };
            if !alphabet.letters.iter().any(|&letter| nesting(letter) != 0) {
                continue;
            }
            for row in (0..self.best.tree.columns[list.length].len()).rev() {
                let place = self.best.enclosing(ValueId { field: list.length, row }, counter);
                for size in halvings(self.count(place)) {
                    let letters = self.best.tree.columns[field][self.best.elements(id, row)].iter();
                    let runs = balanced_runs(letters.map(|&letter| alphabet.letters[letter as usize]), size);
                    let sweep = |this: &mut Self| {
                        let mut intact = usize::MAX;
                        for run in runs {
                            if run.end <= intact && this.delete(place, run.clone())? {
                                intact = run.start;
                            }
                        }
                        Ok(())
                    };
                    self.gains(|this| this.best.tree.order.len(), sweep)?;
                }
            }
        }
        Ok(())
    }

    /// Some elements can only go together: two neighbours, or any two nearby if a validator filters.
    pub(super) fn delete_pairs(&mut self) -> Result<(), Halt> {
        let reach = if self.search.has_rejections { FEW } else { 1 };
        for place in self.best.counts().into_keys().rev() {
            for last in (1..self.count(place)).rev() {
                for first in (last.saturating_sub(reach)..last).rev() {
                    if last < self.count(place) && self.count(place) > 3 {
                        self.attempt(&self.best.clone(), |draft| {
                            draft.delete(place, last..last + 1, Labels::Keep);
                            draft.delete(place, first..first + 1, Labels::Keep);
                        })?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn trade_elements_for_extremes(&mut self) -> Result<(), Halt> {
        self.best.counts().into_keys().rev().try_for_each(|place| self.trade(place))
    }

    /// Fewer but larger numbers: this brings an overflow down to the least that can cause it.
    fn trade(&mut self, place: ValueId) -> Result<(), Halt> {
        let (fields, base) = (&self.format.fields, self.best.clone());
        let Some(count) = base.count(place) else {
            return Ok(());
        };
        let is_plain = |&id: &usize| fields[id].is_number() && !fields[id].is_size && fields[id].anchor.is_none();
        for extreme in [i64::MAX, i64::MIN] {
            self.attempt(&base, |draft| {
                for field in (place.field..fields.len()).filter(is_plain) {
                    base.beside(place, field).for_each(|number| draft.set(number, extreme));
                }
                draft.delete(place, count - 1..count, Labels::Merge);
            })?;
        }
        Ok(())
    }
}

fn nesting(letter: u8) -> i64 {
    i64::from(b"([{".contains(&letter)) - i64::from(b")]}".contains(&letter))
}

/// From starts half of `size` apart, the last first, the longest run of at most `size` that ends as
/// deep in brackets as it starts.
fn balanced_runs(letters: impl Iterator<Item = u8>, size: usize) -> Vec<Range<usize>> {
    let mut depths = vec![0];
    for letter in letters {
        depths.push(depths[depths.len() - 1] + nesting(letter));
    }
    let longest = |start: usize| {
        let end = (start + 1..depths.len().min(start + size + 1)).rfind(|&end| depths[end] == depths[start])?;
        Some(start..end)
    };
    (0..depths.len()).step_by(size.div_ceil(2)).rev().filter_map(longest).collect()
}
