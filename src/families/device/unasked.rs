//! The names that a header takes from what nvcc includes unasked: the runtime's header and parts of the C library.

use super::Device;
use super::spread::Unit;
use crate::libraries::{DEVICE_WORDS, NameKind, TOOLKIT, standard};
use crate::parse::Kind;
use crate::project::{Definition, Entity, FileId, Loc, Place, Role, Site, simple_condition, spelled};
use crate::sema::Dependence;

/// A project's own definition of a standard macro, under a test that it is not defined yet.
pub struct Fallback {
    /// Before that test.
    pub place: Place,
    /// Where nvcc gets the macro from, so that it never reads the definition.
    pub header: &'static str,
}

/// The spelling of the header for a global name that nvcc includes itself, so that it sees no new token.
fn implicit_header(name: &[u8]) -> Option<&'static str> {
    let declared = standard::find(name)?;
    [Some(declared.header), declared.c_header].into_iter().flatten().find(|it| standard::is_implicit_on_device(it))
}

impl<'f> Device<'_, 'f> {
    /// The uses in a header that a host compiler reads before any include that could declare them.
    pub fn unasked_sites(&self, file: FileId) -> Vec<Site<'f>> {
        if self.facts.file(file).role != Role::Header || !self.host().reaches(file) {
            return Vec::new();
        }
        let source = self.facts.source(file);
        let names = source.code.all().map(|at| source.at(at));
        names.filter(|&name| self.unasked_header(name).is_some()).map(Site::token).collect()
    }

    /// The header that the host lacks for a name.
    pub fn unasked_header(&self, name: Loc<'f>) -> Option<&'static str> {
        let (host, place) = (self.host(), name.place());
        let is_global =
            name.selector().is_none_or(|it| it.kind() == Kind::Scope && it.code().part_before(it.at).is_none());
        if !name.kind().is_name() || !name.source.is_file() || !is_global || !host.reaches(place.file) {
            return None;
        }
        let header = self.lacking_runtime_header(name).or_else(|| self.lacking_standard_header(name))?;
        let is_lacking = host.reads(self.facts, place)
            && self.is_plainly_host_reached(place)
            && self.is_undeclared(name)
            && !self.is_about_to_be_hidden(name);
        is_lacking.then_some(header)
    }

    fn lacking_runtime_header(&self, name: Loc<'f>) -> Option<&'static str> {
        let header = DEVICE_WORDS.runtime_header.as_str();
        let group = match TOOLKIT.group_of(name.text()) {
            Some(group) => Some(group).filter(|group| {
                // The C library declares some of CUDA's functions too.
                let is_runtimes = group.kind == NameKind::Type || name.text().starts_with(b"make_");
                is_runtimes && group.is_accepted_after(header.as_bytes())
            }),
            None if name.text().starts_with(b"cuda") && DEVICE_WORDS.runtime_names.matches(name.text()) => {
                TOOLKIT.group_of(DEVICE_WORDS.runtime_sign.as_bytes())
            }
            None => None,
        };
        self.host().surely_lacks(self.facts, name.place(), group?).then_some(header)
    }

    /// A source gets the C library in so many ways that only a listed header is judged. A log has `missing-include`.
    fn lacking_standard_header(&self, name: Loc<'f>) -> Option<&'static str> {
        let (host, place) = (self.host(), name.place());
        if !host.is_listed(place.file) || !self.facts.project.hints.errors.is_empty() {
            return None;
        }
        let header = implicit_header(name.text())?;
        let is_used = !standard::find(name.text())?.is_c_function || name.after() == Kind::LParen;
        // The runtime's header may bring it, which the next round sees.
        let gets_runtime = || {
            let mut others = name.code().all().map(|at| name.to(at)).filter(|other| other.kind().is_name());
            others.any(|other| self.lacking_runtime_header(other).is_some() && self.unasked_header(other).is_some())
        };
        (is_used && host.surely_lacks_standard(self.facts, place, header) && !gets_runtime()).then_some(header)
    }

    fn is_undeclared(&self, name: Loc<'f>) -> bool {
        let waits_for_arguments = || {
            let arguments = name.code().inside(name.at + 1);
            name.after() == Kind::LParen
                && self.sema.strictly().expression(name.source, arguments).dependent != Dependence::No
        };
        self.facts.definitions(name.text()).is_empty()
            && self.facts.globals_named(name.text()).next().is_none()
            && !self.sema.is_declaration_of(name)
            && self.sema.lookup(name).is_empty()
            && !self.sema.may_be_declared_unseen(name)
            && self.sema.is_compiled_as_written(name).is_yes()
            && !self.facts.is_dropped(&|place| self.host().reads(self.facts, place), name)
            && !waits_for_arguments()
    }

    /// What a guard takes from the host needs no include. If it stays after all, a later round sees that.
    fn is_about_to_be_hidden(&self, name: Loc<'f>) -> bool {
        let spread = self.spread();
        std::iter::successors(name.declaration(), Entity::parent).any(|entity| {
            let (file, index) = (entity.source.file, entity.decl.index);
            [Unit::Declaration(file, index), Unit::Inside(file, index)].into_iter().any(|unit| spread.can_go(unit))
        })
    }

    /// The fallback that a macro's call means, if the project has no other definition.
    pub(super) fn standard_fallback(&self, call: Loc<'f>) -> Option<Fallback> {
        let header = implicit_header(call.text())?;
        let before_test = |found: &Definition| {
            let file = self.facts.file(found.file);
            let arm = file.outline.directives[found.directive].branch?;
            let test = spelled(file, arm)?;
            simple_condition(&test).filter(|test| test.is_negated && test.name.as_bytes() == call.text())?;
            let opener = file.outline.directives[file.outline.branches[arm].opener].span.start;
            Some(Place { file: found.file, offset: opener.saturating_sub(1) })
        };
        let places: Option<Vec<Place>> =
            self.facts.definitions_at(call.text(), call.place()).iter().map(before_test).collect();
        Some(Fallback { place: *places?.first()?, header })
    }

    /// Whether the host has the standard macro by then, so that it passes over the fallback as nvcc does.
    pub(super) fn passes_over(&self, fallback: &Fallback) -> bool {
        !self.host().surely_lacks_standard(self.facts, fallback.place, fallback.header)
    }
}
