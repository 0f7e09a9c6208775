//! The option that reruns a command on every save.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::CommandFactory;
use etcetera::BaseStrategy;

use super::{Cli, Status};
use crate::problem::own;
use crate::report;
use crate::watch::WatchedCommand;

const OPTION: &str = "--watch";

#[derive(clap::Args)]
pub struct WatchArgs {
    /// Run again on every save of a file that this command uses, until Ctrl-C
    #[arg(long)]
    pub watch: bool,
}

/// The current command without `--watch`.
pub fn current_command() -> WatchedCommand {
    let mut words: Vec<_> = std::env::args_os().collect();
    // Before `--` it can be no option's value, and it cannot be repeated.
    if let Some(position) = words.iter().position(|word| word == OPTION) {
        words.remove(position);
    }
    let caches = etcetera::choose_base_strategy().iter().map(BaseStrategy::cache_dir).collect();
    let mut command = WatchedCommand { words, inputs: Vec::new(), outputs: Vec::new(), caches, stdin: None };
    if let Some((_, given)) = Cli::command().get_matches().subcommand() {
        for id in given.ids().map(clap::Id::as_str) {
            let paths = given.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten().cloned();
            match id {
                "report" | "save" => command.outputs.extend(paths),
                "generator" => {
                    let calls = given.get_many::<String>(id).into_iter().flatten();
                    let calls = calls.filter_map(|call| own::split_call(call, Path::new("")).ok());
                    command.inputs.extend(calls.map(|call| call.program.into()));
                }
                "cache" => command.caches.extend(paths),
                _ => command.inputs.extend(paths),
            }
        }
    }
    if Path::new(own::FILE).exists() {
        command.inputs.push(own::FILE.into());
    }
    command
}

pub fn repeat(command: &WatchedCommand) -> Result<Status> {
    command.repeat(report::print_watch_event)?;
    Ok(Status::Interrupted)
}

/// For a command that may write to `folder` though no option names it.
pub fn repeat_writing_to(folder: &str) -> Result<Status> {
    let mut command = current_command();
    command.outputs.push(folder.into());
    repeat(&command)
}
