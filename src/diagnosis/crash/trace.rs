//! Reads what runtimes and sanitizers write to stderr as a program dies.

use std::sync::LazyLock;

use regex_lite::Regex;

const MESSAGE_CHARACTERS: usize = 200;
const NATIVE_FRAME: &str = r"(?m)(?:^\s*#\d+ .*? |^\S+: |^)(?<path>[^\s:]+):(?<line>\d+)(?::\d+)?(?:$|: )";

/// For each runtime: where its report starts, with the message in groups, and what a frame is like.
/// The first that fits is taken, so a sanitizer's report of an abort follows the causes of aborts.
const FORMS: [(&str, &str); 12] = [
    (r"(?m)^.*\d: runtime error: (.*)", NATIVE_FRAME),
    (r"(?ms)^Error: (.*?)\.?\n\nObjects involved", NATIVE_FRAME),
    (r"(?m)^.*: (Assertion [`'].*' failed)\.", NATIVE_FRAME),
    (r"(?m)terminate called (?:after throwing (an instance of '.*')(?:\n\s*what\(\):\s*(.*))?|without)", NATIVE_FRAME),
    (r"ERROR: AddressSanitizer: (SEGV).*\n(?:.*\n)?.*Hint: (address points to the zero page)", NATIVE_FRAME),
    (
        r"ERROR: AddressSanitizer: (allocator is out of memory|requested allocation size|attempting \S+|[\w-]+)",
        NATIVE_FRAME,
    ),
    (r#"(?s)Exception in thread ".*\nCaused by: ([^\n]*)"#, JVM_FRAME),
    (r#"Exception in thread "[^"\n]*" (.*)"#, JVM_FRAME),
    (r"Traceback \(most recent call last\):\n(?: .*\n)*(\S.*)", r#"(?m)^  File "(?<path>.+)", line (?<line>\d+)"#),
    (r"(?m)^(\w*Error\b.*)\n    at ", r"(?m)^    at (?:.*\()?(?:file://)?(?<path>[^()\n]+):(?<line>\d+):\d+\)?"),
    (r"thread .* (?:panicked at .*\n(.*)|(has overflowed its stack))", r"panicked at (?<path>.+):(?<line>\d+):\d+:"),
    (r"(?m)^(?:panic|fatal error): (?:runtime error: )?(.*)", r"(?m)^\t(?<path>.+\.go):(?<line>\d+)"),
];
/// Frames of the standard library have their module and a slash before the class.
const JVM_FRAME: &str = r"(?m)^\tat [^/(\n]+\((?<path>[^:()\n]+):(?<line>\d+)\)";
const PYTHON_START: &str = "Traceback (most recent call last):";

pub struct Trace {
    pub message: String,
    /// The innermost first.
    pub frames: Vec<Frame>,
}

pub struct Frame {
    pub path: String,
    pub line: usize,
}

impl Trace {
    pub fn parse(stderr: &str) -> Option<Self> {
        static REPORTS: LazyLock<[Regex; FORMS.len()]> =
            LazyLock::new(|| FORMS.map(|(report, _)| Regex::new(report).unwrap()));
        if stderr.is_empty() {
            return None;
        }
        // Of Python's chained exceptions, the last one ended the program.
        let python = stderr.rfind(PYTHON_START);
        let stderr = &stderr[python.unwrap_or(0)..];
        let (report, frame) =
            REPORTS.iter().zip(FORMS).find_map(|(report, (_, frame))| Some((report.captures(stderr)?, frame)))?;
        let parts: Vec<_> = report.iter().skip(1).flatten().collect();
        let message = parts.iter().map(|part| part.as_str()).collect::<Vec<_>>().join(": ");
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        let dots = if message.chars().count() > MESSAGE_CHARACTERS { "…" } else { "" };

        let start = if frame == JVM_FRAME { report.get(0)?.end() } else { report.get(0)?.start() };
        // After an empty line, a sanitizer goes on to where the memory came from.
        let rest = &stderr[start..];
        let end = rest.find("    #0 ").and_then(|top| Some(top + rest[top..].find("\n\n")?)).unwrap_or(rest.len());
        let mut frames: Vec<_> = (Regex::new(frame).ok()?.captures_iter(&rest[..end]))
            .filter_map(|found| Some(Frame { path: found["path"].into(), line: found["line"].parse().ok()? }))
            .collect();
        if python.is_some() {
            frames.reverse();
        }
        Some(Self { message: format!("{message:.MESSAGE_CHARACTERS$}{dots}"), frames })
    }
}

#[cfg(test)]
mod tests {
    use super::Trace;

    #[test]
    fn a_go_panic_is_read() {
        let stderr = "panic: runtime error: index out of range [3] with length 1\n\ngoroutine 1 [running]:\n\
                      main.main()\n\t/tmp/x/Main.go:4 +0x2e\n";
        let trace = Trace::parse(stderr).unwrap();
        assert_eq!(trace.message, "index out of range [3] with length 1");
        assert_eq!((trace.frames[0].path.as_str(), trace.frames[0].line), ("/tmp/x/Main.go", 4));
    }

    #[test]
    fn debug_prints_are_no_report() {
        assert!(Trace::parse("a.cpp:3: n = 5\nError: too big\n").is_none());
    }
}
