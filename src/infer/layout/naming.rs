//! Matches the values of each layout with the variables that the statement introduces, in order.

use super::block::BlockRow;
use super::mentions::{Mention, mentions};
use super::{Count, Observed, SampleLines, Sketch, SlotSite, queries};
use crate::infer::phrases::Meaning;
use crate::infer::term::{Op, Symbol, Term};
use crate::infer::text::Sentence;

/// Costs, on the scale of the search's.
const UNNAMED_VALUE: i32 = 5;
const UNUSED_BOUNDED_NAME: i32 = 7;
const UNUSED_NAME: i32 = 2;
const WRONG_SHAPE: i32 = 5;
const OUT_OF_BOUNDS: i32 = 11;
const MIXED_COLUMN: i32 = 5;
const STATED_COUNT: i32 = -5;
const VALUE_OF_SHOWN_QUERY: i32 = -4;

/// The layouts with their names, the best match first.
pub fn rank(
    layouts: Vec<(u32, Sketch)>,
    input: &[Sentence],
    forms: &[BlockRow],
    samples: &[SampleLines],
) -> Vec<Sketch> {
    let mentions = mentions(input);
    let counted = input.iter().flat_map(|sentence| {
        sentence
            .free_terms()
            .filter(|(piece, _)| sentence.is_followed_by(piece, Meaning::Counted))
            .map(|(_, term)| term)
    });
    let counted: Vec<_> = counted.collect();
    let mut ranked: Vec<_> = layouts
        .into_iter()
        .filter_map(|(cost, mut sketch)| {
            let observed = sketch.observe(samples)?;
            let shown = queries::names(&sketch, forms);
            let (mismatch, names) = align(&sketch.sites(), &observed, &mentions, &shown);
            for ((label, mention), shown) in sketch.labels.iter_mut().zip(&names).zip(shown) {
                label.symbol = shown.or(mention.map(|mention| &mention.symbol)).cloned();
                label.offset = mention.map_or(0, |mention| mention.offset);
            }
            let mixed = observed.iter().filter(|seen| is_mixed(seen)).count() as i32;
            let stated = stated_counts(&sketch, &names, &counted);
            let fit = if input.is_empty() { fit_of_samples(&sketch, &observed) } else { 0 };
            Some((cost as i32 + mismatch + fit + MIXED_COLUMN * mixed + STATED_COUNT * stated, sketch))
        })
        .collect();
    ranked.sort_by_key(|(cost, _)| *cost);
    ranked.into_iter().map(|(_, sketch)| sketch).collect()
}

fn is_symmetric(seen: &Observed) -> bool {
    let (width, cells) = (seen.lengths.first().copied().unwrap_or(0), &seen.tokens);
    (0..width * width).all(|at| cells.get(at) == cells.get(at % width * width + at / width))
}

/// With no text to go by, the costs of what the samples themselves show.
fn fit_of_samples(sketch: &Sketch, observed: &[Observed]) -> i32 {
    let sites = sketch.sites();
    let varies = |seen: &Observed| seen.lengths.windows(2).any(|pair| pair[0] != pair[1]);
    // A formula that fits once may do so by chance, and a few lines in a row seldom share their range.
    let is_contrived = |(site, seen): &(&SlotSite, &Observed)| match site.count {
        Some(Count::Stated(Term::Binary(Op::Multiply | Op::Divide | Op::Power, _))) => !varies(seen),
        Some(Count::Stated(Term::Number(..=4))) => site.body.is_some(),
        _ => false,
    };
    let contrived = sites.iter().zip(observed).filter(is_contrived);
    // Strings of digits, and a number that was taken for one of them.
    let is_ragged_digits = |seen: &&Observed| {
        seen.tokens.iter().any(|token| token.len() > 1 && token.starts_with('0') && !token.contains('.'))
            && seen.tokens.windows(2).any(|pair| pair[0].len() != pair[1].len())
    };
    let mixed = observed.iter().filter(|seen| is_mixed(seen) || is_ragged_digits(seen));
    WRONG_SHAPE * (contrived.count() as i32 + records_read_as_arrays(sketch, observed))
        + MIXED_COLUMN * mixed.count() as i32
}

fn is_mixed(seen: &Observed) -> bool {
    seen.tokens.windows(2).any(|pair| is_numeric(pair[0]) != is_numeric(pair[1]))
}

/// Repeated lines that are always equally short, and make no symmetric square and no map.
fn records_read_as_arrays(sketch: &Sketch, observed: &[Observed]) -> i32 {
    let sites = sketch.sites();
    let is_record = |(site, seen): &(&SlotSite, &Observed)| {
        let repeat = site.scope.last().map(|repeat| &sites[*repeat]);
        let is_row = repeat.is_some_and(|repeat| {
            (repeat.count != site.count || !is_symmetric(seen)) && repeat.body.is_some_and(|body| body.len() == 1)
        });
        let has_width = |width| seen.lengths.iter().all(|length| *length == width);
        let is_map = span(seen).is_none_or(|[low, high]| high.saturating_sub(low) <= 4);
        is_row
            && site.body.is_none()
            && site.count.is_some()
            && (has_width(2) || has_width(3) || has_width(4) && !is_map)
    };
    sites.iter().zip(observed).filter(is_record).count() as i32
}

