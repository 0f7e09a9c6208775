//! Draws inputs in an order whose first few already differ in size and shape.

use anyhow::{Result, bail};

use super::candidates::Candidates;
use super::names;
use crate::judge::{Judge, Test};
use crate::model::Note;
use crate::problem::Generator;
use crate::stress::generated::GeneratorTurn;
use crate::stress::kills::LateAnswers;
use crate::stress::{GeneratedInputs, Order};
use crate::util::{files, parallel};

/// After so many draws in a row that were of no use, there are taken to be no more.
const MOST_FRUITLESS: usize = 120;
/// So many outputs of generator programs are compared by length: in all, and at least of each.
const SURVEYED: usize = 60;
const SURVEYED_OF_EACH: usize = 6;

pub struct SpanningInputs<'a> {
    inputs: &'a GeneratedInputs<'a>,
    answers: &'a LateAnswers<'a>,
    jobs: usize,
    /// The indices that come first. All from `surveyed` on follow them.
    opening: Vec<u64>,
    surveyed: u64,
    drawn: usize,
    /// The first input of a generator program that was left out.
    pub invalid: Option<Note>,
}

enum Draw {
    Usable(Test),
    Invalid(String),
    Skipped,
}

/// What a generator program printed for one index.
struct Surveyed {
    index: u64,
    generator: usize,
    log_length: f64,
}

impl<'a> SpanningInputs<'a> {
    pub fn new(inputs: &'a GeneratedInputs<'a>, answers: &'a LateAnswers<'a>, jobs: usize) -> Result<Self> {
        let surveyed = match inputs.generator {
            Generator::Programs => {
                SURVEYED.max(SURVEYED_OF_EACH * inputs.programs.problem.inputs.generators.len()) as u64
            }
            _ => 0,
        };
        let survey = parallel::map(&Vec::from_iter(0..surveyed), jobs, |&index| {
            let input = match inputs.printed(&mut Judge::cold(inputs.programs), &[index])?.remove(0) {
                Ok(printed) => files::clean_input(printed.to_vec()),
                Err(error) => bail!("{error}"),
            };
            let (generator, log_length) = (inputs.turn(index).generator, (input.len() as f64).ln_1p());
            Ok(inputs.is_in_range(&input).then_some(Surveyed { index, generator, log_length }))
        })?;
        let opening = spread(survey.into_iter().flatten().collect());
        Ok(Self { inputs, answers, jobs, opening, surveyed, drawn: 0, invalid: None })
    }

    /// Adds so many new candidates, or as many as can be found, and gives their numbers.
    pub fn draw(&mut self, count: usize, candidates: &mut Candidates) -> Result<Vec<usize>> {
        let (mut numbers, mut fruitless) = (Vec::new(), 0);
        while numbers.len() < count && fruitless < MOST_FRUITLESS {
            let places = Vec::from_iter(self.drawn..self.drawn + (count - numbers.len()).min(4 * self.jobs));
            self.drawn += places.len();
            for (&place, drawn) in places.iter().zip(parallel::map(&places, self.jobs, |&place| self.load(place))?) {
                fruitless += 1;
                match drawn {
                    Draw::Usable(test) if fruitless <= MOST_FRUITLESS && !candidates.has(&test) => {
                        let label = self.label(place, &test);
                        numbers.push(candidates.add(test, label)?);
                        fruitless = 0;
                    }
                    Draw::Invalid(cause) if self.invalid.is_none() => {
                        let call = self.inputs.call(self.index(place)).unwrap_or_default();
                        self.invalid = Some(Note::InvalidInputLeftOut { call, cause });
                    }
                    _ => {}
                }
            }
        }
        Ok(numbers)
    }

    fn index(&self, place: usize) -> u64 {
        self.opening.get(place).copied().unwrap_or_else(|| self.surveyed + (place - self.opening.len()) as u64)
    }

    fn load(&self, place: usize) -> Result<Draw> {
        let inputs = self.inputs;
        let test =
            match inputs.tests(&mut Judge::cold(inputs.programs), &[self.index(place)], Order::Spanning)?.remove(0) {
                Err(error) if error.is_skip() => return Ok(Draw::Skipped),
                loaded => loaded,
            };
        // A reference may fail only because the input is invalid.
        let input = test.as_ref().map_or_else(|error| error.input.clone(), |test| Some(test.input.clone()));
        if let (Generator::Programs, Some(input)) = (inputs.generator, input)
            && let Some(objection) = inputs.objection_to(&Test::of(input))?
        {
            return Ok(Draw::Invalid(objection.detail));
        }
        match test {
            Ok(test) => Ok(self.answers.complete(test)?.map_or(Draw::Skipped, Draw::Usable)),
            Err(error) => {
                let call = inputs.call(self.index(place)).map(|call| format!("on the input of `{call}`, "));
                let text = error.input.as_deref().map(|input| format!("on the input {}, ", start_of(input)));
                bail!("{}{error}", call.or(text).unwrap_or_default())
            }
        }
    }

    fn label(&self, place: usize, test: &Test) -> String {
        match self.inputs.generator {
            Generator::Format(format) => names::of_described(format, test),
            Generator::Space(_) => format!("random_{}", self.index(place) + 1),
            Generator::Programs => {
                let GeneratorTurn { generator, seed } = self.inputs.turn(self.index(place));
                let source = &self.inputs.programs.problem.inputs.generators[generator];
                let extreme = ["longest-", "shortest-"].get(place).filter(|_| place < self.opening.len());
                format!("{}{}", extreme.unwrap_or(&""), names::of_call(&source.path, &source.args, seed))
            }
        }
    }
}

fn start_of(input: &[u8]) -> String {
    const SHOWN_BYTES: usize = 200;
    let dots = if input.len() > SHOWN_BYTES { "…" } else { "" };
    format!("{:?}{dots}", String::from_utf8_lossy(&input[..input.len().min(SHOWN_BYTES)]))
}

/// The longest and the shortest. Then, of the generator that has given the fewest, the one that is
/// least like any before it in length.
fn spread(mut rest: Vec<Surveyed>) -> Vec<u64> {
    rest.sort_by(|one, other| other.log_length.total_cmp(&one.log_length));
    let mut taken: Vec<Surveyed> = Vec::new();
    while !rest.is_empty() {
        let uses = |one: &Surveyed| taken.iter().filter(|other| other.generator == one.generator).count();
        let distance = |one: &Surveyed| {
            taken.iter().map(|other| (one.log_length - other.log_length).abs()).fold(f64::INFINITY, f64::min)
        };
        let rank = |one: &Surveyed| (if taken.len() < 2 { 0 } else { uses(one) }, -distance(one));
        let ranks = rest.iter().map(rank).enumerate();
        let next = ranks.min_by(|(_, one), (_, other)| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        taken.push(rest.remove(next.map_or(0, |(at, _)| at)));
    }
    taken.into_iter().map(|one| one.index).collect()
}
