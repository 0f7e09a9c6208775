//! Many calls in one long-lived host process. Whatever the host cannot vouch for runs cold.

mod dialogues;
mod protocol;
mod runner;
mod session;
mod setbacks;

use std::time::Duration;

use include_dir::{Dir, include_dir};

use super::{Call, Command, Usage};
use crate::model::Limits;
pub use dialogues::WarmDialogues;
pub use runner::WarmRunner;

/// Empty on architectures that the native host does not support.
pub const NATIVE_HOST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/native-host"));
pub const PYTHON_HOST: &[u8] = include_bytes!("python/host.py");
pub const NODE_HOST: &[u8] = include_bytes!("node/host.js");
pub static JAVA_HOST_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/run/warm/java");
pub const JAVA_HOST_FLAGS: &str = include_str!("java/flags.txt");

/// A call that takes longer gains nothing from a warm start.
const LONGEST_WARM_CALL: Duration = Duration::from_millis(500);
/// Beyond this, copying a call to the host costs more than a cold start.
const LARGEST_WARM_CALL: usize = 8 << 20;

/// How to start the host of one program.
#[derive(Clone, Debug)]
pub struct Host {
    /// Followed by the output limit, the output file and `target`.
    pub command: Command,
    pub target: Vec<std::ffi::OsString>,
    /// How many times slower than a warm call a cold one may plausibly be.
    pub cold_slowdown: u32,
    /// Whether it is replaced now and then, to draw new addresses and hash seeds.
    pub renews: bool,
    /// Whether it can be one side of a dialogue.
    pub converses: bool,
}

impl Host {
    /// Whether a cold run would surely keep the limits too.
    fn vouches_for(&self, usage: Usage, limits: Limits) -> bool {
        usage.cpu <= limits.time / self.cold_slowdown && usage.memory <= limits.memory / 2
    }
}

fn can_be_sent(calls: &[Call]) -> bool {
    let size = |call: &Call| call.stdin.len() + call.files.iter().map(|(_, content)| content.len()).sum::<usize>();
    !calls.is_empty() && calls.iter().all(|call| size(call) <= LARGEST_WARM_CALL)
}
