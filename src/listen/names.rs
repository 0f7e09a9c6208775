//! Folder names. They hold only letters, digits and hyphens, so none can lead elsewhere or look like an option.

use crate::util::regex;

/// At four bytes each, this leaves room for a number within a file system's 255.
const LONGEST_NAME: usize = 48;

/// `AtCoder - AtCoder Beginner Contest 096` gives `atcoder-beginner-contest-096`.
pub fn of_contest(group: &str) -> String {
    let without_repeat = group.split_once(" - ").filter(|(judge, contest)| contest.starts_with(judge));
    slug(without_repeat.map_or(group, |(_, contest)| contest)).unwrap_or_else(|| "problems".into())
}

/// The label that starts its title, else the number that ends its address, else its title.
pub fn of_problem(title: &str, url: &str) -> String {
    let label_form = regex!(r"^\s*(?:Problem |#)?([A-Z]{1,2}\d{0,6}|Ex|\d{1,9})(?:[.:：]| - )");
    let number_form = regex!(r"/(\d{1,9})/?$");
    let short = label_form.captures(title).or_else(|| number_form.captures(url)).map(|found| found[1].to_owned());
    short.or_else(|| slug(title)).unwrap_or_else(|| "problem".into())
}

fn slug(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").chars().take(LONGEST_NAME).collect();
    (!name.is_empty()).then(|| name.trim_end_matches('-').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_gets_the_shortest_name_that_its_judge_has_for_it() {
        for (title, url, name) in [
            ("A. Ladders", "https://judge.example/contest/12/problem/A", "A"),
            ("F2. Ladders (hard)", "", "F2"),
            ("Ex - Ladders", "", "Ex"),
            ("Problem 3. Ladders", "", "3"),
            ("A+B", "https://judge.example/problem/1000", "1000"),
            ("A + B Problem", "", "a-b-problem"),
            ("일곱 공주", "", "일곱-공주"),
            ("../..", "", "problem"),
        ] {
            assert_eq!(of_problem(title, url), name);
        }
    }

    #[test]
    fn a_contest_names_its_judge_once() {
        assert_eq!(of_contest("Judge - Judge Round 7 (Div. 2)"), "judge-round-7-div-2");
        assert_eq!(of_contest("Judge - Practice"), "judge-practice");
        assert_eq!(of_contest("/"), "problems");
    }
}
