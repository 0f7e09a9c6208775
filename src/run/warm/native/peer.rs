//! The other side of a dialogue, whose host is at the far end of this one's stdin and stdout.
//!
//! Each write goes as a u32 length and the data, and a length of zero ends a call's writes. Both
//! hosts read up to that, so that they begin the next call in step.

use alloc::vec::Vec;
use core::ops::Range;

use crate::protocol::send_to;
use crate::sys::{self, PAGE};
use crate::{Result, Stop, guest};

pub struct Peer {
    /// Until it is set, reads find nothing and writes go nowhere.
    pub is_linked: bool,
    inbox: [u8; PAGE],
    unread: Range<usize>,
    left_in_message: usize,
    has_ended: bool,
    outbox: Vec<u8>,
}

impl Peer {
    pub fn new() -> Self {
        Self { is_linked: false, inbox: [0; _], unread: 0..0, left_in_message: 0, has_ended: false, outbox: Vec::new() }
    }

    pub fn write(&mut self, address: usize, length: usize) -> Result<()> {
        if self.has_ended {
            // It may go on for ever, where a cold run would have stopped it.
            return Err(Stop::Failed);
        }
        if self.is_linked && length > 0 {
            self.outbox.clear();
            self.outbox.extend((length as u32).to_le_bytes());
            guest::append(address, length, &mut self.outbox)?;
            send_to(1, &self.outbox);
        }
        Ok(())
    }

    /// Waits for one write of the other side's, and gives as much of it as fits.
    pub fn read(&mut self, address: usize, length: usize) -> Result<usize> {
        let count = if self.is_linked && length > 0 { self.next_length().min(length) } else { 0 };
        let mut done = 0;
        while done < count {
            let bytes = self.take(count - done);
            guest::store(address + done, bytes)?;
            done += bytes.len();
        }
        self.left_in_message -= count;
        Ok(count)
    }

    pub fn end_call(&mut self) {
        send_to(1, &[0; 4]);
        while let left @ 1.. = self.next_length() {
            self.left_in_message -= self.take(left).len();
        }
        self.has_ended = false;
    }

    /// Of what is left of the current message, or of the next. Zero once the other side has ended.
    fn next_length(&mut self) -> usize {
        if self.left_in_message == 0 && !self.has_ended {
            self.left_in_message = u32::from_le_bytes(core::array::from_fn(|_| self.take(1)[0])) as usize;
            self.has_ended = self.left_in_message == 0;
        }
        self.left_in_message
    }

    /// At least one byte. It ends this host if the other has gone.
    fn take(&mut self, most: usize) -> &[u8] {
        if self.unread.is_empty() {
            self.unread =
                0..sys::read(0, &mut self.inbox).ok().filter(|&count| count > 0).unwrap_or_else(|| sys::exit(0));
        }
        let start = self.unread.start;
        self.unread.start += most.min(self.unread.len());
        &self.inbox[start..self.unread.start]
    }
}
