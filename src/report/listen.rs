//! What `listen` has received.

use std::path::Path;

use super::terminal::{NOTICE, PLAIN, Page, STRONG};
use super::{print_remark, print_text};
use crate::model::units::counted;
use crate::model::{ListenEvent, ReceivedProblem};
use crate::util::shell::quote_path;

pub fn print_listen_event(event: ListenEvent) {
    let mut page = Page::for_terminal();
    match event {
        ListenEvent::Ready { port, is_usual_port, folder } => {
            let folder = std::path::absolute(&folder).unwrap_or(folder);
            page.line(&[(PLAIN, &format!("Listening on 127.0.0.1:{port}; problems go to {}", folder.display()))]);
            if !is_usual_port {
                page.line(&[(PLAIN, "Add this port to the custom ports in Competitive Companion's options.")]);
            }
            page.line(&[(PLAIN, "Click the extension's plus on a problem or a contest. Ctrl-C ends this.")]);
        }
        ListenEvent::Received(problem) => show(&problem, &mut page),
        ListenEvent::Refused(cause) => return print_remark(&format!("a request was not taken: {cause}")),
    }
    // Problems are still written when nobody reads this.
    let _ = print_text(page.text());
}

fn show(problem: &ReceivedProblem, page: &mut Page) {
    let folder = shown(&problem.folder);
    let content = if problem.was_there { "already there".into() } else { counted(problem.samples as u64, "sample") };
    page.line(&[]);
    page.line(&[(STRONG, &problem.title), (PLAIN, &format!(" → {folder} ({content})"))]);
    let mut note = |text: &str| page.paragraph((NOTICE, "  note: "), text);
    for path in &problem.kept {
        note(&format!("{} differs from what was sent, and stays as it is", shown(path)));
    }
    if !problem.left_out.is_empty() {
        note(&format!("no usable {} was sent; set it in problem.toml", problem.left_out.join(" or ")));
    }
    if problem.is_interactive {
        note("this problem is interactive, so its samples are no cases. Run your solution and type the judge's side");
    }
    let command = if problem.is_interactive || problem.samples == 0 { "run" } else { "validate" };
    let folder = quote_path(&folder);
    page.line(&[(PLAIN, &format!("  Write main.cpp there, then: cd {folder} && tribunal {command} main.cpp --watch"))]);
}

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}
