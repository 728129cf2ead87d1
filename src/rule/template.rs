//! Text with `${capture}` and `${capture.property}` in it.

use std::convert::Infallible;

use super::edits::would_join;
use super::vocabulary::{Context, Property, Vocabulary};
use crate::parse::{Precedence, is_name_byte, precedence};
use crate::project::Site;
use crate::text::{self, Span};

pub struct Template {
    parts: Vec<Part>,
    /// If it is code: for each capture in turn, how tightly what it stands for must hold together there.
    levels: Option<Vec<Precedence>>,
}

enum Part {
    Text(String),
    Capture(String, Option<&'static Property>),
}

/// The sites that a match captured, by name.
pub type Captures<'a, 'f> = [(&'a str, Site<'f>)];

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
                vocabulary
                    .properties()
                    .find(|property| property.name == name)
                    .ok_or_else(|| format!("unknown property `{name}`{}", hint()))
            });
            parts.push(Part::Capture(capture.to_owned(), property.transpose()?));
            source = rest;
        }
        parts.push(Part::Text(source.to_owned()));
        Ok(Self { parts, levels: None })
    }

    pub fn literal(text: &str) -> Self {
        Self { parts: vec![Part::Text(text.to_owned())], levels: None }
    }

    /// Makes it put a capture in parentheses where the operators beside it would tear it apart, and drop the comma
    /// beside a capture that is absent.
    pub fn into_code(mut self) -> Self {
        let (mut sample, mut places) = (Vec::new(), Vec::new());
        for part in &self.parts {
            match part {
                Part::Text(text) => sample.extend(text.bytes()),
                Part::Capture(..) => {
                    places.push(Span::new(sample.len(), sample.len() + 1));
                    sample.push(b'x');
                }
            }
        }
        let code = precedence::scan(&sample);
        let level = |place: Span| {
            // Within a longer name, a string or a comment it is no operand.
            let tokens = code.tokens_in(place);
            if code.span_of(tokens.clone()) == place { precedence::required(&code, tokens) } else { 0 }
        };
        self.levels = Some(places.into_iter().map(level).collect());
        self
    }

    pub fn captures(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Capture(name, _) => Some(name.as_str()),
            Part::Text(_) => None,
        })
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

    fn fill_with<'f, E>(
        &self,
        context: &Context<'_, 'f>,
        captures: &Captures<'_, 'f>,
        lacking: impl Fn(&'static str) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let mut filled: Vec<u8> = Vec::new();
        let mut levels = self.levels.iter().flatten().copied();
        let mut drops_comma = false;
        for part in &self.parts {
            let (name, property) = match part {
                Part::Capture(name, property) => (name, property),
                Part::Text(text) => {
                    let rest = text.trim_start().strip_prefix(',').filter(|_| std::mem::take(&mut drops_comma));
                    filled.extend(rest.map_or(&text[..], str::trim_start).bytes());
                    drops_comma &= text.is_empty();
                    continue;
                }
            };
            let level = levels.next();
            match (captures.iter().find(|(capture, _)| capture == name), property, level) {
                (None, _, None) => {}
                (None, _, Some(_)) => match filled.trim_ascii_end().strip_suffix(b",") {
                    Some(kept) => filled.truncate(kept.len()),
                    None => drops_comma = true,
                },
                (Some((_, site)), Some(property), _) => {
                    filled.extend((property.value)(context, site).map_or_else(|| lacking(property.name), Ok)?);
                }
                (Some((_, site)), None, Some(level)) => push_operand(&mut filled, context, site, level),
                (Some((_, site)), None, None) => filled.extend(site.text()),
            }
        }
        Ok(filled)
    }
}

fn push_operand(filled: &mut Vec<u8>, context: &Context, site: &Site, required: Precedence) {
    let text = site.text();
    let code = precedence::scan(text);
    // The commas of a captured list separate its items, wherever it goes.
    let own = precedence::level(&code, code.all()).max(precedence::ASSIGNMENT);
    let own = if site.tokens.len() == 1 && context.facts.is_macro_parameter(site.first()) {
        precedence::ASSIGNMENT
    } else {
        own
    };
    if own < required {
        return filled.extend([b"(", text, b")"].concat());
    }
    let joins =
        filled.last().zip(text.first()).is_some_and(|(&last, &first)| !is_name_byte(last) && would_join(last, first));
    if joins {
        filled.push(b' ');
    }
    filled.extend(text);
}

impl std::fmt::Display for Template {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.parts.iter().try_for_each(|part| match part {
            Part::Text(text) => formatter.write_str(text),
            Part::Capture(name, None) => write!(formatter, "${{{name}}}"),
            Part::Capture(name, Some(property)) => write!(formatter, "${{{name}.{}}}", property.name),
        })
    }
}
