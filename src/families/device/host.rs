//! What a host compiler reads: its sources, and the headers that they reach.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::Device;
use super::provided::{Provider, Unprovided, Wanted};
use crate::libraries::{DEVICE_WORDS, TOOLKIT};
use crate::parse::{Directive, DirectiveKind, Kind, Masked};
use crate::project::{
    Answer, Edge, Facts, File, FileId, FileSet, Language, Memo, Place, Premises, Reader, Role, Set, World, build,
    is_platform_macro, macros_in, spelled,
};

/// How many build options are followed exactly. Any other may be either way.
const MAX_OPTIONS: usize = 12;

/// It is a part of `Lasting`, and keeps to its rules.
pub struct Host {
    world: World,
    /// The same where only those options are set that a host compiler is known to get. Others may be nvcc's alone.
    plain: OnceLock<World>,
    /// The same sources as either compiler may read them.
    either_side: OnceLock<World>,
    premises: Premises,
    /// Host sources and listed headers.
    roots: FileSet,
    reached: FileSet,
    /// The listed headers and what they include, which host code outside the project reads with any options.
    listed: FileSet,
    /// Sources with a host suffix that hold device code of their own, and so may well be compiled as CUDA.
    pub doubtful: FileSet,
    /// The build file by which any source may become CUDA.
    pub(super) blanket: Option<FileId>,
    /// The build may declare CUDA's words for every source.
    pub(super) is_forced: bool,
    pub(super) unprovided: Memo<(Wanted, Provider), Arc<Unprovided>>,
    /// For a macro, the files that some source reads without it.
    pub(super) undefined_in: Memo<Box<[u8]>, Arc<FileSet>>,
    /// For each of the toolkit's libraries, the files that include a part of it which the host cannot have.
    pub(super) library_users: OnceLock<Vec<FileSet>>,
}

fn is_named_for_device(file: &File) -> bool {
    let path = file.name().to_ascii_lowercase();
    path.split(|letter: char| !letter.is_alphanumeric())
        .any(|word| DEVICE_WORDS.device_paths.iter().any(|sign| sign == word))
}

pub(super) fn mentions_device_code(text: &[u8]) -> bool {
    text.contains_str("<<<") || DEVICE_WORDS.device.iter().any(|word| text.contains_str(word))
}

