//! Which statements a stub replaces: those from the last way out before a leak to the end of its branch.

use crate::change::Blocked;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::{Body, Code, DeclKind, Kind, Statement, StatementKind, Toks};
use crate::project::{Entity, Loc};

pub struct Region<'f> {
    pub function: Entity<'f>,
    pub tokens: Toks,
    /// It is the one statement of a branch without braces.
    pub is_bare: bool,
    /// Every call of the function gets there.
    pub is_unconditional: bool,
    /// It only declares variables for code that has a stub of its own, so it need not fail.
    pub is_declaration: bool,
}

impl<'f> Region<'f> {
    pub fn around(features: &Features<'_, 'f>, optional: &'f OptionalFeature, leak: Loc<'f>) -> Result<Self, Blocked> {
        let region = Self::failing(features, optional, leak);
        Self::of_declaration(features, optional, leak).map_or(region, Ok)
    }

    /// Variables that are declared up front, for a branch that only some runs take.
    fn of_declaration(features: &Features<'_, 'f>, optional: &'f OptionalFeature, leak: Loc<'f>) -> Option<Self> {
        let function = leak
            .declaration()
            .filter(|function| features.sema.is_in_body(leak) && function.loc().kind() != Kind::Tilde)?;
        let (code, body) = (leak.code(), features.sema.body_at(leak));
        let (_, statement) = body.around(leak.at).next().filter(|(_, it)| it.kind == StatementKind::Declaration)?;
        let locals: Vec<_> = body.locals.iter().filter(|local| statement.tokens.contains(&local.decl.name)).collect();
        // The constructor of one of the project's classes may do the work.
        let is_plain = features.leak_at(optional, leak).is_some_and(|leak| leak.is_direct)
            && body.statements[statement.parent?].is_sequence()
            && locals.iter().all(|local| {
                local.decl.kind == DeclKind::Variable
                    && features
                        .sema
                        .guessing()
                        .entity_type(&leak.with(local.decl))
                        .classes
                        .iter()
                        .all(|class| optional.library.contains(class.source.file))
                    && features.sema.side_effect_in(leak, local.decl.initial_value(code)).is_none()
            });
        let mut uses = (locals.iter())
            .flat_map(|local| code.plain_uses(code.text(local.decl.name), statement.tokens.end..local.scope.end));
        let has_own_stub = |at| {
            !features.is_exposed(optional, leak.to(at).place())
                || Self::failing(features, optional, leak.to(at))
                    .is_ok_and(|region| region.tokens.start >= statement.tokens.end)
        };
        (is_plain && !locals.is_empty() && uses.all(has_own_stub)).then(|| Self {
            function,
            tokens: statement.tokens.clone(),
            is_bare: false,
            is_unconditional: false,
            is_declaration: true,
        })
    }

