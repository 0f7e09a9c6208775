//! Reads a zip from a stranger, file by file or into a temporary folder, within bounds.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;
use zip::ZipArchive;

use super::code_page::CodePage;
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
        extract(&mut Zip::open(File::open(zip)?)?, &top, bounds)?;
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

/// An open zip, of which nothing is unpacked until it is asked for.
pub struct Zip(ZipArchive<BufReader<File>>);

pub struct ZipEntry {
    index: usize,
    pub name: String,
    /// As the zip states it.
    pub size: u64,
    pub is_link: bool,
    is_executable: bool,
}

impl ZipEntry {
    /// The names along its path, which may hold `..`.
    pub fn parts(&self) -> Vec<&str> {
        self.name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
    }

    pub fn is_folder(&self) -> bool {
        self.name.ends_with(['/', '\\'])
    }
}

impl Zip {
    pub fn open(file: File) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(file))?;
        ensure!(!archive.has_duplicate_names(), "it holds two files of one name");
        Ok(Self(archive))
    }

    pub fn entries(&self, most: usize) -> Result<Vec<ZipEntry>> {
        ensure!(self.0.len() <= most, too_many(most));
        let code_page = CodePage::of_names(self.0.file_names_raw());
        let entry = |index| {
            let data = self.0.by_index_data(index)?;
            let is_executable = data.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
            let name = code_page.decode(data.name_raw());
            Ok(ZipEntry { index, name, size: data.size(), is_link: data.is_symlink(), is_executable })
        };
        (0..self.0.len()).map(entry).collect()
    }

    pub fn read(&mut self, entry: &ZipEntry) -> Result<impl Read> {
        Ok(self.0.by_index(entry.index)?)
    }

    /// Writes no more than the size that the zip states.
    pub fn copy(&mut self, entry: &ZipEntry, out: &mut impl Write) -> Result<()> {
        let written = io::copy(&mut self.read(entry)?.take(entry.size.saturating_add(1)), out)?;
        ensure!(written == entry.size, "it is not of the size that the zip states");
        Ok(())
    }
}

fn too_many(most: usize) -> String {
    format!("it holds more than {} files and folders", show_count(most as u64))
}

fn extract(zip: &mut Zip, top: &Path, bounds: Bounds) -> Result<()> {
    let entries = zip.entries(bounds.entries)?;
    let bytes = entries.iter().fold(0u64, |sum, entry| sum.saturating_add(entry.size));
    ensure!(bytes <= bounds.bytes, "it unpacks to more than {}", show_size(bounds.bytes));

    let mut made = 0;
    for entry in &entries {
        let (name, parts) = (&entry.name, entry.parts());
        ensure!(!parts.contains(&".."), "{name} leads out of its folder");
        ensure!(parts.len() <= bounds.depth, "it nests more than {} folders deep", bounds.depth);
        if parts.contains(&"__MACOSX") {
            continue;
        }
        ensure!(!entry.is_link, "{name} is a link; zip the file that it leads to");
        let path = top.join(parts.join("/"));
        // A path makes the folders above it too, whether or not the zip lists them.
        made += path.ancestors().take_while(|above| !above.exists()).count();
        ensure!(made <= bounds.entries, too_many(bounds.entries));
        if entry.is_folder() {
            fs::create_dir_all(&path).with_context(|| name.clone())?;
        } else {
            write_file(zip, entry, &path).with_context(|| name.clone())?;
        }
    }
    Ok(())
}

fn write_file(zip: &mut Zip, entry: &ZipEntry, path: &Path) -> Result<()> {
    fs::create_dir_all(files::folder_of(path))?;
    let mode = if entry.is_executable { 0o755 } else { 0o644 };
    zip.copy(entry, &mut OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?)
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
