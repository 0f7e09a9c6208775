//! Source → runnable program.

mod additions;
mod build_error;
mod builder;
mod built;
mod cache;
mod checked;
mod code;
mod companions;
mod compile;
mod defines;
mod headers;
mod hosts;
mod judges;
mod jvm;
mod opened_files;
mod precompile;
mod products;
mod source;
mod table;
mod toolchain;
mod workspace;

pub use additions::{Constants, Included, Library};
pub use build_error::{BuildError, CompileError};
pub use builder::{Builder, Settings};
pub use built::Built;
pub use cache::{Cache, Key};
pub use code::{Code, quote};
pub use defines::Define;
pub use headers::is_header;
pub use hosts::HeldHost;
pub use judges::{JudgeSettings, OnlineJudge};
pub use opened_files::Opening;
pub use source::Source;
pub use table::{Language, Table};
pub use toolchain::Toolchain;
pub use workspace::Workspace;
