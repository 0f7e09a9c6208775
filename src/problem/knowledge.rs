//! What a problem can tell of inputs and mistakes that are particular to it.

use crate::language::Code;
use crate::model::{Depth, Hint};
use crate::run::Blob;

pub trait Knowledge: Sync {
    /// If this is plainly for another problem, what an input of this one is called.
    fn disowns_input(&self, input: &[u8]) -> Option<&'static str>;

    /// For a program that has failed, and is plainly for another problem.
    fn disowns_program(&self, code: &Code, wrong_output: &[u8]) -> Option<Hint>;

    fn can_explain(&self, input: &[u8], output: &[u8]) -> bool;

    /// `run` gives the program's output on another input, if it ends well and there is time.
    fn explain(&self, wrong: WrongOutput, depth: Depth, run: &mut dyn FnMut(&[u8]) -> Option<Blob>) -> Vec<Hint>;
}

pub struct WrongOutput<'a> {
    pub input: &'a [u8],
    pub output: &'a [u8],
    /// The report shows this input already.
    pub is_shown: bool,
}
