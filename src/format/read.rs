//! Reads an input as a person may have typed it, checks it, and writes it cleanly.
//!
//! Strict validation is the same reading, plus the demand that cleaning changed nothing.

use super::cursor::{Cursor, describe};
use super::error::{FormatError, Result, quote};
use super::layout::{InputBuilder, MAX_EMPTY_ELEMENTS, Walker};
use super::model::{Action, FREE_LENGTH, Field, FieldId, FieldKind, Format, List, ListId, ListLayout};
use super::shape::ColumnStarts;
use super::token::{decimal, find_word, integer};
use super::tree::ParsedInput;

const MAX_VALUES: usize = 10_000_000;

impl Format {
    /// Checks an input's values and its exact layout. An error points into the input.
    pub fn validate(&self, input: &[u8]) -> Result<()> {
        let clean = self.normalize(input)?;
        if clean == input {
            return Ok(());
        }
        let at = clean.iter().zip(input).take_while(|(a, b)| a == b).count();
        let (cursor, wanted) = (Cursor::new(input, at), describe(&clean[at..]));
        Err(match cursor.peek() {
            Some(b'\r') => cursor.error(at, format!("expected {wanted}, found a carriage return")),
            _ => cursor.unexpected(at, &wanted),
        })
    }

    /// The clean form of an input as a person typed it. An error points into the input.
    pub fn normalize(&self, input: &[u8]) -> Result<Vec<u8>> {
        Ok(read(InputBuilder::new(self, false), input)?.bytes)
    }

    /// The clean form of an input, with its values. There may be about 10^7 of them.
    pub fn read(&self, input: &[u8]) -> Result<ParsedInput<'_>> {
        read(InputBuilder::new(self, true), input).map(|built| ParsedInput::new(self, built.bytes, built.tree))
    }
}

fn read<'a>(mut input: InputBuilder<'a>, text: &[u8]) -> Result<InputBuilder<'a>> {
    input.bytes.reserve(text.len() + 1);
    let root = &input.format.root;
    let mut reader = InputReader { input, cursor: Cursor::new(text, 0), empty_elements: 0, looked_ahead: 0 };
    reader.node(root)?;
    reader.cursor.seek();
    match reader.cursor.peek() {
        None => Ok(reader.input),
        Some(_) => Err(reader.cursor.unexpected(reader.cursor.at, "the end of the input")),
    }
}

struct InputReader<'a, 'text> {
    input: InputBuilder<'a>,
    cursor: Cursor<'text>,
    empty_elements: usize,
    /// Looking ahead has found only empty lines up to here, and need not cross them again.
    looked_ahead: usize,
}

