//! The words and headers of CUDA, from `data/cuda.toml` and `data/device.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::config::NamePatterns;

#[derive(Deserialize)]
pub struct DeviceWords {
    pub guard: String,
    pub hip_guard: String,
    pub hip_signs: Vec<String>,
    pub device_pass: String,
    pub undefined: Vec<String>,
    pub host: Vec<String>,
    pub device: Vec<String>,
    pub kernel: String,
    #[serde(deserialize_with = "whole_words")]
    pub signs: Regex,
    pub device_flags: Vec<String>,
    pub device_compilers: Vec<String>,
    pub compiler_variables: NamePatterns,
    pub wrappers: Vec<String>,
    pub languages: Vec<String>,
    pub format_properties: Vec<String>,
    pub device_rules: Vec<String>,
    pub all_as_cuda: Vec<String>,
    pub device_options: NamePatterns,
    pub device_paths: Vec<String>,
    pub selecting_macros: Vec<String>,
    pub forced: Vec<String>,
    pub unrelated_headers: NamePatterns,
    pub library_names: NamePatterns,
    pub api_names: NamePatterns,
    pub runtime_header: String,
    pub runtime_names: NamePatterns,
    pub runtime_sign: String,
    pub math_sign: String,
    pub lean_headers: NamePatterns,
    pub fickle_libraries: Vec<String>,
    pub with_argument: Vec<String>,
    pub attached_pragmas: Vec<String>,
    pub vague_prefixes: Vec<String>,
    /// The end of a macro's name, and what a host compiler gets.
    pub portable: BTreeMap<String, (String, String)>,
}

fn whole_words<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Regex, D::Error> {
    let words = Vec::<String>::deserialize(from)?;
    Regex::new(&format!(r"(?-u)\b(?:{})\b|>>> *\(", words.join("|"))).map_err(serde::de::Error::custom)
}

pub static DEVICE_WORDS: LazyLock<DeviceWords> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/device.toml")).expect("data/device.toml is valid"));

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NameKind {
    Qualifier,
    Variable,
    Function,
    Type,
}

#[derive(Deserialize)]
struct RawNames {
    kind: NameKind,
    host_accepts_after: Vec<String>,
    names: String,
}

#[derive(Deserialize)]
struct RawLibrary {
    headers: Vec<String>,
    namespaces: Vec<String>,
    host_sees_names: Option<bool>,
}

#[derive(Deserialize)]
struct RawToolkit {
    device_headers: Vec<String>,
    host_headers: Vec<String>,
    library: Vec<RawLibrary>,
    names: Vec<RawNames>,
}

/// Names of one kind that the same headers make acceptable to a host compiler.
pub struct Group {
    pub index: usize,
    pub kind: NameKind,
    /// `None` if no header does.
    pub accepted_after: Option<NamePatterns>,
}

impl Group {
    /// Whether a host compiler knows the names after a header, or has already failed at it.
    pub fn is_accepted_after(&self, header: &[u8]) -> bool {
        TOOLKIT.device_headers.matches(header)
            || self.accepted_after.as_ref().is_some_and(|headers| headers.matches(header))
    }
}

pub struct Library {
    pub headers: NamePatterns,
    /// The last part of each namespace.
    pub namespaces: Vec<String>,
    /// A host compiler accepts its headers and finds nothing in them.
    pub is_empty_for_host: bool,
}

pub struct Toolkit {
    pub device_headers: NamePatterns,
    pub host_headers: NamePatterns,
    pub libraries: Vec<Library>,
    groups: Vec<Group>,
    names: FxHashMap<Box<[u8]>, usize>,
}

pub static TOOLKIT: LazyLock<Toolkit> = LazyLock::new(|| {
    let raw: RawToolkit = toml::from_str(include_str!("../../data/cuda.toml")).expect("data/cuda.toml is valid");
    let patterns =
        |globs: &[String]| NamePatterns::new(globs.iter().map(String::as_str)).expect("data/cuda.toml has valid globs");
    let library = |library: &RawLibrary| Library {
        headers: patterns(&library.headers),
        namespaces: library.namespaces.iter().filter_map(|path| path.rsplit("::").next()).map(str::to_owned).collect(),
        is_empty_for_host: library.host_sees_names == Some(false),
    };
    let group = |(index, names): (usize, &RawNames)| {
        let accepted_after = (!names.host_accepts_after.is_empty()).then(|| patterns(&names.host_accepts_after));
        Group { index, kind: names.kind, accepted_after }
    };
    let names = raw.names.iter().enumerate().flat_map(|(index, group)| {
        group.names.split_ascii_whitespace().map(move |name| (name.as_bytes().into(), index))
    });
    Toolkit {
        device_headers: patterns(&raw.device_headers),
        host_headers: patterns(&raw.host_headers),
        libraries: raw.library.iter().map(library).collect(),
        groups: raw.names.iter().enumerate().map(group).collect(),
        names: names.collect(),
    }
});

impl Toolkit {
    pub fn has_header(&self, header: &[u8]) -> bool {
        self.host_headers.matches(header) || self.device_headers.matches(header)
    }

    pub fn group_of(&self, name: &[u8]) -> Option<&Group> {
        self.names.get(name).map(|&index| &self.groups[index])
    }
}

/// Whether CUDA declares the name without any header.
pub fn is_device_builtin(name: &[u8]) -> bool {
    TOOLKIT.group_of(name).is_some()
}

/// Whether a header from outside is the toolkit's, or that of another library which is known by name.
pub fn is_known_header(header: &[u8]) -> bool {
    TOOLKIT.has_header(header) || DEVICE_WORDS.unrelated_headers.matches(header)
}
