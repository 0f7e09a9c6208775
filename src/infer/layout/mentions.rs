//! The variables that a statement introduces, in order.

use super::MAX_SLOTS;
use super::block::{Stretch, blocks, stretch};
use crate::infer::phrases::Meaning;
use crate::infer::term::{Function, Symbol, Term};
use crate::infer::text::{Piece, PieceKind, Sentence};

pub struct Mention {
    pub symbol: Symbol,
    /// The length of `a_1, …, a_n`.
    pub length: Option<Term>,
    pub offset: i128,
    pub bounds: Option<[i128; 2]>,
    /// Whether an inequality limits its absolute value or its length.
    pub is_measured: bool,
    pub counts_tests: bool,
    /// Where it is introduced, by sentence and byte.
    at: (usize, usize),
    clarity: Clarity,
}

/// How clearly the text introduces a variable at one place. An earlier field outweighs all later ones.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Clarity {
    is_in_block: bool,
    /// It stands outside any inequality.
    is_free: bool,
    has_bounds_or_length: bool,
    /// What follows a dash is an aside.
    is_before_dash: bool,
}

/// Each variable once, where the text most clearly introduces it.
pub fn mentions(input: &[Sentence]) -> Vec<Mention> {
    let (mut mentions, mut placeholders): (Vec<Mention>, _) = (Vec::new(), Vec::new());
    for (number, sentence) in input.iter().enumerate() {
        let dash =
            [" — ", "—", " – ", " - "].iter().filter_map(|dash| sentence.text.find(dash)).min().unwrap_or(usize::MAX);
        let is_block_row = !blocks(std::slice::from_ref(sentence)).is_empty();
        for (index, piece) in sentence.pieces.iter().enumerate() {
            let is_plain =
                |term: &&Term| matches!(term, Term::Symbol(_) | Term::Call(Function::Abs | Function::Tuple, _));
            for symbol in piece.term().filter(is_plain).into_iter().flat_map(Term::symbols) {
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
                let is_known = |old: &Mention| {
                    old.symbol == *symbol && (old.at.0 < number || old.clarity.is_in_block || old.clarity.is_free)
                };
                let is_new_length = is_length_of_text(sentence, piece) && !mentions.iter().any(is_known);
                placeholders.extend((stands_for_lines || is_new_length).then_some(&symbol.base));
                if stands_for_lines
                    || symbol.is_index() && !is_listed && (bounds.is_none_or(|[_, high]| high == i128::MAX) || !is_free)
                    || is_count && bounds.is_none()
                {
                    continue;
                }
                let clarity = Clarity {
                    is_in_block: is_block_row,
                    is_free,
                    has_bounds_or_length: bounds.is_some() || run.is_some(),
                    is_before_dash: piece.at.start < dash,
                };
                let mut mention = Mention {
                    symbol: symbol.clone(),
                    length: None,
                    offset: 0,
                    bounds,
                    is_measured,
                    counts_tests: sentence.says(Meaning::Tests) && mentions.is_empty(),
                    at: (number, piece.at.start),
                    clarity,
                };
                if let Some(run) = run {
                    mention.symbol.subscripts[run.position] = Term::Symbol(Symbol::bare("i"));
                    (mention.length, mention.offset) = (Some(run.length), run.offset);
                }

                merge(&mut mentions, mention);
            }
        }
    }
    // Neither `query_1` nor the n of "a string of length n" is a value of the input.
    mentions.retain(|mention| !placeholders.contains(&&mention.symbol.base));
    // A name that only an aside uses is no value of the input.
    mentions.retain(|mention| {
        mention.clarity.is_before_dash || mention.bounds.is_some() || mention.is_measured || mention.length.is_some()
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
        if new.clarity > old.clarity {
            (old.at, old.clarity) = (new.at, new.clarity);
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
fn run_from(first: &Symbol, rest: &[Piece]) -> Option<Stretch> {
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
    sentence.chains.iter().filter(|chain| chain.is_rising()).find_map(|chain| {
        let is_it = |term: &Term| {
            term.symbol().is_some_and(|other| other == symbol || other.base == symbol.base && other.is_general())
        };
        let at = chain.groups.iter().position(|group| group.iter().any(is_it))?;
        let constant = |group: &Vec<Term>| if let [Term::Number(value)] = group[..] { Some(value) } else { None };
        let (low, high) = (chain.groups[..at].iter().find_map(constant), chain.groups[at..].iter().find_map(constant));
        let is_inside = at + 1 < chain.groups.len() && at > 0;
        (is_inside || high.is_some()).then_some([low.unwrap_or(i128::MIN), high.unwrap_or(i128::MAX)])
    })
}
