//! `#has-fallback?`: a stand-in for this type of an optional feature is known, and is all that its code lacks.

use super::Predicate;
use crate::facts::Site;
use crate::scan::DeclKind;
use crate::vocabulary::Context;
use crate::vocabulary::stubbing::Region;

pub const PREDICATE: Predicate = Predicate {
    name: "has-fallback",
    arguments: 0..=0,
    expands: false,
    needs_plain_code: false,
    test: |context, site, _| suffices(context, site).into(),
};

/// Whether a stand-in is known, and the code around the name is not going away for another leak.
fn suffices<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> bool {
    let name = site.first();
    let Some(leak) = context.leak(site).filter(|leak| context.stand_in(leak.optional, name.text()).is_some()) else {
        return false;
    };
    let Some(owner) = name.declaration() else { return true };
    let (code, decl) = (name.code(), &owner.decl);
    let others = |tokens| {
        context
            .leaks_in(leak.optional, name, tokens)
            .map(|(loc, _)| loc)
            .filter(|loc| context.stand_in(leak.optional, loc.text()).is_none())
    };
    if context.is_in_body(name) {
        let takes_it =
            |other| Region::around(context, leak.optional, other).is_ok_and(|region| region.tokens.contains(&name.at));
        return !others(code.inside(decl.body)).any(takes_it);
    }
    let parameter = code.parameters(decl.parameters).find(|parameter| parameter.tokens().contains(&name.at));
    parameter.is_some()
        || owner.kind() == DeclKind::Variable
        || others(decl.first..if decl.body == 0 { decl.end } else { decl.body }).next().is_none()
}
