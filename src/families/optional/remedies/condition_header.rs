//! Makes sure that a new guard sees the macros of its condition, as the rest of the project does.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use crate::change::{Blocked, Condition, Edit, Frame, Line};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::libraries::OUTSIDE;
use crate::parse::{Directive, names_in};
use crate::project::{Answer, File, FileId, FileSet, Place, Role, build, macros_in};
use crate::rule::{Header, require_include};
use crate::text::{self, Span};

impl Features<'_, '_> {
    /// The edits after which the macros of the condition are defined at a place.
    pub fn include_condition(&self, optional: &OptionalFeature, place: Place) -> Result<Vec<Edit>, Blocked> {
        let place = self.first_guard(optional, place);
        let mut edits = Vec::new();
        for name in macros_in(self.condition_in(optional, place.file).as_bytes()) {
            if let Some(header) = self.missing_header(optional, name, place)? {
                edits.extend(self.include_early(place, header)?);
            } else if let Some(operand) = self.generated_home(name, place.file) {
                edits.extend(require_include(self.sema, place, Header::Spelled(operand))?);
            }
        }
        Ok(edits)
    }

    /// Guards an include of the library below the header of the condition, where that header cannot move up.
    pub fn guard_include_later(&self, optional: &OptionalFeature, id: FileId, index: usize) -> Option<Vec<Edit>> {
        let file = self.facts.file(id);
        let own = &file.outline.directives[index];
        let place = Place { file: id, offset: own.span.start };
        let names = macros_in(self.condition_in(optional, id).as_bytes()).into_iter();
        let headers = names.filter_map(|name| self.missing_header(optional, name, place).ok().flatten());
        let arrivals = headers.map(|header| self.arrival(place, header).filter(|later| later.branch == own.branch));
        let last = arrivals.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|later| later.span.end)?;
        let crossed = Span::new(own.span.end, last.span.end);
        let symbols = &self.feature(optional).symbols;
        let is_symbol = |word: &[u8]| symbols.matches(word) && !optional.condition.as_bytes().contains_str(word);
        let texts = self.files_within(id, crossed).iter().map(|it| &self.facts.file(it).bytes[..]).collect::<Vec<_>>();
        if texts.into_iter().chain([crossed.of(&file.bytes)]).any(|text| names_in(text).any(is_symbol)) {
            return None;
        }
        let (moved, removal) = taken_away(id, file, own);
        let frame = Frame::under(Condition::New(self.guard(optional, id), Vec::new()));
        Some(vec![removal, Edit::lines(id, text::next_line(&file.bytes, last.span.end), frame, vec![moved])])
    }

    /// The include of a generated header from which the other files that test a macro get it, if this one lacks it.
    fn generated_home(&self, name: &[u8], user: FileId) -> Option<&[u8]> {
        if !self.facts.definitions(name).is_empty() || build::defines(self.facts.project, name) {
            return None;
        }
        let generated_in = |start: FileId| -> Vec<&[u8]> {
            let mut operands = Vec::new();
            for id in self.facts.included(start).iter() {
                let file = self.facts.file(id);
                let absent =
                    file.outline.live().filter(|(index, _)| self.facts.graph().targets(id, *index).next().is_none());
                let headers = absent.filter_map(|(_, line)| Some(line.include(&file.bytes)?.header));
                let generated = headers.filter(|header| OUTSIDE.generated_headers.matches(header.of(&file.bytes)));
                operands.extend(generated.map(|header| &file.bytes[header.start - 1..=header.end]));
            }
            operands
        };
        let testers = self
            .facts
            .project
            .files()
            .filter(|(id, file)| *id != user && !file.foreign && self.facts.names_any(*id, &[name]));
        let mut counts: BTreeMap<&[u8], usize> = BTreeMap::new();
        let own = generated_in(user);
        // A file that tests it already has it from somewhere.
        if !own.is_empty() || self.facts.names_any(user, &[name]) {
            return None;
        }
        let mut total = 0;
        for (tester, _) in testers {
            total += 1;
            BTreeSet::from_iter(generated_in(tester)).into_iter().for_each(|it| *counts.entry(it).or_default() += 1);
        }
        counts
            .into_iter()
            .filter(|(_, count)| 2 * count > total)
            .max_by_key(|(_, count)| *count)
            .map(|(operand, _)| operand)
    }

    /// All guards of a file ask at one place, so that they agree.
    fn first_guard(&self, optional: &OptionalFeature, place: Place) -> Place {
        let mut lines = self.facts.file(place.file).outline.live();
        let first = lines.find(|(index, _)| self.is_include_of(optional, place.file, *index));
        let first = first.map(|(_, line)| Place { offset: line.span.start, ..place });
        first.filter(|&first| first.offset < place.offset && self.is_exposed(optional, first)).unwrap_or(place)
    }

    /// The header of the project that defines a macro of the condition, unless a place has one.
    fn missing_header(&self, optional: &OptionalFeature, name: &[u8], place: Place) -> Result<Option<FileId>, Blocked> {
        if let Some(own) = self.facts.definitions(name).iter().find(|found| found.file == place.file) {
            let defined = self.facts.place_of(*own);
            if defined.offset > place.offset {
                return Err(Blocked(format!(
                    "`{}` is defined only later, at {}",
                    text::lossy(name),
                    self.facts.describe(defined)
                )));
            }
            return Ok(None);
        }
        let matters = |found: &&_| !self.facts.is_default_of_zero(**found) || optional.condition.contains("defined");
        let is_header = |id: &FileId| {
            matches!(self.facts.file(*id).role, Role::Header | Role::HeaderTemplate) && !optional.library.contains(*id)
        };
        let homes = self.facts.definitions(name).iter().filter(matters).map(|found| found.file);
        let headers: Vec<FileId> = homes.filter(is_header).collect();
        if headers.iter().any(|&header| self.sema.included_at(place).has_file(header) != Answer::No) {
            return Ok(None);
        }
        Ok(headers.into_iter().max_by_key(|&header| self.facts.graph().to(header).len()))
    }

    /// The later include by which a file gets a header.
    fn arrival(&self, place: Place, header: FileId) -> Option<&Directive> {
        let leading =
            self.facts.graph().from(place.file).iter().filter(|edge| self.facts.included(edge.to).contains(header));
        let mut lines = leading.map(|edge| &self.facts.file(place.file).outline.directives[edge.directive]);
        lines.find(|line| line.span.start > place.offset)
    }

    /// What the includes in a part of a file bring in.
    fn files_within(&self, id: FileId, part: Span) -> FileSet {
        let inside =
            self.facts.graph().from(id).iter().filter(|edge| part.contains(self.facts.include_place(edge).offset));
        self.facts.graph().closure(inside.map(|edge| edge.to), |_| true)
    }

    /// Moves a later include of the header up, or adds one.
    fn include_early(&self, place: Place, header: FileId) -> Result<Vec<Edit>, Blocked> {
        let file = self.facts.file(place.file);
        let arrival = self.arrival(place, header);
        if let Some(later) = arrival
            && let Some(name) = self.order_depends_on(place, Span::new(place.offset, later.span.end), header)
        {
            let (header, at) = (self.facts.file(header).name(), self.facts.describe(place));
            return Err(Blocked(format!(
                "{header} has the condition, and `{}` keeps it below {at}",
                text::lossy(name)
            )));
        }
        let own = file.outline.directive_at(place.offset).map(|index| &file.outline.directives[index]);
        let edges = self.facts.graph().from(place.file).iter().filter(|edge| edge.to == header);
        let mut lines = edges.map(|edge| &file.outline.directives[edge.directive]);
        match (own, lines.find(|later| own.is_some_and(|own| own.branch == later.branch))) {
            (Some(own), Some(later)) => {
                let (moved, removal) = taken_away(place.file, file, later);
                let at = text::line_start(&file.bytes, own.span.start);
                Ok(vec![Edit::lines(place.file, at, Frame::default(), vec![moved]), removal])
            }
            _ => Ok(require_include(self.sema, place, Header::File(header))?.into_iter().collect()),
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
