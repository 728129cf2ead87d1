//! The names at which a template may lack a keyword, or have one too many.

use bstr::ByteSlice;

use super::{Trigger, code_and_macros};
use crate::facts::{Answer, FileId, Loc, Site};
use crate::scan::Kind;
use crate::vocabulary::Context;

pub const DEPENDENT_TEMPLATE: Trigger = Trigger {
    name: "dependent-template",
    sites: |context, file| {
        let looks = |name: Loc| name.before().selects() && name.name_end().kind() == Kind::Less;
        let holds = |name| context.is_dependent_name(name).and(|| context.is_template_id(name));
        names(context, file, |body| body.contains(&b'<'), looks, holds)
    },
};

pub const DEPENDENT_TYPE: Trigger = Trigger {
    name: "dependent-type",
    sites: |context, file| {
        let is_qualified = |name: Loc| {
            matches!(name.before(), Kind::Scope | Kind::Template)
                && name.selector().is_some()
                && name.after() != Kind::Scope
        };
        let looks = |name| is_qualified(name) && context.may_lack_typename(name);
        let holds = |name| {
            let is_told = || context.is_taken_for_type(name);
            context.is_dependent_name(name).and(|| (!is_told()).into()).and(|| context.is_type(name))
        };
        names(context, file, |body| body.contains_str("::"), looks, holds)
    },
};

pub const INHERITED_NAME: Trigger = Trigger {
    name: "inherited-name",
    sites: |context, file| {
        let written = context.names_in_class_templates(context.source(file)).into_iter();
        let may_hold = |name| context.copies(name).into_iter().any(|it| context.is_inherited(it) != Answer::No);
        let mut sites: Vec<Site> = written.filter(|&name| may_hold(name)).map(Site::token).collect();
        let in_macro = |name: Loc| !name.source.is_file();
        let looks = |name| in_macro(name) && context.may_be_inherited(name);
        sites.extend(names(context, file, |_| true, looks, |name| context.is_inherited(name)));
        sites
    },
};

pub const TEMPLATE_WITHOUT_ARGUMENTS: Trigger = Trigger {
    name: "template-without-arguments",
    sites: |context, file| {
        if !context.file(file).bytes.contains_str("template") {
            return Vec::new();
        }
        let looks = |name: Loc| name.before() == Kind::Template && name.name_end().kind() != Kind::Less;
        names(context, file, |body| body.contains_str("template"), looks, |name| name.selector().is_some().into())
    },
};

/// The names that have the right `looks` as written, and for which `holds` is not ruled out wherever they are compiled.
fn names<'f>(
    context: &Context<'_, 'f>,
    file: FileId,
    in_macro: impl Fn(&[u8]) -> bool,
    looks: impl Fn(Loc<'f>) -> bool,
    holds: impl Fn(Loc<'f>) -> Answer,
) -> Vec<Site<'f>> {
    let mut sources = code_and_macros(context, file, &in_macro);
    let code = &sources[0].code;
    let attributes = code
        .masked
        .iter()
        .enumerate()
        .filter(|(_, masked)| masked.span().end > masked.name().end && in_macro(masked.span().of(&code.bytes)));
    sources.extend(attributes.filter_map(|(index, _)| context.attribute_arguments(file, index)));
    let mut sites = Vec::new();
    for source in sources {
        let names = source.code.all().filter(|&at| matches!(source.code.kind(at), Kind::Ident | Kind::Operator));
        for name in names.map(|at| source.at(at)).filter(|&name| looks(name)) {
            if context.copies(name).into_iter().any(|copy| holds(copy) != Answer::No) {
                sites.push(Site::token(name));
            }
        }
    }
    sites
}
