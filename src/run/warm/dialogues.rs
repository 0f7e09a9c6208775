//! Many dialogues between two hosts, which talk to each other directly.

use anyhow::Result;

use super::hosting::Hosting;
use super::protocol::Reply;
use super::session::Exchanged;
use super::{Host, Hosted};
use crate::run::{Call, Dialogue, Ending, Machine, Program};

pub struct WarmDialogues<'a> {
    /// Of the solution and the interactor, until either turns out not to run warm.
    hosting: Option<Hosting<'a, 2>>,
    /// Why they stopped running warm.
    pub notice: Option<String>,
}

impl<'a> WarmDialogues<'a> {
    pub fn new(machine: &'a Machine, sides: [(&'a Program, &'a [Host]); 2]) -> Self {
        let [solution, interactor] =
            sides.map(|(program, hosts)| hosts.iter().find(|host| host.converses).map(|host| Hosted { program, host }));
        Self { hosting: solution.zip(interactor).map(|sides| Hosting::new(machine, sides.into())), notice: None }
    }

    /// The dialogues before the first that only a cold run can judge, which may be none.
    pub fn hold(&mut self, calls: [&[Call]; 2]) -> Result<Vec<Dialogue>> {
        let Some(hosting) = &mut self.hosting else { return Ok(Vec::new()) };
        let Some(exchanged) = hosting.exchange(calls)? else { return Ok(Vec::new()) };
        let answered = exchanged.answered();
        let Exchanged { replies: [of_solution, of_interactor], hung } = exchanged;
        let refusal = refusal("it", &of_solution).or_else(|| refusal("the interactor", &of_interactor));
        let pairs = of_solution.into_iter().zip(of_interactor);
        let dialogues: Vec<_> = pairs.map_while(|pair| dialogue(hosting.sides, pair)).collect();
        hosting.note_batch(hung || dialogues.is_empty());

        // A death on a later call does not count yet, since that call will be sent again.
        let has_died = !hung && answered < calls[0].len() && dialogues.len() == answered;
        if refusal.is_some() || (has_died && hosting.note_death()) {
            self.hosting = None;
            self.notice = Some(refusal.unwrap_or_else(|| "its warm dialogues kept dying".into()));
        }
        Ok(dialogues)
    }
}

fn refusal(who: &str, replies: &[Reply]) -> Option<String> {
    match replies.last() {
        Some(Reply::Unsupported(reason)) => Some(format!("{who} {reason}")),
        _ => None,
    }
}

/// `None` if only a cold run can judge it. Where the solution ends badly, it matters which side
/// ended first, and hosts cannot tell.
fn dialogue(sides: [Hosted; 2], replies: (Reply, Reply)) -> Option<Dialogue> {
    let (Reply::Exited(solution), Reply::Exited(mut interactor)) = replies else { return None };
    let keep_limits = sides[0].vouches_for(solution.usage) && sides[1].vouches_for(interactor.usage);
    if !keep_limits || solution.ending != Ending::Exited(0) {
        return None;
    }
    let written = std::mem::take(&mut interactor.output);
    if let Some(name) = &sides[1].program.kept
        && !written.is_empty()
    {
        interactor.kept.push((name.clone(), written));
    }
    Some(Dialogue { solution, interactor, interactor_decided_first: false })
}
