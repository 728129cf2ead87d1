//! Goes through the statements of a function, and decides for each what a build without the feature gets.

use std::cell::OnceCell;
use std::rc::Rc;

use super::folding::Folded;
use super::plain_value;
use crate::change::{Blocked, Fix};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::families::optional::remedies::stubbing::Region;
use crate::parse::{Body, Code, Kind, Statement, StatementKind, Tok, Toks};
use crate::project::{Entity, Loc};
use crate::text;

/// Statements that nest deeper are left to a stub.
const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct SerialPlan {
    pub(super) wraps: Vec<Wrap>,
    /// The names that are defined as their values.
    pub(super) values: Vec<Tok>,
    /// Variables that the other build needs too, each with the start of the line where it goes.
    pub(super) declarations: Vec<(usize, Vec<u8>)>,
    /// The code around the leaks that have no serial form.
    pub(super) stubbed: Vec<Toks>,
    /// The mentions of the variables that are declared again.
    revived: Vec<Tok>,
    pub(super) fix: OnceCell<Result<Fix, Blocked>>,
}

/// Code that only the build with the feature gets, and the statements that the other has in its place.
#[derive(Clone, Default)]
pub(super) struct Wrap {
    pub tokens: Toks,
    pub otherwise: Vec<String>,
    pub headers: Vec<String>,
}

impl SerialPlan {
    pub(super) fn serves(&self, at: Tok) -> bool {
        let is_planned = self.wraps.iter().any(|wrap| wrap.tokens.contains(&at))
            || self.values.contains(&at)
            || self.revived.contains(&at);
        is_planned && self.stubbed.iter().all(|region| !region.contains(&at))
    }
}

pub(super) struct Planner<'a, 'f> {
    pub features: &'a Features<'a, 'f>,
    pub optional: &'f OptionalFeature,
    pub function: Entity<'f>,
    pub code: &'f Code,
    pub body: Rc<Body>,
    /// The tokens that a build without the feature cannot have, in order.
    pub needs: Vec<Tok>,
    wraps: Vec<Wrap>,
    failing: Vec<Tok>,
}

pub(super) fn of<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, function: Entity<'f>) -> SerialPlan {
    let (code, body) = (function.code(), features.sema.body(function.source, Some(&function)));
    let tokens = function.decl.body..function.decl.end;
    let leaks = features.leaks_of(optional, function.source.file);
    let own =
        leaks.iter().copied().filter(|at| tokens.contains(at) && !features.has_stand_in(optional, code.text(*at)));
    let (values, needs): (Vec<Tok>, Vec<Tok>) =
        own.partition(|&at| plain_value(features, optional, function.source.at(at)).is_some());
    let mut planner = Planner {
        features,
        optional,
        function,
        code,
        body: body.clone(),
        needs,
        wraps: Vec::new(),
        failing: Vec::new(),
    };
    let (declarations, revived) = planner.declare_again();
    planner.add_going_locals();
    for index in (0..body.statements.len()).filter(|&index| body.statements[index].parent.is_none()) {
        planner.visit(index, 0);
    }
    let hidden_labels = planner.wraps.iter().filter(|wrap| planner.hides_label(&wrap.tokens));
    let cut_off: Vec<Tok> = hidden_labels.filter_map(|wrap| planner.needs_in(&wrap.tokens).first().copied()).collect();
    let Planner { mut wraps, mut failing, .. } = planner;
    failing.extend(cut_off);
    let region = |&at: &Tok| match Region::around(features, optional, function.source.at(at)) {
        Ok(region) if region.tokens.contains(&at) => region.tokens,
        _ => tokens.clone(),
    };
    let stubbed: Vec<Toks> = failing.iter().map(region).collect();
    let is_left = |at: &Tok| stubbed.iter().all(|region| !region.contains(at));
    wraps.retain(|wrap| is_left(&wrap.tokens.start));
    let is_needed = |at: &Tok| {
        let name = text::lossy(code.text(*at));
        let around = wraps.iter().find(|wrap| wrap.tokens.contains(at));
        is_left(at) && around.is_none_or(|wrap| wrap.otherwise.iter().any(|line| line.contains(&name)))
    };
    let values = values.into_iter().filter(is_needed).collect();
    let declarations = if revived.iter().any(is_left) { declarations } else { Vec::new() };
    SerialPlan { wraps, values, declarations, stubbed, revived, fix: OnceCell::new() }
}

