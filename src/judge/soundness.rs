//! A pass must mean something. This finds problems on which any program, or none, would pass.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::ByteSlice;

use super::diagnosis::local_files::{self, Opening};
use super::jury::Role;
use super::{Fault, FaultKind, Panel, Prepared, Test, Verdict};
use crate::problem::{Checker, Convention};
use crate::run::{Blob, Call, ColdRunner, Ending, Limits, MIB, Outcome};

/// How far to look for a test that can fail a program, once one has turned up that cannot.
const MOST_SCANNED: usize = 200;
const LONGEST_SCAN: Duration = Duration::from_secs(5);
/// A file that has changed none of this many answers is never read.
const FILE_TRIALS: u32 = 8;
/// An interactor that is still reading nonsense by then has not accepted it.
const INTERACTOR_TRIAL: Duration = Duration::from_millis(500);
const GIBBERISH: &[u8] = b"?nonsense?\n";

/// What has been learned about one problem's tests and programs.
#[derive(Default)]
pub(super) struct Soundness {
    stored: Proof,
    computed: Proof,
    file_trials: AtomicU32,
    pub(super) reference_opens: OnceLock<Vec<Opening>>,
    interactor_is_lax: OnceLock<bool>,
}

/// Whether some test of one kind can fail a program.
#[derive(Default)]
struct Proof {
    found: AtomicBool,
    sought: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AnswerOrigin {
    Stored,
    Reference,
}

#[derive(Clone, Copy)]
enum Weakness {
    PassedBySilence,
    PassedByNonsense,
}

impl Panel<'_> {
    /// `test`, unless neither it nor any of its kind can fail a program. `nth` gives those others,
    /// and `None` after the last.
    pub fn vetted(
        &self,
        test: Test,
        origin: AnswerOrigin,
        nth: impl Fn(usize) -> Result<Option<Result<Test, Fault>>>,
    ) -> Result<Result<Test, Fault>> {
        let soundness = &self.jury.soundness;
        let proof = if origin == AnswerOrigin::Stored { &soundness.stored } else { &soundness.computed };
        if proof.found.load(Relaxed) {
            return Ok(Ok(test));
        }
        let Some(weakness) = self.weakness(&test, origin)? else {
            proof.found.store(true, Relaxed);
            return Ok(Ok(test));
        };
        if !proof.sought.load(Relaxed) {
            let (began, mut scanned) = (Instant::now(), 0);
            while scanned < MOST_SCANNED && began.elapsed() < LONGEST_SCAN {
                match nth(scanned)? {
                    None => break,
                    Some(Ok(other)) if self.weakness(&other, origin)?.is_none() => {
                        proof.found.store(true, Relaxed);
                        return Ok(Ok(test));
                    }
                    Some(_) => scanned += 1,
                }
            }
            proof.sought.store(true, Relaxed);
        }
        Ok(Err(self.fault_of(weakness, origin)))
    }

    fn weakness(&self, test: &Test, origin: AnswerOrigin) -> Result<Option<Weakness>> {
        let problem = self.jury.problem;
        let is_empty = test.answer.trim_ascii_start().is_empty();
        if problem.interactor.is_some() || (is_empty && problem.allows_empty_answers) {
            return Ok(None);
        }
        let verdict_on = |output: Blob| anyhow::Ok(Panel::cold(self.jury).judge_output(test, output)?.verdict);
        if matches!(problem.checker, Checker::Programs(_)) {
            // A checker may crash on some nonsense, which says nothing either way.
            let mut has_accepted = false;
            let mut has_rejected = false;
            for nonsense in [distorted(&test.answer), GIBBERISH.to_vec(), Vec::new()] {
                match verdict_on(nonsense.into())? {
                    Verdict::AC => has_accepted = true,
                    Verdict::JE => {}
                    _ => {
                        has_rejected = true;
                        break;
                    }
                }
            }
            if has_accepted && !has_rejected {
                return Ok(Some(Weakness::PassedByNonsense));
            }
        }
        // One stored case, such as a saved counterexample, says what it says.
        let is_one_case = origin == AnswerOrigin::Stored && problem.cases.len() == 1;
        Ok((is_empty && !is_one_case && verdict_on(Blob::default())? == Verdict::AC)
            .then_some(Weakness::PassedBySilence))
    }

