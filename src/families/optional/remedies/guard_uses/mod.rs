//! Plans how to put a declaration behind a feature's guard together with all that exists for it, in any file.

mod lists;
mod parameters;
mod statements;
mod twins;
mod unused;

use std::collections::BTreeSet;

pub use statements::is_only_written;

use crate::change::{Blocked, Edit, Fix, Line};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::{DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, FileId, Loc, LocKey, Place};
use crate::rule::extent;
use crate::sema::Reference;
use crate::text;

/// Aliases may refer to each other in a circle.
const MAX_ALIASES: usize = 8;
/// A guard that spreads further than this is no fix that anyone would review.
const MAX_DECLARATIONS: usize = 2000;

type Outcome = Result<(), Blocked>;

/// What goes when a member needs the feature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Member,
    Type,
}

pub struct Hiding<'a, 'f> {
    features: &'a Features<'a, 'f>,
    optional: &'f OptionalFeature,
    scope: Scope,
    /// The declarations that go, and those of them whose uses are still to be visited.
    hidden: Vec<Entity<'f>>,
    unvisited: Vec<Entity<'f>>,
    /// The parameters that have been dealt with, by their function and position.
    parameters: Vec<(LocKey, usize)>,
    wrapped: Vec<(Loc<'f>, Toks, Vec<String>)>,
    items: Vec<lists::Item<'f>>,
    /// Uses that block the fix unless something around them goes, each with the reason.
    needed: Vec<(Loc<'f>, String)>,
    notes: Vec<String>,
}

impl<'a, 'f> Hiding<'a, 'f> {
    pub fn new(features: &'a Features<'a, 'f>, optional: &'f OptionalFeature, scope: Scope) -> Self {
        Self {
            features,
            optional,
            scope,
            hidden: Vec::new(),
            unvisited: Vec::new(),
            parameters: Vec::new(),
            wrapped: Vec::new(),
            items: Vec::new(),
            needed: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The fix for the leak at this token.
    pub fn plan(mut self, leak: Loc<'f>) -> Result<Fix, Blocked> {
        let is_in_class = self.features.sema.classes_around(leak).into_iter().next();
        match is_in_class.filter(|class| self.scope == Scope::Type && self.is_live(class.loc())) {
            Some(class) => self.hide(class)?,
            None => self.visit(leak)?,
        }
        while let Some(entity) = self.unvisited.pop() {
            self.visit_uses(&entity)?;
        }
        self.needed.sort_by_key(|(loc, _)| loc.place());
        if let Some((_, reason)) = self.needed.iter().find(|(loc, _)| !self.is_covered(*loc)) {
            return Err(Blocked(reason.clone()));
        }
        self.finish()
    }

    /// The fix that guards one row of a table.
    pub fn plan_row(mut self, open: Loc<'f>, position: usize) -> Result<Fix, Blocked> {
        self.drop_item(open, position);
        self.finish()
    }

    fn finish(mut self) -> Result<Fix, Blocked> {
        let shared =
            self.hidden.iter().filter(|entity| !entity.decl.is_local() || entity.kind() == DeclKind::Parameter);
        if let Some(why) = self.features.sema.why_uses_are_unknown(shared.map(|entity| entity.source.file)) {
            return Err(Blocked(why));
        }
        self.mention_unused();
        let mut edits = self.item_edits()?;
        for (from, tokens, otherwise) in &self.wrapped {
            edits.push(Edit::wrap(
                from.source.file,
                extent(self.features.sema, *from, tokens.clone())?,
                &self.features.guard(self.optional, from.source.file),
                otherwise.iter().cloned().map(Line::code).collect(),
            ));
        }
        edits.sort_by_key(|edit| (edit.file, edit.span()));
        edits.dedup();
        let mut files: BTreeSet<FileId> = BTreeSet::new();
        let firsts: Vec<Place> = (edits.iter().filter(|edit| files.insert(edit.file)))
            .map(|edit| Place { file: edit.file, offset: edit.span().unwrap_or_default().start })
            .collect();
        for first in firsts {
            edits.extend(self.features.include_condition(self.optional, first)?);
        }
        self.notes.sort();
        self.notes.dedup();
        Ok(Fix { notes: self.notes, ..Fix::new(edits) })
    }

    fn is_live(&self, loc: Loc<'f>) -> bool {
        self.features.is_exposed(self.optional, loc.place())
    }

    fn is_covered(&self, loc: Loc<'f>) -> bool {
        let holds = |from: &Loc, tokens: &Toks| from.source.id == loc.source.id && tokens.contains(&loc.at);
        self.wrapped.iter().any(|(from, tokens, _)| holds(from, tokens))
            || self.items.iter().any(|item| holds(&item.open, &item.tokens))
    }

    fn blocked(&self, loc: Loc<'f>, problem: &str) -> Blocked {
        Blocked(format!("`{}` {problem} at {}", text::lossy(loc.text()), self.features.facts.describe(loc.place())))
    }

    fn need(&mut self, loc: Loc<'f>, problem: &str) -> Outcome {
        self.needed.push((loc, self.blocked(loc, problem).0));
        Ok(())
    }

    /// Whether some of these tokens name the library, or something that goes.
    fn needs_feature(&self, from: Loc<'f>, tokens: Toks, depth: usize) -> bool {
        tokens.map(|at| from.to(at)).filter(|loc| loc.kind().is_name()).any(|loc| {
            let is_gone = |entity: &Entity<'f>| {
                self.hidden.contains(entity)
                    || entity.kind() == DeclKind::Alias
                        && depth < MAX_ALIASES
                        && self.needs_feature(entity.loc(), entity.decl.type_name(), depth + 1)
            };
            self.features.leak_at(self.optional, loc).is_some() || self.features.sema.referents(loc).iter().any(is_gone)
        })
    }

    /// Whether a variable, a parameter or the result of a function cannot exist without the feature.
    fn needs_library(&self, entity: &Entity<'f>) -> bool {
        self.hidden.contains(entity)
            || !self.is_live(entity.loc())
            || self.needs_feature(entity.loc(), entity.decl.type_name(), 0)
            || self.copies_guarded_field(entity)
    }

    /// `auto x = guarded;`, or the variable of a loop over something that needs the library.
    fn copies_guarded_field(&self, local: &Entity<'f>) -> bool {
        let (code, value) = (local.code(), local.decl.initial_value(local.code()));
        let is_guarded_field = |found: &Entity<'f>| {
            found.kind() == DeclKind::Variable
                && !found.decl.is_local()
                && (self.hidden.contains(found) || self.needs_feature(found.loc(), found.decl.type_name(), 0))
        };
        local.decl.is_local()
            && local.decl.type_name().any(|at| code.kind(at) == Kind::Auto)
            && !value.is_empty()
            && local.code().is_access(value.clone())
            && self.features.sema.referents(local.source.at(value.end - 1)).first().is_some_and(is_guarded_field)
    }

    /// It needs the library, or has a stand-in type, whose values mean nothing.
    fn is_expendable(&self, entity: &Entity<'f>) -> bool {
        self.needs_library(entity)
            || entity.decl.type_name().any(|at| self.features.has_stand_in(self.optional, entity.code().text(at)))
    }

    fn hide(&mut self, entity: Entity<'f>) -> Outcome {
        if self.hidden.contains(&entity) || !self.is_live(entity.loc()) {
            return Ok(());
        }
        let class = entity.outer_class();
        if entity.name() == b"main" && class.is_none()
            || !entity.source.is_file()
            || self.hidden.len() > MAX_DECLARATIONS
        {
            return Err(self.blocked(entity.loc(), "would have to go too"));
        }
        let is_field = class.is_some() && entity.kind() == DeclKind::Variable && !entity.decl.is(Traits::STATIC);
        if entity.kind() == DeclKind::MacroCall {
            self.need_what_it_declares(&entity, class.is_some())?;
        }
        if let Some(class) = class.filter(|_| is_field && self.scope == Scope::Type) {
            return self.hide(class);
        }
        let others = if entity.decl.is_type() { vec![entity] } else { self.features.sema.declarations_of(&entity) };
        for declaration in others
            .into_iter()
            .chain([entity])
            .filter(|declaration| self.features.is_exposed(self.optional, declaration.loc().place()))
        {
            if !self.hidden.contains(&declaration) {
                self.hidden.push(declaration);
                self.wrapped.push((declaration.loc(), declaration.whole_declaration(), Vec::new()));
            }
        }
        self.unvisited.push(entity);
        if let Some(class) = class.filter(|_| is_field) {
            self.drop_elements(&class, &entity)?;
            let (class, name) = (text::lossy(class.name()), &self.features.feature(self.optional).name);
            self.notes.push(format!("`{class}` has a different layout with and without {name}"));
        }
        // What the same declaration declares goes with it.
        let code = entity.code();
        let siblings = entity.declared_together();
        let enumerators = code.members(Some(&entity.decl)).filter(|member| member.kind == DeclKind::Enumerator);
        for &other in enumerators {
            self.hidden.push(entity.with(other));
            self.unvisited.push(entity.with(other));
        }
        siblings.into_iter().try_for_each(|sibling| self.hide(entity.with(sibling)))
    }

    /// A guard cannot divide what one macro call declares, so all of that must be unused, and no field.
    fn need_what_it_declares(&mut self, call: &Entity<'f>, is_in_class: bool) -> Outcome {
        let Some(expansion) = self.features.facts.expansion(call.source.at(call.decl.name)) else { return Ok(()) };
        for decl in expansion.code.members(None).filter(|decl| decl.is_named() && !decl.is_qualified(&expansion.code)) {
            if is_in_class && decl.kind == DeclKind::Variable && !decl.is(Traits::STATIC) {
                return Err(self.blocked(call.loc(), "is a macro that declares fields"));
            }
            let name = expansion.code.text(decl.name);
            let is_use = |loc: &Loc<'f>| {
                self.is_live(*loc)
                    && !self.features.sema.is_declaration_of(*loc)
                    && (decl.specialized(&expansion.code).is_some()
                        || self.features.sema.referents(*loc).iter().all(|found| !found.source.is_file()))
            };
            for loc in self.features.facts.occurrences(name).filter(is_use).collect::<Vec<_>>() {
                self.need(loc, "comes from a macro that would be guarded, but is used")?;
            }
        }
        Ok(())
    }

    fn visit_uses(&mut self, entity: &Entity<'f>) -> Outcome {
        let features = self.features;
        if !entity.loc().kind().is_name()
            || !entity.decl.is_named()
            || matches!(entity.kind(), DeclKind::MacroCall | DeclKind::Other)
        {
            return Ok(());
        }
        if entity.decl.is_local() {
            let scope = features
                .sema
                .declaration(entity.loc())
                .map_or(0..0, |function| entity.decl.name + 1..function.decl.end);
            let is_use = |loc: &Loc<'f>| {
                loc.text() == entity.name()
                    && loc.selector().is_none()
                    && !features.sema.is_initialised_member(*loc)
                    && features.sema.lookup(*loc).entities.contains(entity)
            };
            let uses: Vec<Loc> =
                scope.map(|at| entity.source.at(at)).filter(is_use).filter(|loc| self.is_live(*loc)).collect();
            return uses.into_iter().try_for_each(|loc| self.visit(loc));
        }
        if features.sema.is_constructor(entity) {
            return self.need_constructions(entity);
        }
        for Reference { name, written, answer } in self.live_references(&features.sema.declarations_of(entity))? {
            let is_designator =
                name.before() == Kind::Dot && matches!(name.code().kind_before(name.at, 2), Kind::LBrace | Kind::Comma);
            if is_designator || self.is_covered(written) {
                continue;
            }
            if answer.is_yes() {
                self.visit(name)?;
            } else if !self.calls_another_overload(name, entity) {
                self.need(name, "may or may not mean what would be guarded")?;
            }
        }
        Ok(())
    }

