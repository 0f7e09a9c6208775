//! Sentences, with their formulas and the phrases that they use.

mod chain;
mod formula;
mod lex;

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

pub use chain::Chain;

use super::phrases::{Meaning, NUMBER_WORDS, PHRASES};
use super::term::{Op, Symbol, Term};

/// Longer sentences are cut, so that the work on each is bounded.
const MAX_SENTENCE_BYTES: usize = 1500;

#[derive(Clone, Debug, PartialEq)]
pub enum PieceKind {
    Term(Term),
    Relation(Op),
    Quoted(String),
    Word(String),
    Sign(char),
}

pub struct Piece {
    pub at: Range<usize>,
    pub kind: PieceKind,
}

pub struct PhraseMatch {
    pub at: Range<usize>,
    pub meaning: Meaning,
}

pub struct Sentence {
    pub text: String,
    pub pieces: Vec<Piece>,
    pub chains: Vec<Chain>,
    pub phrases: Vec<PhraseMatch>,
}

impl Piece {
    pub fn term(&self) -> Option<&Term> {
        if let PieceKind::Term(term) = &self.kind { Some(term) } else { None }
    }

    /// A formula, or a number in words.
    pub fn amount(&self) -> Option<Term> {
        let PieceKind::Word(word) = &self.kind else { return self.term().cloned() };
        Some(Term::Number(NUMBER_WORDS.iter().position(|known| known == word)? as i128))
    }
}

pub fn sentences(section: &str) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for line in section.lines() {
        let (mut start, mut in_math) = (0, false);
        for (at, c) in line.char_indices() {
            in_math ^= c == '$';
            let (end, after) = (at + c.len_utf8(), &line[at + c.len_utf8()..]);
            let stops = c == '.' && !in_math && after.starts_with(' ') && !after[1..].starts_with(char::is_lowercase);
            if stops || c == '。' || after.is_empty() || end - start > MAX_SENTENCE_BYTES {
                sentences.push(Sentence::new(line[start..end].trim()));
                start = end;
            }
        }
    }
    sentences
}

impl Sentence {
    fn new(text: &str) -> Sentence {
        let pieces = formula::pieces(&lex::atoms(text));
        Sentence { text: text.to_owned(), chains: chain::chains(&pieces), pieces, phrases: find_phrases(text) }
    }

    pub fn find(&self, meaning: Meaning) -> impl Iterator<Item = &PhraseMatch> {
        self.phrases.iter().filter(move |phrase| phrase.meaning == meaning)
    }

    pub fn says(&self, meaning: Meaning) -> bool {
        self.find(meaning).next().is_some()
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.pieces.iter().filter_map(Piece::term).flat_map(Term::symbols)
    }

    pub fn quoted(&self) -> impl Iterator<Item = &String> {
        self.pieces.iter().filter_map(|piece| if let PieceKind::Quoted(text) = &piece.kind { Some(text) } else { None })
    }

    /// Whether it counts a character, as "one `R`" does.
    pub fn counts_marks(&self) -> bool {
        let is_count = |piece: &Piece| matches!(piece.kind, PieceKind::Word(_)) && piece.amount().is_some();
        self.pieces.windows(2).any(|pair| is_count(&pair[0]) && matches!(pair[1].kind, PieceKind::Quoted(_)))
    }

    pub fn is_in_chain(&self, piece: &Piece) -> bool {
        self.chains.iter().any(|chain| chain.at.contains(&piece.at.start))
    }

    /// The pieces that are formulas outside any inequality, with their terms.
    pub fn free_terms(&self) -> impl Iterator<Item = (&Piece, &Term)> {
        self.pieces.iter().filter(|piece| !self.is_in_chain(piece)).filter_map(|piece| Some((piece, piece.term()?)))
    }

