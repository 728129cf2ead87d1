//! Where a name is written.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;

use crate::parse::{is_name_byte, name_hash};
use crate::project::cache::Memo;
use crate::project::facts::{Facts, FileToken};
use crate::project::file::{File, FileId};
use crate::project::files::Project;
use crate::project::loc::Loc;

/// Searching the text for this many names costs about as much as a table of the words of each file.
const MAX_SEARCHES: usize = 96;

#[derive(Default)]
pub struct Occurrences {
    by_name: Memo<Box<[u8]>, Arc<[FileToken]>>,
    searches: AtomicUsize,
    words: OnceLock<Words>,
}

struct Words {
    /// The hash of each word with each file that has it, sorted.
    rows: Vec<(u32, FileId)>,
    /// The files in which a backslash splits a name, so that their text does not show every word.
    unclear: Vec<FileId>,
}

impl Words {
    fn new(project: &Project) -> Self {
        let of_file = |id: FileId, file: &File| {
            let text = if file.role.is_code() { &file.bytes[..] } else { &[] };
            let words = text.split(|&byte| !is_name_byte(byte)).filter(|word| !word.is_empty());
            let hashes: rustc_hash::FxHashSet<u32> = words.map(short_hash).collect();
            Vec::from_iter(hashes.into_iter().map(|hash| (hash, id)))
        };
        let mut rows = project.map_files(of_file).concat();
        rows.sort_unstable();
        let unclear = project.files().filter(|(_, file)| file.role.is_code() && !shows_every_name(file));
        Self { rows, unclear: unclear.map(|(id, _)| id).collect() }
    }

    fn files_with(&self, name: &[u8]) -> Vec<FileId> {
        let hash = short_hash(name);
        let rest = &self.rows[self.rows.partition_point(|row| row.0 < hash)..];
        let mut files = Vec::from_iter(rest.iter().take_while(|row| row.0 == hash).map(|row| row.1));
        files.extend(&self.unclear);
        files.sort();
        files.dedup();
        files
    }
}

fn short_hash(word: &[u8]) -> u32 {
    name_hash(word) as u32
}

/// A byte order mark joins the first word, since its bytes can be those of a name.
fn shows_every_name(file: &File) -> bool {
    !file.has_split_name() && !file.bytes.starts_with(crate::text::BOM)
}

impl<'f> Facts<'f> {
    /// Every token of the project's code that spells this name.
    pub fn occurrences(&'f self, name: &[u8]) -> impl Iterator<Item = Loc<'f>> + use<'f> {
        let all = || self.search(name).map(|loc| (loc.source.file, loc.at)).collect::<Arc<[_]>>();
        let found = self.occurrences.by_name.get(name.into(), all);
        (0..found.len()).map(move |index| self.source(found[index].0).at(found[index].1))
    }

    /// The same without a cache. It scans a file only when it gets there, and only if the text has the name.
    pub fn search(&'f self, name: &[u8]) -> impl Iterator<Item = Loc<'f>> {
        let finder = Finder::new(name);
        self.files_that_may_have(name).into_iter().flat_map(move |id| {
            let file = self.file(id);
            let tokens = if file.has_split_name() {
                self.source(id).code.all().collect()
            } else {
                let is_whole = |&at: &usize| !file.bytes.get(at + name.len()).is_some_and(|&next| is_name_byte(next));
                let token = |offset| {
                    let code = &self.source(id).code;
                    Some(code.token_from(offset)).filter(|&at| code.span(at).start == offset)
                };
                Vec::from_iter(finder.find_iter(&file.bytes).filter(is_whole).filter_map(token))
            };
            tokens.into_iter().map(move |at| self.source(id).at(at)).filter(move |loc| loc.text() == name)
        })
    }

    fn files_that_may_have(&self, name: &[u8]) -> Vec<FileId> {
        let Occurrences { searches, words, .. } = &self.occurrences;
        if name.is_empty() {
            Vec::new()
        } else if name.iter().all(|&byte| is_name_byte(byte))
            && searches.fetch_add(1, Ordering::Relaxed) >= MAX_SEARCHES
        {
            words.get_or_init(|| Words::new(self.project)).files_with(name)
        } else {
            self.project.files().filter(|(_, file)| file.role.is_code()).map(|(id, _)| id).collect()
        }
    }
}
