//! The functions that the host keeps, with a guard around the part that needs the device.

use rustc_hash::FxHashSet;

use super::paths::Paths;
use super::regions::Shape;
use super::spread::{Spreader, Unit};
use crate::change::{Blocked, Fix};
use crate::libraries::DEVICE_WORDS;
use crate::parse::{Kind, Tok};
use crate::project::{Entity, Language, Loc, Role};
use crate::rule::Failure;
use crate::sema::Space;

impl<'f> Spreader<'_, 'f> {
    /// Whether a function for the host alone is of no use there, because all its work needs the device.
    pub fn must_go(&self, function: Entity<'f>, needs: &[Tok]) -> bool {
        let device = self.device;
        // The builds without an option keep the function, whatever it needs under that option.
        let is_in_every_build = |&at: &Tok| !device.is_optional_part(function.source.at(at), &function);
        let certain: Vec<Tok> = needs.iter().copied().filter(is_in_every_build).collect();
        let paths = Paths::new(device, function, &certain);
        device.sema.space_of(&function) == Space::Host
            && !certain.is_empty()
            && (!paths.has_host_path() || paths.regions().is_err())
    }

    pub fn guard_inside(&self, unit: Unit, function: Entity<'f>, needs: &[Tok]) -> Result<Fix, Blocked> {
        let (device, paths) = (self.device, Paths::new(self.device, function, needs));
        let (name, first) = (Failure::subject(device.sema, &function), function.source.at(needs[0]));
        let is_for_both_sides = device.sema.space_of(&function) == Space::Both;
        let caller = self.host_caller(function).map(|call| device.facts.mention(call));
        if !paths.has_host_path() {
            // Only the user's word that the host must read the header outweighs a function that can never work there.
            let is_wanted = self.host.is_listed(function.source.file) && !function.has_keyword(Kind::Constexpr);
            if is_for_both_sides && (!is_wanted || caller.is_some()) {
                return Err(self.needs_host_branch(unit, first));
            }
            if let Some(call) = &caller {
                return Err(Blocked(format!(
                    "host code uses {call}, which could only fail for lack of {}; compile that file as CUDA (rename-to-cu)",
                    device.facts.mention(first)
                )));
            }
        }
        let regions = paths.regions()?;
        let is_left_to_default = regions.iter().all(|region| matches!(region.shape, Shape::OptionalCase(_)));
        let doubt = match caller {
            _ if !paths.has_host_path() && !is_left_to_default => {
                Some(format!("`{name}` may have no way to do its work with a host compiler"))
            }
            Some(call) if paths.is_decided_by_amount() => {
                Some(format!("host code uses {call}, and its data decide whether `{name}` fails"))
            }
            Some(call) if !is_for_both_sides => self.device_caller(function).map(|other| {
                let other = device.facts.describe(other.place());
                format!("a program with both {call} and {other} has two versions of `{name}`, and may link either")
            }),
            _ => None,
        };
        Ok(Fix { doubt, ..device.guard_regions(&paths, &regions)? })
    }

    /// Why a function for both sides cannot do without a token.
    pub fn needs_host_branch(&self, unit: Unit, loc: Loc<'f>) -> Blocked {
        let (device, pass) = (self.device, &DEVICE_WORDS.device_pass);
        let (name, rejections) = (device.facts.mention(loc), device.rejections(loc.source.file));
        let is_rejected = rejections.iter().any(|found| device.seed_of(loc.source.file, found) == Some(unit));
        Blocked(match is_rejected {
            true => format!(
                "{name} is in a function that the host is meant to have; give it a host branch with `#ifdef {pass}`"
            ),
            false => format!(
                "a function that the host is meant to have uses {name}, which would be hidden; give it a host branch with `#ifdef {pass}`"
            ),
        })
    }

    /// A name in a host source that may lead to the function, at any remove. Namesakes count too.
    fn host_caller(&self, function: Entity<'f>) -> Option<Loc<'f>> {
        self.host.starts().find(|&root| self.is_source(root))?;
        let name_in_use = |entity: Entity<'f>| match self.device.sema.class_of(&entity) {
            Some(class) if self.is_unnamed_in_use(&entity) => class.name(),
            _ => entity.name(),
        };
        let (mut pending, mut seen) = (vec![name_in_use(function)], FxHashSet::default());
        while let Some(name) = pending.pop() {
            for loc in self.mentions(name) {
                let loc = self.device.sema.outward(loc).find(|outer| outer.source.is_file()).unwrap_or(loc);
                if self.is_source(loc.source.file) {
                    return Some(loc);
                }
                let user = loc.declaration().filter(|user| user.decl.is_named() && !self.is_gone(user));
                pending.extend(user.map(name_in_use).filter(|&name| seen.insert(name)));
            }
        }
        None
    }

    /// A use in a CUDA source that may be linked with a host source, since it is no program of its own.
    fn device_caller(&self, function: Entity<'f>) -> Option<Loc<'f>> {
        let facts = self.device.facts;
        let is_device_use = |loc: &Loc<'f>| {
            let is_program = || loc.code().decls.iter().any(|decl| loc.code().text(decl.name) == b"main");
            facts.file(loc.source.file).role == Role::Source(Language::Device)
                && facts.included(loc.source.file).contains(function.source.file)
                && !is_program()
        };
        facts.occurrences(function.name()).find(is_device_use).filter(|_| !function.is_file_local())
    }
}
