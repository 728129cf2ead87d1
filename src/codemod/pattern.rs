//! Compiles `-p PATTERN -r REPLACEMENT` to a codemod.

use bstr::ByteSlice;

use super::{Codemod, Step, Transform};
use crate::change::Safety;
use crate::error::{Error, Result};
use crate::families::VOCABULARY;
use crate::parse::words;
use crate::rule::{Clause, REWRITE, Template};
use crate::syntax::is_hole;
use crate::text::{self, Span, did_you_mean};

const NAME: &str = "pattern";

impl Codemod {
    /// Without a replacement it only finds.
    pub fn of_pattern(source: &str, replacement: Option<&str>) -> Result<Self> {
        let clause = Clause::of_pattern(source, Vec::new()).map_err(Error::new)?;
        let fix = |replacement: &str| {
            let text = template(replacement, &clause.captures)
                .map_err(|cause| Error::new(format!("bad replacement `{replacement}`: {cause}")))?;
            Ok(Transform {
                title: Template::literal(&format!("Rewrite to `{replacement}`")),
                trade_off: None,
                safety: Safety::Safe,
                steps: vec![Step { action: &REWRITE, at: "match".to_owned(), arguments: vec![("text", text)] }],
            })
        };
        Ok(Codemod {
            name: NAME.to_owned(),
            manual: "The pattern on the command line.".to_owned(),
            message: Template::literal(&format!("matches `{source}`")),
            problem: NAME.to_owned(),
            order: 0,
            on_by_default: true,
            unattended: true,
            named_in_errors: false,
            one_off: true,
            trigger: None,
            fixes: replacement.map(fix).into_iter().collect::<Result<_>>()?,
            clauses: vec![clause],
        })
    }
}

/// The replacement with each hole as a capture. A dollar sign in a string or a comment is text.
fn template(replacement: &str, names: &[String]) -> std::result::Result<Template, String> {
    let bytes = replacement.as_bytes();
    let (mut source, mut done) = (Vec::new(), 0);
    for word in words(bytes, Span::new(0, bytes.len())).iter().filter(|word| word.kind.is_name()) {
        let name = text::lossy(&word.text);
        if name.contains('$') && !(is_hole(&word.text) && names.contains(&name)) {
            let known = names.iter().skip(1).map(String::as_str);
            let same_name = known.clone().find(|known| known.trim_start_matches('$') == name.trim_start_matches('$'));
            let hint =
                same_name.map_or_else(|| did_you_mean(&name, known), |known| format!("; did you mean `{known}`?"));
            return Err(format!("the pattern does not capture `{name}`{hint}"));
        }
        if is_hole(&word.text) {
            source.extend(bytes[done..word.span.start].replace("$", "$$"));
            source.extend(format!("${{{name}}}").bytes());
            done = word.span.end;
        }
    }
    source.extend(bytes[done..].replace("$", "$$"));
    Ok(Template::parse(&text::lossy(&source), VOCABULARY)?.into_code())
}
