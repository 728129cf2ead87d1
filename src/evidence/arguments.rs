//! Reads a compiler's command line. It is never run.

use std::path::Path;

use crate::libraries::DEVICE_WORDS;
use crate::parse::is_name_byte;
use crate::project::{CompileCommand, Language};
use crate::store::external;

/// Response files may name one another, and themselves.
const MAX_RESPONSE_FILES: usize = 32;
const MAX_RESPONSE_BYTES: usize = 4 << 20;

const INCLUDE_OPTIONS: [&str; 9] = [
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-imsvc",
    "-external:I",
    "--include-path",
    "--include-directory",
    "--system-include",
];
const FORCED_INCLUDE_OPTIONS: [&str; 5] = ["-include", "--include", "--pre-include", "-imacros", "-FI"];
const LAUNCHERS: [&str; 7] = ["env", "time", "ccache", "sccache", "distcc", "icecc", "buildcache"];

pub(super) struct Invocation {
    pub command: CompileCommand,
    /// As they are written.
    pub include_folders: Vec<String>,
}

/// Splits a command as a POSIX shell would, or as Windows does, where a backslash separates folders.
pub(super) fn split(command: &str, windows: bool) -> Option<Vec<String>> {
    if !windows {
        return shlex::split(command);
    }
    let (mut words, mut word, mut in_quotes) = (Vec::new(), String::new(), false);
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.peek() == Some(&'"') => word.extend(characters.next()),
            '"' => in_quotes = !in_quotes,
            _ if character.is_whitespace() && !in_quotes => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    Some(words)
}

impl Invocation {
    /// `language` is what the source's suffix says, and `folder` is where response files are looked for.
    pub fn read(mut words: Vec<String>, language: Language, folder: &Path, windows: bool) -> Self {
        let program = |word: &String| {
            let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
            name.trim_end_matches(".exe").to_owned()
        };
        // `env` takes options and settings before the program.
        let programs = words.iter().filter(|word| !word.starts_with('-') && !is_setting(word)).map(program);
        let compiler = programs.into_iter().find(|name| !LAUNCHERS.contains(&&**name)).unwrap_or_default();
        let takes_slashes = compiler == "cl" || compiler.starts_with("clang-cl");
        let language = match language {
            Language::Cxx if compiler == "hipcc" || DEVICE_WORDS.wrappers.contains(&compiler) => Language::Device,
            Language::C if compiler.contains("++") => Language::Cxx,
            _ => language,
        };
        let command = CompileCommand { language, defines: Vec::new(), lists_every_define: true };
        let mut found = Self { command, include_folders: Vec::new() };
        let mut response_files = 0;
        words.reverse();
        while let Some(mut word) = words.pop() {
            if takes_slashes && word.starts_with('/') {
                word.replace_range(..1, "-");
            }
            if let Some(name) = value(&word, &["@", "--options-file", "-optf"], &mut words) {
                response_files += 1;
                let text = (response_files <= MAX_RESPONSE_FILES)
                    .then(|| external::read_text(&folder.join(name), MAX_RESPONSE_BYTES))
                    .flatten();
                match text.and_then(|text| split(&text, windows)) {
                    Some(more) => words.extend(more.into_iter().rev()),
                    None => found.command.lists_every_define = false,
                }
            } else if let Some(list) = value(&word, &["-Xcompiler", "--compiler-options", "-Wp,"], &mut words) {
                words.extend(list.rsplit([',', ' ']).map(str::to_owned));
            } else if compiler.starts_with("nvcc")
                && word.contains(',')
                && let Some(list) = value(&word, &["-D", "--define-macro"], &mut words)
            {
                // nvcc takes a list.
                list.split(',').for_each(|define| found.take(&format!("-D{define}"), &mut Vec::new()));
            } else {
                found.take(&word, &mut words);
            }
        }
        found
    }

    fn take(&mut self, word: &str, rest: &mut Vec<String>) {
        let command = &mut self.command;
        if let Some(define) = value(word, &["-D", "--define-macro"], rest) {
            let (name, text) = define.split_once('=').unwrap_or((&define, "1"));
            command.defines.retain(|(known, _)| known != name);
            command.defines.push((name.to_owned(), text.to_owned()));
        } else if let Some(name) = value(word, &["-U", "--undefine-macro"], rest) {
            command.defines.retain(|(known, _)| *known != name);
        } else if let Some(folder) = value(word, &INCLUDE_OPTIONS, rest) {
            self.include_folders.push(folder);
        } else if value(word, &FORCED_INCLUDE_OPTIONS, rest).is_some() {
            command.lists_every_define = false;
        } else {
            command.language = match value(word, &["-x", "--x", "--language"], rest).as_deref().unwrap_or(word) {
                "cu" | "cuda" | "hip" if word.starts_with('-') => Language::Device,
                "c++" | "-TP" if word.starts_with('-') => Language::Cxx,
                "c" | "-TC" if word.starts_with('-') => Language::C,
                _ => command.language,
            };
        }
    }
}

/// `NAME=value`
fn is_setting(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.bytes().all(is_name_byte))
}

/// The value of one of the options: joined to it, after `=`, or the next word, which is the last of `rest`.
fn value(word: &str, options: &[&str], rest: &mut Vec<String>) -> Option<String> {
    match options.iter().find_map(|option| word.strip_prefix(option))? {
        "" => rest.pop(),
        joined => Some(joined.strip_prefix('=').unwrap_or(joined).to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(command: &str, folder: &Path, windows: bool) -> Invocation {
        Invocation::read(split(command, windows).unwrap(), Language::Cxx, folder, windows)
    }

    fn defines(found: &Invocation) -> Vec<String> {
        found.command.defines.iter().map(|(name, text)| format!("{name}={text}")).collect()
    }

    #[test]
    fn response_files_are_expanded() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.rsp"), "-I\"my inc\" -isystem=sys -DB=2").unwrap();
        std::fs::write(folder.path().join("self.rsp"), "@self.rsp").unwrap();
        let found = read("nvcc -DA -DC -UC --options-file a.rsp -Xcompiler=-O2,-DD -x cu a.cpp", folder.path(), false);
        assert_eq!(defines(&found), ["A=1", "B=2", "D=1"]);
        assert_eq!(found.include_folders, ["my inc", "sys"]);
        assert_eq!((found.command.language, found.command.lists_every_define), (Language::Device, true));
        for command in ["g++ @gone.rsp", "g++ @self.rsp", "g++ -include config.h"] {
            assert!(!read(command, folder.path(), false).command.lists_every_define, "{command}");
        }
    }

    #[test]
    fn some_drivers_compile_every_source_for_the_device() {
        let language = |command: &str| read(command, Path::new("."), false).command.language;
        for command in ["/opt/bin/nvcc_wrapper", "clang++ --language=cuda", "env -i DIR=/c ccache hipcc"] {
            assert_eq!(language(command), Language::Device, "{command}");
        }
        assert_eq!(language("env CUDA=/opt/hipcc ccache g++"), Language::Cxx);
    }

    #[test]
    fn windows_commands_keep_their_backslashes() {
        let found = read(r#"C:\VS\cl.exe /DA=\"x\" /I"C:\my lib\inc" -I..\inc /TC a.cpp"#, Path::new("."), true);
        assert_eq!(defines(&found), ["A=\"x\""]);
        assert_eq!(found.include_folders, [r"C:\my lib\inc", r"..\inc"]);
        assert_eq!(found.command.language, Language::C);
        assert_eq!(defines(&read("g++ /Data/a.cpp", Path::new("."), false)), [""; 0]);
    }
}
