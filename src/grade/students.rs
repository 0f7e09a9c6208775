//! Whose work each entry of an export is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::listing::{self, Item, MOST_ENTRIES, Storage};
use super::naming::{Fit, ProblemNames, join_trimmed, stem_of, without_copy_mark};
use super::work::is_program_name;
use crate::language::{Table, is_header};
use crate::model::results::Skipped;
use crate::model::results::grades::Platform;
use crate::problem::cases::natural_order;
use crate::util::{files, regex};

/// Folders and zips around a whole export.
const MOST_WRAPPERS: usize = 4;
const LARGEST_INNER_EXPORT: u64 = 4 << 30;

// In bytes, so that a feedback file's name stays within 255.
const LONGEST_FILE_STEM: usize = 160;
const LONGEST_ID: usize = 40;

pub struct Class {
    pub platform: Option<Platform>,
    /// By name.
    pub students: Vec<Student>,
    pub skipped: Vec<Skipped>,
}

#[derive(Default)]
pub struct Student {
    pub name: String,
    pub id: Option<String>,
    /// Tells apart those of one name and ID.
    pub key: String,
    pub is_late: bool,
    pub feedback_file: String,
    /// By their paths within the student's work. Of two with one path, the later comes last.
    pub items: Vec<Item>,
}

pub struct StudentFinder<'a> {
    pub names: &'a ProblemNames,
    pub table: &'a Table,
}

/// A file or folder that may be a student's, with all that is in it.
struct TopEntry {
    name: String,
    /// The folder that it lies in, where an export has one for each problem.
    problem_folder: Option<String>,
    /// Their paths start with `name`.
    items: Vec<Item>,
}

/// What a learning platform's name for a file or folder says.
struct PlatformName {
    name: String,
    id: Option<String>,
    is_late: bool,
    /// Canvas numbers uploads in the order that they came.
    upload: u64,
    /// The student's own name for the file. Empty for a folder.
    file: String,
}

