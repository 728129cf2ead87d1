//! Copies a declaration with its enclosing heads into a small text that the grammar can parse, and maps nodes back.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, Parser, Tree};

use super::OverBudget;
use crate::parse::{Code, Decl, DeclKind, Directive, Kind, Outline, Tok, Toks};
use crate::text::Span;

/// Progress callbacks for one parse. They count operations, so the limit is the same on every machine.
const PARSE_BUDGET: usize = 20_000;
/// The parser follows both readings of each open `<`, at a cost that its callbacks do not show.
const MAX_OPEN_ANGLES: usize = 256;
/// Each `::` of a name nests one level, and a query costs the square of that depth.
const MAX_NAME_PARTS: usize = 256;
const MAX_SLICE_BYTES: usize = 2 << 20;

/// Which members of a class are copied.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    All,
    /// Those that hold one of these tokens, which are in order.
    Holding(&'a [Tok]),
}

#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    /// Show masked words, as comments: the only nodes that the grammar accepts everywhere.
    pub masked: bool,
    /// Keep only the arm with this number, or the last, of each `#if` group.
    pub arm: Option<(&'a Outline, usize)>,
}

/// What a node of a slice's tree stands for in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub span: Span,
    pub tokens: Toks,
    /// The number of the masked word that it is.
    pub masked: Option<usize>,
}

struct Piece {
    start: usize,
    end: usize,
    node: Node,
}

#[derive(Default)]
pub struct Slice {
    pub(super) text: Vec<u8>,
    pieces: Vec<Piece>,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).expect("the grammar fits the runtime");
        parser
    });
}

impl Slice {
    /// A declaration at namespace scope, inside the namespaces around it.
    pub fn of_declaration(code: &Code, decl: &Decl, choice: Choice, view: View) -> Self {
        let mut writer = Writer { slice: Slice::default(), code, view };
        let namespaces: Vec<&Decl> = std::iter::successors(code.parent(decl), |decl| code.parent(decl)).collect();
        for namespace in namespaces.iter().rev() {
            writer.tokens(namespace.first..namespace.body + 1);
        }
        writer.declaration(decl, choice);
        for namespace in namespaces {
            writer.close(namespace.body);
        }
        writer.slice
    }

    pub fn of_statements(code: &Code, tokens: Toks, view: View) -> Self {
        let mut writer = Writer { slice: Slice::default(), code, view };
        writer.slice.text.extend(b"{ ");
        writer.tokens(tokens);
        writer.slice.text.extend(b"; }");
        writer.slice
    }

    /// The tokens that are `shown`, between two pieces of text that stand for nothing in the source.
    pub fn framed(code: &Code, tokens: Toks, shown: &dyn Fn(Tok) -> bool, (before, after): (&str, &str)) -> Self {
        let mut writer = Writer { slice: Slice::default(), code, view: View::default() };
        writer.slice.text.extend(before.bytes());
        writer.some_tokens(tokens, shown);
        writer.slice.text.extend(after.bytes());
        writer.slice
    }

    /// All the tokens in a frame, with a semicolon that stands for nothing in the place of each `marker`.
    pub(super) fn with_implied_ends(code: &Code, marker: &[u8], (before, after): (&str, &str)) -> Self {
        let mut writer = Writer { slice: Slice::default(), code, view: View::default() };
        writer.slice.text.extend(before.bytes());
        for at in code.all() {
            if code.text(at) == marker { writer.slice.text.extend(b"; ") } else { writer.token(at) }
        }
        writer.slice.text.extend(after.bytes());
        writer.slice
    }

    pub fn of_include(code: &Code, directive: &Directive) -> Self {
        let mut slice = Slice::default();
        let next = code.token_from(directive.span.end);
        let operand =
            directive.include(&code.bytes).map(|include| Span::new(include.header.start - 1, include.header.end + 1));
        let keyword = Span::new(directive.span.start, directive.keyword.end);
        slice.push(b"#include", Node { span: keyword, tokens: next..next, masked: None });
        if let Some(span) = operand {
            slice.push(span.of(&code.bytes), Node { span, tokens: next..next, masked: None });
        }
        // The grammar takes no blank before the end of the line.
        slice.text.pop();
        slice.text.push(b'\n');
        slice
    }

