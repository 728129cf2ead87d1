//! The tokens of one text, and the ways to walk them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::decl::{Decl, DeclKind};
use super::lexer::{Joined, name_hash};
use super::mask::Masked;
use super::token::{Kind, Token};
use crate::text::Span;

/// How many tokens the type of a conversion operator may have.
const MAX_CONVERSION_TYPE: usize = 64;

/// The number of a token. Token 0 and every number past the last are of kind `End`.
pub type Tok = u32;
pub type Toks = Range<Tok>;

/// The code of a file or a macro, with every `#if` arm and without directives or masked words.
#[derive(Debug)]
pub struct Code {
    pub bytes: Arc<Vec<u8>>,
    pub(super) tokens: Vec<Token>,
    pub(super) joined: Joined,
    pub masked: Vec<Masked>,
    /// The tokens that name a macro of the project.
    pub macro_calls: Vec<Tok>,
    /// Declarations outside function bodies, each before its members.
    pub decls: Vec<Decl>,
    /// The namespace paths that `Decl::namespace` numbers, such as `a::b`.
    pub namespaces: Vec<Box<[u8]>>,
    /// The offsets of the masked words that open or close a namespace.
    pub(super) macro_braces: Vec<usize>,
    /// The hash of each declaration's name with its position, sorted.
    by_name: OnceLock<Vec<(u32, u32)>>,
}

impl Code {
    pub fn empty(bytes: &Arc<Vec<u8>>) -> Self {
        Self {
            bytes: bytes.clone(),
            tokens: vec![Token::new(Kind::End, Span::default())],
            joined: Joined::default(),
            masked: Vec::new(),
            macro_calls: Vec::new(),
            decls: Vec::new(),
            namespaces: vec![Box::default()],
            macro_braces: Vec::new(),
            by_name: OnceLock::new(),
        }
    }

    pub fn all(&self) -> Toks {
        1..self.tokens.len() as Tok
    }

    #[inline]
    pub fn kind(&self, at: Tok) -> Kind {
        self.tokens.get(at as usize).map_or(Kind::End, |token| token.kind)
    }

    /// The kind of the token `distance` before `at`.
    #[inline]
    pub fn kind_before(&self, at: Tok, distance: Tok) -> Kind {
        self.kind(at.saturating_sub(distance))
    }

    #[inline]
    pub fn span(&self, at: Tok) -> Span {
        self.tokens.get(at as usize).map_or_else(|| Span::at(self.bytes.len()), |token| token.span())
    }

    #[inline]
    pub fn text(&self, at: Tok) -> &[u8] {
        self.joined.spelling(&self.bytes, self.span(at))
    }

    /// The same, but a shift is `>>`, although it is lexed as two angles.
    pub fn whole_token(&self, at: Tok) -> &[u8] {
        let is_half = |at: Tok| self.kind(at) == Kind::Greater && self.partner(at).is_none();
        let is_shift =
            |first: Tok| is_half(first) && is_half(first + 1) && self.span(first).end == self.span(first + 1).start;
        if is_shift(at) || is_shift(at.saturating_sub(1)) { b">>" } else { self.text(at) }
    }

    pub fn span_of(&self, tokens: Toks) -> Span {
        let start = self.span(tokens.start).start;
        Span::new(start, if tokens.is_empty() { start } else { self.span(tokens.end - 1).end })
    }

    /// The tokens as one line, with a space wherever the source has a gap.
    pub fn spell(&self, tokens: Toks) -> Vec<u8> {
        let mut spelled = Vec::new();
        for at in tokens.clone() {
            if at > tokens.start && self.span(at - 1).end < self.span(at).start {
                spelled.push(b' ');
            }
            spelled.extend(self.text(at));
        }
        spelled
    }

    /// A qualified name up to its part `last`, without blanks, `template` or a leading `::`.
    pub fn spell_name(&self, start: Tok, last: Tok) -> Vec<u8> {
        let start = start + Tok::from(self.kind(start) == Kind::Scope);
        (start..=last).filter(|&at| self.kind(at) != Kind::Template).flat_map(|at| self.text(at)).copied().collect()
    }

    /// The first token that ends after `offset`.
    pub fn token_from(&self, offset: usize) -> Tok {
        self.tokens.partition_point(|token| token.span().end <= offset).max(1) as Tok
    }

    pub fn tokens_in(&self, span: Span) -> Toks {
        let end = self.tokens.partition_point(|token| token.span().start < span.end) as Tok;
        let start = self.token_from(span.start);
        start..end.max(start)
    }

    pub fn masked_text(&self, masked: &Masked) -> &[u8] {
        self.joined.spelling(&self.bytes, masked.name())
    }

