//! What the grids or matrices of all samples share.

use std::collections::BTreeSet;

use super::MIN_EVIDENCE;
use super::doubt::Doubt;
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::rules::kinds::ValueKind;
use crate::infer::rules::{Demand, RuleBook};
use crate::infer::term::{Function, Op, Term};
use crate::infer::text::Sentence;

/// A matrix with no more values than this is a map, whose rare values are marks.
const FEW_VALUES: usize = 5;

impl RuleBook<'_> {
    pub(super) fn guess_table(&mut self, slot: usize, doubt: &Doubt) {
        let Some([height, width]) = self.table_size(slot) else { return };
        let tokens = &self.observed[slot].tokens;
        let is_varied = tokens.iter().any(|token| *token != tokens[0]);
        if height == width && self.longest_list(slot - 1) >= MIN_EVIDENCE && is_varied {
            self.guess(slot, [Demand::Symmetric]);
            self.guess_diagonal(slot);
        }
        if self.longest_list(slot - 1) > MIN_EVIDENCE && self.guess_wall(slot, [&height, &width]) {
            return;
        }
        if self.is_text(slot) {
            self.guess_corners(slot, height, width, doubt);
        } else if !self.has_statement() {
            let values: BTreeSet<_> = self.seen_values(slot).collect();
            let is_repeated = self.observed[slot - 1].lengths.len() > 1;
            for &value in values.iter().filter(|_| values.len() <= FEW_VALUES) {
                let mut holds =
                    |times| self.try_all([(slot, Demand::Matrix), (slot, Demand::Holds { value, times })], None);
                if !(values.len() > 2 && holds(Some(1))) && is_repeated && value != 0 {
                    holds(None);
                }
            }
        }
    }

    /// The height and the width, if the slot is a grid or a matrix.
    fn table_size(&self, slot: usize) -> Option<[Term; 2]> {
        let height = self.stated_count(self.sole_repeat(slot)?)?.clone();
        let width = match self.kinds[slot] {
            ValueKind::Text if self.is_grid(slot) => self.exact_length(slot)?,
            ValueKind::Integer => self.stated_count(slot)?.clone(),
            _ => return None,
        };
        Some([height, width])
    }

    /// The condition that a cell equals the first one of the samples.
    fn is_like_first_cell(&self, slot: usize) -> Term {
        let letter = self.observed[slot].tokens[0].chars().next().filter(|_| self.is_text(slot));
        let first = letter.map_or(Term::Number(self.seen_values(slot).next().unwrap_or(0)), Term::Letter);
        Term::relation(Term::Slot(slot), Op::Equal, first)
    }

    fn guess_cells(&mut self, slot: usize, condition: Term) -> bool {
        self.guess(slot, [if self.is_text(slot) { Demand::OfGrid(condition) } else { Demand::Where(condition) }])
    }

    fn guess_diagonal(&mut self, slot: usize) {
        let depth = self.sites[slot].scope.len();
        let place = |op| Term::relation(Term::Place(depth - 1), op, Term::Place(depth));
        let only_there = Term::relation(self.is_like_first_cell(slot), Op::Equal, place(Op::Equal));
        // With two values, that would fix every cell.
        let is_binary = self.is_text(slot) && self.seen_letters(slot).len() <= 2 || self.seen_spans[slot] == [0, 1];
        if is_binary || !self.guess_cells(slot, only_there) {
            self.guess_cells(slot, Term::relation(place(Op::Unequal), Op::Or, self.is_like_first_cell(slot)));
        }
    }

    /// One value all round the edge.
    fn guess_wall(&mut self, slot: usize, [height, width]: [&Term; 2]) -> bool {
        let depth = self.sites[slot].scope.len();
        let is_inside = |depth, last: &Term| {
            let [low, high] =
                [Term::Number(1), last.clone()].map(|end| Term::relation(Term::Place(depth), Op::Unequal, end));
            Term::relation(low, Op::And, high)
        };
        let inside = Term::relation(is_inside(depth - 1, height), Op::And, is_inside(depth, width));
        self.guess_cells(slot, Term::relation(inside, Op::Or, self.is_like_first_cell(slot)))
    }

    /// The start and the goal of a maze.
    fn guess_corners(&mut self, slot: usize, height: Term, width: Term, doubt: &Doubt) {
        let origin = vec![Term::Number(1); 2];
        let names_corner = |sentence: &&Sentence| {
            let mut terms = sentence.pieces.iter().filter_map(|piece| piece.term());
            sentence.says(Meaning::Cue(Cue::Corner))
                || terms.any(|term| *term == Term::Call(Function::Tuple, origin.clone()))
                || sentence.symbols().any(|symbol| symbol.subscripts == origin)
        };
        let looks_like_maze = !self.has_statement() && self.seen_letters(slot).len() == 2 && height != width;
        if !looks_like_maze && !doubt.sentences().iter().any(names_corner) {
            return;
        }
        let cells = || self.observed[slot].tokens.iter().flat_map(|row| row.chars());
        for (place, mark) in [(origin, cells().next()), (vec![height, width], cells().next_back())] {
            let cell = Term::Call(Function::At, [vec![Term::Slot(slot)], place].concat());
            self.guess(slot, mark.map(|mark| Demand::OfGrid(Term::relation(cell, Op::Equal, Term::Letter(mark)))));
        }
    }
}
