//! Text with `${capture}` and `${capture.property}` in it.

use crate::facts::Site;
use crate::text;
use crate::vocabulary::{Context, PROPERTIES, Property};

pub struct Template {
    parts: Vec<Part>,
}

enum Part {
    Text(String),
    Capture(String, Option<&'static Property>),
}

/// The sites that a match captured, by name.
pub type Captures<'a, 'f> = [(&'a str, Site<'f>)];

impl Template {
    /// `$$` is a dollar sign.
    pub fn parse(mut source: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = source.split_once('$') {
            parts.push(Part::Text(before.to_owned()));
            let Some(opened) = rest.strip_prefix('{') else {
                parts.push(Part::Text("$".to_owned()));
                source = rest.strip_prefix('$').unwrap_or(rest);
                continue;
            };
            let (inside, rest) = opened.split_once('}').ok_or("`${` has no closing `}`")?;
            let (capture, property) =
                inside.split_once('.').map_or((inside, None), |(capture, name)| (capture, Some(name)));
            let property = property.map(|name| {
                let hint = || text::did_you_mean(name, PROPERTIES.iter().map(|property| property.name));
                PROPERTIES
                    .iter()
                    .find(|property| property.name == name)
                    .ok_or_else(|| format!("unknown property `{name}`{}", hint()))
            });
            parts.push(Part::Capture(capture.to_owned(), property.transpose()?));
            source = rest;
        }
        parts.push(Part::Text(source.to_owned()));
        Ok(Self { parts })
    }

    pub fn captures(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Capture(name, _) => Some(name.as_str()),
            Part::Text(_) => None,
        })
    }

    /// An optional capture that is absent is empty. Fails with the name of a property that has no value.
    pub fn fill<'f>(&self, context: &Context<'_, 'f>, captures: &Captures<'_, 'f>) -> Result<Vec<u8>, &'static str> {
        let mut filled = Vec::new();
        for part in &self.parts {
            match part {
                Part::Text(text) => filled.extend(text.as_bytes()),
                Part::Capture(name, property) => match (captures.iter().find(|(capture, _)| capture == name), property)
                {
                    (None, _) => {}
                    (Some((_, site)), None) => filled.extend(site.text()),
                    (Some((_, site)), Some(property)) => {
                        filled.extend((property.value)(context, site).ok_or(property.name)?)
                    }
                },
            }
        }
        Ok(filled)
    }
}
