use std::path::PathBuf;

use anyhow::{Result, ensure};
use include_dir::{Dir, File};

use super::Status;
use crate::model::results::JSON_VERSION;
use crate::problem::own::STARTER;
use crate::report::{self, InitReport};
use crate::util::files;

#[derive(clap::Args)]
pub struct InitArgs {
    /// The folder to fill; no file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the list of files as JSON
    #[arg(long)]
    json: bool,
}

impl InitArgs {
    pub fn run(self) -> Result<Status> {
        let starter = files_in(&STARTER);
        for path in starter.iter().map(|file| self.folder.join(file.path())) {
            ensure!(path.symlink_metadata().is_err(), "{} exists already; choose another folder", path.display());
        }
        for file in &starter {
            let path = self.folder.join(file.path());
            files::make_folder(files::folder_of(&path))?;
            files::write(&path, file.contents())?;
        }
        let files = starter.iter().map(|file| file.path().display().to_string()).collect();
        let report = InitReport { version: JSON_VERSION, folder: self.folder.display().to_string(), files };
        report::print(&report, self.json)?;
        Ok(Status::Passed)
    }
}

fn files_in<'a>(folder: &Dir<'a>) -> Vec<&'a File<'a>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}
