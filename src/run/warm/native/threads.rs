//! The guest's threads. They take turns on the host's only one, and each runs until it waits or
//! wakes another.

use alloc::vec::Vec;

use crate::cpu::{self, Context, FloatControl};
use crate::host::Host;
use crate::sys::{self, Answer, nr};
use crate::{Kind, Result, Stop, guest};

/// The microseconds for which all of a call's threads may sleep at once.
const LONGEST_SLEEP: u64 = 5000;
/// The CPU microseconds that a program may use while its other thread is ready. Any longer, and
/// the two might race in a cold run.
const LONGEST_OVERLAP: u64 = 250;

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    Futex(usize),
    Events,
    Time,
    /// It has ended.
    Forever,
}

#[derive(Clone, Copy, Default)]
struct Thread {
    /// Zero for the first.
    number: usize,
    pointer: usize,
    /// Is zeroed and woken when the thread ends.
    id_address: usize,
    wait: Option<Wait>,
    /// On the monotonic clock, in microseconds.
    deadline: Option<u64>,
}

#[derive(Clone, Copy)]
struct Paused {
    thread: Thread,
    context: Context,
    floats: FloatControl,
}

#[derive(Clone, Default)]
pub struct Threads {
    /// The host's own, from which the others are counted.
    first_id: usize,
    current: Thread,
    /// In the order of their turns.
    others: Vec<Paused>,
    started: usize,
    /// Whether the current thread's turn ends with its system call.
    pub yields: bool,
    slept: u64,
    /// The CPU time at which a program's second thread became ready.
    overlap_began: Option<u64>,
}

impl Threads {
    pub fn new() -> Self {
        Self { first_id: sys::thread_id(), ..Self::default() }
    }

    pub fn rewind(&mut self, saved: &Self) -> Result<()> {
        self.set_pointer(saved.current.pointer)?;
        let mut others = core::mem::take(&mut self.others);
        others.clone_from(&saved.others);
        *self = Self { others, ..*saved };
        Ok(())
    }

    pub fn set_pointer(&mut self, pointer: usize) -> Result<()> {
        if pointer != self.current.pointer {
            cpu::set_thread_pointer(pointer)?;
            self.current.pointer = pointer;
        }
        Ok(())
    }

    pub fn id(&self) -> usize {
        self.first_id + self.current.number
    }

    pub fn wait(&mut self, wait: Wait, micros: Option<u64>) {
        self.current.wait = Some(wait);
        self.current.deadline = micros.map(|micros| sys::micros(sys::CLOCK_MONOTONIC).saturating_add(micros));
        self.yields = true;
    }

    /// Returns how many it woke. They run next, as they would at once on another core.
    pub fn wake(&mut self, wait: Wait, most: usize) -> usize {
        let mut count = 0;
        for index in 0..self.others.len() {
            let thread = &mut self.others[index].thread;
            if count < most && thread.wait == Some(wait) {
                (thread.wait, thread.deadline) = (None, None);
                self.others.swap(count, index);
                count += 1;
            }
        }
        self.yields |= count > 0;
        count
    }

    pub fn futex(&mut self, [address, operation, value, timeout, ..]: [usize; 6]) -> Result<Answer> {
        let value = value as u32;
        let clock = if operation & sys::FUTEX_CLOCK_REALTIME == 0 { sys::CLOCK_MONOTONIC } else { sys::CLOCK_REALTIME };
        let micros = match operation & sys::FUTEX_CMD_MASK {
            sys::FUTEX_WAKE | sys::FUTEX_WAKE_BITSET => return Ok(Ok(self.wake(Wait::Futex(address), value as usize))),
            sys::FUTEX_WAIT => time_left(timeout, None)?,
            sys::FUTEX_WAIT_BITSET => time_left(timeout, Some(clock))?,
            _ => return Err(Stop::UnknownSyscall(nr::FUTEX)),
        };
        let mut held = [0; 4];
        guest::read(address, &mut held)?;
        if u32::from_ne_bytes(held) != value {
            return Ok(Err(sys::EAGAIN));
        }
        self.wait(Wait::Futex(address), micros);
        Ok(Ok(0))
    }

    /// `until` is the clock of an absolute time.
    pub fn sleep(&mut self, time: usize, until: Option<usize>) -> Result<Answer> {
        self.wait(Wait::Time, time_left(time, until)?);
        Ok(Ok(0))
    }

