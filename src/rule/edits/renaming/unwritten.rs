//! Uses that do not spell the name: those of the language itself, and of code from outside the project.

use super::target::Target;
use crate::libraries::OUTSIDE;
use crate::parse::{DeclKind, Kind, Toks, Traits};
use crate::project::{Entity, Loc};
use crate::sema::Sema;

/// `meant` are the mentions that get the new name.
pub fn uses<'f>(sema: &Sema<'f>, target: &Target<'f>, meant: &[Loc<'f>]) -> Vec<String> {
    let (facts, name) = (sema.facts, target.last_part);
    let mut uses = Vec::new();
    if target.names == ["::main"] {
        uses.push("the program starts at `main`".to_owned());
    }
    if matches!(name, b"begin" | b"end") {
        uses.extend(loops(sema, target).map(|keyword| format!("{} may call it", facts.mention(keyword))));
    }
    if OUTSIDE.lock_members.matches(name) {
        uses.extend(locks(sema, target).map(|holder| format!("{} may call it", facts.mention(holder))));
    }
    // A function that the project never calls is there for somebody else.
    if OUTSIDE.virtual_members.matches(name) || meant.len() <= target.declarations.len() {
        let method = target.declarations.iter().find(|it| may_override_from_outside(sema, it));
        uses.extend(
            method.map(|it| format!("{} may override a function from outside the project", facts.mention(it.loc()))),
        );
    }
    uses
}

fn may_override_from_outside<'f>(sema: &Sema<'f>, method: &Entity<'f>) -> bool {
    let has_outside_base =
        |class: &Entity<'f>| sema.bases(class, true).iter().any(|base| base.named.classes.is_empty());
    method.kind() == DeclKind::Function
        && !method.decl.is(Traits::STATIC | Traits::FRIEND)
        && !method.is_template()
        && method.outer_class().is_some_and(|class| sema.ancestors(&class).iter().any(has_outside_base))
}

/// The `for` of each loop over a range that may be of one of the target's classes.
fn loops<'a, 'f>(sema: &'a Sema<'f>, target: &'a Target<'f>) -> impl Iterator<Item = Loc<'f>> {
    let users = sema.facts.graph().includers(target.classes.iter().map(|class| class.source.file), |_| true);
    let sources: Vec<_> = users.iter().map(|file| sema.facts.source(file)).collect();
    let tokens = sources.into_iter().flat_map(|source| source.code.all().map(|at| source.at(at)));
    tokens.filter(|keyword| {
        let Some(range) = range_of(*keyword) else { return false };
        let given = sema.guessing().expression(keyword.source, range);
        let is_unknown = given.is_guess || given.name().is_none() && given.holder().is_none();
        !given.is_pointer() && (is_unknown || given.classes.iter().any(|class| target.is_member_of(sema, class)))
    })
}

fn range_of(keyword: Loc) -> Option<Toks> {
    let code = keyword.code();
    let head = (keyword.kind() == Kind::For && keyword.after() == Kind::LParen).then(|| code.inside(keyword.at + 1))?;
    let last = code.top_level(head.clone()).filter(|&at| code.kind(at) == Kind::Semi).last().unwrap_or(head.start);
    let colon = code.top_level(last..head.end).find(|&at| matches!(code.kind(at), Kind::Colon | Kind::Question))?;
    (code.kind(colon) == Kind::Colon && code.kind(colon + 1) != Kind::LBrace).then_some(colon + 1..head.end)
}

/// Each `std::lock_guard` or the like that may hold one of the target's classes.
fn locks<'a, 'f>(sema: &'a Sema<'f>, target: &'a Target<'f>) -> impl Iterator<Item = Loc<'f>> {
    let holders = OUTSIDE.lock_holders.iter().flat_map(|holder| sema.facts.occurrences(holder.as_bytes()));
    holders.filter(|holder| match holder.template_arguments() {
        Some(given) => {
            let mut classes =
                holder.code().items(given).flat_map(|item| sema.guessing().type_of(holder.source, item).classes);
            classes.any(|class| target.is_member_of(sema, &class))
        }
        None => target.classes.iter().any(|class| sema.facts.included(holder.source.file).contains(class.source.file)),
    })
}