    fn push(&mut self, text: &[u8], node: Node) {
        let start = self.text.len();
        // The grammar wants UTF-8 and names in ASCII; what a node says is read from the source.
        self.text.extend(text.iter().map(|&byte| if byte.is_ascii() { byte } else { b'_' }));
        self.pieces.push(Piece { start, end: self.text.len(), node });
        self.text.push(b' ');
    }

    /// The most `<` that are open at once within a statement.
    fn open_angles(&self) -> usize {
        let open = self.text.split(|&byte| byte == b' ').scan(0_usize, |open, word| {
            *open = match word {
                b"<" => *open + 1,
                b";" => 0,
                [b'>', ..] => open.saturating_sub(word.len()),
                _ => *open,
            };
            Some(*open)
        });
        open.max().unwrap_or(0)
    }

    /// The most `::` in a row with only one word between each two.
    fn name_parts(&self) -> usize {
        let runs = self.text.split(|&byte| byte == b' ').scan([0_usize; 2], |runs, word| {
            *runs = [runs[1], if word == b"::" { runs[0] + 1 } else { 0 }];
            Some(runs[1])
        });
        runs.max().unwrap_or(0)
    }

    pub(super) fn parse(&self) -> Result<Tree, OverBudget> {
        if self.text.len() > MAX_SLICE_BYTES
            || self.open_angles() > MAX_OPEN_ANGLES
            || self.name_parts() > MAX_NAME_PARTS
        {
            return Err(OverBudget);
        }
        PARSER.with_borrow_mut(|parser| {
            let mut spent = 0;
            let mut count = |_: &tree_sitter::ParseState| {
                spent += 1;
                if spent > PARSE_BUDGET { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let mut read = |offset: usize, _| self.text.get(offset..).unwrap_or_default();
            let tree =
                parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut count)));
            // Otherwise the next parse would resume a cancelled one.
            parser.reset();
            tree.ok_or(OverBudget)
        })
    }

    /// The tokens directly before and after a span of the source.
    pub(super) fn neighbours(&self, span: Span) -> (Option<Span>, Option<Span>) {
        let before = self.pieces.partition_point(|piece| piece.node.span.end <= span.start).checked_sub(1);
        let after = self.pieces.get(self.pieces.partition_point(|piece| piece.node.span.start < span.end));
        (before.map(|index| self.pieces[index].node.span), after.map(|piece| piece.node.span))
    }

    /// `None` for a node that has nothing of the source in it.
    pub(super) fn locate(&self, node: tree_sitter::Node) -> Option<Node> {
        let from = self.pieces.partition_point(|piece| piece.end <= node.start_byte());
        let pieces = &self.pieces[from..self.pieces.partition_point(|piece| piece.start < node.end_byte()).max(from)];
        let (first, last) = (pieces.first()?, pieces.last()?);
        let mut span = Span::new(first.node.span.start, last.node.span.end);
        // Part of one token, such as the content of a string.
        if pieces.len() == 1 && first.end - first.start == span.range().len() && first.node.masked.is_none() {
            let skipped = node.start_byte().saturating_sub(first.start);
            span = Span::new(span.start + skipped, span.end - first.end.saturating_sub(node.end_byte()));
        }
        let masked = first.node.masked.filter(|_| pieces.len() == 1);
        Some(Node { span, tokens: first.node.tokens.start..last.node.tokens.end, masked })
    }
}

struct Writer<'a> {
    slice: Slice,
    code: &'a Code,
    view: View<'a>,
}

