//! What is left of the test of an `if` in a build without the feature.

use super::plan::{Planner, Wrap};
use crate::parse::{Kind, Tok, Toks};
use crate::project::number_in;

/// A longer test is left to a stub.
const MAX_TOKENS: usize = 200;

pub(super) enum Folded {
    Known(i64),
    /// What must still be evaluated.
    Open(String),
}

impl Folded {
    fn spelled(self) -> String {
        match self {
            Folded::Known(number) => number.to_string(),
            Folded::Open(text) => text,
        }
    }
}

impl Planner<'_, '_> {
    /// The statements for the calls in it go to `effects`. `None` if a part has no value without the feature.
    pub fn fold(&self, tokens: Toks, effects: &mut Wrap) -> Option<Folded> {
        let code = self.code;
        let last = |operators: &[&[u8]]| {
            code.top_level(tokens.clone()).filter(|&at| operators.contains(&code.whole_token(at))).last()
        };
        if tokens.is_empty() || tokens.len() > MAX_TOKENS {
            None
        } else if self.needs_in(&tokens).is_empty() {
            Some(self.constant(tokens.clone()).map_or_else(|| Folded::Open(self.text(tokens)), Folded::Known))
        } else if last(&[b"?", b",", b"=", b";"]).is_some() {
            None
        } else if let Some(operator) = last(&[b"||"]).or_else(|| last(&[b"&&"])) {
            self.fold_logic(tokens, operator, effects)
        } else if let Some(operator) = last(&[b"==", b"!="]).or_else(|| last(&[b"<", b">", b"<=", b">="])) {
            let (left, right) =
                (self.fold(tokens.start..operator, effects)?, self.fold(operator + 1..tokens.end, effects)?);
            let is_known = matches!((&left, &right), (Folded::Known(_), Folded::Known(_)));
            let spelled =
                format!("{} {} {}", left.spelled(), crate::text::lossy(code.whole_token(operator)), right.spelled());
            if is_known { number_in(&spelled).map(Folded::Known) } else { Some(Folded::Open(spelled)) }
        } else if code.text(tokens.start) == b"!" {
            Some(match self.fold(tokens.start + 1..tokens.end, effects)? {
                Folded::Known(number) => Folded::Known(i64::from(number == 0)),
                Folded::Open(rest) => Folded::Open(format!("!{rest}")),
            })
        } else if code.kind(tokens.start) == Kind::LParen && code.skip(tokens.start) == tokens.end {
            Some(match self.fold(code.inside(tokens.start), effects)? {
                Folded::Open(inner) => Folded::Open(format!("({inner})")),
                known => known,
            })
        } else if let Some(call) = self.call_at(tokens.start).filter(|call| call.tokens == tokens) {
            self.add_effects(&call, effects)?;
            number_in(call.result()).map(Folded::Known)
        } else {
            self.serial_value(tokens).map(Folded::Known)
        }
    }

    fn fold_logic(&self, tokens: Toks, operator: Tok, effects: &mut Wrap) -> Option<Folded> {
        let decides = self.code.kind(operator) != Kind::AmpAmp;
        let (left_tokens, right_tokens) = (tokens.start..operator, operator + 1..tokens.end);
        let left = match self.fold(left_tokens.clone(), effects)? {
            Folded::Known(number) if (number != 0) == decides => return Some(Folded::Known(i64::from(decides))),
            Folded::Known(_) => return self.fold(right_tokens, effects),
            Folded::Open(left) => left,
        };
        // The right side may not run, so it must have nothing to do.
        let mut later = Wrap::default();
        match self.fold(right_tokens, &mut later).filter(|_| later.otherwise.is_empty())? {
            Folded::Known(number) if (number != 0) != decides => Some(Folded::Open(left)),
            Folded::Known(_) => {
                self.effects_in(left_tokens).next().is_none().then(|| Folded::Known(i64::from(decides)))
            }
            Folded::Open(right) => Some(Folded::Open(format!("{left} {} {right}", if decides { "||" } else { "&&" }))),
        }
    }

    fn constant(&self, tokens: Toks) -> Option<i64> {
        let spelled = self.text(tokens);
        let meaning = self.features.feature(self.optional).meaning(spelled.as_bytes());
        match &*spelled {
            "NULL" | "nullptr" => Some(0),
            _ => number_in(meaning.and_then(|it| it.value.as_deref()).unwrap_or(&spelled)),
        }
    }
}
