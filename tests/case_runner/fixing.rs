//! Runs `check`, `diff` and `fix` on a case, and requires that they agree with it and with each other.

use std::collections::BTreeSet;

use similar::TextDiff;

use crate::case::{Case, Outcome};
use crate::support::{Project, Ran, Tree};

pub fn judge(case: &Case) -> Result<(), String> {
    let project = Project::of(&case.before).committed();
    run(case, &project, "check", case.outcome != Outcome::Untouched)?;
    let patch = run(case, &project, "diff", case.outcome == Outcome::Fixed)?;
    require_same(&case.before, &project.contents(), "`check` or `diff` writes to the tree")?;

    let report = fix(case, &project)?;
    require_same(&case.after, &project.contents(), "`fix` gives another result (+) than the case (-)")?;
    require_same(&case.after, &patched(&case.before, &patch.bytes)?, "the patch of `diff` gives another result")?;
    require_words(case, &(report.stdout + &report.stderr), &patch.stdout)?;

    // A log describes the tree before the fix.
    if !case.args.iter().any(|word| word.starts_with("--from-log")) {
        fix(case, &project)?;
        require_same(&case.after, &project.contents(), "a second `fix` changes the tree")?;
        run(case, &project, "check", case.outcome == Outcome::Reported)?;
    }
    Ok(())
}

pub fn fix(case: &Case, project: &Project) -> Result<Ran, String> {
    run(case, project, "fix", case.outcome == Outcome::Reported)
}

fn run(case: &Case, project: &Project, verb: &str, exits_with_1: bool) -> Result<Ran, String> {
    let mut arguments = vec![verb];
    arguments.extend(case.args.iter().map(String::as_str));
    let ran = project.run(&arguments);
    let expected = i32::from(exits_with_1);
    if ran.code != Some(expected) {
        let ending = ran.code.map_or("a signal".to_owned(), |code| code.to_string());
        return Err(format!("`{verb}` exits with {ending}, not {expected}:\n{}{}", ran.stdout, ran.stderr));
    }
    Ok(ran)
}

fn patched(tree: &Tree, patch: &[u8]) -> Result<Tree, String> {
    if patch.is_empty() {
        return Ok(tree.clone());
    }
    let project = Project::of(tree);
    project.git(&["init", "-q"]);
    let ran = Ran::of(project.command("git").arg("apply"), patch);
    if ran.code != Some(0) {
        return Err(format!("git rejects the patch of `diff`:\n{}", ran.stderr));
    }
    Ok(project.contents())
}

fn require_words(case: &Case, report: &str, patch: &str) -> Result<(), String> {
    if let Some(reason) = case.reasons.iter().find(|reason| !report.contains(*reason)) {
        return Err(format!("expected the reason {reason:?} in:\n{report}"));
    }
    let output = format!("{patch}{report}");
    if let Some(words) = case.says.iter().find(|words| !output.contains(*words)) {
        return Err(format!("expected {words:?} in:\n{output}"));
    }
    if let Some(words) = case.never.iter().find(|words| output.contains(*words)) {
        return Err(format!("expected no {words:?} in:\n{output}"));
    }
    Ok(())
}

fn require_same(expected: &Tree, actual: &Tree, complaint: &str) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    let mut message = format!("{complaint}:\n");
    for path in expected.keys().chain(actual.keys()).collect::<BTreeSet<_>>() {
        if expected.get(path) != actual.get(path) {
            let text = |tree: &Tree| match tree.get(path) {
                Some(bytes) => String::from_utf8_lossy(bytes).into_owned(),
                None => "(no such file)\n".to_owned(),
            };
            let (old, new) = (text(expected), text(actual));
            message += &format!("--- {}\n{}", path.display(), TextDiff::from_lines(&old, &new).unified_diff());
        }
    }
    Err(message)
}
