//! Turns a `syscall` instruction that trapped into a jump, since a signal costs far more than
//! the emulation does.
//!
//! The five-byte jump covers the `syscall` and the start of the next instruction, which moves to
//! a stub. The stub is placed so that an `int3` byte of the jump's offset lands where that
//! instruction began: code that goes there traps, and is sent on to the stub. Where that
//! instruction cannot move, the jump takes the place of the `mov` that loads the call's number.

use alloc::vec::Vec;

use crate::sys::{self, PAGE, Span};
use crate::{Result, Stop, cpu, guest};

const SYSCALL_LENGTH: usize = 2;
const JUMP_LENGTH: usize = 5;
const LONGEST_MOVABLE: usize = 7;
const INT3: isize = 0xcc;

/// The length of the instruction, if it is one of those known to be movable, and whether it
/// ends in an offset from its own address.
fn movable(code: &[u8]) -> Option<(usize, bool)> {
    match code {
        // cmp rax or eax with a constant
        [0x48, 0x3d, _, _, _, _, ..] => Some((6, false)),
        [0x3d, _, _, _, _, ..] => Some((5, false)),
        // test or mov on two registers
        [0x48 | 0x49, 0x85 | 0x89, 0xc0..=0xff, ..] => Some((3, false)),
        // mov eax or rax to the stack, where Go returns it
        [0x89, 0x44, 0x24, _, ..] => Some((4, false)),
        [0x48, 0x89, 0x44, 0x24, _, ..] => Some((5, false)),
        // mov to or from [rip + offset]
        [0x48, 0x89 | 0x8b, operands, _, _, _, _, ..] if operands & 0xc7 == 0x05 => Some((7, true)),
        _ => None,
    }
}

fn jump(from: usize, to: usize) -> [u8; JUMP_LENGTH] {
    let [a, b, c, d] = (to.wrapping_sub(from + JUMP_LENGTH) as u32).to_le_bytes();
    [0xe9, a, b, c, d]
}

/// Finds room about 1 GiB from the site, where a stray access is unlikely to meet it.
fn place_stub(site: usize) -> Option<(usize, Span)> {
    let steps = (0x4000..0x4040).flat_map(|step: isize| [-step, step]);
    steps.into_iter().find_map(|step| {
        let stub = (site + JUMP_LENGTH).checked_add_signed((step << 16) + (INT3 << 8))?;
        let flags = sys::MAP_FIXED_NOREPLACE;
        let start = sys::map_anonymous(sys::page_down(stub), 2 * PAGE, sys::READ_WRITE, flags);
        start.ok().map(|start| (stub, start..start + 2 * PAGE))
    })
}

/// Where each moved instruction was, and where it is.
#[derive(Default)]
pub struct Patches(Vec<(usize, usize)>);

impl Patches {
    pub fn moved_from(&self, address: usize) -> Option<usize> {
        self.0.iter().find(|(from, _)| *from == address).map(|(_, to)| *to)
    }

    /// Patches the system call `number` that ends at `next`, inside the read-only code `text`, if it can.
    /// Returns the address at which the guest now continues.
    pub fn redirect(&mut self, number: usize, next: usize, text: &Span) -> Result<usize> {
        if let Some(moved) = self.moved_from(next) {
            return Ok(moved);
        }
        let moved = patch(next, text)?;
        match moved {
            Some(moved) => self.0.push((next, moved)),
            None => patch_number(number, next, text)?,
        }
        Ok(moved.unwrap_or(next))
    }
}

fn patch(next: usize, text: &Span) -> Result<Option<usize>> {
    let site = next - SYSCALL_LENGTH;
    let mut following = [0; LONGEST_MOVABLE];
    let following = &mut following[..LONGEST_MOVABLE.min(text.end - next)];
    guest::read(next, following)?;
    let Some((length, relative)) = movable(following).filter(|_| text.contains(&site)) else {
        return Ok(None);
    };
    let Some((stub, stub_pages)) = place_stub(site) else {
        return Ok(None);
    };

    let moved = write_call(stub)?;
    guest::store(moved, &following[..length])?;
    if relative {
        let offset = i32::from_le_bytes(core::array::from_fn(|index| following[length - 4 + index]));
        let offset = offset.checked_add(next.wrapping_sub(moved) as i32);
        guest::store(moved + length - 4, &offset.ok_or(Stop::Unsupported("has data too far from its code"))?)?;
    }
    guest::store(moved + length, &jump(moved + length, next + length))?;
    link(site, stub, &stub_pages)?;
    Ok(Some(moved))
}

/// Replaces a `mov eax, number` just before the `syscall`, which itself stays for code that jumps to it.
fn patch_number(number: usize, next: usize, text: &Span) -> Result<()> {
    let ([a, b, c, d], site) = ((number as u32).to_le_bytes(), next - SYSCALL_LENGTH - JUMP_LENGTH);
    let (load, mut found) = ([0xb8, a, b, c, d], [0; JUMP_LENGTH]);
    if text.contains(&site) {
        guest::read(site, &mut found)?;
    }
    let Some((stub, stub_pages)) = (found == load).then(|| place_stub(site)).flatten() else { return Ok(()) };
    guest::store(stub, &load)?;
    let after = write_call(stub + load.len())?;
    guest::store(after, &jump(after, next))?;
    link(site, stub, &stub_pages)
}

/// Writes code that calls the host in place of a `syscall`, and returns the address after it.
fn write_call(address: usize) -> Result<usize> {
    // `syscall` itself overwrites rcx and r11, so the stub may.
    let mut call = *b"\x48\x8d\x0d\x0d\0\0\0\x49\xbb........\x41\xff\xe3";
    // lea rcx, [after]; mov r11, syscall_entry; jmp r11
    call[9..17].copy_from_slice(&(cpu::syscall_entry as *const () as usize).to_le_bytes());
    guest::store(address, &call)?;
    Ok(address + call.len())
}

/// Makes the stub code, and has the site jump to it.
fn link(site: usize, stub: usize, stub_pages: &Span) -> Result<()> {
    guest::protect(stub_pages, sys::READ_EXEC)??;
    let site_pages = sys::page_down(site)..sys::page_up(site + JUMP_LENGTH);
    guest::protect(&site_pages, sys::READ_WRITE)??;
    guest::store(site, &jump(site, stub))?;
    guest::protect(&site_pages, sys::READ_EXEC)??;
    Ok(())
}