impl StudentFinder<'_> {
    /// `left_out` holds the real paths of what the command itself reads or writes.
    pub fn find(&self, export: &Path, left_out: &[PathBuf]) -> Result<Class> {
        let list = || {
            if export.is_dir() {
                return listing::of_folder(export, left_out);
            }
            ensure!(export.metadata()?.is_file() && files::has_ending(export, &["zip"]), "it is no folder or zip");
            listing::of_zip(File::open(export)?, MOST_ENTRIES)
        };
        let items = list().with_context(|| format!("cannot read {}", export.display()))?;
        let real = export.canonicalize()?;
        let own_name = if export.is_dir() { real.file_name() } else { real.file_stem() };
        let entries = self.unwrapped(items, &own_name.unwrap_or_default().to_string_lossy(), !export.is_dir());
        let class = self.of_entries(entries);
        ensure!(!class.students.is_empty(), "{} holds no student's work", export.display());
        Ok(class)
    }

    /// The entries that stand for students, below the folders that hold them all.
    fn unwrapped(&self, items: Vec<Item>, own_name: &str, mut is_zipped: bool) -> Vec<TopEntry> {
        let mut entries = top_entries(items);
        for _ in 0..MOST_WRAPPERS {
            let holders: Vec<_> = entries.iter().filter(|entry| self.may_hold_work(entry)).collect();
            let is_by_problem = holders.iter().all(|entry| self.is_problem(entry));
            if holders.is_empty() || holders.len() > 1 && !is_by_problem || holders.iter().any(|one| one.is_named()) {
                break;
            }
            let was_zipped = is_zipped || holders.iter().any(|holder| holder.is_zip());
            if !holders
                .iter()
                .any(|holder| self.holds_students(&holder.items, 0, was_zipped || is_by_problem, MOST_WRAPPERS))
            {
                return if is_by_problem { vec![TopEntry::around(entries, own_name)] } else { entries };
            }
            is_zipped = was_zipped;
            entries = entries.into_iter().flat_map(|entry| entry.opened(is_by_problem)).collect();
            if is_by_problem {
                break;
            }
        }
        let is_section = |entry: &TopEntry| {
            entry.is_folder()
                && !entry.is_named()
                && names_at(&entry.items, 1).keys().any(|name| moodle_name(name).is_some())
        };
        entries
            .into_iter()
            .flat_map(|entry| if is_section(&entry) { entry.opened(false) } else { vec![entry] })
            .collect()
    }

    /// Whether the one folder or zip that `items` have at `depth` holds several students' work, and not
    /// one student's files. It looks through as many as `wrappers` further ones.
    fn holds_students(&self, items: &[Item], depth: usize, files_are_likely: bool, wrappers: usize) -> bool {
        let zipped = lone_zip(items, depth);
        let (items, depth) = zipped.as_ref().map_or((items, depth + 1), |zipped| (zipped, 0));
        let inner = names_at(items, depth);
        let is_own_part = |name: &str| {
            let stem = stem_of(name).to_lowercase();
            ["main", "src"].contains(&&*stem) || self.names.best_fit(&stem) == Some(Fit::WholeName)
        };
        let others = || inner.iter().filter(|(name, _)| !is_own_part(name));
        let own_parts = inner.len() - others().count();
        let containers =
            others().filter(|(name, is_folder)| **is_folder || files::has_ending(name.as_ref(), &["zip"])).count();
        let programs = others().filter(|(name, _)| is_program_name(name, self.table)).count();
        let is_wrapper = inner.len() == 1 && containers == 1 && wrappers > 0;
        inner.keys().any(|name| moodle_name(name).or(canvas_name(name)).is_some())
            || containers > own_parts.max(1)
            || own_parts == 0 && files_are_likely && programs + containers > 1
            || is_wrapper && self.holds_students(items, depth, false, wrappers - 1)
    }

    fn is_problem(&self, entry: &TopEntry) -> bool {
        self.names.best_fit(entry.stem()) == Some(Fit::WholeName)
    }

    fn may_hold_work(&self, entry: &TopEntry) -> bool {
        entry.is_folder() || entry.is_zip() || is_program_name(&entry.name, self.table)
    }

    fn of_entries(&self, entries: Vec<TopEntry>) -> Class {
        let platform = platform_of(&entries);
        let (mut students, mut plain) = (BTreeMap::<String, Student>::new(), Vec::new());
        let mut named: Vec<_> = entries.into_iter().map(|entry| (entry.read_name(platform), entry)).collect();
        named.sort_by_key(|(read, _)| read.as_ref().map(|read| read.upload));
        let shared = shared_names(&named);
        for (read, entry) in named {
            let Some(PlatformName { name, id, is_late, file, .. }) = read else {
                plain.push(entry);
                continue;
            };
            // Moodle's IDs differ from one assignment to the next.
            let is_by_name =
                platform == Some(Platform::Moodle) && entry.problem_folder.is_some() && !shared.contains(&name);
            let key = format!("{name}/{}", id.as_deref().filter(|_| !is_by_name).unwrap_or_default());
            let student = students.entry(key.clone()).or_insert(Student { name, id, key, ..Student::default() });
            student.is_late |= is_late;
            student.items.extend(entry.renamed(&file));
        }
        let (others, skipped) = self.of_plain_entries(plain, platform.is_some());
        let mut students: Vec<_> = students.into_values().chain(others).collect();
        students.sort_by_cached_key(|one| (natural_order(&one.name.to_lowercase()), natural_order(&one.key)));
        name_feedback_files(&mut students, platform);
        Class { platform, students, skipped }
    }

    /// A folder, a zip or a file for each student, or a file for each student and problem.
    fn of_plain_entries(&self, entries: Vec<TopEntry>, has_platform: bool) -> (Vec<Student>, Vec<Skipped>) {
        let is_holder = |entry: &TopEntry| self.may_hold_work(entry) && !entry.leads_out();
        let (holders, documents): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_holder);
        let bare = |entry: &TopEntry| match entry.is_folder() {
            true => entry.name.clone(),
            false => without_copy_mark(entry.stem(), false, self.names).0.to_owned(),
        };
        let rests: Vec<_> = holders.iter().filter_map(|entry| self.names.without_problem(&bare(entry))).collect();
        let most_name_a_problem = rests.len() * 2 > holders.len();
        let leaves_several = rests.iter().any(|rest| rest.text != rests[0].text);
        let key_of = |entry: &TopEntry| match self.names.without_problem(&bare(entry)) {
            Some(rest) if most_name_a_problem && leaves_several => rest.text,
            Some(rest) if rest.lost_only_a_number || entry.is_folder() || entry.is_zip() => bare(entry),
            Some(rest) if most_name_a_problem || self.names.count() > 1 => rest.text,
            _ => bare(entry),
        };

        let most_are_files = holders.iter().filter(|entry| entry.is_folder()).count() * 2 <= holders.len();
        let (mut students, mut skipped) = (BTreeMap::<String, Student>::new(), Vec::new());
        let holder_count = holders.len();
        for (position, entry) in holders.into_iter().chain(documents).enumerate() {
            let key = key_of(&entry);
            let is_handed_in = entry.is_packed_or_refused() || most_are_files && !has_platform && !entry.is_teachers();
            if position >= holder_count && !is_handed_in && !students.contains_key(&key) || entry.leads_out() {
                skipped.push(Skipped { reason: format!("{} is no student's work", entry.name), name: entry.name });
                continue;
            }
            // A student's own name says nothing of the problem.
            let kept_name = if entry.is_folder() && key == entry.name { String::new() } else { entry.name.clone() };
            let new = Student { name: key.clone(), key: key.clone(), ..Student::default() };
            students.entry(key).or_insert(new).items.extend(entry.renamed(&kept_name));
        }
        let mut students: Vec<_> = students.into_values().collect();
        take_ids_from_names(&mut students);
        (students, skipped)
    }
}

