//! What a source offers to other files and what it asks of them, as far as its words tell.

use std::collections::HashSet;

use crate::language::{Code, Language, Table, quoted_includes};
use crate::util::{files, regex};

/// How the files of a program find each other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Linkage {
    /// By `#include`, and by the linker.
    C,
    Java,
    Python,
    JavaScript,
    Rust,
    /// All the files of a folder are built together, as in Go and Kotlin.
    Folder,
    #[default]
    Alone,
}

#[derive(Default)]
pub struct SourceOutline {
    pub linkage: Linkage,
    /// Whether a program can start here.
    pub has_main: bool,
    /// Headers, modules or paths, as it spells them.
    pub imports: Vec<String>,
    /// Functions and variables in C, and top-level types in Java.
    pub exports: HashSet<SourceSymbol>,
    /// Those that it needs from no other file.
    pub own: HashSet<SourceSymbol>,
    pub uses: HashSet<SourceSymbol>,
    pub package: String,
    pub changes_search_path: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SourceSymbol {
    Function(String),
    Name(String),
}

impl SourceOutline {
    pub fn of(content: Vec<u8>, language: &Language, table: &Table) -> Self {
        let content = files::clean(content);
        let code = Code::of_bytes(&content, language, table);
        let text = code.lines().map(|(_, line)| line).collect::<Vec<_>>().join("\n");
        let found = |pattern: &regex_lite::Regex, text: &str| -> Vec<String> {
            pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
        };
        let has_main = || regex!(r"\b(?:fn|fun|func)\s+main\s*\(").is_match(&text);
        if code.is("c") {
            // A header may define the macro that turns a branch on.
            let imports = quoted_includes(&files::decode(&content)).map(String::from).collect();
            Self { imports, ..Self::of_c(&text) }
        } else if code.is("java") {
            Self::of_java(&text)
        } else if code.is("python") {
            Self::of_python(&text)
        } else if code.is("javascript") {
            let imports = found(regex!(r#"\b(?:require|import|from)\s*\(?\s*["'](\.[^"'\n]*)["']"#), &text);
            let has_main = !regex!(r"(?m)\bexports\b|^export\b").is_match(&text) || text.contains("stdin");
            Self { linkage: Linkage::JavaScript, has_main, imports, ..Self::default() }
        } else if code.is("rust") {
            let imports = found(regex!(r"\bmod\s+(\w+)\s*;"), &text);
            Self { linkage: Linkage::Rust, has_main: has_main(), imports, ..Self::default() }
        } else if code.is("go") || code.is("kotlin") {
            Self { linkage: Linkage::Folder, has_main: has_main(), ..Self::default() }
        } else {
            Self::alone()
        }
    }

    pub fn alone() -> Self {
        Self { has_main: true, ..Self::default() }
    }

    fn of_c(text: &str) -> Self {
        let mut outline = Self { linkage: Linkage::C, ..Self::default() };
        let tokens = tokens_of(text);
        let calls = tokens.windows(2).filter(|pair| pair[1] == "(");
        outline.uses = calls.map(|pair| SourceSymbol::Function(pair[0].into())).collect();
        outline.has_main = outline.uses.contains(&SourceSymbol::Function("main".into()));
        // For each open brace, whether it hides what is declared in it. A namespace's does not.
        let (mut scopes, mut statement) = (Vec::new(), Vec::new());
        for token in tokens {
            match token {
                "}" => drop(scopes.pop()),
                "{" if statement.contains(&"namespace") || statement == ["extern"] => scopes.push(false),
                "{" | ";" => {
                    outline.add_c_statement(&statement, token == "{", scopes.contains(&true));
                    scopes.extend((token == "{").then_some(true));
                }
                _ => {
                    statement.push(token);
                    continue;
                }
            }
            statement.clear();
        }
        outline
    }

    fn add_c_statement(&mut self, statement: &[&str], has_body: bool, is_nested: bool) {
        let end = statement.iter().position(|token| ["(", "=", "["].contains(token)).unwrap_or(statement.len());
        let (Some(name), head) = (statement[..end].last(), &statement[..end]) else { return };
        let symbol = match statement.get(end) {
            Some(&"(") if has_body => SourceSymbol::Function(name.to_string()),
            Some(&"(") => return,
            _ if head[0] == "extern" => {
                self.uses.insert(SourceSymbol::Name(name.to_string()));
                return;
            }
            None if has_body || head.len() < 2 => return,
            _ => SourceSymbol::Name(name.to_string()),
        };
        if is_nested {
            return;
        }
        if !head.iter().any(|word| ["static", "inline", "template", "typedef", "using", "constexpr"].contains(word)) {
            self.exports.insert(symbol.clone());
        }
        self.own.insert(symbol);
    }

    fn of_java(text: &str) -> Self {
        let tokens = tokens_of(text);
        let has_main = tokens.windows(3).any(|three| three == ["void", "main", "("]);
        let package = regex!(r"(?m)^\s*package\s+([^\s;]+)").captures(text).map(|found| found[1].to_owned());
        let mut outline =
            Self { linkage: Linkage::Java, has_main, package: package.unwrap_or_default(), ..Self::default() };
        let mut depth = 0;
        for pair in tokens.windows(2) {
            match pair[0] {
                "{" => depth += 1,
                "}" => depth -= 1,
                "class" | "interface" | "enum" | "record" => {
                    outline.own.insert(SourceSymbol::Name(pair[1].into()));
                    outline.exports.extend((depth == 0).then(|| SourceSymbol::Name(pair[1].into())));
                }
                _ => {}
            }
        }
        let standard = regex!(r"\bimport\s+javax?\.[\w.]*\.(\w+)\s*;").captures_iter(text);
        outline.own.extend(standard.map(|found| SourceSymbol::Name(found[1].into())));
        outline.uses =
            HashSet::<&str>::from_iter(tokens).into_iter().map(|word| SourceSymbol::Name(word.into())).collect();
        outline
    }

    /// `from a import b` gives `a.b`, since `b` may be a module.
    fn of_python(text: &str) -> Self {
        let statement =
            regex!(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\S+)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\n|[^\n;])+)");
        let mut imports = Vec::new();
        for found in statement.captures_iter(text) {
            let from = found.get(1).map_or("", |from| from.as_str());
            let dot = if from.is_empty() || from.ends_with('.') { "" } else { "." };
            let names = found[2].split(['(', ')', ',', '\\']).filter_map(|name| name.split_whitespace().next());
            imports.extend(names.map(|name| format!("{from}{dot}{name}")));
        }
        Self {
            linkage: Linkage::Python,
            has_main: regex!(r"(?m)^(?:(?:if|for|while|with)\b|[\w.]+\(|\S.*\binput\()").is_match(text),
            imports,
            changes_search_path: text.contains("sys.path"),
            ..Self::default()
        }
    }
}

/// Names, and the signs that end a declaration's head. Strings and directives are left out.
fn tokens_of(text: &str) -> Vec<&str> {
    let token = regex!(
        r#"(?m)^[ \t]*#(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|([\w$\x{80}-\x{10ffff}]+|[{}(;=\[])"#
    );
    token.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}
