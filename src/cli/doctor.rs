use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Status;
use super::machine_args::MachineArgs;
use crate::judge::limit_or_exit_verdict;
use crate::language::{Language, Workspace};
use crate::model::results::JSON_VERSION;
use crate::model::{Limits, MIB};
use crate::report::{self, DoctorReport, Health, ToolchainReport};
use crate::run::{Call, ColdRunner, Confinement, interrupt};
use crate::util::parallel;

/// A common judge's, before the language's allowance.
const LIMITS: Limits = Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: MIB };

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineArgs,
}

impl DoctorArgs {
    pub fn run(self) -> Result<Status> {
        let (confinement, refusal) = match self.machine.confinement() {
            Ok(confinement) => (confinement, None),
            Err(refusal) => (None, Some(refusal.to_string())),
        };
        let toolchains = self.machine.with_workspace_under(confinement, |workspace| {
            let mut tools = HashSet::new();
            let testable = workspace.builder.table.languages().filter(|language| language.self_test.is_some());
            let languages: Vec<_> = testable.filter(|language| tools.insert(language.tool())).collect();
            parallel::map(&languages, self.machine.jobs(), |language| {
                let report = examine(workspace, language, refusal.is_none());
                interrupt::check()?;
                Ok(report)
            })
        })?;
        let report = DoctorReport {
            version: JSON_VERSION,
            confined: confinement.is_some(),
            refusal,
            toolchains,
            protections: Confinement::protections(),
        };
        report::print(&report, self.json)?;
        Ok(if report.fault().is_some() { Status::Fault } else { Status::Passed })
    }
}

fn examine(workspace: &Workspace, language: &Arc<Language>, may_run: bool) -> ToolchainReport {
    let found = workspace.builder.toolchains(language);
    let first = found.as_ref().ok().and_then(|toolchains| toolchains.first()).cloned();
    let (status, error) = match found {
        Err(error) if which::which(language.tool()).is_err() => (Health::Missing, Some(error)),
        Err(error) => (Health::Broken, Some(error)),
        Ok(_) if !may_run => (Health::Untested, None),
        Ok(_) => {
            self_test(workspace, language).map_or_else(|error| (Health::Broken, Some(error)), |()| (Health::Ok, None))
        }
    };
    ToolchainReport {
        language: language.id.clone(),
        status,
        path: first.as_ref().map(|toolchain| toolchain.executable.display().to_string()),
        version: first.map(|toolchain| toolchain.version),
        message: error.map(|error| format!("{error:#}")),
    }
}

fn self_test(workspace: &Workspace, language: &Arc<Language>) -> Result<()> {
    let built = workspace.builder.build_self_test(language, false)?;
    let program = built.program(language.with_runtime(language.allowance.added_to(LIMITS)));
    let outcome = ColdRunner { machine: &workspace.machine, program: &program }.run_one(&Call::default())?;
    if let Some(ruling) = limit_or_exit_verdict(&outcome, &program.limits) {
        let said = built.restore_names(&outcome.stderr);
        bail!("a trivial program got {}: {}\n{}", ruling.verdict, ruling.detail, said.trim());
    }
    ensure!(outcome.output.trim_ascii() == b"ok", "a trivial program printed something other than `ok`");
    Ok(())
}
