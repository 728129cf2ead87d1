//! Whether a name is in a dependent scope, and what its declarations say that it is.

use super::Templates;
use crate::libraries::{is_device_builtin, usage};
use crate::parse::{DeclKind, Kind, Kinds};
use crate::project::{Answer, Entity, Loc, Site};

/// What a member name is likely to be.
pub(super) struct Evidence<'f> {
    pub kinds: Kinds,
    /// Its declarations in the class that it is looked up in; empty if all classes had to be asked.
    pub resolved: Vec<Entity<'f>>,
}

impl<'f> Templates<'_, 'f> {
    /// For a name after `.`, `->` or `::`, whether its scope is dependent; else whether the type or expression is.
    pub fn is_dependent(&self, site: &Site<'f>) -> Answer {
        let first = site.first();
        if first.selector().is_some() && first.name_end().at >= site.tokens.end {
            return self.is_dependent_name(first);
        }
        self.sema.strictly().expression(site.source, site.tokens.clone()).dependent.into()
    }

    pub fn is_dependent_name(&self, name: Loc<'f>) -> Answer {
        if name.selector().is_none() || self.is_declared_name(name) {
            return Answer::No;
        }
        let is_whole = || (name.name_start()..=name.at).skip(1).all(|at| !self.starts_another_arm(name.to(at)));
        let object = name.to(name.at.saturating_sub(2));
        if name.before() == Kind::Dot
            && object.selector().is_none()
            && is_device_builtin(object.text())
            && self.sema.lookup_inside(object).is_empty()
        {
            return Answer::No;
        }
        Answer::from(self.sema.strictly().name(name).scope).and(|| is_whole().into())
    }

    /// Whether a token and the one before it lie in different arms of an `#if`, so that no build has them side by side.
    pub(super) fn starts_another_arm(&self, loc: Loc<'f>) -> bool {
        let outline = &self.facts.file(loc.source.file).outline;
        let between =
            outline.count_until(loc.code().span(loc.at - 1).end)..outline.count_until(loc.code().span(loc.at).start);
        loc.source.is_file() && outline.directives[between].iter().any(|line| line.kind.continues_group())
    }

    /// Whether a token is in an `__asm { }` block.
    pub(super) fn is_assembler(&self, loc: Loc<'f>) -> bool {
        let (code, limit) = (loc.code(), loc.declaration().map_or(0, |owner| owner.decl.first));
        let has_assembler =
            || memchr::memmem::find(&code.bytes[code.span(limit).start..code.span(loc.at).start], b"__asm").is_some();
        let mut groups = code.groups_around(loc.at, limit);
        has_assembler() && groups.any(|open| code.kind(open) == Kind::LBrace && code.kind(open - 1) == Kind::Asm)
    }

    /// Whether it is a part of the name that a declaration declares.
    pub(super) fn is_declared_name(&self, part: Loc<'f>) -> bool {
        let code = part.code();
        self.sema.declaration(part).is_some_and(|entity| {
            !matches!(entity.kind(), DeclKind::Using | DeclKind::MacroCall)
                && part.at <= entity.decl.name
                && code.name_start(part.at) == code.name_start(entity.decl.name)
        })
    }

    /// What the members of this name are in the project and in the standard library.
    pub(super) fn usual_kinds(&self, name: Loc<'f>) -> Kinds {
        let (own, standard) = (self.facts.member_kinds(name.text()), usage::kinds(name.text()));
        // A trait's `::value` is a value and its `::type` a type, whatever one class makes of those words. A call
        // is as likely to mean that class's function.
        if name.before() == Kind::Scope && name.after() != Kind::LParen && matches!(name.text(), b"value" | b"type") {
            standard
        } else {
            own | standard
        }
    }

    pub(super) fn evidence(&self, name: Loc<'f>) -> Evidence<'f> {
        let resolved = self.sema.referents(name);
        let kinds = Kinds::of(resolved.iter().copied());
        if kinds.is_empty() && name.selector().is_some() {
            return Evidence { kinds: self.usual_kinds(name), resolved: Vec::new() };
        }
        Evidence { kinds, resolved }
    }

    /// "`name` is a template at a.h:3 and data at b.h:7".
    pub(super) fn both_ways(&self, name: Loc<'f>, evidence: &Evidence<'f>, sides: [(Kinds, &str); 2]) -> Answer {
        let everywhere = self.facts.members_named(name.text()).filter(|_| evidence.resolved.is_empty());
        let all: Vec<Entity> = evidence.resolved.iter().copied().chain(everywhere).collect();
        let [one, other] =
            sides.map(|(kinds, noun)| match all.iter().find(|&&entity| Kinds::of([entity]).contains(kinds)) {
                Some(entity) => format!("{noun} at {}", self.facts.describe(entity.loc().place())),
                None => format!("{noun} in the standard library"),
            });
        Answer::Disputed(format!("`{}` is {one} and {other}", crate::text::lossy(name.text())))
    }
}
