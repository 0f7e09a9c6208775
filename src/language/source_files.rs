//! Reads a program into the files that its build starts from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::additions::Files;
use super::companions::Companions;
use super::definition::{BASH, EntryKind, SCRIPTED};
use super::source::{ELF_MAGIC, recognise};
use super::{Key, Language, Settings, Source, Table, jvm};
use crate::util::files::{self, LARGEST_BINARY, LARGEST_SOURCE, first_bytes};
use crate::util::regex;

const MOST_FILES: usize = 1000;

/// The files of a build, by their names in its folder.
#[derive(Default)]
pub(super) struct SourceFiles {
    pub language: Arc<Language>,
    pub files: Files,
    pub main: String,
    /// The name that the user knows the main file by.
    pub real_name: String,
    /// Whether the main file is known to start the program, whatever the others are called.
    pub main_is_certain: bool,
    /// The files to hand to the compiler.
    pub units: Vec<String>,
    /// Files that the program reads where they lie.
    pub in_place: Vec<PathBuf>,
    /// Files that the program finds in its working folder.
    pub data: Vec<String>,
    /// As `Builder::digest` gives it.
    pub digest: String,
}

impl SourceFiles {
    pub fn contents(&self) -> Key {
        Key::new("files").with_all(self.files.iter().flat_map(|(name, content)| [name.as_bytes(), content]))
    }

    /// Those that the files alone do not settle.
    pub fn chosen_units(&self) -> &[String] {
        if self.main_is_certain { &self.units } else { &[] }
    }

    pub fn read(source: &Source, table: &Table, settings: &Settings, confined: bool) -> Result<Self> {
        let chosen = source.language.as_deref().map(|id| table.by_id(id)).transpose()?;
        let (mut sources, folder) = if let Some(project) = &source.project {
            (Self::read_project(source, project, chosen, table)?, project.as_path())
        } else if source.path.is_dir() {
            (Self::read_folder(source, chosen, table)?, source.path.as_path())
        } else {
            (Self::read_file(&source.path, chosen, table)?, files::folder_of(&source.path))
        };
        for content in sources.files.values_mut() {
            *content = source.constants.fill_in(std::mem::take(content))?;
        }
        let how = (&sources.language, &source.entry, source.sanitize, &source.defines, settings.build_time);
        let own = sources.contents().with(serde_json::to_vec(&how)?).with_all(sources.chosen_units());
        if let Some(included) = source.included.files_for(&sources.language, table) {
            sources = sources.with_included(included, source)?;
        }
        let companions = Companions { folder, source, settings, confined }.add_to(&mut sources)?;
        let own = source.library.made.values().fold(own, Key::with);
        let digest = own.with_all(companions.iter().flat_map(|name| [name.as_bytes(), &sources.files[name]]));
        sources.digest = if files::is_special(&source.path) { String::new() } else { digest.name() };
        sources.real_name = if source.has_many_files() { sources.main.clone() } else { source.file_name() };
        Ok(sources)
    }

    /// The file is built under a fixed name, as on a judge: its own could shadow a module,
    /// look like an option, or not be its class's.
    fn single(language: &Arc<Language>, extension: Option<&str>, content: Vec<u8>) -> Self {
        let content = for_compiler(language, content);
        let own = extension.filter(|&extension| language.extensions.iter().any(|known| known == extension));
        let stem = name_wanted_for(language, &content).unwrap_or("Main".into());
        match own.or(language.usual_extensions.first().map(String::as_str)) {
            Some(extension) => Self::of_file(language, format!("{stem}.{extension}"), content),
            None => Self::of_file(language, stem, content),
        }
    }

    pub fn self_test(language: &Arc<Language>) -> Option<Self> {
        Some(Self::single(language, None, language.self_test.clone()?.into_bytes()))
    }

    pub fn of_file(language: &Arc<Language>, main: String, content: Vec<u8>) -> Self {
        let (files, units) = (Files::from([(main.clone(), content)]), vec![main.clone()]);
        Self { language: language.clone(), files, units, real_name: main.clone(), main, ..Self::default() }
    }

    /// A lone source gets its own name back, since an included driver may import it by that.
    fn with_included(mut self, included: &Files, source: &Source) -> Result<Self> {
        if self.language.build.is_empty() {
            self.data.extend(included.keys().cloned());
            self.files.extend(included.clone());
            return Ok(self);
        }
        let own_name = source.file_name();
        if !source.has_many_files() && self.language.entry.is_none() && is_unit(&self.language, &own_name) {
            self.files = self.files.into_values().map(|content| (own_name.clone(), content)).collect();
            self.main = own_name;
        }
        self.files.extend(included.clone());
        // It may lie in a folder of its own, where no submission's name can clash with it.
        let is_driver = |name: &&String| name.rsplit('/').next().is_some_and(is_main) && is_unit(&self.language, name);
        let driver =
            included.keys().filter(is_driver).min_by_key(|name| (name.matches('/').count(), name.to_lowercase()));
        Self::of_files(&self.language, self.files, driver.or(Some(&self.main)), &source.path)
    }

