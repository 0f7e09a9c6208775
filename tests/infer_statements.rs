//! Descriptions inferred from statements in each form, and from samples alone.

use std::time::Duration;

use tribunal::format::Format;
use tribunal::infer::{
    Caveat, InferError, Inference, JudgeSite, MAX_SAMPLE_BYTES, MAX_STATEMENT_BYTES, ParsedStatement, SamplePair, infer,
};

fn samples(inputs: &[&str]) -> Vec<SamplePair> {
    inputs.iter().map(|input| SamplePair { input: input.as_bytes().to_vec(), output: Vec::new() }).collect()
}

fn parsed(statement: &str) -> ParsedStatement {
    ParsedStatement::new(statement).unwrap()
}

fn inferred(statement: &str) -> Inference {
    infer(Some(&parsed(statement)), &[]).unwrap()
}

#[track_caller]
fn assert_describes(statement: &str, expected: &str) -> Inference {
    let inference = inferred(statement);
    let canonical = |text: &str| Format::parse(text).unwrap().to_string();
    assert_eq!(canonical(&inference.description), canonical(expected), "{}", inference.description);
    inference
}

fn with_input(input: &str, sample: &str) -> String {
    format!("Input\n{input}\nOutput\nPrint the answer.\nExample\nInput\n{sample}\nOutput\n1\n")
}

const BASKETS: &str = "n: 1..2e5, k: 1..n\na[n]: 0..1e9";

#[test]
fn reads_a_saved_page() {
    let page = "<!DOCTYPE html><script>let a = '<p>Input</p>';</script>\
        <div><div>time limit per test</div>1.5 seconds</div><div><div>memory limit per test</div>64 megabytes</div>\
        <div><div>input</div>standard input</div><div><div>output</div>standard output</div><p>Fill the baskets.</p>\
        <div>Input</div><p>The first line has $$$n$$$ and $$$k$$$ ($$$1 \\le k \\le n \\le 2 \\cdot 10^5$$$).</p>\
        <p>The next has $$$a_1, \\ldots, a_n$$$ ($$$0 \\le a_i \\le 10^9$$$).</p>\
        <div>Output</div><p>Print YES in any case, and the mean with an error of at most $$$10^{-6}$$$. \
        If there are several answers, print any.</p>\
        <div>Example</div><div>Input</div><pre>3 2<br>5 0 7<br></pre><div>Output</div><pre>YES 4</pre>";
    assert_eq!(assert_describes(page, BASKETS).caveats, []);
    let ParsedStatement { samples, judging, .. } = parsed(page);
    assert_eq!(samples, [SamplePair { input: b"3 2\n5 0 7\n".to_vec(), output: b"YES 4\n".to_vec() }]);
    assert_eq!((judging.time_limit, judging.memory_limit), (Some(Duration::from_millis(1500)), Some(64 << 20)));
    assert_eq!((judging.tolerance, judging.site), (Some(1e-6), Some(JudgeSite::Codeforces)));
    assert!(judging.any_case && judging.several_answers && !judging.interactive);
}

#[test]
fn reads_markdown_with_a_format_block_and_queries() {
    let statement = "## Constraints\n\n- $2 \\le N \\le 100$\n- $1 \\le Q \\le 50$\n- $1 \\le u_i, v_i, x \\le N$\n\
        - The graph is a tree.\n- $|y| \\le 9$\n\n## Input\n\n```\n$N$ $Q$\n$u_1$ $v_1$\n$\\vdots$\n$u_{N-1}$ $v_{N-1}$\n\
        $query_1$\n$\\vdots$\n$query_Q$\n```\n\nA query is one of these.\n\n```\n1 $x$ $y$\n2 $x$\n```\n\n## Output\n\nPrint sums.\n\n\
        ## Sample Input 1\n\n```\n3 2\n2 1\n2 3\n1 3 -4\n2 1\n```\n";
    let expected =
        "N: 2..100, Q: 1..50\ntree(N) { u, v }\nrepeat Q choose {\n\"1\", x: 1..N, y: -9..9\n\"2\", x2: 1..N\n}";
    assert_eq!(assert_describes(statement, expected).caveats, []);
}

