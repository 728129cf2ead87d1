//! In which configurations each line of the project is compiled.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::expression::{Environment, evaluate, macros_in};
use super::macros::{Meaning, Premises};
use super::set::{MAX_VARIABLE_MACROS, Set, Truth, Variables};
use crate::config::NamePatterns;
use crate::parse::{DirectiveKind, words};
use crate::project::facts::Facts;
use crate::project::file::{File, FileId};
use crate::project::includes::{Edge, FileSet};
use crate::project::source::Place;
use crate::text::{self, Span};

/// Reads conditions under some premises.
pub struct Reader<'f> {
    pub(super) facts: &'f Facts<'f>,
    pub(super) premises: Premises,
    pub(super) variables: Variables,
    /// Files that are not the project's: neither their macros nor their includes count.
    pub is_library: FileSet,
    /// The file whose condition is being read.
    pub(super) file: Option<FileId>,
    /// The macros whose definitions are being read, and whether those test the macro itself.
    pub(super) deriving: Vec<(Vec<u8>, bool)>,
    pub(super) meanings: FxHashMap<(Vec<u8>, Option<FileId>), Meaning>,
    pub(super) known_reach: Vec<Set>,
}

pub struct World {
    /// Where each file is compiled at all.
    reach: Vec<Set>,
    /// For each file that is, the conditions of its branches with those around them.
    branches: Vec<Vec<Truth>>,
}

impl<'f> Reader<'f> {
    pub fn new(facts: &'f Facts<'f>, mut premises: Premises) -> Self {
        premises.variables.truncate(MAX_VARIABLE_MACROS);
        Self {
            facts,
            variables: Variables::new(premises.variables.len()),
            premises,
            is_library: FileSet::default(),
            file: None,
            deriving: Vec::new(),
            meanings: FxHashMap::default(),
            known_reach: Vec::new(),
        }
    }

    /// Must come before any condition that names the library is read.
    pub fn premises(&mut self) -> &mut Premises {
        self.meanings.clear();
        &mut self.premises
    }

    /// The configurations in which a variable macro has this value, or none.
    pub fn setting(&self, name: &[u8], value: Option<i64>) -> Set {
        match (self.variable(name), value) {
            (None, _) => Set::All,
            (Some(index), None) => self.variables.defined(index).complement(),
            (Some(index), Some(value)) => self.variables.defined(index).and(&self.variables.equal(index, value)),
        }
    }

    pub fn condition(&mut self, condition: &[u8]) -> Truth {
        self.operand(condition, Span::new(0, condition.len()))
    }

    fn operand(&mut self, text: &[u8], span: Span) -> Truth {
        evaluate(&words(text, span), self).map_or(Truth::EITHER, |value| value.truth(&self.variables))
    }

    fn test(&mut self, id: FileId, branch: usize) -> Truth {
        let file = self.facts.file(id);
        let branch = &file.outline.branches[branch];
        let opener = &file.outline.directives[branch.opener];
        let outer = self.file.replace(id);
        let truth = match opener.kind {
            _ if branch.include_guard => Truth::TRUE,
            DirectiveKind::Ifndef if self.is_inner_include_guard(file, branch.opener) => Truth::TRUE,
            DirectiveKind::Ifdef | DirectiveKind::Elifdef => self.defined(file.subject(opener)),
            DirectiveKind::Ifndef | DirectiveKind::Elifndef => self.defined(file.subject(opener)).negated(),
            DirectiveKind::Else => Truth::TRUE,
            _ => self.operand(&file.bytes, opener.operand(&file.bytes)),
        };
        self.file = outer;
        truth
    }

    /// An `#ifndef` inside another `#if` that has the only definition of its macro, and more. The first reading enters it.
    fn is_inner_include_guard(&self, file: &File, opener: usize) -> bool {
        let [test, next, after, ..] = &file.outline.directives[opener..] else { return false };
        let name = file.subject(test);
        let has_more = after.kind != DirectiveKind::Endif
            || !words(&file.bytes, Span::new(next.span.end, after.span.start)).is_empty();
        next.kind == DirectiveKind::Define
            && file.subject(next) == name
            && name
                .rsplit(|&byte| byte == b'_')
                .find(|part| !part.is_empty())
                .is_some_and(|last| matches!(last, b"H" | b"HH" | b"HPP" | b"INCLUDED"))
            && has_more
            && self.facts.definitions(name).len() == 1
    }

    /// The condition of a branch, with those of the arms before it and the branches around it.
    pub fn chain(&mut self, id: FileId, branch: Option<usize>) -> Truth {
        let outline = &self.facts.file(id).outline;
        let mut all = Truth::TRUE;
        for branch in outline.enclosing(branch) {
            all = all.and(&self.test(id, branch));
            for earlier in
                std::iter::successors(outline.branches[branch].previous, |&arm| outline.branches[arm].previous)
            {
                all = all.and(&self.test(id, earlier).negated());
            }
        }
        all
    }

    fn chains(&mut self, id: FileId) -> Vec<Truth> {
        let branches = &self.facts.file(id).outline.branches;
        let (mut chains, mut left_over): (Vec<Truth>, Vec<Truth>) = (Vec::new(), Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            let open = match (branch.previous, branch.parent) {
                (Some(previous), _) => left_over[previous].clone(),
                (None, parent) => parent.map_or(Truth::TRUE, |parent| chains[parent].clone()),
            };
            let test = if open.yes.is_empty() { Truth::TRUE } else { self.test(id, index) };
            chains.push(open.and(&test));
            left_over.push(open.and(&test.negated()));
        }
        chains
    }

