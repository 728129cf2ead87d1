//! The name of a constructor or destructor with a `<` after it.

use bstr::ByteSlice;

use super::{Trigger, code_and_macros};
use crate::facts::{Site, constructor_name};
use crate::scan::Kind;

pub const TRIGGER: Trigger = Trigger {
    name: "constructor-template-arguments",
    sites: |context, file| {
        let sources = code_and_macros(context, file, |body| body.contains_str("template"));
        let names = sources.into_iter().flat_map(|source| {
            source.code.decls.iter().filter_map(|decl| constructor_name(&source.code, decl)).map(|at| source.at(at))
        });
        names.filter(|name| name.after() == Kind::Less).map(Site::token).collect()
    },
};
