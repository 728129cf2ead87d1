//! Which errors of a compiler's log point at a site.

use bstr::ByteSlice;

use crate::parse::{Kind, Tok, Word, is_name_byte, words};
use crate::project::{CompilerError, Project, Site, SiteKind};
use crate::rule::{Clause, Found};
use crate::text::Span;

/// Positions in the project's errors. With `must_name`, an error that does not quote the site is about something else.
pub fn errors_at(project: &Project, clause: &Clause, found: &Found, must_name: bool) -> Vec<usize> {
    let site = &found.site;
    let here = project.hints.errors.iter().enumerate();
    let lines = reported_at(site);
    here.filter(|(_, error)| error.file == site.file() && lines.iter().any(|span| error.span.overlaps(*span)))
        .filter(|(_, error)| match &error.undeclared {
            Some(name) => has_word(site.text(), name) || !must_name && declares(site, name),
            // A message about a call also quotes its result type, and the name that a macro from outside gives it.
            None if clause.is_pattern()
                && error.points.iter().any(|&point| site.span.contains(point))
                && !must_name =>
            {
                true
            }
            None => names(error, site) || !must_name && !names_something_else(error, site),
        })
        .filter(|(_, error)| !clause.is_pattern() || !points_at_namesake(error, found))
        .map(|(index, _)| index)
        .collect()
}

/// Whether an error quotes a name of the match, but its columns are at other code: beside the match, or in a hole of it.
fn points_at_namesake(error: &CompilerError, found: &Found) -> bool {
    let site = &found.site;
    let is_in_hole =
        |offset: usize| found.captures.iter().any(|(name, hole)| name.starts_with('$') && hole.span.contains(offset));
    let all = words(&site.code().bytes, site.span);
    let quoted = all
        .iter()
        .filter(|word| !is_in_hole(word.span.start) && error.names.iter().any(|name| name.as_bytes() == &*word.text));
    let quoted: Vec<_> = quoted.collect();
    let is_elsewhere = |&point: &usize| {
        let is_namesake = |word: &Word| word.span.start == point && quoted.iter().any(|own| own.text == word.text);
        !site.span.contains(point) || is_in_hole(point) && all.iter().any(is_namesake)
    };
    !quoted.is_empty() && !error.points.is_empty() && error.points.iter().all(is_elsewhere)
}

/// A compiler reports a name that has several lines at its first, and an assembler somewhere in the statement.
fn reported_at(site: &Site) -> [Span; 2] {
    let (code, first) = (site.code(), site.tokens.start);
    let operands = (first..first + 3).find(|&at| code.kind(at) == Kind::LParen);
    let other = match code.kind(first) {
        _ if site.tokens.is_empty() => site.span,
        Kind::Asm => operands.map_or(site.span, |open| code.span_of(first..code.skip(open))),
        _ => code.span(code.name_start(first)),
    };
    [site.span, other]
}

/// Of a qualified name only the last part counts.
fn has_word(text: &[u8], name: &str) -> bool {
    let name = name.rsplit("::").next().unwrap_or(name);
    let in_name = |at: usize| text.get(at).is_some_and(|&byte| is_name_byte(byte));
    !name.is_empty() && text.find_iter(name).any(|at| !in_name(at.wrapping_sub(1)) && !in_name(at + name.len()))
}

fn names(error: &CompilerError, site: &Site) -> bool {
    let own = site.name().map_or(site.text(), |name| name.text());
    error.names.iter().any(|name| has_word(own, name))
}

/// A compiler that takes `T::type * p;` for a product says that `p` is undeclared.
fn declares(site: &Site, name: &str) -> bool {
    let (code, next) = (site.code(), site.tokens.end);
    site.kind == SiteKind::Tokens && code.kind(next).is_indirection() && code.text(next + 1) == name.as_bytes()
}

