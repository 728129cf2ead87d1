//! Overloads that a function would clash with once it has lost the parameters that need the feature.

use super::Hiding;
use crate::parse::{Decl, Kind, Toks};
use crate::project::Entity;
use crate::sema::signature;

#[derive(Clone, Copy)]
pub(super) enum Twin<'f> {
    /// It does what the function would still do, and so can take its calls.
    Same,
    /// It only hands its parameters to the function, which can take its calls.
    Delegating(Entity<'f>),
    Different,
}

impl<'f> Hiding<'_, 'f> {
    /// The other functions of its name that a build without the feature has.
    fn overloads_of(&self, function: &Entity<'f>) -> Vec<Entity<'f>> {
        let mut overloads = self.features.sema.overloads_beside(function);
        overloads.retain(|other| self.is_live(other.loc()));
        overloads
    }

    /// An overload that would lose calls to the function, although their parameters differ.
    pub(super) fn outranked_by(&self, function: &Entity<'f>) -> Option<Entity<'f>> {
        let features = self.features;
        let kept = |function: &Entity<'f>| -> Vec<_> {
            let parameters = function.code().parameters(function.decl.parameters).map(|it| function.with(it));
            parameters.filter(|it| !self.needs_library(it)).map(|it| features.sema.accepted_by(&it)).collect()
        };
        let (own, own_required) = (kept(function), self.kept_parameters(function).1);
        self.overloads_of(function).into_iter().find(|other| {
            let (theirs, count) = (kept(other), own_required.max(self.kept_parameters(other).1).max(1));
            count <= own.len().min(theirs.len())
                && own
                    .iter()
                    .zip(&theirs)
                    .take(count)
                    .all(|(new, rival)| features.sema.may_take_from(new, rival) || new == rival)
        })
    }

    pub(super) fn twin_of(&self, function: &Entity<'f>) -> Option<Twin<'f>> {
        let (own, own_required) = self.kept_parameters(function);
        self.overloads_of(function).iter().find_map(|other| {
            let (theirs, required) = self.kept_parameters(other);
            let shortest = own_required.max(required);
            let is_ambiguous = own.get(..shortest).is_some_and(|own| theirs.get(..shortest) == Some(own));
            is_ambiguous.then(|| if own == theirs { self.compare(function, other) } else { Twin::Different })
        })
    }

    /// The types of the parameters that stay, and how many of those have no default.
    fn kept_parameters(&self, function: &Entity<'f>) -> (Vec<(&'f [u8], bool)>, usize) {
        let first = self.live_declarations(function).into_iter().max_by_key(|found| {
            found.code().parameters(found.decl.parameters).filter(|parameter| parameter.has_initializer()).count()
        });
        let function = first.unwrap_or(*function);
        let all = signature(&function).into_iter().zip(function.code().parameters(function.decl.parameters));
        let kept: Vec<(_, Decl)> =
            all.filter(|(_, parameter)| !self.needs_library(&function.with(*parameter))).collect();
        let required = kept.iter().filter(|(_, parameter)| !parameter.has_initializer()).count();
        (kept.into_iter().map(|(spelled, _)| spelled).collect(), required)
    }

    fn compare(&self, function: &Entity<'f>, twin: &Entity<'f>) -> Twin<'f> {
        // A twin that loses a parameter too cannot stand in.
        let is_whole = self.kept_parameters(twin).0.len() == signature(twin).len();
        match [function, twin].map(|constructor| self.remaining_work(constructor)) {
            [Some(own), Some(theirs)] if is_whole && (own == theirs || self.only_delegates(function, &own)) => {
                Twin::Same
            }
            [Some(_), Some(theirs)] if is_whole && self.only_delegates(twin, &theirs) => Twin::Delegating(*twin),
            _ => Twin::Different,
        }
    }

    /// The initialisers and statements of a constructor that stay, with `$0` for its first parameter that does.
    fn remaining_work(&self, constructor: &Entity<'f>) -> Option<Vec<Vec<String>>> {
        let features = self.features;
        let is_defined = |found: &Entity| found.decl.has_body() || found.decl.has_initializer();
        let definition = self.live_declarations(constructor).into_iter().find(is_defined)?;
        let (code, decl, class) = (definition.code(), &definition.decl, features.sema.class_of(constructor)?);
        if !decl.has_body() {
            return (code.kind(decl.initializer + 1) == Kind::Default).then(Vec::new);
        }
        let kept =
            code.parameters(decl.parameters).filter(|parameter| !self.needs_library(&definition.with(*parameter)));
        let names: Vec<&[u8]> = kept.map(|parameter| code.text(parameter.name)).collect();
        let word = |at| match names.iter().position(|name| *name == code.text(at)) {
            Some(position) => format!("${position}"),
            None => crate::text::lossy(code.text(at)),
        };
        let stays = |item: &Toks| {
            !features
                .sema
                .declared_members(&class, code.text(item.start))
                .iter()
                .any(|field| field.name() != class.name() && self.needs_library(field))
        };
        let initialisers = code.items(decl.initial_value(code)).filter(stays).map(|item| {
            let arguments = code.items(code.partner(item.end - 1).map_or(0..0, |open| code.inside(open)));
            let is_delegation = code.text(item.start) == class.name();
            let arguments =
                arguments.filter(|argument| !is_delegation || !self.may_be_handle(definition.loc(), argument.clone()));
            [crate::text::lossy(code.text(item.start))].into_iter().chain(arguments.flatten().map(word)).collect()
        });
        let body = features.sema.body(definition.source, Some(&definition));
        let block = body.statements.iter().position(|block| block.tokens.start == decl.body)?;
        let statements =
            body.children(block).filter(|statement| self.written_by(definition.loc(), statement, 0).is_none());
        Some(initialisers.chain(statements.map(|statement| statement.tokens.clone().map(word).collect())).collect())
    }

    fn only_delegates(&self, constructor: &Entity<'f>, work: &[Vec<String>]) -> bool {
        let parameters = (0..self.kept_parameters(constructor).0.len()).map(|position| format!("${position}"));
        work == [[crate::text::lossy(constructor.name())].into_iter().chain(parameters).collect::<Vec<_>>()]
    }
}
