//! What words mean, in English, Korean and Japanese. This file is only data.

use super::JudgeSite;

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Legend,
    Constraints,
    Input,
    Output,
    Interaction,
    Samples,
    SampleInput,
    SampleOutput,
    SamplesSideBySide,
    Notes,
}

/// The letters of a heading, in lower case.
pub const HEADINGS: [(Topic, &str); 10] = [
    (Topic::Legend, "problemstatement|description|statement|문제|問題文"),
    (Topic::Constraints, "constraints|constraint|limits|제한|제한사항|制約"),
    (Topic::Input, "input|inputformat|inputspecification|inputdata|입력|입력형식|入力"),
    (Topic::Output, "output|outputs|outputformat|outputspecification|outputdata|출력|출력형식|出力"),
    (Topic::Interaction, "interaction|interactionprotocol|inputandoutput|인터랙션|入出力"),
    (Topic::Samples, "example|examples|sample|samples|예제"),
    (Topic::SampleInput, "sampleinput|exampleinput|inputexample|예제입력|입력예시|入力例"),
    (Topic::SampleOutput, "sampleoutput|exampleoutput|outputexample|예제출력|출력예시|出力例"),
    (Topic::SamplesSideBySide, "sampleinputsampleoutput"),
    (Topic::Notes, "note|notes|hint|hints|explanation|scoring|subtasks|힌트|노트|출처|서브태스크|部分点"),
];

/// After these, "input" and "output" are no headings.
pub const STREAM_NAMES: [&str; 6] = ["standard input", "standard output", "stdin", "stdout", "input.txt", "output.txt"];

/// Marks of a judge, anywhere in the file. Addresses come last, since one judge's page may link to another.
pub const JUDGES: [(JudgeSite, &str); 8] = [
    (JudgeSite::Codeforces, "time limit per test|tex-span|input-specification"),
    (JudgeSite::AtCoder, "given from Standard Input|標準入力から与えられ"),
    (JudgeSite::Baekjoon, "예제 입력 1"),
    (JudgeSite::Kattis, "CPU Time limit|\\problemname"),
    (JudgeSite::AtCoder, "atcoder.jp"),
    (JudgeSite::Codeforces, "codeforces.com"),
    (JudgeSite::Baekjoon, "acmicpc.net"),
    (JudgeSite::Kattis, "kattis.com"),
];

pub const NUMBER_WORDS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// Words after which a lone "a" is a name, not an article.
pub const AFTER_A_NAME: &str = "and or is are of to in will can has does consists consisting denotes lines integers";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The bound is the formula after the phrase, or before it in Korean and Japanese.
    AtMost,
    AtLeast,
    Below,
    Above,
    /// The two formulas after the phrase are both bounds.
    Between,
    /// The formula after the phrase is a string's length.
    OfLength,
    /// The formula before the phrase is a string's length.
    Characters,
    Positive,
    NonNegative,
    NonEmpty,
    Even,
    Odd,
    Prime,
    /// Of the formula after the phrase.
    Multiple,
    Distinct,
    /// With a cue of sameness: not all values are equal.
    NotAll,
    Permutation,
    Ascending,
    Descending,
    Total,
    Alphabet(&'static str),
    Letters,
    Text,
    Length,
    OneOf,
    Tree,
    Graph,
    Simple,
    NotSimple,
    Connected,
    Directed,
    Acyclic,
    Conditional,
    Negation,
    Promise,
    /// The formula before the phrase counts lines or values.
    Counted,
    Tests,
    /// Says nothing that a description could miss.
    Filler,
    Cue(Cue),
    Tolerance,
    AnyCase,
    SeveralAnswers,
    /// Allows several answers if it stands in the section on output.
    AnyChoice,
    Interactive,
}

/// Says what else to look for. A sentence is no better understood for having one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Not,
    Some,
    One,
    SuchThat,
    Same,
    Corner,
    Start,
    End,
    LeadingZero,
    /// Marks a rule even in the story.
    Guarantee,
    /// Picks one of several answers.
    TieBreak,
}

