//! Whether a function does its work without the device on some path, so that the host should keep it.

use std::rc::Rc;

use super::Device;
use crate::libraries::DEVICE_WORDS;
use crate::parse::{Body, Code, Kind, Statement, StatementKind, Tok, Toks};
use crate::project::Entity;
use crate::sema::Space;

/// Which runs of some statements need the device.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Never,
    /// The others do the work in another way.
    Sometimes,
    /// All that do more than to skip the work or to fail.
    Always,
}

/// The body of a function, with the tokens of it that need the device.
pub struct Paths<'a, 'f> {
    pub device: &'a Device<'a, 'f>,
    pub function: Entity<'f>,
    pub code: &'f Code,
    pub body: Rc<Body>,
    pub needs: &'a [Tok],
}

impl<'a, 'f> Paths<'a, 'f> {
    pub fn new(device: &'a Device<'a, 'f>, function: Entity<'f>, needs: &'a [Tok]) -> Self {
        Self {
            device,
            function,
            code: function.code(),
            body: device.sema.body(function.source, Some(&function)),
            needs,
        }
    }

    pub fn has_host_path(&self) -> bool {
        let outermost = self.body.around(self.function.decl.body).last();
        outermost.is_some_and(|(index, _)| self.need(index) != Need::Always)
    }

    /// Whether an amount decides on a path, as in `if (n < 1000)`. The caller then has no say in it.
    pub fn is_decided_by_amount(&self) -> bool {
        let mut choices = self.body.statements.iter().filter(|statement| statement.kind == StatementKind::Choice);
        let compares = |at: Tok| {
            matches!(self.code.text(at), b"<" | b">" | b"<=" | b">=" | b"%") && self.code.partner(at).is_none()
        };
        choices.any(|choice| {
            let leaves = || choice.tokens.clone().any(|at| self.code.kind(at) == Kind::Return);
            self.head(choice).any(compares) && (self.has_need(&choice.tokens) || leaves())
        })
    }

    pub fn statement(&self, index: usize) -> &Statement {
        &self.body.statements[index]
    }

    /// The statements directly in another, without those in its parentheses.
    pub fn children(&self, parent: usize) -> Vec<usize> {
        let end = self.statement(parent).tokens.end;
        let inside = (parent + 1..self.body.statements.len()).take_while(|&it| self.statement(it).tokens.start < end);
        let is_child = |it: &Statement| it.parent == Some(parent) && !self.body.is_in_head(self.code, it);
        inside.filter(|&index| is_child(self.statement(index))).collect()
    }

    /// The runs of statements between the labels of a block.
    pub fn cases(&self, block: usize) -> Vec<Vec<usize>> {
        let children = self.children(block);
        let runs = children.split(|&child| self.statement(child).kind == StatementKind::Label);
        runs.filter(|run| !run.is_empty()).map(<[usize]>::to_vec).collect()
    }

    /// Whether a statement throws or ends the program, or is a block with such a statement.
    pub fn fails(&self, index: usize) -> bool {
        let statement = self.statement(index);
        if statement.is_sequence() {
            return self.children(index).into_iter().any(|child| self.fails(child));
        }
        let name = self.code.name_from(statement.tokens.start).map_or(statement.tokens.start, |(end, _)| end - 1);
        matches!(self.code.text(name), b"throw" | b"abort" | b"exit" | b"terminate")
    }

    fn has_need(&self, tokens: &Toks) -> bool {
        self.needs.iter().any(|at| tokens.contains(at))
    }

    /// The parentheses of an `if` or a `switch`.
    fn head(&self, choice: &Statement) -> Toks {
        let open = self.code.find(choice.tokens.clone(), Kind::LParen);
        open.map_or(0..0, |open| self.code.inside(open))
    }

    fn need(&self, index: usize) -> Need {
        let (statement, children) = (self.statement(index), self.children(index));
        let is_in_child = |at: &Tok| children.iter().any(|&child| self.statement(child).tokens.contains(at));
        if !self.has_need(&statement.tokens) {
            return Need::Never;
        }
        if !self.needs.iter().filter(|at| statement.tokens.contains(at)).all(is_in_child) {
            return Need::Always;
        }
        match (statement.kind, &children[..]) {
            (StatementKind::Block, _) => self.need_of_run(&children),
            (StatementKind::Choice, &[block]) if self.code.kind(statement.tokens.start) == Kind::Switch => {
                self.need_of_choice(&self.cases(block))
            }
            (StatementKind::Choice, &[only]) => self.need(only),
            (StatementKind::Choice, _) => self.need_of_choice(&children.iter().map(|&it| vec![it]).collect::<Vec<_>>()),
            (StatementKind::Loop | StatementKind::Try, _) => {
                children.iter().map(|&child| self.need(child)).max().unwrap_or(Need::Always)
            }
            _ => Need::Always,
        }
    }

