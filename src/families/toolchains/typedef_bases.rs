//! `drop-base`: removes a base class that only gives names to its template arguments.

use crate::change::{Blocked, Edit, Fix, indentation_unit};
use crate::parse::{DeclKind, Kind, Tok, Toks};
use crate::project::{Entity, Loc, Site};
use crate::rule::{Arguments, Context};
use crate::text::{self, Span};

/// One mention of the base.
struct Mention<'f> {
    /// Its name, or the macro that spells it.
    first: Loc<'f>,
    /// After its template arguments.
    end: Tok,
    arguments: Vec<Toks>,
}

pub fn drop_base<'f>(context: &Context<'_, 'f>, site: &Site<'f>, keys: &Arguments) -> Result<Fix, Blocked> {
    let (name, code) = (site.first(), site.code());
    let blocked = |why: &str| Blocked(format!("{} {why}", context.facts.mention(name)));
    let members: Vec<String> = keys.text("members").split_whitespace().map(str::to_owned).collect();
    let own = mention(name)
        .filter(|it| it.arguments.len() == members.len())
        .ok_or_else(|| blocked("has no template arguments"))?;
    if let Some(index) = selected_member(&own, &members) {
        let first = own.first.at - u32::from(own.first.before() == Kind::Typename);
        let argument = code.span_of(own.arguments[index].clone()).of(&code.bytes);
        let is_simple = own.arguments[index].clone().all(|at| !code.kind(at).is_indirection());
        if !is_simple && !matches!(code.kind(first - 1), Kind::Typedef | Kind::Assign) {
            return Err(blocked("stands for a pointer or a reference here"));
        }
        return Ok(Fix::new(vec![Edit::replace(site.file(), code.span_of(first..own.end + 2), argument)]));
    }
    let class = name.declaration().filter(|it| it.kind() == DeclKind::Class && name.at < it.decl.body);
    let class = class.ok_or_else(|| blocked("is used as more than a base class"))?;
    let others = code.inside(class.decl.body).filter(|&at| code.text(at) == name.text()).map(|at| name.to(at));
    if let Some(other) =
        others.into_iter().find(|&other| mention(other).is_none_or(|it| selected_member(&it, &members).is_none()))
    {
        return Err(Blocked(format!("{} uses the base as a whole", context.facts.mention(other))));
    }
    let base = code.items(class.decl.initial_value(code)).find(|base| base.contains(&name.at));
    let start = base.map(|base| base.start).filter(|_| code.kind(own.end) == Kind::Comma || own.end == class.decl.body);
    let start = start.ok_or_else(|| blocked("is used as more than a base class"))?;
    let removed = match (code.kind(start - 1), code.kind(own.end)) {
        (Kind::Colon, Kind::Comma) => Span::new(code.span(start).start, code.span(own.end + 1).start),
        _ => Span::new(code.span(start - 2).end, code.span(own.end - 1).end),
    };
    let outline = &context.facts.file(site.file()).outline;
    if site.source.is_file() && outline.count_until(removed.start) != outline.count_until(removed.end) {
        return Err(blocked("has a directive in its list of bases"));
    }
    let is_adapted =
        keys.text("adaptors").split_whitespace().any(|it| context.facts.occurrences(it.as_bytes()).next().is_some());
    let needed = members.iter().zip(&own.arguments).filter(|(member, argument)| {
        context.sema.declared_members(&class, member.as_bytes()).is_empty()
            && code.spell((*argument).clone()) != member.as_bytes()
            && (is_adapted || is_used(context, &class, member.as_bytes()))
    });
    let is_modern = context.facts.standard().is_some_and(|year| year >= 2011);
    let aliases: Vec<String> = needed
        .map(|(member, argument)| {
            let spelled = text::lossy(&code.spell(argument.clone()));
            if is_modern || spelled.ends_with([')', ']']) {
                format!("using {member} = {spelled};")
            } else {
                format!("typedef {spelled} {member};")
            }
        })
        .collect();
    let mut edits = vec![Edit::replace(site.file(), removed, "")];
    edits.extend((!aliases.is_empty()).then(|| public_members(context, &class, &aliases)));
    Ok(Fix::new(edits))
}