    /// The references that a build without the feature compiles. One in the body of a macro cannot be guarded.
    fn live_references(&mut self, declarations: &[Entity<'f>]) -> Result<Vec<Reference<'f>>, Blocked> {
        let mut references = self.features.sema.references(declarations);
        references.retain(|reference| self.is_live(reference.written));
        for made in references.extract_if(.., |reference| !reference.name.source.is_file()) {
            self.need(made.written, &format!("expands to a use of `{}`", text::lossy(made.name.text())))?;
        }
        Ok(references)
    }

    /// Deals with a token that a build without the feature must not see.
    fn visit(&mut self, loc: Loc<'f>) -> Outcome {
        let Some(owner) = loc.declaration().filter(|_| !self.is_covered(loc)) else { return Ok(()) };
        let (code, decl) = (loc.code(), &owner.decl);
        match owner.kind() {
            DeclKind::Function if self.features.sema.is_in_body(loc) => self.visit_statement(loc, &owner),
            DeclKind::Function if code.kind(decl.initializer) == Kind::Colon && loc.at > decl.initializer => {
                self.visit_initialiser(loc, &owner)
            }
            DeclKind::Function
                if let Some(position) =
                    code.parameters(decl.parameters).position(|parameter| parameter.tokens().contains(&loc.at)) =>
            {
                self.visit_parameter(&owner, position)
            }
            DeclKind::Class if self.scope == Scope::Member => self.need(loc, "is needed in the head of a class"),
            DeclKind::Enumerator if let Some(whole) = owner.parent().filter(|_| self.scope == Scope::Type) => {
                self.hide(whole)
            }
            DeclKind::Enumerator | DeclKind::Namespace => self.need(loc, "is needed"),
            DeclKind::Variable
                if loc.at > decl.name
                    && code
                        .lambda_body(decl.initializer + 1)
                        .is_none_or(|body| code.skip(body) != decl.declarator_end)
                    && self.features.sema.side_effect_in(loc, decl.initial_value(code)).is_some()
                    && !self.needs_library(&owner) =>
            {
                self.need(loc, "is needed by an initialiser with a side effect")
            }
            _ => self.hide(owner),
        }
    }
}
