//! Sets up the warm host that suits a built program.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::cache::{Entry, Key};
use super::products::Products;
use super::source::Sources;
use super::table::HostKind;
use super::{Builder, Built, Source};
use crate::model::Limits;
use crate::run::{Host, JAVA_HOST_FLAGS, JAVA_HOST_SOURCES, NATIVE_HOST, PYTHON_HOST};
use crate::util::files::has_ending;

const JAVA_HOST_CLASS: &str = "TribunalHost";
/// A new JVM interprets code that a warm one has compiled.
const JVM_COLD_SLOWDOWN: u32 = 20;
const COLD_SLOWDOWN: u32 = 2;
/// Compiled frames can be this many times smaller than interpreted ones. With that much less
/// stack, a recursion that would overflow cold overflows warm too, and is then run cold.
const JVM_STACK_SHARE: u64 = 16;
const JVM_USUAL_STACK: u64 = 1 << 20;
/// A JVM refuses to start with much less.
const JVM_LEAST_STACK: u64 = 256 << 10;

/// A host, whose files stay in the cache for as long as this is held.
#[derive(Debug)]
pub struct HeldHost {
    pub host: Host,
    _files: Entry,
}

impl Builder {
    /// `None` for a program that always runs cold.
    pub fn host(&self, built: &Built, limits: Limits) -> Result<Option<HeldHost>> {
        let run = built.command(&built.language.run, limits);
        let mut command = run.clone();
        // The host takes the place of the last words of the command, which become its target.
        let (files, target, cold_slowdown) = match built.language.warm.filter(|_| !built.sanitized) {
            Some(HostKind::Native) if !NATIVE_HOST.is_empty() && run.argv.len() == 1 => {
                let (files, host) = self.unpack("native-host", NATIVE_HOST)?;
                (files, std::mem::replace(&mut command.argv, vec![host.into()]), COLD_SLOWDOWN)
            }
            Some(HostKind::Python) if run.argv.len() >= 2 => {
                let (files, host) = self.unpack("host.py", PYTHON_HOST)?;
                let target = command.argv.split_off(run.argv.len() - 1);
                command.argv.push(host.into());
                (files, target, COLD_SLOWDOWN)
            }
            Some(HostKind::Jvm) if run.argv.len() >= 4 && run.argv[run.argv.len() - 3] == "-cp" => {
                let Some(files) = self.java_host()? else { return Ok(None) };
                let target = command.argv.split_off(run.argv.len() - 2);
                command.argv.pop();
                command.argv.extend(JAVA_HOST_FLAGS.lines().map(Into::into));
                command.argv.extend(java_stack_flags(&run.argv, limits));
                command.argv.extend(["-cp".into(), files.path.clone().into(), JAVA_HOST_CLASS.into()]);
                (files, target, JVM_COLD_SLOWDOWN)
            }
            _ => return Ok(None),
        };
        command.readable.push(files.path.clone());
        // A new JVM would lose the JIT's code.
        let renews = !matches!(built.language.warm, Some(HostKind::Jvm));
        Ok(Some(HeldHost { host: Host { command, target, cold_slowdown, renews }, _files: files }))
    }

    fn unpack(&self, name: &str, content: &[u8]) -> Result<(Entry, PathBuf)> {
        let key = Key::new("host").with(name).with(content);
        let entry = self.cache.get_or_make(&key, || anyhow::Ok(Products::of_file(name, content.into())))?;
        let path = entry.path.join(name);
        Ok((entry, path))
    }

    /// `None` where there is a runtime but no compiler that can build the host.
    fn java_host(&self) -> Result<Option<Entry>> {
        let java = JAVA_HOST_SOURCES.files().filter(|file| has_ending(file.path(), &["java"]));
        let files = java.map(|file| (file.path().display().to_string(), file.contents().to_vec())).collect();
        let main = format!("{JAVA_HOST_CLASS}.java");
        let sources = Sources::of_files(self.table.by_id("java")?, files, Some(&main), main.as_ref())?;
        let built = self.build_sources(sources, &Source::default());
        crate::run::interrupt::check()?;
        Ok(built.ok().map(|built| built.folder))
    }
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
