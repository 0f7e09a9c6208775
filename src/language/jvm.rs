//! What a JVM program's file must be called, and which class starts it.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use cafebabe::{MethodAccessFlags, ParseOptions};
use zip::ZipArchive;

use super::products::Products;
use super::source_files::SourceFiles;
use super::{BuildError, CompileError};
use crate::util::files::{self, LARGEST_SOURCE};
use crate::util::regex;

/// The name of the public top-level type, which javac wants the file to have. A compact
/// source, whose `main` is in no class, has none: its types are nested in a class named after the file.
pub(super) fn public_class(source: &str) -> Option<String> {
    let token =
        regex!(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{};]|[\w$\x{80}-\x{10ffff}]+"#);
    let (mut depth, mut is_public, mut name) = (0, false, None);
    let mut tokens = token.find_iter(source).map(|token| token.as_str()).filter(|token| !token.starts_with('/'));
    while let Some(token) = tokens.next() {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            "void" if depth == 0 => return None,
            "public" if depth == 0 => is_public = true,
            "class" | "interface" | "enum" | "record" if depth == 0 && is_public => name = name.or(tokens.next()),
            _ => {}
        }
    }
    name.filter(|name| !name.contains(['"', '\'', '/']) && name.len() < 200).map(Into::into)
}

/// `None` if no class has a `main` method.
pub(super) fn entry_among_classes(products: &Products, sources: &SourceFiles) -> Option<String> {
    let classes = products.files.iter().filter(|(name, _)| name.extension().is_some_and(|ending| ending == "class"));
    let stem = Path::new(&sources.main).file_stem()?.to_str()?;
    let names = if sources.main_is_certain { [stem, "Main"] } else { ["Main", stem] };
    likeliest(classes.filter_map(|(_, class)| starter(class)).collect(), &names)
}

pub(super) fn entry_of_jar(products: &Products) -> Result<Option<String>, BuildError> {
    let jar = products.files.get(Path::new("Main.jar")).context("the build made no Main.jar")?;
    let mut archive =
        ZipArchive::new(Cursor::new(&jar[..])).map_err(|_| CompileError::new("this is not a jar".into()))?;
    let names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    let mut read = |name: &str| -> Option<Vec<u8>> {
        let mut content = Vec::new();
        archive.by_name(name).ok()?.take(LARGEST_SOURCE).read_to_end(&mut content).ok()?;
        Some(content)
    };
    // A manifest folds long lines with a leading space.
    let manifest = files::clean(read("META-INF/MANIFEST.MF").unwrap_or_default());
    let manifest = bstr::ByteSlice::replace(&manifest[..], "\n ", "");
    if let Some(class) = files::decode(&manifest).lines().find_map(|line| line.strip_prefix("Main-Class:")) {
        return Ok(Some(class.trim().into()));
    }
    let classes = names.iter().filter(|name| name.ends_with(".class"));
    Ok(likeliest(classes.filter_map(|name| starter(&read(name)?)).collect(), &["Main"]))
}

/// The class's name if it has a `main` method, and whether that is of the classic, static kind.
fn starter(class: &[u8]) -> Option<(String, bool)> {
    let class = cafebabe::parse_class_with_options(class, ParseOptions::default().parse_bytecode(false)).ok()?;
    let mains = class.methods.iter().filter(|method| method.name == "main");
    let classic = mains.filter_map(|method| match method.descriptor.to_string().as_str() {
        "([Ljava/lang/String;)V" => Some(method.access_flags.contains(MethodAccessFlags::STATIC)),
        "()V" => Some(false),
        _ => None,
    });
    classic.max().map(|classic| (class.this_class.replace('/', "."), classic))
}

/// `names` are the likeliest simple names, in order.
fn likeliest(starters: Vec<(String, bool)>, names: &[&str]) -> Option<String> {
    let rank = |(name, classic): &(String, bool)| {
        let simple = name.rsplit('.').next().unwrap_or(name);
        let place = names.iter().position(|&likely| likely == simple).unwrap_or(names.len());
        (!classic, place, name.contains('$'), name.clone())
    };
    starters.into_iter().min_by_key(rank).map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::public_class;

    #[test]
    fn only_a_real_top_level_public_type_names_the_file() {
        for (source, name) in [
            ("package a.b; public final class 칠공주{}", Some("칠공주")),
            (
                "// public class Old {\nclass A { public class Inner {} char c = '{'; }\npublic /* x */ class B {}",
                Some("B"),
            ),
            ("public record Edge(int to) {}\nvoid main() {}", None),
            ("class Main { String s = \"} public class X {\"; }", None),
        ] {
            assert_eq!(public_class(source).as_deref(), name, "{source}");
        }
    }
}
