//! The imports between modules run the way that docs/architecture.md lists them.

use std::path::Path;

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
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        if !matches!(module, "lib" | "main" | "fuzzing") {
            for used in import.captures_iter(&String::from_utf8_lossy(&source)) {
                assert!(rank(&used[1]) <= rank(module), "{} uses `{}`", path.display(), &used[1]);
            }
        }
    }
}

#[test]
fn the_words_of_the_vocabulary_use_its_plans_and_not_each_other() {
    let order = [
        "precedence",
        "extent",
        "including",
        "condition_header",
        "feature_lines",
        "source_lists",
        "guard_uses",
        "stubbing",
        "splitting",
    ];
    let words = ["triggers", "predicates", "properties", "actions"];
    let rank = |module: &str| order.iter().position(|listed| *listed == module);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/vocabulary");
    for (path, source) in support::contents(&root).into_iter().filter(|(path, _)| path != Path::new("mod.rs")) {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        assert!(rank(module).is_some() || words.contains(&module), "`{module}` is not listed");
        let is_top = path.iter().count() == 1 || path.ends_with(Path::new(module).join("mod.rs"));
        let import =
            Regex::new(if is_top { r"(?:vocabulary|super)::\{?([a-z_]+)" } else { r"vocabulary::\{?([a-z_]+)" });
        for used in import.unwrap().captures_iter(&String::from_utf8_lossy(&source)) {
            let is_earlier = rank(&used[1]).is_some_and(|used| used < rank(module).unwrap_or(order.len()));
            assert!(is_earlier || used[1] == *module, "{} uses `{}`", path.display(), &used[1]);
        }
    }
}
