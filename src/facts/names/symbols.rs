//! Every declaration of the project's skeletons, by name.

use std::hash::BuildHasher;

use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::facts::{Entity, Facts, FileId, Loc};
use crate::scan::{Code, Decl, DeclKind, Kind, Tok, Traits};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key: u64,
    file: FileId,
    decl: u32,
}

pub struct Symbols {
    entries: Vec<Entry>,
    /// Where the entries of each run of keys begin, so that a search touches little memory.
    buckets: Vec<u32>,
    namespaces: FxHashSet<Box<[u8]>>,
    /// The names that get a value among the arguments of a macro in a class, as in `CONSTANT(int, size = 4)`.
    macro_constants: FxHashSet<u64>,
    /// The first arguments of macros at namespace scope, which may be names that they declare.
    macro_globals: FxHashSet<u64>,
    /// The using-directives at namespace scope, by the last part of what they name.
    directives: FxHashMap<Box<[u8]>, Vec<(FileId, u32)>>,
    /// The files that are included inside a class or a function, each with the token after such an include.
    embedded: FxHashMap<FileId, (FileId, Tok)>,
}

const BUCKET_BITS: u32 = 16;

fn key(name: &[u8], is_member: bool) -> u64 {
    FxBuildHasher.hash_one(name).wrapping_mul(0x9e37_79b9_7f4a_7c15) & !1 | u64::from(is_member)
}

impl Symbols {
    fn new(facts: &Facts) -> Self {
        let (project, graph, _) = (facts.project, facts.graph(), facts.project.shapes());
        let includes: Vec<_> = (project.par_files())
            .flat_map_iter(|(id, file)| {
                let code = project.code(id);
                graph.from(id).iter().filter_map(move |edge| {
                    let next = code.token_from(file.outline.directives[edge.directive].span.end);
                    let holds = |decl: &&Decl| decl.body != 0 && code.skip(decl.body) > next && next > decl.body;
                    let around = std::iter::successors(code.decl_at(next), |decl| code.parent(decl)).find(holds)?;
                    // An include in the middle of a body that is no fragment of it, such as a late `<vector>`.
                    let is_fragment = project.code(edge.to).decls.iter().all(|decl| decl.kind != DeclKind::Namespace);
                    (around.kind != DeclKind::Namespace && is_fragment).then_some((edge.to, (id, next)))
                })
            })
            .collect();
        let embedded: FxHashMap<_, _> = includes.into_iter().rev().collect();
        let mut entries: Vec<Entry> = (project.par_files())
            .flat_map_iter(|(file, _)| {
                let (code, is_embedded) = (project.code(file), embedded.contains_key(&file));
                code.decls.iter().filter(|decl| declares_name(code, decl)).map(move |decl| {
                    let is_member = !decl.is(Traits::FRIEND)
                        && holder(code, decl).map_or(is_embedded, |holder| holder.kind != DeclKind::Namespace);
                    Entry { key: key(code.text(decl.name), is_member), file, decl: decl.index }
                })
            })
            .collect();
        entries.par_sort_unstable();
        let mut buckets = vec![0; (1 << BUCKET_BITS) + 1];
        entries.iter().for_each(|entry| buckets[(entry.key >> (64 - BUCKET_BITS)) as usize + 1] += 1);
        (1..buckets.len()).for_each(|bucket| buckets[bucket] += buckets[bucket - 1]);
        let mut symbols = Self {
            entries,
            buckets,
            macro_constants: FxHashSet::default(),
            macro_globals: FxHashSet::default(),
            namespaces: FxHashSet::default(),
            directives: FxHashMap::default(),
            embedded,
        };
        for (file, _) in project.files() {
            let code = project.code(file);
            for path in code.namespaces.iter().flat_map(|path| outward(path)) {
                if !symbols.namespaces.contains(path) {
                    symbols.namespaces.insert(path.into());
                }
            }
            let arguments = code.decls.iter().filter(|decl| decl.kind == DeclKind::MacroCall).flat_map(Decl::tokens);
            let constants =
                arguments.filter(|&at| code.kind(at + 1) == Kind::Assign && code.kind(at - 1) == Kind::Comma);
            symbols.macro_constants.extend(constants.map(|at| key(code.text(at), true)));
            let is_global = |decl: &&Decl| {
                decl.kind == DeclKind::MacroCall
                    && holder(code, decl).is_none_or(|outer| outer.kind == DeclKind::Namespace)
            };
            let calls = code.decls.iter().filter(is_global).filter(|_| !symbols.embedded.contains_key(&file));
            let globals: Vec<u64> = calls.map(|call| key(code.text(call.name + 2), false)).collect();
            symbols.macro_globals.extend(globals);
            for decl in code.decls.iter().filter(|decl| decl.kind == DeclKind::UsingNamespace) {
                symbols.directives.entry(code.text(decl.name).into()).or_default().push((file, decl.index));
            }
        }
        symbols
    }

    fn keyed(&self, key: u64) -> &[Entry] {
        let bucket = (key >> (64 - BUCKET_BITS)) as usize;
        let entries = &self.entries[self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize];
        let rest = &entries[entries.partition_point(|entry| entry.key < key)..];
        &rest[..rest.partition_point(|entry| entry.key == key)]
    }
}

