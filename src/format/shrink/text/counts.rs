//! Guesses which numbers count what, and deletes things together with their count.

use std::collections::HashSet;

use super::{ByteSpan, Edits, attempt, lines, number, spell, token_run, tokens};
use crate::format::graph::{Partition, repeated};
use crate::format::shrink::search::{FEW, Halt, ShrinkSearch, Shrinking, chunks};

/// A line with more tokens than this is data, and holds no counts.
const MAX_HEADER_TOKENS: usize = 4;
/// Counts are looked for on the first line, and on this many more that differ in width from the
/// line before.
const MAX_HEADERS: usize = 8;

/// Deletes runs of half of what each count counts, then of a quarter, and so on.
pub(super) fn delete_counted(search: &mut ShrinkSearch) -> Result<(), Halt> {
    let mut pieces = 2;
    loop {
        let mut can_refine = false;
        for place in 0..TextTable::new(&search.best).guesses().len() {
            let count =
                |search: &ShrinkSearch| TextTable::new(&search.best).guess(place).map_or(0, |guess| guess.count);
            while search.gains(count, |search| sweep(search, place, count(search).div_ceil(pieces).max(1)))? {}
            // Finer sweeps are long, and of no use if it is the length that matters.
            if pieces == 4 {
                cut_end(search, place)?;
            }
            can_refine |= count(search) > pieces;
        }
        if !can_refine {
            return Ok(());
        }
        pieces *= 2;
    }
}

/// Finds by bisection how much can go from the end of what guess number `place` counts.
fn cut_end(search: &mut ShrinkSearch, place: usize) -> Result<(), Halt> {
    let text = search.best.clone();
    let table = TextTable::new(&text);
    let Some(guess) = table.guess(place).filter(|guess| guess.count > FEW) else {
        return Ok(());
    };
    search.longest_cut(guess.count as u64 - 1, |search, step| {
        attempt(search, &text, table.deletion(&guess, &(guess.count - step as usize..guess.count)))
    })
}

/// Tries every run of `size` for guess number `place`, guessing afresh after each success.
fn sweep(search: &mut ShrinkSearch, place: usize, size: usize) -> Result<(), Halt> {
    let mut end = usize::MAX;
    'afresh: loop {
        let text = search.best.clone();
        let table = TextTable::new(&text);
        let Some(guess) = table.guess(place) else {
            return Ok(());
        };
        for run in chunks(guess.count.min(end), size) {
            end = run.start;
            let deletion = table.deletion(&guess, &run);
            for renumbering in
                [Some(Vec::new()), table.contraction(&guess, &run), table.closing(&guess, &run)].into_iter().flatten()
            {
                if attempt(search, &text, [renumbering, deletion.clone()].concat())? {
                    continue 'afresh;
                }
            }
        }
        return Ok(());
    }
}

/// A number, and what it may be counting.
struct Guess {
    header: usize,
    token: ByteSpan,
    count: usize,
    /// The first line of each counted row, and the line after the last. There may be one row
    /// fewer than the count, as with the edges of a tree.
    rows: Vec<usize>,
    /// The lines that have `count` tokens or characters, or one token fewer.
    columns: Vec<usize>,
}

struct TextTable<'a> {
    text: &'a [u8],
    lines: Vec<ByteSpan>,
    tokens: Vec<Vec<ByteSpan>>,
}

impl<'a> TextTable<'a> {
    fn new(text: &'a [u8]) -> Self {
        let lines = lines(text);
        let tokens = lines.iter().map(|line| tokens(text, line.clone())).collect();
        TextTable { text, lines, tokens }
    }

    fn width(&self, line: usize) -> usize {
        self.tokens[line].len()
    }

    fn count(&self, token: &ByteSpan) -> Option<usize> {
        usize::try_from(number(self.text, token)?).ok().filter(|&count| count <= self.text.len())
    }

    fn guess(&self, place: usize) -> Option<Guess> {
        self.guesses().into_iter().nth(place)
    }

