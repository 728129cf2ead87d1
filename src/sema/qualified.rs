//! Qualified names: whether a name is the one that a user spells out.
//!
//! A wanted name may leave out its first parts, so `Slice` and `leveldb::Slice` both mean `leveldb::Slice`. With a leading
//! `::` it is whole.

use bstr::ByteSlice;

use super::Sema;
use super::types::{Dependence, Type};
use crate::parse::{DeclKind, Kind, Tok, Traits};
use crate::project::{Answer, Definition, Entity, File, FileId, Loc, holder, joined_path};

/// Namespace aliases and using-declarations may lead to each other in a circle.
const MAX_RENAMINGS: usize = 8;

pub fn is_named(full: &[u8], wanted: &[u8]) -> bool {
    match wanted.strip_prefix(b"::") {
        Some(whole) => full == whole,
        None => full.strip_suffix(wanted).is_some_and(|first| first.is_empty() || first.ends_with(b"::")),
    }
}

fn last_part(name: &[u8]) -> &[u8] {
    name.rsplit_str("::").next().unwrap_or(name)
}

impl<'f> Sema<'f> {
    /// The name of a declaration with its namespaces and classes.
    pub fn qualified_name(&self, entity: &Entity<'f>) -> Vec<u8> {
        if entity.kind() == DeclKind::Namespace {
            return namespace_path(entity, entity.decl.name);
        }
        if entity.decl.is_local() {
            return self.local_name(entity);
        }
        if entity.kind() == DeclKind::Class && !entity.decl.is_named() {
            // In `typedef struct { } name;` the alias names it.
            let alias = entity.declared_together().into_iter().find(|other| other.kind == DeclKind::Alias);
            return alias.map_or_else(|| self.name_of_place(entity), |alias| self.qualified_name(&entity.with(alias)));
        }
        let is_nested = |outer: &Entity| outer.kind() != DeclKind::Namespace && !entity.decl.is(Traits::FRIEND);
        let written_in = holder(entity.code(), &entity.decl).map(|&outer| entity.with(outer)).filter(is_nested);
        // What a macro declares among the members of a class has no parent in its own text.
        let around_call = || {
            let is_member = entity.parent().is_none() && !entity.decl.is(Traits::FRIEND);
            self.classes_around(self.outer(entity.source).filter(|_| is_member)?).first().copied()
        };
        let scope = match written_in.or_else(|| self.class_of(entity)).or_else(around_call) {
            Some(class) => self.nested(|| self.qualified_name(&class)).unwrap_or_default(),
            None => self.scopes(entity.loc().to(entity.decl.name + 1)).namespace.clone(),
        };
        joined_path(&scope, entity.name())
    }

    /// A local has no qualified name, and `::name` does not mean it. Its place stands for the function around it.
    fn local_name(&self, local: &Entity<'f>) -> Vec<u8> {
        let scope = match self.local_class_of(local) {
            Some(class) => self.local_name(&class),
            None => self.name_of_place(local),
        };
        joined_path(&scope, local.name())
    }

    /// A part of a qualified name that no user can write.
    fn name_of_place(&self, entity: &Entity<'f>) -> Vec<u8> {
        format!("({})", self.facts.describe(entity.loc().place())).into_bytes()
    }

    /// What the whole of a name from outside may be: through using-declarations, namespace aliases and using-directives.
    pub fn outside_names(&self, mut last: Loc<'f>) -> Vec<Vec<u8>> {
        let mut tail = Vec::new();
        for _ in 0..MAX_RENAMINGS {
            let (code, start) = (last.code(), last.code().name_start(last.at));
            let parts = code.top_level(start..last.at + 1).filter(|&at| code.kind(at).is_name());
            let parts: Vec<&[u8]> = parts.map(|at| code.text(at)).collect();
            let is_renaming = |found: &Entity| {
                matches!(found.kind(), DeclKind::Using | DeclKind::NamespaceAlias) && found.key() != last.key()
            };
            let renaming = (code.kind(start) != Kind::Scope)
                .then(|| self.lookup(last.to(start)).entities.into_iter().find(is_renaming))
                .flatten();
            let target = renaming
                .and_then(|found| Some(found.source.at(found.code().name_from(found.decl.type_name().start)?.1)));
            let Some(target) = target else {
                let written = joined_path(&parts.join(&b"::"[..]), &tail);
                let used = self.directives_at(last).into_iter().filter(|_| code.kind(start) != Kind::Scope);
                let used = used.filter_map(|directive| self.nested(|| self.names_of_namespace(&directive))).flatten();
                return used.map(|namespace| joined_path(&namespace, &written)).chain([written.clone()]).collect();
            };
            (tail, last) = (joined_path(&parts[1..].join(&b"::"[..]), &tail), target);
        }
        Vec::new()
    }

