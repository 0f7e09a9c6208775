//! Which problems a file's name and folders point to.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use globset::{GlobBuilder, GlobMatcher};
use unicode_normalization::UnicodeNormalization;

use crate::problem::Problem;
use crate::util::regex;

/// Before a number, these make it a problem's. `hw` and `lab` number whole assignments.
const PROBLEM_WORDS: [&str; 14] =
    ["p", "q", "pr", "prob", "problem", "question", "task", "ex", "exercise", "part", "no", "문제", "問題", "問"];

/// How surely a name is a problem's. The first three are guesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// `sol2.c` for `p2`. Folders such as `hw2` and `untitled2` do not count.
    EndsInNumber,
    /// `q2` for `p2`.
    SameNumber,
    /// `sum` for `p1-sum`.
    PartOfName,
    /// `kim_p1`. Of `sum` and `two_sum`, the one of more words fits better.
    HoldsName(usize),
    WholeName,
    Pattern,
}

/// How surely a file is for a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathFit {
    pub best: Fit,
    /// No other part of its path names another problem.
    pub is_undisputed: bool,
    /// Of the file's own name first, and then of its folders.
    by_name: Option<Fit>,
    by_folder: Option<Fit>,
}

pub struct ProblemNames {
    problems: Vec<Names>,
}

struct Names {
    /// The words of its name, and of its folder's.
    spellings: Vec<Vec<String>>,
    patterns: Vec<GlobMatcher>,
    /// The words that its patterns spell out.
    pattern_words: Vec<Vec<String>>,
}

/// A run of letters or of digits, in lower case and without leading zeros.
pub struct Word {
    pub text: String,
    place: Range<usize>,
}

pub struct Remainder {
    pub text: String,
    /// That may as well have been the student's.
    pub lost_only_a_number: bool,
}

impl Fit {
    pub fn is_guess(self) -> bool {
        self <= Self::PartOfName
    }
}

impl PathFit {
    pub fn at_most(self, most: Fit) -> Self {
        Self { best: self.best.min(most), ..self }
    }
}

