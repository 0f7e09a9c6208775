//! Layouts from a format block, which shows the input with names in place of values.

use super::{Count, MAX_SLOTS, RowEntry, Sketch, SketchPart, SlotLabel};
use crate::infer::term::{Op, Symbol, Term};
use crate::infer::text::{PieceKind, Sentence};

#[derive(Clone)]
pub enum BlockCell {
    Word(String),
    Single(Symbol),
    /// `a_1 a_2 … a_n`
    Run(Symbol, Symbol),
}

/// A row of dots has no cells.
pub type BlockRow = Vec<BlockCell>;

/// The most rows that one round of a repeat shows.
const MAX_PERIOD: usize = 4;
const MAX_BLOCKS: usize = 8;

/// The block with the later blocks as its tests or queries, and then the block alone.
pub fn layouts(input: &[Sentence], queries: &[BlockRow]) -> Vec<Sketch> {
    let mut blocks = blocks(input);
    if blocks.is_empty() {
        return Vec::new();
    }
    if !queries.is_empty() && !blocks[1..].iter().flatten().any(|row| keyword(row).is_some()) {
        blocks.push(queries.to_vec());
    }
    let build = |blocks: &[Vec<BlockRow>], appends: bool| {
        let mut sketch = Sketch::default();
        sketch.parts = sketch.block(&blocks[0], if appends { &[] } else { &blocks[1..] }, 0)?;
        if appends {
            let count = Count::Stated(Term::Slot(
                sketch.sites().iter().rposition(|site| site.scope.is_empty() && site.count.is_none())?,
            ));
            let repeat = sketch.repeat_of_blocks(count, &blocks[1..], 0)?;
            sketch.parts.push(repeat);
        }
        Some(sketch)
    };
    [build(&blocks, false), build(&blocks, true), build(&blocks[..1], false)].into_iter().flatten().collect()
}

pub(super) fn blocks(input: &[Sentence]) -> Vec<Vec<BlockRow>> {
    let rows: Vec<_> = input.iter().map(row).collect();
    let blocks = rows.split(Option::is_none).filter(|rows| (1..=4 * MAX_SLOTS).contains(&rows.len()));
    blocks.take(MAX_BLOCKS).map(|rows| rows.iter().flatten().cloned().collect()).collect()
}

pub(super) fn keyword(row: &BlockRow) -> Option<&str> {
    if let BlockCell::Word(word) = row.first()? { Some(word) } else { None }
}

pub(super) fn row(sentence: &Sentence) -> Option<BlockRow> {
    let mut cells = Vec::new();
    let mut after_dots = false;
    for (at, piece) in sentence.pieces.iter().enumerate() {
        match &piece.kind {
            PieceKind::Sign(':' | '.') if sentence.pieces.len() == 1 => {}
            PieceKind::Sign(',') => {}
            PieceKind::Quoted(word) if !word.contains(' ') => cells.push(BlockCell::Word(word.clone())),
            PieceKind::Sign(sign) if at == 0 && sign.is_ascii() => cells.push(BlockCell::Word(sign.to_string())),
            PieceKind::Word(word) if at == 0 && word.is_ascii() && sentence.pieces.len() > 1 => {
                cells.push(BlockCell::Word(word.clone()))
            }
            PieceKind::Term(Term::Number(value)) => cells.push(BlockCell::Word(value.to_string())),
            PieceKind::Term(Term::Dots) => after_dots = true,
            PieceKind::Term(term) => {
                if let Term::Binary(Op::Multiply, sides) = term
                    && sides[0] == Term::Number(-1)
                {
                    cells.push(BlockCell::Word("-".to_owned()));
                }
                for symbol in term.symbols() {
                    push_symbol(&mut cells, symbol, std::mem::take(&mut after_dots));
                }
            }
            _ => return None,
        }
    }
    Some(cells)
}

fn push_symbol(cells: &mut BlockRow, symbol: &Symbol, after_dots: bool) {
    let mut first = None;
    while let Some(BlockCell::Single(earlier) | BlockCell::Run(earlier, _)) = cells.last()
        && earlier.base == symbol.base
        && !earlier.subscripts.is_empty()
        && (after_dots || matches!(cells.last(), Some(BlockCell::Run(..))))
    {
        first = Some(earlier.clone());
        cells.pop();
    }
    cells.push(first.map_or(BlockCell::Single(symbol.clone()), |first| BlockCell::Run(first, symbol.clone())));
}

pub(super) fn first_symbols(row: &BlockRow) -> impl Iterator<Item = &Symbol> {
    row.iter().filter_map(|cell| match cell {
        BlockCell::Word(_) => None,
        BlockCell::Single(symbol) | BlockCell::Run(symbol, _) => Some(symbol),
    })
}

/// Whether two groups of rows show rounds of one repeat.
fn are_alike(one: &[BlockRow], other: &[BlockRow]) -> bool {
    fn names(row: &BlockRow) -> Vec<(&str, usize)> {
        let mut names: Vec<_> = first_symbols(row).map(|symbol| (&*symbol.base, symbol.subscripts.len())).collect();
        names.dedup();
        names
    }
    one.iter().map(names).eq(other.iter().map(names)) && one.iter().all(|row| !row.is_empty())
}

/// The subscript that runs from `first` to `last`.
pub(super) struct Stretch {
    pub position: usize,
    pub length: Term,
    pub offset: i128,
}

pub(super) fn stretch(first: &Symbol, last: &Symbol) -> Option<Stretch> {
    let (position, (start, end)) =
        first.subscripts.iter().zip(&last.subscripts).enumerate().find(|(_, (a, b))| a != b)?;
    let offset = if let Term::Number(start) = start { start - 1 } else { 0 };
    Some(Stretch { position, length: Term::binary(Op::Subtract, end.clone(), start.clone()).plus(1), offset })
}

