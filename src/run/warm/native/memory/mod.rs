//! The guest's address space.
//!
//! Every mapping and protection is real, so what would fault in a cold run faults here.

mod calls;
mod rewind;

use alloc::vec::Vec;

use crate::layout::Layout;
use crate::mappings::{Mapping, Mappings};
use crate::pages::{self, Pages};
use crate::sys::{self, Answer, PAGE, Span, nr, page_up};
use crate::{Result, Stop, guest, layout};

/// Reserved for `brk`.
const MAX_HEAP: usize = 64 << 30;
const HUGE_PAGE: usize = 2 << 20;

#[derive(Default)]
pub struct Memory {
    /// Made before the snapshot. These stay mapped.
    lasting: Mappings,
    /// Made since the start or since the snapshot.
    recent: Mappings,
    /// Lasting parts whose protection this call changed, with the new one. What it unmapped is
    /// only made inaccessible.
    changed: Vec<Mapping>,
    /// Lasting parts that were reserved and blank, and that this call made writable.
    opened: Mappings,
    /// Writable to the guest, but each chunk is made so only when it is first touched.
    sparse: Vec<Span>,
    next_mapping: usize,
    saved_next_mapping: usize,
    heap_start: usize,
    heap_size: usize,
    saved_heap_size: usize,
    /// How much of the heap `pages` knows about.
    tracked_heap_size: usize,
    pages: Pages,
    /// The most that touching one byte could make resident in a cold run.
    cold_page_size: usize,
    read_only_bytes: usize,
    recent_bytes: usize,
    faults_at_scan: u64,
    peak_bytes: usize,
    startup_peak_bytes: usize,
}

/// Whether the kernel hands out huge pages unasked.
fn gets_huge_pages() -> Result<bool> {
    let trial = layout::MAPPINGS.start..layout::MAPPINGS.start + HUGE_PAGE;
    sys::map_anonymous(trial.start, trial.len(), sys::READ_WRITE, sys::MAP_FIXED_NOREPLACE)?;
    guest::store(trial.start, &1u8)?;
    let resident = pages::footprint(&trial, PAGE)?;
    guest::unmap(&trial)??;
    Ok(resident > PAGE)
}

fn span_at(start: usize, length: usize) -> Span {
    start..start.saturating_add(page_up(length))
}

impl Memory {
    pub fn prepare(&mut self) -> Result<()> {
        self.cold_page_size = if gets_huge_pages()? { HUGE_PAGE } else { PAGE };
        // SAFETY: it touches no memory. Huge pages would multiply what has to be restored.
        unsafe { sys::call(nr::PRCTL, [sys::PR_SET_THP_DISABLE, 1])? };
        Ok(())
    }

    /// Unmaps all that the guest has.
    pub fn clear(&mut self) -> Result<()> {
        for mapping in self.current().iter() {
            guest::unmap(&mapping.span)??;
        }
        guest::unmap(&self.heap_between(0, MAX_HEAP))??;
        *self = Self { cold_page_size: self.cold_page_size, ..Self::default() };
        Ok(())
    }

    /// The heap follows the program, as in a cold run, so its addresses have as many bits.
    pub fn lay_out(&mut self, program: &Span, chosen: &Layout) -> Result<()> {
        self.next_mapping = chosen.first_mapping;
        let lowest = page_up(program.end).max(program.start + layout::HEAP_DISTANCE);
        self.heap_start = lowest + chosen.heap_gap;
        sys::map_anonymous(self.heap_start, MAX_HEAP, sys::PROT_NONE, sys::MAP_FIXED_NOREPLACE)?;
        Ok(())
    }

    /// Maps anonymous memory at a place that the loader chose.
    pub fn reserve(&mut self, span: Span, protection: usize) -> Result<()> {
        sys::map_anonymous(span.start, span.len(), protection, sys::MAP_FIXED_NOREPLACE | sys::MAP_NORESERVE)?;
        self.recent.insert(Mapping { span, protection, from_file: false });
        Ok(())
    }

    /// An address for a new mapping. The kernel would put it next to another, which a stray
    /// access may or may not hit. Here that access always faults, and a cold run decides.
    pub fn place(&mut self, length: usize) -> Result<usize> {
        let span = span_at(self.next_mapping, length);
        if span.end > layout::MAPPINGS.end {
            return Err(Stop::Failed);
        }
        self.next_mapping = span.end + layout::MAPPING_GAP;
        Ok(span.start)
    }

    fn heap_between(&self, from_size: usize, to_size: usize) -> Span {
        self.heap_start + page_up(from_size)..self.heap_start + page_up(to_size)
    }

    /// The lasting read-only code around `address`.
    pub fn text_at(&self, address: usize) -> Option<&Span> {
        let mut code = self.lasting.iter().filter(|it| it.protection == sys::READ_EXEC);
        Some(&code.find(|it| it.span.contains(&address))?.span)
    }

    fn resize_heap(&mut self, size: usize) -> Result<Answer> {
        let (changed, protection) = if size > self.heap_size {
            (self.heap_between(self.heap_size, size), sys::READ_WRITE)
        } else {
            (self.heap_between(size, self.heap_size), sys::PROT_NONE)
        };
        let answer = if changed.is_empty() { Ok(0) } else { guest::protect(&changed, protection)? };
        Ok(answer.inspect(|_| self.heap_size = size))
    }
}
