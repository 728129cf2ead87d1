//! Whether a qualified name is a type: from where it stands, and else from what declares that name.

use super::Templates;
use crate::libraries::usage;
use crate::parse::{Decl, DeclKind, Kind, Kinds, Tok, Toks, is_macro_case};
use crate::project::{Answer, Entity, Loc, Symbol};

/// How many tokens before a colon are searched for what it belongs to.
const MAX_LOOKED_BACK: usize = 256;
/// From this many classes on, a member type that they share is a convention of the project and no coincidence.
const MIN_NAMESAKES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    Value,
    /// Valid with either, as `T::f(x)` is.
    Either,
    /// Valid with either, but nobody means the value, or a type is as likely.
    Open,
    /// Only a type can stand here, and C++20 knows it.
    Implied,
    Type,
    /// A type in every standard, where `typename` is present or not allowed.
    Assumed,
}

/// A qualified name with its neighbours.
struct Name<'f> {
    last: Loc<'f>,
    tokens: Toks,
    before: Kind,
    after: Kind,
}

impl<'f> Name<'f> {
    fn ending_in(last: Loc<'f>) -> Self {
        let code = last.code();
        let tokens = last.name_start()..last.template_arguments().map_or(last.at + 1, |arguments| arguments.end + 1);
        Self { last, before: code.kind(tokens.start - 1), after: code.kind(tokens.end), tokens }
    }

    /// Whether its angles may belong to a template around it, as in `Fits<N < Size<T>::value>::type`.
    fn is_mispaired(&self) -> bool {
        let code = self.last.code();
        let is_unpaired = |at: Tok| code.kind(at) == Kind::Less && code.partner(at).is_none();
        let has_angles = self.tokens.clone().any(|at| code.kind(at) == Kind::Less);
        has_angles && is_unpaired(self.tokens.start - 1) && matches!(self.after, Kind::Ident | Kind::Semi)
            || self.tokens.clone().any(|at| is_unpaired(at) && self.last.to(at).macro_before().is_some())
    }

    fn follows_question_mark(&self) -> bool {
        let code = self.last.code();
        let earlier = (1..self.tokens.start).rev().map(|at| code.kind(at)).take_while(|&kind| kind != Kind::Semi);
        earlier.take(MAX_LOOKED_BACK).any(|kind| matches!(kind, Kind::Question | Kind::For | Kind::Case))
    }

    /// Whether it is the type of a parameter of a requires-expression.
    fn is_required_parameter(&self) -> bool {
        let (code, limit) = (self.last.code(), self.last.declaration().map_or(0, |entity| entity.decl.first));
        matches!(self.before, Kind::LParen | Kind::Comma | Kind::Const)
            && code.enclosing(self.tokens.start, limit).is_some_and(|open| code.starts_requirements(open - 1))
    }

    /// The bracket or angle in whose list it starts an item.
    fn list(&self) -> Option<Loc<'f>> {
        let open = match self.before {
            Kind::Comma | Kind::Assign => {
                let limit = self.last.declaration().map_or(0, |entity| entity.decl.first);
                self.last.code().enclosing(self.tokens.start, limit)
            }
            Kind::Less | Kind::LParen => Some(self.tokens.start - 1),
            _ => None,
        };
        open.map(|open| self.last.to(open))
    }
}

