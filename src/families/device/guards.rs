//! The edits that keep one unit from the host.

use super::Device;
use super::paths::Paths;
use super::regions::{Region, Shape};
use super::spread::Unit;
use crate::change::{Blocked, Condition, Edit, Fix, Frame, Guard, Line};
use crate::parse::{DeclKind, DirectiveKind, words};
use crate::project::{FileId, Place, joined, spelled};
use crate::rule::{Failure, Header, after_preamble, extent, outside_braces, require_include};
use crate::text::{self, Span};

impl<'f> Device<'_, 'f> {
    fn guard(&self) -> Guard {
        Guard { condition: self.device_condition().to_owned(), labelled: true }
    }

    /// Empty for the inside of a function, whose guards depend on all that is hidden.
    pub(super) fn edits_for(&self, unit: Unit) -> Result<Vec<Edit>, Blocked> {
        let wrap = |file: FileId, span: Span| Ok(vec![Edit::wrap(file, span, &self.guard(), Vec::new())]);
        match unit {
            Unit::Include(file, index) => wrap(file, self.facts.file(file).outline.directives[index].span),
            Unit::Declaration(file, index) => {
                let entity = self.facts.entity(file, index);
                let entity = entity.parent().filter(|_| entity.kind() == DeclKind::Enumerator).unwrap_or(entity);
                wrap(file, extent(self.sema, entity.loc(), entity.whole_declaration())?)
            }
            Unit::Fallback(place, header) => {
                let operand = format!("<{header}>");
                Ok(Vec::from_iter(require_include(self.sema, place, Header::Spelled(operand.as_bytes()))?))
            }
            Unit::Inside(..) => Ok(Vec::new()),
        }
    }

    /// Guards the regions of a function that the host keeps. It fails in their place.
    pub(super) fn guard_regions(&self, paths: &Paths<'_, 'f>, regions: &[Region]) -> Result<Fix, Blocked> {
        let (function, file) = (&paths.function, paths.function.source.file);
        let (failure, name) = (Failure::within(self.sema, function), Failure::subject(self.sema, function));
        let (mut edits, mut notes) = (Vec::new(), Vec::new());
        for region in regions {
            if let Shape::OptionalCase(arm) = region.shape {
                edits.extend(self.narrowed(file, arm));
                continue;
            }
            let unused = paths.left_unused(region, regions).into_iter();
            let mut lines: Vec<String> = unused.map(|name| format!("(void){};", text::lossy(name))).collect();
            lines.extend(failure.statements(&format!("{name} requires a CUDA compiler")));
            if region.shape == Shape::Bare && lines.len() > 1 {
                let inner = lines.into_iter().map(|line| format!("\t{line}"));
                lines = ["{".to_owned()].into_iter().chain(inner).chain(["}".to_owned()]).collect();
            }
            let span = extent(self.sema, function.loc(), region.tokens.clone())?;
            let place = Place { file, offset: span.start };
            edits.push(Edit::wrap(file, span, &self.guard(), lines.into_iter().map(Line::code).collect()));
            let places = outside_braces(self.sema, place, 0).into_iter();
            edits.extend(places.filter_map(|place| self.include_for_host(place, failure.headers())));
            notes.push(format!("with a host compiler, `{name}` {} at {}", failure.verb(), self.facts.describe(place)));
        }
        Ok(Fix { notes, ..Fix::new(edits) })
    }

    /// Makes the test of an arm also ask for a device compiler.
    pub(super) fn narrowed(&self, id: FileId, arm: usize) -> Option<Edit> {
        let file = self.facts.file(id);
        let opener = &file.outline.directives[file.outline.branches[arm].opener];
        let test = joined(&[spelled(file, arm)?, self.device_condition().to_owned()], "&&");
        let keyword = if opener.kind.opens_group() { "if" } else { "elif" };
        let end = words(&file.bytes, opener.operand(&file.bytes)).last()?.span.end;
        (opener.kind != DirectiveKind::Else)
            .then(|| Edit::replace(id, Span::new(opener.keyword.start, end), format!("{keyword} {test}")))
    }

    /// The includes that a place lacks, where a device compiler does not see them.
    fn include_for_host(&self, place: Place, headers: &[&str]) -> Option<Edit> {
        let outline = &self.facts.file(place.file).outline;
        let at = after_preamble(self.sema, place, |branch| outline.is_unconditional(branch));
        let lacking = headers.iter().filter(|header| !self.has_on_host(place, header));
        let lines: Vec<Line> = lacking.map(|header| Line::Include(format!("<{header}>").into())).collect();
        let guard = Guard { condition: crate::project::negation(self.device_condition()), labelled: false };
        let is_first = at == text::content_start(&self.facts.file(place.file).bytes);
        let frame =
            Frame { condition: Condition::New(guard, Vec::new()), blank_before: !is_first, blank_after: is_first };
        (!lines.is_empty()).then(|| Edit::lines(place.file, at, frame, lines))
    }

    /// Whether every host build has a header of the standard library by a place.
    pub(super) fn has_on_host(&self, place: Place, header: &str) -> bool {
        let (file, host) = (self.facts.file(place.file), self.host());
        let is_sure = |at: Place| !host.may_skip(at.file, file.outline.branch_at(at.offset));
        let mut own = host.outside_includes(self.facts, place.file);
        own.any(|(at, name)| name == header.as_bytes() && at.offset < place.offset && is_sure(at))
            || self.sema.included_at(place).has_header(header.as_bytes()).is_yes()
    }
}