#[test]
fn a_block_that_explains_a_sample_is_not_the_next_answer() {
    let blocks = [("input1", "3"), ("output1", "6"), ("output1", "1 2 3"), ("input2", "4"), ("output2", "10")];
    let statement: String = blocks.map(|(label, text)| format!("```{label}\n{text}\n```\n\n")).concat();
    let answers: Vec<_> = parsed(&statement).samples.into_iter().map(|pair| pair.output).collect();
    assert_eq!(answers, [&b"6\n"[..], b"10\n"]);
}

#[test]
fn the_words_after_an_empty_output_are_no_answer() {
    let statement =
        "```input1\n0\n```\n\n```output1\n\n```\n\nNothing is left.\n\n```input2\n4\n```\n\n```output2\n10\n```\n";
    let answers: Vec<_> = parsed(statement).samples.into_iter().map(|pair| pair.output).collect();
    assert_eq!(answers, [&b""[..], b"10\n"]);
}

#[test]
fn reads_tex() {
    let statement = "\\begin{problem}{Baskets}{standard input}{standard output}{2 seconds}{256 megabytes}\n\\InputFile\n\
        The first line has $n$ and $k$\n($1 \\le k \\le n \\le 200\\,000$). The second has $n$ integers $a_i$ ($0 \\le a_i \\le 10^9$).\n\
        \\OutputFile\nPrint it.\n\\Examples\n\\begin{example}\n\\exmp{3 2\n5 0 7\n}{4\n}%\n\\end{example}\n\\end{problem}\n";
    assert_describes(statement, BASKETS);
    assert_eq!(parsed(statement).judging.time_limit, Some(Duration::from_secs(2)));
}

#[test]
fn a_limit_that_no_option_could_set_is_passed_over() {
    for (time, memory, wanted) in [
        ("250 ms", "65536 KB", (Some(Duration::from_millis(250)), Some(64 << 20))),
        ("0.5 sec", "1 GiB", (Some(Duration::from_millis(500)), Some(1 << 30))),
        ("0.0001 ms", "64 KB", (None, None)),
        ("0 s", "9999999 GB", (None, None)),
    ] {
        let judging = parsed(&format!("Time limit: {time}\nMemory limit: {memory}\n")).judging;
        assert_eq!((judging.time_limit, judging.memory_limit), wanted, "{time}, {memory}");
    }
}

#[test]
fn reads_pasted_formulas() {
    let flat = "The first line has n and k (1≤k≤n≤2⋅105).\nThe next has a1,a2,…,an (0≤ai≤109).";
    let twice =
        "The first line has nn and kk (1≤k≤n≤2⋅1051≤k≤n≤2⋅105).\nThe next has a1,a2,…,ana1,a2,…,an (0≤ai≤1090≤ai≤109).";
    for input in [flat, twice] {
        let inference = assert_describes(&with_input(input, "3 2\n5 0 7"), BASKETS);
        assert!(inference.description.contains("# guessed: 105 stands for 10^5\n"));
    }
    let stacked = "The first line has n and k (1≤k≤n≤2×10 \n5\n ).\nThe next has n integers a \ni\n\u{200b}\n  (0≤a \ni\n\u{200b}\n ≤10 \n9\n ).";
    assert_describes(&with_input(stacked, "3 2\n5 0 7"), BASKETS);
}

#[test]
fn reads_tests_strings_and_their_sum() {
    let input = "The first line has the number of test cases t (1 ≤ t ≤ 100).\nEach starts with n (1 ≤ n ≤ 5000).\n\
        Then comes a binary string s of length n.\nThe sum of n over all test cases does not exceed 5000.";
    let expected = "t: 1..100\nrepeat t {\nn: 1..5000\ns: string(n, \"01\")\n}\nsum n <= 5000";
    assert_describes(&with_input(input, "2\n3\n101\n1\n1"), expected);
}

