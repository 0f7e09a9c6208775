//! A submission's source as its compiler sees it: without comments and disabled branches.

use regex_lite::{Captures, Regex};
use unicode_width::UnicodeWidthStr;

use super::{Define, Language, Source, Table, branches};
use crate::model::{Figure, Hint, MIB};
use crate::util::{files, regex};

/// A larger source is generated, and is not searched.
const LARGEST_SEARCHED: u64 = MIB;
const QUOTED_CHARACTERS: usize = 70;
const STRINGS: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;

pub struct Code {
    pub name: String,
    /// The id of its language, then of those that it is `like`.
    pub lineage: Vec<String>,
    /// As typed.
    text: String,
    /// Line for line the same, with only what takes effect.
    live: Vec<String>,
    is_utf8: bool,
}

impl Code {
    /// `None` for anything but one source file.
    pub fn read(source: &Source, language: &Language, table: &Table) -> Option<Self> {
        let bytes = files::clean(files::read(&source.path, LARGEST_SEARCHED).ok()?);
        let defines = if language.setup.is_some() { language.defines() } else { &table.defines(language, source) };
        (!files::is_binary(&bytes)).then(|| Self::new(source.file_name(), table.lineage(language), defines, &bytes))
    }

    /// For a file that is on no disk yet.
    pub fn of_bytes(bytes: &[u8], language: &Language, table: &Table) -> Self {
        Self::new(String::new(), table.lineage(language), &table.defines(language, &Source::default()), bytes)
    }

    fn new(name: String, lineage: Vec<String>, defines: &[Define], bytes: &[u8]) -> Self {
        let text = files::decode(bytes).into_owned();
        let mut code = Self { name, lineage, text, live: Vec::new(), is_utf8: str::from_utf8(bytes).is_ok() };
        let comments = if code.is("python") || code.is("script") {
            // A triple-quoted string that starts a line is Python's block comment.
            regex!(&format!(r#"(?sm)(#[^\n]*|^[ \t]*(?:""".*?"""|'''.*?'''))|{STRINGS}"#))
        } else {
            regex!(&format!(r"(?s)(//[^\n]*|/\*.*?\*/)|{STRINGS}"))
        };
        let bare = comments.replace_all(&code.text, |found: &Captures| match found.get(1) {
            Some(comment) => "\n".repeat(comment.as_str().matches('\n').count()),
            None => found[0].to_owned(),
        });
        code.live = bare.lines().map(Into::into).collect();
        if code.is("c") {
            branches::blank_disabled(&mut code.live, defines);
        }
        code
    }

    pub fn is(&self, language: &str) -> bool {
        self.lineage.iter().any(|id| id == language)
    }

    /// What takes effect of each line, numbered from 1.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.live.iter().map(String::as_str))
    }

    pub fn line_matching(&self, pattern: &Regex) -> Option<usize> {
        self.lines().find(|(_, line)| pattern.is_match(line)).map(|(number, _)| number)
    }

    /// A hint that starts with this line's place, and shows the line.
    pub fn hint(&self, id: &str, line: usize, text: &str) -> Hint {
        Hint::new(id, format!("{}:{line}: {text}", self.name)).with_figure(quote(&[(&self.name, line, &self.text)]))
    }

    pub fn stray_bytes(&self) -> Option<Hint> {
        let declares_encoding = self.is("python") && self.text.lines().take(2).any(|line| line.contains("coding"));
        if self.is_utf8 || declares_encoding {
            return None;
        }
        let (line, _) = self.lines().find(|(_, line)| line.contains(char::REPLACEMENT_CHARACTER))?;
        let text = "this code holds bytes that are not UTF-8, so it may not mean what your editor shows. \
                    Save the file as UTF-8.";
        Some(self.hint("source-encoding", line, text))
    }
}

/// A source line and its callers, each given by its file's name, its number and that file's text.
pub fn quote(lines: &[(&str, usize, &str)]) -> Figure {
    let place = |&(name, number, _): &(&str, usize, &str)| match lines.iter().all(|(other, ..)| *other == name) {
        true => number.to_string(),
        false => format!("{name}:{number}"),
    };
    let width = lines.iter().map(|line| place(line).width()).max().unwrap_or(0);
    let row = |line @ &(_, number, text): &(&str, usize, &str)| {
        let code = text.lines().nth(number.checked_sub(1)?)?.trim().replace('\t', " ");
        let dots = if code.chars().count() > QUOTED_CHARACTERS { "…" } else { "" };
        let place = place(line);
        Some(format!("{}{place} | {code:.QUOTED_CHARACTERS$}{dots}", " ".repeat(width - place.width())))
    };
    let caption = if lines.len() > 1 { "The line, then the calls that led to it:" } else { "" };
    Figure { caption: caption.into(), panels: vec![lines.iter().filter_map(row).collect()] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sees_mark(language: &str, text: &str) -> bool {
        let defines = ["ONLINE_JUDGE", "BOJ", "TRACE=0"].map(|define| define.parse().unwrap());
        let code = Code::new("a".into(), vec![language.into()], &defines, text.as_bytes());
        code.lines().any(|(_, line)| line.contains('@'))
    }

    #[test]
    fn only_what_takes_effect_is_searched() {
        for (language, text, is_live) in [
            ("c", "// @", false),
            ("c", "/* a\n@ */", false),
            ("c", "puts(\"//\"); @", true),
            ("c", "#ifndef ONLINE_JUDGE\n@\n#endif", false),
            ("c", "#if !defined(BOJ) // home\n@\n#endif", false),
            ("c", "#ifndef ONLINE_JUDGE\n#if A > 1\n#endif\n@\n#endif", false),
            ("c", "#ifndef ONLINE_JUDGE\n#endif\n@", true),
            ("c", "#ifdef ONLINE_JUDGE\n#else\n@\n#endif", false),
            ("c", "#ifdef LOCAL\n@\n#endif", false),
            ("c", "#define LOCAL\n#ifdef LOCAL\n@\n#endif", true),
            ("c", "#if TRACE\n@\n#endif", false),
            ("c", "#ifdef TRACE\n@\n#endif", true),
            ("c", "#if 0\n@\n#endif", false),
            ("c", "#if 2\n@\n#endif", true),
            ("c", "#ifdef BOJ\n#elif defined(LOCAL)\n#else\n@\n#endif", false),
            ("c", "#ifdef LOCAL\n#elif defined(HOME)\n@\n#endif", false),
            ("c", "#ifdef LOCAL\n#elif defined(HOME)\n#else\n@\n#endif", true),
            ("c", "#ifdef LOCAL\n#elif A > 1\n#else\n@\n#endif", true),
            ("c", "#define DEBUG 0\n#if DEBUG\n@\n#endif", false),
            ("c", "#define DEBUG 0\n#if !DEBUG\n@\n#endif", true),
            ("c", "#undef BOJ\n#ifndef BOJ\n@\n#endif", true),
            ("c", "#ifdef __linux__\n@\n#endif", true),
            ("python", "a = 1 # @", false),
            ("python", "'''\n@\n'''", false),
            ("python", "a = 7 // 2; '#'; @", true),
        ] {
            assert_eq!(sees_mark(language, text), is_live, "{text}");
        }
    }
}
