//! A table of the guest's mappings. The kernel's would include the host's.

use alloc::vec::Vec;

use crate::sys::{self, Span};

#[derive(Clone)]
pub struct Mapping {
    pub span: Span,
    pub protection: usize,
    /// Untouched pages of a file are not zeros, unlike anonymous ones.
    pub from_file: bool,
}

impl Mapping {
    pub fn is_writable(&self) -> bool {
        self.protection & sys::PROT_WRITE != 0
    }
}

/// Mappings that do not overlap, in no order.
#[derive(Clone, Default)]
pub struct Mappings(Vec<Mapping>);

impl Mappings {
    pub fn iter(&self) -> impl Iterator<Item = &Mapping> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The parts of the mappings that lie in `span`.
    pub fn within(&self, span: &Span) -> impl Iterator<Item = Mapping> {
        self.iter().filter_map(|mapping| {
            let span = mapping.span.start.max(span.start)..mapping.span.end.min(span.end);
            (!span.is_empty()).then_some(Mapping { span, ..*mapping })
        })
    }

    pub fn covers(&self, span: &Span) -> bool {
        self.within(span).map(|part| part.span.len()).sum::<usize>() == span.len()
    }

    pub fn insert(&mut self, mapping: Mapping) {
        self.remove(&mapping.span);
        self.0.push(mapping);
    }

    pub fn remove(&mut self, span: &Span) {
        self.split_at_ends(span);
        self.0.retain(|mapping| !span.contains(&mapping.span.start));
    }

    pub fn set_protection(&mut self, span: &Span, protection: usize) {
        self.split_at_ends(span);
        for mapping in &mut self.0 {
            if span.contains(&mapping.span.start) {
                mapping.protection = protection;
            }
        }
    }

    pub fn pop(&mut self) -> Option<Mapping> {
        self.0.pop()
    }

    fn split_at_ends(&mut self, span: &Span) {
        for cut in [span.start, span.end] {
            let crosses = |whole: &&mut Mapping| whole.span.start < cut && cut < whole.span.end;
            if let Some(lower) = self.0.iter_mut().find(crosses) {
                let mut upper = lower.clone();
                (lower.span.end, upper.span.start) = (cut, cut);
                self.0.push(upper);
            }
        }
    }
}