#[test]
fn reads_korean() {
    let statement = "시간 제한\t메모리 제한\n2 초\t128 MB\n문제\n귤을 나눈다.\n입력\n첫째 줄에 귤의 수 N(1 ≤ N ≤ 100,000)이 주어진다. \
        둘째 줄에 서로 다른 무게 N개가 주어진다. 무게는 1,000,000보다 작거나 같은 자연수이다.\n출력\n답을 출력한다.\n\
        예제 입력 1 복사\n3\n8 2 5\n예제 출력 1 복사\n2\n";
    assert_describes(statement, "N: 1..1e5\na[N]: 1..1e6 distinct");
    let judging = parsed(statement).judging;
    assert_eq!((judging.site, judging.memory_limit), (Some(JudgeSite::Baekjoon), Some(128 << 20)));
}

#[test]
fn reads_japanese() {
    let statement = "制約\nN は 1 以上 50 以下の整数\nS は英小文字からなる長さ N の文字列\n入力\nN\nS\n出力\n答えを書け。\n入力例 1\n3\ncat\n出力例 1\n1\n";
    assert_describes(statement, "N: 1..50\nS: string(N, \"a-z\")");
}

#[test]
fn keeps_what_samples_share() {
    let described = |inputs| infer(None, &samples(inputs)).unwrap().description;
    assert!(described(&["4\n1 2\n3 2\n2 4\n", "3\n3 1\n1 2\n"]).contains("tree(n)"));
    assert!(described(&["4\n3 1 4 2\n", "2\r\n2 1"]).contains("a[n]: 1..n distinct\n"));
    assert!(described(&["4\n10 20 20 70\n"]).contains("sorted\n"));
    assert!(described(&["2 3\n.#.\n##.\n"]).contains("grid(n, x, \".#\")"));
}

#[test]
fn keeps_to_the_ranges_and_relations_of_samples() {
    let format = |inputs| Format::parse(&infer(None, &samples(inputs)).unwrap().description).unwrap();
    let allows = |format: &Format, input: &str| format.validate(input.as_bytes()).is_ok();

    let years = format(&["4 2\n1990 2004 1990 2011\n", "6 5\n2001 2011 1995 1995 2000 2003\n"]);
    assert!(allows(&years, "8 3\n1999 1999 2010 1991 2000 2000 2002 2005\n"));
    for input in
        ["2 2\n1990 2000\n", "4 2\n7 2004 1990 2011\n", "4 5\n1990 2004 1990 2011\n", "5 2\n1990 2004 1990 2011 2000\n"]
    {
        assert!(!allows(&years, input), "{input}");
    }
    let distances = format(&["3\n0 4 7\n4 0 2\n7 2 0\n", "2\n0 5\n5 0\n"]);
    assert!(allows(&distances, "2\n0 3\n3 0\n"));
    assert!(!allows(&distances, "2\n0 3\n4 0\n") && !allows(&distances, "2\n1 3\n3 0\n"));
    let plates = format(&["KL-204\n", "AB-777\n"]);
    assert!(allows(&plates, "KB-356\n") && !allows(&plates, "1K-L04\n") && !allows(&plates, "KB-956\n"));
}

