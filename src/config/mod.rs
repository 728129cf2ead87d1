//! `cxxmend.toml` and the presets, as plain values.

mod document;
mod feature;
mod nested;
mod patterns;

use std::collections::BTreeMap;
use std::path::Path;

pub use document::Document;
use feature::RawFeature;
pub use feature::{Feature, Meaning};
pub use nested::Nested;
pub use patterns::{FileFilter, NamePatterns, PathPatterns};
use serde::Deserialize;
use toml::Spanned;

use crate::error::{Error, Result};
use crate::text;

pub const FILE_NAME: &str = "cxxmend.toml";
/// The problem whose remedies `prefer` chooses among.
pub const LEAK_PROBLEM: &str = "feature-leak";
pub const EVERY_TARGET: &str = "all";
const STANDARDS: [u32; 7] = [98, 11, 14, 17, 20, 23, 26];

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub exclude: PathPatterns,
    pub enable: Vec<Mention>,
    pub skip: Vec<Mention>,
    /// The toolchains that the project is to build with. One from the command line has line 0.
    pub targets: Vec<Mention>,
    /// Codemods, each with the files in which it does not run.
    pub skip_in: Vec<(Mention, PathPatterns)>,
    /// The projects inside this one, the outer ones first.
    pub nested: Vec<Nested>,
    /// The year of the oldest standard that the project supports, such as 2017.
    pub standard: Option<u32>,
    /// The configured features, then the presets that none of them is named after.
    pub features: Vec<Feature>,
    pub host_headers: PathPatterns,
    pub device_sources: PathPatterns,
}

/// A codemod's name with its line. It can be checked only once the codemods are loaded.
#[derive(Clone, Debug)]
pub struct Mention {
    pub name: String,
    pub line: usize,
}

