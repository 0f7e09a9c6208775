//! The files and folders at one level of an export, each with all that is in it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::listing::{self, Item, MOST_ENTRIES, Storage};
use super::naming::stem_of;
use super::platforms::PlatformName;
use super::work::is_other_archive;
use crate::language::is_header;
use crate::util::files;

const LARGEST_INNER_EXPORT: u64 = 4 << 30;

/// A file or folder that may be a student's, with all that is in it.
pub struct TopEntry {
    pub name: String,
    /// The folder that it lies in, where an export has one for each problem.
    pub problem_folder: Option<String>,
    /// Their paths start with `name`.
    pub items: Vec<Item>,
}

impl TopEntry {
    /// One folder that holds them all.
    pub fn around(entries: Vec<Self>, name: &str) -> Self {
        let mut items: Vec<_> = entries.into_iter().flat_map(|entry| entry.items).collect();
        items.iter_mut().for_each(|item| item.parts.insert(0, name.into()));
        Self { name: name.into(), problem_folder: None, items }
    }

    pub fn is_folder(&self) -> bool {
        self.items.iter().any(|item| item.is_folder() || item.parts.len() > 1)
    }

    pub fn is_zip(&self) -> bool {
        !self.is_folder() && self.items[0].is_zip()
    }

    pub fn stem(&self) -> &str {
        let stem = stem_of(self.name.strip_suffix(".txt").unwrap_or(&self.name));
        if self.is_folder() { &self.name } else { stem.strip_suffix(".tar").unwrap_or(stem) }
    }

    /// Whatever it is, a student may have meant it to be graded.
    pub fn is_packed_or_refused(&self) -> bool {
        is_other_archive(&self.name) || matches!(self.items[0].stored, Storage::Refused(_))
    }

    pub fn leads_out(&self) -> bool {
        self.name == ".." || self.name.starts_with("../")
    }

    /// A grade sheet, a handout or the like.
    pub fn is_teachers(&self) -> bool {
        let name = Path::new(&self.name);
        self.name.to_lowercase().starts_with("readme")
            || is_header(name)
            || listing::is_project_file(&self.name)
            || files::has_ending(name, &["csv", "xlsx", "xls", "json", "xml", "html", "md", "toml", "in", "out", "ans"])
    }

    pub fn has_platform_name(&self) -> bool {
        PlatformName::fits(&self.name)
    }

    /// What it holds, or else itself.
    pub fn opened(self, is_problem: bool) -> Vec<Self> {
        let problem_folder = is_problem.then(|| self.stem().to_owned());
        let items = match lone_zip(&self.items, 0) {
            Some(zipped) => zipped,
            None if self.is_folder() => self.renamed(""),
            None => return vec![self],
        };
        top_entries(items).into_iter().map(|entry| Self { problem_folder: problem_folder.clone(), ..entry }).collect()
    }

    /// Its items below any problem folder, with `name` in place of its own. With an empty one, a folder
    /// loses its name and a file keeps it.
    pub fn renamed(mut self, name: &str) -> Vec<Item> {
        for item in &mut self.items {
            if !name.is_empty() {
                item.parts[0] = name.into();
            } else if item.is_folder() || item.parts.len() > 1 {
                item.parts.remove(0);
            }
            item.parts.splice(..0, self.problem_folder.clone());
        }
        self.items.retain(|item| !item.parts.is_empty());
        self.items
    }
}

/// What the zip holds, if all that `items` have at `depth` is one zip.
pub fn lone_zip(items: &[Item], depth: usize) -> Option<Vec<Item>> {
    let [zip] = items.iter().filter(|item| item.parts.len() > depth).collect::<Vec<_>>()[..] else { return None };
    let is_openable = zip.parts.len() == depth + 1 && zip.is_zip() && zip.size <= LARGEST_INNER_EXPORT;
    if is_openable { zip.open_zip(MOST_ENTRIES).ok() } else { None }
}

/// Each with whether it is a folder.
pub fn names_at(items: &[Item], depth: usize) -> HashMap<&str, bool> {
    let deep_enough = items.iter().filter(|item| item.parts.len() > depth);
    deep_enough.map(|item| (item.parts[depth].as_str(), item.is_folder() || item.parts.len() > depth + 1)).collect()
}

pub fn top_entries(items: Vec<Item>) -> Vec<TopEntry> {
    let mut by_name = BTreeMap::<String, Vec<Item>>::new();
    for item in items {
        by_name.entry(item.parts[0].clone()).or_default().push(item);
    }
    by_name.into_iter().map(|(name, items)| TopEntry { name, problem_folder: None, items }).collect()
}
