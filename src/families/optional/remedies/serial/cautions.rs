//! What a reader of a fix should know about the serial meanings that it uses.

use crate::change::Fix;
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::parse::StatementKind;
use crate::project::Loc;
use crate::text;

/// Adds the notes of the meanings that some names have, and a doubt if one of them may not hold.
pub(super) fn with_cautions<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    mut fix: Fix,
    names: &[Loc<'f>],
) -> Fix {
    let feature = features.feature(optional);
    let too_early = |name: &Loc<'f>| {
        let setter = later_setter(features, optional, *name)?;
        let call = features.facts.mention(*name);
        Some(format!(
            "{call} is answered as if `{}` had run, so the code beside that is skipped",
            text::lossy(setter.text())
        ))
    };
    fix.doubt = fix.doubt.or_else(|| names.iter().find_map(too_early));
    let noted = names.iter().find_map(|name| Some((name, feature.meaning(name.text())?.note.as_ref()?)));
    match noted {
        Some((name, note)) => fix.with_note(format!("without {}, `{}` {note}", feature.name, text::lossy(name.text()))),
        None => fix,
    }
}

/// A later call that would change the answer, in a branch that has other work as well.
fn later_setter<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, name: Loc<'f>) -> Option<Loc<'f>> {
    let setters = &features.feature(optional).meaning(name.text())?.set_by;
    let function = name.declaration().filter(|_| !setters.is_empty() && features.sema.is_in_body(name))?;
    let body = features.sema.body_at(name);
    let has_other_work = |setter: &Loc<'f>| {
        let mut around = body.around(setter.at).skip_while(|(_, it)| it.kind != StatementKind::Block);
        let Some((block, _)) = around.next() else { return false };
        let is_own = |tokens| features.leaks_in(optional, name, tokens).next().is_none();
        around.next().is_some_and(|(_, it)| it.kind == StatementKind::Choice)
            && body.children(block).any(|it| it.kind != StatementKind::Declaration && is_own(it.tokens.clone()))
    };
    let later = (name.at..function.decl.end).map(|at| name.to(at));
    later.filter(|it| setters.iter().any(|setter| setter.as_bytes() == it.text())).find(has_other_work)
}
