//! The guest's memory system calls. Each leaves a record from which it can be undone.

use super::{HUGE_PAGE, MAX_HEAP, Memory, span_at};
use crate::mappings::Mapping;
use crate::sys::{self, Answer, PAGE, Span, nr, page_up};
use crate::{Result, Stop, guest, layout, pages};

/// Too large to search for touched pages, as AddressSanitizer's shadow memory is.
const SPARSE: usize = 64 << 30;
const SPARSE_CHUNK: usize = 256 << 10;

const CHANGES_OLD_MAPPING: Stop = Stop::Unsupported("changes a mapping made at start-up");

/// The `mmap` with these arguments, at exactly `address` and over nothing else.
fn map_if_free(address: usize, [_, length, protection, flags, fd, offset]: [usize; 6]) -> Result<Answer> {
    let flags = flags & !sys::MAP_FIXED | sys::MAP_FIXED_NOREPLACE;
    guest::forward(nr::MMAP, [address, length, protection, flags, fd, offset])
}

impl Memory {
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

    /// Takes the arguments of `mmap`, with a real file descriptor if any.
    pub fn map(&mut self, arguments: [usize; 6]) -> Result<Answer> {
        // These would escape the table or the layout.
        const SPECIAL: usize =
            sys::MAP_SHARED | sys::MAP_FIXED_NOREPLACE | sys::MAP_GROWSDOWN | sys::MAP_HUGETLB | sys::MAP_32BIT;
        let [address, length, protection, flags, ..] = arguments;
        if flags & SPECIAL != 0 {
            return Err(Stop::Unsupported("maps shared or special memory"));
        }
        if length > SPARSE && protection == sys::READ_WRITE && flags & sys::MAP_NORESERVE != 0 {
            return self.map_sparse(arguments);
        }
        let (wanted, from_file) = (span_at(address, length), flags & sys::MAP_ANONYMOUS == 0);
        let is_fixed = flags & sys::MAP_FIXED != 0;
        if is_fixed && !from_file && !wanted.is_empty() && self.lasting.covers(&wanted) {
            // It stays a lasting mapping, with a change to undo.
            self.allow_changes(&wanted)?;
            self.note_peak()?;
            return Ok(guest::forward(nr::MMAP, arguments)?.inspect(|_| self.note_protection(&wanted, protection)));
        }
        let answer = if is_fixed { self.map_fixed(&wanted, arguments)? } else { self.map_near(&wanted, arguments)? };
        Ok(answer.inspect(|&start| self.recent.insert(Mapping { span: span_at(start, length), protection, from_file })))
    }

    /// Maps it closed, for `open_sparse` to open where it is touched.
    fn map_sparse(&mut self, [address, length, _, flags, fd, offset]: [usize; 6]) -> Result<Answer> {
        if flags & sys::MAP_ANONYMOUS == 0 || !self.lasting.is_empty() {
            return Err(Stop::Unsupported("maps a vast amount of memory"));
        }
        let answer = self.map([address, length, sys::PROT_NONE, flags, fd, offset])?;
        Ok(answer.inspect(|&start| self.sparse.push(span_at(start, length))))
    }

    /// It may replace only what was mapped since the snapshot.
    fn map_fixed(&mut self, wanted: &Span, arguments: [usize; 6]) -> Result<Answer> {
        if self.recent.covers(wanted) {
            self.note_peak()?;
            return guest::forward(nr::MMAP, arguments);
        }
        map_if_free(wanted.start, arguments)?.map(Ok).map_err(|_| CHANGES_OLD_MAPPING)
    }

    /// Takes the hint where it can, since Go goes on asking until it gets that place.
    fn map_near(&mut self, hint: &Span, arguments: [usize; 6]) -> Result<Answer> {
        if hint.start != 0
            && hint.end <= layout::HOST_HEAP
            && let Ok(start) = map_if_free(hint.start, arguments)?
        {
            return Ok(Ok(start));
        }
        let [_, length, ..] = arguments;
        map_if_free(self.place(length)?, arguments)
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

    /// From now on, the size is what it would be with the huge pages that the guest asked for.
    fn count_huge_pages(&mut self) {
        if self.cold_page_size != HUGE_PAGE {
            (self.cold_page_size, self.faults_at_scan) = (HUGE_PAGE, 0);
        }
    }
}