impl<'f> Planner<'_, 'f> {
    pub fn loc(&self, at: Tok) -> Loc<'f> {
        self.function.source.at(at)
    }

    pub fn text(&self, tokens: Toks) -> String {
        text::lossy(&self.code.spell(tokens))
    }

    pub fn needs_in(&self, tokens: &Toks) -> &[Tok] {
        &self.needs[self.needs.partition_point(|&at| at < tokens.start)
            ..self.needs.partition_point(|&at| at < tokens.end.max(tokens.start))]
    }

    fn is_live(&self, at: Tok) -> bool {
        self.features.is_exposed(self.optional, self.loc(at).place())
    }

    /// The statements and the lambdas in a statement, without those of its head.
    fn parts(&self, index: usize) -> Vec<usize> {
        let (all, whole) = (&self.body.statements, &self.body.statements[index]);
        let is_part = |inner: &Statement| match inner.kind {
            StatementKind::Closure => !matches!(whole.kind, StatementKind::Choice | StatementKind::Loop),
            _ => !self.body.is_in_head(self.code, inner),
        };
        let inside = (index + 1..all.len()).take_while(|&inner| all[inner].tokens.start < whole.tokens.end);
        inside.filter(|&inner| all[inner].parent == Some(index) && is_part(&all[inner])).collect()
    }

    /// Plans for a statement, and tells whether nothing of it is left without the feature.
    fn visit(&mut self, index: usize, depth: usize) -> bool {
        let body = self.body.clone();
        let (statement, parts) = (&body.statements[index], self.parts(index));
        if self.needs_in(&statement.tokens).is_empty() {
            return statement.tokens.clone().all(|at| !self.is_live(at));
        }
        let is_own = |at: &Tok| parts.iter().all(|&part| !body.statements[part].tokens.contains(at));
        let own = self.needs_in(&statement.tokens).iter().copied().find(|at| depth > MAX_DEPTH || is_own(at));
        match (statement.kind, own) {
            (_, Some(at)) if depth > MAX_DEPTH => self.fail(at),
            (StatementKind::Choice, _) if self.code.kind(statement.tokens.start) == Kind::If => {
                self.visit_if(statement, &parts, own, depth)
            }
            (StatementKind::Expression | StatementKind::Declaration | StatementKind::Jump, Some(at)) => {
                match self.serial_form(statement) {
                    Some(form) if self.is_uncut(&statement.tokens) => self.replace(statement, form),
                    _ => self.fail(at),
                }
            }
            (kind, own) => {
                let (wraps, failing) = (self.wraps.len(), self.failing.len());
                let gone: Vec<bool> = parts.iter().map(|&part| self.visit(part, depth + 1)).collect();
                let is_empty = gone.iter().all(|&gone| gone) && self.failing.len() == failing;
                if is_empty && kind == StatementKind::Loop && self.is_idle_loop(statement) {
                    self.wraps.truncate(wraps);
                    return self.replace(statement, Wrap::default());
                }
                own.map_or(is_empty && kind == StatementKind::Block, |at| self.fail(at))
            }
        }
    }

    /// Whether a jump from outside of some tokens leads into them.
    fn hides_label(&self, tokens: &Toks) -> bool {
        let code = self.code;
        let labels = self
            .body
            .statements
            .iter()
            .filter(|it| it.kind == StatementKind::Label && tokens.contains(&it.tokens.start));
        labels.map(|label| label.tokens.start).any(|label| match code.kind(label) {
            Kind::Case | Kind::Default => {
                let mut starts = self.body.around(label).map(|(_, it)| it.tokens.start);
                starts.find(|&start| code.kind(start) == Kind::Switch).is_none_or(|start| !tokens.contains(&start))
            }
            _ => code.plain_uses(code.text(label), self.function.decl.tokens()).any(|at| !tokens.contains(&at)),
        })
    }

    fn fail(&mut self, at: Tok) -> bool {
        self.failing.push(at);
        false
    }

    /// Whether no directive stands among some tokens, so that a copy of them means the same.
    fn is_uncut(&self, tokens: &Toks) -> bool {
        let (span, outline) =
            (self.code.span_of(tokens.clone()), &self.features.facts.file(self.function.source.file).outline);
        outline.count_until(span.start) == outline.count_until(span.end - 1)
    }

    fn replace(&mut self, statement: &Statement, mut form: Wrap) -> bool {
        let is_gone = form.otherwise.is_empty();
        if form.otherwise.len() != 1 && self.body.needs_stand_in(self.code, statement) {
            form.otherwise =
                vec![if is_gone { "{}".to_owned() } else { format!("{{ {} }}", form.otherwise.join(" ")) }];
        }
        self.wraps.push(Wrap { tokens: statement.tokens.clone(), ..form });
        is_gone
    }

    fn visit_if(&mut self, statement: &Statement, parts: &[usize], own: Option<Tok>, depth: usize) -> bool {
        let (body, start) = (self.body.clone(), statement.tokens.start);
        let (head, test) = (start..self.code.skip(start + 1), self.code.inside(start + 1));
        let is_plain = self.code.kind(start + 1) == Kind::LParen && self.is_uncut(&head) && self.is_live(start);
        let Some((&then, other)) = parts.split_first() else { return own.is_some_and(|at| self.fail(at)) };
        let other = other.first().copied().filter(|&part| self.is_live(body.statements[part].tokens.start - 1));
        let mut effects = Wrap::default();
        let folded = match own {
            Some(at) => match self.fold(test.clone(), &mut effects).filter(|_| is_plain) {
                Some(folded) => folded,
                None => return self.fail(at),
            },
            None => Folded::Open(String::new()),
        };
        let is_bare = body.needs_stand_in(self.code, statement);
        match (folded, own) {
            (Folded::Known(0), _) if other.is_none() => return self.replace(statement, effects),
            (_, Some(at)) if !effects.otherwise.is_empty() && is_bare => return self.fail(at),
            (Folded::Known(0), _) => return self.keep_else(start, other, effects, depth),
            (Folded::Known(_), _) => {
                self.wraps.push(Wrap { tokens: head, ..effects });
                let rest = other.map(|part| body.statements[part].tokens.start - 1..statement.tokens.end);
                self.wraps.extend(rest.map(|tokens| Wrap { tokens, ..Wrap::default() }));
                self.visit(then, depth + 1);
                return false;
            }
            (Folded::Open(rest), Some(_)) => {
                effects.otherwise.push(format!("if ({rest})"));
                self.wraps.push(Wrap { tokens: head, ..effects });
            }
            (Folded::Open(_), None) => {}
        }
        let (wraps, failing) = (self.wraps.len(), self.failing.len());
        let is_empty = self.visit(then, depth + 1);
        let is_for_feature = own.is_none()
            && is_plain
            && (self.failing.len() > failing || is_empty && self.wraps.len() > wraps)
            && self.is_test_for_feature(test.clone());
        if is_for_feature {
            self.wraps.truncate(wraps);
            self.failing.truncate(failing);
            let sibling = statement.parent.and_then(|parent| body.children(parent).find(|it| it.tokens.end == start));
            if let Some(before) = sibling.filter(|it| !is_bare && self.asks_for_guarded_key(it)) {
                self.wraps.push(Wrap { tokens: before.tokens.clone(), ..Wrap::default() });
            }
            return if other.is_none() {
                self.replace(statement, Wrap::default())
            } else {
                self.keep_else(start, other, Wrap::default(), depth)
            };
        }
        let is_empty = other.is_none_or(|part| self.visit(part, depth + 1)) && is_empty;
        let is_idle =
            is_empty && own.is_none() && is_plain && self.features.sema.side_effect_in(self.loc(start), test).is_none();
        if is_idle && self.failing.len() == failing {
            self.wraps.truncate(wraps);
            return self.replace(statement, Wrap::default());
        }
        false
    }

    /// Guards an `if` up to and with its `else`.
    fn keep_else(&mut self, start: Tok, other: Option<usize>, effects: Wrap, depth: usize) -> bool {
        if let Some(other) = other {
            self.wraps.push(Wrap { tokens: start..self.body.statements[other].tokens.start, ..effects });
            self.visit(other, depth + 1);
        }
        false
    }
}
