//! The lines of C and C++ that name a header, and where in a build those names lead.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use bstr::ByteSlice;

use crate::util::regex;

/// A build's folder has nothing above it, so `../../a.h` is copied to `above-2^/a.h`.
const ABOVE: (&str, &str) = ("above-", "^");

/// A path from the source's folder, without dots.
#[derive(Clone)]
pub(super) struct Place {
    pub levels_up: usize,
    pub below: Vec<String>,
}

impl Place {
    const HERE: Self = Self { levels_up: 0, below: Vec::new() };

    /// The folder of the file that has this name in the build.
    fn folder_of(name: &str) -> Self {
        let mut below: Vec<String> = name.split('/').map(Into::into).collect();
        below.pop();
        let levels_up =
            below.first().and_then(|first| first.strip_prefix(ABOVE.0)?.strip_suffix(ABOVE.1)?.parse().ok());
        if levels_up.is_some() {
            below.remove(0);
        }
        Self { levels_up: levels_up.unwrap_or(0), below }
    }

    /// A relative path without dots, unless it leaves the source's folder.
    pub fn inside(path: &str) -> Option<String> {
        Self::HERE.join(path).filter(|place| place.levels_up == 0).map(|place| place.name_in_build())
    }

    /// `None` for an absolute path.
    fn join(mut self, path: &str) -> Option<Self> {
        for component in Path::new(path).components() {
            match component {
                Component::Normal(part) => self.below.push(part.to_str()?.into()),
                Component::ParentDir => self.levels_up += usize::from(self.below.pop().is_none()),
                Component::CurDir => {}
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        Some(self)
    }

    pub fn name_in_build(&self) -> String {
        match self.levels_up {
            0 => self.below.join("/"),
            levels => format!("{}{levels}{}/{}", ABOVE.0, ABOVE.1, self.below.join("/")),
        }
    }
}

/// The names that `text` includes in quotes, in any branch.
pub fn quoted_includes(text: &str) -> impl Iterator<Item = &str> {
    let includes = Directive::all_in(text).filter(|directive| directive.start.trim_end().ends_with("include"));
    includes.filter(|include| include.is_quoted).map(|include| include.name)
}

/// An `#include`, or a `#define` that may name a header.
pub(super) struct Directive<'t> {
    pub text: &'t str,
    /// All before the opening quote or bracket.
    start: &'t str,
    pub name: &'t str,
    pub is_quoted: bool,
}

impl<'t> Directive<'t> {
    pub fn all_in(text: &'t str) -> impl Iterator<Item = Self> {
        let directive = regex!(r#"^(\s*#\s*(?:include|define\s+\w+)\s*)([<"])([^>"]+)[>"]"#);
        let may_name_one = |line: &&str| line.trim_start().starts_with('#') && line.contains(['<', '"']);
        text.lines().filter(may_name_one).filter_map(|line| directive.captures(line)).map(|found| {
            let (text, [start, opening, name]) = found.extract();
            Self { text, start, name, is_quoted: opening == "\"" }
        })
    }

    /// Where the compiler looks for it.
    pub fn places(&self, includer: &str) -> Vec<Place> {
        let starts = self.is_quoted.then(|| Place::folder_of(includer)).into_iter().chain([Place::HERE]);
        starts.filter_map(|start| start.join(self.name)).collect()
    }

    pub fn pointed_at(&self, name: &str) -> String {
        format!("{}\"{name}\"", self.start)
    }
}

/// Points each directive that names a file of the build at that file's new name.
pub(super) fn follow_renaming(includer: &str, content: &mut Vec<u8>, new_names: &BTreeMap<String, String>) {
    let follow = |line: &[u8]| {
        let text = line.to_str_lossy();
        let include = Directive::all_in(&text).next()?;
        let new = include.places(includer).iter().find_map(|place| new_names.get(&place.name_in_build()))?;
        Some(line.replacen(include.text, include.pointed_at(new), 1))
    };
    *content = bstr::concat(content.lines_with_terminator().map(|line| follow(line).unwrap_or_else(|| line.into())));
}
