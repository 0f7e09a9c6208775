//! A program with all that it needs, for another judge to build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::additions::Files;
use super::definition::{CompanionKind, SCRIPTED};
use super::source_files::SourceFiles;
use super::template::expand;
use super::{Builder, Language, Source, directives};

/// Stands in a command for the folder of the program's files.
pub const PROGRAM_FOLDER: &str = "{dir}";

pub struct Packed {
    pub language: Arc<Language>,
    pub files: Files,
    pub main: String,
    /// The files to hand to the compiler.
    pub units: Vec<String>,
}

impl Builder {
    /// What the problem lays over it is left out. C and C++ need no subfolder and no `-I`.
    pub fn pack(&self, source: &Source) -> Result<Packed> {
        let alone = Source { included: Arc::default(), ..source.clone() };
        let SourceFiles { language, files, main, units, .. } = self.read(&alone)?;
        let mut packed = Packed { language, files, main, units };
        if packed.has_headers() {
            packed.flatten();
        }
        Ok(packed)
    }
}

impl Packed {
    /// Whether it is C or C++.
    pub fn has_headers(&self) -> bool {
        self.language.companions == Some(CompanionKind::Headers)
    }

    /// Whether it has its own `build` or `run` script.
    pub fn is_scripted(&self) -> bool {
        self.language.id == SCRIPTED
    }

    /// Whether it starts from a class, whose file must keep its name.
    pub fn has_main_class(&self) -> bool {
        self.language.entry.is_some()
    }

    /// It keeps its ending, and keeps its name too if another file has the new one.
    pub fn rename_main(&mut self, stem: &str) {
        let name = self.main.rsplit_once('.').map_or(stem.into(), |(_, ending)| format!("{stem}.{ending}"));
        if !self.files.contains_key(&name) {
            self.rename(&BTreeMap::from([(self.main.clone(), name)]));
        }
    }

    /// To run in the program's folder. Empty if there is nothing to build.
    pub fn build_command(&self) -> Vec<String> {
        self.command(&self.language.build, &[("{standard}", &self.language.standard), ("{main}", &self.main)])
    }

    pub fn run_command(&self, main_class: &str, memory_mib: u64) -> Vec<String> {
        let (main, memory) = (format!("{PROGRAM_FOLDER}/{}", self.main), memory_mib.to_string());
        self.command(&self.language.run, &[("{main}", &main), ("{entry}", main_class), ("{memory_mib}", &memory)])
    }

    fn command(&self, template: &[String], values: &[(&str, &str)]) -> Vec<String> {
        expand(template, &[("{flags}", &self.language.flags), ("{sources}", &self.units)], values, &self.language)
    }

    fn flatten(&mut self) {
        let (mut names, mut taken) = (BTreeMap::new(), BTreeSet::new());
        let mut shallow_first = Vec::from_iter(self.files.keys());
        shallow_first.sort_by_key(|name| name.matches('/').count());
        for old in shallow_first {
            let mut new = old.rsplit('/').next().unwrap_or(old).to_owned();
            // A judge would compile it on its own too.
            if !self.units.contains(old) && self.language.takes(Path::new(old)) {
                new += ".inc";
            }
            while !taken.insert(new.clone()) {
                new.insert(0, '_');
            }
            names.insert(old.clone(), new);
        }
        for (includer, text) in &mut self.files {
            directives::follow_renaming(includer, text, &names);
        }
        self.rename(&names);
    }

    fn rename(&mut self, names: &BTreeMap<String, String>) {
        let new = |old: &String| names.get(old).unwrap_or(old).clone();
        self.files = std::mem::take(&mut self.files).into_iter().map(|(old, content)| (new(&old), content)).collect();
        (self.main, self.units) = (new(&self.main), self.units.iter().map(new).collect());
    }
}
