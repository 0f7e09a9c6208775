//! Saves the guest's writable pages and puts them back, at a cost that follows the pages in use.

use alloc::vec::Vec;

use crate::sys::{self, PAGE, Span, nr};
use crate::{Result, guest};

/// Zeroing a page is much cheaper than faulting it in again, so up to this many bytes that one
/// call touched stay resident for the next. They add to its reported memory.
const MAX_KEPT: usize = 8 << 20;

/// The same, where they count as the huge pages that they lie in.
const MAX_KEPT_FOOTPRINT: usize = 32 << 20;

/// Checking a kept page this often costs about as much as one page fault.
const CHECKS_PER_FAULT: usize = 32;

/// Calls `visit` with each run of resident pages in `span`, in order.
fn resident_runs(span: &Span, mut visit: impl FnMut(Span)) -> Result<()> {
    const CHUNK: usize = 16384;
    let mut flags = core::mem::MaybeUninit::<[u8; CHUNK]>::uninit();
    let mut run = span.start..span.start;
    for start in span.clone().step_by(CHUNK * PAGE) {
        let length = (span.end - start).min(CHUNK * PAGE);
        // SAFETY: the kernel fills in one byte for each page, and only those are read.
        let flags: &[u8] = unsafe {
            sys::call(nr::MINCORE, [start, length, flags.as_mut_ptr() as usize])?;
            core::slice::from_raw_parts(flags.as_ptr().cast(), length / PAGE)
        };
        let groups = (start..).step_by(256 * PAGE).zip(flags.chunks(256));
        for (start, group) in groups.filter(|(_, group)| !is_zero(group)) {
            let pages = (start..).step_by(PAGE).zip(group);
            for (page, _) in pages.filter(|(_, flag)| *flag & 1 != 0) {
                if page != run.end {
                    let ended = core::mem::replace(&mut run, page..page);
                    if !ended.is_empty() {
                        visit(ended);
                    }
                }
                run.end += PAGE;
            }
        }
    }
    if !run.is_empty() {
        visit(run);
    }
    Ok(())
}

/// Visits the resident runs, and returns the bytes of `span` that pages of this size would cover.
fn measure(span: &Span, page_size: usize, mut visit: impl FnMut(Span)) -> Result<usize> {
    let (mut total, mut counted_to) = (0, span.start);
    resident_runs(span, |run| {
        let start = counted_to.max(run.start - run.start % page_size);
        counted_to = span.end.min(run.end.next_multiple_of(page_size));
        total += counted_to - start;
        visit(run);
    })?;
    Ok(total)
}

pub fn footprint(span: &Span, page_size: usize) -> Result<usize> {
    measure(span, page_size, drop)
}

/// Has no early exit, so that it is vectorised.
fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |all, byte| all | byte) == 0
}

#[derive(Default)]
pub struct Pages {
    /// What had content at the snapshot, and that content.
    saved: Vec<Span>,
    content: Vec<u8>,
    /// What was untouched, and so all zeros, at the snapshot.
    blank: Vec<Span>,
    /// The blank pages that were resident at the last scan.
    touched: Vec<Span>,
    touched_bytes: usize,
    touched_footprint: usize,
    /// Bytes of kept pages that calls turned out not to need, since the last discard.
    checked_in_vain: usize,
}

impl Pages {
    pub fn save_all(&mut self, span: Span) -> Result<()> {
        guest::append(span.start, span.len(), &mut self.content)?;
        self.saved.push(span);
        Ok(())
    }

    pub fn save_resident(&mut self, span: &Span) -> Result<()> {
        let mut runs = Vec::new();
        resident_runs(span, |run| runs.push(run))?;
        let mut done = span.start;
        for run in runs {
            self.add_blank(done..run.start);
            done = run.end;
            self.save_all(run)?;
        }
        self.add_blank(done..span.end);
        Ok(())
    }

    pub fn add_blank(&mut self, span: Span) {
        match self.blank.last_mut().filter(|last| last.end == span.start) {
            Some(last) => last.end = span.end,
            None if span.is_empty() => {}
            None => self.blank.push(span),
        }
    }

    pub fn footprint(&self) -> usize {
        self.content.len() + self.touched_footprint
    }

    /// The address of each saved page, and the bytes of them all.
    pub fn content(&self) -> (impl Iterator<Item = usize>, &[u8]) {
        (self.saved.iter().flat_map(|span| span.clone().step_by(PAGE)), &self.content)
    }

    /// A hash of the saved content. Zeros do not count, so neither does which pages were resident.
    pub fn digest(&self) -> u64 {
        let addresses = self.saved.iter().flat_map(|span| span.clone().step_by(8));
        let words = self.content.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word));
        let mix = |(address, word): (usize, u64)| {
            let product = u128::from(word) * u128::from((address as u64 | 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
            (product >> 64) as u64 ^ product as u64
        };
        addresses.zip(words).map(mix).fold(0, u64::wrapping_add)
    }

    /// Must follow any page fault before `restore`.
    pub fn scan(&mut self, page_size: usize) -> Result<()> {
        self.touched.clear();
        self.touched_footprint = 0;
        for span in &self.blank {
            self.touched_footprint += measure(span, page_size, |run| self.touched.push(run))?;
        }
        self.touched_bytes = self.touched.iter().map(Span::len).sum();
        Ok(())
    }

    /// Blank pages in `closed` are inaccessible and already zeros.
    pub fn restore(&mut self, closed: &Span) -> Result<()> {
        let mut content = &self.content[..];
        for span in &self.saved {
            let (head, rest) = content.split_at(span.len());
            guest::store(span.start, head)?;
            content = rest;
        }

        let stale = self.checked_in_vain > CHECKS_PER_FAULT * self.touched_bytes.max(64 * PAGE);
        if stale || self.touched_bytes > MAX_KEPT || self.touched_footprint > MAX_KEPT_FOOTPRINT {
            for span in &self.blank {
                guest::discard(span)??;
            }
            self.touched.clear();
            (self.touched_bytes, self.touched_footprint, self.checked_in_vain) = (0, 0, 0);
        }
        let pages = self.touched.iter().flat_map(|run| run.clone().step_by(PAGE));
        for page in pages {
            if closed.contains(&page) || guest::is_zero_page(page)? {
                self.checked_in_vain += PAGE;
            } else {
                guest::clear(&(page..page + PAGE))?;
            }
        }
        Ok(())
    }
}
