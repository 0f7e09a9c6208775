//! How far over its time limit a submission is, and whether it was computing or waiting.

use std::time::Duration;

use super::Diagnosis;
use crate::judge::{Failure, Judgement};
use crate::model::units::show_time;
use crate::model::{Depth, Hint, Verdict};
use crate::run::{Ending, Timeouts, Usage};

/// The longer run gets so many limits more, but no more than so much.
const SHORT_EXTENSION: (u32, Duration) = (2, Duration::from_secs(5));
const FULL_EXTENSION: (u32, Duration) = (9, Duration::from_secs(20));

pub fn explain(diagnosis: &Diagnosis, failure: &Failure) -> Option<Hint> {
    let limit = diagnosis.submission.program.limits.time;
    let was_stopped = matches!(failure.judgement.outcome.ending, Ending::OutOfTime | Ending::Idle);
    let longer = was_stopped.then(|| run_longer(diagnosis, failure)).flatten();
    describe(limit, &failure.judgement, longer.as_ref(), diagnosis.programs.problem.mode.interactor().is_some())
}

fn describe(limit: Duration, first: &Judgement, longer: Option<&Judgement>, is_interactive: bool) -> Option<Hint> {
    let Judgement { outcome, ruling, .. } = longer.unwrap_or(first);
    let Usage { cpu, wall, .. } = outcome.usage;
    let result = match ruling.verdict {
        Verdict::AC => ", with the right answer".into(),
        Verdict::TLE => String::new(),
        verdict => format!(", with {verdict} ({})", ruling.detail),
    };

    if first.outcome.ending == Ending::Idle && cpu <= limit {
        let end = match outcome.ending {
            Ending::Idle => format!("had not ended after {}", show_time(wall)),
            _ => format!("ended after {}{result}", show_time(wall)),
        };
        let causes = match is_interactive {
            true => "output that is not flushed, or a read of a reply that never comes",
            false => "a sleep, a deadlock, or a thread that never ends",
        };
        let text = format!("It was waiting, not computing: it used {} of CPU time and {end}.", show_time(cpu));
        return Some(Hint::new("waiting", format!("{text} Look for {causes}.")));
    }
    let times = format!("{:.1} times the limit", cpu.div_duration_f64(limit));
    let (id, text) = match outcome.ending {
        Ending::OutOfTime | Ending::Idle => {
            longer?;
            let advice = "Look for an endless loop, or a faster algorithm.";
            ("far-too-slow", format!("It was computing, and had not ended after {}, {times}. {advice}", show_time(cpu)))
        }
        _ if cpu <= limit => {
            let text = format!("Run again, it ended within the limit, after {} of CPU time{result}.", show_time(cpu));
            ("unsteady-time", text)
        }
        _ => ("too-slow", format!("It was computing, and ended after {}, {times}{result}.", show_time(cpu))),
    };
    Some(Hint::new(id, text))
}

fn run_longer(diagnosis: &Diagnosis, failure: &Failure) -> Option<Judgement> {
    let (factor, most) = match diagnosis.effort.depth {
        Depth::Brief => return None,
        Depth::Short => SHORT_EXTENSION,
        Depth::Full => FULL_EXTENSION,
    };
    let limits = diagnosis.submission.program.limits;
    let extension = (limits.time * factor).min(most);
    // A program may wait for twice its limit.
    let extension = if failure.judgement.outcome.ending == Ending::Idle { extension / 2 } else { extension };
    let mut patient = diagnosis.programs.build_submission(diagnosis.source).ok()?;
    patient.program.limits.time += extension;
    patient.program.timeouts = Timeouts::Expected;
    diagnosis.run(&patient, &failure.test).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::Ruling;
    use crate::run::{Blob, Outcome};

    fn run(verdict: Verdict, ending: Ending, seconds: u64) -> Judgement {
        let usage = Usage { cpu: Duration::from_secs(seconds), ..Usage::default() };
        let outcome =
            Outcome { ending, usage, output: Blob::default(), stderr: Vec::new(), kept: Vec::new(), warm: false };
        Judgement::new(Some(Ruling::new(verdict, "why")), outcome)
    }

    #[test]
    fn the_longer_run_decides_what_is_said() {
        let said = |verdict, seconds| {
            let (first, longer) = (run(Verdict::TLE, Ending::OutOfTime, 3), run(verdict, Ending::Exited(0), seconds));
            let hint = describe(Duration::from_secs(2), &first, Some(&longer), false).unwrap();
            format!("{}: {}", hint.id, hint.text)
        };
        assert_eq!(
            said(Verdict::WA, 5),
            "too-slow: It was computing, and ended after 5 s, 2.5 times the limit, with WA (why)."
        );
        assert!(said(Verdict::AC, 1).starts_with("unsteady-time: "));
    }
}
