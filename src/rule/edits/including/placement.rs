//! Where a maintainer would put a new `#include`, or other lines at the top of a file.

use bstr::ByteSlice;

use crate::change::{Blocked, Condition, Edit, Frame, Line};
use crate::libraries::is_standard_header;
use crate::parse::{Code, Directive, DirectiveKind, skip_trivia};
use crate::project::{File, FileId, Place, is_legal_notice};
use crate::sema::{Sema, condition};
use crate::text::{self, Span};

/// The start of a line, and whether a blank line must come before and after what is put there.
struct Spot {
    at: usize,
    blank_before: bool,
    blank_after: bool,
}

/// A header that is not `portable` stays under the conditions around the place: other builds may not have it.
pub fn edit(sema: &Sema, place: Place, operand: &str, portable: bool) -> Result<Edit, Blocked> {
    let (file, code) = (sema.facts.file(place.file), &*sema.facts.source(place.file).code);
    let outline = &file.outline;
    if matches!(code.text(1), b"module" | b"export") {
        return Err(Blocked(format!("{} is a module unit, so {operand} must be added by hand", file.name())));
    }
    let mut around: Vec<usize> = outline.enclosing(outline.branch_at(place.offset)).collect();
    around.reverse();
    let can_hold = |&&branch: &&usize| {
        let opener = &outline.directives[outline.branches[branch].opener];
        code.is_at_file_scope(opener.span.end) && (!portable || outline.branches[branch].include_guard)
    };
    let (outer, inner) = around.split_at(around.iter().take_while(can_hold).count());
    let top = Top::of(file, code, outer.last().copied(), place.offset);
    let repeated = if portable { &[] } else { inner };
    let spot = if repeated.is_empty() { top.among_includes(operand) } else { None };
    let spot = spot.unwrap_or_else(|| top.own_paragraph());
    if let Some(name) = repeated.iter().find_map(|&branch| changed_after(file, branch, spot.at)) {
        let (name, place) = (text::lossy(&name), sema.facts.describe(place));
        return Err(Blocked(format!("{place} needs {operand} only under `{name}`, which is set below the includes")));
    }
    let condition = if repeated.is_empty() { Condition::Same } else { Condition::Repeated(repeated.to_vec()) };
    let frame = Frame { condition, blank_before: spot.blank_before, blank_after: spot.blank_after };
    Ok(Edit::lines(place.file, spot.at, frame, vec![Line::Include(operand.into())]))
}

/// The line after the includes and the include guard at the top of a file, before `place`.
pub fn after_preamble(sema: &Sema, place: Place, is_always: impl Fn(Option<usize>) -> bool) -> usize {
    let (file, end) = (sema.facts.file(place.file), sema.facts.source(place.file).code.next_word(0).min(place.offset));
    let preamble = file.outline.live().map(|(_, line)| line).take_while(|line| line.span.end <= end);
    let ends_it = |line: &&Directive| match line.kind {
        DirectiveKind::Define => line.branch.is_some_and(|branch| file.outline.branches[branch].include_guard),
        kind => matches!(kind, DirectiveKind::Include | DirectiveKind::Pragma | DirectiveKind::Endif),
    };
    let last = preamble.filter(|line| is_always(line.branch)).filter(ends_it).last();
    last.map_or(text::content_start(&file.bytes), |line| text::next_line(&file.bytes, line.span.end))
}

/// The line after the run of includes that starts with the directive of this number.
pub fn after_includes(sema: &Sema, id: FileId, first: usize) -> usize {
    let (file, lines) = (sema.facts.file(id), &sema.facts.file(id).outline.directives[first..]);
    let Some(own) = lines.first() else { return text::content_start(&file.bytes) };
    let end = sema.facts.source(id).code.next_word(own.span.end);
    let run = lines.iter().take_while(|line| line.span.end <= end && line.kind != DirectiveKind::Define);
    let ends_it = |line: &&Directive| {
        line.branch == own.branch && matches!(line.kind, DirectiveKind::Include | DirectiveKind::Endif)
    };
    text::next_line(&file.bytes, run.filter(ends_it).last().unwrap_or(own).span.end)
}

