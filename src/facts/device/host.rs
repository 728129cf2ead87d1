//! What a host compiler reads: its sources, the headers that they reach, and the headers from outside that it has seen.

use bstr::ByteSlice;

use super::table::{Group, TOOLKIT, WORDS};
use crate::facts::conditions::{Premises, Reader, Set, World, is_platform_macro, macros_in, spelled};
use crate::facts::{Answer, Facts, FileId, FileSet, Language, Memo, Place, Role, build};
use crate::scan::{DirectiveKind, Kind};

pub struct Host {
    world: World,
    /// Host sources and listed headers.
    roots: FileSet,
    /// Sources with a host suffix that hold device code of their own, and so may well be compiled as CUDA.
    pub doubtful: FileSet,
    /// For a group of names, the files that include a header which declares them; for `None`, one that may.
    providers: Memo<Option<usize>, std::sync::Arc<FileSet>>,
}

impl<'f> Facts<'f> {
    pub(super) fn host(&'f self) -> &'f Host {
        self.host.get_or_init(|| {
            let fixed = WORDS.undefined.iter().map(|name| (name.clone().into_bytes(), None)).collect();
            let mut reader =
                Reader::new(self, Premises { fixed, variables: self.options_around_device_files(), library: None });
            let own = self.project.files().filter(|(_, file)| !file.foreign);
            let candidates = own.filter(|(id, file)| match file.role {
                Role::Source(language) => language != Language::Device && !self.is_built_as_cuda(*id),
                role => role == Role::Header && self.project.config.host_headers.matches(&file.path),
            });
            let (mut roots, mut doubtful) = (FileSet::default(), FileSet::default());
            for (id, file) in candidates {
                let is_seen = self.project.hints.commands.contains_key(&id)
                    || self.project.hints.errors.iter().any(|error| error.source == Some(id));
                let may_be_cuda = file.role != Role::Header && !is_seen && self.has_device_code(&mut reader, id);
                if may_be_cuda {
                    doubtful.insert(id)
                } else {
                    roots.insert(id)
                };
            }
            let world = reader.world(&roots.iter().map(|root| (root, Set::All)).collect::<Vec<_>>());
            let world = world.with_files(&mut reader, doubtful.iter());
            Host { world, roots, doubtful, providers: Memo::default() }
        })
    }

    /// The build options that decide whether one source includes another, as `#ifndef WITH_CUDA` does for a `.cu` file.
    /// They are followed exactly, because the included file tests them too.
    fn options_around_device_files(&self) -> Vec<Vec<u8>> {
        let sources = self.project.files().filter(|(_, file)| matches!(file.role, Role::Source(_)));
        let mut options = Vec::new();
        for edge in sources.flat_map(|(id, _)| self.graph().to(id)) {
            let (file, outline) = (self.file(edge.from), &self.file(edge.from).outline);
            let arms =
                outline.enclosing(outline.directives[edge.directive].branch).flat_map(|branch| outline.group(branch));
            for test in arms.filter_map(|arm| spelled(file, arm)) {
                let is_option = |name: &&[u8]| !is_platform_macro(name) && !options.contains(&name.to_vec());
                let new: Vec<Vec<u8>> =
                    macros_in(test.as_bytes()).into_iter().filter(is_option).map(<[u8]>::to_vec).collect();
                options.extend(new);
            }
        }
        options.truncate(12);
        options
    }

    fn is_built_as_cuda(&self, id: FileId) -> bool {
        let file = self.file(id);
        if let Some(commands) = self.project.hints.commands.get(&id) {
            return commands.iter().all(|command| command.language == Language::Device);
        }
        let name = file.path.file_name().unwrap_or_default().as_encoded_bytes();
        let says_so = |script: &FileId| {
            let script = self.file(*script);
            let is_above = file.path.starts_with(script.path.parent().unwrap_or(&script.path));
            let names_it = |at: usize| {
                let call = &script.bytes[script.bytes[..at].rfind_byte(b')').map_or(0, |end| end + 1)..];
                let call = &call[..call.find_byte(b')').unwrap_or(call.len())];
                // A list in a variable may hold any source.
                call.contains_str(name)
                    || call.contains_str("${") && script.bytes.contains_str(name)
                    || call.contains_str("glob(")
            };
            is_above
                && (WORDS.as_cuda.iter().any(|sign| script.bytes.find_iter(sign).any(names_it))
                    || build::statements(script)
                        .any(|line| WORDS.all_as_cuda.iter().any(|sign| line.contains_str(sign))))
        };
        self.project.config.device_sources.matches(&file.path) || self.cuda_scripts().iter().any(says_so)
    }

    fn cuda_scripts(&self) -> &[FileId] {
        self.cuda_scripts.get_or_init(|| {
            let has_sign =
                |bytes: &[u8]| WORDS.as_cuda.iter().chain(&WORDS.all_as_cuda).any(|sign| bytes.contains_str(sign));
            self.project
                .files()
                .filter(|(_, file)| file.role.is_build() && has_sign(&file.bytes))
                .map(|(id, _)| id)
                .collect()
        })
    }

    /// A launch, or a definition for the device alone.
    fn has_device_code(&self, reader: &mut Reader, id: FileId) -> bool {
        let file = self.file(id);
        if !file.bytes.contains_str("<<<") && !WORDS.device.iter().any(|word| file.bytes.contains_str(word)) {
            return false;
        }
        let code = &self.source(id).code;
        let is_qualifier = |words: &[String], masked: &crate::scan::Masked| {
            words.iter().any(|word| word.as_bytes() == masked.name().of(&file.bytes))
        };
        let definitions = code.masked.iter().filter(|masked| {
            let is_shared = code
                .masked_before(masked.before..masked.before + 1)
                .iter()
                .any(|other| is_qualifier(&WORDS.host, other));
            is_qualifier(&WORDS.device, masked)
                && !is_shared
                && code.decl_at(masked.before).is_some_and(|decl| decl.body != 0)
        });
        let launches = code.all().filter(|&at| code.kind(at) == Kind::LaunchOpen).map(|at| code.span(at));
        let mut places = launches.chain(definitions.map(|masked| masked.span()));
        places.any(|span| !reader.chain(id, file.outline.branch_at(span.start)).yes.is_empty())
    }

    /// Whether a host compiler reads a place. In a source that may be compiled as CUDA, that is unknown.
    pub fn is_host_reached(&'f self, place: Place) -> Answer {
        let host = self.host();
        match host.reads(self, place) {
            true if host.doubtful.contains(place.file) => Answer::Unknown,
            reads => reads.into(),
        }
    }

    /// The test under which a device compiler sees what the host must not.
    pub fn device_condition(&self) -> &'static str {
        let uses_hip = *self.uses_hip.get_or_init(|| {
            self.project.files().any(|(_, file)| {
                let lines = file.outline.live().filter(|(_, line)| line.kind != DirectiveKind::Define);
                file.path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("hip"))
                    || lines.into_iter().any(|(_, line)| {
                        WORDS.hip_signs.iter().any(|sign| line.span.of(&file.bytes).contains_str(sign))
                    })
            })
        });
        if uses_hip { &WORDS.hip_guard } else { &WORDS.guard }
    }
}

