//! What one line of a log says, in the formats of g++, clang, nvcc, MSVC and the tools that run them.

use std::sync::LazyLock;

use regex::Regex;

use super::decode::pattern;
use super::message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Diagnostic<'a> {
    /// It may still start with a prefix that is not a known one.
    pub path: &'a str,
    pub line: usize,
    pub column: Option<usize>,
    pub severity: Severity,
    /// It starts with MSVC's code, if there is one.
    pub message: &'a str,
    /// Written `file(line)`, by nvcc or MSVC, which show neither the chain of includes nor the macros at fault.
    pub terse: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Record<'a> {
    Diagnostic(Diagnostic<'a>),
    /// An error of the linker, the compiler's driver or CMake, which names no line of a source.
    Unplaced(&'a str),
    Excerpt {
        line: usize,
        text: &'a str,
    },
    /// One step of a chain of includes. Only g++, which starts with the innermost, has steps that are continued.
    IncludedFrom {
        path: &'a str,
        line: usize,
        continued: bool,
    },
    /// MSVC names a source before its errors.
    Compiling(&'a str),
    /// nvcc names it after them.
    Compiled(&'a str),
    Entering(&'a str),
    Leaving(&'a str),
    /// It may be the source's line, which nvcc and older compilers show without its number.
    Other(&'a str),
}

/// From the line number to the kind of diagnostic. MSVC translates the kind, so its code stands for it.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let line = r"(?::[0-9]{1,9}(?::[0-9]+)?(?::(?:\{[0-9:-]+\})+)?|\([0-9]{1,9}(?:, ?[0-9]+)*\))";
    let kind = r"(?:(?:fatal |catastrophic )?error|Error|warning|note|remark)(?: #?[A-Z]*[0-9]+(?:-D)?)?";
    pattern(&format!(r"{line} ?: +(?:{kind}|[^:]{{1,30}} C[0-9]{{4}})[ \x{{a0}}]?:"))
});

/// Xcode's list of issues has no colon after the column, and no kind. xcpretty has a sign for the kind.
static LISTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:❌ +(?<marked>[^:]+):(?<at>[0-9]{1,9}):[0-9]+: |(?<path>[^:]+\.[A-Za-z+]{1,5}):(?<line>[0-9]{1,9}):[0-9]+ +)(?<text>[^ :].*)",
    )
});

/// The start of a diagnostic whose rest is on the next line.
static BROKEN_OFF: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.[A-Za-z+]+(?::[0-9]+(?::[0-9]+)?|\([0-9, ]+\)) ?:(?: +(?:fatal )?error:)?$"));

static KIND: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:fatal )?(?:error|warning|note)(?: #?[A-Z]*[0-9]+(?:-D)?)? ?:"));

/// The word on its own: not in a file's name or an option, and not counted as none.
static ERROR_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[^A-Za-z0-9_./\\-])(?i-u:errors?)(?:$|[^A-Za-z0-9_./\\-]|\.(?:$| ))"));
static NO_ERRORS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u:\b(?:0|no) errors?\b)"));

pub(super) fn speaks_of_an_error(line: &str) -> bool {
    ERROR_WORD.is_match(line) && !NO_ERRORS.is_match(line)
}

pub(super) fn is_broken_off(line: &str) -> bool {
    line.ends_with(':') && BROKEN_OFF.is_match(line)
}

/// Whether a line goes on where another was broken off.
pub(super) fn continues(start: &str, line: &str) -> bool {
    if start.ends_with("error:") { !PLACE.is_match(line) } else { KIND.is_match(line) }
}

static UNPLACED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[^ ]+ ?: (?:fatal )?error(?: [A-Z]+[0-9]+)? ?: |^(?:nvcc|ptxas|nvlink) (?:fatal|error) *:|^CMake Error",
        r"|: (?:undefined reference to|multiple definition of) |: (?:fatal )?error LNK[0-9]+:"
    ))
});

/// A build tool's word that a command failed, which adds nothing to the command's own errors.
static ECHO: LazyLock<Regex> = LazyLock::new(|| pattern(r"error (?:MSB3721|MSB6006|MSB8066|U1077|D8040) ?:"));

static SOURCE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^ :]+\.(?i-u:c|cc|cpp|cxx|cu)$"));

impl<'a> Record<'a> {
    pub fn of(line: &'a str) -> Self {
        let found = Self::excerpt(line).or_else(|| Self::error(line)).or_else(|| Self::context(line));
        found.or_else(|| Self::listed(line)).unwrap_or(Self::Other(line))
    }

    fn excerpt(line: &'a str) -> Option<Self> {
        if !line.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        let (number, text) = line.split_once(" |")?;
        Some(Self::Excerpt { line: number.parse().ok()?, text })
    }

