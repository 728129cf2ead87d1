//! Optional dependencies: their conditions, what a build without them compiles, and the remedies for what leaks.

mod build_files;
mod certainty;
mod include_order;
mod inference;
mod lasting;
mod leaks;
mod linking;
mod listed;
mod macros;
mod naming;
mod optionals;
mod own_names;
mod presumption;
mod remedies;
mod roots;
mod stand_ins;
mod suspects;
mod unseen;

use std::rc::Rc;

use lasting::Tables;
pub use optionals::Inference;
use remedies::{Going, SerialPlan, fallback, guard, guard_uses, has_fallback, is_only_written, stub};

use crate::change::Blocked;
use crate::parse::Tok;
use crate::project::{Answer, Definition, Facts, FileId, LocKey, Site};
use crate::rule::{Action, Context, Hint, Key, Predicate, Property, Words};
use crate::sema::{Cache, Sema};

/// The questions about optional dependencies.
pub struct Features<'a, 'f> {
    pub facts: &'f Facts<'f>,
    pub sema: &'a Sema<'f>,
    tables: &'f Tables,
    caches: &'a Caches,
}

/// The number in a key is that of a feature.
#[derive(Default)]
struct Caches {
    leaking_macros: Cache<(Definition, usize), bool>,
    leaks: Cache<(FileId, usize), Rc<[Tok]>>,
    /// Whether a type can have its fallback, by its name.
    fallback_checks: Cache<Vec<u8>, Result<(), Blocked>>,
    serial_plans: Cache<(LocKey, usize), Rc<SerialPlan>>,
    /// Whether an `#if` of the project tests a name.
    tested: Cache<(Vec<u8>, usize), bool>,
    /// Whether a function needs the library for both its signature and its work.
    bound: Cache<(LocKey, usize), bool>,
    going: Cache<(LocKey, usize), Going>,
    /// Whether the project guards a call or a test that is spelled so, with nothing in its place.
    precedents: Cache<(Vec<u8>, usize), bool>,
}

impl<'a, 'f> Features<'a, 'f> {
    pub fn of(sema: &'a Sema<'f>) -> Self {
        Self { facts: sema.facts, sema, tables: sema.facts.tables(), caches: sema.caches() }
    }

    /// The `prefer` key of the feature that leaks at a site, or else the header if that is worth it.
    pub fn preference(&self, site: &Site<'f>) -> Option<&'f str> {
        let optional = self.lasting().optionals.get().and_then(|_| self.leak(site))?.optional;
        let configured = self.feature(optional).prefer.as_ref().map(|mention| mention.name.as_str());
        configured.or_else(|| remedies::sites(self, optional).are_worth_a_header().then_some("serial-header"))
    }
}

/// These questions take a plan, which is wasted on a site that is not judged, unless a log may settle it.
fn ask_if_certain<'f>(
    context: &Context<'_, 'f>,
    site: &Site<'f>,
    question: fn(&Features<'_, 'f>, &Site<'f>) -> bool,
) -> Answer {
    let features = Features::of(context.sema);
    let is_worth_it = !context.facts.project.hints.errors.is_empty() || features.is_available(site) == Answer::No;
    (is_worth_it && question(&features, site)).into()
}

pub const OPTIONAL_WORDS: Words = Words {
    predicates: &[
        Predicate::new("available", |context, site, _| Features::of(context.sema).is_available(site))
            .unknown_if("no build without the feature is known to compile it, or it may come from elsewhere")
            .fails_only(Hint::At(|context, file| Features::of(context.sema).leaking_sites(file))),
        Predicate::new("has-fallback", |context, site, _| has_fallback(&Features::of(context.sema), site).into()),
        Predicate::new("leak-only-written", |context, site, _| {
            let features = Features::of(context.sema);
            features.leak(site).is_some_and(|leak| is_only_written(&features, leak.optional, site.first())).into()
        }),
        Predicate::new("has-serial-form", |context, site, _| ask_if_certain(context, site, remedies::has_serial_form)),
        Predicate::new("only-for-guarded-code", |context, site, _| {
            ask_if_certain(context, site, remedies::can_go_whole)
        }),
        Predicate::new("has-serial-header", |context, site, _| ask_if_certain(context, site, remedies::has_header)),
    ],
    actions: &[
        Action::new("serialise", &[], |context, site, _| remedies::serialise(&Features::of(context.sema), site)),
        Action::new("guard-whole", &[], |context, site, _| remedies::guard_whole(&Features::of(context.sema), site)),
        Action::new("serial-header", &[], |context, site, _| remedies::header(&Features::of(context.sema), site)),
        Action::new("guard", &[], |context, site, _| guard(&Features::of(context.sema), site)),
        Action::new("guard-uses", &[Key::choice("of", &["member", "type"])], |context, site, arguments| {
            guard_uses(&Features::of(context.sema), site, arguments)
        }),
        Action::new("fallback", &[], |context, site, _| fallback(&Features::of(context.sema), site)),
        Action::new("stub", &[], |context, site, _| stub(&Features::of(context.sema), site)),
    ],
    properties: &[
        Property::new("feature", |context, site| {
            let features = Features::of(context.sema);
            Some(features.feature(features.leak(site)?.optional).name.clone().into_bytes())
        }),
        Property::new("condition", |context, site| {
            let features = Features::of(context.sema);
            Some(features.condition_in(features.leak(site)?.optional, site.file()).into())
        }),
    ],
};