fn mention(name: Loc) -> Option<Mention> {
    let code = name.code();
    let call = name.macros_around().next().filter(|call| call.macro_call().end == name.at + 2);
    let (first, less) = call.map_or((name.name_start(), name.at + 1), |call| (call.at, name.at + 2));
    // After a macro's `)`, the parser has taken the `<` for a comparison.
    let ends = |&at: &Tok| matches!(code.kind(at), Kind::Greater | Kind::Semi | Kind::LBrace);
    let close = code.partner(less).or_else(|| call.and_then(|_| code.top_level(less + 1..code.all().end).find(ends)));
    let close = close.filter(|&close| code.kind(less) == Kind::Less && code.kind(close) == Kind::Greater)?;
    Some(Mention { first: name.to(first), end: close + 1, arguments: code.items(less + 1..close).collect() })
}

/// The position of the member in `base<...>::member`.
fn selected_member(mention: &Mention, members: &[String]) -> Option<usize> {
    let code = mention.first.code();
    members
        .iter()
        .position(|member| code.kind(mention.end) == Kind::Scope && code.text(mention.end + 1) == member.as_bytes())
}

/// Whether some use of a member's name may mean the one that this class inherits.
fn is_used<'f>(context: &Context<'_, 'f>, class: &Entity<'f>, member: &[u8]) -> bool {
    let sema = context.sema;
    let is_heir = |other: &Entity<'f>| sema.derives_from(other, class);
    context.facts.occurrences(member).any(|loc| match loc.before() {
        Kind::Scope => {
            let scope = loc.code().part_before(loc.at - 1).map(|part| sema.guessing().type_named(loc.to(part)));
            scope.is_none_or(|it| {
                it.classes.iter().any(is_heir) || it.classes.is_empty() && !it.is_outside() || it.is_guess
            })
        }
        _ => !sema.is_declaration_of(loc) && sema.any_class_around(loc, is_heir),
    })
}

/// Puts declarations at the top of a class, and leaves the access of the rest as it is.
fn public_members(context: &Context, class: &Entity, declarations: &[String]) -> Edit {
    let (code, open) = (class.code(), class.decl.body);
    let (file, bytes) = (context.facts.file(class.source.file), &code.bytes);
    let starts_public = code.text(open + 1) == b"public" && code.kind(open + 2) == Kind::Colon;
    let is_private = !starts_public && (class.decl.specifiers..class.decl.name).any(|at| code.text(at) == b"class");
    let last = if starts_public { open + 2 } else { open };
    let (end, next) = (code.span(last).end, code.span(last + 1).start);
    let outer = text::lossy(text::indentation(bytes, code.span(class.decl.specifiers).start));
    let is_member = !matches!(code.kind(last + 1), Kind::Access | Kind::RBrace);
    let inner = match is_member {
        true => text::lossy(text::indentation(bytes, next)),
        false => outer.clone() + &text::lossy(&indentation_unit(file)),
    };
    let mut lines: Vec<(&str, &str)> = declarations.iter().map(|line| (&inner[..], &line[..])).collect();
    if is_private {
        lines.insert(0, (&outer, "public:"));
        lines.extend(is_member.then_some((&outer[..], "private:")));
    }
    let rest = crate::parse::skip_trivia(bytes, end);
    if !class.source.is_file() || rest != text::line_end(bytes, rest) {
        return Edit::insert(
            class.source.file,
            end,
            lines.iter().map(|(_, line)| format!(" {line}")).collect::<String>(),
        );
    }
    let line_break = text::lossy(text::line_break_near(bytes, end));
    let added: String = lines.iter().map(|(margin, line)| format!("{line_break}{margin}{line}")).collect();
    Edit::insert(class.source.file, rest, added)
}