/// Each case has the samples, an input that is like them, and one that lacks what they share.
#[test]
fn keeps_totals_marks_and_shapes_of_samples() {
    let cases: [(&[&str], &str, &str); 17] = [
        (&["3 12\n5 2 5\n", "4 20\n6 6 1 7\n"], "3 13\n4 4 5\n", "3 13\n4 4 4\n"),
        (&["3\n4 1 4\n9 6 6\n", "4\n7 2 2 1\n8 2 9 2\n"], "3\n7 1 1\n7 2 2\n", "3\n7 1 1\n6 2 2\n"),
        (&["3\n0 0 1\n", "4\n1 1 0 1\n"], "3\n1 1 1\n", "3\n0 0 0\n"),
        (&["5 3\n2 1 3 3 1\n", "4 2\n2 2 1 2\n"], "5 3\n3 3 3 2 1\n", "5 3\n3 3 3 3 1\n"),
        (&["5\n0 9 30 9 4\n"], "5\n0 7 7 7 7\n", "5\n7 7 7 7 7\n"),
        (&["6\n3 -1 7 -8 3 12\n"], "6\n1 1 1 1 1 1\n", "6\n1 1 0 1 1 1\n"),
        (&["2 4\n.o..\no...\n", "3 3\n...\noo.\n...\n"], "2 3\n.oo\n...\n", "2 3\n.oo\no..\n"),
        (&["2 3\n0 0 1\n0 1 0\n", "3 2\n0 0\n1 0\n0 0\n"], "2 2\n0 0\n1 0\n", "2 2\n0 0\n0 0\n"),
        (&["dbeac\n", "cab\n"], "bcae\n", "bcab\n"),
        (&["2\nGO 5\nGO 70\n", "1\nGO 9\n"], "1\nGO 8\n", "1\nOO 8\n"),
        (&["2015-03-09\n", "2021-11-20\n"], "2019-12-28\n", "2019-13-28\n"),
        (&["4\n1 3\n2 3\n3 4\n"], "4\n1 2\n1 3\n1 4\n", "4\n2 1\n1 3\n1 4\n"),
        (&["3\n50 2 9\n70 1 9\n50 2 8\n"], "3\n60 1 8\n50 2 9\n70 1 9\n", "3\n1 1 8\n50 2 9\n70 1 9\n"),
        (&["7\n500\n2\n", "9\n800\n1\n"], "9\n600\n2\n", "600\n2\n7\n"),
        (&["5 13\n", "20 13\n"], "5 13\n", "5 14\n"),
        (&["2 9\n40 70\n"], "2 9\n41 60\n", "3 9\n41 60 65\n"),
        (&["5\n8 3 8 6 6\n3\n0 4\n2 2\n1 3\n"], "5\n8 3 8 6 6\n3\n0 4\n2 2\n1 4\n", "5\n8 3 8 6 6\n3\n0 5\n2 2\n1 4\n"),
    ];
    for (inputs, like, unlike) in cases {
        let description = infer(None, &samples(inputs)).unwrap().description;
        let allows = |input: &str| Format::parse(&description).unwrap().validate(input.as_bytes()).is_ok();
        assert!(allows(like) && !allows(unlike), "{inputs:?}\n{description}");
    }
}

#[test]
fn keeps_the_structure_of_maps_links_and_graphs() {
    let described = |inputs| infer(None, &samples(inputs)).unwrap().description;
    assert!(
        described(&["2 4\n0 1 0 2\n1 1 0 0\n", "3 5\n1 0 0 0 1\n2 0 1 1 0\n0 0 0 0 1\n"])
            .contains("contains 2 times 1")
    );
    assert!(described(&["7\n1 -1 -1 1 1 -1 1\n"]).contains("\"-1\" | \"1\""));
    assert!(described(&["5\n2 5 2 1 4\n"]).contains("a != i"));
    assert!(described(&["3 4\n1 2\n2 3\n1 2\n3 1\n"]).contains("loopless"));
}

#[test]
fn finds_tests_in_one_sample() {
    let described = |input| infer(None, &samples(&[input])).unwrap().description;
    assert!(described("2\n3\n1 9\n4 4\n9 2\n1\n6 7\n").starts_with("n: 1..8\nrepeat n {\n  m: 1..8\n  repeat m"));
    assert!(described("2\n4 7\n8 -2 5 6\n1 2\n3 1\n3 4\n3 9\n4 4 0\n2 1\n2 3\n").contains("tree(m)"));
    assert!(described("2\n3 2\n2 1\n1 3\n4 5\n1 2\n3 1\n2 4\n4 3\n1 4\n").contains("graph(x, m) simple connected"));
}