    fn fault_of(&self, weakness: Weakness, origin: AnswerOrigin) -> Fault {
        const IF_RIGHT: &str = "If printing nothing is right, pass --empty-answers or set empty_answers = true";
        let detail = match (weakness, origin) {
            (Weakness::PassedByNonsense, _) => return self.lax("checker"),
            (Weakness::PassedBySilence, AnswerOrigin::Stored) => {
                format!("every stored answer is empty, so there is nothing to compare. {IF_RIGHT}")
            }
            (Weakness::PassedBySilence, AnswerOrigin::Reference) => format!(
                "the reference prints nothing on any input tried, so there is nothing to compare. If it writes to a \
                 file, name that with --output-file or output_file. {IF_RIGHT}"
            ),
        };
        Fault::new(detail, None)
    }

    pub(super) fn lax(&self, role: &str) -> Fault {
        let members = self.jury.members.iter().filter(|member| member.role.name() == role);
        let names: Vec<_> = members.map(|member| member.source.file_name()).collect();
        let detail = format!(
            "the {role} {} accepts nonsense, so its verdicts mean nothing. It must reject through its exit status: \
             1 under the testlib convention, 43 under kattis. What it prints does not count",
            names.join(", ")
        );
        Fault { kind: FaultKind::LaxChecker, ..Fault::new(detail, None) }
    }

    /// Exit status 0 is also what an interactor of any other convention gives, whatever it saw.
    pub(super) fn interactor_is_lax(&self, test: &Test) -> Result<bool> {
        let jury = self.jury;
        let member = jury.members.iter().find(|member| member.role == Role::Interactor(Convention::Testlib));
        let Some(member) = member.filter(|_| !matches!(jury.problem.checker, Checker::Programs(_))) else {
            return Ok(false);
        };
        if let Some(&known) = jury.soundness.interactor_is_lax.get() {
            return Ok(known);
        }
        let limits = Limits { time: INTERACTOR_TRIAL, output: MIB, ..jury.problem.helper_limits };
        let mut program = jury.prepared(member)?.built.program(limits);
        program.expect_timeouts();
        let call = Call { stdin: GIBBERISH.into(), ..Convention::Testlib.call(jury.problem, test, None) };
        let outcome = ColdRunner { machine: &jury.builder.machine, program: &program }.run_one(&call)?;
        let is_lax = outcome.ending == Ending::Exited(0) && !super::conventions::is_partial(&outcome);
        Ok(*jury.soundness.interactor_is_lax.get_or_init(|| is_lax))
    }

    /// A reference that reads or writes a file of its own choosing has not answered the input.
    pub(super) fn stray_file(&self, reference: &Prepared, test: &Test, first: &Outcome) -> Result<Option<Fault>> {
        let jury = self.jury;
        let opens = jury.soundness.reference_opens.get_or_init(|| {
            let member = jury.members.iter().find(|member| member.role == Role::Reference);
            member.map(|member| local_files::opened_by(jury, member.source, reference, test)).unwrap_or_default()
        });
        let Some(Opening { line, name, .. }) = opens.iter().find(|opening| !opening.writes) else { return Ok(None) };
        if jury.soundness.file_trials.load(Relaxed) >= FILE_TRIALS {
            return Ok(None);
        }
        let written = opens.iter().find(|opening| opening.writes).map(|opening| &opening.name);
        let mut call = self.call(test);
        call.files.push((name.clone(), test.input.clone()));
        let again = Panel::cold(jury).run(reference, &[call])?.remove(0);
        let writes_instead = written.is_some() && first.output.is_empty();
        if !writes_instead && again.ending == first.ending && *again.output == *first.output {
            jury.soundness.file_trials.fetch_add(1, Relaxed);
            return Ok(None);
        }
        let output = written.map(|name| format!(" --output-file {name}")).unwrap_or_default();
        let detail = format!(
            "the reference reads {name} ({}:{line}), not the input that it is given. If the problem uses files, pass \
             --input-file {name}{output}, or set input_file and output_file; if not, remove that line",
            reference.built.file_name(),
        );
        Ok(Some(Fault::new(detail, None)))
    }
}

/// As many numbers and words as the start of `answer` has, on the same lines, and all of them absurd.
fn distorted(answer: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for line in answer[..answer.len().min(MIB as usize)].lines() {
        for token in line.fields() {
            let is_number = token.last().is_some_and(u8::is_ascii_digit);
            text.extend_from_slice(if is_number { b"-987654321 " } else { b"nonsense " });
        }
        text.push(b'\n');
    }
    text.extend_from_slice(if text.trim_ascii().is_empty() { b"-987654321\n" } else { b"" });
    text
}
