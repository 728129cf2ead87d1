//! What build files say of CUDA: the sources that they compile as such, and the headers that they force on the rest.

use std::path::PathBuf;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::Device;
use crate::libraries::DEVICE_WORDS;
use crate::project::{Command, File, FileId, Language, Listing, Project, Role, bazel_listings, build};

impl Device<'_, '_> {
    pub(super) fn is_built_as_cuda(&self, id: FileId) -> bool {
        let (project, file) = (self.facts.project, self.facts.file(id));
        if let Some(commands) = project.hints.commands.get(&id) {
            return commands.iter().all(|command| command.language == Language::Device);
        }
        let makefiles = self.lasting().make_rules.get_or_init(|| {
            let rules = self.cuda_scripts().iter().map(|&script| MakeRules::read(self.facts.file(script)));
            rules.filter(|rules| !rules.names.is_empty() || !rules.variables.is_empty()).collect()
        });
        let marked = self.lasting().cuda_sources.get_or_init(|| CudaSources::read(project));
        project.config.device_sources.matches(&file.path)
            || marked.folders.iter().any(|folder| file.path.starts_with(folder))
            || marked.listings.iter().any(|listing| listing.means(project, &file.path))
            || makefiles.iter().any(|rules| rules.compile(file))
    }

    /// A CMake module that makes CUDA of sources which it does not name, as libraries do that run one code on any device.
    /// Compile commands or a log tell what a host compiler really reads.
    pub(super) fn blanket_cuda_script(&self) -> Option<FileId> {
        let project = self.facts.project;
        let is_told = !project.hints.commands.is_empty() || !project.hints.errors.is_empty();
        self.lasting().cuda_sources.get_or_init(|| CudaSources::read(project)).blanket.filter(|_| !is_told)
    }

    /// Whether the build has any way to compile a source as CUDA whatever its suffix.
    pub(super) fn may_build_any_source_as_cuda(&self) -> bool {
        let project = self.facts.project;
        let signs = DEVICE_WORDS.all_as_cuda.iter().chain(&DEVICE_WORDS.wrappers);
        project.cmake().commands.iter().any(sets_language)
            || signs.into_iter().any(|sign| self.facts.build_mentions(sign))
    }

    /// Whether a Makefile may hand sources to a device compiler without naming them there.
    pub(super) fn has_open_device_rule(&self) -> bool {
        let scripts = self.cuda_scripts().iter().map(|&id| self.facts.file(id));
        scripts.filter(|script| script.role == Role::Script && !script.foreign).any(has_open_rule)
    }

    /// Says so if device options are presumed off.
    pub fn blanket_note(&self) -> Option<String> {
        let script = self.facts.file(self.lasting().host.get()?.blanket?).name();
        Some(format!(
            "{script} can make any source CUDA, so code under options like USE_CUDA is presumed not to reach a host compiler; compile_commands.json or --from-log tells"
        ))
    }

    fn cuda_scripts(&self) -> &[FileId] {
        self.lasting().cuda_scripts.get_or_init(|| {
            let is_for_cuda = |file: &File| file.role == Role::Script && names_device_compiler(&file.bytes);
            let scripts = self.facts.project.files().filter(|(_, file)| file.role.is_build() && is_for_cuda(file));
            scripts.map(|(id, _)| id).collect()
        })
    }

    /// Whether the build may give every source the qualifiers, by a flag or a precompiled header.
    pub(super) fn build_may_provide(&self) -> bool {
        DEVICE_WORDS.forced.iter().any(|sign| self.facts.build_mentions(sign))
    }
}

/// What CMake, Bazel and the flags of any build compile as CUDA whatever its suffix.
#[derive(Default)]
pub(super) struct CudaSources {
    listings: Vec<Listing>,
    /// All sources below these are.
    folders: Vec<PathBuf>,
    blanket: Option<FileId>,
}

impl CudaSources {
    fn read(project: &Project) -> Self {
        let (cmake, mut all) = (project.cmake(), Self::default());
        for command in &cmake.commands {
            let script = project.file(command.file);
            let has_flag = makes_any_source_cuda(command);
            let is_for_files = ["set_source_files_properties", "set_property"].contains(&command.name.as_str());
            let marked: Vec<&Command> = if sets_language(command) || has_flag && is_for_files {
                vec![command]
            } else if has_flag && (command.name.starts_with("target_") || command.name == "set_target_properties") {
                cmake.of_target(command, command.word(0)).collect()
            } else {
                let sets_compiler = command.variable() == Some("CMAKE_CXX_COMPILER")
                    && names_device_compiler(command.word(1).as_bytes());
                if has_flag || sets_compiler {
                    all.folders.push(command.folder.clone());
                }
                continue;
            };
            let is_unread = marked.is_empty();
            let (listings, is_open) = cmake.paths_of(project, marked);
            if (is_open || is_unread) && script.path.ends_with("CMakeLists.txt") {
                // What the variable holds is not known, so it may be any source that the script has.
                all.listings.extend(
                    cmake
                        .paths_of(project, cmake.commands.iter().filter(|other| other.file == command.file).collect())
                        .0,
                );
            } else if listings.is_empty() && !script.foreign && !script.path.ends_with("CMakeLists.txt") {
                all.blanket = all.blanket.or(Some(command.file));
            }
            all.listings.extend(listings);
        }
        for (_, script) in project.files().filter(|(_, file)| file.role == Role::Script) {
            if DEVICE_WORDS.all_as_cuda.iter().any(|flag| build::says(script, flag)) {
                all.folders.push(script.path.parent().unwrap_or(&script.path).to_owned());
            }
        }
        let is_cuda_rule = |listing: &Listing| {
            let rule = project.file(listing.file).bytes[listing.list..].split_str("\n)").next().unwrap_or_default();
            has_any(listing.rule.as_bytes(), &DEVICE_WORDS.device_rules) || has_any(rule, &DEVICE_WORDS.all_as_cuda)
        };
        all.listings.extend(bazel_listings(project).into_iter().filter(is_cuda_rule));
        all
    }
}

