//! Collects the errors of a log, each once. What it keeps grows with the project, never with the log.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::IncludeChain;
use super::places::{Line, Mention, Places, tokens_at};
use super::record::{self, Diagnostic, Record, Severity};
use super::{decode, message};
use crate::libraries::TARGETS;
use crate::project::{CompilerError, FileId, Project};
use crate::text;

const MAX_ERRORS_OUTSIDE: usize = 1000;
const MAX_ERRORS_ON_A_LINE: usize = 16;
/// For each error: the macros that it came through, and the sources that it was seen in.
const MAX_RELATED: usize = 64;
/// The lines after a diagnostic that may be its excerpt. A message that was wrapped comes first.
const MAX_LOOSE_LINES: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// In the order of their first appearance.
    pub errors: Vec<LoggedError>,
    /// How many more were read than are kept.
    pub omitted: usize,
    /// The first line that speaks of an error in no form that is known.
    unread: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct LoggedError {
    /// `path:line`, with the project's own path where it is known.
    pub place: Option<String>,
    pub message: String,
    /// Why the place is not one of the project's.
    pub trouble: Option<String>,
    /// A lenient compiler's warning: evidence like an error, but no build failed for it.
    pub tolerated: bool,
    /// The line that it names, then the definitions and uses of the macros that it came through. For an error in a
    /// header from elsewhere, the project's `#include` that leads there.
    pub lines: Vec<Line>,
    /// The declarations that a call did not fit.
    pub(super) candidates: Vec<Line>,
    /// Where on its own line it was reported.
    pub(super) columns: Vec<usize>,
    pub(super) names: Vec<String>,
    pub(super) undeclared: Option<String>,
    pub(super) sources: Vec<FileId>,
    /// The target whose compiler reported it, if the log tells.
    pub(super) target: Option<&'static str>,
}

impl Log {
    /// `root` holds the project, and `start` is the folder that the build is taken to have run in.
    pub fn read(input: impl Read, project: &Project, root: &Path, start: &Path) -> io::Result<Self> {
        let mut reader = Reader {
            project,
            places: Places::new(project, root, start),
            log: Log::default(),
            by_line: FxHashMap::default(),
            outside: FxHashSet::default(),
            open: None,
            wants_excerpt: false,
            chain: IncludeChain::default(),
            announced_source: None,
            awaiting_source: Vec::new(),
        };
        // A paste may break a line after the place.
        let mut broken_off: Option<String> = None;
        decode::for_each_line(input, |line| {
            let mut line = Cow::from(line);
            match broken_off.take() {
                Some(start) if record::continues(&start, &line) => line = format!("{start} {line}").into(),
                Some(start) => reader.take(Record::of(&start)),
                None => {}
            }
            if record::is_broken_off(&line) {
                broken_off = Some(line.into_owned());
            } else {
                reader.take(Record::of(&line));
            }
        })?;
        broken_off.iter().for_each(|start| reader.take(Record::of(start)));
        reader.close();
        Ok(reader.log)
    }

    /// If no error was understood, a line that speaks of one counts as one, so that the log does not pass for clean.
    pub fn own_up_to_unread(&mut self) {
        if let Some(message) = self.unread.take().filter(|_| self.errors.iter().all(|error| error.tolerated)) {
            let trouble = Some("no line has a compiler's `path:line: error:` or a form like it".to_owned());
            self.errors.push(LoggedError { message, trouble, ..LoggedError::default() });
        }
    }

    /// `project` is the one that it was read for.
    pub fn hints(&self, project: &Project) -> Vec<CompilerError> {
        self.errors.iter().flat_map(|error| error.hints(project)).collect()
    }
}

