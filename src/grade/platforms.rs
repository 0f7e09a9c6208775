//! How Moodle and Canvas name what students hand in, and the feedback that goes back.

use std::collections::HashSet;

use crate::model::results::grades::Platform;
use crate::util::regex;

// In bytes, so that a feedback file's name stays within 255.
const LONGEST_FILE_STEM: usize = 160;
const LONGEST_ID: usize = 40;

/// What a learning platform's name for a file or folder says.
pub struct PlatformName {
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    /// Canvas numbers uploads in the order that they came.
    pub upload: u64,
    /// The student's own name for the file. Empty for a folder.
    pub file: String,
}

impl PlatformName {
    pub fn read(entry: &str, platform: Platform) -> Option<Self> {
        match platform {
            Platform::Moodle => moodle_name(entry),
            Platform::Canvas => canvas_name(entry),
        }
    }

    /// Whether some platform could have given this name.
    pub fn fits(entry: &str) -> bool {
        moodle_name(entry).or_else(|| canvas_name(entry)).is_some()
    }
}

/// By the names of an export's entries.
pub fn platform_of(entries: &[&str]) -> Option<Platform> {
    if entries.iter().any(|entry| moodle_name(entry).is_some()) {
        return Some(Platform::Moodle);
    }
    // Canvas's names have no word of their own, so `hw_1_2_kim.py` looks like one.
    let read: Vec<_> = entries.iter().filter_map(|entry| canvas_name(entry)).collect();
    let ids: HashSet<_> = read.iter().map(|one| &one.id).collect();
    let uploads: HashSet<_> = read.iter().map(|one| one.upload).collect();
    let names: HashSet<_> = read.iter().map(|one| &one.name).collect();
    let is_plausible = names.len() > 1 || uploads.len() == read.len() || ids.len() == read.len();
    (read.len() * 2 >= entries.len().max(1) && is_plausible).then_some(Platform::Canvas)
}

/// `NAME_ID_assignsubmission_PLUGIN`, and then `_FILE` unless it is a folder. A group's name and ID
/// take a student's place, and the default group has no ID.
fn moodle_name(entry: &str) -> Option<PlatformName> {
    let found = regex!(r"(?s)^(.+?)(?:_(\d+))?_assignsubmission_[a-z0-9]+(?:_(.*))?$").captures(entry)?;
    let part = |at| found.get(at).map(|part| part.as_str().to_owned());
    Some(PlatformName { name: part(1)?, id: part(2), is_late: false, upload: 0, file: part(3).unwrap_or_default() })
}

/// `NAME_ID_UPLOAD_FILE`, with `LATE_` before the ID, or `text.html` or `link.html` after it. Anonymous
/// grading has no name, and `anon_CODE` for the ID.
fn canvas_name(entry: &str) -> Option<PlatformName> {
    let form = regex!(
        r"(?s)^(?:(?<name>.*?)_(?<late>LATE_|late_)?(?<id>\d+)|(?<anon_late>LATE_)?(?<anon>anon_[^_]{5}))_(?:(?<upload>\d+)_(?<file>.+)|(?<page>(?:text|link)\.html))$"
    );
    let found = form.captures(entry)?;
    let part = |name| found.name(name).map(|part| part.as_str().to_owned());
    Some(PlatformName {
        name: part("name").filter(|name| !name.is_empty()).or(part("id")).or(part("anon"))?,
        id: part("id"),
        is_late: part("late").or(part("anon_late")).is_some(),
        upload: part("upload").and_then(|upload| upload.parse().ok()).unwrap_or(0),
        file: part("file").or(part("page"))?,
    })
}

/// A name that is not yet `taken`, and now is. Moodle takes a zip of feedback files that are named as it
/// names uploads.
pub fn feedback_file(
    student: &str,
    id: Option<&str>,
    platform: Option<Platform>,
    taken: &mut HashSet<String>,
) -> String {
    let name = regex!(r#"[\x00-\x1f\x7f/\\:*?"<>|]|^[.~]"#).replace_all(student, "-");
    let name = &name[..name.floor_char_boundary(LONGEST_FILE_STEM)];
    let stem = match id.filter(|id| *id != student && id.len() < LONGEST_ID) {
        Some(id) if platform == Some(Platform::Moodle) => format!("{name}_{id}_assignsubmission_file_feedback"),
        Some(id) => format!("{name}_{id}"),
        None => name.into(),
    };
    // The folder may be copied to a disk that ignores letter case.
    let mut free = (1..).map(|copy| if copy == 1 { format!("{stem}.html") } else { format!("{stem} ({copy}).html") });
    free.find(|file| taken.insert(file.to_lowercase())).unwrap_or_default()
}
