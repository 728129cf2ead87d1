//! `cxxmend.toml` and the presets, as plain values.

mod document;
mod nested;
mod patterns;

use std::collections::BTreeMap;
use std::path::Path;

pub use document::Document;
pub use nested::Nested;
pub use patterns::{FileFilter, NamePatterns, PathPatterns};
use serde::Deserialize;
use toml::Spanned;

use crate::error::Result;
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

#[derive(Clone, Debug)]
pub struct Feature {
    pub name: String,
    /// Absent where it is to be inferred, with the line that holds it where it is not.
    pub condition: Option<(String, usize)>,
    pub headers: NamePatterns,
    pub symbols: NamePatterns,
    pub only_with: PathPatterns,
    pub prefer: Option<Mention>,
    pub fallback: BTreeMap<String, String>,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFeature {
    name: Spanned<String>,
    condition: Option<Spanned<String>>,
    headers: Option<List>,
    symbols: Option<List>,
    #[serde(default)]
    only_with: List,
    prefer: Option<Spanned<String>>,
    #[serde(default)]
    fallback: BTreeMap<String, Spanned<String>>,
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

    pub fn with_targets(&self, names: &[String]) -> Self {
        let mut config = self.clone();
        config.targets.extend(names.iter().map(|name| Mention { name: name.clone(), line: 0 }));
        config
    }

    pub fn version_targets(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    pub fn is_version_target(&self, _name: &str) -> bool {
        false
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

impl RawFeature {
    fn complete(mut self, preset: Option<RawFeature>, document: &Document) -> Result<Feature> {
        let multi_line =
            self.fallback.values().chain(&self.condition).find(|value| value.get_ref().contains(char::is_control));
        if let Some(value) = multi_line {
            return Err(document.error(value.span().start, "this value must be one line of C++"));
        }
        if let Some(preset) = preset {
            if self.symbols.is_none() {
                self.fallback = preset.fallback.into_iter().chain(self.fallback).collect();
            }
            self.headers = self.headers.or(preset.headers);
            self.symbols = self.symbols.or(preset.symbols);
        }
        let (headers, symbols) = (self.headers.unwrap_or_default(), self.symbols.unwrap_or_default());
        if headers.is_empty() && (symbols.is_empty() || self.condition.is_none()) {
            let cause = format!("feature `{}` is no preset, so it needs `headers` and `symbols`", self.name.get_ref());
            return Err(document.error(self.name.span().start, cause));
        }
        Ok(Feature {
            name: self.name.into_inner(),
            condition: self
                .condition
                .map(|text| mention(&text, document))
                .map(|text| (text.name.trim().to_owned(), text.line)),
            headers: compile(&headers, document, NamePatterns::new)?,
            symbols: compile(&symbols, document, NamePatterns::new)?,
            only_with: compile(&self.only_with, document, PathPatterns::new)?,
            prefer: self.prefer.map(|name| mention(&name, document)),
            fallback: self.fallback.into_iter().map(|(name, value)| (name, value.into_inner())).collect(),
        })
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
