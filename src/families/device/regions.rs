//! The part of a function that goes under the guard for a token that needs the device.

use super::paths::Paths;
use crate::change::Blocked;
use crate::parse::{DeclKind, DirectiveKind, Kind, Local, StatementKind, Tok, Toks};
use crate::project::File;

#[derive(Clone, PartialEq)]
pub struct Region {
    pub tokens: Toks,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Statements,
    /// The one statement of a branch without braces.
    Bare,
    /// A case that fills this arm of an `#if`, in a `switch` that fails by default.
    OptionalCase(usize),
}

impl<'f> Paths<'_, 'f> {
    /// In order, and none inside another.
    pub fn regions(&self) -> Result<Vec<Region>, Blocked> {
        let mut regions: Vec<Region> = self.needs.iter().map(|&at| self.region(at)).collect::<Result<_, _>>()?;
        regions.sort_by_key(|region| (region.tokens.start, std::cmp::Reverse(region.tokens.end)));
        regions.dedup_by(|inner, outer| inner.tokens.end <= outer.tokens.end);
        let is_inside = |at: Tok| regions.iter().any(|region| region.tokens.contains(&at));
        let is_lost = |local: &&Local| {
            local.decl.kind != DeclKind::MacroCall
                && is_inside(local.decl.name)
                && !self.code.plain_uses(self.code.text(local.decl.name), local.scope.clone()).all(is_inside)
        };
        if let Some(lost) = self.body.locals.iter().find(is_lost) {
            return Err(self.blocked(lost.decl.name, "is declared beside device code, and needed after it"));
        }
        let mut returns = self.function.decl.tokens().filter(|&at| self.code.kind(at) == Kind::Return).peekable();
        if self.function.deduces_result() && returns.peek().is_some() && returns.all(is_inside) {
            return Err(self.blocked(self.needs[0], "is in code from which the function's return type is deduced"));
        }
        Ok(regions)
    }

    /// The variables and parameters that a region can name, and that nothing but the regions reads.
    pub fn left_unused(&self, region: &Region, regions: &[Region]) -> Vec<&'f [u8]> {
        let (code, outline) = (self.code, &self.file().outline);
        let is_unused = |local: &&Local| {
            let name = local.decl.name;
            let uses = || code.plain_uses(code.text(name), local.scope.clone()).filter(move |&at| at != name);
            let is_read = |at: Tok| !matches!(code.kind(at + 1), Kind::Assign | Kind::CompoundAssign);
            let stays = |at: Tok| {
                !regions.iter().any(|other| other.tokens.contains(&at))
                    && self.device.host().reads(self.device.facts, self.function.source.at(at).place())
            };
            let mut arms = outline.enclosing(self.arm(region.tokens.start));
            matches!(local.decl.kind, DeclKind::Parameter | DeclKind::Variable)
                && name < region.tokens.start
                && local.scope.contains(&region.tokens.start)
                && code.kind(name - 1) != Kind::Ellipsis
                && self.arm(name).is_none_or(|own| arms.any(|arm| arm == own))
                && uses().any(|at| region.tokens.contains(&at))
                && !uses().any(|at| is_read(at) && stays(at))
        };
        self.body.locals.iter().filter(is_unused).map(|local| code.text(local.decl.name)).collect()
    }

    fn file(&self) -> &'f File {
        self.device.facts.file(self.function.source.file)
    }

    fn arm(&self, at: Tok) -> Option<usize> {
        self.file().outline.branch_at(self.code.span(at).start)
    }

    fn blocked(&self, at: Tok, problem: &str) -> Blocked {
        Blocked(format!("{} {problem}", self.device.facts.mention(self.function.source.at(at))))
    }

    /// The innermost branch, case or arm of an `#if` around a token, or else the function's body.
    fn region(&self, at: Tok) -> Result<Region, Blocked> {
        let mut chain: Vec<usize> = self.body.around(at).map(|(index, _)| index).collect();
        // A lambda goes with the statement that holds it.
        if let Some(closure) = chain.iter().rposition(|&index| self.statement(index).kind == StatementKind::Closure) {
            chain.drain(..=closure);
        }
        let region = chain.windows(2).find_map(|pair| self.region_of_child(pair[0], pair[1]));
        let region = region.ok_or_else(|| self.blocked(at, "is in no statement that a guard could hold"))?;
        let is_optional = |at: Tok| self.device.is_optional_part(self.function.source.at(at), &self.function);
        let [first, last] = [region.tokens.start, region.tokens.end - 1].map(|end| self.arm(end));
        if first != last || is_optional(at) && first != self.arm(at) {
            return Err(self.blocked(at, "is in a statement that an #if divides"));
        }
        Ok(region)
    }

    fn region_of_child(&self, child: usize, parent: usize) -> Option<Region> {
        let (own, outer) = (self.statement(child), self.statement(parent));
        if !outer.is_sequence() {
            let is_branch = outer.kind == StatementKind::Choice && !self.body.is_in_head(self.code, own);
            return is_branch.then(|| Region { tokens: own.tokens.clone(), shape: Shape::Bare });
        }
        let arm = self.arm(own.tokens.start);
        let is_branch = outer.parent.is_none_or(|owner| {
            let owner = self.statement(owner);
            owner.kind == StatementKind::Choice
                || owner.is_sequence() && self.code.kind(outer.tokens.start - 1) == Kind::Colon
        });
        if !is_branch && arm == self.arm(outer.tokens.start) {
            return None;
        }
        let is_in_arm = |&index: &usize| {
            let mut around = self.file().outline.enclosing(self.arm(self.statement(index).tokens.start));
            arm.is_none_or(|arm| around.any(|other| other == arm))
        };
        let mut run = self.cases(parent).into_iter().find(|run| run.contains(&child))?;
        run.retain(is_in_arm);
        if let Some(case) = self.optional_case(&run, parent) {
            return Some(case);
        }
        // The statements up to the last way out may be all that the host runs.
        let may_leave = |&index: &usize| index < child && self.may_leave(index);
        run.drain(..run.iter().rposition(may_leave).map_or(0, |position| position + 1));
        run.pop_if(|last| self.code.text(self.statement(*last).tokens.start) == b"break");
        // Those under a further `#if` at either end can stay.
        run.retain(|&index| index >= child || self.arm(self.statement(index).tokens.start) == arm);
        let last = run.iter().rfind(|&&index| self.arm(self.statement(index).tokens.start) == arm)?;
        let tokens = self.statement(*run.first()?).tokens.start..self.statement(*last).tokens.end;
        Some(Region { tokens, shape: Shape::Statements })
    }

    fn may_leave(&self, index: usize) -> bool {
        self.statement(index).tokens.clone().any(|at| {
            let loc = self.function.source.at(at);
            let mut around = self.body.around(at).take_while(|(inner, _)| *inner >= index).map(|(_, it)| it.kind);
            match loc.kind() {
                Kind::Return => !around.any(|kind| kind == StatementKind::Closure),
                Kind::Jump => loc.text() == b"goto" || !around.any(|kind| kind == StatementKind::Loop),
                _ => loc.is_macro() && self.device.facts.may_spell(loc, b"return"),
            }
        })
    }

    /// Without such a case the host gets the failure that the author wrote for a build without the option.
    fn optional_case(&self, run: &[usize], block: usize) -> Option<Region> {
        let (code, outline, all) = (self.code, &self.file().outline, self.children(block));
        let label = all.iter().position(|child| Some(child) == run.first())?.checked_sub(1)?;
        let tokens = self.statement(all[label]).tokens.start..self.statement(*run.last()?).tokens.end;
        let arm = self.arm(tokens.start)?;
        let is_arm = |at: Tok| outline.enclosing(self.arm(at)).any(|other| other == arm);
        let default = all.iter().position(|&child| code.kind(self.statement(child).tokens.start) == Kind::Default)?;
        let fails = all.get(default + 1).is_some_and(|&next| self.fails(next));
        let is_entered_from_above = label > 0 && self.statement(all[label - 1]).kind == StatementKind::Label;
        let fills_arm = code.kind(tokens.start) == Kind::Case && !is_arm(tokens.start - 1) && !is_arm(tokens.end);
        let has_other_lines = outline
            .directives
            .iter()
            .any(|line| line.branch == Some(arm) && matches!(line.kind, DirectiveKind::Define | DirectiveKind::Undef));
        (fills_arm && fails && !is_entered_from_above && !has_other_lines && outline.group(arm).len() == 1)
            .then_some(Region { tokens, shape: Shape::OptionalCase(arm) })
    }
}
