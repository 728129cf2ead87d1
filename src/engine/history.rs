//! The splices of earlier rounds, by which a place is traced back to the text as it was first read.

use rustc_hash::FxHashMap;

use crate::project::{File, FileId, Project, Revision, Splice};

pub struct History {
    /// For each round and file: where each splice ends in the new text, with the splice.
    rounds: Vec<FxHashMap<FileId, Vec<(usize, Splice)>>>,
    original_files: usize,
}

impl History {
    pub fn starting_at(project: &Project) -> Self {
        Self { rounds: Vec::new(), original_files: project.files().len() }
    }

    pub fn record(&mut self, revision: Revision) {
        let with_ends = |splices: Vec<Splice>| {
            let (mut added, mut removed) = (0, 0);
            let placed = splices.into_iter().map(|splice| {
                added += splice.text.len();
                removed += splice.span.range().len();
                (splice.span.end + added - removed, splice)
            });
            placed.collect()
        };
        self.rounds.push(revision.spliced.into_iter().map(|(file, splices)| (file, with_ends(splices))).collect());
    }

    pub fn created(&self, file: FileId) -> bool {
        file.index() >= self.original_files
    }

    pub fn original_offset(&self, file: FileId, offset: usize) -> usize {
        self.rounds.iter().rev().filter_map(|round| round.get(&file)).fold(offset, |offset, splices| {
            let passed = splices.partition_point(|(end, splice)| end - splice.text.len() <= offset);
            match passed.checked_sub(1).map(|last| &splices[last]) {
                Some((end, splice)) if offset >= *end => splice.span.end + offset - end,
                Some((_, splice)) => splice.span.start,
                None => offset,
            }
        })
    }

    /// A fix that feeds on its own output can multiply a file's length in each round.
    pub fn has_run_away(&self, before: &Project, after: &Project) -> bool {
        let grew = |((_, old), (_, new)): ((FileId, &File), (FileId, &File))| {
            new.bytes.len() > (1 << 16) + old.bytes.len() * 3 / 2
        };
        self.rounds.len() > 4 && before.files().zip(after.files()).any(grew)
    }
}
