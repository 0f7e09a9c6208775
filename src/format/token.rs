//! The value of one token of an input.

use std::hash::{DefaultHasher, Hasher};

/// The word that `token` is, or else the only one that it is in another letter case.
pub(super) fn find_word(words: &[String], token: &[u8]) -> Option<usize> {
    words.iter().position(|word| word.as_bytes() == token).or_else(|| {
        let mut alike = (0..words.len()).filter(|&at| token.eq_ignore_ascii_case(words[at].as_bytes()));
        alike.next().filter(|_| alike.next().is_none())
    })
}

#[inline]
pub(super) fn integer(token: &[u8]) -> Option<i64> {
    let (is_negative, digits) = split_sign(token);
    signed(is_negative, append_digits(0, digits).filter(|_| !digits.is_empty())?)
}

/// `token * 10^digits`, if that is whole.
pub(super) fn decimal(token: &[u8], digits: u32) -> Option<i64> {
    let (is_negative, rest) = split_sign(token);
    let mut parts = rest.splitn(2, |&byte| byte == b'.');
    let (whole, fraction) = (parts.next()?, parts.next().unwrap_or_default());
    let (kept, excess) = fraction.split_at(fraction.len().min(digits as usize));
    if whole.len() + fraction.len() == 0 || excess.iter().any(|&byte| byte != b'0') {
        return None;
    }
    let size = append_digits(append_digits(0, whole)?, kept)?;
    signed(is_negative, size.checked_mul(10u64.pow(digits - kept.len() as u32))?)
}

/// Appends `value / 10^digits`, with all of those digits.
pub(super) fn write_number(text: &mut Vec<u8>, value: impl itoa::Integer, digits: u32) {
    let mut buffer = itoa::Buffer::new();
    let number = buffer.format(value).as_bytes();
    let (sign, size) = number.split_at(usize::from(number[0] == b'-'));
    let zeros = std::iter::repeat_n(&b'0', (digits as usize + 1).saturating_sub(size.len()));
    text.extend(sign.iter().chain(zeros).chain(size));
    if digits > 0 {
        text.insert(text.len() - digits as usize, b'.');
    }
}

pub(super) fn spell_number(value: i128, digits: u32) -> String {
    let mut text = Vec::new();
    write_number(&mut text, value, digits);
    String::from_utf8_lossy(&text).into_owned()
}

fn split_sign(token: &[u8]) -> (bool, &[u8]) {
    match token {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, token),
    }
}

#[inline]
fn append_digits(size: u64, digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(size, |size, byte| {
        let digit = char::from(*byte).to_digit(10)?;
        size.checked_mul(10)?.checked_add(digit.into())
    })
}

fn signed(is_negative: bool, size: u64) -> Option<i64> {
    if is_negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() }
}

/// Stands for a text in a set, or orders texts faster than their bytes would.
pub(super) fn fingerprint(text: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text);
    hasher.finish()
}
