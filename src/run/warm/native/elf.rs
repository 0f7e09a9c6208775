//! Does the work of `execve`: maps the program and its interpreter, and builds the first stack.

use alloc::vec::Vec;
use core::ffi::CStr;

use crate::cpu::Context;
use crate::layout::Layout;
use crate::memory::Memory;
use crate::runtime::Startup;
use crate::sys::{self, Span, nr, page_down, page_up};
use crate::{Kind, Result, Stop, arguments, guest, layout};

const NOT_ELF: Stop = Stop::Unsupported("is not an x86-64 ELF program");

/// Given to the dynamic loader as the program's entry. Nothing is mapped there, so the host
/// hears when the loader is done.
pub const END_OF_LOADING: usize = layout::ARGUMENTS - 1;
const MAX_STACK: usize = 4 << 30;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Header {
    identity: [u8; 16],
    kind: u16,
    machine: u16,
    _version: u32,
    entry: usize,
    segments_offset: usize,
    _unused: [u16; 8],
    segment_count: u16,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Segment {
    kind: u32,
    flags: u32,
    offset: usize,
    address: usize,
    _physical_address: usize,
    file_size: usize,
    memory_size: usize,
    _alignment: usize,
}

struct Image {
    span: Span,
    bias: usize,
    entry: usize,
    segments_address: usize,
    segment_count: usize,
    /// The address of the interpreter's path.
    interpreter: Option<usize>,
}

/// # Safety
/// Any bytes must be a valid value of the type.
unsafe trait Plain: Default {}
// SAFETY: it consists of integers.
unsafe impl Plain for Header {}
// SAFETY: it consists of integers.
unsafe impl Plain for Segment {}

pub struct Loaded {
    /// The guest's first registers.
    pub context: Context,
    pub is_static: bool,
    pub entry: usize,
}

fn read_at<T: Plain>(fd: usize, offset: usize) -> Result<T> {
    let mut value = T::default();
    // SAFETY: the kernel writes only `value`, for which any bytes are valid.
    let count = unsafe { sys::call(nr::PREAD64, [fd, &raw mut value as usize, size_of::<T>(), offset])? };
    if count == size_of::<T>() { Ok(value) } else { Err(NOT_ELF) }
}

fn map_segment(memory: &mut Memory, fd: usize, bias: usize, segment: &Segment) -> Result<()> {
    let flags = segment.flags as usize;
    // ELF orders the three permission bits the other way round.
    let protection = (flags >> 2 & 1) | (flags & 2) | (flags & 1) << 2;
    let start = bias + segment.address;
    let (file_end, end) = (start + segment.file_size, start + segment.memory_size);
    let fixed = sys::MAP_PRIVATE | sys::MAP_FIXED;
    let mut mapped = page_down(start);
    if segment.file_size > 0 {
        let offset = page_down(segment.offset);
        memory.map([mapped, file_end - mapped, protection, fixed, fd, offset])??;
        mapped = page_up(file_end);
        if end > file_end {
            guest::clear(&(file_end..mapped))?;
        }
    }
    if end > mapped {
        let flags = fixed | sys::MAP_ANONYMOUS;
        memory.map([mapped, end - mapped, protection, flags, usize::MAX, 0])??;
    }
    Ok(())
}

fn map_image(memory: &mut Memory, path: &CStr, base: Option<usize>) -> Result<Image> {
    let fd = sys::open_read_only(path, 0).map_err(|_| Stop::Unsupported("cannot be read"))?;
    let header: Header = read_at(fd, 0)?;
    if !header.identity.starts_with(b"\x7fELF\x02") || usize::from(header.machine) != sys::EM_X86_64 {
        return Err(NOT_ELF);
    }
    let segment_count = usize::from(header.segment_count);
    let segments: Vec<Segment> = (0..segment_count)
        .map(|index| read_at(fd, header.segments_offset + index * size_of::<Segment>()))
        .collect::<Result<_>>()?;
    let loaded = || segments.iter().filter(|segment| segment.kind as usize == sys::PT_LOAD);
    let low = page_down(loaded().map(|it| it.address).min().ok_or(NOT_ELF)?);
    let high = loaded().map(|it| it.address + it.memory_size).fold(low, usize::max);

    let start = match (usize::from(header.kind), base) {
        (sys::ET_EXEC, _) => low,
        (sys::ET_DYN, Some(base)) => base,
        (sys::ET_DYN, None) => memory.place(high - low)?,
        _ => return Err(NOT_ELF),
    };
    memory.reserve(start..start + page_up(high - low), sys::PROT_NONE)?;
    let bias = start - low;
    loaded().try_for_each(|segment| map_segment(memory, fd, bias, segment))?;
    sys::close(fd);

    let address_of = |offset: usize| {
        let holder = loaded().find(|it| (it.offset..it.offset + it.file_size).contains(&offset));
        holder.map(|it| bias + it.address + offset - it.offset).ok_or(NOT_ELF)
    };
    let interpreter = segments.iter().find(|segment| segment.kind as usize == sys::PT_INTERP);
    Ok(Image {
        span: start..bias + high,
        bias,
        entry: bias + header.entry,
        segments_address: address_of(header.segments_offset)?,
        segment_count,
        interpreter: interpreter.map(|it| address_of(it.offset)).transpose()?,
    })
}

/// As large as RLIMIT_STACK allows.
fn map_stack(memory: &mut Memory, top: usize) -> Result<()> {
    let mut limits = [0usize; 2];
    // SAFETY: `limits` has the size of `struct rlimit`.
    unsafe { sys::call(nr::PRLIMIT64, [0, sys::RLIMIT_STACK, 0, limits.as_mut_ptr() as usize])? };
    let size = page_down(limits[0].min(MAX_STACK));
    memory.reserve(top - size..top, sys::READ_WRITE)
}

/// The `command` is followed by `argument_count` arguments that vary.
pub fn load(
    memory: &mut Memory,
    (kind, command): (Kind, &[&CStr]),
    argument_count: usize,
    startup: &Startup,
    chosen: &Layout,
) -> Result<Loaded> {
    let program = map_image(memory, command[0], Some(chosen.base))?;
    memory.lay_out(&program.span, chosen)?;
    let loader = match program.interpreter {
        Some(path) => Some(map_image(memory, guest::path(path, &mut [0; _])?, None)?),
        None => None,
    };

    map_stack(memory, chosen.stack_top)?;
    let mut top = chosen.stack_top - size_of::<usize>();
    let mut push = |text: &CStr| -> Result<usize> {
        let bytes = text.to_bytes_with_nul();
        top -= bytes.len();
        guest::store(top, bytes)?;
        Ok(top)
    };
    let mut words = alloc::vec![command.len() + argument_count];
    // Adjacent and in order, as the kernel leaves them, since Node reuses their room.
    for word in command.iter().rev() {
        words.insert(1, push(word)?);
    }
    let name = words[1];
    words.extend(arguments::addresses(argument_count));
    words.push(0);
    for variable in &startup.environment {
        words.push(push(variable)?);
    }
    words.push(0);
    for &[key, inherited] in &startup.auxiliary {
        let value = match key {
            sys::AT_PHDR => program.segments_address,
            sys::AT_PHNUM => program.segment_count,
            sys::AT_BASE => loader.as_ref().map_or(0, |it| it.bias),
            sys::AT_ENTRY if loader.is_some() && kind != Kind::Interpreter => END_OF_LOADING,
            sys::AT_ENTRY => program.entry,
            sys::AT_EXECFN => name,
            // The vDSO would read clocks unseen.
            sys::AT_SYSINFO_EHDR => continue,
            // Go would take the same seed from it in every call.
            sys::AT_RANDOM if loader.is_none() && kind == Kind::Runtime => continue,
            _ => inherited,
        };
        words.extend([key, value]);
    }
    words.extend([0, 0]);

    let stack = (top - size_of_val(&words[..]) - chosen.stack_padding) & !15;
    guest::store(stack, &words[..])?;
    let first_instruction = loader.as_ref().unwrap_or(&program).entry;
    Ok(Loaded { context: Context::new(first_instruction, stack), is_static: loader.is_none(), entry: program.entry })
}
