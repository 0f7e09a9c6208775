//! Holds a case to the digests that its problem records.

use sha2::{Digest, Sha256};

use crate::problem::{Case, Problem};

/// What to say after the case's name, if its input or its answer is not the one that the problem records.
pub fn unlike_its_hash(problem: &Problem, case: &Case, input: &[u8], answer: &[u8]) -> Option<String> {
    let hashes = problem.case_files.hashes.as_ref()?;
    let complaint = |ending: &str, content: &[u8], lead: &str| {
        let file = format!("{}.{ending}", case.name);
        let own: String = Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect();
        match hashes.get(&file) {
            None => Some(format!("is not in hash.json, which has no {file}")),
            Some(recorded) if !recorded.eq_ignore_ascii_case(&own) => {
                Some(format!("{lead} not the {file} that hash.json records: its SHA-256 is {own}"))
            }
            Some(_) => None,
        }
    };
    complaint("in", input, "is").or_else(|| complaint("out", answer, "gets an answer that is"))
}
