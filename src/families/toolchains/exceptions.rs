//! Dynamic exception specifications, such as `throw(Error)` after a function's parameters.

use bstr::ByteSlice;

use crate::change::{Blocked, Edit, Fix};
use crate::parse::Kind;
use crate::project::{Definition, Loc, Origin, Site};
use crate::rule::{Context, with_its_space};

/// `throw()` is none: it is the old spelling of `noexcept`.
pub fn is_specification<'f>(context: &Context<'_, 'f>, word: Loc<'f>) -> bool {
    let code = word.code();
    if word.kind() != Kind::Throw || word.after() != Kind::LParen || code.inside(word.at + 1).is_empty() {
        return false;
    }
    match (word.before(), &word.source.origin) {
        (Kind::Const | Kind::Amp | Kind::AmpAmp, _) => true,
        (Kind::RParen, _) => {
            code.partner(word.at - 1).is_some_and(|open| !code.is_statement_head(open) && !code.is_cast_at(open))
                && (!word.source.is_file() || !context.sema.is_in_body(word) || ends_declaration(context, word))
        }
        (Kind::End, Origin::MacroBody(directive)) if code.kind(code.skip(word.at + 1)) == Kind::End => {
            only_follows_parameters(context, Definition { file: word.source.file, directive: *directive })
        }
        _ => false,
    }
}

/// In a body, a macro may stand before a statement.
fn ends_declaration<'f>(context: &Context<'_, 'f>, word: Loc<'f>) -> bool {
    let body = context.sema.body_at(word);
    body.around(word.at).next().is_some_and(|(_, it)| it.kind == crate::parse::StatementKind::Declaration)
}

/// Whether a macro is used, and never in a body, where it would throw.
fn only_follows_parameters<'f>(context: &Context<'_, 'f>, definition: Definition) -> bool {
    let (facts, name) = (context.facts, context.facts.macro_name(definition));
    let mut users = facts.project.files().filter(|(_, file)| file.role.is_code() && file.bytes.contains_str(name));
    let is_attribute = users.any(|(id, _)| {
        let source = facts.source(id);
        let mut masked = source.code.masked.iter().filter(|it| source.code.masked_text(it) == name);
        masked.any(|it| {
            matches!(source.code.kind(it.before - 1), Kind::RParen | Kind::Const)
                && !context.sema.is_in_body(source.at(it.before - 1))
        })
    });
    let mut calls = facts.occurrences(name).filter(|call| call.source.is_file()).peekable();
    (is_attribute || calls.peek().is_some()) && calls.all(|call| !context.sema.is_in_body(call))
}

pub fn drop_specification<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (word, code) = (site.first(), site.code());
    if word.after() != Kind::LParen {
        return Err(Blocked(format!("{} has no list of exceptions", context.facts.mention(word))));
    }
    let tokens = word.at..code.skip(word.at + 1);
    let whole = Site { span: code.span_of(tokens.clone()), tokens, ..site.clone() };
    let outline = &context.facts.file(site.file()).outline;
    if outline.count_until(whole.span.start) != outline.count_until(whole.span.end - 1) {
        return Err(Blocked(format!("{} has a directive among its exceptions", context.facts.mention(word))));
    }
    // Without a specification, a destructor may not throw at all.
    if word.declaration().is_some_and(|function| function.loc().kind() == Kind::Tilde && word.at > function.decl.name) {
        let is_old = context.facts.standard().is_some_and(|year| year < 2011);
        let doubt = is_old.then(|| "a destructor that throws needs `noexcept(false)`, which C++98 lacks".to_owned());
        return Ok(Fix { doubt, ..Fix::new(vec![Edit::replace(site.file(), whole.span, "noexcept(false)")]) });
    }
    let ends_declaration = matches!(code.kind(whole.tokens.end), Kind::Semi | Kind::Comma | Kind::RParen);
    let gap = crate::text::Span::new(code.span(word.at - 1).end, whole.span.start);
    let span = match ends_declaration && gap.of(&code.bytes).trim().is_empty() {
        true => crate::text::Span::new(gap.start, whole.span.end),
        false => with_its_space(&whole),
    };
    Ok(Fix::new(vec![Edit::replace(site.file(), span, "")]))
}
