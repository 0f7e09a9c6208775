//! Rounds that name the values of earlier ones. A query is mostly about something that is there, such as a key
//! that was added or an edge of the graph, and independent draws from a wide range never are.

use super::random::{Random, mix, scale};
use crate::format::layout::InputBuilder;
use crate::format::model::{FieldId, FieldKind, Format, Node};

/// Where the rounds of one input take their values from.
pub(super) struct Recall {
    key: u64,
    /// For each field, itself or an earlier one of the same range.
    sources: Vec<Option<FieldId>>,
}

impl Recall {
    /// `None` if no repeat holds a number.
    pub fn any(format: &Format, random: &mut Random) -> Option<Recall> {
        let fields = &format.fields;
        let is_listed = |id: FieldId| !fields[id].is_size && !format.is_single(&fields[id]);
        let source_of = |id: FieldId| {
            let is_in_array = matches!(format.lists[fields[id].owner?].body, Node::Value(_));
            if !is_listed(id) || is_in_array || !fields[id].is_number() {
                return None;
            }
            let is_alike = |other: FieldId| match fields[other].kind {
                FieldKind::Vertex => true,
                _ => fields[other].kind == fields[id].kind && fields[other].span == fields[id].span,
            };
            let alike = Vec::from_iter((0..=id).filter(|&other| is_listed(other) && is_alike(other)));
            let elsewhere = Vec::from_iter(alike.iter().copied().filter(|&it| fields[it].owner != fields[id].owner));
            Some(random.pick(if elsewhere.is_empty() { &alike } else { &elsewhere }))
        };
        let sources = Vec::from_iter((0..fields.len()).map(source_of));
        sources.iter().any(Option::is_some).then(|| Recall { key: random.fraction(), sources })
    }

    /// The fields of one round recall the same row, which gives a whole edge or point.
    pub fn value(&self, input: &InputBuilder, id: FieldId, round: i64) -> Option<i64> {
        let (source, columns) = (self.sources[id]?, &input.tree.columns);
        let chance = mix(self.key ^ round as u64);
        let is_own_list = input.format.fields[source].owner == input.format.fields[id].owner;
        // A list that only recalled itself would have no new values.
        if is_own_list && chance.is_multiple_of(2) {
            return None;
        }
        let last = columns[if is_own_list { id } else { source }].len().checked_sub(1)?;
        columns[source].get(scale(chance, 0, last as i64) as usize).copied()
    }
}
