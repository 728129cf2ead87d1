//! Which entity of the standard library or of Thrust a name is spelled like, and whether its header is included.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Property};
use crate::facts::{Answer, FileId, Language, Loc, Site, SourceId};
use crate::scan::{Body, Code, Kind, Tok};
use crate::text::Span;

/// Where it is in force, and its namespace.
type UsingDirective = (Span, Vec<u8>);

/// A file, a name as written, whether members could be meant, and how many files are included by then.
type Lookup = (FileId, Vec<u8>, bool, usize);

#[derive(Default)]
pub struct Cache {
    using_directives: RefCell<FxHashMap<FileId, Vec<UsingDirective>>>,
    headers: RefCell<FxHashMap<FileId, FxHashSet<&'static str>>>,
    /// By the number of their declaration.
    pub bodies: RefCell<FxHashMap<(SourceId, u32), Body>>,
    /// Whether the project declares the name.
    pub own: RefCell<FxHashMap<Lookup, bool>>,
}

pub const HEADER: Property = Property { name: "header", value: header };

fn header<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Option<Vec<u8>> {
    let declared = context.library().find(&full_name(context, site.name()?)?)?;
    let is_c = |_: &&str| context.languages_reading(site.file()).contains(&Language::C);
    let is_wider =
        |other: &&str| context.library().contains(other, declared.header) && is_called_for(context, site.file(), other);
    let wider = || declared.providers.iter().copied().find(is_wider);
    Some(format!("<{}>", declared.c_header.filter(is_c).or_else(wider).unwrap_or(declared.header)).into_bytes())
}

/// Whether the file has a name, outside any `#if`, that this header would be added for.
fn is_called_for(context: &Context, file: FileId, header: &str) -> bool {
    let find = || {
        let (source, outline) = (context.source(file), &context.file(file).outline);
        let names = source.code.all().filter_map(|at| Some((at, full_name(context, source.at(at))?)));
        let is_unconditional = |at: Tok| {
            outline
                .enclosing(outline.branch_at(source.code.span(at).start))
                .all(|it| outline.branches[it].include_guard)
        };
        let names = names.filter(|(at, name)| name.contains(&b':') && is_unconditional(*at));
        names.filter_map(|(_, name)| Some(context.library().find(&name)?.header)).collect()
    };
    context.library_names.headers.borrow_mut().entry(file).or_insert_with(find).contains(header)
}

/// The library's name that a token spells with its qualifiers and the file's using-directives.
pub fn full_name(context: &Context, name: Loc) -> Option<Vec<u8>> {
    let (library, code) = (context.library(), name.code());
    if name.kind() != Kind::Ident || !library.has_last_part(name.text()) {
        return None;
    }
    let start = code.name_start(name.at);
    let written = spelled(code, start, name.at);
    // In `std::chrono::seconds` only the whole counts.
    let is_prefix = name.after() == Kind::Scope && library.find(&spelled(code, start, name.at + 2)).is_some();
    if is_prefix || matches!(code.kind_before(start, 1), Kind::Dot | Kind::Arrow | Kind::Tilde | Kind::Paste) {
        return None;
    }
    let is_called = name.after() == Kind::LParen;
    if let Some(declared) = library.find(&written) {
        return (is_called || !declared.is_c_function).then_some(written);
    }
    // A bare `size` or `left` is far more often a variable that something unseen declares.
    let is_applied = is_called
        || start < name.at
        || matches!(name.after(), Kind::Ident | Kind::Scope | Kind::Amp)
        || name.after() == Kind::Less && code.partner(name.at + 1).is_some()
        || [name.at - 1, name.at + 1].iter().any(|&beside| code.text(beside) == b"<<");
    if !is_applied || code.kind(start) == Kind::Scope {
        return None;
    }
    let mut candidates =
        used_namespaces(context, name).into_iter().map(|namespace| [&namespace[..], b"::", &written].concat());
    let first = candidates.find(|full| library.find(full).is_some())?;
    candidates.all(|other| other == first || library.find(&other).is_none()).then_some(first)
}

/// Without a leading `::`.
fn spelled(code: &Code, start: Tok, last: Tok) -> Vec<u8> {
    let start = start + Tok::from(code.kind(start) == Kind::Scope);
    (start..=last).filter(|&at| code.kind(at) != Kind::Template).flat_map(|at| code.text(at)).copied().collect()
}

/// The namespaces that using-directives of the same file have opened at a name.
fn used_namespaces(context: &Context, name: Loc) -> Vec<Vec<u8>> {
    let place = name.place();
    let code: &Code = &context.source(place.file).code;
    let find = || {
        let directives = code.all().filter(|&at| code.kind(at) == Kind::Using && code.kind(at + 1) == Kind::Namespace);
        let scoped = directives.filter_map(|at| {
            let block = code.enclosing(at, 1).and_then(|open| code.partner(open));
            let scope = code.span_of(at..block.unwrap_or(code.all().end));
            Some((scope, spelled(code, at + 2, code.name_from(at + 2)?.1)))
        });
        scoped.collect()
    };
    let mut cache = context.library_names.using_directives.borrow_mut();
    let in_force =
        cache.entry(place.file).or_insert_with(find).iter().filter(|(scope, _)| scope.contains(place.offset));
    in_force.map(|(_, namespace)| namespace.clone()).collect()
}

/// Unknown for a name that the table lacks.
pub fn is_header_included(context: &Context, name: Loc) -> Answer {
    let library = context.library();
    let Some(full) = full_name(context, name) else { return Answer::Unknown };
    let Some(declared) = library.find(&full) else { return Answer::Unknown };
    let place = name.place();
    let included = context.included_at(place);
    let path = &context.file(place.file).path;
    let is_device_only = || match &*context.languages_reading(place.file) {
        [] => path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("cuh")),
        languages => languages == [Language::Device],
    };
    let is_implicit = declared.providers.iter().any(|header| library.is_implicit_on_device(header));
    let answer = Answer::any(declared.providers.iter().map(|header| included.has_header(header.as_bytes())))
        .or(|| declared.providers.iter().any(|header| header.contains('/') && path.ends_with(header)).into())
        .or(|| match declared.everywhere {
            // `<stdint.h>` and its like declare nothing in `std`.
            true => included.has_any_header(|header| library.is_standard_header(header) && !header.contains(&b'.')),
            false => Answer::No,
        })
        .or(|| (is_implicit && is_device_only()).into());
    // The conditions of other files are their authors' business, unless a compiler has said otherwise.
    let file = context.file(place.file);
    let mut own = file.outline.live().filter_map(|(_, directive)| directive.include(&file.bytes));
    let is_provider = |header: &[u8]| declared.providers.iter().any(|provider| provider.as_bytes() == header);
    let is_rejected = || context.project.hints.errors_at(place.file, name.code().span(name.at)).next().is_some();
    match answer {
        Answer::Unknown if !is_rejected() && !own.any(|it| is_provider(it.header.of(&file.bytes))) => Answer::Yes,
        answer => answer,
    }
}
