//! Finds where a compiler or interpreter really lives. A version manager's shim is asked once.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key, stamp};

/// Only these parts of a toolchain's home are opened up: the home may be `/usr` or `~/.local`.
const USUAL_PARTS: [&str; 6] = ["bin", "lib", "lib64", "libexec", "include", "ssl/openssl.cnf"];
/// Marks a conda environment, whose toolchains share its libraries.
const CONDA_RECORDS: &str = "conda-meta";
/// Where version managers keep their global choice, from a shim's folder or from the user's home.
const CHOICE_FILES: [&str; 5] =
    ["../version", "../settings.toml", ".rustup/settings.toml", ".tool-versions", ".config/mise/config.toml"];

/// What the language table says of a command's first word.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tool {
    /// Its Debian package.
    install: Option<String>,
    version: Option<Vec<String>>,
    /// How to ask it where it really lives, past any version manager's shim.
    home: Option<HomeQuestion>,
    /// What it reads in its home, besides the usual folders.
    reads: Vec<String>,
    /// Arguments that make it print what else it needs: on each line a path to read, or `NAME=VALUE`.
    needs: Option<Vec<String>>,
    optional: Option<OptionalFlags>,
}

/// Flags that only some versions of a compiler know.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct OptionalFlags {
    flags: Vec<String>,
    /// A flag is used if the compiler takes it after these arguments, and says nothing about it.
    test: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct HomeQuestion {
    args: Vec<String>,
    pattern: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    pub executable: PathBuf,
    pub version: String,
    pub(super) readable: Vec<PathBuf>,
    pub(super) env: Vec<(String, String)>,
    /// The optional flags that it knows.
    pub(super) flags: Vec<String>,
    /// Changes when the toolchain is replaced.
    pub(super) stamp: String,
}

impl Toolchain {
    /// Prefers the one in the folder `beside`, so that `java` matches the `javac` in use.
    pub(super) fn find(name: &str, tool: &Tool, beside: Option<&Path>, cache: &Cache) -> Result<Self> {
        let sibling = beside.map(|folder| folder.join(name)).filter(|sibling| sibling.is_file());
        let advice = tool.install.as_ref().map(|package| format!(" (on Debian or Ubuntu: apt install {package})"));
        let missing = || format!("{name} is not installed or not on PATH{}", advice.unwrap_or_default());
        let found = sibling.or_else(|| which::which(name).ok()).with_context(missing)?;
        let key = choice_key(&found, tool)?;
        let known = cache.recall(&key).and_then(|text| serde_json::from_str::<Self>(&text).ok());
        if let Some(known) = known.filter(|known| known.stamp == stamp(&known.executable)) {
            return Ok(known);
        }
        let probed = Self::probe(&found, tool)?;
        cache.remember(&key, &serde_json::to_string(&probed)?)?;
        Ok(probed)
    }

    fn probe(found: &Path, tool: &Tool) -> Result<Self> {
        let mut homes = Vec::new();
        let mut executable = found.to_owned();
        if let Some(question) = &tool.home {
            let answer = ask(found, &question.args)?;
            let pattern = Regex::new(question.pattern.as_deref().unwrap_or("(?m)^(/.*)"))?;
            if let Some(home) = pattern.captures(&answer).and_then(|found| found.get(1)) {
                let real = Path::new(home.as_str()).join("bin").join(found.file_name().unwrap_or_default());
                executable = if real.is_file() { real } else { executable };
                homes.push(PathBuf::from(home.as_str()));
            }
        }
        let canonical = executable.canonicalize()?;
        homes.extend(canonical.ancestors().nth(2).map(Path::to_owned));
        homes.extend(canonical.ancestors().find(|above| above.join(CONDA_RECORDS).is_dir()).map(Path::to_owned));
        let parts = || USUAL_PARTS.into_iter().chain(tool.reads.iter().map(String::as_str));
        let mut readable: Vec<_> = homes.iter().flat_map(|home| parts().map(|part| home.join(part))).collect();
        readable.push(canonical);
        readable.retain(|path| path.exists());
        let mut env = Vec::new();
        // Without an answer it may still work. A folder that it names may come to exist later.
        let needs = tool.needs.as_ref().and_then(|args| ask(&executable, args).ok()).unwrap_or_default();
        for line in needs.lines() {
            if line.starts_with('/') && Path::new(line).parent().is_some() {
                readable.push(line.into());
            } else if let Some((name, value)) = line.split_once('=').filter(|(name, _)| !name.contains(' ')) {
                env.push((name.to_owned(), value.to_owned()));
            }
        }
        readable.sort();
        readable.dedup();
        let said = ask(&executable, tool.version.as_deref().unwrap_or(&["--version".into()])).unwrap_or_default();
        let is_version = |line: &&str| {
            line.contains(|digit: char| digit.is_ascii_digit())
                && !line.contains("warning")
                && !line.starts_with("Picked up")
        };
        let version =
            said.lines().find(is_version).unwrap_or("unknown version").trim_start_matches("info: ").to_owned();
        let flags = known_flags(&executable, tool);
        crate::run::interrupt::check()?;
        Ok(Self { stamp: stamp(&executable), executable, version, readable, env, flags })
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.executable.file_name().is_some_and(|own| own == name)
    }

    pub(super) fn folder(&self) -> &Path {
        crate::util::files::folder_of(&self.executable)
    }
}

fn known_flags(executable: &Path, tool: &Tool) -> Vec<String> {
    let Some(optional) = &tool.optional else { return Vec::new() };
    let is_known = |flag: &&String| {
        let args = [&optional.test, std::slice::from_ref(*flag)].concat();
        ask(executable, &args).is_ok_and(|said| !said.contains(flag.as_str()))
    };
    optional.flags.iter().filter(is_known).cloned().collect()
}

/// A search path with these toolchains first and no shims.
pub(super) fn search_path(toolchains: &[Toolchain]) -> OsString {
    let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new);
    let own = toolchains.iter().map(Toolchain::folder).filter(|folder| !system.contains(folder));
    own.chain(system).map(Path::as_os_str).collect::<Vec<_>>().join(":".as_ref())
}

/// Covers whatever can make the same command mean another toolchain.
fn choice_key(found: &Path, tool: &Tool) -> Result<Key> {
    const ENDINGS: [&str; 6] = ["_VERSION", "_TOOLCHAIN", "HOME", "ROOT", "USERBASE", "USERSITE"];
    let chooses = |name: &[u8]| ENDINGS.iter().any(|end| name.ends_with(end.as_bytes()));
    let mut variables: Vec<_> =
        std::env::vars_os().filter(|(name, _)| name == "PATH" || chooses(name.as_bytes())).collect();
    variables.sort();
    let bases = [Some(crate::util::files::folder_of(found).to_owned()), std::env::home_dir()];
    let choices = bases.into_iter().flatten().flat_map(|base| CHOICE_FILES.map(|file| stamp(&base.join(file))));
    Ok(Key::new("toolchain")
        .with(found.as_os_str().as_bytes())
        .with(stamp(found))
        .with(serde_json::to_vec(tool)?)
        .with_all(variables.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_bytes()]))
        .with_all(choices))
}

/// Runs unconfined, so it runs in `/`: a file among the submissions must not pick the toolchain.
fn ask(executable: &Path, args: &[String]) -> Result<String> {
    let failed = || format!("{} does not work", executable.display());
    let output =
        Command::new(executable).args(args).current_dir("/").stdin(Stdio::null()).output().with_context(failed)?;
    crate::run::interrupt::check()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{}: {}", failed(), said.lines().next().unwrap_or("it printed nothing"));
    Ok(said)
}
