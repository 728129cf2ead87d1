//! What a section means: its settings, checked, and its trees with the shared parts filled in.

use std::fs;
use std::path::{Path, PathBuf};

use crate::section::{self, Section};
use crate::support::{Tree, contents};

/// Holds the sections that `use` can name. They are not cases.
const SHARED: &str = "shared.txt";
const KEYS: [&str; 9] = ["use", "outcome", "args", "reason", "says", "never", "broken", "working", "same_tokens"];

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Fixed,
    Reported,
    Untouched,
}

pub struct Case {
    pub name: String,
    /// The file that holds `section`.
    pub path: PathBuf,
    pub section: Section,
    pub outcome: Outcome,
    pub args: Vec<String>,
    pub reasons: Vec<String>,
    pub says: Vec<String>,
    pub never: Vec<String>,
    pub broken: Vec<String>,
    pub working: Vec<String>,
    pub same_tokens: Vec<String>,
    pub before: Tree,
    pub after: Tree,
}

/// The cases of every file under the folder.
pub fn load(folder: &Path) -> Result<Vec<Case>, String> {
    let shared = read_sections(&folder.join(SHARED))?;
    let mut cases = Vec::new();
    for relative in contents(folder).into_keys() {
        if relative == Path::new(SHARED) || relative.extension() != Some("txt".as_ref()) {
            continue;
        }
        let path = folder.join(&relative);
        let group = relative.with_extension("").to_string_lossy().replace('\\', "/");
        for section in read_sections(&path)? {
            let place = format!("{}:{}", path.display(), section.line);
            cases.push(Case::new(&group, &path, section, &shared).map_err(|mistake| format!("{place}: {mistake}"))?);
        }
    }
    Ok(cases)
}

fn read_sections(path: &Path) -> Result<Vec<Section>, String> {
    let text = fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    section::parse(&text).map_err(|mistake| format!("{}:{mistake}", path.display()))
}

impl Case {
    fn new(group: &str, path: &Path, section: Section, shared: &[Section]) -> Result<Self, String> {
        let layers = layers(&section, shared)?;
        let setting = |key: &str| last_setting(&layers, key);
        let outcome = match setting("outcome").join(" ").as_str() {
            "fixed" => Outcome::Fixed,
            "reported" => Outcome::Reported,
            "untouched" => Outcome::Untouched,
            _ => return Err("`outcome` must be one of fixed, reported and untouched".to_owned()),
        };
        let (before, after) = trees(&layers);
        let case = Self {
            name: format!("{group}::{}", section.name),
            path: path.to_owned(),
            outcome,
            args: shlex::split(&setting("args").join(" ")).ok_or("`args` has an open quote")?,
            reasons: setting("reason"),
            says: setting("says"),
            never: setting("never"),
            broken: setting("broken"),
            working: setting("working"),
            same_tokens: setting("same_tokens"),
            before,
            after,
            section,
        };
        case.validate()?;
        Ok(case)
    }

    fn validate(&self) -> Result<(), &'static str> {
        if self.outcome == Outcome::Reported && self.reasons.is_empty() {
            return Err("a `reported` case needs a `reason`");
        }
        if self.outcome != Outcome::Fixed && self.before != self.after {
            return Err("only a `fixed` case has `+` or `-` lines; write `|` before a line that starts with either");
        }
        Ok(())
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path.display(), self.section.line)
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.broken.iter().chain(&self.working).chain(&self.same_tokens).map(String::as_str)
    }
}

/// The shared sections that a case uses, then its own. A later one replaces the keys and files of an earlier one.
fn layers<'s>(own: &'s Section, shared: &'s [Section]) -> Result<Vec<&'s Section>, String> {
    let mut layers = Vec::new();
    for name in values(own, "use").join(" ").split_whitespace() {
        let Some(used) = shared.iter().find(|section| section.name == name) else {
            return Err(format!("{SHARED} has no section `{name}`"));
        };
        if !values(used, "use").is_empty() {
            return Err(format!("the shared section `{name}` cannot use another"));
        }
        layers.push(used);
    }
    layers.push(own);
    for layer in &layers {
        if let Some((key, _)) = layer.settings.iter().find(|(key, _)| !KEYS.contains(&key.as_str())) {
            return Err(format!("unknown key `{key}` in `{}`; the keys are {}", layer.name, KEYS.join(", ")));
        }
    }
    Ok(layers)
}

fn values(section: &Section, key: &str) -> Vec<String> {
    section.settings.iter().filter(|(name, _)| name == key).map(|(_, value)| value.clone()).collect()
}

fn last_setting(layers: &[&Section], key: &str) -> Vec<String> {
    layers.iter().map(|layer| values(layer, key)).rfind(|values| !values.is_empty()).unwrap_or_default()
}

fn trees(layers: &[&Section]) -> (Tree, Tree) {
    let (mut before, mut after) = (Tree::new(), Tree::new());
    for file in layers.iter().flat_map(|layer| &layer.files) {
        for (tree, bytes) in [(&mut before, &file.before), (&mut after, &file.after)] {
            match bytes {
                Some(bytes) => tree.insert(file.path.clone(), bytes.clone()),
                None => tree.remove(&file.path),
            };
        }
    }
    (before, after)
}
