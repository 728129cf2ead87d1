//! `delete-template-arguments`: removes the `<...>` after a name.

use super::Action;
use crate::change::{Blocked, Edit, Fix};
use crate::scan::Kind;
use crate::text::Span;

pub const ACTION: Action = Action {
    name: "delete-template-arguments",
    keys: &[],
    run: |context, site, _| {
        let blocked = |why: &str| Blocked(format!("{} {why}", context.mention_site(site)));
        let code = site.code();
        let name = site.name().filter(|name| name.after() == Kind::Less);
        let (name, close) = (name.and_then(|name| Some((name.at, code.partner(name.at + 1)?))))
            .ok_or_else(|| blocked("has no template arguments"))?;
        let span = Span::new(code.span(name).end, code.span(close).end);
        let outline = &context.file(site.file()).outline;
        if outline.count_until(span.start) != outline.count_until(span.end - 1) {
            return Err(blocked("has a directive among its template arguments"));
        }
        Ok(Fix::new(vec![Edit::replace(site.file(), span, "")]))
    },
};
