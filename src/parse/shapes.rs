//! Learns from the project's `#define`s which macros are attributes, namespace braces or whole declarations.

use std::sync::LazyLock;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::MAX_DEPTH;
use super::directives::{Define, DirectiveKind, Outline};
use super::lexer::{Word, without_splices, words};
use super::sieve::Sieve;
use super::token::Kind;
use crate::text::Span;

/// A macro that is reached through more others is learned in its own turn.
const MAX_MACRO_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Specifiers, attributes, pragmas or nothing.
    Attribute,
    /// Opens these namespaces; one without a name is transparent to lookup.
    Opens(Vec<Box<[u8]>>),
    Closes(usize),
    /// Stands for `typename`, `template` or `requires`.
    Keyword(Kind),
    Declarations,
    /// Part of an expression, a type or a declaration.
    Fragment,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Learned {
    pub shape: Shape,
    pub takes_arguments: bool,
    /// The files that see it, if it is private to them; else empty.
    private_to: Vec<usize>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Shapes {
    macros: FxHashMap<Box<[u8]>, Learned>,
    sieve: Sieve,
}

#[derive(serde::Deserialize)]
struct Attributes {
    words: Vec<String>,
    calls: Vec<String>,
}

static ATTRIBUTES: LazyLock<Attributes> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/attributes.toml")).expect("data/attributes.toml is valid")
});

/// Whether a name is written the way macros are by convention.
pub fn is_macro_case(name: &[u8]) -> bool {
    name.len() > 2 && !name.iter().any(u8::is_ascii_lowercase)
}

struct Definition<'a> {
    file: usize,
    private: bool,
    /// The names of the files that are included between it and its `#undef`. They see it too.
    lent_to: Vec<&'a [u8]>,
    takes_arguments: bool,
    /// It stands in an `#if` that has no other arm, and that does not ask whether it is defined already.
    is_optional: bool,
    /// The text of its file, and its body there. The words of all macros at once would outweigh the project.
    text: &'a [u8],
    body: Span,
}

/// A file to learn from.
pub struct Text<'a> {
    /// The last part of its path.
    pub name: &'a [u8],
    pub bytes: &'a [u8],
    pub outline: &'a Outline,
    pub is_header: bool,
}

impl Shapes {
    /// A file is known by its position.
    pub fn learn(files: &[Text]) -> Self {
        let numbered: Vec<(usize, &Text)> = files.iter().enumerate().collect();
        let found = crate::parallel::map(&numbered, |&(file, text)| {
            definitions(file, text.bytes, text.outline, text.is_header)
        });
        let mut by_name: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
        for (file, text) in files.iter().enumerate() {
            by_name.entry(text.name).or_default().push(file);
        }
        let mut learner = Learner { by_name, pending: FxHashMap::default(), shapes: Shapes::default() };
        let mut names = Vec::new();
        for (name, definition) in found.into_iter().flatten() {
            names.push(name);
            learner.pending.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(definition);
        }
        for (words, takes_arguments) in [(&ATTRIBUTES.words, false), (&ATTRIBUTES.calls, true)] {
            for word in words {
                learner.pending.remove(word.as_bytes());
                let learned = Learned { shape: Shape::Attribute, takes_arguments, private_to: Vec::new() };
                learner.shapes.macros.insert(word.as_bytes().into(), learned);
            }
        }
        for name in names {
            learner.learn(name, 0);
        }
        let mut shapes = learner.shapes;
        shapes.sieve = Sieve::new(shapes.macros.keys().map(|name| &**name));
        shapes
    }

    /// The macros that one of the two knows and the other does not, or knows otherwise.
    pub fn differences<'a>(&'a self, other: &'a Shapes) -> Vec<&'a [u8]> {
        let names = self.macros.keys().chain(other.macros.keys());
        names.filter(|name| self.macros.get(*name) != other.macros.get(*name)).map(|name| &**name).collect()
    }

    /// False for most words that are no macro.
    #[inline]
    pub(super) fn may_have(&self, word: &[u8]) -> bool {
        self.sieve.may_have(word)
    }

    pub(super) fn get(&self, name: &[u8], file: usize) -> Option<&Learned> {
        self.macros.get(name).filter(|learned| learned.private_to.is_empty() || learned.private_to.contains(&file))
    }

    /// Whether the name is a macro that the file can see and that is not masked.
    pub fn expands(&self, name: &[u8], file: usize) -> bool {
        self.get(name, file)
            .is_some_and(|learned| matches!(learned.shape, Shape::Fragment | Shape::Declarations | Shape::Keyword(_)))
    }
}

