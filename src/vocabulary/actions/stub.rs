//! `stub`: without the feature, the code that needs it fails with a clear message.

mod region;
mod unused;

pub use region::Region;

use super::Action;
use super::guard::leak;
use crate::change::{Blocked, Edit, Fix};
use crate::facts::{Entity, Language, Loc, Optional, Place, Role};
use crate::scan::{DeclKind, Kind};
use crate::text;
use crate::vocabulary::Context;

pub const ACTION: Action = Action {
    name: "stub",
    keys: &[],
    run: |context, site, _| {
        let (optional, name) = (leak(context, site)?.optional, site.name().unwrap_or(site.first()));
        let region = widest_region(context, optional, name)?;
        let function = &region.function;
        let failure = Failure::of(context, optional, &region, name)?;
        let title = qualified_name(context, function);
        let message = format!("{title} requires {}", shown(&optional.condition));
        let mut otherwise = unused::names(context, optional, &region);
        otherwise.extend(failure.statements(&message));
        if failure != Failure::None {
            otherwise.extend(unused::jumps(&region));
        }
        if region.is_bare && otherwise.len() != 1 {
            let inner = otherwise.into_iter().map(|line| format!("\t{line}"));
            otherwise = ["{".to_owned()].into_iter().chain(inner).chain(["}".to_owned()]).collect();
        }
        let span = context.extent(name, region.tokens.clone())?;
        let place = Place { file: site.file(), offset: span.start };
        let mut edits = context.include_condition(optional, place)?;
        let lacks = |header: &&&str| !context.included_at(place).has_header(header.as_bytes()).is_yes();
        let includes: Vec<String> =
            failure.headers().iter().filter(lacks).map(|header| format!("#include <{header}>")).collect();
        if !includes.is_empty() {
            edits.extend(context.lines_without(optional, place, includes)?);
        }
        edits.push(Edit::wrap(site.file(), span, &optional.guard(), otherwise));
        let feature = &context.feature(optional).name;
        let note = format!("without {feature}, `{title}` {} at {}", failure.verb(), context.describe(place));
        Ok(if region.is_declaration { Fix::new(edits) } else { Fix::new(edits).with_note(note) })
    },
};

/// Leaks whose regions nest get the same stub. One that only some runs evaluate is covered by a stub of another.
fn widest_region<'f>(context: &Context<'_, 'f>, optional: &'f Optional, name: Loc<'f>) -> Result<Region<'f>, Blocked> {
    let own = Region::around(context, optional, name);
    let regions = regions_near(context, optional, name).filter(|region| region.tokens.contains(&name.at));
    let widest = regions.max_by_key(|region| region.tokens.len());
    widest.filter(|widest| !own.as_ref().is_ok_and(|own| own.tokens.len() >= widest.tokens.len())).map_or(own, Ok)
}

