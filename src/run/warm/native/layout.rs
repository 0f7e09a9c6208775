//! Who has which addresses. The guest's are random, as the kernel's are, and far apart, so that
//! running off the end of anything faults.

use crate::sys::{self, Span, page_down};

/// The host's heap lies between these, and the kernel puts its code and stack there or above.
const GUEST: [Span; 2] = [sys::PAGE..HOST_HEAP, ARGUMENTS..STACK_TOP];

pub const HOST_HEAP: usize = 0x1000_0000_0000;
pub const ARGUMENTS: usize = 0x3000_0000_0000;
pub const MAPPINGS: Span = 0x3100_0000_0000..0x5000_0000_0000;
pub const PIE_BASE: usize = 0x5555_0000_0000;
pub const STACK_TOP: usize = 0x6000_0000_0000;

/// Between two mappings. No round number, so that an index that wrapped around misses too.
pub const MAPPING_GAP: usize = 0x1_3579_b000;
/// From a program's start to its heap, which leaves room for the stubs of `patch`.
pub const HEAP_DISTANCE: usize = 0x4200_0000;

pub fn is_for_guest(span: &Span) -> bool {
    GUEST.iter().any(|zone| zone.start <= span.start && span.end <= zone.end)
}

pub fn is_for_host(span: &Span) -> bool {
    GUEST.iter().all(|zone| span.end <= zone.start || zone.end <= span.start)
}

/// A whole number of pages, below `2^bits` bytes.
pub fn random_offset(bits: u32) -> usize {
    page_down(sys::random() % (1 << bits))
}