type List = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawConfig {
    exclude: List,
    enable: List,
    skip: List,
    targets: List,
    codemods: List,
    skip_in: BTreeMap<Spanned<String>, List>,
    standard: Option<Spanned<u32>>,
    feature: Vec<RawFeature>,
    cuda: RawCuda,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawCuda {
    host_headers: List,
    device_sources: List,
}

/// The year of a standard that a build file gives as `17` or `2017`.
pub fn standard_year(number: u32) -> Option<u32> {
    match number {
        98 | 3 | 1998 | 2003 => Some(1998),
        11 | 14 | 17 | 20 | 23 | 26 => Some(2000 + number),
        2011 | 2014 | 2017 | 2020 | 2023 | 2026 => Some(number),
        _ => None,
    }
}

impl Config {
    /// An empty text gives the defaults.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let presets = Document::new(Path::new("presets.toml"), include_bytes!("../../data/presets.toml"))?;
        let mut unused = presets.parse::<RawConfig>()?.feature;
        let document = Document::new(Path::new(FILE_NAME), bytes)?;
        let raw: RawConfig = document.parse()?;
        let mut features: Vec<Feature> = Vec::new();
        for feature in raw.feature {
            let name = feature.name.get_ref();
            if features.iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
                return Err(document.error(feature.name.span().start, format!("a second feature is named `{name}`")));
            }
            let preset = unused.iter().position(|preset| preset.name.get_ref().eq_ignore_ascii_case(name));
            features.push(feature.complete(preset.map(|index| unused.remove(index)), &document)?);
        }
        for preset in unused {
            features.push(preset.complete(None, &presets)?);
        }
        let standard = raw.standard.map(|number| {
            standard_year(*number.get_ref())
                .filter(|_| STANDARDS.contains(number.get_ref()))
                .ok_or_else(|| document.error(number.span().start, "`standard` must be 98, 11, 14, 17, 20, 23 or 26"))
        });
        let skip_in = (raw.skip_in.iter())
            .map(|(name, paths)| Ok((mention(name, &document), compile(paths, &document, PathPatterns::new)?)));
        Ok(Self {
            skip_in: skip_in.collect::<Result<_>>()?,
            nested: Vec::new(),
            exclude: compile(&raw.exclude, &document, PathPatterns::new)?,
            enable: raw.enable.iter().map(|name| mention(name, &document)).collect(),
            skip: raw.skip.iter().map(|name| mention(name, &document)).collect(),
            targets: raw.targets.iter().map(|name| mention(name, &document)).collect(),
            standard: standard.transpose()?,
            features,
            host_headers: compile(&raw.cuda.host_headers, &document, PathPatterns::new)?,
            device_sources: compile(&raw.cuda.device_sources, &document, PathPatterns::new)?,
        })
    }

    /// The further folders of codemods that a file names.
    pub fn codemod_folders(bytes: &[u8]) -> Result<Vec<Mention>> {
        let document = Document::new(Path::new(FILE_NAME), bytes)?;
        Ok(document.parse::<RawConfig>()?.codemods.iter().map(|folder| mention(folder, &document)).collect())
    }

    /// With more targets, and a feature for each release of a dependency that is newer than a target of its own.
    pub fn with_targets(&self, names: &[String]) -> Self {
        let mut config = self.clone();
        config.targets.extend(names.iter().map(|name| Mention { name: name.clone(), line: 0 }));
        config.features.retain(|feature| feature.newer_part_of.is_none());
        let newer = config.features.iter().flat_map(|feature| {
            let oldest = config.targets.iter().filter_map(|target| feature.release_named(&target.name)).min();
            oldest.map(|oldest| feature.parts_newer_than(&oldest)).unwrap_or_default()
        });
        config.features.extend(newer.collect::<Vec<_>>());
        config
    }

    /// A name and a description for the targets of each dependency that has versions.
    pub fn version_targets(&self) -> Vec<(String, String)> {
        let versioned =
            self.features.iter().filter(|feature| feature.newer_part_of.is_none() && !feature.releases().is_empty());
        let about = |name: &str| format!("The oldest release of {name} to support. What is newer counts as optional.");
        versioned.map(|feature| (format!("{}-VERSION", feature.name), about(&feature.name))).collect()
    }

    pub fn is_version_target(&self, name: &str) -> bool {
        self.features.iter().any(|feature| feature.release_named(name).is_some())
    }

    /// Gives a feature a condition, from `NAME=CONDITION` on the command line.
    pub fn with_condition(mut self, given: &str) -> Result<Self> {
        let bad = |cause: String| Error::new(format!("bad --feature `{}`: {cause}", text::printable(given)));
        let (name, condition) = given.split_once('=').ok_or_else(|| bad("write it as NAME=CONDITION".to_owned()))?;
        let names: Vec<String> = self.features.iter().map(|feature| feature.name.clone()).collect();
        let feature = self.features.iter_mut().find(|feature| feature.name.eq_ignore_ascii_case(name.trim()));
        let feature = feature
            .ok_or_else(|| bad(format!("the features are {}; {FILE_NAME} can describe others", names.join(", "))))?;
        feature.condition = Some((condition.trim().to_owned(), 0));
        Ok(self)
    }

    /// Every codemod that the file names.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        let by_path = self.skip_in.iter().map(|(mention, _)| mention);
        self.enable.iter().chain(&self.skip).chain(by_path).chain(self.preferences())
    }

    /// Whether `skip_in` keeps a codemod away from a file.
    pub fn skips(&self, codemod: &str, path: &Path) -> bool {
        self.skip_in.iter().any(|(mention, paths)| mention.name == codemod && paths.matches(path))
    }

    pub fn preferences(&self) -> impl Iterator<Item = &Mention> {
        self.features.iter().filter_map(|feature| feature.prefer.as_ref())
    }
}

fn mention(name: &Spanned<String>, document: &Document) -> Mention {
    Mention { name: name.get_ref().clone(), line: text::Lines::new(document.text.as_bytes()).number(name.span().start) }
}

fn compile<'a, T>(
    list: &'a List,
    document: &Document,
    build: impl FnOnce(Vec<&'a str>) -> std::result::Result<T, (usize, String)>,
) -> Result<T> {
    build(list.iter().map(|pattern| pattern.get_ref().as_str()).collect())
        .map_err(|(index, cause)| document.error(list.get(index).map_or(0, |pattern| pattern.span().start), cause))
}
