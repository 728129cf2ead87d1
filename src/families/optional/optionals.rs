//! Optional dependencies: their conditions, and what a build without them compiles.

use std::path::Path;

use super::Features;
use super::certainty::Certainty;
use super::inference::infer;
use super::roots::Roots;
use super::suspects::Suspects;
use crate::config::Feature;
use crate::parse::{Decl, DirectiveKind};
use crate::project::{
    File, FileId, FileSet, Place, Premises, Reader, Role, Set, World, build, joined, macros_in, number_in,
    simple_condition, spelled, variables_in, version_check,
};
use crate::text::{self, Span, count};

/// How many presumed sources a note names.
const MAX_NAMED: usize = 3;
/// How many macros that an `#error` or a `#define` ties to the condition's own are followed exactly.
const MAX_RELATED: usize = 12;

/// A feature that the project can be built without. It is a part of `Lasting`, and keeps to its rules.
pub struct OptionalFeature {
    pub(super) index: usize,
    pub condition: String,
    /// The guards that an inferred condition joins, where parts of the project have a macro each.
    pub(super) alternatives: Vec<String>,
    /// The `#if` that the condition was inferred from; `None` if it is configured.
    pub origin: Option<Place>,
    /// The sources that are presumed to be built only with the feature.
    pub presumed: Vec<FileId>,
    /// Copies of the library's own headers.
    pub library: FileSet,
    /// The configurations without the feature, and those with it.
    pub off: Set,
    pub on: Set,
    pub world: World,
    /// The headers that some file includes only with the feature.
    pub(super) guarded_headers: std::sync::OnceLock<FileSet>,
    pub(super) suspects: std::sync::OnceLock<Suspects>,
    /// The macros by which a file may test the condition.
    pub(super) switches: Vec<Vec<u8>>,
    pub(super) certainty: Certainty,
}

