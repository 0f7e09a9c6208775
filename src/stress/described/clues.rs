//! What the programs' sources suggest trying: their own numbers and words, and attacks on what they use.

use regex_lite::Captures;

use crate::format::{Clues, SourceFamily, Vocabulary};
use crate::judge::{Prepared, ProblemPrograms, Role};
use crate::language::{Code, Source};
use crate::util::regex;

/// Of each kind, from each source. A longer list is a table, whose entries mean little.
const MOST_LITERALS: usize = 200;

pub fn read(programs: &ProblemPrograms, submissions: &[(&Source, &Prepared)]) -> (Vocabulary, Clues) {
    let code_of = |(source, program): (&Source, &Prepared)| {
        Code::read(source, &program.built.language, &programs.workspace.builder.table)
    };
    let reference =
        programs.with_role(Role::Reference).find_map(|own| code_of((own.source, programs.prepared(own).ok()?)));
    let submissions: Vec<_> = submissions.iter().copied().filter_map(code_of).collect();
    let text_of = |code: &Code| code.lines().map(|(_, line)| line).collect::<Vec<_>>().join("\n");
    let texts: Vec<_> = submissions.iter().chain(&reference).map(text_of).collect();
    let numbers = Vec::from_iter(texts.iter().flat_map(|text| numbers(text)));
    // One that no field can hold may still be a string of digits.
    let huge = numbers.iter().filter(|&&number| i64::try_from(number).is_err()).map(u128::to_string);
    let mut vocabulary = Vocabulary::new(
        numbers.iter().filter_map(|&number| number.try_into().ok()),
        texts.iter().flat_map(|text| words(text)).chain(huge),
    );
    vocabulary.compared = texts.iter().flat_map(|text| compared_numbers(text)).collect();
    vocabulary.takes_roots = texts.iter().any(|text| takes_roots(text));
    let each = submissions.iter().zip(&texts).map(|(code, text)| clues(code, text));
    (vocabulary, each.reduce(joint).unwrap_or_default())
}

/// Attacks on whatever either uses. Those on a hash table depend on its language.
fn joint(one: Clues, other: Clues) -> Clues {
    Clues {
        family: if other.hash_table && !one.hash_table { other.family } else { one.family },
        hash_table: one.hash_table || other.hash_table,
        sort: one.sort || other.sort,
        shortest_path: one.shortest_path || other.shortest_path,
        string_hash: one.string_hash || other.string_hash,
    }
}

fn numbers(text: &str) -> Vec<u128> {
    let text = &regex!(r"\bpow\((\d+),\s*(\d+)\)").replace_all(text, "$1**$2");
    let number =
        regex!(r"\b(\d[\d_']*)[uUlL]*(?:(?:\s*(\*\*|<<)\s*|(\.0*)?[eE])(\d{1,3}))?(?:\)?\s*([+-])\s*(\d{1,3})\b)?");
    let value = |found: Captures| {
        let part =
            |group| found.get(group).and_then(|part| part.as_str().replace(['_', '\''], "").parse::<u128>().ok());
        let (base, power) = (part(1)?, part(4).map(|power| power as u32));
        let value = match (found.get(2).map(|operator| operator.as_str()), power) {
            (_, None) => base,
            (Some("**"), Some(power)) => base.checked_pow(power)?,
            (Some(_), Some(power)) => base.checked_mul(2u128.checked_pow(power)?)?,
            (None, Some(power)) => base.checked_mul(10u128.checked_pow(power)?)?,
        };
        match found.get(5).map(|sign| sign.as_str()) {
            None => Some(value),
            Some("+") => value.checked_add(part(6)?),
            Some(_) => value.checked_sub(part(6)?),
        }
    };
    // The smallest ones come often anyway.
    number.captures_iter(text).filter_map(value).filter(|&value| value > 3).take(MOST_LITERALS).collect()
}

/// Those after `==`, alone or as a list.
fn compared_numbers(text: &str) -> Vec<i64> {
    let lists = regex!(r"==\s*(?:[(\[{]([-\d,\s]+)|(-?\d+))").captures_iter(text);
    let lists = lists.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    lists.flat_map(|list| list.split(',')).filter_map(|number| number.trim().parse().ok()).take(MOST_LITERALS).collect()
}

fn takes_roots(text: &str) -> bool {
    regex!(r"\b(sqrt|cbrt|log|log2|log10)l?\s*\(|(\*\*|pow\(.*,)[\s(]*(0?\.5\b|1(\.0*)?\s*/\s*[23]\b)").is_match(text)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let word = regex!(r#""([^"\n]*)"|'([^'\n]*)'"#);
    let quoted = word.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    quoted.flat_map(str::split_whitespace).map(Into::into).take(MOST_LITERALS)
}

fn clues(code: &Code, text: &str) -> Clues {
    let mentions = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let family = match () {
        () if code.is("python") => SourceFamily::Python,
        () if code.is("c") => SourceFamily::Cpp,
        () => SourceFamily::Other,
    };
    let has_dict = family == SourceFamily::Python && mentions(&["dict", "set(", "Counter", "{}"]);
    Clues {
        family,
        hash_table: has_dict || mentions(&["unordered_", "gp_hash_table"]),
        sort: mentions(&["pivot", "partition", "uick", "Arrays.sort", "left", "Node"]),
        shortest_path: mentions(&["dist", "spfa", "SPFA", "ijkstra", "priority_queue", "PriorityQueue", "heapq"]),
        string_hash: mentions(&["hash", "Hash", "unsigned long long", "uint64_t"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_programs_spell_them() {
        let text = "a[200005], 1e9+7, 10**9 + 9, 1LL<<40, 998_244_353, 1'000, x2, 1, 2**127-1, 1<<200";
        let wanted = [200005, 1000000007, 1000000009, 1 << 40, 998244353, 1000, (1 << 127) - 1];
        assert_eq!(numbers(text), wanted);
        assert_eq!(numbers("Math.pow(2, 31) - 1, pow(3, 5, mod)"), [(1 << 31) - 1, 5]);
    }

    #[test]
    fn compared_numbers_keep_their_order() {
        let text = "if (a==10&&b == -36) f(x == 2, 7); if v == [3, 1, 4] or (p, q) == (5,9): c = 8";
        assert_eq!(compared_numbers(text), [10, -36, 2, 3, 1, 4, 5, 9]);
    }

    #[test]
    fn a_root_or_a_logarithm_is_seen_where_it_is_taken() {
        for text in ["sqrtl(n)", "Math.log(b) / 2", "n ** 0.5", "n**(1/3)", "pow(n, 1.0 / 3)"] {
            assert!(takes_roots(text), "{text}");
        }
        for text in ["from math import sqrt, log", "isqrt(n)", "x * 0.5", "n ** 2"] {
            assert!(!takes_roots(text), "{text}");
        }
    }
}