impl<'a> Walker<'a> for InputReader<'a, '_> {
    fn input(&mut self) -> &mut InputBuilder<'a> {
        &mut self.input
    }

    fn before_literal(&mut self, word: &str) -> Result<()> {
        match self.cursor.token() {
            token if token.eq_ignore_ascii_case(word.as_bytes()) => Ok(()),
            token => Err(self.cursor.unexpected(self.cursor.at - token.len(), &quote(word))),
        }
    }

    fn before_line_end(&mut self) -> Result<()> {
        self.cursor.skip_blanks();
        if self.cursor.in_line && !self.cursor.at_line_end() {
            return Err(self.cursor.unexpected(self.cursor.at, "the end of the line"));
        }
        self.cursor.skip_line_end();
        self.cursor.in_line = false;
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        let cursor = self.cursor;
        self.input.act(action).map_err(|error| cursor.error(cursor.last_token_end(), error.message))
    }

    fn shaped_list(&mut self, id: ListId) -> Result<()> {
        self.list(id)
    }

    fn value(&mut self, id: FieldId) -> Result<()> {
        let field = &self.input.format.fields[id];
        let (start, value) = self.scan(field);
        let cursor = &self.cursor;
        let value = value.ok_or_else(|| cursor.unexpected(start, &field.expectation(cursor.text.get(start))))?;
        let (low, high) = self.input.range(field).map_err(|error| cursor.error(start, error.message))?;
        if value < low || value > high {
            let [value, low, high] = [value, low, high].map(|number| field.show(number));
            return Err(cursor.error(start, format!("{} is {value}, outside {low}..{high}", field.name)));
        }
        self.input.admit(id, value).map_err(|error| cursor.error(start, error.message))?;
        self.input.write(id);
        Ok(())
    }

    fn list(&mut self, id: ListId) -> Result<()> {
        let list = &self.input.format.lists[id];
        let length = &self.input.format.fields[list.length];
        let (first, written) = (self.cursor, self.input.bytes.len());
        let fault = |error: FormatError| first.error_at_token(error.message);
        let (least, most) = self.input.open(list).map_err(fault)?;
        if list.layout != ListLayout::Lines {
            // An empty line is a list of no elements, where that is allowed.
            if least > 0 { self.cursor.seek() } else { self.cursor.skip_blanks() }
        }
        let (is_free, is_related) = (length.kind == FREE_LENGTH, list.distinct || list.sorted || list.graph.is_some());
        let columns = (!list.shapes.is_empty()).then(|| ColumnStarts::new(&self.input, list));
        let (mut count, mut starts, mut texts) = (0, Vec::new(), Vec::new());
        while if is_free { self.continues(list) } else { count < most } {
            if count == most {
                return Err(self.cursor.error_at_token(format!("{} must be at most {most}", length.title())));
            }
            let (start, written) = (self.cursor.at, self.input.bytes.len());
            self.read_element(list, count)?;
            if is_related || columns.is_some() {
                starts.push(start);
            }
            if list.distinct && list.sole_field().is_none() {
                texts.push(self.input.bytes.len() - self.input.since(written).len()..self.input.bytes.len());
            }
            count += 1;
        }
        if count < least {
            return Err(first.error_at_token(format!("{} is {count}, outside {least}..{most}", length.title())));
        }
        if list.layout == ListLayout::Letters && count > 0 && self.cursor.in_token() {
            let wanted = format!("{} to end after {count} characters", length.name);
            return Err(self.cursor.unexpected(self.cursor.at, &wanted));
        }
        self.input.admit(list.length, count).map_err(fault)?;
        let blame = |(element, message): (Option<usize>, String)| {
            let mut blamed = first;
            blamed.at = element.map_or(first.at, |element| starts[element]);
            Err(blamed.error_at_token(message))
        };
        if is_related && let Some(broken) = self.input.broken_relation(list, &texts) {
            return blame(broken);
        }
        self.input.close(list, written).map_err(fault)?;
        columns.and_then(|columns| self.input.broken_shape(list, &columns)).map_or(Ok(()), blame)
    }
}

impl InputReader<'_, '_> {
    /// Steps over a value of the kind of `field`, and gives where it started.
    #[inline]
    fn scan(&mut self, field: &Field) -> (usize, Option<i64>) {
        if let FieldKind::Letter(alphabet) = &field.kind {
            let (start, byte) = (self.cursor.at, self.cursor.peek());
            self.cursor.at += usize::from(byte.is_some());
            return (start, byte.and_then(|byte| alphabet.places[usize::from(byte)]).map(i64::from));
        }
        let token = self.cursor.token();
        let value = match &field.kind {
            FieldKind::Word(words) => find_word(words, token).map(|place| place as i64),
            FieldKind::Number { digits: digits @ 1.. } => decimal(token, *digits),
            _ => integer(token),
        };
        (self.cursor.at - token.len(), value)
    }

    /// Whether a list of free length has another element.
    fn continues(&mut self, list: &List) -> bool {
        let mut ahead = self.cursor;
        match list.layout {
            ListLayout::Letters | ListLayout::Cells => ahead.in_token(),
            ListLayout::Words => {
                ahead.skip_blanks();
                !ahead.at_line_end()
            }
            ListLayout::Lines => {
                ahead.at = ahead.at.max(self.looked_ahead);
                ahead.seek();
                self.looked_ahead = ahead.at;
                !ahead.ends_repeat(&list.sentinel)
            }
        }
    }

    #[inline]
    fn read_element(&mut self, list: &List, done: i64) -> Result<()> {
        if list.layout.is_text() && done == 0 {
            self.cursor.seek();
        } else if list.layout == ListLayout::Cells {
            self.cursor.skip_blanks();
        }
        let start = self.cursor.at;
        self.element(list, done)?;
        self.empty_elements += usize::from(self.cursor.at == start);
        if self.empty_elements > MAX_EMPTY_ELEMENTS {
            return Err(self.cursor.error(start, format!("more than {MAX_EMPTY_ELEMENTS} elements are empty")));
        }
        if self.input.keeps_all && self.input.tree.order.len() > MAX_VALUES {
            return Err(self.cursor.error(start, "the input has too many values to edit"));
        }
        Ok(())
    }
}
