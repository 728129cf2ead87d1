//! The members that the standard's class templates pass on, from `data/standard-bases.toml`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::standard::lists;
use crate::parse::Kinds;

#[derive(serde::Deserialize)]
struct Table {
    base: Vec<Family>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Family {
    templates: String,
    functions: String,
    types: String,
    fields: String,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/standard-bases.toml")).expect("data/standard-bases.toml is valid")
});

/// The lists of templates that have a member, by its name.
type Owners = FxHashMap<&'static [u8], Vec<(&'static str, Kinds)>>;

static OWNERS: LazyLock<Owners> = LazyLock::new(|| {
    let mut owners = Owners::default();
    for family in &TABLE.base {
        let members =
            [(&family.functions, Kinds::FUNCTION), (&family.types, Kinds::TYPE), (&family.fields, Kinds::DATA)];
        for (names, kinds) in members {
            for name in names.split_ascii_whitespace() {
                owners.entry(name.as_bytes()).or_default().push((&family.templates, kinds));
            }
        }
    }
    owners
});

pub fn any_has(member: &[u8]) -> bool {
    OWNERS.contains_key(member)
}

/// What `std::template<...>::member` is.
pub fn kinds(template: &[u8], member: &[u8]) -> Kinds {
    let owners = OWNERS.get(member).into_iter().flatten();
    owners.filter(|(templates, _)| lists(templates, template)).map(|&(_, kinds)| kinds).collect()
}