/// Phrases in lower case, between bars. An English one matches whole words; `~` lets the last word go on.
/// Of the phrases that start at one place, the longest counts.
pub const PHRASES: &[(Meaning, &[&str])] = &[
    (
        Meaning::AtMost,
        &[
            "at most|not exceed~|n't exceed|never exceed~|up to|less than or equal to|less or equal to|maximum of",
            "not greater than|no greater than|not more than|no more than|not larger than|no larger than|not longer than",
            "no longer than|not bigger than|not be greater than|n't contain more than|not contain more than",
            "이하|보다 작거나 같|넘지 않|보다 크지 않|以下|を超え",
        ],
    ),
    (
        Meaning::AtLeast,
        &[
            "at least|not less than|no less than|greater than or equal to|not smaller than|no smaller than|no fewer than",
            "이상|보다 크거나 같|以上",
        ],
    ),
    (Meaning::Below, &["less than|smaller than|fewer than|shorter than|미만|보다 작|未満"]),
    (Meaning::Above, &["greater than|larger than|more than|초과|보다 크|보다 큰|より大き"]),
    (Meaning::Between, &["between|from|range"]),
    (
        Meaning::OfLength,
        &["of length|of lengths|length of|with length|length is|length exactly|of size|길이가|길이는|長さ"],
    ),
    (Meaning::Characters, &["characters|symbols|digits|letters|글자|개의 문자|文字"]),
    (Meaning::Positive, &["positive|natural|자연수|양의 정수|正整数|正の整数"]),
    (Meaning::NonNegative, &["non-negative|nonnegative|non negative|음이 아닌|非負"]),
    (Meaning::NonEmpty, &["non-empty|nonempty|not empty|空でない"]),
    (Meaning::Even, &["is even|are even|an even|even integer|even number|always even|even length|짝수|偶数"]),
    (Meaning::Odd, &["is odd|are odd|an odd|odd integer|odd number|always odd|odd length|홀수|奇数"]),
    (Meaning::Prime, &["is prime|are prime|be prime|a prime|prime number|prime integer|소수이|素数"]),
    (Meaning::Multiple, &["multiple of|multiples of|divisible by|의 배수|の倍数"]),
    (
        Meaning::Distinct,
        &[
            "distinct|different|unique|no two|not coincide|at most once|서로 다른|서로 다르|중복되지|모두 다르|相異な|異な",
        ],
    ),
    (Meaning::NotAll, &["not all|not the case that all"]),
    (Meaning::Permutation, &["permutation~|순열|順列|並べ替え|並び替え"]),
    (
        Meaning::Ascending,
        &["sorted|increasing|ascending|non-decreasing|nondecreasing|오름차순|비내림차순|昇順|単調増加"],
    ),
    (Meaning::Descending, &["decreasing|descending|non-increasing|nonincreasing|내림차순|降順"]),
    (Meaning::Total, &["sum|sums|total|의 합|총합|総和|合計|の和"]),
    (Meaning::Alphabet("a-z"), &["lowercase|lower-case|lower case|small|lower|소문자|小文字"]),
    (Meaning::Alphabet("A-Z"), &["uppercase|upper-case|upper case|capital|upper|large latin|대문자|大文字"]),
    (Meaning::Alphabet("a-zA-Z"), &["대소문자"]),
    (Meaning::Alphabet("0-9"), &["digit~|숫자|数字"]),
    (
        Meaning::Alphabet("01"),
        &["binary string~|binary notation|binary system|binary number|zeros and ones|zeroes and ones|이진 문자열"],
    ),
    (Meaning::Alphabet("()"), &["bracket sequence|parentheses|괄호|括弧"]),
    (Meaning::Alphabet("!-~"), &["ascii"]),
    (Meaning::Letters, &["letter~|alphabet~|알파벳|英字"]),
    (Meaning::Text, &["string~|character~|word|words|symbol~|문자|단어|文字列"]),
    (Meaning::Length, &["length~|long|even length|odd length|길이|長さ"]),
    (Meaning::OneOf, &["or|either|one of|또는|중 하나|または|いずれか|のどちらか"]),
    (Meaning::Tree, &["tree|트리|木"]),
    (Meaning::Graph, &["graph|edge~|road~|vertices|그래프|간선|도로|グラフ|辺"]),
    (
        Meaning::Simple,
        &[
            "simple|loop~|self-loop~|multiple edges|multi-edge~|parallel edges|at most one|more than one|itself|단순|単純|多重辺|自己ループ",
        ],
    ),
    (
        Meaning::NotSimple,
        &["not necessarily simple|may contain|can contain|may be multiple|can be multiple|単純とは限"],
    ),
    (Meaning::Connected, &["connected|reach~|from any|from every|travel between any|연결 그래프|連結|到達"]),
    (Meaning::Directed, &["directed|one-way|unidirectional|단방향|방향 그래프|有向"]),
    (Meaning::Acyclic, &["acyclic|no cycle~|not contain cycle~|dag|사이클이 없|閉路"]),
    (Meaning::Conditional, &["if|when|unless|otherwise|⇒|subtask|points for|경우|라면|ならば|のとき"]),
    (Meaning::Negation, &["not necessar~|not guaranteed|may|can be equal|can coincide|수도 있|とは限"]),
    (
        Meaning::Promise,
        &[
            "guarantee~|is a correct|is a valid|assume|always|never|must|exactly one|at least one|it is known|there is no|there are no|보장|항상|없다|保証",
        ],
    ),
    (Meaning::Counted, &["line~|integer~|number~|row~|string~|value~|pair~|quer~|test~|element~|word~|개|줄|行|個"]),
    (Meaning::Tests, &["test case~|testcase~|number of tests|sets of input|data sets|테스트 케이스|テストケース"]),
    (
        Meaning::Filler,
        &[
            "a|an|the|all|each|every|any|of|in|is|are|be|and|to|for|it|its|that|this|these|they|them|their|with|by|on|as",
            "input~|given|value~|integer~|number~|numeric~|real|inclusive~|consist~|contain~|compos~|only|english|latin",
            "pairwise|respectively|has|have|does|do|will|over|across|single|one|file|case~|test~|both|denot~|where|here",
            "guarantee~|quer~|type|form~|undirected|no|not|strictly|order|sequence|array|element~|pair~|holds|satisf~",
            "such|such that|then|first line|last line|other than|except|kind|kinds|first|second|third|operation~|triple~|whose|also|doesn|won|don|among",
            "입력|정수|모든|모두|주어|이루어져|있|이다|이고|이며|으로|은|는|이|가|을|를|의|와|과|로|만|다|진|고|보장|된",
            "以下の形式|以下の通り|以下のいずれか|以下のよう",
            "か|入力|整数|全て|すべて|与えられ|からなる|である|される|値|数|英|は|の|で|と|を|に|が|る|のみ|および|グラフ|ついて|含まれ|各|互い",
        ],
    ),
    (Meaning::Cue(Cue::Not), &["not|no|never|neither|않|아니|ない"]),
    (
        Meaning::Cue(Cue::Some),
        &[
            "at least one|at least one such|at least once|exists|there exist|there is an|for some|contain all|contains all|적어도|최소|少なくとも|存在",
        ],
    ),
    (Meaning::Cue(Cue::One), &["exactly one|only one|single|once|정확히|하나만|ちょうど"]),
    (Meaning::Cue(Cue::SuchThat), &["such that|for some|満たす|となる"]),
    (Meaning::Cue(Cue::Corner), &["top-left|top left|upper-left|upper left|왼쪽 위|左上"]),
    (Meaning::Cue(Cue::Guarantee), &["guarantee~|보장|保証"]),
    (Meaning::Cue(Cue::Same), &["same|equal|coincid~|twice|once|duplicat~|repeat~|convex|같은|중복|同じ|重複"]),
    (Meaning::Cue(Cue::Start), &["start~|begin~|first|시작|先頭|始ま"]),
    (Meaning::Cue(Cue::End), &["end|ends|last|끝|末尾|終わ"]),
    (
        Meaning::Cue(Cue::LeadingZero),
        &[
            "no leading|without leading|any leading|not contain leading|n't contain leading|not have leading|0으로 시작하지",
        ],
    ),
    (Meaning::Tolerance, &["error|precision|accura~|toleran~|오차|誤差"]),
    (
        Meaning::AnyCase,
        &[
            "in any case|any register|case-insensitive|case insensitive|either case|arbitrary case|any letter case",
            "대소문자를 구분하지|대소문자는 구분하지|大文字と小文字を区別しない",
        ],
    ),
    (
        Meaning::SeveralAnswers,
        &[
            "print any|output any|find any|one such|construct one|multiple solutions|several solutions|multiple answers",
            "several answers|more than one solution|more than one answer|스페셜 저지|どれを出力|いずれを出力",
        ],
    ),
    (
        Meaning::AnyChoice,
        &[
            "any of them|any one|any of these|any of those|any of the possible|any such|any valid|any correct|any solution",
            "any order|arbitrary order|any will|multiple possible|several possible|multiple valid|there are several",
            "there are multiple|아무거나|아무 것이나|여러 가지인 경우|どれでも|1 つ出力|一つ出力|ひとつ出力",
        ],
    ),
    (
        Meaning::Cue(Cue::TieBreak),
        &[
            "smallest|largest|biggest|greatest|least|lowest|highest|earliest|shortest|longest|minim~|maxim~|lexicograph~|first|사전 순|사전순|辞書順",
        ],
    ),
    (
        Meaning::Interactive,
        &["interactive problem|interactive task|problem is interactive|인터랙티브|インタラクティブ|対話"],
    ),
];