pub(super) fn declares_name(code: &Code, decl: &Decl) -> bool {
    use DeclKind::*;
    let is_constructor = decl.kind == Function && decl.type_name().is_empty();
    let is_friend_type = decl.is(Traits::FRIEND) && decl.kind != Function;
    code.kind(decl.name).is_name()
        && !matches!(decl.kind, Namespace | UsingNamespace | MacroCall | Other)
        && !is_constructor
        && !is_friend_type
}

/// The declaration in whose scope the name is found: enumerators and the members of an anonymous union leak out.
pub(super) fn holder<'c>(code: &'c Code, decl: &Decl) -> Option<&'c Decl> {
    std::iter::successors(code.parent(decl), |decl| code.parent(decl)).find(|parent| match parent.kind {
        DeclKind::Enum => parent.is(Traits::SCOPED),
        DeclKind::Class => parent.name != 0 || code.kind(code.skip(parent.body)) != Kind::Semi,
        _ => true,
    })
}

/// `a::b`, `a`, and the global namespace.
pub(super) fn outward(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| &path[..path.rfind("::").unwrap_or(0)]))
}

bitflags::bitflags! {
    /// What some declarations declare.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kinds: u8 {
        const TYPE = 1;
        /// A variable or an enumerator that is no template.
        const DATA = 1 << 1;
        const FUNCTION = 1 << 2;
        /// Comes with `TYPE` or `FUNCTION`, or for a variable template alone.
        const TEMPLATE = 1 << 3;
        /// A value that needs no object.
        const STATIC = 1 << 4;
    }
}

impl Kinds {
    pub fn of<'f>(entities: impl IntoIterator<Item = Entity<'f>>) -> Self {
        let of_one = |entity: Entity| {
            let template = if entity.is_template() { Self::TEMPLATE } else { Self::empty() };
            let shared = if entity.decl.is(Traits::STATIC) { Self::STATIC } else { Self::empty() };
            match entity.kind() {
                _ if entity.decl.is_type() => Self::TYPE | template,
                DeclKind::Using if entity.code().kind(entity.decl.first + 1) == Kind::Typename => Self::TYPE,
                DeclKind::Function => Self::FUNCTION | template | shared,
                DeclKind::Variable if entity.is_template() => template | shared,
                DeclKind::Enumerator | DeclKind::ValueParameter => Self::DATA | Self::STATIC,
                DeclKind::Variable | DeclKind::Parameter => Self::DATA | shared,
                _ => Self::empty(),
            }
        };
        entities.into_iter().map(of_one).collect()
    }
}

impl<'f> Facts<'f> {
    fn symbols(&self) -> &Symbols {
        self.symbols.get_or_init(|| Symbols::new(self))
    }

    pub fn entity(&'f self, file: FileId, decl: u32) -> Entity<'f> {
        let source = self.source(file);
        Entity { source, decl: source.code.decls[decl as usize] }
    }

    fn entities(&'f self, entries: &'f [Entry], name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        entries.iter().map(|entry| self.entity(entry.file, entry.decl)).filter(move |entity| entity.name() == name)
    }

    /// The declarations of a name in any namespace, with friends and members that are defined out of line.
    pub fn globals_named(&'f self, name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        self.entities(self.symbols().keyed(key(name, false)), name)
    }

    /// The declarations of a name in any class.
    pub fn members_named(&'f self, name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        self.entities(self.symbols().keyed(key(name, true)), name)
    }

    /// The members of that name that lie in one declaration of a file, at any depth.
    pub(super) fn members_within(&'f self, outer: &Entity<'f>, name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        let all = self.symbols().keyed(key(name, true));
        let (start, end) = ((outer.source.file, outer.decl.index), outer.decl.end);
        let file = outer.source.file;
        self.entities(&all[all.partition_point(|entry| (entry.file, entry.decl) <= start)..], name)
            .take_while(move |entity| entity.source.file == file && entity.decl.first < end)
    }

    /// What the members of that name are, in all classes together.
    pub fn member_kinds(&'f self, name: &[u8]) -> Kinds {
        let key = key(name, true);
        self.member_kinds.get(key, || {
            let by_macro = self.symbols().macro_constants.contains(&key).then_some(Kinds::DATA | Kinds::STATIC);
            Kinds::of(self.members_named(name)) | by_macro.unwrap_or_default()
        })
    }

    /// Whether some namespace declares this name, or may do so through a macro.
    pub fn may_be_global(&'f self, name: &[u8]) -> bool {
        self.globals_named(name).next().is_some() || self.symbols().macro_globals.contains(&key(name, false))
    }

    pub fn is_namespace(&self, path: &[u8]) -> bool {
        self.symbols().namespaces.contains(path)
    }

    pub(super) fn directives_naming(&'f self, last_part: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        self.symbols().directives.get(last_part).into_iter().flatten().map(|&(file, decl)| self.entity(file, decl))
    }

    /// Where a file is included inside a class or a function.
    pub fn embedding(&self, file: FileId) -> Option<Loc<'_>> {
        self.symbols().embedded.get(&file).map(|&(outer, at)| self.source(outer).at(at))
    }
}
