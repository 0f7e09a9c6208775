//! Unpacks a zip from a stranger into a temporary folder, within bounds.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use tempfile::TempDir;
use zip::ZipArchive;

use super::files;
use crate::model::units::{show_count, show_size};

/// The most that a zip may unpack to.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub bytes: u64,
    /// Files and folders.
    pub entries: usize,
    /// The parts of one path.
    pub depth: usize,
}

/// The files last for as long as this does.
pub struct Unpacked {
    pub zip: PathBuf,
    /// What the zip holds, or the folder that it wraps all of that in.
    pub root: PathBuf,
    _temporary: TempDir,
}

/// A Kattis problem package is a zip too.
pub fn is_zip(path: &Path) -> bool {
    path.is_file() && files::has_ending(path, &["zip", "kpp"])
}

/// Only plain files and folders are made, so nothing leads out. A zip inside it stays packed.
pub fn unpack(zip: &Path, bounds: Bounds) -> Result<Unpacked> {
    let attempt = || {
        let temporary = tempfile::Builder::new().prefix("tribunal-zip-").tempdir()?;
        let top = temporary.path().join(zip.with_extension("").file_name().context("it has no name")?);
        fs::create_dir(&top)?;
        extract(&mut ZipArchive::new(BufReader::new(File::open(zip)?))?, &top, bounds)?;
        anyhow::Ok(Unpacked { zip: zip.into(), root: without_wrapper(top)?, _temporary: temporary })
    };
    attempt().with_context(|| format!("cannot unpack {}", zip.display()))
}

impl Unpacked {
    /// The error with the zip's name in place of the temporary folder's.
    pub fn restore_names(&self, error: &anyhow::Error) -> anyhow::Error {
        anyhow!(format!("{error:#}").replace(&*self.root.to_string_lossy(), &self.zip.to_string_lossy()))
    }
}

fn extract(archive: &mut ZipArchive<BufReader<File>>, top: &Path, bounds: Bounds) -> Result<()> {
    let too_many = || format!("it holds more than {} files and folders", show_count(bounds.entries as u64));
    ensure!(archive.len() <= bounds.entries, too_many());
    ensure!(!archive.has_duplicate_names(), "it holds two files of one name");
    let mut bytes = 0u64;
    for index in 0..archive.len() {
        bytes = bytes.saturating_add(archive.by_index_data(index)?.size());
    }
    ensure!(bytes <= bounds.bytes, "it unpacks to more than {}", show_size(bounds.bytes));

    let legacy = legacy_encoding(archive.file_names_raw());
    let mut made = 0;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.to_owned(),
            Err(_) => legacy.decode_without_bom_handling(entry.name_raw()).0.into_owned(),
        };
        let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        ensure!(!parts.contains(&".."), "{name} leads out of its folder");
        ensure!(parts.len() <= bounds.depth, "it nests more than {} folders deep", bounds.depth);
        if parts.contains(&"__MACOSX") {
            continue;
        }
        ensure!(!entry.is_symlink(), "{name} is a link; zip the file that it leads to");
        let path = top.join(parts.join("/"));
        // A path makes the folders above it too, whether or not the zip lists them.
        made += path.ancestors().take_while(|above| !above.exists()).count();
        ensure!(made <= bounds.entries, too_many());
        if name.ends_with(['/', '\\']) {
            fs::create_dir_all(&path).context(name)?;
        } else {
            let (size, is_executable) = (entry.size(), entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0));
            write_file(&mut entry, size, is_executable, &path).context(name)?;
        }
    }
    Ok(())
}

/// Windows writes names in the system's code page, and does not say which that is.
fn legacy_encoding<'a>(names: impl Iterator<Item = &'a [u8]>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for name in names.filter(|name| str::from_utf8(name).is_err()) {
        detector.feed(name, false);
        detector.feed(b"\n", false);
    }
    detector.guess(None, Utf8Detection::Deny)
}

fn write_file(content: &mut impl Read, size: u64, is_executable: bool, path: &Path) -> Result<()> {
    fs::create_dir_all(files::folder_of(path))?;
    let mode = if is_executable { 0o755 } else { 0o644 };
    let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    let written = io::copy(&mut content.take(size + 1), &mut file)?;
    ensure!(written == size, "it is not of the size that the zip states");
    Ok(())
}

fn without_wrapper(top: PathBuf) -> Result<PathBuf> {
    let mut entries = fs::read_dir(&top)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !files::is_clutter(&entry.file_name()));
    Ok(match &entries[..] {
        [only] if only.path().is_dir() => only.path(),
        _ => top,
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    const SMALL: Bounds = Bounds { bytes: 100, entries: 4, depth: 3 };

    fn unpack_files(files: &[(&str, usize)]) -> Result<Unpacked> {
        let folder = TempDir::new()?;
        let path = folder.path().join("a.zip");
        let mut zip = ZipWriter::new(File::create(&path)?);
        for &(name, size) in files {
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(&vec![b'x'; size])?;
        }
        zip.finish()?;
        unpack(&path, SMALL)
    }

    #[test]
    fn each_bound_holds() {
        let unpacked = unpack_files(&[("t/u/a", 50), ("t\\b", 50)]).unwrap();
        assert!(unpacked.root.join("u/a").is_file() && unpacked.root.join("b").is_file());
        for (files, cause) in [
            (&[("a", 50), ("b", 51)][..], "more than 100 B"),
            (&[("a", 0), ("b", 0), ("c", 0), ("d", 0), ("e", 0)], "more than 4 files"),
            (&[("a/b/c", 0), ("d/e", 0)], "more than 4 files"),
            (&[("a/b/c/d", 0)], "more than 3 folders deep"),
            (&[("a/../../b", 0)], "leads out"),
            (&[("..\\b", 0)], "leads out"),
        ] {
            let error = format!("{:#}", unpack_files(files).err().unwrap());
            assert!(error.contains(cause), "{error}");
        }
    }
}
