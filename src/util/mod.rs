//! Files, archives and threads, with no knowledge of judging.

pub mod archive;
pub mod files;
pub mod parallel;
