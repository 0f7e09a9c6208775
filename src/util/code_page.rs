//! File names that are not UTF-8. Windows zips them in the system's code page, and does not say which that is.

use std::collections::HashSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, WINDOWS_1252};

#[derive(Clone, Copy)]
pub enum CodePage {
    /// CP850, which has the accented letters of CP437 in the same places. The detector knows neither.
    WesternDos,
    Other(&'static Encoding),
}

impl CodePage {
    pub fn of_names<'a>(names: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let mut words = HashSet::new();
        for name in names.filter(|name| str::from_utf8(name).is_err()) {
            detector.feed(name, false);
            detector.feed(b"\n", false);
            let all = name.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic());
            words.extend(all.filter(|word| !word.is_ascii()));
        }
        let latin_words = |page: Self| words.iter().filter(|word| is_latin_word(&page.decode(word))).count();
        if latin_words(Self::WesternDos) > latin_words(Self::Other(WINDOWS_1252)).max(words.len() / 2) {
            return Self::WesternDos;
        }
        Self::Other(detector.guess(None, Utf8Detection::Deny))
    }

    /// A name that is UTF-8 stays as it is.
    pub fn decode(self, name: &[u8]) -> String {
        match (str::from_utf8(name), self) {
            (Ok(name), _) => name.into(),
            (_, Self::WesternDos) => yore::code_pages::CP850.decode(name).into_owned(),
            (_, Self::Other(encoding)) => encoding.decode_without_bom_handling(name).0.into_owned(),
        }
    }
}

/// It is mostly ASCII, and the rest are letters in a likely case. A wrong code page seldom gives that.
fn is_latin_word(word: &str) -> bool {
    let letters: Vec<_> = word.chars().collect();
    let is_stray_capital = |pair: &[char]| pair[0].is_lowercase() && pair[1].is_uppercase() && !pair[1].is_ascii();
    letters.iter().all(|letter| letter.is_alphabetic())
        && letters.iter().filter(|letter| letter.is_ascii()).count() * 2 > letters.len()
        && !letters.windows(2).any(is_stray_capital)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, GBK, IBM866, SHIFT_JIS, WINDOWS_1250};

    use super::*;

    fn read(names: &[u8]) -> String {
        CodePage::of_names(names.split(|&byte| byte == b'|')).decode(names)
    }

    #[test]
    fn names_from_western_dos_are_read() {
        assert_eq!(read(b"M\x81ller/p1.py"), "Müller/p1.py");
        assert_eq!(read(b"Jos\x82.c"), "José.c");
        assert_eq!(read(b"Jo\xc6o|Wei\xe1|\x90lise|\x85 faire"), "João|Weiß|Élise|à faire");
    }

    #[test]
    fn other_code_pages_are_not_taken_for_it() {
        for (encoding, names) in [
            (WINDOWS_1252, "González/p1.py|Jäger/p1.py"),
            (WINDOWS_1252, "José García|Müller|Hélène"),
            (WINDOWS_1250, "Michał Wiśniewski|Paweł Dąbrowski|Małgorzata Zając"),
            (SHIFT_JIS, "山田太郎/課題1.c|田中さくら/Test用.c"),
            (GBK, "张伟/第一次作业.c|王芳/hw作业.c"),
            (EUC_KR, "김철수/과제1.c|이영희/hw과제.c"),
            (IBM866, "Иванов/задача1.c|Петрова/решение.c"),
        ] {
            assert_eq!(read(&encoding.encode(names).0), names);
        }
    }
}
