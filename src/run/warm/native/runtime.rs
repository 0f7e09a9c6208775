//! What libc would provide: the entry point, memory routines and an allocator.

use alloc::vec::Vec;
use core::alloc::{GlobalAlloc, Layout};
use core::arch::global_asm;
use core::ffi::CStr;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::layout;
use crate::sys::{self, Answer, nr};

global_asm!(
    // Nobody else applies the host's relocations, which are all R_X86_64_RELATIVE.
    ".globl _start",
    "_start:",
    "    lea r8, [rip + __ehdr_start]",
    "    lea rax, [rip + _DYNAMIC]",
    "    xor ecx, ecx",
    "2:  cmp qword ptr [rax], 7", // DT_RELA
    "    cmove rsi, [rax + 8]",
    "    cmp qword ptr [rax], 8", // DT_RELASZ
    "    cmove rcx, [rax + 8]",
    "    add rax, 16",
    "    cmp qword ptr [rax], 0",
    "    jne 2b",
    "    add rsi, r8",
    "3:  sub rcx, 24",
    "    js 4f",
    "    mov rax, [rsi + rcx]",
    "    mov rdx, [rsi + rcx + 16]",
    "    add rdx, r8",
    "    mov [r8 + rax], rdx",
    "    jmp 3b",
    "4:  mov rdi, rsp",
    "    call {start}",

    ".globl memmove, memcpy, memset, memcmp, bcmp, strlen, rust_eh_personality, _Unwind_Resume",
    "memmove:",
    "    mov rax, rdi",
    "    sub rax, rsi",
    "    cmp rax, rdx",
    "    jae memcpy",
    "    mov rax, rdi",
    "2:  mov cl, [rsi + rdx - 1]",
    "    mov [rdi + rdx - 1], cl",
    "    dec rdx",
    "    jnz 2b",
    "    ret",
    "memcpy:",
    "    mov rax, rdi",
    "    mov rcx, rdx",
    "    rep movsb",
    "    ret",
    "memset:",
    "    mov r8, rdi",
    "    mov eax, esi",
    "    mov rcx, rdx",
    "    rep stosb",
    "    mov rax, r8",
    "    ret",
    "memcmp:",
    "bcmp:",
    "    xor eax, eax",
    "    xor ecx, ecx",
    "2:  cmp rcx, rdx",
    "    je 3f",
    "    movzx eax, byte ptr [rdi + rcx]",
    "    movzx r8d, byte ptr [rsi + rcx]",
    "    inc rcx",
    "    sub eax, r8d",
    "    je 2b",
    "3:  ret",
    "strlen:",
    "    mov rax, -1",
    "2:  inc rax",
    "    cmp byte ptr [rdi + rax], 0",
    "    jne 2b",
    "    ret",
    // The precompiled `alloc` names these two, though nothing unwinds.
    "rust_eh_personality:",
    "_Unwind_Resume:",
    "    ud2",
    start = sym start,
);

/// What the kernel gave the host on its stack.
pub struct Startup {
    pub arguments: Vec<&'static CStr>,
    pub environment: Vec<&'static CStr>,
    pub auxiliary: Vec<[usize; 2]>,
}

extern "C" fn start(stack: *const usize) -> ! {
    // SAFETY: the ABI puts argc here, then argv, envp and auxv, each ended by a zero.
    let mut words = (1..).map(|index| unsafe { *stack.add(index) });
    let mut strings = || {
        let pointers = words.by_ref().take_while(|&word| word != 0);
        // SAFETY: the kernel's strings end in a NUL and are never changed.
        let strings = pointers.map(|pointer| unsafe { CStr::from_ptr(pointer as _) });
        strings.collect()
    };
    let (arguments, environment) = (strings(), strings());
    let pairs = core::iter::from_fn(|| Some([words.next()?, words.next()?]));
    crate::main(&Startup { arguments, environment, auxiliary: pairs.take_while(|pair| pair[0] != 0).collect() })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    sys::exit(1)
}

/// Gives each of the host's few vectors a mapping of its own, far from the guest's memory and
/// from each other, so that they grow in place and no overrun by the guest reaches them.
struct FarMappings(AtomicUsize);

#[global_allocator]
static ALLOCATOR: FarMappings = FarMappings(AtomicUsize::new(0));

fn allocated(answer: Answer, size: usize) -> *mut u8 {
    match answer {
        Ok(start) if layout::is_for_host(&(start..start + size)) => start as _,
        _ => sys::exit(1),
    }
}

// SAFETY: mappings are page aligned, which suits every type here, and never overlap.
unsafe impl GlobalAlloc for FarMappings {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let hint = layout::HOST_HEAP + ((self.0.fetch_add(1, Relaxed) % 1024) << 34);
        allocated(sys::map_anonymous(hint, layout.size(), sys::READ_WRITE, 0), layout.size())
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller is done with this mapping.
        let _ = unsafe { sys::call(nr::MUNMAP, [pointer as usize, layout.size()]) };
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let arguments = [pointer as usize, layout.size(), size, sys::MREMAP_MAYMOVE];
        // SAFETY: the caller uses only the pointer that is returned.
        allocated(unsafe { sys::call(nr::MREMAP, arguments) }, size)
    }
}