    fn need_of_choice(&self, branches: &[Vec<usize>]) -> Need {
        if branches.iter().any(|branch| self.serves_host(branch)) { Need::Sometimes } else { Need::Always }
    }

    fn need_of_run(&self, run: &[usize]) -> Need {
        let mut need = Need::Never;
        for (position, &index) in run.iter().enumerate() {
            need = need.max(self.need(index));
            if need == Need::Always {
                let returns_earlier = run[..position].iter().any(|&earlier| self.returns_from_host_branch(earlier));
                let goes_on = self.returns_from_device_branches(index) && self.serves_host(&run[position + 1..]);
                return if returns_earlier || goes_on { Need::Sometimes } else { Need::Always };
            }
        }
        need
    }

    /// The branches of an `if`, also those after `else if`, or the cases of a `switch`.
    fn branches(&self, index: usize) -> Vec<Vec<usize>> {
        let (statement, children) = (self.statement(index), self.children(index));
        match (self.code.kind(statement.tokens.start), &children[..]) {
            _ if self.has_need(&self.head(statement)) => Vec::new(),
            (Kind::Switch, &[block]) => self.cases(block),
            (Kind::If, &[first, next]) if self.statement(next).kind == StatementKind::Choice => {
                [vec![vec![first]], self.branches(next)].concat()
            }
            (Kind::If, _) => children.iter().map(|&child| vec![child]).collect(),
            _ => Vec::new(),
        }
    }

    /// `if (!on_gpu) return sum_on_cpu(items);`
    fn returns_from_host_branch(&self, index: usize) -> bool {
        self.branches(index).iter().any(|branch| self.returns(branch) && self.serves_host(branch))
    }

    /// `if (on_gpu) return sum_on_gpu(items);`
    fn returns_from_device_branches(&self, index: usize) -> bool {
        let branches = self.branches(index);
        let is_rest_spared = |branch: &Vec<usize>| self.need_of_run(branch) == Need::Never || self.returns(branch);
        !branches.is_empty() && branches.iter().all(is_rest_spared)
    }

    fn returns(&self, run: &[usize]) -> bool {
        run.last().is_some_and(|&last| match self.statement(last) {
            block if block.is_sequence() => self.returns(&self.children(last)),
            other => self.code.kind(other.tokens.start) == Kind::Return,
        })
    }

    fn serves_host(&self, run: &[usize]) -> bool {
        match self.need_of_run(run) {
            Need::Never => !run.iter().any(|&it| self.fails(it)) && run.iter().any(|&it| self.does_work(it)),
            need => need == Need::Sometimes,
        }
    }

    /// A branch that only reports, returns a status or calls the runtime is no other way to do the work.
    fn does_work(&self, index: usize) -> bool {
        let (statement, code) = (self.statement(index), self.code);
        let is_for_both_sides = self.device.sema.space_of(&self.function) == Space::Both;
        let works = |at: Tok| {
            let loc = self.function.source.at(at);
            let is_call = loc.kind() == Kind::Ident && !loc.is_macro() && loc.call_arguments().is_some();
            let computes = matches!(code.text(at), b"+" | b"-" | b"*" | b"/" | b"&" | b"|" | b"^" | b"[" | b"=")
                && code.kind(at - 1) != Kind::Return;
            let stores_element = loc.kind() == Kind::Assign && loc.before() == Kind::RBracket;
            is_call || stores_element || loc.kind() == Kind::CompoundAssign || computes && is_for_both_sides
        };
        let is_side_matter = |at: Tok| code.kind(at) == Kind::String || DEVICE_WORDS.api_names.matches(code.text(at));
        let place = self.function.source.at(statement.tokens.start).place();
        match statement.kind {
            _ if !self.device.host().reads(self.device.facts, place) => false,
            StatementKind::Loop => true,
            StatementKind::Block | StatementKind::Choice | StatementKind::Try => {
                !self.fails(index) && self.children(index).into_iter().any(|child| self.does_work(child))
            }
            _ => !statement.tokens.clone().any(is_side_matter) && statement.tokens.clone().any(works),
        }
    }
}
