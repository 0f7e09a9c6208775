//! One student's files: out of their zips, the latest copy of each, and sorted by kind.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::listing::{Item, Storage, is_project_file};
use super::naming::{ProblemNames, without_copy_mark};
use crate::language::{Language, Table, is_header};
use crate::model::MIB;
use crate::model::results::grades::{Remark, UnmatchedFile};
use crate::model::units::{show_count, show_size};
use crate::util::files::{LARGEST_SOURCE, ensure_within, has_ending};

// The bounds of one student's work.
const MOST_ZIPS: usize = 50;
const DEEPEST_ZIP: usize = 4;
const MOST_ZIP_BYTES: u64 = 512 * MIB;
const MOST_ZIP_ENTRIES: usize = 50_000;
const MOST_CODE_FILES: usize = 1000;
const MOST_CODE_BYTES: u64 = 32 * MIB;

const OTHER_ARCHIVES: [&str; 9] = ["rar", "7z", "tar", "gz", "tgz", "bz2", "xz", "egg", "alz"];
const COMPILED: [&str; 8] = ["exe", "pyc", "class", "o", "obj", "dll", "so", "a"];
/// The names that Moodle and Canvas give to what was typed into their form.
const TYPED_PAGES: [&str; 3] = ["onlinetext.html", "text.html", "link.html"];
pub const NODE_SETTINGS: &str = "package.json";

/// A file that could be a program, or a part of one.
pub struct CodeFile {
    /// As it was handed in, with each zip as a folder.
    pub item: Item,
    /// Without the marks of copies, and the endings `.zip` and `.txt`.
    pub path: Vec<String>,
    pub kind: CodeKind,
    /// `None` where its name does not say.
    pub language: Option<Arc<Language>>,
    /// Which copy each part of its path is, and 0 for the first.
    copies: Vec<u32>,
}

/// Of two files for one problem, the greater kind counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodeKind {
    /// Such as a header.
    Part,
    Executable,
    Script,
    Source,
}

#[derive(Default)]
pub struct StudentWork {
    /// By path.
    pub files: Vec<CodeFile>,
    pub unmatched: Vec<UnmatchedFile>,
    pub remarks: Vec<Remark>,
}

pub struct WorkReader<'a> {
    names: &'a ProblemNames,
    table: &'a Table,
    work: StudentWork,
    zips: usize,
    zip_bytes: u64,
    zip_entries: usize,
}

/// Where a file lies. That of a zip is the start of the paths in it.
#[derive(Clone, Default)]
struct PlaceInWork {
    shown: Vec<String>,
    path: Vec<String>,
    copies: Vec<u32>,
    zips: usize,
}

impl CodeFile {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn folder(&self) -> &[String] {
        &self.path[..self.path.len() - 1]
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        self.item.read(LARGEST_SOURCE)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.item.size == other.item.size && self.read().is_ok_and(|own| other.read().is_ok_and(|other| own == other))
    }
}

impl StudentWork {
    pub fn leave_out(&mut self, file: String, reason: Remark) {
        self.unmatched.push(UnmatchedFile { file, reason });
    }
}

impl<'a> WorkReader<'a> {
    pub fn new(names: &'a ProblemNames, table: &'a Table) -> Self {
        Self { names, table, work: StudentWork::default(), zips: 0, zip_bytes: 0, zip_entries: 0 }
    }

    pub fn read(mut self, items: Vec<Item>, is_from_canvas: bool) -> StudentWork {
        self.add_all(items, &PlaceInWork::default(), is_from_canvas);
        self.keep_latest_copies();
        self.keep_within_bounds();
        if !self.work.files.is_empty() {
            self.work.unmatched.retain(|one| one.reason != Remark::ProjectFile);
        }
        self.work
    }

    fn add_all(&mut self, mut items: Vec<Item>, above: &PlaceInWork, is_from_canvas: bool) {
        items.sort_by(|one, other| one.parts.cmp(&other.parts));
        for mut item in items.into_iter().filter(|item| !item.is_folder()) {
            let mut own = above.clone();
            for (at, part) in item.parts.iter().enumerate() {
                let (name, copy) = match at + 1 == item.parts.len() {
                    true => self.usual_file_name(part, is_from_canvas),
                    false => self.usual_name(part, "", false),
                };
                own.path.push(name);
                own.copies.push(copy);
            }
            item.parts.splice(..0, above.shown.iter().cloned());
            let shown = item.path();
            let added = if item.is_zip() { self.add_zip(&item, own) } else { self.add_file(item, own) };
            if let Err(reason) = added {
                self.work.leave_out(shown, reason);
            }
        }
    }

