//! Compiles a codemod's query, and checks its predicates and the captures that the manifest uses.

use super::{CompiledQuery, Requirement};
use crate::config::Document;
use crate::error::{Error, Result};
use crate::syntax::{Argument, Call, Query};
use crate::text::{self, Lines, did_you_mean};
use crate::vocabulary::PREDICATES;

/// Those that tree-sitter evaluates itself.
const TEXT_PREDICATES: [&str; 3] = ["eq", "match", "any-of"];

pub struct Definition {
    pub query: Document,
    pub manifest: Document,
    pub uses: Vec<Use>,
}

/// A capture that the manifest names, and where.
pub struct Use {
    pub capture: String,
    pub offset: usize,
}

impl Definition {
    pub fn compile(&self) -> Result<CompiledQuery> {
        let query = Query::new(&self.query.text).map_err(|error| self.query_error(error.line, error.message))?;
        let of_pattern = |calls: Vec<Call>| {
            let checked =
                calls.iter().map(|call| requirement(&query, call).map_err(|it| self.query_error(call.line, it)));
            checked.collect()
        };
        let requirements = query.calls().into_iter().map(of_pattern).collect::<Result<_>>()?;
        let names = query.capture_names();
        if let Some(Use { capture, offset }) = self.uses.iter().find(|used| !names.contains(&used.capture.as_str())) {
            let hint = Some(did_you_mean(capture, names.iter().copied())).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| format!("; query.scm captures @{}", names.join(", @")));
            return Err(self.manifest.error(*offset, format!("unbound capture `@{capture}`{hint}")));
        }
        Ok(CompiledQuery { query, requirements })
    }

    fn query_error(&self, line: usize, cause: String) -> Error {
        let text = self.query.text.as_bytes();
        self.query.error(Lines::new(text).span(text, line).map_or(text.len(), |line| line.start), cause)
    }
}

fn requirement(query: &Query, call: &Call) -> std::result::Result<Requirement, String> {
    let operator = call.operator;
    let name = operator.trim_end_matches(['?', '!']);
    let (negation, plain) = name.strip_prefix("not-").map_or(("", name), |plain| ("not-", plain));
    let predicate =
        PREDICATES.iter().find(|known| known.name == plain && operator.ends_with('?')).ok_or_else(|| {
            let known = PREDICATES.iter().map(|known| known.name).chain(TEXT_PREDICATES);
            let hint = did_you_mean(plain, known).replace("mean `", &format!("mean `#{negation}")).replace("`?", "?`?");
            format!("unknown predicate `#{operator}`{hint}")
        })?;
    let texts =
        call.arguments.iter().filter_map(|it| if let Argument::Text(text) = it { Some(text.clone()) } else { None });
    let arguments: Vec<String> = texts.collect();
    match call.arguments.first() {
        Some(Argument::Capture(index))
            if arguments.len() + 1 == call.arguments.len() && predicate.arguments.contains(&arguments.len()) =>
        {
            let capture = query.capture_name(*index).to_owned();
            Ok(Requirement { predicate, negated: plain != name, capture, arguments })
        }
        _ => {
            let strings = match (*predicate.arguments.start(), *predicate.arguments.end()) {
                (0, 0) => "nothing else".to_owned(),
                (least, most) if least == most => text::count(least, "string"),
                (least, usize::MAX) => format!("at least {}", text::count(least, "string")),
                (least, most) => format!("{least} to {most} strings"),
            };
            Err(format!("`#{operator}` takes a capture and {strings}"))
        }
    }
}
