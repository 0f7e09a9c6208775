//! An offline online-judge grader and stress tester.
//!
//! The modules are layers, which `docs/internals/architecture.md` describes. The command line is the
//! supported interface; this library exists for the binary and its tests.

#![deny(unsafe_code)]

mod check;
mod class;
pub mod cli;
mod diagnosis;
mod engine;
mod export;
pub mod format;
mod grade;
pub mod infer;
mod judge;
mod language;
mod listen;
mod merge;
mod model;
mod problem;
mod report;
#[allow(unsafe_code)]
mod run;
mod single_run;
mod stress;
mod util;
mod watch;

pub use report::print_error;
pub use run::{SUPERVISOR_NAME, interrupt, serve_as_supervisor};