/// A macro that a branch tests and that the file itself defines or removes between an offset and the branch.
fn changed_after(file: &File, branch: usize, offset: usize) -> Option<Vec<u8>> {
    let outline = &file.outline;
    let between =
        outline.directives.get(outline.count_until(offset.saturating_sub(1))..outline.branches[branch].opener)?;
    let changes = between.iter().filter(|other| matches!(other.kind, DirectiveKind::Define | DirectiveKind::Undef));
    let names: Vec<&[u8]> = changes.map(|other| file.subject(other)).collect();
    outline.group(branch).into_iter().flat_map(|arm| condition(file, arm)).find(|word| names.contains(&&word[..]))
}

/// The part of a file, or of one of its branches, that comes before any code.
struct Top<'a> {
    file: &'a File,
    branch: Option<usize>,
    span: Span,
    /// The line after the macros that configure the headers of the system.
    configured: usize,
    /// Those after that and directly in the branch, each with its operand.
    includes: Vec<(&'a Directive, &'a [u8])>,
}

impl<'a> Top<'a> {
    fn of(file: &'a File, code: &Code, branch: Option<usize>, limit: usize) -> Self {
        let (outline, bytes) = (&file.outline, &file.bytes[..]);
        let start = branch.map_or(text::content_start(bytes), |branch| {
            text::next_line(bytes, outline.directives[outline.branches[branch].opener].span.end)
        });
        let span = Span::new(start, code.next_word(start).min(limit));
        // A macro such as `_GNU_SOURCE` counts only if it comes before the first header of the C library.
        let is_feature_test = |line: &&Directive| {
            let is_guard = line.branch.is_some_and(|arm| {
                outline.branches[arm].include_guard
                    && outline.directives[outline.branches[arm].opener + 1].span == line.span
            });
            line.kind == DirectiveKind::Define && file.subject(line).starts_with(b"_") && !is_guard
        };
        let inside = || outline.directives.iter().filter(|line| span.covers(line.span));
        let configured = inside()
            .rfind(is_feature_test)
            .and_then(|last| inside().find(|line| line.span.start >= last.span.start && line.branch == branch));
        let configured = configured.map_or(start, |line| text::next_line(bytes, line.span.end));
        let includes = inside()
            .filter(|directive| directive.branch == branch && directive.span.start >= configured)
            .filter_map(|directive| {
                let header = directive.include(bytes)?.header;
                Some((directive, &bytes[header.start - 1..=header.end]))
            });
        Self { file, branch, span, configured, includes: includes.collect() }
    }

    /// In order among the first run of the includes that are most like it.
    fn among_includes(&self, operand: &str) -> Option<Spot> {
        let (bytes, operand) = (&self.file.bytes[..], operand.as_bytes());
        let likeness = |other: &[u8]| likeness(operand, other);
        let best = self.includes.iter().map(|(_, other)| likeness(other)).max().filter(|&best| best > 0)?;
        let first = self.includes.iter().position(|(_, other)| likeness(other) == best)?;
        let mut run = vec![self.includes[first]];
        for pair in self.includes[first..].windows(2) {
            if text::next_line(bytes, pair[0].0.span.end) != text::line_start(bytes, pair[1].0.span.start) {
                break;
            }
            if likeness(pair[1].1) == best {
                run.push(pair[1]);
            }
        }
        let key = |operand: &[u8]| operand[1..operand.len() - 1].to_vec();
        let position = match run.is_sorted_by_key(|(_, other)| key(other)) {
            true => run.partition_point(|(_, other)| key(other) < key(operand)),
            false => run.len(),
        };
        // The first quoted include is often the file's own header or a precompiled one, and must stay first.
        let at = match position.checked_sub(1).or((first == 0 && operand[0] == b'"').then_some(0)) {
            Some(previous) => text::next_line(bytes, run[previous].0.span.end),
            None => text::line_start(bytes, run[0].0.span.start),
        };
        Some(Spot { at, blank_before: false, blank_after: false })
    }