fn is_numeric(token: &str) -> bool {
    token.bytes().all(|c| c.is_ascii_digit() || c == b'-' || c == b'.') && token.bytes().any(|c| c.is_ascii_digit())
}

/// How many of the layout's counts the text confirms.
fn stated_counts(sketch: &Sketch, names: &[Option<&Mention>], counted: &[&Term]) -> i32 {
    let mut unused = counted.to_vec();
    let mut confirmed = 0;
    for (site, name) in sketch.sites().iter().zip(names) {
        let Some(Count::Stated(count)) = site.count else { continue };
        let mention = |term: &Term| if let Term::Slot(slot) = term { names[*slot] } else { None };
        let is_written = |written: &Term| {
            let mut slots = count.parts().into_iter().filter_map(mention);
            let symbols = written.symbols();
            symbols.iter().all(|symbol| slots.next().is_some_and(|slot| slot.symbol.base == symbol.base))
                && written.rewrite(&|term| term.symbol().map(|_| Term::Dots))
                    == count.rewrite(&|term| mention(term).map(|_| Term::Dots))
        };
        let found = unused.iter().position(|term| is_written(term)).map(|at| unused.swap_remove(at));
        let is_run = name.and_then(|name| name.length.as_ref()).is_some_and(is_written);
        // A wrong count of tests spoils the whole layout, so it weighs more.
        let counts_tests = site.body.is_some()
            && site.scope.is_empty()
            && sketch.parts.len() == 2
            && mention(count).is_some_and(|mention| mention.counts_tests);
        confirmed += if counts_tests { 3 } else { i32::from(found.is_some() || is_run) };
    }
    confirmed
}

/// The cheapest way to pair values and mentions in order, and each slot's mention. `shown` names some slots already.
fn align<'a>(
    sites: &[SlotSite],
    observed: &[Observed],
    mentions: &'a [Mention],
    shown: &[Option<&Symbol>],
) -> (i32, Vec<Option<&'a Mention>>) {
    let skip_slot = |slot: usize| match shown[slot] {
        Some(_) => VALUE_OF_SHOWN_QUERY,
        None if sites[slot].body.is_some() || mentions.is_empty() => 0,
        None => UNNAMED_VALUE,
    };
    let skip_mention = |at: usize| match &mentions[at] {
        mention if shown.iter().flatten().any(|name| name.base == mention.symbol.base) => 0,
        mention if mention.bounds.is_some() || mention.is_measured => UNUSED_BOUNDED_NAME,
        _ => UNUSED_NAME,
    };
    let spans: Vec<_> = observed.iter().map(span).collect();
    let pair = |slot: usize, at: usize| mismatch(&sites[slot], spans[slot], &mentions[at]);
    // `rest[slot][at]` is the cost of everything from there on.
    let mut rest = vec![vec![0; mentions.len() + 1]; sites.len() + 1];
    for slot in (0..=sites.len()).rev() {
        for at in (0..=mentions.len()).rev() {
            let (has_slot, has_mention) = (slot < sites.len(), at < mentions.len());
            let choices = [
                has_slot.then(|| skip_slot(slot) + rest[slot + 1][at]),
                has_mention.then(|| skip_mention(at) + rest[slot][at + 1]),
                (has_slot && has_mention).then(|| pair(slot, at) + rest[slot + 1][at + 1]),
            ];
            rest[slot][at] = choices.into_iter().flatten().min().unwrap_or(0);
        }
    }
    let (mut names, mut slot, mut at) = (vec![None; sites.len()], 0, 0);
    while slot < sites.len() && at < mentions.len() {
        if rest[slot][at] == pair(slot, at) + rest[slot + 1][at + 1] {
            names[slot] = Some(&mentions[at]);
            (slot, at) = (slot + 1, at + 1);
        } else if rest[slot][at] == skip_mention(at) + rest[slot][at + 1] {
            at += 1;
        } else {
            slot += 1;
        }
    }
    (rest[0][0], names)
}

/// The least and greatest value, if all are integers.
fn span(observed: &Observed) -> Option<[i128; 2]> {
    observed.tokens.iter().try_fold([i128::MAX, i128::MIN], |[low, high], token| {
        let value: i128 = token.parse().ok()?;
        Some([low.min(value), high.max(value)])
    })
}

fn mismatch(site: &SlotSite, seen: Option<[i128; 2]>, mention: &Mention) -> i32 {
    if site.body.is_some() {
        return 100 * UNNAMED_VALUE;
    }
    let shape = match (site.count.is_some(), mention.length.is_some(), mention.symbol.is_general()) {
        (true, false, false) => WRONG_SHAPE,
        (false, true, _) | (false, _, true) if site.scope.is_empty() => WRONG_SHAPE,
        (false, true, _) => 2,
        _ => 0,
    };
    let fits =
        |[low, high]: [i128; 2]| seen.map_or(high > i64::MAX.into(), |[least, most]| low <= least && most <= high);
    let range = match mention.bounds {
        None => i32::from(!mention.is_measured),
        Some(bounds) if fits(bounds) => 0,
        Some(_) if seen.is_some() => OUT_OF_BOUNDS,
        Some(_) => WRONG_SHAPE,
    };
    shape + range
}