impl Host {
    pub(super) fn reaches(&self, file: FileId) -> bool {
        !self.world.reach(file).is_empty()
    }

    pub(super) fn reads(&self, facts: &Facts, place: Place) -> bool {
        !self.world.compiling(facts, place).is_empty() && !facts.is_documentation(place)
    }

    pub(super) fn follows(&self, facts: &Facts, edge: &crate::facts::Edge) -> bool {
        let offset = facts.file(edge.from).outline.directives[edge.directive].span.start;
        self.reads(facts, Place { file: edge.from, offset })
    }

    /// The includes that the host reads and that are not the project's, each with its number.
    pub(super) fn outside_includes<'f>(
        &self,
        facts: &Facts<'f>,
        id: FileId,
    ) -> impl Iterator<Item = (usize, &'f [u8])> {
        let file = facts.file(id);
        let read =
            file.outline.live().filter(move |(_, line)| self.reads(facts, Place { file: id, offset: line.span.start }));
        let outside = read.filter(move |(index, line)| {
            line.kind == DirectiveKind::Include && facts.graph().targets(id, *index).next().is_none()
        });
        outside.map(|(index, line)| {
            (index, line.include(&file.bytes).map_or(&b""[..], |include| include.header.of(&file.bytes)))
        })
    }

    /// Whether each root that leads to a file includes one of these, which are closed under being included.
    pub(super) fn always_has(&self, facts: &Facts, file: FileId, providers: &FileSet) -> bool {
        providers.contains(file)
            || facts
                .graph()
                .includers([file], |edge| self.follows(facts, edge))
                .iter()
                .filter(|&root| self.roots.contains(root) || self.doubtful.contains(root))
                .all(|root| providers.contains(root))
    }

    /// Whether a header from outside has declared the names of a group wherever the host reads a file.
    pub(super) fn knows(&self, facts: &Facts, file: FileId, group: &Group) -> Answer {
        let Some(accepting) = &group.accepted_after else { return Answer::No };
        let including = |key: Option<usize>, wanted: &dyn Fn(&[u8]) -> bool| {
            self.providers.get(key, || {
                let files = facts.project.files().map(|(id, _)| id).filter(|&id| self.reaches(id));
                let direct = files.filter(|&id| self.outside_includes(facts, id).any(|(_, header)| wanted(header)));
                facts.graph().includers(direct, |edge| self.follows(facts, edge)).into()
            })
        };
        let declaring =
            including(Some(group.index), &|header| accepting.matches(header) || TOOLKIT.device_headers.matches(header));
        if self.always_has(facts, file, &declaring) {
            return Answer::Yes;
        }
        // Any library's header may include the toolkit's. Few include the one for the builtin variables.
        let is_foreign =
            |header: &[u8]| !facts.library().is_standard_header(header) && !TOOLKIT.host_headers.matches(header);
        let either: FileSet = declaring.iter().chain(including(None, &is_foreign).iter()).collect();
        if group.kind != super::table::NameKind::Variable && self.always_has(facts, file, &either) {
            Answer::Unknown
        } else {
            Answer::No
        }
    }
}
