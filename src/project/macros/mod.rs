//! The project's macros: where they are defined and used, and what they expand to.

mod arguments;
mod calls;
mod expand;
mod spelling;

use std::sync::Arc;

pub use calls::Calls;
use rustc_hash::{FxHashMap, FxHashSet};
pub use spelling::{Spelled, USING_DIRECTIVE};

use super::facts::Facts;
use super::file::{File, FileId, Role, is_fragment};
use super::files::Project;
use super::index::joined_path;
use super::loc::Loc;
use super::source::{Origin, Place, Source};
use crate::parse::{Code, DeclKind, Define, DirectiveKind, Kind, Tok, Toks, name_hash, words};
use crate::text::Span;

/// How many definitions are read to learn which words a macro may spell.
const MAX_DEFINITIONS: usize = 256;

/// How many of the words that a macro stands for are looked up in turn.
const MAX_WORDS: usize = 96;

/// Past this many definitions a macro is a parameter of a generic source, which each of its includers sets.
const MAX_ALTERNATIVES: usize = 32;

/// A `#define` or `#cmakedefine`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub file: FileId,
    pub directive: usize,
}

type ByName<T> = FxHashMap<Box<[u8]>, Vec<T>>;

fn by_name<'a, T>(entries: impl IntoIterator<Item = (&'a [u8], T)>) -> ByName<T> {
    let mut table = ByName::default();
    for (name, entry) in entries {
        match table.get_mut(name) {
            Some(known) => known.push(entry),
            None => drop(table.insert(name.into(), vec![entry])),
        }
    }
    table
}

pub(super) struct Definitions {
    made: ByName<Definition>,
    /// Each `#undef`, as its file and its number there.
    removed: ByName<(FileId, usize)>,
}

impl Definitions {
    fn new(project: &Project) -> Self {
        let lines = |kinds: &'static [DirectiveKind]| {
            project.files().flat_map(move |(id, file)| {
                let wanted = file.outline.live().filter(|(_, line)| kinds.contains(&line.kind));
                wanted.map(move |(directive, line)| (file.subject(line), (id, directive)))
            })
        };
        let made = lines(&[DirectiveKind::Define, DirectiveKind::Configured]);
        Self {
            made: by_name(made.map(|(name, (file, directive))| (name, Definition { file, directive }))),
            removed: by_name(lines(&[DirectiveKind::Undef])),
        }
    }
}

/// Whether every build that reads a `#define` and then a place also reads this `#undef` between them.
fn is_read_between(file: &File, definition: usize, removal: usize, place: usize) -> bool {
    let outline = &file.outline;
    let tests_macro = |arm: &usize| {
        let opener = &outline.directives[outline.branches[*arm].opener];
        opener.kind == DirectiveKind::Ifdef && file.subject(opener) == file.subject(&outline.directives[removal])
    };
    let ends = [outline.directives[definition].branch, outline.branch_at(place)];
    (outline.enclosing(outline.directives[removal].branch).find(|arm| !tests_macro(arm)))
        .is_none_or(|own| ends.into_iter().flat_map(|arm| outline.enclosing(arm)).any(|arm| arm == own))
}

impl<'p> Facts<'p> {
    /// In the order of the files.
    pub fn definitions(&self, name: &[u8]) -> &[Definition] {
        self.macro_table().made.get(name).map_or(&[], Vec::as_slice)
    }

    /// The numbers of the directives by which a file removes a macro, in order.
    pub(super) fn removals(&self, name: &[u8], file: FileId) -> impl Iterator<Item = usize> {
        let all = self.macro_table().removed.get(name).map_or(&[][..], Vec::as_slice);
        all.iter().filter(move |(own, _)| *own == file).map(|(_, directive)| *directive)
    }

    pub fn is_ever_removed(&self, name: &[u8]) -> bool {
        self.macro_table().removed.contains_key(name)
    }

    fn macro_table(&self) -> &Definitions {
        self.project.by_directives.definitions.get_or_init(|| Definitions::new(self.project))
    }

    pub fn define(&self, definition: Definition) -> Option<Define> {
        let file = self.file(definition.file);
        file.outline.directives[definition.directive].define(&file.bytes)
    }

    pub fn place_of(&self, definition: Definition) -> Place {
        Place {
            file: definition.file,
            offset: self.file(definition.file).outline.directives[definition.directive].span.start,
        }
    }

