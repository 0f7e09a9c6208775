//! What a search asks about an input as a whole.

use super::edit::MultiTest;
use super::model::{FREE_LENGTH, Format};
use super::tree::ParsedInput;

/// Fewer values than this fall into any order by chance.
const FEWEST_ARRANGED: usize = 5;

/// What the values of a list have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrangement {
    AllGreatest,
    AllLeast,
    AllEqual,
    Rising,
    Falling,
}

impl Format {
    /// Whether an input surely holds independent tests. Queries that share a state look the same,
    /// so only the name of their count tells them apart.
    pub fn states_tests(&self) -> bool {
        let Some((count, _)) = self.test_list().and_then(|id| self.lists[id].counter) else { return false };
        let name = self.fields[count].name.to_lowercase();
        if self.fields[count].is_written() {
            ["t", "tc", "tt"].contains(&name.as_str()) || name.contains("test") || name.contains("case")
        } else {
            self.multi_test() == Some(MultiTest::Plainly)
        }
    }

    /// Whether the input is valid, and inside the ranges that [`Format::narrow`] was given.
    pub fn is_within_ranges(&self, input: &[u8]) -> bool {
        self.read(input).is_ok_and(|input| {
            let narrowed = self.fields.iter().zip(&input.tree.columns).filter(|(field, _)| field.wanted != field.span);
            narrowed
                .into_iter()
                .all(|(field, values)| values.iter().all(|value| (field.wanted.0..=field.wanted.1).contains(value)))
        })
    }
}

impl ParsedInput<'_> {
    /// Of the variable that has the most values.
    pub fn arrangement(&self) -> Option<Arrangement> {
        let columns = self.format.fields.iter().zip(&self.tree.columns);
        let free = columns.filter(|(field, _)| field.is_written() && !field.is_size && field.span.0 < field.span.1);
        let (field, values) = free.rev().max_by_key(|(_, values)| values.len())?;
        if values.len() < FEWEST_ARRANGED {
            return None;
        }
        match (values.is_sorted(), values.iter().rev().is_sorted()) {
            (true, true) if field.is_number() && values[0] == field.wanted.1 => Some(Arrangement::AllGreatest),
            (true, true) if field.is_number() && values[0] == field.wanted.0 => Some(Arrangement::AllLeast),
            (true, true) => Some(Arrangement::AllEqual),
            (true, false) => Some(Arrangement::Rising),
            (false, true) => Some(Arrangement::Falling),
            (false, false) => None,
        }
    }

    /// Its greatest count or length, such as `n = 18`. An input without any gives its greatest integer.
    pub fn greatest_size(&self) -> Option<String> {
        let columns = self.format.fields.iter().zip(&self.tree.columns);
        let greatest = columns.filter_map(|(field, values)| {
            let is_size = field.kind == FREE_LENGTH || field.is_size && field.is_written();
            let is_shown = is_size || field.is_number() && field.decimals() == 0;
            Some((is_size, *values.iter().max()?, field)).filter(|_| is_shown && field.span.0 < field.span.1)
        });
        let (_, value, field) = greatest.rev().max_by_key(|&(is_size, value, _)| (is_size, value))?;
        Some(if field.kind == FREE_LENGTH {
            format!("|{}| = {value}", field.name)
        } else {
            format!("{} = {value}", field.name)
        })
    }
}