impl<'f> Features<'_, 'f> {
    pub fn optionals(&self) -> &'f [OptionalFeature] {
        self.lasting().optionals.get_or_init(|| {
            (0..self.facts.project.config.features.len()).filter_map(|index| self.optional(index)).collect()
        })
    }

    pub fn feature(&self, optional: &OptionalFeature) -> &'f Feature {
        &self.facts.project.config.features[optional.index]
    }

    /// Whether a directive includes one of the feature's headers, and not a project's wrapper of the same name.
    pub(super) fn includes_library(&self, feature: &Feature, library: &FileSet, id: FileId, directive: usize) -> bool {
        let file = self.facts.file(id);
        file.outline.directives[directive].include(&file.bytes).is_some_and(|include| {
            let header = file.spelling(include.header);
            let mut targets = self.facts.graph().targets(id, directive).peekable();
            match targets.peek() {
                None => feature.headers.matches(header),
                Some(_) if feature.newer_part_of.is_some() => feature.headers.matches(header),
                Some(_) => targets.any(|target| library.contains(target)),
            }
        })
    }

    pub fn is_include_of(&self, optional: &OptionalFeature, file: FileId, directive: usize) -> bool {
        self.includes_library(self.feature(optional), &optional.library, file, directive)
    }

    /// The checks of the library's version that a build without it would fail.
    pub fn version_checks(&self, optional: &OptionalFeature, id: FileId) -> Vec<Span> {
        let file = self.facts.file(id);
        let errors = file.outline.live().filter(|(_, line)| {
            line.kind == DirectiveKind::Error && self.is_exposed(optional, Place { file: id, offset: line.span.start })
        });
        errors.filter_map(|(error, _)| version_check(file, error, &self.feature(optional).symbols)).collect()
    }

    /// The files that have the name of one of the feature's headers and declare its symbols.
    fn library_files(&self, feature: &Feature) -> FileSet {
        let is_named = |path: &Path| {
            let name = path.to_string_lossy().replace('\\', "/");
            let name = name.strip_suffix(".in").unwrap_or(&name);
            let tails = std::iter::once(name).chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]));
            let headers = || feature.newer_part_of.iter().chain([&feature.headers]);
            tails.into_iter().any(|tail| headers().any(|it| it.matches(tail.as_bytes())))
        };
        let declares = |id: FileId| {
            let file = self.facts.file(id);
            let wraps = file.outline.live().any(|(_, line)| {
                line.include(&file.bytes).is_some_and(|include| {
                    file.spelling(include.header).rsplit(|&byte| byte == b'/').next()
                        == file.path.file_name().map(|name| name.as_encoded_bytes())
                })
            });
            let code = self.facts.project.code(id);
            let is_symbol = |decl: &Decl| decl.is_named() && feature.symbols.matches(code.text(decl.name));
            file.foreign
                || file.role == Role::HeaderTemplate
                || feature.newer_part_of.is_some() && !wraps
                || !wraps && code.decls.iter().any(is_symbol)
        };
        let named = self.facts.project.files().filter(|(_, file)| !file.role.is_build() && is_named(&file.path));
        named.map(|(id, _)| id).filter(|&id| declares(id)).collect()
    }

    fn optional(&self, index: usize) -> Option<OptionalFeature> {
        let feature = &self.facts.project.config.features[index];
        let is_included = |file: &File| {
            let mut includes = file.outline.live().filter_map(|(_, line)| line.include(&file.bytes));
            includes.any(|include| feature.headers.matches(file.spelling(include.header)))
        };
        if feature.condition.is_none() && !self.facts.project.files().any(|(_, file)| is_included(file)) {
            return None;
        }
        let is_used = |file: &File| is_included(file) || feature.symbols.may_be_in(&file.bytes);
        if feature.newer_part_of.is_some() && !self.facts.project.files().any(|(_, file)| is_used(file)) {
            return None;
        }
        let library = self.library_files(feature);
        if let Some(copy) = library.iter().find(|&copy| self.stands_in_for_library(feature, copy)) {
            let note = format!("{} stands in for {}, so no build lacks it", self.facts.file(copy).name(), feature.name);
            self.lasting().notes.push(note);
            return None;
        }
        let (alternatives, origin) = match &feature.condition {
            Some((condition, _)) => (vec![condition.clone()], None),
            None => infer(self, feature, &library).map(|(guards, origin)| (guards, Some(origin)))?,
        };
        let condition = joined(&alternatives, "||");
        let own: Vec<Vec<u8>> = macros_in(condition.as_bytes()).into_iter().map(<[u8]>::to_vec).collect();
        let variables = [variables_in(condition.as_bytes()), self.related_macros(&own)].concat();
        let switches = self.switches(&condition);
        let mut reader = Reader::new(
            self.facts,
            Premises { variables, encodings: feature.encodings.clone(), ..Premises::default() },
        );
        reader.is_library = library.clone();
        let truth = reader.condition(condition.as_bytes());
        let mut off = truth.no.clone();
        for name in &own {
            let (nonzero, defined) = reader.defined_by_project(name);
            let mut likely = vec![
                nonzero.complement().or(&reader.condition(name).yes),
                defined.complement().or(&reader.setting(name, None).complement()),
            ];
            // A project that tests with both `#if` and `#ifdef` builds as long as off means undefined.
            if origin.is_some() && !self.may_be_zero(name) {
                likely.push(reader.setting(name, None));
            }
            for narrower in likely {
                off = Some(off.and(&narrower)).filter(|off| !off.is_empty()).unwrap_or(off);
            }
        }
        let on = truth.yes.and(&off.complement());
        let present = if on.is_empty() { off.complement() } else { on.clone() };
        // Code that tests the parts of a version has thought of older releases.
        let parts = feature.newer_part_of.as_ref().map(|_| ["*_MAJOR", "*_MINOR", "*_PATCH"]);
        reader.premises().library =
            Some((feature.symbols.with(parts.into_iter().flatten()), feature.headers.clone(), present));
        let (roots, presumed) = Roots {
            features: self,
            facts: self.facts,
            feature,
            index,
            library: &library,
            macros: &own,
            switches: &switches,
            off: &off,
        }
        .find(&reader, origin.is_some());
        let world = reader.world(&roots);
        let certainty = Certainty::new(reader.premises().clone(), roots);
        Some(OptionalFeature {
            index,
            condition,
            alternatives,
            origin,
            guarded_headers: Default::default(),
            presumed,
            library,
            off,
            on,
            world,
            suspects: Default::default(),
            switches,
            certainty,
        })
    }

    /// The macros that decide whether the condition's own are defined, or that share an `#error` with them.
    fn related_macros(&self, own: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let mut related: Vec<Vec<u8>> = Vec::new();
        for (_, file) in self.facts.project.files() {
            for (_, line) in file.outline.live() {
                let defines = line.kind == DirectiveKind::Define && own.iter().any(|name| name == file.subject(line));
                if !defines && line.kind != DirectiveKind::Error {
                    continue;
                }
                let around =
                    file.outline.enclosing(line.branch).filter(|&branch| !file.outline.branches[branch].include_guard);
                let tests: Vec<String> =
                    around.flat_map(|branch| file.outline.group(branch)).filter_map(|arm| spelled(file, arm)).collect();
                let names: Vec<&[u8]> = tests.iter().flat_map(|test| macros_in(test.as_bytes())).collect();
                if defines || names.iter().any(|name| own.iter().any(|own| own == name)) {
                    for name in names.into_iter().map(<[u8]>::to_vec) {
                        if !own.contains(&name) && !related.contains(&name) && self.facts.definitions(&name).is_empty()
                        {
                            related.push(name);
                        }
                    }
                }
            }
        }
        related.truncate(MAX_RELATED);
        related
    }

    /// Whether a header or a build may define the macro as 0, or an `#error` demands that it be defined.
    fn may_be_zero(&self, name: &[u8]) -> bool {
        let in_header = self.facts.definitions(name).iter().any(|&found| {
            let file = self.facts.file(found.file);
            let keyword = file.outline.directives[found.directive].keyword.of(&file.bytes);
            keyword.ends_with(b"01")
                || self
                    .facts
                    .define(found)
                    .is_some_and(|define| !matches!(define.body.of(&file.bytes).trim_ascii(), b"" | b"1"))
        });
        let mut commanded = self.facts.project.hints.commands.values().flatten().flat_map(|command| &command.defines);
        let is_demanded = |(_, file): (FileId, &File)| {
            file.outline.directives.windows(2).any(|pair| {
                pair[1].kind == DirectiveKind::Error
                    && pair[1].branch.and_then(|arm| spelled(file, arm)).is_some_and(|test| {
                        simple_condition(&test)
                            .is_some_and(|it| it.is_negated && it.is_defined && it.name.as_bytes() == name)
                    })
            })
        };
        in_header
            || commanded.any(|(defined, value)| defined.as_bytes() == name && number_in(value) == Some(0))
            || build::may_define_as_zero(self.facts.project, name)
            || self.facts.project.files().any(is_demanded)
    }

    /// The features whose condition was inferred.
    pub fn inferences(&self) -> Vec<Inference> {
        let inference = |optional: &'f OptionalFeature| {
            let (condition, presumed) = (optional.condition.clone(), self.presumed_sources(optional));
            Some(Inference {
                feature: self.feature(optional).name.clone(),
                condition,
                origin: optional.origin?,
                presumed,
            })
        };
        self.optionals().iter().filter_map(inference).collect()
    }

    /// What the user should know of how the project was read, one sentence each.
    pub fn feature_notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.lasting().notes.iter().map(|(_, note)| note.clone()).collect();
        for optional in self.lasting().optionals.get().into_iter().flatten() {
            let (name, condition) = (&self.feature(optional).name, &optional.condition);
            if optional.off == Set::TooLarge {
                notes.push(format!("the condition of {name} is past the limit of what can be compared"));
            }
            if let Some(origin) = optional.origin {
                notes.push(format!(
                    "{name} is optional under `{condition}`, as inferred from {}",
                    self.facts.describe(origin)
                ));
            }
            notes.extend(self.build_lines_note(optional));
            let presumed = self.presumed_so_far(optional);
            if !presumed.is_empty() {
                let shown: Vec<String> =
                    presumed.iter().take(MAX_NAMED).map(|&file| self.facts.file(file).name()).collect();
                let rest = presumed.len() - shown.len();
                let more = if rest > 0 { format!(" and {}", count(rest, "other source")) } else { String::new() };
                notes.push(format!(
                    "presumed to be built only with {name}: {}{more}; `cxxmend init` writes that down for you to check",
                    text::printable(&shown.join(", "))
                ));
            }
        }
        notes
    }
}

/// A feature's condition as the project's own guards suggest it.
pub struct Inference {
    pub feature: String,
    pub condition: String,
    /// The `#if` that it came from.
    pub origin: Place,
    /// The sources that are presumed to be built only with the feature.
    pub presumed: Vec<FileId>,
}
