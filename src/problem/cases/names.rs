//! The words in a path that say whether a file is an input or an answer.

use std::ops::Range;

use FileRole::{Answer, Input, Output, Result};
use WordPlace::{Anywhere, Ending, Paired};

/// Of two inputs or two answers for one case, the later role wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    /// An input only if an answer is named after it.
    Unmarked,
    Input,
    Result,
    Output,
    Answer,
}

impl FileRole {
    pub fn is_input(self) -> bool {
        self <= Input
    }
}

/// Where a word has its meaning.
#[derive(Clone, Copy, PartialEq)]
enum WordPlace {
    Anywhere,
    /// As an ending, or in a file's name if that gives the file a partner.
    Paired,
    Ending,
}

#[rustfmt::skip]
const WORDS: [(FileRole, WordPlace, &[&str]); 8] = [
    (Input, Anywhere, &["in", "inp", "input", "inputs", "stdin", "entrada", "eingabe", "入力", "输入", "輸入", "입력",
        // As macOS stores it.
        "\u{110b}\u{1175}\u{11b8}\u{1105}\u{1167}\u{11a8}"]),
    (Input, Paired, &["i"]),
    (Result, Paired, &["res", "result", "results"]),
    (Output, Anywhere, &["out", "output", "outputs", "stdout", "salida", "saida", "ausgabe", "出力", "输出", "輸出", "출력",
        "\u{110e}\u{116e}\u{11af}\u{1105}\u{1167}\u{11a8}"]),
    (Output, Paired, &["o", "ou", "oup"]),
    (Answer, Anywhere, &["ans", "answer", "answers", "expect", "expected", "答案", "解答", "정답",
        "\u{110c}\u{1165}\u{11bc}\u{1103}\u{1161}\u{11b8}"]),
    (Answer, Paired, &["ok", "sol", "solution", "exp", "cor", "ref"]),
    (Answer, Ending, &["a"]),
];
/// A word of this many bytes needs no gap around it, as in `sampleinput1`.
const LONG_WORD: usize = 5;
/// Endings that say nothing of a file's role.
pub const PLAIN_ENDINGS: [&str; 3] = ["txt", "dat", "data"];
const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

#[derive(Clone)]
struct Mark {
    span: Range<usize>,
    role: FileRole,
    place: WordPlace,
}

/// Which words are taken out of two paths to see whether the rest is the same.
#[derive(Clone, Copy)]
pub enum Cut {
    /// `1.in` and `1.out`, or `01` and `01.a`.
    Ending,
    /// `in/1.txt` and `out/1.txt`.
    Folders,
    /// `input1.txt` and `output1.txt`.
    Word,
    /// `in/1.in` and `out/1.out`.
    FoldersAndName,
    /// Every such word; nor do letter case, separators and leading zeros count.
    Everything,
}

impl Cut {
    pub const CLOSEST_FIRST: [Self; 5] =
        [Self::Ending, Self::Folders, Self::Word, Self::FoldersAndName, Self::Everything];
}

/// One way to read a path: as this part of the case with this key.
pub struct Reading {
    pub role: FileRole,
    pub key: String,
}

/// A file's path within a case folder.
pub struct Name {
    /// Without a plain ending.
    text: String,
    folders: Vec<Mark>,
    ending: Option<Mark>,
    /// The others in the file's own name.
    words: Vec<Mark>,
}

impl Name {
    pub fn new(path: &str) -> Self {
        let is_plain = |ending: &str| PLAIN_ENDINGS.iter().any(|plain| plain.eq_ignore_ascii_case(ending));
        let text = path.rsplit_once('.').filter(|(_, ending)| is_plain(ending)).map_or(path, |(stem, _)| stem);
        let file_start = text.rfind('/').map_or(0, |slash| slash + 1);
        let (mut folders, mut words): (Vec<_>, Vec<_>) =
            marks(text).into_iter().partition(|mark| mark.span.start < file_start);
        folders.retain(|mark| mark.place == Anywhere);

        let is_ending = |mark: &Mark| {
            let mut after = text[mark.span.end..].chars();
            text[..mark.span.start].ends_with('.') && after.next().is_none_or(|next| !next.is_alphabetic())
        };
        let endings = words.iter().enumerate().filter(|(_, mark)| is_ending(mark));
        let ending = endings.max_by_key(|(_, mark)| mark.place == Anywhere).map(|(position, _)| position);
        let ending = ending.map(|position| words.remove(position));
        let is_sure = ending.is_some() || words.iter().any(|mark| mark.place == Anywhere);
        words.retain(|mark| mark.place == if is_sure { Anywhere } else { Paired });
        // A `solution1.txt` beside `output1.txt` is more likely prose than the answer.
        for word in words.iter_mut().filter(|word| word.place == Paired && word.role == Answer) {
            word.role = Result;
        }
        Self { text: text.into(), folders, ending, words }
    }

