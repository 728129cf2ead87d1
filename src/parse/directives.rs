//! Finds a file's directives and its `#if` structure, without lexing the code between them.

use super::lexer::{Joined, is_name_byte, spliced_name_end, without_splices, words};
use super::trivia::{comment_end, is_raw_prefix, quoted_end, raw_string_end, skip_splices, skip_trivia, splice_end};
use super::{MAX_DEPTH, MAX_FILE_BYTES, Refusal};
use crate::text::{self, Span, is_line_break};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Elifdef,
    Elifndef,
    Else,
    Endif,
    Include,
    Define,
    /// `#cmakedefine` or the like in the template of a generated header.
    Configured,
    Undef,
    Error,
    Pragma,
    Other,
}

impl DirectiveKind {
    fn of(keyword: &[u8]) -> Self {
        match keyword {
            b"if" => Self::If,
            b"ifdef" => Self::Ifdef,
            b"ifndef" => Self::Ifndef,
            b"elif" => Self::Elif,
            b"elifdef" => Self::Elifdef,
            b"elifndef" => Self::Elifndef,
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            b"include" | b"include_next" | b"import" => Self::Include,
            b"define" => Self::Define,
            b"cmakedefine" | b"cmakedefine01" | b"mesondefine" => Self::Configured,
            b"undef" => Self::Undef,
            b"error" => Self::Error,
            b"pragma" => Self::Pragma,
            _ => Self::Other,
        }
    }

    pub fn opens_group(self) -> bool {
        matches!(self, Self::If | Self::Ifdef | Self::Ifndef)
    }

    pub fn continues_group(self) -> bool {
        matches!(self, Self::Elif | Self::Elifdef | Self::Elifndef | Self::Else)
    }

