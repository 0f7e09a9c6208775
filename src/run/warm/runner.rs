//! One program's calls, warm where a host can vouch for them and otherwise cold.

use std::time::Duration;

use anyhow::Result;

use super::hosting::Hosting;
use super::protocol::Reply;
use super::session::Exchanged;
use super::{Host, Hosted};
use crate::run::{Call, ColdRunner, Ending, Outcome, Runner};

pub struct WarmRunner<'a> {
    cold: ColdRunner<'a>,
    /// `None` once every host has turned the program down.
    hosting: Option<Hosting<'a, 1>>,
    /// Those that have yet to be tried, the fastest first.
    untried: std::slice::Iter<'a, Host>,
    notice: Option<String>,
}

impl<'a> WarmRunner<'a> {
    pub fn new(cold: ColdRunner<'a>, hosts: &'a [Host]) -> Self {
        let mut runner = Self { cold, hosting: None, untried: hosts.iter(), notice: None };
        runner.take_next_host();
        runner
    }

    fn take_next_host(&mut self) {
        let ColdRunner { machine, program } = self.cold;
        self.hosting = self.untried.next().map(|host| Hosting::new(machine, [Hosted { program, host }]));
    }

    fn give_up_host(&mut self, reason: String) {
        self.take_next_host();
        self.notice = self.hosting.is_none().then_some(reason);
    }

    fn run_warm_or_cold(&mut self, calls: &[Call]) -> Result<Vec<Outcome>> {
        let Some(hosting) = &mut self.hosting else { return self.cold.run(calls) };
        let Some(Exchanged { replies: [replies], hung }) = hosting.exchange([calls])? else {
            return self.cold.run(calls);
        };
        let mut outcomes = Vec::with_capacity(calls.len());
        let mut slow = hung;
        for (reply, call) in replies.into_iter().zip(calls) {
            let outcome = match reply {
                Reply::Exited(outcome) if hosting.sides[0].vouches_for(outcome.usage) => outcome,
                Reply::Exited(_) | Reply::NeedsColdRun => {
                    slow = true;
                    self.cold.run_one(call)?
                }
                Reply::Unsupported(reason) => {
                    self.give_up_host(format!("it {reason}"));
                    outcomes.extend(self.run(&calls[outcomes.len()..])?);
                    return Ok(outcomes);
                }
            };
            let killed = !matches!(outcome.ending, Ending::Exited(_));
            outcomes.push(outcome);
            if killed {
                return Ok(outcomes);
            }
        }
        hosting.note_batch(slow);
        if outcomes.len() < calls.len() {
            let rest = self.cold.run(&calls[outcomes.len()..])?;
            let all_well = rest.iter().all(|outcome| outcome.ending == Ending::Exited(0));
            outcomes.extend(rest);
            if all_well && outcomes.len() == calls.len() && !hung && hosting.note_death() {
                self.give_up_host("its warm runs died on inputs that pass cold".into());
            }
        }
        Ok(outcomes)
    }
}

impl Runner for WarmRunner<'_> {
    fn run(&mut self, calls: &[Call]) -> Result<Vec<Outcome>> {
        let outcomes = self.run_warm_or_cold(calls)?;
        if let Some(hosting) = &mut self.hosting {
            for (call, outcome) in calls.iter().zip(&outcomes) {
                let time = if outcome.ending == Ending::Exited(0) { outcome.cost() } else { Duration::ZERO };
                hosting.patience.note(call.stdin.len(), time);
            }
        }
        Ok(outcomes)
    }

    fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }
}
