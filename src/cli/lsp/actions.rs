//! The code actions: each remedy, the comment that silences a finding, and "fix all".

use std::path::Path;

use serde_json::{Value, json};

use super::client::Client;
use super::diagnostics;
use super::edits::{revision_between, splices_between, workspace_edit};
use super::positions::Positions;
use super::protocol::CodeActions;
use super::workspace::Workspace;
use crate::change::{Finding, Remedy, Round};
use crate::cli::run::places;
use crate::cli::silence::silenced;
use crate::error::{Error, Result};
use crate::project::{Project, Revision};
use crate::text::Span;

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.cxxmend";

/// For an open file that has been searched in the present state of the project.
pub fn offered(workspace: &mut Workspace, path: &Path, request: &CodeActions, client: &Client) -> Vec<Value> {
    let (Some(project), Some(document)) = (workspace.project(), workspace.document(path)) else { return Vec::new() };
    // Asking for `source` is asking for all that is below it.
    let is_named = |kind: &str| {
        request.context.only.iter().flatten().any(|only| format!("{kind}.").starts_with(&format!("{only}.")))
    };
    let (findings, positions) = (document.findings.as_deref().unwrap_or_default(), Positions::in_sent(&document.text));
    let lines = request.range.start.line..=request.range.end.line;
    let is_on_lines = |span: &Span| {
        let range = positions.range(*span);
        range.start.line <= *lines.end() && *lines.start() <= range.end.line
    };
    let mut actions = Vec::new();
    for finding in findings.iter().filter(|_| request.context.only.is_none() || is_named(QUICK_FIX)) {
        let Some(span) = places(finding).find(is_on_lines) else { continue };
        let diagnostic = diagnostics::at(finding, span, &positions, &document.uri);
        for (title, revision, is_preferred) in quick_fixes(project, finding) {
            let edit = revision.and_then(|revision| workspace_edit(workspace, project, &revision, client));
            let action =
                json!({ "title": title, "kind": QUICK_FIX, "diagnostics": [diagnostic], "isPreferred": is_preferred });
            actions.extend(with_edit(action, edit, client));
        }
    }
    let is_at_finding = request.context.only.is_none() && !actions.is_empty();
    if (is_at_finding || is_named(FIX_ALL)) && findings.iter().any(|finding| finding.automatic_remedy().is_some()) {
        let action =
            json!({ "title": "Fix all in this file (cxxmend)", "kind": FIX_ALL, "data": { "uri": document.uri } });
        if client.resolves_edits {
            actions.push(action);
        } else {
            actions.extend(with_edit(action, fix_all(workspace, path, client), client));
        }
    }
    actions
}

/// The edit that `cxxmend fix` would make for a file, with all its rounds.
pub fn fix_all(workspace: &mut Workspace, path: &Path, client: &Client) -> Result<Value> {
    let mended = workspace.mend(path)?;
    let project = workspace.project().unwrap_or(&mended);
    workspace_edit(workspace, project, &revision_between(project, &mended), client)
}

/// Each with its title, and whether it is the one that `cxxmend fix` takes. Those that a batch run proposes come first.
fn quick_fixes(project: &Project, finding: &Finding) -> Vec<(String, Result<Revision>, bool)> {
    let mut remedies: Vec<&Remedy> = finding.remedies.iter().collect();
    remedies.sort_by_key(|remedy| (remedy.fix.is_err(), remedy.rank().unwrap_or(u8::MAX)));
    let mut fixes = Vec::new();
    for remedy in remedies {
        let review = if remedy.awaits_review() { ", needs review" } else { "" };
        let revision = match &remedy.fix {
            Ok(fix) => Ok(Round::of(fix).revision(project)),
            Err(blocked) => Err(Error::new(&blocked.0)),
        };
        let is_preferred = finding.automatic_remedy().is_some_and(|automatic| std::ptr::eq(automatic, remedy));
        fixes.push((format!("{} ({}{review})", remedy.title, remedy.codemod), revision, is_preferred));
    }
    let file = project.file(finding.file);
    let comment = silenced(file, finding).map(|text| Revision {
        spliced: vec![(finding.file, splices_between(&file.bytes, &text))],
        ..Revision::default()
    });
    fixes.push((format!("Ignore {} here, with a comment", finding.id.problem), comment, false));
    fixes
}

/// An action that cannot be taken is shown with the reason, or else not at all.
fn with_edit(mut action: Value, edit: Result<Value>, client: &Client) -> Option<Value> {
    match edit {
        Ok(edit) => action["edit"] = edit,
        Err(cause) if client.shows_disabled_actions => action["disabled"] = json!({ "reason": cause.to_string() }),
        Err(_) => return None,
    }
    Some(action)
}
