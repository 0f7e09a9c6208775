//! The pipes to the harness. `docs/internals/warm.md` has the layout of a batch and of a reply.

use alloc::vec::Vec;
use core::ops::Range;

use crate::sys::{self, nr};

const REQUESTS: usize = 3;
const REPLIES: usize = 4;
const REPLY_BUFFER: usize = 32 << 10;

/// The batch at hand, and the current call in it.
#[derive(Default)]
pub struct Requests {
    batch: Vec<u8>,
    position: usize,
    calls_left: usize,
    arguments: Vec<Range<usize>>,
    /// Each followed by a NUL.
    joined_arguments: Vec<u8>,
    file_names: Vec<Range<usize>>,
    /// The content of each file, then stdin.
    contents: Vec<Range<usize>>,
}

/// Which of a call's inputs is meant.
#[derive(Clone, Copy)]
pub enum Input {
    Stdin,
    File(u32),
    Arguments,
    /// `/dev/null`.
    Nothing,
}

impl Requests {
    pub fn batch_is_done(&self) -> bool {
        self.calls_left == 0
    }

    /// Moves to the next call, and ends the process when there is none.
    pub fn advance(&mut self) {
        while self.batch_is_done() {
            self.receive(8);
            self.calls_left = self.number();
            let length = self.number();
            self.receive(length);
        }
        self.calls_left -= 1;
        self.arguments.clear();
        self.file_names.clear();
        self.contents.clear();
        for _ in 0..self.number() {
            let argument = self.field();
            self.arguments.push(argument);
        }
        for _ in 0..self.number() {
            let (name, content) = (self.field(), self.field());
            self.file_names.push(name);
            self.contents.push(content);
        }
        let stdin = self.field();
        self.contents.push(stdin);
    }

    pub fn arguments(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.arguments.iter().map(|field| &self.batch[field.clone()])
    }

    /// Makes the content of [`Input::Arguments`].
    pub fn join_arguments(&mut self) {
        self.joined_arguments.clear();
        for field in &self.arguments {
            self.joined_arguments.extend(self.batch[field.clone()].iter().chain(&[0]));
        }
    }

    pub fn find_file(&self, name: &[u8]) -> Option<Input> {
        let mut names = self.file_names.iter();
        let index = names.position(|field| self.batch[field.clone()] == *name)?;
        Some(Input::File(index as u32))
    }

    pub fn content(&self, input: Input) -> &[u8] {
        let index = match input {
            Input::Stdin => self.file_names.len(),
            Input::File(index) => index as usize,
            Input::Arguments => return &self.joined_arguments,
            Input::Nothing => return &[],
        };
        &self.batch[self.contents[index].clone()]
    }

    fn receive(&mut self, length: usize) {
        self.position = 0;
        self.batch.clear();
        self.batch.reserve_exact(length);
        let start = self.batch.as_mut_ptr() as usize;
        // SAFETY: the room is reserved, and `transfer` returns only once it is filled.
        unsafe {
            transfer(nr::READ, REQUESTS, start..start + length);
            self.batch.set_len(length);
        }
    }

    fn number(&mut self) -> usize {
        let bytes = self.batch[self.position..].first_chunk();
        self.position += 4;
        u32::from_le_bytes(*bytes.expect("a whole batch")) as usize
    }

    fn field(&mut self) -> Range<usize> {
        let length = self.number();
        self.position += length;
        self.position - length..self.position
    }
}

#[derive(Clone, Copy, Default)]
pub enum Ending {
    Exited = 0,
    /// The payload says why the program cannot be run warm, and the host exits.
    #[default]
    Unsupported = 1,
    /// This call has to be run cold.
    Failed = 2,
}

#[derive(Default)]
pub struct Reply<'a> {
    pub ending: Ending,
    pub exit_code: u8,
    pub cpu_micros: u64,
    pub startup_micros: u64,
    pub peak_kib: u64,
    pub payload: &'a [u8],
}

#[derive(Default)]
pub struct Replies(Vec<u8>);

impl Replies {
    pub fn push(&mut self, reply: &Reply) {
        let length = u32::try_from(reply.payload.len()).expect("an output under 4 GiB");
        self.0.extend((reply.ending as u32).to_le_bytes());
        self.0.extend(i32::from(reply.exit_code).to_le_bytes());
        for micros in [reply.cpu_micros, reply.startup_micros] {
            self.0.extend(u32::try_from(micros).unwrap_or(u32::MAX).to_le_bytes());
        }
        self.0.extend(reply.peak_kib.to_le_bytes());
        self.0.extend(length.to_le_bytes());
        if self.0.len() + reply.payload.len() < REPLY_BUFFER {
            self.0.extend_from_slice(reply.payload);
        } else {
            self.flush();
            send_to(REPLIES, reply.payload);
        }
    }

    pub fn flush(&mut self) {
        send_to(REPLIES, &self.0);
        self.0.clear();
    }
}

/// Tells the harness that the program cannot be run warm.
pub fn refuse(reason: &str) -> ! {
    let mut replies = Replies::default();
    replies.push(&Reply { ending: Ending::Unsupported, payload: reason.as_bytes(), ..Reply::default() });
    replies.flush();
    sys::exit(0)
}

pub fn send_to(fd: usize, data: &[u8]) {
    let start = data.as_ptr() as usize;
    // SAFETY: the kernel only reads the slice.
    unsafe { transfer(nr::WRITE, fd, start..start + data.len()) }
}

/// Reads or writes all of `span`, or ends the process because the harness has gone.
///
/// # Safety
/// For a read, the caller must own `span`.
unsafe fn transfer(direction: usize, fd: usize, mut span: sys::Span) {
    while !span.is_empty() {
        // SAFETY: the caller vouches for the span.
        match unsafe { sys::call(direction, [fd, span.start, span.len()]) } {
            Ok(0) | Err(_) => sys::exit(0),
            Ok(count) => span.start += count,
        }
    }
}