impl Writer<'_> {
    fn declaration(&mut self, decl: &Decl, choice: Choice) {
        let Choice::Holding(wanted) = choice else { return self.tokens(decl.tokens()) };
        let Some(close) = self.code.partner(decl.body).filter(|_| decl.kind == DeclKind::Class) else {
            return self.tokens(decl.tokens());
        };
        self.tokens(decl.first..decl.body + 1);
        let mut done = decl.body + 1;
        let code = self.code;
        for &at in wanted[wanted.partition_point(|&at| at < done)..].iter().take_while(|&&at| at < close) {
            let mut around = std::iter::successors(code.decl_at(at).filter(|_| at >= done), |inner| code.parent(inner));
            if let Some(member) = around.find(|inner| inner.parent == decl.index).filter(|member| member.first >= done)
            {
                self.declaration(member, choice);
                done = member.end;
            }
        }
        self.tokens(close..decl.end);
    }

    fn close(&mut self, open: Tok) {
        match self.code.partner(open) {
            Some(close) => self.token(close),
            None => self.slice.text.extend(b"} "),
        }
    }

    fn tokens(&mut self, tokens: Toks) {
        self.some_tokens(tokens, &|_| true);
    }

    fn some_tokens(&mut self, tokens: Toks, shown: &dyn Fn(Tok) -> bool) {
        let code = self.code;
        let mut macro_end = 0;
        for at in tokens.filter(|&at| shown(at)) {
            if self.view.arm.is_some_and(|(outline, arm)| !in_arm(outline, code.span(at).start, arm)) {
                continue;
            }
            if self.view.masked {
                let first = code.masked.partition_point(|masked| masked.before < at);
                for (index, masked) in (first..).zip(code.masked_before(at..at + 1)) {
                    self.slice.push(b"/**/", Node { span: masked.name(), tokens: at..at, masked: Some(index) });
                }
            }
            self.token(at);
            if code.kind(at) == Kind::LParen && initializes_from_call(code, at) {
                self.slice.text.extend(b"0, ");
            }
            if code.kind(at) == Kind::LBracket && calls_element(code, at) {
                self.slice.text.extend(b"+ ");
            }
            if code.kind(at) == Kind::Macro {
                macro_end = if code.kind(at + 1) == Kind::LParen { code.skip(at + 1) } else { at + 1 };
            }
            // Such a macro brings its own semicolon.
            if at + 1 == macro_end
                && !matches!(code.kind(macro_end), Kind::Semi | Kind::LBrace | Kind::RParen | Kind::Comma)
            {
                self.slice.text.extend(b"; ");
            }
        }
    }

    fn token(&mut self, at: Tok) {
        let code = self.code;
        let text: &[u8] = match code.kind(at) {
            // A launch reads as a call of a call.
            Kind::LaunchOpen => b"(",
            Kind::LaunchClose => b")",
            Kind::Hash | Kind::Paste => b"+",
            Kind::Template => b"template",
            Kind::Typename => b"typename",
            Kind::Requires => b"requires",
            // A macro for a template head.
            Kind::LParen if code.kind(at - 1) == Kind::Template => b"<",
            Kind::RParen if code.partner(at).is_some_and(|open| code.kind(open - 1) == Kind::Template) => b">",
            _ => code.text(at),
        };
        if code.kind(at) == Kind::Greater
            && code.kind(at - 1) == Kind::Greater
            && code.span(at - 1).end == code.span(at).start
        {
            self.slice.text.pop();
        }
        self.slice.push(text, Node { span: code.span(at), tokens: at..at + 1, masked: None });
    }
}

/// The `(` of `Guard guard(call(x));` in a function. Without a first argument that can be no parameter, the grammar
/// reads the declaration of a function, which hides the call.
fn initializes_from_call(code: &Code, open: Tok) -> bool {
    let follows_type = match code.kind_before(open, 2) {
        Kind::Ident | Kind::Builtin | Kind::Auto => true,
        Kind::Greater => code.partner(open - 2).is_some(),
        _ => false,
    };
    let starts_with_call =
        |item: Toks| code.name_from(item.start).is_some_and(|(end, _)| code.kind(end) == Kind::LParen);
    follows_type
        && code.kind(open - 1) == Kind::Ident
        && code.kind(code.skip(open)) == Kind::Semi
        && code.items(code.inside(open)).any(starts_with_call)
        && code.decl_at(open).is_some_and(|decl| decl.kind == DeclKind::Function && decl.has_body() && decl.body < open)
}

/// The `[` of the statement `table[i](x);`. Without a sign before the index, the grammar reads a structured binding.
fn calls_element(code: &Code, open: Tok) -> bool {
    code.kind(open - 1) == Kind::Ident
        && !matches!(
            code.kind(code.name_start(open - 1) - 1),
            Kind::Dot | Kind::Arrow | Kind::Assign | Kind::LParen | Kind::Comma
        )
        && [1, 2].map(|ahead| code.kind(open + ahead)) == [Kind::Ident, Kind::RBracket]
        && matches!(code.kind(open + 3), Kind::LParen | Kind::LaunchOpen)
}

fn in_arm(outline: &Outline, offset: usize, wanted: usize) -> bool {
    outline.enclosing(outline.branch_at(offset)).all(|branch| {
        let group = outline.group(branch);
        group.get(wanted).or(group.last()) == Some(&branch)
    })
}