    fn names_of_namespace(&self, directive: &Entity<'f>) -> Vec<Vec<u8>> {
        let (code, start) = (directive.code(), directive.decl.type_name().start);
        let alias = self
            .lookup(directive.source.at(start))
            .entities
            .into_iter()
            .find(|found| found.kind() == DeclKind::NamespaceAlias);
        let written = code.spell_name(start, directive.decl.name);
        let aliased = alias.map(|alias| {
            [&alias.code().spell(alias.decl.type_name())[..], &written[code.text(start).len()..]].concat()
        });
        vec![aliased.map_or(written, |path| path.trim_start_with(|c| c == ':').to_vec())]
    }

    /// Whether a name declares, or refers to, one of the things that are `wanted`.
    pub fn resolves_to(&self, name: Loc<'f>, wanted: &[String]) -> Answer {
        let wanted: Vec<&[u8]> =
            wanted.iter().map(String::as_bytes).filter(|it| last_part(it) == name.text()).collect();
        if wanted.is_empty() || self.facts.is_macro_parameter(name) {
            return Answer::No;
        }
        self.means_one_of(name, &wanted)
    }

    fn means_one_of(&self, name: Loc<'f>, wanted: &[&[u8]]) -> Answer {
        let mut as_member = self.selected_copies(name).into_iter().map(|copy| self.means_one_of(copy, wanted));
        if let Some(first) = as_member.next() {
            return if as_member.all(|other| other == first) { first } else { Answer::Unknown };
        }
        let is_wanted = |full: &[u8]| wanted.iter().any(|wanted| is_named(full, wanted));
        let named = self.guessing().name(name);
        let object = named.object.filter(|_| name.selector().is_some());
        let meanings = self.meanings(name);
        let fitting = meanings.iter().filter(|full| is_wanted(full)).count();
        match object {
            Some(object) if object.is_guess && self.designated(name).is_none() => Answer::Unknown,
            _ if !meanings.is_empty() && (fitting == 0 || fitting == meanings.len()) => (fitting > 0).into(),
            _ if !meanings.is_empty() || named.scope != Dependence::No && object.is_none() => Answer::Unknown,
            Some(object) => Answer::any(wanted.iter().map(|wanted| match wanted.rsplit_once_str("::") {
                None => Answer::Yes,
                Some((owner, _))
                    if owner.is_empty() || self.facts.is_namespace(owner.trim_start_with(|c| c == ':')) =>
                {
                    Answer::No
                }
                Some((owner, _)) => self.has_type(&object, owner),
            })),
            None if self.is_declaration_of(name) => wanted.contains(&name.text()).into(),
            None if self.outside_names(name).iter().any(|full| is_wanted(full)) => Answer::Yes,
            None => Answer::from(self.is_through_alias(name, wanted)).or(|| self.is_implied_member(name, wanted)),
        }
    }

