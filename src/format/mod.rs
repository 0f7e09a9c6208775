//! The input-format language: one description generates, validates, edits and shrinks a problem's inputs.
//!
//! The language is documented in `docs/reference/format.md`. Nothing here does I/O.

mod cursor;
mod edit;
mod error;
mod eval;
mod expr;
mod generate;
mod graph;
mod layout;
mod model;
mod nearest;
mod read;
mod resolve;
mod rules;
mod shape;
mod shrink;
mod summary;
pub mod syntax;
mod token;
mod tree;

use std::fmt;

use anyhow::{anyhow, bail, ensure};

pub use edit::{Draft, Labels, MultiTest};
pub use error::FormatError;
pub use generate::{
    Clues, Corner, CornerChange, Enumeration, FieldSet, InputPlan, MAX_LEVEL, SourceFamily, ValueCap, Vocabulary,
};
pub use model::Format;
pub use shrink::{InputChange, IrrelevantValue, NamedValue, PassingNeighbour, Trial, shrink_text};
pub use summary::Arrangement;
pub use tree::{ParsedInput, ValueId};

use error::quote;
use expr::Expr::Constant;
use model::FREE_LENGTH;

impl Format {
    /// Parses a description.
    pub fn parse(text: &str) -> Result<Format, FormatError> {
        resolve::resolve(text.parse()?)
    }

    /// Keeps generated and shrunk inputs within a range such as `n=1..8` or `n=5`.
    /// For a string, the range is that of its length. Validation is not affected.
    pub fn narrow(&mut self, spec: &str) -> anyhow::Result<()> {
        let (shown, example) = (quote(spec), "is not a range such as n=1..8");
        let (name, range) = syntax::narrowing(spec).map_err(|error| anyhow!("{shown} {example}: {}", error.message))?;
        let (&Constant(low), &Constant(high)) = (&range.low, range.high.as_ref().unwrap_or(&range.low)) else {
            bail!("{shown} {example}: its bounds must be numbers");
        };
        let (mut fields, mut is_known) = (self.fields.clone(), false);
        for field in fields.iter_mut().filter(|field| field.name == name) {
            if field.is_number() || field.kind == FREE_LENGTH {
                ensure!(range.decimals <= field.decimals(), "{shown} has more decimals than {name}");
                let [low, high] =
                    [low, high].map(|end| end.saturating_mul(10i128.pow(field.decimals() - range.decimals)));
                let (low, high) = (low.max(field.wanted.0.into()), high.min(field.wanted.1.into()));
                ensure!(low <= high, "{shown} leaves no value: {} lies in {}", field.title(), field.show_wanted());
                (field.wanted, is_known) = ((low as i64, high as i64), true);
            }
        }
        ensure!(is_known, "{shown}: the description has no number or string of free length called {name}");
        self.fields = fields;
        Ok(())
    }

    /// The canonical text, with a comment for each range that `narrow` changed: what a digest should cover.
    pub fn text_with_ranges(&self) -> String {
        let narrowed = self.fields.iter().filter(|field| field.wanted != field.span);
        narrowed.fold(self.to_string(), |text, field| text + &format!("# {}={}\n", field.name, field.show_wanted()))
    }
}

/// The canonical text, which comments, spacing and the spelling of numbers do not change.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.description.fmt(f)
    }
}
