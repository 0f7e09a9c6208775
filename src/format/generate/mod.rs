//! Writes random inputs.
//!
//! A draw can leave a later rule with no way out, such as `l = n` before `r: l+1..n`. The value,
//! then its line, then its element and at last the whole input is drawn again, within fixed limits.

mod attempts;
mod boundary;
mod cap;
mod corner;
mod draw;
mod echo;
mod edges;
mod hostile;
mod keys;
mod list;
mod pattern;
mod plan;
mod random;
mod recall;
mod size;
mod space;
mod stroke;
mod style;
mod theme;
mod unused;

use foldhash::HashMap;

pub use boundary::Vocabulary;
pub use cap::{FieldSet, ValueCap};
pub use corner::{Corner, CornerChange};
pub use hostile::{Clues, SourceFamily};
pub use plan::{InputPlan, MAX_LEVEL};
pub use space::Enumeration;

use super::error::Result;
use super::layout::{InputBuilder, MAX_INPUT_BYTES, Walker};
use super::model::{FieldId, FieldKind, Format, ListId, Node};
use super::shape::write_shaped;
use echo::Echo;
use random::Random;
use recall::Recall;
use size::SizeRule;
use style::{ListPlace, Style};
use theme::Theme;
use unused::ValueRows;

/// Once this much text has been written and thrown away, only the smallest inputs are tried.
const MAX_WASTE: usize = 2 * MAX_INPUT_BYTES;
/// One input in so many has lists that repeat earlier ones.
const ECHO_PERIOD: usize = 4;
/// In one input in so many, strings are words of the vocabulary, and numbers are a run of those that it compares with.
const QUOTE_PERIOD: usize = 10;
/// In one input in so many, rounds name the values of earlier ones.
const RECALL_PERIOD: usize = 6;
/// In one input in so many, each string or row of its own length has its own pattern.
const RESTYLE_PERIOD: usize = 4;
/// A line of a `choose` that has been refused so often in a row is tried ever more rarely.
const PATIENCE_WITH_LINE: usize = 4;

struct InputGenerator<'a> {
    format: &'a Format,
    vocabulary: &'a Vocabulary,
    input: InputBuilder<'a>,
    random: Random,
    level: u32,
    value_level: u32,
    value_cap: ValueCap,
    sizes: SizeRule,
    /// A count that the last attempt could not fill, and the most that it may be now.
    cap: Option<(FieldId, i64)>,
    next_cap: Option<(FieldId, i64)>,
    theme: Theme,
    /// How many even shares of a sum one term may take; any number if `None`.
    shares: Option<i64>,
    /// Decides how `choose` mixes its lines.
    habit: u32,
    styles: Vec<Option<Style>>,
    test: u64,
    place: ListPlace,
    /// A field of the current edge, and the value that the graph's shape gives it.
    weight: Option<(FieldId, i64)>,
    echo: Option<Echo>,
    recall: Option<Recall>,
    quotes: bool,
    /// The place of the next number to quote.
    quoted: Option<usize>,
    restyles_rows: bool,
    used: HashMap<FieldId, ValueRows>,
    /// For each line of a `choose`, how often it has been refused since it was last written.
    refusals: Vec<usize>,
    /// The field of the current list, and its first values if it repeats an earlier one.
    echoed: Option<(FieldId, Vec<i64>)>,
    /// The last few numbers drawn, the latest first.
    recent: [i64; 4],
    /// About how many elements like the current one are still to come.
    later: i64,
    /// Earlier tests have used up the current one's part of the input, so it stays tiny.
    crowded: bool,
    /// How often the things that are now being written have been refused.
    retries: u64,
    waste: usize,
    empty_elements: usize,
    too_large: bool,
}