    /// Where a project's macro puts one of its arguments after a `.` or `->`.
    fn selected_copies(&self, name: Loc<'f>) -> Vec<Loc<'f>> {
        let is_whole = matches!(name.before(), Kind::LParen | Kind::Comma) && name.source.is_file();
        let expansion = name.macros_around().last().filter(|_| is_whole).and_then(|call| self.facts.expansion(call));
        let copies = expansion.into_iter().flat_map(|text| text.copies_of(name.place()));
        copies.filter(|copy| matches!(copy.before(), Kind::Dot | Kind::Arrow)).collect()
    }

    /// Whether a lone name is a wanted member of a class from outside: in `offsetof`, or in a class derived from it.
    fn is_implied_member(&self, name: Loc<'f>, wanted: &[&[u8]]) -> Answer {
        let owners = || wanted.iter().filter_map(|it| it.rsplit_once_str("::")).map(|(owner, _)| owner);
        let is_owner = |class: &Type<'f>| owners().any(|owner| self.has_type(class, owner).is_yes());
        if name.is_in_offsetof() {
            return is_owner(&self.guessing().type_named(name.to(name.at - 2))).into();
        }
        let has_it = |class: &Entity<'f>| {
            self.ancestors(class).iter().any(|it| self.bases(it, true).iter().any(|base| is_owner(&base.named)))
        };
        (name.selector().is_none() && self.any_class_around(name, has_it) && !self.is_local(name)).into()
    }

    /// Whether a name is a wanted member of a class from outside, after an alias of that class.
    fn is_through_alias(&self, name: Loc<'f>, wanted: &[&[u8]]) -> bool {
        let qualifier =
            name.selector().filter(|it| it.kind() == Kind::Scope).and_then(|it| it.code().part_before(it.at));
        qualifier.map(|part| self.guessing().type_named(name.to(part))).is_some_and(|scope| {
            let mut owners = wanted.iter().filter_map(|it| it.rsplit_once_str("::")).filter(|it| !it.0.is_empty());
            !scope.aliases.is_empty() && owners.any(|(owner, _)| self.has_type(&scope, owner).is_yes())
        })
    }