impl<'f> Device<'_, 'f> {
    pub(super) fn host(&self) -> &'f Host {
        self.lasting().host.get_or_init(|| {
            let fixed = DEVICE_WORDS.undefined.iter().map(|name| (name.clone().into_bytes(), None)).collect();
            let blanket = self.blanket_cuda_script();
            let undefined = blanket.map(|_| DEVICE_WORDS.device_options.clone()).unwrap_or_default();
            let mut variables = self.options_around_device_files();
            variables.retain(|option| !undefined.matches(option));
            let premises = Premises { fixed, undefined, variables, ..Premises::default() };
            let mut reader = Reader::new(self.facts, premises.clone());
            let has_cuda = self.has_cuda();
            let own = self.facts.project.files().filter(|(_, file)| has_cuda && !file.foreign);
            let candidates: Vec<_> = own
                .filter(|(id, file)| match file.role {
                    Role::Source(language) => {
                        language != Language::Device
                            && !self.is_built_as_cuda(*id)
                            && !(blanket.is_some() && is_named_for_device(file))
                    }
                    role => role == Role::Header && self.facts.project.config.host_headers.matches(&file.path),
                })
                .collect();
            let project = self.facts.project;
            let is_suspect = |&(id, file): &(FileId, &File)| {
                file.role != Role::Header && mentions_device_code(&file.bytes) && !project.code(id).all().is_empty()
            };
            let suspects = crate::parallel::map(&candidates, is_suspect);
            let (mut roots, mut doubtful) = (FileSet::default(), FileSet::default());
            for ((id, _), is_suspect) in candidates.into_iter().zip(suspects) {
                let may_be_cuda = is_suspect && !self.is_seen_in_build(id) && self.has_device_code(&mut reader, id);
                if may_be_cuda {
                    doubtful.insert(id)
                } else {
                    roots.insert(id)
                };
            }
            let world = reader.world(&roots.iter().map(|root| (root, Set::All)).collect::<Vec<_>>());
            let world = world.with_files(&mut reader, doubtful.iter());
            let reached =
                self.facts.project.files().map(|(id, _)| id).filter(|&id| !world.reach(id).is_empty()).collect();
            let headers = roots.iter().filter(|&root| self.facts.file(root).role == Role::Header);
            let is_read = |edge: &Edge| !world.compiling(self.facts, self.facts.include_place(edge)).is_empty();
            Host {
                listed: self.facts.graph().closure(headers, is_read),
                world,
                plain: OnceLock::new(),
                either_side: OnceLock::new(),
                premises,
                roots,
                doubtful,
                blanket,
                is_forced: self.build_may_provide(),
                unprovided: Memo::default(),
                undefined_in: Memo::default(),
                library_users: OnceLock::new(),
                reached,
            }
        })
    }

    pub(super) fn is_seen_in_build(&self, source: FileId) -> bool {
        let hints = &self.facts.project.hints;
        hints.commands.contains_key(&source) || hints.errors.iter().any(|error| error.source == Some(source))
    }

    /// Without any sign of CUDA, a name such as `__ffs` or `blockDim` is somebody else's.
    fn has_cuda(&self) -> bool {
        let has_sign = |_, file: &File| {
            let mut includes = file.outline.live().filter_map(|(_, line)| line.include(&file.bytes));
            file.path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("cuh"))
                || includes.any(|include| TOOLKIT.has_header(file.spelling(include.header)))
                || file.role.is_code() && DEVICE_WORDS.signs.is_match(&file.bytes)
        };
        self.facts.project.files().any(|(_, file)| file.role == Role::Source(Language::Device))
            || self.facts.project.map_files(has_sign).contains(&true)
    }

    /// The options that the build, a generated header or a host source sets for a host compiler.
    fn host_options(&self, host: &Host) -> FxHashSet<Vec<u8>> {
        let commanded = build::commanded_macros(self.facts.project, |language| language != Language::Device);
        // An option may then be the very one that hands the sources to the device compiler.
        if self.may_build_any_source_as_cuda() {
            return commanded.map(<[u8]>::to_vec).collect();
        }
        let is_for_device =
            |given: &build::Given| DEVICE_WORDS.device_flags.iter().any(|sign| given.line.contains_str(sign));
        let (for_device, others): (Vec<_>, Vec<_>) =
            build::given_macros(self.facts.project).into_iter().partition(is_for_device);
        let given = others.iter().map(|given| given.name).filter(|&name| for_device.iter().all(|it| it.name != name));
        let defined = self.facts.project.files().flat_map(|(id, file)| {
            let sets = move |line: &Directive| {
                line.kind == DirectiveKind::Configured
                    || line.kind == DirectiveKind::Define
                        && host.roots.contains(id)
                        && file.outline.is_unconditional(line.branch)
            };
            file.outline.live().filter(move |(_, line)| sets(line)).map(|(_, line)| file.subject(line))
        });
        // Host code that must not have an option may remove it again.
        let given = given.filter(|name| !self.facts.is_ever_removed(name));
        given.chain(commanded).chain(defined).map(<[u8]>::to_vec).collect()
    }

    /// Whether a host compiler reads a place without an option that only a device compiler may ever get.
    pub(super) fn is_plainly_host_reached(&self, place: Place) -> bool {
        let host = self.host();
        let world = host.plain.get_or_init(|| {
            let options = Some(self.host_options(host));
            let mut reader = Reader::new(self.facts, Premises { options, ..host.premises.clone() });
            // Where a wrapper may be the compiler, any source may be one that only it is given.
            let has_wrapper = DEVICE_WORDS.wrappers.iter().any(|wrapper| self.facts.build_mentions(wrapper))
                || self.has_open_device_rule();
            let is_sure = |&root: &FileId| {
                !has_wrapper || self.facts.file(root).role == Role::Header || self.is_seen_in_build(root)
            };
            let world =
                reader.world(&host.roots.iter().filter(is_sure).map(|root| (root, Set::All)).collect::<Vec<_>>());
            world.with_files(&mut reader, host.doubtful.iter())
        });
        !world.compiling(self.facts, place).is_empty()
    }

    /// Whether some host build may set the options around a place. One that has failed may have set any.
    pub(super) fn may_host_get_option(&self, place: Place) -> bool {
        self.host().is_listed(place.file)
            || !self.facts.project.hints.errors.is_empty()
            || self.is_plainly_host_reached(place)
    }

    /// Whether a device compiler would read a place in the host's sources. If not, no guard for CUDA hides it.
    pub(super) fn is_read_on_either_side(&self, place: Place) -> bool {
        let host = self.host();
        let world = host.either_side.get_or_init(|| {
            let starts: Vec<_> = host.starts().map(|root| (root, Set::All)).collect();
            Reader::new(self.facts, Premises::default()).world(&starts)
        });
        !world.compiling(self.facts, place).is_empty()
    }

    /// The build options that decide whether one source includes another, as `#ifndef WITH_CUDA` does for a `.cu` file.
    /// They are followed exactly, because the included file tests them too.
    fn options_around_device_files(&self) -> Vec<Vec<u8>> {
        let sources = self.facts.project.files().filter(|(_, file)| matches!(file.role, Role::Source(_)));
        let mut options = Vec::new();
        for edge in sources.flat_map(|(id, _)| self.facts.graph().to(id)) {
            let (file, outline) = (self.facts.file(edge.from), &self.facts.file(edge.from).outline);
            let arms =
                outline.enclosing(outline.directives[edge.directive].branch).flat_map(|branch| outline.group(branch));
            for test in arms.filter_map(|arm| spelled(file, arm)) {
                let is_option = |name: &&[u8]| !is_platform_macro(name) && !options.contains(&name.to_vec());
                let new: Vec<Vec<u8>> =
                    macros_in(test.as_bytes()).into_iter().filter(is_option).map(<[u8]>::to_vec).collect();
                options.extend(new);
            }
        }
        options.truncate(MAX_OPTIONS);
        options
    }

    /// A launch, or a definition for the device alone.
    fn has_device_code(&self, reader: &mut Reader, id: FileId) -> bool {
        let file = self.facts.file(id);
        let code = &self.facts.source(id).code;
        let is_qualifier =
            |words: &[String], masked: &Masked| words.iter().any(|word| word.as_bytes() == code.masked_text(masked));
        let definitions = code.masked.iter().filter(|masked| {
            let is_shared = code
                .masked_before(masked.before..masked.before + 1)
                .iter()
                .any(|other| is_qualifier(&DEVICE_WORDS.host, other));
            is_qualifier(&DEVICE_WORDS.device, masked)
                && !is_shared
                && code.decl_at(masked.before).is_some_and(|decl| decl.has_body())
        });
        let launches = code.all().filter(|&at| code.kind(at) == Kind::LaunchOpen).map(|at| code.span(at));
        let mut places = launches.chain(definitions.map(|masked| masked.span()));
        places.any(|span| !reader.chain(id, file.outline.branch_at(span.start)).yes.is_empty())
    }

    /// Whether a host compiler reads a place. In a source that may be compiled as CUDA, that is unknown.
    pub fn is_host_reached(&self, place: Place) -> Answer {
        let host = self.host();
        match host.reads(self.facts, place) {
            true if host.doubtful.contains(place.file) => Answer::Unknown,
            reads => reads.into(),
        }
    }

    /// The test under which a device compiler sees what the host must not.
    pub fn device_condition(&self) -> &'static str {
        let uses_hip = *self.lasting().uses_hip.get_or_init(|| {
            self.facts.project.files().filter(|(_, file)| !file.foreign).any(|(_, file)| {
                let lines = file.outline.live().filter(|(_, line)| line.kind != DirectiveKind::Define);
                file.path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("hip"))
                    || lines.into_iter().any(|(_, line)| {
                        DEVICE_WORDS.hip_signs.iter().any(|sign| line.span.of(&file.bytes).contains_str(sign))
                    })
            })
        });
        if uses_hip { &DEVICE_WORDS.hip_guard } else { &DEVICE_WORDS.guard }
    }
}

