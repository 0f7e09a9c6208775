//! Finds out whether generator programs give different inputs, before a search relies on it.

use anyhow::Result;

use crate::judge::{self, JudgeError, OwnProgram, ProblemPrograms, Runners};
use crate::language::Source;
use crate::run::Call;

/// A generator that prints one text for this many seeds has no other.
const SEEDS: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    /// A seed decides its output. One that fails is counted here, and is reported by the search.
    Seeded,
    /// It has randomness of its own.
    Random,
    /// Its output changes with the clock's seconds at most.
    Stuck,
    Silent,
}

pub fn call(generator: &Source, seed: u64) -> Call {
    Call { args: [&generator.args[..], &[seed.to_string()]].concat(), ..Call::default() }
}

pub fn observe(programs: &ProblemPrograms, own: &OwnProgram, first_seed: u64) -> Result<Behaviour> {
    let generator = programs.prepared(own)?;
    let print = |offset: u64| {
        let call = call(own.source, first_seed ^ offset);
        let printed = judge::print_inputs(&mut Runners::new(programs, false), generator, &[call])?;
        anyhow::Ok(printed.into_iter().next().and_then(Result::ok))
    };
    let Some(mut latest) = print(0)? else { return Ok(Behaviour::Seeded) };
    for index in 1..SEEDS {
        let Some(next) = print(index)? else { return Ok(Behaviour::Seeded) };
        if *next != *latest {
            match print(index - 1)? {
                // The clock has ticked, and the seed makes no difference.
                Some(again) if *again == *next => {}
                Some(again) if *again != *latest => return Ok(Behaviour::Random),
                _ => return Ok(Behaviour::Seeded),
            }
        }
        latest = next;
    }
    Ok(if latest.trim_ascii().is_empty() { Behaviour::Silent } else { Behaviour::Stuck })
}

pub fn fault(name: &str, behaviour: Behaviour) -> JudgeError {
    let detail = match behaviour {
        Behaviour::Silent => format!("the generator {name} prints nothing. It must write its input to stdout"),
        _ => format!(
            "the generator {name} ignores its seed and repeats itself. Seed it from its last argument, not from the \
             clock. For one fixed input, pass -n 1"
        ),
    };
    JudgeError::new(detail, None)
}
