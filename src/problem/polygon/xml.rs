//! Reads the elements of `problem.xml`. Each error names its line.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};
use roxmltree::Node;

#[derive(Clone, Copy)]
pub(super) struct Element<'a>(pub Node<'a, 'a>);

impl<'a> Element<'a> {
    /// Those at a path such as `tests/test`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |above, name| {
            above.iter().flat_map(|one| one.0.children()).filter(|child| child.has_tag_name(name)).map(Self).collect()
        })
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).into_iter().next()
    }

    pub fn child(self, path: &str) -> Result<Self> {
        self.first(path).ok_or_else(|| self.error(format!("has no <{path}>")))
    }

    pub fn text(self) -> &'a str {
        self.0.text().unwrap_or_default().trim()
    }

    /// An empty attribute counts as absent.
    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.0.attribute(attribute).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn need(self, attribute: &str) -> Result<&'a str> {
        self.get(attribute).ok_or_else(|| self.error(format!("has no {attribute}")))
    }

    pub fn is(self, attribute: &str) -> bool {
        self.get(attribute).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn number<T: FromStr>(self) -> Result<T> {
        self.text().parse().map_err(|_| self.error(format!("holds {:?}, which is no whole number", self.text())))
    }

    pub fn error(self, cause: impl Display) -> Error {
        let line = self.0.document().text_pos_at(self.0.range().start).row;
        anyhow!("line {line}: <{}> {cause}", self.0.tag_name().name())
    }
}
