//! How code fails that a build cannot have: it throws where it can, and else aborts.

use crate::parse::{Kind, Masked};
use crate::project::{Entity, Language, Role};
use crate::sema::Sema;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// A destructor runs in every build.
    None,
    Throw,
    Abort,
    AbortInC,
}

impl Failure {
    /// The way in which a function can fail.
    pub fn within<'f>(sema: &Sema<'f>, function: &Entity<'f>) -> Self {
        let file = function.source.file;
        let cannot_throw = || {
            function.loc().kind() == Kind::Tilde
                || sema.declarations_of(function).iter().any(promises_no_exception)
                || sema.has_c_linkage(function)
                || sema.facts.build_mentions("-fno-exceptions")
        };
        match sema.facts.file(file).role {
            Role::Source(Language::C) => Failure::AbortInC,
            Role::Header if sema.needs_c_syntax(file) && sema.class_of(function).is_none() => Failure::AbortInC,
            _ if cannot_throw() => Failure::Abort,
            _ => Failure::Throw,
        }
    }

    /// What the message calls a function, as in `Ring::flush`.
    pub fn subject<'f>(sema: &Sema<'f>, function: &Entity<'f>) -> String {
        let name = function.loc();
        let end = if name.kind() == Kind::Tilde { name.at + 2 } else { name.name_end().at };
        let class = sema.class_of(function).map(|class| text::lossy(class.name()) + "::");
        class.unwrap_or_default() + &text::lossy(&function.code().spell(name.at..end))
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