/// An AtCoder-like statement with these constraints, format block and sample inputs.
fn with_constraints(constraints: &[&str], block: &str, inputs: &[&str]) -> String {
    let samples = inputs
        .iter()
        .map(|input| format!("## Sample Input\n\n```\n{input}\n```\n\n## Sample Output\n\n```\n1\n```\n\n"));
    let (constraints, samples) = (constraints.join("\n- "), samples.collect::<String>());
    format!("## Constraints\n\n- {constraints}\n\n## Input\n\n```\n{block}\n```\n\n## Output\n\nPrint it.\n\n{samples}")
}

#[test]
fn reads_divisibility_conditions_and_distinct_columns() {
    let rules = [
        "$2 \\le N, P \\le 99$",
        "$P$ is prime.",
        "$N$ is a multiple of $2$.",
        "$1 \\le a_i \\le 9$",
        "$a_1 + \\dots + a_N$ is odd.",
    ];
    let statement = with_constraints(&rules, "$N$ $P$\n$a_1$ $\\dots$ $a_N$", &["2 7\n1 4"]);
    let expected = "N: 2..99 where N % 2 == 0, P: 2..99 where prime(P)\na[N]: 1..9 where sum(a) % 2 != 0";
    assert_eq!(assert_describes(&statement, expected).caveats, []);

    let rules =
        ["$1 \\le Q, t_i, x_i, y_i \\le 9$", "If $t_i = 2$, then $x_i < y_i$.", "The pairs $(x_i, y_i)$ are distinct."];
    let statement =
        with_constraints(&rules, "$Q$\n$t_1$ $x_1$ $y_1$\n$\\vdots$\n$t_Q$ $x_Q$ $y_Q$", &["2\n1 5 3\n2 1 4"]);
    assert_describes(
        &statement,
        "Q: 1..9\nrepeat Q distinct(x, y) { t: 1..9, x: 1..9, y: 1..9 where t != 2 or x < y }",
    );
}

#[test]
fn falls_back_on_the_samples_for_a_rule_that_it_left_out() {
    let string = "$S$ and $T$ are strings of length between $1$ and $50$ consisting of lowercase English letters.";
    let cases = [
        ("$S$ and $T$ are equally long.", "S: string(1..50, \"a-z\")\nT: string(len(S), \"a-z\")"),
        (
            "$S$ holds exactly two `x`s.",
            "S: string(1..50, \"a-z\") where count(S, \"x\") == 2\nT: string(1..50, \"a-z\")",
        ),
        ("$T$ ends with `ed` or `ing`.", "S: string(1..50, \"a-z\")\nT: string(1..50, \"a-z\") matches \".*(ed|ing)\""),
    ];
    for (rule, expected) in cases {
        let statement = with_constraints(&[string, rule], "$S$\n$T$", &["xerox\nfaxed", "axx\nred"]);
        let caveats = assert_describes(&statement, expected).caveats;
        assert!(matches!(&caveats[..], [Caveat::NotApplied(_), Caveat::Guessed(_)]), "{caveats:?}");
    }
    let rules = ["$1 \\le M \\le N \\le 50$", "$1 \\le c_i \\le M$", "All $M$ colours are used."];
    let statement = with_constraints(&rules, "$N$ $M$\n$c_1$ $\\dots$ $c_N$", &["4 3\n2 1 3 1"]);
    assert_describes(&statement, "N: 1..50, M: 1..N\nc[N]: 1..M contains 1..M");
    let rules = ["$1 \\le N \\le 50$", "$p_i = -1$ or $1 \\le p_i \\le N$"];
    let statement = with_constraints(&rules, "$N$\n$p_1$ $\\dots$ $p_N$", &["4\n2 -1 2 4"]);
    assert_describes(&statement, "N: 1..50\np[N]: -1..N where p != 0");
    let rule = "$S$ is a string of length $3$ with one `a`, one `b` and one `c`.";
    assert_describes(&with_constraints(&[rule], "$S$", &["cab"]), "S: string(3, \"abc\") once \"abc\"");
}

