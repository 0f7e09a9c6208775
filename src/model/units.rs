//! Times and sizes as people type them.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;

use super::MIB;

const LONGEST_TIME: Duration = Duration::from_secs(365 * 86_400);
const LARGEST_SIZE: u64 = 1 << 40;

/// `2s`, `1.5 s`, `500ms`, `10m`. A bare number is seconds.
pub fn parse_time(text: &str) -> Result<Duration> {
    let text = text.trim().to_lowercase();
    let time = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.replace(' ', "")).ok(),
    };
    let time = time.context("expected a time such as 2s or 500ms")?;
    ensure!((Duration::from_millis(1)..=LONGEST_TIME).contains(&time), "the time must be between 1ms and a year");
    Ok(time)
}

/// `256MiB`, `1.5 GiB`, `64k`. As on judges, MB means MiB, and so does a bare number.
pub fn parse_size(text: &str) -> Result<u64> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let unit = match text[number.len()..].trim_end_matches('b').trim_end_matches('i') {
        "" if number == text => "mib".to_owned(),
        "" => "b".to_owned(),
        prefix => format!("{prefix}ib"),
    };
    let Ok(ByteSize(size)) = format!("{} {unit}", number.trim()).parse() else {
        bail!("expected a size such as 256MiB");
    };
    ensure!((1..=LARGEST_SIZE).contains(&size), "the size must be between 1 B and 1 TiB");
    Ok(size)
}

pub fn parse_memory(text: &str) -> Result<u64> {
    let size = parse_size(text)?;
    ensure!(size >= MIB, "no program starts in less than 1 MiB");
    Ok(size)
}

/// `2 s`, `1.5 s` or `250 ms`.
pub fn show_time(time: Duration) -> String {
    match time.as_millis() {
        0 => format!("{} µs", time.as_micros()),
        millis @ 1..1000 => format!("{millis} ms"),
        millis => format!("{} s", (millis / 10) as f64 / 100.0),
    }
}

/// `256 MiB` or `1.3 MiB`.
pub fn show_size(bytes: u64) -> String {
    ByteSize(bytes).to_string().replace(".0 ", " ")
}

/// `33,554,432`.
pub fn show_count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// `1 case` or `2,000 cases`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", show_count(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_typed() {
        for (text, millis) in [("2s", 2000), ("2", 2000), ("0.5", 500), ("1.5 s", 1500), ("250MS", 250), ("1m", 60_000)]
        {
            assert_eq!(parse_time(text).unwrap(), Duration::from_millis(millis), "{text}");
        }
        for text in ["0", "0s", "-1", "nan", "inf", "fast", "", "1e30"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_binary() {
        for text in ["256", "256M", "256MB", "256 MiB", "256mb", "0.25GB", "262144k", "268435456B"] {
            assert_eq!(parse_size(text).unwrap(), 256 * MIB, "{text}");
        }
        for text in ["0", "-5MB", "lots", "", "9999999TB", "5 apples"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
