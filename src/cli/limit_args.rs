//! Options that change a problem's limits.

use std::time::Duration;

use crate::language::OnlineJudge;
use crate::model::units::{parse_memory, parse_size, parse_time};
use crate::problem::Problem;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// CPU time per run, such as 2s or 500ms
    #[arg(short, long, value_name = "TIME", value_parser = parse_time, allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
    /// Peak resident memory, such as 256MiB
    #[arg(short, long, value_name = "SIZE", value_parser = parse_memory, allow_hyphen_values = true)]
    memory_limit: Option<u64>,
    /// Output per run [default: 256MiB; 8MiB for princesses]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    output_limit: Option<u64>,
    /// Whose flags, allowances and comparison apply [default: by the problem's URL, else boj]
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    judge: Option<OnlineJudge>,
    /// Give slower languages no extra time or memory
    #[arg(long)]
    no_allowance: bool,
    /// CPU time per run of the reference
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    reference_time_limit: Option<Duration>,
}

impl LimitArgs {
    pub fn apply(&self, problem: &mut Problem) {
        if let Some(judge) = self.judge {
            problem.set_judge(judge);
        }
        let limits = &mut problem.limits;
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory = self.memory_limit.unwrap_or(limits.memory);
        limits.output = self.output_limit.unwrap_or(limits.output);
        problem.expectations.timing.take_if(|_| self.time_limit.is_some());
        problem.rules.allowance &= !self.no_allowance;
        problem.rules.reference_time = self.reference_time_limit.or(problem.rules.reference_time);
    }
}
