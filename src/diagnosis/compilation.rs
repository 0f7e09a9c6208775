//! Sources that this compiler refuses, or that a judge's would.

use super::Diagnosis;
use crate::language::{BuildError, Builder, Code, CompileError, Source};
use crate::model::Hint;
use crate::util::regex;

/// The standards of each language, oldest first.
const STANDARDS: [&[&str]; 3] =
    [&["cpp11", "cpp14", "cpp", "cpp20", "cpp23"], &["c99", "c", "c17", "c23"], &["rust", "rust2024"]];

const WINDOWS_HEADERS: [&str; 5] = ["windows.h", "conio.h", "stdafx.h", "tchar.h", "intrin.h"];

/// What compilers say about a feature that they know from a later standard.
const NEWER_FEATURE: &str = r"-std=|C\+\+\d\d|C2[3X]|[Ee]dition|Rust 20\d\d|is not a member of .std\b";
/// Later additions that an older standard reports as it does a typing error.
const NEWER_NAMES: &str = "ranges|views|numbers|span|ssize|contains|starts_with|ends_with|erase_if|erase|popcount|\
    bit_width|bit_ceil|bit_floor|has_single_bit|count[lr]_(?:zero|one)|midpoint|lerp|to_array|shift_(?:left|right)|\
    identity|concept|requires|consteval|constinit|(?:strong|weak|partial)_ordering|to_underlying|unreachable|\
    gcd|lcm|clamp|optional|variant|string_view|reduce|(?:in|ex)clusive_scan|try_emplace|insert_or_assign|extract|\
    make_unique|exchange";

pub fn cpp_as_c(code: &Code) -> Option<Hint> {
    let cpp = regex!(r"^\s*#\s*include\s*<(?:\w+|bits/stdc\+\+\.h)>|^\s*using\s+namespace\b|\bstd::");
    if !code.is("c") || code.is("cpp") {
        return None;
    }
    let text = "this is C++, but it was compiled as C. Name the file .cpp or pass --language cpp, \
                and choose C++ on the judge.";
    Some(code.hint("cpp-in-c-file", code.line_matching(cpp)?, text))
}

/// A header or a crate that the compiler did not find.
pub fn missing_library(code: &Code, error: &CompileError) -> Option<Hint> {
    let header_form = regex!(r"fatal error: '?(.+?)(?:: No such file|: Permission denied|' file not found)");
    let rust_crate = regex!(
        r"(?:can't find crate for|(?:missing|undeclared|unlinked) crate(?: or module)?|module or crate) `(\w+)`"
    );
    if code.is("rust") {
        let name = &rust_crate.captures(&error.message)?[1];
        // A path such as `io::stdin` that lacks its `use` line gets the same words.
        let imported =
            regex_lite::Regex::new(&format!(r"\b(?:use|extern\s+crate)\s+(?:::)?{name}\b|\b{name}::\w+!")).ok()?;
        let text = format!(
            "the crate {name} is not part of Rust, and the source is built alone. Build it with \
             `cargo build --release`, and give the executable from target/release in its place."
        );
        return Some(code.hint("missing-crate", code.line_matching(&imported)?, &text));
    }
    let header = &header_form.captures(&error.cause)?[1];
    let text = if WINDOWS_HEADERS.iter().any(|known| header.eq_ignore_ascii_case(known)) {
        format!("{header} belongs to Windows or Visual Studio, and a Linux judge has none. Remove that line.")
    } else if header.starts_with(['/', '.']) {
        format!(
            "{header} is out of the compiler's reach. Name its folder with --include DIR, and include it by its path from there."
        )
    } else {
        format!(
            "{header} was not found, or is no header. If it is part of a library, name that folder with --include DIR."
        )
    };
    Some(Hint::new("missing-header", text))
}

/// Compiles again only while the compiler's words suggest that it could help.
pub fn newer_standard(builder: &Builder, source: &Source, code: &Code, error: &CompileError) -> Option<Hint> {
    let own = code.lineage.first()?;
    let newer = STANDARDS.iter().flat_map(|ids| ids.iter().skip_while(|id| *id != own).skip(1));
    let mut error = error.clone();
    for &id in newer {
        if !suggests_newer_standard(&error.message) {
            break;
        }
        match builder.build(&Source { language: Some(id.into()), ..source.clone() }) {
            Ok(built) => {
                let name = &built.language.name;
                let text = format!("It compiles as {name}. Pass --language {id}, and choose {name} on the judge.");
                return Some(Hint::new("newer-standard", text));
            }
            Err(BuildError::Compile(other)) => error = other,
            Err(_) => break,
        }
    }
    None
}

fn suggests_newer_standard(message: &str) -> bool {
    let sign = regex!(&format!(
        r"(?:error|note|help)\b.*(?:{NEWER_FEATURE})|error: (?:.*member named )?['‘](?:std::)?(?:{NEWER_NAMES})['’]|<=>|operator<="
    ));
    message.lines().any(|line| sign.is_match(line))
}

/// Uses only what the build already knows, as it also runs when everything passed.
pub fn java_entry(diagnosis: &Diagnosis) -> Option<Hint> {
    let built = &diagnosis.submission.built;
    let file = built.main_file();
    if !diagnosis.programs.problem.rules.wants_main_class || file.extension()? != "java" {
        return None;
    }
    let (package, class) = built.entry.rsplit_once('.').unwrap_or(("", &built.entry));
    let public = file.file_stem()?.to_string_lossy();
    let misnamed = [class, &public].into_iter().find(|&name| name != "Main");
    let changes = [
        misnamed.map(|name| match class {
            "Main" => format!("remove `public` from the class {name}"),
            _ => format!("rename the class {name} to Main"),
        }),
        (!package.is_empty()).then(|| format!("remove the line `package {package};`")),
    ];
    let changes = changes.into_iter().flatten().reduce(|first, second| format!("{first} and {second}"))?;
    let text =
        format!("Baekjoon and many other judges run only a class Main in no package. Before you submit, {changes}.");
    Some(Hint::new(if misnamed.is_some() { "java-class-name" } else { "java-package" }, text))
}

#[cfg(test)]
mod tests {
    use super::suggests_newer_standard;

    #[test]
    fn an_ordinary_error_is_not_compiled_again() {
        for (message, is_newer) in [
            ("a.cpp:3:1: error: expected ';' before '}' token", false),
            ("a.cpp:3:1: error: 'cnt' was not declared in this scope", false),
            ("a.cpp:3:1: error: 'class std::vector<int>' has no member named 'pushback'", false),
            ("a.cpp:3:1: error: 'class std::set<int>' has no member named 'contains'", true),
            ("a.cpp:3:1: error: 'ranges' has not been declared", true),
            ("a.cpp:3:1: note: 'concept' only available with '-std=c++20' or '-fconcepts'", true),
        ] {
            assert_eq!(suggests_newer_standard(message), is_newer, "{message}");
        }
    }
}
