//! Collects the errors of a log, each once. What it keeps grows with the project, never with the log.

use std::fmt;
use std::io::{self, Read};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::IncludeChain;
use super::places::{Line, Mention, Places};
use super::record::{Diagnostic, Record, Severity};
use super::{decode, message};
use crate::project::{CompilerError, FileId, Project};
use crate::text;

const MAX_ERRORS_OUTSIDE: usize = 1000;
const MAX_ERRORS_ON_A_LINE: usize = 16;
/// For each error: the macros that it came through, and the sources that it was seen in.
const MAX_RELATED: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// In the order of their first appearance.
    pub errors: Vec<LoggedError>,
    /// How many more were read than are kept.
    pub omitted: usize,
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
    pub(super) names: Vec<String>,
    pub(super) undeclared: Option<String>,
    pub(super) sources: Vec<FileId>,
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
        decode::for_each_line(input, |line| reader.take(Record::of(line)))?;
        reader.close();
        Ok(reader.log)
    }

    /// `project` is the one that it was read for.
    pub fn hints(&self, project: &Project) -> Vec<CompilerError> {
        self.errors.iter().flat_map(|error| error.hints(project)).collect()
    }
}

impl LoggedError {
    /// One for each of its lines and sources.
    pub(super) fn hints(&self, project: &Project) -> impl Iterator<Item = CompilerError> {
        let sources = self.sources.iter().copied().map(Some).chain(self.sources.is_empty().then_some(None));
        self.lines.iter().flat_map(move |&(file, span)| {
            let undeclared = self.undeclared.as_ref().map(|name| self.spelling_on(project, (file, span), name));
            let hint = CompilerError { file, span, names: self.names.clone(), source: None, undeclared };
            sources.clone().map(move |source| CompilerError { source, ..hint.clone() })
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
            Record::Excerpt { .. } | Record::Other => {}
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let Diagnostic { path, line, severity, message, terse } = *diagnostic;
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
                    ..LoggedError::default()
                });
                self.log.errors.len() - 1
            }
        };
        let error = &mut self.log.errors[index];
        error.tolerated &= open.tolerated;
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
