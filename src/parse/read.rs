//! Makes a text into `Code`: lexes, masks, pairs the brackets and angles, and reads the skeleton.

use std::cell::RefCell;
use std::sync::Arc;

use super::code::{Code, Tok};
use super::decl::{Decl, DeclKind};
use super::directives::Outline;
use super::lexer::{Joined, Lexeme};
use super::shapes::Shapes;
use super::token::{Kind, MAX_TOKENS, Token};
use super::{MAX_FILE_BYTES, Refusal, angles, brackets, lexer, mask, skeleton, skim};
use crate::text::{self, Span};

thread_local! {
    /// Tokens are gathered here, so that each text allocates just as many as it has.
    static SCRATCH: RefCell<Vec<Token>> = const { RefCell::new(Vec::new()) };
}

/// How much room for tokens a thread keeps between texts.
const MAX_SCRATCH: usize = 1 << 17;

impl Code {
    pub fn of_file(bytes: &Arc<Vec<u8>>, outline: &Outline, shapes: &Shapes, file: usize) -> Result<Self, Refusal> {
        Self::scan(bytes, &between_directives(bytes, outline), outline, shapes, file)
    }

    /// The same declarations, in the same order, in less time. The bodies of most functions are empty, so the tokens
    /// have other numbers.
    pub fn skimmed(bytes: &Arc<Vec<u8>>, outline: &Outline, shapes: &Shapes, file: usize) -> Result<Self, Refusal> {
        let spans = between_directives(bytes, outline);
        let bodies = skim::likely_bodies(bytes, outline, &spans);
        let code = Self::scan(bytes, &skim::without(&spans, &bodies), outline, shapes, file)?;
        let is_emptied = |brace: Tok| bodies.binary_search_by_key(&code.span(brace).end, |body| body.start).is_ok();
        // The head of a class can end in a parenthesis too.
        let lost_members = |decl: &Decl| decl.kind != DeclKind::Function && decl.has_body() && is_emptied(decl.body);
        if code.decls.iter().any(lost_members) { Self::of_file(bytes, outline, shapes, file) } else { Ok(code) }
    }

    /// A piece of text without directives, such as the body of a macro.
    pub fn of_fragment(bytes: &Arc<Vec<u8>>, span: Span, shapes: &Shapes, file: usize) -> Self {
        Self::scan(bytes, &[span], &Outline::default(), shapes, file).unwrap_or_else(|_| Self::empty(bytes))
    }

    /// The same for a text that stands between the braces of an enumeration.
    pub fn of_enumerators(bytes: &Arc<Vec<u8>>, span: Span, shapes: &Shapes, file: usize) -> Self {
        let mut code = Self::of_fragment(bytes, span, shapes, file);
        let numbered = |(index, decl): (u32, Decl)| Decl { index, after_members: index + 1, ..decl };
        code.decls = (0..).zip(code.enumerators(code.all())).map(numbered).collect();
        code
    }

    /// The tokens that follow one of these kinds.
    pub fn tokens_after(&self, kinds: &[Kind]) -> Vec<Tok> {
        let mut is_wanted = [false; 256];
        kinds.iter().for_each(|&kind| is_wanted[kind as usize] = true);
        let earlier = select(&self.tokens, 0..self.all().end.saturating_sub(1), |kind| is_wanted[kind as usize]);
        earlier.into_iter().map(|at| at + 1).collect()
    }

    fn scan(
        bytes: &Arc<Vec<u8>>,
        spans: &[Span],
        outline: &Outline,
        shapes: &Shapes,
        file: usize,
    ) -> Result<Self, Refusal> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Refusal::TooLarge);
        }
        let mut code = Self::empty(bytes);
        SCRATCH.with_borrow_mut(|tokens| {
            tokens.clone_from(&code.tokens);
            code.joined = lex(bytes, spans, tokens);
            (code.masked, code.macro_calls) = mask::mask(bytes, &code.joined, tokens, shapes, file);
            code.tokens = tokens.clone();
            tokens.clear();
            tokens.shrink_to(MAX_SCRATCH);
        });
        let tokens = &mut code.tokens;
        if tokens.len() >= MAX_TOKENS {
            return Err(Refusal::TooManyTokens);
        }
        let before = std::iter::once(None).chain(outline.directives.iter().map(|directive| directive.branch));
        let mut conditionals: Vec<_> = (outline.directives.iter().zip(before))
            .filter(|(directive, _)| directive.kind.is_conditional())
            .map(|(directive, before)| brackets::Conditional { directive, ends_lone_arm: outline.is_dead(before) })
            .collect();
        let marks = select(tokens, 0..tokens.len() as Tok, Kind::is_mark);
        let brackets = select(tokens, marks.iter().copied(), |kind| kind.opens() || kind.closes());
        brackets::pair(bytes, tokens, &brackets, &mut conditionals)?;
        angles::pair(tokens, &marks);
        (code.decls, code.namespaces, code.macro_braces) = skeleton::read(&code, shapes, file)?;
        Ok(code)
    }
}

/// The spans of live code.
fn between_directives(text: &[u8], outline: &Outline) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut from = Some(text::content_start(text));
    for directive in &outline.directives {
        spans.extend(from.map(|from| Span::new(from, directive.span.start)));
        from = (!outline.is_dead(directive.branch)).then_some(directive.span.end);
    }
    spans.extend(from.map(|from| Span::new(from, text.len())));
    spans
}

fn lex(text: &[u8], spans: &[Span], tokens: &mut Vec<Token>) -> Joined {
    let (mut joined, mut launches) = (Joined::default(), 0_usize);
    for &span in spans {
        lexer::lex(
            text,
            span,
            #[inline(always)]
            |Lexeme { kind, span, is_split }| {
                if kind == Kind::LaunchOpen {
                    launches += 1;
                } else if launches > 0 && kind == Kind::LParen && brackets::close_launch(tokens) {
                    launches -= 1;
                }
                if is_split {
                    joined.add(text, span);
                }
                tokens.push(Token::new(kind, span));
            },
        );
    }
    joined
}

/// Those of some tokens whose kind is wanted. It has no branch, which would be mispredicted for every third token.
fn select(tokens: &[Token], among: impl ExactSizeIterator<Item = Tok>, wanted: impl Fn(Kind) -> bool) -> Vec<Tok> {
    let (mut selected, mut count) = (vec![0; among.len()], 0);
    for at in among {
        selected[count] = at;
        count += usize::from(wanted(tokens[at as usize].kind));
    }
    selected.truncate(count);
    selected
}
