//! Names that are defined for a program, as with `-D LOCAL`.

use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::util::regex;

/// Stands for the defines in a command of the language table.
pub(super) const PLACEHOLDER: &str = "{defines}";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Define {
    pub name: String,
    pub value: Option<String>,
}

/// How a language's commands spell a define.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DefineSyntax {
    bare: String,
    valued: String,
}

impl Define {
    /// As a C compiler does, it takes a bare name for 1.
    pub fn value_or_one(&self) -> &str {
        self.value.as_deref().unwrap_or("1")
    }
}

impl FromStr for Define {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value.into())));
        ensure!(regex!(r"^[A-Za-z_][\w.]*$").is_match(name), "expected NAME or NAME=VALUE, such as LOCAL or N=10");
        Ok(Self { name: name.into(), value })
    }
}

impl TryFrom<String> for Define {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl DefineSyntax {
    pub fn of(&self, Define { name, value }: &Define) -> String {
        match value {
            None => self.bare.replace("{name}", name),
            Some(value) if self.valued.contains("{quoted}") => {
                self.valued.replace("{name}", name).replace("{quoted}", &format!("{value:?}"))
            }
            Some(value) => self.valued.replace("{name}", name).replace("{value}", value),
        }
    }
}