    /// With the number of the copy.
    fn usual_file_name(&self, name: &str, is_from_canvas: bool) -> (String, u32) {
        let Some((stem, ending)) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) else {
            return self.usual_name(name, "", is_from_canvas);
        };
        let (usual, copy) = self.usual_name(stem, "", is_from_canvas);
        match ending.to_lowercase().as_str() {
            "zip" => (usual, copy),
            // Notepad adds it.
            "txt" if self.table.by_extension(usual.as_ref()).is_some() || is_header(usual.as_ref()) => {
                let (inner, inner_copy) = self.usual_file_name(&usual, false);
                (inner, copy + inner_copy)
            }
            _ => self.usual_name(stem, &name[stem.len()..], is_from_canvas),
        }
    }

    fn usual_name(&self, stem: &str, ending: &str, is_from_canvas: bool) -> (String, u32) {
        let (stem, copy) = without_copy_mark(stem, is_from_canvas, self.names);
        // The name is joined to a path, where `..` would lead out, and a hidden file would be passed over.
        let guard = if stem.starts_with('.') || stem.is_empty() { "_" } else { "" };
        (format!("{guard}{stem}{ending}"), copy)
    }

    fn add_zip(&mut self, zip: &Item, own: PlaceInWork) -> Result<(), Remark> {
        let mut open = || {
            ensure!(own.zips < DEEPEST_ZIP, "it lies inside {DEEPEST_ZIP} other zips");
            ensure!(self.zips < MOST_ZIPS, "a student's work may hold {MOST_ZIPS} zips");
            let bytes = self.zip_bytes.saturating_add(zip.size);
            ensure!(bytes <= MOST_ZIP_BYTES, "a student's zips may take {}", show_size(MOST_ZIP_BYTES));
            (self.zips, self.zip_bytes) = (self.zips + 1, bytes);
            zip.open_zip(MOST_ZIP_ENTRIES - self.zip_entries)
        };
        let items = open().map_err(unreadable)?;
        self.zip_entries += items.len();
        if items.iter().all(Item::is_folder) {
            return Err(Remark::Empty);
        }
        self.add_all(items, &PlaceInWork { shown: zip.parts.clone(), zips: own.zips + 1, ..own }, false);
        Ok(())
    }

    fn add_file(&mut self, item: Item, PlaceInWork { path, copies, .. }: PlaceInWork) -> Result<(), Remark> {
        if let Storage::Refused(reason) = &item.stored {
            return Err(reason.clone());
        }
        let name = path.last().map_or("", String::as_str);
        if is_project_file(name) {
            return Err(Remark::ProjectFile);
        }
        let language = self.table.by_extension(name.as_ref()).cloned();
        let kind = match &language {
            Some(language) if language.is_script() => CodeKind::Script,
            Some(language) if language.is_prebuilt() => CodeKind::Executable,
            Some(_) => CodeKind::Source,
            None => kind_without_language(&item, name)?,
        };
        ensure_within(item.size, LARGEST_SOURCE).map_err(unreadable)?;
        self.work.files.push(CodeFile { item, path, kind, language, copies });
        Ok(())
    }

    fn keep_latest_copies(&mut self) {
        let mut by_path = BTreeMap::<Vec<String>, Vec<CodeFile>>::new();
        for file in self.work.files.drain(..) {
            by_path.entry(file.path.clone()).or_default().push(file);
        }
        for mut copies in by_path.into_values() {
            copies.sort_by_cached_key(|file| (file.item.size > 0, file.copies.clone()));
            let Some(latest) = copies.pop() else { continue };
            let replaced = |old: &CodeFile| Remark::Replaced { file: old.item.path(), by: latest.item.path() };
            self.work.remarks.extend(copies.iter().map(replaced));
            self.work.files.push(latest);
        }
    }

    /// The deepest go first, since a library that came along lies deeper than the student's own files.
    fn keep_within_bounds(&mut self) {
        let mut files = std::mem::take(&mut self.work.files);
        files.sort_by_key(|file| (file.kind == CodeKind::Executable, file.path.len(), file.item.size));
        let mut bytes = 0;
        for file in files {
            if self.work.files.len() < MOST_CODE_FILES && bytes + file.item.size <= MOST_CODE_BYTES {
                bytes += file.item.size;
                self.work.files.push(file);
            } else {
                let (count, size) = (show_count(MOST_CODE_FILES as u64), show_size(MOST_CODE_BYTES));
                let cause = format!("a student's code may take {count} files and {size}");
                self.work.leave_out(file.item.path(), Remark::Unreadable(cause));
            }
        }
        self.work.files.sort_by(|one, other| one.path.cmp(&other.path));
    }
}

fn kind_without_language(item: &Item, name: &str) -> Result<CodeKind, Remark> {
    let path = Path::new(name);
    if is_header(path) || has_ending(path, &["tpp"]) || name == NODE_SETTINGS {
        return Ok(CodeKind::Part);
    }
    let may_run = path.extension().is_none() || has_ending(path, &["out"]);
    let start = if may_run { item.start(4).map_err(unreadable)? } else { Vec::new() };
    match &start[..] {
        [b'#', b'!', ..] => Ok(CodeKind::Script),
        b"\x7fELF" => Ok(CodeKind::Executable),
        _ if has_ending(path, &COMPILED) => Err(Remark::Compiled),
        _ if is_other_archive(name) => Err(Remark::OtherArchive),
        _ if TYPED_PAGES.contains(&name) => Err(Remark::OnlineText),
        _ => Err(Remark::NoProgram),
    }
}

pub fn unreadable(error: anyhow::Error) -> Remark {
    Remark::Unreadable(format!("{error:#}"))
}

pub fn is_program_name(name: &str, table: &Table) -> bool {
    table.by_extension(name.strip_suffix(".txt").unwrap_or(name).as_ref()).is_some()
}

pub fn is_other_archive(name: &str) -> bool {
    has_ending(name.as_ref(), &OTHER_ARCHIVES)
}
