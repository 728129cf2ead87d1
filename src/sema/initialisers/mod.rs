//! What a list in parentheses or braces constructs.

mod target;

use std::sync::Arc;

use super::Sema;
use super::overloads::is_same_class;
use super::types::{Layer, Type};
use crate::libraries::Holder;
use crate::parse::{Decl, DeclKind, Kind, Statement, StatementKind, Tok, Toks, Traits};
use crate::project::{Definition, Entity, FileId, FileSet, Loc, Memo, Place, Source};

/// Through how many arrays and containers the class of a list that a macro writes is sought.
const MAX_NESTED_CONTAINERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Certain,
    /// What the list constructs is not known.
    Possible,
    /// The object has no list of its own in the file: its braces are left out, or a macro writes them.
    Unwritten,
}

/// A list that constructs an object of some class, or for all that is known, may.
pub struct Construction<'f> {
    pub open: Loc<'f>,
    certainty: Certainty,
    /// How many of the first items are not for the object, such as the iterator of `emplace`.
    pub skipped: usize,
}

impl Construction<'_> {
    pub fn is_certain(&self) -> bool {
        self.certainty == Certainty::Certain
    }

    pub fn is_unwritten(&self) -> bool {
        self.certainty == Certainty::Unwritten
    }

    pub fn arguments(&self) -> Vec<Toks> {
        let code = self.open.code();
        code.items(code.inside(self.open.at)).skip(self.skipped).collect()
    }
}

#[derive(Clone, Copy)]
struct List {
    open: Tok,
    /// The file and the position of the class's declaration; `None` if it may be any class.
    class: Option<(FileId, u32)>,
    certainty: Certainty,
    skipped: usize,
}

/// The lists of each file, read once for all classes.
#[derive(Default)]
struct Lists(Memo<FileId, Arc<[List]>>);

impl<'f> Sema<'f> {
    /// The lists that initialise a class in a build that reads some places.
    pub fn constructions(&self, is_read: &dyn Fn(Place) -> bool, class: &Entity<'f>) -> Vec<Construction<'f>> {
        let mut found = Vec::new();
        let files = self.facts.graph().includers([class.source.file], |_| true);
        let naming: FileSet = self.facts.occurrences(class.name()).map(|loc| loc.source.file).collect();
        for file in self.facts.graph().closure(files.iter(), |_| true).iter() {
            // A header need not include what it uses, but any class cannot be meant there.
            let is_meant = |list: &&List| match list.class {
                Some((home, index)) => self.takes_constructors(&self.facts.entity(home, index), class),
                None => files.contains(file),
            };
            if !files.contains(file) && !naming.contains(file) {
                continue;
            }
            found.extend(self.lists_of(file).iter().filter(is_meant).map(|list| Construction {
                open: self.facts.source(file).at(list.open),
                certainty: list.certainty,
                skipped: list.skipped,
            }));
        }
        let macros = self.facts.macros_spelling(class.name()).into_iter();
        let macros = macros.filter(|&found| is_read(self.facts.place_of(found)));
        for call in macros.flat_map(|found| self.facts.calls_of(found)) {
            let count = |source: &'f Source, tokens: Toks| {
                let lists = tokens.flat_map(|at| self.lists_at(source.at(at)));
                lists
                    .filter_map(|list| list.class)
                    .filter(|&(home, at)| is_same_class(&self.facts.entity(home, at), class))
                    .count()
            };
            if self
                .facts
                .expansion(call)
                .is_some_and(|made| count(made, made.code.all()) > count(call.source, call.macro_call()))
            {
                found.push(Construction { open: call, certainty: Certainty::Unwritten, skipped: 0 });
            }
        }
        found.retain(|made| is_read(made.open.place()));
        found
    }