    pub fn is_conditional(self) -> bool {
        self.opens_group() || self.continues_group() || self == Self::Endif
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    /// From the `#` to the end of the logical line.
    pub span: Span,
    pub keyword: Span,
    /// The branch that the text after this directive lies in.
    pub branch: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Define {
    pub name: Span,
    /// Between the parentheses of a function-like macro.
    pub parameters: Option<Span>,
    pub body: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Include {
    /// Between the quotes or angle brackets.
    pub header: Span,
    pub quoted: bool,
}

impl Directive {
    pub fn operand(&self, text: &[u8]) -> Span {
        Span::new(skip_trivia(&text[..self.span.end], self.keyword.end), self.span.end)
    }

    /// The macro that the directive defines, removes or tests.
    pub fn name(&self, text: &[u8]) -> Span {
        let start = self.operand(text).start;
        Span::new(start, spliced_name_end(text, start))
    }

    pub fn define(&self, text: &[u8]) -> Option<Define> {
        let name = (self.kind == DirectiveKind::Define).then(|| self.name(text)).filter(|name| !name.is_empty())?;
        let rest = Span::new(skip_splices(text, name.end).min(self.span.end), self.span.end);
        if !rest.of(text).starts_with(b"(") {
            return Some(Define { name, parameters: None, body: Span::new(name.end, rest.end) });
        }
        let close = rest.start + memchr::memchr(b')', rest.of(text))?;
        Some(Define { name, parameters: Some(Span::new(rest.start + 1, close)), body: Span::new(close + 1, rest.end) })
    }

    pub fn include(&self, text: &[u8]) -> Option<Include> {
        let operand = (self.kind == DirectiveKind::Include).then(|| self.operand(text))?;
        let (closer, rest) = match operand.of(text) {
            [b'"', rest @ ..] => (b'"', rest),
            [b'<', rest @ ..] => (b'>', rest),
            _ => return None,
        };
        let start = operand.start + 1;
        Some(Include { header: Span::new(start, start + memchr::memchr(closer, rest)?), quoted: closer == b'"' })
    }
}

/// One arm of an `#if` group. The numbers index the outline's directives and branches.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub opener: usize,
    /// The `#elif`, `#else` or `#endif` that ends it.
    pub closer: Option<usize>,
    pub parent: Option<usize>,
    /// The arm before this one in its group.
    pub previous: Option<usize>,
    /// Under `#if 0` or an `#ifdef` right after its `#undef`, or only for Doxygen: it need not even be code.
    pub dead: bool,
    pub include_guard: bool,
}

#[derive(Debug, Default)]
pub struct Outline {
    pub directives: Vec<Directive>,
    pub branches: Vec<Branch>,
    /// Groups that are never closed, and closers that close nothing.
    pub unbalanced: usize,
    joined: Joined,
}

impl Outline {
    pub fn scan(text: &[u8]) -> Result<Self, Refusal> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Refusal::TooLarge);
        }
        if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
            return Err(Refusal::Utf16);
        }
        if memchr::memchr(0, text).is_some() {
            return Err(Refusal::Binary);
        }
        let mut outline = Self::default();
        let mut depth = 0;
        let mut at = text::content_start(text);
        // Only blanks and comments lie between this offset and the start of its line.
        let mut line_is_empty_until = at;
        while let Some(found) = memchr::memchr3(b'#', b'/', b'"', &text[at..]) {
            at += found;
            let first = || text::starts_line(text, at) || text::skip_blanks_back(text, at) == line_is_empty_until;
            at = match text[at] {
                b'#' if first() => {
                    let directive = read_directive(text, at);
                    outline.push(text, directive, &mut depth)?;
                    directive.span.end
                }
                b'"' => string_end(text, at),
                _ => match comment_end(text, at) {
                    Some(end) if text[at + 1] == b'*' && first() => {
                        line_is_empty_until = end;
                        end
                    }
                    end => end.unwrap_or(at + 1),
                },
            };
        }
        outline.unbalanced += depth;
        outline.mark_include_guards(text);
        Ok(outline)
    }

    fn push(&mut self, text: &[u8], mut directive: Directive, depth: &mut usize) -> Result<(), Refusal> {
        let current = self.directives.last().and_then(|last| last.branch);
        let index = self.directives.len();
        let kind = directive.kind;
        if memchr::memchr(b'\\', directive.span.of(text)).is_some() {
            let name = directive.include(text).map_or_else(|| directive.name(text), |include| include.header);
            if name.of(text).iter().copied().any(is_line_break) {
                self.joined.add(text, name);
            }
        }
        directive.branch = current;
        let mut previous = None;
        if kind.continues_group() || kind == DirectiveKind::Endif {
            let Some(ended) = current else {
                self.unbalanced += 1;
                self.directives.push(Directive { kind: DirectiveKind::Other, ..directive });
                return Ok(());
            };
            self.branches[ended].closer = Some(index);
            directive.branch = self.branches[ended].parent;
            previous = Some(ended);
            *depth -= 1;
        }
        if kind.opens_group() || kind.continues_group() {
            *depth += 1;
            if *depth > MAX_DEPTH {
                return Err(Refusal::DeepConditions);
            }
            let parent = directive.branch;
            let never = matches!(kind, DirectiveKind::If | DirectiveKind::Elif)
                && matches!(self.spelling(text, directive.name(text)), b"0" | b"false")
                && words(text, directive.operand(text)).len() == 1;
            let earlier = previous.map(|previous| &self.directives[self.branches[previous].opener]);
            let is_for_documentation = tests_documentation(text, &directive) == Some(true)
                || earlier.is_some_and(|earlier| tests_documentation(text, earlier) == Some(false));
            let is_just_removed = directive.kind == DirectiveKind::Ifdef
                && self.directives.last().is_some_and(|last| {
                    last.kind == DirectiveKind::Undef && last.name(text).of(text) == directive.name(text).of(text)
                });
            let dead = never || is_just_removed || is_for_documentation || self.is_dead(parent);
            directive.branch = Some(self.branches.len());
            self.branches.push(Branch { opener: index, closer: None, parent, previous, dead, include_guard: false });
        }
        self.directives.push(directive);
        Ok(())
    }

    fn mark_include_guards(&mut self, text: &[u8]) {
        let directives = &self.directives;
        for branch in &mut self.branches {
            let (Some(closer), opener) = (branch.closer, &directives[branch.opener]) else { continue };
            let mut inside =
                directives[branch.opener + 1..].iter().skip_while(|next| next.kind == DirectiveKind::Pragma);
            let Some(define) = inside.next().and_then(|next| next.define(text)) else { continue };
            let tested = words(text, opener.operand(text));
            let tested: Vec<&[u8]> =
                tested.iter().map(|word| &*word.text).filter(|word| !matches!(*word, b"(" | b")")).collect();
            let name = self.joined.spelling(text, define.name);
            let tests_name = match opener.kind {
                DirectiveKind::Ifndef => tested == [name],
                DirectiveKind::If => tested == [b"!", &b"defined"[..], name],
                _ => false,
            };
            let holds_more =
                !Span::new(define.body.end, directives[closer].span.start).of(text).trim_ascii().is_empty();
            let wraps_file = branch.parent.is_none() && closer + 1 == directives.len();
            branch.include_guard = tests_name
                && holds_more
                && directives[closer].kind == DirectiveKind::Endif
                && (wraps_file || words(text, define.body).is_empty());
        }
    }

    /// In Autoconf's template of a header, `#undef` stands where the macro may get defined.
    pub fn into_template(mut self, text: &[u8]) -> Self {
        let is_autoconf = self.directives.iter().all(|line| line.kind != DirectiveKind::Configured);
        let defined: Vec<&[u8]> =
            self.directives.iter().filter_map(|line| Some(line.define(text)?.name.of(text))).collect();
        for line in self.directives.iter_mut().filter(|line| is_autoconf && line.kind == DirectiveKind::Undef) {
            if !defined.contains(&line.name(text).of(text)) {
                line.kind = DirectiveKind::Configured;
            }
        }
        self
    }

    /// The macro's or header's name that a directive has at this span, without any backslash-newline in it.
    pub fn spelling<'a>(&'a self, text: &'a [u8], name: Span) -> &'a [u8] {
        self.joined.spelling(text, name)
    }

    pub fn is_dead(&self, branch: Option<usize>) -> bool {
        branch.is_some_and(|branch| self.branches[branch].dead)
    }

    /// Whether a directive starts inside a span, or at its end.
    pub fn divides(&self, span: Span) -> bool {
        self.count_until(span.start) != self.count_until(span.end)
    }

    /// How many directives start at or before `offset`.
    pub fn count_until(&self, offset: usize) -> usize {
        self.directives.partition_point(|directive| directive.span.start <= offset)
    }

    pub fn directive_at(&self, offset: usize) -> Option<usize> {
        self.count_until(offset).checked_sub(1).filter(|&index| self.directives[index].span.contains(offset))
    }

    pub fn branch_at(&self, offset: usize) -> Option<usize> {
        self.directives[self.count_until(offset).checked_sub(1)?].branch
    }

    /// A branch and those around it, innermost first.
    pub fn enclosing(&self, branch: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(branch, |&branch| self.branches[branch].parent)
    }

    /// Whether no `#if` but the include guard is around a branch.
    pub fn is_unconditional(&self, branch: Option<usize>) -> bool {
        self.enclosing(branch).all(|branch| self.branches[branch].include_guard)
    }

    /// The directives that are not under `#if 0`, with their numbers.
    pub fn live(&self) -> impl Iterator<Item = (usize, &Directive)> {
        self.directives.iter().enumerate().filter(|(_, directive)| !self.is_dead(directive.branch))
    }

    /// Every arm of the group that `branch` belongs to, in order.
    pub fn group(&self, branch: usize) -> Vec<usize> {
        let first = std::iter::successors(Some(branch), |&arm| self.branches[arm].previous).last();
        let next = |&arm: &usize| {
            let closer = &self.directives[self.branches[arm].closer?];
            closer.branch.filter(|_| closer.kind.continues_group())
        };
        std::iter::successors(first, next).collect()
    }
}

