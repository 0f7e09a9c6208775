//! Words of a command that the user is to paste into a shell.

pub fn quote(word: &str) -> String {
    // Only a NUL could make it fail.
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

/// Quoted, and so that no command takes it for an option.
pub fn quote_path(path: &str) -> String {
    if path.starts_with('-') { quote(&format!("./{path}")) } else { quote(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_and_is_no_option() {
        assert_eq!(["a/b", "-x", "-my task"].map(quote_path), ["a/b", "./-x", "'./-my task'"]);
    }
}
