//! Switching between the guest and the host.
//!
//! A patched system call jumps straight to `syscall_entry`. Everything else arrives as a signal,
//! whose handler only notes the cause and returns into the same path.

use core::arch::{asm, global_asm, naked_asm};
use core::mem::offset_of;

use crate::sys::{self, Answer, nr};
use crate::{Result, Stop, arguments, layout};

#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub enum Event {
    PatchedSyscall = 0,
    TrappedSyscall,
    TouchedArguments,
    Crashed,
    /// Nothing is left to handle, so the guest can go on.
    Paused,
}

/// The registers that the host's own code may change, and why the guest stopped.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(16))]
pub struct Context {
    xmm: [u128; 16],
    /// In the order of `each_register!`.
    general: [usize; 15],
    flags: usize,
    stack: usize,
    pub next_instruction: usize,
    pub event: Event,
    /// What it touched, if it crashed.
    pub fault_address: usize,
}

macro_rules! each_register {
    ($line:literal) => {
        concat!(
            ".set .Lslot, {general}\n",
            ".irp name, rax,rdi,rsi,rdx,r10,r8,r9,rcx,r11,rbx,rbp,r12,r13,r14,r15\n",
            $line,
            "\n.set .Lslot, .Lslot + 8\n.endr"
        )
    };
}

macro_rules! each_xmm {
    ($line:literal) => {
        concat!(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n", $line, "\n.endr")
    };
}

impl Context {
    pub const fn new(entry: usize, stack: usize) -> Self {
        let (event, next_instruction) = (Event::Paused, entry);
        Self { xmm: [0; 16], general: [0; 15], flags: 0x202, stack, next_instruction, event, fault_address: 0 }
    }

    /// That of a new thread, which starts as if from the same system call.
    pub fn on_stack(mut self, stack: usize) -> Self {
        self.answer(Ok(0));
        Self { stack, ..self }
    }

    pub fn syscall(&self) -> (usize, [usize; 6]) {
        let [number, a, b, c, d, e, f, ..] = self.general;
        (number, [a, b, c, d, e, f])
    }

    pub fn answer(&mut self, answer: Answer) {
        self.general[0] = answer.unwrap_or_else(|errno| errno.0.wrapping_neg());
    }
}

/// The switch reaches these by address alone, when it has no register to spare.
static mut GUEST: Context = Context::new(0, 0);
static mut HOST_STACK: usize = 0;

/// Runs the guest until its next event.
pub fn resume(context: &mut Context) {
    // SAFETY: there is one thread, and `enter_guest` comes back like any other function.
    unsafe {
        GUEST = *context;
        enter_guest();
        *context = GUEST;
    }
}

unsafe extern "C" {
    fn enter_guest();
    /// Stands in for the `syscall` instruction, with the return address in `rcx`.
    pub fn syscall_entry();
    /// Saves the guest's registers, without touching its stack, and returns from `enter_guest`.
    fn leave_guest();
}

global_asm!(
    ".globl enter_guest, syscall_entry, leave_guest",
    "enter_guest:",
    ".irp name, rbx,rbp,r12,r13,r14,r15\n push \\name\n .endr",
    "mov [rip + {host_stack}], rsp",
    "push qword ptr [rip + {guest} + {flags}]",
    "popfq",
    each_xmm!("movaps xmm\\n, [rip + {guest} + 16 * \\n]"),
    each_register!("mov \\name, [rip + {guest} + .Lslot]"),
    "mov rsp, [rip + {guest} + {stack}]",
    "jmp qword ptr [rip + {guest} + {next}]",

    "syscall_entry:",
    "mov [rip + {guest} + {next}], rcx",
    "mov qword ptr [rip + {guest} + {event}], {patched}",

    "leave_guest:",
    "mov [rip + {guest} + {stack}], rsp",
    "mov rsp, [rip + {host_stack}]",
    "pushfq",
    "pop qword ptr [rip + {guest} + {flags}]",
    "cld",
    each_xmm!("movaps [rip + {guest} + 16 * \\n], xmm\\n"),
    each_register!("mov [rip + {guest} + .Lslot], \\name"),
    ".irp name, r15,r14,r13,r12,rbp,rbx\n pop \\name\n .endr",
    "ret",
    guest = sym GUEST,
    host_stack = sym HOST_STACK,
    general = const offset_of!(Context, general),
    flags = const offset_of!(Context, flags),
    stack = const offset_of!(Context, stack),
    next = const offset_of!(Context, next_instruction),
    event = const offset_of!(Context, event),
    patched = const Event::PatchedSyscall as usize,
);

/// The x87, SSE control, AVX and AVX-512 state. The host never changes it, so it needs saving
/// only at the snapshot.
#[repr(C, align(64))]
pub struct FloatState([u8; 4096]);

impl FloatState {
    const COMPONENTS: u32 = 0b1110_0111;

    pub fn save() -> Self {
        let mut state = Self([0; 4096]);
        // SAFETY: the area is aligned, and these components end at byte 2688.
        unsafe { asm!("xsave64 [{}]", in(reg) &mut state, in("eax") Self::COMPONENTS, in("edx") 0) };
        state
    }

    pub fn restore(&self) {
        // SAFETY: `xsave64` wrote the area, and the host does no floating-point arithmetic.
        unsafe {
            asm!("xrstor64 [{}]", in(reg) self, in("eax") Self::COMPONENTS, in("edx") 0, clobber_abi("C"));
        }
    }
}

/// The rounding modes, which are all of that state that a thread keeps across a call.
#[derive(Clone, Copy, Default)]
pub struct FloatControl {
    sse: u32,
    x87: u16,
}

impl FloatControl {
    pub fn save() -> Self {
        let mut control = Self::default();
        // SAFETY: each field has the size of its register.
        unsafe { asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &raw mut control.sse, in(reg) &raw mut control.x87) };
        control
    }

    pub fn restore(&self) {
        // SAFETY: `save` wrote both, and the host does no floating-point arithmetic.
        unsafe { asm!("ldmxcsr [{}]", "fldcw [{}]", in(reg) &self.sse, in(reg) &self.x87) };
    }
}