impl Host {
    pub(super) fn reaches(&self, file: FileId) -> bool {
        self.reached.contains(file)
    }

    pub(super) fn is_listed(&self, file: FileId) -> bool {
        self.listed.contains(file)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = FileId> {
        self.reached.iter()
    }

    /// The files that are compiled on their own.
    pub(super) fn starts(&self) -> impl Iterator<Item = FileId> {
        self.roots.iter().chain(self.doubtful.iter())
    }

    pub(super) fn reads(&self, facts: &Facts, place: Place) -> bool {
        !self.world.compiling(facts, place).is_empty()
    }

    pub(super) fn may_skip(&self, file: FileId, branch: Option<usize>) -> bool {
        !self.world.branch(file, branch).no.is_empty()
    }

    pub(super) fn follows(&self, facts: &Facts, edge: &Edge) -> bool {
        self.reads(facts, facts.include_place(edge))
    }

    /// The includes that the host reads and that are not the project's.
    pub(super) fn outside_includes<'f>(
        &self,
        facts: &Facts<'f>,
        id: FileId,
    ) -> impl Iterator<Item = (Place, &'f [u8])> {
        let file = facts.file(id);
        let outside = file.outline.live().filter(move |(index, line)| {
            line.kind == DirectiveKind::Include && facts.graph().targets(id, *index).next().is_none()
        });
        let headers = outside.map(move |(_, line)| {
            let header = line.include(&file.bytes).map_or(&b""[..], |include| file.spelling(include.header));
            (Place { file: id, offset: line.span.start }, header)
        });
        headers.filter(move |(place, _)| self.reads(facts, *place))
    }
}
