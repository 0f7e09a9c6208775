//! Sets up the warm hosts that suit a built program.

use std::ffi::OsString;

use anyhow::Result;

use super::cache::{Entry, Key};
use super::definition::HostKind;
use super::products::Products;
use super::source_files::SourceFiles;
use super::{Builder, Built, Source};
use crate::model::Limits;
use crate::run::{Command, Host, JAVA_HOST_SOURCES, NATIVE_HOST, NODE_HOST, PYTHON_HOST};
use crate::util::files::has_ending;
use crate::util::regex;

const JAVA_HOST_CLASS: &str = "TribunalHost";
/// Without it, compiled code throws exceptions that lack the message and the trace that a cold run has.
const JAVA_HOST_FLAG: &str = "-XX:-OmitStackTraceInFastThrow";
/// A new JVM interprets code that a warm one has compiled.
const JVM_COLD_SLOWDOWN: u32 = 20;
const COLD_SLOWDOWN: u32 = 2;
/// Compiled frames can be this many times smaller than interpreted ones. With that much less
/// stack, a recursion that would overflow cold overflows warm too, and is then run cold.
const JVM_STACK_SHARE: u64 = 16;
const JVM_USUAL_STACK: u64 = 1 << 20;
/// A JVM refuses to start with much less.
const JVM_LEAST_STACK: u64 = 256 << 10;

/// A program's hosts, the fastest first. Their files stay in the cache for as long as this is held.
#[derive(Debug, Default)]
pub struct Hosts {
    pub each: Vec<Host>,
    files: Vec<Entry>,
}

impl Builder {
    /// There are none for a program that always runs cold.
    pub fn hosts(&self, built: &Built, limits: Limits) -> Result<Hosts> {
        let mut hosts = Hosts::default();
        let mut command = built.command(limits);
        let words = command.argv.len();
        // A host or its script takes the place of the last words of the command.
        match built.language.warm {
            Some(HostKind::Native) if words == 1 => {
                // Nobody reads a sanitizer's report of a warm run, and naming its lines is slow.
                let options = command.env.iter_mut().filter(|(name, _)| name.ends_with("SAN_OPTIONS"));
                options.for_each(|(_, value)| value.push(":symbolize=0"));
                self.add_native(&mut hosts, "program", command)?;
            }
            Some(HostKind::Go) if words == 1 && !starts_threads(built) => {
                // With more, the collector's threads wait for each other in loops that would never end a turn.
                command.env.push(("GOMAXPROCS".into(), "1".into()));
                self.add_native(&mut hosts, "runtime", command)?
            }
            Some(HostKind::Node) if words >= 2 && !starts_threads(built) => {
                let script = self.unpack(&mut hosts, &mut command, "host.cjs", NODE_HOST)?;
                command.argv.insert(words - 1, script);
                self.add_native(&mut hosts, "interpreter", command)?;
            }
            Some(HostKind::Python) if words >= 2 => {
                let script = self.unpack(&mut hosts, &mut command, "host.py", PYTHON_HOST)?;
                command.argv.insert(words - 1, script);
                if !starts_threads(built) {
                    self.add_native(&mut hosts, "interpreter", command.clone())?;
                }
                let target = command.argv.split_off(words);
                hosts.each.push(Host {
                    command,
                    target,
                    cold_slowdown: COLD_SLOWDOWN,
                    renews: true,
                    converses: false,
                    empties_folder: true,
                });
            }
            Some(HostKind::Jvm) if words >= 4 && command.argv[words - 3] == "-cp" => {
                self.add_jvm(&mut hosts, command, limits)?;
            }
            _ => {}
        }
        Ok(hosts)
    }

