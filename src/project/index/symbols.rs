//! Every declaration of the project, by name.

use super::digest::{Digest, Entry, Marks, Mention};
use crate::parse::{Kinds, name_hash};
use crate::project::entity::Entity;
use crate::project::facts::Facts;
use crate::project::file::FileId;
use crate::project::includes::{Edge, FileSet};
use crate::project::loc::Loc;

/// An entry of a file's digest.
#[derive(Clone, Copy, Default)]
struct Row {
    key: u64,
    file: FileId,
    entry: u32,
}

pub struct Symbols {
    /// By key, and then in the order of the project.
    rows: Vec<Row>,
    /// Where the rows of each run of keys begin, so that a search touches little memory.
    buckets: Vec<u32>,
}

const BUCKET_BITS: u32 = 16;

fn key(hash: u64, mention: Mention) -> u64 {
    (hash ^ mention as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn bucket(key: u64) -> usize {
    (key >> (64 - BUCKET_BITS)) as usize
}

impl Symbols {
    fn new(facts: &Facts) -> Self {
        let digests = facts.project.map_files(|id, _| (id, facts.digest(id)));
        let all = digests.iter().flat_map(|&(file, digest)| {
            let is_embedded = facts.embedded_at(file).is_some();
            digest.entries.iter().enumerate().map(move |(index, entry)| {
                let mention = match entry.mention {
                    Mention::Global if is_embedded && entry.marks.contains(Marks::OUTERMOST) => Mention::Member,
                    mention => mention,
                };
                Row { key: key(entry.hash, mention), file, entry: index as u32 }
            })
        });
        let mut buckets = vec![0_u32; (1 << BUCKET_BITS) + 1];
        all.clone().for_each(|row| buckets[bucket(row.key)] += 1);
        (1..buckets.len()).for_each(|bucket| buckets[bucket] += buckets[bucket - 1]);
        let mut rows = vec![Row::default(); buckets[1 << BUCKET_BITS] as usize];
        all.rev().for_each(|row| {
            let next = &mut buckets[bucket(row.key)];
            *next -= 1;
            rows[*next as usize] = row;
        });
        rows.chunk_by_mut(|a, b| bucket(a.key) == bucket(b.key)).for_each(|run| run.sort_by_key(|row| row.key));
        Self { rows, buckets }
    }

    fn find(&self, name: &[u8], mention: Mention) -> &[Row] {
        let key = key(name_hash(name), mention);
        let rows = &self.rows[self.buckets[bucket(key)] as usize..self.buckets[bucket(key) + 1] as usize];
        let rest = &rows[rows.partition_point(|row| row.key < key)..];
        &rest[..rest.partition_point(|row| row.key == key)]
    }
}

/// A declaration as the index knows it. Asking for its `Entity` may have to scan its file again.
#[derive(Clone, Copy)]
pub struct Symbol<'f> {
    pub file: FileId,
    digest: &'f Digest,
    entry: &'f Entry,
}

impl<'f> Symbol<'f> {
    pub fn namespace(&self) -> &'f [u8] {
        &self.digest.namespaces[usize::from(self.entry.namespace)]
    }

    pub fn kinds(&self) -> Kinds {
        self.entry.kinds
    }

    /// Its position among the declarations of its file.
    pub fn position(&self) -> u32 {
        self.entry.decl
    }

    pub fn is_out_of_line(&self) -> bool {
        self.entry.marks.contains(Marks::OUT_OF_LINE)
    }

    /// A class or an enumeration with its body.
    pub fn defines_class(&self) -> bool {
        self.entry.marks.contains(Marks::CLASS_BODY)
    }

    /// A class without its body.
    pub fn is_forward(&self) -> bool {
        self.entry.marks.contains(Marks::FORWARD)
    }
}

