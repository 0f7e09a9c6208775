use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Status;
use super::machine_args::MachineArgs;
use crate::judge::misconduct;
use crate::language::{Builder, Language};
use crate::parallel;
use crate::report::{self, DoctorReport, Health, JSON_VERSION, ToolchainReport};
use crate::run::{Call, ColdRunner, Confinement, Limits, MIB, interrupt};

/// A common judge's, before the language's allowance.
const LIMITS: Limits = Limits { time: Duration::from_secs(2), memory: 256 * MIB, output: MIB };

#[derive(clap::Args)]
pub struct Args {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let (confinement, refusal) = match self.machine.confinement() {
            Ok(confinement) => (confinement, None),
            Err(refusal) => (None, Some(refusal.to_string())),
        };
        let builder = self.machine.builder(confinement)?;
        let mut tools = HashSet::new();
        let testable = builder.table.languages().filter(|language| language.self_test.is_some());
        let languages: Vec<_> = testable.filter(|language| tools.insert(language.tool())).collect();
        let toolchains = parallel::map(&languages, self.machine.jobs(), |language| {
            let report = examine(&builder, language, refusal.is_none());
            interrupt::check()?;
            Ok(report)
        })?;
        builder.trim_cache();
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

fn examine(builder: &Builder, language: &Arc<Language>, may_run: bool) -> ToolchainReport {
    let found = builder.toolchains(language);
    let first = found.as_ref().ok().and_then(|toolchains| toolchains.first()).cloned();
    let (status, error) = match found {
        Err(error) if which::which(language.tool()).is_err() => (Health::Missing, Some(error)),
        Err(error) => (Health::Broken, Some(error)),
        Ok(_) if !may_run => (Health::Untested, None),
        Ok(_) => {
            self_test(builder, language).map_or_else(|error| (Health::Broken, Some(error)), |()| (Health::Ok, None))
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

fn self_test(builder: &Builder, language: &Arc<Language>) -> Result<()> {
    let built = builder.build_self_test(language, false)?;
    let program = built.program(language.with_runtime(language.allowance.added_to(LIMITS)));
    let outcome = ColdRunner { machine: &builder.machine, program: &program }.run_one(&Call::default())?;
    if let Some(ruling) = misconduct(&outcome, &program.limits) {
        let said = built.restore_names(&outcome.stderr);
        bail!("a trivial program got {}: {}\n{}", ruling.verdict, ruling.detail, said.trim());
    }
    ensure!(outcome.output.trim_ascii() == b"ok", "a trivial program printed something other than `ok`");
    Ok(())
}
