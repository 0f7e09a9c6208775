//! The progress bar. It goes to stderr, and only to a terminal.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::model::{Listener, Progress, Stage};
use crate::util::parallel::lock;

const REDRAW: Duration = Duration::from_millis(100);

/// Shows the progress of `work`, and leaves no trace of it.
pub fn with_progress<T>(work: impl FnOnce(Listener) -> T) -> T {
    let (bar, failures) = (Mutex::new(ProgressBar::hidden()), AtomicU64::new(0));
    work(&|progress| {
        let mut bar = lock(&bar);
        match progress {
            Progress::Began(stage) => {
                bar.finish_and_clear();
                *bar = bar_for(stage);
            }
            Progress::Advanced(steps) => bar.inc(steps),
            Progress::CaseFailed => bar.set_message(format!(", {} failed", failures.fetch_add(1, Relaxed) + 1)),
        }
    })
}

fn bar_for(stage: Stage) -> ProgressBar {
    const WAITING: &str = "{spinner} {prefix}";
    const COUNTING: &str = "{wide_bar} {human_pos}/{human_len} {prefix}, {rate}/s, {eta} left{msg}";
    const TIMED: &str = "{spent} {human_pos} {prefix}, {rate}/s, {elapsed}";
    let (template, prefix, steps) = match stage {
        Stage::Building => (WAITING, "building", 0),
        Stage::Choosing => (WAITING, "choosing cases", 0),
        Stage::Sanitizing => (WAITING, "trying sanitizers", 0),
        Stage::Shrinking => (WAITING, "shrinking", 0),
        Stage::Diagnosing => (WAITING, "diagnosing", 0),
        Stage::Cases(count) => (COUNTING, "cases", count),
        Stage::Inputs(count) => (COUNTING, "inputs", count),
        Stage::InputsFor(_) => (TIMED, "inputs", 0),
    };
    let bar = ProgressBar::new(steps).with_prefix(prefix).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        return bar;
    }
    let budget = if let Stage::InputsFor(budget) = stage { budget } else { Duration::MAX };
    let style = ProgressStyle::with_template(template)
        .expect("the templates are well formed")
        .with_key("rate", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let _ = write!(out, "{}", HumanCount(state.per_sec() as u64));
        })
        .with_key("spent", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            const CELLS: usize = 20;
            let share = state.elapsed().div_duration_f64(budget).min(1.0);
            let _ = write!(out, "{:░<CELLS$}", "█".repeat((share * CELLS as f64) as usize));
        });
    bar.set_style(style);
    bar.enable_steady_tick(REDRAW);
    bar
}
