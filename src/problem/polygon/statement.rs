//! A Polygon statement's sections, joined into the statement of an ICPC package.

use std::path::Path;

use anyhow::Result;
use serde_json::Map;

use crate::problem::documents::Documents;
use crate::problem::folder::{self, Folder};
use crate::util::files::{self, LARGEST_BINARY};

const LANGUAGES: [(&str, &str); 16] = [
    ("english", "en"),
    ("russian", "ru"),
    ("chinese", "zh"),
    ("korean", "ko"),
    ("japanese", "ja"),
    ("spanish", "es"),
    ("portuguese", "pt"),
    ("french", "fr"),
    ("german", "de"),
    ("italian", "it"),
    ("polish", "pl"),
    ("ukrainian", "uk"),
    ("turkish", "tr"),
    ("arabic", "ar"),
    ("persian", "fa"),
    ("vietnamese", "vi"),
];
/// Each file, with what comes before and after it.
const SECTIONS: [(&str, &str, &str); 6] = [
    ("legend.tex", "", ""),
    ("input.tex", "\\begin{Input}\n", "\\end{Input}\n"),
    ("output.tex", "\\begin{Output}\n", "\\end{Output}\n"),
    ("interaction.tex", "\\begin{Interaction}\n", "\\end{Interaction}\n"),
    ("scoring.tex", "\\section*{Scoring}\n", ""),
    ("notes.tex", "\\remainingsamples\n\\section*{Notes}\n", ""),
];

pub(in crate::problem) fn documents(folder: &Folder) -> Result<Documents> {
    let (mut documents, mut names) = (Documents::default(), Map::new());
    for (language, code) in LANGUAGES {
        let Some(top) = folder.optional(&format!("statement-sections/{language}"))? else { continue };
        let tree = folder::read_tree(&top, LARGEST_BINARY)?;
        let text_of = |wanted: &str| {
            let (_, content) = tree.iter().find(|(name, _)| name == wanted)?;
            Some(files::decode(&files::clean(content.clone())).trim().to_owned()).filter(|text| !text.is_empty())
        };
        let name = text_of("name.tex").unwrap_or_else(|| folder.name());
        let sections =
            SECTIONS.iter().filter_map(|(file, start, end)| Some(format!("\n{start}{}\n{end}", text_of(file)?)));
        let statement = format!("\\problemname{{{name}}}\n{}", sections.collect::<String>());
        documents.files.insert(format!("statement/problem.{code}.tex"), statement.into_bytes());
        names.insert(code.into(), name.into());
        for (name, content) in tree {
            if files::has_ending(Path::new(&name), &["png", "jpg", "jpeg", "pdf"]) {
                documents.files.entry(format!("statement/{name}")).or_insert(content);
            }
        }
    }
    if !names.is_empty() {
        documents.keys.insert("name".into(), names.into());
    }
    Ok(documents)
}
