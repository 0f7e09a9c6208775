//! Reads a statement's chains, such as `1 ≤ a_1 < … < a_n ≤ m`, as single inequalities and as rules on lists.

use super::inequalities::{Inequality, Trust};
use super::{Demand, RuleBook, SectionName};
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::{Chain, PhraseMatch, Sentence};

impl RuleBook<'_> {
    pub(super) fn apply_inequalities(&mut self) {
        for trust in [Trust::Full, Trust::FillsGaps] {
            for clause in 0..self.clauses.len() {
                let (sentence, section) = (self.clauses[clause].sentence, self.clauses[clause].section);
                // "If i ≠ j" is how statements say that elements differ.
                let chains: Vec<_> =
                    sentence.chains.iter().filter(|chain| !self.is_about_indices(sentence, chain)).collect();
                let condition = chains.iter().copied().find(|chain| is_condition(sentence, chain));
                if section == SectionName::Legend || condition.is_some() != (trust == Trust::FillsGaps) {
                    continue;
                }
                self.clauses[clause].has_failed |=
                    section == SectionName::Constraints && condition.is_some() && chains.len() == 1;
                for chain in chains.into_iter().filter(|chain| !is_condition(sentence, chain)) {
                    let mut is_applied = self.apply_chain(chain, clause, trust);
                    if let Some(condition) = condition {
                        is_applied = self.apply_implication(condition, chain, clause);
                    }
                    // Prose says "a_i = 1 means …" of values that it only explains.
                    let explains = section == SectionName::Input
                        && chain.relations == [Op::Equal]
                        && !sentence.says(Meaning::Promise);
                    self.clauses[clause].has_failed |= !is_applied && !explains;
                }
            }
        }
    }

    /// `1 ≤ i < j ≤ n` and `A = (A_1, …, A_N)` only say what the symbols stand for.
    fn is_about_indices(&self, sentence: &Sentence, chain: &Chain) -> bool {
        let is_index = |term: &Term| {
            let symbols =
                if let Term::Call(Function::Tuple, inner) = term { &inner[..] } else { std::slice::from_ref(term) };
            symbols.iter().all(|term| term.symbol().is_some_and(|symbol| self.is_index_in(sentence, symbol)))
        };
        let is_element = |term: &Term| term.symbols().iter().any(|symbol| symbol.is_general());
        let bounds_index = chain.groups[1..chain.groups.len() - 1].iter().flatten().any(is_index);
        let terms = || chain.groups.iter().flatten();
        let lists_elements =
            |term: &Term| matches!(term, Term::Call(Function::Tuple, inner) if inner.contains(&Term::Dots));
        bounds_index
            || terms().any(is_index) && !terms().any(is_element)
            || chain.relations == [Op::Equal] && terms().any(lists_elements)
    }

    /// "If t = 2, then a ≤ b".
    fn apply_implication(&mut self, condition: &Chain, chain: &Chain, clause: usize) -> bool {
        let opposite = match condition.relations[0] {
            Op::Equal => Op::Unequal,
            Op::Unequal => Op::Equal,
            Op::AtMost => Op::Greater,
            _ => Op::AtLeast,
        };
        let left = Term::relation(condition.groups[0][0].clone(), opposite, condition.groups[1][0].clone());
        let mut is_applied = true;
        for (sides, op) in chain.groups.windows(2).zip(&chain.relations) {
            for (a, b) in sides[0].iter().flat_map(|a| sides[1].iter().map(move |b| (a.clone(), b.clone()))) {
                let either = Inequality::new(left.clone(), Op::Or, Term::relation(a, *op, b));
                is_applied &= self.try_inequality(&either, Some(clause), Trust::Full);
            }
        }
        is_applied
    }

    /// For values that still lack a bound: the legend's inequalities, and limits on sums and products.
    pub(super) fn fill_missing_bounds(&mut self) {
        for clause in 0..self.clauses.len() {
            let (sentence, section) = (self.clauses[clause].sentence, self.clauses[clause].section);
            if section != SectionName::Legend {
                sentence.chains.iter().for_each(|chain| self.bound_summands(chain, clause));
            }
            for chain in sentence.chains.iter().filter(|chain| chain.is_rising()) {
                if section != SectionName::Legend {
                    self.bound_parts(chain, clause);
                } else if chain.groups.len() > 2
                    && chain.groups[0][0].is_constant()
                    && !self.is_about_indices(sentence, chain)
                {
                    self.apply_chain(chain, clause, Trust::FillsGaps);
                }
            }
        }
        for rule in self.rules.clone() {
            if let Demand::Total { term, limit } = rule.demand {
                for slot in self.values().into_iter().filter(|slot| term.uses(*slot)) {
                    let counts = self.sites[slot].scope.iter().filter_map(|repeat| match self.stated_count(*repeat) {
                        Some(Term::Slot(count)) => Some(*count),
                        _ => None,
                    });
                    for slot in counts.chain([slot]).filter(|slot| !self.has_high(*slot)).collect::<Vec<_>>() {
                        self.try_rule(slot, Demand::AtMost(limit.clone()), rule.source);
                    }
                }
            }
        }
    }

    /// In `a + b + c = n`, also `a ≤ n` and `a + b ≤ n`.
    fn bound_summands(&mut self, chain: &Chain, clause: usize) {
        let ([.., sum, limit], Some(Op::AtMost | Op::Equal)) = (&chain.groups[..], chain.relations.last()) else {
            return;
        };
        let mut sum = &sum[0];
        while let Term::Binary(Op::Add, sides) = sum {
            sum = &sides[0];
            let part = Inequality::new(sum.clone(), Op::AtMost, limit[0].clone());
            let last = sum.symbols().into_iter().flat_map(|symbol| self.slots_called(symbol)).max();
            if last.is_some_and(|last| !self.has_high(last)) {
                self.try_inequality(&part, Some(clause), Trust::FillsGaps);
            }
        }
    }

    /// In `k ≤ n` or `h × w ≤ 100`, a value that comes first is at most what the right side can be.
    fn bound_parts(&mut self, chain: &Chain, clause: usize) {
        let spans = self.spans();
        let limit = chain.groups[chain.groups.len() - 1][0].rewrite(&|term| {
            let symbol = if let Term::Call(Function::Abs, inner) = term { inner[0].symbol() } else { term.symbol() };
            self.slots_called(symbol?).first().copied().filter(|slot| self.has_high(*slot)).map(Term::Slot)
        });
        let Some([_, high]) = limit.and_then(|limit| limit.span(&|slot| spans[slot])) else { return };
        let grows = |term: &&Term| {
            term.parts().iter().all(|part| matches!(part, Term::Symbol(_) | Term::Binary(Op::Add | Op::Multiply, _)))
        };
        for symbol in chain.groups[..chain.groups.len() - 1].iter().flatten().filter(grows).flat_map(Term::symbols) {
            for slot in self.slots_called(symbol) {
                if !self.is_text(slot) && !self.has_high(slot) {
                    self.try_bound(slot, Demand::AtMost(Term::Number(high)), Some(clause), Trust::FillsGaps);
                }
            }
        }
    }

    /// Whether all of the chain was applied.
    fn apply_chain(&mut self, whole: &Chain, clause: usize, trust: Trust) -> bool {
        if let Some(is_applied) = self.apply_existence(whole, clause).or_else(|| self.apply_distinctness(whole, clause))
        {
            return is_applied;
        }
        let (chain, mut is_applied) = self.apply_order(whole, clause);
        for (start, lefts) in chain.groups.iter().enumerate() {
            let mut gap = 0;
            for (end, rights) in chain.groups.iter().enumerate().skip(start + 1) {
                let is_adjacent = end == start + 1;
                let op = chain.relations[end - 1];
                gap += i128::from(matches!(op, Op::Less | Op::Greater));
                if !is_adjacent
                    && !chain.relations[start..end].iter().all(|op| matches!(op, Op::Less | Op::AtMost | Op::Equal))
                {
                    break;
                }
                for (left, right) in
                    lefts.iter().flat_map(|left| rights.iter().map(move |right| (left.clone(), right.clone())))
                {
                    let inequality = match op {
                        _ if left.is_constant() && right.is_constant() => continue,
                        Op::Greater | Op::AtLeast => Inequality { left: right, op: Op::AtMost, right: left, gap },
                        Op::Equal | Op::Unequal if is_adjacent => Inequality { left, op, right, gap },
                        _ => Inequality { left, op: Op::AtMost, right, gap },
                    };
                    // The rest follows from neighbours, and only helps values that come early.
                    is_applied &= self.try_inequality(&inequality, Some(clause), trust)
                        || !is_adjacent
                        || self
                            .at_end_of_run(whole, &inequality)
                            .is_some_and(|end| self.try_inequality(&end, Some(clause), trust));
                }
            }
        }
        is_applied
    }

    /// In `a_1 < … < a_n = x`, the rule about `a_i` and `x` as the chain states it, for `a_n` alone.
    fn at_end_of_run(&self, chain: &Chain, general: &Inequality) -> Option<Inequality> {
        let mut sides = chain.groups.windows(2).map(|sides| (&sides[0][0], &sides[1][0]));
        let (left, right) = sides
            .find(|(left, right)| self.any_element(left) == general.left && self.any_element(right) == general.right)?;
        Some(Inequality { left: left.clone(), right: right.clone(), ..*general })
    }

    /// "There is an i such that a_i = x". `None` for any other chain.
    fn apply_existence(&mut self, chain: &Chain, clause: usize) -> Option<bool> {
        let says = |cue| self.clauses[clause].sentence.says(Meaning::Cue(cue));
        let [op] = chain.relations[..] else { return None };
        let sides = [chain.groups[0].last()?, &chain.groups[1][0]];
        let is_element = |term: &Term| term.symbol().is_some_and(Symbol::is_general);
        let at = sides.into_iter().position(is_element).filter(|_| says(Cue::SuchThat))?;
        let slot = *self.slots_called(sides[at].symbol()?).first()?;
        let is_plain = self.is_array(slot) && self.is_integer(slot) && !is_element(sides[1 - at]);
        if !is_plain || !says(Cue::Some) && !says(Cue::One) {
            return None;
        }
        let other = self.resolve(sides[1 - at], slot, &Symbol::bare(""))?;
        let of_all = |function| Term::Call(function, vec![Term::Slot(slot)]);
        let count = || Term::Call(Function::Count, vec![Term::Slot(slot), other.clone()]);
        let condition = match op {
            Op::Equal => Term::relation(count(), if says(Cue::One) { Op::Equal } else { Op::AtLeast }, Term::Number(1)),
            Op::Unequal => Term::relation(count(), Op::Less, Term::length_of(slot)),
            _ if at == 0 => Term::relation(of_all(Function::Min), op, other),
            _ => Term::relation(other, op, of_all(Function::Max)),
        };
        Some(self.try_rule(slot, Demand::Where(condition), Some(clause)))
    }

    /// `a_i ≠ a_{i+1}`, `a_i ≠ a_j` and `(x_i, y_i) ≠ (x_j, y_j)`. `None` for any other chain.
    fn apply_distinctness(&mut self, chain: &Chain, clause: usize) -> Option<bool> {
        let ([Op::Unequal], [left, right]) = (&chain.relations[..], &chain.groups[..]) else { return None };
        let (left, right) = (left.last()?.symbols(), right[0].symbols());
        if let ([one], [next]) = (&left[..], &right[..])
            && let ([index], [next_index], [slot]) =
                (&one.subscripts[..], &next.subscripts[..], &self.slots_called(one)[..])
            && one.base == next.base
            && one.is_general()
            && [1, -1].into_iter().any(|step| index.clone().plus(step) == *next_index)
            && self.is_list(*slot)
        {
            return Some(self.try_rule(*slot, Demand::AfterPrevious(Op::Unequal), Some(clause)));
        }
        let is_other = |other: &&Symbol| {
            left.iter().any(|symbol| symbol.base == other.base)
                && !left.contains(other)
                && other.subscripts.iter().all(|index| index.symbol().is_some())
        };
        let mut slots: Vec<_> = left.iter().flat_map(|symbol| self.slots_called(symbol)).collect();
        slots.dedup();
        if right.is_empty()
            || !right.iter().all(is_other)
            || slots.is_empty()
            || !slots.iter().all(|slot| self.is_list(*slot))
        {
            return None;
        }
        Some(self.try_distinct(&slots, Some(clause)))
    }

    /// Applies `a_1 < a_2 < … < a_n` and `a_i < a_{i+1}`. Gives the chain with `a_i` in place of each run.
    fn apply_order(&mut self, chain: &Chain, clause: usize) -> (Chain, bool) {
        let mut short = Chain { at: chain.at.clone(), groups: Vec::new(), relations: Vec::new() };
        let mut is_applied = true;
        let has_dots = chain.groups.iter().flatten().any(|term| *term == Term::Dots);
        for (at, group) in chain.groups.iter().enumerate() {
            let mut group: Vec<_> = group
                .iter()
                .filter(|term| **term != Term::Dots)
                .map(|term| if has_dots { self.any_element(term) } else { term.clone() })
                .collect();
            group.dedup();
            let list = |group: &[Term]| match group {
                [Term::Symbol(symbol)] if symbol.is_general() => {
                    self.slots_called(symbol).try_into().ok().map(|[slot]: [usize; 1]| slot)
                }
                _ => None,
            };
            let earlier = short.groups.last().and_then(|group| list(group));
            if let Some(slot) = earlier.filter(|_| group.is_empty() || list(&group) == earlier) {
                let order = match chain.relations[at - 1] {
                    Op::Less => vec![(slot, Demand::Distinct), (slot, Demand::Sorted)],
                    Op::AtMost => vec![(slot, Demand::Sorted)],
                    _ => Vec::new(),
                };
                // A chain of `>` was turned round, so only the samples tell the direction.
                let falling = Demand::AfterPrevious(chain.relations[at - 1]);
                is_applied &= !order.is_empty()
                    && (self.try_all(order, Some(clause)) || self.try_rule(slot, falling, Some(clause)));
            } else if group.is_empty() {
                is_applied = false;
            } else {
                short.relations.extend((!short.groups.is_empty()).then(|| chain.relations[at - 1]));
                short.groups.push(group);
            }
        }
        (short, is_applied)
    }

    fn any_element(&self, term: &Term) -> Term {
        let label = |symbol: &Symbol| {
            self.sketch.labels[*self.slots_called(symbol).first()?].symbol.clone().filter(Symbol::is_general)
        };
        term.rewrite(&|part| part.symbol().map(|symbol| Term::Symbol(label(symbol).unwrap_or(symbol.clone()))))
            .unwrap_or(Term::Dots)
    }
}

/// Whether the chain is what an "if" or a "⇒" tests.
fn is_condition(sentence: &Sentence, chain: &Chain) -> bool {
    let governs = |phrase: &PhraseMatch| {
        let leads = sentence.text[phrase.at.clone()].is_ascii();
        let between = if leads { phrase.at.end..chain.at.start } else { chain.at.end..phrase.at.start };
        sentence
            .text
            .get(between)
            .is_some_and(|between| !between.contains([',', '(', ':']) && !between.contains("then"))
    };
    chain.relations.len() == 1 && sentence.find(Meaning::Conditional).any(governs)
}
