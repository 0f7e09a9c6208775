//! The guest's file descriptors. Inputs look like regular files, stdout and stderr like pipes.

use crate::protocol::Input;
use crate::sys::{self, Answer, Errno};
use crate::{Result, Stop};

const MAX_OPEN: usize = 16;
const TOO_MANY: Stop = Stop::Unsupported("opens many files");

#[derive(Clone, Copy)]
pub enum Target {
    Input(Input),
    /// What is written is the call's output if `kept`, and is dropped otherwise.
    Output {
        kept: bool,
        pipe: bool,
    },
    /// A real descriptor, which only the dynamic loader gets.
    Library(usize),
}

#[derive(Clone, Copy)]
pub struct OpenFile {
    pub target: Target,
    pub offset: usize,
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
    pub fn new(keep_stdout: bool) -> Self {
        let stdin = OpenFile { target: Target::Input(Input::Stdin), offset: 0 };
        let mut files = Self {
            descriptors: core::array::from_fn(|fd| (fd < 3).then_some(fd as u8)),
            open: [stdin; MAX_OPEN],
            bytes_written: 0,
            opened_output_file: false,
            uses: 0,
        };
        files.open[1].target = Target::Output { kept: keep_stdout, pipe: true };
        files.open[2].target = Target::Output { kept: false, pipe: true };
        files
    }

    fn entry(&self, fd: usize) -> core::result::Result<u8, Errno> {
        let slot = self.descriptors.get(fd as u32 as usize);
        slot.copied().flatten().ok_or(sys::EBADF)
    }

    pub fn get(&mut self, fd: usize) -> core::result::Result<&mut OpenFile, Errno> {
        Ok(&mut self.open[usize::from(self.entry(fd)?)])
    }

    fn lowest_free(&self) -> Result<usize> {
        self.descriptors.iter().position(Option::is_none).ok_or(TOO_MANY)
    }

    pub fn add(&mut self, target: Target) -> Result<usize> {
        let fd = self.lowest_free()?;
        let unused = (0..MAX_OPEN as u8).find(|&entry| !self.descriptors.contains(&Some(entry)));
        let entry = unused.ok_or(TOO_MANY)?;
        self.open[usize::from(entry)] = OpenFile { target, offset: 0 };
        self.descriptors[fd] = Some(entry);
        Ok(fd)
    }

    pub fn duplicate(&mut self, fd: usize, onto: Option<usize>) -> Result<Answer> {
        let Ok(entry) = self.entry(fd) else {
            return Ok(Err(sys::EBADF));
        };
        let onto = onto.map_or_else(|| self.lowest_free(), |fd| Ok(fd as u32 as usize))?;
        *self.descriptors.get_mut(onto).ok_or(TOO_MANY)? = Some(entry);
        Ok(Ok(onto))
    }

    pub fn close(&mut self, fd: usize) -> Answer {
        if let Target::Library(real) = self.get(fd)?.target {
            sys::close(real);
        }
        self.descriptors[fd as u32 as usize] = None;
        Ok(0)
    }
}
