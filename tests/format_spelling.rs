//! Descriptions as people copy them from a statement.

use tribunal::format::{Format, MAX_LEVEL};

fn inputs(description: &str) -> Vec<Vec<u8>> {
    let format = Format::parse(description).unwrap_or_else(|error| panic!("{description}: {error}"));
    (0..240).step_by(4).map(|index| format.generate(1, index, MAX_LEVEL).unwrap()).collect()
}

#[test]
fn other_spellings_mean_the_same() {
    for (typed, plain) in [
        ("1 <= n <= 10^5", "n: 1..1e5"),
        ("1\u{a0}≤\u{202f}n ≦ 2×10⁵", "n: 1..2e5"),
        ("−10**9 ⩽ x ≤ 3·10¹⁸", "x: -1e9..3e18"),
        ("1 ≤ n ≤ 9, 0 ≤ x, y < n", "n: 1..9, x: 0..n-1, y: 0..n-1"),
        ("0 < n < 9\nmin(n, 3) < k <= n² + 1", "n: 1..8\nk: min(n, 3)+1..n^2+1"),
        ("1 ≤ n ≤ 9\n1 ≤ p[n] ≤ n distinct", "n: 1..9\np[n]: 1..n distinct"),
        ("0 ≤ a[2][3] ≤ 9 where a ≠ 4 and a ≥ 2", "a[2][3]: 0..9 where a != 4 and a >= 2"),
        ("n: 1 <= n <= 9\na[n]: 0 ≤ a_i < n\nb[n]: 0 ≤ b[i] ≤ 9", "n: 1..9\na[n]: 0..n-1\nb[n]: 0..9"),
        ("9 ≥ a, b > 0 where a ≠ b", "a: 1..9, b: 1..9 where a != b"),
        ("0.01 <= p <= 0.99", "p: 0.01..0.99"),
        ("tree(5) { u, v, 1 ≤ w ≤ 9 }", "tree(5) { u, v, w: 1..9 }"),
        ("repeat 3 { 1 ≤ n ≤ 9 }\nsum n ≤ 12", "repeat 3 { n: 1..9 }\nsum n <= 12"),
        ("d: 'L' | “R” | ‘U’ | ”D”, “0\u{a0}0”", "d: \"L\" | \"R\" | \"U\" | \"D\", \"0 0\""),
        (r#"s: string(9, '#"\'')"#, r##"s: string(9, "#\"'")"##),
    ] {
        assert_eq!(inputs(typed), inputs(plain), "{typed}");
    }
}

#[test]
fn what_could_mean_two_things_is_refused() {
    for (description, part) in [
        ("1 <= k <= n <= 100", "order of the input"),
        ("n <= 100", "both bounds"),
        ("1 <= n >= 5", "both bounds"),
        ("n: 1 <= m <= 5", "about n"),
        ("0 < p < 1.00", "may reach"),
        ("1 <= a[3], b[3] <= 9 distinct", "expected a comma"),
        ("1 <= n", "both bounds"),
        ("n: 1–100", "unexpected character"),
        ("n: 1..9\n1 <= a[i] <= 9", "unknown name i"),
    ] {
        let error = Format::parse(description).unwrap_err();
        assert!(error.message.contains(part), "{description}: {error}");
    }
}

#[test]
fn the_canonical_text_ignores_comments_spacing_and_spelling() {
    let typed = "# sizes\n1 ≤ t ≤ 10⁴\nrepeat t\n{\n\nn:1 .. 2*10**5 ,p : 0..1.50 # ratio\n a[ n ]:-1_000..(n) sorted distinct}\nsum n<=250000";
    let canonical =
        "t: 1..1e4\nrepeat t {\n  n: 1..2e5, p: 0.00..1.50\n  a[n]: -1000..n distinct sorted\n}\nsum n <= 250000\n";
    let mut format = Format::parse(typed).unwrap();
    assert_eq!([format.to_string(), format.text_with_ranges()], [canonical; 2]);
    format.narrow("p=1").unwrap();
    format.narrow("t=0..5").unwrap();
    assert_eq!(format.to_string(), canonical);
    assert_eq!(format.text_with_ranges(), format!("{canonical}# t=1..5\n# p=1.00..1.00\n"));
}
