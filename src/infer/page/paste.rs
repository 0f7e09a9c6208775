//! Undoes what copying from a browser does to formulas.

use regex_lite::Captures;

use super::Sections;
use crate::util::regex;

const MAX_FORMULA: usize = 120;

/// KaTeX puts each script on a line of its own, and a zero-width space after a subscript.
pub fn rejoin_scripts(text: &str) -> String {
    if !text.contains("\n\u{200b}") && !text.contains("10 \n") {
        return text.to_owned();
    }
    let text = regex!(" ?\n([^\n]{1,20})\n\u{200b}\n ?").replace_all(text, "_{$1}");
    regex!(r"(\w) \n([−\w]{1,6})\n ").replace_all(&text, "$1^{$2}").into_owned()
}

pub fn repair(sections: &mut Sections) {
    let Sections { legend, constraints, input, output, restored_powers, .. } = sections;
    if constraints.contains('$') || input.contains('$') {
        return;
    }
    let signs = |text: &str| text.matches('≤').count();
    let is_doubled = [&*constraints, &*input].iter().any(|text| 3 * signs(&without_copies(text)) < 2 * signs(text));
    if is_doubled {
        for text in [legend, &mut *constraints, &mut *input, output] {
            *text = without_copies(text);
        }
    }
    if constraints.contains('^') || input.contains('^') {
        return;
    }
    let power = regex!(r"\b(10)([3-9]|1[0-8])\b|(< ?2)(3[0-2]|6[0-3])\b|\b(2)([36][0-3] ?- ?1)\b");
    let subscript = regex!(r"\b([a-zA-Z])(i,j|ij|i|j)\b|(…[, ]*[a-zA-Z])([nmkqNMKQ](?:-1)?)\b");
    let groups = |found: &Captures| -> Vec<String> {
        found.iter().skip(1).flatten().map(|group| group.as_str().to_owned()).collect()
    };
    for text in [constraints, input] {
        let raised = power.replace_all(text, |found: &Captures| {
            let restored = groups(found).join("^");
            restored_powers.insert(found[0].to_owned(), restored.clone());
            restored
        });
        *text = subscript.replace_all(&raised, |found: &Captures| groups(found).join("_{") + "}").into_owned();
    }
}

/// MathJax gives a formula twice: first run together, then as TeX or with one sign on each line. Keeps the second.
fn without_copies(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let (mut kept, mut at) = (String::new(), 0);
    while at < chars.len() {
        let starts_word = at == 0 || !chars[at - 1].is_ascii_alphanumeric();
        let run = chars[at..].iter().take(MAX_FORMULA).take_while(|c| starts_word && !c.is_whitespace()).count();
        let copy = (1..=run).rev().find_map(|length| Some((length, copy_length(&chars[at..], length)?)));
        let Some((first, second)) = copy else {
            kept.push(chars[at]);
            at += 1;
            continue;
        };
        let copy = &chars[at + first..at + first + second];
        kept.extend(copy.iter().filter(|c| **c != '\n'));
        at += first + second;
        if copy[0] == '\n' && chars.get(at) == Some(&'\n') {
            kept.push(' ');
            at += 1;
        }
    }
    kept
}

/// The length of the copy that follows the first `length` characters, if one does.
fn copy_length(chars: &[char], length: usize) -> Option<usize> {
    let (first, rest) = chars.split_at(length);
    let mut at = 0;
    for wanted in first {
        while rest.get(at)? != wanted {
            if !"\n^_{}".contains(rest[at]) && (rest[at] != ' ' || at == 0) || at > 4 * MAX_FORMULA {
                return None;
            }
            at += 1;
        }
        at += 1;
    }
    at += usize::from(rest.get(at) == Some(&'}'));
    let ends_word = !rest.get(at).is_some_and(char::is_ascii_alphanumeric);
    (ends_word && first.iter().any(char::is_ascii_alphanumeric)).then_some(at)
}
