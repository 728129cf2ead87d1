//! The imports between modules run the way that docs/architecture.md lists them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support;

#[test]
fn each_module_uses_only_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").next().unwrap();
    let order: Vec<String> =
        Regex::new(r"(?m)^\| `(\w+)` ").unwrap().captures_iter(table).map(|row| row[1].to_owned()).collect();
    let rank = |module: &str| {
        order.iter().position(|listed| listed == module).unwrap_or_else(|| panic!("`{module}` is not listed"))
    };
    let import = Regex::new(r"crate::(\w+)").unwrap();
    for (path, source) in support::contents(&root.join("src")) {
        let module = first_part(&path);
        if !matches!(module, "lib" | "main" | "fuzzing") {
            for used in import.captures_iter(&String::from_utf8_lossy(&source)) {
                assert!(rank(&used[1]) <= rank(module), "{} uses `{}`", path.display(), &used[1]);
            }
        }
    }
}

/// The files under a folder of the repository, without their unit tests.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let files = support::contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).into_iter();
    let product = |text: &str| text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    files.map(|(path, bytes)| (path, product(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n")))).collect()
}

fn first_part(path: &Path) -> &str {
    Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap()
}

#[test]
fn no_family_uses_another() {
    let (from_root, upwards) = (Regex::new(r"\bfamilies::(\w*)").unwrap(), Regex::new(r"(?:super::)+").unwrap());
    let mut families = BTreeSet::new();
    for (path, source) in sources("src/families").into_iter().filter(|(path, _)| path != Path::new("mod.rs")) {
        let family = first_part(&path);
        for used in from_root.captures_iter(&source) {
            assert_eq!(&used[1], family, "{} uses `{}`", path.display(), &used[0]);
        }
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        for used in upwards.find_iter(&source) {
            assert!(used.as_str().matches("super").count() < depth, "{} leaves its family", path.display());
        }
        families.insert(family.to_owned());
    }
    assert!(families.len() >= 4, "{families:?}");
}

/// Only the command line may ask one family, as `init` does for the features that it writes down.
#[test]
fn the_core_names_no_family_and_no_codemod() {
    let of_all_families = ["VOCABULARY", "notes", "preferred_codemod"];
    let codemods: BTreeSet<String> = sources("codemods").iter().map(|(path, _)| first_part(path).to_owned()).collect();
    let import = Regex::new(r"\bfamilies::(\w*)").unwrap();
    for (path, source) in sources("src") {
        if matches!(first_part(&path), "families" | "cli" | "lib" | "fuzzing") {
            continue;
        }
        for used in import.captures_iter(&source) {
            assert!(of_all_families.contains(&&used[1]), "{} uses `{}`", path.display(), &used[0]);
        }
        let mut code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        let named = code.find(|line| codemods.iter().any(|name| line.contains(&format!("\"{name}\""))));
        assert_eq!(named, None, "{} names a codemod", path.display());
    }
}

#[test]
fn the_homes_on_the_page_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let path = Regex::new(r"`(\w+/[\w/.]+)`").unwrap();
    let (found, missing): (Vec<_>, Vec<_>) =
        path.captures_iter(&page).map(|it| it[1].to_owned()).partition(|path| root.join("src").join(path).exists());
    assert!(!found.is_empty() && missing.is_empty(), "{missing:?}");
}
