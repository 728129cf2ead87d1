//! The types that stand in for a library's in a build without it.

use bstr::ByteSlice;

use super::Optional;
use crate::facts::{Entity, Facts};
use crate::scan::{DeclKind, Kind};
use crate::text;

impl<'f> Facts<'f> {
    /// The project's own stand-in, with which a new one must agree, or else the configured one.
    pub fn stand_in(&'f self, optional: &Optional, name: &[u8]) -> Option<String> {
        let is_own = |alias: &Entity| {
            alias.kind() == DeclKind::Alias
                && alias.namespace().is_empty()
                && self.is_exposed(optional, alias.loc().place())
        };
        let own = self.globals_named(name).find(is_own).and_then(|alias| {
            let (code, decl) = (alias.code(), &alias.decl);
            let is_typedef = code.kind(decl.first) == Kind::Typedef && decl.name + 1 == decl.declarator_end;
            let tokens = if is_typedef { decl.first + 1..decl.name } else { decl.type_name() };
            (is_typedef || code.kind(decl.first) == Kind::Using).then(|| text::lossy(&code.spell(tokens)))
        });
        own.or_else(|| self.feature(optional).fallback.get(name.to_str().ok()?).cloned())
    }

    /// Whether the name is one of the library's types, and need not go with it.
    pub fn has_stand_in(&'f self, optional: &Optional, name: &[u8]) -> bool {
        let feature = self.feature(optional);
        name.to_str().is_ok_and(|name| feature.fallback.contains_key(name))
            || feature.symbols.matches(name) && self.stand_in(optional, name).is_some()
    }
}