    /// Follows the includes from the files that are compiled on their own, each in some configurations.
    pub fn world(&mut self, roots: &[(FileId, Set)]) -> World {
        // A macro from a header that only some configurations include is known once the includes are.
        self.known_reach = self.follow(roots).reach;
        self.meanings.clear();
        self.follow(roots)
    }

    fn follow(&mut self, roots: &[(FileId, Set)]) -> World {
        let (facts, count) = (self.facts, self.facts.project.files().len());
        let mut world = World { reach: vec![Set::Empty; count], branches: vec![Vec::new(); count] };
        let mut seen = FileSet::default();
        let mut order: Vec<FileId> = roots.iter().map(|(root, _)| *root).filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&id) = order.get(next) {
            next += 1;
            world.branches[id.index()] = self.chains(id);
            let taken =
                facts.graph().from(id).iter().filter(|edge| !world.line(facts, id, edge.directive).yes.is_empty());
            order.extend(taken.map(|edge| edge.to).filter(|&to| !self.is_library.contains(to) && seen.insert(to)));
        }
        let valid = world.without_errors(facts, &order, &seen, |id, error| {
            let library = self.premises.library.as_ref();
            library.is_some_and(|(symbols, ..)| version_check(facts.file(id), error, symbols).is_some())
        });
        let mut pending: VecDeque<(FileId, Set)> = roots.iter().cloned().collect();
        while let Some((id, set)) = pending.pop_front() {
            let grown = world.reach[id.index()].or(&set.and(&valid[id.index()]));
            if grown != world.reach[id.index()] {
                for edge in facts.graph().from(id).iter().filter(|edge| seen.contains(edge.to)) {
                    pending.push_back((edge.to, grown.and(&world.line(facts, id, edge.directive).yes)));
                }
                world.reach[id.index()] = grown;
            }
        }
        world
    }
}

impl World {
    /// Adds files that are compiled in every configuration, without what they include.
    pub fn with_files(mut self, reader: &mut Reader, files: impl IntoIterator<Item = FileId>) -> Self {
        for file in files {
            (self.reach[file.index()], self.branches[file.index()]) = (Set::All, reader.chains(file));
        }
        self
    }

    /// The condition of a branch in a file that is compiled, whatever includes that file.
    pub fn branch(&self, file: FileId, branch: Option<usize>) -> &Truth {
        branch.and_then(|branch| self.branches[file.index()].get(branch)).unwrap_or(&Truth::TRUE)
    }

    fn line(&self, facts: &Facts, file: FileId, directive: usize) -> &Truth {
        self.branch(file, facts.file(file).outline.directives[directive].branch)
    }

    pub fn reach(&self, file: FileId) -> &Set {
        &self.reach[file.index()]
    }

    /// The configurations that may compile a place.
    pub fn compiling(&self, facts: &Facts, place: Place) -> Set {
        let branch = facts.file(place.file).outline.branch_at(place.offset);
        self.reach(place.file).and(&self.branch(place.file, branch).yes)
    }

    /// For each file, where it does not surely run into an `#error`, its own or an included one.
    fn without_errors(
        &self,
        facts: &Facts,
        files: &[FileId],
        seen: &FileSet,
        is_version_check: impl Fn(FileId, usize) -> bool,
    ) -> Vec<Set> {
        let mut valid = vec![Set::All; self.reach.len()];
        let mut pending: Vec<(FileId, Set)> = Vec::new();
        for &id in files {
            let errors = facts
                .file(id)
                .outline
                .live()
                .filter(|(index, line)| line.kind == DirectiveKind::Error && !is_version_check(id, *index));
            pending.extend(errors.map(|(_, line)| (id, self.branch(id, line.branch).no.clone())));
        }
        while let Some((id, allowed)) = pending.pop() {
            let shrunk = valid[id.index()].and(&allowed);
            if shrunk != valid[id.index()] {
                let is_sure = |edge: &&Edge| facts.graph().targets(edge.from, edge.directive).count() == 1;
                for edge in facts.graph().to(id).iter().filter(|edge| seen.contains(edge.from)).filter(is_sure) {
                    pending.push((edge.from, shrunk.or(&self.line(facts, edge.from, edge.directive).no)));
                }
                valid[id.index()] = shrunk;
            }
        }
        valid
    }
}

/// The `#if` group of an `#error` that rejects some versions of a library. That is no demand for the library.
pub fn version_check(file: &File, error: usize, symbols: &NamePatterns) -> Option<Span> {
    let outline = &file.outline;
    let branch = outline.directives[error].branch?;
    let test = spelled(file, branch).filter(|test| test.contains(['<', '>']))?;
    let is_about_library = macros_in(test.as_bytes()).iter().all(|name| symbols.matches(name));
    let (opener, closer) = (outline.branches[branch].opener, outline.branches[branch].closer?);
    (is_about_library && outline.group(branch).len() == 1 && closer == opener + 2)
        .then(|| Span::new(outline.directives[opener].span.start, outline.directives[closer].span.end))
}

/// The test of a branch as an expression; `None` for `#else`.
pub fn spelled(file: &File, branch: usize) -> Option<String> {
    let opener = &file.outline.directives[file.outline.branches[branch].opener];
    let name = || text::lossy(file.subject(opener));
    match opener.kind {
        DirectiveKind::Ifdef | DirectiveKind::Elifdef => Some(format!("defined({})", name())),
        DirectiveKind::Ifndef | DirectiveKind::Elifndef => Some(format!("!defined({})", name())),
        DirectiveKind::Else => None,
        _ => {
            let mut spelled = String::new();
            let mut end = None;
            for word in words(&file.bytes, opener.operand(&file.bytes)) {
                spelled.extend(end.filter(|&end| end < word.span.start).map(|_| ' '));
                spelled.push_str(&text::lossy(&word.text));
                end = Some(word.span.end);
            }
            Some(spelled)
        }
    }
}
