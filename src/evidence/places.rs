//! Finds the line of the project that a log names, and checks that it still says what the log shows.

use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::message;
use super::paths::{ForeignPath, PathIndex, Resolution};
use crate::parse::words;
use crate::project::{FileId, Project, Role};
use crate::text::Span;

const MAX_REMEMBERED_PATHS: usize = 1024;
const MAX_OPEN_FOLDERS: usize = 64;
const MAX_MACROS: usize = 16;

pub(super) type Line = (FileId, Span);

/// A place as the log gives it.
pub(super) struct Mention {
    pub path: String,
    file: Resolution,
    pub line: usize,
    pub excerpt: Option<String>,
    /// The lines that follow it, of which one may be an excerpt without a number.
    pub loose: Vec<String>,
}

impl Mention {
    pub fn is_outside(&self) -> bool {
        self.file == Resolution::Outside
    }
}

pub(super) struct Places<'p> {
    project: &'p Project,
    index: PathIndex,
    /// Where the build was started, as far as we know.
    start: ForeignPath,
    /// The folders that make or ninja has entered and not left.
    open: Vec<ForeignPath>,
    remembered: FxHashMap<String, Resolution>,
    /// For each file that needed it: the line that has each text, or `None` if several do.
    lines_by_text: FxHashMap<FileId, FxHashMap<Vec<u8>, Option<usize>>>,
    macros: Option<FxHashMap<&'p [u8], Vec<Line>>>,
}

impl<'p> Places<'p> {
    pub fn new(project: &'p Project, root: &Path, start: &Path) -> Self {
        Self {
            project,
            index: PathIndex::new(project, root),
            start: ForeignPath::local(start),
            open: Vec::new(),
            remembered: FxHashMap::default(),
            lines_by_text: FxHashMap::default(),
            macros: None,
        }
    }

    pub fn enter(&mut self, folder: &str) {
        if self.open.len() == MAX_OPEN_FOLDERS {
            self.open.remove(0);
        }
        self.open.push(self.start.join(&ForeignPath::new(folder)));
        self.remembered.clear();
    }

    pub fn leave(&mut self, folder: &str) {
        let folder = self.start.join(&ForeignPath::new(folder));
        if let Some(position) = self.open.iter().rposition(|open| *open == folder) {
            self.open.remove(position);
            self.remembered.clear();
        }
    }

    pub fn mention(&mut self, path: &str, line: usize) -> Mention {
        Mention { path: message::shortened(path), file: self.resolve(path), line, excerpt: None, loose: Vec::new() }
    }

    fn resolve(&mut self, text: &str) -> Resolution {
        if let Some(known) = self.remembered.get(text) {
            return known.clone();
        }
        let mut found = self.resolve_path(&ForeignPath::new(text));
        // Paths hold spaces too, so an unknown prefix is told from the path by trying each cut.
        if !matches!(found, Resolution::File(_)) && !ForeignPath::new(text).absolute {
            let cuts = text.rmatch_indices([' ', '\t', '>', ']', '|', '=']).take(8).collect::<Vec<_>>();
            for path in cuts.into_iter().rev().map(|(at, _)| ForeignPath::new(&text[at + 1..])) {
                found = self.resolve_path(&path);
                if path.absolute || matches!(found, Resolution::File(_)) {
                    break;
                }
            }
        }
        if self.remembered.len() == MAX_REMEMBERED_PATHS {
            self.remembered.clear();
        }
        self.remembered.insert(text.to_owned(), found.clone());
        found
    }

    fn resolve_path(&self, path: &ForeignPath) -> Resolution {
        // A parallel make is in several folders at once, and any of the innermost may be the one.
        let encloses_another = |folder: &ForeignPath| {
            self.open.iter().any(|other| other.below(folder).is_some_and(|rest| !rest.is_empty()))
        };
        let mut files = Vec::new();
        for folder in self.open.iter().filter(|folder| !path.absolute && !encloses_another(folder)) {
            match self.index.resolve(&folder.join(path)) {
                Resolution::File(file) if !files.contains(&file) => files.push(file),
                _ => {}
            }
        }
        match files[..] {
            [] => self.index.exact(&self.start.join(path)).map_or_else(|| self.index.resolve(path), Resolution::File),
            [file] => Resolution::File(file),
            _ => Resolution::Ambiguous(files),
        }
    }

    /// The source file that the text names, if it clearly names one.
    pub fn source(&mut self, text: &str) -> Option<FileId> {
        let Resolution::File(file) = self.resolve(text) else { return None };
        matches!(self.project.file(file).role, Role::Source(_)).then_some(file)
    }

