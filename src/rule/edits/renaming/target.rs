//! What a rename is about: every declaration of one qualified name, and the functions that override those.

use std::collections::BTreeSet;

use crate::change::Blocked;
use crate::parse::{DeclKind, Traits};
use crate::project::{Definition, Entity, Loc};
use crate::sema::{Sema, is_named};
use crate::text;

pub struct Target<'f> {
    pub last_part: &'f [u8],
    /// Whole, with a leading `::`.
    pub names: Vec<String>,
    /// Empty for a name from outside the project.
    pub declarations: Vec<Entity<'f>>,
    /// Those that it is a member of.
    pub classes: Vec<Entity<'f>>,
}

impl<'f> Target<'f> {
    pub fn of(sema: &Sema<'f>, name: Loc<'f>, given: Option<&str>) -> Result<Self, Blocked> {
        let declared = sema.facts.occurrences(name.text()).filter_map(|loc| sema.declaration(loc).and(loc.declared()));
        let declared = declared.filter(|it| {
            !matches!(it.kind(), DeclKind::MacroCall | DeclKind::UsingNamespace) && !sema.is_constructor(it)
        });
        let with_name = |it: Entity<'f>| (text::lossy(&sema.qualified_name(&it)), it);
        let mut all: Vec<(String, Entity)> = declared.map(with_name).collect();
        let mut names = match given {
            Some(given) => meant_by(given, &all)?,
            None => BTreeSet::from_iter(sema.meanings(name).iter().map(|full| text::lossy(full))),
        };
        let Some(first) = names.first().cloned() else {
            return Err(Blocked(format!("it is not known what {} means", sema.facts.mention(name))));
        };
        // No name can mean a member of a local class, but it may override one that is meant.
        all.extend(sema.facts.occurrences(name.text()).filter_map(|loc| sema.local_member_at(loc)).map(with_name));
        while let Some(related) = overrider(sema, &names, &all) {
            names.insert(related);
        }
        let declarations: Vec<Entity> =
            all.into_iter().filter(|(full, _)| names.contains(full)).map(|(_, it)| it).collect();
        let mut classes: Vec<Entity> =
            declarations.iter().filter_map(|it| sema.class_of(it).or_else(|| sema.local_class_of(it))).collect();
        classes.dedup();
        let names = match declarations.is_empty() {
            true => vec![given.map_or(first, str::to_owned)],
            false => names.into_iter().map(|full| format!("::{full}")).collect(),
        };
        Ok(Self { last_part: name.text(), names, declarations, classes })
    }

    /// Whether a class has it, or inherits it.
    pub fn is_member_of(&self, sema: &Sema<'f>, class: &Entity<'f>) -> bool {
        self.classes.iter().any(|own| sema.derives_from(class, own))
    }

    pub fn is_namespace(&self) -> bool {
        self.declarations.first().is_some_and(|first| first.kind() == DeclKind::Namespace)
    }

    /// Why not every use can be changed, whatever the new name is. `meant` are the mentions that get it.
    pub fn obstacles(&self, sema: &Sema<'f>, meant: &[Loc<'f>]) -> Vec<String> {
        let is_virtual = |it: &Entity| it.decl.is(Traits::VIRTUAL) && !says_override(it);
        let orphan =
            self.declarations.iter().find(|it| says_override(it)).filter(|_| !self.declarations.iter().any(is_virtual));
        let orphan =
            orphan.map(|it| format!("{} overrides a function from outside the project", sema.facts.mention(it.loc())));
        let is_seen =
            |found: &&Definition| meant.iter().any(|loc| sema.facts.included(loc.source.file).contains(found.file));
        let macros = sema.facts.definitions(self.last_part).iter().filter(is_seen).take(1);
        let macros =
            macros.map(|&found| format!("{} defines it as a macro", sema.facts.describe(sema.facts.place_of(found))));
        let unread = sema.why_uses_are_unknown(self.declarations.iter().map(|it| it.source.file));
        orphan.into_iter().chain(macros).chain(unread).collect()
    }
}

/// A name that leaves out its first parts must leave no choice.
fn meant_by(given: &str, all: &[(String, Entity)]) -> Result<BTreeSet<String>, Blocked> {
    let whole = given.trim_start_matches("::");
    let fitting = all.iter().map(|(full, _)| full.clone()).filter(|full| is_named(full.as_bytes(), given.as_bytes()));
    match BTreeSet::from_iter(fitting) {
        fitting if fitting.is_empty() || fitting.contains(whole) => Ok([whole.to_owned()].into()),
        fitting if fitting.len() == 1 => Ok(fitting),
        fitting => Err(Blocked(format!("`{given}` may be {}; say which", Vec::from_iter(fitting).join(" or ")))),
    }
}

/// The name of a function that overrides one with these names, or that one of them overrides.
fn overrider<'f>(sema: &Sema<'f>, names: &BTreeSet<String>, all: &[(String, Entity<'f>)]) -> Option<String> {
    let class_of =
        |method: &Entity<'f>| if method.decl.is_local() { sema.local_class_of(method) } else { method.outer_class() };
    let methods = || all.iter().filter(|(_, it)| it.kind() == DeclKind::Function && class_of(it).is_some());
    let overrides = |derived: &Entity<'f>, base: &Entity<'f>| {
        (base.decl.is(Traits::VIRTUAL) || says_override(base))
            && class_of(derived).zip(class_of(base)).is_some_and(|(derived, base)| sema.derives_from(&derived, &base))
            && (says_override(derived) || parameter_count(derived) == parameter_count(base))
    };
    let is_related = |other: &Entity<'f>| {
        methods().any(|(full, own)| names.contains(full) && (overrides(own, other) || overrides(other, own)))
    };
    methods().find(|(full, other)| !names.contains(full) && is_related(other)).map(|(full, _)| full.clone())
}

fn parameter_count(function: &Entity) -> usize {
    function.code().parameters(function.decl.parameters).count()
}

fn says_override(function: &Entity) -> bool {
    let (code, decl) = (function.code(), &function.decl);
    let tail = code.skip(decl.parameters)..decl.head_end().unwrap_or(decl.end);
    let masked = code.masked_before(tail.start..tail.end + 1).iter().map(|masked| code.masked_text(masked));
    decl.has_parameters()
        && tail.map(|at| code.text(at)).chain(masked).any(|word| word.to_ascii_lowercase().ends_with(b"override"))
}