    pub fn readings(&self, cut: Cut) -> Vec<Reading> {
        let reading = |role, marks: &[&[Mark]]| Reading { role, key: self.without(marks) };
        let each = |marks: &[Mark], folders: &[Mark]| {
            marks.iter().map(|mark| reading(mark.role, &[folders, std::slice::from_ref(mark)])).collect()
        };
        match (cut, &self.ending) {
            (Cut::Ending, Some(_)) => each(self.ending.as_slice(), &[]),
            (Cut::Ending, None) => vec![reading(FileRole::Unmarked, &[])],
            (Cut::Folders, _) => Vec::from_iter(self.folders.last().map(|last| reading(last.role, &[&self.folders]))),
            (Cut::Word, Some(_)) => Vec::new(),
            (Cut::Word, None) if self.words.is_empty() => vec![reading(self.role_of_folder(), &[])],
            (Cut::Word, None) => each(&self.words, &[]),
            (Cut::FoldersAndName, Some(_)) => each(self.ending.as_slice(), &self.folders),
            (Cut::FoldersAndName, None) if self.words.is_empty() => vec![reading(self.likely_role(), &[&self.folders])],
            (Cut::FoldersAndName, None) => each(&self.words, &self.folders),
            (Cut::Everything, _) => {
                let rest = self.without(&[&self.folders, &self.words, self.ending.as_slice()]);
                vec![Reading { role: self.likely_role(), key: fold(&rest) }]
            }
        }
    }

    /// What the path says even if the file has no partner.
    pub fn sure_role(&self) -> FileRole {
        match (&self.ending, self.role_of_folder()) {
            (Some(ending), _) => ending.role,
            (None, FileRole::Unmarked) => {
                self.main_word().filter(|word| word.place == Anywhere).map_or(FileRole::Unmarked, |word| word.role)
            }
            (None, role) => role,
        }
    }

    pub fn has_marked_ending(&self) -> bool {
        self.ending.is_some()
    }

    pub fn has_marked_folder(&self) -> bool {
        !self.folders.is_empty()
    }

    /// The name of this input's case, where no key gives one.
    pub fn case_name(&self) -> String {
        let mark = self.ending.as_ref().or(self.main_word().filter(|word| word.role == Input));
        self.without(&[mark.map_or(&[], std::slice::from_ref)])
    }

    fn likely_role(&self) -> FileRole {
        match self.sure_role() {
            FileRole::Unmarked => self.main_word().or(self.folders.last()).map_or(FileRole::Unmarked, |mark| mark.role),
            role => role,
        }
    }

    /// That of the nearest folder whose whole name is such a word.
    fn role_of_folder(&self) -> FileRole {
        let is_whole = |mark: &&Mark| self.starts_part(mark) && self.text[mark.span.end..].starts_with('/');
        self.folders.iter().rfind(is_whole).map_or(FileRole::Unmarked, |mark| mark.role)
    }

    /// The word that starts the file's name, or else the last.
    fn main_word(&self) -> Option<&Mark> {
        self.words.first().filter(|first| self.starts_part(first)).or(self.words.last())
    }

    fn starts_part(&self, mark: &Mark) -> bool {
        mark.span.start == 0 || self.text[..mark.span.start].ends_with('/')
    }

    /// Each word takes one separator with it.
    fn without(&self, marks: &[&[Mark]]) -> String {
        let mut spans: Vec<_> = marks.iter().copied().flatten().map(|mark| mark.span.clone()).collect();
        spans.sort_by_key(|span| span.start);
        let mut text = self.text.clone();
        for mut span in spans.into_iter().rev() {
            if text[..span.start].ends_with(SEPARATORS) {
                span.start -= 1;
            } else if text[span.end..].starts_with(SEPARATORS) {
                span.end += 1;
            }
            text.replace_range(span, "");
        }
        text.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}

fn marks(text: &str) -> Vec<Mark> {
    let bytes = text.as_bytes();
    // Words end where letters do, and where a capital follows a small letter.
    let is_gap = |at: usize| match (at.checked_sub(1).map(|before| bytes[before]), bytes.get(at)) {
        (Some(before), Some(after)) if before.is_ascii_alphabetic() && after.is_ascii_alphabetic() => {
            before.is_ascii_lowercase() && after.is_ascii_uppercase()
        }
        _ => true,
    };
    let mut marks: Vec<Mark> = Vec::new();
    for (start, _) in text.char_indices().filter(|(_, letter)| letter.is_alphabetic()) {
        if marks.last().is_some_and(|last| start < last.span.end) {
            continue;
        }
        let mut longest: Option<Mark> = None;
        for (role, place, words) in WORDS {
            for word in words {
                let end = start + word.len();
                if bytes.get(start..end).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
                    && (word.len() >= LONG_WORD || is_gap(start) && is_gap(end))
                    && longest.as_ref().is_none_or(|other| other.span.end < end)
                {
                    longest = Some(Mark { span: start..end, role, place });
                }
            }
        }
        marks.extend(longest);
    }
    marks
}

/// Its words in small letters and its numbers without leading zeros.
fn fold(text: &str) -> String {
    let letters: Vec<_> = text.to_lowercase().chars().collect();
    let kind = |letter: &char| (letter.is_ascii_digit(), letter.is_alphanumeric());
    let mut folded = String::new();
    for run in letters.chunk_by(|one, other| kind(one) == kind(other)).filter(|run| run[0].is_alphanumeric()) {
        folded.extend(run.iter().skip_while(|&&letter| letter == '0'));
        folded.push(' ');
    }
    folded
}
