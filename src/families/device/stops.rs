//! The `#error` lines by which a header turns every host compiler away.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Device;
use crate::libraries::DEVICE_WORDS;
use crate::parse::DirectiveKind;
use crate::project::{Answer, Edge, FileId, Premises, Reader, Role, Site, SiteKind};

/// For each file and number of such a line, whether a host compiler surely gets there.
pub type Stops = FxHashMap<(FileId, usize), bool>;

impl<'f> Device<'_, 'f> {
    pub fn stop_sites(&self, file: FileId) -> Vec<Site<'f>> {
        let errors = self.facts.file(file).outline.live().filter(|(_, line)| line.kind == DirectiveKind::Error);
        let stops = errors.filter(|(index, _)| self.stops().contains_key(&(file, *index)));
        stops.filter_map(|(index, _)| self.facts.error_site(file, index)).collect()
    }

    pub fn stops_host(&self, site: &Site<'f>) -> Answer {
        let SiteKind::Directive(index) = site.kind else { return Answer::No };
        match self.stops().get(&(site.file(), index)) {
            Some(true) => Answer::Yes,
            Some(false) => Answer::Unknown,
            None => Answer::No,
        }
    }

    fn stops(&self) -> &'f Stops {
        self.tables.stops.get_or_init(|| {
            let (facts, host) = (self.facts, self.host());
            let mut stopped: Vec<FileId> = host.starts().filter(|&root| !host.reaches(root)).collect();
            let fixed = DEVICE_WORDS.undefined.iter().map(|name| (name.clone().into_bytes(), None)).collect();
            let reader = RefCell::new(Reader::new(facts, Premises { fixed, ..Premises::default() }));
            let mut either_side = Reader::new(facts, Premises::default());
            let branch = |file: FileId, line: usize| facts.file(file).outline.directives[line].branch;
            let is_sure = |file: FileId, line: usize| reader.borrow_mut().chain(file, branch(file, line)).no.is_empty();
            // A source that gets there is presumed to be compiled as CUDA, unless the build has shown otherwise.
            let is_for_host = |root: FileId| facts.file(root).role == Role::Header || self.is_seen_in_build(root);
            let follow = |edge: &Edge| is_sure(edge.from, edge.directive);
            let all = facts.graph().closure(stopped.iter().copied(), follow);
            stopped.retain(|&root| is_for_host(root));
            let certain = facts.graph().closure(stopped, follow);
            let mut stops = Stops::default();
            for file in all.iter() {
                for (index, line) in facts.file(file).outline.live() {
                    let mut spares_device = || !either_side.chain(file, line.branch).no.is_empty();
                    if line.kind == DirectiveKind::Error && is_sure(file, index) && spares_device() {
                        stops.insert((file, index), certain.contains(file));
                    }
                }
            }
            stops
        })
    }
}
