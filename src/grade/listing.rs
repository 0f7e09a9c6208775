//! The files of a folder or a zip, as one kind of list. Nothing is unpacked until it is read, and no
//! name in a zip is ever used as a path, so nothing can lead out.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use crate::model::results::grades::Remark;
use crate::model::units::show_count;
use crate::util::archive::{Zip, ZipEntry};
use crate::util::code_page::CodePage;
use crate::util::{files, regex};

/// Of a whole export, without its litter if it is a folder.
pub const MOST_ENTRIES: usize = 200_000;
const DEEPEST_PATH: usize = 32;

pub struct Item {
    /// The names along its path, in composed form: macOS writes Korean letter by letter.
    pub parts: Vec<String>,
    pub size: u64,
    pub stored: Storage,
}

pub enum Storage {
    Folder,
    Disk(PathBuf),
    Zipped(Rc<RefCell<Zip>>, ZipEntry),
    Refused(Remark),
}

impl Item {
    pub fn name(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    pub fn path(&self) -> String {
        self.parts.join("/")
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.stored, Storage::Folder)
    }

    pub fn is_zip(&self) -> bool {
        matches!(self.stored, Storage::Disk(_) | Storage::Zipped(..))
            && files::has_ending(self.name().as_ref(), &["zip"])
    }

    pub fn read(&self, most: u64) -> Result<Vec<u8>> {
        files::ensure_within(self.size, most)?;
        // One byte more makes a zip check its checksum, and shows a size that it misstates.
        let bytes = self.start(self.size + 1)?;
        ensure!(bytes.len() as u64 == self.size, "it is not of the size that is stated");
        Ok(bytes)
    }

    /// At most its first `length` bytes.
    pub fn start(&self, length: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match &self.stored {
            Storage::Disk(path) => File::open(path)?.take(length).read_to_end(&mut bytes)?,
            Storage::Zipped(zip, entry) => zip.borrow_mut().read(entry)?.take(length).read_to_end(&mut bytes)?,
            Storage::Folder | Storage::Refused(_) => bail!("it is not a file"),
        };
        Ok(bytes)
    }

    /// What this zip holds, by the paths within it.
    pub fn open_zip(&self, most_entries: usize) -> Result<Vec<Item>> {
        let file = match &self.stored {
            Storage::Disk(path) => File::open(path)?,
            Storage::Zipped(zip, entry) => {
                let mut file = tempfile::tempfile()?;
                zip.borrow_mut().copy(entry, &mut file)?;
                file
            }
            Storage::Folder | Storage::Refused(_) => bail!("it is not a file"),
        };
        of_zip(file, most_entries)
    }
}

pub fn of_zip(file: File, most_entries: usize) -> Result<Vec<Item>> {
    let zip = Zip::open(file)?;
    let entries = zip.entries(most_entries)?;
    let zip = Rc::new(RefCell::new(zip));
    let mut items = Vec::new();
    for entry in entries {
        let mut parts: Vec<String> = entry.parts().iter().map(|part| part.nfc().collect()).collect();
        let size = entry.size;
        let stored = if let Some(up) = parts.iter().position(|part| part == "..") {
            // It stays with the student in whose folder it starts.
            let rest = parts.split_off(up).join("/");
            parts.push(rest);
            Storage::Refused(Remark::LeadsOut)
        } else if let Some(litter) = parts.iter().position(|part| is_litter(part)) {
            // The folders above it still show that there is a student.
            parts.truncate(litter);
            Storage::Folder
        } else if entry.is_folder() {
            Storage::Folder
        } else if entry.is_link {
            Storage::Refused(Remark::Link)
        } else if parts.len() > DEEPEST_PATH {
            too_deep()
        } else {
            Storage::Zipped(zip.clone(), entry)
        };
        if !parts.is_empty() {
            items.push(Item { parts, size, stored });
        }
    }
    Ok(items)
}

/// `left_out` holds real paths.
pub fn of_folder(root: &Path, left_out: &[PathBuf]) -> Result<Vec<Item>> {
    let root = root.canonicalize()?;
    root.read_dir()?;
    let walk = WalkDir::new(&root).min_depth(1).max_depth(DEEPEST_PATH + 1).into_iter().filter_entry(|entry| {
        !is_litter(&entry.file_name().to_string_lossy()) && !left_out.iter().any(|path| path == entry.path())
    });
    let mut found = Vec::new();
    for entry in walk {
        ensure!(found.len() < MOST_ENTRIES, "it holds more than {} files", show_count(MOST_ENTRIES as u64));
        let path = entry.as_ref().map_or_else(|error| error.path(), |entry| Some(entry.path()));
        let path = path.context("a folder in it cannot be read")?.to_owned();
        let (size, stored) = match entry.and_then(|entry| Ok((entry.depth(), entry.metadata()?))) {
            Ok((depth, _)) if depth > DEEPEST_PATH => (0, too_deep()),
            // A folder that holds the problems, or the feedback, is no student's for that.
            Ok((_, file)) if file.is_dir() && left_out.iter().any(|inner| inner.starts_with(&path)) => continue,
            Ok((_, file)) if file.is_dir() => (0, Storage::Folder),
            Ok((_, file)) if file.is_file() => (file.len(), Storage::Disk(path.clone())),
            Ok((_, file)) if file.is_symlink() => (0, Storage::Refused(Remark::Link)),
            Ok(_) => (0, Storage::Refused(Remark::NoProgram)),
            Err(error) => (0, Storage::Refused(Remark::Unreadable(files::cause_of(&error)))),
        };
        found.push((path.strip_prefix(&root)?.to_owned(), size, stored));
    }
    let code_page = CodePage::of_names(found.iter().flat_map(|(path, ..)| path.iter().map(OsStrExt::as_bytes)));
    let item = |(path, size, stored): (PathBuf, u64, Storage)| {
        let parts = path.iter().map(|part| code_page.decode(part.as_bytes()).nfc().collect());
        Item { parts: parts.collect(), size, stored }
    };
    Ok(found.into_iter().map(item).collect())
}

fn too_deep() -> Storage {
    Storage::Refused(Remark::Unreadable(format!("it lies more than {DEEPEST_PATH} folders deep")))
}

/// A file or folder that a system or a tool made, and that nobody would mean to hand in.
fn is_litter(name: &str) -> bool {
    let made_by_tools = regex!(
        r"(?ix)^(?:node_modules|venv|site-packages|nbproject|CMakeFiles|cmake-build-.*|.*\.(?:xcodeproj|dSYM)
        |Thumbs\.db|desktop\.ini)$"
    );
    files::is_clutter(name.as_ref()) || made_by_tools.is_match(name)
}

/// The settings of an IDE or a build tool, which some students hand in for their program.
pub fn is_project_file(name: &str) -> bool {
    let names = regex!(
        r"(?ix)^(?:CMakeLists\.txt|CMakeCache\.txt|Makefile(?:\.win)?|gradlew(?:\.bat)?|gradle-wrapper\..*|mvnw(?:\.cmd)?
        |pom\.xml|Cargo\.(?:toml|lock)|go\.mod|package-lock\.json
        |.*\.(?:iml|sln|vcxproj(?:\.\w+)?|dev|cbp|depend|layout|gradle(?:\.kts)?|tlog|pdb|idb|ilk|ctxt))$"
    );
    names.is_match(name)
}
