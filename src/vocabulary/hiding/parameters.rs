//! Parameters that need the feature: either they go, with their arguments, or their function does.

use super::{Hiding, Outcome, Scope};
use crate::facts::{Answer, Entity, Loc, signature};
use crate::scan::{Decl, DeclKind, Kind};

impl<'f> Hiding<'_, 'f> {
    pub(super) fn visit_parameter(&mut self, function: &Entity<'f>, position: usize) -> Outcome {
        let context = self.context;
        let declarations: Vec<Entity> =
            context.declarations_of(function).into_iter().filter(|found| self.is_live(found.loc())).collect();
        if self.parameters.contains(&(function.key(), position)) || self.hidden.contains(function) {
            return Ok(());
        }
        self.parameters.extend(declarations.iter().map(|found| (found.key(), position)));
        let is_constructor = context.is_constructor(function);
        let has_twin = self.has_twin(function);
        if self.scope == Scope::Type || !is_constructor && (has_twin || !self.can_lose(&declarations, position)) {
            return self.hide(*function);
        }
        for declaration in &declarations {
            let Some(parameter) = declaration.code().parameters(declaration.decl.parameters).nth(position) else {
                continue;
            };
            if has_twin {
                // Its callers reach the other constructor once their arguments are gone.
                self.wrapped.push((declaration.loc(), declaration.decl.tokens(), Vec::new()));
                continue;
            }
            self.drop_item(declaration.source.at(declaration.decl.parameters), position);
            self.hidden.push(declaration.with(parameter));
            self.unvisited.push(declaration.with(parameter));
        }
        for open in self.calls_of(&declarations)? {
            self.drop_argument(open, position)?;
        }
        Ok(())
    }

    /// Whether a function is more than a setter, and does nothing with a parameter but store it or pass it on.
    fn can_lose(&self, declarations: &[Entity<'f>], position: usize) -> bool {
        let mut definitions = declarations.iter().filter(|found| found.decl.body != 0).peekable();
        let only_stores = |function: &Entity<'f>| {
            let (code, body) = (function.code(), self.context.body(function.source, Some(function)));
            let name = code.parameters(function.decl.parameters).nth(position).map_or(0, |parameter| parameter.name);
            let uses = code.inside(function.decl.body).map(|at| function.source.at(at));
            let mut uses = uses.filter(|loc| {
                name != 0 && loc.text() == code.text(name) && loc.selector().is_none() && self.is_live(*loc)
            });
            uses.all(|loc| {
                body.around(loc.at).next().is_some_and(|(_, statement)| self.written_by(loc, statement, 0).is_some())
                    || self.parameter_for(loc).is_some_and(|(callee, _)| self.context.is_constructor(&callee))
            })
        };
        definitions
            .peek()
            .is_some_and(|first| first.loc().kind().is_name() && !self.is_doomed(first) && !self.is_setter(first, 0))
            && definitions.all(only_stores)
    }

    /// Whether another overload has just the parameters that this function would keep.
    fn has_twin(&self, function: &Entity<'f>) -> bool {
        let kept = |function: &Entity<'f>| {
            let parameters =
                function.code().parameters(function.decl.parameters).map(|parameter| function.with(parameter));
            let kept =
                signature(function).into_iter().zip(parameters).filter(|(_, parameter)| !self.is_doomed(parameter));
            kept.map(|(spelled, _)| spelled).collect::<Vec<_>>()
        };
        let overloads = match self.context.class_of(function) {
            Some(class) if class.name() == function.name() => self.context.constructors(&class),
            Some(class) => self.context.declared_members(&class, function.name()),
            None => self
                .context
                .globals_named(function.name())
                .filter(|other| other.namespace() == function.namespace())
                .collect(),
        };
        let is_twin = |other: &Entity<'f>| {
            self.is_live(other.loc()) && signature(other) != signature(function) && kept(other) == kept(function)
        };
        overloads.iter().any(is_twin)
    }

    /// The argument lists of the calls that a build without the feature compiles.
    fn calls_of(&mut self, declarations: &[Entity<'f>]) -> Result<Vec<Loc<'f>>, crate::change::Blocked> {
        let context = self.context;
        let Some(function) = declarations.first() else { return Ok(Vec::new()) };
        let mut calls = Vec::new();
        if let Some(class) = context.class_of(function).filter(|_| context.is_constructor(function)) {
            let constructors: Vec<Entity> =
                context.constructors(&class).into_iter().filter(|found| self.is_live(found.loc())).collect();
            for made in
                context.constructions(&class).into_iter().filter(|made| self.is_live(made.open)).collect::<Vec<_>>()
            {
                let is_copy = self.is_copy(made.open, &class);
                let fitting = context.overloads_for(constructors.clone(), made.open);
                let count = made.open.code().items(made.open.code().inside(made.open.at)).count();
                let own = fitting
                    .iter()
                    .filter(|found| declarations.contains(found) && count <= signature(found).len())
                    .count();
                match (own, made.is_certain) {
                    _ if own == 0 || is_copy => {}
                    (_, true) if own == fitting.len() || self.passes_feature(made.open) => calls.push(made.open),
                    (_, false) if !self.passes_feature(made.open) => {}
                    _ => self.need(
                        made.open,
                        &format!("may or may not call a constructor of `{}`", crate::text::lossy(class.name())),
                    )?,
                }
            }
            return Ok(calls);
        }
        for loc in context.occurrences(function.name()).filter(|loc| self.is_live(*loc)).collect::<Vec<_>>() {
            let is_declared = loc.declaration().is_some_and(|declared| declared.decl.name == loc.at);
            match (if is_declared { Answer::No } else { context.refers_to(loc, declarations) }, loc.call_arguments()) {
                (Answer::No, _) => {}
                (Answer::Yes, Some(open)) => calls.push(open),
                (_, Some(open)) if self.passes_feature(open) => calls.push(open),
                _ => self.need(loc, "would lose a parameter, but is used")?,
            }
        }
        Ok(calls)
    }

    /// Whether the only item of a list is an object of the class itself.
    pub(super) fn is_copy(&self, open: Loc<'f>, class: &Entity<'f>) -> bool {
        let code = open.code();
        let mut inside = code.inside(open.at);
        if code.name_from(inside.start).is_some_and(|(_, last)| code.text(last) == b"move") {
            inside = code.partner(inside.end - 1).map_or(inside, |open| code.inside(open));
        }
        let given =
            (code.items(inside.clone()).count() == 1).then(|| self.context.guessing().expression(open.source, inside));
        given.is_some_and(|given| given.classes.iter().any(|given| self.context.derives_from(given, class)))
    }

    pub(super) fn passes_feature(&self, open: Loc<'f>) -> bool {
        open.code().inside(open.at).map(|at| open.to(at)).filter(|loc| loc.kind() == Kind::Ident).any(|loc| {
            let found = self.context.guessing().name(loc).binding.entities;
            self.context.leak_at(self.optional, loc).is_some()
                || found.first().is_some_and(|first| !first.decl.is_type() && self.is_doomed(first))
        })
    }

    /// A constructor that goes whole must have no callers.
    pub(super) fn need_constructions(&mut self, constructor: &Entity<'f>) -> Outcome {
        let calls = self.calls_of(&self.context.declarations_of(constructor))?;
        calls
            .into_iter()
            .try_for_each(|open| self.need(open.to(open.at - 1), "needs a constructor that would be guarded"))
    }

    /// The function and the position of the parameter that a token is passed to, if that parameter needs the feature.
    fn parameter_for(&self, loc: Loc<'f>) -> Option<(Entity<'f>, usize)> {
        let (context, code) = (self.context, loc.code());
        let limit = context.declaration(loc)?.decl.first;
        let opens = std::iter::successors(code.enclosing(loc.at, limit), |&open| code.enclosing(open, limit));
        opens.take(3).map(|open| loc.to(open)).find_map(|open| {
            let position = code.items(code.inside(open.at)).position(|item| item.contains(&loc.at))?;
            let callee = context.overloads_for(context.callees(open), open).into_iter().find(|callee| {
                let parameter: Option<Decl> = callee.code().parameters(callee.decl.parameters).nth(position);
                callee.kind() == DeclKind::Function
                    && self.is_live(callee.loc())
                    && parameter.is_some_and(|parameter| self.is_doomed(&callee.with(parameter)))
            })?;
            Some((callee, position))
        })
    }

    /// What receives an argument that goes must lose its parameter, or its field.
    pub(super) fn visit_argument(&mut self, loc: Loc<'f>) -> Outcome {
        self.parameter_for(loc).map_or(Ok(()), |(callee, position)| self.visit_parameter(&callee, position))
    }

    /// A token among a constructor's member initialisers.
    pub(super) fn visit_initialiser(&mut self, loc: Loc<'f>, constructor: &Entity<'f>) -> Outcome {
        let code = loc.code();
        let mut items = code.items(constructor.decl.initial_value(code)).enumerate();
        let Some((position, item)) = items.find(|(_, item)| item.contains(&loc.at)) else { return Ok(()) };
        let members = self
            .context
            .class_of(constructor)
            .map(|class| self.context.declared_members(&class, code.text(item.start)));
        let Some(field) =
            members.into_iter().flatten().find(|field| field.kind() == DeclKind::Variable && self.is_doomed(field))
        else {
            self.visit_argument(loc)?;
            return self.need(loc, "initialises something that stays");
        };
        if let Some(effect) = self.has_side_effect(loc, item.start + 1..item.end) {
            return self.need_because(loc, effect);
        }
        self.drop_item(loc.to(constructor.decl.initializer), position);
        self.absorb(loc, item.start + 1..item.end)?;
        self.hide(field)
    }
}
