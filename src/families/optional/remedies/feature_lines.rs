//! The lines that stand in for a library in a build without it, and where in a file they go.

use crate::change::{Blocked, Condition, Edit, Frame, Guard, Line};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::DirectiveKind;
use crate::project::{Place, negation};
use crate::rule::after_preamble;
use crate::text;

impl OptionalFeature {
    pub(super) fn guard(&self) -> Guard {
        Guard { condition: self.condition.clone(), labelled: false }
    }
}

impl Features<'_, '_> {
    /// Adds lines, at file scope and before `place`, that only a build without the feature sees.
    pub fn lines_without(
        &self,
        optional: &OptionalFeature,
        place: Place,
        lines: Vec<Line>,
    ) -> Result<Vec<Edit>, Blocked> {
        let file = self.facts.file(place.file);
        let outline = &file.outline;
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
        let at = anchor.unwrap_or_else(|| after_preamble(self.sema, place, is_always));
        let test = Guard { condition: negation(&optional.condition), labelled: false };
        let mut edits = self.include_condition(optional, Place { offset: at, ..place })?;
        let blank_before = at > text::content_start(&file.bytes);
        edits.push(framed(at, Frame { blank_before, ..Frame::under(Condition::New(test, Vec::new())) }));
        Ok(edits)
    }
}
