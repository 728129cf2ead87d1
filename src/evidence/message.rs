//! What the text of a diagnostic tells: the names that it quotes, and whether a warning is worth reading.

use std::sync::LazyLock;

use regex::Regex;

use super::decode::pattern;

const MAX_NAMES: usize = 16;
const MAX_CHARACTERS: usize = 300;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"‘[^’]*’|(?:^|[ (])['`][^']*'|"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»"#));

/// The wordings of "this name is not declared". The name is the first that the message quotes.
static UNDECLARED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "(?i-u:unknown type name)|was not declared in this scope|has not been declared|does not name a (?:template )?type|undeclared ",
        "|^identifier .* is undefined|^C2065|^C2653|^C3861|^C2061",
        "|No such file or directory|file not found|cannot open source file|^C1083"
    ))
});

/// Warnings by which a lenient compiler says that it accepted what the standard rejects.
static TOLERATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern("['‘\"](?:template|typename)['’\"]|-Wtemplate-id-cdtor|-Wmicrosoft-template|-fpermissive|^C4346")
});

/// The wordings of a parser that gave up at a name, because it did not understand what stands before it.
static STUMBLED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^expected .* before |^C3646: |^C2146: .* )['‘"]([A-Za-z_][A-Za-z0-9_]*)['’"]"#));

/// What nvcc says of an unknown `std::vector`, and g++ of an enum's unknown base, with what precedes that name.
const WITHOUT_NAME: [(&str, &str); 2] =
    [("qualified name is not allowed", "::"), (" in nested-name-specifier, expected", ":")];

/// Xcode gives each message a capital.
fn starts_with_any(message: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| message.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}

/// For a message that does not say its kind.
pub(super) fn is_a_note(message: &str) -> bool {
    let starts = ["in file included ", "in instantiation ", "while ", "previous ", "to match ", "declared here"];
    starts_with_any(message, &starts) || is_about_a_macro(message) || is_about_a_candidate(message)
}

/// The names on `line` that may be at fault if the parser gave up at a later one: its type, and whose parameter it is.
pub(super) fn suspects(message: &str, line: &str) -> Vec<String> {
    if let Some((_, separator)) = WITHOUT_NAME.iter().find(|(wording, _)| message.contains(wording)) {
        return line
            .split(separator)
            .skip(1)
            .filter_map(|rest| words(rest).next())
            .take(1)
            .map(str::to_owned)
            .collect();
    }
    let Some(found) = STUMBLED.captures(message) else { return Vec::new() };
    let Some(&at) = positions(line, &found[1]).first() else { return Vec::new() };
    let statement = line[..at].rsplit([';', '{', '}']).next().unwrap_or_default();
    let owner = statement.rfind('(').filter(|open| !statement[*open..].contains(')')).map(|open| &statement[..open]);
    [Some(statement), owner].into_iter().flatten().filter_map(last_name).map(str::to_owned).collect()
}

/// The name that a text ends with, before any template arguments.
fn last_name(text: &str) -> Option<&str> {
    let mut depth = 0_usize;
    let before_arguments = text.trim_end_matches(|c: char| {
        let is_skipped = depth > 0 || matches!(c, '>' | '*' | '&') || c.is_whitespace();
        depth = (depth + usize::from(c == '>')).saturating_sub(usize::from(c == '<'));
        is_skipped
    });
    words(before_arguments).last().filter(|name| before_arguments.ends_with(name))
}

/// The names that `line` takes from a scope: a compiler that does not know `std` reports only that.
pub(super) fn members(scope: &str, line: &str) -> Vec<String> {
    let rests = positions(line, scope).into_iter().filter_map(|at| line[at + scope.len()..].strip_prefix("::"));
    rests.filter_map(|rest| Some(format!("{scope}::{}", words(rest).next()?))).take(MAX_NAMES).collect()
}

/// Where a name stands as a whole word.
fn positions(line: &str, name: &str) -> Vec<usize> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let found = line.match_indices(name).map(|(at, _)| at);
    found.filter(|&at| !line[..at].ends_with(in_name) && !line[at + name.len()..].starts_with(in_name)).collect()
}

pub(super) fn tolerates_an_error(warning: &str) -> bool {
    TOLERATED.is_match(warning)
}

pub(super) fn is_about_a_macro(note: &str) -> bool {
    starts_with_any(note, &["expanded from ", "in expansion of macro ", "in definition of macro "])
}

pub(super) fn is_about_a_candidate(note: &str) -> bool {
    starts_with_any(note, &["candidate", "initializing argument ", "passing argument "])
}

/// Each header or qualified name that the message quotes, and each word of what it quotes.
pub(super) fn names(message: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for text in quotations(message) {
        let whole = Some(text).filter(|text| !text.contains(' ') && words(text).next().is_some());
        for name in whole.into_iter().chain(words(text)).filter(|name| name.len() <= MAX_CHARACTERS) {
            if names.len() < MAX_NAMES && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
    names
}

/// The name or header that the compiler says it does not know.
pub(super) fn undeclared(message: &str) -> Option<String> {
    UNDECLARED.is_match(message).then(|| quotations(message).next().map(shortened))?
}

fn quotations(message: &str) -> impl Iterator<Item = &str> {
    // A suggested spelling is not in the source.
    let message = message.split("did you mean").next().unwrap_or(message);
    let bare_header = message.strip_suffix(": No such file or directory").filter(|header| !header.contains(": "));
    let quotes = |c: char| c.is_whitespace() || "('`\"‘’“”„«»".contains(c);
    bare_header.into_iter().chain(QUOTED.find_iter(message).map(move |quoted| quoted.as_str().trim_matches(quotes)))
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

pub(super) fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parser_that_gives_up_at_a_name_blames_what_is_before_it() {
        assert_eq!(suspects("expected ')' before 'side'", "Tile<T>(std::array<int, 2> side)"), ["array", "Tile"]);
        assert_eq!(suspects("C3646: 'n': unknown override specifier", "int a; uint32_t n;"), ["uint32_t"]);
        assert_eq!(suspects("expected ';' before 'y'", "t.get<N>(1); y"), [""; 0]);
    }

    #[test]
    fn quoted_names_are_found_in_every_style() {
        assert_eq!(names("need ‘typename’ before ‘T::type’"), ["typename", "T::type", "T", "type"]);
        assert_eq!(names("can't use 'a'; did you mean 'b'?"), ["a"]);
        assert_eq!(names("expected a \";\""), [""; 0]);
        for (message, name) in [
            ("sub/x.h: No such file or directory", "sub/x.h"),
            ("'x.h' file not found", "x.h"),
            ("C1083: Cannot open include file: 'x.h': No such file or directory", "x.h"),
            ("identifier \"n\" is undefined", "n"),
            ("C2065: \"n\": nichtdeklarierter Bezeichner", "n"),
        ] {
            assert_eq!(undeclared(message).as_deref(), Some(name));
        }
        assert_eq!(undeclared("expected primary-expression before ‘int’"), None);
    }
}