    /// After the includes, else after the licence, the include guard and the macros that configure headers.
    fn own_paragraph(&self) -> Spot {
        let bytes = &self.file.bytes[..];
        let directives = self.file.outline.directives.iter().filter(|directive| self.span.covers(directive.span));
        // The last include, or the `#endif` of the last group that holds one.
        let (mut last, mut has_include) = (None, false);
        for directive in directives {
            has_include |= directive.kind == DirectiveKind::Include;
            if directive.branch == self.branch && std::mem::take(&mut has_include) {
                last = Some(directive);
            }
        }
        let at = match last {
            Some(last) => text::next_line(bytes, last.span.end).max(self.configured),
            None => self.after_comments(self.after_settings().max(self.configured)),
        };
        let is_blank = |line: Span| line.of(bytes).trim().is_empty();
        let opens_branch = self.branch.is_some() && at == self.span.start;
        let blank_before = !opens_branch && text::previous_line(bytes, at).is_some_and(|line| !is_blank(line));
        Spot { at, blank_before, blank_after: !is_blank(Span::new(at, text::line_end(bytes, at))) }
    }

    /// After the include guard and the macros that configure headers.
    fn after_settings(&self) -> usize {
        let (outline, bytes) = (&self.file.outline, &self.file.bytes[..]);
        let configures = |directive: &&Directive| match directive.define(bytes) {
            Some(define) => {
                skip_trivia(bytes, define.body.start) >= define.body.end
                    || define.name.of(bytes).starts_with(b"_")
                    || self.branch.is_some_and(|branch| {
                        let guard = &outline.branches[branch];
                        guard.include_guard && outline.directives[guard.opener + 1].span == directive.span
                    })
            }
            None => directive.kind == DirectiveKind::Pragma && self.file.subject(directive) == b"once",
        };
        let mut own = (outline.directives.iter())
            .filter(|directive| directive.branch == self.branch && self.span.covers(directive.span));
        own.rfind(configures).map_or(self.span.start, |last| text::next_line(bytes, last.span.end))
    }

    /// Past blank lines and comments, but not past a comment that belongs to what follows it.
    fn after_comments(&self, start: usize) -> usize {
        let bytes = &self.file.bytes[..];
        let (mut at, mut paragraph) = (start, start);
        // The comments after a guard are no longer about the file.
        let is_blank_line = |at: usize| text::break_length(bytes, text::skip_blanks(bytes, at)) > 0;
        while at < self.span.end && (start == self.span.start || is_blank_line(at)) {
            let end = skip_trivia(bytes, at);
            if text::break_length(bytes, end) == 0 {
                break;
            }
            let is_blank = end == text::skip_blanks(bytes, at);
            at = text::next_line(bytes, end);
            paragraph = if is_blank { at } else { paragraph };
        }
        if is_legal_notice(&bytes[paragraph..at]) { at } else { paragraph }
    }
}

/// 0 for other delimiters, then more for the same family and the same folder.
fn likeness(a: &[u8], b: &[u8]) -> usize {
    let traits = |operand: &[u8]| {
        let name = &operand[1..operand.len() - 1];
        let is_standard = is_standard_header(name);
        let family = if is_standard { name.ends_with(b".h").to_string() } else { text::lossy(folder(name)) };
        (operand[0], is_standard, family)
    };
    let (a, b) = (traits(a), traits(b));
    [a.0 == b.0, a.1 == b.1, a.2 == b.2].into_iter().take_while(|&same| same).count()
}

fn folder(name: &[u8]) -> &[u8] {
    name.split_once_str("/").map_or(&[], |(first, _)| first)
}