impl<'f> Templates<'_, 'f> {
    /// Whether the name that ends in this part is a type.
    pub fn is_type(&self, last: Loc<'f>) -> Answer {
        let position = self.position(last);
        // Only a macro can stand directly before a name, and it may be one for the keyword.
        if position != Position::Value && position != Position::Assumed && Name::ending_in(last).before == Kind::Ident {
            return Answer::Unknown;
        }
        if position == Position::Value || position >= Position::Implied {
            return (position != Position::Value).into();
        }
        let evidence = self.evidence(last);
        let kinds = evidence.kinds;
        let name = Name::ending_in(last);
        // Without an object, only a static member fits, unless it is a base's or its class is unknown.
        let rivals = match (name.before, name.after) {
            _ if !evidence.resolved.is_empty() => Kinds::STATIC | Kinds::DATA | Kinds::FUNCTION,
            (Kind::Using, _) => Kinds::STATIC | Kinds::DATA | Kinds::FUNCTION,
            (_, Kind::LParen) => Kinds::STATIC | Kinds::FUNCTION,
            _ => Kinds::STATIC,
        };
        let is_value = kinds.intersects(rivals);
        // Without arguments, a class template is no type.
        if kinds.contains(Kinds::TEMPLATE) && last.template_arguments().is_none() {
            if !evidence.resolved.is_empty() && evidence.resolved.iter().all(Entity::is_template) {
                return Answer::No;
            } else if name.before == Kind::Using && evidence.resolved.is_empty() && kinds.contains(Kinds::TYPE) {
                return Answer::Unknown;
            }
        }
        match (kinds.contains(Kinds::TYPE), is_value) {
            // The code is valid as it stands, and a namesake in some other class does not show that it is meant otherwise.
            (true, false)
                if position == Position::Either
                    && evidence.resolved.is_empty()
                    && !self.is_type_by_convention(&name) =>
            {
                Answer::Unknown
            }
            (true, false) => Answer::Yes,
            (true, true) if self.is_statement_of_product(last) => {
                self.both_ways(last, &evidence, [(Kinds::TYPE, "a type"), (Kinds::STATIC, "a value")])
            }
            (true, true) => Answer::Unknown,
            (false, _) if kinds.is_empty() && position == Position::Open => Answer::Unknown,
            (false, _) => Answer::No,
        }
    }

    /// Whether more than a namesake speaks for a member of an unknown class being a type: the standard library or
    /// several of the project's classes have such a type, or the file uses this very name where only a type can stand.
    fn is_type_by_convention(&self, name: &Name<'f>) -> bool {
        let (last, code) = (name.last, name.last.code());
        let spelled = code.spell(name.tokens.clone());
        let is_sure_use = |other: Loc<'f>| {
            other.text() == last.text()
                && code.spell(Name::ending_in(other).tokens) == spelled
                && self.position(other) >= Position::Implied
        };
        let scope = last.selector().and_then(|selector| code.part_before(selector.at));
        let is_outside = scope.is_some_and(|scope| self.sema.guessing().type_named(last.to(scope)).is_outside());
        usage::kinds(last.text()).contains(Kinds::TYPE)
            || !is_outside && self.facts.member_symbols(last.text()).nth(MIN_NAMESAKES - 1).is_some()
            || code.all().map(|at| last.to(at)).any(is_sure_use)
    }

    /// Whether a compiler takes the name for a type without being told, under C++20 rules if `is_modern`.
    pub fn is_assumed_type(&self, last: Loc<'f>, is_modern: impl FnOnce() -> bool) -> bool {
        // A macro may use its argument twice, and put the keyword before only one of them.
        let twins = last.written_at().into_iter().flat_map(|written| last.source.copies_of(written));
        match twins
            .map(|twin| self.position(twin))
            .find(|&it| it == Position::Assumed)
            .unwrap_or_else(|| self.position(last))
        {
            Position::Implied => is_modern(),
            position => position == Position::Assumed,
        }
    }

    /// False where the neighbours of a name and the index show that it is no type, which spares a lookup.
    pub fn may_be_type(&self, last: Loc<'f>) -> bool {
        use Kind::*;
        if last.selector().is_some_and(|selector| selector.kind() != Scope) {
            return false;
        }
        let name = Name::ending_in(last);
        let is_value = || {
            let kinds = self.usual_kinds(last);
            kinds.contains(Kinds::STATIC) && !kinds.contains(Kinds::TYPE)
        };
        let is_argument = matches!(name.after, Comma | Greater)
            && matches!(name.before, Less | Comma)
            && name.list().is_some_and(|open| open.kind() == Less && !matches!(open.before(), Cast | Template));
        let is_operand = matches!(name.after, Dot | Arrow | Punct | Question | CompoundAssign | Step);
        name.before == Typename || !(is_operand || is_argument && is_value())
    }

    fn is_statement_of_product(&self, last: Loc<'f>) -> bool {
        let name = Name::ending_in(last);
        name.after == Kind::Star && last.code().kind(name.tokens.end + 2) == Kind::Semi
    }

    fn position(&self, last: Loc<'f>) -> Position {
        use Kind::*;
        let name = Name::ending_in(last);
        let code = last.code();
        if !last.kind().is_name() || last.is_macro() {
            return Position::Value;
        }
        if matches!(name.before, Typename | Class | Enum | Access | Namespace) || name.after == Scope {
            return Position::Assumed;
        }
        let first = last.to(name.tokens.start);
        if self.facts.expansion(first).is_some_and(|made| made.code.kind(1) == Typename) {
            return Position::Assumed;
        }
        // The name goes on to the left, in a part that a macro makes.
        let is_cut_off = first.kind() == Scope
            && name.before == Greater
            && code.partner(first.at - 1).is_none_or(|less| code.kind(less - 1) != Template);
        if first.selector().is_some()
            || is_cut_off
            || name.is_mispaired()
            || matches!(name.before, Tilde | Paste | Hash)
            || name.after == Paste
        {
            return Position::Value;
        }
        if let Some(position) = self.position_in_macro(&name).or_else(|| self.position_in_declaration(&name)) {
            return position;
        }
        // It names a template, as an argument for another.
        if last.before() == Template && last.template_arguments().is_none() && name.after != Ident {
            return Position::Value;
        }
        let pointers = (name.tokens.end..).take_while(|&at| code.kind(at).is_indirection() || code.kind(at) == Const);
        let declarator = pointers.last().map_or(name.tokens.end, |last| last + 1);
        let is_abstract = declarator > name.tokens.end
            && match code.kind(declarator) {
                // `(Fits<T>::value && ...)` is a fold.
                Ellipsis => matches!(code.kind(declarator + 1), Ident | Greater),
                next => matches!(next, Comma | RParen | Greater | Semi | Assign),
            };
        let list = name.list();
        match (name.before, name.after) {
            (New | Operator | Arrow, _) => Position::Implied,
            (Less, _) if code.kind_before(name.tokens.start, 2) == Cast => Position::Implied,
            (Const, _) if code.kind_before(name.tokens.start, 3) == Cast => Position::Implied,
            (Assign, _) if code.kind_before(name.tokens.start, 3) == Using => Position::Implied,
            (Using, _) => self.position_in_using(&name),
            (_, Ident | Const | Amp | AmpAmp | Star) if name.is_required_parameter() => Position::Implied,
            // A base clause that an `#if` or a macro kept from the skeleton.
            (Colon, LBrace) if !name.follows_question_mark() => Position::Assumed,
            (LParen | Comma, _) if list.is_some_and(|open| open.kind() == LParen && open.follows_captures()) => {
                Position::Implied
            }
            (Requires | AmpAmp | Punct | Case, LBrace) => Position::Either,
            // A keyword that is written as a word, or a macro from outside, may follow a value.
            (_, Ident) if self.starts_another_arm(last.to(name.tokens.end)) || last.to(name.tokens.end).is_macro() => {
                Position::Either
            }
            (_, Ident) if is_macro_case(code.text(name.tokens.end)) && !starts_statement(name.before) => {
                Position::Either
            }
            (Requires, _) | (AmpAmp | Punct, Ident | Const) => Position::Value,
            (_, Ident | Const | LBrace | Operator) => Position::Type,
            _ if is_abstract || name.before.is_specifier() => Position::Type,
            (Semi | LBrace | RBrace | End | LParen, Star | Amp | AmpAmp) => {
                let starts_loop = code.kind_before(name.tokens.start, 2) == For;
                match (code.kind(declarator), code.kind(declarator + 1)) {
                    (Ident, Assign | LBrace) => Position::Type,
                    (Ident, Colon) if starts_loop => Position::Type,
                    (Ident, Semi | Comma | LParen | LBracket) if name.before != LParen => Position::Open,
                    _ if list.is_some_and(|open| self.may_hold_types(open)) => Position::Either,
                    _ => Position::Value,
                }
            }
            _ if let Some(less) = list.filter(|open| open.kind() == Less && code.partner(open.at).is_some()) => {
                self.position_in_angles(&name, less)
            }
            (LParen, RParen) if code.kind_before(name.tokens.start, 2) == Catch => Position::Type,
            (LParen, RParen) if code.is_cast_at(name.tokens.start - 1) => Position::Type,
            (LParen, RParen) if code.text(name.tokens.start - 2).ends_with(b"alignof") => Position::Type,
            (LParen | Comma, RParen | Comma | Ellipsis | LBracket)
                if list.is_some_and(|open| self.may_hold_types(open)) =>
            {
                Position::Either
            }
            (_, LParen) => Position::Either,
            _ => Position::Value,
        }
    }

    /// Whether parentheses may hold a type: those of `sizeof`, a cast, a macro from outside, or a function type.
    fn may_hold_types(&self, open: Loc<'f>) -> bool {
        use Kind::*;
        let code = open.code();
        let limit = open.declaration().map_or(0, |owner| owner.decl.first);
        let may_be_cast = !open.before().is_name()
            && matches!(code.kind(code.skip(open.at)), LParen | Star | Amp | Punct | Tilde)
            && code.text(code.skip(open.at)) != b"||";
        let in_function_type = || match open.before() {
            Builtin => true,
            RParen => code
                .partner(open.at - 1)
                .is_some_and(|inner| code.kind(inner + 1).is_indirection() || code.kind(open.at - 3) == Star),
            Ident | Greater | Star | Amp => {
                code.enclosing(open.at, limit).is_some_and(|outer| code.kind(outer) == Less)
                    || open.declaration().is_some_and(|owner| owner.kind() == DeclKind::Alias)
            }
            _ => false,
        };
        matches!(open.before(), Sizeof | End | Catch)
            || is_macro_case(code.text(open.at - 1))
            || may_be_cast
            || in_function_type()
    }

    /// The whole argument of a macro stands wherever the macro puts it.
    fn position_in_macro(&self, name: &Name<'f>) -> Option<Position> {
        let open = name.list().filter(|open| open.kind() == Kind::LParen && name.before != Kind::Assign)?;
        if !matches!(name.after, Kind::Comma | Kind::RParen) {
            return None;
        }
        let expansion = self.facts.expansion(open.to(open.at - 1))?;
        expansion.copies_of(name.last.place()).map(|copy| self.position(copy)).max()
    }

    /// What the skeleton knows: the parts of a declaration outside function bodies.
    fn position_in_declaration(&self, name: &Name<'f>) -> Option<Position> {
        let entity = self.sema.declaration(name.last)?;
        let (code, decl, start) = (entity.code(), &entity.decl, name.tokens.start);
        if self.is_declared_name(name.last) {
            return Some(Position::Value);
        }
        let in_list = |list: Toks| list.contains(&start) && code.enclosing(start, list.start).is_none();
        match entity.kind() {
            DeclKind::Class | DeclKind::Function
                if code.kind(decl.initializer) == Kind::Colon && in_list(decl.initial_value(code)) =>
            {
                return Some(Position::Assumed);
            }
            DeclKind::Enum if in_list(decl.initial_value(code)) => return Some(Position::Implied),
            DeclKind::Using | DeclKind::MacroCall | DeclKind::Concept | DeclKind::NamespaceAlias => return None,
            _ if decl.type_name() == name.tokens && (decl.is_named() || name.before == Kind::Friend) => {
                return Some(Position::Implied);
            }
            _ => {}
        }
        if !decl.has_parameters() || !code.inside(decl.parameters).contains(&start) {
            return None;
        }
        let parameter = code.parameters(decl.parameters).find(|parameter| parameter.type_name() == name.tokens)?;
        let is_member = decl.is_qualified(code) || !self.sema.classes_around(name.last).is_empty();
        Some(match () {
            // `int Box<T>::size(T::size);` may define a variable.
            () if decl.is_qualified(code) && !decl.has_body() && !parameter.is_named() => Position::Either,
            () if is_member => Position::Implied,
            () => Position::Type,
        })
    }

    fn position_in_using(&self, name: &Name<'f>) -> Position {
        let code = name.last.code();
        let qualifier = code.part_before(name.last.at - 1).map(|at| name.last.to(at));
        let inherits_constructors = qualifier.is_some_and(|qualifier| {
            qualifier.text() == name.last.text()
                || self
                    .sema
                    .guessing()
                    .type_named(qualifier)
                    .classes
                    .iter()
                    .any(|class| class.name() == name.last.text())
        });
        if inherits_constructors { Position::Value } else { Position::Either }
    }

    fn position_in_angles(&self, name: &Name<'f>, less: Loc<'f>) -> Position {
        let code = less.code();
        let start = name.tokens.start;
        if less.before() == Kind::Template {
            let parameter = code.template_parameters(less.at).find(|parameter| parameter.tokens().contains(&start));
            return match parameter {
                Some(parameter)
                    if parameter.first == start || takes_type(&self.sema.as_constrained(less.with(parameter))) =>
                {
                    Position::Implied
                }
                _ if name.after == Kind::LParen => Position::Either,
                _ => Position::Value,
            };
        }
        let is_whole = matches!(name.after, Kind::Comma | Kind::Greater | Kind::Ellipsis);
        if name.before == Kind::Assign || !is_whole && !matches!(name.after, Kind::LParen | Kind::LBracket) {
            return Position::Value;
        }
        // After a pack expansion, only a pack of parameters tells what comes.
        let follows_pack = code.find(less.at + 1..start, Kind::Ellipsis).is_some();
        let kinds = self.usual_kinds(name.last);
        if kinds.contains(Kinds::STATIC) && !kinds.contains(Kinds::TYPE) {
            return Position::Value;
        }
        let index = if follows_pack { usize::MAX - 1 } else { code.items(less.at + 1..start).count() };
        match self.parameter_takes_type(less.to(less.at - 1), index) {
            Some(true) => Position::Type,
            Some(false) if is_whole => Position::Value,
            None if is_whole => Position::Open,
            _ => Position::Either,
        }
    }

    /// Whether every template of that name takes a type at this position, or none does.
    fn parameter_takes_type(&self, template: Loc<'f>, index: usize) -> Option<bool> {
        let code = template.code();
        let mut candidates = self.sema.referents(template);
        if let Some(class) = candidates.first().filter(|first| first.kind() == DeclKind::Class).copied() {
            let beside = self.facts.global_symbols(class.name()).filter(|other| other.namespace() == class.namespace());
            candidates.extend(self.sema.variants(&class).into_iter().chain(self.facts.entities(beside, class.name())));
        }
        let is_standard = (code.name_start(template.at)..template.at).any(|at| code.text(at) == b"std");
        let is_primary = |entity: &Entity| entity.is_template() && entity.decl.specialized(entity.code()).is_none();
        if !candidates.iter().any(is_primary) {
            if let Some(known) = usage::takes_type(template.text(), is_standard, index) {
                return Some(known);
            }
            let is_member = template.selector().is_some_and(|selector| selector.kind() != Kind::Scope)
                || self.is_dependent_name(template).is_yes();
            let mut others: Vec<Symbol> = match template.selector() {
                _ if is_member => self.facts.member_symbols(template.text()).collect(),
                None => self.facts.global_symbols(template.text()).collect(),
                Some(_) => Vec::new(),
            };
            others.retain(|other| other.kinds().contains(Kinds::TEMPLATE));
            candidates.extend(self.facts.entities(others, template.text()));
        }
        let mut answers = candidates.iter().filter(|entity| is_primary(entity)).filter_map(|entity| {
            let code = entity.code();
            let index = index.saturating_add(usize::from(entity.kind() == DeclKind::Concept && constrains(template)));
            let parameters: Vec<_> = code.template_parameters(entity.decl.heads(code).last()?).collect();
            let is_pack = |parameter: &&Decl| code.find(parameter.tokens(), Kind::Ellipsis).is_some();
            let pack = parameters.iter().take(index.saturating_add(1)).find(is_pack);
            pack.or(parameters.get(index))
                .map(|&parameter| takes_type(&self.sema.as_constrained(entity.with(parameter))))
        });
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)
    }
}

/// Whether a concept stands before what it constrains, which is then its first argument.
fn constrains(concept: Loc) -> bool {
    let name = Name::ending_in(concept);
    let starts_parameter = name.list().is_some_and(|open| open.before() == Kind::Template || open.follows_captures());
    name.before == Kind::Arrow
        || matches!(name.after, Kind::Auto | Kind::Decltype)
        || starts_parameter && name.before != Kind::Assign
}

fn takes_type(parameter: &Entity) -> bool {
    parameter.kind() == DeclKind::TypeParameter && parameter.code().kind(parameter.decl.first) != Kind::Template
}

fn starts_statement(before: Kind) -> bool {
    use Kind::*;
    before.is_specifier() || matches!(before, Semi | LBrace | RBrace | LParen | Comma | Less | End)
}
