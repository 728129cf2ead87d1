//! The imports between modules run the way that docs/architecture.md lists them.

mod support;

use std::path::Path;

use regex::Regex;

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
