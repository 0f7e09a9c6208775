//! Hosts from batch to batch: when they are started, when they are passed over, and when they are given up.

use anyhow::Result;

use super::Hosted;
use super::patience::Patience;
use super::session::{Exchanged, Session};
use crate::run::{Call, Machine, NamedFile};

/// Beyond this, copying a call to the host costs more than a cold start.
const LARGEST_WARM_CALL: usize = 8 << 20;
const LONGEST_COLD_SPELL: usize = 64;
const MOST_DEATHS: u32 = 3;

/// Of one program, or of the two sides of a dialogue.
pub(super) struct Hosting<'a, const SIDES: usize> {
    machine: &'a Machine,
    pub sides: [Hosted<'a>; SIDES],
    session: Option<Session<'a, SIDES>>,
    /// Batches to run cold before the next warm one. It doubles while the calls stay slow.
    cold_spell: usize,
    next_cold_spell: usize,
    deaths: u32,
    pub patience: Patience,
}

impl<'a, const SIDES: usize> Hosting<'a, SIDES> {
    pub fn new(machine: &'a Machine, sides: [Hosted<'a>; SIDES]) -> Self {
        Self {
            machine,
            sides,
            session: None,
            cold_spell: 0,
            next_cold_spell: 0,
            deaths: 0,
            patience: Patience::default(),
        }
    }

    /// `None` if this batch is to run cold.
    pub fn exchange(&mut self, calls: [&[Call]; SIDES]) -> Result<Option<Exchanged<SIDES>>> {
        if self.cold_spell > 0 {
            self.cold_spell -= 1;
            return Ok(None);
        }
        if !self.sides.iter().zip(calls).all(|(side, calls)| can_be_sent(calls, side.files_for_each_call())) {
            return Ok(None);
        }
        let (side, longest) = (self.sides[0], calls[0].iter().map(|call| call.stdin.len()).max().unwrap_or(0));
        let quickest = side.program.quickest.time().unwrap_or_default();
        let Some(patience) = self.patience.for_length(longest, quickest, side.most_vouched_time()) else {
            return Ok(None);
        };
        let patience = patience.min(side.program.limits.time);
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::start(self.machine, self.sides)?,
        };
        let exchanged = self.machine.beside_others(|| session.exchange(calls, patience)).0?;
        // One that left a call unanswered has died, or is out of step.
        if exchanged.answered() == calls[0].len() {
            self.session = session.keep()?;
        }
        Ok(Some(exchanged))
    }

    /// A batch is slow if a host took time over a call that then had to run cold.
    pub fn note_batch(&mut self, was_slow: bool) {
        self.cold_spell = if was_slow { self.next_cold_spell } else { 0 };
        self.next_cold_spell = if was_slow { (self.next_cold_spell * 2 + 1).min(LONGEST_COLD_SPELL) } else { 0 };
    }

    /// A host has died without saying why. Says whether it is time to give up.
    pub fn note_death(&mut self) -> bool {
        self.deaths += 1;
        self.deaths >= MOST_DEATHS
    }
}

fn can_be_sent(calls: &[Call], shared: &[NamedFile]) -> bool {
    let bytes = |files: &[NamedFile]| files.iter().map(|(_, content)| content.len()).sum::<usize>();
    let fits = |call: &Call| call.stdin.len() + bytes(&call.files) <= LARGEST_WARM_CALL;
    !calls.is_empty() && calls.iter().all(fits) && calls.len() * bytes(shared) <= LARGEST_WARM_CALL
}
