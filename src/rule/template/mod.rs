//! Text with `${capture}` and `${capture.property}` in it, or with the holes of a pattern.

mod holes;
mod operands;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use operands::Slot;

use super::model::MATCH;
use super::vocabulary::{Context, Property, Vocabulary};
use crate::project::Site;
use crate::text;

/// Stands for what a table of names has for the name that matched.
const ENTRY: &str = "new";

pub struct Template {
    parts: Vec<Part>,
    /// If it is code: where each capture in turn stands in it.
    slots: Option<Vec<Slot>>,
    /// The captures that stand for an object, although the source may have a pointer and `->`.
    objects: Vec<String>,
}

enum Part {
    Text(String),
    Capture(String, Option<&'static Property>),
    Entry(Arc<BTreeMap<String, String>>),
}

/// The sites that a match captured, by name.
pub type Captures<'a, 'f> = [(&'a str, Site<'f>)];

fn captured<'c, 'f>(captures: &'c Captures<'_, 'f>, name: &str) -> Option<&'c Site<'f>> {
    captures.iter().find(|(capture, _)| *capture == name).map(|(_, site)| site)
}

impl Template {
    /// `$$` is a dollar sign.
    pub fn parse(mut source: &str, vocabulary: Vocabulary) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = source.split_once('$') {
            parts.push(Part::Text(before.to_owned()));
            let Some(opened) = rest.strip_prefix('{') else {
                parts.push(Part::Text("$".to_owned()));
                source = rest.strip_prefix('$').ok_or("write a capture as `${name}`, and a dollar sign as `$$`")?;
                continue;
            };
            let (inside, rest) = opened.split_once('}').ok_or("`${` has no closing `}`")?;
            let (capture, property) =
                inside.split_once('.').map_or((inside, None), |(capture, name)| (capture, Some(name)));
            let property = property.map(|name| {
                let hint = || text::did_you_mean(name, vocabulary.properties().map(|property| property.name));
                let known = vocabulary.properties().find(|property| property.name == name);
                known.ok_or_else(|| format!("unknown property `{name}`{}", hint()))
            });
            parts.push(Part::Capture(capture.to_owned(), property.transpose()?));
            source = rest;
        }
        parts.push(Part::Text(source.to_owned()));
        Ok(Self { parts, slots: None, objects: Vec::new() })
    }

    pub fn literal(text: &str) -> Self {
        Self { parts: vec![Part::Text(text.to_owned())], slots: None, objects: Vec::new() }
    }

    /// Makes `${new}` stand for the entry of the qualified name that the match is.
    pub fn with_table(mut self, table: &Arc<BTreeMap<String, String>>) -> Self {
        for part in &mut self.parts {
            if matches!(part, Part::Capture(name, None) if name == ENTRY) {
                *part = Part::Entry(table.clone());
            }
        }
        self
    }

