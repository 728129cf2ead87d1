//! The lines that stand in for a library in a build without it, and where in a file they go.

use crate::change::{Blocked, Condition, Edit, Frame, Guard, Line};
use crate::config::NamePatterns;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::DirectiveKind;
use crate::project::{FileId, Place, macros_in, negation};
use crate::rule::{after_preamble, below_includes};
use crate::text;

impl Features<'_, '_> {
    /// The condition as a file spells it: the alternative that it tests, or else that the nearest file does.
    pub fn condition_in<'o>(&self, optional: &'o OptionalFeature, id: FileId) -> &'o str {
        let own = &self.facts.file(id).path;
        let nearness = |guard: &&String| {
            let names = macros_in(guard.as_bytes());
            let testers = self.facts.project.files().filter(|(other, _)| self.facts.names_any(*other, &names));
            testers.map(|(_, file)| file.path.iter().zip(own).take_while(|(a, b)| a == b).count()).max()
        };
        match &optional.alternatives[..] {
            [] | [_] => &optional.condition,
            several => several.iter().max_by_key(nearness).unwrap_or(&optional.condition),
        }
    }

    pub(super) fn guard(&self, optional: &OptionalFeature, file: FileId) -> Guard {
        Guard { condition: self.condition_in(optional, file).to_owned(), labelled: false }
    }

    /// The frame of lines that only a build without the feature sees.
    pub(super) fn frame_without(&self, optional: &OptionalFeature, file: FileId) -> Frame {
        let guard = Guard { condition: negation(self.condition_in(optional, file)), labelled: false };
        Frame::under(Condition::New(guard, Vec::new()))
    }

    /// The version of a library can be tested only after its header, and only where the build has that library.
    fn after_library(&self, headers: &NamePatterns, place: Place) -> usize {
        let (file, code) = (self.facts.file(place.file), &self.facts.source(place.file).code);
        let earlier = file.outline.live().map(|(_, line)| line).filter(|line| line.span.end < place.offset);
        let mut own = earlier
            .filter(|line| line.include(&file.bytes).is_some_and(|it| headers.matches(file.spelling(it.header))));
        let arms = file.outline.enclosing(file.outline.branch_at(place.offset));
        let starts = arms.map(|arm| file.outline.directives[file.outline.branches[arm].opener].span.end);
        let start = starts.filter(|&end| code.is_at_file_scope(end)).max().map(|end| text::next_line(&file.bytes, end));
        let after_include = own.next().map(|line| text::next_line(&file.bytes, line.span.end));
        after_include.unwrap_or_else(|| below_includes(self.sema, place).max(start.unwrap_or_default()))
    }

    /// Adds lines, at file scope and before `place`, that only a build without the feature sees.
    pub fn lines_without(
        &self,
        optional: &OptionalFeature,
        place: Place,
        lines: Vec<Line>,
    ) -> Result<Vec<Edit>, Blocked> {
        let file = self.facts.file(place.file);
        let outline = &file.outline;
        if let Some(headers) = &self.feature(optional).newer_part_of {
            let frame = self.frame_without(optional, place.file);
            return Ok(vec![Edit::lines(place.file, self.after_library(headers, place), frame, lines)]);
        }
        let around: Vec<usize> = outline.enclosing(outline.branch_at(place.offset)).collect();
        let is_always = |branch: Option<usize>| {
            branch.is_none_or(|branch| around.contains(&branch))
                || !optional.world.branch(place.file, branch).no.meets(&optional.off)
        };
        let framed = |at: usize, frame: Frame| Edit::lines(place.file, at, frame, lines.clone());
        let earlier: Vec<_> = outline.live().filter(|(_, line)| line.span.start < place.offset).collect();
        // A standard header cannot be included in a namespace or in `extern "C"`.
        let code = &self.facts.source(place.file).code;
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
                edits.push(Edit::wrap(place.file, include.span, &self.guard(optional, place.file), lines));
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
        let at = anchor.unwrap_or_else(|| after_preamble(self.sema, place, is_always));
        let mut edits = self.include_condition(optional, Place { offset: at, ..place })?;
        let blank_before = at > text::content_start(&file.bytes);
        edits.push(framed(at, Frame { blank_before, ..self.frame_without(optional, place.file) }));
        Ok(edits)
    }
}
