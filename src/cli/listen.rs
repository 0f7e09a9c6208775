use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use crate::listen::{EXTENSION_PORTS, Inbox};
use crate::report;
use crate::util::files;

#[derive(clap::Args)]
pub struct ListenArgs {
    /// Where each contest gets a folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The port on 127.0.0.1 [default: the first free one of those that the extension sends to]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

impl ListenArgs {
    pub fn run(self) -> Result<Status> {
        let inbox = Inbox::open(if self.port.is_some() { self.port.as_slice() } else { &EXTENSION_PORTS })?;
        files::make_folder(&self.folder)?;
        inbox.serve(&self.folder, report::print_listen_event)?;
        Ok(Status::Interrupted)
    }
}
