use tribunal_reference::wrong::{BUGS, algorithms};
use tribunal_reference::{Board, solve};

use super::{Answered, Depth, View, diagnose};
use crate::model::Hint;
use crate::problem::princesses::boards::Boards;

const ALL_S: Board = Board::from_bits(u32::MAX);

fn sample() -> Board {
    "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY".parse().unwrap()
}

fn right(board: Board) -> i64 {
    solve(board).into()
}

fn known(id: &str, form: usize) -> impl Fn(Board) -> i64 + use<> {
    let bug = BUGS.iter().find(|bug| bug.id == id).unwrap();
    move |board| bug.algorithms[form].answer(board)
}

/// The hints, and how many runs they took.
fn examine(board: Board, thorough: bool, mut submission: impl FnMut(Board) -> Option<i64>) -> (Vec<Hint>, usize) {
    let mut runs = 0;
    let view = View { depth: if thorough { Depth::Full } else { Depth::Short }, is_input: true };
    let hints = diagnose(Answered { board, actual: submission(board).unwrap() }, view, &mut |board| {
        runs += 1;
        submission(board)
    });
    (hints, runs)
}

fn ids(hints: &[Hint]) -> Vec<&str> {
    hints.iter().map(|hint| hint.id.as_str()).collect()
}

/// What is said, besides the groups, about a submission that fails on `board`.
fn said(board: Board, submission: impl Fn(Board) -> i64) -> Vec<String> {
    let (mut hints, _) = examine(board, false, |board| Some(submission(board)));
    hints.pop();
    hints.iter().map(|hint| format!("{}: {}", hint.id, hint.text)).collect()
}

#[test]
fn every_known_algorithm_is_named_in_few_runs() {
    let boards = Boards::new(11);
    for (bug, algorithm) in algorithms() {
        let failures =
            (0..).map_while(|index| boards.get(index)).filter(|&board| algorithm.answer(board) != right(board));
        for (board, (thorough, most_runs)) in failures.zip([(false, 18), (false, 18), (true, 30)]) {
            let (hints, runs) = examine(board, thorough, |board| Some(algorithm.answer(board)));
            assert_eq!(ids(&hints), [bug.id, "groups"], "{board:?}");
            assert!(runs <= most_runs, "{} took {runs} runs on {board:?}", bug.id);
        }
    }
}

#[test]
fn a_missed_group_is_drawn() {
    let paths = known("paths-only", 0);
    let (hints, runs) = examine(sample(), false, |board| Some(paths(board)));
    assert_eq!(runs, 6);
    assert_eq!(hints[0].figures[0].panels, [[". . . . .", "S Y S Y S", ". Y . . .", ". S . . .", ". . . . ."]]);
}

#[test]
fn a_mistake_that_the_failing_board_hides_is_drawn_on_another() {
    let one_path: Board = "SYSYS\nYYYYY\nYYYYS\nYYYYY\nYYYYY".parse().unwrap();
    let paths = known("paths-only", 1);
    let (hints, _) = examine(one_path, true, |board| Some(paths(board)));
    let captions: Vec<_> = hints[0].figures.iter().map(|figure| &figure.caption).collect();
    assert_eq!(captions, ["A group that this bug counts 2 times:", "A group that this bug misses, on another board:"]);
    assert_eq!(hints[0].figures[1].panels[0][5], "board");
}

#[test]
fn a_near_miss_of_a_known_algorithm_is_not_named() {
    let paths = known("paths-only", 0);
    let lookalikes: [&dyn Fn(Board) -> i64; 4] = [
        &|board| {
            if board == ALL_S { right(board) } else { paths(board) }
        },
        &|board| {
            if board == sample() { paths(board) } else { right(board) }
        },
        &|board| if board.s_count() < 6 { 0 } else { right(board) },
        &|board| right(board).min(1) + i64::from(board.s_count() == 0),
    ];
    for (nth, lookalike) in lookalikes.into_iter().enumerate() {
        let (hints, _) = examine(sample(), false, |board| Some(lookalike(board)));
        assert!(BUGS.iter().all(|bug| bug.id != hints[0].id), "{nth}: {}", hints[0].id);
    }
}

#[test]
fn nothing_is_named_or_asked_for_long_once_answers_stop() {
    let paths = known("paths-only", 0);
    let mut budget = 0..3;
    let (hints, runs) = examine(sample(), true, |board| budget.next().map(|_| paths(board)));
    assert_eq!(ids(&hints), ["groups"]);
    assert_eq!(runs, 6);
}

#[test]
fn unknown_bugs_get_what_was_observed() {
    let cases: [(&dyn Fn(Board) -> i64, &str); 8] = [
        (&|_| 0, "constant-answer: The answer was 0 on all 13 boards tried."),
        (&|_| i64::MIN, "constant-answer: The answer was -9223372036854775808 on all 13 boards tried."),
        (&|board| right(board) - 1, "constant-offset: The answer was too low by 1 on all 13 boards tried."),
        (&|board| right(board) * 3, "constant-factor: The answer was 3 times the right one on all 13 boards tried."),
        (&|board| right(board) / 3, "too-low: The answer was too low on 12 of 13 boards tried, and never too high."),
        (
            &|board| right(board).pow(2),
            "too-high: The answer was too high on 12 of 13 boards tried, and never too low.",
        ),
        (
            &|board| board.s_count().into(),
            "too-low-and-too-high: The answer was too low on 8 and too high on 4 \
             of 13 boards tried.",
        ),
        (
            &|board| right(board) + i64::from(board == sample()),
            "rarely-wrong: The answer was right on the other 12 boards tried.",
        ),
    ];
    for (submission, expected) in cases {
        assert_eq!(said(sample(), submission)[0], expected);
    }
}

#[test]
fn a_rotation_that_changes_the_answer_is_reported() {
    let blind_to_a_cell = |board: Board| right(Board::from_bits(board.bits() & !(1 << 5)));
    assert_eq!(
        said(sample(), blind_to_a_cell)[1],
        "asymmetric-answer: A rotated board gives another answer, though it has as many groups."
    );
}

#[test]
fn changing_answers_are_not_blamed_on_the_board() {
    let mut garbage = 1000..;
    let (hints, _) = examine(sample(), false, |_| garbage.next());
    assert_eq!(ids(&hints), ["unstable-answer", "groups"]);
}

#[test]
fn groups_that_are_not_shown_are_counted() {
    for (thorough, panels, caption) in [(false, 4, "4 of the 3,546 groups:"), (true, 30, "29 of the 3,546 groups:")] {
        let groups = examine(ALL_S, thorough, |_| Some(1)).0.pop().unwrap();
        assert_eq!((groups.figures[0].caption.as_str(), groups.figures[0].panels.len()), (caption, panels));
    }
    let groups = examine(ALL_S.inverted(), false, |_| Some(1)).0.pop().unwrap();
    assert_eq!(groups.text, "The board has no group of 7 connected cells with at least 4 S; the program printed 1.");
    assert_eq!(groups.figures, []);
}