impl<'f> Facts<'f> {
    fn digest(&self, file: FileId) -> &'f Digest {
        self.project.digest(file, self.is_searched(file) && self.file(file).looks_like_cxx())
    }

    /// An include of the file inside a class or a function.
    fn embedded_at(&self, file: FileId) -> Option<Edge> {
        let is_inner = |edge: &&Edge| self.digest(edge.from).inner_includes.contains(&edge.directive);
        // A header with a namespace is no piece of a body, even if it is included in the middle of one.
        let find = || (!self.digest(file).has_namespace).then(|| self.graph().to(file).iter().find(is_inner))?.copied();
        *self.project.by_declarations.embeddings[file.index()].get_or_init(find)
    }

    /// The files that one includes inside a class or a function.
    pub(in crate::project) fn included_in_declarations(&self, file: FileId) -> impl Iterator<Item = FileId> {
        self.digest(file).inner_includes.iter().flat_map(move |&directive| self.graph().targets(file, directive))
    }

    /// The token after that include.
    pub fn embedding(&self, file: FileId) -> Option<Loc<'_>> {
        let Edge { from, directive, .. } = self.embedded_at(file)?;
        let outer = self.source(from);
        Some(outer.at(outer.code.token_from(self.file(from).outline.directives[directive].span.end)))
    }

    fn symbols(&self, name: &[u8], mention: Mention) -> impl Iterator<Item = Symbol<'f>> + use<'_, 'f> {
        self.rows(name, mention).iter().map(|row| self.symbol(row))
    }

    fn rows(&self, name: &[u8], mention: Mention) -> &'f [Row] {
        self.project.by_declarations.symbols.get_or_init(|| Symbols::new(self)).find(name, mention)
    }

    fn symbol(&self, row: &Row) -> Symbol<'f> {
        // The table was made from the digests, so this scans nothing.
        let digest = self.project.digest(row.file, false);
        Symbol { file: row.file, digest, entry: &digest.entries[row.entry as usize] }
    }

    /// It takes as long as the shorter of the two lists, so a name may be in any number of unrelated files.
    fn symbols_among(&self, name: &[u8], mention: Mention, files: &FileSet) -> Vec<Symbol<'f>> {
        let rows = self.rows(name, mention);
        if rows.len() <= 8 * files.len() {
            return rows.iter().filter(|row| files.contains(row.file)).map(|row| self.symbol(row)).collect();
        }
        let of_file =
            |file| rows[rows.partition_point(|row| row.file < file)..].iter().take_while(move |row| row.file == file);
        files.iter().flat_map(of_file).map(|row| self.symbol(row)).collect()
    }

    pub fn global_symbols_among(&self, name: &[u8], files: &FileSet) -> Vec<Symbol<'f>> {
        self.symbols_among(name, Mention::Global, files)
    }

    pub fn member_symbols_among(&self, name: &[u8], files: &FileSet) -> Vec<Symbol<'f>> {
        self.symbols_among(name, Mention::Member, files)
    }

    pub fn count_globals(&self, name: &[u8]) -> usize {
        self.rows(name, Mention::Global).len()
    }

    /// Every declaration outside function bodies that has this name, in the order of the project.
    pub fn declarations_named(&'f self, name: &[u8]) -> Vec<Entity<'f>> {
        let mentions = [Mention::Global, Mention::Member, Mention::Directive, Mention::Unfound];
        let symbols = mentions.into_iter().flat_map(|mention| self.symbols(name, mention));
        let mut names: Vec<Loc> = self.entities(symbols, name).map(|entity| entity.loc()).collect();
        names.sort_by_key(|loc| (loc.source.file, loc.at));
        names.dedup_by_key(|loc| loc.key());
        names.into_iter().filter_map(Loc::named_declaration).collect()
    }

    fn is_mentioned(&self, name: &[u8], mention: Mention) -> bool {
        !self.rows(name, mention).is_empty()
    }

    /// `None` if a full scan refuses the file, although a skim did not.
    pub fn indexed_entity(&'f self, file: FileId, decl: u32) -> Option<Entity<'f>> {
        let source = self.source(file);
        Some(Entity { source, decl: *source.code.decls.get(decl as usize)? })
    }

    pub fn entity(&'f self, file: FileId, decl: u32) -> Entity<'f> {
        let source = self.source(file);
        Entity { source, decl: source.code.decls[decl as usize] }
    }

    /// The index knows names only by their hashes, so this checks them.
    pub fn entities(
        &'f self,
        symbols: impl IntoIterator<Item = Symbol<'f>>,
        name: &[u8],
    ) -> impl Iterator<Item = Entity<'f>> {
        let entities = symbols.into_iter().filter_map(|symbol| self.indexed_entity(symbol.file, symbol.position()));
        entities.filter(move |entity| entity.name() == name)
    }

    /// The declarations of a name in any namespace, with friends and members that are defined out of line.
    pub fn global_symbols(&'f self, name: &[u8]) -> impl Iterator<Item = Symbol<'f>> + use<'f> {
        self.symbols(name, Mention::Global)
    }

    /// The declarations of a name in any class.
    pub fn member_symbols(&'f self, name: &[u8]) -> impl Iterator<Item = Symbol<'f>> + use<'f> {
        self.symbols(name, Mention::Member)
    }

    /// The using-directives at namespace scope, by the last part of what they name.
    pub fn directives_naming(&'f self, last_part: &[u8]) -> impl Iterator<Item = Symbol<'f>> + use<'f> {
        self.symbols(last_part, Mention::Directive)
    }

    pub fn globals_named(&'f self, name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        self.entities(self.global_symbols(name), name)
    }

    pub fn members_named(&'f self, name: &[u8]) -> impl Iterator<Item = Entity<'f>> {
        self.entities(self.member_symbols(name), name)
    }

    /// What the members of that name are, in all classes together.
    pub fn member_kinds(&'f self, name: &[u8]) -> Kinds {
        self.project.by_declarations.member_kinds.get(name_hash(name), || {
            let by_macro = self.is_mentioned(name, Mention::MacroConstant).then_some(Kinds::DATA | Kinds::STATIC);
            self.member_symbols(name).map(|member| member.kinds()).chain(by_macro).collect()
        })
    }

    /// The macro calls at namespace scope that have this word as their macro or among their arguments.
    pub fn calls_with(&self, word: &[u8]) -> impl Iterator<Item = (FileId, u32)> + use<'_, 'f> {
        self.symbols(word, Mention::InCall).map(|symbol| (symbol.file, symbol.entry.decl))
    }

    /// Whether a macro could declare a member of this name, which the index does not have.
    pub fn may_be_made_member(&self, name: &[u8]) -> bool {
        self.is_given_to_macro(name) || self.is_spelled_by_macro(name)
    }

    /// Whether a macro that stands for declarations has this name among its arguments.
    pub fn is_given_to_macro(&self, name: &[u8]) -> bool {
        self.is_mentioned(name, Mention::InCall) || self.is_mentioned(name, Mention::InMemberCall)
    }

    pub fn is_namespace(&self, path: &[u8]) -> bool {
        self.is_mentioned(path, Mention::Namespace)
    }
}
