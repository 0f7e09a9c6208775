//! How far a command has come.

use std::time::Duration;

pub type Listener<'a> = &'a (dyn Fn(Progress) + Sync);

#[derive(Clone, Copy)]
pub enum Progress {
    Began(Stage),
    /// So many more of the stage's steps are done.
    Advanced(u64),
    CaseFailed,
}

#[derive(Clone, Copy)]
pub enum Stage {
    Building,
    Cases(u64),
    Inputs(u64),
    InputsFor(Duration),
    Choosing,
    Sanitizing,
    Shrinking,
    Diagnosing,
}
