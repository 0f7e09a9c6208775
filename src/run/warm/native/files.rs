//! The guest's file descriptors. Inputs look like regular files, stdout and stderr like pipes.

use crate::protocol::Input;
use crate::sys::{self, Answer, Errno};
use crate::{Result, Stop};

const MAX_OPEN: usize = 32;
const TOO_MANY: Stop = Stop::Unsupported("opens many files");

#[derive(Clone, Copy)]
pub enum Target {
    Input(Input),
    /// What is written is the call's output if `kept`, and is dropped otherwise.
    Output {
        kept: bool,
        pipe: bool,
    },
    /// A file or folder that is the same for every call, by the host's own descriptor.
    Real(usize),
    FromPeer,
    ToPeer,
    Counter,
    Pipe {
        first_byte: u8,
    },
    EventSet,
}

/// A file's place in an epoll set.
#[derive(Clone, Copy)]
pub struct Watch {
    pub set: u8,
    pub data: usize,
}

#[derive(Clone, Copy)]
pub struct OpenFile {
    pub target: Target,
    pub offset: usize,
    pub is_nonblocking: bool,
    pub watch: Option<Watch>,
}

impl OpenFile {
    fn new(target: Target) -> Self {
        Self { target, offset: 0, is_nonblocking: false, watch: None }
    }
}

#[derive(Clone, Copy)]
pub struct Files {
    /// Indices into `open`. Duplicates share an entry, and so an offset.
    descriptors: [Option<u8>; MAX_OPEN],
    open: [OpenFile; MAX_OPEN],
    /// Every byte written counts against the output limit, kept or not.
    pub bytes_written: usize,
    pub opened_output_file: bool,
    /// The system calls on descriptors so far.
    pub uses: u64,
}

impl Files {
    pub fn new(stdin: Target, stdout: Target) -> Self {
        let stderr = Target::Output { kept: false, pipe: true };
        Self {
            descriptors: core::array::from_fn(|fd| (fd < 3).then_some(fd as u8)),
            open: core::array::from_fn(|fd| OpenFile::new([stdin, stdout, stderr][fd.min(2)])),
            bytes_written: 0,
            opened_output_file: false,
            uses: 0,
        }
    }

    /// Names the open file that a descriptor leads to.
    pub fn entry(&self, fd: usize) -> core::result::Result<u8, Errno> {
        let slot = self.descriptors.get(fd as u32 as usize);
        slot.copied().flatten().ok_or(sys::EBADF)
    }

    pub fn get(&mut self, fd: usize) -> core::result::Result<&mut OpenFile, Errno> {
        Ok(&mut self.open[usize::from(self.entry(fd)?)])
    }

    pub fn lowest_free(&self) -> Result<usize> {
        self.descriptors.iter().position(Option::is_none).ok_or(TOO_MANY)
    }

    pub fn add(&mut self, target: Target) -> Result<usize> {
        let fd = self.lowest_free()?;
        let unused = (0..MAX_OPEN as u8).find(|&entry| !self.descriptors.contains(&Some(entry)));
        let entry = unused.ok_or(TOO_MANY)?;
        self.open[usize::from(entry)] = OpenFile::new(target);
        self.descriptors[fd] = Some(entry);
        Ok(fd)
    }

    pub fn duplicate(&mut self, fd: usize, onto: Option<usize>) -> Result<Answer> {
        let Ok(entry) = self.entry(fd) else {
            return Ok(Err(sys::EBADF));
        };
        let onto = onto.map_or_else(|| self.lowest_free(), |fd| Ok(fd as u32 as usize))?;
        let replaced = self.descriptors.get_mut(onto).ok_or(TOO_MANY)?.replace(entry);
        if let Some(replaced) = replaced {
            self.release(replaced);
        }
        Ok(Ok(onto))
    }

    pub fn close(&mut self, fd: usize) -> Answer {
        let entry = self.entry(fd)?;
        self.descriptors[fd as u32 as usize] = None;
        self.release(entry);
        Ok(0)
    }

    /// Closes an open file that has lost its last descriptor.
    fn release(&mut self, entry: u8) {
        if self.descriptors.contains(&Some(entry)) {
            return;
        }
        let file = &mut self.open[usize::from(entry)];
        if let Target::Real(real) = core::mem::replace(file, OpenFile::new(Target::Input(Input::Nothing))).target {
            sys::close(real);
        }
        for file in &mut self.open {
            file.watch.take_if(|watch| watch.set == entry);
        }
    }

    /// The kernel keeps the offset of each, so none can be part of a snapshot.
    pub fn real_descriptors(&self) -> impl Iterator<Item = usize> {
        self.open.iter().filter_map(|file| if let Target::Real(real) = file.target { Some(real) } else { None })
    }

    /// The data of each file in an epoll set that has something to read.
    pub fn ready_in(&self, set: u8) -> impl Iterator<Item = usize> {
        let watches = self.open.iter().filter(|file| file.offset > 0).filter_map(|file| file.watch);
        watches.filter(move |watch| watch.set == set).map(|watch| watch.data)
    }
}
