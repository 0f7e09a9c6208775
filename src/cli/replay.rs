//! Commands for the user to paste, made from the one that they typed.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory};

use super::Cli;
use crate::language::Source;
use crate::util::shell::{quote, quote_path};

/// The current command as `subcommand`, with the options that it shares, and with `changes`.
pub fn command(subcommand: &str, changes: &[(&str, String)]) -> String {
    command_for(subcommand, None, changes)
}

/// The current command, with `--resume` unless it `has_resume`.
pub fn resumed(subcommand: &str, has_resume: bool) -> String {
    command(subcommand, &[]) + if has_resume { "" } else { " --resume" }
}

/// As `command`, with `only` in place of the submissions that were given.
pub fn command_for(subcommand: &str, only: Option<&Source>, changes: &[(&str, String)]) -> String {
    let cli = Cli::command();
    let matches = cli.clone().get_matches();
    let program = std::env::args_os().next().unwrap_or_default();
    let mut words = vec![quote(&program.to_string_lossy()), subcommand.into()];
    if let Some((typed, given)) = matches.subcommand()
        && let (Some(typed), Some(target)) = (cli.find_subcommand(typed), cli.find_subcommand(subcommand))
    {
        let mut left_out: Vec<_> = changes.iter().map(|(name, _)| *name).chain(["json"]).collect();
        // A replayed case is one case, whichever shard found it, and must not replace that run's reports.
        if typed.get_name() != subcommand {
            left_out.extend(["shard", "report"]);
        }
        // In a mixed folder, `--language` is not meant for every file.
        if only.is_some_and(|only| only.language.is_none()) {
            left_out.push("language");
        }
        let is_kept =
            |name| !left_out.contains(&name) && target.get_arguments().any(|own| own.get_long() == Some(name));
        for option in typed.get_arguments() {
            if given.value_source(option.get_id().as_str()) != Some(ValueSource::CommandLine) {
                continue;
            }
            let values: Vec<_> = match only.filter(|_| option.is_positional()) {
                Some(only) => vec![only.path.as_os_str()],
                None => given.get_raw(option.get_id().as_str()).into_iter().flatten().collect(),
            };
            for value in values {
                let value = value.to_string_lossy();
                match option.get_long() {
                    None => words.push(quote_path(&value)),
                    Some(name) if !is_kept(name) => {}
                    Some(name) if matches!(option.get_action(), ArgAction::SetTrue) => words.push(format!("--{name}")),
                    Some(name) => words.push(with_value(name, &value)),
                }
            }
        }
    }
    words.extend(changes.iter().map(|(name, value)| with_value(name, value)));
    words.join(" ")
}

/// Every value of the current command that could name a file, apart from those of one option.
pub fn paths_except(left_out: &str) -> Vec<PathBuf> {
    let cli = Cli::command();
    let matches = cli.clone().get_matches();
    let Some((typed, given)) = matches.subcommand() else { return Vec::new() };
    let options = cli.find_subcommand(typed).into_iter().flat_map(clap::Command::get_arguments);
    let options = options.filter(|option| option.get_long() != Some(left_out));
    options.filter_map(|option| given.get_raw(option.get_id().as_str())).flatten().map(Into::into).collect()
}

fn with_value(name: &str, value: &str) -> String {
    if value.starts_with('-') { quote(&format!("--{name}={value}")) } else { format!("--{name} {}", quote(value)) }
}