pub fn set_thread_pointer(pointer: usize) -> Answer {
    // SAFETY: the host has no thread-local data.
    unsafe { sys::call(nr::ARCH_PRCTL, [sys::ARCH_SET_FS, pointer]) }
}

const CRASH_SIGNALS: [usize; 5] = [sys::SIGILL, sys::SIGTRAP, sys::SIGBUS, sys::SIGFPE, sys::SIGSEGV];

/// The start of `siginfo_t`.
#[repr(C)]
struct SignalInfo {
    _signal: [i32; 2],
    code: i32,
    address: usize,
    _syscall: i32,
    architecture: u32,
}

/// The start of `ucontext_t`.
#[repr(C)]
struct SignalFrame {
    _before: [usize; 21],
    next_instruction: usize,
}

fn host_image() -> sys::Span {
    unsafe extern "C" {
        static __ehdr_start: u8;
        static _end: u8;
    }
    &raw const __ehdr_start as usize..&raw const _end as usize
}

extern "C" fn on_signal(signal: i32, info: &SignalInfo, frame: &mut SignalFrame) {
    if host_image().contains(&frame.next_instruction) {
        // The guest passed a bad address. Calls without a reply are run cold.
        sys::exit(1);
    }
    let event = match (signal as usize, info.code as usize) {
        (sys::SIGSYS, sys::SYS_USER_DISPATCH) if info.architecture as usize == sys::AUDIT_ARCH_X86_64 => {
            Event::TrappedSyscall
        }
        _ if arguments::is_hidden(info.address) => Event::TouchedArguments,
        _ => Event::Crashed,
    };
    // SAFETY: the guest was running, so the host is waiting in `enter_guest` and holds no reference.
    unsafe {
        GUEST.event = event;
        GUEST.fault_address = info.address;
        GUEST.next_instruction = frame.next_instruction;
    }
    frame.next_instruction = leave_guest as *const () as usize;
}

#[unsafe(naked)]
unsafe extern "C" fn return_from_signal() {
    naked_asm!("mov eax, {}", "syscall", const nr::RT_SIGRETURN)
}

/// Catches crashes, and every system call made outside the host's own code.
pub fn install_traps() -> Result<()> {
    const STACK_SIZE: usize = 64 << 10;
    const FLAGS: usize = sys::SA_SIGINFO | sys::SA_ONSTACK | sys::SA_RESTORER;
    let stack = alloc::vec![0u8; STACK_SIZE].leak();
    let stack = [stack.as_mut_ptr() as usize, 0, STACK_SIZE];
    let action = [on_signal as *const () as usize, FLAGS, return_from_signal as *const () as usize, 0];
    let host = host_image();
    let on_stack = stack.as_ptr() as usize;
    if !layout::is_for_host(&host) || !layout::is_for_host(&(on_stack..on_stack + 1)) {
        return Err(Stop::Unsupported("needs addresses that the kernel gave to its host"));
    }
    // SAFETY: both arrays have the kernel's layout, and the signal stack is never freed.
    unsafe {
        sys::call(nr::SIGALTSTACK, [stack.as_ptr() as usize])?;
        for signal in CRASH_SIGNALS.into_iter().chain([sys::SIGSYS]) {
            sys::call(nr::RT_SIGACTION, [signal, action.as_ptr() as usize, 0, 8])?;
        }
        sys::call(nr::PRCTL, [sys::PR_SET_SYSCALL_USER_DISPATCH, sys::PR_SYS_DISPATCH_ON, host.start, host.len()])
            .map_err(|_| Stop::Unsupported("needs Syscall User Dispatch (Linux 5.11)"))?;
    }
    Ok(())
}