fn definitions<'a>(file: usize, text: &'a [u8], outline: &'a Outline, header: bool) -> Vec<(&'a [u8], Definition<'a>)> {
    let mut found: Vec<(&[u8], Definition)> = Vec::new();
    // For each macro, its latest definition and how many includes came before that.
    let mut latest = FxHashMap::default();
    let mut included: Vec<&[u8]> = Vec::new();
    for (_, directive) in outline.live() {
        if let Some(Define { name, parameters, body }) = directive.define(text) {
            let (name, takes_arguments) = (outline.spelling(text, name), parameters.is_some());
            let is_optional = directive.branch.map(|branch| &outline.branches[branch]).is_some_and(|branch| {
                let is_alone = branch.previous.is_none()
                    && branch.closer.is_some_and(|closer| outline.directives[closer].kind == DirectiveKind::Endif);
                is_alone
                    && !branch.include_guard
                    && !without_splices(text, outline.directives[branch.opener].span).contains_str(name)
            });
            latest.insert(name, (found.len(), included.len()));
            found.push((
                name,
                Definition { file, private: !header, lent_to: Vec::new(), takes_arguments, is_optional, text, body },
            ));
        } else if let Some(include) = directive.include(text) {
            included.extend(outline.spelling(text, include.header).rsplit_str("/").next());
        } else if directive.kind == DirectiveKind::Undef
            && let Some(&(index, earlier)) = latest.get(outline.spelling(text, directive.name(text)))
        {
            found[index].1.private = true;
            found[index].1.lent_to = included[earlier..].to_vec();
        }
    }
    found
}

struct Learner<'a> {
    by_name: FxHashMap<&'a [u8], Vec<usize>>,
    pending: FxHashMap<&'a [u8], Vec<Definition<'a>>>,
    shapes: Shapes,
}

impl Learner<'_> {
    fn learn(&mut self, name: &[u8], depth: usize) -> Option<(Shape, bool)> {
        if depth < MAX_MACRO_DEPTH
            && let Some(mut definitions) = self.pending.remove(name)
        {
            let private = definitions.iter().all(|definition| definition.private);
            definitions.retain(|definition| private || !definition.private);
            let shapes: Vec<Shape> = definitions
                .iter()
                .map(|definition| self.shape_of(&words(definition.text, definition.body), depth))
                .collect();
            let learned = Learned {
                shape: common_shape(shapes),
                takes_arguments: definitions.iter().any(|definition| definition.takes_arguments),
                private_to: if private { self.files_seeing(&definitions) } else { Vec::new() },
            };
            // An ordinary name that one configuration renames means something without its macro.
            let only_renames = learned.shape == Shape::Fragment && !learned.takes_arguments && !is_macro_case(name);
            if !only_renames || !definitions.iter().all(|definition| definition.is_optional) {
                self.shapes.macros.insert(name.into(), learned);
            }
        }
        self.shapes.macros.get(name).map(|learned| (learned.shape.clone(), learned.takes_arguments))
    }

    fn files_seeing(&self, definitions: &[Definition]) -> Vec<usize> {
        let borrowers =
            definitions.iter().flat_map(|it| &it.lent_to).filter_map(|name| self.by_name.get(name)).flatten();
        definitions.iter().map(|definition| definition.file).chain(borrowers.copied()).collect()
    }

    fn shape_of(&mut self, body: &[Word], depth: usize) -> Shape {
        if let [only] = body
            && matches!(only.kind, Kind::Typename | Kind::Template)
        {
            return Shape::Keyword(only.kind);
        }
        // Where concepts are emulated, the call stands for the keyword with its brackets.
        let rest = body.iter().position(|word| *word.text == *b"__VA_ARGS__");
        match rest.map(|rest| (&body[..rest], &body[rest + 1..])) {
            Some(([keyword, _], [] | [_])) if keyword.kind == Kind::Template => return Shape::Keyword(Kind::Template),
            Some(([keyword], [])) if keyword.kind == Kind::Requires => return Shape::Keyword(Kind::Requires),
            _ => {}
        }
        let (mut opened, mut closed) = (Vec::new(), 0);
        let mut last = Shape::Attribute;
        let mut only_decoration = true;
        let mut at = 0;
        while let Some(word) = body.get(at) {
            let next = body.get(at + 1).map(|next| next.kind);
            let mut end = at + 1;
            let shape = match word.kind {
                Kind::Namespace | Kind::Extern if let Some((names, length)) = namespace_head(body, at) => {
                    end = at + length;
                    Shape::Opens(names)
                }
                Kind::RBrace => Shape::Closes(1),
                Kind::Semi if closed > 0 => Shape::Attribute,
                Kind::Semi => Shape::Declarations,
                Kind::String if at > 0 && body[at - 1].kind == Kind::Extern => Shape::Attribute,
                Kind::Noexcept | Kind::Throw | Kind::Explicit if next == Some(Kind::LParen) => {
                    end = group_end(body, at + 1).unwrap_or(body.len());
                    if word.kind == Kind::Throw && end > at + 3 { Shape::Fragment } else { Shape::Attribute }
                }
                Kind::Typedef | Kind::Friend => Shape::Fragment,
                kind if kind.is_specifier() || kind == Kind::Noexcept => Shape::Attribute,
                Kind::Ident if matches!(&*word.text, b"override" | b"final") => Shape::Attribute,
                Kind::Ident if let Some((shape, takes_arguments)) = self.learn(&word.text, depth + 1) => {
                    if takes_arguments && next == Some(Kind::LParen) {
                        end = group_end(body, at + 1).unwrap_or(body.len());
                    }
                    // An alias of a function-like macro leaves its arguments behind.
                    if takes_arguments && end == at + 1 { Shape::Fragment } else { shape }
                }
                kind if kind.opens() => {
                    end = group_end(body, at).unwrap_or(body.len());
                    let is_block = body[at..end].iter().any(|word| word.kind == Kind::Semi)
                        || at > 0 && matches!(body[at - 1].kind, Kind::RParen | Kind::Const);
                    match kind {
                        Kind::LBracket if next == Some(Kind::LBracket) => Shape::Attribute,
                        Kind::LBrace if is_block && body[0].kind != Kind::LBracket => Shape::Declarations,
                        _ => Shape::Fragment,
                    }
                }
                _ => Shape::Fragment,
            };
            match shape {
                Shape::Attribute => {}
                Shape::Opens(names) => opened.extend(names.into_iter().take(MAX_DEPTH.saturating_sub(opened.len()))),
                Shape::Closes(count) if count <= opened.len() => opened.truncate(opened.len() - count),
                Shape::Closes(count) => closed = MAX_DEPTH.min(closed + count),
                other => (last, only_decoration) = (other, false),
            }
            at = end;
        }
        match last {
            Shape::Keyword(_) if body.len() > 1 => Shape::Fragment,
            _ if !opened.is_empty() => Shape::Opens(opened),
            _ if closed > 0 && only_decoration => Shape::Closes(closed),
            last => last,
        }
    }
}