impl LoggedError {
    /// One for each of its lines, sources and unknown names.
    pub(super) fn hints(&self, project: &Project) -> impl Iterator<Item = CompilerError> {
        let sources = self.sources.iter().copied().map(Some).chain(self.sources.is_empty().then_some(None));
        self.lines.iter().flat_map(move |&(file, span)| {
            let undeclared = self.undeclared.as_ref().map(|name| self.spelling_on(project, (file, span), name));
            let text = text::lossy(span.of(&project.file(file).bytes));
            let members = undeclared.as_ref().map(|scope| message::members(scope, &text)).unwrap_or_default();
            let names = [self.names.clone(), message::suspects(&self.message, &text)].concat();
            let is_own = self.lines.len() == 1;
            let points: Vec<usize> = self
                .columns
                .iter()
                .filter(|_| is_own)
                .flat_map(|&column| tokens_at(&project.file(file).bytes, span, column))
                .collect();
            let mut hints = Vec::new();
            for undeclared in std::iter::once(undeclared).chain(members.into_iter().map(Some)) {
                let hint = CompilerError {
                    file,
                    span,
                    points: points.clone(),
                    names: names.clone(),
                    source: None,
                    undeclared,
                    target: self.target,
                };
                hints.extend(sources.clone().map(|source| CompilerError { source, ..hint.clone() }));
            }
            hints
        })
    }

    /// On a line that has the unknown name only by way of a macro, the macro stands for it.
    fn spelling_on(&self, project: &Project, (file, span): Line, name: &str) -> String {
        let text = text::lossy(span.of(&project.file(file).bytes));
        let macro_around = |&(file, span): &Line| {
            let file = project.file(file);
            let directive = file.outline.directive_at(text::skip_blanks(&file.bytes, span.start))?;
            Some(text::lossy(file.spelling(file.outline.directives[directive].define(&file.bytes)?.name)))
        };
        let mut macros = self.lines.iter().filter(|line| **line != (file, span)).filter_map(macro_around);
        let stand_in = macros.find(|used| !text.contains(name) && message::words(&text).any(|word| word == used));
        stand_in.unwrap_or_else(|| name.to_owned())
    }
}

impl fmt::Display for LoggedError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(out, "{place}: "))?;
        out.write_str(&self.message)
    }
}

/// An error whose excerpt and notes may still follow.
struct OpenError {
    /// Its own place first.
    mentions: Vec<Mention>,
    column: Option<usize>,
    candidates: Vec<Mention>,
    message: String,
    tolerated: bool,
    terse: bool,
    source: Option<FileId>,
    last_include: Option<Line>,
}

struct Reader<'p> {
    project: &'p Project,
    places: Places<'p>,
    log: Log,
    by_line: FxHashMap<Line, Vec<usize>>,
    outside: FxHashSet<(Option<String>, String)>,
    open: Option<OpenError>,
    /// The last diagnostic is the last mention of the open error.
    wants_excerpt: bool,
    chain: IncludeChain,
    announced_source: Option<FileId>,
    /// Errors of nvcc, which names the source last.
    awaiting_source: Vec<usize>,
}

