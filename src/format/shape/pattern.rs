//! Strings that match a regular expression. Letters are known by their places in the alphabet.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use super::Mending;
use crate::format::error::quote;

const MAX_STATES: usize = 2000;
const MAX_BYTES: usize = 4 << 20;

/// It starts in state 0.
#[derive(Clone, Debug)]
pub(in crate::format) struct Automaton {
    pub shown: String,
    /// For each state, the one that each letter leads to.
    next: Vec<Vec<usize>>,
    /// For each number of letters, the states from which so many can complete a match. The rows from
    /// `cycle` on repeat forever.
    endings: Vec<Vec<bool>>,
    cycle: usize,
}

impl Automaton {
    pub fn new(pattern: &str, alphabet: &[u8]) -> Result<Automaton, String> {
        let config = syntax::Config::new().unicode(false).utf8(false);
        let tree = syntax::parse_with(pattern, &config).map_err(|error| {
            format!(
                "this pattern is not a regular expression: {}",
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")
            )
        })?;
        let nfa = thompson::Compiler::new()
            .configure(thompson::Config::new().utf8(false).nfa_size_limit(Some(MAX_BYTES)))
            .build_from_hir(&tree);
        let automaton = nfa.ok().and_then(|nfa| Automaton::explore(nfa, alphabet, quote(pattern)));
        let automaton =
            automaton.ok_or("this pattern is too large: state a long length in string(...), not in braces")?;
        let can_match = automaton.endings.iter().any(|states| states[0]);
        if can_match { Ok(automaton) } else { Err("no string of this alphabet matches the pattern".to_owned()) }
    }

    fn explore(nfa: thompson::NFA, alphabet: &[u8], shown: String) -> Option<Automaton> {
        // Clearing the cache would rename the states.
        let config =
            DFA::config().match_kind(MatchKind::All).cache_capacity(MAX_BYTES).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut cache = dfa.create_cache();
        let mut states = vec![dfa.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes)).ok()?];
        let (mut numbers, mut next, mut ends) = (HashMap::from([(states[0], 0)]), Vec::new(), Vec::new());
        while let Some(&state) = states.get(next.len()) {
            let mut row = Vec::new();
            for &letter in alphabet {
                let target = dfa.next_state(&mut cache, state, letter).ok().filter(|_| states.len() <= MAX_STATES)?;
                row.push(*numbers.entry(target).or_insert_with(|| {
                    states.push(target);
                    states.len() - 1
                }));
            }
            next.push(row);
            ends.push(dfa.next_eoi_state(&mut cache, state).ok()?.is_match());
        }
        let (mut endings, mut seen) = (Vec::new(), HashMap::new());
        let mut targets = next.clone();
        for row in &mut targets {
            row.sort_unstable();
            row.dedup();
        }
        while endings.len() <= MAX_STATES {
            if let Some(cycle) = seen.insert(ends.clone(), endings.len()) {
                return Some(Automaton { shown, next, endings, cycle });
            }
            let longer = targets.iter().map(|row| row.iter().any(|&target| ends[target])).collect();
            endings.push(std::mem::replace(&mut ends, longer));
        }
        None
    }

    fn can_end(&self, state: usize, letters: usize) -> bool {
        let row = letters
            .checked_sub(self.cycle)
            .map_or(letters, |more| self.cycle + more % (self.endings.len() - self.cycle));
        self.endings[row][state]
    }

    /// The place of the first letter after which a string of this length cannot match.
    pub(super) fn mismatch(&self, letters: &[i64]) -> Option<usize> {
        let mut state = 0;
        if !self.can_end(state, letters.len()) {
            return Some(letters.len());
        }
        (0..letters.len()).find(|&at| {
            state = self.next[state][letters[at] as usize];
            !self.can_end(state, letters.len() - 1 - at)
        })
    }

    /// Takes the nearest length that can match, and keeps each letter that leaves a match possible.
    pub(super) fn mend(
        &self,
        letters: &mut Vec<i64>,
        lengths: RangeInclusive<usize>,
        mending: &mut Mending,
    ) -> Option<()> {
        let shorter = (*lengths.start()..=letters.len()).rev();
        let longer = (letters.len()..=*lengths.end()).take(MAX_STATES + 1);
        let length = shorter.chain(longer).find(|&length| self.can_end(0, length))?;
        letters.resize(length, 0);
        // Random letters would leave the first parts of a pattern such as a*b*c* at once.
        let (lingers, mut state) = (mending.below(2) == 1, 0);
        for (left, letter) in (0..length).rev().zip(letters) {
            let row = &self.next[state];
            let stays =
                lingers && row.contains(&state) && self.can_end(state, left) && mending.below(length / 4 + 1) > 0;
            let fits = |letter: &usize| if stays { row[*letter] == state } else { self.can_end(row[*letter], left) };
            if !fits(&(*letter as usize)) {
                let mut fitting = (0..row.len()).filter(fits);
                *letter = fitting.nth(mending.below(fitting.clone().count()))? as i64;
            }
            state = row[*letter as usize];
        }
        Some(())
    }
}
