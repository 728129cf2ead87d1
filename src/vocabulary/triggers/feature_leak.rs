//! The includes and names that need an optional feature where it may be off.

use super::Trigger;
use crate::facts::{Site, SiteKind};

pub const TRIGGER: Trigger = Trigger {
    name: "feature-leak",
    sites: |context, file| {
        let mut sites = Vec::new();
        for optional in context.optionals().iter().filter(|optional| optional.world.reach(file).meets(&optional.off)) {
            let source = context.source(file);
            let includes =
                context.file(file).outline.live().filter(|(index, _)| context.is_include_of(optional, file, *index));
            let includes = includes.map(|(index, line)| {
                let next = source.code.token_from(line.span.end);
                Site { source, kind: SiteKind::Directive(index), tokens: next..next, span: line.span }
            });
            sites.extend(includes.filter(|include| context.is_exposed(optional, include.place())));
            sites.extend(context.leaks_of(optional, file).iter().copied().map(Site::token));
        }
        sites
    },
};
