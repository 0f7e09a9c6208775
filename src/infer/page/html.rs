//! HTML to lines.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use pulldown_cmark::Event;

use super::PageLine;
use crate::infer::{InferError, MAX_NESTING};

const EMPTY_TAGS: [&str; 11] = ["br", "hr", "img", "input", "meta", "link", "wbr", "col", "area", "base", "source"];
const LINE_TAGS: [&str; 18] = [
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "tr",
    "td",
    "th",
    "section",
    "blockquote",
    "dt",
    "dd",
];
const HIDDEN_TAGS: [&str; 8] = ["script", "style", "button", "nav", "textarea", "select", "annotation", "mjx-math"];
/// Drawn copies of formulas whose source is also in the page, and buttons.
const HIDDEN_CLASSES: [&str; 7] =
    ["katex-html", "MathJax", "MathJax_Preview", "MathJax_CHTML", "MathJax_SVG", "btn", "input-output-copier"];

#[derive(Clone, Copy, PartialEq)]
enum Markup {
    Hidden,
    Line,
    Preformatted,
    Math,
    Code,
    /// `<sub>` or `<sup>`, with its TeX sign.
    Script(char),
    /// MathML's `<msub>` or `<msup>`, whose second child is the script.
    Scripted(char),
    Inline,
}

struct OpenElement {
    name: String,
    markup: Markup,
    children: usize,
}

#[derive(Default)]
struct PageWriter {
    lines: Vec<PageLine>,
    line: String,
    open: Vec<OpenElement>,
    blocks: usize,
}

/// Authors of Markdown break lines where the input does.
pub fn keep_line_break(event: Event) -> Event {
    if event == Event::SoftBreak { Event::HardBreak } else { event }
}

pub fn lines(page: &str) -> Result<Vec<PageLine>, InferError> {
    // AtCoder's pages hold the statement twice.
    let has_english = page.contains("lang-en\"");
    let mut writer = PageWriter::default();
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(page, emitter).flatten() {
        match token {
            Token::StartTag(tag) => writer.start(&tag, has_english),
            Token::EndTag(tag) => writer.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => writer.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
        if writer.open.len() > MAX_NESTING {
            return Err(InferError::TooDeep);
        }
    }
    writer.end_line();
    Ok(writer.lines)
}

fn attribute(tag: &StartTag<()>, name: &str) -> String {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default()
}

impl PageWriter {
    fn inside(&self, markup: Markup) -> bool {
        self.open.iter().any(|element| element.markup == markup)
    }

    fn start(&mut self, tag: &StartTag<()>, has_english: bool) {
        let (name, classes) = (String::from_utf8_lossy(&tag.name).into_owned(), attribute(tag, "class"));
        let has_class = |wanted: &str| classes.split(' ').any(|class| class == wanted);
        if name == "br" {
            self.end_line();
        }
        if EMPTY_TAGS.contains(&&*name) || tag.self_closing {
            return;
        }
        if matches!(&*name, "p" | "li" | "td") && self.open.last().is_some_and(|element| element.name == name) {
            self.end(&name);
        }
        // A fence such as ```input1 is its own heading.
        if let Some(label) = classes.strip_prefix("language-").filter(|label| label.contains("put")) {
            self.lines.push(PageLine { text: format!("sample {label}"), block: None });
        }
        let script = self.open.last_mut().and_then(|parent| {
            parent.children += 1;
            if let (Markup::Scripted(sign), 2) = (parent.markup, parent.children) { Some(sign) } else { None }
        });
        let markup = match &*name {
            _ if let Some(sign) = script => Markup::Script(sign),
            "script" if attribute(tag, "type").starts_with("math/tex") => Markup::Math,
            _ if HIDDEN_TAGS.contains(&&*name) || HIDDEN_CLASSES.into_iter().any(has_class) => Markup::Hidden,
            _ if has_english && has_class("lang-ja") => Markup::Hidden,
            "pre" => Markup::Preformatted,
            "sub" => Markup::Script('_'),
            "sup" => Markup::Script('^'),
            "msub" => Markup::Scripted('_'),
            "msup" => Markup::Scripted('^'),
            _ if LINE_TAGS.contains(&&*name) => Markup::Line,
            _ if name == "var" || name == "math" || has_class("tex-span") || has_class("math") => Markup::Math,
            _ if self.inside(Markup::Preformatted) => Markup::Inline,
            _ if name == "code" || name == "tt" || has_class("tex-font-style-tt") => Markup::Code,
            _ => Markup::Inline,
        };
        self.mark(markup);
        if let Markup::Script(sign) = markup {
            self.write(&format!("{sign}{{"));
        }
        self.blocks += usize::from(markup == Markup::Preformatted);
        self.open.push(OpenElement { name, markup, children: 0 });
    }

    fn end(&mut self, name: &str) {
        let Some(depth) = self.open.iter().rposition(|element| element.name == name) else { return };
        while self.open.len() > depth {
            if self.open.last().is_some_and(|element| element.markup == Markup::Preformatted) {
                self.end_line();
            }
            match self.open.pop().map(|element| element.markup) {
                Some(Markup::Script(_)) => self.write("}"),
                Some(markup) => self.mark(markup),
                None => {}
            }
        }
    }

    /// Writes what stands at both ends of an element.
    fn mark(&mut self, markup: Markup) {
        match markup {
            Markup::Line | Markup::Preformatted => self.end_line(),
            Markup::Math if !self.inside(markup) => self.write("$"),
            Markup::Code if !self.inside(markup) => self.write("`"),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if self.inside(Markup::Hidden) {
            return;
        }
        if !self.inside(Markup::Preformatted) {
            return self.line.push_str(&text.replace('\n', " "));
        }
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                self.push_line(Some(self.blocks));
            }
            self.line.push_str(line);
        }
    }

    fn end_line(&mut self) {
        if self.line.trim().is_empty() {
            return self.line.clear();
        }
        self.push_line(self.inside(Markup::Preformatted).then_some(self.blocks));
    }

    fn push_line(&mut self, block: Option<usize>) {
        self.lines.push(PageLine { text: std::mem::take(&mut self.line), block });
    }
}