    /// Where there is one for this processor. `kind` tells it what `command` is.
    fn add_native(&self, hosts: &mut Hosts, kind: &str, mut command: Command) -> Result<()> {
        if !NATIVE_HOST.is_empty() {
            let host = self.unpack(hosts, &mut command, "native-host", NATIVE_HOST)?;
            let target = [kind.into()].into_iter().chain(std::mem::replace(&mut command.argv, vec![host])).collect();
            hosts.each.push(Host {
                command,
                target,
                cold_slowdown: COLD_SLOWDOWN,
                renews: true,
                converses: true,
                empties_folder: false,
            });
        }
        Ok(())
    }

    /// `command` ends in `-cp`, the class path and the main class.
    fn add_jvm(&self, hosts: &mut Hosts, mut command: Command, limits: Limits) -> Result<()> {
        let Some(files) = self.java_host()? else { return Ok(()) };
        let target = command.argv.split_off(command.argv.len() - 2);
        command.argv.pop();
        command.argv.extend(java_stack_flags(&command.argv, limits));
        command.argv.extend([JAVA_HOST_FLAG.into(), "-cp".into(), files.path.clone().into(), JAVA_HOST_CLASS.into()]);
        command.readable.push(files.path.clone());
        hosts.files.push(files);
        // A new JVM would lose the JIT's code.
        hosts.each.push(Host {
            command,
            target,
            cold_slowdown: JVM_COLD_SLOWDOWN,
            renews: false,
            converses: false,
            empties_folder: true,
        });
        Ok(())
    }

    /// Gives the file's path, and lets `command` read it.
    fn unpack(&self, hosts: &mut Hosts, command: &mut Command, name: &str, content: &[u8]) -> Result<OsString> {
        let key = Key::new("host").with(name).with(content);
        let entry = self.cache.get_or_make(&key, || anyhow::Ok(Products::of_file(name, content.into())))?;
        let path = entry.path.join(name);
        command.readable.push(entry.path.clone());
        hosts.files.push(entry);
        Ok(path.into())
    }

    /// `None` where there is a runtime but no compiler that can build the host.
    fn java_host(&self) -> Result<Option<Entry>> {
        let java = JAVA_HOST_SOURCES.files().filter(|file| has_ending(file.path(), &["java"]));
        let files = java.map(|file| (file.path().display().to_string(), file.contents().to_vec())).collect();
        let main = format!("{JAVA_HOST_CLASS}.java");
        let sources = SourceFiles::of_files(self.table.by_id("java")?, files, Some(&main), main.as_ref())?;
        let built = self.build_sources(sources, &Source::default());
        crate::run::interrupt::check()?;
        Ok(built.ok().map(|built| built.folder))
    }
}

/// The native host gives a runtime's threads turns, which would hide a race between the program's own.
fn starts_threads(built: &Built) -> bool {
    let sign = match built.language.warm {
        Some(HostKind::Go) => regex!(r"\bgo\s+[\w.]+\s*[(\[]"),
        _ => regex!(r"threading|_thread|concurrent"),
    };
    built.sources(|path| built.language.takes(path)).any(|text| sign.is_match(&String::from_utf8_lossy(&text)))
}

fn java_stack_flags(cold: &[OsString], limits: Limits) -> [OsString; 3] {
    let asked = cold.iter().rev().find_map(|word| java_size(word.to_str()?.strip_prefix("-Xss")?));
    // The host does not measure the stack, so this also keeps it within half the memory limit.
    let largest = (limits.memory / 2 / JVM_STACK_SHARE).max(JVM_LEAST_STACK);
    let usual = (asked.unwrap_or(JVM_USUAL_STACK) / JVM_STACK_SHARE).clamp(JVM_LEAST_STACK, largest);
    [
        format!("-Xss{}k", usual >> 10).into(),
        format!("-Dtribunal.stackShare={JVM_STACK_SHARE}").into(),
        format!("-Dtribunal.largestStack={largest}").into(),
    ]
}

/// Such as `512m`.
fn java_size(text: &str) -> Option<u64> {
    let binary_unit = if text.ends_with(char::is_alphabetic) { "iB" } else { "" };
    format!("{text}{binary_unit}").parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64())
}