/// The regions of the nearest leaks in the same function that no stand-in type mends.
fn regions_near<'a, 'f>(
    context: &'a Context<'_, 'f>,
    optional: &'f Optional,
    loc: Loc<'f>,
) -> impl Iterator<Item = Region<'f>> + 'a {
    const REACH: usize = 16;
    let body = loc.declaration().map_or(0..0, |function| loc.code().inside(function.decl.body));
    let leaks = context.leaks_of(optional, loc.source.file);
    let own = leaks.partition_point(|other| other.at < loc.at);
    let near = (own.saturating_sub(REACH)..leaks.len().min(own + REACH)).map(move |index| leaks[index]);
    near.filter(move |other| {
        body.contains(&other.at) && !context.feature(optional).fallback.contains_key(&text::lossy(other.text()))
    })
    .filter_map(move |other| Region::around(context, optional, other).ok())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Failure {
    /// A destructor runs in every build.
    None,
    Throw,
    Abort,
    AbortInC,
}

impl Failure {
    fn of<'f>(
        context: &Context<'_, 'f>,
        optional: &'f Optional,
        region: &Region<'f>,
        leak: Loc<'f>,
    ) -> Result<Self, Blocked> {
        let (function, code) = (&region.function, leak.code());
        let decl = &function.decl;
        let blocked = |problem: &str| {
            Err(Blocked(format!("`{}` at {} {problem}", text::lossy(leak.text()), context.describe(leak.place()))))
        };
        let head = decl.first..if decl.initializer == 0 { decl.body } else { decl.initializer };
        let has_fallback = |loc: Loc| context.feature(optional).fallback.contains_key(&text::lossy(loc.text()));
        let is_deduced =
            decl.type_name().any(|at| code.kind(at) == Kind::Auto) && code.find(head.clone(), Kind::Arrow).is_none();
        if region.is_declaration {
            return Ok(Failure::None);
        } else if function.name() == b"main" && region.is_unconditional {
            return blocked("is needed on every run of `main`");
        } else if !context.is_constructor(function)
            && context.leaks_in(optional, leak, head.clone()).any(|(loc, _)| !has_fallback(loc))
        {
            return blocked("is in a function whose signature needs the feature too");
        } else if is_deduced && region.tokens.clone().any(|at| code.kind(at) == Kind::Return) {
            return blocked("is in code from which the function's return type is deduced");
        } else if code.find(head.clone(), Kind::Constexpr).is_some() && region.is_unconditional {
            return blocked("is in a constexpr function, which cannot always fail");
        } else if context.runs_on_device(function) {
            return blocked("is in device code, which cannot throw");
        }
        let file = function.source.file;
        let cannot_throw = || {
            context.declarations_of(function).iter().any(promises_no_exception)
                || context.build_mentions("-fno-exceptions")
        };
        Ok(match context.file(file).role {
            _ if function.loc().kind() == Kind::Tilde => Failure::None,
            Role::Source(Language::C) => Failure::AbortInC,
            Role::Header if super::fallback::is_read_as_c(context, file) && context.class_of(function).is_none() => {
                Failure::AbortInC
            }
            _ if cannot_throw() => Failure::Abort,
            _ => Failure::Throw,
        })
    }

    fn statements(self, message: &str) -> Vec<String> {
        // `??` could start a trigraph.
        let message = message.replace('\\', "\\\\").replace('"', "\\\"").replace("??", "?\\?");
        match self {
            Failure::None => Vec::new(),
            Failure::Throw => vec![format!("throw std::runtime_error(\"{message}\");")],
            Failure::Abort => vec![format!("std::fputs(\"{message}\\n\", stderr);"), "std::abort();".to_owned()],
            Failure::AbortInC => vec![format!("fputs(\"{message}\\n\", stderr);"), "abort();".to_owned()],
        }
    }

    fn headers(self) -> &'static [&'static str] {
        match self {
            Failure::None => &[],
            Failure::Throw => &["stdexcept"],
            Failure::Abort => &["cstdio", "cstdlib"],
            Failure::AbortInC => &["stdio.h", "stdlib.h"],
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Failure::None => "skips the statements",
            Failure::Throw => "throws",
            Failure::Abort | Failure::AbortInC => "aborts",
        }
    }
}

/// `noexcept`, `throw()` or `extern "C"`, also through a macro.
fn promises_no_exception(function: &Entity) -> bool {
    let (code, decl) = (function.code(), &function.decl);
    let end = [decl.initializer, decl.body, decl.declarator_end].into_iter().find(|&end| end != 0).unwrap_or(decl.end);
    let is_promise = |at| match code.kind(at) {
        Kind::Noexcept => code.text(at + 2) != b"false",
        Kind::Throw => code.kind(at + 2) == Kind::RParen,
        _ => code.text(at) == b"\"C\"",
    };
    let is_promising_macro = |masked: &crate::scan::Masked| {
        let name = code.masked_text(masked).to_ascii_uppercase();
        ["NOEXCEPT", "NOTHROW", "EXTERN_C"].iter().any(|part| bstr::ByteSlice::contains_str(&name[..], part))
    };
    let is_c_block = |outer: Entity| outer.kind() == DeclKind::Namespace && code.text(outer.decl.first + 1) == b"\"C\"";
    code.top_level(decl.first..end).any(is_promise)
        || code.masked_before(decl.first..end + 1).iter().any(is_promising_macro)
        || function.parent().is_some_and(is_c_block)
}

fn qualified_name<'f>(context: &Context<'_, 'f>, function: &Entity<'f>) -> String {
    let name = function.loc();
    let end = if name.kind() == Kind::Tilde { name.at + 2 } else { name.name_end().at };
    let class = context.class_of(function).map(|class| text::lossy(class.name()) + "::");
    class.unwrap_or_default() + &text::lossy(&function.code().spell(name.at..end))
}

fn shown(condition: &str) -> &str {
    crate::facts::simple_condition(condition).filter(|test| !test.is_negated).map_or(condition, |test| test.name)
}
