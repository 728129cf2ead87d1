//! Classes that a function defines. Their members are locals of that function, and in no index.

use super::Sema;
use crate::parse::Traits;
use crate::project::{Entity, Loc};

impl<'f> Sema<'f> {
    /// The innermost one whose braces hold a token, also through the macros that the token comes from.
    pub fn local_class_at(&self, loc: Loc<'f>) -> Option<Entity<'f>> {
        self.outward(loc).find_map(|here| {
            let body = self.body_at(here);
            let class = body.classes.iter().rfind(|class| here.code().inside(class.body).contains(&here.at))?;
            Some(here.with(*class))
        })
    }

    pub(super) fn members_of_local_class(&self, class: &Entity<'f>, name: &[u8]) -> Vec<Entity<'f>> {
        let (body, inside) = (self.body_at(class.loc()), class.code().inside(class.decl.body));
        let members = body.locals.iter().filter(|local| local.scope == inside && !local.decl.is(Traits::FRIEND));
        members.map(|local| class.with(local.decl)).filter(|member| member.name() == name).collect()
    }

    /// The member of such a class whose own name a token is.
    pub fn local_member_at(&self, name: Loc<'f>) -> Option<Entity<'f>> {
        let class = self.local_class_at(name)?;
        self.members_of_local_class(&class, name.text()).into_iter().find(|member| member.key() == name.key())
    }

    /// The class that a local is a member of.
    pub fn local_class_of(&self, local: &Entity<'f>) -> Option<Entity<'f>> {
        self.local_member_at(local.loc()).and_then(|member| self.local_class_at(member.loc()))
    }
}
