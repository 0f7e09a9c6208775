//! What a package holds besides what `tribunal` judges with, such as its statement and credits.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value};

use super::{Problem, kattis, polygon};
use crate::language::OnlineJudge;

/// In the format of 2025-09.
#[derive(Default)]
pub struct Documents {
    /// By their paths in the package.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Of `problem.yaml`.
    pub keys: Map<String, Value>,
    /// Whether it keeps the programs that made its stored cases.
    pub has_generators: bool,
}

impl Problem {
    pub fn is_icpc_package(&self) -> bool {
        self.rules.judge == OnlineJudge::Icpc
    }

    pub fn documents(&self) -> Result<Documents> {
        match &self.folder {
            Some(folder) if self.is_icpc_package() => kattis::documents(folder),
            Some(folder) if folder.has(polygon::FILE) => polygon::documents(folder),
            _ => Ok(Documents::default()),
        }
    }
}