impl Reader<'_> {
    fn take(&mut self, record: Record) {
        if !matches!(record, Record::IncludedFrom { .. }) {
            self.chain.end();
        }
        match record {
            Record::Diagnostic(diagnostic) => self.diagnostic(&diagnostic),
            Record::Excerpt { line, text } if self.wants_excerpt => {
                let last = self.open.as_mut().and_then(|open| open.mentions.last_mut());
                if let Some(mention) = last.filter(|mention| mention.line == line) {
                    mention.excerpt = Some(text.to_owned());
                    self.wants_excerpt = false;
                }
            }
            Record::Unplaced(text) => {
                self.close();
                self.keep_outside(LoggedError { message: message::shortened(text), ..LoggedError::default() });
            }
            Record::IncludedFrom { path, line, continued } => self.chain.step(&mut self.places, path, line, continued),
            Record::Compiling(path) => {
                self.close();
                self.awaiting_source.clear();
                self.announced_source = self.places.source(path);
            }
            Record::Compiled(path) => {
                self.close();
                let source = self.places.source(path);
                for index in self.awaiting_source.drain(..) {
                    add_related(&mut self.log.errors[index].sources, source);
                }
            }
            Record::Entering(folder) => self.places.enter(folder),
            Record::Leaving(folder) => self.places.leave(folder),
            Record::Other(text) => self.other(text),
            Record::Excerpt { .. } => {}
        }
    }

    fn other(&mut self, text: &str) {
        if let Some(target) = TARGETS.shown_by(text).filter(|_| record::speaks_of_an_error(text)) {
            self.close();
            self.log.errors.iter_mut().for_each(|error| error.target = Some(target));
        }
        let last = self.open.as_mut().and_then(|open| open.mentions.last_mut());
        if let Some(mention) = last.filter(|mention| self.wants_excerpt && mention.loose.len() < MAX_LOOSE_LINES) {
            mention.loose.push(text.to_owned());
        }
        if self.log.unread.is_none() && record::speaks_of_an_error(text) {
            self.log.unread = Some(message::shortened(text));
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let Diagnostic { path, line, column, severity, message, terse } = *diagnostic;
        if let Some(open) = self.open.as_mut().filter(|open| open.candidates.len() < MAX_RELATED)
            && severity == Severity::Note
            && message::is_about_a_candidate(message)
        {
            open.candidates.push(self.places.mention(path, line));
        }
        self.wants_excerpt = match severity {
            Severity::Note => {
                message::is_about_a_macro(message)
                    && self.open.as_ref().is_some_and(|open| open.mentions.len() < MAX_RELATED)
            }
            _ => {
                self.close();
                severity == Severity::Error || message::tolerates_an_error(message)
            }
        };
        if !self.wants_excerpt {
            return;
        }
        let mention = self.places.mention(path, line);
        if let Some(open) = &mut self.open {
            return open.mentions.push(mention);
        }
        let source = self.places.source(path).or(if terse { self.announced_source } else { self.chain.source });
        let last_include = self.chain.last_include.filter(|_| !terse && mention.is_outside());
        let tolerated = severity == Severity::Warning;
        self.open = Some(OpenError {
            mentions: vec![mention],
            column,
            candidates: Vec::new(),
            message: message.to_owned(),
            tolerated,
            terse,
            source,
            last_include,
        });
    }

    fn close(&mut self) {
        let Some(open) = self.open.take() else { return };
        let own = self.places.locate(&open.mentions[0], &open.message);
        let related = open.mentions[1..].iter().filter_map(|mention| self.places.locate(mention, "").ok());
        let lines: Vec<Line> = own.iter().copied().chain(related).collect();
        let message = message::shortened(&open.message);
        let Some(&line) = lines.first() else {
            if !open.tolerated {
                let place = Some(format!("{}:{}", open.mentions[0].path, open.mentions[0].line));
                let (lines, sources) = (Vec::from_iter(open.last_include), Vec::from_iter(open.source));
                self.keep_outside(LoggedError {
                    place,
                    message,
                    trouble: own.err(),
                    lines,
                    sources,
                    ..LoggedError::default()
                });
            }
            return;
        };
        let on_line = self.by_line.entry(line).or_default();
        let index = match on_line.iter().find(|&&index| self.log.errors[index].message == message) {
            Some(&index) => index,
            None if on_line.len() == MAX_ERRORS_ON_A_LINE => return self.log.omitted += 1,
            None => {
                on_line.push(self.log.errors.len());
                let macros = if open.terse { self.places.macros_used(line) } else { Vec::new() };
                self.log.errors.push(LoggedError {
                    place: Some(self.project.file(line.0).place(line.1.start)),
                    message,
                    tolerated: true,
                    lines: [vec![line], macros].concat(),
                    names: message::names(&open.message),
                    undeclared: message::undeclared(&open.message),
                    target: TARGETS.shown_by(&open.message),
                    ..LoggedError::default()
                });
                self.log.errors.len() - 1
            }
        };
        let error = &mut self.log.errors[index];
        error.tolerated &= open.tolerated;
        add_related(&mut error.columns, open.column.filter(|_| own.is_ok()));
        add_related(&mut error.lines, lines);
        add_related(
            &mut error.candidates,
            open.candidates.iter().filter_map(|mention| self.places.locate(mention, "").ok()),
        );
        add_related(&mut error.sources, open.source);
        if open.terse && open.source.is_none() {
            add_related(&mut self.awaiting_source, [index]);
        }
    }

    fn keep_outside(&mut self, error: LoggedError) {
        let key = (error.place.clone(), error.message.clone());
        if self.outside.contains(&key) {
            return;
        }
        if self.outside.len() == MAX_ERRORS_OUTSIDE {
            return self.log.omitted += 1;
        }
        self.outside.insert(key);
        self.log.errors.push(error);
    }
}

fn add_related<T: PartialEq>(known: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if known.len() < MAX_RELATED && !known.contains(&item) {
            known.push(item);
        }
    }
}
