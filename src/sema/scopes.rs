//! The scopes around a token, through macro calls, includes inside classes, and members defined out of line.

use std::rc::Rc;

use super::Sema;
use crate::libraries::{OUTSIDE, usage};
use crate::parse::{Body, DeclKind, Kind, Tok, Traits};
use crate::project::{Entity, Loc, Origin, Source, Symbol, joined_path};

/// Files that include each other inside classes must not nest for ever.
const MAX_SOURCES: usize = 8;

/// Each with its name.
pub type Parameters<'f> = Rc<[(&'f [u8], Entity<'f>)]>;

#[derive(Clone)]
pub enum Frame<'f> {
    /// The locals of a declaration, or of a text that consists of statements.
    Locals { source: &'f Source, decl: Option<Entity<'f>> },
    /// The template parameters of a declaration.
    Parameters(Parameters<'f>),
    /// A class, with the part of a qualifier that names it if it is entered from outside.
    /// After `template <>` it `is_instance`: its arguments are known, and so are its bases.
    Class { class: Entity<'f>, qualifier: Option<Loc<'f>>, is_instance: bool },
}

pub struct Scopes<'f> {
    /// Innermost first.
    pub frames: Vec<Frame<'f>>,
    pub namespace: Vec<u8>,
    /// Whether a template's parameter is in scope.
    pub is_templated: bool,
}

