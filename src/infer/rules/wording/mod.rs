//! Rules from a statement's phrases about numbers and lists.

mod limits;
mod lists;
mod values;

use super::{RuleBook, SectionName};

/// How many bytes may part an adjective from the single values that it describes.
const NEAR: usize = 28;

impl RuleBook<'_> {
    pub(super) fn apply_wording(&mut self) {
        let stated = self.stated_clauses();
        // Each gives `None` for a phrase that is not its own. Adjectives come last, since they only fill gaps.
        for apply in [Self::apply_limit, Self::apply_list_phrase, Self::apply_adjective] {
            for &clause in &stated {
                for phrase in &self.clauses[clause].sentence.phrases {
                    let is_applied = apply(self, clause, phrase).unwrap_or(true);
                    self.clauses[clause].has_failed |=
                        !is_applied && self.clauses[clause].section == SectionName::Constraints;
                }
            }
        }
        for clause in stated {
            self.apply_choices(clause);
        }
    }
}
