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

const SMALL_PROGRAM: usize = 8 << 20;

/// Too large to search for touched pages, as AddressSanitizer's shadow memory is.
const SPARSE: usize = 64 << 30;
const SPARSE_CHUNK: usize = 256 << 10;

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

    /// From now on, the size is what it would be with the huge pages that the guest asked for.
    fn count_huge_pages(&mut self) {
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
        let [address, length, mut protection, flags, ..] = arguments;
        if flags & SPECIAL != 0 {
            return Err(Stop::Unsupported("maps shared or special memory"));
        }
        let (wanted, from_file) = (span_at(address, length), flags & sys::MAP_ANONYMOUS == 0);
        let is_sparse = length > SPARSE && protection == sys::READ_WRITE && flags & sys::MAP_NORESERVE != 0;
        if is_sparse {
            if from_file || !self.lasting.is_empty() {
                return Err(Stop::Unsupported("maps a vast amount of memory"));
            }
            (protection, arguments[2]) = (sys::PROT_NONE, sys::PROT_NONE);
        }
        let is_fixed = flags & sys::MAP_FIXED != 0;
        if is_fixed && !from_file && !wanted.is_empty() && self.lasting.covers(&wanted) {
            self.allow_changes(&wanted)?;
            self.note_peak()?;
            return Ok(guest::forward(nr::MMAP, arguments)?.inspect(|_| self.note_protection(&wanted, protection)));
        }
        let at = |address| {
            let mut exact = arguments;
            (exact[0], exact[3]) = (address, flags & !sys::MAP_FIXED | sys::MAP_FIXED_NOREPLACE);
            guest::forward(nr::MMAP, exact)
        };
        let answer = if is_fixed && self.recent.covers(&wanted) {
            self.note_peak()?;
            guest::forward(nr::MMAP, arguments)?
        } else if is_fixed {
            Ok(at(address)?.map_err(|_| CHANGES_OLD_MAPPING)?)
        } else if address != 0
            && wanted.end <= layout::HOST_HEAP
            && let Ok(start) = at(address)?
        {
            // Go goes on asking until it gets the place that it hints at.
            Ok(start)
        } else {
            at(self.place(length)?)?
        };
        Ok(answer.inspect(|&start| {
            self.sparse.extend(is_sparse.then(|| span_at(start, length)));
            self.recent.insert(Mapping { span: span_at(start, length), protection, from_file });
        }))
    }

    /// Returns whether the address is in a sparse mapping, and makes its chunk writable for good.
    pub fn open_sparse(&mut self, address: usize) -> Result<bool> {
        let Some(whole) = self.sparse.iter().find(|whole| whole.contains(&address)) else { return Ok(false) };
        let start = address - address % SPARSE_CHUNK;
        let chunk = start.max(whole.start)..whole.end.min(start + SPARSE_CHUNK);
        guest::protect(&chunk, sys::READ_WRITE)??;
        for part in self.lasting.within(&chunk).filter(|part| !part.is_writable()) {
            self.pages.add_blank(part.span);
        }
        self.lasting.set_protection(&chunk, sys::READ_WRITE);
        self.recent.set_protection(&chunk, sys::READ_WRITE);
        Ok(true)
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
        self.require_mapped(&span)?;
        if protection & sys::PROT_WRITE != 0 {
            self.allow_changes(&span)?;
        } else if protection == sys::PROT_NONE {
            self.note_peak()?;
        }
        Ok(guest::protect(&span, protection)?.inspect(|_| self.note_protection(&span, protection)))
    }

    fn note_protection(&mut self, span: &Span, protection: usize) {
        self.recent.set_protection(span, protection);
        self.changed.extend(self.lasting.within(span).map(|part| Mapping { protection, ..part }));
    }

    /// Fails if `restore` could not undo a change to the content of `span`.
    fn allow_changes(&mut self, span: &Span) -> Result<()> {
        for part in self.lasting.within(span).filter(|part| !part.is_writable()) {
            let resident = |span: &Span| pages::footprint(span, PAGE);
            let opened: usize = self.opened.within(&part.span).map(|it| resident(&it.span)).sum::<Result<_>>()?;
            if part.from_file || resident(&part.span)? > opened {
                return Err(CHANGES_OLD_MAPPING);
            }
            self.opened.insert(Mapping { protection: sys::READ_WRITE, ..part });
        }
        Ok(())
    }

    pub fn advise(&mut self, start: usize, length: usize, advice: usize) -> Result<Answer> {
        let span = span_at(start, length);
        match advice {
            sys::MADV_DONTNEED | sys::MADV_FREE => {
                if span.start < self.heap_start || span.end > self.heap_between(0, self.heap_size).end {
                    self.require_mapped(&span)?;
                }
                self.allow_changes(&span)?;
                self.note_peak()?;
                return guest::discard(&span);
            }
            sys::MADV_HUGEPAGE => self.count_huge_pages(),
            // Hints on access patterns, forks and core dumps.
            sys::MADV_NORMAL..=sys::MADV_WILLNEED | sys::MADV_NOHUGEPAGE => {}
            sys::MADV_DONTFORK | sys::MADV_DOFORK | sys::MADV_DONTDUMP | sys::MADV_DODUMP => {}
            _ => return Ok(Err(sys::EINVAL)),
        }
        Ok(Ok(0))
    }

    pub fn unmap(&mut self, start: usize, length: usize) -> Result<Answer> {
        if !start.is_multiple_of(PAGE) || length == 0 {
            return Ok(Err(sys::EINVAL));
        }
        let span = span_at(start, length);
        if self.lasting.covers(&span) {
            return self.protect(start, length, sys::PROT_NONE);
        }
        if self.lasting.within(&span).next().is_some() {
            return Err(CHANGES_OLD_MAPPING);
        }
        self.note_peak()?;
        for part in self.recent.within(&span) {
            guest::unmap(&part.span)??;
        }
        self.recent.remove(&span);
        Ok(Ok(0))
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

    fn require_mapped(&self, span: &Span) -> Result<()> {
        if self.recent.covers(span) || self.lasting.covers(span) { Ok(()) } else { Err(CHANGES_OLD_MAPPING) }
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
        for mapping in self.current().iter().filter(|mapping| mapping.is_writable()) {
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
        (self.recent, self.changed, self.opened) = Default::default();
        self.read_only_bytes = 0;
        for mapping in self.lasting.iter() {
            if !mapping.is_writable() && mapping.protection != sys::PROT_NONE {
                self.read_only_bytes += pages::footprint(&mapping.span, PAGE)?;
            }
        }
        // Those are all the cached pages of each file, of which a large runtime uses few.
        self.read_only_bytes = self.read_only_bytes.min(sys::usage().peak_bytes.max(SMALL_PROGRAM));
        self.saved_next_mapping = self.next_mapping;
        (self.saved_heap_size, self.tracked_heap_size) = (self.heap_size, self.heap_size);
        (self.startup_peak_bytes, self.recent_bytes) = (self.peak_bytes, 0);
        Ok(())
    }

    fn scan(&mut self, page_faults: u64) -> Result<()> {
        self.pages.scan(self.cold_page_size)?;
        self.recent_bytes = 0;
        for mapping in self.recent.iter().chain(self.opened.iter()).filter(|it| it.protection != sys::PROT_NONE) {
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
        while let Some(Mapping { span, .. }) = self.opened.pop() {
            guest::discard(&span)??;
        }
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
