//! Users' text, made harmless to show.

use std::fmt::Write;

/// Spells out whatever could drive a terminal, reorder text or hide. Newlines and tabs stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        // Writing to a String cannot fail.
        let _ = match letter {
            '\n' | '\t' => shown.write_char(letter),
            '\0'..='\x1f' | '\x7f' => write!(shown, "{}", (letter as u8).escape_ascii()),
            '\u{80}'..='\u{9f}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                write!(shown, "{}", letter.escape_unicode())
            }
            _ => shown.write_char(letter),
        };
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::results::as_text;

    #[test]
    fn control_bytes_are_spelled_out() {
        assert_eq!(printable(&as_text(b"\x1b[2J\r\xff\xe2\x80\xae\xed\x95\x9c")), "\\x1b[2J\\r\\xff\\u{202e}한");
    }
}
