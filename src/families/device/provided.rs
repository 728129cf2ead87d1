//! Whether the host has met a declaration of CUDA's words by the time that it reads a place.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::host::Host;
use crate::libraries::{DEVICE_WORDS, Group, Library, NameKind, TOOLKIT, is_standard_header};
use crate::project::{Answer, Edge, Facts, FileId, FileSet, Place, is_platform_macro, simple_condition, spelled};

/// How sure it must be that a header declares a group of names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Provider {
    /// It does, and no build option leaves it out.
    Always,
    Known,
    /// Any library's header may include the toolkit's.
    Possible,
}

/// What a header is to declare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    /// The group of CUDA's names with this number.
    Group(usize),
    /// The names of this header of the C library.
    Standard(&'static str),
}

/// The code that the host reads before any provider.
pub(super) struct Unprovided {
    /// The files that some source enters without one.
    entered: FileSet,
    /// The number of the directive by which a file first includes one.
    until: FxHashMap<FileId, usize>,
}

impl Unprovided {
    fn contains(&self, facts: &Facts, place: Place) -> bool {
        let is_before = |&end: &usize| place.offset < facts.file(place.file).outline.directives[end].span.start;
        self.entered.contains(place.file) && self.until.get(&place.file).is_none_or(is_before)
    }
}

impl Host {
    /// Whether a header from outside has declared the names of a group wherever the host reads a place.
    pub(super) fn knows(&self, facts: &Facts, place: Place, group: &Group) -> Answer {
        let lacks = |provider| self.unprovided(facts, group, provider).contains(facts, place);
        let is_lacking = || lacks(Provider::Known) || lacks(Provider::Always) && is_unconditional(facts, place);
        if group.accepted_after.is_none() {
            Answer::No
        } else if !is_lacking() {
            Answer::Yes
        } else if group.kind != NameKind::Variable && (self.is_forced || !lacks(Provider::Possible)) {
            // Few headers include the one for the builtin variables.
            Answer::Unknown
        } else {
            Answer::No
        }
    }

    /// Whether the host reads a place before any header that may declare the names of a group.
    pub(super) fn surely_lacks(&self, facts: &Facts, place: Place, group: &Group) -> bool {
        let lacks = |provider| self.unprovided(facts, group, provider).contains(facts, place);
        !self.is_forced && lacks(Provider::Known) && lacks(Provider::Possible)
    }

    /// The same for a header of the C library. The standard headers include each other as they please.
    pub(super) fn surely_lacks_standard(&self, facts: &Facts, place: Place, wanted: &'static str) -> bool {
        let provides = |_, header: &[u8]| match TOOLKIT.group_of(DEVICE_WORDS.math_sign.as_bytes()) {
            Some(math) if wanted == "cmath" => math.is_accepted_after(header) || may_include_toolkit(header),
            _ => !DEVICE_WORDS.lean_headers.matches(header),
        };
        !self.is_forced
            && self.before_any(facts, Wanted::Standard(wanted), Provider::Possible, provides).contains(facts, place)
    }

    fn unprovided(&self, facts: &Facts, group: &Group, provider: Provider) -> Arc<Unprovided> {
        self.before_any(facts, Wanted::Group(group.index), provider, |place, header| {
            if group.is_accepted_after(header) {
                provider == Provider::Known || !is_optional(facts, place)
            } else {
                provider == Provider::Possible && may_include_toolkit(header)
            }
        })
    }

    fn before_any(
        &self,
        facts: &Facts,
        wanted: Wanted,
        provider: Provider,
        provides: impl Fn(Place, &[u8]) -> bool,
    ) -> Arc<Unprovided> {
        self.unprovided.get((wanted, provider), || {
            let mut until = FxHashMap::default();
            for file in self.files() {
                let first = self.outside_includes(facts, file).find(|(place, header)| provides(*place, header));
                until.extend(first.map(|(place, _)| (file, facts.file(file).outline.count_until(place.offset) - 1)));
            }
            let leading = facts.graph().includers(until.keys().copied(), |edge| self.follows(facts, edge));
            for edge in leading.iter().flat_map(|file| facts.graph().to(file)).filter(|edge| self.follows(facts, edge))
            {
                until
                    .entry(edge.from)
                    .and_modify(|first| *first = edge.directive.min(*first))
                    .or_insert(edge.directive);
            }
            let is_forced = |root: FileId| {
                let commands = facts.project.hints.commands.get(&root);
                provider == Provider::Possible
                    && commands.is_some_and(|all| all.iter().all(|one| !one.lists_every_define))
            };
            let entered = facts.graph().closure(self.starts().filter(|&root| !is_forced(root)), |edge| {
                let place = facts.include_place(edge);
                self.follows(facts, edge)
                    && until.get(&edge.from).is_none_or(|&end| edge.directive <= end)
                    && (provider != Provider::Always || is_unconditional(facts, place))
            });
            Arc::new(Unprovided { entered, until })
        })
    }

    /// Whether the project gives the host a definition of this word wherever it reads the file.
    pub(super) fn defines(&self, facts: &Facts, name: &[u8], file: FileId) -> bool {
        if facts.definitions(name).is_empty() {
            return false;
        }
        let lacking = self.undefined_in.get(name.into(), || {
            let read = facts.definitions(name).iter().filter(|&&found| self.reads(facts, facts.place_of(found)));
            let follow = |edge: &Edge| self.follows(facts, edge);
            let having = facts.graph().includers(read.map(|found| found.file), follow);
            let reached = facts.graph().closure(self.starts().filter(|&root| !having.contains(root)), follow);
            Arc::new(reached)
        });
        !lacking.contains(file)
    }

    /// The namespaces of the libraries that a file includes and the host cannot have.
    pub(super) fn missing_namespaces(&self, facts: &Facts, file: FileId) -> Vec<&'static [u8]> {
        let users = self.library_users.get_or_init(|| {
            let users_of = |library: &Library| {
                let is_missing = |header: &[u8]| {
                    library.headers.matches(header)
                        && (library.is_empty_for_host || TOOLKIT.device_headers.matches(header))
                };
                let direct =
                    self.files().filter(|&id| self.outside_includes(facts, id).any(|(_, name)| is_missing(name)));
                facts.graph().includers(direct, |edge| self.follows(facts, edge))
            };
            TOOLKIT.libraries.iter().map(users_of).collect()
        });
        let missing = TOOLKIT.libraries.iter().zip(users).filter(|(_, users)| users.contains(file));
        missing.flat_map(|(library, _)| &library.namespaces).map(String::as_bytes).collect()
    }
}

fn may_include_toolkit(header: &[u8]) -> bool {
    !is_standard_header(header)
        && !TOOLKIT.host_headers.matches(header)
        && !DEVICE_WORDS.unrelated_headers.matches(header)
}

/// Whether no `#if` but the include guard is around a place.
pub(super) fn is_unconditional(facts: &Facts, place: Place) -> bool {
    let outline = &facts.file(place.file).outline;
    outline.is_unconditional(outline.branch_at(place.offset))
}

/// Whether a line needs a build option, and nothing takes its place without that.
fn is_optional(facts: &Facts, place: Place) -> bool {
    let file = facts.file(place.file);
    let Some(branch) = file.outline.branch_at(place.offset) else { return false };
    let test = spelled(file, branch).filter(|_| file.outline.group(branch).len() == 1);
    test.as_deref().and_then(simple_condition).is_some_and(|test| {
        let name = test.name.as_bytes();
        !test.is_negated && !is_platform_macro(name) && facts.definitions(name).is_empty()
    })
}