impl<'f> Sema<'f> {
    /// Where a text stands in the one around it.
    pub fn outer(&self, source: &Source) -> Option<Loc<'f>> {
        match source.origin {
            Origin::File => self.facts.embedding(source.file),
            Origin::MacroBody(_) => None,
            Origin::Attribute(at) => Some(self.facts.source(source.file).at(at)),
            Origin::Expansion { call, .. } => Some(self.facts.loc(call)),
        }
    }

    /// A token, and the places in the texts around it where it stands.
    pub fn outward(&self, loc: Loc<'f>) -> impl Iterator<Item = Loc<'f>> {
        std::iter::successors(Some(loc), |loc| self.outer(loc.source)).take(MAX_SOURCES)
    }

    /// Whether a text is a run of declarations, so that its skeleton is right, and not of statements or an expression.
    pub fn holds_declarations(&self, source: &Source) -> bool {
        let around = || self.outer(source).and_then(|outer| Some((outer.at, outer.declaration()?)));
        match source.origin {
            Origin::Attribute(_) => false,
            Origin::MacroBody(_) => source.code.decls.iter().any(|decl| decl.is_template(&source.code)),
            Origin::File => {
                around().is_none_or(|(at, outer)| outer.kind() != DeclKind::Function || at == outer.decl.first)
            }
            Origin::Expansion { .. } => around().is_none_or(|(at, outer)| {
                matches!(outer.kind(), DeclKind::MacroCall | DeclKind::Enumerator) && at == outer.decl.name
            }),
        }
    }

    /// The innermost declaration that holds a token, unless its text consists of statements.
    pub fn declaration(&self, loc: Loc<'f>) -> Option<Entity<'f>> {
        loc.declaration().filter(|_| self.holds_declarations(loc.source))
    }

    pub fn body(&self, source: &'f Source, decl: Option<&Entity<'f>>) -> Rc<Body> {
        let key = (source.id, decl.map(|entity| entity.decl.index));
        self.caches.bodies.get(key, || {
            Rc::new(decl.map_or_else(|| Body::read_all(&source.code), |entity| Body::read(&source.code, &entity.decl)))
        })
    }

    /// The statements and locals around a token in its own text.
    pub fn body_at(&self, loc: Loc<'f>) -> Rc<Body> {
        self.body(loc.source, self.declaration(loc).as_ref())
    }

    pub fn scopes(&self, loc: Loc<'f>) -> Rc<Scopes<'f>> {
        let decl = self.declaration(loc);
        // The members of a class come into scope after the declared name, and again at the brace.
        let stage = |entity: &Entity| [entity.decl.name, entity.decl.body].map(|mark| mark != 0 && loc.at > mark);
        let key = (loc.source.id, decl.map(|entity| (entity.decl.index, stage(&entity))));
        self.caches.scopes.get(key, || {
            let mut scopes = Scopes { frames: Vec::new(), namespace: Vec::new(), is_templated: false };
            let mut is_around_expansion = false;
            for loc in self.outward(loc) {
                self.add_scopes(loc, is_around_expansion, &mut scopes);
                is_around_expansion = matches!(loc.source.origin, Origin::Expansion { .. });
            }
            Rc::new(scopes)
        })
    }

    fn add_scopes(&self, loc: Loc<'f>, is_around_expansion: bool, scopes: &mut Scopes<'f>) {
        let Some(innermost) = self.declaration(loc) else {
            if !self.holds_declarations(loc.source) {
                scopes.frames.push(Frame::Locals { source: loc.source, decl: None });
            }
            return;
        };
        let code = loc.code();
        let mut namespace = innermost.namespace().to_vec();
        for entity in std::iter::successors(Some(innermost), Entity::parent) {
            match entity.kind() {
                DeclKind::Function | DeclKind::Variable | DeclKind::Concept | DeclKind::Other
                    if loc.at > entity.decl.name || !entity.decl.is_named() =>
                {
                    scopes.frames.push(Frame::Locals { source: loc.source, decl: Some(entity) });
                }
                DeclKind::Class if entity.decl.has_body() && loc.at > entity.decl.body => {
                    scopes.frames.push(Frame::Class { class: entity, qualifier: None, is_instance: false });
                }
                _ => {}
            }
            if entity.decl.has_body()
                && loc.at > entity.decl.body
                && let Some(class) = self.fixture_of(&entity)
            {
                scopes.frames.push(Frame::Class { class, qualifier: None, is_instance: false });
            }
            let parameters = self.template_parameters(&entity);
            if let Some(parameters) = parameters.filter(|parameters| !parameters.is_empty()) {
                scopes.is_templated = true;
                scopes.frames.push(Frame::Parameters(parameters));
            }
            let defines = !matches!(entity.kind(), DeclKind::Using | DeclKind::UsingNamespace | DeclKind::Namespace);
            if defines && entity.decl.is_qualified(code) && loc.at > entity.decl.name && !entity.decl.is(Traits::FRIEND)
            {
                let owners = self.owners(&entity);
                if owners.is_empty()
                    && let Some(part) = code.part_before(entity.decl.name - 1)
                {
                    namespace = self.guessing().name(loc.to(part)).binding.namespace.unwrap_or(namespace);
                }
                let is_instance = entity.decl.heads(code).next().is_some_and(|head| code.inside(head).is_empty());
                for (class, qualifier) in owners {
                    namespace = class.namespace().to_vec();
                    scopes.frames.push(Frame::Class { class, qualifier: Some(qualifier), is_instance });
                }
            }
        }
        // The namespaces of an expansion are whole paths already.
        if !(is_around_expansion && scopes.namespace.starts_with(&namespace)) {
            scopes.namespace = joined_path(&namespace, &scopes.namespace);
        }
    }

    /// The class whose members the body of `TEST_F(Fixture, name) { }` sees.
    fn fixture_of(&self, test: &Entity<'f>) -> Option<Entity<'f>> {
        if test.kind() != DeclKind::Function || !test.decl.type_name().is_empty() {
            return None;
        }
        let position =
            [&OUTSIDE.fixture_first, &OUTSIDE.fixture_second].iter().position(|it| it.matches(test.name()))?;
        let argument = test.code().items(test.code().inside(test.decl.parameters)).nth(position)?;
        self.guessing().type_of(test.source, argument).class().filter(|class| !class.is_template())
    }

    fn template_parameters(&self, entity: &Entity<'f>) -> Option<Parameters<'f>> {
        let code = entity.code();
        let read = || {
            let all = entity.decl.heads(code).flat_map(|head| code.template_parameters(head));
            all.map(|parameter| (code.text(parameter.name), self.as_constrained(entity.with(parameter)))).collect()
        };
        entity.is_template().then(|| self.caches.parameters.get((entity.source.id, entity.decl.first), read))
    }

    /// The skeleton reads `Concept T` among template parameters as a value, because it knows no names.
    pub fn as_constrained(&self, parameter: Entity<'f>) -> Entity<'f> {
        let (code, written) = (parameter.code(), parameter.decl.type_name());
        let is_concept = |(end, last): (Tok, Tok)| {
            let others = self.facts.global_symbols(code.text(last)).filter(|other| other.kinds().is_empty());
            end == written.end
                && (code.text(written.start) == b"std" && usage::is_concept(code.text(last))
                    || self.facts.entities(others, code.text(last)).any(|other| other.kind() == DeclKind::Concept))
        };
        match parameter.kind() == DeclKind::ValueParameter && code.name_from(written.start).is_some_and(is_concept) {
            true => parameter.with(parameter.decl.with_kind(DeclKind::TypeParameter)),
            false => parameter,
        }
    }

    /// The classes that the qualifier of a declared name goes through, innermost first, each with its part.
    pub fn owners(&self, entity: &Entity<'f>) -> Vec<(Entity<'f>, Loc<'f>)> {
        let code = entity.code();
        let before = |&part: &Tok| (code.kind_before(part, 1) == Kind::Scope).then(|| code.part_before(part - 1))?;
        let parts = std::iter::successors(Some(entity.decl.name), before).skip(1).map(|at| entity.source.at(at));
        let owner = |part: Loc<'f>| {
            let mut classes: Vec<Entity> =
                self.guessing().type_named(part).classes.iter().flat_map(|class| self.variants(class)).collect();
            // A specialisation may lie in a header that the primary template does not include.
            if let Some(first) = classes.first().copied().filter(Entity::is_template) {
                let is_special =
                    |other: &Entity| other.kind() == DeclKind::Class && other.decl.specialized(other.code()).is_some();
                let is_beside = |other: &Symbol| other.defines_class() && other.namespace() == first.namespace();
                let mut special: Vec<Entity> = self
                    .facts
                    .entities(self.facts.global_symbols(first.name()).filter(is_beside), first.name())
                    .filter(is_special)
                    .collect();
                self.facts.keep_visible(entity.source.file, &mut special, |_| true, |special| special.source.file);
                classes.extend(special);
            }
            let pattern = argument_pattern(entity, part.at + 1);
            let is_chosen = |class: &&Entity<'f>| {
                class.decl.specialized(class.code()).is_some_and(|less| argument_pattern(class, less) == pattern)
            };
            let is_primary = |class: &&Entity<'f>| class.decl.specialized(class.code()).is_none();
            // A macro hides the arguments, so the member must tell.
            let declares =
                |class: &&Entity<'f>| part.is_macro() && !self.declared_members(class, entity.name()).is_empty();
            let class = classes
                .iter()
                .find(declares)
                .or_else(|| classes.iter().find(is_chosen))
                .or_else(|| classes.iter().find(is_primary))
                .or(classes.first());
            Some((*class?, part))
        };
        parts.take(MAX_SOURCES).map_while(owner).collect()
    }

    /// The classes around a token, innermost first.
    pub fn classes_around(&self, loc: Loc<'f>) -> Vec<Entity<'f>> {
        let class = |frame: &Frame<'f>| if let Frame::Class { class, .. } = frame { Some(*class) } else { None };
        self.scopes(loc).frames.iter().filter_map(class).collect()
    }

    /// Whether a token is in an explicit specialisation of a member of a class template.
    pub fn is_in_instance(&self, loc: Loc<'f>) -> bool {
        self.scopes(loc).frames.iter().any(|frame| matches!(frame, Frame::Class { is_instance: true, .. }))
    }

    /// `member(1)` or `Base(1)` among a constructor's initialisers.
    pub fn is_initialised_member(&self, name: Loc<'f>) -> bool {
        self.declaration(name).is_some_and(|entity| {
            let list = entity.decl.initial_value(name.code());
            entity.kind() == DeclKind::Function
                && list.contains(&name.at)
                && name.code().enclosing(name.at, list.start).is_none()
        })
    }

    pub fn any_class_around(&self, loc: Loc<'f>, test: impl Fn(&Entity<'f>) -> bool) -> bool {
        self.scopes(loc).frames.iter().any(|frame| matches!(frame, Frame::Class { class, .. } if test(class)))
    }

    /// Whether a declaration is, or lies in, a template that has parameters.
    pub fn is_templated(&self, entity: &Entity<'f>) -> bool {
        self.scopes(entity.loc()).is_templated
    }
}

/// The template arguments at `less`, with each parameter of the declaration replaced by its position.
fn argument_pattern(entity: &Entity, less: Tok) -> Vec<Vec<u8>> {
    let code = entity.code();
    let parameters = entity.decl.heads(code).flat_map(|head| code.template_parameters(head));
    let names: Vec<&[u8]> = parameters.map(|parameter| code.text(parameter.name)).collect();
    let tokens = if code.kind(less) == Kind::Less { code.inside(less) } else { 0..0 };
    let spell = |at: Tok| match names.iter().position(|name| *name == code.text(at)) {
        Some(position) => format!("#{position}").into_bytes(),
        None => code.text(at).to_vec(),
    };
    tokens.filter(|&at| code.kind(at) != Kind::Typename).map(spell).collect()
}
