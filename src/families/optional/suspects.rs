//! The project's own names that can leak a feature. Any other name is passed over without a lookup.

use rustc_hash::FxHashMap;

use super::Features;
use super::macros::is_looked_up;
use super::optionals::OptionalFeature;
use crate::parse::{Body, Decl, DeclKind, Kind, Sieve};
use crate::project::{Definition, Entity, FileId, FileSet, Loc, Place, Role};

#[derive(Default)]
pub(super) struct Suspects {
    by_name: FxHashMap<Box<[u8]>, Suspect>,
    sieve: Sieve,
}

#[derive(Default)]
struct Suspect {
    /// The files in which only a build with the feature has the name.
    homes: Vec<FileId>,
    /// The files in which that holds for a local of this name.
    local_homes: FileSet,
    /// It may mean what one of those declares even in a file that does not include it.
    is_everywhere: bool,
    /// It has a definition in a source, which a call anywhere may need.
    is_linked: bool,
    /// It is a macro that may be missing, or may expand to something that is.
    is_macro: bool,
}

impl Suspects {
    pub fn has(&self, name: &[u8]) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn is_local_in(&self, name: &[u8], file: FileId) -> bool {
        self.by_name.get(name).is_some_and(|suspect| suspect.local_homes.contains(file))
    }

    fn add(&mut self, name: &[u8], home: FileId) -> &mut Suspect {
        let suspect = self.by_name.entry(name.into()).or_default();
        if suspect.homes.last() != Some(&home) {
            suspect.homes.push(home);
        }
        suspect
    }
}

