//! Notes in words.

use std::fmt;

use crate::model::Note;
use crate::model::results::Survival;
use crate::model::units::{counted, show_count, show_time};

const FILES_NAMED: usize = 8;
const SEED_IT: &str = "seed it from its last argument";

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&words(self))
    }
}

impl fmt::Display for Survival {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            &Self::Passed { inputs } => write!(out, "it passed {}", counted(inputs, "generated input")),
            Self::NoAnswer => out.write_str(
                "it fails on an input that the reference cannot answer; use a faster one, or --reference-time-limit",
            ),
            Self::DoesNotRepeat => out.write_str("it failed once, but passed the same input when it was run again"),
            Self::NoRoom { needed } => {
                write!(out, "it can be killed, but killing all takes {needed} cases; raise --count")
            }
            Self::DoesNotCompile(cause) => write!(out, "it does not compile: {cause}"),
            Self::NotJudged(cause) => write!(out, "it could not be judged: {cause}"),
        }
    }
}

fn words(note: &Note) -> String {
    match note {
        Note::RanCold { program, reason } => format!("{program} ran cold, which is slower, because {reason}"),
        Note::WarmFailureNotRepeated { number, verdict, cold_runs } => format!(
            "input #{number} got {verdict} warm, but that did not repeat in {cold_runs} cold runs, so the rest ran \
             cold; the program may depend on chance, the clock or uninitialised memory"
        ),
        Note::FailedOnlyCold { number } => format!("input #{number} passed warm but failed cold; the cold run counts"),
        &Note::GeneratorRepeats { distinct, runs } => format!(
            "the generator repeats itself: {} in {}; wider ranges would try more",
            counted(distinct, "distinct input"),
            counted(runs, "run")
        ),
        Note::GeneratorIsRandom(name) => {
            format!("{name} gives different inputs for one seed, so --seed cannot repeat this run; {SEED_IT}")
        }
        Note::GeneratorIsStuck(name) => format!("{name} gives the same input for every seed; {SEED_IT}"),
        &Note::ReferenceIsTooSlow { limit } => format!(
            "the reference is too slow on large inputs, or out of memory, so it answered only what it can do well \
             within {}; --reference-time-limit waits longer",
            show_time(limit)
        ),
        Note::ReferenceFailsWhenLarge(cause) => format!("on large inputs {cause}, so it answered only smaller ones"),
        Note::StoredCaseFails(name) => {
            format!("this is the stored case {name}; with no reference, it cannot be shrunk")
        }
        &Note::StoredCasesPass(count) => {
            format!(
                "it passes {}; to compare answers on generated inputs, pass --reference",
                counted(count, "stored case")
            )
        }
        Note::MostInputsRejected { rejected, drawn, first } => format!(
            "{} of {} were rejected, and a tighter description would waste fewer. The first: {first}",
            show_count(*rejected),
            counted(*drawn, "input")
        ),
        &Note::InputsProbablyInvalid(count) => format!(
            "the reference failed on {}, which probably break a rule that the description lacks, and were skipped",
            counted(count, "input")
        ),
        Note::ReferenceCrashesSkipped { count, first } => format!(
            "the search went on past {} without an answer. On the first, {first}. Mend the reference, or the \
             description if those inputs are invalid",
            counted(*count, "input")
        ),
        Note::ReferenceHangs { count, first } => format!(
            "the reference hangs on {}, although it ends on larger ones, so no answer was compared there. \
             The first: {first}",
            counted(*count, "input")
        ),
        Note::CheckerNeeded => "the statement allows several answers, so none was compared. To judge them, pass a \
                                program with --checker; if only one is right, pass --checker tokens"
            .into(),
        Note::AnsweredByAccepted(name) => {
            format!("the reference cannot do the largest inputs, so their answers are those of {name}")
        }
        Note::InvalidInputLeftOut { call, cause } => format!("`{call}` and any like it were left out: {cause}"),
        Note::GroupFromDescription(group) => format!(
            "the generators print too few inputs within the range of the group {group}, so the description made the \
             rest. It knows no rule that only they keep"
        ),
        &Note::FewInputs(count) => format!("only {} with an answer could be found", counted(count, "different input")),
        &Note::FewRuns { runs, is_cpython } => format!(
            "there was time for only {}, which may well miss a fault; a longer --for tries more{}",
            counted(runs, "input"),
            if is_cpython { ", and so does --language pypy if your judge runs PyPy" } else { "" }
        ),
        Note::KillNotAsked => "with --kill, the cases are chosen to fail the problem's wrong solutions".into(),
        Note::AnswersInDoubt => {
            "no case was searched for or saved, since the right answers are in doubt; mend that first".into()
        }
        Note::KillSaved { solution, path } => format!("the input that catches {solution} is now stored as {path}"),
        Note::NotCaught { solution, reason } => format!("a search found no case for {solution}: {reason}"),
        Note::ShrunkCold => "this input passes warm but fails cold, so it was shrunk cold".into(),
        &Note::ShrinkingStopped(time) => {
            format!(
                "shrinking stopped after {}, so a smaller input may fail too; --shrink-for gives it longer",
                show_time(time)
            )
        }
        Note::InputNotSaved(cause) => format!("the input was not saved: {cause}"),
        Note::ProgressNotSaved(cause) => format!("progress could not be saved for --resume: {cause}"),
        Note::UnusedFiles(names) => {
            let rest = if names.len() > FILES_NAMED { ", which --json lists" } else { "" };
            format!("not used as cases: {}{rest}", listed(names))
        }
        Note::NoInputValidated => {
            "no input was validated: the problem has no description, and no validator that can run".into()
        }
        Note::AnswersNotTested => {
            "the answers were not tested: the problem has no reference and no labelled solution".into()
        }
        Note::LimitDerived { margin, slowest, solution } => {
            format!("the time limit is derived: {margin} times the {} of {solution}, rounded up", show_time(*slowest))
        }
        Note::NearLimit { solution, percent } => {
            format!("{solution} takes {percent}% of its time limit; a slower machine may fail it")
        }
        Note::MarginMissed { solution, slowest, limit, margin, must_pass } => format!(
            "{solution} takes {}, but should be {margin} times as {} as the limit of {}",
            show_time(*slowest),
            if *must_pass { "fast" } else { "slow" },
            show_time(*limit)
        ),
        Note::CpusDiffer(kinds) => format!("the shards' CPUs differ, so their times do not compare: {}", each(kinds)),
        Note::ToolchainsDiffer { language, kinds } => {
            format!("the shards' {language} toolchains differ: {}", each(kinds))
        }
        Note::Stored(text) => text.clone(),
    }
}

fn each(kinds: &[(String, String)]) -> String {
    kinds.iter().map(|(kind, shards)| format!("{kind} in {shards}")).collect::<Vec<_>>().join("; ")
}

pub(super) fn listed(files: &[impl AsRef<str>]) -> String {
    let named: Vec<_> = files.iter().take(FILES_NAMED).map(AsRef::as_ref).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {} more", named.join(", "), show_count(more as u64)),
    }
}