/// Whether a command has a flag such as `-x cu`, and not only for what is CUDA already.
fn makes_any_source_cuda(command: &Command) -> bool {
    let text = command.words().collect::<Vec<_>>().join(" ");
    let is_for_cuda_alone = |before: &str| {
        let expression = before.rsplit_once("$<$<COMPILE_LANGUAGE:CUDA>:");
        expression.is_some_and(|(_, inside)| !inside.contains('>'))
    };
    DEVICE_WORDS.all_as_cuda.iter().any(|flag| text.match_indices(flag).any(|(at, _)| !is_for_cuda_alone(&text[..at])))
}

/// Whether a command gives some files a property by which CMake, FindCUDA or FindHIP hands them to a device compiler.
fn sets_language(command: &Command) -> bool {
    let is_for_device =
        |language: &str| DEVICE_WORDS.languages.iter().any(|own| own == language) || language.starts_with("${");
    let is_for_files =
        command.name == "set_source_files_properties" || command.name == "set_property" && command.word(0) == "SOURCE";
    is_for_files
        && (command.value_of("LANGUAGE").is_some_and(is_for_device)
            || DEVICE_WORDS.format_properties.iter().any(|it| command.has(it)))
}

fn has_any(text: &[u8], signs: &[String]) -> bool {
    signs.iter().any(|sign| text.contains_str(sign))
}

fn names_device_compiler(text: &[u8]) -> bool {
    has_any(&text.to_ascii_lowercase(), &DEVICE_WORDS.device_compilers)
}

/// Which sources a Makefile compiles with a device compiler: by a rule for them, or as its compiler for all.
#[derive(Default)]
pub(super) struct MakeRules {
    folder: PathBuf,
    /// The last part of each word of those rules.
    names: FxHashSet<Vec<u8>>,
    /// The variables, such as `CXX`, that are set to a device compiler.
    variables: FxHashSet<Vec<u8>>,
}

impl MakeRules {
    fn read(script: &File) -> Self {
        let mut rules = Self { folder: script.path.parent().unwrap_or(&script.path).to_owned(), ..Self::default() };
        let mut head: &[u8] = b"";
        for line in build::statements(script) {
            if !line.starts_with(b"\t") {
                head = if line.contains(&b':') { line } else { b"" };
                if let Some((variable, value)) = line.split_once_str("=")
                    && value.fields().next().is_some_and(names_device_compiler)
                {
                    rules.variables.insert(variable.trim_with(|c| " :?".contains(c)).to_vec());
                }
            } else if line.fields().next().is_some_and(names_device_compiler) {
                let words = [head, line].into_iter().flat_map(|text| text.split(|byte| b" \t\r:".contains(byte)));
                rules.names.extend(words.filter_map(|word| word.rsplit_str("/").next()).map(<[u8]>::to_vec));
            }
        }
        rules
    }

    fn compile(&self, source: &File) -> bool {
        let name = source.path.file_name().unwrap_or_default().as_encoded_bytes();
        let suffix = source.path.extension().unwrap_or_default().as_encoded_bytes();
        let compiler: &[u8] = if suffix == b"c" { b"CC" } else { b"CXX" };
        let patterns = [("%.", ""), ("*.", ""), ("$*.", ""), (".", ".o")];
        let has_pattern = |(before, after): (&str, &str)| {
            self.names.contains(&[before.as_bytes(), suffix, after.as_bytes()].concat())
        };
        source.path.starts_with(&self.folder)
            && (self.variables.contains(compiler) || self.names.contains(name) || patterns.into_iter().any(has_pattern))
    }
}

/// A device compiler that is the value of a compiler's variable, or that compiles what a variable lists.
fn has_open_rule(script: &File) -> bool {
    let mut head: &[u8] = b"";
    build::statements(script).any(|line| {
        if !line.starts_with(b"\t") {
            head = line;
            return line.split_once_str("=").is_some_and(|(variable, value)| {
                let variable = variable.trim_with(|c| " :?+".contains(c)).fields().last().unwrap_or_default();
                !names_device_compiler(variable)
                    && DEVICE_WORDS.compiler_variables.matches(variable)
                    && value.fields().next().is_some_and(names_device_compiler)
            });
        }
        let rule = [head, line].concat().to_ascii_lowercase();
        let names_sources = [".cu", ".hip"].iter().any(|suffix| rule.contains_str(suffix));
        let compiles =
            line.fields().any(|word| word == b"-c") || rule.contains_str("src") || rule.contains_str("source");
        line.fields().next().is_some_and(names_device_compiler) && compiles && !names_sources
    })
}
