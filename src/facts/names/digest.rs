//! What the index of names needs of one file. It names no token, so a skim of the file is enough.

use std::hash::BuildHasher;

use bstr::ByteSlice;
use rustc_hash::FxBuildHasher;

use super::Kinds;
use crate::scan::{Code, Decl, DeclKind, DirectiveKind, Kind, Outline, Traits};

/// What an entry says of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    Global,
    Member,
    /// It gets a value among the arguments of a macro in a class, as in `CONSTANT(int, size = 4)`.
    MacroConstant,
    /// It is the first argument of a macro at namespace scope, which may declare it.
    MacroGlobal,
    /// It is the last part of what a using-directive names.
    Directive,
    /// It is the path of a namespace.
    Namespace,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub(super) struct Marks: u8 {
        /// Nothing in its file is around it, so it is a member if the file is included inside a class.
        const OUTERMOST = 1;
        /// It defines what is declared elsewhere, under a qualified name.
        const OUT_OF_LINE = 1 << 1;
        /// A class without its body.
        const FORWARD = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub hash: u64,
    pub decl: u32,
    pub namespace: u16,
    pub mention: Mention,
    pub kinds: Kinds,
    pub marks: Marks,
}

#[derive(Debug)]
pub struct Digest {
    pub(super) entries: Vec<Entry>,
    pub(super) namespaces: Vec<Box<[u8]>>,
    /// The includes inside a class or a function.
    pub(super) inner_includes: Vec<usize>,
    pub(super) has_namespace: bool,
}

pub(super) fn hash(name: &[u8]) -> u64 {
    FxBuildHasher.hash_one(name)
}

impl Digest {
    pub fn new(code: &Code, outline: &Outline) -> Self {
        let inner = |(index, line): (usize, &crate::scan::Directive)| {
            let next = (line.kind == DirectiveKind::Include).then(|| code.token_from(line.span.end))?;
            let holds = |decl: &&Decl| decl.body != 0 && code.skip(decl.body) > next && next > decl.body;
            let around = std::iter::successors(code.decl_at(next), |decl| code.parent(decl)).find(holds)?;
            (around.kind != DeclKind::Namespace).then_some(index)
        };
        Self {
            entries: entries(code),
            namespaces: code.namespaces.clone(),
            inner_includes: outline.live().filter_map(inner).collect(),
            has_namespace: code.decls.iter().any(|decl| decl.kind == DeclKind::Namespace),
        }
    }
}

fn entries(code: &Code) -> Vec<Entry> {
    let entry = |name: &[u8], mention: Mention, decl: u32| Entry {
        hash: hash(name),
        decl,
        namespace: 0,
        mention,
        kinds: Kinds::empty(),
        marks: Marks::empty(),
    };
    let mut entries = Vec::with_capacity(code.decls.len());
    entries
        .extend(code.namespaces.iter().flat_map(|path| outward(path)).map(|path| entry(path, Mention::Namespace, 0)));
    for decl in &code.decls {
        let holder = holder(code, decl);
        let is_global = decl.is(Traits::FRIEND) || holder.is_none_or(|holder| holder.kind == DeclKind::Namespace);
        let (name, mention) = match decl.kind {
            DeclKind::UsingNamespace => (decl.name, Mention::Directive),
            DeclKind::MacroCall => {
                let arguments = code.items(code.inside(decl.name + 1)).skip(1).map(|argument| argument.start);
                let constants = arguments.filter(|&at| code.kind(at + 1) == Kind::Assign);
                entries.extend(constants.map(|at| entry(code.text(at), Mention::MacroConstant, decl.index)));
                if !is_global {
                    continue;
                }
                (decl.name + 2, Mention::MacroGlobal)
            }
            _ if declares_name(code, decl) => (decl.name, if is_global { Mention::Global } else { Mention::Member }),
            _ => continue,
        };
        let mut marks = Marks::empty();
        marks.set(Marks::OUTERMOST, holder.is_none() && !decl.is(Traits::FRIEND));
        marks.set(Marks::OUT_OF_LINE, decl.kind != DeclKind::Using && decl.is_qualified(code));
        marks.set(Marks::FORWARD, decl.kind == DeclKind::Class && decl.body == 0);
        let kinds = Kinds::of_one(code, decl);
        entries.push(Entry { namespace: decl.namespace, kinds, marks, ..entry(code.text(name), mention, decl.index) });
    }
    entries.shrink_to_fit();
    entries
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
