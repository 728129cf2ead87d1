//! The containers and smart pointers of the standard library and its likes, from `data/containers.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

/// How a template holds its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Holder {
    Positioned,
    Sequence,
    Array,
    Map,
    Tuple,
    Optional,
    Pointer,
}

/// What a member of such a template is, or gives when it is called.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Element,
    /// As `Element`, but for a map the pair of a key and a value.
    Entry,
    Iterator,
    Pointer,
    First,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    Forwarding,
    Keyed,
}

#[derive(Deserialize)]
struct Containers {
    #[serde(deserialize_with = "by_name")]
    templates: FxHashMap<Vec<u8>, Holder>,
    #[serde(deserialize_with = "by_name")]
    members: FxHashMap<Vec<u8>, Access>,
    #[serde(deserialize_with = "by_name")]
    functions: FxHashMap<Vec<u8>, Passing>,
}

fn by_name<'de, D: serde::Deserializer<'de>, K: Copy + Ord + Deserialize<'de>>(
    from: D,
) -> Result<FxHashMap<Vec<u8>, K>, D::Error> {
    let lists = BTreeMap::<K, Vec<String>>::deserialize(from)?;
    Ok(lists
        .into_iter()
        .flat_map(|(kind, names)| names.into_iter().map(move |name| (name.into_bytes(), kind)))
        .collect())
}

static CONTAINERS: LazyLock<Containers> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/containers.toml")).expect("data/containers.toml is valid")
});

pub fn holder_named(template: &[u8]) -> Option<Holder> {
    CONTAINERS.templates.get(template).copied()
}

pub fn access_by(member: &[u8]) -> Option<Access> {
    CONTAINERS.members.get(member).copied()
}

pub fn passing_by(function: &[u8]) -> Option<Passing> {
    CONTAINERS.functions.get(function).copied()
}
