//! An offline online-judge grader and stress tester.
//!
//! Data flows one way: problem → inputs → run → verdict → report. The command line is the
//! supported interface; this library exists for the binary and its tests.

#![deny(unsafe_code)]

mod archive;
mod check;
mod class;
pub mod cli;
mod files;
pub mod format;
mod judge;
mod language;
mod merge;
mod parallel;
mod problem;
mod report;
#[allow(unsafe_code)]
mod run;
mod shard;
mod stress;
mod units;

pub use report::print_error;
pub use run::{WARDEN_NAME, interrupt, serve_as_warden};
