//! Parameters that need the feature: either they go, with their arguments, or their function does.

use super::twins::Twin;
use super::{Hiding, Outcome, Scope};
use crate::change::Blocked;
use crate::parse::{Decl, DeclKind, Kind, Toks};
use crate::project::{Answer, Entity, Loc};
use crate::sema::{Reference, signature};
use crate::text;

/// An argument inside more calls than this blocks the fix.
const MAX_WRAPPERS: usize = 3;
/// How many functions a parameter is followed through.
const MAX_FORWARDS: usize = 4;

/// The arguments of a call, and how many of the first are not for the callee.
type Call<'f> = (Loc<'f>, usize);

impl<'f> Hiding<'_, 'f> {
    pub(super) fn visit_parameter(&mut self, function: &Entity<'f>, position: usize) -> Outcome {
        if self.parameters.contains(&(function.key(), position)) || self.hidden.contains(function) {
            return Ok(());
        }
        let declarations = self.live_declarations(function);
        self.parameters.extend(declarations.iter().map(|found| (found.key(), position)));
        let is_constructor = self.features.sema.is_constructor(function);
        let twin = self.twin_of(function);
        let stays = match twin {
            _ if self.scope == Scope::Type => false,
            Some(Twin::Different) => false,
            Some(_) => is_constructor,
            None => is_constructor || self.can_lose(&declarations, position, 0),
        };
        if !stays {
            return self.hide(*function);
        }
        if let Some(rival) = twin.is_none().then(|| self.outranked_by(function)).flatten() {
            let problem = format!(
                "would take calls from its overload at {} once it loses a parameter",
                self.features.facts.describe(rival.loc().place())
            );
            return Err(self.blocked(function.loc(), &problem));
        }
        let replaced = match twin {
            Some(Twin::Same) => declarations.clone(),
            Some(Twin::Delegating(twin)) => self.live_declarations(&twin),
            _ => Vec::new(),
        };
        // Its callers reach the other constructor once the arguments are gone.
        self.wrapped.extend(replaced.iter().map(|gone| (gone.loc(), gone.decl.tokens(), Vec::new())));
        for declaration in declarations.iter().filter(|declaration| !replaced.contains(declaration)) {
            if let Some(parameter) = declaration.code().parameters(declaration.decl.parameters).nth(position) {
                self.drop_item(declaration.source.at(declaration.decl.parameters), position);
                self.hidden.push(declaration.with(parameter));
                self.unvisited.push(declaration.with(parameter));
            }
        }
        for (open, skipped) in self.calls_of(&declarations)? {
            if !self.is_covered(open) {
                self.drop_argument(open, skipped + position)?;
            }
        }
        Ok(())
    }

    pub(super) fn live_declarations(&self, function: &Entity<'f>) -> Vec<Entity<'f>> {
        self.features.sema.declarations_of(function).into_iter().filter(|found| self.is_live(found.loc())).collect()
    }

    /// Whether a function is more than a setter, and does nothing with a parameter but store it or pass it on.
    fn can_lose(&self, declarations: &[Entity<'f>], position: usize, depth: usize) -> bool {
        let mut definitions = declarations.iter().filter(|found| found.decl.has_body()).peekable();
        let is_passed_on = |loc: Loc<'f>| {
            self.field_for(loc).is_some()
                || self.parameter_for(loc).is_some_and(|(callee, position)| {
                    self.features.sema.is_constructor(&callee)
                        || depth < MAX_FORWARDS && self.can_lose(&self.live_declarations(&callee), position, depth + 1)
                })
        };
        let only_stores = |function: &Entity<'f>| {
            let (code, body) = (function.code(), self.features.sema.body(function.source, Some(function)));
            let name = code.parameters(function.decl.parameters).nth(position).map_or(0, |parameter| parameter.name);
            let uses = code.inside(function.decl.body).map(|at| function.source.at(at));
            let mut uses = uses.filter(|loc| {
                name != 0 && loc.text() == code.text(name) && loc.selector().is_none() && self.is_live(*loc)
            });
            uses.all(|loc| {
                body.around(loc.at).next().is_some_and(|(_, statement)| self.written_by(loc, statement, 0).is_some())
                    || is_passed_on(loc)
            })
        };
        definitions.peek().is_some_and(|first| {
            first.loc().kind().is_name() && !self.needs_library(first) && !self.is_setter(first, 0)
        }) && definitions.all(only_stores)
    }

    fn constructor_calls(&mut self, class: &Entity<'f>, declarations: &[Entity<'f>]) -> Result<Vec<Call<'f>>, Blocked> {
        let features = self.features;
        let mut constructors = features.sema.constructors(class);
        constructors.retain(|found| self.is_live(found.loc()));
        let mut calls = Vec::new();
        for made in features.sema.constructions(&|place| features.is_exposed(self.optional, place), class) {
            let (open, arguments) = (made.open, made.arguments());
            if made.is_unwritten() {
                self.need_written(open, class)?;
                continue;
            }
            let fitting = features.sema.overloads_taking(constructors.clone(), open, &arguments);
            let is_own =
                |found: &&Entity<'f>| declarations.contains(found) && arguments.len() <= signature(found).len();
            let Some(own) = fitting.iter().find(is_own).filter(|_| !self.is_copy(open, &arguments, class)) else {
                continue;
            };
            let passes_handle = self.passes_handle(own, open, &arguments);
            match made.is_certain() {
                true if fitting.len() == 1 || self.passes_feature(open) => calls.push((open, made.skipped)),
                _ if !passes_handle => {}
                _ => {
                    self.need(open, &format!("may or may not call a constructor of `{}`", text::lossy(class.name())))?
                }
            }
        }
        Ok(calls)
    }

    /// The calls that a build without the feature compiles.
    fn calls_of(&mut self, declarations: &[Entity<'f>]) -> Result<Vec<Call<'f>>, Blocked> {
        let features = self.features;
        let Some(function) = declarations.first() else { return Ok(Vec::new()) };
        if let Some(class) = features.sema.class_of(function).filter(|_| features.sema.is_constructor(function)) {
            return self.constructor_calls(&class, declarations);
        }
        let mut calls = Vec::new();
        for Reference { name: loc, answer, .. } in self.live_references(declarations)? {
            match (answer, loc.call_arguments()) {
                (Answer::Yes, Some(open)) => calls.push((open, 0)),
                (_, Some(open)) if self.passes_feature(open) => calls.push((open, 0)),
                _ if self.calls_another_overload(loc, function) => {}
                _ => self.need(loc, "would lose a parameter, but is used")?,
            }
        }
        Ok(calls)
    }

    /// Whether the only item of a list is an object of the class itself.
    pub(super) fn is_copy(&self, open: Loc<'f>, items: &[Toks], class: &Entity<'f>) -> bool {
        let (code, [inside]) = (open.code(), items) else { return false };
        let mut inside = inside.clone();
        if code.name_from(inside.start).is_some_and(|(_, last)| code.text(last) == b"move") {
            inside = code.partner(inside.end - 1).map_or(inside, |open| code.inside(open));
        }
        let given = (code.items(inside.clone()).count() == 1)
            .then(|| self.features.sema.guessing().expression(open.source, inside));
        given.is_some_and(|given| given.classes.iter().any(|given| self.features.sema.derives_from(given, class)))
    }

    fn passes_feature(&self, open: Loc<'f>) -> bool {
        self.has_feature_value(open, open.code().inside(open.at))
    }

    fn has_feature_value(&self, from: Loc<'f>, tokens: Toks) -> bool {
        tokens.map(|at| from.to(at)).filter(|loc| loc.kind().is_name()).any(|loc| {
            self.features.leak_at(self.optional, loc).is_some()
                || self
                    .features
                    .sema
                    .referents(loc)
                    .first()
                    .is_some_and(|first| !first.decl.is_type() && self.is_expendable(first))
        })
    }

    /// Whether an argument can be a value of one of the library's types.
    pub(super) fn may_be_handle(&self, from: Loc<'f>, tokens: Toks) -> bool {
        matches!(&from.code().spell(tokens.clone())[..], b"nullptr" | b"NULL" | b"0" | b"{}")
            || self.has_feature_value(from, tokens)
    }

    /// Whether the arguments for the parameters that need the feature can be meant for them.
    fn passes_handle(&self, function: &Entity<'f>, open: Loc<'f>, arguments: &[Toks]) -> bool {
        let parameters = function.code().parameters(function.decl.parameters).map(|parameter| function.with(parameter));
        let mut given = parameters.zip(arguments).filter(|(parameter, _)| self.needs_library(parameter));
        given.any(|(_, argument)| self.may_be_handle(open, argument.clone()))
    }

    /// Whether a call gives something else where the function takes a type of the library.
    pub(super) fn calls_another_overload(&self, name: Loc<'f>, function: &Entity<'f>) -> bool {
        name.call_arguments().filter(|_| function.kind() == DeclKind::Function).is_some_and(|open| {
            let arguments: Vec<Toks> = open.code().items(open.code().inside(open.at)).collect();
            let mut given = function.code().parameters(function.decl.parameters).take(arguments.len());
            given.any(|parameter| self.needs_library(&function.with(parameter)))
                && !self.passes_handle(function, open, &arguments)
        })
    }

    /// A constructor that goes whole must have no callers.
    pub(super) fn need_constructions(&mut self, constructor: &Entity<'f>) -> Outcome {
        let calls = self.calls_of(&self.features.sema.declarations_of(constructor))?;
        calls
            .into_iter()
            .try_for_each(|(open, _)| self.need(open.to(open.at - 1), "needs a constructor that would be guarded"))
    }

    /// The function and the position of the parameter that a token is passed to, if that parameter needs the feature.
    fn parameter_for(&self, loc: Loc<'f>) -> Option<(Entity<'f>, usize)> {
        let (features, code) = (self.features, loc.code());
        let limit = features.sema.declaration(loc)?.decl.first;
        let opens = code.groups_around(loc.at, limit);
        opens.take(MAX_WRAPPERS).map(|open| loc.to(open)).find_map(|open| {
            let position = code.items(code.inside(open.at)).position(|item| item.contains(&loc.at))?;
            let callee = features.sema.overloads_for(features.sema.callees(open), open).into_iter().find(|callee| {
                let parameter: Option<Decl> = callee.code().parameters(callee.decl.parameters).nth(position);
                callee.kind() == DeclKind::Function
                    && self.is_live(callee.loc())
                    && parameter.is_some_and(|parameter| self.is_expendable(&callee.with(parameter)))
            })?;
            Some((callee, position))
        })
    }

    /// The field of an aggregate that a token is the element for, if that field needs the feature.
    fn field_for(&self, loc: Loc<'f>) -> Option<Entity<'f>> {
        let (features, code) = (self.features, loc.code());
        let open = loc.to(code.enclosing(loc.at, features.sema.declaration(loc)?.decl.first)?);
        let class = (open.kind() == Kind::LBrace).then(|| features.sema.class_made_by(open))??;
        let (position, item) = code.items(code.inside(open.at)).enumerate().find(|(_, item)| item.contains(&loc.at))?;
        let mut fields = features.sema.fields(&class).into_iter();
        let field = match code.kind(item.start) {
            Kind::Dot => fields.find(|field| field.name() == code.text(item.start + 1)),
            _ => fields.nth(position.checked_sub(features.sema.bases(&class, true).len())?),
        };
        field.filter(|field| {
            features.sema.constructors(&class).is_empty() && self.is_live(field.loc()) && self.is_expendable(field)
        })
    }

    /// What receives an argument that goes must lose its parameter, or its field.
    pub(super) fn visit_argument(&mut self, loc: Loc<'f>) -> Outcome {
        match self.parameter_for(loc) {
            Some((callee, position)) => self.visit_parameter(&callee, position),
            None => self.field_for(loc).map_or(Ok(()), |field| self.hide(field)),
        }
    }

    /// A token among a constructor's member initialisers.
    pub(super) fn visit_initialiser(&mut self, loc: Loc<'f>, constructor: &Entity<'f>) -> Outcome {
        let code = loc.code();
        let mut items = code.items(constructor.decl.initial_value(code)).enumerate();
        let Some((position, item)) = items.find(|(_, item)| item.contains(&loc.at)) else { return Ok(()) };
        let members = self
            .features
            .sema
            .class_of(constructor)
            .map(|class| self.features.sema.declared_members(&class, code.text(item.start)));
        let Some(field) =
            members.into_iter().flatten().find(|field| field.kind() == DeclKind::Variable && self.is_expendable(field))
        else {
            self.visit_argument(loc)?;
            return self.need(loc, "initialises something that stays");
        };
        if let Some(effect) = self.features.sema.side_effect_in(loc, item.start + 1..item.end) {
            return self.need_because(loc, effect);
        }
        self.drop_item(loc.to(constructor.decl.initializer), position);
        self.absorb(loc, item.start + 1..item.end)?;
        self.hide(field)
    }
}