    /// The line that is meant, or why there is none.
    pub fn locate(&mut self, mention: &Mention, message: &str) -> Result<Line, String> {
        let outside = || "the file is not in the project".to_owned();
        let (id, is_certain) = match &mention.file {
            Resolution::File(file) => (*file, true),
            Resolution::Resembles(file) => (*file, false),
            Resolution::Outside => return Err(outside()),
            Resolution::Ambiguous(files) => {
                let names: Vec<_> = files.iter().take(4).map(|file| self.project.file(*file).name()).collect();
                let more = if files.len() > names.len() { " or another" } else { "" };
                return Err(format!("the path is ambiguous: it may be {}{more}", names.join(" or ")));
            }
        };
        let file = self.project.file(id);
        let span = file.lines().span(&file.bytes, mention.line);
        let text = span.map_or(&[][..], |span| span.of(&file.bytes));
        // The caret, and a word that a compiler proposes under it, show no line.
        let loose = mention.loose.iter().take_while(|line| !line.chars().all(|c| "^~ \t".contains(c)));
        let mut loose: Vec<Vec<u8>> = loose.map(|line| squeezed(line.trim_matches('.').as_bytes())).collect();
        loose.retain(|shown| shown.iter().any(u8::is_ascii_alphabetic));
        let found = match mention.excerpt.as_deref().map(|shown| squeezed(shown.trim().trim_matches('.').as_bytes())) {
            // Compilers cut long lines short, and spell other characters in ways of their own.
            Some(shown) if text.is_ascii() && !squeezed(text).contains_str(&shown) => self.moved_line(id, &shown),
            Some(_) => span,
            None if loose.iter().any(|shown| squeezed(text).contains_str(shown)) => span,
            None => loose.iter().find_map(|shown| self.moved_line(id, shown)).or_else(|| {
                span.filter(|_| is_certain || message::names(message).iter().any(|name| text.contains_str(name)))
            }),
        };
        let stale = || format!("{} has changed since the log was written", file.name());
        found.map(|span| (id, span)).ok_or_else(|| if is_certain { stale() } else { outside() })
    }

    fn moved_line(&mut self, id: FileId, shown: &[u8]) -> Option<Span> {
        let file = self.project.file(id);
        let lines = self.lines_by_text.entry(id).or_insert_with(|| {
            let mut lines = FxHashMap::default();
            for (number, span) in (1..).map_while(|number| Some((number, file.lines().span(&file.bytes, number)?))) {
                lines.entry(squeezed(span.of(&file.bytes))).and_modify(|only| *only = None).or_insert(Some(number));
            }
            lines
        });
        file.lines().span(&file.bytes, (*lines.get(shown)?)?)
    }

    /// The bodies of the project's macros that a line uses, directly or through one another.
    pub fn macros_used(&mut self, line: Line) -> Vec<Line> {
        let project = self.project;
        let macros = self.macros.get_or_insert_with(|| {
            let mut macros: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (id, file) in project.files() {
                for define in file.outline.live().filter_map(|(_, directive)| directive.define(&file.bytes)) {
                    macros.entry(file.spelling(define.name)).or_default().push((id, define.body));
                }
            }
            macros
        });
        let (mut found, mut next) = (vec![line], 0);
        while let Some(&(file, span)) = found.get(next) {
            let text = span.of(&project.file(file).bytes).to_str_lossy();
            for body in message::words(&text).filter_map(|word| macros.get(word.as_bytes())).flatten() {
                if found.len() <= MAX_MACROS && !body.1.is_empty() && !found.contains(body) {
                    found.push(*body);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }
}

fn squeezed(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(u8::is_ascii_graphic).collect()
}

/// Where the tokens of a line start that a column may mean. clang counts bytes, and g++ what a terminal shows.
pub(super) fn tokens_at(bytes: &[u8], line: Span, column: usize) -> Vec<usize> {
    const TAB_WIDTH: usize = 8;
    let shown = |before: &[u8]| {
        before.chars().fold(0, |width, c| if c == '\t' { width - width % TAB_WIDTH + TAB_WIDTH } else { width + 1 })
    };
    let starts = words(bytes, line).into_iter().map(|word| word.span.start);
    starts
        .filter(|&start| {
            start - line.start < column.saturating_mul(4)
                && [start - line.start, shown(&bytes[line.start..start])].contains(&column.saturating_sub(1))
        })
        .collect()
}
