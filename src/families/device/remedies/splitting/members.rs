//! Turns a member function that is defined in its class into a definition outside it.

use super::pieces::{insertion, made_inline, removal};
use super::plan::body_start;
use crate::families::device::Device;
use crate::parse::{Decl, DeclKind, Kind, Tok};
use crate::project::{Entity, Loc, Splice};
use crate::sema::Space;
use crate::text::{self, Span};

/// The outermost first.
fn classes<'f>(member: &Entity<'f>) -> Vec<Entity<'f>> {
    let mut found: Vec<Entity> = std::iter::successors(member.outer_class(), Entity::outer_class).collect();
    found.reverse();
    found
}

/// The template parameters of a class, each as `spell` gives it, between angle brackets.
fn parameter_list(class: &Entity, spell: impl Fn(Decl) -> Vec<u8>) -> Option<Vec<u8>> {
    let head = class.decl.heads(class.code()).last()?;
    let parameters: Vec<Vec<u8>> = class.code().template_parameters(head).map(spell).collect();
    Some([b"<", &parameters.join(&b", "[..])[..], b">"].concat())
}

/// `Box<T, N>`
fn class_name(class: &Entity) -> Vec<u8> {
    let (code, decl) = (class.code(), &class.decl);
    let argument = |parameter: Decl| {
        let is_pack = code.kind(parameter.name - 1) == Kind::Ellipsis;
        [code.text(parameter.name), if is_pack { b"..." } else { b"" }].concat()
    };
    let arguments = match decl.specialized(code) {
        Some(less) => Some(code.spell(less..code.skip(less))),
        None => parameter_list(class, argument),
    };
    [code.spell(code.name_start(decl.name)..decl.name + 1), arguments.unwrap_or_default()].concat()
}

fn qualifier(member: &Entity) -> Vec<u8> {
    classes(member).iter().flat_map(|class| [class_name(class), b"::".to_vec()]).flatten().collect()
}

/// The return type comes before the class's name, and so is looked up outside the class.
fn qualified<'f>(device: &Device<'_, 'f>, member: &Entity<'f>, name: Loc<'f>) -> Option<Splice> {
    let span = name.code().span(name.at);
    let own = classes(member).into_iter().rfind(|class| class.name() == name.text());
    let found = own.or_else(|| device.sema.lookup(name).entities.first().copied())?;
    if matches!(found.kind(), DeclKind::TypeParameter | DeclKind::ValueParameter) {
        return None;
    }
    let is_here = found.source.id == member.source.id;
    let is_dependent = found.outer_class().is_some_and(|class| device.sema.is_templated(&class));
    let needs_keyword = is_dependent && found.decl.is_type() && name.before() != Kind::Typename;
    let text = [
        if needs_keyword { b"typename ".to_vec() } else { Vec::new() },
        found.outer_class().map(|_| qualifier(if is_here { &found } else { member })).unwrap_or_default(),
        own.filter(|_| name.after() != Kind::Less).map_or_else(|| name.text().to_vec(), |class| class_name(&class)),
    ];
    Some(Splice { span, text: text.concat() })
}

/// `extent` is the member with its attributes.
pub fn out_of_class<'f>(device: &Device<'_, 'f>, member: &Entity<'f>, extent: Span) -> Vec<Splice> {
    let (code, decl) = (member.code(), &member.decl);
    let bytes = &code.bytes[..];
    let mut splices = Vec::new();
    for class in classes(member) {
        let without_default = |it: Decl| code.spell(it.first..it.initializer().unwrap_or(it.end));
        let (line_break, margin) = (text::line_break_near(bytes, extent.start), text::indentation(bytes, extent.start));
        let head =
            parameter_list(&class, without_default).map(|list| [b"template ", &list[..], line_break, margin].concat());
        splices.extend(head.map(|head| insertion(extent.start, &head)));
    }
    if device.sema.space_of(member) == Space::Device && !device.sema.is_templated(member) {
        splices.extend(made_inline(device, member));
    }
    for loc in (decl.specifiers..decl.name).map(|at| member.source.at(at)) {
        if matches!(loc.kind(), Kind::Static | Kind::Virtual | Kind::Explicit) {
            splices.push(removal(bytes, code.span(loc.at)));
        } else if loc.kind() == Kind::Ident && loc.selector().is_none() {
            splices.extend(qualified(device, member, loc));
        }
    }
    splices.push(insertion(code.span(decl.name).start, &qualifier(member)));
    let is_virtual_word = |&at: &Tok| matches!(code.text(at), b"override" | b"final");
    let words = code.top_level(code.skip(decl.parameters)..body_start(member)).filter(is_virtual_word);
    let with_blanks = |word: Span| Span::new(text::skip_blanks_back(bytes, word.start), word.end);
    splices.extend(words.map(|at| Splice { span: with_blanks(code.span(at)), text: Vec::new() }));
    splices
}