/// For a test of nothing but a macro that Doxygen defines, whether it asks for that macro or for its absence.
fn tests_documentation(text: &[u8], opener: &Directive) -> Option<bool> {
    opener.span.of(text).windows(7).find(|part| part == b"DOXYGEN")?;
    let tested = words(text, opener.operand(text));
    let tested: Vec<&[u8]> =
        tested.iter().map(|word| &*word.text).filter(|word| !matches!(*word, b"(" | b")" | b"defined")).collect();
    match tested[..] {
        [name] | [b"!", name] if name.windows(7).any(|part| part == b"DOXYGEN") => {
            Some(tested.len() == 1 && !matches!(opener.kind, DirectiveKind::Ifndef | DirectiveKind::Elifndef))
        }
        _ => None,
    }
}

fn read_directive(text: &[u8], hash: usize) -> Directive {
    let start = skip_trivia(text, hash + 1);
    let keyword = Span::new(start, spliced_name_end(text, start));
    let is_split = keyword.of(text).contains(&b'\\');
    let kind =
        if is_split { DirectiveKind::of(&without_splices(text, keyword)) } else { DirectiveKind::of(keyword.of(text)) };
    let mut end = keyword.end;
    while let Some(&byte) = text.get(end).filter(|&&byte| !is_line_break(byte)) {
        let skipped = match byte {
            b'/' => comment_end(text, end),
            b'\\' => splice_end(text, end),
            b'"' => Some(string_end(text, end)),
            b'<' if kind == DirectiveKind::Include => {
                memchr::memchr(b'>', &text[end..text::line_end(text, end)]).map(|length| end + length)
            }
            _ => None,
        };
        end = skipped.unwrap_or(end + 1);
    }
    Directive { kind, span: Span::new(hash, end), keyword, branch: None }
}

/// The end of whatever the double quote at `at` belongs to: a string, a raw string or a character.
fn string_end(text: &[u8], at: usize) -> usize {
    let before = &text[..at];
    if text.get(at + 1) == Some(&b'\'') && (before.ends_with(b"'") || before.ends_with(b"'\\")) {
        return at + 2;
    }
    let prefix = before.iter().rev().take(4).take_while(|&&byte| is_name_byte(byte)).count();
    let raw = if is_raw_prefix(&before[at - prefix..]) { raw_string_end(text, at) } else { None };
    raw.or_else(|| quoted_end(text, at)).unwrap_or_else(|| text::line_end(text, at))
}
