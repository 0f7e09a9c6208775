//! Why a value may have rules that the description lacks.

use crate::infer::phrases::{Cue, Meaning};
use crate::infer::rules::RuleBook;
use crate::infer::term::{Op, Symbol};
use crate::infer::text::{Chain, Sentence};

pub enum Doubt<'a> {
    NoStatement,
    /// These sentences may be about it, and were not applied.
    LeftOut(Vec<&'a Sentence>),
}

impl<'a> Doubt<'a> {
    pub fn sentences(&self) -> &[&'a Sentence] {
        if let Doubt::LeftOut(sentences) = self { sentences } else { &[] }
    }

    pub fn exists(&self) -> bool {
        matches!(self, Doubt::NoStatement) || !self.sentences().is_empty()
    }

    /// Whether to look for a pattern that samples often show by chance.
    pub fn suggests(&self, meanings: &[Meaning]) -> bool {
        let says_one = |sentence: &&Sentence| meanings.iter().any(|meaning| sentence.says(*meaning));
        matches!(self, Doubt::NoStatement) || self.sentences().iter().any(says_one)
    }

    pub fn suggests_distinctness(&self) -> bool {
        let mut chains = self.sentences().iter().flat_map(|sentence| &sentence.chains);
        let compares_indices = |chain: &Chain| {
            chain.relations == [Op::Unequal] && chain.groups[1][0].symbol().is_some_and(Symbol::is_index)
        };
        self.suggests(&[Meaning::Distinct, Meaning::Simple, Meaning::Cue(Cue::Same)]) || chains.any(compares_indices)
    }
}

impl<'a> RuleBook<'a> {
    /// A sentence is about the values that it names. If it names no list or string, it may be about any of those.
    pub(super) fn doubt(&self, slot: usize) -> Doubt<'a> {
        if !self.has_statement() {
            return Doubt::NoStatement;
        }
        let is_many = |slot: usize| self.is_list(slot) || self.is_text(slot);
        // Most such sentences are about queries, if there are any.
        let is_likely = self.sites[slot].branch.is_some() || self.sites.iter().all(|site| site.branch.is_none());
        let left_out = self.clauses.iter().filter(|clause| clause.is_left_out());
        let concerning = left_out.filter(|clause| {
            let named = self.slots_named_in(clause.sentence);
            named.contains(&slot) || is_many(slot) && is_likely && !named.into_iter().any(is_many)
        });
        Doubt::LeftOut(concerning.map(|clause| clause.sentence).collect())
    }
}