    /// The masked words directly before each of these tokens.
    pub fn masked_before(&self, tokens: Toks) -> &[Masked] {
        let from = self.masked.partition_point(|masked| masked.before < tokens.start);
        let length = self.masked[from..].partition_point(|masked| masked.before < tokens.end);
        &self.masked[from..from + length]
    }

    /// The other half of a bracket or an angle.
    #[inline]
    pub fn partner(&self, at: Tok) -> Option<Tok> {
        self.tokens.get(at as usize).map(|token| token.partner()).filter(|&partner| partner != 0)
    }

    /// The tokens between an opening bracket or angle and its partner.
    pub fn inside(&self, open: Tok) -> Toks {
        open + 1..self.partner(open).unwrap_or(open).max(open + 1)
    }

    /// The token after `at`, or after the group that it opens.
    #[inline]
    pub fn skip(&self, at: Tok) -> Tok {
        self.partner(at).map_or(at, |partner| partner.max(at)) + 1
    }

    /// Like `skip`, where a `<` may be a comparison.
    #[inline]
    pub fn skip_brackets(&self, at: Tok) -> Tok {
        if self.kind(at) == Kind::Less { at + 1 } else { self.skip(at) }
    }

    /// The tokens of a range that lie in none of its brackets or angles. A group is seen as its opener.
    pub fn top_level(&self, tokens: Toks) -> impl Iterator<Item = Tok> {
        std::iter::successors(Some(tokens.start), |&at| Some(self.skip(at))).take_while(move |&at| at < tokens.end)
    }

    pub fn find(&self, tokens: Toks, kind: Kind) -> Option<Tok> {
        self.top_level(tokens).find(|&at| self.kind(at) == kind)
    }

    /// Those of the tokens that spell a name, and not as a member or under a qualifier.
    pub fn plain_uses(&self, name: &[u8], tokens: Toks) -> impl Iterator<Item = Tok> + Clone {
        tokens.filter(move |&at| self.text(at) == name && !self.kind(at - 1).selects())
    }

    /// Splits a range at its commas. A trailing comma adds no item.
    pub fn items(&self, tokens: Toks) -> impl Iterator<Item = Toks> {
        let mut start = tokens.start;
        std::iter::from_fn(move || {
            let end = (start < tokens.end).then(|| self.find(start..tokens.end, Kind::Comma).unwrap_or(tokens.end))?;
            Some(std::mem::replace(&mut start, end + 1)..end)
        })
    }

    /// The innermost bracket or angle that is open at `at`, looking no further back than `limit`.
    pub fn enclosing(&self, mut at: Tok, limit: Tok) -> Option<Tok> {
        let inner = at;
        while at > limit.max(1) {
            at -= 1;
            match self.partner(at) {
                Some(partner) if partner >= inner => return Some(at),
                Some(partner) if partner < at => at = partner,
                _ => {}
            }
        }
        None
    }

    /// Every bracket or angle that is open at `at`, innermost first, looking no further back than `limit`.
    pub fn groups_around(&self, at: Tok, limit: Tok) -> impl Iterator<Item = Tok> {
        std::iter::successors(self.enclosing(at, limit), move |&open| self.enclosing(open, limit))
    }

    /// The end of the name that starts at `at`, with its qualifiers and template arguments, and its last part.
    pub fn name_from(&self, mut at: Tok) -> Option<(Tok, Tok)> {
        let mut found = None;
        at += Tok::from(self.kind(at) == Kind::Scope);
        loop {
            at += Tok::from(found.is_some() && self.kind(at) == Kind::Template);
            let mut end = match self.kind(at) {
                Kind::Ident | Kind::Macro => at + 1,
                Kind::Decltype if self.kind(at + 1) == Kind::LParen => self.skip(at + 1),
                Kind::Tilde if self.kind(at + 1) == Kind::Ident => at + 2,
                Kind::Operator => self.operator_end(at),
                _ => return found,
            };
            if self.kind(end) == Kind::Less && self.partner(end).is_some() {
                end = self.skip(end);
            }
            found = Some((end, at));
            if self.kind(end) != Kind::Scope {
                return found;
            }
            at = end + 1;
        }
    }

