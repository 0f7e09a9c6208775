//! Puts the shards of `grade` back together.

use super::JointHead;
use crate::model::results::grades::GradesResult;
use crate::model::{Note, Shard};

/// Whether it has a result for each student that its shard was dealt, on each problem.
pub fn is_whole(result: &GradesResult) -> bool {
    result.students.len() as u64 == result.shard.share_of(result.student_count as u64)
        && result
            .students
            .iter()
            .all(|student| student.problems.len() == result.problems.len() && student.is_finished())
}

/// The shards are all there, and in order.
pub fn join(mut shards: Vec<GradesResult>, head: JointHead) -> GradesResult {
    let mut students = Vec::new();
    for result in &mut shards {
        let shard = result.shard;
        students.extend((0..).map(|position| shard.item(position)).zip(result.students.drain(..)));
    }
    students.sort_by_key(|(position, _)| *position);
    let notes = Note::distinct(shards.iter().flat_map(|result| result.notes.clone()).chain(head.notes));
    let mut first = shards.swap_remove(0);
    first.problems.iter_mut().for_each(|problem| problem.heading.confined = head.heading.confined);
    let students = students.into_iter().map(|(_, student)| student).collect();
    GradesResult { origin: head.origin, shard: Shard::WHOLE, students, kept: 0, notes, ..first }
}
