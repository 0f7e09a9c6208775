//! A package's statement, attachments and credits, under their names in the format of 2025-09.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{FILE, VALIDATOR_FOLDERS};
use crate::problem::Documents;
use crate::problem::folder::{self, Folder};
use crate::util::files::{self, LARGEST_BINARY};

/// Each folder, with its new name.
const FOLDERS: [(&str, &str); 6] = [
    ("problem_statement", "statement"),
    ("statement", "statement"),
    ("attachments", "attachments"),
    ("solution", "solution"),
    ("input_visualizer", "input_visualizer"),
    ("output_visualizer", "output_visualizer"),
];
const KEYS: [&str; 12] = [
    "name",
    "uuid",
    "version",
    "credits",
    "source",
    "license",
    "rights_owner",
    "embargo_until",
    "keywords",
    "languages",
    "allow_file_writing",
    "constants",
];

pub(in crate::problem) fn documents(folder: &Folder) -> Result<Documents> {
    let mut files = BTreeMap::new();
    for (old, new) in FOLDERS {
        let Some(top) = folder.optional(old)? else { continue };
        for (name, content) in folder::read_tree(&top, LARGEST_BINARY)? {
            // A legacy statement in English need not say so.
            let name = match name.split_once('.') {
                Some(("problem", ending @ ("tex" | "md" | "pdf"))) if new == "statement" => {
                    format!("problem.en.{ending}")
                }
                _ => name,
            };
            files.insert(format!("{new}/{name}"), content);
        }
    }

    for old in VALIDATOR_FOLDERS {
        let Some(top) = folder.optional(old)? else { continue };
        for name in folder::list(&top)?.into_iter().filter(|name| name.ends_with(".ctd") || name.ends_with(".viva")) {
            files.insert(format!("input_validators/{name}"), files::read(&top.join(name), LARGEST_BINARY)?);
        }
    }

    let mut keys: Map<String, Value> = folder::read_yaml(folder.optional(FILE)?)?;
    keys.retain(|_, value| !value.is_null());
    if let Some(author) = keys.remove("author") {
        keys.entry("credits").or_insert(author);
    }
    if let Some((url, source)) = keys.remove("source_url").zip(keys.get_mut("source")) {
        *source = json!({ "name": source, "url": url });
    }
    if let Some(Value::String(words)) = keys.get("keywords") {
        keys["keywords"] = words.split_whitespace().collect();
    }
    // The name must be given in just the languages of the statement.
    let languages = files.keys().filter_map(|name| Some(name.strip_prefix("statement/problem.")?.split_once('.')?.0));
    let languages = Vec::from_iter(languages);
    if languages.iter().any(|language| *language != "en") && !keys.get("name").is_some_and(Value::is_object) {
        let name = keys.remove("name").unwrap_or_else(|| folder.name().into());
        keys.insert("name".into(), languages.iter().map(|language| (*language, name.clone())).collect());
    }
    keys.retain(|key, _| KEYS.contains(&key.as_str()));
    Ok(Documents { files, keys, has_generators: folder.has("generators") })
}
