use std::process::ExitCode;

use clap::Parser;
use tribunal::cli::{Cli, Status};
use tribunal::{SUPERVISOR_NAME, interrupt, print_error, serve_as_supervisor};

fn main() -> ExitCode {
    let status = if std::env::args_os().next().is_some_and(|name| name == SUPERVISOR_NAME) {
        serve_as_supervisor().map_or(Status::Fault, |()| Status::Passed)
    } else {
        Cli::parse().run().unwrap_or_else(|error| {
            if interrupt::raised() {
                return Status::Interrupted;
            }
            print_error(&error);
            Status::Fault
        })
    };
    ExitCode::from(status as u8)
}
