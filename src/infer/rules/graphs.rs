//! Finds the repeats that list the edges of a tree or a graph.

use super::{Demand, RuleBook, SectionName};
use crate::infer::phrases::Meaning;
use crate::infer::term::Term;

impl RuleBook<'_> {
    pub(super) fn apply_graphs(&mut self) {
        let mut has_graph = false;
        for repeat in 0..self.sites.len() {
            let columns = self.columns(repeat);
            let is_end = |slot: &usize| self.is_integer(*slot);
            let pairs: Vec<_> = columns
                .windows(2)
                .filter(|pair| pair.iter().all(is_end) && pair[1] == pair[0] + 1)
                .map(|pair| pair[0])
                .take(2)
                .collect();
            has_graph |= pairs.into_iter().any(|first_end| self.try_edges(repeat, first_end, has_graph));
        }
    }

    /// The first clause with this phrase.
    fn clause_saying(&self, meaning: Meaning) -> Option<usize> {
        self.clauses.iter().position(|clause| clause.sentence.says(meaning))
    }

    /// After the first graph, pairs of vertices are likelier to be queries, so only a tree is looked for.
    fn try_edges(&mut self, repeat: usize, first_end: usize, only_tree: bool) -> bool {
        let second = first_end + 1;
        let is_limit =
            |slot: usize| self.demands(second).any(|demand| matches!(demand, Demand::AtMost(term) if term.uses(slot)));
        let sizes: Vec<_> =
            self.integers_before(repeat).into_iter().filter(|slot| is_limit(*slot) || !self.has_high(second)).collect();
        let from_zero = [first_end, second].iter().any(|end| self.observed[*end].tokens.contains(&"0"));
        let edges = |size: usize, is_tree| Demand::Edges { vertices: Term::Slot(size), first_end, is_tree, from_zero };
        let count = self.stated_count(repeat);
        let source = self.clause_saying(Meaning::Tree).or(self.clause_saying(Meaning::Graph));
        if let Some(&size) = sizes.iter().find(|size| count == Some(&Term::Slot(**size).plus(-1)))
            && self.try_rule(repeat, edges(size, true), source)
        {
            if !self.has_statement() {
                self.try_ordered(first_end, second);
            }
            self.mark_applied(&[Meaning::Tree, Meaning::Connected, Meaning::Simple]);
            return true;
        }
        let is_guess = !self.has_statement();
        let last_end = self.seen_spans[first_end][1].max(self.seen_spans[second][1]);
        let are_alike = [first_end, second].iter().all(|end| 20 * self.seen_spans[*end][1].max(1) >= last_end);
        let is_reached =
            |size: usize| count != Some(&Term::Slot(size)) && are_alike && last_end + 1 >= self.seen_spans[size][0];
        let could_be =
            |size: usize| is_reached(size) && !self.counts_tests(size) && last_end <= self.seen_spans[size][1];
        let Some(&size) = sizes.iter().find(|size| !is_guess || could_be(**size)) else {
            return false;
        };
        if only_tree
            || count.is_none()
            || !is_guess && source.is_none()
            || is_guess && self.try_ordered(first_end, second) && self.has_loop(first_end)
        {
            return false;
        }
        let known = self.rules.len();
        if !self.try_rule(repeat, edges(size, false), source) {
            return self
                .clause_saying(Meaning::Simple)
                .is_some_and(|clause| self.try_rule(repeat, Demand::Distinct, Some(clause)));
        }
        let distinct_rows = self
            .rules
            .iter()
            .find(|rule| rule.slot == repeat && matches!(rule.demand, Demand::Distinct | Demand::DistinctIn(_)))
            .and_then(|rule| rule.source);
        let has_option = self.try_graph_options(repeat, first_end, distinct_rows);
        let is_simple = self.has(repeat, &Demand::EdgeOption("simple"));
        if let Some(clause) = distinct_rows.filter(|_| is_simple) {
            self.clauses[clause].has_failed = false;
        } else if !has_option || distinct_rows.is_some() {
            // A plain repeat says as much, and can have distinct rows.
            self.rules.truncate(known);
        }
        true
    }

    /// Whether the graph got one that narrows it. `distinct_rows` is the clause that says that no row repeats.
    fn try_graph_options(&mut self, repeat: usize, first_end: usize, distinct_rows: Option<usize>) -> bool {
        let is_guess = !self.has_statement();
        let unequal = Demand::unequal(first_end, first_end + 1);
        let relates_ends =
            |demand: &Demand| *demand == unequal || matches!(demand, Demand::AtLeast(low) if low.uses(first_end));
        let mut simple =
            self.clause_saying(Meaning::Simple).filter(|_| self.clause_saying(Meaning::NotSimple).is_none());
        if self.demands(first_end + 1).any(relates_ends) {
            simple = simple.or(distinct_rows);
        }
        let directed = self.clause_saying(Meaning::Directed);
        let options = [
            ("simple", simple, Meaning::Simple),
            ("connected", self.clause_saying(Meaning::Connected), Meaning::Connected),
            ("dag", self.clause_saying(Meaning::Acyclic).filter(|_| directed.is_some()), Meaning::Acyclic),
        ];
        if directed.is_some() {
            self.try_rule(repeat, Demand::EdgeOption("directed"), directed);
        }
        let mut has_option = false;
        for (option, source, meaning) in options {
            if (source.is_some() || is_guess && option != "dag")
                && self.try_rule(repeat, Demand::EdgeOption(option), source)
            {
                self.mark_applied(&[meaning]);
                has_option = true;
            }
        }
        if is_guess && !self.has(repeat, &Demand::EdgeOption("simple")) {
            let one_way = ["directed", "simple"].map(|option| (repeat, Demand::EdgeOption(option)));
            has_option |= self.try_all(one_way, None) || self.guess(repeat, [Demand::EdgeOption("loopless")]);
        }
        has_option
    }

    /// `first < second`, or else `first <= second`.
    fn try_ordered(&mut self, first: usize, second: usize) -> bool {
        self.guess(second, [1, 0].map(|gap| Demand::AtLeast(Term::Slot(first).plus(gap))))
    }

    fn has_loop(&self, first_end: usize) -> bool {
        self.observed[first_end].tokens.iter().zip(&self.observed[first_end + 1].tokens).any(|(u, v)| u == v)
    }

    fn mark_applied(&mut self, meanings: &[Meaning]) {
        for clause in self.clauses.iter_mut().filter(|clause| clause.section != SectionName::Legend) {
            clause.is_applied |= meanings.iter().any(|meaning| clause.sentence.says(*meaning));
        }
    }

    pub(super) fn counts_vertices(&self, slot: usize) -> bool {
        self.rules.iter().any(|rule| matches!(&rule.demand, Demand::Edges { vertices, .. } if vertices.uses(slot)))
    }

    /// The repeat of edges that this slot is an end of.
    pub(super) fn edges_of(&self, slot: usize) -> Option<usize> {
        let has_end = |demand: &Demand| matches!(demand, Demand::Edges { first_end, .. } if (*first_end..first_end + 2).contains(&slot));
        self.column_of(slot).filter(|repeat| self.demands(*repeat).any(has_end))
    }
}
