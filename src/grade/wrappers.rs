//! Looks through the folders and zips that lie around a whole export.

use super::entries::{TopEntry, lone_zip, names_at, top_entries};
use super::listing::Item;
use super::naming::{Fit, stem_of};
use super::platforms::PlatformName;
use super::students::StudentFinder;
use super::work::is_program_name;
use crate::model::results::grades::Platform;
use crate::util::files;

const MOST_WRAPPERS: usize = 4;

impl StudentFinder<'_> {
    /// The entries that stand for students, below the folders that hold them all.
    pub(super) fn unwrapped(&self, items: Vec<Item>, own_name: &str, mut is_zipped: bool) -> Vec<TopEntry> {
        let mut entries = top_entries(items);
        for _ in 0..MOST_WRAPPERS {
            let holders: Vec<_> = entries.iter().filter(|entry| self.may_hold_work(entry)).collect();
            let is_by_problem = holders.iter().all(|entry| self.is_problem(entry));
            if holders.is_empty()
                || holders.len() > 1 && !is_by_problem
                || holders.iter().any(|one| one.has_platform_name())
            {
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
                && !entry.has_platform_name()
                && names_at(&entry.items, 1).keys().any(|name| PlatformName::read(name, Platform::Moodle).is_some())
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
        inner.keys().any(|name| PlatformName::fits(name))
            || containers > own_parts.max(1)
            || own_parts == 0 && files_are_likely && programs + containers > 1
            || is_wrapper && self.holds_students(items, depth, false, wrappers - 1)
    }

    fn is_problem(&self, entry: &TopEntry) -> bool {
        self.names.best_fit(entry.stem()) == Some(Fit::WholeName)
    }
}
