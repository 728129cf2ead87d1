//! Where a declaration is used.

use rustc_hash::FxHashSet;

use super::Sema;
use super::overloads::is_same_class;
use super::types::Dependence;
use crate::parse::{DeclKind, Kind};
use crate::project::{Answer, Entity, Loc};

/// A token that means some declaration, or may.
pub struct Reference<'f> {
    /// The name, in a file or in the expansion of a macro that spells it.
    pub name: Loc<'f>,
    /// The same token if it is in a file, and else the call of that macro.
    pub written: Loc<'f>,
    /// Yes, or unknown.
    pub answer: Answer,
}

impl<'f> Sema<'f> {
    /// The uses of the thing that these declare, with its specialisations but without its other declarations.
    pub fn references(&self, declarations: &[Entity<'f>]) -> Vec<Reference<'f>> {
        let Some(target) = declarations.first() else { return Vec::new() };
        let mentions = self.mentions_like(target, declarations);
        let reference = |name: Loc<'f>| {
            let answer = match self.declared_by(name) {
                Some(other) => (other.decl.is_type() && specialises(&other, target)).into(),
                None => self.refers_to(name, declarations),
            };
            let written = self.outward(name).find(|outer| outer.source.is_file()).unwrap_or(name);
            (answer != Answer::No).then_some(Reference { name, written, answer })
        };
        mentions.into_iter().filter_map(reference).collect()
    }

    /// What a token declares, unless it is a macro or its text consists of statements.
    pub(super) fn declared_by(&self, name: Loc<'f>) -> Option<Entity<'f>> {
        name.declared().filter(|_| self.facts.expansion(name).is_none() && self.declaration(name).is_some())
    }

    /// The tokens that spell a name: in files, and where the macros that spell it are expanded. `written` gives the tokens
    /// of the files of interest that spell a word.
    pub fn mentions_of(&self, name: &'f [u8], written: impl Fn(&'f [u8]) -> Vec<Loc<'f>>) -> Vec<Loc<'f>> {
        let mut found = written(name);
        let (mut pending, mut seen) = (vec![name], FxHashSet::default());
        while let Some(inner) = pending.pop() {
            let macros =
                self.facts.macros_spelling(inner).into_iter().map(|definition| self.facts.macro_name(definition));
            for outer in macros.filter(|&outer| seen.insert(outer)) {
                pending.push(outer);
                for (call, expansion) in
                    written(outer).into_iter().filter_map(|call| Some((call, self.facts.expansion(call)?)))
                {
                    // An argument is among the tokens of its file already.
                    let arguments = call.code().span_of(call.macro_call());
                    let is_argument = |copy: &Loc| {
                        copy.written_at().is_some_and(|it| it.file == call.source.file && arguments.contains(it.offset))
                    };
                    let copies = expansion.code.all().map(|at| expansion.at(at)).filter(|copy| copy.text() == name);
                    found.extend(copies.filter(|copy| !is_argument(copy)));
                }
            }
        }
        found
    }

    /// Whether a name means one of these declarations of one thing.
    pub fn refers_to(&self, loc: Loc<'f>, declarations: &[Entity<'f>]) -> Answer {
        let Some(target) = declarations.first() else { return Answer::No };
        if matches!(target.kind(), DeclKind::Using | DeclKind::NamespaceAlias) {
            let qualifier = loc.code().part_before(loc.at - 1).map(|part| loc.code().text(part));
            return Answer::from(match loc.selector() {
                None => self.lookup(loc).entities.contains(target),
                Some(selector) => {
                    selector.kind() == Kind::Scope && qualifier.is_some_and(|part| target.namespace().ends_with(part))
                }
            });
        }
        // In these two places a parameter or a local of the same name does not hide a member.
        if !target.decl.is_type() && loc.selector().is_none() && self.is_initialised_member(loc) {
            return (self.classes_around(loc).first() == self.class_of(target).as_ref()).into();
        }
        if let Some(class) = loc.is_in_offsetof().then(|| self.class_of(target)).flatten() {
            return self.refers_to(loc.to(loc.at - 2), &[class]);
        }
        let mut found = self.referents(loc);
        if found.is_empty() {
            return self.may_be_member(loc, target);
        }
        let is_target = |entity: &Entity<'f>| {
            declarations.contains(entity) || entity.kind() == DeclKind::Class && is_same_class(entity, target)
        };
        if let Some(open) =
            loc.call_arguments().filter(|_| found.iter().all(|entity| entity.kind() == DeclKind::Function))
        {
            found = self.overloads_for(found, open);
        }
        match found.iter().filter(|entity| is_target(entity)).count() {
            0 => Answer::No,
            count if count == found.len() || target.kind() != DeclKind::Function => Answer::Yes,
            _ => Answer::Unknown,
        }
    }

    /// The declarations that a name is likely to mean.
    pub fn referents(&self, loc: Loc<'f>) -> Vec<Entity<'f>> {
        self.guessing().name(loc).binding.entities
    }

    /// A member of an object of unknown class is taken for the project's if no other class has one of that name.
    fn may_be_member(&self, loc: Loc<'f>, target: &Entity<'f>) -> Answer {
        // A template may be given the class by anyone who has both, and other classes too.
        if loc.selector().is_some() && self.strictly().name(loc).scope == Dependence::Yes {
            let users = |file| self.facts.graph().includers([file], |_| true);
            let has_class = users(target.source.file);
            let may_meet =
                self.class_of(target).is_some() && users(loc.source.file).iter().any(|user| has_class.contains(user));
            return if may_meet { Answer::Unknown } else { Answer::No };
        }
        let Some(selector) = loc.selector().filter(|selector| selector.kind() != Kind::Scope) else {
            return Answer::No;
        };
        let object = self.guessing().operand(loc.source, selector.at);
        let is_other_class = selector.kind() == Kind::Dot && (!object.classes.is_empty() || object.is_outside());
        let sees_class = self.facts.included(loc.source.file).contains(target.source.file);
        if is_other_class || !sees_class || self.class_of(target).is_none() {
            return Answer::No;
        }
        let class = self.class_of(target);
        let is_rival = |other: Entity<'f>| {
            other.parent() != class && self.facts.included(loc.source.file).contains(other.source.file)
        };
        if self.facts.members_named(loc.text()).any(is_rival) { Answer::Unknown } else { Answer::Yes }
    }
}

pub fn is_special(entity: &Entity) -> bool {
    entity.decl.specialized(entity.code()).is_some() || entity.is_template() && !entity.decl.is_template(entity.code())
}

pub fn specialises(special: &Entity, primary: &Entity) -> bool {
    is_special(special)
        && primary.is_template()
        && !is_special(primary)
        && special.namespace() == primary.namespace()
        && (special.source.id != primary.source.id
            || special.parent() == primary.parent()
            || primary.outer_class().is_none())
}
