//! Keeps the supervisor's resident size small, because a run's peak memory reads at least that.

use std::ffi::{c_int, c_void};
use std::ops::Range;

/// A page fault maps far more of a file than one page, but never past its own mapping.
const PAGES_PER_MAPPING: usize = 2;

/// The code and constants of this program and its libraries.
pub(super) struct Footprint(Vec<Range<usize>>);

impl Footprint {
    pub fn new() -> Self {
        let mut segments = Vec::<Range<usize>>::new();
        // SAFETY: the callback gets back the pointer to `segments`, which outlives the call.
        unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut segments).cast()) };
        let step = PAGES_PER_MAPPING * rustix::param::page_size();
        for segment in &segments {
            // Different advice on every other stretch splits the mapping.
            for start in segment.clone().step_by(2 * step) {
                advise(start..segment.end.min(start + step), libc::MADV_RANDOM);
            }
        }
        Self(segments)
    }

    /// Lets go of what set-up touched, and forgets the peak. A failure only raises the floor.
    pub fn shrink(&self) {
        let peak = std::fs::File::options().write(true).open("/proc/self/clear_refs");
        for segment in &self.0 {
            advise(segment.clone(), libc::MADV_DONTNEED);
        }
        let _ = peak.and_then(|mut peak| std::io::Write::write_all(&mut peak, b"5"));
    }
}

fn advise(pages: Range<usize>, advice: c_int) {
    // SAFETY: the pages are read-only parts of files, so any that are dropped come back the same.
    unsafe { libc::madvise(pages.start as *mut c_void, pages.len(), advice) };
}

unsafe extern "C" fn collect(object: *mut libc::dl_phdr_info, _size: usize, segments: *mut c_void) -> c_int {
    // SAFETY: the loader passes a valid object with that many headers, and `new` its list.
    let (base, headers, segments) = unsafe {
        let headers = std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
        ((*object).dlpi_addr, headers, &mut *segments.cast::<Vec<Range<usize>>>())
    };
    let page = rustix::param::page_size();
    for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0) {
        let start = (base + header.p_vaddr) as usize;
        segments.push(start / page * page..(start + header.p_memsz as usize) / page * page);
    }
    0
}
