//! Where a token that a macro has, or is given, ends up being compiled.

use super::Sema;
use crate::parse::DeclKind;
use crate::project::{Definition, Loc, Origin, Site, SiteKind, Source};

/// How many of a macro's calls in templates are expanded to see what it does.
const MAX_EXPANSIONS: usize = 24;

impl<'f> Sema<'f> {
    /// Where a token is compiled: itself, or its copies in expansions if it is in a `#define` or is the argument of a
    /// macro that makes declarations.
    pub fn copies(&self, loc: Loc<'f>) -> Vec<Loc<'f>> {
        let Origin::MacroBody(directive) = loc.source.origin else {
            let made = self.declaring_expansion(loc).map(|made| made.copies_of(loc.place()).collect::<Vec<_>>());
            return made.filter(|copies| !copies.is_empty()).unwrap_or_else(|| vec![loc]);
        };
        let definition = Definition { file: loc.source.file, directive };
        let expansions = self.caches.expansions_of.get(definition, || {
            let (inside, outside): (Vec<Loc>, Vec<Loc>) =
                self.facts.calls_of(definition).into_iter().partition(|call| self.scopes(*call).is_templated);
            let calls = inside.into_iter().take(MAX_EXPANSIONS).chain(outside.into_iter().take(MAX_EXPANSIONS / 4));
            calls.filter_map(|call| self.facts.expansion_with(call, Some(definition))).collect()
        });
        let copies: Vec<Loc> = expansions.iter().flat_map(|expansion| expansion.copies_of(loc.place())).collect();
        if copies.is_empty() { vec![loc] } else { copies }
    }

    /// What the macro that stands for declarations, and has this token among its arguments, expands to.
    fn declaring_expansion(&self, loc: Loc<'f>) -> Option<&'f Source> {
        let call = loc.declaration().filter(|call| call.kind() == DeclKind::MacroCall && call.decl.name < loc.at)?;
        self.facts.expansion(call.loc())
    }

    /// The same for a site. One of several tokens is followed only where they stay together.
    pub fn instances(&self, site: &Site<'f>) -> Vec<Site<'f>> {
        let is_copied =
            matches!(site.source.origin, Origin::MacroBody(_)) || self.declaring_expansion(site.first()).is_some();
        if site.kind != SiteKind::Tokens || !is_copied {
            return vec![site.clone()];
        }
        let ends = self.copies(site.source.at(site.tokens.end.saturating_sub(1)));
        let instance = |first: Loc<'f>| {
            let last = ends.iter().find(|last| last.source.id == first.source.id && last.at >= first.at)?;
            let tokens = first.at..last.at + 1;
            Some(Site { source: first.source, kind: site.kind, span: first.code().span_of(tokens.clone()), tokens })
        };
        let instances: Vec<Site> = self.copies(site.first()).into_iter().filter_map(instance).collect();
        if instances.is_empty() { vec![site.clone()] } else { instances }
    }
}
