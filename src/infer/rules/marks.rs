//! What the strings of all samples share: their length, their form, and how often a character occurs.

use std::collections::BTreeSet;

use regex_lite::escape;

use super::shared::Doubt;
use super::{Demand, RuleBook, SectionName};
use crate::infer::phrases::{Cue, Meaning};
use crate::infer::term::{Function, Op, Symbol, Term};
use crate::infer::text::Sentence;

/// Tokens with inner structure, most special first.
const PATTERNS: [&str; 5] = [
    "20[12][0-9][-/.](0[1-9]|1[0-2])[-/.](0[1-9]|1[0-9]|2[0-8])",
    "([01][0-9]|2[0-3]):[0-5][0-9]",
    "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]",
    "[a-h][1-8]",
    "[A-H][1-8]",
];
/// An alphabet of no more characters than this is one of marks, not of words.
const FEW_MARKS: usize = 8;
const MAX_RUNS: usize = 12;

/// The pattern of tokens that all have the same runs of digits, letters and signs, such as `[A-Z]{1,1}[a-z]{2,5}`.
fn common_form(tokens: &BTreeSet<&str>) -> Option<String> {
    let class = |c: u8| match c {
        b'0'..=b'9' => "[0-9]".to_owned(),
        b'a'..=b'z' => "[a-z]".to_owned(),
        b'A'..=b'Z' => "[A-Z]".to_owned(),
        _ => escape(&char::from(c).to_string()),
    };
    let runs: Vec<Vec<_>> =
        tokens.iter().map(|token| token.as_bytes().chunk_by(|a, b| class(*a) == class(*b)).collect()).collect();
    let classes = |runs: &[&[u8]]| runs.iter().map(|run| class(run[0])).collect::<Vec<_>>();
    let first = runs.first()?;
    if !(2..=MAX_RUNS).contains(&first.len()) || runs.iter().any(|other| classes(other) != classes(first)) {
        return None;
    }
    let part = |(at, class): (usize, String)| {
        let lengths = || runs.iter().map(|token| token[at].len());
        let (least, most) = (lengths().min()?, lengths().max()?);
        Some(if runs.len() > 1 && most > 1 && runs.iter().all(|token| token[at] == first[at]) {
            escape(str::from_utf8(first[at]).ok()?)
        } else if class == "[0-9]" && least < most && runs.iter().all(|token| token[at][0] != b'0') {
            format!("[1-9][0-9]{{{},{}}}", least - 1, most - 1)
        } else if least < most {
            format!("{class}{{{least},{most}}}")
        } else if most > 1 {
            format!("{class}{{{most}}}")
        } else {
            class
        })
    };
    classes(first).into_iter().enumerate().map(part).collect()
}

/// For codes of one length that mix letters, digits or signs: the characters that each place has shown.
fn form_by_place(tokens: &BTreeSet<&str>) -> Option<String> {
    let first = tokens.first()?;
    let kinds: BTreeSet<_> = first.bytes().map(|c| (c.is_ascii_digit(), c.is_ascii_alphabetic())).collect();
    if tokens.len() < 2 || kinds.len() < 2 || tokens.iter().any(|token| token.len() != first.len().min(MAX_RUNS)) {
        return None;
    }
    let place = |at: usize| {
        let seen: BTreeSet<_> = tokens.iter().map(|token| &token[at..=at]).collect();
        Some(match (*seen.first()?, *seen.last()?) {
            (only, last) if only == last => escape(only),
            (low, high) if ("0"..="9").contains(&low) && high <= "9" => format!("[{low}-{high}]"),
            _ => format!("[{}]", seen.into_iter().map(escape).collect::<String>()),
        })
    };
    (0..first.len()).map(place).collect()
}