impl TopEntry {
    fn around(entries: Vec<Self>, name: &str) -> Self {
        let mut items: Vec<_> = entries.into_iter().flat_map(|entry| entry.items).collect();
        items.iter_mut().for_each(|item| item.parts.insert(0, name.into()));
        Self { name: name.into(), problem_folder: None, items }
    }

    fn is_folder(&self) -> bool {
        self.items.iter().any(|item| item.is_folder() || item.parts.len() > 1)
    }

    fn is_zip(&self) -> bool {
        !self.is_folder() && self.items[0].is_zip()
    }

    fn stem(&self) -> &str {
        let stem = stem_of(self.name.strip_suffix(".txt").unwrap_or(&self.name));
        if self.is_folder() { &self.name } else { stem.strip_suffix(".tar").unwrap_or(stem) }
    }

    /// Whatever it is, a student may have meant it to be graded.
    fn is_packed_or_refused(&self) -> bool {
        super::work::is_other_archive(&self.name) || matches!(self.items[0].stored, Storage::Refused(_))
    }

    fn leads_out(&self) -> bool {
        self.name == ".." || self.name.starts_with("../")
    }

    fn is_teachers(&self) -> bool {
        let name = Path::new(&self.name);
        self.name.to_lowercase().starts_with("readme")
            || is_header(name)
            || listing::is_project_file(&self.name)
            || files::has_ending(name, &["csv", "xlsx", "xls", "json", "xml", "html", "md", "toml", "in", "out", "ans"])
    }

    fn is_named(&self) -> bool {
        moodle_name(&self.name).or(canvas_name(&self.name)).is_some()
    }

    fn read_name(&self, platform: Option<Platform>) -> Option<PlatformName> {
        match platform? {
            Platform::Moodle => moodle_name(&self.name),
            Platform::Canvas => canvas_name(&self.name),
        }
    }

    /// What it holds, or else itself.
    fn opened(self, is_problem: bool) -> Vec<Self> {
        let problem_folder = is_problem.then(|| self.stem().to_owned());
        let items = match lone_zip(&self.items, 0) {
            Some(zipped) => zipped,
            None if self.is_folder() => self.renamed(""),
            None => return vec![self],
        };
        top_entries(items).into_iter().map(|entry| Self { problem_folder: problem_folder.clone(), ..entry }).collect()
    }

    /// Its items, with `name` or nothing in place of its own.
    fn renamed(mut self, name: &str) -> Vec<Item> {
        let start = self.problem_folder.into_iter().chain((!name.is_empty()).then(|| name.to_owned()));
        for item in &mut self.items {
            let is_lone_file = item.parts.len() == 1 && !item.is_folder();
            item.parts.splice(..usize::from(!is_lone_file || !name.is_empty()), start.clone());
        }
        self.items.retain(|item| !item.parts.is_empty());
        self.items
    }
}

