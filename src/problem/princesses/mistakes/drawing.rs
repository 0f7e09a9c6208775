//! Boards and groups as small grids of plain text.

use tribunal_reference::wrong::Mistake;
use tribunal_reference::{Board, GROUP_SIZE, Group, MIN_S, SIDE, counted_groups};

use super::trials::Answered;
use crate::model::units::{counted, show_count};
use crate::model::{Depth, Figure, Hint};

const GROUPS_SHOWN: usize = 4;
const GROUPS_SHOWN_IN_FULL: usize = 29;

/// How much to draw.
#[derive(Clone, Copy)]
pub struct View {
    pub depth: Depth,
    /// Whether the report already shows the failing board as the input. If not, it is a smaller one.
    pub is_input: bool,
}

/// The groups that the reference counts on the failing board.
pub fn groups_hint(Answered { board, actual }: Answered, view: View) -> Hint {
    let groups: Vec<Group> = counted_groups(board).collect();
    let count = groups.len();
    let subject = if view.is_input { "The board has" } else { "A smaller board fails too. It has" };
    let amount = if count == 0 { "no group".into() } else { counted(count as u64, "group") };
    let text = format!(
        "{subject} {amount} of {GROUP_SIZE} connected cells with at least {MIN_S} S; the program printed {actual}."
    );

    let shown = count.min(if view.depth == Depth::Full { GROUPS_SHOWN_IN_FULL } else { GROUPS_SHOWN });
    let caption =
        if shown < count { format!("{shown} of the {} groups:", show_count(count as u64)) } else { String::new() };
    let board_itself = (!view.is_input || view.depth == Depth::Full).then(|| labelled(board_panel(board), "board"));
    // Evenly spaced, as neighbours in the list look alike.
    let group = |nth| labelled(group_panel(board, groups[nth * count / shown]), &format!("group {}", nth + 1));
    let panels: Vec<_> = board_itself.into_iter().chain((0..shown).map(group)).collect();
    let hint = Hint::new("groups", text);
    if panels.is_empty() { hint } else { hint.with_figure(Figure { caption, panels }) }
}

/// A set that a bug gets wrong, beside its board unless that is the report's input.
pub fn mistake(board: Board, mistake: Mistake, is_failing_board: bool, view: View) -> Figure {
    let (group, what, label) = match mistake {
        Mistake::Missed(group) => (group, "group that this bug misses".to_owned(), "missed"),
        Mistake::Invalid(group) => (group, "set that this bug wrongly counts".to_owned(), "no group"),
        Mistake::Repeated(group, times) => (group, format!("group that this bug counts {times} times"), "repeated"),
    };
    let group = group_panel(board, group);
    let panels = if is_failing_board && view.is_input {
        vec![group]
    } else {
        vec![labelled(board_panel(board), "board"), labelled(group, label)]
    };
    let place = match (is_failing_board, view.is_input) {
        (true, true) => "",
        (true, false) => ", on a smaller board",
        (false, _) => ", on another board",
    };
    Figure { caption: format!("A {what}{place}:"), panels }
}

/// Whether two figures show the same grids, whatever their labels.
pub fn are_alike(one: &Figure, other: &Figure) -> bool {
    one.panels.iter().map(|panel| &panel[..SIDE]).eq(other.panels.iter().map(|panel| &panel[..SIDE]))
}

fn labelled(mut panel: Vec<String>, label: &str) -> Vec<String> {
    panel.push(label.into());
    panel
}

/// Boards with a number under each.
pub fn answers(caption: String, boards: [(Board, i64); 2]) -> Figure {
    let panel = |(board, answer)| labelled(board_panel(board), &format!("gave {answer}"));
    Figure { caption, panels: boards.map(panel).into() }
}

fn board_panel(board: Board) -> Vec<String> {
    grid(|row, column| board.letter(row, column))
}

fn group_panel(board: Board, group: Group) -> Vec<String> {
    grid(|row, column| if group.contains(row, column) { board.letter(row, column) } else { '.' })
}

/// A space between cells makes the grid about square in a terminal.
fn grid(mark: impl Fn(usize, usize) -> char) -> Vec<String> {
    let line = |row| (0..SIDE).map(|column| mark(row, column).to_string()).collect::<Vec<_>>().join(" ");
    (0..SIDE).map(line).collect()
}
