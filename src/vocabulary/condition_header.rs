//! Makes sure that a new guard sees the macros of its condition, as the rest of the project does.

use bstr::ByteSlice;

use super::Context;
use super::including::{Header, require_include};
use crate::change::{Blocked, Condition, Edit, Frame, Line};
use crate::facts::{Answer, File, FileId, FileSet, Optional, Place, Role, macros_in};
use crate::scan::Directive;
use crate::text::{self, Span};

impl Context<'_, '_> {
    /// The edits after which the macros of the condition are defined at a place.
    pub fn include_condition(&self, optional: &Optional, place: Place) -> Result<Vec<Edit>, Blocked> {
        let place = self.first_guard(optional, place);
        let mut edits = Vec::new();
        for name in macros_in(optional.condition.as_bytes()) {
            if let Some(header) = self.missing_header(optional, name, place)? {
                edits.extend(self.include_early(place, header)?);
            } else if let Some(operand) = self.generated_home(name, place.file) {
                edits.extend(require_include(self, place, Header::Spelled(operand))?);
            }
        }
        Ok(edits)
    }

    /// Guards an include of the library below the header of the condition, where that header cannot move up.
    pub fn guard_include_later(&self, optional: &Optional, id: FileId, index: usize) -> Option<Vec<Edit>> {
        let file = self.file(id);
        let own = &file.outline.directives[index];
        let place = Place { file: id, offset: own.span.start };
        let names = macros_in(optional.condition.as_bytes()).into_iter();
        let headers = names.filter_map(|name| self.missing_header(optional, name, place).ok().flatten());
        let arrivals = headers.map(|header| self.arrival(place, header).filter(|later| later.branch == own.branch));
        let last = arrivals.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|later| later.span.end)?;
        let crossed = Span::new(own.span.end, last.span.end);
        let symbols = &self.feature(optional).symbols;
        let is_symbol = |word: &[u8]| symbols.matches(word) && !optional.condition.as_bytes().contains_str(word);
        let texts = self.files_within(id, crossed).iter().map(|it| &self.file(it).bytes[..]).collect::<Vec<_>>();
        if texts.into_iter().chain([crossed.of(&file.bytes)]).any(|text| crate::scan::names_in(text).any(is_symbol)) {
            return None;
        }
        let (moved, removal) = taken_away(id, file, own);
        let frame = Frame::under(Condition::New(optional.guard(), Vec::new()));
        Some(vec![removal, Edit::lines(id, text::next_line(&file.bytes, last.span.end), frame, vec![moved])])
    }

    /// All guards of a file ask at one place, so that they agree.
    fn first_guard(&self, optional: &Optional, place: Place) -> Place {
        let mut lines = self.file(place.file).outline.live();
        let first = lines.find(|(index, _)| self.is_include_of(optional, place.file, *index));
        let first = first.map(|(_, line)| Place { offset: line.span.start, ..place });
        first.filter(|&first| first.offset < place.offset && self.is_exposed(optional, first)).unwrap_or(place)
    }

    /// The header of the project that defines a macro of the condition, unless a place has one.
    fn missing_header(&self, optional: &Optional, name: &[u8], place: Place) -> Result<Option<FileId>, Blocked> {
        if let Some(own) = self.definitions(name).iter().find(|found| found.file == place.file) {
            let defined = self.place_of(*own);
            if defined.offset > place.offset {
                return Err(Blocked(format!(
                    "`{}` is defined only later, at {}",
                    text::lossy(name),
                    self.describe(defined)
                )));
            }
            return Ok(None);
        }
        let matters = |found: &&_| !self.is_default_of_zero(**found) || optional.condition.contains("defined");
        let is_header = |id: &FileId| {
            matches!(self.file(*id).role, Role::Header | Role::HeaderTemplate) && !optional.library.contains(*id)
        };
        let homes = self.definitions(name).iter().filter(matters).map(|found| found.file);
        let headers: Vec<FileId> = homes.filter(is_header).collect();
        if headers.iter().any(|&header| self.included_at(place).has_file(header) != Answer::No) {
            return Ok(None);
        }
        Ok(headers.into_iter().max_by_key(|&header| self.graph().to(header).len()))
    }

    /// The later include by which a file gets a header.
    fn arrival(&self, place: Place, header: FileId) -> Option<&Directive> {
        let leading =
            self.graph().from(place.file).iter().filter(|edge| self.analysis.included(edge.to).contains(header));
        let mut lines = leading.map(|edge| &self.file(place.file).outline.directives[edge.directive]);
        lines.find(|line| line.span.start > place.offset)
    }

    /// What the includes in a part of a file bring in.
    fn files_within(&self, id: FileId, part: Span) -> FileSet {
        let inside = self.graph().from(id).iter().filter(|edge| part.contains(self.include_place(edge).offset));
        self.graph().closure(inside.map(|edge| edge.to), |_| true)
    }

    /// Moves a later include of the header up, or adds one.
    fn include_early(&self, place: Place, header: FileId) -> Result<Vec<Edit>, Blocked> {
        let file = self.file(place.file);
        let arrival = self.arrival(place, header);
        if let Some(later) = arrival
            && let Some(name) = self.order_depends_on(place, Span::new(place.offset, later.span.end), header)
        {
            let (header, at) = (self.file(header).name(), self.describe(place));
            return Err(Blocked(format!(
                "{header} has the condition, and `{}` keeps it below {at}",
                text::lossy(name)
            )));
        }
        let own = file.outline.directive_at(place.offset).map(|index| &file.outline.directives[index]);
        let edges = self.graph().from(place.file).iter().filter(|edge| edge.to == header);
        let mut lines = edges.map(|edge| &file.outline.directives[edge.directive]);
        match (own, lines.find(|later| own.is_some_and(|own| own.branch == later.branch))) {
            (Some(own), Some(later)) => {
                let (moved, removal) = taken_away(place.file, file, later);
                let at = text::line_start(&file.bytes, own.span.start);
                Ok(vec![Edit::lines(place.file, at, Frame::default(), vec![moved]), removal])
            }
            _ => Ok(require_include(self, place, Header::File(header))?.into_iter().collect()),
        }
    }
}

/// An include as a line to put elsewhere, and its removal. One that was a paragraph takes a blank line along.
fn taken_away(id: FileId, file: &File, include: &Directive) -> (Line, Edit) {
    let bytes = &file.bytes[..];
    let line = |span: Span| Span::new(text::line_start(bytes, span.start), text::next_line(bytes, span.end));
    let is_blank = |line: Span| line.of(bytes).trim_ascii().is_empty();
    let old = line(include.span);
    let below = line(Span::at(old.end));
    let is_alone = is_blank(below) && text::previous_line(bytes, old.start).is_some_and(is_blank);
    let removal = Edit::replace(id, Span::new(old.start, if is_alone { below.end } else { old.end }), "");
    (Line::Copied(bytes[old.start..include.span.end].to_vec()), removal)
}