impl ProblemNames {
    /// Each problem with the path that it was loaded from.
    pub fn new<'p>(problems: impl Iterator<Item = (&'p Problem, &'p Path)>) -> Result<Self> {
        let (mut all, mut seen) = (Vec::new(), Vec::new());
        for (problem, path) in problems {
            let name = &problem.name;
            ensure!(!seen.contains(&name), "two problems are called {name}; set `name` in problem.toml");
            seen.push(name);
            let real = path.canonicalize().unwrap_or_else(|_| path.into());
            let folder =
                if real.is_dir() { real.file_name() } else { real.file_stem().filter(|stem| *stem != "problem") };
            let patterns: Vec<String> = problem.handed_in_as.iter().map(|pattern| pattern.nfc().collect()).collect();
            all.push(Names::new(&[name, &folder.unwrap_or_default().to_string_lossy()], &patterns)?);
        }
        Ok(Self { problems: all })
    }

    pub fn count(&self) -> usize {
        self.problems.len()
    }

    pub fn has_patterns(&self) -> bool {
        self.problems.iter().any(|names| !names.patterns.is_empty())
    }

    /// For each problem. `parts` ends with a file's name.
    pub fn of_path(&self, parts: &[String]) -> Vec<Option<PathFit>> {
        let Some((file, folders)) = parts.split_last() else { return vec![None; self.count()] };
        let (by_name, by_folder) = (self.of_name(stem_of(file), Fit::EndsInNumber), self.of_folders(folders));
        let matched: Vec<_> = self.problems.iter().map(|names| names.matches(parts)).collect();
        // A pattern that several problems share, such as `main.*`, leaves the choice to the names.
        let has_one_pattern = matched.iter().filter(|&&matches| matches).count() == 1;
        let best_of = |at: usize| match has_one_pattern {
            true => matched[at].then_some(Fit::Pattern),
            false => by_name[at].max(by_folder[at]),
        };
        let fit = |at: usize| {
            let best = best_of(at)?;
            let is_rival = |other: usize| other != at && best_of(other).is_some_and(|fit| !fit.is_guess());
            let is_undisputed = !(0..self.count()).any(is_rival);
            let fit = PathFit { best, is_undisputed, by_name: by_name[at], by_folder: by_folder[at] };
            (is_undisputed || !best.is_guess()).then_some(fit)
        };
        (0..self.count()).map(fit).collect()
    }

    /// For each problem, by the innermost folder that fits best. One that names several holds them all.
    pub fn of_folders(&self, folders: &[String]) -> Vec<Option<Fit>> {
        let fits = folders.iter().map(|folder| self.of_name(folder, Fit::SameNumber));
        let telling = fits.filter(|fits| fits.iter().flatten().count() == 1);
        telling.max_by_key(|fits| fits.iter().copied().max()).unwrap_or_else(|| vec![None; self.count()])
    }

    /// For each problem. Only those that fit best keep their fit.
    fn of_name(&self, name: &str, least: Fit) -> Vec<Option<Fit>> {
        let words = words_of(name);
        let fits: Vec<_> = self.problems.iter().map(|names| Some(names.fit(&words)?.0)).collect();
        let best = fits.iter().copied().max().flatten().filter(|&best| best >= least);
        let is_vague = best.is_some_and(Fit::is_guess) && fits.iter().filter(|fit| **fit == best).count() > 1;
        fits.into_iter().map(|fit| fit.filter(|_| fit == best && !is_vague)).collect()
    }

    pub fn best_fit(&self, name: &str) -> Option<Fit> {
        self.of_name(name, Fit::SameNumber).into_iter().max().flatten()
    }

    /// Whether this is the word of some problem's name.
    pub fn uses_word(&self, word: &str) -> bool {
        self.problems.iter().flat_map(|names| &names.spellings).flatten().any(|own| own == word)
    }

    /// `kim` from `kim_p1`. `None` if it names no problem, or nothing else.
    pub fn without_problem(&self, name: &str) -> Option<Remainder> {
        let words = words_of(name);
        let found = self.problems.iter().flat_map(|names| {
            let spelled = names.pattern_words.iter().find_map(|pattern| run_of(pattern, &words));
            names.fit(&words).into_iter().chain(spelled.map(|run| (Fit::HoldsName(0), run)))
        });
        let (_, run) = found.max_by_key(|(fit, _)| *fit)?;
        let (before, after) = (&name[..words[run.start].place.start], &name[words[run.end - 1].place.end..]);
        let lost_only_a_number = words[run].iter().all(|word| is_number(&word.text));
        Some(Remainder { text: join_trimmed(before, after), lost_only_a_number }).filter(|rest| !rest.text.is_empty())
    }
}

impl Names {
    fn new(spellings: &[&str], patterns: &[String]) -> Result<Self> {
        let texts =
            |name: &str| Vec::from_iter(words_of(&String::from_iter(name.nfc())).into_iter().map(|word| word.text));
        let compile =
            |pattern: &String| Ok(GlobBuilder::new(pattern).case_insensitive(true).build()?.compile_matcher());
        let pattern_words = patterns.iter().map(|pattern| texts(stem_of(pattern)));
        Ok(Self {
            spellings: spellings.iter().map(|name| texts(name)).filter(|words| !words.is_empty()).collect(),
            patterns: patterns.iter().map(compile).collect::<Result<_>>()?,
            pattern_words: pattern_words.filter(|words| !words.is_empty()).collect(),
        })
    }

    /// A pattern may name the file, a folder above it, or a path from any of those.
    fn matches(&self, parts: &[String]) -> bool {
        let stretches =
            || (0..parts.len()).flat_map(|start| (start + 1..=parts.len()).map(move |end| &parts[start..end]));
        self.patterns.iter().any(|pattern| stretches().any(|stretch| pattern.is_match(stretch.join("/"))))
    }

