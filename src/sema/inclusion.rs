//! What has been included by the time a compiler reaches a place.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Sema;
use crate::libraries::standard;
use crate::parse::{DirectiveKind, words};
use crate::project::{Answer, Edge, Entity, File, FileId, Language, Place, Role, is_fragment};

/// How many files that are mere pieces of one another are followed outwards.
const MAX_FRAGMENT_DEPTH: usize = 4;

/// Each value is true if it is so in every configuration that compiles the place, and false if only in some.
#[derive(Default)]
pub struct Included<'f> {
    files: FxHashMap<FileId, bool>,
    /// As written between the quotes or angle brackets.
    headers: FxHashMap<&'f [u8], bool>,
    /// An include names a macro, or has quotes and is not in the project.
    pub has_unread: bool,
}

/// A file, the last include passed in it, and a branch.
pub(super) type Stretch = (FileId, Option<usize>, Option<usize>);

fn answer(certain: Option<&bool>) -> Answer {
    certain.map_or(Answer::No, |&certain| if certain { Answer::Yes } else { Answer::Unknown })
}

impl<'f> Included<'f> {
    pub fn has_file(&self, file: FileId) -> Answer {
        answer(self.files.get(&file))
    }

    pub fn has_header(&self, name: &[u8]) -> Answer {
        answer(self.headers.get(name))
    }

    pub fn has_any_header(&self, wanted: impl Fn(&[u8]) -> bool) -> Answer {
        Answer::any(self.headers.iter().filter(|(name, _)| wanted(name)).map(|(_, certain)| answer(Some(certain))))
    }

    /// With the place's own.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.files.keys().copied()
    }

    fn gather(&mut self, sema: &Sema<'f>, place: Place, certain: bool, depth: usize) {
        let file = sema.facts.file(place.file);
        let around: Vec<usize> = file.outline.enclosing(file.outline.branch_at(place.offset)).collect();
        *self.files.entry(place.file).or_default() |= certain;
        let earlier = file.outline.live().take_while(|(_, directive)| directive.span.start < place.offset);
        let mut pending: Vec<(FileId, usize, bool)> = earlier
            .filter(|(_, directive)| directive.kind == DirectiveKind::Include)
            .filter_map(|(index, directive)| match is_taken(file, directive.branch, &around) {
                Answer::No if certain => None,
                taken => Some((place.file, index, certain && taken.is_yes())),
            })
            .collect();
        while let Some((from, index, certain)) = pending.pop() {
            self.follow(sema, from, index, certain, &mut pending);
        }
        // The part of an umbrella header leans on what that has included before it.
        let includers = sema.facts.graph().to(place.file);
        let is_part = includers
            .iter()
            .all(|edge| edge.from == includers[0].from && sema.facts.file(edge.from).role == Role::Header);
        if depth < MAX_FRAGMENT_DEPTH && (is_part || is_fragment(file)) {
            for edge in sema.facts.graph().to(place.file) {
                if !self.files.contains_key(&edge.from) {
                    self.gather(sema, sema.facts.include_place(edge), false, depth + 1);
                }
            }
        }
    }

    fn follow(
        &mut self,
        sema: &Sema<'f>,
        from: FileId,
        index: usize,
        certain: bool,
        pending: &mut Vec<(FileId, usize, bool)>,
    ) {
        let file = sema.facts.file(from);
        let Some(include) = file.outline.directives[index].include(&file.bytes) else {
            self.has_unread = true;
            return;
        };
        let name = file.spelling(include.header);
        *self.headers.entry(name).or_default() |= certain;
        let targets: Vec<FileId> = sema.facts.graph().targets(from, index).collect();
        self.has_unread |= include.quoted && targets.is_empty() && !standard::is_standard_header(name);
        let certain = certain && targets.len() == 1;
        for target in targets {
            if self.files.get(&target).is_some_and(|&known| known || !certain) {
                continue;
            }
            self.files.insert(target, certain);
            let header = sema.facts.file(target);
            let includes = header.outline.live().filter(|(_, directive)| directive.kind == DirectiveKind::Include);
            pending.extend(includes.map(|(index, directive)| {
                let always = header.outline.enclosing(directive.branch).all(|branch| always_holds(header, branch));
                (target, index, certain && always)
            }));
        }
    }
}

