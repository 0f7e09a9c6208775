//! TeX to plain text.

use super::PageLine;
use crate::util::regex;

/// What commands stand for. Any other command of letters is kept as a word.
const COMMANDS: [(&str, &str); 19] = [
    ("le leq leqq leqslant", "≤"),
    ("ge geq geqq geqslant", "≥"),
    ("lt", "<"),
    ("gt", ">"),
    ("ne neq", "≠"),
    ("times cdot ast", "×"),
    ("dots ldots cdots vdots ddots dotsc dotsb", "…"),
    ("lvert rvert vert mid", "|"),
    ("lbrace", "{"),
    ("rbrace", "}"),
    ("lfloor", "("),
    ("rfloor", ")"),
    ("sum Sigma", "∑"),
    ("in", "∈"),
    ("implies Rightarrow Longrightarrow rightarrow iff", "⇒"),
    ("quad qquad space item", " "),
    ("prime", "'"),
    ("ell", "l"),
    ("left right big bigl bigr Big displaystyle limits rm it bf tt", ""),
];
/// Commands that only set the font of their argument.
const FONTS: &str = "mathrm text textrm mathit textit mathbf textbf emph operatorname mathsf boldsymbol underline";
const CODE_FONTS: &str = "texttt mathtt t";
/// Commands that become a space, with their argument.
const SPACERS: &str = "hspace vspace phantom begin end color";
const LOOKALIKES: [(&str, &str); 12] = [
    ("≦⩽", "≤"),
    ("≧⩾", "≥"),
    ("·⋅∗", "×"),
    ("−", "-"),
    ("⋯⋮︙‥", "…"),
    ("∣", "|"),
    ("“”«»", "\""),
    ("‘’′", "'"),
    ("、", ","),
    ("ℎ", "h"),
    ("⟹", "⇒"),
    ("\u{200b}\u{2061}\u{2062}\u{ad}", ""),
];
const DIGRAPHS: [(&str, &str); 12] = [
    ("$$$", "$"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("<=", "≤"),
    (">=", "≥"),
    ("!=", "≠"),
    ("\\not=", "≠"),
    ("...", "…"),
    ("---", "—"),
    ("{,}", ","),
    ("``", "\""),
    ("''", "\""),
];
/// Letters that look alike. A statement translated from Russian may keep some of the first.
const CYRILLIC: &str = "АВСЕНКМОРТХасеорху";
const LATIN: &str = "ABCEHKMOPTXaceopxy";
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉ᵢⱼₙ";
/// Arguments nested deeper than this are left as they are.
const MAX_DEPTH: usize = 16;

/// The lines of a plain text or a TeX file.
pub fn lines(text: &str) -> Vec<PageLine> {
    let is_tex = ["\\section", "\\subsection", "\\InputFile", "\\begin{"].iter().any(|command| text.contains(command));
    let text = if is_tex { as_shown(text) } else { text.to_owned() };
    text.lines().map(|line| PageLine { text: line.to_owned(), block: None }).collect()
}

/// With TeX's headings, paragraphs and examples as a browser would show them.
fn as_shown(tex: &str) -> String {
    let mut text = tex.to_owned();
    for (pattern, replacement) in [
        (regex!(r"(?m)^%.*\n|\\(begin|end)\{(verbatim|example|lstlisting)\}"), ""),
        (regex!(r"\\(?:(?:sub)?section|paragraph)\*?\{([^}\n]*)\}"), "\n$1\n"),
        (regex!(r"\\(Input|Output|Example|Note|Constraints|Interaction)(?:File|s)?\b"), "\n$1\n"),
        (regex!(r"\\exmp\{([^}]*)\}%?\s*\{([^}]*)\}%?"), "\nSample Input\n$1\nSample Output\n$2\n\n"),
    ] {
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    // Line breaks count only in the samples.
    let end = ["\nSample", "\nExample"].iter().filter_map(|heading| text.find(heading)).min().unwrap_or(text.len());
    let (prose, samples) = text.split_at(end);
    regex!(r"([a-z,$]) *\n([a-z]{2}|\(\$)").replace_all(prose, "$1 $2").into_owned() + samples
}

/// One line, with one spelling for each sign.
pub fn plain(line: &str) -> String {
    let line = DIGRAPHS.iter().fold(line.to_owned(), |line, (from, to)| line.replace(from, to));
    let mut text = String::new();
    let mut script = None;
    let is_cyrillic = |c: char| ('А'..='я').contains(&c);
    let is_russian = line.chars().zip(line.chars().skip(1)).any(|(a, b)| is_cyrillic(a) && is_cyrillic(b));
    for c in expand(&line, 0).chars() {
        let raised = SUPERSCRIPTS.chars().zip("0123456789-".chars()).map(|pair| ('^', pair));
        let lowered = SUBSCRIPTS.chars().zip("0123456789ijn".chars()).map(|pair| ('_', pair));
        let found = if c.is_ascii() { None } else { raised.chain(lowered).find(|(_, (small, _))| *small == c) };
        let sign = found.map(|(sign, _)| sign);
        if sign != script {
            if script.is_some() {
                text.push('}');
            }
            if let Some(sign) = sign {
                text.extend([sign, '{']);
            }
            script = sign;
        }
        match c {
            _ if let Some((_, (_, normal))) = found => text.push(normal),
            _ if c.is_whitespace() || c == '~' && line.contains('$') => {
                text.extend((!text.ends_with(' ')).then_some(' '))
            }
            _ if c.is_ascii() => text.push(c),
            _ if !is_russian && let Some((_, latin)) = CYRILLIC.chars().zip(LATIN.chars()).find(|pair| pair.0 == c) => {
                text.push(latin)
            }
            '！'..='～' => text.push(char::from((c as u32 - 0xfee0) as u8)),
            '𝐴'..='𝑍' => text.push(char::from(b'A' + (c as u32 - '𝐴' as u32) as u8)),
            '𝑎'..='𝑧' => text.push(char::from(b'a' + (c as u32 - '𝑎' as u32) as u8)),
            _ if let Some((_, sign)) = LOOKALIKES.iter().find(|(signs, _)| signs.contains(c)) => text.push_str(sign),
            _ => text.push(c),
        }
    }
    text.extend(script.map(|_| '}'));
    text.trim().to_owned()
}

fn expand(mut rest: &str, depth: usize) -> String {
    if depth > MAX_DEPTH {
        return rest.to_owned();
    }
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let letters = after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len());
        let name;
        (name, rest) =
            after.split_at(if letters > 0 { letters } else { after.chars().next().map_or(0, char::len_utf8) });
        let is_in = |names: &str| names.split(' ').any(|known| known == name);
        let mut next = || expand(argument(&mut rest), depth + 1);
        match name {
            "(" | ")" | "[" | "]" => text.push('$'),
            "," | ";" | ":" | "\\" => text.push(' '),
            "!" => {}
            "frac" | "dfrac" | "tfrac" => text += &format!("(({})/({}))", next(), next()),
            _ if is_in(FONTS) => text += &next(),
            _ if is_in(CODE_FONTS) => text += &format!("`{}`", next()),
            _ if is_in(SPACERS) => {
                argument(&mut rest);
                text.push(' ');
            }
            _ if let Some((_, sign)) = COMMANDS.iter().find(|(names, _)| is_in(names)) => text += sign,
            _ if letters > 0 => text += &format!(" {name}"),
            _ => text += name,
        }
    }
    text + rest
}

/// Takes a group in braces, or else one character.
fn argument<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_start();
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth <= 0 {
            *rest = &text[at + c.len_utf8()..];
            return if at == 0 { &text[..c.len_utf8()] } else { &text[1..at] };
        }
    }
    std::mem::take(rest)
}