    /// With the words that make it fit.
    fn fit(&self, words: &[Word]) -> Option<(Fit, Range<usize>)> {
        self.spellings.iter().filter_map(|spelling| fit_of(spelling, words)).max_by_key(|(fit, _)| *fit)
    }
}

fn fit_of(spelling: &[String], words: &[Word]) -> Option<(Fit, Range<usize>)> {
    if let Some(run) = run_of(spelling, words) {
        return Some((if run.len() == words.len() { Fit::WholeName } else { Fit::HoldsName(spelling.len()) }, run));
    }
    let is_part = |part: &[String]| part.iter().eq(words.iter().map(|word| &word.text));
    if !words.is_empty() && spelling.windows(words.len()).any(is_part) {
        return Some((Fit::PartOfName, 0..words.len()));
    }
    let number = spelling.iter().rfind(|word| is_number(word))?;
    let numbered = |at: usize| match (at.checked_sub(1).map(|before| &words[before].text), words.get(at + 1)) {
        _ if words[at].text != *number => None,
        (Some(before), _) if PROBLEM_WORDS.contains(&before.as_str()) => Some(at - 1..at + 1),
        (_, Some(after)) if after.text == "번" => Some(at..at + 2),
        (None, _) => Some(0..1),
        // `hw3_1` numbers the assignment, and then the problem.
        (Some(before), None) if is_number(before) => Some(at..at + 1),
        _ => None,
    };
    let last = words.last().filter(|last| last.text == *number).map(|_| words.len() - 1..words.len());
    (0..words.len()).find_map(numbered).map(|run| (Fit::SameNumber, run)).or(last.map(|run| (Fit::EndsInNumber, run)))
}

/// The last run of `words` that spells the same, however it is divided: `twosum` is `two_sum`.
fn run_of(spelling: &[String], words: &[Word]) -> Option<Range<usize>> {
    let ended = |word: &str| if is_number(word) { format!("{word}.") } else { word.into() };
    let wanted: String = spelling.iter().map(|word| ended(word)).collect();
    (0..words.len()).rev().find_map(|start| {
        let mut rest = wanted.as_str();
        for (end, word) in words.iter().enumerate().skip(start) {
            rest = rest.strip_prefix(&ended(&word.text))?;
            if rest.is_empty() {
                return Some(start..end + 1);
            }
        }
        None
    })
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}

/// `TwoSum02` has the words `two`, `sum` and `2`.
pub fn words_of(name: &str) -> Vec<Word> {
    let mut places: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (at, letter) in name.char_indices() {
        let carries_on = previous.is_alphanumeric()
            && previous.is_ascii_digit() == letter.is_ascii_digit()
            && has_case(previous) == has_case(letter)
            && !(previous.is_lowercase() && letter.is_uppercase());
        match places.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(last) if carries_on => last.end = at + letter.len_utf8(),
            _ => places.push(at..at + letter.len_utf8()),
        }
        previous = letter;
    }
    let word = |place: Range<usize>| {
        let text = &name[place.clone()];
        let zeros = text.len() - text.trim_start_matches('0').len();
        Word { text: text[zeros.min(text.len() - 1)..].to_lowercase(), place }
    };
    places.into_iter().map(word).collect()
}

