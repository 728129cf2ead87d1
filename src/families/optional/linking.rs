//! Sources that a build without the feature cannot leave out, because it would not link.

use rustc_hash::FxHashSet;

use super::Features;
use crate::parse::{Code, DeclKind, Kind, Toks};
use crate::project::{Entity, File, FileId, Role};

/// One or two calls may have lost their guard. So many have not.
const MIN_FUNCTIONS: usize = 3;

pub(super) type Called = FxHashSet<Box<[u8]>>;

impl<'f> Features<'_, 'f> {
    /// Whether the sources that test a feature's switches call several functions of this one, under no `#if`.
    pub(super) fn is_needed_to_link(&self, feature: usize, switches: &[Vec<u8>], id: FileId) -> bool {
        let (facts, source) = (self.facts, self.facts.source(id));
        let called = self.lasting().called.get(feature, || self.called_in_every_build(switches).into());
        let is_only_here = |name: &[u8]| {
            let mut namesakes = facts.global_symbols(name).chain(facts.member_symbols(name));
            namesakes.all(|it| it.file == id || facts.file(it.file).role == Role::Header)
        };
        let functions = source.code.decls.iter().filter(|decl| decl.kind == DeclKind::Function && decl.has_body());
        let names = functions.map(|&decl| Entity { source, decl }.name());
        let needed: FxHashSet<&[u8]> = names.filter(|name| called.contains(*name) && is_only_here(name)).collect();
        needed.len() >= MIN_FUNCTIONS
    }

    fn called_in_every_build(&self, switches: &[Vec<u8>]) -> Called {
        let mut called = Called::default();
        for (id, file) in self.facts.project.files() {
            if matches!(file.role, Role::Source(_)) && !file.foreign && self.facts.names_any(id, switches) {
                let code = self.facts.project.code(id);
                let bodies = code.decls.iter().filter(|decl| decl.kind == DeclKind::Function && decl.has_body());
                called.extend(bodies.flat_map(|it| plain_calls(file, code, code.inside(it.body))).map(Box::from));
            }
        }
        called
    }
}

/// The functions that some tokens call by their names alone, under no `#if`.
pub(super) fn plain_calls<'a>(file: &'a File, code: &'a Code, tokens: Toks) -> impl Iterator<Item = &'a [u8]> {
    let is_call =
        |at| code.kind(at) == Kind::Ident && code.kind(at + 1) == Kind::LParen && !code.kind(at - 1).selects();
    let calls = tokens.filter(move |&at| is_call(at) && file.outline.branch_at(code.span(at).start).is_none());
    calls.map(|at| code.text(at))
}