    pub fn macro_name(&self, definition: Definition) -> &'p [u8] {
        let file = self.file(definition.file);
        file.subject(&file.outline.directives[definition.directive])
    }

    pub fn macro_parameters(&self, definition: Definition) -> Vec<&'p [u8]> {
        let bytes = &self.file(definition.file).bytes;
        let list = self.define(definition).and_then(|define| define.parameters).unwrap_or_default();
        words(bytes, list).iter().filter(|word| word.kind != Kind::Comma).map(|word| word.span.of(bytes)).collect()
    }

    pub fn is_macro_parameter(&self, loc: Loc) -> bool {
        let Origin::MacroBody(directive) = loc.source.origin else { return false };
        self.macro_parameters(Definition { file: loc.source.file, directive }).contains(&loc.text())
    }

    /// The definitions that a use may mean: its file's own if there are any before it, else those of headers.
    pub fn definitions_at(&self, name: &[u8], place: Place) -> Vec<Definition> {
        let all = self.definitions(name);
        let file = self.file(place.file);
        let passed = file.outline.count_until(place.offset);
        let mut own: Vec<Definition> =
            all.iter().copied().filter(|found| found.file == place.file && found.directive < passed).collect();
        if !own.is_empty() {
            let removals: Vec<usize> = self.removals(name, place.file).filter(|&removal| removal < passed).collect();
            own.retain(|found| {
                let later = &removals[removals.partition_point(|&removal| removal < found.directive)..];
                !later.iter().any(|&removal| is_read_between(file, found.directive, removal, place.offset))
            });
        }
        if !own.is_empty() {
            return own;
        }
        let from_others = || self.definitions_of_others(name, place.file);
        if all.len() <= MAX_ALTERNATIVES {
            return from_others();
        }
        self.project.by_directives.common_macros.get((name_hash(name), place.file), from_others)
    }

    fn definitions_of_others(&self, name: &[u8], user: FileId) -> Vec<Definition> {
        let all = self.definitions(name);
        let mut others: Vec<Definition> = all.iter().copied().filter(|found| found.file != user).collect();
        if others.iter().any(|found| found.file != others[0].file) {
            self.keep_nearest(user, &mut others, |_| true, |found| found.file);
        }
        others.retain(|found| {
            let is_private =
                matches!(self.file(found.file).role, Role::Source(_)) || self.is_removed_again(name, *found);
            !is_private || self.included(found.file).contains(user)
        });
        others
    }

    /// Whether a place has a definition once it includes its file, as far as `#undef`s tell.
    pub fn is_in_force(&self, definition: Definition, place: Place) -> bool {
        let name = self.macro_name(definition);
        let removes = |file: FileId| self.removals(name, file).next().is_some();
        if definition.file == place.file {
            return self.place_of(definition).offset < place.offset
                && self.removals(name, place.file).all(|removal| removal < definition.directive);
        }
        !self.is_removed_again(name, definition)
            && !self.included(place.file).iter().any(|file| file != definition.file && removes(file))
    }

    /// Whether the file that defines a macro also removes it, so that its includers do not get it.
    fn is_removed_again(&self, name: &[u8], definition: Definition) -> bool {
        let file = self.file(definition.file);
        let mut later = self.removals(name, definition.file).filter(|&removal| removal > definition.directive);
        later.any(|removal| is_read_between(file, definition.directive, removal, file.bytes.len()))
    }

    /// The words, with those that any definition of a macro among them stands for, as far as its first brace.
    pub fn spelled_out(&self, mut names: Vec<&'p [u8]>, place: Place) -> Vec<&'p [u8]> {
        for next in 0..MAX_WORDS {
            let Some(name) = names.get(next) else { break };
            for found in self.definitions_at(name, place) {
                let bytes = &self.file(found.file).bytes;
                let body = self.define(found).map(|define| words(bytes, define.body)).unwrap_or_default();
                let head = body.split_inclusive(|word| word.kind == Kind::LBrace).next().unwrap_or_default();
                let tells = |kind: Kind| kind.is_keyword() || matches!(kind, Kind::Ident | Kind::String | Kind::LBrace);
                for word in head.iter().filter(|word| tells(word.kind)).map(|word| word.span.of(bytes)) {
                    if !names.contains(&word) {
                        names.push(word);
                    }
                }
            }
        }
        names
    }

    /// Whether a macro call could declare a name: it is an argument, or a word of the macro, or the macro pastes words.
    pub fn may_declare(&self, call: Loc, name: &[u8]) -> bool {
        let code = call.code();
        let is_given =
            |at: Tok| code.text(at) == name && code.kind(at + 1) != Kind::Scope && !code.kind(at - 1).selects();
        call.is_macro()
            && (call.macro_call().skip(2).any(is_given) || {
                let spelled = self.vocabulary_of(call.text());
                spelled.contains(&name_hash(name)) || spelled.contains(&name_hash(b"##"))
            })
    }

    /// Whether a token is a macro that has this word in one of its definitions, or in a macro that those use.
    pub fn may_spell(&self, call: Loc, word: &[u8]) -> bool {
        call.is_macro() && self.vocabulary_of(call.text()).contains(&name_hash(word))
    }

    /// The hashes of the unqualified words in all definitions of a macro and of the macros that it uses.
    fn vocabulary_of(&self, name: &[u8]) -> Arc<FxHashSet<u64>> {
        self.project.by_directives.macro_words.get(name_hash(name), || {
            let (mut spelled, mut seen) = (FxHashSet::default(), FxHashSet::default());
            let mut pending: Vec<Definition> = self.definitions(name).to_vec();
            while let Some(definition) = pending.pop().filter(|_| seen.len() < MAX_DEFINITIONS) {
                let Some(define) = self.define(definition).filter(|_| seen.insert(definition)) else { continue };
                let body = words(&self.file(definition.file).bytes, define.body);
                for (index, word) in body.iter().enumerate() {
                    let is_qualifier = body.get(index + 1).is_some_and(|next| next.kind == Kind::Scope);
                    if !is_qualifier && spelled.insert(name_hash(&word.text)) {
                        pending.extend(self.definitions(&word.text));
                    }
                }
            }
            Arc::new(spelled)
        })
    }

    /// Those of a macro's definitions that can be read together with a use and with the macros that lead to it.
    pub fn definitions_with(&self, name: &[u8], place: Place, outer: &[Definition]) -> Vec<Definition> {
        let all = self.definitions_at(name, place);
        if all.len() < 2 || all.len() > MAX_ALTERNATIVES {
            return all;
        }
        let fits = |found: &Definition| {
            let mut others = outer.iter().map(|&other| self.place_of(other)).chain([place]);
            others.all(|other| !self.exclude_each_other(self.place_of(*found), other))
        };
        let fitting: Vec<Definition> = all.iter().copied().filter(fits).collect();
        if fitting.is_empty() { all } else { fitting }
    }

    /// Of the definitions that a use may mean beside those `taken` already, the one that says most.
    fn expanded_definition(&self, name: &[u8], place: Place, taken: &[Definition]) -> Option<Definition> {
        let candidates = self.definitions_with(name, place, taken);
        let length = |&found: &Definition| self.define(found).map(|define| define.body.range().len());
        let chosen = taken.iter().find(|found| self.macro_name(**found) == name && candidates.contains(found)).copied();
        chosen.or_else(|| candidates.into_iter().take(MAX_ALTERNATIVES).max_by_key(length))
    }

    /// What the macro call at `call` becomes.
    pub fn expansion<'f>(&'f self, call: Loc<'f>) -> Option<&'f Source> {
        self.expansion_with(call, None)
    }

    /// The same, with this definition for its macro.
    pub fn expansion_with<'f>(&'f self, call: Loc<'f>, chosen: Option<Definition>) -> Option<&'f Source> {
        if !call.is_macro() || !call.source.is_file() || self.is_set_by_includers(call) {
            return None;
        }
        // A choice that changes nothing must not cost an expansion of its own.
        let is_usual =
            |&chosen: &Definition| self.expanded_definition(self.macro_name(chosen), call.place(), &[]) == Some(chosen);
        let chosen = chosen.filter(|chosen| self.definitions(self.macro_name(*chosen)).len() > 1 && !is_usual(chosen));
        let index = self.expansions.get((call.key(), chosen), || {
            let (text, spellings) = expand::expand(self, call.place(), call.code().span_of(call.macro_call()), chosen)?;
            let (span, file) = (Span::new(0, text.len()), call.source.file);
            let read = if self.is_among_enumerators(call) { Code::of_enumerators } else { Code::of_fragment };
            let code = read(&Arc::new(text), span, self.project.shapes(), file.index());
            let around = call.declaration().map_or(&b""[..], |outer| outer.namespace());
            let namespaces = code.namespaces.iter().map(|inner| joined_path(around, inner).into()).collect();
            let origin = Origin::Expansion { call: call.key(), place: call.place(), spellings, namespaces };
            Some(self.derive(file, code, origin))
        })?;
        Some(&self.derived[index])
    }

    /// Whether a macro means something else each time that its file is included, as in a list of `X(name)`.
    fn is_set_by_includers(&self, call: Loc) -> bool {
        let (all, file) = (self.definitions(call.text()), call.source.file);
        let precedes_include = |found: &Definition| {
            let next = self.graph().from(found.file).iter().find(|edge| edge.directive > found.directive);
            next.is_some_and(|edge| edge.to == file)
        };
        all.len() > 1 && is_fragment(self.file(file)) && all.iter().any(precedes_include)
    }

    /// Whether a call stands in the place of enumerators, also in a file that is included there.
    pub(super) fn is_among_enumerators(&self, call: Loc) -> bool {
        let Some(own) = call.named_declaration() else { return false };
        let outer = || self.embedding(call.source.file).and_then(Loc::declaration);
        own.kind() == DeclKind::Enumerator
            || own.parent().is_none()
                && outer().is_some_and(|outer| matches!(outer.kind(), DeclKind::Enum | DeclKind::Enumerator))
    }
}

