//! Why a source was not built, and the line of a compiler's message that matters.

use std::sync::LazyLock;

use regex_lite::Regex;

/// The most telling kind of line first. Quoted source lines are indented, so these start at the margin.
const CAUSES: [&str; 6] = [
    // gcc, javac and kotlinc.
    r"(?m)^(\S.*?:\d+: (?:fatal )?[Ee]rror: .*)",
    // Linkers. Their caller then adds only that they failed.
    r"((?:undefined reference to|undefined symbol:|multiple definition of|cannot find -l|relocation truncated)[^;\n]*)",
    // Python and Node end with the exception. Node does not indent the source line above it.
    r"(?ms).*^(?:Sorry: )?([A-Z]\w*Error: [^\n]*)",
    // rustc, and a compiler's complaints about no line in particular.
    r"(?m)^((?:\S+: )?(?:fatal )?error(?:\[\w+\])?: .*)",
    // Go.
    r"(?m)^(\S.*\.go:\d+:.*)",
    r"(?m)^\s*([^#\s].*)",
];

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The file cannot be read, is empty or too large, or is no program in any known language.
    #[error("{0:#}")]
    Unusable(anyhow::Error),
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// The toolchain, the cache or the machine failed.
    #[error("{0:#}")]
    Machine(anyhow::Error),
}

impl From<anyhow::Error> for BuildError {
    fn from(error: anyhow::Error) -> Self {
        Self::Machine(error)
    }
}

/// The source is at fault, not the toolchain.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub message: String,
    /// The one line that says what is wrong.
    pub cause: String,
    /// Of the bytes that were built, as `Builder::digest` gives it.
    pub digest: String,
}

impl CompileError {
    pub(super) fn new(cause: String) -> Self {
        Self { message: cause.clone(), cause, digest: String::new() }
    }

    /// The compiler was stopped, or died, after it had said this.
    pub(super) fn cut_short(cause: String, said: &str) -> Self {
        Self { message: format!("{cause}\n{said}"), ..Self::new(cause) }
    }

    pub fn from_compiler(said: String) -> Self {
        static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| CAUSES.map(|cause| Regex::new(cause).unwrap()));
        let found = PATTERNS.iter().find_map(|pattern| pattern.captures(&said));
        let cause = found.map(|found| found[1].trim().to_owned()).unwrap_or_default();
        Self { message: said, ..Self::new(cause) }
    }
}

#[cfg(test)]
mod tests {
    use super::CompileError;

    #[test]
    fn the_cause_is_the_line_that_says_what_is_wrong() {
        for (said, cause) in [
            (
                "Error.c:2:3: warning: unused\n    2 |   puts(\"a:1: error: x\");\nError.c:3:1: error: expected ';'\n",
                "Error.c:3:1: error: expected ';'",
            ),
            (
                "my a.c:1:10: fatal error: x.h: No such file\ncompilation terminated.",
                "my a.c:1:10: fatal error: x.h: No such file",
            ),
            (
                "/usr/bin/ld: cc1.o: in function `main':\na.c:(.text+0x11): undefined reference to `add'\n\
                 collect2: error: ld returned 1 exit status\n",
                "undefined reference to `add'",
            ),
            ("A.java:3: error: ';' expected\n  int a\n       ^\n1 error\n", "A.java:3: error: ';' expected"),
            (
                "warning: old\na.kt:1:14: error: unresolved reference: x\nfun main() = x\n",
                "a.kt:1:14: error: unresolved reference: x",
            ),
            (
                "  File \"a.py\", line 1\n    raise KeyError(\n    ^\nSyntaxError: '(' was never closed\n",
                "SyntaxError: '(' was never closed",
            ),
            (
                "Sorry: IndentationError: unexpected indent (a.py, line 2)",
                "IndentationError: unexpected indent (a.py, line 2)",
            ),
            (
                "a.js:1\nMyError: )\n^\n\nSyntaxError: Unexpected token ')'\n    at wrapSafe (node:1:2)\n",
                "SyntaxError: Unexpected token ')'",
            ),
            (
                "warning: unused import: `Error`\n --> a.rs:1:5\nerror[E0425]: cannot find value `x`\nerror: aborting\n",
                "error[E0425]: cannot find value `x`",
            ),
            ("# command-line-arguments\na.go:3:15: undefined: x\n", "a.go:3:15: undefined: x"),
            ("# command-line-arguments\nfunction main is undeclared\n", "function main is undeclared"),
        ] {
            assert_eq!(CompileError::from_compiler(said.into()).cause, cause);
        }
    }
}
