//! Inputs in which each field keeps to one extreme. A corner means the same at every size, so one that is
//! found among short inputs can be written again at the greatest.

use super::edges::GraphShape;
use super::pattern::Pattern;
use crate::format::model::{Field, FieldId, FieldKind, Format};

/// The fields after so many share the last one's extreme.
const MOST_FIELDS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Extreme {
    #[default]
    Greatest,
    Least,
    Simplest,
    Plain,
    One,
    MinusOne,
    Middle,
    Alternating,
    Rising,
    Falling,
    Halves,
    Thirds,
    Doubling,
    /// Each names the next element.
    Next,
}

impl Extreme {
    pub fn pattern(self) -> Pattern {
        match self {
            Extreme::Greatest => Pattern::Greatest,
            Extreme::Least => Pattern::Least,
            Extreme::Simplest => Pattern::Simplest,
            Extreme::Plain => Pattern::Uniform,
            Extreme::One => Pattern::Nearest(1),
            Extreme::MinusOne => Pattern::Nearest(-1),
            Extreme::Middle => Pattern::Middle,
            Extreme::Alternating => Pattern::Checkerboard,
            Extreme::Rising => Pattern::Rising,
            Extreme::Falling => Pattern::Falling,
            Extreme::Halves => Pattern::Blocks(2),
            Extreme::Thirds => Pattern::Blocks(3),
            Extreme::Doubling => Pattern::Doubling,
            Extreme::Next => Pattern::Successor,
        }
    }

    pub fn graph_shape(self) -> GraphShape {
        match self {
            Extreme::Greatest | Extreme::Simplest => GraphShape::Star,
            Extreme::Least => GraphShape::Path,
            Extreme::Plain => GraphShape::Random,
            Extreme::One | Extreme::MinusOne => GraphShape::Clique,
            Extreme::Alternating => GraphShape::Rings,
            Extreme::Middle => GraphShape::Binary,
            Extreme::Rising => GraphShape::Caterpillar,
            Extreme::Falling => GraphShape::DoubleBroom,
            Extreme::Halves | Extreme::Thirds => GraphShape::Broom,
            Extreme::Doubling => GraphShape::Spider,
            Extreme::Next => GraphShape::Cycle,
        }
    }

    fn suits(self, format: &Format, field: &Field) -> bool {
        match self {
            Extreme::Greatest | Extreme::Least => true,
            Extreme::MinusOne => field.wanted.0 < -1,
            Extreme::Simplest | Extreme::Plain | Extreme::One | Extreme::Middle => !field.is_size,
            _ => !field.is_size && !format.is_single(field),
        }
    }
}

/// By default every size and value is greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Corner([Extreme; MOST_FIELDS]);

/// Sets some fields to one extreme.
#[derive(Clone, Debug)]
pub struct CornerChange {
    fields: Vec<FieldId>,
    extreme: Extreme,
}

impl Corner {
    /// Every size is least, and every value as close to zero as it may be.
    pub const SIMPLEST: Corner = Corner([Extreme::Simplest; MOST_FIELDS]);

    pub fn with(mut self, change: &CornerChange) -> Corner {
        change.fields.iter().for_each(|&id| self.0[id.min(MOST_FIELDS - 1)] = change.extreme);
        self
    }

    pub(super) fn extreme_of(self, id: FieldId) -> Extreme {
        self.0[id.min(MOST_FIELDS - 1)]
    }
}

impl Format {
    /// The ways from one corner to another, the most telling first. The first two set all values.
    pub fn corner_changes(&self) -> Vec<CornerChange> {
        use Extreme::*;
        let is_second_end = |id| self.lists.iter().any(|list| list.graph.as_ref().is_some_and(|it| it.ends[1] == id));
        let is_free = |&id: &FieldId| match &self.fields[id] {
            field if field.is_size => field.sets_size(),
            field if field.kind == FieldKind::Vertex => !is_second_end(id),
            field => field.is_written() && field.wanted.0 < field.wanted.1,
        };
        let (sizes, values): (Vec<_>, Vec<_>) =
            (0..self.fields.len()).filter(is_free).partition(|&id| self.fields[id].is_size);
        let all = |extreme| CornerChange { fields: values.clone(), extreme };
        let each = |extremes: &'static [Extreme]| {
            let pairs = values.iter().chain(&sizes).flat_map(move |&id| extremes.iter().map(move |&to| (id, to)));
            let suited = pairs.filter(|&(id, extreme)| extreme.suits(self, &self.fields[id]));
            suited.map(|(id, extreme)| CornerChange { fields: vec![id], extreme })
        };
        let changes = [all(Greatest), all(Simplest)].into_iter().chain(each(&[Least, Greatest]));
        let changes = changes.chain([all(Plain), all(Least)]).chain(each(&[Plain, Simplest, One, MinusOne, Middle]));
        changes.chain(each(&[Alternating, Rising, Falling, Next, Halves, Thirds, Doubling])).collect()
    }
}
