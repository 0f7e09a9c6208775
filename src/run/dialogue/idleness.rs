//! How long a solution has kept a dialogue waiting. An interactor's work is not its doing.

use std::time::{Duration, Instant};

use crate::run::supervisor::Activity;

/// One look at both sides. A side that has ended shows no activity.
pub(super) struct Look {
    pub solution: Activity,
    pub interactor: Activity,
    /// The solution has filled its pipe.
    pub has_backlog: bool,
    pub has_unread_replies: bool,
}

pub(super) struct Idleness {
    last_look: Instant,
    solution_cpu: Duration,
    interactor_cpu: Duration,
    /// The stretches at whose end neither side was at work, and the CPU time used within them.
    /// In a quick exchange, each side can be asleep just when it is looked at.
    quiet: Duration,
    cpu_while_quiet: Duration,
}

impl Idleness {
    pub fn new() -> Self {
        let zero = Duration::ZERO;
        Self { last_look: Instant::now(), solution_cpu: zero, interactor_cpu: zero, quiet: zero, cpu_while_quiet: zero }
    }

    /// The total so far.
    pub fn after(&mut self, look: &Look) -> Duration {
        let Look { solution, interactor, .. } = look;
        let since = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
        let solution_used = solution.cpu.saturating_sub(std::mem::replace(&mut self.solution_cpu, solution.cpu));
        let interactor_used =
            interactor.cpu.saturating_sub(std::mem::replace(&mut self.interactor_cpu, interactor.cpu));

        // A solution that writes on without reading the replies makes the interactor's work itself.
        let floods = look.has_backlog && look.has_unread_replies;
        let interactor_pauses = interactor.is_alive && !interactor.waits_for_pipe && !look.has_backlog;
        let is_excused = !floods && (interactor.is_working || interactor_pauses);
        if !solution.is_working && !is_excused {
            self.quiet += since;
            self.cpu_while_quiet += if floods { solution_used } else { solution_used + interactor_used };
        }
        self.quiet.saturating_sub(self.cpu_while_quiet)
    }
}
