//! The descriptors by which a runtime's threads wake each other: counters, pipes and epoll sets.

use crate::files::{Target, Watch};
use crate::host::Host;
use crate::io::ODD_FILE_USE;
use crate::sys::{self, Answer, PAGE, nr};
use crate::threads::Wait;
use crate::{Result, Stop, guest};

/// A `struct epoll_event` is packed: four bytes of events, and eight of data.
const EVENT_SIZE: usize = 12;

impl Host {
    pub fn make_counter(&mut self, count: usize, flags: usize) -> Result<Answer> {
        if flags & sys::EFD_SEMAPHORE != 0 {
            return Err(ODD_FILE_USE);
        }
        let fd = self.files.add(Target::Counter)?;
        let file = self.files.get(fd)?;
        (file.offset, file.is_nonblocking) = (count as u32 as usize, flags & sys::O_NONBLOCK != 0);
        Ok(Ok(fd))
    }

    /// Both ends are one open file.
    pub fn make_pipe(&mut self, address: usize, flags: usize) -> Result<Answer> {
        guest::check(address, 8)?;
        let reader = self.files.add(Target::Pipe { first_byte: 0 })?;
        self.files.get(reader)?.is_nonblocking = flags & sys::O_NONBLOCK != 0;
        let writer = self.files.duplicate(reader, None)??;
        guest::store(address, &[reader as u32, writer as u32])?;
        Ok(Ok(0))
    }

    /// A counter's offset is its count, and a pipe's is the number of bytes in it.
    pub fn use_wakeup(&mut self, number: usize, [fd, address, length, ..]: [usize; 6]) -> Result<Answer> {
        let file = self.files.get(fd)?;
        let moved = match (number, &mut file.target) {
            (nr::READ, _) if file.offset == 0 && file.is_nonblocking => return Ok(Err(sys::EAGAIN)),
            (nr::READ, Target::Counter) if file.offset > 0 && length >= 8 => {
                guest::store(address, &core::mem::take(&mut file.offset))?;
                8
            }
            (nr::READ, Target::Pipe { first_byte }) if file.offset == 1 && length >= 1 => {
                guest::store(address, first_byte)?;
                core::mem::take(&mut file.offset)
            }
            (nr::WRITE, Target::Counter) if length >= 8 => {
                file.offset = file.offset.saturating_add(guest::load::<1>(address)?[0]);
                8
            }
            // The sanitizers write more than a byte, but only to learn whether it can be read.
            (nr::WRITE, Target::Pipe { first_byte }) if file.offset == 0 && (1..=PAGE).contains(&length) => {
                let mut bytes = [0; PAGE];
                guest::read(address, &mut bytes[..length])?;
                (*first_byte, file.offset) = (bytes[0], length);
                length
            }
            _ => return Err(ODD_FILE_USE),
        };
        if number == nr::WRITE {
            self.threads.wake(Wait::Events, usize::MAX);
        }
        Ok(Ok(moved))
    }

    /// Takes the arguments of `epoll_ctl`.
    pub fn watch(&mut self, [set, operation, fd, event, ..]: [usize; 6]) -> Result<Answer> {
        let set = self.files.entry(set)?;
        let Ok(file) = self.files.get(fd) else { return Ok(Err(sys::EBADF)) };
        match (operation, file.target, file.watch) {
            (_, Target::Input(_) | Target::Real(_), _) => return Ok(Err(sys::EPERM)),
            (sys::EPOLL_CTL_DEL, _, None) => return Ok(Err(sys::ENOENT)),
            (sys::EPOLL_CTL_DEL, _, Some(watch)) if watch.set == set => file.watch = None,
            (sys::EPOLL_CTL_ADD, Target::Counter | Target::Pipe { .. }, None) => {
                let [[events], [data]] = [guest::load(event)?, guest::load(event + 4)?];
                if events as u32 as usize != sys::EPOLLIN {
                    return Err(ODD_FILE_USE);
                }
                file.watch = Some(Watch { set, data });
            }
            _ => return Err(Stop::Unsupported("waits for a stream in an event loop")),
        }
        Ok(Ok(0))
    }

    /// Takes the arguments of `epoll_wait`. A thread that is woken is told to ask again.
    pub fn wait_for_events(&mut self, [set, address, most, millis, ..]: [usize; 6]) -> Result<Answer> {
        let mut count = 0;
        for data in self.files.ready_in(self.files.entry(set)?).take(most) {
            guest::store(address + count * EVENT_SIZE, &(sys::EPOLLIN as u32))?;
            guest::store(address + count * EVENT_SIZE + 4, &data)?;
            count += 1;
        }
        if count > 0 || millis as i32 == 0 {
            return Ok(Ok(count));
        }
        self.threads.wait(Wait::Events, u64::try_from(millis as i32).ok().map(|millis| millis * 1000));
        Ok(Err(sys::EINTR))
    }
}