impl<'f> Features<'_, 'f> {
    pub(super) fn is_suspect(&self, optional: &'f OptionalFeature, name: Loc<'f>) -> bool {
        let Suspects { by_name, sieve } = self.suspects(optional);
        let Some(suspect) = sieve.may_have(name.text()).then(|| by_name.get(name.text())).flatten() else {
            return false;
        };
        let file = name.source.file;
        suspect.is_everywhere
            || suspect.is_macro
            || suspect.is_linked && name.after() == Kind::LParen
            || suspect.local_homes.contains(file) && name.declaration().is_some_and(|it| self.is_divided(&it))
            || !suspect.homes.is_empty()
                && self.facts.near_units(file).any(|unit| suspect.homes.iter().any(|&home| unit.contains(home)))
    }

    pub(super) fn suspects(&self, optional: &'f OptionalFeature) -> &'f Suspects {
        optional.suspects.get_or_init(|| {
            let mut suspects = Suspects::default();
            for (id, _) in self.facts.project.files().filter(|(id, _)| !optional.world.reach(*id).is_empty()) {
                self.add_hidden(optional, id, &mut suspects);
                self.add_bound(optional, id, &mut suspects);
            }
            for (name, suspect) in &mut suspects.by_name {
                let in_header = suspect.homes.iter().any(|&home| self.facts.file(home).role == Role::Header);
                let mut namesakes = self.facts.global_symbols(name).chain(self.facts.member_symbols(name)).peekable();
                suspect.is_everywhere = in_header
                    && namesakes.peek().is_some()
                    && namesakes.all(|it| suspect.homes.binary_search(&it.file).is_ok());
            }
            self.add_macros(optional, &mut suspects);
            suspects.sieve = Sieve::new(suspects.by_name.keys().map(|name| &**name));
            suspects
        })
    }

    /// Whether a declaration has a directive inside.
    fn is_divided(&self, entity: &Entity<'f>) -> bool {
        self.facts.file(entity.source.file).outline.divides(entity.code().span_of(entity.decl.tokens()))
    }

    /// What a file declares or defines only with the feature.
    fn add_hidden(&self, optional: &'f OptionalFeature, id: FileId, suspects: &mut Suspects) {
        let (file, is_guarded) = (self.facts.file(id), self.guarded_headers(optional).contains(id));
        let is_hidden = |offset| is_guarded || self.is_hidden(optional, Place { file: id, offset });
        let starts = file.outline.branches.iter().map(|branch| file.outline.directives[branch.opener].span.start);
        if !std::iter::once(0).chain(starts).any(is_hidden) {
            return;
        }
        let source = self.facts.source(id);
        let (code, is_compiled) = (&source.code, optional.world.reach(id).meets(&optional.off));
        let is_gone = |decl: &Decl| {
            decl.is_named()
                && !matches!(decl.kind, DeclKind::Namespace | DeclKind::MacroCall)
                && is_hidden(code.span(decl.name).start)
        };
        for &decl in &code.decls {
            let is_definition = decl.kind == DeclKind::Function && decl.has_body();
            if is_gone(&decl) {
                suspects.add(code.text(decl.name), id).is_linked |= is_definition && is_compiled;
            }
            if is_definition && is_compiled && self.is_divided(&Entity { source, decl }) {
                for local in Body::read(code, &decl).locals.iter().filter(|local| is_gone(&local.decl)) {
                    suspects.by_name.entry(code.text(local.decl.name).into()).or_default().local_homes.insert(id);
                }
            }
        }
        for define in file.outline.live().filter_map(|(_, line)| line.define(&file.bytes)) {
            if is_hidden(define.name.start) {
                let name = define.name.of(&file.bytes);
                let is_exposed = |found: &Definition| self.is_exposed(optional, self.facts.place_of(*found));
                suspects.add(name, id).is_macro |= !self.facts.definitions(name).iter().any(is_exposed);
            }
        }
    }

    /// A function that has a library type in its signature cannot exist without the library either.
    fn add_bound(&self, optional: &OptionalFeature, id: FileId, suspects: &mut Suspects) {
        let symbols = &self.feature(optional).symbols;
        if !optional.world.reach(id).meets(&optional.off) || !symbols.may_be_in(&self.facts.file(id).bytes) {
            return;
        }
        let code = self.facts.project.code(id);
        let functions = code.decls.iter().filter(|decl| decl.kind == DeclKind::Function && decl.has_body());
        let is_bound =
            |decl: &&Decl| (decl.first..decl.body).any(|at| at != decl.name && symbols.matches(code.text(at)));
        for function in functions.filter(is_bound) {
            suspects.add(code.text(function.name), id).is_linked = true;
        }
    }

    /// The macros that spell a name of the library or one that is missing, and those that use such macros.
    fn add_macros(&self, optional: &OptionalFeature, suspects: &mut Suspects) {
        let (facts, symbols) = (self.facts, &self.feature(optional).symbols);
        let spells = |definition: Definition, is_wanted: &dyn Fn(&[u8]) -> bool| {
            let is_read = self.is_exposed(optional, facts.place_of(definition));
            let body = is_read.then(|| facts.macro_body(definition.file, definition.directive)).flatten();
            body.is_some_and(|it| it.code.all().any(|at| is_looked_up(it.at(at)) && is_wanted(it.code.text(at))))
        };
        let users = |name: &[u8]| {
            let mut users = facts.macros_spelling(name);
            users.retain(|&user| spells(user, &|word| word == name));
            users
        };
        let mut pending: Vec<Definition> = Vec::new();
        for (id, file) in facts.project.files().filter(|(id, _)| optional.world.reach(*id).meets(&optional.off)) {
            for (directive, line) in file.outline.live() {
                let definition = Definition { file: id, directive };
                let may_spell = line.define(&file.bytes).is_some_and(|it| symbols.may_be_in(it.body.of(&file.bytes)));
                if may_spell && spells(definition, &|word| symbols.matches(word)) {
                    pending.push(definition);
                }
            }
        }
        for (name, suspect) in suspects.by_name.iter().filter(|(name, _)| facts.is_spelled_by_macro(name)) {
            if suspect.is_macro || facts.count_globals(name) > 0 && !self.is_declared_without(optional, name) {
                pending.extend(users(name));
            } else if suspect.local_homes.len() > 0 {
                let beside = facts.macros_spelling(name).into_iter().filter(|it| suspect.local_homes.contains(it.file));
                pending.extend(beside);
            }
        }
        while let Some(definition) = pending.pop() {
            let name = facts.macro_name(definition);
            if !std::mem::replace(&mut suspects.by_name.entry(name.into()).or_default().is_macro, true) {
                pending.extend(users(name));
            }
        }
    }
}
