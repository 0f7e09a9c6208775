//! Queries that the text shows in passing, as in "`1 x y`: add y to x".

use super::block::{BlockCell, BlockRow, keyword, row};
use super::{RowEntry, Sketch, SketchPart};
use crate::infer::term::{Symbol, Term};
use crate::infer::text::{PieceKind, Sentence, sentences};

const MAX_FORMS: usize = 8;

/// One row for each first word, or none if the text shows fewer than two.
pub fn forms(input: &[Sentence], legend: &[Sentence]) -> Vec<BlockRow> {
    let mut forms: Vec<BlockRow> = Vec::new();
    for sentence in input.iter().chain(legend) {
        let texts =
            sentence.quoted().enumerate().filter(|(at, text)| *at == 0 || text.contains(' ')).map(|(_, text)| &**text);
        let texts = texts.chain(sentence.text.split_once(':').map(|(start, _)| start));
        for form in texts.filter_map(|text| row(sentences(text).first()?)).chain(unquoted(sentence)) {
            let Some(word) = keyword(&form) else { continue };
            if form[1..].iter().any(|cell| matches!(cell, BlockCell::Word(_))) {
                continue;
            }
            match forms.iter().position(|known| keyword(known) == Some(word)) {
                Some(known) if forms[known].len() == 1 => forms[known] = form,
                None if forms.len() < MAX_FORMS => forms.push(form),
                _ => {}
            }
        }
    }
    if forms.len() > 1 { forms } else { Vec::new() }
}

/// A digit or a sign in quotes, and then names with only blanks between them.
fn unquoted(sentence: &Sentence) -> impl Iterator<Item = BlockRow> {
    sentence.pieces.iter().enumerate().filter_map(|(at, piece)| {
        let word = match &piece.kind {
            PieceKind::Term(Term::Number(kind @ 0..=9)) if !sentence.is_in_chain(piece) => kind.to_string(),
            PieceKind::Quoted(word) if !word.contains(' ') => word.clone(),
            _ => return None,
        };
        let names = sentence.pieces[at + 1..].iter().map_while(|piece| piece.term()?.symbol());
        let form: BlockRow = [BlockCell::Word(word)].into_iter().chain(names.cloned().map(BlockCell::Single)).collect();
        (form.len() > 1).then_some(form)
    })
}

/// The names that the forms give to the values of a layout's queries.
pub fn names<'a>(sketch: &Sketch, forms: &'a [BlockRow]) -> Vec<Option<&'a Symbol>> {
    let mut names = vec![None; sketch.labels.len()];
    for part in sketch.sites().iter().filter_map(|site| site.body).flatten() {
        let SketchPart::Row(entries) = part else { continue };
        let RowEntry::Word(word) = &entries[0] else { continue };
        let form = forms.iter().find(|form| keyword(form) == Some(word) && form.len() == entries.len());
        for pair in entries.iter().zip(form.into_iter().flatten()) {
            if let (RowEntry::Value { slot, length: None }, BlockCell::Single(symbol)) = pair {
                names[*slot] = Some(symbol);
            }
        }
    }
    names
}