    /// Whether a phrase with this meaning follows within a few words, as in "n distinct integers".
    pub fn is_followed_by(&self, piece: &Piece, meaning: Meaning) -> bool {
        self.find(meaning).any(|phrase| {
            let gap = self.text.get(piece.at.end..phrase.at.start);
            gap.is_some_and(|gap| {
                let words: Vec<_> = gap.trim_start_matches('$').split_whitespace().collect();
                let is_adjective = |word: &&str| word.len() > 3 && word.starts_with(|c: char| c.is_ascii_lowercase());
                words.len() <= 3 && words.iter().all(is_adjective)
            })
        })
    }

    /// The formula or number word that a phrase governs: right after it in English, and else right before it.
    pub fn term_beside(&self, phrase: &PhraseMatch) -> Option<(Range<usize>, Term)> {
        let leads = self.text[phrase.at.clone()].is_ascii() && phrase.meaning != Meaning::Characters
            || phrase.meaning == Meaning::OfLength;
        let mut near: Vec<_> = self
            .pieces
            .iter()
            .filter(|piece| if leads { piece.at.start >= phrase.at.end } else { piece.at.end <= phrase.at.start })
            .collect();
        if !leads {
            near.reverse();
        }
        // Adjectives may stand between, as in "n lowercase English letters".
        let reach = if phrase.meaning == Meaning::Characters { 4 } else { 2 };
        let (piece, term) = near
            .into_iter()
            .take(reach)
            .take_while(|piece| !matches!(piece.kind, PieceKind::Sign(',' | '(' | ')' | '—')))
            .find_map(|piece| Some((piece, piece.amount()?)))?;
        (!self.is_in_chain(piece)).then(|| (piece.at.clone(), term))
    }

    /// Whether every word is part of a known phrase.
    pub fn has_only_known_words(&self) -> bool {
        let is_known = |piece: &Piece| {
            let mut phrases = self.phrases.iter().filter(|phrase| !matches!(phrase.meaning, Meaning::Cue(_)));
            phrases.any(|phrase| phrase.at.contains(&piece.at.start))
        };
        self.pieces.iter().all(|piece| !matches!(piece.kind, PieceKind::Word(_)) || is_known(piece))
    }
}

fn find_phrases(text: &str) -> Vec<PhraseMatch> {
    type PhraseIndex = HashMap<[u8; 2], Vec<(&'static str, Meaning)>>;
    static BY_START: LazyLock<PhraseIndex> = LazyLock::new(|| {
        let mut table: HashMap<_, Vec<_>> = HashMap::default();
        for (meaning, lists) in PHRASES {
            for phrase in lists.iter().flat_map(|list| list.split('|')) {
                table.entry(start_of(phrase)).or_default().push((phrase, *meaning));
            }
        }
        table
    });
    fn start_of(text: &str) -> [u8; 2] {
        [text.as_bytes()[0], text.as_bytes().get(1).copied().unwrap_or(b' ')]
    }
    let text = text.to_ascii_lowercase();
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let mut found: Vec<PhraseMatch> = Vec::new();
    let mut covered = 0;
    for (at, first) in text.char_indices() {
        let rest = &text[at..];
        if is_letter(first) && text[..at].ends_with(is_letter) && !rest.starts_with("n't") {
            continue;
        }
        let candidates = BY_START.get(&start_of(rest)).into_iter().flatten();
        let matches: Vec<_> = candidates
            .filter_map(|&(phrase, meaning)| {
                let after = rest.strip_prefix(phrase.trim_end_matches('~'))?;
                let goes_on =
                    if is_letter(first) { after.len() - after.trim_start_matches(is_letter).len() } else { 0 };
                let end = text.len() - after.len() + goes_on;
                (end > covered && (goes_on == 0 || phrase.ends_with('~')))
                    .then_some(PhraseMatch { at: at..end, meaning })
            })
            .collect();
        covered = matches.iter().map(|phrase| phrase.at.end).fold(covered, usize::max);
        found.extend(matches.into_iter().filter(|phrase| phrase.at.end == covered));
    }
    found
}
