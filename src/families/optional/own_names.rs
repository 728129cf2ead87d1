//! Names that look like the library's, but that a macro or the build makes the project's own.

use super::Features;
use super::optionals::OptionalFeature;
use crate::parse::{DeclKind, Kind, is_macro_case};
use crate::project::{Loc, build};
use crate::sema::is_macro_list;

impl<'f> Features<'_, 'f> {
    /// Whether a build without the feature has the name, although no declaration or `#define` spells it.
    pub(super) fn is_made_by_project(&self, optional: &OptionalFeature, name: &[u8]) -> bool {
        self.present(optional).made.get(name.into(), || {
            let is_whole_argument = |loc: &Loc| {
                matches!(loc.before(), Kind::LParen | Kind::Comma) && matches!(loc.after(), Kind::RParen | Kind::Comma)
            };
            let written = self.facts.is_given_to_macro(name).then(|| self.facts.occurrences(name));
            let arguments: Vec<Loc> = written.into_iter().flatten().filter(is_whole_argument).collect();
            let given = arguments.iter().filter_map(|loc| loc.macros_around().last());
            let listing = self.facts.macros_spelling(name).into_iter().flat_map(|list| self.facts.calls_of(list));
            let calls = given
                .chain(listing)
                .filter(|call| self.is_exposed(optional, call.place()) && !self.sema.is_in_body(*call));
            let mut words = calls
                .filter_map(|call| self.facts.expansion(call))
                .flat_map(|text| text.code.all().map(|at| text.at(at)));
            let is_listed = |loc: Loc| {
                is_macro_list(self.facts.file(loc.source.file)) && self.facts.embedding(loc.source.file).is_none()
            };
            build::defines(self.facts.project, name)
                || arguments.iter().any(|&loc| is_listed(loc) && !self.sema.is_in_body(loc))
                || words
                    .any(|word| word.text() == name && (self.sema.is_declaration_of(word) || self.is_enumerator(word)))
        })
    }

    /// A name in an expansion that stands among the enumerators of an enumeration.
    fn is_enumerator(&self, word: Loc<'f>) -> bool {
        let owner = self.sema.outer(word.source).and_then(Loc::named_declaration);
        owner.is_some_and(|owner| owner.kind() == DeclKind::Enumerator)
            && matches!(word.before(), Kind::End | Kind::Comma)
            && word.code().enclosing(word.at, 1).is_none()
    }
}

/// A name in `TEST(suite, name) { }`: a macro from outside that stands for the head of a function makes a name of it.
pub(super) fn is_in_macro_head(loc: Loc) -> bool {
    loc.declaration().is_some_and(|function| {
        let decl = &function.decl;
        function.kind() == DeclKind::Function
            && decl.type_name().is_empty()
            && is_macro_case(function.name())
            && !decl.is_qualified(loc.code())
            && function.outer_class().is_none_or(|class| class.name() != function.name())
            && loc.code().items(loc.code().inside(decl.parameters)).any(|item| item == (loc.at..loc.at + 1))
    })
}
