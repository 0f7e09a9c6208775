//! Puts the shards of `stress` back together.

use std::collections::{BTreeMap, HashSet};

use super::JointHead;
use crate::model::results::{InputSize, StressReport, StressResult};
use crate::model::{Note, Shard, Verdict};

/// There is at least one part, and all have the same submissions. A shard that was carried on has several.
pub fn join(parts: &[StressReport], head: &JointHead) -> StressReport {
    let joint = |number: usize| {
        let own: Vec<_> = parts.iter().map(|part| part.submissions[number].clone()).collect();
        let mut result = StressResult { heading: head.heading.clone(), ..join_submission(&own) };
        result.origin.cpus = head.origin.cpus.clone();
        result.notes.extend(head.notes.clone());
        result
    };
    StressReport::new((0..parts[0].submissions.len()).map(joint).collect(), parts[0].skipped.clone())
}

fn join_submission(parts: &[StressResult]) -> StressResult {
    let failed_at = |part: &StressResult| part.counterexample.as_ref().map_or(u64::MAX, |found| found.index);
    let rank = |part: &&StressResult| (part.message.is_none(), failed_at(part), part.interrupted);
    let deciding = parts.iter().min_by_key(rank).unwrap_or(&parts[0]);
    // An unsharded run stops at the earliest failure, so what other shards ran past it is left out.
    let end = if deciding.message.is_some() { 0 } else { failed_at(deciding).saturating_add(1) };
    let end_of = |part: &StressResult| if part.interrupted { end.min(part.next) } else { end };
    let runs_of = |part: &StressResult| {
        part.runs.min(part.shard.share_of(end_of(part)).saturating_sub(part.shard.share_of(part.from)))
    };
    let runs = parts.iter().map(runs_of).fold(0, u64::saturating_add);

    // Whether it has its fingerprints, or ran nothing.
    let are_listed = |part: &StressResult| {
        !part.fingerprints.is_empty() || part.next <= part.shard.item(part.shard.share_of(part.from))
    };
    let (distinct, distinct_is_floor) = match parts {
        [only] => (only.distinct, only.distinct_is_floor),
        _ if deciding.possible_inputs.is_some() => (runs, false),
        _ if parts.iter().all(are_listed) => {
            let seen =
                parts.iter().flat_map(|part| part.fingerprints.iter().filter(|(index, _)| *index < end_of(part)));
            let passed = seen.map(|(_, hash)| hash).collect::<HashSet<_>>().len() as u64;
            let failed = deciding.counterexample.is_some() && deciding.verdict != Verdict::JE;
            ((passed + u64::from(failed)).min(runs), false)
        }
        _ => {
            let sure = parts.iter().map(|part| part.distinct.saturating_sub(part.runs - runs_of(part)));
            (sure.max().unwrap_or(0), true)
        }
    };
    // A run that was whole has said so itself.
    let was_in_parts = parts.len() > 1 && !distinct_is_floor && deciding.origin.digests.contains_key("generator");
    let repeats = Note::of_repeats(distinct, runs).filter(|_| was_in_parts);
    let notes = parts.iter().flat_map(|part| &part.notes);

    let mut elapsed = BTreeMap::<u32, u64>::new();
    for part in parts {
        let spent = elapsed.entry(part.shard.index).or_default();
        *spent = spent.saturating_add(part.elapsed_ms);
    }
    let slowest = parts.iter().flat_map(|part| &part.slowest).filter(|record| record.index < end);
    let largest = parts.iter().flat_map(|part| &part.largest).filter(|record| record.index < end);
    let from = parts.iter().map(|part| part.from).min().unwrap_or(0);
    let skipped = parts.iter().map(|part| part.skipped).sum();
    let longest = |size: fn(&StressResult) -> &Option<InputSize>| {
        parts.iter().rev().flat_map(size).max_by_key(|&size| (size.bytes, &size.start)).cloned()
    };
    StressResult {
        shard: Shard::WHOLE,
        runs,
        distinct,
        distinct_is_floor,
        fingerprints: Vec::new(),
        exhaustive: deciding.verdict == Verdict::AC && Some(runs + skipped) == deciding.possible_inputs,
        compared: parts.iter().map(|part| part.compared.min(runs_of(part))).sum(),
        skipped,
        compared_up_to: longest(|part| &part.compared_up_to),
        tried_up_to: longest(|part| &part.tried_up_to),
        checked_for: parts
            .iter()
            .map(|part| &part.checked_for)
            .max_by_key(|checks| checks.len())
            .cloned()
            .unwrap_or_default(),
        elapsed_ms: elapsed.into_values().max().unwrap_or(0),
        from,
        next: parts.iter().filter(|part| !part.interrupted).map(|part| part.next).min().unwrap_or(from),
        slowest: slowest.max_by_key(|record| record.cpu_us).cloned(),
        largest: largest.max_by_key(|record| record.memory_kib).cloned(),
        notes: Note::distinct(notes.cloned().chain(repeats)),
        ..deciding.clone()
    }
}
