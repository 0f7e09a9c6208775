//! `problem.yaml`, the statement, and the files that are laid over submissions.

use anyhow::Result;

use super::cases::ReadyCase;
use super::{PackageWriter, yaml};
use crate::model::MIB;
use crate::model::results::package::Addition;
use crate::problem::{Mode, Problem};

/// What a judge usually gives an output validator.
const USUAL_VALIDATION_SECONDS: u64 = 60;

impl PackageWriter<'_> {
    pub(super) fn write_metadata(&mut self, cases: &[ReadyCase]) -> Result<()> {
        let problem = self.problem;
        let (documents, mut keys) = (&self.documents, self.documents.keys.clone());
        if !documents.files.keys().any(|name| name.starts_with("statement/problem.")) {
            // The format's tools do not open a package without one.
            self.draft
                .write("statement/problem.en.tex", "\\problemname{}\n\nThe statement is still to be written.\n")?;
            self.result.to_add.push(Addition::Statement);
        }
        if documents.keys.get("license").is_none_or(|license| license == "unknown") {
            self.result.to_add.push(Addition::License);
        }
        for (name, content) in &documents.files {
            self.draft.write_program(name, content)?;
        }
        for (language, included) in &problem.rules.included.0 {
            included
                .iter()
                .try_for_each(|(name, content)| self.draft.write(&format!("include/{language}/{name}"), content))?;
        }

        let title = problem.title.as_ref().unwrap_or(&problem.name);
        let name = keys.remove("name").unwrap_or_else(|| title.as_str().into());
        let uuid = keys.remove("uuid").unwrap_or_else(|| uuid_of(problem, cases).into());
        let mut text = format!("problem_format_version: 2025-09\ntype: [{}]\n", kinds(problem).join(", "));
        for (key, value) in [("name".into(), name), ("uuid".into(), uuid)].into_iter().chain(keys) {
            text += &format!("{key}: {}\n", yaml(&value));
        }
        self.draft.write("problem.yaml", text + "limits:\n" + &limits(problem))
    }
}

fn kinds(problem: &Problem) -> Vec<&str> {
    let mut kinds = vec![if problem.scoring.is_some() { "scoring" } else { "pass-fail" }];
    if problem.mode.interactor().is_some() {
        kinds.push("interactive");
    }
    if matches!(problem.mode, Mode::MultiPass { .. }) {
        kinds.push("multi-pass");
    }
    kinds
}

fn limits(problem: &Problem) -> String {
    let (limits, timing) = (problem.limits, problem.expectations.timing.as_ref());
    let mut lines = Vec::new();
    match timing.filter(|timing| timing.is_derived) {
        Some(timing) => lines.push(format!("time_resolution: {:?}", timing.resolution.as_secs_f64())),
        None => {
            lines.push(format!("time_limit: {:?}", limits.time.as_secs_f64()));
            // The limit must be a multiple of the resolution.
            if limits.time.subsec_nanos() != 0 {
                lines.push(format!("time_resolution: {:?}", limits.time.as_secs_f64()));
            }
        }
    }
    // A margin that the source does not insist on must not become a fault.
    let lower = timing.filter(|timing| timing.is_derived || timing.is_strict).map_or(1.0, |timing| timing.lower_margin);
    let upper = timing.filter(|timing| timing.is_strict).map_or(1.0, |timing| timing.upper_margin);
    lines.push(format!("time_multipliers:\n    ac_to_time_limit: {lower:?}\n    time_limit_to_tle: {upper:?}"));
    lines.push(format!("memory: {}", limits.memory.div_ceil(MIB)));
    lines.push(format!("output: {}", limits.output.div_ceil(MIB)));
    let validation_seconds = problem.rules.helper_limits.time.as_secs();
    if validation_seconds > USUAL_VALIDATION_SECONDS {
        lines.push(format!("validation_time: {validation_seconds}"));
    }
    if let Mode::MultiPass { most_passes, .. } = problem.mode {
        lines.push(format!("validation_passes: {most_passes}"));
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

/// The same for each export of a problem, so that a judge takes a later one as an update.
fn uuid_of(problem: &Problem, cases: &[ReadyCase]) -> String {
    let hex = blake3::hash(yaml(&(&problem.name, &problem.title, cases[0].digest.as_bytes())).as_bytes()).to_hex();
    format!("{}-{}-8{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