    fn failing(features: &Features<'_, 'f>, optional: &'f OptionalFeature, leak: Loc<'f>) -> Result<Self, Blocked> {
        let blocked = |problem: &str| Blocked(format!("{} {problem}", features.facts.mention(leak)));
        let function = leak
            .declaration()
            .filter(|_| features.sema.is_in_body(leak))
            .ok_or_else(|| blocked("is not in a function's body"))?;
        let (code, body) = (leak.code(), features.sema.body_at(leak));

        let mut chain: Vec<(usize, &Statement)> = body.around(leak.at).collect();
        let closure = chain.iter().rposition(|(_, statement)| statement.kind == StatementKind::Closure);
        // A lambda that is kept for later fails when it is called. Any other goes with the statement that holds it.
        let is_kept = closure.is_some_and(|closure| {
            function.loc().kind() != Kind::Tilde && is_kept_lambda(features, optional, leak, &chain[..=closure])
        });
        if let Some(closure) = closure.filter(|_| is_kept) {
            chain.truncate(closure + 1);
        } else if let Some(closure) = closure {
            chain.drain(..=closure);
        } else if chain.first().is_some_and(|(_, statement)| is_short_circuited(code, statement, leak)) {
            return Err(blocked("is needed by only one part of its expression"));
        }
        if function.loc().kind() == Kind::Tilde {
            return Self::in_destructor(features, optional, function, &body, &chain)
                .ok_or_else(|| blocked("declares what the rest of the destructor needs"));
        }
        for (position, pair) in chain.windows(2).enumerate() {
            let [(_, child), (parent_index, parent)] = [pair[0], pair[1]];
            let is_header = body.is_in_head(code, child);
            let is_outermost = position + 2 == chain.len();
            if !parent.is_sequence() {
                if parent.kind != StatementKind::Try && !is_header && !child.is_sequence() {
                    return Ok(Self {
                        function,
                        tokens: child.tokens.clone(),
                        is_bare: true,
                        is_unconditional: false,
                        is_declaration: false,
                    });
                }
                continue;
            }
            let siblings: Vec<&Statement> = body.children(parent_index).collect();
            let own = siblings.iter().position(|sibling| sibling.tokens == child.tokens).unwrap_or_default();
            let way_out = siblings[..own].iter().rposition(|sibling| may_leave(features, leak, &body, sibling));
            let owner = chain.get(position + 2).map(|(_, owner)| owner);
            let is_branch = owner.is_some_and(|owner| match owner.kind {
                StatementKind::Try => code.kind(parent.tokens.start - 1) != Kind::Try,
                kind => {
                    matches!(kind, StatementKind::Choice | StatementKind::Loop)
                        && code.kind(owner.tokens.start) != Kind::Do
                }
            });
            if child.kind == StatementKind::Label || way_out.is_none() && !is_branch && !is_outermost {
                continue;
            }
            let last = siblings[own..]
                .iter()
                .take_while(|sibling| sibling.kind != StatementKind::Label)
                .last()
                .unwrap_or(&child);
            let tokens = siblings[way_out.map_or(0, |index| index + 1)].tokens.start..last.tokens.end;
            if is_used_after(code, &body, &tokens) {
                return Err(blocked("is in code that declares what a later label needs"));
            }
            let only_fails = |sibling: &&Statement| {
                sibling.tokens.clone().all(|at| {
                    code.kind(at) != Kind::Return || matches!(code.text(at + 1), b"1" | b"2" | b"-" | b"EXIT_FAILURE")
                })
            };
            return Ok(Self {
                function,
                tokens,
                is_bare: false,
                is_declaration: false,
                is_unconditional: is_outermost && !is_kept && siblings[..own].iter().all(only_fails),
            });
        }
        Err(blocked("is in no statement that could be replaced"))
    }

    /// Only the statement goes, with any test or loop that would be left empty, and with the users of what it declares.
    fn in_destructor(
        features: &Features<'_, 'f>,
        optional: &'f OptionalFeature,
        function: Entity<'f>,
        body: &Body,
        chain: &[(usize, &Statement)],
    ) -> Option<Self> {
        let (code, from) = (function.code(), function.loc());
        let needs_feature =
            |statement: &Statement| features.leaks_in(optional, from, statement.tokens.clone()).next().is_some();
        // A store after the call, such as `handle = nullptr;`, has no purpose without it.
        let only_serves_hidden = |statement: &Statement| {
            needs_feature(statement)
                || statement.tokens.len() == 4
                    && code.kind(statement.tokens.start + 1) == Kind::Assign
                    && code.text(statement.tokens.start + 2) == b"nullptr"
        };
        let mut position = 0;
        for (above, pair) in chain[..chain.len().checked_sub(1)?].windows(2).enumerate() {
            let [(_, child), (index, parent)] = [pair[0], pair[1]];
            let is_idle = |part: &Statement| {
                body.is_in_head(code, part)
                    && (parent.kind == StatementKind::Loop
                        || features.sema.side_effect_in(from, part.tokens.clone()).is_none())
            };
            if !body.is_in_head(code, child)
                && !body.children(index).all(|part| only_serves_hidden(part) || is_idle(part))
            {
                break;
            }
            if !parent.is_sequence() {
                position = above + 1;
            }
        }
        let (statement, (parent_index, parent)) = (chain.get(position)?.1, *chain.get(position + 1)?);
        let mut tokens = statement.tokens.clone();
        for sibling in body.children(parent_index).filter(|sibling| sibling.tokens.start >= statement.tokens.end) {
            if is_used_after(code, body, &tokens) {
                let is_user = sibling
                    .tokens
                    .clone()
                    .any(|at| body.local(code.text(at), at).is_some_and(|local| tokens.contains(&local.decl.name)));
                tokens.end = Some(sibling.tokens.end).filter(|_| is_user || needs_feature(sibling))?;
            }
        }
        Some(Self { function, tokens, is_bare: !parent.is_sequence(), is_unconditional: false, is_declaration: false })
    }
}