/// For lists such as `3+1+2` and `10,7`: items like those seen, with one sign between them.
fn form_of_list(tokens: &BTreeSet<&str>) -> Option<String> {
    let sign = tokens.iter().flat_map(|token| token.chars()).find(char::is_ascii_punctuation)?;
    let items: Vec<_> = tokens.iter().flat_map(|token| token.split(sign)).collect();
    let counts: BTreeSet<_> = tokens.iter().map(|token| token.matches(sign).count()).collect();
    let is_number = |item: &&str| item.parse::<u64>().is_ok_and(|value| value.to_string() == *item);
    if !items.iter().all(is_number) || counts.len() < 2 && counts.first() < Some(&3) {
        return None;
    }
    let item = match items.iter().map(|item| item.len()).max()? {
        1 => format!("[{}-{}]", items.iter().min()?, items.iter().max()?),
        longest => format!("[1-9][0-9]{{0,{}}}", longest - 1),
    };
    Some(format!("{item}({}{item})*", escape(&sign.to_string())))
}

impl RuleBook<'_> {
    pub(super) fn guess_string_rules(&mut self, slot: usize, doubt: &Doubt) {
        if self.has(slot, &Demand::Words(Vec::new())) {
            return self.share_different_words(slot, doubt);
        }
        let is_fixed = self.exact_length(slot).is_some() || self.share_length(slot, doubt);
        let tokens = &self.observed[slot].tokens;
        let words: BTreeSet<_> = tokens.iter().copied().collect();
        let is_shown = |word: &&str| {
            let mut quoted = doubt.sentences().iter().flat_map(|sentence| sentence.quoted());
            word.len() > 1 && quoted.any(|text| text.contains(' ') && text.split(' ').any(|shown| shown == *word))
        };
        let is_vocabulary = words.len() <= 6 && tokens.len() >= 2 * words.len()
            || words.iter().all(is_shown)
            || doubt.sentences().iter().any(|sentence| sentence.says(Meaning::OneOf));
        let vocabulary = Demand::Words(words.iter().map(|word| (*word).to_owned()).collect());
        let is_word = !is_fixed && !self.has_letters(slot) && words.iter().all(|word| word.len() <= 16);
        if is_word && is_vocabulary && self.guess(slot, [vocabulary]) {
            return;
        }
        let has_form = self.share_form(slot, &words, is_fixed, doubt);
        // A start or a goal in a maze.
        let letters = self.seen_letters(slot);
        let is_maze = doubt.exists() || letters.iter().any(char::is_ascii_punctuation);
        if self.is_grid(slot) && (3..=FEW_MARKS).contains(&letters.len()) && is_maze {
            for letter in letters {
                self.guess(slot, [Demand::Once(letter)]);
            }
        }
        for sentence in doubt.sentences().iter().filter(|_| !has_form) {
            self.share_marks_of(slot, sentence);
            if sentence.says(Meaning::Text) && sentence.says(Meaning::Distinct) && !self.is_list(slot) {
                self.guess(slot, [Demand::DistinctLetters]);
            }
        }
        // By chance, about as many pairs of letters are equal as there are pairs for each letter of the alphabet.
        let pairs: usize = words.iter().map(|word| word.len() * (word.len() - 1) / 2).sum();
        if !has_form && !self.has_statement() && !self.is_grid(slot) && pairs > self.seen_letters(slot).len() {
            self.guess(slot, [Demand::DistinctLetters]);
        }
        if !has_form && doubt.exists() {
            self.share_counts(slot);
        }
    }

    /// Single words from one list, as in "a, b and c are a permutation of `x`, `y` and `z`".
    fn share_different_words(&mut self, slot: usize, doubt: &Doubt) {
        for sentence in doubt.sentences() {
            if sentence.says(Meaning::Permutation) || sentence.says(Meaning::Distinct) {
                for other in self.slots_named_in(sentence).into_iter().filter(|other| *other < slot) {
                    self.guess(slot, [Demand::Where(Term::relation(Term::Slot(other), Op::Unequal, Term::Slot(slot)))]);
                }
            }
        }
    }

    /// Marks that each of several strings or grids has, and has equally often if they are rare.
    fn share_counts(&mut self, slot: usize) {
        let (tokens, is_grid) = (&self.observed[slot].tokens, self.is_grid(slot));
        let (wholes, rows) = match &self.observed[slot.saturating_sub(1)].lengths {
            heights if is_grid => (heights.len(), heights[0]),
            _ => (tokens.len(), 1),
        };
        let (first, marks) = (tokens[..rows].concat(), self.seen_letters(slot));
        if wholes < 2 || marks.len() > FEW_MARKS {
            return;
        }
        for mark in marks {
            let (times, count) = (first.matches(mark).count(), vec![Term::Slot(slot), Term::Letter(mark)]);
            let exactly = Term::relation(Term::Call(Function::Count, count), Op::Equal, Term::Number(times as i128));
            let exactly = if is_grid { Demand::OfGrid(exactly) } else { Demand::Where(exactly) };
            let readings = [
                (times == 2 && (is_grid || !self.has_statement())).then_some(exactly),
                (!self.has_statement()).then_some(Demand::Contains(mark)),
            ];
            if !self.demands(slot).any(|demand| *demand == Demand::Once(mark)) {
                self.guess(slot, readings.into_iter().flatten());
            }
        }
    }

    /// A length that an earlier value or string gives.
    fn share_length(&mut self, slot: usize, doubt: &Doubt) -> bool {
        let mut sizes = self.integers_before(slot);
        sizes.sort_by_key(|other| self.is_count(*other));
        // Where the statement bounds the length itself, one string matches a number only by chance.
        sizes.retain(|_| !self.has_high(slot) || doubt.exists() || self.observed[slot].tokens.len() > 1);
        let mut lengths: Vec<_> = sizes.iter().copied().map(Term::Slot).collect();
        let [least, most] = self.seen_spans[slot];
        if !self.has_high(slot) && least < most {
            let multiples =
                |size| [2, 3].map(|times| Term::binary(Op::Multiply, Term::Number(times), Term::Slot(size)));
            lengths
                .extend(sizes.iter().flat_map(|size| multiples(*size).into_iter().chain([Term::Slot(*size).plus(-1)])));
        }
        if doubt.exists() {
            let is_string = |other: &usize| self.is_text(*other) && self.sees(slot, *other) && !self.is_array(*other);
            let is_related = |other: &usize| {
                let mut named = doubt.sentences().iter().map(|sentence| self.slots_named_in(sentence));
                !self.has_high(slot) || named.any(|named| named.is_empty() || named.contains(other))
            };
            let strings = self.values().into_iter().filter(is_string).filter(is_related);
            let offsets = if least < most { &[0, 1, -1][..] } else { &[0] };
            lengths.extend(strings.flat_map(|other| offsets.iter().map(move |by| Term::length_of(other).plus(*by))));
        }
        let exactly = |length: Term| [(slot, Demand::AtLeast(length.clone())), (slot, Demand::AtMost(length))];
        lengths.into_iter().any(|length| self.try_all(exactly(length), None))
    }

    fn share_form(&mut self, slot: usize, words: &BTreeSet<&str>, is_fixed: bool, doubt: &Doubt) -> bool {
        let letters = self.seen_letters(slot);
        let says = |meaning| {
            self.clauses.iter().any(|clause| clause.section != SectionName::Legend && clause.sentence.says(meaning))
        };
        let mut patterns = Vec::new();
        if letters.iter().any(|c| ":-/.".contains(*c)) || words.iter().all(|word| word.len() == 2) {
            patterns.extend(PATTERNS.map(str::to_owned));
        }
        let is_number = !is_fixed && !says(Meaning::Text) && (doubt.exists() || !self.has_letters(slot))
            || says(Meaning::Cue(Cue::LeadingZero))
            || doubt.sentences().iter().any(|sentence| sentence.says(Meaning::Positive));
        if letters.iter().all(char::is_ascii_digit) && is_number {
            patterns.extend(["[1-9].*", "0|[1-9].*"].map(str::to_owned));
        }
        let has_sign = letters.iter().any(char::is_ascii_punctuation);
        let is_code = letters.iter().any(char::is_ascii_alphanumeric)
            && (words.len() > 1 || has_sign && words.iter().all(|word| word.ends_with(|c: char| c.is_ascii_digit())));
        let is_free = !self.has_high(slot) || self.seen_spans[slot][0] == self.seen_spans[slot][1] && is_fixed;
        if !self.has_letters(slot) && is_code && is_free && !(is_fixed && self.is_grid(slot)) {
            patterns.extend(form_by_place(words).filter(|_| !self.has_statement()));
            patterns.extend(common_form(words));
        }
        patterns.extend(form_of_list(words).filter(|_| doubt.exists()));
        patterns.extend(doubt.sentences().iter().flat_map(|sentence| patterns_of_ends(sentence)));
        let has_brackets = letters.contains(&'(') && letters.contains(&')');
        let is_promised = doubt.exists() || letters.len() == 2 && says(Meaning::Promise);
        let balanced = (has_brackets && is_promised).then_some(Demand::Balanced);
        self.guess(slot, balanced.into_iter().chain(patterns.into_iter().map(Demand::Matches)))
    }

    /// Counts of the characters that a sentence shows, as in "S has at least K `o`s".
    fn share_marks_of(&mut self, slot: usize, sentence: &Sentence) {
        let seen = self.seen_letters(slot);
        let mut marks: BTreeSet<_> = sentence.quoted().flat_map(|text| text.chars()).collect();
        let wants_some = sentence.says(Meaning::Cue(Cue::Some));
        if marks.is_empty() && wants_some && seen.len() <= FEW_MARKS {
            marks = seen.clone();
        }
        let own = Symbol::bare("");
        let amounts =
            sentence.pieces.iter().filter(|piece| !sentence.is_in_chain(piece)).filter_map(|piece| piece.amount());
        let amounts = amounts.filter_map(|amount| self.resolve(&amount, slot, &own));
        let is_amount = |amount: &Term| match amount {
            Term::Slot(other) => !self.is_text(*other) && !self.is_list(*other),
            _ => matches!(amount, Term::Number(2..)),
        };
        let amounts: Vec<_> = amounts.filter(is_amount).take(2).collect();
        let condition = if self.is_grid(slot) { Demand::OfGrid } else { Demand::Where };
        // A list of the alphabet says nothing about counts.
        let wants_one =
            sentence.says(Meaning::Permutation) || sentence.says(Meaning::Cue(Cue::One)) || sentence.counts_marks();
        if marks.is_superset(&seen) && !wants_some && !wants_one {
            return;
        }
        marks.retain(|mark| !self.demands(slot).any(|demand| *demand == Demand::Once(*mark)));
        for &mark in marks.intersection(&seen).take(2 * FEW_MARKS) {
            let count = || Term::Call(Function::Count, vec![Term::Slot(slot), Term::Letter(mark)]);
            let ops: &[Op] = if sentence.says(Meaning::AtMost) {
                &[Op::AtMost]
            } else if sentence.says(Meaning::AtLeast) {
                &[Op::AtLeast]
            } else {
                &[Op::Equal, Op::AtLeast]
            };
            let mut readings = Vec::new();
            if sentence.says(Meaning::Even) {
                readings.push(condition(Term::relation(count().modulo(Term::Number(2)), Op::Equal, Term::Number(0))));
            }
            for op in ops {
                readings.extend(amounts.iter().map(|amount| condition(Term::relation(count(), *op, amount.clone()))));
            }
            readings.extend(wants_some.then_some(Demand::Contains(mark)).or(wants_one.then_some(Demand::Once(mark))));
            self.guess(slot, readings);
        }
    }
}

/// Readings of "starts with `x`" and "does not end with `x`".
fn patterns_of_ends(sentence: &Sentence) -> Vec<String> {
    let is_negated = sentence.says(Meaning::Cue(Cue::Not));
    let words: Vec<_> =
        sentence.quoted().filter(|word| !is_negated || word.len() == 1).map(|word| escape(word)).collect();
    if words.is_empty() {
        return Vec::new();
    }
    let part = if is_negated { format!("[^{}]", words.concat()) } else { format!("({})", words.join("|")) };
    let [starts, ends] = [Cue::Start, Cue::End].map(|cue| sentence.says(Meaning::Cue(cue)));
    let readings =
        [(starts && ends, format!("{part}(.*{part})?")), (starts, format!("{part}.*")), (ends, format!(".*{part}"))];
    readings.into_iter().filter(|(is_said, _)| *is_said).map(|(_, pattern)| pattern).collect()
}
