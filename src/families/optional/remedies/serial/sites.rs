//! The uses of a library that one header of stand-ins would serve, and whether they are worth it.

use std::sync::OnceLock;

use super::plan_around;
use crate::change::{Blocked, Fix};
use crate::config::{Feature, Meaning};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::families::optional::remedies::whole::goes_whole;
use crate::parse::Toks;
use crate::project::{FileId, Loc, LocKey};

/// From this many calls with a serial meaning, one header is less to read than an `#else` at each.
const MANY: usize = 20;
/// Through how many macros the names of the library are sought.
const MAX_MACRO_DEPTH: usize = 4;

/// The uses of the library's own names in code that a build without it needs.
#[derive(Default)]
pub struct Sites {
    pub(super) names: Vec<LocKey>,
    /// The uses of the project's macros that spell some of those names.
    pub(super) macro_calls: Vec<LocKey>,
    pub(super) calls_with_meaning: usize,
    /// Some code runs with the header's stand-ins, and in no other way.
    pub(super) is_needed: bool,
    pub(super) fix: OnceLock<Result<Fix, Blocked>>,
}

impl Sites {
    pub fn are_worth_a_header(&self) -> bool {
        self.calls_with_meaning >= MANY || self.is_needed
    }
}

pub fn sites<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature) -> &'f Sites {
    features.present(optional).sites.get_or_init(|| {
        let feature = features.feature(optional);
        let is_compiled = |id: FileId| optional.world.reach(id).meets(&optional.off) && !optional.library.contains(id);
        let files = features.facts.project.files().filter(|(id, file)| {
            !feature.serial.is_empty() && !file.foreign && is_compiled(*id) && feature.symbols.may_be_in(&file.bytes)
        });
        let mut sites = Sites::default();
        for (id, _) in files {
            let source = features.facts.source(id);
            for name in features.leaks_of(optional, id).iter().map(|&at| source.at(at)) {
                let own = library_names(features, optional, name, 0).unwrap_or_default();
                if own.is_empty() || name.declaration().is_some_and(|owner| goes_whole(features, optional, &owner)) {
                    continue;
                }
                let has_meaning = |it: &&Loc| feature.meaning(it.text()).is_some_and(|it| it.parameters.is_some());
                sites.calls_with_meaning += own.iter().filter(has_meaning).count();
                sites.names.extend(own.iter().map(|it| it.key()));
                sites.macro_calls.extend(name.is_macro().then_some(name.key()));
                sites.is_needed = sites.is_needed || only_header_serves(features, optional, name);
            }
        }
        sites
    })
}

/// A leak itself if it is the library's, or those that its macro spells. `None` if it needs a name of the project's.
fn library_names<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    leak: Loc<'f>,
    depth: usize,
) -> Option<Vec<Loc<'f>>> {
    let (definitions, _) = features.exposed_definitions(optional, leak.text(), leak.place());
    if definitions.is_empty() || depth > MAX_MACRO_DEPTH {
        let is_direct = || features.leak_at(optional, leak).is_some_and(|it| it.is_direct);
        let is_library = if depth == 0 { is_direct() } else { features.feature(optional).symbols.matches(leak.text()) };
        return is_library.then(|| vec![leak]);
    }
    if depth == 0 && features.needs_hidden_local(optional, leak) {
        return None;
    }
    let mut names = Vec::new();
    for definition in definitions {
        for inner in features.leaks_in_macro(optional, definition, leak.place(), depth) {
            names.extend(library_names(features, optional, inner, depth + 1)?);
        }
    }
    Some(names)
}

/// Whether a leak has no serial form in its place, although all that a stub would drop there has a stand-in.
pub fn only_header_serves<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, leak: Loc<'f>) -> bool {
    let has_stand_in = |name: &Loc| {
        meaning_for_macro(features.feature(optional), *name).is_some() || features.has_stand_in(optional, name.text())
    };
    let is_covered = |region: &Toks| {
        let mut leaks = features.leaks_in(optional, leak, region.clone());
        leaks.all(|(it, _)| library_names(features, optional, it, 0).is_some_and(|all| all.iter().all(has_stand_in)))
    };
    plan_around(features, optional, leak)
        .is_some_and(|plan| plan.stubbed.iter().find(|region| region.contains(&leak.at)).is_some_and(is_covered))
}

/// The meaning of a name, if one macro can give it to every use like this one.
pub(super) fn meaning_for_macro<'a>(feature: &'a Feature, name: Loc) -> Option<&'a Meaning> {
    let fits = |all: &Vec<String>| name.argument_count().is_none_or(|count| count == all.len());
    feature.meaning(name.text()).filter(|it| it.when.is_empty() && it.parameters.as_ref().is_none_or(fits))
}
