//! Many calls in one long-lived host process. Whatever the host cannot vouch for runs cold.

mod session;

use std::time::Duration;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::{Call, ColdRunner, Command, Ending, Outcome, Runner};
use session::{Reply, Session};

/// Empty on architectures that the native host does not support.
pub const NATIVE_HOST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/native-host"));
pub const PYTHON_HOST: &[u8] = include_bytes!("python/host.py");
pub static JAVA_HOST_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/run/warm/java");
pub const JAVA_HOST_FLAGS: &str = include_str!("java/flags.txt");

/// A call that takes longer gains nothing from a warm start.
const LONGEST_WARM_CALL: Duration = Duration::from_millis(500);
/// Beyond this, copying a call to the host costs more than a cold start.
const LARGEST_WARM_CALL: usize = 8 << 20;
const LONGEST_COLD_SPELL: usize = 64;
const MOST_UNEXPLAINED_DEATHS: u32 = 3;
/// A host that renews serves for this many times as long as it took to start.
const LIFE_IN_STARTS: u32 = 40;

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
}

pub struct WarmRunner<'a> {
    cold: ColdRunner<'a>,
    /// `None` once the program has turned out not to run warm.
    host: Option<&'a Host>,
    session: Option<Session<'a>>,
    /// Batches to run cold before the next warm one. It doubles while the calls stay slow.
    cold_spell: usize,
    next_cold_spell: usize,
    unexplained_deaths: u32,
    notice: Option<String>,
}

impl<'a> WarmRunner<'a> {
    pub fn new(cold: ColdRunner<'a>, host: &'a Host) -> Self {
        Self {
            cold,
            host: Some(host),
            session: None,
            cold_spell: 0,
            next_cold_spell: 0,
            unexplained_deaths: 0,
            notice: None,
        }
    }

    fn give_up(&mut self, reason: String) {
        (self.host, self.session, self.notice) = (None, None, Some(reason));
    }

    fn back_off(&mut self) {
        self.cold_spell = self.next_cold_spell;
        self.next_cold_spell = (self.next_cold_spell * 2 + 1).min(LONGEST_COLD_SPELL);
    }

    fn run_warm(&mut self, host: &'a Host, calls: &[Call]) -> Result<Vec<Outcome>> {
        let ColdRunner { machine, program } = self.cold;
        let limits = program.limits;
        let trusted_time = limits.time / host.cold_slowdown;
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::start(machine, program, host)?,
        };
        let patience = LONGEST_WARM_CALL.min(limits.time);
        let replies = machine.in_company(|| session.exchange(calls, patience)).0?;
        let hung = session.hung;
        if replies.len() < calls.len() {
            drop(session);
        } else if host.renews && session.has_served(LIFE_IN_STARTS) {
            session.end()?;
        } else {
            self.session = Some(session);
        }

        let mut outcomes = Vec::with_capacity(calls.len());
        let mut slow = hung;
        for (reply, call) in replies.into_iter().zip(calls) {
            let outcome = match reply {
                Reply::Exited(outcome)
                    if outcome.usage.cpu <= trusted_time && outcome.usage.memory <= limits.memory / 2 =>
                {
                    outcome
                }
                Reply::Exited(_) | Reply::Killed => {
                    slow = true;
                    self.cold.run_one(call)?
                }
                Reply::Unsupported(reason) => {
                    self.give_up(format!("it {reason}"));
                    break;
                }
            };
            let killed = !matches!(outcome.ending, Ending::Exited(_));
            outcomes.push(outcome);
            if killed {
                return Ok(outcomes);
            }
        }
        if slow {
            self.back_off();
        } else {
            self.next_cold_spell = 0;
        }
        if outcomes.len() < calls.len() {
            let rest = self.cold.run(&calls[outcomes.len()..])?;
            let all_well = rest.iter().all(|outcome| outcome.ending == Ending::Exited(0));
            outcomes.extend(rest);
            if all_well && outcomes.len() == calls.len() && !hung && self.host.is_some() {
                self.unexplained_deaths += 1;
            }
            if self.unexplained_deaths == MOST_UNEXPLAINED_DEATHS {
                self.give_up("its warm runs died on inputs that pass cold".into());
            }
        }
        Ok(outcomes)
    }
}

impl Runner for WarmRunner<'_> {
    fn run(&mut self, calls: &[Call]) -> Result<Vec<Outcome>> {
        let size = |call: &Call| call.stdin.len() + call.files.iter().map(|(_, content)| content.len()).sum::<usize>();
        let fits = !calls.is_empty() && calls.iter().all(|call| size(call) <= LARGEST_WARM_CALL);
        match self.host {
            Some(host) if fits && self.cold_spell == 0 => self.run_warm(host, calls),
            _ => {
                self.cold_spell = self.cold_spell.saturating_sub(1);
                self.cold.run(calls)
            }
        }
    }

    fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }
}