    pub fn captures(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Capture(name, _) = part { Some(name.as_str()) } else { None })
    }

    /// An optional capture that is absent is empty. Fails with the name of a property that has no value.
    pub fn fill<'f>(&self, context: &Context<'_, 'f>, captures: &Captures<'_, 'f>) -> Result<Vec<u8>, &'static str> {
        self.fill_with(context, captures, Err)
    }

    /// As one line for people. A property that has no value shows as a question mark.
    pub fn sentence<'f>(&self, context: &Context<'_, 'f>, captures: &Captures<'_, 'f>) -> String {
        let Ok(filled) = self.fill_with(context, captures, |_| Ok::<_, Infallible>(b"?".to_vec()));
        text::lossy(&filled).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// As the body of a macro, in which `parameter` gives what stands for a capture that is an argument.
    pub fn as_macro<'f>(
        &self,
        context: &Context<'_, 'f>,
        captures: &Captures<'_, 'f>,
        parameter: impl Fn(&str) -> Option<String>,
    ) -> String {
        let spell = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Capture(name, None) => {
                parameter(name).unwrap_or_else(|| text::lossy(captured(captures, name).map_or(b"", Site::text)))
            }
            Part::Capture(name, Some(property)) => text::lossy(
                &captured(captures, name).and_then(|site| (property.value)(context, site)).unwrap_or_default(),
            ),
            Part::Entry(table) => entry(context, table, captures).unwrap_or_default().to_owned(),
        };
        self.parts.iter().map(spell).collect()
    }

    fn fill_with<'f, E>(
        &self,
        context: &Context<'_, 'f>,
        captures: &Captures<'_, 'f>,
        lacking: impl Fn(&'static str) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let mut filled: Vec<u8> = Vec::new();
        let mut slots = self.slots.iter().flatten();
        let whole = captured(captures, MATCH).filter(|_| self.slots.is_some());
        let margin = whole.map_or(&[][..], |site| text::indentation(&site.code().bytes, site.span.start));
        // What the capture before has made needless at the start of the next text.
        let mut needless = None;
        for (index, part) in self.parts.iter().enumerate() {
            let (name, property) = match part {
                Part::Capture(name, property) => (name, property),
                Part::Text(text) if text.is_empty() => continue,
                Part::Text(text) => {
                    let rest = needless.take().and_then(|sign: char| text.trim_start().strip_prefix(sign));
                    push_indented(&mut filled, rest.map_or(&text[..], str::trim_start), margin);
                    continue;
                }
                Part::Entry(table) => {
                    filled
                        .extend(entry(context, table, captures).map_or_else(|| lacking(ENTRY), |new| Ok(new.into()))?);
                    continue;
                }
            };
            match (captured(captures, name), property, slots.next()) {
                (None, _, None) => {}
                (None, _, Some(_)) => match filled.trim_ascii_end().strip_suffix(b",") {
                    Some(kept) => filled.truncate(kept.len()),
                    None => needless = Some(','),
                },
                (Some(site), Some(property), _) => {
                    filled.extend((property.value)(context, site).map_or_else(|| lacking(property.name), Ok)?);
                }
                (Some(site), None, Some(slot)) if self.objects.contains(name) && operands::is_before_arrow(site) => {
                    if matches!(self.parts.get(index + 1), Some(Part::Text(next)) if next.starts_with('.')) {
                        filled.extend([site.text(), b"->"].concat());
                        needless = Some('.');
                    } else {
                        slot.push(&mut filled, context, site, &[b"*", site.text()].concat());
                    }
                }
                (Some(site), None, Some(slot)) => {
                    slot.push(&mut filled, context, site, &operands::own_text(name, site, captures))
                }
                (Some(site), None, None) => filled.extend(site.text()),
            }
        }
        Ok(filled)
    }
}

fn entry<'t, 'f>(
    context: &Context<'_, 'f>,
    table: &'t BTreeMap<String, String>,
    captures: &Captures<'_, 'f>,
) -> Option<&'t str> {
    let name = captured(captures, MATCH)?.name()?;
    let alike =
        table.iter().filter(|(old, _)| old.rsplit("::").next().is_some_and(|last| last.as_bytes() == name.text()));
    let best = alike.max_by_key(|(old, _)| context.sema.resolves_to(name, std::slice::from_ref(old)).is_yes());
    best.map(|(_, new)| new.as_str())
}

/// Each later line but a directive or an empty one gets the margin.
fn push_indented(filled: &mut Vec<u8>, text: &str, margin: &[u8]) {
    for (at, byte) in text.bytes().enumerate() {
        filled.push(byte);
        if byte == b'\n' && !text[at + 1..].starts_with(['#', '\n', '\r']) {
            filled.extend(margin);
        }
    }
}

impl std::fmt::Display for Template {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.parts.iter().try_for_each(|part| match part {
            Part::Text(text) => formatter.write_str(text),
            Part::Capture(name, None) if name.starts_with('$') => formatter.write_str(name),
            Part::Capture(name, None) => write!(formatter, "${{{name}}}"),
            Part::Capture(name, Some(property)) => write!(formatter, "${{{name}.{}}}", property.name),
            Part::Entry(_) => write!(formatter, "${{{ENTRY}}}"),
        })
    }
}
