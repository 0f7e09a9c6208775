//! Reading what users saved, and writing what they keep.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use crate::model::MIB;
use crate::model::units::show_size;

pub const LARGEST_SOURCE: u64 = 16 * MIB;
pub const LARGEST_BINARY: u64 = 512 * MIB;
pub const LARGEST_CASE: u64 = 1024 * MIB;
/// For `problem.toml`, descriptions and other settings.
pub const LARGEST_SETTINGS: u64 = MIB;

pub fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    let attempt = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        ensure_within(size, most)?;
        read_stream(file, size, most)
    };
    attempt().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_stream(stream: impl Read, expected: u64, most: u64) -> Result<Vec<u8>> {
    // One spare byte, for a final newline that may be missing.
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    let size = stream.take(most + 1).read_to_end(&mut bytes)? as u64;
    ensure_within(size, most)?;
    Ok(bytes)
}

pub fn ensure_within(size: u64, most: u64) -> Result<()> {
    ensure!(size <= most, "it is larger than the limit of {}", show_size(most));
    Ok(())
}

/// Enough to tell what kind of file it is.
pub fn first_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(start)
}

/// UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub fn read_settings(path: &Path) -> Result<String> {
    Ok(decode(&clean(read(path, LARGEST_SETTINGS)?)).into_owned())
}

/// Undoes what an editor adds: a byte-order mark with its encoding, and CRLF or CR line ends. Other bytes stay.
pub fn clean(mut bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => drop(bytes.drain(..mark)),
        Some(_) => bytes = decode(&bytes).into_owned().into_bytes(),
        None => {}
    }
    if bytes.contains_str("\r\n") && !is_binary(&bytes) {
        let mut kept = 0;
        for at in 0..bytes.len() {
            if !bytes[at..].starts_with(b"\r\n") {
                bytes[kept] = bytes[at];
                kept += 1;
            }
        }
        bytes.truncate(kept);
    } else if !bytes.contains(&b'\n') && !is_binary(&bytes) {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    bytes
}

/// As `clean`, and the last line gets its newline.
pub fn clean_input(bytes: Vec<u8>) -> Vec<u8> {
    let mut bytes = clean(bytes);
    if bytes.last().is_some_and(|&last| last != b'\n') && !is_binary(&bytes) {
        bytes.push(b'\n');
    }
    bytes
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.find_byte(0).is_some()
}

/// Hidden files and the leftovers of editors and archivers.
pub fn is_clutter(name: &std::ffi::OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name.starts_with(b".")
        || name.ends_with(b"~")
        || (name.starts_with(b"#") && name.ends_with(b"#"))
        || matches!(name, b"__MACOSX" | b"__pycache__")
}

/// Everything below `path`, in order, through links and without clutter.
pub fn walk(path: &Path) -> impl Iterator<Item = Result<DirEntry>> {
    let entries = WalkDir::new(path).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !is_clutter(entry.file_name())).map(|entry| entry.map_err(walk_error))
}

/// Its own message leaves out the cause.
pub fn walk_error(error: walkdir::Error) -> anyhow::Error {
    match error.path().zip(error.io_error()) {
        Some((path, _)) if path.is_symlink() && !path.exists() => {
            anyhow!("{} is a link that leads nowhere", path.display())
        }
        Some((path, cause)) => anyhow!("cannot read {}: {cause}", path.display()),
        None => error.into(),
    }
}

/// Without the path.
pub fn cause_of(error: &walkdir::Error) -> String {
    error.io_error().map_or_else(|| error.to_string(), ToString::to_string)
}

/// In any letter case.
pub fn has_ending(path: &Path, endings: &[impl AsRef<str>]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending.as_ref())))
}

/// A pipe, a socket or a device.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
}

/// Readers see the old file or the whole new one, never a part.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        draft_for(path, write)?.persist(path).map_err(|failed| failed.error)?;
        anyhow::Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// As `write`, but it fails where it would replace something.
pub fn write_new(path: &Path, content: &[u8]) -> Result<()> {
    let attempt = || {
        draft_for(path, |file| Ok(file.write_all(content)?))?.persist_noclobber(path).map_err(|failed| failed.error)?;
        anyhow::Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

fn draft_for(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<NamedTempFile> {
    let draft = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder_of(path))?;
    let mut writer = BufWriter::new(draft);
    write(&mut writer)?;
    Ok(writer.into_inner().map_err(io::IntoInnerError::into_error)?)
}

pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    write_atomically(path, |file| Ok(file.write_all(content)?))
}

/// Whether writing `content` to `path` would lose something.
pub fn holds_something_else(path: &Path, content: &[u8]) -> bool {
    path.symlink_metadata().is_ok() && read(path, content.len() as u64).ok().is_none_or(|old| old != content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_of_an_input_read_as_the_clean_one() {
        let utf16: Vec<u8> = "\u{feff}1 2\r\n3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [&b"1 2\r\n3\r\n"[..], b"\xef\xbb\xbf1 2\n3\n", b"1 2\n3", b"1 2\r3\r", &utf16] {
            assert_eq!(clean_input(saved.to_vec()), b"1 2\n3\n");
        }
    }

    #[test]
    fn other_bytes_stay() {
        for kept in [&b""[..], b"\xb0\xa1 \n\n", b"\0\r\n\x01"] {
            assert_eq!(clean_input(kept.to_vec()), kept);
        }
        assert_eq!(clean_input(b"\xef\xbb\xbf\xb0\xa1\n".to_vec()), b"\xb0\xa1\n");
    }

    #[test]
    fn an_endless_stream_is_refused() {
        let error = read_stream(io::repeat(1), 0, 1024).unwrap_err();
        assert!(error.to_string().contains("limit of 1 KiB"), "{error}");
    }
}
