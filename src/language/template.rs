//! Turns a command of the language table into one that can be run.

use std::ffi::OsString;

use super::{Language, Toolchain, defines, toolchain};
use crate::run::Command;

/// Fills in a command of the language table. A list stands for a whole word.
pub(super) fn expand(
    template: &[String],
    lists: &[(&str, &[String])],
    values: &[(&str, &str)],
    language: &Language,
) -> Vec<String> {
    let listed = template.iter().flat_map(|word| {
        let list = lists.iter().find(|(name, _)| word == name).map(|(_, list)| *list);
        list.unwrap_or(std::slice::from_ref(word))
    });
    // A define is the user's text, in which braces mean nothing.
    let words = |word: &String| {
        if word == defines::PLACEHOLDER { language.define_words() } else { vec![fill_in(word, values)] }
    };
    listed.flat_map(words).collect()
}

pub(super) fn fill_in(word: &str, values: &[(&str, &str)]) -> String {
    values.iter().fold(word.to_owned(), |word, (name, value)| word.replace(name, value))
}

/// `words` with its first word resolved, and with access to the toolchains.
pub(super) fn command(words: Vec<String>, toolchains: &[Toolchain]) -> Command {
    let first = toolchains.iter().find(|toolchain| toolchain.is_named(&words[0]));
    let mut argv: Vec<OsString> = words.into_iter().map(Into::into).collect();
    if let Some(toolchain) = first {
        argv[0] = toolchain.executable.clone().into();
    }
    let needed = toolchains.iter().flat_map(|toolchain| &toolchain.env);
    let mut env: Vec<_> = needed.map(|(name, value)| (name.clone(), value.into())).collect();
    env.push(("PATH".into(), toolchain::search_path(toolchains)));
    let readable = toolchains.iter().flat_map(|toolchain| toolchain.readable.clone()).collect();
    Command { argv, env, readable, inspects_itself: false, stack: None }
}
