//! Comparisons in an `#if` whose outcome depends on the toolchain.

use regex::bytes::Regex;

use crate::change::{Blocked, Edit, Fix};
use crate::libraries::TARGETS;
use crate::parse::{Kind, Word, words};
use crate::project::{Premises, Reader, Site, SiteKind, is_valid, negation};
use crate::rule::Context;
use crate::text::Span;

/// Whether the comparison around a macro holds with one of two toolchains and fails with the other.
pub fn compares_otherwise<'f>(context: &Context<'_, 'f>, site: &Site<'f>, toolchains: &[String]) -> bool {
    let outcome = |name: &String| outcome(context, name, comparison(context, site)?.of(&site.code().bytes));
    matches!(toolchains.iter().map(outcome).collect::<Vec<_>>()[..], [Some(one), Some(other)] if one != other)
}

pub fn check_regex(regex: &str) -> Result<(), String> {
    Regex::new(regex).map(drop).map_err(|cause| cause.to_string())
}

/// Whether a match of a regex in the test of an `#if` covers a macro.
pub fn is_in_test<'f>(context: &Context<'_, 'f>, site: &Site<'f>, regex: &str) -> bool {
    let (Some(test), Ok(regex)) = (whole_test(context, site), Regex::new(regex)) else { return false };
    let mut found = regex.find_iter(test.of(&site.code().bytes));
    found.any(|it| Span::new(test.start + it.start(), test.start + it.end()).covers(site.span))
}

/// Where `condition` holds, the comparison around a macro gets the outcome that it has with a toolchain.
pub fn compare_as<'f>(
    context: &Context<'_, 'f>,
    site: &Site<'f>,
    toolchain: &str,
    condition: &str,
) -> Result<Fix, Blocked> {
    if !is_valid(condition.as_bytes()) {
        return Err(Blocked(format!("`{condition}` is no condition for an #if")));
    }
    let bytes = &site.code().bytes;
    let undecided = || Blocked(format!("`{toolchain}` decides no comparison of {}", context.facts.mention_site(site)));
    let (test, span) = whole_test(context, site).zip(comparison(context, site)).ok_or_else(undecided)?;
    let before = match outcome(context, toolchain, span.of(bytes)).ok_or_else(undecided)? {
        true => format!("{condition} || "),
        false => format!("{} && ", negation(condition)),
    };
    let is_enclosed =
        bytes[..span.start].trim_ascii_end().ends_with(b"(") && bytes[span.end..].trim_ascii_start().starts_with(b")");
    let is_alone = words(bytes, test).iter().all(|word| word.kind == Kind::End || span.covers(word.span));
    let (open, close) = if is_enclosed || is_alone { ("", "") } else { ("(", ")") };
    let new = [open.as_bytes(), before.as_bytes(), span.of(bytes), close.as_bytes()].concat();
    Ok(Fix::new(vec![Edit::replace(site.file(), span, new)]))
}

fn whole_test<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Option<Span> {
    let SiteKind::Directive(index) = site.kind else { return None };
    let file = context.facts.file(site.file());
    Some(file.outline.directives[index].operand(&file.bytes))
}

/// The comparison that a macro is a part of. It grows over parentheses until it compares something.
fn comparison<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Option<Span> {
    let all = words(&site.code().bytes, whole_test(context, site)?);
    let own = all.iter().position(|word| word.span == site.span)?;
    let (mut first, mut last) = (own, own);
    loop {
        first -= operand_length(all[..first].iter().rev(), Kind::RParen, Kind::LParen);
        last += operand_length(all[last + 1..].iter(), Kind::LParen, Kind::RParen);
        let compares =
            all[first..=last].iter().any(|word| matches!(&*word.text, b"<" | b">" | b"<=" | b">=" | b"==" | b"!="));
        let is_enclosed = first > 0
            && all[first - 1].kind == Kind::LParen
            && all.get(last + 1).is_some_and(|it| it.kind == Kind::RParen);
        if compares || !is_enclosed {
            return Some(Span::new(all[first].span.start, all[last].span.end));
        }
        (first, last) = (first - 1, last + 1);
    }
}

/// How many words come before a logical operator, or a parenthesis that they did not open.
fn operand_length<'w>(words: impl Iterator<Item = &'w Word<'w>>, opens: Kind, closes: Kind) -> usize {
    let mut depth = 0;
    let inside = words.take_while(|word| {
        depth += i32::from(word.kind == opens) - i32::from(word.kind == closes);
        depth > 0 || depth == 0 && !matches!(&*word.text, b"&&" | b"||" | b"?" | b":") && word.kind != Kind::End
    });
    inside.count()
}

/// What a test gives with a toolchain, if that decides it.
fn outcome<'f>(context: &Context<'_, 'f>, toolchain: &str, test: &[u8]) -> Option<bool> {
    let truth = Reader::new(context.facts, Premises::of(TARGETS.toolchain.get(toolchain)?)).condition(test);
    (truth.yes.is_empty() != truth.no.is_empty()).then(|| truth.no.is_empty())
}
