//! The guest's `argv[1..]`. Each has a page, so that the pointers are the same in every call.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::sys::{self, PAGE, Span};
use crate::{Result, Stop, guest, layout};

const MAX_ARGUMENTS: usize = 256;
const PAGES: Span = layout::ARGUMENTS..layout::ARGUMENTS + MAX_ARGUMENTS * PAGE;

/// Until the snapshot, the arguments are unreadable, so that the first look at them traps.
static HIDDEN: AtomicBool = AtomicBool::new(true);

pub fn reserve(count: usize) -> Result<()> {
    if count > MAX_ARGUMENTS {
        return Err(Stop::Unsupported("has too many arguments"));
    }
    sys::map_anonymous(PAGES.start, PAGES.len(), sys::PROT_NONE, sys::MAP_FIXED_NOREPLACE)?;
    Ok(())
}

pub fn addresses(count: usize) -> impl Iterator<Item = usize> {
    PAGES.step_by(PAGE).take(count)
}

pub fn is_hidden(address: usize) -> bool {
    PAGES.contains(&address) && HIDDEN.load(Relaxed)
}

pub fn hide() -> Result<()> {
    HIDDEN.store(true, Relaxed);
    guest::protect(&PAGES, sys::PROT_NONE)??;
    Ok(())
}

pub fn reveal(count: usize) -> Result<()> {
    HIDDEN.store(false, Relaxed);
    guest::protect(&(PAGES.start..PAGES.start + count * PAGE), sys::READ_WRITE)??;
    Ok(())
}

pub fn set(index: usize, text: &[u8]) -> Result<()> {
    if text.len() >= PAGE {
        return Err(Stop::Unsupported("has a very long argument"));
    }
    let page = PAGES.start + index * PAGE;
    guest::store(page, text)?;
    guest::clear(&(page + text.len()..page + PAGE))
}
