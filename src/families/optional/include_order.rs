//! What ties a header to its place among the includes of a file.

use rustc_hash::FxHashSet;

use super::Features;
use crate::libraries::standard;
use crate::parse::{DeclKind, DirectiveKind, Kind, words};
use crate::project::{FileId, FileSet, Place, holder};
use crate::text::Span;

impl<'f> Features<'_, 'f> {
    /// A name that would change its meaning if a header were included at `place`, before the `crossed` part of that file.
    pub fn order_depends_on(&self, place: Place, crossed: Span, header: FileId) -> Option<&'f [u8]> {
        let earlier: FileSet = self.sema.included_at(place).files().collect();
        let moved: Vec<FileId> = self.facts.included(header).iter().filter(|&file| !earlier.contains(file)).collect();
        let starts = self
            .facts
            .graph()
            .from(place.file)
            .iter()
            .filter(|edge| crossed.contains(self.facts.include_place(edge).offset));
        let passed = self.facts.graph().closure(starts.map(|edge| edge.to), |_| true);
        let passed = passed.iter().filter(|file| !earlier.contains(*file) && !moved.contains(file));
        let whole = |file: FileId| (file, Span::new(0, self.facts.file(file).bytes.len()));
        let parts: Vec<(FileId, Span)> = passed.map(whole).chain([(place.file, crossed)]).collect();
        let given: FxHashSet<&[u8]> = parts.iter().flat_map(|&(file, part)| self.names_given(file, part)).collect();
        let own: FxHashSet<&[u8]> =
            moved.iter().map(|&file| whole(file)).flat_map(|(file, all)| self.names_given(file, all)).collect();
        // What a header from outside declares is not known, except for those of the standard.
        let is_from_outside = |name: &[u8], file: FileId| {
            let end = Place { file, offset: self.facts.file(file).bytes.len() };
            (standard::is_last_part(name) || name == b"std")
                && [end, place]
                    .iter()
                    .all(|&at| !self.sema.included_at(at).has_any_header(standard::is_standard_header).is_yes())
        };
        moved.iter().find_map(|&file| {
            let (bytes, code) = (&self.facts.file(file).bytes, &self.facts.source(file).code);
            let tests = self.facts.file(file).outline.live().filter(|(_, line)| line.kind.is_conditional());
            let tested = tests.flat_map(|(_, line)| words(bytes, line.span)).map(|word| word.span.of(bytes));
            let used = code.all().filter(|&at| code.kind(at).is_name()).map(|at| code.text(at));
            let mut lacking =
                used.filter(|name| !own.contains(name) && (given.contains(name) || is_from_outside(name, file)));
            lacking.next().or_else(|| tested.into_iter().find(|name| given.contains(name)))
        })
    }

    /// The macros, and the names in namespaces, that a part of a file gives to what follows it.
    fn names_given(&self, id: FileId, part: Span) -> impl Iterator<Item = &'f [u8]> {
        let (file, code) = (self.facts.file(id), &*self.facts.source(id).code);
        let lines = file.outline.live().filter(move |(_, line)| {
            matches!(line.kind, DirectiveKind::Define | DirectiveKind::Undef) && part.covers(line.span)
        });
        let declared = code.decls.iter().filter(move |decl| {
            code.kind(decl.name) == Kind::Ident
                && !matches!(decl.kind, DeclKind::Namespace | DeclKind::MacroCall)
                && part.covers(code.span(decl.name))
                && holder(code, decl).is_none_or(|outer| outer.kind == DeclKind::Namespace)
        });
        lines.map(|(_, line)| file.subject(line)).chain(declared.map(|decl| code.text(decl.name)))
    }
}
