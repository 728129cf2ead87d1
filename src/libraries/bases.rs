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

/// Whether `std::template` has a member. The table does not have every member, so it can only deny one that it knows.
pub fn has(template: &[u8], member: &[u8]) -> Option<bool> {
    let template: &[u8] = match template {
        b"string" | b"wstring" | b"u8string" | b"u16string" | b"u32string" => b"basic_string",
        b"string_view" | b"wstring_view" => b"basic_string_view",
        other => other,
    };
    let is_known = any_has(member) && TABLE.base.iter().any(|family| lists(&family.templates, template));
    is_known.then(|| !kinds(template, member).is_empty())
}