    /// The end of `operator()`, `operator>>` or `operator const T*`.
    pub fn operator_end(&self, keyword: Tok) -> Tok {
        let next = keyword + 1;
        match self.kind(next) {
            Kind::LParen | Kind::LBracket => next + 2,
            Kind::Greater | Kind::New | Kind::Delete | Kind::String => {
                let rest = [Kind::Greater, Kind::LBracket, Kind::Ident].contains(&self.kind(next + 1));
                if rest { self.skip_brackets(next + 1) } else { next + 1 }
            }
            kind if kind.is_name() || kind.is_keyword() || kind == Kind::Scope => {
                let stops = |&at: &Tok| {
                    self.kind(at).closes() || matches!(self.kind(at), Kind::LParen | Kind::Semi | Kind::Comma)
                };
                self.top_level(next..self.all().end).take(MAX_CONVERSION_TYPE).find(stops).unwrap_or(next + 1)
            }
            _ => next + 1,
        }
    }

    /// Where the qualified name that has `part` as a part starts.
    pub fn name_start(&self, mut part: Tok) -> Tok {
        loop {
            let scope = part.saturating_sub(1 + Tok::from(self.kind_before(part, 1) == Kind::Template));
            if self.kind(scope) != Kind::Scope {
                return part;
            }
            match self.part_before(scope) {
                Some(previous) => part = previous,
                None => return scope,
            }
        }
    }

    /// The name or `decltype` that ends directly before `end`, past its arguments.
    pub fn part_before(&self, end: Tok) -> Option<Tok> {
        let last = end.checked_sub(1)?;
        let (part, allowed) = match self.kind(last) {
            Kind::Greater => (self.partner(last)? - 1, Kind::Ident),
            Kind::RParen => (self.partner(last)? - 1, Kind::Decltype),
            _ => (last, Kind::Ident),
        };
        (self.kind(part) == allowed).then_some(part)
    }

    /// The innermost declaration of the skeleton that holds a token.
    pub fn decl_at(&self, at: Tok) -> Option<&Decl> {
        let latest = self.decls[..self.decls.partition_point(|decl| decl.first <= at)].last();
        let mut decl = std::iter::successors(latest, |decl| self.parent(decl)).find(|decl| at < decl.end)?;
        // Declarators that share their specifiers follow each other.
        while at < decl.declarator
            && let Some(earlier) = self.decls.get((decl.index as usize).wrapping_sub(1))
        {
            if earlier.first != decl.first || earlier.end != decl.end || earlier.parent != decl.parent {
                break;
            }
            decl = earlier;
        }
        Some(decl)
    }

    /// The declarations of a name inside `outer` at any depth, or in the whole text.
    pub fn decls_named(&self, name: &[u8], outer: Option<&Decl>) -> impl Iterator<Item = &Decl> {
        let hash = |name: &[u8]| name_hash(name) as u32;
        let by_name = self.by_name.get_or_init(|| {
            let mut all: Vec<_> = self.decls.iter().map(|decl| (hash(self.text(decl.name)), decl.index)).collect();
            all.sort_unstable();
            all
        });
        let (key, inside) = (hash(name), self.positions_in(outer));
        (by_name[by_name.partition_point(|&entry| entry < (key, inside.start))..].iter())
            .take_while(move |&&entry| entry < (key, inside.end))
            .map(|&(_, index)| &self.decls[index as usize])
            .filter(move |decl| self.text(decl.name) == name)
    }

    fn positions_in(&self, outer: Option<&Decl>) -> Range<u32> {
        outer.map_or(0..self.decls.len() as u32, |outer| outer.index.saturating_add(1)..outer.after_members)
    }

    /// Whether an offset lies between two declarations at the top of the file.
    pub fn is_at_file_scope(&self, offset: usize) -> bool {
        let next = self.token_from(offset);
        let opened_by_macros = self.macro_braces.partition_point(|&brace| brace < offset);
        let starts_here = self.decl_at(next).is_none_or(|decl| {
            let is_unclosed = decl.kind == DeclKind::Namespace && self.kind(next) == Kind::End;
            self.parent(decl).is_none() && decl.first == next && !is_unclosed
        });
        starts_here && opened_by_macros % 2 == 0
    }

    /// Where the first token or masked word at or after an offset starts.
    pub fn next_word(&self, offset: usize) -> usize {
        let masked = self.masked.get(self.masked.partition_point(|masked| masked.span().start < offset));
        masked.map_or(usize::MAX, |masked| masked.span().start).min(self.span(self.token_from(offset)).start)
    }

    pub fn parent(&self, decl: &Decl) -> Option<&Decl> {
        self.decls.get(decl.parent as usize)
    }

    /// The declarations directly inside `parent`, or at the top of the text.
    pub fn members(&self, parent: Option<&Decl>) -> impl Iterator<Item = &Decl> {
        let all = self.positions_in(parent);
        let mut next = all.start;
        std::iter::from_fn(move || {
            let decl = self.decls.get(next as usize).filter(|_| next < all.end)?;
            next = decl.after_members;
            Some(decl)
        })
    }
}
