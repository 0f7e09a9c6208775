//! Many dialogues between two hosts, which talk to each other directly.

use anyhow::Result;

use super::protocol::Reply;
use super::session::Session;
use super::setbacks::Setbacks;
use super::{Host, LONGEST_WARM_CALL, can_be_sent};
use crate::run::{Call, Dialogue, Ending, Machine, Outcome, Program};

pub struct WarmDialogues<'a> {
    machine: &'a Machine,
    /// The solution and the interactor, until either turns out not to run warm.
    sides: Option<[(&'a Program, &'a Host); 2]>,
    session: Option<Session<'a, 2>>,
    setbacks: Setbacks,
    /// Why they stopped running warm.
    pub notice: Option<String>,
}

impl<'a> WarmDialogues<'a> {
    pub fn new(machine: &'a Machine, sides: [(&'a Program, &'a [Host]); 2]) -> Self {
        let [solution, interactor] =
            sides.map(|(program, hosts)| hosts.iter().find(|host| host.converses).map(|host| (program, host)));
        let sides = solution.zip(interactor).map(Into::into);
        Self { machine, sides, session: None, setbacks: Setbacks::default(), notice: None }
    }

    /// The dialogues before the first that only a cold run can judge, which may be none. Where the
    /// solution ends badly, it matters which side ended first, and hosts cannot tell.
    pub fn hold(&mut self, calls: [&[Call]; 2]) -> Result<Vec<Dialogue>> {
        let is_wanted = self.setbacks.allow_warm() && calls.into_iter().all(can_be_sent);
        let Some(sides) = self.sides.filter(|_| is_wanted) else { return Ok(Vec::new()) };
        let mut session = self.session.take().map_or_else(|| Session::link(self.machine, sides), Ok)?;
        let patience = LONGEST_WARM_CALL.min(sides[0].0.limits.time);
        let replies = self.machine.in_company(|| session.exchange(calls, patience)).0?;
        let hung = session.hung;
        self.session = session.keep()?;

        let refusal = |(replies, who): (&Vec<Reply>, &str)| match replies.last() {
            Some(Reply::Unsupported(reason)) => Some(format!("{who} {reason}")),
            _ => None,
        };
        if let Some(reason) = replies.iter().zip(["it", "the interactor"]).find_map(refusal) {
            (self.sides, self.session, self.notice) = (None, None, Some(reason));
        }
        let vouched = |reply, (program, host): (&Program, &Host)| match reply {
            Reply::Exited(outcome) if host.vouches_for(outcome.usage, program.limits) => Some(outcome),
            _ => None,
        };
        let dialogue = |(solution, interactor)| {
            let solution = vouched(solution, sides[0]).filter(|outcome| outcome.ending == Ending::Exited(0))?;
            let mut interactor: Outcome = vouched(interactor, sides[1])?;
            let written = std::mem::take(&mut interactor.output);
            interactor.kept.extend(sides[1].0.kept.clone().filter(|_| !written.is_empty()).map(|name| (name, written)));
            Some(Dialogue { solution, interactor, interactor_decided_first: false })
        };
        let [of_solution, of_interactor] = replies;
        let dialogues: Vec<_> = of_solution.into_iter().zip(of_interactor).map_while(dialogue).collect();
        self.setbacks.note_batch(hung || dialogues.is_empty());
        Ok(dialogues)
    }
}
