//! Files, zips, threads and commands to paste, with no knowledge of judging.

pub mod archive;
pub mod code_page;
pub mod files;
pub mod parallel;
pub mod shell;

/// A regular expression that is compiled when it is first used.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).unwrap());
        &*COMPILED
    }};
}
pub(crate) use regex;
