//! The type of a member in one instance of a class template, such as that of `get()` in `Box<Slice>`.

use std::rc::Rc;

use super::resolver::Resolver;
use super::types::{OutsideType, Type};
use crate::parse::Kind;
use crate::project::Loc;

impl<'f> Resolver<'_, 'f> {
    /// `member` with the arguments of `object` in the place of its class's parameters. Other parameters are forgotten,
    /// since they are those of an instance that is not known.
    pub(super) fn substituted(self, member: Type<'f>, object: Option<&Type<'f>>) -> Type<'f> {
        if let Some(parameter) = member.parameter {
            let Some(mut given) = object.and_then(|object| self.argument_for(parameter, object)) else {
                return Type { parameter: None, ..member };
            };
            given.layers.extend(member.layers);
            return Type { is_exact: false, is_guess: given.is_guess || member.is_guess, ..given };
        }
        let Some(outside) = member.outside.as_ref().filter(|_| has_parameter(&member)) else { return member };
        let arguments = outside.arguments.iter().map(|it| self.substituted(it.clone(), object)).collect();
        let outside = OutsideType { name: outside.name, holder: outside.holder, arguments };
        Type { outside: Some(Rc::new(outside)), ..member }
    }

    /// `None` for a pack, a default, and a template with specialisations, whose members may be of any type.
    fn argument_for(self, parameter: Loc<'f>, object: &Type<'f>) -> Option<Type<'f>> {
        let name =
            object.instance.filter(|_| self.guess && !object.is_guess && parameter.before() != Kind::Ellipsis)?;
        let [class] = self.sema.variants(&object.class()?)[..] else { return None };
        let mut parameters = class.code().template_parameters(class.decl.heads(class.code()).last()?);
        let position = parameters.position(|it| class.source.at(it.name).key() == parameter.key())?;
        let argument = name.code().items(name.template_arguments()?).nth(position)?;
        let is_primary = class.decl.specialized(class.code()).is_none();
        self.sema.nested(|| self.type_of(name.source, argument)).filter(|_| is_primary)
    }
}

fn has_parameter(given: &Type) -> bool {
    given.parameter.is_some() || given.outside.iter().flat_map(|outside| &outside.arguments).any(has_parameter)
}
