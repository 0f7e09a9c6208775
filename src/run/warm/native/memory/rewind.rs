//! Saves the guest's memory, measures its peak, and brings it back.

use super::{MAX_HEAP, Memory};
use crate::mappings::{Mapping, Mappings};
use crate::pages::{self, Pages};
use crate::sys::{self, PAGE};
use crate::{Result, Stop, guest};

/// Initialised data is copied back whole after every call, which past this size is slower than a
/// cold start.
const MAX_INITIALISED_DATA: usize = 16 << 20;

/// Up to this size, all that is cached of a program's files counts as its memory.
const SMALL_PROGRAM: usize = 8 << 20;

impl Memory {
    /// All mappings as they are now.
    pub(super) fn current(&self) -> Mappings {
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
    pub(super) fn note_peak(&mut self) -> Result<()> {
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
