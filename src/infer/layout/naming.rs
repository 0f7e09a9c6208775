//! Matches the values of each layout with the variables that the statement introduces, in order.

use super::block::{self, BlockRow, stretch};
use super::{Count, MAX_SLOTS, Observed, SampleLines, Sketch, SlotSite, queries};
use crate::infer::phrases::Meaning;
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::{Piece, PieceKind, Sentence};

/// Costs, on the scale of the search's.
const UNNAMED_VALUE: i32 = 5;
const UNUSED_BOUNDED_NAME: i32 = 7;
const UNUSED_NAME: i32 = 2;
const WRONG_SHAPE: i32 = 5;
const OUT_OF_BOUNDS: i32 = 11;
const MIXED_COLUMN: i32 = 5;
const STATED_COUNT: i32 = -5;
const VALUE_OF_SHOWN_QUERY: i32 = -4;

struct Mention {
    symbol: Symbol,
    /// The length of `a_1, …, a_n`.
    length: Option<Term>,
    offset: i128,
    bounds: Option<[i128; 2]>,
    /// Whether an inequality limits its absolute value or its length.
    is_measured: bool,
    /// Whether it is the number of tests.
    counts: bool,
    /// Where it is introduced, by sentence and byte, and how sure that is.
    at: (usize, usize),
    strength: u32,
}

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
            && mention(count).is_some_and(|mention| mention.counts);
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
    shape
        + mention.bounds.map_or(i32::from(!mention.is_measured), |bounds| {
            if fits(bounds) {
                0
            } else if seen.is_some() {
                OUT_OF_BOUNDS
            } else {
                WRONG_SHAPE
            }
        })
}

/// Each variable once, where the text most clearly introduces it.
fn mentions(input: &[Sentence]) -> Vec<Mention> {
    let (mut mentions, mut placeholders): (Vec<Mention>, _) = (Vec::new(), Vec::new());
    for (number, sentence) in input.iter().enumerate() {
        let dash =
            [" — ", "—", " – ", " - "].iter().filter_map(|dash| sentence.text.find(dash)).min().unwrap_or(usize::MAX);
        let is_block_row = !block::blocks(std::slice::from_ref(sentence)).is_empty();
        for (index, piece) in sentence.pieces.iter().enumerate() {
            let is_length =
                |term: &&Term| matches!(term, Term::Symbol(_) | Term::Call(Function::Abs | Function::Tuple, _));
            for symbol in piece.term().filter(is_length).into_iter().flat_map(Term::symbols) {
                let run = run_from(symbol, &sentence.pieces[index + 1..]);
                let bounds = bounds(symbol, sentence);
                let is_free = !sentence.is_in_chain(piece);
                let is_count = is_free && sentence.is_followed_by(piece, Meaning::Counted)
                    || sentence.text[piece.at.end..].trim_start_matches('$').starts_with("-th");
                let stands_for_lines = is_block_row && symbol.base.len() > 1 && !symbol.subscripts.is_empty();
                let is_measured = !is_free && matches!(piece.term(), Some(Term::Call(Function::Abs, _)));
                // "Integers n, m, i and j" introduces values.
                let is_listed = is_free
                    && matches!(&sentence.pieces[..index], [.., name, joint] if is_name(name) && is_joint(joint));
                let is_known = |old: &Mention| old.symbol == *symbol && (old.at.0 < number || old.strength >= 4);
                let is_new_length = is_length_of_text(sentence, piece) && !mentions.iter().any(is_known);
                placeholders.extend((stands_for_lines || is_new_length).then_some(&symbol.base));
                if stands_for_lines
                    || symbol.is_index() && !is_listed && (bounds.is_none_or(|[_, high]| high == i128::MAX) || !is_free)
                    || is_count && bounds.is_none()
                {
                    continue;
                }
                let strength = 8 * u32::from(is_block_row)
                    + 4 * u32::from(is_free)
                    + 2 * u32::from(bounds.is_some() || run.is_some())
                    + u32::from(piece.at.start < dash);
                let mut mention = Mention {
                    symbol: symbol.clone(),
                    length: None,
                    offset: 0,
                    bounds,
                    is_measured,
                    counts: false,
                    at: (number, piece.at.start),
                    strength,
                };
                if let Some(run) = run {
                    mention.symbol.subscripts[run.position] = Term::Symbol(Symbol::bare("i"));
                    (mention.length, mention.offset) = (Some(run.length), run.offset);
                }
                mention.counts = sentence.says(Meaning::Tests) && mentions.is_empty();
                merge(&mut mentions, mention);
            }
        }
    }
    // Neither `query_1` nor the n of "a string of length n" is a value of the input.
    mentions.retain(|mention| !placeholders.contains(&&mention.symbol.base));
    // A name that only an aside uses is no value of the input.
    mentions.retain(|mention| {
        mention.strength % 2 == 1 || mention.bounds.is_some() || mention.is_measured || mention.length.is_some()
    });
    mentions.sort_by_key(|mention| mention.at);
    mentions
}

