//! A pipe with room for a burst of output.

use std::io::{self, PipeReader, PipeWriter};

pub(super) const PIPE_BYTES: usize = 1 << 20;

pub(super) struct Pipe {
    pub reader: PipeReader,
    pub writer: PipeWriter,
}

impl Pipe {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        // A smaller pipe only makes a writer wait sooner.
        let _ = rustix::pipe::fcntl_setpipe_size(&writer, PIPE_BYTES);
        Ok(Self { reader, writer })
    }
}
