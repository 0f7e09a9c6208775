//! A problem as the extension sends it, and as a `problem.toml`.

use serde::Deserialize;

use crate::model::units::{parse_memory, parse_time};
use crate::problem::own;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SentProblem {
    pub name: String,
    /// `Judge - Contest`, or the judge alone.
    #[serde(default)]
    pub group: String,
    #[serde(default)]
    pub url: String,
    interactive: Option<bool>,
    /// Milliseconds. Null where the extension could not read the page.
    time_limit: Option<f64>,
    /// Megabytes.
    memory_limit: Option<f64>,
    pub tests: Vec<SentSample>,
    input: Option<SentStream>,
    output: Option<SentStream>,
}

#[derive(Deserialize)]
pub struct SentSample {
    pub input: String,
    pub output: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum SentStream {
    File {
        file_name: String,
    },
    /// Also `regex`, for a judge whose input is downloaded under a name that varies.
    #[serde(other)]
    Standard,
}

pub struct ProblemSettings {
    pub text: String,
    /// The keys for which no usable value was sent.
    pub left_out: Vec<&'static str>,
}

impl SentProblem {
    pub fn is_interactive(&self) -> bool {
        self.interactive == Some(true)
    }

    pub fn settings(&self) -> ProblemSettings {
        let mut settings = ProblemSettings { text: String::new(), left_out: Vec::new() };
        let mut set = |key, value: Option<String>| match value {
            Some(value) => settings.text += &format!("{key} = {}\n", toml::Value::from(value)),
            None => settings.left_out.push(key),
        };
        set("title", Some(self.name.trim().into()));
        if !self.url.is_empty() {
            set("url", Some(self.url.clone()));
        }
        let time = self.time_limit.map(|millis| format!("{}s", millis / 1000.0));
        set("time_limit", time.filter(|time| parse_time(time).is_ok()));
        let memory = self.memory_limit.map(|megabytes| format!("{megabytes}MiB"));
        set("memory_limit", memory.filter(|memory| parse_memory(memory).is_ok()));
        for (key, stream) in [("input_file", &self.input), ("output_file", &self.output)] {
            if let Some(SentStream::File { file_name }) = stream
                && !self.is_interactive()
            {
                set(key, own::parse_file_name(file_name).ok());
            }
        }
        if self.is_interactive() {
            settings.text += "\n# This problem is interactive. To judge it, write an interactor and cases for it.\n\
                              # interactor = \"interactor.py\"\n";
        }
        settings
    }

    /// Whether these settings were written for it, and perhaps edited since.
    pub fn is_described_by(&self, settings: &str) -> bool {
        let Ok(table) = settings.parse::<toml::Table>() else { return false };
        let text_of = |key| table.get(key).and_then(toml::Value::as_str).unwrap_or_default();
        if self.url.is_empty() { text_of("title") == self.name.trim() } else { text_of("url") == self.url }
    }
}