impl<'a> InputGenerator<'a> {
    fn new(
        format: &'a Format,
        vocabulary: &'a Vocabulary,
        mut random: Random,
        level: u32,
        sizes: SizeRule,
        theme: Theme,
    ) -> Self {
        InputGenerator {
            format,
            vocabulary,
            input: InputBuilder::new(format, false),
            level,
            value_level: level,
            value_cap: ValueCap::NONE,
            sizes,
            cap: None,
            next_cap: None,
            theme,
            shares: match sizes {
                SizeRule::Largest | SizeRule::NearlyLargest => None,
                SizeRule::Greatest | SizeRule::Corner(_) => Some(1),
                _ if matches!(theme, Theme::Hostile(_)) => Some(1),
                _ => random.pick(&[None, Some(1), Some(2)]),
            },
            habit: match theme {
                Theme::Hostile(attack) => attack.query_habit(),
                Theme::Corner(_) => draw::EVEN_MIX,
                _ => random.fraction() as u32,
            },
            random,
            styles: vec![None; format.fields.len()],
            test: 0,
            place: ListPlace::ALONE,
            weight: None,
            echo: None,
            recall: None,
            quotes: false,
            quoted: None,
            restyles_rows: false,
            used: HashMap::default(),
            refusals: vec![0; format.lists.len()],
            echoed: None,
            recent: [0; 4],
            later: 0,
            crowded: false,
            retries: 0,
            waste: 0,
            empty_elements: 0,
            too_large: false,
        }
    }

    /// What this input does across its fields, as far as its theme leaves that open.
    fn choose_habits(&mut self, random: &mut Random) {
        let is_free = matches!(self.theme, Theme::Plain | Theme::Mixed);
        let may_repeat = is_free || matches!(self.theme, Theme::Shared(_));
        self.echo = (may_repeat && random.one_in(ECHO_PERIOD)).then(|| Echo::any(random));
        self.quotes = is_free && random.one_in(QUOTE_PERIOD);
        self.quoted = self.quotes.then(|| self.vocabulary.start_of_run(random)).flatten();
        self.recall = (may_repeat && random.one_in(RECALL_PERIOD)).then(|| Recall::any(self.format, random)).flatten();
        self.restyles_rows = matches!(self.theme, Theme::Mixed) && random.one_in(RESTYLE_PERIOD);
        self.input.keeps_all = self.echo.is_some() || self.recall.is_some();
    }

    /// Runs `write` until it succeeds, at most `tries` times, undoing each failure.
    #[inline]
    fn retry(&mut self, tries: u64, mut write: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let (start, retries) = (self.input.checkpoint(), self.retries);
        let surroundings = (self.place, self.later, self.crowded);
        loop {
            let Err(error) = write(self) else {
                self.retries = retries;
                return Ok(());
            };
            self.waste += self.input.bytes.len() - start.bytes + 16;
            self.input.rewind(start);
            (self.place, self.later, self.crowded) = surroundings;
            self.retries += 1;
            let is_hopeless = self.too_large || self.waste > MAX_WASTE.min((1 << 16) + 64 * start.bytes);
            if is_hopeless || self.retries == retries + tries {
                self.retries = retries;
                return Err(error);
            }
        }
    }
}

impl<'a> Walker<'a> for InputGenerator<'a> {
    fn input(&mut self) -> &mut InputBuilder<'a> {
        &mut self.input
    }

    #[inline]
    fn value(&mut self, id: FieldId) -> Result<()> {
        let field = &self.format.fields[id];
        if field.is_ordered || matches!(field.kind, FieldKind::Vertex) {
            self.input.admit(id, self.input.latest[id])?;
        } else {
            let range = self.range(id)?;
            if self.used.contains_key(&id) { self.admit_unused(id, range) } else { self.admit_drawn(id, range) }?;
        }
        self.input.write(id);
        Ok(())
    }

    fn list(&mut self, id: ListId) -> Result<()> {
        self.write_list(&self.format.lists[id])
    }

    fn shaped_list(&mut self, id: ListId) -> Result<()> {
        let list = &self.format.lists[id];
        self.track_used_values(list);
        write_shaped(self, id).inspect_err(|_| self.note_lack_of_letters(list))
    }

    fn chosen_line(&mut self, id: ListId) -> Result<()> {
        let (list, refusals) = (&self.format.lists[id], self.refusals[id]);
        // Once the round is short of tries, no line is passed over.
        if refusals > PATIENCE_WITH_LINE && self.retries < PATIENCE_WITH_LINE as u64 && !self.random.one_in(refusals) {
            return Err(self.format.fields[list.length].at.error("a line of the choice is rarely possible"));
        }
        let written = self.node(&list.body);
        self.refusals[id] = if written.is_ok() { 0 } else { refusals + 1 };
        written
    }

    fn statement(&mut self, node: &Node) -> Result<()> {
        // A repeat has already tried its own elements again.
        let is_repeat = matches!(node, Node::List(id) if self.format.lists[*id].contains.is_empty());
        self.retry(if is_repeat { 1 } else { 8 }, |this| this.node(node))
    }
}