    /// Whether `made` is the class, or has its constructors through `using Class::Class;`.
    fn takes_constructors(&self, made: &Entity<'f>, class: &Entity<'f>) -> bool {
        let inherits = |member: &Decl| member.kind == DeclKind::Using && made.code().text(member.name) == class.name();
        made.name() == class.name() && is_same_class(made, class)
            || made.decl.has_initializer() && made.code().members(Some(&made.decl)).any(inherits)
    }

    fn lists_of(&self, file: FileId) -> Arc<[List]> {
        let source = self.facts.source(file);
        let read = || source.code.all().flat_map(|at| self.lists_at(source.at(at))).collect();
        self.facts.tables::<Lists>().0.get(file, read)
    }

    /// The list that opens at a token, with the objects in it that lack their braces.
    fn lists_at(&self, open: Loc<'f>) -> Vec<List> {
        let list = |class: &Entity<'f>, certainty, skipped| {
            let class = Some((class.source.file, class.decl.index))
                .filter(|_| class.source.is_file() && !class.decl.is_local());
            class.map(|class| List { open: open.at, class: Some(class), certainty, skipped })
        };
        if self.expands_to_braces(open) {
            let elements =
                std::iter::successors(Some(self.target_of(open, 0).made), |made| Some(made.clone().element()));
            let class = elements.take(MAX_NESTED_CONTAINERS).find_map(|made| self.class_defining(&made));
            return class.and_then(|class| list(&class, Certainty::Unwritten, 0)).into_iter().collect();
        }
        if !matches!(open.kind(), Kind::LParen | Kind::LBrace)
            || open.code().inside(open.at).is_empty()
            || !self.is_list(open)
        {
            return Vec::new();
        }
        let target = self.target_of(open, 0);
        let elided =
            self.class_without_braces(open, &target.made).and_then(|class| list(&class, Certainty::Unwritten, 0));
        let is_unknown = !target.made.is_plain() && target.made.holder().is_none() && target.made.classes.is_empty();
        let own = match self.class_defining(&target.made) {
            Some(class) if target.is_certain => list(&class, Certainty::Certain, target.skipped),
            Some(class) => list(&class, Certainty::Possible, target.skipped),
            None if is_unknown && !target.made.is_pointer() => {
                Some(List { open: open.at, class: None, certainty: Certainty::Possible, skipped: 0 })
            }
            None => None,
        };
        own.into_iter().chain(elided).collect()
    }

    fn expands_to_braces(&self, call: Loc<'f>) -> bool {
        let starts_list = |found: &Definition| {
            self.facts.macro_body(found.file, found.directive).is_some_and(|body| {
                body.code.kind(1) == Kind::LBrace && body.code.find(body.code.inside(1), Kind::Comma).is_some()
            })
        };
        call.is_macro()
            && matches!(call.before(), Kind::Assign | Kind::LBrace | Kind::LParen | Kind::Comma | Kind::Return)
            && self.facts.definitions(call.text()).iter().any(starts_list)
    }

    /// An aggregate whose elements stand directly in the list of an array or of another aggregate.
    fn class_without_braces(&self, open: Loc<'f>, made: &Type<'f>) -> Option<Entity<'f>> {
        let code = open.code();
        let aggregate = |made: &Type<'f>| self.class_defining(made).filter(|class| self.constructors(class).is_empty());
        let has_items = made.layers.last() == Some(&Layer::Array)
            || made.holder() == Some(Holder::Array)
            || aggregate(made).is_some();
        if open.kind() != Kind::LBrace
            || !has_items
            || made.is_plain()
            || code.items(code.inside(open.at)).nth(1).is_none()
        {
            return None;
        }
        code.items(code.inside(open.at)).enumerate().find_map(|(position, item)| {
            if matches!(code.kind(item.start), Kind::LBrace | Kind::Dot | Kind::LBracket) {
                return None;
            }
            let given = self.guessing().expression(open.source, item);
            let is_scalar = given.is_plain() && !given.is_guess || given.layers.last() == Some(&Layer::Pointer);
            let mut wanted = is_scalar.then(|| self.item_of(open, made.clone(), position))?;
            wanted.layers.retain(|layer| *layer != Layer::Array);
            aggregate(&wanted)
        })
    }

    /// Arguments or elements, not parameters, members or statements.
    fn is_list(&self, open: Loc<'f>) -> bool {
        let is_part = |decl: &Decl| decl.body == open.at || decl.parameters == open.at;
        let is_block = || {
            let is_own = |(_, statement): (usize, &Statement)| {
                statement.tokens.start == open.at
                    && matches!(statement.kind, StatementKind::Block | StatementKind::Closure)
            };
            self.body_at(open).around(open.at).next().is_some_and(is_own)
        };
        !open.declaration().is_some_and(|entity| is_part(&entity.decl)) && (open.kind() == Kind::LParen || !is_block())
    }

    /// The variable whose initialiser starts at this token.
    pub fn initialised_at(&self, start: Loc<'f>) -> Option<Entity<'f>> {
        let own = start
            .declaration()
            .filter(|entity| entity.decl.initializer == start.at && entity.kind() == DeclKind::Variable);
        own.or_else(|| {
            self.body_at(start)
                .locals
                .iter()
                .find(|local| local.decl.initializer == start.at)
                .map(|local| start.with(local.decl))
        })
    }

    /// The functions or constructors that a list may be the arguments of.
    pub fn callees(&self, open: Loc<'f>) -> Vec<Entity<'f>> {
        let constructors = self.class_made_by(open).into_iter().flat_map(|class| self.constructors(&class));
        let name = open.code().part_before(open.at).filter(|_| open.kind() == Kind::LParen);
        let named = name.into_iter().flat_map(|name| self.referents(open.to(name)));
        constructors.chain(named.filter(|entity| entity.kind() == DeclKind::Function)).collect()
    }

    pub fn class_made_by(&self, open: Loc<'f>) -> Option<Entity<'f>> {
        self.class_defining(
            &Some(self.target_of(open, 0)).filter(|target| target.is_certain && target.skipped == 0)?.made,
        )
    }

    pub fn constructors(&self, class: &Entity<'f>) -> Vec<Entity<'f>> {
        let members = class.code().members(Some(&class.decl)).map(|&member| class.with(member));
        members.filter(|member| member.kind() == DeclKind::Function && member.name() == class.name()).collect()
    }

    /// The data members that an initialiser list fills, in order.
    pub fn fields(&self, class: &Entity<'f>) -> Vec<Entity<'f>> {
        let code = class.code();
        let is_field = |member: &&Decl| match member.kind {
            DeclKind::Variable => !member.is(Traits::STATIC),
            kind => kind == DeclKind::Class && !member.is_named() && code.kind(code.skip(member.body)) == Kind::Semi,
        };
        code.members(Some(&class.decl)).filter(is_field).map(|&member| class.with(member)).collect()
    }

    /// The structured bindings that take a class apart.
    pub fn bindings_of(&self, class: &Entity<'f>) -> Vec<Loc<'f>> {
        let files = self.facts.graph().includers([class.source.file], |_| true);
        let autos = self.facts.occurrences(b"auto").filter(|auto| files.contains(auto.source.file));
        let opens = autos
            .map(|auto| auto.to(auto.at + 1 + u32::from(auto.after().is_indirection())))
            .filter(|open| open.kind() == Kind::LBracket);
        let takes_apart = |open: &Loc<'f>| {
            let start = open.to(open.code().skip(open.at));
            self.initialised_at(start).is_some_and(|binding| {
                let whole = self.guessing().expression(open.source, binding.decl.initial_value(open.code()));
                let whole = if start.kind() == Kind::Colon { whole.element() } else { whole };
                whole.classes.iter().any(|whole| is_same_class(whole, class))
            })
        };
        opens.filter(takes_apart).collect()
    }
}
