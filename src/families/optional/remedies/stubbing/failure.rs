//! How a stub fails: it throws where it can, and else aborts.

use super::region::Region;
use crate::change::Blocked;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::{Kind, Masked};
use crate::project::{Entity, Language, Loc, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// A destructor runs in every build.
    None,
    Throw,
    Abort,
    AbortInC,
}

impl Failure {
    pub fn of<'f>(
        features: &Features<'_, 'f>,
        optional: &'f OptionalFeature,
        region: &Region<'f>,
        leak: Loc<'f>,
    ) -> Result<Self, Blocked> {
        let (function, code) = (&region.function, leak.code());
        let decl = &function.decl;
        let blocked = |problem: &str| Err(Blocked(format!("{} {problem}", features.facts.mention(leak))));
        let head = decl.first..decl.initializer().unwrap_or(decl.body);
        if region.is_declaration {
            return Ok(Failure::None);
        } else if function.name() == b"main" && region.is_unconditional {
            return blocked("is needed on every run of `main`");
        } else if !features.sema.is_constructor(function)
            && features
                .leaks_in(optional, leak, head.clone())
                .any(|(loc, _)| !features.has_stand_in(optional, loc.text()))
        {
            return blocked("is in a function whose signature needs the feature too");
        } else if function.deduces_result() && region.tokens.clone().any(|at| code.kind(at) == Kind::Return) {
            return blocked("is in code from which the function's return type is deduced");
        } else if code.find(head.clone(), Kind::Constexpr).is_some() && region.is_unconditional {
            return blocked("is in a constexpr function, which cannot always fail");
        } else if features.sema.runs_on_device(function) {
            return blocked("is in device code, which cannot throw");
        }
        let file = function.source.file;
        let cannot_throw = || {
            features.sema.declarations_of(function).iter().any(promises_no_exception)
                || features.sema.has_c_linkage(function)
                || features.facts.build_mentions("-fno-exceptions")
        };
        Ok(match features.facts.file(file).role {
            _ if function.loc().kind() == Kind::Tilde => Failure::None,
            Role::Source(Language::C) => Failure::AbortInC,
            Role::Header if features.sema.needs_c_syntax(file) && features.sema.class_of(function).is_none() => {
                Failure::AbortInC
            }
            _ if cannot_throw() => Failure::Abort,
            _ => Failure::Throw,
        })
    }

    pub fn statements(self, message: &str) -> Vec<String> {
        // `??` could start a trigraph.
        let message = message.replace('\\', "\\\\").replace('"', "\\\"").replace("??", "?\\?");
        match self {
            Failure::None => Vec::new(),
            Failure::Throw => vec![format!("throw std::runtime_error(\"{message}\");")],
            Failure::Abort => vec![format!("std::fputs(\"{message}\\n\", stderr);"), "std::abort();".to_owned()],
            Failure::AbortInC => vec![format!("fputs(\"{message}\\n\", stderr);"), "abort();".to_owned()],
        }
    }

    pub fn headers(self) -> &'static [&'static str] {
        match self {
            Failure::None => &[],
            Failure::Throw => &["stdexcept"],
            Failure::Abort => &["cstdio", "cstdlib"],
            Failure::AbortInC => &["stdio.h", "stdlib.h"],
        }
    }

    pub fn verb(self) -> &'static str {
        match self {
            Failure::None => "skips the statements",
            Failure::Throw => "throws",
            Failure::Abort | Failure::AbortInC => "aborts",
        }
    }
}

/// `noexcept` or `throw()`, or a macro from outside that is named after them or after `extern "C"`.
fn promises_no_exception(function: &Entity) -> bool {
    let (code, decl) = (function.code(), &function.decl);
    let end = decl.head_end().unwrap_or(decl.declarator_end);
    let is_promise = |at| match code.kind(at) {
        Kind::Noexcept => code.text(at + 2) != b"false",
        Kind::Throw => code.kind(at + 2) == Kind::RParen,
        _ => false,
    };
    let is_promising_macro = |masked: &Masked| {
        let name = code.masked_text(masked).to_ascii_uppercase();
        ["NOEXCEPT", "NOTHROW", "EXTERN_C"].iter().any(|part| bstr::ByteSlice::contains_str(&name[..], part))
    };
    code.top_level(decl.first..end).any(is_promise)
        || code.masked_before(decl.first..end + 1).iter().any(is_promising_macro)
}
