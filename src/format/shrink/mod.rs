//! Makes a failing input smaller.
//!
//! A pass makes edits to the best input. One goes to a trial only if it is new and strictly smaller.

mod delete;
mod evidence;
mod lower;
mod search;
mod text;

use std::rc::Rc;

pub use evidence::{InputChange, IrrelevantValue, NamedValue, PassingNeighbour};
pub use search::Trial;
pub use text::shrink_text;

use super::edit::Draft;
use super::model::Format;
use super::tree::ParsedInput;
use search::{Halt, ShrinkSearch, Shrinking};

impl Format {
    /// The smallest input found that still `fails`, starting from one that does. Every candidate
    /// is valid and is tried once. An input that cannot be read is returned unchanged.
    pub fn shrink(&self, input: &[u8], fails: &mut dyn FnMut(&[u8]) -> Trial) -> Vec<u8> {
        let Ok(best) = self.read(input) else {
            return input.to_vec();
        };
        let passes = [
            Shrinker::delete_elements,
            Shrinker::delete_balanced_runs,
            Shrinker::trade_elements_for_extremes,
            Shrinker::simplify_runs,
            Shrinker::compress_values,
            Shrinker::lower_equal_values,
            Shrinker::lower_each_value,
            Shrinker::lower_neighbours,
            Shrinker::delete_pairs,
        ];
        let search = ShrinkSearch::new(input, size(&best).0, fails);
        Shrinker { format: self, search, best: Rc::new(best) }.run(&passes)
    }
}

/// Fewer values are smaller; then values nearer to zero, and positive before negative.
fn size(input: &ParsedInput) -> (usize, u128) {
    let weight = |value: &i64| 2 * u128::from(value.unsigned_abs()) + u128::from(*value < 0);
    (input.tree.order.len(), input.tree.columns.iter().flatten().map(weight).sum())
}

struct Shrinker<'a> {
    format: &'a Format,
    search: ShrinkSearch<'a>,
    best: Rc<ParsedInput<'a>>,
}

impl<'a> Shrinking<'a> for Shrinker<'a> {
    fn search(&mut self) -> &mut ShrinkSearch<'a> {
        &mut self.search
    }
}

impl<'a> Shrinker<'a> {
    /// Tries an edit of `base`, which is the best input or an earlier one, and keeps it if it fails.
    fn attempt(&mut self, base: &ParsedInput<'a>, edit: impl FnOnce(&mut Draft)) -> Result<bool, Halt> {
        self.search.charge()?;
        let mut draft = base.edit();
        draft.room = 0;
        edit(&mut draft);
        let new = draft.finish_if(|bytes| self.search.is_new(bytes));
        let Some(input) = new.filter(|input| size(input) < size(&self.best)) else {
            return Ok(false);
        };
        let adopted = self.search.adopt(&input.bytes, input.tree.order.len())?;
        if adopted {
            self.best = Rc::new(input);
        }
        Ok(adopted)
    }
}