/// The n of "a string of length n", but not the s of "the length of s".
fn is_length_of_text(sentence: &Sentence, piece: &Piece) -> bool {
    let mut phrases = sentence.find(Meaning::OfLength).filter(|phrase| !sentence.text[..phrase.at.end].ends_with("of"));
    phrases.any(|phrase| sentence.term_beside(phrase).is_some_and(|(at, _)| at == piece.at))
        && sentence.says(Meaning::Text)
        && !sentence.is_followed_by(piece, Meaning::Counted)
}

fn is_name(piece: &Piece) -> bool {
    piece.term().and_then(Term::symbol).is_some_and(|symbol| symbol.subscripts.is_empty() && !symbol.is_index())
}

fn is_joint(piece: &Piece) -> bool {
    piece.kind == PieceKind::Sign(',') || matches!(&piece.kind, PieceKind::Word(word) if word == "and")
}

fn merge(mentions: &mut Vec<Mention>, new: Mention) {
    let is_list = |mention: &Mention| mention.symbol.is_general();
    let is_same = |old: &Mention| {
        let is_family = |a: &Mention, b: &Mention| {
            is_list(a) && (a.length.is_some() || is_list(b) || b.symbol.subscripts.is_empty())
        };
        let has_fixed_part = old.symbol.subscripts.len() > 1 && new.symbol.subscripts.len() > 1;
        old.symbol.base == new.symbol.base
            && (old.symbol == new.symbol || is_family(old, &new) || is_family(&new, old))
            && (!has_fixed_part || old.symbol.may_be(&new.symbol))
    };
    if let Some(old) = mentions.iter_mut().find(|old| is_same(old)) {
        if is_list(&new) && !is_list(old) {
            old.symbol = new.symbol;
        }
        if new.strength > old.strength {
            (old.at, old.strength) = (new.at, new.strength);
        }
        if old.length.is_none() {
            (old.length, old.offset) = (new.length, new.offset);
        }
        old.bounds = old.bounds.or(new.bounds);
        old.is_measured |= new.is_measured;
    } else if is_list(&new)
        && new.symbol.subscripts.len() == 1
        && mentions.iter().filter(|old| old.symbol.base == new.symbol.base).count() > 1
    {
        // `m_i` after `m_1, m_2, m_3` stands for each of those.
        for old in mentions.iter_mut().filter(|old| old.symbol.base == new.symbol.base) {
            old.bounds = old.bounds.or(new.bounds);
        }
    } else if mentions.len() < MAX_SLOTS {
        mentions.push(new);
    }
}

/// The run `a_1, a_2, …, a_n` that starts with `first`.
fn run_from(first: &Symbol, rest: &[Piece]) -> Option<block::Stretch> {
    let mut has_dots = false;
    for piece in rest {
        match &piece.kind {
            PieceKind::Term(Term::Dots) => has_dots = true,
            PieceKind::Term(Term::Symbol(last)) if last.base == first.base && has_dots => return stretch(first, last),
            PieceKind::Term(Term::Symbol(next)) if next.base == first.base => {}
            PieceKind::Sign(',') | PieceKind::Relation(_) => {}
            _ => return None,
        }
    }
    None
}

/// The constants on both sides of a symbol that stands inside an inequality.
fn bounds(symbol: &Symbol, sentence: &Sentence) -> Option<[i128; 2]> {
    sentence
        .chains
        .iter()
        .filter(|chain| chain.relations.iter().all(|op| matches!(op, Op::AtMost | Op::Less)))
        .find_map(|chain| {
            let is_it = |term: &Term| {
                term.symbol().is_some_and(|other| other == symbol || other.base == symbol.base && other.is_general())
            };
            let at = chain.groups.iter().position(|group| group.iter().any(is_it))?;
            let constant = |group: &Vec<Term>| if let [Term::Number(value)] = group[..] { Some(value) } else { None };
            let (low, high) =
                (chain.groups[..at].iter().find_map(constant), chain.groups[at..].iter().find_map(constant));
            let is_inside = at + 1 < chain.groups.len() && at > 0;
            (is_inside || high.is_some()).then_some([low.unwrap_or(i128::MIN), high.unwrap_or(i128::MAX)])
        })
}
