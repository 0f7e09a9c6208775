//! The manual, completions and man pages agree with the binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use predicates::str::contains;
use regex_lite::Regex;
use walkdir::WalkDir;

use crate::probe;
use crate::support::{Desk, repository};

/// Follows each command's output, with its exit status.
const END: &str = "command ended with ";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let places = ["README.md", "CHANGELOG.md", "reference/README.md", "docs"];
    let paths =
        places.iter().flat_map(|place| WalkDir::new(root().join(place))).map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The first group of each match.
fn all(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// `…` stands for any text, and spacing does not count.
fn is_shown_by(output: &str, shown: &str) -> bool {
    let squeezed = |text: &str| regex_lite::escape(&text.split_whitespace().collect::<String>());
    let pattern = format!("^{}$", squeezed(shown).replace('…', ".*"));
    Regex::new(&pattern).unwrap().is_match(&output.split_whitespace().collect::<String>())
}

/// Runs a page's `console` blocks in one shell, beside a copy of the examples.
fn follow(page: &str) {
    let text = fs::read_to_string(root().join(page)).unwrap().replace("\\\n", "");
    let session = format!("\n{}", all(r"(?s)```console\n(.*?)```", &text).concat());
    let steps: Vec<_> = session.split("\n$ ").skip(1).map(|step| step.split_once('\n').unwrap_or((step, ""))).collect();
    assert!(!steps.is_empty(), "{page} has no command");

    let mut script = format!("exec 2>&1; cp -r {} .; tribunal() {{ \"$0\" \"$@\"; }}\n", repository("examples"));
    for (command, _) in &steps {
        script += &format!("{}\necho \"{END}$?\"\n", command.replace("cargo run --release --", "tribunal"));
    }
    let (desk, mut shell) = (Desk::new(), Command::new("sh"));
    shell.args(["-c", &script]);
    let printed = String::from_utf8(probe::under(shell, &desk.process("")).output().unwrap().stdout).unwrap();

    let mut rest = printed.as_str();
    for (command, shown) in steps {
        let (output, after) = rest.split_once(END).unwrap_or_else(|| panic!("{command}\n{rest}"));
        let (status, after) = after.split_once('\n').unwrap();
        assert!(["0", "1"].contains(&status) && is_shown_by(output, shown), "{command}\n{output}{END}{status}");
        rest = after;
    }
}

#[test]
fn the_readme_runs_as_it_shows() {
    follow("README.md");
}

#[test]
fn the_contestants_path_runs_as_it_shows() {
    follow("docs/contestant.md");
}

#[test]
fn the_teachers_path_runs_as_it_shows() {
    follow("docs/teacher.md");
}

#[test]
fn the_setters_path_runs_as_it_shows() {
    follow("docs/setter.md");
}

#[test]
fn only_an_ellipsis_leaves_output_out() {
    assert!(is_shown_by("a (1)\n  b\nc\n", "a (1) …\nc"));
    assert!(!is_shown_by("a\nb\nc\n", "a\nc") && !is_shown_by("a\nb\n", "a") && !is_shown_by("a\nb\n", "b…a"));
}

#[test]
fn every_command_in_the_manual_has_known_options() {
    let (desk, mut count) = (Desk::new(), 0);
    for (path, text) in pages() {
        for words in all(r"(?m)(?:^|`|[$|] )tribunal ([a-z][^`#>|\n]*)", &text) {
            // The words before `--help` are parsed first.
            let output = desk.command(&format!("{words} --help")).output().unwrap();
            assert!(output.status.success(), "{path:?}: {words}: {output:?}");
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &String| {
        heading.to_lowercase().replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    let mut broken = Vec::new();
    for (path, text) in pages() {
        for link in all(r"\]\(([^):\s]+)\)", &text) {
            let (file, section) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let headings = all(r"(?m)^#+ (.+)", &fs::read_to_string(&target).unwrap_or_default());
            if !target.exists() || !(section.is_empty() || headings.iter().any(|heading| anchor(heading) == section)) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish"] {
        desk.run(&format!("completions {shell}")).success().stdout(contains("exhaustive"));
    }
    desk.run("man").success().stdout(contains(".TH tribunal 1"));
    desk.run("man --out pages").success();
    assert!(desk.read("pages/tribunal-stress.1").contains(r"\-\-exhaustive"));
}
