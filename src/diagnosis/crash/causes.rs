//! A runtime's message, in plain words.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::util::regex;

/// What the message holds, the hint's id, what happened, and what to do. The first that fits is taken.
#[rustfmt::skip]
const CAUSES: [(&str, &str, &str, &str); 20] = [
    (r"^RecursionError", "stack-overflow", "the recursion went too deep",
        " If it is meant to, raise the limit with sys.setrecursionlimit."),
    (r"(?i)stack.?overflow|overflowed its stack|Maximum call stack", "stack-overflow", "the stack overflowed",
        " Look for recursion that never ends, or a huge local array."),
    (r"^Assertion '.*empty\(\)'|an empty container|EmptyStack|from (an )?empty", "empty-container",
        "it took an element from an empty container", ""),
    (r"^Assertion '.*size\(\)'|(?i)out.?of.?(bounds|range)|buffer-(over|under)flow|insufficient space", "out-of-bounds",
        "an index is out of bounds", ""),
    (r"^Assertion|AssertionError|^assertion", "failed-assertion", "an assertion failed", ""),
    (r"null pointer|zero page|NullPointer|nil pointer", "null-pointer", "it used a null pointer", ""),
    (r"use-after|double-free|attempting free|dealloc-mismatch", "use-after-free",
        "it used memory that was freed, or that is not its own", " A vector that grows moves its elements."),
    (r"(?i)(divi\w+|modulo|/) by zero|divisor of zero|^FPE", "division-by-zero", "it divided by zero", ""),
    (r"integer overflow|cannot be represented|with overflow", "integer-overflow", "an integer overflowed",
        " Use a wider type."),
    (r"without returning a value", "missing-return", "this function ended without a return statement", ""),
    (r"out of memory|allocation size|bad_alloc|bad_array_new|length_error|MemoryError", "huge-allocation",
        "it asked for more memory than there is", ""),
    (r"FileNotFound|NoSuchFile|ENOENT", "local-input-file", "it opened a file that a judge does not have", ""),
    (r"^EOFError|NoSuchElementException: No line", "end-of-input", "it read past the end of the input", ""),
    (r"NumberFormat|InputMismatch|invalid literal for|ParseIntError|values to unpack", "misread-input",
        "a value does not have the form that the code expects", " Check how the input is split and read."),
    (r"^(attempt to|comparison doesn't|elements in iterator|function requires a valid)", "container-misuse",
        "a container or an iterator was misused", ""),
    (r"^(SEGV|BUS|unknown-crash|.*-param-overlap|negative-size-param)", "bad-pointer",
        "it used memory that is not its own", " Look for a wild index or pointer."),
    (r"^ABRT|^$", "aborted", "it aborted", ""),
    (r"^(shift |left shift|load of|store to|variable length|execution reached|member |reference binding|pointer |applying )",
        "undefined-behaviour", "its behaviour is undefined", ""),
    (r"^an instance of|(Error|Exception)\b", "uncaught-exception", "an exception was not caught", ""),
    (r"", "crash", "it crashed", ""),
];

/// The hint's id, and sentences that follow a place in the source.
pub fn of(message: &str) -> (&'static str, String) {
    explain(message, message)
}

/// The same sentences. Of the message, they keep only the name of a standard exception.
pub fn without_quoting(message: &str) -> String {
    let standard = regex!(
        "^(?:ZeroDivision|Index|Key|Value|Type|Name|Attribute|EOF|Recursion|Overflow|UnboundLocal|ModuleNotFound|\
         Import|Reference|Range)Error|^java\\.(?:lang|util)\\.(?:Arithmetic|(?:Array|String)?IndexOutOfBounds|\
         NullPointer|NumberFormat|ClassCast|Illegal(?:Argument|State)|NoSuchElement|InputMismatch)Exception"
    );
    explain(message, standard.find(message).map_or("", |name| name.as_str())).1
}

fn explain(message: &str, quoted: &str) -> (&'static str, String) {
    static SIGNS: LazyLock<[Regex; CAUSES.len()]> =
        LazyLock::new(|| CAUSES.map(|(sign, ..)| Regex::new(sign).unwrap()));
    let position = SIGNS.iter().position(|sign| sign.is_match(message)).unwrap_or(CAUSES.len() - 1);
    let (_, id, event, advice) = CAUSES[position];
    let words = if quoted.is_empty() { String::new() } else { format!(" ({quoted})") };
    (id, format!("{event}{words}.{advice}"))
}
