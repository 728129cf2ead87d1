//! Small codemods that rename a call, for tests of everything but the analysis.

use super::Project;

/// One finding, on line 2.
pub const BROKEN: &str = "void f() {\n  old_call(1);\n}\n";
pub const FIXED: &str = "void f() {\n  new_call(1);\n}\n";

impl Project {
    /// Has the codemod `modern`, which makes `new_call` of `old_call`.
    pub fn with_calls(files: &[(&str, &str)]) -> Self {
        let project = Self::new(files);
        project.add_renaming("modern", "old_call", "", &[("new_call", "")]);
        project
    }

    /// `keys` are lines for the manifest. Each remedy is a new name, with lines for its table.
    pub fn add_renaming(&self, name: &str, old: &str, keys: &str, remedies: &[(&str, &str)]) {
        let query = format!("((call_expression function: (identifier) @match) (#eq? @match \"{old}\"))");
        let mut manifest = format!("format = 1\nmessage = \"`${{match}}` is gone\"\ntrigger = \"{old}\"\n{keys}\n");
        for (new, keys) in remedies {
            manifest += &format!(
                "[[fix]]\ntitle = \"Call {new}\"\n{keys}\nsteps = [{{ do = \"replace\", text = \"{new}\" }}]\n"
            );
        }
        self.add_codemod(name, &query, &manifest);
        self.write(
            format!(".cxxmend/codemods/{name}/README.md"),
            format!("# {name}\n\nThe library has dropped `{old}`.\n"),
        );
    }
}