    fn error(line: &'a str) -> Option<Self> {
        let Some(place) = PLACE.find(line) else {
            return (UNPLACED.is_match(line) && !ECHO.is_match(line)).then_some(Self::Unplaced(line));
        };
        let marker = place.as_str();
        let digits = marker[1..].bytes().take_while(u8::is_ascii_digit).count();
        let kind = marker[..marker.len() - 1].rsplit(':').next()?.trim();
        let code = kind.rsplit(' ').next().filter(|code| code.len() == 5 && code.starts_with('C'));
        let severity = match (kind.split(' ').next()?, code) {
            ("note" | "remark", _) => Severity::Note,
            ("warning", _) => Severity::Warning,
            ("error" | "fatal", _) => Severity::Error,
            (_, Some(code)) if code.starts_with("C4") || code.starts_with("C5") => Severity::Warning,
            _ => Severity::Error,
        };
        let start = code.and_then(|code| marker.rfind(code)).map_or(place.end(), |at| place.start() + at);
        (!ECHO.is_match(marker)).then_some(Self::Diagnostic(Diagnostic {
            path: &line[..place.start()],
            line: marker[1..=digits].parse().ok()?,
            column: marker[digits + 2..]
                .trim_start()
                .split(|c: char| !c.is_ascii_digit())
                .next()
                .and_then(|digits| digits.parse().ok()),
            severity,
            message: without_project(line[start..].trim()),
            terse: marker.starts_with('('),
        }))
    }

    fn listed(line: &'a str) -> Option<Self> {
        let found = LISTED.captures(line)?;
        let (path, number) =
            found.name("path").zip(found.name("line")).or(found.name("marked").zip(found.name("at")))?;
        let message = found.name("text")?.as_str();
        let severity = if message::is_a_note(message) { Severity::Note } else { Severity::Error };
        Some(Self::Diagnostic(Diagnostic {
            path: path.as_str(),
            line: number.as_str().parse().ok()?,
            column: None,
            severity,
            message,
            terse: false,
        }))
    }

    fn context(line: &'a str) -> Option<Self> {
        static CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
            pattern("In file included from |^from |: Entering directory |: Leaving directory | in the compilation of ")
        });
        let Some(phrase) = CONTEXT.find(line) else {
            return SOURCE_NAME.is_match(line).then_some(Self::Compiling(line));
        };
        let rest = &line[phrase.end()..];
        let quoted = rest.trim_end_matches('.').trim_matches(['\'', '`', '"', '\u{2018}', '\u{2019}']);
        Some(match phrase.as_str() {
            ": Entering directory " => Self::Entering(quoted),
            ": Leaving directory " => Self::Leaving(quoted),
            " in the compilation of " => Self::Compiled(quoted),
            _ => {
                let place = rest.strip_suffix([':', ','])?;
                let path = place.trim_end_matches(|last: char| last.is_ascii_digit() || last == ':');
                let line = place[path.len()..].split(':').nth(1)?.parse().ok()?;
                Self::IncludedFrom { path, line, continued: phrase.as_str() == "from " }
            }
        })
    }
}

/// MSBuild ends each message with `[x.vcxproj]`.
fn without_project(message: &str) -> &str {
    let cut = message.strip_suffix("proj]").and_then(|rest| rest.rsplit_once(" ["));
    cut.map_or(message, |(text, _)| text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compiler_names_a_place() {
        use Severity::*;
        for (text, path, severity, message) in [
            ("my dir/a.h:7:10: error: expected ';'", "my dir/a.h", Error, "expected ';'"),
            ("a.h:7: fatal error: x.h: No such file", "a.h", Error, "x.h: No such file"),
            ("a.h:7: Error: no such instruction", "a.h", Error, "no such instruction"),
            ("a.h:7:5:{7:8-7:11}{7:1-7:2}: error: bad", "a.h", Error, "bad"),
            ("my dir/a.h:7:12 Unknown type name 'T'", "my dir/a.h", Error, "Unknown type name 'T'"),
            ("a.h:7:12 Expanded from macro 'M'", "a.h", Note, "Expanded from macro 'M'"),
            ("❌  /p/a.h:7:12: expected expression", "/p/a.h", Error, "expected expression"),
            ("a.h(7): error: expected an expression", "a.h", Error, "expected an expression"),
            ("a.h(7): warning #177-D: unused", "a.h", Warning, "unused"),
            (r"C:\p (x86)\a.h(7,3): error C2065: 'n': no [C:\b\x.vcxproj]", r"C:\p (x86)\a.h", Error, "C2065: 'n': no"),
            ("a.h(7) : schwerwiegender Fehler C1083: \"x.h\"", "a.h", Error, "C1083: \"x.h\""),
            ("a.h(7): Warnung C4346: x", "a.h", Warning, "C4346: x"),
            ("a.h:7:1: note: b.h:9:1: error: quoted", "a.h", Note, "b.h:9:1: error: quoted"),
        ] {
            let Record::Diagnostic(found) = Record::of(text) else { panic!("{text}") };
            assert_eq!((found.path, found.line, found.severity, found.message), (path, 7, severity, message));
        }
    }

    #[test]
    fn a_build_tool_that_repeats_a_failure_adds_no_error() {
        for text in [
            "make[2]: *** [CMakeFiles/a.dir/build.make:76: a.o] Error 1",
            "ninja: build stopped: subcommand failed.",
            "ERROR: /w/BUILD:3:10: Compiling a.cc failed: (Exit 1): gcc failed: error executing command",
            "fatal error: too many errors emitted, stopping now [-ferror-limit=]",
            r"C:\CUDA 12.9.targets(801,9): error MSB3721: The command exited with code 2.",
        ] {
            assert_eq!(Record::of(text), Record::Other(text), "{text}");
        }
        assert!(matches!(Record::of("12 | puts(\"a.c:1: error: x\");"), Record::Excerpt { line: 12, .. }));
    }
}