    fn read_file(path: &Path, chosen: Option<&Arc<Language>>, table: &Table) -> Result<Self> {
        let has_shebang = || first_bytes(path).is_ok_and(|start| files::decode(&start).starts_with("#!"));
        let named = chosen.or(table.by_extension(path).filter(|language| language.id != BASH || !has_shebang()));
        let is_source = named.is_some_and(|language| !language.build.is_empty());
        let language = named.map_or_else(|| recognise(path, table), Ok)?;
        let content = files::read(path, if is_source { LARGEST_SOURCE } else { LARGEST_BINARY })?;
        ensure!(!content.is_empty(), "{} is empty", path.display());
        Ok(Self::single(language, path.extension().and_then(|extension| extension.to_str()), content))
    }

    fn read_project(source: &Source, folder: &Path, chosen: Option<&Arc<Language>>, table: &Table) -> Result<Self> {
        let language = chosen.or(table.by_extension(&source.path)).context("its language is not known")?;
        let mut files = files_in(folder)?;
        files.values_mut().for_each(|content| *content = for_compiler(language, std::mem::take(content)));
        let mut units = vec![source.path.strip_prefix(folder)?.to_string_lossy().into_owned()];
        units.extend(source.linked.iter().cloned());
        for unit in &mut units {
            let content = files.get(unit).with_context(|| format!("{unit} is missing"))?;
            let name = Path::new(unit);
            let name = match name_wanted_for(language, content) {
                Some(class) => name.with_file_name(class).with_extension(&language.usual_extensions[0]),
                None => name.into(),
            };
            let name = name.to_string_lossy().into_owned();
            if !files.contains_key(&name)
                && let Some(content) = files.remove(unit)
            {
                files.insert(name.clone(), content);
                *unit = name;
            }
        }
        let main = units[0].clone();
        Ok(Self { language: language.clone(), files, main, main_is_certain: true, units, ..Self::default() })
    }

    fn read_folder(source: &Source, chosen: Option<&Arc<Language>>, table: &Table) -> Result<Self> {
        let folder = &source.path;
        let mut files = files_in(folder)?;
        if source.is_trusted && ["build", "run"].iter().any(|script| files.contains_key(*script)) {
            let (language, data) = (table.by_id(SCRIPTED)?.clone(), files.keys().cloned().collect());
            files.values_mut().for_each(|content| *content = for_compiler(&language, std::mem::take(content)));
            return Ok(Self { language, files, main: "run".into(), data, ..Self::default() });
        }
        let written_in =
            |name: &String| table.by_extension(Path::new(name)).filter(|language| !language.build.is_empty());
        let count = |language: &Arc<Language>| {
            files.keys().filter_map(written_in).filter(|other| other.id == language.id).count()
        };
        let commonest = files.keys().filter_map(written_in).max_by_key(|&language| count(language));
        let script = || files.keys().find_map(|name| table.by_extension(Path::new(name)).filter(|it| it.is_script()));
        let language = chosen
            .or(commonest)
            .or_else(script)
            .with_context(|| format!("{} holds no source file", folder.display()))?;
        Self::of_files(language, files, source.entry.as_ref(), folder)
    }

    pub fn of_files(language: &Arc<Language>, mut files: Files, entry: Option<&String>, origin: &Path) -> Result<Self> {
        let (units, data): (Vec<_>, _) = files.keys().cloned().partition(|name| is_unit(language, name));
        for unit in &units {
            files.entry(unit.clone()).and_modify(|content| *content = for_compiler(language, std::mem::take(content)));
        }
        let main =
            entry.filter(|entry| units.contains(entry)).or(units.iter().find(|name| is_main(name))).or(units.first());
        let main = main.with_context(|| format!("{} holds no {} source", origin.display(), language.name))?.clone();
        Ok(Self { language: language.clone(), files, main, units, data, ..Self::default() })
    }
}

fn files_in(folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in files::walk(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            ensure!(files.len() < MOST_FILES, "{} holds more than {MOST_FILES} files", folder.display());
            let name = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
            files.insert(name, files::read(entry.path(), LARGEST_SOURCE)?);
        }
    }
    Ok(files)
}

/// The stem that the compiler insists on for this source's file.
fn name_wanted_for(language: &Language, content: &[u8]) -> Option<String> {
    if language.entry == Some(EntryKind::Classes) { jvm::public_class(&content.to_str_lossy()) } else { None }
}

fn is_unit(language: &Language, name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| language.usual_extensions.iter().any(|known| known == end))
}

fn is_main(name: &str) -> bool {
    ["__main__.", "main."].iter().any(|stem| name.to_lowercase().starts_with(stem))
}

/// Undoes what an editor added, and gives UTF-8 to a compiler that needs it.
fn for_compiler(language: &Language, content: Vec<u8>) -> Vec<u8> {
    if content.starts_with(ELF_MAGIC) || language.is_prebuilt() {
        return content;
    }
    let content = files::clean(content);
    let text = files::decode(&content);
    // Python reads a source in the encoding that it declares.
    const DECLARATION: &str = r"^(.*\n)?[ \t]*#.*coding[:=][ \t]*(?i:cp|euc|latin|iso|shift|gb|big|koi|windows|ms)";
    let is_transcoded = language.utf8 && content.to_str().is_err() && !regex!(DECLARATION).is_match(&text);
    if is_transcoded { text.into_owned().into_bytes() } else { content }
}
