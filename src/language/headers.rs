//! Finds the files that C and C++ sources include, and keeps answers and others' programs from them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use super::companions::{Companion, Companions, file_within};
use super::directives::{Directive, Place};
use super::source_files::SourceFiles;
use crate::util::files::{self, LARGEST_SOURCE, has_ending};
use crate::util::regex;

const HEADER_ENDINGS: [&str; 9] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc"];
const SOURCE_ENDINGS: [&str; 6] = ["c", "cpp", "cc", "cxx", "c++", "tpp"];
/// A folder that holds one of these is a problem's.
const PROBLEM_FILES: [&str; 5] = ["problem.toml", "problem.yaml", "metadata.yaml", "problem.xml", "info.toml"];
const SYSTEM_HEADERS: [&str; 2] = ["/usr/include", "/usr/local/include"];
const TESTLIB: &str = "testlib.h";

pub fn is_header(path: &Path) -> bool {
    has_ending(path, &HEADER_ENDINGS)
}

impl Companions<'_> {
    /// The files that `includer` needs. Its lines that name one above the source are pointed at the copy.
    pub(super) fn headers(&self, includer: &str, sources: &mut SourceFiles) -> Result<Vec<Companion>> {
        let mut found = Vec::from_iter((includer == sources.main).then(|| self.fit_to_library(sources)).flatten());
        let text = sources.files[includer].to_str_lossy().into_owned();
        for include in Directive::all_in(&text) {
            let (quoted, name) = (include.is_quoted, include.name);
            if name.starts_with('/') && !self.confined && Path::new(name).is_file() {
                // The compiler reads the original; the copy only keeps the cache honest.
                found.push((format!("absolute{}", name.replace("..", "up")), name.into()));
                continue;
            }
            let places = include.places(includer);
            if places.iter().any(|place| place.levels_up == 0 && sources.files.contains_key(&place.name_in_build())) {
                continue;
            }
            let locate = |place: &Place| {
                let near = if quoted { self.near_source(place) } else { None };
                near.or_else(|| self.in_library(place))
            };
            let mut point_at = |copy: &str| {
                let copy = "../".repeat(includer.matches('/').count()) + copy;
                let pointed = sources.files[includer].replace(include.text, include.pointed_at(&copy));
                sources.files.insert(includer.into(), pointed);
            };
            let library = &self.source.library;
            if let Some((file, content)) = library.made.iter().find(|(file, _)| Path::new(name).ends_with(file)) {
                point_at(file);
                sources.files.insert(file.clone(), content.clone());
                continue;
            }
            match places.iter().find_map(|place| Some((place, locate(place)?))) {
                Some((place, path)) => {
                    if place.levels_up > 0 {
                        point_at(&place.name_in_build());
                    }
                    found.push((place.name_in_build(), path));
                }
                None if name == TESTLIB => found.extend(self.testlib()?.map(|path| (TESTLIB.to_owned(), path))),
                None if let Some(advice) = library.lacking.get(name) => {
                    bail!("{} needs {name}; {advice}", self.source.path.display())
                }
                None => {}
            }
        }
        Ok(found)
    }

    /// Gives the driver, if the program has one.
    fn fit_to_library(&self, sources: &mut SourceFiles) -> Option<Companion> {
        let library = &self.source.library;
        if library.is_for_windows {
            sources.files.entry(sources.main.clone()).and_modify(|text| *text = text.replace("%I64", "%ll"));
        }
        let driver = library.driver.clone()?;
        let name = driver.file_name()?.to_string_lossy().into_owned();
        sources.units.push(name.clone());
        Some((name, driver))
    }

    fn near_source(&self, place: &Place) -> Option<PathBuf> {
        let name = place.below.join("/");
        if place.levels_up == 0 {
            return self.neighbour(&name).filter(|path| self.may_include(path));
        }
        let own = self.folder.canonicalize().ok()?;
        let above = own.ancestors().nth(place.levels_up)?;
        let path = self.within(above, &name)?;
        let is_problem = |folder: &Path| PROBLEM_FILES.iter().any(|file| folder.join(file).is_file());
        let is_shared = path.parent() == Some(above);
        // The folders beside a submission's are other people's.
        let is_in_reach = match (own.ancestors().find(|folder| is_problem(folder)), self.source.is_trusted) {
            (Some(problem), true) => path.starts_with(problem),
            (Some(problem), false) => path.starts_with(problem) && is_shared,
            (None, true) => place.levels_up == 1 && is_shared,
            (None, false) => false,
        };
        (!self.confined || is_in_reach && self.may_include(&path)).then_some(path)
    }

    fn in_library(&self, place: &Place) -> Option<PathBuf> {
        if place.levels_up > 0 {
            return None;
        }
        let name = place.below.join("/");
        let mut of_package = self.source.library.folders.iter();
        let named = of_package
            .find_map(|library| file_within(library, &name).filter(|path| self.may_include(path)))
            .or_else(|| self.settings.include.iter().find_map(|library| file_within(library, &name)));
        // These were set with no thought of a judge, and may hold anything.
        let is_system = |library: &&PathBuf| SYSTEM_HEADERS.iter().any(|system| *library == Path::new(system));
        let mut inherited = self.settings.include_path.iter().filter(|library| !is_system(library));
        named
            .or_else(|| inherited.find_map(|library| self.within(library, &name).filter(|path| self.may_include(path))))
    }

    /// A header by its name, or else by what it holds: C or C++ that is no program of its own.
    fn may_include(&self, path: &Path) -> bool {
        const DIRECTIVE: &str = r"^\s*#\s*(?:include\s*[<\x22]|define\s|ifndef\s|pragma\s)";
        const WORD: &str =
            "struct|class|template|namespace|using|typedef|inline|static|const|auto|int|long|double|bool|void";
        if !self.confined || is_header(path) {
            return true;
        }
        let is_hidden = path.file_name().is_none_or(files::is_clutter);
        if is_hidden || path.extension().is_some() && !has_ending(path, &SOURCE_ENDINGS) {
            return false;
        }
        let Ok(content) = files::read(path, LARGEST_SOURCE) else { return false };
        let text = files::decode(&content);
        let is_case = |case: &PathBuf| case.canonicalize().is_ok_and(|case| case == path);
        regex!(&format!(r"(?m){DIRECTIVE}|^\s*(?:{WORD})\b[^\n]*[;{{>)]")).is_match(&text)
            && (self.source.is_trusted || !regex!(r"\bmain\s*\(").is_match(&text))
            && !self.source.case_files.iter().any(is_case)
    }

    /// `None` if the compiler has it already.
    fn testlib(&self) -> Result<Option<PathBuf>> {
        let folder = self.folder.canonicalize()?;
        let places =
            folder.ancestors().flat_map(|above| [above.join(TESTLIB), above.join("third_party/testlib").join(TESTLIB)]);
        let genuine = places.filter_map(|place| place.canonicalize().ok()).find(|place| place.ends_with(TESTLIB));
        let installed = SYSTEM_HEADERS.iter().any(|system| Path::new(system).join(TESTLIB).exists());
        ensure!(
            genuine.is_some() || installed || !self.source.is_trusted,
            "{} needs {TESTLIB}; put it beside or above that file, or name its folder with --include",
            self.source.path.display()
        );
        Ok(genuine)
    }
}
