//! Plain values that all layers share. Nothing here does I/O.

mod comparison;
mod everyday;
mod hint;
mod input_kind;
mod label;
mod limits;
mod note;
mod progress;
pub mod results;
pub mod scoring;
mod shard;
pub mod units;
mod verdict;

pub use comparison::{Comparison, Spacing, TokenRules};
pub use everyday::{ListenEvent, ReceivedProblem, RunSummary, WatchEvent};
pub use hint::{Depth, Figure, Hint};
pub use input_kind::InputKind;
pub use label::Label;
pub use limits::{Limits, MIB};
pub use note::Note;
pub use progress::{Listener, Progress, Stage};
pub use results::Speaker;
pub use shard::Shard;
pub use verdict::Verdict;
