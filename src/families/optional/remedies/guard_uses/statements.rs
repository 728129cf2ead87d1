//! The statements that exist only for something that goes: stores, calls of setters, and locals.

use super::{Hiding, Outcome, Scope};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::libraries::only_modifies;
use crate::parse::{Body, DeclKind, Kind, Local, Statement, StatementKind, Tok, Toks};
use crate::project::{Entity, Loc};

/// A function that passes its argument on through more setters is taken to do other work.
const MAX_SETTER_DEPTH: usize = 3;

/// Whether the statement around a leak does nothing but change something that needs the feature.
pub fn is_only_written<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, loc: Loc<'f>) -> bool {
    let hiding = Hiding::new(features, optional, Scope::Member);
    let body = features.sema.body_at(loc);
    body.around(loc.at).next().is_some_and(|(_, statement)| hiding.written_by(loc, statement, 0).is_some())
}

impl<'f> Hiding<'_, 'f> {
    pub(super) fn visit_statement(&mut self, loc: Loc<'f>, function: &Entity<'f>) -> Outcome {
        let body = self.features.sema.body_at(loc);
        let Some((_, statement)) = body.around(loc.at).next() else { return self.need(loc, "is needed") };
        if self.scope == Scope::Type {
            // Any other function may have callers outside the project.
            return if function.is_file_local() {
                self.hide(*function)
            } else {
                self.need(loc, "is needed by code that stays")
            };
        }
        if self.is_getter(function, statement) {
            return self.hide(*function);
        }
        let in_header = body.is_in_head(loc.code(), statement);
        let own_target = self.written_by(loc, statement, 0).filter(|_| !in_header);
        if let Some(call) = own_target.and_then(|_| self.side_effect_beside(loc, statement)) {
            return self.need_because(loc, call);
        }
        let around = body.around(loc.at).skip(1).take_while(|(_, outer)| outer.tokens.start != function.decl.body);
        let spent = around.take_while(|(index, _)| self.only_serves_hidden(loc, &body, *index, own_target.as_ref()));
        let control = spent.map(|(_, outer)| outer).filter(|outer| outer.kind != StatementKind::Block).last();
        if let Some(whole) = control.or(own_target.and(Some(statement))) {
            let stand_in = body.needs_stand_in(loc.code(), whole).then(|| "{}".to_owned());
            self.wrapped.push((loc, whole.tokens.clone(), stand_in.into_iter().collect()));
            self.absorb(loc, whole.tokens.clone())?;
            return own_target.map_or(Ok(()), |target| {
                if target.decl.is_local() { self.hide_local(target) } else { self.hide(target) }
            });
        }
        let declares =
            |local: &&Local| local.decl.end == statement.tokens.end && local.decl.first == statement.tokens.start;
        let locals: Vec<Entity> = body.locals.iter().filter(declares).map(|local| loc.with(local.decl)).collect();
        let is_copy = |local: &Entity<'f>| {
            let value = local.decl.initial_value(loc.code());
            loc.code().kind(local.decl.type_name().start) == Kind::Auto
                && value.end == loc.at + 1
                && loc.code().is_access(value)
        };
        if !in_header && !locals.is_empty() && locals.iter().all(|local| self.needs_library(local) || is_copy(local)) {
            if let Some(call) = locals
                .iter()
                .find_map(|local| self.features.sema.side_effect_in(loc, local.decl.initial_value(loc.code())))
            {
                return self.need_because(loc, call);
            }
            return locals.into_iter().try_for_each(|local| self.hide(local));
        }
        self.visit_argument(loc)?;
        self.need(loc, "is read by code that stays")
    }

    /// Whether a block, a test or a loop does nothing but store into what goes.
    fn only_serves_hidden(&self, from: Loc<'f>, body: &Body, index: usize, target: Option<&Entity<'f>>) -> bool {
        let (code, whole) = (from.code(), &body.statements[index]);
        let is_own =
            |name: Tok| body.local(code.text(name), name).is_some_and(|local| whole.tokens.contains(&local.decl.name));
        // A loop may count with its own variables.
        let is_pure = |head: Toks| {
            let mut changes =
                head.clone().filter(|&at| matches!(code.kind(at), Kind::Step | Kind::Assign | Kind::CompoundAssign));
            let mut calls = head.filter(|&at| code.kind(at).is_name());
            changes.all(|at| is_own(at - 1) || code.kind(at) == Kind::Step && is_own(at + 1))
                && calls.all(|at| self.features.sema.side_effect_in(from, at..at + 1).is_none())
        };
        let is_inert = match code.kind(whole.tokens.start) {
            Kind::If | Kind::For => is_pure(code.inside(whole.tokens.start + 1)),
            _ => whole.kind == StatementKind::Block,
        };
        let goes = |written: Entity<'f>| {
            Some(&written) == target || self.hidden.contains(&written) || self.copies_guarded_field(&written)
        };
        let inside = (index + 1..body.statements.len()).map(|inner| (inner, &body.statements[inner]));
        let inside = inside.take_while(|(_, inner)| inner.tokens.start < whole.tokens.end);
        let mut parts =
            inside.filter(|(_, part)| part.parent == Some(index) && !body.is_in_head(code, part)).peekable();
        is_inert
            && parts.peek().is_some()
            && parts.all(|(inner, part)| match part.kind {
                StatementKind::Expression => {
                    self.written_by(from, part, 0).is_some_and(goes) && self.side_effect_beside(from, part).is_none()
                }
                _ => self.only_serves_hidden(from, body, inner, target),
            })
    }

    fn hide_local(&mut self, local: Entity<'f>) -> Outcome {
        if self.is_covered(local.loc()) {
            return Ok(());
        }
        if local.code().kind(local.decl.initializer) == Kind::Colon {
            return self.need(local.loc(), "is the variable of a loop that stays");
        }
        if local.kind() != DeclKind::Parameter {
            return self.hide(local);
        }
        let Some(function) = self.features.sema.declaration(local.loc()) else { return Ok(()) };
        match function
            .code()
            .parameters(function.decl.parameters)
            .position(|parameter| parameter.name == local.decl.name)
        {
            Some(position) => self.visit_parameter(&function, position),
            None => self.need(local.loc(), "is a parameter of a lambda"),
        }
    }

    /// The parameters and locals that need the feature go with the code that consumed them.
    pub(super) fn absorb(&mut self, from: Loc<'f>, tokens: Toks) -> Outcome {
        for loc in tokens.map(|at| from.to(at)).filter(|loc| loc.kind() == Kind::Ident && loc.selector().is_none()) {
            let found = self.features.sema.lookup(loc).entities.into_iter().next();
            if let Some(local) =
                found.filter(|found| found.decl.is_local() && self.is_live(found.loc()) && self.needs_library(found))
            {
                self.hide_local(local)?;
            }
        }
        Ok(())
    }

    pub(super) fn need_because(&mut self, loc: Loc<'f>, effect: Loc<'f>) -> Outcome {
        self.needed.push((loc, self.blocked(effect, "may have a side effect, and would be dropped").0));
        Ok(())
    }

    /// A function that returns something that goes, or only a field that does.
    fn is_getter(&self, function: &Entity<'f>, statement: &Statement) -> bool {
        let code = function.code();
        let value = statement.tokens.start + 1..statement.tokens.end - 1;
        let is_only_return =
            statement.tokens == code.inside(function.decl.body) && code.kind(statement.tokens.start) == Kind::Return;
        let is_field = || {
            let last = self.features.sema.referents(function.source.at(value.end - 1));
            function.code().is_access(value.clone()) && last.first().is_some_and(|field| self.hidden.contains(field))
        };
        self.needs_feature(function.loc(), function.decl.type_name(), 0) || is_only_return && is_field()
    }

    /// The variable or setter that a statement changes, if it needs the feature and the statement does nothing else.
    pub(super) fn written_by(&self, from: Loc<'f>, statement: &Statement, depth: usize) -> Option<Entity<'f>> {
        let code = from.code();
        let tokens = statement.tokens.start..statement.tokens.end - 1;
        if statement.kind != StatementKind::Expression || tokens.is_empty() {
            return None;
        }
        let guarded_in = |chain: Toks| {
            let names = code.top_level(chain.clone()).map(|at| from.to(at)).filter(|loc| loc.kind() == Kind::Ident);
            let mut found = names.filter_map(|name| self.referent(name));
            found
                .find(|entity| {
                    entity.kind() != DeclKind::Function && !entity.decl.is_type() && self.is_expendable(entity)
                })
                .filter(|_| from.code().is_access(chain))
        };
        if let Some(assign) =
            code.top_level(tokens.clone()).find(|&at| matches!(code.kind(at), Kind::Assign | Kind::CompoundAssign))
        {
            return guarded_in(tokens.start..assign);
        }
        if code.text(tokens.start + 1) == b"void" && code.kind(tokens.start) == Kind::LParen {
            return guarded_in(tokens.start + 3..tokens.end);
        }
        let open = code
            .partner(tokens.end - 1)
            .filter(|&open| code.kind(open) == Kind::LParen && from.code().is_access(tokens.clone()))?;
        let callee = from.to(code.part_before(open)?);
        let functions = self.features.sema.overloads_for(self.features.sema.referents(callee), from.to(open));
        match functions.first() {
            Some(function) => Some(*function).filter(|_| {
                depth < MAX_SETTER_DEPTH && functions.iter().all(|function| self.is_setter(function, depth))
            }),
            None if !only_modifies(callee.text()) => None,
            None if callee.selector().is_some_and(|selector| selector.kind() != Kind::Scope) => {
                guarded_in(tokens.start..callee.at - 1)
            }
            None => guarded_in(code.items(code.inside(open)).next()?),
        }
    }

    fn referent(&self, name: Loc<'f>) -> Option<Entity<'f>> {
        let found = self.features.sema.referents(name).into_iter().next();
        let mut alike = self.hidden.iter().filter(|entity| entity.name() == name.text());
        found.or_else(|| {
            alike.find(|entity| self.features.sema.refers_to(name, std::slice::from_ref(entity)).is_yes()).copied()
        })
    }

    /// A function that takes something of the feature's and only stores it.
    pub(super) fn is_setter(&self, function: &Entity<'f>, depth: usize) -> bool {
        if function.kind() != DeclKind::Function || self.features.sema.is_constructor(function) {
            return false;
        }
        let mut definitions = self.features.sema.declarations_of(function);
        definitions.retain(|found| found.decl.has_body());
        !definitions.is_empty()
            && definitions.into_iter().all(|definition| {
                let body = self.features.sema.body(definition.source, Some(&definition));
                let Some(block) = body.statements.iter().position(|block| block.tokens.start == definition.decl.body)
                else {
                    return false;
                };
                let mut statements = body.children(block).peekable();
                let takes_feature = !self.is_live(definition.loc())
                    || self.needs_feature(definition.loc(), definition.code().inside(definition.decl.parameters), 0);
                takes_feature
                    && statements.peek().is_some()
                    && statements.all(|statement| {
                        self.written_by(definition.loc(), statement, depth + 1).is_some()
                            && self.side_effect_beside(definition.loc(), statement).is_none()
                    })
            })
    }

    /// A side effect of a statement other than its own store or call.
    fn side_effect_beside(&self, from: Loc<'f>, statement: &Statement) -> Option<Loc<'f>> {
        let code = from.code();
        let Toks { start, end } = statement.tokens.clone();
        let assign =
            code.top_level(start..end).find(|&at| matches!(code.kind(at), Kind::Assign | Kind::CompoundAssign));
        let call = code
            .partner(end - 2)
            .filter(|&open| code.kind(open) == Kind::LParen)
            .and_then(|open| code.part_before(open));
        let own = assign.or(call).unwrap_or(start);
        self.features
            .sema
            .side_effect_in(from, start..own)
            .or_else(|| self.features.sema.side_effect_in(from, own + 1..end))
    }
}
