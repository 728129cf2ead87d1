//! The words and includes that a host compiler rejects.

use super::Trigger;
use crate::facts::{FileId, Rejected, Site, SiteKind};
use crate::vocabulary::Context;

pub const DEVICE_CODE: Trigger = Trigger { name: "device-code", sites: |context, file| sites(context, file, false) };

pub const BARE_QUALIFIER: Trigger =
    Trigger { name: "bare-cuda-qualifier", sites: |context, file| sites(context, file, true) };

fn sites<'f>(context: &Context<'_, 'f>, file: FileId, wants_bare: bool) -> Vec<Site<'f>> {
    let rejections = context.rejections(file);
    let wanted = rejections.iter().filter(|found| found.is_bare == wants_bare);
    let site = |what: Rejected, span: crate::text::Span| {
        let source = context.source(file);
        let next = source.code.token_from(span.end);
        match what {
            Rejected::Token(at) => Site::token(source.at(at)),
            Rejected::Include(index) => Site { source, kind: SiteKind::Directive(index), tokens: next..next, span },
            Rejected::Qualifier(index) | Rejected::BareQualifier(index) => {
                Site { source, kind: SiteKind::Masked(index), tokens: next..next, span }
            }
        }
    };
    wanted.map(|found| site(found.what, found.span)).collect()
}
