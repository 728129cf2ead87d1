//! Tables of later modules that outlive an edit inside a function, which is most of what is typed.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use super::file::{File, FileId};
use super::files::Project;
use crate::config::Config;
use crate::parse::{Code, Decl, DeclKind, Toks};
use crate::text::Span;

/// They go with the tables of the directives.
#[derive(Default)]
pub(super) struct LastingTables(Mutex<Vec<Kept>>);

struct Kept {
    table: Arc<dyn Any + Send + Sync>,
    /// The state of the project that last used it.
    config: Arc<Config>,
    files: Vec<Arc<File>>,
}

/// An edit that keeps between the braces of one function, and touches no directive. Offsets and token numbers after it
/// have moved, and nothing else outside that body has changed.
pub struct BodyEdit<'a> {
    pub file: FileId,
    /// Before the edit, and after it.
    pub versions: [EditedBody<'a>; 2],
}

pub struct EditedBody<'a> {
    pub file: &'a File,
    pub code: &'a Code,
    pub tokens: Toks,
}

impl EditedBody<'_> {
    pub fn span(&self) -> Span {
        self.code.span_of(self.tokens.clone())
    }

    pub fn text(&self) -> &[u8] {
        self.span().of(&self.file.bytes)
    }
}

impl Project {
    /// The table of this type from another state of the project, if it `survives` each edit between the two. Else a new one.
    pub fn lasting<T: Any + Default + Send + Sync>(&self, survives: impl Fn(&T, &BodyEdit) -> bool) -> Arc<T> {
        // The errors of a log steer the analysis too, and are set without a new state.
        if !self.hints.errors.is_empty() {
            return Arc::default();
        }
        let mut all = self.by_directives.lasting.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = all.iter().position(|kept| kept.table.is::<T>() && Arc::ptr_eq(&kept.config, &self.config));
        let reused = own.map(|position| all.swap_remove(position)).and_then(|kept| {
            let table = kept.table.downcast::<T>().ok()?;
            let mut edited = self.files().zip(&kept.files).filter(|((_, new), old)| !std::ptr::eq(*new, &***old));
            let is_valid =
                edited.all(|((id, _), old)| self.body_edit(id, old).is_some_and(|edit| survives(&table, &edit)));
            is_valid.then_some(table)
        });
        let table = reused.unwrap_or_default();
        all.push(Kept { table: table.clone(), config: self.config.clone(), files: self.files.clone() });
        table
    }

    fn body_edit<'a>(&'a self, id: FileId, old: &'a File) -> Option<BodyEdit<'a>> {
        let new = self.file(id);
        let same_start = old.bytes.iter().zip(&*new.bytes).take_while(|(a, b)| a == b).count();
        let [old_rest, new_rest] = [old, new].map(|file| file.bytes[same_start..].iter().rev());
        let same_end = old_rest.zip(new_rest).take_while(|(a, b)| a == b).count();
        let changed = |file: &File| Span::new(same_start, file.bytes.len() - same_end);
        let before = body_around(old, old.code.get()?, changed(old))?;
        let after = body_around(new, self.code(id), changed(new))?;
        // An edit may pair the braces anew, or change what the text before it is taken for.
        let frame = |body: &EditedBody| {
            let outer_tokens = body.code.all().len() - body.tokens.len();
            let kinds = Vec::from_iter(body.code.decls.iter().map(|decl| (decl.kind, decl.parent)));
            (body.span().start, body.file.bytes.len() - body.span().end, outer_tokens, kinds)
        };
        (frame(&before) == frame(&after)).then_some(BodyEdit { file: id, versions: [before, after] })
    }
}

fn body_around<'a>(file: &'a File, code: &'a Code, changed: Span) -> Option<EditedBody<'a>> {
    let is_function = |decl: &&Decl| decl.kind == DeclKind::Function;
    let brace = code.decl_at(code.token_from(changed.start)).filter(is_function)?.body()?;
    let body = EditedBody { file, code, tokens: brace..code.skip(brace) };
    let is_inside = body.span().start < changed.start && changed.end < body.span().end;
    let touches = |line: Span| line.start <= changed.end && changed.start <= line.end;
    (is_inside && !file.outline.directives.iter().any(|line| touches(line.span))).then_some(body)
}
