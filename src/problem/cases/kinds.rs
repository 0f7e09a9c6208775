//! Tells case data from the other files that lie beside it.

use std::path::Path;

use bstr::ByteSlice;

use super::names::PLAIN_ENDINGS;
use crate::util::files;

const SOURCES: &str = "c cc cpp cxx c++ h hpp java class jar kt py py2 py3 pyc js mjs cjs ts rs go cs rb hs ml pas dpr \
                       php pl lua scala swift zig nim jl sh bash bat cmd ps1 exe dll so obj ctd viva";
const DOCUMENTS: &str = "md rst tex pdf doc docx hwp xlsx htm html css png jpg jpeg gif svg json xml yaml yml toml ini \
                         cfg conf lock fmt log db bak orig swp tmp identifier";
const ARCHIVES: &str = "zip gz tgz bz2 xz zst 7z rar tar";
const DOCUMENT_NAMES: [&str; 4] = ["readme", "license", "makefile", "cmakelists"];
/// ELF, Mach-O, Windows programs and static libraries.
const COMPILED: [&[u8]; 5] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"!<arch>\n"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Program,
    Document,
    Archive,
    /// It may be part of a case.
    Other,
}

pub fn kind_of(path: &Path) -> Kind {
    let ending = ending_of(path);
    let is_among = |endings: &str| endings.split(' ').any(|known| known == ending);
    let stem = path.file_stem().unwrap_or_default();
    if is_among(ARCHIVES) {
        Kind::Archive
    } else if is_among(DOCUMENTS)
        || has_plain_ending(path) && DOCUMENT_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name))
    {
        Kind::Document
    } else if is_among(SOURCES) || !is_among("in ans txt") && is_compiled(path) {
        Kind::Program
    } else {
        Kind::Other
    }
}

/// None, one such as `.txt`, or a number.
pub fn has_plain_ending(path: &Path) -> bool {
    let ending = ending_of(path);
    PLAIN_ENDINGS.contains(&ending.as_str()) || ending.bytes().all(|byte| byte.is_ascii_digit())
}

/// For a file whose name gives it no role: it starts with a whole number, or it is a numbered text.
pub fn looks_like_data(path: &Path) -> bool {
    let start = files::clean(start_of(path));
    let first = start.fields().next().unwrap_or_default();
    let digits = first.strip_prefix(b"-").unwrap_or(first);
    let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    let is_numbered = path.file_name().unwrap_or_default().as_encoded_bytes().iter().any(u8::is_ascii_digit);
    let is_text = !files::is_binary(&start) && !start.starts_with(b"#!");
    is_text && (is_number || is_numbered && has_plain_ending(path))
}

fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_compiled(path: &Path) -> bool {
    let start = start_of(path);
    COMPILED.iter().any(|magic| start.starts_with(magic))
}

/// Empty for a file that cannot be read, which is reported if the file is ever needed.
fn start_of(path: &Path) -> Vec<u8> {
    files::first_bytes(path).unwrap_or_default()
}
