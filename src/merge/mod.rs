//! Joins the results of shards into the one that an unsharded run would give.

mod faults;
mod grades;
mod stored;
mod stress;
mod validation;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

pub use stored::Stored;

use crate::model::Note;
use crate::model::results::{Heading, Origin};
use faults::name_shards;

/// What the joint result says of itself.
struct JointHead {
    heading: Heading,
    origin: Origin,
    /// On how the machines differ.
    notes: Vec<Note>,
}

pub fn merge(paths: &[PathBuf]) -> Result<Stored> {
    let parts = faults::read_whole_run(paths)?;
    let head = joint_head(&parts);
    let (mut validations, mut searches, mut classes) = (Vec::new(), Vec::new(), Vec::new());
    for stored in parts {
        match stored {
            Stored::Validation(report) => validations.push(*report),
            Stored::Stress(report) => searches.push(*report),
            Stored::Grades(result) => classes.push(*result),
        }
    }
    // All are of one command.
    Ok(if !classes.is_empty() {
        Stored::Grades(grades::join(classes, head).into())
    } else if !searches.is_empty() {
        Stored::Stress(stress::join(&searches, &head).into())
    } else {
        Stored::Validation(validation::join(validations, head).into())
    })
}

fn joint_head(parts: &[Stored]) -> JointHead {
    type Holders<'a> = BTreeMap<&'a String, BTreeSet<u32>>;
    let (heading, origin) = parts[0].head();
    let (mut cpus, mut toolchains) = (Holders::new(), BTreeMap::<_, Holders>::new());
    for stored in parts {
        let index = stored.shard().index;
        for cpu in &stored.head().1.cpus {
            cpus.entry(cpu).or_default().insert(index);
        }
        for (language, toolchain) in stored.toolchains() {
            toolchains.entry(language).or_default().entry(toolchain).or_default().insert(index);
        }
    }
    let count = parts[0].shard().count;
    let differing = |holders: &Holders| {
        let kinds: Vec<_> = holders.iter().map(|(&kind, held)| (kind.clone(), name_shards(held, count))).collect();
        (parts.len() > 1 && kinds.len() > 1).then_some(kinds)
    };
    let mut notes = Vec::from_iter(differing(&cpus).map(Note::CpusDiffer));
    for (language, holders) in toolchains {
        notes.extend(differing(&holders).map(|kinds| Note::ToolchainsDiffer { language: language.clone(), kinds }));
    }
    let confined = parts.iter().all(|stored| stored.head().0.confined);
    let cpus = cpus.into_keys().cloned().collect();
    JointHead { heading: Heading { confined, ..heading.clone() }, origin: Origin { cpus, ..origin.clone() }, notes }
}
