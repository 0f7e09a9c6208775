//! What a problem calls one of its own solutions.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    /// It gives the answers, and is held to no time limit.
    Reference,
    /// The list, folder or file name that it stands under, such as `wrong_answer`.
    Named(String),
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if let Self::Named(name) = self { name } else { "reference" })
    }
}