/// Whether the error quotes a name that stands on its line, but not at the site.
fn names_something_else(error: &CompilerError, site: &Site) -> bool {
    let near = surroundings(site);
    let line = words(&site.code().bytes, error.span);
    let is_near = |name: &[u8]| line.iter().any(|word| near.covers(word.span) && *word.text == *name);
    line.iter()
        .filter(|word| word.kind.is_name() && error.names.iter().any(|name| name.as_bytes() == &*word.text))
        .any(|word| !is_near(&word.text))
}

/// The site with its qualifiers, its template arguments and the name after them: where a compiler may stumble.
fn surroundings(site: &Site) -> Span {
    let code = site.code();
    if site.tokens.is_empty() {
        return site.span;
    }
    let mut end = site.tokens.end;
    end = if code.kind(end) == Kind::Less { code.skip(end) } else { end };
    end += Tok::from(code.kind(end).is_indirection());
    end += Tok::from(code.kind(end) == Kind::Ident);
    code.span_of(code.name_start(site.tokens.start)..end)
}

#[cfg(test)]
mod tests {
    use crate::codemod::Codemod;
    use crate::engine::{Batch, Engine, Plan, Selection};
    use crate::project::{CompilerError, Project};
    use crate::store::Memory;
    use crate::text;

    /// A line, the names that the message quotes, and whether it calls the first undeclared.
    type Logged<'a> = (usize, &'a [&'a str], bool);

    /// The source after a run with these errors, and the positions of those that were explained.
    fn mend(source: &str, errors: &[Logged]) -> (String, Vec<usize>) {
        let mut project = Project::load(&Memory([("a.cpp".into(), source.into())].into())).unwrap();
        let (id, file) = project.files().next().unwrap();
        let error = |&(line, names, is_undeclared): &Logged| CompilerError {
            file: id,
            span: file.lines().span(&file.bytes, line).unwrap(),
            names: names.iter().map(|name| name.to_string()).collect(),
            points: Vec::new(),
            source: None,
            undeclared: is_undeclared.then(|| names[0].to_owned()),
            target: None,
        };
        project.hints.errors = errors.iter().map(error).collect();
        let codemods = Codemod::built_in().unwrap();
        let plan =
            Plan::new(&codemods, &project.config, &Selection { from_log: true, ..Selection::default() }).unwrap();
        let engine = Engine::new(&plan);
        let outcome = engine.run(&project, &mut Batch::all()).unwrap();
        (text::lossy(&outcome.project.file(id).bytes), outcome.remaining.explained.into_iter().collect())
    }

    #[test]
    fn a_codemod_that_is_off_runs_for_the_name_that_an_error_quotes() {
        let source = "std::uint8_t a; std::string b;\nstd::vector<int> c = broken;\n";
        let errors: [Logged; 3] = [(2, &["broken"], true), (1, &["uint8_t", "std"], true), (2, &[], false)];
        assert_eq!(mend(source, &errors), (format!("#include <cstdint>\n\n{source}"), vec![1]));
    }

    #[test]
    fn an_error_settles_an_unknown_site() {
        // The header that cannot be read might declare the name.
        let source = "#include \"generated.h\"\n\nuint32_t n;\n";
        let mended = source.replace("uint32_t", "#include <cstdint>\n\nuint32_t");
        assert_eq!(mend(source, &[(3, &["uint32_t"], true)]), (mended, vec![0]));
    }

    #[test]
    fn an_error_selects_only_the_site_that_it_is_about() {
        let source =
            "#include <lib.h>\ntemplate <class T> void f(T t) {\n  t.get<N>(1); t.put<N>(2);\n  t.set<N>(3);\n}\n";
        assert_eq!(mend(source, &[(3, &["put"], false)]), (source.replace("t.put", "t.template put"), vec![0]));
        assert_eq!(mend(source, &[(4, &[], false)]), (source.replace("t.set", "t.template set"), vec![0]));
        assert_eq!(mend(source, &[(4, &["N"], true)]), (source.to_owned(), vec![]));
    }
}