impl<'f> Loc<'f> {
    /// The macro calls that have this token among their arguments, innermost first.
    pub fn macros_around(self) -> impl Iterator<Item = Loc<'f>> {
        let code = self.code();
        let calls = &code.macro_calls[..code.macro_calls.partition_point(|&call| call < self.at)];
        let first = self.declaration().map_or(0, |owner| owner.decl.first);
        // Only a bracket after the first macro of the declaration can be a macro's.
        let limit = calls.get(calls.partition_point(|&call| call < first)).copied().unwrap_or(self.at);
        let opens = code.groups_around(self.at, limit);
        opens
            .filter(move |&open| code.kind(open) == Kind::LParen)
            .map(move |open| self.to(open - 1))
            .filter(|call| call.is_macro())
    }

    pub fn is_macro(self) -> bool {
        self.code().macro_calls.binary_search(&self.at).is_ok()
    }

    /// The name with its arguments, if it has any.
    pub fn macro_call(self) -> Toks {
        self.at..if self.after() == Kind::LParen { self.code().skip(self.at + 1) } else { self.at + 1 }
    }
}

impl<'f> Loc<'f> {
    /// Where a token of an expansion was written. A pasted one was written nowhere.
    pub fn written_at(self) -> Option<Place> {
        let Origin::Expansion { spellings, .. } = &self.source.origin else { return Some(self.place()) };
        let index = spellings.binary_search_by_key(&self.code().span(self.at).start, |(offset, _)| *offset).ok()?;
        Some(spellings[index].1)
    }
}

impl Source {
    /// The tokens of an expansion that were written at this place.
    pub fn copies_of(&self, written: Place) -> impl Iterator<Item = Loc<'_>> {
        let spellings = if let Origin::Expansion { spellings, .. } = &self.origin { &spellings[..] } else { &[] };
        (spellings.iter().filter(move |(_, place)| *place == written))
            .map(|&(offset, _)| (offset, self.at(self.code.token_from(offset))))
            .filter(|(offset, copy)| self.code.span(copy.at).start == *offset)
            .map(|(_, copy)| copy)
    }
}

impl Facts<'_> {
    /// Whether a directive of the file names one of these macros.
    pub fn names_any(&self, id: FileId, macros: &[impl AsRef<[u8]>]) -> bool {
        self.file(id).names_any(macros)
    }

    /// `#define NAME 0`, which an `#if` cannot tell from no definition.
    pub fn is_default_of_zero(&self, definition: Definition) -> bool {
        self.define(definition).is_some_and(|define| {
            let bytes = &self.file(definition.file).bytes;
            words(bytes, define.body).iter().map(|word| &*word.text).eq([b"0"])
        })
    }
}
