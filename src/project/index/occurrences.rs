//! Where a name is written.

use std::sync::Arc;

use memchr::memmem;

use crate::parse::is_name_byte;
use crate::project::facts::Facts;
use crate::project::loc::Loc;

impl<'f> Facts<'f> {
    /// Every token of the project's code that spells this name.
    pub fn occurrences(&'f self, name: &[u8]) -> impl Iterator<Item = Loc<'f>> + use<'f> {
        let all = || self.search(name).map(|loc| (loc.source.file, loc.at)).collect::<Arc<[_]>>();
        let found = self.occurrences.get(name.into(), all);
        (0..found.len()).map(move |index| self.source(found[index].0).at(found[index].1))
    }

    /// The same without a cache. It scans a file only when it gets there, and only if the text has the name.
    pub fn search(&'f self, name: &[u8]) -> impl Iterator<Item = Loc<'f>> {
        let files = self.project.files().filter(|(_, file)| file.role.is_code() && !name.is_empty());
        files.flat_map(move |(id, file)| {
            let is_whole = move |&at: &usize| !file.bytes.get(at + name.len()).is_some_and(|&next| is_name_byte(next));
            let is_split = file.has_split_name();
            let written = memmem::find_iter(if is_split { b"" } else { &file.bytes }, name)
                .filter(is_whole)
                .filter_map(move |offset| {
                    let code = &self.source(id).code;
                    Some(code.token_from(offset)).filter(|&at| code.span(at).start == offset)
                });
            let all = is_split.then(|| self.source(id).code.all()).into_iter().flatten();
            written.chain(all).map(move |at| self.source(id).at(at)).filter(move |loc| loc.text() == name)
        })
    }
}
