//! What every action that adds a guard needs: extents that keep `#if` balanced, and the guard's own header.

use super::Context;
use super::actions::include::{Header, require_include};
use crate::change::{Blocked, Edit, EditKind, Guard};
use crate::facts::{Entity, File, FileId, Loc, Optional, Place, Role, macros_in, negation};
use crate::scan::{Decl, DeclKind, DirectiveKind, Kind, Tok, Toks, Traits};
use crate::text::{self, Span};

impl Optional {
    pub(super) fn guard(&self) -> Guard {
        Guard { condition: self.condition.clone(), labelled: false }
    }
}

/// All declarators of a declaration, with the class that it defines.
pub fn whole_declaration(entity: &Entity) -> Toks {
    let firsts = declared_together(entity).into_iter().map(|other| other.first);
    firsts.fold(entity.decl.first, Tok::min)..entity.decl.end
}

/// A function or a variable that is `static`, or in a namespace without a name.
pub fn is_file_local(entity: &Entity) -> bool {
    let (code, outer) = (entity.code(), entity.code().parent(&entity.decl));
    outer.is_some_and(|outer| outer.name == 0 && code.kind(outer.first) == Kind::Namespace)
        || entity.decl.is(Traits::STATIC) && outer.is_none_or(|outer| outer.kind == DeclKind::Namespace)
}

/// What one declaration declares, such as a class and a variable of it.
pub fn declared_together(entity: &Entity) -> Vec<Decl> {
    let decl = &entity.decl;
    let Some((before, after)) = entity.code().decls.split_at_checked(decl.index as usize) else { return Vec::new() };
    // The members of a class lie between it and its variables.
    let before = before
        .iter()
        .rev()
        .take_while(|other| other.index != decl.parent && (other.parent != decl.parent || other.end == decl.end));
    let after = after.iter().take_while(|other| other.first < decl.end);
    before.chain(after).filter(|other| other.end == decl.end && other.parent == decl.parent).copied().collect()
}

