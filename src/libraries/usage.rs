//! How the names of the standard library are usually used, from `data/templates.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::standard;
use super::standard::lists;
use crate::parse::Kinds;

#[derive(serde::Deserialize)]
struct Table {
    member_templates: String,
    member_types: String,
    member_values: String,
    found_by_argument: String,
    container_algorithms: String,
    without_arguments: String,
    concepts: String,
    alternatives: String,
    constructing: String,
    modifying: String,
    pure: String,
    parameters: BTreeMap<String, String>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/templates.toml")).expect("data/templates.toml is valid"));

/// What the standard library's members of that name are.
pub fn kinds(name: &[u8]) -> Kinds {
    static KINDS: LazyLock<FxHashMap<&[u8], Kinds>> = LazyLock::new(|| {
        let tables = [
            (&TABLE.member_templates, Kinds::TEMPLATE),
            (&TABLE.member_types, Kinds::TYPE),
            (&TABLE.member_values, Kinds::STATIC),
        ];
        let mut kinds: FxHashMap<_, Kinds> = FxHashMap::default();
        for (list, kind) in tables {
            list.split_ascii_whitespace().for_each(|name| *kinds.entry(name.as_bytes()).or_default() |= kind);
        }
        kinds
    });
    KINDS.get(name).copied().unwrap_or_default()
}

/// Whether a template from outside takes a type in this position.
pub fn takes_type(template: &[u8], is_standard: bool, position: usize) -> Option<bool> {
    let listed =
        TABLE.parameters.iter().find(|(_, names)| lists(names, template)).map(|(letters, _)| letters.as_bytes());
    let letters = listed.or(is_standard.then_some(b"t"))?;
    Some(letters[position.min(letters.len() - 1)]).filter(|&letter| letter != b'?').map(|letter| letter == b't')
}

/// Whether a call with so many arguments may mean a function of namespace std. Its algorithms take two or more.
pub fn is_found_by_argument(name: &[u8], arguments: usize) -> bool {
    lists(&TABLE.found_by_argument, name)
        || arguments >= 2 && (standard::is_last_part(name) || lists(&TABLE.container_algorithms, name))
}

pub fn takes_no_arguments(name: &[u8]) -> bool {
    lists(&TABLE.without_arguments, name)
}

pub fn is_concept(name: &[u8]) -> bool {
    lists(&TABLE.concepts, name)
}

pub fn holds_alternatives(template: &[u8]) -> bool {
    lists(&TABLE.alternatives, template)
}

/// `make_unique<T>(...)` and `emplace_back(...)` pass their arguments to a constructor.
pub fn constructs_from_arguments(name: &[u8]) -> bool {
    lists(&TABLE.constructing, name)
}

/// A function that only changes the object that it is called on, or its first argument.
pub fn only_modifies(name: &[u8]) -> bool {
    lists(&TABLE.modifying, name)
}

pub fn has_no_side_effect(name: &[u8]) -> bool {
    lists(&TABLE.pure, name)
}