fn generalized(symbol: &Symbol, position: usize, index: &str) -> Symbol {
    let mut symbol = symbol.clone();
    if let Some(subscript) = symbol.subscripts.get_mut(position) {
        *subscript = Term::Symbol(Symbol::bare(index));
    }
    symbol
}

impl Sketch {
    fn add_slot(&mut self, symbol: Option<Symbol>, offset: i128) -> Option<usize> {
        self.labels.push(SlotLabel { symbol, offset });
        (self.labels.len() <= MAX_SLOTS).then_some(self.labels.len() - 1)
    }

    fn count(&self, length: &Term) -> Count {
        let slot = |base: &str| {
            let is_named = |label: &SlotLabel| label.symbol.as_ref().is_some_and(|symbol| symbol.base == base);
            self.labels.iter().rposition(is_named).map(Term::Slot)
        };
        let resolved = length.rewrite(&|term| {
            let symbol = term.symbol()?;
            let exact = self.labels.iter().rposition(|label| label.symbol.as_ref() == Some(symbol));
            exact.map(Term::Slot).or_else(|| slot(&symbol.base)).or_else(|| symbol.as_product(slot))
        });
        resolved.map_or(Count::Unstated, Count::Stated)
    }

    /// `later` may say what a row such as `query_1` stands for.
    fn block(&mut self, mut rows: &[BlockRow], later: &[Vec<BlockRow>], depth: usize) -> Option<Vec<SketchPart>> {
        let mut parts = Vec::new();
        while let Some(dots) = rows.iter().position(Vec::is_empty) {
            let (before, after) = (&rows[..dots], &rows[dots + 1..]);
            let fits = |period: &usize| are_alike(&before[dots - period..], &after[..*period]);
            let period = (1..=MAX_PERIOD.min(dots).min(after.len())).find(fits)?;
            let is_round = |rows: &&[BlockRow]| are_alike(rows, &after[..period]);
            let start = dots - period * before.rchunks(period).take_while(is_round).count();
            let end = period * after.chunks(period).take_while(is_round).count();
            for row in &before[..start] {
                parts.push(self.row(row, None)?);
            }
            let is_last = !after.iter().any(Vec::is_empty);
            parts.push(self.repeat(
                &before[start..start + period],
                &after[end - period..end],
                later,
                is_last,
                depth,
            )?);
            rows = &after[end..];
        }
        for row in rows {
            parts.push(self.row(row, None)?);
        }
        Some(parts)
    }

    fn repeat(
        &mut self,
        first: &[BlockRow],
        last: &[BlockRow],
        later: &[Vec<BlockRow>],
        is_last: bool,
        depth: usize,
    ) -> Option<SketchPart> {
        let rounds = stretch(first_symbols(&first[0]).next()?, first_symbols(&last[0]).next()?)?;
        let count = self.count(&rounds.length);
        if let ([_], [BlockCell::Single(symbol)]) = (first, &first[0][..])
            && (symbol.base.len() > 2 || is_last && !later.is_empty())
        {
            return self.repeat_of_blocks(count, later, depth);
        }
        let slot = self.add_slot(None, rounds.offset)?;
        let mut body = Vec::new();
        for (first, last) in first.iter().zip(last) {
            // A triangle's first or last row has one value.
            let (shown, step) = match (first.last()?, last.last()?) {
                (BlockCell::Run(..), BlockCell::Single(_)) => (first, Some(Op::Subtract)),
                (BlockCell::Single(_), BlockCell::Run(..)) => (last, Some(Op::Add)),
                _ => (first, None),
            };
            let mut row = self.row(shown, Some(rounds.position))?;
            if let (Some(step), SketchPart::Row(entries)) = (step, &mut row)
                && let Some(RowEntry::Value { length: Some(Count::Stated(length)), .. }) = entries.last_mut()
            {
                let place = Term::Place(depth);
                *length = if step == Op::Add { place } else { Term::binary(step, length.clone().plus(1), place) };
            }
            body.push(row);
        }
        Some(SketchPart::Repeat { slot, count, choose: false, body })
    }

    fn repeat_of_blocks(&mut self, count: Count, blocks: &[Vec<BlockRow>], depth: usize) -> Option<SketchPart> {
        let slot = self.add_slot(None, 0)?;
        let choose = keyword(&blocks.first()?[0]).is_some();
        let body = if choose {
            let queries = blocks.iter().flatten().filter(|row| keyword(row).is_some());
            queries.map(|row| self.row(row, None)).collect::<Option<_>>()?
        } else {
            self.block(&blocks[0], &blocks[1..], depth + 1)?
        };
        Some(SketchPart::Repeat { slot, count, choose, body })
    }

    /// In a repeat, the subscript at `round` counts the rounds.
    fn row(&mut self, cells: &BlockRow, round: Option<usize>) -> Option<SketchPart> {
        let label = |symbol: &Symbol| generalized(symbol, round.unwrap_or(usize::MAX), "i");
        let entries = cells.iter().map(|cell| match cell {
            BlockCell::Word(word) => Some(RowEntry::Word(word.clone())),
            BlockCell::Single(symbol) => {
                Some(RowEntry::Value { slot: self.add_slot(Some(label(symbol)), 0)?, length: None })
            }
            BlockCell::Run(first, last) => {
                let run = stretch(first, last)?;
                let length = Some(self.count(&run.length));
                let slot = self.add_slot(Some(generalized(&label(first), run.position, "j")), run.offset)?;
                Some(RowEntry::Value { slot, length })
            }
        });
        entries.collect::<Option<_>>().map(SketchPart::Row)
    }
}
