//! Statements whose only effect is on things that exist with the feature.

use bstr::ByteSlice;

use super::plan::Planner;
use crate::parse::{DeclKind, Kind, Statement, StatementKind, Tok, Toks};
use crate::project::Entity;

/// Words in the names of functions that give memory, or take it back.
const MEMORY_WORDS: [&str; 3] = ["alloc", "free", "memset"];

impl<'f> Planner<'_, 'f> {
    /// `tokens` are those of the statement without its `;`.
    pub fn only_concerns_feature(&self, statement: &Statement, tokens: Toks) -> bool {
        let code = self.code;
        let assign =
            code.top_level(tokens.clone()).find(|&at| matches!(code.kind(at), Kind::Assign | Kind::CompoundAssign));
        match (statement.kind, assign) {
            (StatementKind::Declaration, _) => {
                let mut values = self.locals_of(statement).map(|local| local.initial_value(code));
                self.is_gone_target(statement, tokens) && values.all(|value| self.effects_in(value).next().is_none())
            }
            (StatementKind::Expression, Some(assign)) => {
                let (target, value) = (tokens.start..assign, assign + 1..tokens.end);
                let is_unread = code.is_access(target.clone()) && self.is_read_only_by_guarded_code(assign - 1);
                let is_guarded = is_unread || self.needs_in(&target).iter().any(|&at| self.is_guarded_variable(at));
                let gives_memory = |at: Tok| {
                    self.handles_memory(at)
                        && (code.text(at).to_ascii_lowercase().contains_str("alloc")
                            || !self.needs_in(&code.inside(at + 1)).is_empty())
                };
                // What makes the value of a variable that the project has guarded goes with that variable.
                let goes_along = |at: Tok| {
                    is_guarded && (self.needs.contains(&at) || code.kind(at) == Kind::New || gives_memory(at))
                };
                (is_unread || self.is_gone_object(target.clone()))
                    && self.effects_in(target).next().is_none()
                    && self.effects_in(value).all(goes_along)
            }
            (StatementKind::Expression, None) => self.is_idle_expression(tokens),
            _ => false,
        }
    }

    fn is_idle_expression(&self, tokens: Toks) -> bool {
        let (code, last) = (self.code, tokens.end - 1);
        let first = code.kind(tokens.start);
        if matches!(first, Kind::Step | Kind::Delete) || code.kind(last) == Kind::Step {
            let start =
                tokens.clone().find(|&at| code.kind(at).is_name() || code.kind(at) == Kind::This).unwrap_or(last);
            let object = start..tokens.end - Tok::from(code.kind(last) == Kind::Step);
            return self.is_gone_object(object.clone()) && self.effects_in(object).next().is_none();
        }
        let Some(open) =
            code.partner(last).filter(|&open| code.kind(open) == Kind::LParen && code.is_postfix(tokens.clone()))
        else {
            return self.effects_in(tokens).next().is_none();
        };
        let Some(callee) = code.part_before(open).filter(|_| self.effects_in(code.inside(open)).next().is_none())
        else {
            return false;
        };
        let arguments: Vec<Toks> = code.items(code.inside(open)).collect();
        let object = |argument: &Toks| argument.start + Tok::from(self.is_address(argument))..argument.end;
        let is_guarded = |tokens: Toks| {
            self.is_gone_object(tokens.clone()) && self.needs_in(&tokens).iter().any(|&at| self.is_guarded_variable(at))
        };
        let is_number = |argument: &Toks| {
            argument.clone().all(|at| code.kind(at) == Kind::Number) || code.kind(argument.start) == Kind::Sizeof
        };
        let is_leak = self.needs.contains(&callee);
        let takes_only_gone = arguments.iter().any(|it| is_guarded(object(it)))
            && arguments.iter().all(|it| self.is_gone_object(object(it)) || is_number(it));
        let is_status =
            |argument: &Toks| self.serial_value(argument.clone()) == Some(0) && self.is_gone_local(argument.start);
        if code.kind(callee - 1).selects()
            && code.kind(callee - 1) != Kind::Scope
            && is_guarded(tokens.start..callee - 1)
        {
            crate::libraries::only_modifies(code.text(callee))
        } else {
            takes_only_gone && (is_leak || self.handles_memory(callee))
                || matches!(&arguments[..], [only] if is_status(only))
                || is_leak && self.is_dropped_elsewhere(callee)
        }
    }

    pub fn handles_memory(&self, name: Tok) -> bool {
        let spelled = self.code.text(name).to_ascii_lowercase();
        MEMORY_WORDS.iter().any(|word| spelled.contains_str(word))
    }

    pub fn effects_in(&self, tokens: Toks) -> impl Iterator<Item = Tok> {
        tokens.filter(|&at| self.features.sema.side_effect_in(self.loc(at), at..at + 1).is_some())
    }

    /// Whether some tokens are a variable that the build lacks, or a part of one.
    pub fn is_gone_object(&self, tokens: Toks) -> bool {
        let tokens = tokens.start + Tok::from(self.code.kind(tokens.start) == Kind::Star)..tokens.end;
        let is_gone = |at: Tok| self.needs.contains(&at) && (self.is_guarded_variable(at) || self.is_gone_local(at));
        !tokens.is_empty() && self.code.is_access(tokens.clone()) && self.code.top_level(tokens).any(is_gone)
    }

    /// Whether what a statement declares, or else assigns to with `target`, is gone.
    pub fn is_gone_target(&self, statement: &Statement, target: Toks) -> bool {
        match statement.kind {
            StatementKind::Declaration => {
                let mut locals = self.locals_of(statement).peekable();
                locals.peek().is_some() && locals.all(|local| self.has_library_type(&local))
            }
            _ => self.is_gone_object(target),
        }
    }

    /// A variable or a field that the project itself has put under the guard.
    pub fn is_guarded_variable(&self, at: Tok) -> bool {
        let is_variable = |it: &Entity| it.kind() == DeclKind::Variable;
        let loc = self.loc(at);
        self.features.leak_at(self.optional, loc).is_some_and(|leak| !leak.is_direct)
            && self.features.sema.referents(loc).first().is_some_and(is_variable)
    }

    /// Whether a field or a global is there in every build, but only that with the feature reads it.
    fn is_read_only_by_guarded_code(&self, name: Tok) -> bool {
        let sema = self.features.sema;
        let variable = sema.referents(self.loc(name)).into_iter().next();
        variable.filter(|it| it.kind() == DeclKind::Variable && !it.decl.is_local()).is_some_and(|variable| {
            let mut reads = sema.references(&sema.declarations_of(&variable));
            reads.retain(|it| it.name.after() != Kind::Assign);
            !reads.is_empty() && reads.iter().all(|it| !self.features.is_exposed(self.optional, it.written.place()))
        })
    }

    /// Whether the head of a loop changes nothing that is read after it.
    pub fn is_idle_loop(&self, statement: &Statement) -> bool {
        let (code, start) = (self.code, statement.tokens.start);
        let is_counter = |name: Tok| {
            let starts_anew = |it: &Statement| {
                let first = it.tokens.start + 2;
                code.kind(it.tokens.start) == Kind::For
                    && code.text(first) == code.text(name)
                    && code.kind(first + 1) == Kind::Assign
                    && code.text(first + 2) != code.text(name)
            };
            let local = self.body.local(code.text(name), name).filter(|_| !code.kind(name - 1).selects());
            local.is_some_and(|local| {
                let mut others = code
                    .plain_uses(code.text(name), local.scope.clone())
                    .filter(|at| *at != local.decl.name && !statement.tokens.contains(at));
                others.all(|at| self.body.around(at).any(|(_, it)| starts_anew(it) && !it.tokens.contains(&start)))
            })
        };
        let counts = |at: Tok| match code.kind(at) {
            Kind::Assign | Kind::CompoundAssign => is_counter(at - 1),
            Kind::Step => is_counter(at - 1) || is_counter(at + 1),
            _ => false,
        };
        code.kind(start) == Kind::For && self.effects_in(code.inside(start + 1)).all(counts)
    }
}
