//! The guest's address space: its memory system calls, how they are undone, and its peak size.
//!
//! Every mapping and protection is real, so what would fault in a cold run faults here.

use alloc::vec::Vec;

use crate::layout::Layout;
use crate::mappings::{Mapping, Mappings};
use crate::pages::{self, Pages};
use crate::sys::{self, Answer, PAGE, Span, nr, page_up};
use crate::{Result, Stop, guest, layout};

/// Reserved for `brk`.
const MAX_HEAP: usize = 64 << 30;
const HUGE_PAGE: usize = 2 << 20;

/// Initialised data is copied back whole after every call, which past this size is slower than a
/// cold start.
const MAX_INITIALISED_DATA: usize = 16 << 20;

const CHANGES_OLD_MAPPING: Stop = Stop::Unsupported("changes a mapping made at start-up");

#[derive(Default)]
pub struct Memory {
    /// Made before the snapshot. These stay mapped.
    lasting: Mappings,
    /// Made since the start or since the snapshot.
    recent: Mappings,
    /// Lasting parts whose protection this call changed, with the new one. What it unmapped is
    /// only made inaccessible.
    changed: Vec<Mapping>,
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

    /// From now on, the size is what it would be with the huge pages that the guest asked for.
    pub fn count_huge_pages(&mut self) {
        if self.cold_page_size != HUGE_PAGE {
            (self.cold_page_size, self.faults_at_scan) = (HUGE_PAGE, 0);
        }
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

    pub fn brk(&mut self, end: usize) -> Result<usize> {
        if let Some(size) = end.checked_sub(self.heap_start).filter(|&size| size < MAX_HEAP) {
            let freed = self.heap_between(size, self.heap_size);
            if !freed.is_empty() {
                self.note_peak()?;
                guest::discard(&freed)??;
            }
            // A refusal shows in the unchanged end that is returned.
            if self.resize_heap(size)?.is_ok() && size > self.tracked_heap_size {
                self.pages.add_blank(self.heap_between(self.tracked_heap_size, size));
                self.tracked_heap_size = size;
            }
        }
        Ok(self.heap_start + self.heap_size)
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

    /// Takes the arguments of `mmap`, with a real file descriptor if any.
    pub fn map(&mut self, mut arguments: [usize; 6]) -> Result<Answer> {
        // These would escape the table or the layout.
        const SPECIAL: usize =
            sys::MAP_SHARED | sys::MAP_FIXED_NOREPLACE | sys::MAP_GROWSDOWN | sys::MAP_HUGETLB | sys::MAP_32BIT;
        let [address, length, protection, flags, ..] = arguments;
        if flags & SPECIAL != 0 {
            return Err(Stop::Unsupported("maps shared or special memory"));
        }
        if flags & sys::MAP_FIXED != 0 {
            self.require_recent(&span_at(address, length))?;
            self.note_peak()?;
        } else {
            (arguments[0], arguments[3]) = (self.place(length)?, flags | sys::MAP_FIXED_NOREPLACE);
        }
        Ok(guest::forward(nr::MMAP, arguments)?.inspect(|&start| {
            self.recent.insert(Mapping {
                span: span_at(start, length),
                protection,
                from_file: flags & sys::MAP_ANONYMOUS == 0,
            });
        }))
    }

    /// Maps a copy of `content` as `mmap` would map a file that holds it.
    pub fn map_content(&mut self, arguments: [usize; 6], content: &[u8]) -> Result<Answer> {
        let [address, length, protection, flags, _, offset] = arguments;
        if offset % PAGE != 0 || flags & (sys::MAP_SHARED | sys::MAP_PRIVATE) == 0 {
            return Ok(Err(sys::EINVAL));
        }
        if flags & sys::MAP_SHARED != 0 && protection & sys::PROT_WRITE != 0 {
            return Ok(Err(sys::EACCES));
        }
        let flags = flags & sys::MAP_FIXED | sys::MAP_PRIVATE | sys::MAP_ANONYMOUS;
        // Pages wholly past the end of a file fault.
        let answer = self.map([address, length, sys::PROT_NONE, flags, usize::MAX, 0])?;
        if let Ok(start) = answer {
            let content = content.get(offset..).unwrap_or_default();
            let content = &content[..content.len().min(page_up(length))];
            self.protect(start, content.len(), sys::READ_WRITE)??;
            guest::store(start, content)?;
            self.protect(start, content.len(), protection)??;
        }
        Ok(answer)
    }

    pub fn protect(&mut self, start: usize, length: usize, protection: usize) -> Result<Answer> {
        let span = span_at(start, length);
        if !span.is_empty() && self.lasting.covers(&span) && protection & sys::PROT_WRITE == 0 {
            return self.protect_lasting(&span, protection);
        }
        self.require_recent(&span)?;
        let answer = guest::protect(&span, protection)?;
        Ok(answer.inspect(|_| self.recent.set_protection(&span, protection)))
    }

    fn protect_lasting(&mut self, span: &Span, protection: usize) -> Result<Answer> {
        let answer = guest::protect(span, protection)?;
        let parts = self.lasting.within(span).map(|part| Mapping { protection, ..part });
        Ok(answer.inspect(|_| self.changed.extend(parts)))
    }

    pub fn unmap(&mut self, start: usize, length: usize) -> Result<Answer> {
        if !start.is_multiple_of(PAGE) || length == 0 {
            return Ok(Err(sys::EINVAL));
        }
        let span = span_at(start, length);
        if self.lasting.covers(&span) {
            return self.protect_lasting(&span, sys::PROT_NONE);
        }
        self.require_recent(&span)?;
        self.note_peak()?;
        self.recent.remove(&span);
        guest::unmap(&span)
    }

    pub fn remap(&mut self, arguments: [usize; 6]) -> Result<Answer> {
        let [start, length, new_length, flags, ..] = arguments;
        let span = span_at(start, length);
        let old = self.recent.within(&span).next();
        let Some(old) = old.filter(|_| self.recent.covers(&span) && flags == sys::MREMAP_MAYMOVE) else {
            // `realloc` then copies instead.
            return Ok(Err(sys::ENOMEM));
        };
        self.note_peak()?;
        let moved = [start, length, new_length, flags | sys::MREMAP_FIXED, self.place(new_length)?, 0];
        Ok(guest::forward(nr::MREMAP, moved)?.inspect(|&start| {
            self.recent.remove(&span);
            let span = span_at(start, new_length);
            self.recent.insert(Mapping { span, ..old });
        }))
    }

    fn require_recent(&self, span: &Span) -> Result<()> {
        if self.recent.covers(span) { Ok(()) } else { Err(CHANGES_OLD_MAPPING) }
    }

    /// All mappings as they are now.
    fn current(&self) -> Mappings {
        let mut mappings = self.lasting.clone();
        for mapping in self.changed.iter().chain(self.recent.iter()) {
            mappings.insert(mapping.clone());
        }
        mappings
    }

    pub fn copy_writable(&self) -> Result<Pages> {
        let mut pages = Pages::default();
        for mapping in self.current().iter().filter(|mapping| mapping.protection & sys::PROT_WRITE != 0) {
            if !mapping.from_file {
                pages.save_resident(&mapping.span)?;
            } else if mapping.span.len() <= MAX_INITIALISED_DATA {
                pages.save_all(mapping.span.clone())?;
            } else {
                return Err(Stop::Unsupported("has very large initialised data"));
            }
        }
        // Last, so that its growth extends the same blank span.
        pages.save_resident(&self.heap_between(0, self.heap_size))?;
        Ok(pages)
    }

    pub fn digest(&self) -> Result<u64> {
        Ok(self.copy_writable()?.digest())
    }

    /// Makes the present state the one that `restore` brings back.
    pub fn save(&mut self) -> Result<()> {
        self.pages = self.copy_writable()?;
        self.lasting = self.current();
        (self.recent, self.changed) = Default::default();
        self.read_only_bytes = 0;
        for mapping in self.lasting.iter() {
            if mapping.protection & sys::PROT_WRITE == 0 && mapping.protection != sys::PROT_NONE {
                self.read_only_bytes += pages::footprint(&mapping.span, PAGE)?;
            }
        }
        self.saved_next_mapping = self.next_mapping;
        (self.saved_heap_size, self.tracked_heap_size) = (self.heap_size, self.heap_size);
        (self.startup_peak_bytes, self.recent_bytes) = (self.peak_bytes, 0);
        Ok(())
    }

    fn scan(&mut self, page_faults: u64) -> Result<()> {
        self.pages.scan(self.cold_page_size)?;
        self.recent_bytes = 0;
        for mapping in self.recent.iter() {
            self.recent_bytes += pages::footprint(&mapping.span, self.cold_page_size)?;
        }
        self.faults_at_scan = page_faults;
        Ok(())
    }

    fn resident_bytes(&self) -> usize {
        self.read_only_bytes + self.pages.footprint() + self.recent_bytes
    }

    /// Called before memory is freed. A few faults count as a page each, which saves a scan.
    fn note_peak(&mut self) -> Result<()> {
        let page_faults = sys::usage().page_faults;
        let mut growth = (page_faults - self.faults_at_scan) as usize * self.cold_page_size;
        if growth > 128 * PAGE + self.resident_bytes() / 16 {
            self.scan(page_faults)?;
            growth = 0;
        }
        self.peak_bytes = self.peak_bytes.max(self.resident_bytes() + growth);
        Ok(())
    }

    /// Ends a call: returns its peak size in bytes and brings back the snapshot.
    pub fn restore(&mut self, page_faults: u64) -> Result<usize> {
        // A page cannot become resident without a fault.
        if page_faults != self.faults_at_scan {
            self.scan(page_faults)?;
        }
        let peak_bytes = self.peak_bytes.max(self.resident_bytes());
        (self.peak_bytes, self.recent_bytes) = (self.startup_peak_bytes, 0);

        while let Some(Mapping { span, .. }) = self.recent.pop() {
            guest::unmap(&span)??;
        }
        self.next_mapping = self.saved_next_mapping;
        for changed in self.changed.drain(..) {
            for part in self.lasting.within(&changed.span) {
                guest::protect(&part.span, part.protection)??;
            }
        }
        self.resize_heap(self.heap_size.max(self.saved_heap_size))??;
        self.pages.restore(&self.heap_between(self.heap_size, MAX_HEAP))?;
        self.resize_heap(self.saved_heap_size)??;
        Ok(peak_bytes)
    }
}
