//! Which macros spell a word.

use super::Definition;
use crate::parse::{Define, Kind, Word, name_hash, words};
use crate::project::facts::Facts;
use crate::project::file::{File, FileId};
use crate::project::files::Project;

/// Stands in the table for `using namespace`, as no word of a macro has a blank in it.
pub const USING_DIRECTIVE: &[u8] = b"using namespace";

#[derive(Clone, Copy)]
struct Row {
    hash: u64,
    file: FileId,
    directive: u32,
    /// It stands where it could be the name of something in a namespace.
    may_be_global: bool,
}

/// The names in the bodies of all macros, by their hashes and then in the order of the project.
pub struct Spelled(Vec<Row>);

impl Spelled {
    fn new(project: &Project) -> Self {
        let mut rows: Vec<Row> = project.map_files(rows_of_file).concat();
        rows.sort_unstable_by_key(|row| (row.hash, row.file, row.directive, !row.may_be_global));
        rows.dedup_by_key(|row| (row.hash, row.file, row.directive));
        Self(rows)
    }
}

fn rows_of_file(id: FileId, file: &File) -> Vec<Row> {
    let mut rows = Vec::new();
    for (directive, line) in file.outline.live() {
        let Some(define) = line.define(&file.bytes) else { continue };
        for_each_name(file, define, |name, may_be_global| {
            rows.push(Row { hash: name_hash(name), file: id, directive: directive as u32, may_be_global });
        });
    }
    rows
}

/// Gives each name of a macro that is no parameter, and whether it could be declared there in a namespace.
fn for_each_name(file: &File, define: Define, mut take: impl FnMut(&[u8], bool)) {
    let parameters = define.parameters.map(|list| words(&file.bytes, list)).unwrap_or_default();
    let body = words(&file.bytes, define.body);
    let kind = |at: usize| body.get(at).map_or(Kind::End, |word: &Word| word.kind);
    // How many braces of classes and functions are open, and whether the next one keeps its names visible.
    let (mut depth, mut is_transparent) = (0_usize, false);
    for (at, word) in body.iter().enumerate() {
        let (before, after) = (kind(at.wrapping_sub(1)), kind(at + 1));
        match word.kind {
            Kind::Namespace if before == Kind::Using => take(USING_DIRECTIVE, true),
            Kind::Namespace | Kind::Enum | Kind::Extern => is_transparent = true,
            Kind::LBrace => depth += usize::from(!std::mem::take(&mut is_transparent) || depth > 0),
            Kind::RBrace => depth = depth.saturating_sub(1),
            Kind::Semi => is_transparent = false,
            Kind::Ident if parameters.iter().all(|parameter| parameter.text != word.text) => {
                let is_used =
                    after == Kind::Scope || after.is_indirection() || matches!(before, Kind::Dot | Kind::Arrow);
                take(&word.text, depth == 0 && !is_used);
            }
            _ => {}
        }
    }
}

impl Facts<'_> {
    fn rows_spelling(&self, word: &[u8]) -> impl Iterator<Item = (Definition, bool)> + use<'_> {
        let (rows, hash) =
            (&self.project.by_directives.spelled.get_or_init(|| Spelled::new(self.project)).0, name_hash(word));
        let rest = &rows[rows.partition_point(|row| row.hash < hash)..];
        (rest.iter().take_while(move |row| row.hash == hash))
            .map(|row| (Definition { file: row.file, directive: row.directive as usize }, row.may_be_global))
    }

    /// The macros whose body spells this name, and does not take it as a parameter.
    pub fn macros_spelling(&self, name: &[u8]) -> Vec<Definition> {
        self.rows_spelling(name).map(|(definition, _)| definition).collect()
    }

    pub fn is_spelled_by_macro(&self, name: &[u8]) -> bool {
        self.rows_spelling(name).next().is_some()
    }

    /// The macros that spell it outside classes and functions.
    pub fn macros_spelling_global(&self, name: &[u8]) -> impl Iterator<Item = Definition> + use<'_> {
        self.rows_spelling(name).filter(|(_, may_be_global)| *may_be_global).map(|(definition, _)| definition)
    }
}
