//! Whether a build without the feature that somebody makes really fails at a leak.

use std::sync::OnceLock;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::Features;
use super::leaks::Leak;
use super::naming::{is_named_after, names_feature};
use super::optionals::OptionalFeature;
use super::stand_ins::names_stand_in;
use crate::parse::{DeclKind, DirectiveKind, is_name_byte};
use crate::project::{
    FileId, FileSet, Loc, Place, Premises, Reader, Role, Set, Site, World, build, macros_in, spelled,
};

/// What is needed only once there is a leak.
pub(super) struct Certainty {
    premises: Premises,
    roots: Vec<(FileId, Set)>,
    /// The builds that leave every option alone which is not known to be used without the feature.
    plain: OnceLock<World>,
    /// The files that include a header which cannot be read in the place of the library's.
    unread_stand_ins: OnceLock<Vec<FileId>>,
    /// The files that some translation unit reads together with an include of the library.
    beside_library: OnceLock<FileSet>,
}

impl Certainty {
    pub fn new(premises: Premises, roots: Vec<(FileId, Set)>) -> Self {
        let (plain, unread_stand_ins, beside_library) = Default::default();
        Self { premises, roots, plain, unread_stand_ins, beside_library }
    }
}

impl<'f> Features<'_, 'f> {
    /// Whether a build without the feature compiles a place as it is. Code under another option may be meant only
    /// for builds with the feature, or for none at all.
    pub fn is_plainly_exposed(&self, optional: &OptionalFeature, place: Place) -> bool {
        let Certainty { premises, roots, plain, .. } = &optional.certainty;
        let world = plain.get_or_init(|| {
            let options = Some(self.independent_options(optional));
            let mut reader = Reader::new(self.facts, Premises { options, ..premises.clone() });
            reader.is_library = optional.library.clone();
            reader.world(roots)
        });
        world.compiling(self.facts, place).meets(&optional.off)
    }

    fn is_weakly_inferred(&self, optional: &OptionalFeature) -> bool {
        let is_common = !self.feature(optional).words.is_empty();
        optional.origin.is_some_and(|origin| {
            is_common || optional.alternatives.len() > 1 || self.facts.file(origin.file).role.is_build()
        })
    }

    /// Large projects leave whole folders to a common library, and name it in many macros. So where its condition is
    /// inferred, or any condition comes from a build file, a header needs a sign that some build reads it without.
    pub(super) fn is_known_to_be_built_without(&self, leak: Leak<'f>, site: &Site<'f>) -> bool {
        let (optional, place) = (leak.optional, site.place());
        let (facts, feature) = (self.facts, self.feature(optional));
        let is_common = !feature.words.is_empty();
        if !self.is_weakly_inferred(optional) {
            return true;
        }
        let file = facts.file(place.file);
        let is_its_own = file.path.parent().is_some_and(|folder| is_named_after(feature, folder.as_os_str()))
            || file.path.file_name().is_some_and(|name| names_feature(feature, name.as_encoded_bytes()))
                && !facts.names_any(place.file, &optional.switches);
        // An alias for one vendor's library often stands for a type that another vendor's declares.
        let is_alias = |name: Loc<'f>| self.sema.referents(name).iter().any(|it| it.kind() == DeclKind::Alias);
        if is_its_own && (is_common || file.role == Role::Header)
            || is_common && !leak.is_direct && site.name().is_some_and(is_alias)
        {
            return false;
        }
        let arms = file.outline.enclosing(file.outline.branch_at(place.offset));
        let tests: Vec<String> = arms
            .filter(|&arm| !file.outline.branches[arm].include_guard)
            .filter_map(|arm| spelled(file, arm))
            .collect();
        // Two libraries that go by one word do one job, and the other may supply the name.
        let is_for_rival = |name: &[u8]| {
            let mut rivals = facts.project.config.features.iter();
            rivals.any(|it| it.words.iter().any(|word| feature.words.contains(word)) && names_feature(it, name))
        };
        let is_other_switch = |name: &[u8]| {
            (names_feature(feature, name) || is_for_rival(name) || name.starts_with(b"_") && !name.starts_with(b"__"))
                && !optional.switches.iter().any(|own| own == name)
        };
        let shows_it = |id: FileId| {
            let hints = &facts.project.hints;
            facts.names_any(id, &optional.switches)
                || self.always_built().contains(id)
                || hints.commands.contains_key(&id)
                || hints.errors.iter().any(|error| error.file == place.file)
        };
        let readers =
            || facts.graph().includers([place.file], |edge| self.is_exposed(optional, facts.include_place(edge)));
        !tests.iter().flat_map(|test| macros_in(test.as_bytes())).any(is_other_switch)
            && (matches!(file.role, Role::Source(_)) || readers().iter().any(shows_it))
    }

    /// The options that every build sets, and those under which the project still asks for the feature.
    fn independent_options(&self, optional: &OptionalFeature) -> FxHashSet<Vec<u8>> {
        let given = build::given_macros(self.facts.project).into_iter().filter(|given| given.is_always);
        let mut given: Vec<&[u8]> = given.map(|given| given.name).collect();
        // With the feature's own switch among them, they are the options that a build can set.
        if given.iter().any(|name| optional.switches.iter().any(|own| own == name)) {
            given.clear();
        }
        let set = given.into_iter().chain(build::commanded_macros(self.facts.project, |_| true));
        let mut options: FxHashSet<Vec<u8>> = set.map(<[u8]>::to_vec).collect();
        // Other options often need a common library, as NCCL does CUDA, and the build files see to that.
        if self.is_weakly_inferred(optional) {
            return options.into_iter().chain(optional.switches.iter().cloned()).collect();
        }
        // A build may have any other feature without this one.
        options.extend(self.optionals().iter().flat_map(|other| &other.switches).cloned());
        let is_switch = |word: &[u8]| optional.switches.iter().any(|switch| switch == word);
        for (_, file) in self.facts.project.files() {
            let outline = &file.outline;
            for (index, branch) in outline.branches.iter().enumerate() {
                let opener = outline.directives[branch.opener].span.of(&file.bytes);
                if opener.split(|&byte| !is_name_byte(byte)).any(is_switch) {
                    for test in outline.enclosing(Some(index)).filter_map(|arm| spelled(file, arm)) {
                        options.extend(macros_in(test.as_bytes()).into_iter().map(<[u8]>::to_vec));
                    }
                }
            }
        }
        options
    }

    /// Whether a file never meets the library's header, but one of another library, which must then supply its names.
    pub(super) fn gets_names_elsewhere(&self, optional: &OptionalFeature, file: FileId) -> bool {
        let graph = self.facts.graph();
        let beside_library = optional.certainty.beside_library.get_or_init(|| {
            let includes_it =
                |&id: &FileId| self.facts.file(id).outline.live().any(|(at, _)| self.is_include_of(optional, id, at));
            let direct = self.facts.project.files().map(|(id, _)| id).filter(includes_it);
            graph.closure(graph.includers(direct, |_| true).iter(), |_| true)
        });
        let has_unknown_header = |id: FileId| {
            let file = self.facts.file(id);
            let mut outside = file.outline.live().filter(|(index, _)| graph.targets(id, *index).next().is_none());
            outside.any(|(_, line)| {
                line.include(&file.bytes).is_some_and(|it| !self.sema.is_known_header(file.spelling(it.header)))
            })
        };
        self.feature(optional).newer_part_of.is_none()
            && !beside_library.contains(file)
            && graph.closure(graph.includers([file], |_| true).iter(), |_| true).iter().any(has_unknown_header)
    }

    /// Whether a file gets a header that cannot be read, only without the feature or named as its stand-in. It may declare any name.
    pub(super) fn may_have_unread_stand_ins(&self, optional: &OptionalFeature, file: FileId) -> bool {
        let homes = optional.certainty.unread_stand_ins.get_or_init(|| {
            let has_one = |&id: &FileId| {
                let file = self.facts.file(id);
                file.outline.live().any(|(index, line)| {
                    let truth = optional.world.branch(id, line.branch);
                    let is_named_for_it = line.include(&file.bytes).is_some_and(|include| {
                        let header = file.spelling(include.header).to_ascii_lowercase();
                        header.contains_str(self.feature(optional).name.to_ascii_lowercase()) && names_stand_in(&header)
                    });
                    line.kind == DirectiveKind::Include
                        && (!truth.yes.meets(&optional.on) || is_named_for_it)
                        && self.is_exposed(optional, Place { file: id, offset: line.span.start })
                        && self
                            .facts
                            .graph()
                            .targets(id, index)
                            .all(|target| self.facts.file(target).refusal().is_some())
                        && line
                            .include(&file.bytes)
                            .is_none_or(|it| !self.sema.is_known_header(file.spelling(it.header)))
                })
            };
            self.facts.project.files().map(|(id, _)| id).filter(has_one).collect()
        });
        homes.iter().any(|&home| self.always_sees(optional, file, home))
    }
}
