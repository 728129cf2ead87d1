//! Strings and streams of a type that is no character.

use crate::parse::DeclKind;
use crate::project::Loc;
use crate::rule::Context;
use crate::text;

/// The types that libc++ has no `char_traits` for, with their other names.
const ODD_CHARACTERS: [(&str, &[&str]); 6] = [
    ("unsigned char", &["uint8_t", "u_char"]),
    ("signed char", &["int8_t"]),
    ("unsigned short", &["uint16_t", "unsigned short int"]),
    ("unsigned int", &["uint32_t", "unsigned"]),
    ("int", &["int32_t"]),
    ("std::byte", &["byte"]),
];

/// The only template argument of a name, if it is such a type and the project has no traits of its own for it.
pub fn odd_character<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> Option<&'static str> {
    let character = |name: Loc<'f>| {
        let arguments = name.template_arguments().filter(|it| name.code().items(it.clone()).count() == 1)?;
        let given = context.sema.guessing().type_of(name.source, arguments);
        let spelled = text::lossy(
            given.name().filter(|_| !given.is_guess && given.layers.is_empty() && given.classes.is_empty())?,
        );
        ODD_CHARACTERS.iter().find(|(own, others)| *own == spelled || others.contains(&&*spelled)).map(|(own, _)| *own)
    };
    let own = character(name)?;
    let is_specialisation = |other: &Loc<'f>| {
        other.declaration().is_some_and(|it| it.kind() == DeclKind::Class && it.decl.name == other.at)
    };
    let mut specialised = context.facts.occurrences(b"char_traits").filter(is_specialisation);
    let is_seen = |other: Loc<'f>| context.facts.included(name.source.file).contains(other.source.file);
    (!specialised.any(|other| character(other) == Some(own) && is_seen(other))).then_some(own)
}
