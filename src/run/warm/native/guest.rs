//! Access to the guest's memory.
//!
//! Addresses come from the guest. Each is checked to lie in its part of the address space, where
//! the host keeps nothing, and is then used only by the kernel or from assembly, never through a
//! reference. A page that is missing or protected faults, which ends the warm run.

use alloc::vec::Vec;
use core::arch::asm;
use core::ffi::CStr;

use crate::sys::{self, Answer, PAGE, Span, nr, size};
use crate::{Result, Stop, arguments, layout};

/// Room for the longest path that the kernel takes.
pub type PathBuffer = [u8; sys::PATH_MAX];

/// Fails unless the host may touch these bytes now.
pub fn check(address: usize, length: usize) -> Result<()> {
    if length == 0 {
        Ok(())
    } else if arguments::is_hidden(address) {
        Err(Stop::Observes)
    } else {
        require_own(&(address..address.saturating_add(length)))
    }
}

fn require_own(span: &Span) -> Result<()> {
    if span.is_empty() || layout::is_for_guest(span) { Ok(()) } else { Err(Stop::Failed) }
}

/// # Safety
/// Each side must be either checked guest memory or the caller's own.
unsafe fn copy(from: usize, to: usize, length: usize) {
    // SAFETY: the caller vouches for both sides.
    unsafe {
        asm!(
            "rep movsb",
            inout("rsi") from => _, inout("rdi") to => _, inout("rcx") length => _,
            options(nostack, preserves_flags),
        );
    }
}

pub fn read(address: usize, buffer: &mut [u8]) -> Result<()> {
    check(address, buffer.len())?;
    // SAFETY: the source is checked, and the buffer is ours.
    unsafe { copy(address, buffer.as_mut_ptr() as usize, buffer.len()) };
    Ok(())
}

pub fn append(address: usize, length: usize, buffer: &mut Vec<u8>) -> Result<()> {
    check(address, length)?;
    buffer.reserve(length);
    // SAFETY: the source is checked, and it fills the room just reserved.
    unsafe {
        copy(address, buffer.as_mut_ptr() as usize + buffer.len(), length);
        buffer.set_len(buffer.len() + length);
    }
    Ok(())
}

pub fn load<const N: usize>(address: usize) -> Result<[usize; N]> {
    let mut words = [[0; size_of::<usize>()]; N];
    read(address, words.as_flattened_mut())?;
    Ok(words.map(usize::from_ne_bytes))
}

pub fn path(address: usize, buffer: &mut PathBuffer) -> Result<&CStr> {
    // Byte by byte, since the page after the string may be missing.
    for index in 0..buffer.len() {
        read(address + index, &mut buffer[index..=index])?;
        if buffer[index] == 0 {
            break;
        }
    }
    CStr::from_bytes_until_nul(buffer).map_err(|_| Stop::Failed)
}

pub fn store<T: ?Sized>(address: usize, value: &T) -> Result<()> {
    check(address, size_of_val(value))?;
    // SAFETY: the value is only read, and the target is checked.
    unsafe { copy(core::ptr::from_ref(value).cast::<u8>() as usize, address, size_of_val(value)) };
    Ok(())
}

pub fn clear(span: &Span) -> Result<()> {
    require_own(span)?;
    // SAFETY: the span is the guest's.
    unsafe {
        asm!(
            "rep stosb",
            inout("rdi") span.start => _, inout("rcx") span.len() => _, in("al") 0u8,
            options(nostack, preserves_flags),
        );
    }
    Ok(())
}

pub fn is_zero_page(page: usize) -> Result<bool> {
    const BLOCK: usize = 512;
    check(page, PAGE)?;
    Ok((page..page + PAGE).step_by(BLOCK).all(|block| {
        let zero_bytes: u32;
        // SAFETY: it only reads the checked page.
        unsafe {
            asm!(
                "pxor {all}, {all}",
                ".set .Loffset, 0",
                ".rept {block_size} / 16",
                "por {all}, [{block} + .Loffset]",
                ".set .Loffset, .Loffset + 16",
                ".endr",
                "pxor {zero}, {zero}",
                "pcmpeqb {all}, {zero}",
                "pmovmskb {mask:e}, {all}",
                block = in(reg) block, block_size = const BLOCK, mask = lateout(reg) zero_bytes,
                all = out(xmm_reg) _, zero = out(xmm_reg) _,
                options(nostack, readonly, preserves_flags),
            );
        }
        zero_bytes == 0xffff
    }))
}

pub fn protect(span: &Span, protection: usize) -> Result<Answer> {
    forward(nr::MPROTECT, [span.start, span.len(), protection, 0, 0, 0])
}

pub fn unmap(span: &Span) -> Result<Answer> {
    forward(nr::MUNMAP, [span.start, span.len(), 0, 0, 0, 0])
}

/// Gives anonymous pages back to the kernel. They read as zeros afterwards.
pub fn discard(span: &Span) -> Result<Answer> {
    forward(nr::MADVISE, [span.start, span.len(), sys::MADV_DONTNEED, 0, 0, 0])
}

/// Lets the kernel answer a system call, if all that it can change is the guest's.
pub fn forward(number: usize, arguments: [usize; 6]) -> Result<Answer> {
    let [a, b, c, d, e, _] = arguments;
    let fills = |address: usize, length: usize| if address == 0 { Ok(()) } else { check(address, length) };
    let remaps = |start: usize, length: usize| require_own(&(start..start.saturating_add(length)));
    match number {
        nr::ACCESS | nr::LSEEK | nr::GETPGID | nr::GETUID | nr::GETEUID | nr::GETGID | nr::GETEGID => Ok(()),
        nr::READ | nr::PREAD64 | nr::GETDENTS64 | nr::READLINK => fills(b, c),
        nr::CAPGET => fills(a, size::CAPABILITY_HEADER).and(fills(b, 2 * size::CAPABILITY_DATA)),
        nr::READLINKAT => fills(c, d),
        nr::STAT | nr::LSTAT | nr::FSTAT => fills(b, size::STAT),
        nr::NEWFSTATAT => fills(c, size::STAT),
        nr::GETRANDOM | nr::GETCWD => fills(a, b),
        nr::TIME => fills(a, size_of::<usize>()),
        nr::GETTIMEOFDAY => fills(a, size::TIMEVAL).and(fills(b, size::TIMEZONE)),
        nr::CLOCK_GETTIME | nr::CLOCK_GETRES => fills(b, size::TIMESPEC),
        nr::GETRLIMIT => fills(b, size::RLIMIT),
        nr::PRLIMIT64 if c == 0 => fills(d, size::RLIMIT),
        nr::SCHED_GETAFFINITY => fills(c, b),
        nr::SYSINFO => fills(a, size::SYSINFO),
        nr::UNAME => fills(a, size::NEW_UTSNAME),
        nr::MMAP | nr::MPROTECT | nr::MUNMAP | nr::MADVISE => remaps(a, b),
        nr::MREMAP if d & sys::MREMAP_FIXED != 0 => remaps(a, b).and(remaps(e, c)),
        _ => Err(Stop::UnknownSyscall(number)),
    }?;
    // SAFETY: what the call writes or remaps has been checked to be the guest's.
    Ok(unsafe { sys::call(number, arguments) })
}
