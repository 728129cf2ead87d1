//! The variables of a function that a build without the feature loses or must get back, and the values of lost ones.

use super::plan::Planner;
use crate::parse::{Decl, DeclKind, Kind, Statement, Tok, Toks, Traits};
use crate::project::{Entity, Loc, number_in};
use crate::text;

impl<'f> Planner<'_, 'f> {
    pub fn locals_of(&self, statement: &Statement) -> impl Iterator<Item = Decl> {
        let is_own = |decl: &Decl| decl.kind == DeclKind::Variable && decl.first == statement.tokens.start;
        self.body.locals.iter().map(|local| local.decl).filter(is_own)
    }

    pub fn has_library_type(&self, local: &Decl) -> bool {
        let is_direct =
            |&at: &Tok| self.features.leak_at(self.optional, self.loc(at)).is_some_and(|leak| leak.is_direct);
        local.kind == DeclKind::Variable && self.needs_in(&local.type_name()).iter().any(is_direct)
    }

    pub fn is_gone_local(&self, at: Tok) -> bool {
        let local = self.body.local(self.code.text(at), at).filter(|_| !self.code.kind(at - 1).selects());
        local.is_some_and(|local| self.has_library_type(&local.decl))
    }

    fn mentions(&self, decl: &Decl, scope: Toks) -> Vec<Tok> {
        let name = self.code.text(decl.name);
        let is_own = |&at: &Tok| self.body.local(name, at).is_some_and(|local| local.decl.name == decl.name);
        let is_live = |&at: &Tok| at != decl.name && self.features.is_exposed(self.optional, self.loc(at).place());
        self.code.plain_uses(name, scope).filter(is_own).filter(is_live).collect()
    }

    /// A variable of one of the library's types takes its uses along.
    pub fn add_going_locals(&mut self) {
        let going = self.body.locals.iter().filter(|local| self.has_library_type(&local.decl));
        let uses: Vec<Tok> = going.flat_map(|local| self.mentions(&local.decl, local.scope.clone())).collect();
        self.needs.extend(uses);
        self.needs.sort_unstable();
        self.needs.dedup();
    }

    /// Declares for the other build each guarded local of a plain type that it sets and then reads.
    pub fn declare_again(&mut self) -> (Vec<(usize, Vec<u8>)>, Vec<Tok>) {
        let (mut declarations, mut revived) = (Vec::new(), Vec::new());
        for local in self.body.locals.iter().filter(|local| local.decl.kind == DeclKind::Variable) {
            let (decl, place) = (&local.decl, self.loc(local.decl.name).place());
            if !self.features.is_hidden(self.optional, place)
                || !self.is_number(&self.function.with(*decl))
                || decl.is(Traits::STATIC)
            {
                continue;
            }
            let mentions = self.mentions(decl, local.scope.clone());
            let Some(&first) = mentions.first().filter(|first| self.needs.contains(first)) else { continue };
            let sets_before = |set: Tok, at: Tok| {
                let block = self
                    .body
                    .around(set)
                    .next()
                    .and_then(|(_, it)| it.parent)
                    .map(|parent| &self.body.statements[parent]);
                set < at && self.is_set(set) && block.is_some_and(|it| it.is_sequence() && it.tokens.contains(&at))
            };
            let is_dominated = |&at: &Tok| self.is_set(at) || mentions.iter().any(|&set| sets_before(set, at));
            if mentions.iter().all(|&at| self.is_set(at)) || !mentions.iter().all(is_dominated) {
                continue;
            }
            let file = self.features.facts.file(place.file);
            let around: Vec<usize> =
                file.outline.enclosing(file.outline.branch_at(self.loc(first).place().offset)).collect();
            let guard = file
                .outline
                .enclosing(file.outline.branch_at(place.offset))
                .take_while(|arm| !around.contains(arm))
                .last();
            let Some(end) = guard.and_then(|arm| file.outline.branches[*file.outline.group(arm).last()?].closer) else {
                continue;
            };
            let margin = text::indentation(&file.bytes, self.code.span(decl.first).start);
            let line = [margin, &self.code.spell(decl.type_name()), b" ", self.code.text(decl.name), b";"].concat();
            declarations.push((text::next_line(&file.bytes, file.outline.directives[end].span.end), line));
            revived.extend(mentions);
        }
        self.needs.retain(|at| !revived.contains(at));
        (declarations, revived)
    }

    fn is_number(&self, variable: &Entity<'f>) -> bool {
        let given = self.features.sema.guessing().entity_type(variable);
        let is_kept = |at: Tok| {
            self.features
                .sema
                .referents(variable.source.at(at))
                .iter()
                .all(|it| self.features.is_exposed(self.optional, it.loc().place()))
        };
        given.is_number() && given.layers.is_empty() && variable.decl.type_name().all(is_kept)
    }

    /// `name = ...`, or `&name` where a call stores its serial result.
    fn is_set(&self, at: Tok) -> bool {
        let is_target =
            |open: Tok| self.call_at(open - 1).is_some_and(|call| call.targets().any(|it| it == (at - 1..at + 1)));
        self.code.kind(at + 1) == Kind::Assign
            || self.code.kind(at - 1) == Kind::Amp && self.loc(at).groups_around().next().is_some_and(is_target)
    }

    /// The number that a lost variable would hold, had the program run without the library.
    pub fn serial_value(&self, tokens: Toks) -> Option<i64> {
        let last = self.loc(tokens.end - 1);
        if !self.is_gone_object(tokens.clone()) || !self.needs.contains(&last.at) {
            return None;
        }
        let sema = self.features.sema;
        let variable = sema.referents(last).into_iter().next()?;
        let mentions: Vec<Loc> = match variable.decl.is_local() {
            true => self.code.plain_uses(last.text(), self.function.decl.tokens()).map(|at| self.loc(at)).collect(),
            false => sema.references(&sema.declarations_of(&variable)).into_iter().map(|it| it.name).collect(),
        };
        let mut given: Vec<Option<i64>> = mentions.iter().filter_map(|&it| self.value_given_at(it)).collect();
        given.dedup();
        let is_changed = |it: &&Loc<'f>| {
            let is_null = matches!(it.code().text(it.at + 2), b"0" | b"false" | b"NULL" | b"nullptr")
                && it.code().kind(it.at + 3) == Kind::Semi;
            let is_store = it.after() == Kind::Assign
                && !sema.is_declaration_of(**it)
                && !is_null
                && self.value_given_at(**it).flatten().is_none();
            is_store || matches!(it.after(), Kind::CompoundAssign | Kind::Step) || it.before() == Kind::Step
        };
        let mut changes = mentions.iter().filter(is_changed);
        if let [Some(only)] = given[..] {
            return changes.next().is_none().then_some(only);
        }
        // A store that the serial program runs, or that this function makes, is meant to be seen.
        let is_near = |it: &Loc<'f>| {
            it.declaration() == Some(self.function) || self.features.is_exposed(self.optional, it.place())
        };
        if changes.any(is_near) {
            return None;
        }
        // A handle that nothing makes is null, and a flag that nothing raises is down.
        let declared = sema.guessing().entity_type(&variable);
        let is_handle = declared.is_pointer()
            || variable
                .decl
                .type_name()
                .any(|at| self.features.feature(self.optional).symbols.matches(variable.code().text(at)));
        let starts_at_zero = sema.declarations_of(&variable).iter().all(|it| {
            matches!(
                &it.code().spell(it.decl.initial_value(it.code()))[..],
                b"" | b"0" | b"false" | b"NULL" | b"nullptr"
            )
        });
        let is_flag = declared.fundamental == Some(b"bool") && declared.layers.is_empty();
        (!variable.decl.is_local() && (is_handle || is_flag) && starts_at_zero).then_some(0)
    }

    /// If a call of the library sets a variable at this mention: to what, where that is a known number.
    fn value_given_at(&self, name: Loc<'f>) -> Option<Option<i64>> {
        let (code, feature) = (name.code(), self.features.feature(self.optional));
        if name.after() == Kind::Assign {
            let callee = code.text(name.at + 2);
            let meaning = feature.meaning(callee).filter(|it| it.parameters.is_some());
            let is_lost = name.source.id == self.function.source.id && self.is_gone_local(name.at)
                || feature.symbols.matches(callee);
            return meaning
                .map(|it| number_in(it.value.as_deref().unwrap_or("0")))
                .map(Some)
                .unwrap_or_else(|| is_lost.then_some(None));
        }
        let open = name.groups_around().find(|&open| feature.symbols.matches(code.text(open - 1)))?;
        let (position, item) = code.items(code.inside(open)).enumerate().find(|(_, item)| item.contains(&name.at))?;
        let stored =
            feature.meaning(code.text(open - 1)).and_then(|it| it.store.get(it.parameters.as_ref()?.get(position)?));
        (code.kind(item.start) == Kind::Amp).then_some(stored).flatten().map(|value| number_in(value))
    }
}