#[test]
fn reads_rules_on_some_elements_of_an_array() {
    let cases = [
        (r"$1 \le a_1 < \dots < a_N = X$", "3 9\n2 4 9", "a[N]: 1..X distinct sorted where a[N] == X"),
        (r"$0 \le a_i \le 9$, $a_1 \ne 0$", "3 9\n2 0 2", "a[N]: 0..9 where a[1] != 0"),
        (r"$9 \ge a_1 > \dots > a_N \ge 0$", "3 9\n7 4 1", "a[N as i]: 0..9 where i == 1 or a < a[i-1]"),
        (r"$0 \le a_i \le 9$. $a$ is non-increasing.", "3 9\n7 7 1", "a[N as i]: 0..9 where i == 1 or a <= a[i-1]"),
        (r"$0 \le a_i \le 9$. There is an $i$ such that $a_i \ge 4$.", "3 9\n5 5 6", "a[N]: 0..9 where 4 <= max(a)"),
        (
            r"$0 \le a_i \le 9$. There is exactly one $i$ such that $X = a_i$.",
            "3 6\n5 5 6",
            "a[N]: 0..9 where count(a, X) == 1",
        ),
        (r"$0 \le a_i \le 9$. Not all $a_i$ are equal.", "3 9\n5 5 6", "a[N]: 0..9 where min(a) != max(a)"),
        (r"$0 \le a_i \le 9$. $N + \sum a_i \le 50$", "3 9\n5 5 6", "a[N]: 0..9\nsum a <= 50 - N"),
    ];
    for (rule, sample, array) in cases {
        let statement = with_constraints(&[r"$2 \le N, X \le 9$", rule], "$N$ $X$\n$a_1$ $\\dots$ $a_N$", &[sample]);
        assert_describes(&statement, &format!("N: 2..9, X: 2..9\n{array}"));
    }
}

#[test]
fn reads_rules_on_characters_and_words() {
    let string = "$S$ is a string of length between $2$ and $9$ consisting of `a`, `b` and `c`.";
    let cases = [
        ("$S$ has even length.", "abca", "where len(S) % 2 == 0"),
        ("$S$ contains all of `a`, `b` and `c`.", "abca", "contains \"abc\""),
        ("$S$ starts and ends with `a`.", "abca", "matches \"(a)(.*(a))?\""),
    ];
    for (rule, sample, option) in cases {
        let statement = with_constraints(&[string, rule], "$S$", &[sample]);
        assert_describes(&statement, &format!("S: string(2..9, \"abc\") {option}"));
    }
    let statement = with_constraints(&[string, "The characters of $S$ are distinct."], "$S$", &["ca"]);
    assert_describes(&statement, "S: string(2..9, \"abc\" distinct)");
    let statement = with_constraints(&["$P, Q$ are a permutation of `L`, `R`."], "$P$ $Q$", &["R L"]);
    assert_describes(&statement, "P: \"L\" | \"R\", Q: \"L\" | \"R\" where P != Q");
    let statement = with_constraints(&[r"$1 \le a_i \le 9$"], "$a_1a_2\\dots a_7$", &["3856127"]);
    assert_describes(&statement, "a: string(7, \"1-9\")");
}

