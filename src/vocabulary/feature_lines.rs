//! The lines that a feature's guard needs elsewhere in a file: its condition's header, and what stands in for the library.

use super::Context;
use super::including::{Header, after_preamble, require_include};
use crate::change::{Blocked, Condition, Edit, Frame, Guard, Line};
use crate::facts::{Answer, FileId, Optional, Place, Role, macros_in, negation};
use crate::scan::DirectiveKind;
use crate::text::{self, Span};

impl Optional {
    pub(super) fn guard(&self) -> Guard {
        Guard { condition: self.condition.clone(), labelled: false }
    }
}

impl Context<'_, '_> {
    /// The edits after which the macros of the condition are defined at a place, as they are in the rest of the project.
    pub fn include_condition(&self, optional: &Optional, place: Place) -> Result<Vec<Edit>, Blocked> {
        let file = self.file(place.file);
        // All guards of a file ask at one place, so that they agree.
        let first = file
            .outline
            .live()
            .find(|(index, _)| self.is_include_of(optional, place.file, *index))
            .map(|(_, line)| line.span.start);
        let first =
            first.filter(|&offset| offset < place.offset && self.is_exposed(optional, Place { offset, ..place }));
        let place = Place { offset: first.unwrap_or(place.offset), ..place };
        let mut edits = Vec::new();
        for name in macros_in(optional.condition.as_bytes()) {
            let definitions = self
                .definitions(name)
                .iter()
                .filter(|found| !self.is_default_of_zero(**found) || optional.condition.contains("defined"));
            let is_header = |id: &FileId| {
                matches!(self.file(*id).role, Role::Header | Role::HeaderTemplate) && !optional.library.contains(*id)
            };
            let headers: Vec<FileId> = definitions.map(|found| found.file).filter(is_header).collect();
            if let Some(own) = self.definitions(name).iter().find(|found| found.file == place.file) {
                if self.place_of(*own).offset > place.offset {
                    return Err(Blocked(format!(
                        "`{}` is defined only later, at {}",
                        text::lossy(name),
                        self.describe(self.place_of(*own))
                    )));
                }
            } else if !headers.iter().any(|&header| self.included_at(place).has_file(header) != Answer::No)
                && let Some(&header) = headers.iter().max_by_key(|&&header| self.graph().to(header).len())
            {
                edits.extend(self.include_early(place, header)?);
            }
        }
        Ok(edits)
    }

    /// Moves a later include of the header up, or adds one.
    fn include_early(&self, place: Place, header: FileId) -> Result<Vec<Edit>, Blocked> {
        let file = self.file(place.file);
        let line =
            |span: Span| Span::new(text::line_start(&file.bytes, span.start), text::next_line(&file.bytes, span.end));
        let own = file.outline.directive_at(place.offset).map(|index| &file.outline.directives[index]);
        let mut later = self
            .graph()
            .from(place.file)
            .iter()
            .filter(|edge| edge.to == header)
            .map(|edge| &file.outline.directives[edge.directive]);
        match (own, later.find(|later| own.is_some_and(|own| own.branch == later.branch))) {
            (Some(own), Some(later)) => {
                let moved = Span::new(text::line_start(&file.bytes, later.span.start), later.span.end).of(&file.bytes);
                // An include that was a paragraph of its own takes one of the blank lines around it along.
                let (old, is_blank) = (line(later.span), |line: Span| line.of(&file.bytes).trim_ascii().is_empty());
                let below = line(Span::at(old.end));
                let is_alone = is_blank(below) && text::previous_line(&file.bytes, old.start).is_some_and(is_blank);
                Ok(vec![
                    Edit::lines(place.file, line(own.span).start, Frame::default(), vec![Line::Copied(moved.to_vec())]),
                    Edit::replace(place.file, Span::new(old.start, if is_alone { below.end } else { old.end }), ""),
                ])
            }
            _ => Ok(require_include(self, place, Header::File(header))?.into_iter().collect()),
        }
    }

    /// Adds lines, at file scope and before `place`, that only a build without the feature sees.
    pub fn lines_without(&self, optional: &Optional, place: Place, lines: Vec<Line>) -> Result<Vec<Edit>, Blocked> {
        let file = self.file(place.file);
        let outline = &file.outline;
        let around: Vec<usize> = outline.enclosing(outline.branch_at(place.offset)).collect();
        let is_always = |branch: Option<usize>| {
            branch.is_none_or(|branch| around.contains(&branch))
                || !optional.world.branch(place.file, branch).no.meets(&optional.off)
        };
        let framed = |at: usize, frame: Frame| Edit::lines(place.file, at, frame, lines.clone());
        let earlier: Vec<_> = outline.live().filter(|(_, line)| line.span.start < place.offset).collect();
        // A standard header cannot be included in a namespace or in `extern "C"`.
        let code = &self.source(place.file).code;
        let has_include = lines.iter().any(|line| matches!(line, Line::Include(_)));
        let fits_at = |offset: usize| !has_include || code.is_at_file_scope(offset);
        let own_includes = earlier
            .iter()
            .filter(|(index, line)| self.is_include_of(optional, place.file, *index) && fits_at(line.span.end));
        let mut anchor = None;
        for (_, include) in own_includes {
            let at = Place { offset: include.span.start, ..place };
            if self.is_exposed(optional, at) && is_always(include.branch) {
                let mut edits = self.include_condition(optional, at)?;
                edits.push(Edit::wrap(place.file, include.span, &optional.guard(), lines));
                return Ok(edits);
            }
            for branch in outline.enclosing(include.branch).take_while(|branch| !around.contains(branch)) {
                let group = outline.group(branch);
                let end_of = |arm: usize| outline.branches[arm].closer.map(|closer| &outline.directives[closer]);
                let Some(endif) = end_of(group[group.len() - 1]) else { continue };
                anchor = Some(text::next_line(&file.bytes, endif.span.end))
                    .filter(|_| is_always(outline.branches[branch].parent))
                    .or(anchor);
                let truth = |arm: usize| optional.world.branch(place.file, Some(arm));
                let is_just_off =
                    |arm: &&usize| !truth(**arm).yes.meets(&optional.on) && !truth(**arm).no.meets(&optional.off);
                if let Some(closer) = group.iter().find(is_just_off).and_then(|&arm| end_of(arm)) {
                    return Ok(vec![framed(text::line_start(&file.bytes, closer.span.start), Frame::default())]);
                }
                let left_over = group.iter().fold(optional.on.clone(), |left, &arm| left.and(&truth(arm).no));
                let has_else = group
                    .iter()
                    .any(|&arm| outline.directives[outline.branches[arm].opener].kind == DirectiveKind::Else);
                let is_taken_without = group.iter().any(|&arm| truth(arm).yes.meets(&optional.off));
                if left_over.is_empty() && !has_else && !is_taken_without && is_always(outline.branches[branch].parent)
                {
                    let at = text::line_start(&file.bytes, endif.span.start);
                    return Ok(vec![framed(at, Frame::under(Condition::Otherwise))]);
                }
            }
        }
        let at = anchor.unwrap_or_else(|| after_preamble(self, place, is_always));
        let test = Guard { condition: negation(&optional.condition), labelled: false };
        let mut edits = self.include_condition(optional, Place { offset: at, ..place })?;
        let blank_before = at > text::content_start(&file.bytes);
        edits.push(framed(at, Frame { blank_before, ..Frame::under(Condition::New(test, Vec::new())) }));
        Ok(edits)
    }
}