    /// The qualified names of the project's declarations that a name may mean. A constructor means its class.
    pub fn meanings(&self, name: Loc<'f>) -> Vec<Vec<u8>> {
        if let Some(head) = name.declaration().filter(|it| it.kind() == DeclKind::Namespace && name.at < it.decl.body) {
            return vec![namespace_path(&head, name.at)];
        }
        let named = self.guessing().name(name);
        let full = |entity: Entity<'f>| match self.class_of(&entity).filter(|_| self.is_constructor(&entity)) {
            Some(class) => self.qualified_name(&class),
            None => self.qualified_name(&entity),
        };
        let mut all: Vec<Vec<u8>> =
            self.declarations_meant(name, named.binding.entities).into_iter().map(full).collect();
        let is_scope = name.after() == Kind::Scope
            || name.name_start() > 1
                && matches!(name.code().kind(name.name_start() - 1), Kind::Namespace | Kind::Assign);
        if all.is_empty() || is_scope {
            all.extend(named.binding.namespace.or_else(|| self.used_namespace(name)));
        }
        all.sort();
        all.dedup();
        all
    }

    /// `found` is what lookup gives. A few places of the language have rules of their own.
    fn declarations_meant(&self, name: Loc<'f>, mut found: Vec<Entity<'f>>) -> Vec<Entity<'f>> {
        let is_own = |it: &Entity| !matches!(it.kind(), DeclKind::MacroCall | DeclKind::UsingNamespace);
        if let Some(declared) = self.declaration(name).and(name.declared()).filter(is_own) {
            return vec![declared];
        }
        if let Some(member) = self.local_member_at(name).filter(is_own).filter(|it| it.kind() != DeclKind::Using) {
            return vec![member];
        }
        let class = match self.classes_around(name).first() {
            Some(class) if name.selector().is_none() && self.is_initialised_member(name) => Some(*class),
            _ if name.before() == Kind::Tilde => {
                self.destroyed(name.to(name.at - 1)).filter(|it| it.name() == name.text())
            }
            _ if name.is_in_offsetof() => self.guessing().type_named(name.to(name.at - 2)).class(),
            _ => self.designated(name),
        };
        let mut members = self.likely_members(class.as_slice(), name.text());
        members.retain(|entity| entity.kind() != DeclKind::Using);
        if !members.is_empty() || name.is_in_offsetof() {
            return members;
        }
        if name.selector().is_none()
            && self.is_declaration_of(name)
            && name.before() != Kind::Class
            && name.before() != Kind::Namespace
        {
            return Vec::new();
        }
        found.retain(|entity| entity.kind() != DeclKind::Using);
        let Some(open) = name.call_arguments() else { return found };
        if name.selector().is_none()
            && found.iter().all(|it| it.kind() == DeclKind::Function && self.class_of(it).is_none())
        {
            found.extend(self.found_by_arguments(name, open));
        }
        if found.iter().all(|it| it.kind() == DeclKind::Function) { self.overloads_for(found, open) } else { found }
    }

    /// The class whose destructor `object.~` or `Class::~` names. Its own name is found there first.
    fn destroyed(&self, tilde: Loc<'f>) -> Option<Entity<'f>> {
        let qualifier =
            || self.guessing().type_named(tilde.to(tilde.code().part_before(tilde.selector()?.at)?)).class();
        self.guessing().object_of(tilde).map_or_else(qualifier, |object| object.class())
    }

    /// Whether a name declares or means a parameter, a local or a label.
    pub fn is_local(&self, name: Loc<'f>) -> bool {
        self.is_declaration_of(name)
            && name.declared().is_none()
            && name.before() != Kind::Namespace
            && name.before() != Kind::Class
            || self.referents(name).first().is_some_and(|first| first.decl.is_local())
    }

    /// The functions of this name in the namespaces of the arguments' classes.
    fn found_by_arguments(&self, name: Loc<'f>, open: Loc<'f>) -> Vec<Entity<'f>> {
        let mut functions =
            self.visible(name.text(), name.source.file, |it| !it.is_out_of_line() && !it.namespace().is_empty());
        if !functions.is_empty() {
            let arguments = open.code().items(open.code().inside(open.at));
            let classes = arguments.flat_map(|argument| self.guessing().expression(name.source, argument).classes);
            let namespaces: Vec<&[u8]> =
                classes.flat_map(|class| self.ancestors(&class)).map(|it| it.namespace()).collect();
            functions.retain(|it| it.kind() == DeclKind::Function && namespaces.contains(&it.namespace()));
        }
        functions
    }

    /// The namespace of this name inside one that a using-directive names.
    fn used_namespace(&self, name: Loc<'f>) -> Option<Vec<u8>> {
        if name.selector().is_some() || name.after() != Kind::Scope && name.before() != Kind::Namespace {
            return None;
        }
        let used = self.directives_at(name).into_iter().filter(|it| it.key() != name.key());
        let paths = used.filter_map(|directive| self.guessing().name(directive.loc()).binding.namespace);
        paths.map(|path| joined_path(&path, name.text())).find(|path| self.facts.is_namespace(path))
    }

    /// Whether the project neither declares a name nor defines it as a macro, in the files that `count`.
    pub fn is_external(&self, name: Loc<'f>, counts: impl Fn(&File) -> bool) -> Answer {
        let named = self.guessing().name(name);
        let counts = |file: FileId| counts(self.facts.file(file));
        let is_own =
            named.binding.entities.iter().any(|entity| entity.kind() != DeclKind::Using && counts(entity.source.file))
                || named.binding.namespace.is_some() && !name.is_qualifier()
                || self.facts.is_macro_parameter(name)
                || self.is_declaration_of(name);
        let mut macros = self.facts.definitions_at(name.text(), name.place());
        macros.retain(|found| counts(found.file));
        let is_always = |found: &Definition| {
            let outline = &self.facts.file(found.file).outline;
            outline.is_unconditional(outline.directives[found.directive].branch)
        };
        match named.object {
            _ if is_own || macros.iter().any(is_always) => Answer::No,
            // Another build gets the name from outside.
            _ if !macros.is_empty() => Answer::Unknown,
            Some(object) if object.name().is_some() && !object.is_guess => Answer::Yes,
            Some(_) => Answer::Unknown,
            None if named.scope != Dependence::No || self.made_globals(name.text(), name.source.file).is_open => {
                Answer::Unknown
            }
            None => Answer::Yes,
        }
    }
}

/// The path of the namespace that a head opens, up to one of its parts.
fn namespace_path(head: &Entity, part: Tok) -> Vec<u8> {
    let code = head.code();
    let parts: Vec<&[u8]> =
        (head.decl.first..=part).filter(|&at| code.kind(at).is_name()).map(|at| code.text(at)).collect();
    joined_path(head.namespace(), &parts.join(&b"::"[..]))
}
