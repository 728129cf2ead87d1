//! Whether the project has a declaration of its own for a name that is spelled like a standard one.

use bstr::ByteSlice;

use super::standard_names::{Caches, StandardNames};
use crate::parse::{Code, Decl, DeclKind, Kind};
use crate::project::{Answer, FileId, Loc, holder};

impl<'f> StandardNames<'_, 'f> {
    /// Whether a name that is spelled like a standard one is not the project's own.
    pub fn means_standard_name(&self, name: Loc<'f>) -> Answer {
        let Some(full) = self.standard_name(name) else { return Answer::No };
        let (code, start) = (name.code(), name.code().name_start(name.at));
        let is_bare = start == name.at;
        if is_declarator(name) || is_bare && self.is_local(name) {
            return Answer::No;
        }
        let included = self.sema.included_at(name.place());
        let namespace = full.rsplit_once_str("::").map(|(namespace, _)| namespace);
        let is_relative = is_bare || namespace.is_none();
        let is_out_of_line = name.declaration().is_some_and(|user| user.decl.is_qualified(code));
        let sees_members =
            is_bare && (!name.source.is_file() || self.sema.any_class_around(name, |_| true) || is_out_of_line);
        let hides = |theirs: &Code, decl: &Decl| {
            let is_member = holder(theirs, decl).is_some_and(|holder| holder.kind != DeclKind::Namespace);
            let path = &*theirs.namespaces[usize::from(decl.namespace)];
            match decl.kind {
                DeclKind::UsingNamespace | DeclKind::MacroCall => false,
                // `using std::size_t;` needs the header, and is reported where it stands.
                DeclKind::Using => is_relative && (!is_member || sees_members),
                _ if is_member || decl.is_qualified(theirs) => sees_members,
                _ if decl.specialized(theirs).is_some() => false,
                _ => is_bare || path == namespace.unwrap_or_default(),
            }
        };
        let declares = |file: FileId| {
            let theirs: &Code = &self.facts.source(file).code;
            theirs.decls_named(name.text(), None).any(|decl| hides(theirs, decl))
                || self.facts.definitions(code.text(start)).iter().any(|found| found.file == file)
        };
        let key = (name.source.file, code.spell(start..name.at + 1), sees_members, included.files().count());
        if self.sema.caches::<Caches>().shadowed.get(key, || included.files().any(declares)) {
            Answer::No
        } else if is_bare && included.has_unread {
            Answer::Unknown
        } else {
            Answer::Yes
        }
    }

    /// A variable or a parameter of the function, template or macro around it.
    fn is_local(&self, name: Loc<'f>) -> bool {
        let is_declared_here = name.before() != Kind::Scope && self.sema.body_at(name).declares(name.text(), name.at);
        is_declared_here
            || self.facts.is_macro_parameter(name)
            || self.sema.lookup_inside(name).entities.iter().any(|found| found.decl.is_local())
    }
}

/// A declaration's own name, but not that of a using-declaration or a specialisation, which must have been declared.
fn is_declarator(name: Loc) -> bool {
    name.named_declaration().is_some_and(|entity| {
        let needs_earlier = matches!(entity.kind(), DeclKind::Using | DeclKind::UsingNamespace | DeclKind::MacroCall);
        !needs_earlier && name.after() != Kind::Less
    })
}
