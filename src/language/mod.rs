//! Source → runnable program.

mod additions;
mod builder;
mod built;
mod cache;
mod companions;
mod compile;
mod compile_error;
mod headers;
mod hosts;
mod jvm;
mod precompile;
mod products;
mod source;
mod table;
mod toolchain;

pub use additions::{Constants, Included};
pub use builder::{Builder, Settings};
pub use built::Built;
pub use cache::Key;
pub use compile_error::CompileError;
pub use headers::is_header;
pub use hosts::HeldHost;
pub use source::{Source, Unusable};
pub use table::{Language, Table};
pub use toolchain::Toolchain;