    fn guesses(&self) -> Vec<Guess> {
        let is_header = |&line: &usize| {
            self.width(line) <= MAX_HEADER_TOKENS && (line < 3 || self.width(line) != self.width(line - 1))
        };
        let mut guesses = Vec::new();
        for header in (0..self.lines.len()).filter(is_header).take(MAX_HEADERS) {
            for token in &self.tokens[header] {
                let Some(count) = self.count(token).filter(|&count| count > 0) else {
                    continue;
                };
                let columns = self.columns(header, count);
                let mut add = |rows: &[usize], columns: &[usize]| {
                    guesses.push(Guess {
                        header,
                        token: token.clone(),
                        count,
                        rows: rows.to_vec(),
                        columns: columns.to_vec(),
                    });
                };
                for rows in self.rows(header, count) {
                    add(&rows, &columns);
                    if !columns.is_empty() {
                        add(&rows, &[]);
                    }
                }
                if !columns.is_empty() {
                    add(&[], &columns);
                }
            }
        }
        guesses
    }

    /// The lines that are `count` wide, up to the header of the next test.
    fn columns(&self, header: usize, count: usize) -> Vec<usize> {
        let fits = |line: usize| {
            matches!(&self.tokens[line][..], [word] if word.len() == count)
                || self.width(line) == count
                || self.width(line) + 1 == count && count > 1 && (line == header + 1 || count > MAX_HEADER_TOKENS)
        };
        let later = (header + 1..self.lines.len()).skip_while(|&line| !fits(line));
        later
            .take_while(|&line| fits(line) || self.width(line) != self.width(header))
            .filter(|&line| fits(line))
            .collect()
    }

    /// The ways in which the lines after `header` may be `count` rows.
    fn rows(&self, header: usize, count: usize) -> Vec<Vec<usize>> {
        let (first, end) = (header + 1, self.lines.len());
        let mut ways = Vec::new();
        // Single lines: up to the end, or of one width and soon after the header.
        let soon = (first..end.min(first + 3)).flat_map(|start| [(start, count), (start, count - 1)]);
        for (start, rows) in soon.filter(|&(start, rows)| rows > 0 && start + rows <= end) {
            let is_even = (start..start + rows).all(|line| self.width(line) == self.width(start));
            let ends_run = start + rows == end || self.width(start + rows) != self.width(start);
            if is_even && (ends_run || start == first) {
                ways.push((start..=start + rows).collect());
            }
        }
        if first + count <= end {
            ways.push((end - count..=end).collect());
        }
        // Tests that fill the input: of a fixed height, or of one that their first line states.
        let fixed = ((end - first) / count > 1).then_some((None, (end - first) / count));
        let stated = (0..MAX_HEADER_TOKENS).flat_map(|column| (0..4).map(move |more| (Some(column), more)));
        for (column, more) in fixed.into_iter().chain(stated) {
            let next = |&line: &usize| {
                let stated = column.map_or(Some(0), |column| self.count(self.tokens.get(line)?.get(column)?))?;
                Some(line + stated + more).filter(|&next| next > line && next <= end)
            };
            let rows: Vec<_> = std::iter::successors(Some(first), next).take(count + 1).collect();
            if rows.get(count) == Some(&end) {
                ways.push(rows);
            }
        }
        let mut distinct = Vec::new();
        for way in ways {
            if !distinct.contains(&way) {
                distinct.push(way);
            }
        }
        distinct
    }

    /// The lines of the rows that go with the indices `run`.
    fn deleted_lines(guess: &Guess, run: &ByteSpan) -> Option<ByteSpan> {
        let start = run.start.min(guess.rows.len().checked_sub(run.len() + 1)?);
        Some(guess.rows[start]..guess.rows[start + run.len()])
    }

