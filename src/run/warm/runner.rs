//! One program's calls, warm where a host can vouch for them and otherwise cold.

use anyhow::Result;

use super::protocol::Reply;
use super::session::Session;
use super::setbacks::Setbacks;
use super::{Host, LONGEST_WARM_CALL, can_be_sent};
use crate::run::{Call, ColdRunner, Ending, Outcome, Runner};

pub struct WarmRunner<'a> {
    cold: ColdRunner<'a>,
    /// Those that have not turned the program down, the fastest first.
    hosts: &'a [Host],
    session: Option<Session<'a, 1>>,
    setbacks: Setbacks,
    notice: Option<String>,
}

impl<'a> WarmRunner<'a> {
    pub fn new(cold: ColdRunner<'a>, hosts: &'a [Host]) -> Self {
        Self { cold, hosts, session: None, setbacks: Setbacks::default(), notice: None }
    }

    fn give_up_host(&mut self, reason: String) {
        (self.hosts, self.session, self.setbacks) = (&self.hosts[1..], None, Setbacks::default());
        self.notice = self.hosts.is_empty().then_some(reason);
    }

    fn run_warm(&mut self, host: &'a Host, calls: &[Call]) -> Result<Vec<Outcome>> {
        let ColdRunner { machine, program } = self.cold;
        let mut session = self.session.take().map_or_else(|| Session::start(machine, program, host), Ok)?;
        let patience = LONGEST_WARM_CALL.min(program.limits.time);
        let [replies] = machine.in_company(|| session.exchange([calls], patience)).0?;
        let hung = session.hung;
        self.session = session.keep()?;

        let mut outcomes = Vec::with_capacity(calls.len());
        let mut slow = hung;
        for (reply, call) in replies.into_iter().zip(calls) {
            let outcome = match reply {
                Reply::Exited(outcome) if host.vouches_for(outcome.usage, program.limits) => outcome,
                Reply::Exited(_) | Reply::Killed => {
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
        self.setbacks.note_batch(slow);
        if outcomes.len() < calls.len() {
            let rest = self.cold.run(&calls[outcomes.len()..])?;
            let all_well = rest.iter().all(|outcome| outcome.ending == Ending::Exited(0));
            outcomes.extend(rest);
            if all_well
                && outcomes.len() == calls.len()
                && !hung
                && let Some(reason) = self.setbacks.note_death()
            {
                self.give_up_host(reason);
            }
        }
        Ok(outcomes)
    }
}

impl Runner for WarmRunner<'_> {
    fn run(&mut self, calls: &[Call]) -> Result<Vec<Outcome>> {
        match self.hosts.first() {
            Some(host) if self.setbacks.allow_warm() && can_be_sent(calls) => self.run_warm(host, calls),
            _ => self.cold.run(calls),
        }
    }

    fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }
}