/// What the zip holds, if all that `items` have at `depth` is one zip.
fn lone_zip(items: &[Item], depth: usize) -> Option<Vec<Item>> {
    let [zip] = items.iter().filter(|item| item.parts.len() > depth).collect::<Vec<_>>()[..] else { return None };
    let is_openable = zip.parts.len() == depth + 1 && zip.is_zip() && zip.size <= LARGEST_INNER_EXPORT;
    is_openable.then(|| zip.open_zip(MOST_ENTRIES).ok())?
}

/// Each with whether it is a folder.
fn names_at(items: &[Item], depth: usize) -> HashMap<&str, bool> {
    let deep_enough = items.iter().filter(|item| item.parts.len() > depth);
    deep_enough.map(|item| (item.parts[depth].as_str(), item.is_folder() || item.parts.len() > depth + 1)).collect()
}

fn top_entries(items: Vec<Item>) -> Vec<TopEntry> {
    let mut by_name = BTreeMap::<String, Vec<Item>>::new();
    for item in items {
        by_name.entry(item.parts[0].clone()).or_default().push(item);
    }
    by_name.into_iter().map(|(name, items)| TopEntry { name, problem_folder: None, items }).collect()
}

/// The names that two students have in one assignment.
fn shared_names(entries: &[(Option<PlatformName>, TopEntry)]) -> HashSet<String> {
    let (mut ids, mut shared) = (HashMap::new(), HashSet::new());
    for (read, entry) in entries {
        if let Some(PlatformName { name, id, .. }) = read
            && *ids.entry((name, &entry.problem_folder)).or_insert(id) != id
        {
            shared.insert(name.clone());
        }
    }
    shared
}

