//! Strings and grids.

use super::Resolver;
use crate::format::error::{Position, Result, quote};
use crate::format::model::{Alphabet, FieldKind, List, ListLayout, Node};
use crate::format::shape::{Automaton, Brackets, Shape};
use crate::format::syntax::{ElementOrder, Extent, Letters};

const MAX_PATTERNS: usize = 32;

impl Resolver {
    pub(super) fn letters(&mut self, name: &str, at: Position, text: &Letters) -> Result<Node> {
        let counted = if text.rows.is_some() { format!("{name}[]") } else { name.to_owned() };
        let rows = text.rows.clone().map(|length| Extent { length, index: text.row_index.clone() });
        let rows = rows.map(|rows| self.extent(&counted, &rows)).transpose()?;
        let row = self.extent(&counted, &Extent { length: text.length.clone(), index: text.index.clone() })?;
        let fault = |message: String| text.alphabet.at.error(message);
        let once = expand(text.once.as_deref().unwrap_or_default()).map_err(fault)?;
        let alphabet = alphabet(text, &once).map_err(fault)?;
        let contains = expand(text.contains.as_deref().unwrap_or_default()).map_err(fault)?;
        let contains = contains.into_iter().map(|letter| char::from(letter).into()).collect();
        let (field, letters) = (self.fields.len(), alphabet.letters.clone());
        let body = Node::Value(self.add_symbol(name, at, FieldKind::Letter(Box::new(alphabet)), letters.len())?);
        let mut list = List { layout: ListLayout::Letters, body, ..row };
        if text.order != ElementOrder::default() {
            list.shapes.push(Shape::Order(field, text.order));
        }
        if let Some(pairs) = &text.balanced {
            let brackets = Brackets::new(&pairs.text, &letters).map_err(|message| pairs.at.error(message))?;
            list.shapes.push(Shape::Balanced(field, brackets));
        }
        if let Some(pattern) = &text.matches {
            self.patterns += 1;
            pattern.at.require(
                self.patterns <= MAX_PATTERNS,
                &format!("a description may have at most {MAX_PATTERNS} patterns"),
            )?;
            let automaton = Automaton::new(&pattern.text, &letters).map_err(|message| pattern.at.error(message))?;
            list.shapes.push(Shape::Matches(field, automaton));
        }
        if let Some(rows) = rows {
            self.fields[field].row_length = Some(list.length);
            list = self.stack(rows, List { layout: ListLayout::Cells, ..list }, at)?;
        }
        let id = self.add_list(List { once, contains, has_letters: true, ..list });
        self.claim(id);
        Ok(Node::List(id))
    }
}

fn alphabet(text: &Letters, once: &[u8]) -> Result<Alphabet, String> {
    let mut letters = expand(&text.alphabet.text)?;
    let mut source = text.alphabet.text.clone();
    source.extend(once.iter().filter(|letter| !letters.contains(letter)).map(|&letter| char::from(letter)));
    letters.retain(|letter| !once.contains(letter));
    // A permutation has no other letters to draw.
    let common = if letters.is_empty() { once.len() } else { letters.len() };
    letters.extend(once);
    let one_case = !(letters.iter().any(u8::is_ascii_lowercase) && letters.iter().any(u8::is_ascii_uppercase));
    let mut places = [None; 256];
    for (place, &letter) in (0..=u8::MAX).zip(&letters) {
        places[usize::from(letter)] = Some(place);
        if one_case && letter.is_ascii_alphabetic() {
            places[usize::from(letter ^ b'a' ^ b'A')] = Some(place);
        }
    }
    Ok(Alphabet { source, letters, common, places })
}

/// A dash makes a range only between two digits or two letters of one case, so `"+-*/"` is four signs.
fn expand(text: &str) -> Result<Vec<u8>, String> {
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    let mut letters = Vec::new();
    let mut rest = text.as_bytes();
    while let Some(&first) = rest.first() {
        let (last, used) = match *rest {
            [_, b'-', last, ..] if classes.iter().any(|class| class(&first) && class(&last)) => (last, 3),
            _ => (first, 1),
        };
        if first == b' ' {
            return Err("an alphabet cannot hold a space: describe a sentence as an array of strings".to_owned());
        }
        if first > last {
            return Err(format!("the range {} runs backwards", quote(&rest[..used])));
        }
        for letter in first..=last {
            if !letters.contains(&letter) {
                letters.push(letter);
            }
        }
        rest = &rest[used..];
    }
    Ok(letters)
}
