//! What only nvcc's preprocessor accepts, or gives a value to.

use crate::change::{Blocked, Edit, Fix};
use crate::libraries::TARGETS;
use crate::parse::{Kind, Word, words};
use crate::project::{Loc, Origin, Premises, Reader, Site, SiteKind};
use crate::rule::Context;
use crate::text::{self, Span};

/// The toolchain that lacks the version macros, and the one whose values it is to act on.
const CLANG: &str = "clang-cuda";
const NVCC: &str = "cuda-12";
/// Only clang defines it when it compiles CUDA.
const CLANG_MACRO: &str = "__CUDA__";
/// A test with one of these words has already thought of other compilers.
const CAREFUL: [&str; 3] = [CLANG_MACRO, "__clang__", "__NVCC__"];

/// The comparison in an `#if` that a macro is a part of.
fn comparison<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Option<Span> {
    let SiteKind::Directive(index) = site.kind else { return None };
    let file = context.facts.file(site.file());
    let all = words(&file.bytes, file.outline.directives[index].operand(&file.bytes));
    let asks_for_it =
        |pair: &[Word]| *pair[0].text == *b"defined" && pair[1..].iter().take(2).any(|it| *it.text == *site.text());
    if all.windows(3).any(asks_for_it) {
        return None;
    }
    let own = all.iter().position(|word| word.span == site.span)?;
    let (mut first, mut last) = (own, own);
    // It grows over balanced parentheses until it holds a comparison.
    loop {
        let is_operand = |word: &Word| !matches!(&*word.text, b"&&" | b"||" | b"?" | b":") && word.kind != Kind::End;
        let reach = |side: &mut dyn Iterator<Item = &Word>, opens: Kind, closes: Kind| {
            let mut depth = 0;
            let inside = side.take_while(|word| {
                depth += i32::from(word.kind == opens) - i32::from(word.kind == closes);
                depth > 0 || depth == 0 && is_operand(word)
            });
            inside.count()
        };
        first -= reach(&mut all[..first].iter().rev(), Kind::RParen, Kind::LParen);
        last += reach(&mut all[last + 1..].iter(), Kind::LParen, Kind::RParen);
        let compares =
            all[first..=last].iter().any(|word| matches!(&*word.text, b"<" | b">" | b"<=" | b">=" | b"==" | b"!="));
        let is_enclosed = first > 0
            && all[first - 1].kind == Kind::LParen
            && all.get(last + 1).is_some_and(|it| it.kind == Kind::RParen);
        if compares || !is_enclosed {
            let is_careful = all.iter().any(|word| CAREFUL.iter().any(|it| it.as_bytes() == &*word.text));
            return (!is_careful).then(|| Span::new(all[first].span.start, all[last].span.end));
        }
        (first, last) = (first - 1, last + 1);
    }
}

/// What a test gives with a toolchain, if that decides it.
fn outcome<'f>(context: &Context<'_, 'f>, toolchain: &str, test: &[u8]) -> Option<bool> {
    let truth = Reader::new(context.facts, Premises::of(TARGETS.toolchain.get(toolchain)?)).condition(test);
    (truth.yes.is_empty() != truth.no.is_empty()).then(|| truth.no.is_empty())
}

/// Whether clang takes another arm than a recent nvcc, only because it lacks the macro.
pub fn misleads_clang<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> bool {
    comparison(context, site).is_some_and(|span| {
        let [clang, nvcc] = [CLANG, NVCC].map(|name| outcome(context, name, span.of(&site.code().bytes)));
        clang.zip(nvcc).is_some_and(|(clang, nvcc)| clang != nvcc)
    })
}

pub fn count_clang_as_recent<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let bytes = &site.code().bytes;
    let test = comparison(context, site).and_then(|span| Some((span, outcome(context, NVCC, span.of(bytes))?)));
    let (span, holds) =
        test.ok_or_else(|| Blocked(format!("{} is compared with no number", context.facts.mention_site(site))))?;
    let before = if holds { format!("defined({CLANG_MACRO}) || ") } else { format!("!defined({CLANG_MACRO}) && ") };
    let is_enclosed =
        bytes[..span.start].trim_ascii_end().ends_with(b"(") && bytes[span.end..].trim_ascii_start().starts_with(b")");
    let SiteKind::Directive(index) = site.kind else { return Ok(Fix::default()) };
    let whole = words(bytes, context.facts.file(site.file()).outline.directives[index].operand(bytes));
    let (open, close) = if is_enclosed || whole.iter().all(|word| word.kind == Kind::End || span.covers(word.span)) {
        ("", "")
    } else {
        ("(", ")")
    };
    let new = [open.as_bytes(), before.as_bytes(), span.of(bytes), close.as_bytes()].concat();
    Ok(Fix::new(vec![Edit::replace(site.file(), span, new)]))
}

/// The `pragma` of a macro whose body is a `#pragma` line.
pub fn is_pragma_in_macro(word: Loc) -> bool {
    matches!(word.source.origin, Origin::MacroBody(_))
        && word.text() == b"pragma"
        && word.before() == Kind::Hash
        && word.code().kind_before(word.at, 2) == Kind::End
}

pub fn pragma_operator<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let (word, code) = (site.first(), site.code());
    let rest = word.at + 1..code.all().end;
    if !is_pragma_in_macro(word)
        || rest.is_empty()
        || rest.clone().chain([word.at]).any(|at| context.facts.is_macro_parameter(word.to(at)))
    {
        return Err(Blocked(format!("{} is no #pragma with a fixed text", context.facts.mention(word))));
    }
    let quoted = text::lossy(&code.spell(rest.clone())).replace('\\', "\\\\").replace('"', "\\\"");
    Ok(Fix::new(vec![Edit::replace(
        site.file(),
        code.span_of(word.at - 1..rest.end),
        format!("_Pragma(\"{quoted}\")"),
    )]))
}
