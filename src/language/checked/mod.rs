//! Builds that report each line where an integer overflows, once, and carry on.

use super::definition::{HostKind, Language};

const STOPS_AT_FIRST_FAULT: &str = "-fno-sanitize-recover=all";
const CARRIES_ON: &str = "-fsanitize-recover=signed-integer-overflow,shift";

const JAVA_BUILD: (&str, &str) = ("tribunal/CheckedBuild.java", include_str!("tribunal/CheckedBuild.java"));
const JAVA_CHECKS: (&str, &str) = ("tribunal/Checked.java", include_str!("tribunal/Checked.java"));

impl Language {
    /// The language that makes such a build of this one's sources, when sanitizers are asked for too.
    pub fn checked(&self) -> Option<Self> {
        let mut checked = self.clone();
        (checked.warm, checked.self_test) = (Some(HostKind::None), None);
        if self.tool() == "javac" {
            let arguments = self.build[1..].iter().map(String::as_str);
            let for_jvm = arguments.clone().filter_map(|word| word.strip_prefix("-J"));
            let for_compiler = arguments.filter(|word| !word.starts_with("-J"));
            let words = ["java"].into_iter().chain(for_jvm).chain([JAVA_BUILD.0, JAVA_CHECKS.0]).chain(for_compiler);
            checked.build = words.map(Into::into).collect();
            checked.files.extend([JAVA_BUILD, JAVA_CHECKS].map(|(name, text)| (name.into(), text.into())));
        } else if self.sanitizer_flags.iter().any(|flag| flag == STOPS_AT_FIRST_FAULT) {
            checked.sanitizer_flags.push(CARRIES_ON.into());
        } else if self.sanitizer_flags.is_empty() {
            return None;
        }
        Some(checked)
    }
}