    fn deletion(&self, guess: &Guess, run: &ByteSpan) -> Edits {
        let rows =
            Self::deleted_lines(guess, run).map(|lines| self.lines[lines.start].start..self.lines[lines.end - 1].end);
        let columns = guess.columns.iter().map(|&line| match &self.tokens[line][..] {
            [word] if word.len() == guess.count => word.start + run.start..word.start + run.end,
            tokens => {
                let start = run.start.saturating_sub(guess.count - tokens.len());
                token_run(tokens, start..tokens.len().min(start + run.len()))
            }
        });
        let count = (guess.token.clone(), spell((guess.count - run.len()) as i64));
        rows.into_iter().chain(columns).map(|span| (span, Vec::new())).chain([count]).collect()
    }

    /// The index that `token` names if it lies in `1..=count`.
    fn index(&self, token: &ByteSpan, count: usize) -> Option<usize> {
        self.count(token)?.checked_sub(1).filter(|&index| index < count)
    }

    /// Reads the rows as edges, joins the ends of the deleted ones, and drops the loops and repeats
    /// that this makes. The header's first number counts the vertices.
    fn contraction(&self, guess: &Guess, run: &ByteSpan) -> Option<Edits> {
        let first = &self.tokens[guess.header][0];
        let vertices = self.count(first)?;
        let edge = |line: usize| {
            let [u, v] = [0, 1].map(|end| self.index(self.tokens[line].get(end)?, vertices));
            u.zip(v)
        };
        let mut parts = Partition::new(vertices);
        for line in Self::deleted_lines(guess, run)? {
            let (u, v) = edge(line)?;
            parts.join(u, v);
        }
        let (mut edges, mut dropped) = (HashSet::new(), Vec::new());
        for line in guess.rows[0]..*guess.rows.last()? {
            let (u, v) = edge(line).map(|(u, v)| (parts.leader(u), parts.leader(v)))?;
            if u == v || !edges.insert((u.min(v), u.max(v))) {
                dropped.push((self.lines[line].clone(), Vec::new()));
            }
        }
        let (left, renumbering) = self.renumbering(guess, parts, vertices);
        let counts =
            [(first, left), (&guess.token, edges.len())].map(|(token, count)| (token.clone(), spell(count as i64)));
        Some([counts.to_vec(), dropped, renumbering].concat())
    }

    /// Reads later numbers as indices, and closes the gap that deleting leaves. A permutation loses
    /// the values at `run`, and anything else the indices themselves.
    fn closing(&self, guess: &Guess, run: &ByteSpan) -> Option<Edits> {
        let values: Vec<&ByteSpan> = match guess.columns.first() {
            Some(&line) => self.tokens[line].iter().collect(),
            None => guess.rows.iter().filter_map(|&line| self.tokens.get(line)?.first()).collect(),
        };
        let indices: Vec<_> =
            values.into_iter().take(guess.count).map_while(|token| self.index(token, guess.count)).collect();
        let is_permutation = indices.len() == guess.count && repeated(indices.iter()).is_none();
        let gone: Vec<_> = if is_permutation { indices[run.clone()].to_vec() } else { run.clone().collect() };
        let mut parts = Partition::new(guess.count);
        for &index in &gone {
            parts.join(index, index.saturating_sub(1));
        }
        if gone.contains(&0) {
            let first_kept = (0..guess.count).find(|&index| parts.leader(index) != 0)?;
            parts.join(0, first_kept);
        }
        Some(self.renumbering(guess, parts, guess.count).1).filter(|edits| !edits.is_empty())
    }

    /// Numbers the sets of `parts` from 1, and gives how many there are.
    fn renumbering(&self, guess: &Guess, mut parts: Partition, count: usize) -> (usize, Edits) {
        let leaders: Vec<_> = (0..count).filter(|&index| parts.leader(index) == index).collect();
        let mut edits = Vec::new();
        for token in self.tokens[guess.header + 1..].iter().flatten() {
            let Some(old) = self.index(token, count) else {
                continue;
            };
            let leader = parts.leader(old);
            let new = leaders.partition_point(|&other| other < leader);
            if new != old {
                edits.push((token.clone(), spell(new as i64 + 1)));
            }
        }
        (leaders.len(), edits)
    }
}