impl<'f> Sema<'f> {
    pub fn included_at(&self, place: Place) -> Rc<Included<'f>> {
        let outline = &self.facts.file(place.file).outline;
        let passed = &outline.directives[..outline.count_until(place.offset.saturating_sub(1))];
        let last = passed.iter().rposition(|directive| directive.kind == DirectiveKind::Include);
        let key = (place.file, last, outline.branch_at(place.offset));
        let gather = || {
            let mut included = Included::default();
            included.gather(self, place, true, 0);
            Rc::new(included)
        };
        self.caches.included.get(key, gather)
    }

    /// Whether new code in a file must also be C, or C++98.
    pub fn needs_c_syntax(&self, file: FileId) -> bool {
        let tests_language = self
            .facts
            .file(file)
            .outline
            .live()
            .any(|(_, line)| line.kind.opens_group() && self.facts.file(file).subject(line) == b"__cplusplus");
        let is_in_linkage_block = |edge: &Edge| {
            let outer = self.facts.source(edge.from);
            let next = outer.code.token_from(self.facts.include_place(edge).offset);
            let mut around = std::iter::successors(outer.at(next).declaration(), Entity::parent);
            around.any(|block| block.is_linkage_block() && block.decl.body < next)
        };
        self.languages_reading(file).contains(&Language::C)
            || tests_language
            || self.facts.graph().to(file).iter().any(is_in_linkage_block)
            || self.facts.standard() == Some(1998)
    }

    /// The languages of the sources that are this file or include it.
    pub fn languages_reading(&self, file: FileId) -> Rc<[Language]> {
        let find = || {
            let mut languages = Vec::new();
            for reader in self.facts.graph().includers([file], |_| true).iter() {
                match self.facts.file(reader).role {
                    Role::Source(language) if !languages.contains(&language) => languages.push(language),
                    _ => {}
                }
            }
            languages.into()
        };
        self.caches.languages.get(file, find)
    }
}

/// The keyword and the tokens of the directive that opens a branch.
pub fn condition(file: &File, branch: usize) -> Vec<Vec<u8>> {
    let opener = &file.outline.directives[file.outline.branches[branch].opener];
    let whole = crate::text::Span::new(opener.keyword.start, opener.span.end);
    words(&file.bytes, whole).into_iter().map(|word| word.text.into_owned()).collect()
}

/// An include guard, or a test for C++.
fn always_holds(file: &File, branch: usize) -> bool {
    file.outline.branches[branch].include_guard
        || matches!(
            &condition(file, branch).concat()[..],
            b"ifdef__cplusplus" | b"ifdefined(__cplusplus)" | b"ifdefined__cplusplus"
        )
}

/// Whether a branch is compiled whenever a place in the branches `around` is.
fn is_taken(file: &File, branch: Option<usize>, around: &[usize]) -> Answer {
    let outline = &file.outline;
    let apart = outline.enclosing(branch).take_while(|branch| !around.contains(branch));
    apart.fold(Answer::Yes, |all, branch| {
        all.and(|| {
            let group = outline.group(branch);
            if group.iter().any(|arm| around.contains(arm)) {
                return Answer::No;
            }
            let tested = condition(file, branch);
            let is_first = |arm: usize| outline.branches[arm].previous.is_none();
            let is_repeated = || around.iter().any(|&own| is_first(own) && condition(file, own) == tested);
            if always_holds(file, branch) || is_first(branch) && is_repeated() {
                return Answer::Yes;
            }
            // A lone test of a build option may well be false. Of the platform's own macros that cannot be said.
            let is_option = group.len() == 1 && !tested.iter().any(|word| word.starts_with(b"_"));
            let shared: Vec<usize> = outline.enclosing(outline.branches[branch].parent).collect();
            let is_unrelated = around.iter().all(|own| shared.contains(own) || always_holds(file, *own));
            if is_option && is_unrelated { Answer::No } else { Answer::Unknown }
        })
    })
}
