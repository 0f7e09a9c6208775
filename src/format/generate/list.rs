//! Writes arrays, strings, repeats and edges.

use std::collections::HashSet;

use super::InputGenerator;
use super::edges::{self, EdgeOrder, GraphShape};
use super::style::ListPlace;
use super::theme::Theme;
use crate::format::cursor::Cursor;
use crate::format::error::Result;
use crate::format::layout::{MAX_EMPTY_ELEMENTS, MAX_INPUT_BYTES, Walker};
use crate::format::model::{FREE_LENGTH, Field, List, ListLayout, Node};
use crate::format::shape::Shape;
use crate::format::token::fingerprint;

impl InputGenerator<'_> {
    pub(super) fn write_list(&mut self, list: &List) -> Result<()> {
        let length = &self.format.fields[list.length];
        let (exact, _) = self.input.open(list)?;
        self.echoed = self.quoted_word(list).or_else(|| self.echoed_values(list));
        if length.kind == FREE_LENGTH {
            let mut range = self.range(list.length)?;
            if let Some((_, values)) = &self.echoed {
                // Now and then it goes on past the part that it shares.
                let more = self.random.pick(&[0, 0, 0, 1, values.len() / 2]);
                let (least, most) = self.sizes_in_reach(list.length, range);
                let count = ((values.len() + more) as i64).clamp(least, most);
                range = (count, count);
            }
            self.admit_drawn(list.length, range)?;
        } else {
            self.input.admit(list.length, exact)?;
        }
        let count = self.input.latest[list.length];
        let element_bytes = match &list.graph {
            Some(graph) => 2 * (self.input.latest[graph.vertices].max(10).ilog10() as usize + 1),
            None => 2 - usize::from(list.layout.is_text()),
        };
        self.check_size(length, (count as usize).saturating_mul(element_bytes))?;
        let (start, surroundings) = (self.input.bytes.len(), (self.place, self.later, self.crowded));
        self.place = ListPlace { at: 0, count, row: self.place.at, rows: self.place.count };
        self.elements(list, count)?;
        (self.place, self.later, self.crowded) = surroundings;
        self.place_once(list, start)?;
        self.input.close(list, start)
    }

    fn elements(&mut self, list: &List, count: i64) -> Result<()> {
        let length = &self.format.fields[list.length];
        // Values that bind each other are drawn beforehand, in one piece.
        let ordered = list.sole_field().filter(|&id| count > 0 && self.format.fields[id].is_ordered);
        let values = ordered.map_or(Ok(Vec::new()), |id| self.draw_ordered(list, id, count))?;
        let (mut edges, mut weighted) = (Vec::new(), None);
        if let Some(graph) = &list.graph {
            let (shape, order) = match self.theme {
                Theme::Hostile(attack) => attack.graph(self.format, graph, self.format.is_tree(list)),
                Theme::Corner(corner) => (corner.extreme_of(graph.ends[0]).graph_shape(), EdgeOrder::Any),
                Theme::Plain => (GraphShape::Random, EdgeOrder::Shuffled),
                _ => (GraphShape::any(&mut self.random), EdgeOrder::Any),
            };
            edges = edges::edges(graph, self.input.latest[graph.vertices], count, shape, order, &mut self.random)
                .map_err(|message| length.at.error(message))?;
            weighted = self.format.weight(graph).filter(|_| order == EdgeOrder::Built).map(|id| (id, shape));
        }
        let (row, holds_tests) = (self.place, list.holds_tests());
        let restyles = holds_tests && !self.theme.is_fixed() || self.restyles_rows;
        let (start, later, crowded) = (self.input.bytes.len(), self.later.saturating_mul(count), self.crowded);
        // Tests with no limit on their sum share this many bytes, or they could fill gigabytes.
        let budget = 256 + (16u64 << self.level);
        let mut seen = (list.distinct && ordered.is_none()).then(|| HashSet::with_capacity(count as usize));
        for done in 0..count {
            self.place = if holds_tests { ListPlace::ALONE } else { ListPlace { at: done, ..row } };
            self.later = later.saturating_add(count - 1 - done);
            if let Some(id) = ordered {
                self.input.latest[id] = values[done as usize];
            } else if let Some(graph) = &list.graph {
                for (end, vertex) in graph.ends.into_iter().zip(edges[done as usize]) {
                    self.input.latest[end] = vertex + graph.first;
                }
                if let Some((id, shape)) = weighted {
                    let vertices = self.input.latest[graph.vertices];
                    let weight = shape.weight(edges[done as usize], vertices, count, &mut self.random);
                    self.weight = weight.map(|weight| (id, weight));
                }
            }
            if matches!(list.body, Node::Value(_)) && seen.is_none() {
                self.element(list, done)?;
            } else {
                if list.uneven && ordered.is_none() {
                    let used = (self.input.bytes.len() - start) as u64;
                    self.crowded = crowded || used > budget * done as u64 / count as u64;
                    self.test += u64::from(restyles);
                }
                let tries = if ordered.is_some() { 1 } else { 48 };
                self.retry(tries, |this| this.checked_element(list, done, &mut seen))
                    .inspect_err(|_| self.note_shortfall(list, done, count))?;
            }
            // The first of many like elements shows early that the input will be too large.
            let like_ones = if done == 0 && !list.uneven && ordered.is_none() { count as usize - 1 } else { 0 };
            self.check_size(length, like_ones.saturating_mul(self.input.since(start).len()))?;
        }
        Ok(())
    }

    /// Distinct elements grow hard to find before they run out. A list that got far may do with fewer.
    fn note_shortfall(&mut self, list: &List, done: i64, count: i64) {
        if list.distinct && done >= count / 8 {
            self.cap_next_attempt(list, done - done / 4);
        }
    }

    /// Many strings under a sum of their lengths are too short to differ.
    pub(super) fn note_lack_of_letters(&mut self, list: &List) {
        if list.shapes.iter().any(|shape| matches!(shape, Shape::DistinctStrings(..))) {
            self.cap_next_attempt(list, self.input.latest[list.length] / 5);
        }
    }

    fn cap_next_attempt(&mut self, list: &List, count: i64) {
        let (id, more) = list.counter.unwrap_or((list.length, 0));
        self.next_cap = Some((id, count.saturating_sub(more)));
    }

    fn checked_element(&mut self, list: &List, done: i64, seen: &mut Option<HashSet<u64>>) -> Result<()> {
        let (length, start) = (&self.format.fields[list.length], self.input.bytes.len());
        self.element(list, done)?;
        let text = self.input.since(start);
        if text.len() <= 1 && text.trim_ascii().is_empty() {
            self.empty_elements += 1;
            self.waste += 16;
            self.too_large = self.empty_elements > MAX_EMPTY_ELEMENTS;
        }
        let is_open = length.kind == FREE_LENGTH && list.layout == ListLayout::Lines;
        let fault = if self.too_large {
            "has over a million rounds or elements that take no input"
        } else if seen.as_mut().is_some_and(|seen| !seen.insert(fingerprint(text))) {
            "has too few distinct elements to choose from"
        } else if is_open && Cursor::new(text, 0).ends_repeat(&list.sentinel) {
            "has an element that reads as its end"
        } else {
            return Ok(());
        };
        Err(length.at.error(format!("{} {fault}", length.name)))
    }

    #[inline]
    fn check_size(&mut self, length: &Field, more_bytes: usize) -> Result<()> {
        if self.input.bytes.len().saturating_add(more_bytes) <= MAX_INPUT_BYTES {
            return Ok(());
        }
        self.too_large = true;
        Err(length.at.error(format!("{} takes it past {} MiB", length.name, MAX_INPUT_BYTES >> 20)))
    }

    /// Overwrites random letters written since `start` with those that occur exactly once. Only
    /// the bytes have to change: where a rule reads the letters, `once` has become a shape.
    fn place_once(&mut self, list: &List, start: usize) -> Result<()> {
        let start = self.input.bytes.len() - self.input.since(start).len();
        let text = &mut self.input.bytes[start..];
        if text.iter().filter(|&&byte| byte != b'\n').take(list.once.len()).count() < list.once.len() {
            let length = &self.format.fields[list.length];
            return Err(length.at.error(format!("{} is too small for its \"once\" characters", length.name)));
        }
        // A start and a goal are often in opposite corners.
        let is_apart = matches!(self.theme, Theme::Hostile(_)) || self.random.one_in(8);
        for (place, &letter) in list.once.iter().enumerate() {
            let mut at = match place {
                0 if is_apart => 0,
                1 if is_apart => text.trim_ascii_end().len() - 1,
                _ => self.random.below(text.len()),
            };
            while text[at] == b'\n' || list.once.contains(&text[at]) {
                at = (at + 1) % text.len();
            }
            text[at] = letter;
        }
        Ok(())
    }
}
