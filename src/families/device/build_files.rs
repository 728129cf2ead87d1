//! What build files say of CUDA: the sources that they compile as such, and the headers that they force on the rest.

use bstr::ByteSlice;

use super::Device;
use crate::config::NamePatterns;
use crate::libraries::DEVICE_WORDS;
use crate::project::{File, FileId, Language, Role, build};

/// Through how many CMake variables a list of sources is followed.
const MAX_VARIABLES: usize = 64;

impl Device<'_, '_> {
    pub(super) fn is_built_as_cuda(&self, id: FileId) -> bool {
        let file = self.facts.file(id);
        if let Some(commands) = self.facts.project.hints.commands.get(&id) {
            return commands.iter().all(|command| command.language == Language::Device);
        }
        let says_so = |script: &FileId| {
            let script = self.facts.file(*script);
            let is_for_all = |line: &[u8]| has_any(line, &DEVICE_WORDS.all_as_cuda);
            file.path.starts_with(script.path.parent().unwrap_or(&script.path))
                && (calls(script).any(|call| has_any(call, &DEVICE_WORDS.as_cuda) && lists_source(script, call, file))
                    || build::statements(script).any(is_for_all)
                    || script.role == Role::Script && hands_to_device_compiler(script, file))
        };
        self.facts.project.config.device_sources.matches(&file.path) || self.cuda_scripts().iter().any(says_so)
    }

    /// A script that makes CUDA of sources which it does not name, as libraries do that run one code on any device.
    /// Compile commands or a log tell what a host compiler really reads.
    pub(super) fn blanket_cuda_script(&self) -> Option<FileId> {
        let hints = &self.facts.project.hints;
        let names_source = |word: &[u8]| word.contains(&b'*') || word.to_path().ok().and_then(Role::of).is_some();
        let is_blanket = |id: &FileId| {
            let script = self.facts.file(*id);
            script.role == Role::CMake
                && !script.foreign
                && script.path.extension().is_some_and(|suffix| suffix == "cmake")
                && calls(script).any(|call| {
                    has_any(call, &DEVICE_WORDS.as_any_language) && !lists(script, call, &names_source, None)
                })
        };
        let uses_cuda = !self.cuda_scripts().is_empty() && hints.commands.is_empty() && hints.errors.is_empty();
        self.facts.project.files().map(|(id, _)| id).filter(|_| uses_cuda).find(is_blanket)
    }

    /// Whether the build has any way to compile a source as CUDA whatever its suffix.
    pub(super) fn may_build_any_source_as_cuda(&self) -> bool {
        let is_script = |(_, file): &(FileId, &File)| file.role.is_build() && !file.foreign;
        let mut lines = self.facts.project.files().filter(is_script).flat_map(|(_, file)| build::statements(file));
        lines.any(|line| {
            [&DEVICE_WORDS.as_any_language, &DEVICE_WORDS.all_as_cuda, &DEVICE_WORDS.wrappers]
                .iter()
                .any(|it| has_any(line, it))
        })
    }

    /// Whether a Makefile may hand sources to a device compiler without naming them there.
    pub(super) fn has_open_device_rule(&self) -> bool {
        let scripts = self.cuda_scripts().iter().map(|&id| self.facts.file(id));
        scripts.filter(|script| script.role == Role::Script && !script.foreign).any(has_open_rule)
    }

    /// Says so if device options are presumed off.
    pub fn blanket_note(&self) -> Option<String> {
        let script = self.facts.file(self.tables.host.get()?.blanket?).name();
        Some(format!(
            "{script} can make any source CUDA, so code under options like USE_CUDA is presumed not to reach a host compiler; compile_commands.json or --from-log tells"
        ))
    }

    fn cuda_scripts(&self) -> &[FileId] {
        self.tables.cuda_scripts.get_or_init(|| {
            let has_sign =
                |bytes: &[u8]| has_any(bytes, &DEVICE_WORDS.as_cuda) || has_any(bytes, &DEVICE_WORDS.all_as_cuda);
            let is_for_cuda =
                |file: &File| has_sign(&file.bytes) || file.role == Role::Script && names_device_compiler(&file.bytes);
            let scripts = self.facts.project.files().filter(|(_, file)| file.role.is_build() && is_for_cuda(file));
            scripts.map(|(id, _)| id).collect()
        })
    }

    /// Whether the build may give every source the qualifiers, by a flag or a precompiled header.
    pub(super) fn build_may_provide(&self) -> bool {
        let scripts = self.facts.project.files().filter(|(_, file)| file.role.is_build() && !file.foreign);
        scripts.flat_map(|(_, file)| build::statements(file)).any(|line| has_any(line, &DEVICE_WORDS.forced))
    }
}

