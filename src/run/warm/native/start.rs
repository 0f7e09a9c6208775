//! Brings the guest to its snapshot, without freezing a seed that is new in every cold run.

use crate::address_seeds::{Remains, SHIFT};
use crate::host::{Host, Phase, Snapshot};
use crate::layout::Layout;
use crate::pages::Pages;
use crate::runtime::Startup;
use crate::{Kind, Result, Stop, arguments, cpu, elf, sys};

/// A call that takes more CPU microseconds is too costly to repeat in search of an address seed.
const LONGEST_TRIAL: u64 = 20_000;
/// Enough that a program which tosses a coin does not pass for one with an address seed.
const SEED_TRIALS: usize = 8;

impl Host {
    pub fn start(&mut self, startup: &Startup) -> Result<Snapshot> {
        cpu::install_traps()?;
        self.memory.prepare()?;
        arguments::reserve(self.arguments().len())?;
        let layout = Layout::random();
        if self.kind == Kind::Program && self.seeds_from_address(startup, layout)? {
            return Err(Stop::Unsupported("seeds its random numbers from an address"));
        }
        self.run_to_snapshot(startup, layout)
    }

    fn load(&mut self, startup: &Startup, layout: Layout) -> Result<()> {
        (self.phase, self.call_started) = (Phase::Loading, sys::usage().cpu_micros);
        let argument_count = self.arguments().len();
        let loaded = elf::load(&mut self.memory, (self.kind, &self.command), argument_count, startup, &layout)?;
        (self.context, self.is_static, self.entry) = (loaded.context, loaded.is_static, loaded.entry);
        let Err(stop) = self.run_guest();
        match stop {
            Stop::Loaded => {}
            Stop::Observes if self.kind != Kind::Interpreter => {}
            stop => return Err(stop),
        }
        self.phase = Phase::Starting;
        Ok(())
    }

    fn seeds_from_address(&mut self, startup: &Startup, layout: Layout) -> Result<bool> {
        let Some(first) = self.trial(startup, layout)? else { return Ok(false) };
        let first = Remains::new(&first);
        for _ in 0..SEED_TRIALS {
            let Some(moved) = self.trial(startup, layout.shifted(SHIFT))? else { return Ok(false) };
            let moved = Remains::new(&moved);
            // Most programs are cleared here, without a third run.
            if !first.shows_address_seed(&moved, &first) {
                return Ok(false);
            }
            let Some(again) = self.trial(startup, layout)? else { return Ok(false) };
            if !first.shows_address_seed(&moved, &Remains::new(&again)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Loads the program, runs the current call and unloads it. Returns what it left in memory.
    fn trial(&mut self, startup: &Startup, layout: Layout) -> Result<Option<Pages>> {
        let unloaded = self.snapshot()?;
        self.load(startup, layout)?;
        self.run_to_pause()?;
        self.phase = Phase::Serving;
        arguments::reveal(self.arguments().len())?;
        self.set_arguments()?;
        // However it ends, it will end so again when it is served.
        let Err(_) = self.run_guest();
        let is_quick = self.call_micros(sys::usage()) <= LONGEST_TRIAL;
        let remains = if is_quick { Some(self.memory.copy_writable()?) } else { None };
        self.memory.clear()?;
        arguments::hide()?;
        self.rewind(&unloaded)?;
        Ok(remains)
    }

    /// No trap sees `rdrand`, `rdseed` or `rdtsc`, so the program's start is run twice. If the two
    /// differ, it has drawn a seed, and every call begins before that.
    fn run_to_snapshot(&mut self, startup: &Startup, layout: Layout) -> Result<Snapshot> {
        self.load(startup, layout)?;
        self.startup_micros = self.call_micros(sys::usage());
        let mut snapshot = self.snapshot()?;

        self.run_to_pause()?;
        let first = (self.context, self.memory.digest()?);
        self.memory.restore(sys::usage().page_faults)?;
        self.rewind(&snapshot)?;
        self.call_started = sys::usage().cpu_micros;
        self.run_to_pause()?;
        let paused = sys::usage();

        self.phase = Phase::Serving;
        if first == (self.context, self.memory.digest()?) && self.files.real_descriptors().next().is_none() {
            self.startup_micros = self.call_micros(paused);
            snapshot = self.snapshot()?;
        } else {
            self.memory.restore(sys::usage().page_faults)?;
        }
        arguments::reveal(self.arguments().len())?;
        let now = sys::usage();
        (self.call_started, self.major_faults) = (now.cpu_micros, now.major_faults);
        Ok(snapshot)
    }

    fn run_to_pause(&mut self) -> Result<()> {
        match self.run_guest() {
            Err(Stop::Observes) => Ok(()),
            Err(stop) => Err(stop),
        }
    }
}
