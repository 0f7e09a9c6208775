//! Who has which addresses. The guest's are random, as the kernel's are, and far apart, so that
//! running off the end of anything faults.

use crate::sys::{self, Span, page_down};

/// The host's heap lies between these, and the kernel puts its code and stack there or above.
const GUEST: [Span; 2] = [sys::PAGE..HOST_HEAP, ARGUMENTS..GUEST_END];

/// Above AddressSanitizer's shadow memory.
pub const HOST_HEAP: usize = 0x2000_0000_0000;
pub const ARGUMENTS: usize = 0x3000_0000_0000;
pub const MAPPINGS: Span = 0x3100_0000_0000..0x5000_0000_0000;
const PIE_BASE: usize = 0x5555_0000_0000;
const STACK_TOP: usize = 0x6000_0000_0000;
/// Above AddressSanitizer's heap.
const GUEST_END: usize = 0x6800_0000_0000;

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

/// Where the parts of one guest go.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Of a program that has no fixed address.
    pub base: usize,
    pub first_mapping: usize,
    /// Between the lowest place for the heap and its start.
    pub heap_gap: usize,
    pub stack_top: usize,
    /// The kernel varies the stack's alignment too, by more than this.
    pub stack_padding: usize,
}

impl Layout {
    pub fn random() -> Self {
        Self {
            base: PIE_BASE + random_offset(40),
            first_mapping: MAPPINGS.start + random_offset(40),
            heap_gap: sys::PAGE + random_offset(29),
            stack_top: STACK_TOP - (1 << 32) - random_offset(34),
            stack_padding: sys::random() % 256,
        }
    }

    /// With the heap and the stack this much higher.
    pub fn shifted(self, shift: usize) -> Self {
        Self { heap_gap: self.heap_gap + shift, stack_top: self.stack_top + shift, ..self }
    }
}

/// A whole number of pages, below `2^bits` bytes.
fn random_offset(bits: u32) -> usize {
    page_down(sys::random() % (1 << bits))
}
