//! Findings as the protocol's diagnostics.

use serde_json::{Value, json};

use super::client::Severity;
use super::positions::Positions;
use crate::change::Finding;
use crate::cli::run::places;
use crate::text::Span;

/// One for each place of each finding.
pub fn all(findings: &[Finding], positions: &Positions, uri: &str) -> Vec<Value> {
    findings.iter().flat_map(|finding| places(finding).map(move |span| at(finding, span, positions, uri))).collect()
}

/// It is a warning, because the user's own build works, and clangd's errors are about that one.
pub fn at(finding: &Finding, span: Span, positions: &Positions, uri: &str) -> Value {
    let range = positions.range(span);
    let blocked = finding.remedies.iter().filter(|remedy| remedy.enabled).filter_map(|remedy| {
        let message = format!("{} is blocked: {}", remedy.codemod, remedy.fix.as_ref().err()?.0);
        Some(json!({ "location": { "uri": uri, "range": range }, "message": message }))
    });
    json!({
        "range": range,
        "severity": Severity::Warning as u8,
        "source": "cxxmend",
        "code": finding.codemod,
        "message": finding.message,
        "relatedInformation": Vec::from_iter(blocked),
    })
}
