//! Keeps what all samples share, for values that the statement leaves open.
//!
//! A description that is too narrow still gives valid inputs, so a pattern that holds by chance costs only variety.

mod doubt;
mod lists;
mod numbers;
mod patterns;
mod strings;
mod tables;

use super::{Demand, RuleBook};
use doubt::Doubt;

/// Fewer values than this share a pattern by chance.
const MIN_EVIDENCE: usize = 3;
/// An alphabet of no more characters than this is one of marks, not of words.
const FEW_MARKS: usize = 8;

impl RuleBook<'_> {
    pub(super) fn keep_what_samples_share(&mut self) {
        let doubts: Vec<_> = (0..self.sites.len()).map(|slot| self.doubt(slot)).collect();
        for slot in self.values() {
            let doubt = &doubts[slot];
            if self.observed[slot].tokens.is_empty() {
                continue;
            }
            if self.is_text(slot) {
                self.guess_string(slot, doubt);
            } else if let Some(repeat) = self.edges_of(slot) {
                self.guess_graph(repeat, doubt);
                continue;
            } else if self.is_integer(slot) && (self.has_statement() || !self.is_list(slot) || !self.guess_values(slot))
            {
                self.guess_bounds(slot, doubt);
                self.guess_order_of_values(slot, doubt);
                self.guess_divisors(slot, doubt);
                self.guess_lack_of_zero(slot, doubt);
            }
            if doubt.exists() {
                self.guess_table(slot, doubt);
                self.guess_list(slot, doubt);
            }
        }
    }

    fn guess_graph(&mut self, repeat: usize, doubt: &Doubt) {
        let is_tree = self.demands(repeat).any(|demand| matches!(demand, Demand::Edges { is_tree: true, .. }));
        if !is_tree && doubt.suggests_distinctness() {
            self.guess(repeat, [Demand::EdgeOption("simple")]);
        }
    }
}
