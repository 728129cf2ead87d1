//! `switch`: new code under a condition, and the old code where the condition fails.

use super::defining::define;
use super::extent::extent;
use super::rewrite::rewrite;
use crate::change::{Blocked, Edit, Fix, Guard, Line, indentation_unit};
use crate::parse::{StatementKind, Toks};
use crate::project::{Premises, Reader, Site, is_valid, negation, variables_in};
use crate::rule::vocabulary::{Arguments, Context};
use crate::text::{self, Span};

/// A plain statement is written twice. Anywhere else, a macro hides the two spellings.
pub fn switch<'f>(context: &Context<'_, 'f>, site: &Site<'f>, arguments: &Arguments<'_, 'f>) -> Result<Fix, Blocked> {
    let (condition, new) = (arguments.text("if"), arguments.bytes("text"));
    if !is_valid(condition.as_bytes()) {
        return Err(Blocked(format!("`{condition}` is no condition for an #if")));
    } else if always_holds(context, site, &condition) {
        return rewrite(context, site, new, arguments.captures);
    }
    let span = plain_statement(context, site).and_then(|tokens| extent(context.sema, site.first(), tokens).ok());
    let (bytes, outline) = (&site.code().bytes, &context.facts.file(site.file()).outline);
    let Some(span) = span.filter(|span| outline.count_until(span.start) == outline.count_until(span.end)) else {
        return through_macro(context, site, arguments);
    };
    let unit = indentation_unit(context.facts.file(site.file()));
    let deeper = if text::starts_line(bytes, span.start) { &[][..] } else { &unit };
    let (before, after) = (Span::new(span.start, site.span.start), Span::new(site.span.end, span.end));
    let copy = [text::indentation(bytes, span.start), deeper, before.of(bytes), new, after.of(bytes)].concat();
    let guard = Guard { condition: negation(&condition), labelled: false };
    Ok(Fix::new(vec![Edit::wrap(site.file(), span, &guard, vec![Line::Copied(copy)])]))
}

fn always_holds<'f>(context: &Context<'_, 'f>, site: &Site<'f>, condition: &str) -> bool {
    let premises = Premises { variables: variables_in(condition.as_bytes()), ..Premises::default() };
    let mut reader = Reader::new(context.facts, premises);
    let branch = context.facts.file(site.file()).outline.branch_at(site.span.start);
    reader.chain(site.file(), branch).yes.is_within(&reader.condition(condition.as_bytes()).yes)
}

fn plain_statement<'f>(context: &Context<'_, 'f>, site: &Site<'f>) -> Option<Toks> {
    let first = Some(site.first()).filter(|first| site.source.is_file() && context.sema.is_in_body(*first))?;
    let body = context.sema.body_at(first);
    let (_, statement) = body.around(first.at).next()?;
    let is_plain =
        matches!(statement.kind, StatementKind::Expression | StatementKind::Declaration | StatementKind::Jump);
    (is_plain && !body.is_in_head(site.code(), statement)).then(|| statement.tokens.clone())
}

fn through_macro<'f>(
    context: &Context<'_, 'f>,
    site: &Site<'f>,
    arguments: &Arguments<'_, 'f>,
) -> Result<Fix, Blocked> {
    let (name, bytes) = (arguments.text("macro"), &site.code().bytes);
    let template = arguments.template("text").ok_or_else(|| Blocked("`switch` needs `text`".to_owned()))?;
    // A capture at the very start is the name of what is called, which the macro spells out.
    let is_argument =
        |(_, capture): &&(&str, Site)| capture.span.start > site.span.start && site.span.covers(capture.span);
    let mut holes: Vec<_> = arguments.captures.iter().filter(is_argument).collect();
    holes.sort_by_key(|(_, capture)| capture.span);
    holes.dedup_by_key(|(_, capture)| capture.span);
    let (mut old, mut done) = (String::new(), site.span.start);
    for (hole, capture) in &holes {
        let between = bytes.get(done..capture.span.start);
        old += &text::lossy(between.ok_or_else(|| Blocked("a macro cannot take captures that overlap".to_owned()))?);
        old += &parameter(hole);
        done = capture.span.end;
    }
    old += &text::lossy(&bytes[done..site.span.end]);
    let spelled = crate::parse::words(old.as_bytes(), Span::new(0, old.len()));
    let old: String = spelled.iter().map(|word| text::lossy(&word.text).replace(',', ", ")).collect();
    let parameters: Vec<String> = holes.iter().map(|(hole, _)| parameter(hole)).collect();
    let head = format!("#define {name}({})", parameters.join(", "));
    let new = template.as_macro(context, arguments.captures, |hole| {
        holes.iter().any(|(own, _)| *own == hole).then(|| parameter(hole))
    });
    let definition =
        format!("#ifndef {name}\n#if {}\n{head} {new}\n#else\n{head} {old}\n#endif\n#endif", arguments.text("if"));
    let values: Vec<&[u8]> = holes.iter().map(|(_, capture)| capture.text()).collect();
    let call = [name.as_bytes(), b"(", &values.join(&b", "[..]), b")"].concat();
    let fix = rewrite(context, site, &call, arguments.captures)?;
    let mut edits = fix.edits.to_vec();
    if context.facts.definitions_at(name.as_bytes(), site.place()).is_empty() {
        edits.extend(define(context.sema, site.place(), definition.as_bytes())?);
    }
    Ok(Fix { doubt: fix.doubt, ..Fix::new(edits) })
}

fn parameter(hole: &str) -> String {
    hole.trim_start_matches('$').to_lowercase().replace('-', "_")
}