#[test]
fn reads_prose_that_could_mean_something_else() {
    let cases = [
        ("Read a, b, c and d (1 ≤ a, b, c, d ≤ 9, a ≤ b, c ≤ d).", "1 2 3 4", "a: 1..9, b: a..9, c: 1..9, d: c..9"),
        ("Read x (0 ≤ x ≤ 9), the gap between two positive numbers.", "4", "x: 0..9"),
        ("Read $min$ and $max$ ($1 \\le min \\le max \\le 9$).", "1 2", "min2: 1..9, max2: min2..9"),
        ("Read y (1 ≤ y ≤ 20'000).", "7", "y: 1..20000"),
        ("Read two dice.", "4 2", "x: 1..5, y: 1..5"),
        (
            "Read a, b and c (1 ≤ a, b, c ≤ 9). Not all of a, b, c are equal.",
            "1 1 2",
            "a: 1..9, b: 1..9, c: 1..9 where a != c or b != c",
        ),
        ("Read a number in binary notation, of at most 50 digits.", "1101", "x: string(1..50, \"01\")"),
        ("The first line has a word of n (2 ≤ n ≤ 70) lowercase letters.", "plum", "n: string(2..70, \"a-z\")"),
        (
            "Read k (1 ≤ k ≤ 9).\nThen read a word s of at most 30 lowercase letters.",
            "4\nplum",
            "k: 1..9\ns: string(1..30, \"a-z\")",
        ),
        (
            "Read n (1 ≤ n ≤ 9).\nThen read 2n + 1 integers a_i (0 ≤ a_i ≤ 9).",
            "2\n4 4 0 1 7",
            "n: 1..9\na[2*n+1]: 0..9",
        ),
        (
            "Read a word of lowercase letters. Its length is between 2 and 8, and it is even.",
            "plum",
            "x: string(2..8, \"a-z\") where len(x) % 2 == 0",
        ),
        ("Read at most 9 characters, which are digits or '.' (ASCII 46).", "1..5", "x: string(1..9, \"0-9.\")"),
        (
            "Read s and t, of at most 9 lowercase letters. They have the same length.",
            "plum\npear",
            "s: string(1..9, \"a-z\")\nt: string(len(s), \"a-z\")",
        ),
        (
            "Read at most 30 characters, which are digits or '+'. The text is a valid sum.",
            "2+1+4+1",
            r#"x: string(1..30, "0-9+") matches "[1-4](\\+[1-4])*""#,
        ),
        // The first letter is Cyrillic.
        ("Read a string of at most 9 letters \"С\" and \"P\".", "CPC", "x: string(1..9, \"CP\")"),
        ("Read To\u{302}ru's number x (1 ≤ x ≤ 9) and one more.", "4 5", "x: 1..9, y: 1..5"),
    ];
    for (input, sample, expected) in cases {
        assert_describes(&with_input(input, sample), expected);
    }
}

#[test]
fn keeps_two_arrays_apart_and_reports_a_denial() {
    let rules = [
        r"$1 \le N, a_i, b_i \le 9$",
        r"$a_1, \dots, a_N, b_1, \dots, b_N$ are distinct.",
        r"The $XOR$ of $a$ is not $0$.",
    ];
    let statement = with_constraints(&rules, "$N$\n$a_1$ $\\dots$ $a_N$\n$b_1$ $\\dots$ $b_N$", &["2\n1 4\n7 2"]);
    let expected = "N: 1..9\na[N]: 1..9 distinct\nb[N]: 1..9 distinct where count(a, b) == 0";
    assert_eq!(assert_describes(&statement, expected).caveats, [Caveat::NotApplied("The XOR of a is not 0.".into())]);
}

#[test]
fn reports_no_rule_that_it_applied() {
    let rules = [r"$1 \le N, a_i \le 9$", r"If $i \ne j$, then $a_i \ne a_j$."];
    let statement = with_constraints(&rules, "$N$\n$a_1$ $\\dots$ $a_N$", &["2\n1 4"]);
    assert_eq!(assert_describes(&statement, "N: 1..9\na[N]: 1..9 distinct").caveats, []);
    let without_headings = "Read n (1 ≤ n ≤ 9). It is guaranteed that n is odd.";
    assert_eq!(infer(Some(&parsed(without_headings)), &samples(&["3\n"])).unwrap().caveats, []);
}

