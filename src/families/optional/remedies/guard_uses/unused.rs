//! Keeps the build without the feature free of warnings about names that only guarded statements read.

use super::Hiding;
use crate::parse::{DeclKind, Kind, Local, Toks};
use crate::project::Loc;
use crate::text;

impl<'f> Hiding<'_, 'f> {
    /// Puts `(void)name;` in the place of the last statement that uses such a name.
    pub(super) fn mention_unused(&mut self) {
        let mentions: Vec<Vec<String>> =
            self.wrapped.iter().map(|(from, tokens, _)| self.unused_in(*from, tokens)).collect();
        for ((_, _, otherwise), mentions) in self.wrapped.iter_mut().zip(mentions) {
            *otherwise = match (&otherwise[..], &mentions[..]) {
                (_, []) => continue,
                ([], _) | (_, [_]) => mentions,
                _ => vec![format!("{{ {} }}", mentions.join(" "))],
            };
        }
    }

    fn unused_in(&self, from: Loc<'f>, tokens: &Toks) -> Vec<String> {
        let (code, start) = (from.code(), from.to(tokens.start));
        if !self.features.sema.is_in_body(start) {
            return Vec::new();
        }
        let body = self.features.sema.body_at(start);
        // The store of another field may go with a fix of its own.
        let goes = |loc: Loc<'f>| {
            self.is_covered(loc)
                || !self.is_live(loc)
                || body.around(loc.at).next().is_some_and(|(_, statement)| self.written_by(loc, statement, 0).is_some())
        };
        let is_unused = |local: &&Local| {
            let name = code.text(local.decl.name);
            let uses = code.plain_uses(name, local.scope.clone()).filter(|&at| at != local.decl.name);
            let is_store = |at| {
                let is_member = code.kind(at + 1) == Kind::Dot && code.kind(at + 3) == Kind::Assign;
                code.kind(at + 1) == Kind::Assign || is_member && local.decl.kind == DeclKind::Variable
            };
            let (mut reads, mut later) =
                (uses.clone().filter(|&at| !is_store(at)), uses.filter(|&at| at >= tokens.end));
            matches!(local.decl.kind, DeclKind::Parameter | DeclKind::Variable)
                && self.features.is_there_without(self.optional, from.to(local.decl.name).place(), start.place())
                && !self.is_covered(from.to(local.decl.name))
                && !self.needs_library(&from.with(local.decl))
                && reads.all(|at| goes(from.to(at)))
                && later.all(|at| !goes(from.to(at)))
        };
        let names = tokens.clone().filter(|&at| code.kind(at) == Kind::Ident && !code.kind(at - 1).selects());
        let mut locals: Vec<&Local> = names.filter_map(|at| body.local(code.text(at), at)).collect();
        locals.sort_by_key(|local| local.decl.name);
        locals.dedup_by_key(|local| local.decl.name);
        let unused = locals.into_iter().filter(is_unused);
        unused.map(|local| format!("(void){};", text::lossy(code.text(local.decl.name)))).collect()
    }
}