    /// Returns false for the last thread, whose end is the program's.
    pub fn end(&mut self) -> Result<bool> {
        if self.others.is_empty() {
            return Ok(false);
        }
        if self.current.id_address != 0 {
            guest::store(self.current.id_address, &0u32)?;
            self.wake(Wait::Futex(self.current.id_address), 1);
        }
        self.wait(Wait::Forever, None);
        Ok(true)
    }

    pub fn set_id_address(&mut self, address: usize) {
        self.current.id_address = address;
    }

    /// Fails if the turn that ends here could have raced with another thread.
    pub fn end_overlap(&mut self) -> Result<()> {
        match self.overlap_began.take() {
            Some(began) if sys::usage().cpu_micros - began > LONGEST_OVERLAP => Err(Stop::Failed),
            _ => Ok(()),
        }
    }

    /// The place of the next thread to run. With none ready, it sleeps until the first deadline.
    fn next(&mut self) -> Result<usize> {
        if let Some(ready) = self.others.iter().position(|paused| paused.thread.wait.is_none()) {
            return Ok(ready);
        }
        let deadlines = self.others.iter().zip(0..).filter_map(|(paused, at)| Some((paused.thread.deadline?, at)));
        let (deadline, first) = deadlines.min().ok_or(Stop::Failed)?;
        let micros = deadline.saturating_sub(sys::micros(sys::CLOCK_MONOTONIC));
        self.slept = self.slept.saturating_add(micros);
        if self.slept > LONGEST_SLEEP {
            return Err(Stop::Unsupported("sleeps"));
        }
        sys::sleep(micros);
        let Paused { thread, context, .. } = &mut self.others[first];
        context.answer(if matches!(thread.wait, Some(Wait::Futex(_))) { Err(sys::ETIMEDOUT) } else { Ok(0) });
        (thread.wait, thread.deadline) = (None, None);
        Ok(first)
    }
}

/// The microseconds in a `timespec`, or until it on a clock. A null pointer is no time at all.
fn time_left(address: usize, until: Option<usize>) -> Result<Option<u64>> {
    if address == 0 {
        return Ok(None);
    }
    let [seconds, nanos] = guest::load(address)?.map(|word| word as u64);
    let micros = seconds.saturating_mul(1_000_000).saturating_add(nanos.div_ceil(1000));
    Ok(Some(micros.saturating_sub(until.map_or(0, sys::micros))))
}

impl Host {
    /// Takes the arguments of `clone`.
    pub fn start_thread(&mut self, [flags, stack, parent_id, child_id, pointer, _]: [usize; 6]) -> Result<Answer> {
        if flags & sys::CLONE_THREAD == 0 {
            return Err(Stop::Unsupported("starts a process"));
        }
        if self.kind == Kind::Program {
            self.observe()?;
            if !self.threads.others.is_empty() {
                return Err(Stop::Unsupported("runs threads side by side"));
            }
        }
        let threads = &mut self.threads;
        threads.started += 1;
        let id = threads.first_id + threads.started;
        if flags & sys::CLONE_PARENT_SETTID != 0 {
            guest::store(parent_id, &(id as u32))?;
        }
        let thread = Thread {
            number: threads.started,
            pointer: if flags & sys::CLONE_SETTLS != 0 { pointer } else { threads.current.pointer },
            id_address: if flags & sys::CLONE_CHILD_CLEARTID != 0 { child_id } else { 0 },
            ..Thread::default()
        };
        threads.others.push(Paused { thread, context: self.context.on_stack(stack), floats: FloatControl::save() });
        self.note_overlap();
        Ok(Ok(id))
    }

    /// Ends the current thread's turn, and makes the context that of the next.
    pub fn switch_threads(&mut self) -> Result<()> {
        let threads = &mut self.threads;
        threads.end_overlap()?;
        threads.yields = false;
        if threads.current.wait != Some(Wait::Forever) {
            threads.others.push(Paused {
                thread: threads.current,
                context: self.context,
                floats: FloatControl::save(),
            });
        }
        let next = threads.next()?;
        let next = threads.others.remove(next);
        threads.set_pointer(next.thread.pointer)?;
        (threads.current, self.context) = (next.thread, next.context);
        next.floats.restore();
        self.note_overlap();
        Ok(())
    }

    fn note_overlap(&mut self) {
        if self.kind == Kind::Program && self.threads.others.iter().any(|paused| paused.thread.wait.is_none()) {
            self.threads.overlap_began = Some(sys::usage().cpu_micros);
        }
    }
}