fn has_any(text: &[u8], signs: &[String]) -> bool {
    signs.iter().any(|sign| text.contains_str(sign))
}

fn names_device_compiler(text: &[u8]) -> bool {
    has_any(&text.to_ascii_lowercase(), &DEVICE_WORDS.device_compilers)
}

/// Whether a Makefile compiles a source with a device compiler: by a rule for it, or as its compiler for all.
fn hands_to_device_compiler(script: &File, source: &File) -> bool {
    let name = source.path.file_name().unwrap_or_default().as_encoded_bytes();
    let suffix = [b".", source.path.extension().unwrap_or_default().as_encoded_bytes()].concat();
    let means_source = |word: &[u8]| {
        let last = word.rsplit_str("/").next().unwrap_or(word);
        let is_pattern = matches!(last.strip_suffix(&suffix[..]), Some(b"%" | b"*" | b"$*"));
        last == name || is_pattern || last.strip_prefix(&suffix[..]) == Some(b".o")
    };
    let has_source = |line: &[u8]| line.split(|byte| b" \t\r:".contains(byte)).any(means_source);
    let mut is_in_rule = false;
    build::statements(script).any(|line| {
        if line.starts_with(b"\t") {
            let program = line.fields().next().unwrap_or_default();
            return names_device_compiler(program) && (is_in_rule || has_source(line));
        }
        is_in_rule = line.contains(&b':') && has_source(line);
        let compiler: &[u8] = if suffix == b".c" { b"CC" } else { b"CXX" };
        line.split_once_str("=").is_some_and(|(variable, value)| {
            variable.trim_with(|c| " :?".contains(c)) == compiler
                && value.fields().next().is_some_and(names_device_compiler)
        })
    })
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

/// The commands of a script, roughly: each ends at the first closing parenthesis.
fn calls(script: &File) -> impl Iterator<Item = &[u8]> {
    script.bytes.split(|&byte| byte == b')')
}

fn arguments(call: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = call.lines().filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    lines.flat_map(|line| line.split(|byte| b" \t\"'(,;[]".contains(byte))).filter(|word| !word.is_empty())
}

/// Whether a command may name a source: itself, by a wildcard, or through variables.
fn lists_source(script: &File, call: &[u8], source: &File) -> bool {
    let (name, path) = (source.path.file_name().unwrap_or_default().as_encoded_bytes(), source.name());
    let fits = |word: &[u8]| {
        let last = word.rsplit_str("/").next().unwrap_or(word);
        last == name || last.contains(&b'*') && is_wildcard_for(word, &path)
    };
    lists(script, call, &fits, Some(name))
}

/// Whether a word that `fits` is among a command's, also through variables. If one cannot be followed, it is enough
/// that the script has the `name` anywhere.
fn lists(script: &File, call: &[u8], fits: &dyn Fn(&[u8]) -> bool, name: Option<&[u8]>) -> bool {
    let has_name = || name.is_some_and(|name| script.bytes.contains_str(name));
    let mut words: Vec<&[u8]> = arguments(call).collect();
    let mut followed: Vec<&[u8]> = Vec::new();
    while let Some(word) = words.pop() {
        let last = word.rsplit_str("/").next().unwrap_or(word);
        let Some(variable) = last.strip_prefix(b"${").and_then(|rest| rest.strip_suffix(b"}")) else {
            if fits(word) {
                return true;
            }
            continue;
        };
        if followed.contains(&variable) || followed.len() == MAX_VARIABLES || script.role != Role::CMake {
            continue;
        }
        followed.push(variable);
        let count = words.len();
        for other in calls(script).filter(|other| other.contains_str(variable)) {
            if arguments(other).take(3).any(|word| word == variable) {
                // `foreach(source IN LISTS all)` names its list without braces, so any source of the script may be in it.
                if other.contains_str("LISTS") {
                    return has_name() || script.bytes.contains_str("GLOB");
                }
                words.extend(arguments(other));
            }
        }
        // Set by a caller or in another script.
        if words.len() == count && has_name() {
            return true;
        }
    }
    false
}

fn is_wildcard_for(word: &[u8], path: &str) -> bool {
    let tail = word.rsplit_str("}").next().unwrap_or(word).to_str_lossy().replace("**/", "");
    let pattern = format!("*{}", tail.trim_start_matches(['.', '/', '*']));
    NamePatterns::new([pattern.as_str()]).is_ok_and(|pattern| pattern.matches(path.as_bytes()))
}