impl<'f> Context<'_, 'f> {
    /// The tokens with the attributes before them, grown over the directives that they need to be balanced.
    pub fn extent(&self, from: Loc<'f>, tokens: Toks) -> Result<Span, Blocked> {
        let (file, code) = (self.file(from.source.file), from.code());
        let mut span = code.span_of(tokens.clone());
        let attributes =
            code.masked_before(tokens.start..tokens.start + 1).iter().rev().take_while(|masked| !masked.is_brace);
        // A macro on a line far above is no attribute of this declaration.
        for masked in attributes {
            let between = Span::new(masked.span().end, span.start).of(&file.bytes);
            let is_apart =
                between.split(|&byte| byte == b'\n').skip(1).filter(|line| line.trim_ascii().is_empty()).count() > 1;
            if is_apart && !between.contains(&b'#') {
                break;
            }
            span.start = masked.span().start;
        }
        span.start = with_pragmas_above(file, span.start);
        let room = Span::new(code.span(tokens.start - 1).end, code.span(tokens.end).start);
        let grown = balanced(file, span).filter(|grown| room.covers(*grown));
        grown.ok_or_else(|| Blocked(format!("an #if divides the code at {}", file.place(span.start))))
    }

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
            } else if !headers
                .iter()
                .any(|&header| self.included_at(place).has_file(header) != crate::facts::Answer::No)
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
                let spelled = text::lossy(later.span.of(&file.bytes));
                // An include that was a paragraph of its own takes one of the blank lines around it along.
                let (old, is_blank) = (line(later.span), |line: Span| line.of(&file.bytes).trim_ascii().is_empty());
                let below = line(Span::at(old.end));
                let is_alone = is_blank(below) && text::previous_line(&file.bytes, old.start).is_some_and(is_blank);
                Ok(vec![
                    Edit::lines(place.file, line(own.span).start, vec![spelled]),
                    Edit::replace(place.file, Span::new(old.start, if is_alone { below.end } else { old.end }), ""),
                ])
            }
            _ => Ok(require_include(self, place, Header::File(header))?.into_iter().collect()),
        }
    }

    /// The line after the includes and the include guard at the top of a file, before `place`.
    pub fn after_preamble(&self, place: Place, is_always: impl Fn(Option<usize>) -> bool) -> usize {
        let (file, code) = (self.file(place.file), &self.source(place.file).code);
        let first_word = code.masked.first().map_or(usize::MAX, |masked| masked.span().start).min(code.span(1).start);
        let preamble =
            file.outline.live().map(|(_, line)| line).take_while(|line| line.span.end <= first_word.min(place.offset));
        let ends_it = |line: &&crate::scan::Directive| {
            let is_guard = line.kind == DirectiveKind::Define
                && line.branch.is_some_and(|branch| file.outline.branches[branch].include_guard);
            is_always(line.branch)
                && (is_guard
                    || matches!(line.kind, DirectiveKind::Include | DirectiveKind::Pragma | DirectiveKind::Endif))
        };
        preamble
            .filter(ends_it)
            .last()
            .map_or(text::content_start(&file.bytes), |line| text::next_line(&file.bytes, line.span.end))
    }

    /// Adds lines, at file scope and before `place`, that only a build without the feature sees.
    pub fn lines_without(&self, optional: &Optional, place: Place, lines: Vec<String>) -> Result<Vec<Edit>, Blocked> {
        let file = self.file(place.file);
        let outline = &file.outline;
        let around: Vec<usize> = outline.enclosing(outline.branch_at(place.offset)).collect();
        let is_always = |branch: Option<usize>| {
            branch.is_none_or(|branch| around.contains(&branch))
                || !optional.world.branch(place.file, branch).no.meets(&optional.off)
        };
        let framed = |at: usize, opening: Vec<String>, closing: Vec<String>| Edit {
            file: place.file,
            kind: EditKind::Lines { at, opening, lines: lines.clone(), closing },
        };
        let earlier: Vec<_> = outline.live().filter(|(_, line)| line.span.start < place.offset).collect();
        // A standard header cannot be included in a namespace or in `extern "C"`.
        let code = &self.source(place.file).code;
        let fits_at = |offset: usize| {
            let next = code.token_from(offset);
            let outermost = std::iter::successors(code.decl_at(next), |decl| code.parent(decl)).last();
            outermost.is_none_or(|decl| decl.first >= next) || !lines.iter().any(|line| line.starts_with('#'))
        };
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
                    return Ok(vec![framed(text::line_start(&file.bytes, closer.span.start), Vec::new(), Vec::new())]);
                }
                let left_over = group.iter().fold(optional.on.clone(), |left, &arm| left.and(&truth(arm).no));
                let has_else = group
                    .iter()
                    .any(|&arm| outline.directives[outline.branches[arm].opener].kind == DirectiveKind::Else);
                let is_taken_without = group.iter().any(|&arm| truth(arm).yes.meets(&optional.off));
                if left_over.is_empty() && !has_else && !is_taken_without && is_always(outline.branches[branch].parent)
                {
                    let at = text::line_start(&file.bytes, endif.span.start);
                    return Ok(vec![framed(
                        at,
                        vec![text::lossy(&file.bytes[at..endif.keyword.start]) + "else"],
                        Vec::new(),
                    )]);
                }
            }
        }
        let at = anchor.unwrap_or_else(|| self.after_preamble(place, is_always));
        let test = Guard { condition: negation(&optional.condition), labelled: false };
        let mut edits = self.include_condition(optional, Place { offset: at, ..place })?;
        let blank = (at > text::content_start(&file.bytes)).then(String::new);
        edits.push(framed(
            at,
            blank.into_iter().chain([format!("#{}", test.opening())]).collect(),
            vec!["#endif".to_owned()],
        ));
        Ok(edits)
    }
}

/// `#pragma unroll` belongs to what follows it.
fn with_pragmas_above(file: &File, mut start: usize) -> usize {
    while let Some(pragma) = file.outline.directives[..file.outline.count_until(start.saturating_sub(1))].last() {
        let is_attached = text::skip_blanks(&file.bytes, text::next_line(&file.bytes, pragma.span.end)) == start;
        let applies_to_next = matches!(
            pragma.name(&file.bytes).of(&file.bytes),
            b"unroll" | b"omp" | b"nv_exec_check_disable" | b"hd_warning_disable"
        );
        if pragma.kind != DirectiveKind::Pragma || !is_attached || !applies_to_next {
            break;
        }
        start = pragma.span.start;
    }
    start
}

/// The span with the whole of each `#if` group that it starts or ends in, or of which it holds two arms.
fn balanced(file: &File, mut span: Span) -> Option<Span> {
    let outline = &file.outline;
    let branch_before = |offset: usize| outline.branch_at(offset.saturating_sub(1)).filter(|_| offset > 0);
    let [starts, ends] =
        [span.start, span.end].map(|offset| outline.enclosing(branch_before(offset)).collect::<Vec<_>>());
    for &branch in starts
        .iter()
        .filter(|branch| !ends.contains(branch))
        .chain(ends.iter().filter(|branch| !starts.contains(branch)))
    {
        let group = outline.group(branch);
        span.start = span.start.min(outline.directives[outline.branches[group[0]].opener].span.start);
        span.end = span.end.max(outline.directives[outline.branches[*group.last()?].closer?].span.end);
    }
    Some(span)
}
