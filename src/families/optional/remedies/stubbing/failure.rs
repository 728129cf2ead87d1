//! Whether a stub may fail in the place of its region, and how.

use super::region::Region;
use crate::change::Blocked;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::Kind;
use crate::project::Loc;
use crate::rule::Failure;

impl Failure {
    pub fn of<'f>(
        features: &Features<'_, 'f>,
        optional: &'f OptionalFeature,
        region: &Region<'f>,
        leak: Loc<'f>,
    ) -> Result<Self, Blocked> {
        let (function, code) = (&region.function, leak.code());
        let decl = &function.decl;
        let blocked = |problem: &str| Err(Blocked(format!("{} {problem}", features.facts.mention(leak))));
        let head = decl.first..decl.initializer().unwrap_or(decl.body);
        if region.is_declaration {
            return Ok(Failure::None);
        } else if function.name() == b"main" && region.is_unconditional {
            return blocked("is needed on every run of `main`");
        } else if !features.sema.is_constructor(function)
            && features
                .leaks_in(optional, leak, head.clone())
                .any(|(loc, _)| !features.has_stand_in(optional, loc.text()))
        {
            return blocked("is in a function whose signature needs the feature too");
        } else if function.deduces_result() && region.tokens.clone().any(|at| code.kind(at) == Kind::Return) {
            return blocked("is in code from which the function's return type is deduced");
        } else if code.find(head.clone(), Kind::Constexpr).is_some() && region.is_unconditional {
            return blocked("is in a constexpr function, which cannot always fail");
        } else if features.sema.runs_on_device(function) {
            return blocked("is in device code, which cannot throw");
        }
        Ok(if function.loc().kind() == Kind::Tilde { Failure::None } else { Failure::within(features.sema, function) })
    }
}
