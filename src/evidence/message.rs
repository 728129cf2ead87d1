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
        "was not declared in this scope|has not been declared|does not name a (?:template )?type|undeclared ",
        "|unknown type name|^identifier .* is undefined|^C2065|^C3861|^C2061",
        "|No such file or directory|file not found|cannot open source file|^C1083"
    ))
});

/// Warnings by which a lenient compiler says that it accepted what the standard rejects.
static TOLERATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern("['‘\"](?:template|typename)['’\"]|-Wtemplate-id-cdtor|-Wmicrosoft-template|-fpermissive|^C4346")
});

pub(super) fn tolerates_an_error(warning: &str) -> bool {
    TOLERATED.is_match(warning)
}

pub(super) fn is_about_a_macro(note: &str) -> bool {
    ["expanded from ", "in expansion of macro ", "in definition of macro "].iter().any(|start| note.starts_with(start))
}

pub(super) fn is_about_a_candidate(note: &str) -> bool {
    ["candidate", "initializing argument ", "passing argument "].iter().any(|start| note.starts_with(start))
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