fn has_case(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

/// What is left of a name when something between these is taken out.
pub fn join_trimmed(before: &str, after: &str) -> String {
    let is_separator = |letter: char| letter.is_whitespace() || "_-.,()[]".contains(letter);
    let halves = [before.trim_matches(is_separator), after.trim_matches(is_separator)];
    halves.into_iter().filter(|half| !half.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn stem_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// A name without the mark that a browser, a file manager or Canvas gives a second copy, and that
/// copy's number. The mark stays where it is what names the problem, as in `task (2)`.
pub fn without_copy_mark<'n>(stem: &'n str, is_from_canvas: bool, names: &ProblemNames) -> (&'n str, u32) {
    let usual = regex!(r"(?i)^(.+?)(?: ?\((\d{1,3})\)|(?: -)? (?:copy|복사본|사본|コピー)(?: \(?(\d{1,3})\)?)?)$");
    let canvas = || regex!(r"^(.+)-(\d{1,3})$").captures(stem).filter(|_| is_from_canvas);
    let Some(found) = usual.captures(stem).or_else(canvas) else { return (stem, 0) };
    let bare = &stem[..found[1].len()];
    if names.best_fit(stem) > names.best_fit(bare) {
        return (stem, 0);
    }
    let number = found.get(2).or(found.get(3)).and_then(|number| number.as_str().parse().ok()).unwrap_or(1);
    let (bare, inner) = without_copy_mark(bare, false, names);
    (bare, number + inner)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Each is `name` or `name=pattern`.
    pub fn names(problems: &str) -> ProblemNames {
        let one = |problem: &str| match problem.split_once('=') {
            Some((name, pattern)) => Names::new(&[name], &[pattern.into()]).unwrap(),
            None => Names::new(&[problem], &[]).unwrap(),
        };
        ProblemNames { problems: problems.split(' ').map(one).collect() }
    }

    #[test]
    fn a_path_points_to_its_problem() {
        for (problems, path, expected) in [
            ("p1 p2", "P01.py", "sure -"),
            ("p1 p10", "kim_p10.py", "- sure"),
            ("p1 p2", "hw1/p2/src/Main.java", "- sure"),
            ("p1 p2", "hw1/main.py", "- -"),
            ("p1 p2", "Problem2.java", "- guess"),
            ("p1 p2", "hw3_1.c", "guess -"),
            ("p1 p2", "sol2.c", "- guess"),
            ("p1 p2", "p1_p2/p2.c", "- sure"),
            ("p1 p2", "1/p2.c", "- sure"),
            ("p1 p2", "김철수2번.c", "- guess"),
            ("p1 p2", "p1/p2.c", "disputed disputed"),
            ("p1 p2", "p1/p2/main.c", "- sure"),
            ("sum two-sum", "MyTwoSum.java", "- sure"),
            ("sum max", "summary.py", "- -"),
            ("a b", "ProblemB.java", "- sure"),
            ("p1-sum p2-max", "max.py", "- guess"),
            ("hw1-a hw1-b", "hw1.py", "- -"),
            ("p1=add*.py p2", "p2/Adder.PY", "sure -"),
            ("p1=main.* p2=main.*", "p2/main.c", "- sure"),
            ("p1=one/* p2", "hw/one/src/a.c", "sure -"),
        ] {
            let parts: Vec<_> = path.split('/').map(String::from).collect();
            let fits = names(problems).of_path(&parts).into_iter().map(|fit| match fit {
                None => "-",
                Some(fit) if !fit.is_undisputed => "disputed",
                Some(fit) if fit.best.is_guess() => "guess",
                Some(_) => "sure",
            });
            assert_eq!(fits.collect::<Vec<_>>().join(" "), expected, "{problems}: {path}");
        }
    }

    #[test]
    fn a_copy_mark_goes_unless_it_names_the_problem() {
        for (stem, is_from_canvas, expected) in [
            ("p1 (2)", false, ("p1", 2)),
            ("p1 - Copy (3)", false, ("p1", 3)),
            ("p1 (1)-2", true, ("p1", 3)),
            ("p1-2", true, ("p1", 2)),
            ("util-1", true, ("util", 1)),
            ("util-1", false, ("util-1", 0)),
            ("task-2", true, ("task-2", 0)),
            ("task-2-1", true, ("task-2", 1)),
            ("problem (1)", false, ("problem (1)", 0)),
        ] {
            assert_eq!(without_copy_mark(stem, is_from_canvas, &names("p1 p2")), expected);
        }
    }
}
