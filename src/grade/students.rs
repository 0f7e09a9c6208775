//! Whose work each entry of an export is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::entries::TopEntry;
use super::listing::{self, Item, MOST_ENTRIES};
use super::naming::{ProblemNames, join_trimmed, without_copy_mark};
use super::platforms::{PlatformName, feedback_file, platform_of};
use super::work::is_program_name;
use crate::language::Table;
use crate::model::results::Skipped;
use crate::model::results::grades::Platform;
use crate::problem::cases::natural_order;
use crate::util::{files, regex};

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

    pub(super) fn may_hold_work(&self, entry: &TopEntry) -> bool {
        entry.is_folder() || entry.is_zip() || is_program_name(&entry.name, self.table)
    }

    fn of_entries(&self, entries: Vec<TopEntry>) -> Class {
        let platform = platform_of(&Vec::from_iter(entries.iter().map(|entry| entry.name.as_str())));
        let read_name = |entry: &TopEntry| PlatformName::read(&entry.name, platform?);
        let (mut students, mut plain) = (BTreeMap::<String, Student>::new(), Vec::new());
        let mut named: Vec<_> = entries.into_iter().map(|entry| (read_name(&entry), entry)).collect();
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
        let mut taken = HashSet::new();
        for student in &mut students {
            student.feedback_file = feedback_file(&student.name, student.id.as_deref(), platform, &mut taken);
        }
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
        // A document comes last, to join the student whose name it has.
        for entry in holders.into_iter().chain(documents) {
            let key = key_of(&entry);
            let is_handed_in = entry.is_packed_or_refused() || most_are_files && !has_platform && !entry.is_teachers();
            let is_a_students = is_holder(&entry) || is_handed_in || students.contains_key(&key);
            if !is_a_students || entry.leads_out() {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grade::listing::Storage;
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