#[test]
fn names_the_values_of_queries_that_the_story_shows() {
    let story = "There are two kinds of query.\n$1$ $p$ $v$ ($1 \\le p \\le n$, $0 \\le v \\le 7$) sets a lamp.\n\
        $2$ $l$ $r$ ($1 \\le l \\le r \\le n$) counts lamps.\n";
    let input = "The first line has $n$ and $q$ ($1 \\le n, q \\le 99$). Each of the next $q$ lines has a query.";
    let expected = "n: 1..99, q: 1..99\nrepeat q choose {\n\"1\", p: 1..n, v: 0..7\n\"2\", l: 1..n, r: l..n\n}";
    assert_describes(&(story.to_owned() + &with_input(input, "5 3\n1 4 0\n2 1 5\n2 3 3")), expected);
}

#[test]
fn says_what_it_left_out_on_one_harmless_line() {
    let input = "One line has n (5 ≤ n ≤ 9) and m.\nIt is guaranteed that \u{1b}[2Ja \u{202e}route exists.";
    let inference = inferred(&with_input(input, "2 4"));
    assert!(Format::parse(&inference.description).unwrap().validate(b"2 4\n").is_ok());
    assert!(inference.description.contains("# not applied: One line has n (5 ≤ n ≤ 9) and m.\n"));
    assert!(inference.caveats.contains(&Caveat::NotApplied("It is guaranteed that [2Ja route exists.".to_owned())));
    assert!(inference.caveats.contains(&Caveat::Guessed("the range of m".to_owned())));
}

#[test]
fn a_tie_break_leaves_one_answer_and_a_guarantee_counts_anywhere() {
    let with_output =
        |output: &str| with_input("One line has n (1 ≤ n ≤ 9).", "4").replace("Print the answer.", output);
    let allows_several = |output| parsed(&with_output(output)).judging.several_answers;
    assert!(!allows_several("If there are several answers, print the smallest."));
    assert!(allows_several("If there are several answers, print any of the smallest."));
    assert!(!allows_several("Tell whether there is at least one such map."));
    let promise = "It is guaranteed that a split exists.";
    assert_eq!(inferred(&with_output(promise)).caveats, [Caveat::NotApplied(promise.to_owned())]);
}

#[test]
fn refuses_with_the_cause() {
    let error = |statement: &str, inputs: &[&str]| {
        ParsedStatement::new(statement).and_then(|parsed| infer(Some(&parsed), &samples(inputs))).unwrap_err()
    };
    assert_eq!(error("Add two numbers.", &[]), InferError::NoSamples);
    assert_eq!(error("This is an interactive problem.", &[]), InferError::Interactive);
    assert_eq!(error("", &["1\n", "é\n"]), InferError::NotAscii(2));
    assert_eq!(error(&"x".repeat(MAX_STATEMENT_BYTES + 1), &[]), InferError::StatementTooLarge);
    assert_eq!(error(&("<div>".repeat(1000) + "</div>"), &[]), InferError::TooDeep);
    assert_eq!(error("", &[&"1 ".repeat(MAX_SAMPLE_BYTES)]), InferError::SamplesTooLarge);
}

#[test]
fn any_jumble_of_signs_gives_a_description_that_reads_the_sample() {
    let signs: Vec<_> = "n|a_i|a_1|…|≤|<|=|≠|1|0|10^|99999999999999999999|(|)|{|}|$|\\frac|\\sum_|,|-|/|`|'| |\n|at most |이하|distinct |𝑛"
        .split('|')
        .collect();
    let mut state = 1u64;
    for _ in 0..300 {
        let jumble = (0..40).map(|_| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            signs[(state >> 33) as usize % signs.len()]
        });
        let input = "It has n and a_1, …, a_n. ".to_owned() + &jumble.collect::<String>();
        let description = inferred(&with_input(&input, "2\n4 7")).description;
        assert!(Format::parse(&description).unwrap().normalize(b"2\n4 7\n").is_ok(), "{input}");
    }
}