/// Whether the statements end in the body of `auto name = [&](...) { ... };`, which keeps its type without them.
fn is_kept_lambda<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    leak: Loc<'f>,
    chain: &[(usize, &Statement)],
) -> bool {
    let (code, body) = (leak.code(), features.sema.body_at(leak));
    let Some(((_, lambda), inner)) = chain.split_last() else { return false };
    let Some(holder) = lambda.parent.map(|parent| &body.statements[parent]) else { return false };
    let Some(captures) = code.find(holder.tokens.clone(), Kind::Assign).map(|assign| assign + 1) else { return false };
    let head = captures..lambda.tokens.start;
    let returns_value =
        lambda.tokens.clone().any(|at| code.kind(at) == Kind::Return && code.kind(at + 1) != Kind::Semi);
    code.kind(captures) == Kind::LBracket
        && code.lambda_body(captures) == Some(lambda.tokens.start)
        && holder.tokens.end == lambda.tokens.end + 1
        && inner.iter().all(|(_, statement)| statement.kind != StatementKind::Closure)
        && inner.first().is_some_and(|(_, statement)| !is_short_circuited(code, statement, leak))
        && (!returns_value || code.find(head.clone(), Kind::Arrow).is_some())
        && features.leaks_in(optional, leak, head).next().is_none()
}

/// Whether control may not reach the next statement, or may reach it from elsewhere.
fn may_leave<'f>(features: &Features<'_, 'f>, from: Loc<'f>, body: &Body, statement: &Statement) -> bool {
    let code = from.code();
    statement.kind == StatementKind::Label
        || statement.tokens.clone().any(|at| {
            let around = body.around(at).map(|(_, inner)| inner);
            let mut inside = around.take_while(|inner| inner.tokens.start >= statement.tokens.start);
            match code.kind(at) {
                Kind::Return => !inside.any(|inner| inner.kind == StatementKind::Closure),
                Kind::Jump if code.text(at) == b"goto" => true,
                Kind::Jump => !inside.any(|inner| {
                    inner.kind == StatementKind::Loop
                        || code.kind(inner.tokens.start) == Kind::Switch && code.text(at) == b"break"
                }),
                Kind::Ident | Kind::Macro => code.text(at) == b"exit" || macro_may_leave(features, from.to(at)),
                _ => false,
            }
        })
}

/// What a macro from outside does is not known, so one that stands as a statement may leave.
fn macro_may_leave<'f>(features: &Features<'_, 'f>, call: Loc<'f>) -> bool {
    if !call.is_macro() {
        return matches!(call.before(), Kind::Semi | Kind::LBrace | Kind::RBrace | Kind::RParen | Kind::Else)
            && features.sema.is_outside_macro(call)
            && features.optionals().iter().all(|optional| features.leak_at(optional, call).is_none());
    }
    let Some(made) = features.facts.expansion(call) else { return features.facts.may_spell(call, b"return") };
    let body = features.sema.body(made, None);
    body.statements.iter().filter(|it| it.parent.is_none()).any(|it| may_leave(features, made.at(1), &body, it))
}

fn is_used_after(code: &Code, body: &Body, tokens: &Toks) -> bool {
    let mut declared =
        body.locals.iter().filter(|local| tokens.contains(&local.decl.name) && local.decl.kind != DeclKind::MacroCall);
    declared.any(|local| code.plain_uses(code.text(local.decl.name), tokens.end..local.scope.end).next().is_some())
}

/// Whether `&&`, `||` or `?` decides if the leak is evaluated.
fn is_short_circuited(code: &Code, statement: &Statement, leak: Loc) -> bool {
    let is_reference = |at| statement.kind == StatementKind::Declaration && code.kind(at + 2) == Kind::Assign;
    code.operators_deciding(leak.at, statement.tokens.start).any(|operator| !is_reference(operator))
}
