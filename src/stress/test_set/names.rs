//! What a case probes, as a part of its file's name.

use std::path::Path;

use crate::format::{Arrangement, Format};
use crate::judge::Test;
use crate::model::InputKind;
use crate::util::regex;

const LONGEST_PART: usize = 40;

/// Such as `max-n_200000-rising`.
pub fn of_described(format: &Format, test: &Test) -> String {
    let kind = match test.kind {
        InputKind::Tiny => "tiny",
        InputKind::Small | InputKind::NearCase => "small",
        InputKind::Wide | InputKind::Threshold | InputKind::Corner => "big-values",
        InputKind::Medium | InputKind::Varied => "medium",
        InputKind::Large | InputKind::LargeCorner => "max",
        InputKind::Worst | InputKind::Climb => "worst",
        InputKind::Other => "random",
    };
    let Ok(parsed) = format.read(&test.input) else { return kind.into() };
    let size = parsed.greatest_size().map(|size| legible(&size));
    let arrangement = parsed.arrangement().map(|arrangement| match arrangement {
        Arrangement::AllGreatest => "all-greatest",
        Arrangement::AllLeast => "all-least",
        Arrangement::AllEqual => "all-equal",
        Arrangement::Rising => "rising",
        Arrangement::Falling => "falling",
    });
    [Some(kind), size.as_deref(), arrangement].into_iter().flatten().collect::<Vec<_>>().join("-")
}

/// Such as `gen_20_1000-seed_7`.
pub fn of_call(generator: &Path, args: &[String], seed: u64) -> String {
    format!("{}-seed_{seed}", legible(&format!("{} {}", stem_of(generator), args.join(" "))))
}

/// Such as `kills-greedy`.
pub fn of_kill(solution: &Path) -> String {
    format!("kills-{}", legible(&stem_of(solution))).trim_end_matches('-').into()
}

fn stem_of(program: &Path) -> String {
    program.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// In the letters that every judge's packages allow.
fn legible(text: &str) -> String {
    let mut part = regex!("[^A-Za-z0-9-]+").replace_all(text, "_").into_owned();
    part.truncate(LONGEST_PART);
    part.trim_matches('_').into()
}
