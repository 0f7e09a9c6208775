//! A terminal that belongs to one run, and leads only to this process.

use std::fs::File;
use std::io;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, OutputModes};

use super::Channel;

/// Ctrl-D. At the start of a line, it makes one read see the end of the input.
pub const END_OF_INPUT: u8 = 4;

/// The program's stdin and its stdout.
pub fn open() -> io::Result<(Channel, Channel)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = File::from(pty::openpt(flags)?);
    pty::unlockpt(&ours)?;
    let theirs = File::from(pty::ioctl_tiocgptpeer(&ours, flags)?);
    // The user's terminal has echoed and edited each line already.
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.input_modes = InputModes::empty();
    modes.output_modes = OutputModes::empty();
    modes.local_modes = LocalModes::ICANON;
    termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
    Ok((Channel { reader: theirs.try_clone()?, writer: ours.try_clone()? }, Channel { reader: ours, writer: theirs }))
}
