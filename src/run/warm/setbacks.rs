//! When a program that keeps failing warm is left to cold runs for a while, or for good.

const LONGEST_COLD_SPELL: usize = 64;
const MOST_UNEXPLAINED_DEATHS: u32 = 3;

#[derive(Default)]
pub(super) struct Setbacks {
    /// Batches to run cold before the next warm one. It doubles while the calls stay slow.
    cold_spell: usize,
    next_cold_spell: usize,
    unexplained_deaths: u32,
}

impl Setbacks {
    /// Asked once for each batch.
    pub fn allow_warm(&mut self) -> bool {
        let was_over = self.cold_spell == 0;
        self.cold_spell = self.cold_spell.saturating_sub(1);
        was_over
    }

    /// A batch is slow if a host took time over a call that then had to run cold.
    pub fn note_batch(&mut self, was_slow: bool) {
        self.cold_spell = if was_slow { self.next_cold_spell } else { 0 };
        self.next_cold_spell = if was_slow { (self.next_cold_spell * 2 + 1).min(LONGEST_COLD_SPELL) } else { 0 };
    }

    /// A host died on calls that pass cold. Gives the reason to do without it, once there is one.
    pub fn note_death(&mut self) -> Option<String> {
        self.unexplained_deaths += 1;
        (self.unexplained_deaths >= MOST_UNEXPLAINED_DEATHS)
            .then(|| "its warm runs died on inputs that pass cold".into())
    }
}