fn platform_of(entries: &[TopEntry]) -> Option<Platform> {
    if entries.iter().any(|entry| moodle_name(&entry.name).is_some()) {
        return Some(Platform::Moodle);
    }
    // Canvas's names have no word of their own, so `hw_1_2_kim.py` looks like one.
    let read: Vec<_> = entries.iter().filter_map(|entry| canvas_name(&entry.name)).collect();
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

/// An ID is a number of four digits or more that no other student has, as a year would be.
fn take_ids_from_names(students: &mut [Student]) {
    let numbers = |key| regex!(r"[A-Za-z]*\d[A-Za-z\d]*").find_iter(key);
    let mut holders = HashMap::<&str, usize>::new();
    for number in students.iter().flat_map(|student| numbers(&student.key)) {
        *holders.entry(number.as_str()).or_default() += 1;
    }
    let split = |student| {
        let Student { key, .. }: &Student = student;
        let is_id = |text: &str| regex!(r"^[A-Za-z]?\d{4,}[A-Za-z]?$").is_match(text) && holders[text] == 1;
        let id = numbers(key).filter(|number| is_id(number.as_str())).max_by_key(|number| number.len())?;
        let name = join_trimmed(&key[..id.start()], &key[id.end()..]).replace('_', " ");
        Some((if name.is_empty() { key.clone() } else { name }, id.as_str().to_owned()))
    };
    let found: Vec<_> = students.iter().map(split).collect();
    for (student, found) in students.iter_mut().zip(found) {
        if let Some((name, id)) = found {
            (student.name, student.id) = (name, Some(id));
        }
    }
}

/// Moodle takes a zip of feedback files that are named as it names uploads.
fn name_feedback_files(students: &mut [Student], platform: Option<Platform>) {
    let mut taken = HashSet::new();
    for student in students {
        let name = regex!(r#"[\x00-\x1f\x7f/\\:*?"<>|]|^[.~]"#).replace_all(&student.name, "-");
        let name = &name[..name.floor_char_boundary(LONGEST_FILE_STEM)];
        let stem = match student.id.as_ref().filter(|id| **id != student.name && id.len() < LONGEST_ID) {
            Some(id) if platform == Some(Platform::Moodle) => format!("{name}_{id}_assignsubmission_file_feedback"),
            Some(id) => format!("{name}_{id}"),
            None => name.into(),
        };
        // The folder may be copied to a disk that ignores letter case.
        let mut free =
            (1..).map(|copy| if copy == 1 { format!("{stem}.html") } else { format!("{stem} ({copy}).html") });
        student.feedback_file = free.find(|file| taken.insert(file.to_lowercase())).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grade::naming::tests::names;

    /// Each student as `name#id: files`.
    fn class(problems: &str, paths: &[&str]) -> Vec<String> {
        let item = |path: &&str| Item {
            parts: path.split('/').map(Into::into).collect(),
            size: 1,
            stored: Storage::Disk(PathBuf::new()),
        };
        let finder = StudentFinder { names: &names(problems), table: Table::built_in() };
        let class = finder.of_entries(finder.unwrapped(paths.iter().map(item).collect(), "export", true));
        let line = |one: &Student| {
            let files: Vec<_> = one.items.iter().map(Item::path).collect();
            let (id, late) = (one.id.as_deref().unwrap_or_default(), if one.is_late { " late" } else { "" });
            format!("{}#{id}{late}: {}", one.name, files.join(" "))
        };
        class.students.iter().map(line).chain(class.skipped.into_iter().map(|skipped| skipped.name)).collect()
    }

    #[test]
    fn moodle_names_are_read_with_and_without_folders() {
        let paths = [
            "hw/Kim Minsu_12_assignsubmission_file_/p1.py",
            "hw/Kim Minsu_12_assignsubmission_onlinetext/onlinetext.html",
            "hw/Kim Minsu_9_assignsubmission_file_my_p1.py",
            "hw/Default group_assignsubmission_file/a/p1.c",
            "hw/grades.csv",
        ];
        let expected =
            ["Default group#: a/p1.c", "Kim Minsu#9: my_p1.py", "Kim Minsu#12: p1.py onlinetext.html", "grades.csv"];
        assert_eq!(class("p1", &paths), expected);
    }

    #[test]
    fn canvas_names_are_read() {
        let paths =
            ["kim_LATE_7_100_p1.py", "kim_LATE_7_99_hw_1_2_p2.py", "lee_8_text.html", "LATE_anon_aB3xZ_101_p1-1.py"];
        let expected = ["anon_aB3xZ# late: p1-1.py", "kim#7 late: hw_1_2_p2.py p1.py", "lee#8: text.html"];
        assert_eq!(class("p1 p2", &paths), expected);
        assert_eq!(class("p1", &["hw_1_2_kim.py", "hw_1_2_lee.py"]).len(), 2);
    }

    #[test]
    fn plain_layouts_lose_no_student() {
        for (problems, paths, expected) in [
            ("p1", "kim.py lee.pdf park.rar README.md", "kim#: kim.py|lee#: lee.pdf|park#: park.rar|README.md"),
            ("p1 p2", "kim_p1.c p2-kim.c lee_p1.py.txt", "kim#: kim_p1.c p2-kim.c|lee#: lee_p1.py.txt"),
            ("p1 p2", "7001_1.c 7001_2.c 7002_1.c", "7001#7001: 7001_1.c 7001_2.c|7002#7002: 7002_1.c"),
            ("1 2", "s_1/1.c s_2/1.c", "s_1#: 1.c|s_2#: 1.c"),
            ("max", "Max/a.c Ann/a.c Bo/a.c task.pdf", "Ann#: a.c|Bo#: a.c|Max#: a.c|task.pdf"),
            ("p1", "2027_Kim_Su_9001/a.c 2027_Lee/a.c", "2027 Kim Su#9001: a.c|2027_Lee#: a.c"),
            ("p1", "all/kim.c all/lee.c", "kim#: kim.c|lee#: lee.c"),
            ("p1", "2027/all/kim/a.c 2027/all/lee/a.c", "kim#: a.c|lee#: a.c"),
            ("p1", "kim/hw/a.c kim/hw/b.c", "kim#: hw/a.c hw/b.c"),
            ("p1", "kim/main.c kim/a.c kim/b.c", "kim#: main.c a.c b.c"),
            ("p1 p2", "kim/p1/a.c kim/p2/a.c", "kim#: p1/a.c p2/a.c"),
            ("p1 p2", "p1.c p2/main.c", "export#: p1.c p2/main.c"),
            ("p1 p2", "p1/kim.c p1/lee.c p2/kim.c", "kim#: p1/kim.c p2/kim.c|lee#: p1/lee.c"),
            ("a", "x/K_1_assignsubmission_file/a.c y/K_5_assignsubmission_file/a.c", "K#1: a.c|K#5: a.c"),
            ("a b", "a/K_1_assignsubmission_file/x.c b/K_5_assignsubmission_file/x.c", "K#1: a/x.c b/x.c"),
        ] {
            assert_eq!(class(problems, &paths.split(' ').collect::<Vec<_>>()).join("|"), expected);
        }
    }
}
