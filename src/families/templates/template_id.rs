//! Whether `name <` starts a template argument list or a comparison, and whether a call needs such a list.

use super::Templates;
use crate::parse::{DeclKind, Kind, Kinds, Toks, Traits};
use crate::project::{Answer, Entity, Loc};
use crate::text;

impl<'f> Templates<'_, 'f> {
    pub fn is_template_id(&self, name: Loc<'f>) -> Answer {
        let Some(arguments) = name.template_arguments() else { return Answer::No };
        if name.kind() == Kind::Operator || name.before() == Kind::Template {
            return Answer::Yes;
        }
        let evidence = self.evidence(name);
        let (is_template, is_data) = (evidence.kinds.contains(Kinds::TEMPLATE), evidence.kinds.contains(Kinds::DATA));
        if !evidence.resolved.is_empty() && is_template != is_data {
            return is_template.into();
        }
        if self.is_no_comparison(name, &arguments) {
            // In `Fits<T::size < 4, int>`, the arguments may be those of the template around it.
            let may_be_stolen = is_data && !is_template && follows_open_angle(name);
            return (!may_be_stolen).into();
        }
        if self.is_no_argument_list(name, &arguments) {
            return Answer::No;
        }
        match (is_template, is_data) {
            (true, false) => Answer::Yes,
            (false, true) => Answer::No,
            (true, true) => self.both_ways(name, &evidence, [(Kinds::TEMPLATE, "a template"), (Kinds::DATA, "data")]),
            (false, false) => Answer::Unknown,
        }
    }

    /// Whether reading `<` and `>` as operators gives no valid code.
    fn is_no_comparison(&self, name: Loc<'f>, arguments: &Toks) -> bool {
        use Kind::*;
        let code = name.code();
        let next = arguments.end + 1;
        let lacks_operand = match code.kind(next) {
            LParen => code.kind(next + 1) == RParen,
            // `>>` may be a shift.
            Greater => code.span(next - 1).end < code.span(next).start,
            kind => kind.closes() || matches!(kind, Semi | Comma | LBrace | Scope | Dot | Question | Ellipsis | Const),
        };
        let is_type = |item: Toks| match code.kind(item.start) {
            Const | Class => true,
            _ if code.has_logic(item.clone()) && !matches!(code.kind(item.end - 1), AmpAmp | Ellipsis) => false,
            Builtin | Typename | Decltype => {
                !matches!(code.kind(item.end - 1), RParen | RBrace)
                    || code.skip(item.start + 1) == item.end && code.kind(item.start) == Decltype
            }
            _ if item.len() > 1 && code.kind(item.end - 1).is_indirection() => true,
            _ => code.name_from(item.start).filter(|(end, _)| *end == item.end).is_some_and(|(_, last)| {
                let found = self.sema.referents(name.to(last));
                found.first().is_some_and(|first| first.decl.is_type())
                    || code.text(last).ends_with(b"_t") && found.is_empty()
            }),
        };
        let is_typed = code.kind(code.name_start(name.at) - 1) == Typename;
        arguments.is_empty()
            || lacks_operand
            || is_typed
            || code.items(arguments.clone()).any(is_type)
            || code.kind(next) == LParen && !code.has_logic(arguments.clone()) && self.is_whole_call(name, next)
    }

    /// A comparison would be thrown away, or would have a comma expression as its operand.
    fn is_whole_call(&self, name: Loc<'f>, open: u32) -> bool {
        let code = name.code();
        let is_discarded = || {
            let body = self.sema.body_at(name);
            body.around(name.at).next().is_some_and(|(_, statement)| {
                statement.tokens.end == code.skip(open) + 1
                    && code.is_postfix(statement.tokens.start..name.at)
                    && code.enclosing(name.at, statement.tokens.start).is_none()
            })
        };
        code.items(code.inside(open)).nth(1).is_some() || is_discarded()
    }

    /// Whether reading them as a list gives no valid code.
    fn is_no_argument_list(&self, name: Loc<'f>, arguments: &Toks) -> bool {
        let code = name.code();
        let next = code.kind(arguments.end + 1);
        let on_object = name.selector().is_some_and(|selector| selector.kind() != Kind::Scope);
        let is_variable = |entity: &Entity<'f>| match entity.kind() {
            DeclKind::Parameter | DeclKind::Variable => {
                let is_constant = entity.kind() == DeclKind::Variable && entity.decl.is(Traits::CONSTANT);
                // An object of an empty class can be a constant argument wherever it comes from.
                let written = entity.decl.type_name().start;
                let is_scalar =
                    entity.code().kind(written) == Kind::Builtin || entity.code().text(written).ends_with(b"_t");
                !is_constant && (is_scalar || entity.decl.is(Traits::POINTER) || code.has_logic(arguments.clone()))
            }
            _ => false,
        };
        let mut names = code.top_level(arguments.clone()).map(|at| name.to(at));
        next.is_literal()
            || matches!(next, Kind::This | Kind::Sizeof | Kind::Cast | Kind::Typename | Kind::Builtin)
            || next == Kind::Ident && (on_object || code.has_logic(arguments.clone()))
            || names.any(|loc| {
                loc.kind() == Kind::Ident
                    && loc.selector().is_none()
                    && self.sema.lookup(loc).entities.first().is_some_and(is_variable)
            })
    }

    /// Whether the name needs a list wherever a macro puts it. A macro's argument may bring a list with it.
    pub fn needs_argument_list_anywhere(&self, name: Loc<'f>) -> Answer {
        if name.name_end().kind() == Kind::Less {
            return Answer::No;
        }
        let copies = self.sema.copies(name);
        if copies.iter().any(|&copy| copy.template_arguments().is_some() || self.facts.is_macro_parameter(copy)) {
            return Answer::Unknown;
        }
        Answer::any(copies.into_iter().map(|copy| self.needs_argument_list(copy)))
    }

    /// Whether a call without an argument list would miss the template that it names.
    fn needs_argument_list(&self, name: Loc<'f>) -> Answer {
        if name.after() != Kind::LParen {
            return Answer::No;
        }
        let given = name.code().items(name.code().inside(name.at + 1)).count();
        let fits = |function: &Entity| function.kind() == DeclKind::Function && function.takes(given);
        let mut overloads = self.evidence(name).resolved;
        if overloads.is_empty() {
            overloads.extend(self.facts.members_named(name.text()));
        }
        // A using-declaration brings the overloads of a base in beside those of its class.
        let is_beside = |plain: &Entity<'f>, template: &Entity<'f>| {
            let brings = |class: Entity<'f>| self.sema.likely_members(&[class], name.text()).contains(plain);
            plain.source.id == template.source.id && plain.decl.parent == template.decl.parent
                || template.outer_class().is_some_and(brings)
        };
        overloads.retain(fits);
        let is_beside_template = |plain: &&Entity<'f>| {
            !plain.is_template() && overloads.iter().any(|other| other.is_template() && is_beside(plain, other))
        };
        let rivals: Vec<&Entity> = overloads.iter().filter(is_beside_template).collect();
        match rivals.iter().find(|rival| rival.code().kind(rival.decl.initializer + 1) != Kind::Delete) {
            Some(rival) => Answer::Disputed(format!(
                "`{}` has a plain overload at {} beside its template, and compilers differ in which one this calls",
                text::lossy(name.text()),
                self.facts.describe(rival.loc().place()),
            )),
            None => (!rivals.is_empty()).into(),
        }
    }
}

/// Whether an earlier `<` in the same brackets found no partner.
fn follows_open_angle(name: Loc) -> bool {
    let code = name.code();
    let mut at = name.at;
    while at > 1 && !code.kind(at - 1).opens() && !matches!(code.kind(at - 1), Kind::Semi | Kind::RBrace) {
        at -= 1;
        match code.partner(at) {
            None if code.kind(at) == Kind::Less => return true,
            Some(open) if open < at => at = open,
            _ => {}
        }
    }
    false
}
