//! Whether code may use a member. Friends are not known.

use super::Sema;
use super::members::Base;
use super::overloads::is_same_class;
use crate::parse::{Kind, Tok};
use crate::project::{Entity, Loc};

impl<'f> Sema<'f> {
    /// Whether no `private` or `protected` stands between `here` and a member that a class has or inherits.
    pub(super) fn can_reach(&self, here: Loc<'f>, class: &Entity<'f>, member: &[u8]) -> bool {
        let around: Vec<Entity> = self.local_class_at(here).into_iter().chain(self.classes_around(here)).collect();
        let allows = |owner: &Entity<'f>, access: &[u8]| {
            access == b"public"
                || around
                    .iter()
                    .any(|it| is_same_class(it, owner) || access == b"protected" && self.derives_from(it, owner))
        };
        let mut open = self.variants(class);
        for owner in self.ancestors(class).into_iter().chain(open.clone()) {
            if !open.contains(&owner) {
                continue;
            }
            let declared = self.declared_members(&owner, member);
            if !declared.is_empty() {
                return declared.iter().any(|it| allows(&owner, access_of_member(&owner, it)));
            }
            for base in self.bases(&owner, true).iter().filter(|base| allows(&owner, access_of_base(&owner, base))) {
                if base.named.classes.is_empty() && self.has_member(&base.named, member).is_yes() {
                    return true;
                }
                open.extend(base.named.classes.iter().flat_map(|base| self.variants(base)));
            }
        }
        false
    }
}

fn default_access(class: &Entity) -> &'static [u8] {
    let key = class.code().find(class.decl.specifiers..class.decl.body, Kind::Class);
    if key.is_some_and(|key| class.code().text(key) == b"class") { b"private" } else { b"public" }
}

/// One that a macro or an included file declares is taken to be public.
fn access_of_member<'f>(class: &Entity<'f>, member: &Entity<'f>) -> &'f [u8] {
    let code = class.code();
    if member.source.id != class.source.id {
        return b"public";
    }
    // In Qt, `slots` may stand before the colon. The access of an inner class's base has no colon after it.
    let is_label = |&at: &Tok| {
        code.kind(at) == Kind::Access && [at + 1, at + 2].iter().any(|&next| code.kind(next) == Kind::Colon)
    };
    let label = code.top_level(class.decl.body + 1..member.decl.name).filter(is_label).last();
    label.map_or(default_access(class), |at| code.text(at))
}

fn access_of_base<'f>(class: &Entity<'f>, base: &Base<'f>) -> &'f [u8] {
    let code = class.code();
    let mut before =
        (0..base.tokens.start).rev().take_while(|&at| matches!(code.kind(at), Kind::Access | Kind::Virtual));
    before.find(|&at| code.kind(at) == Kind::Access).map_or(default_access(class), |at| code.text(at))
}
