//! Commands for the user to paste, made from the one that they typed.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory};

use super::Cli;
use crate::language::Source;

/// The current command as `subcommand`, with the options that it shares, and with `changes`.
pub fn command(subcommand: &str, changes: &[(&str, String)]) -> String {
    command_for(subcommand, None, changes)
}

/// As `command`, with `only` in place of the submissions that were given.
pub fn command_for(subcommand: &str, only: Option<&Source>, changes: &[(&str, String)]) -> String {
    let cli = Cli::command();
    let matches = cli.clone().get_matches();
    let mut words =
        vec![std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned(), subcommand.into()];
    if let Some((typed, given)) = matches.subcommand()
        && let (Some(typed), Some(target)) = (cli.find_subcommand(typed), cli.find_subcommand(subcommand))
    {
        let mut kept: HashSet<_> = target.get_arguments().filter_map(|option| option.get_long()).collect();
        // A replayed case is one case, whichever shard found it, and must not replace that run's reports.
        kept.retain(|&name| {
            changes.iter().all(|(changed, _)| *changed != name)
                && (typed.get_name() == subcommand || !["shard", "report"].contains(&name))
        });
        // In a mixed folder, `--language` is not meant for every file.
        if only.is_some_and(|only| only.language.is_none()) {
            kept.remove("language");
        }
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
                    None if value.starts_with('-') => words.push(format!("./{value}")),
                    None => words.push(value.into()),
                    Some(name) if !kept.contains(name) || name == "json" => {}
                    Some(name) if matches!(option.get_action(), ArgAction::SetTrue) => words.push(format!("--{name}")),
                    Some(name) => words.extend(with_value(name, &value)),
                }
            }
        }
    }
    words.extend(changes.iter().flat_map(|(name, value)| with_value(name, value)));
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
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

fn with_value(name: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') { vec![format!("--{name}={value}")] } else { vec![format!("--{name}"), value.into()] }
}

pub fn quote(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}
