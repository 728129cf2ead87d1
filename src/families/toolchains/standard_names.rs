//! Which entity of the standard library or of Thrust a name is spelled like, and whether its header is included.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::libraries::standard;
use crate::parse::{Kind, Tok};
use crate::project::{Answer, Facts, FileId, Language, Loc};
use crate::rule::Context;
use crate::sema::{Cache, Sema};

/// The questions about names of the standard library and of Thrust.
pub struct StandardNames<'a, 'f> {
    pub facts: &'f Facts<'f>,
    pub sema: &'a Sema<'f>,
}

/// A file, a name as written, whether members could be meant, and how many files are included by then.
type Lookup = (FileId, Vec<u8>, bool, usize);

#[derive(Default)]
pub struct Caches {
    headers: Cache<FileId, Rc<FxHashSet<&'static str>>>,
    /// Whether the project declares the name.
    pub shadowed: Cache<Lookup, bool>,
}

impl<'a, 'f> StandardNames<'a, 'f> {
    pub fn of(context: &Context<'a, 'f>) -> Self {
        Self { facts: context.facts, sema: context.sema }
    }
}

impl StandardNames<'_, '_> {
    /// The header that declares a name, with its angle brackets.
    pub fn standard_header(&self, name: Loc) -> Option<Vec<u8>> {
        let declared = standard::find(&self.standard_name(name)?)?;
        let is_too_new = standard::header_year(declared.header.as_bytes())
            .zip(self.facts.standard())
            .is_some_and(|(new, own)| new > own);
        let is_c = |_: &&str| is_too_new || self.sema.languages_reading(name.source.file).contains(&Language::C);
        let is_wider =
            |other: &&str| standard::contains(other, declared.header) && self.is_called_for(name.source.file, other);
        let wider = || declared.providers.iter().copied().find(is_wider);
        Some(format!("<{}>", declared.c_header.filter(is_c).or_else(wider).unwrap_or(declared.header)).into_bytes())
    }

    /// Whether the file has a name, outside any `#if`, that this header would be added for.
    fn is_called_for(&self, file: FileId, header: &str) -> bool {
        let find = || {
            let (source, outline) = (self.facts.source(file), &self.facts.file(file).outline);
            let names = source.code.all().filter_map(|at| Some((at, self.standard_name(source.at(at))?)));
            let is_unconditional = |at: Tok| outline.is_unconditional(outline.branch_at(source.code.span(at).start));
            let names = names.filter(|(at, name)| name.contains(&b':') && is_unconditional(*at));
            names.filter_map(|(_, name)| Some(standard::find(&name)?.header)).collect()
        };
        self.sema.caches::<Caches>().headers.get(file, || Rc::new(find())).contains(header)
    }

    /// The library's name that a token spells with its qualifiers and the file's using-directives.
    pub fn standard_name(&self, name: Loc) -> Option<Vec<u8>> {
        let code = name.code();
        if name.kind() != Kind::Ident || !standard::is_last_part(name.text()) {
            return None;
        }
        let start = code.name_start(name.at);
        let written = code.spell_name(start, name.at);
        // In `std::chrono::seconds` only the whole counts.
        let is_prefix = name.after() == Kind::Scope && standard::find(&code.spell_name(start, name.at + 2)).is_some();
        if is_prefix || matches!(code.kind_before(start, 1), Kind::Dot | Kind::Arrow | Kind::Tilde | Kind::Paste) {
            return None;
        }
        let is_called = name.after() == Kind::LParen;
        if let Some(declared) = standard::find(&written) {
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
            self.sema.used_namespaces(name).into_iter().map(|namespace| [&namespace[..], b"::", &written].concat());
        let first = candidates.find(|full| standard::find(full).is_some())?;
        candidates.all(|other| other == first || standard::find(&other).is_none()).then_some(first)
    }

    /// Unknown for a name that the table lacks.
    pub fn is_standard_header_included(&self, name: Loc) -> Answer {
        let Some(full) = self.standard_name(name) else { return Answer::Unknown };
        let Some(declared) = standard::find(&full) else { return Answer::Unknown };
        let place = name.place();
        let included = self.sema.included_at(place);
        let path = &self.facts.file(place.file).path;
        let is_device_only = || match &*self.sema.languages_reading(place.file) {
            [] => path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("cuh")),
            languages => languages == [Language::Device],
        };
        let is_implicit = declared.providers.iter().any(|header| standard::is_implicit_on_device(header));
        let answer = Answer::any(declared.providers.iter().map(|header| included.has_header(header.as_bytes())))
            .or(|| declared.providers.iter().any(|header| header.contains('/') && path.ends_with(header)).into())
            .or(|| match declared.everywhere {
                // `<stdint.h>` and its like declare nothing in `std`.
                true => {
                    included.has_any_header(|header| standard::is_standard_header(header) && !header.contains(&b'.'))
                }
                false => Answer::No,
            })
            .or(|| (is_implicit && is_device_only()).into());
        // The conditions of other files are their authors' business, unless a compiler has said otherwise.
        let file = self.facts.file(place.file);
        let mut own = file.outline.live().filter_map(|(_, directive)| directive.include(&file.bytes));
        let is_provider = |header: &[u8]| declared.providers.iter().any(|provider| provider.as_bytes() == header);
        let is_rejected = || self.facts.project.hints.errors_at(place.file, name.code().span(name.at)).next().is_some();
        match answer {
            Answer::Unknown if !is_rejected() && !own.any(|it| is_provider(file.spelling(it.header))) => Answer::Yes,
            answer => answer,
        }
    }
}
