//! What the project's own guards show: the calls and the branches that it leaves out with nothing in their place.

use super::plan::Planner;
use crate::families::optional::naming::names_feature;
use crate::parse::{DeclKind, Kind, Statement, StatementKind, Tok, Toks};
use crate::project::Loc;

impl<'f> Planner<'_, 'f> {
    /// Whether some function that every build has skips a call of this function of the project.
    pub fn is_dropped_elsewhere(&self, callee: Tok) -> bool {
        let (name, features) = (self.loc(callee), self.features);
        let is_own = features.leak_at(self.optional, name).is_some_and(|leak| !leak.is_direct)
            && features.sema.referents(name).first().is_some_and(|it| it.kind() == DeclKind::Function);
        let arguments = |call: Loc| call.code().spell(call.code().inside(call.at + 1));
        // What a call writes through its arguments may matter here, although it did not there.
        let own = (self.may_write_arguments(callee) && !self.handles_memory(callee)).then(|| arguments(name));
        let key = [name.text(), b"(", own.as_deref().unwrap_or_default()].concat();
        is_own
            && features.caches.precedents.get((key, self.optional.index), || {
                let mut kept =
                    features.facts.occurrences(name.text()).filter_map(|other| self.guarded_statement(other));
                kept.any(|(other, statement)| {
                    statement.kind == StatementKind::Expression
                        && statement.tokens.start == other.name_start()
                        && own.as_ref().is_none_or(|own| *own == arguments(other))
                })
            })
    }

    fn may_write_arguments(&self, callee: Tok) -> bool {
        let arguments = || self.code.items(self.code.inside(callee + 1));
        self.features.sema.referents(self.loc(callee)).iter().any(|function| {
            let code = function.code();
            code.parameters(function.decl.parameters).zip(arguments()).any(|(parameter, argument)| {
                let is_indirect = parameter.indirections(code).next().is_some()
                    || self.features.sema.guessing().entity_type(&function.with(parameter)).is_pointer();
                is_indirect && code.kind(parameter.first) != Kind::Const && !self.is_gone_object(argument)
            })
        })
    }

    /// Whether a test asks if the feature is wanted, and the project leaves a branch with the same test out.
    pub fn is_test_for_feature(&self, test: Toks) -> bool {
        let (code, features) = (self.code, self.features);
        let spelled = code.spell(test.clone());
        // `rank == 0` and `!gpu` hold without the feature.
        let may_hold = code
            .top_level(test.clone())
            .any(|at| matches!(code.whole_token(at), b"==" | b"!" | b"<" | b"<=" | b"||" | b"="));
        let Some(word) = test.clone().find(|&at| code.kind(at) == Kind::Ident) else { return false };
        let is_alike = |(other, statement): (Loc<'f>, Statement)| {
            let (code, start) = (other.code(), statement.tokens.start);
            code.kind(start) == Kind::If
                && code.inside(start + 1).contains(&other.at)
                && code.spell(code.inside(start + 1)) == spelled
        };
        let lower = spelled.to_ascii_lowercase();
        let is_negative = lower.split(|byte| !byte.is_ascii_alphabetic()).any(|word| {
            word.starts_with(b"no") && !word.starts_with(b"node") || word.starts_with(b"disable") || word == b"without"
        });
        !may_hold
            && !is_negative
            && names_feature(features.feature(self.optional), &spelled)
            && features.caches.precedents.get((spelled.clone(), self.optional.index), || {
                features
                    .facts
                    .occurrences(code.text(word))
                    .filter_map(|other| self.guarded_statement(other))
                    .any(is_alike)
            })
    }

    /// Whether a lone `if` tests a string, such as the name of an option, that the file otherwise has only under the guard.
    pub fn asks_for_guarded_key(&self, statement: &Statement) -> bool {
        let (code, start) = (self.code, statement.tokens.start);
        let is_guarded = |key: Tok| {
            let mut others = code.all().filter(|&at| at != key && code.text(at) == code.text(key)).peekable();
            others.peek().is_some() && others.all(|at| self.features.is_hidden(self.optional, self.loc(at).place()))
        };
        code.kind(start) == Kind::If
            && code.find(statement.tokens.clone(), Kind::Else).is_none()
            && self.needs_in(&statement.tokens).is_empty()
            && code.text(start + 2) != b"!"
            && code.inside(start + 1).filter(|&at| code.kind(at) == Kind::String).any(is_guarded)
    }

    /// The statement of a token, if it stands directly under a guard that has no other arm.
    fn guarded_statement(&self, loc: Loc<'f>) -> Option<(Loc<'f>, Statement)> {
        let (features, outline) = (self.features, &self.features.facts.file(loc.source.file).outline);
        let arm = outline.branch_at(loc.place().offset).filter(|&arm| outline.group(arm).len() == 1)?;
        if !loc.source.is_file() || !features.is_hidden(self.optional, loc.place()) || !features.sema.is_in_body(loc) {
            return None;
        }
        let body = features.sema.body_at(loc);
        let (_, statement) = body.around(loc.at).find(|(_, it)| !body.is_in_head(loc.code(), it))?;
        let parent = loc.to(body.statements[statement.parent?].tokens.start).place();
        let is_direct = outline.branch_at(parent.offset) == outline.branches[arm].parent;
        (is_direct && features.is_exposed(self.optional, parent)).then(|| (loc, statement.clone()))
    }
}
