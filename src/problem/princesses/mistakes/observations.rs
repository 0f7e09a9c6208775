//! When no known bug fits: what the answers have in common, with no guess at the cause.

use tribunal_reference::Board;

use super::drawing;
use super::trials::{Answered, BoardTrials};
use crate::model::Hint;

/// Fewer boards than this show no pattern.
const MIN_BOARDS: usize = 4;

pub fn observe(trials: &mut BoardTrials) -> Vec<Hint> {
    let failure = trials.failure();
    // Answers that change from run to run would explain any other difference.
    if let Some(again) = trials.run_again(failure.board).filter(|&again| again != failure.actual) {
        let text = format!("The same board gave {} on one run and {again} on another.", failure.actual);
        return vec![Hint::new("unstable-answer", text)];
    }
    let asymmetry = asymmetry(trials);
    pattern(trials.answered()).into_iter().chain(asymmetry).collect()
}

fn asymmetry(trials: &mut BoardTrials) -> Option<Hint> {
    let Answered { board, actual } = trials.failure();
    let images: [(&str, Board); 3] =
        [("rotated", board.rotated()), ("rotated", board.rotated().rotated()), ("mirrored", board.mirrored())];
    trials.run_next(images.map(|(_, image)| image));
    images.into_iter().find_map(|(moved, image)| {
        let other = trials.answer_to(image).filter(|&other| other != actual)?;
        let text = format!("A {moved} board gives another answer, though it has as many groups.");
        let figure = drawing::answers(
            format!("The board and its {moved} copy, with the answers printed:"),
            [(board, actual), (image, other)],
        );
        Some(Hint::new("asymmetric-answer", text).with_figure(figure))
    })
}

fn pattern(trials: &[Answered]) -> Option<Hint> {
    let tried = trials.len();
    if tried < MIN_BOARDS {
        return None;
    }
    let failure = trials[0];
    // Wide enough for the difference or product of any two answers.
    let pairs: Vec<(i128, i128)> = trials.iter().map(|trial| (trial.actual.into(), trial.expected().into())).collect();
    let always = |holds: &dyn Fn(i128, i128) -> bool| pairs.iter().all(|&(actual, expected)| holds(actual, expected));
    let offset = pairs[0].0 - pairs[0].1;
    let factor = pairs.iter().find_map(|&(actual, expected)| actual.checked_div(expected));
    let low = pairs.iter().filter(|(actual, expected)| actual < expected).count();
    let high = pairs.iter().filter(|(actual, expected)| actual > expected).count();

    let (id, text) = if always(&|actual, _| actual == failure.actual.into()) {
        ("constant-answer", format!("The answer was {} on all {tried} boards tried.", failure.actual))
    } else if always(&|actual, expected| actual - expected == offset) {
        let side = if offset < 0 { "low" } else { "high" };
        ("constant-offset", format!("The answer was too {side} by {} on all {tried} boards tried.", offset.abs()))
    } else if let Some(factor) = factor.filter(|factor| always(&|actual, expected| actual == factor * expected)) {
        ("constant-factor", format!("The answer was {factor} times the right one on all {tried} boards tried."))
    } else if low + high == 1 {
        ("rarely-wrong", format!("The answer was right on the other {} boards tried.", tried - 1))
    } else if high == 0 {
        ("too-low", format!("The answer was too low on {low} of {tried} boards tried, and never too high."))
    } else if low == 0 {
        ("too-high", format!("The answer was too high on {high} of {tried} boards tried, and never too low."))
    } else {
        (
            "too-low-and-too-high",
            format!("The answer was too low on {low} and too high on {high} of {tried} boards tried."),
        )
    };
    Some(Hint::new(id, text))
}