/// Reads `namespace a::b {` or `extern "C" {` if the body leaves that brace open: the names, and the words it takes.
fn namespace_head(body: &[Word], at: usize) -> Option<(Vec<Box<[u8]>>, usize)> {
    let length = body[at..].iter().position(|word| matches!(word.kind, Kind::LBrace | Kind::Semi))?;
    let head = &body[at..at + length];
    let is_head = head[0].kind == Kind::Namespace || matches!(head, [_, string] if string.kind == Kind::String);
    if !is_head || body[at + length].kind != Kind::LBrace || group_end(body, at + length).is_some() {
        return None;
    }
    let inline = at > 0 && body[at - 1].kind == Kind::Inline;
    let names: Vec<&[u8]> = head
        .iter()
        .filter(|word| word.kind == Kind::Ident && !inline && !is_macro_case(&word.text))
        .map(|word| &*word.text)
        .collect();
    // One entry for each brace, so that closing macros can count them.
    Some((vec![names.join(&b"::"[..]).into()], length + 1))
}

fn group_end(body: &[Word], open: usize) -> Option<usize> {
    let mut depth = 0;
    let close = body[open..].iter().position(|word| {
        depth += i32::from(word.kind.opens() && word.kind != Kind::LaunchOpen) - i32::from(word.kind.closes());
        depth == 0
    })?;
    Some(open + close + 1)
}

/// The shape of a macro with several definitions. An empty one agrees with any other.
fn common_shape(shapes: Vec<Shape>) -> Shape {
    let rank = |shape: &Shape| match shape {
        Shape::Attribute => (0, 0),
        Shape::Fragment => (1, 0),
        Shape::Declarations => (2, 0),
        Shape::Keyword(_) => (3, 0),
        Shape::Closes(count) => (4, *count),
        Shape::Opens(names) => (5, names.len()),
    };
    shapes.into_iter().max_by_key(rank).unwrap_or(Shape::Fragment)
}
