//! Infers a feature's condition from the guards around the includes of its header.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::Features;
use super::naming::{is_its_own, names_feature};
use super::stand_ins::names_stand_in;
use crate::config::Feature;
use crate::parse::DirectiveKind;
use crate::project::{
    Definition, Facts, FileId, FileSet, Place, Premises, Reader, Role, Set, is_platform_macro, is_valid, is_version,
    joined, macros_in, negation, simple_condition, spelled, variables_in,
};
use crate::text;

/// How many includers a header may have, at each distance from the library, for their guards to be followed.
const MAX_WAYS: [usize; 7] = [16, 8, 4, 2, 2, 2, 2];
/// How many different guards are tried as the weakest.
const MAX_GUARDS: usize = 32;
/// The cost of comparing guards can double with each macro, and no feature is switched by more.
const MAX_MACROS: usize = 24;

/// How many macros a project may have for one switch.
const MAX_ALTERNATIVES: usize = 3;

/// Through how many derived macros a test is followed.
const MAX_DERIVATION: usize = 4;

/// A condition with the `#if` that it came from.
type Guard = (String, Place);

/// The weakest guard, or the few that parts of the project use, unless the dependency is mandatory.
pub(super) fn infer(features: &Features, feature: &Feature, library: &FileSet) -> Option<(Vec<String>, Place)> {
    let facts = features.facts;
    let inferrer = Inferrer { features, facts, feature, library };
    let (mut guards, mut unguarded) = (Vec::new(), Vec::new());
    for (id, file) in facts.project.files().filter(|(id, file)| !file.foreign && !library.contains(*id)) {
        for (directive, line) in
            file.outline.live().filter(|(index, _)| features.includes_library(feature, library, id, *index))
        {
            if inferrer.asks_library_itself(id, directive) || inferrer.is_for_own_compiler(id, directive) {
                continue;
            }
            match inferrer.own_guard(id, directive).or_else(|| inferrer.guard_of_file(id, 0)) {
                Some(guard) if inferrer.is_about_feature(&guard.0) => guards.push(guard),
                // A common library may be included for the sake of some other option.
                _ => unguarded.push(Place { file: id, offset: line.span.start }),
            }
        }
    }
    // A demand that a macro be defined is no guard where the other files ask for its value.
    let by_value: Vec<String> = guards.iter().map(|(condition, _)| format!("defined({condition})")).collect();
    guards.retain(|(condition, origin)| !by_value.contains(condition) || !inferrer.is_demand(*origin));
    let first = guards.first().cloned();
    let from_includes =
        (unguarded.len() <= guards.len()).then(|| alternatives(facts, feature, guards.clone())).flatten();
    // One part of a large project may look for a common library, and say nothing of the rest.
    let is_left_to_build = guards.len() + 1 >= unguarded.len() && (feature.words.is_empty() || guards.is_empty());
    let inferred = from_includes.or_else(|| {
        let guard = inferrer
            .guard_of_uses(&unguarded)
            .or_else(|| is_left_to_build.then(|| features.switch_of_build(feature)).flatten());
        guard.filter(|_| !unguarded.is_empty()).map(|(condition, origin)| (vec![condition], origin))
    });
    let inferred = inferred.filter(|(guards, _)| guards.iter().all(|guard| is_valid(guard.as_bytes())));
    // A test of the compiler's own macro is a habit, also of projects that cannot do without the library.
    let is_habit = |guard: &String| macros_in(guard.as_bytes()).into_iter().all(|name| inferrer.is_switch(name));
    let by_habit = inferred.as_ref().filter(|(guards, _)| guards.iter().all(is_habit));
    let demand = by_habit.and_then(|_| features.demand_of_build(feature));
    let inferred = inferred.filter(|_| demand.is_none());
    if let (None, Some((condition, origin))) = (&inferred, first) {
        let why = match (demand, unguarded.first().filter(|_| unguarded.len() > guards.len())) {
            (Some(place), _) => format!("{} requires it", facts.describe(place)),
            (_, Some(place)) => format!("most includes of it have no guard, such as {}", facts.describe(*place)),
            _ => "its guards do not agree".to_owned(),
        };
        let (name, origin) = (&feature.name, facts.describe(origin));
        features.lasting().notes.push(format!(
            "{name} counts as mandatory although {origin} guards it: {why}; if it is optional, give --feature {name}='{condition}'"
        ));
    }
    inferred
}

fn alternatives<'f>(facts: &'f Facts<'f>, feature: &Feature, mut guards: Vec<Guard>) -> Option<(Vec<String>, Place)> {
    if let Some((condition, origin)) = weakest(facts, guards.clone()) {
        return Some((vec![condition], origin));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    guards.retain(|(condition, _)| seen.insert(condition.clone()));
    let is_switch = |condition: &String| {
        let is_option = |name: &[u8]| {
            names_feature(feature, name) && !feature.symbols.matches(name)
                || feature.switches.iter().any(|it| it.as_bytes() == name)
        };
        simple_condition(condition).is_some_and(|test| !test.is_negated && is_option(test.name.as_bytes()))
    };
    let switches: Vec<String> = guards.iter().map(|(condition, _)| condition.clone()).filter(is_switch).collect();
    let variables = variables_in(joined(&switches, "||").as_bytes());
    let mut reader = Reader::new(facts, Premises { variables, ..Premises::default() });
    let any = reader.condition(joined(&switches, "||").as_bytes()).yes;
    let covers_all = guards.iter().all(|(other, _)| reader.condition(other.as_bytes()).yes.is_within(&any));
    let origin = guards.iter().find(|(condition, _)| is_switch(condition))?.1;
    (covers_all && switches.len() <= MAX_ALTERNATIVES).then_some((switches, origin))
}

/// `NAME >= 40100` or `NAME < RELEASE(4, 1)`. No switch is compared with more than 1.
static ORDERING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\w+ *\)* *[<>]=? *\(* *(?:0x\w+|\d\d\w*|[2-9]|[A-Za-z_]\w* *\([^()]*\))").expect("the regex is valid")
});

fn weakest<'f>(facts: &'f Facts<'f>, mut guards: Vec<Guard>) -> Option<Guard> {
    let mut seen = rustc_hash::FxHashSet::default();
    guards.retain(|(condition, _)| seen.insert(condition.clone()));
    if guards.len() < 2 {
        return guards.pop();
    }
    // Each in turn is the question, so that the others are read through the macros derived from it.
    let is_weakest = |(condition, _): &&Guard| {
        let variables = variables_in(condition.as_bytes());
        let mut reader = Reader::new(facts, Premises { variables, ..Premises::default() });
        let holds: Set = reader.condition(condition.as_bytes()).yes;
        holds != Set::All && guards.iter().all(|(other, _)| reader.condition(other.as_bytes()).yes.is_within(&holds))
    };
    let is_short = |(condition, _): &&Guard| macros_in(condition.as_bytes()).len() <= MAX_MACROS;
    guards.iter().filter(is_short).take(MAX_GUARDS).find(is_weakest).cloned()
}

struct Inferrer<'a, 'f> {
    features: &'a Features<'a, 'f>,
    facts: &'f Facts<'f>,
    feature: &'a Feature,
    library: &'a FileSet,
}

impl Inferrer<'_, '_> {
    /// Whether an include of a further header depends on what the library's first one has defined.
    fn asks_library_itself(&self, id: FileId, directive: usize) -> bool {
        let file = self.facts.file(id);
        let line = &file.outline.directives[directive];
        let Some(branch) = line.branch.filter(|&arm| !file.outline.branches[arm].include_guard) else { return false };
        let tests: Vec<String> = file.outline.group(branch).into_iter().filter_map(|arm| spelled(file, arm)).collect();
        let is_library = |name: &[u8]| self.feature.symbols.matches(name);
        let opener = &file.outline.directives[file.outline.branches[branch].opener];
        let earlier = || self.features.sema.included_at(Place { file: id, offset: opener.span.start });
        tests.iter().all(|test| macros_in(test.as_bytes()).into_iter().all(is_library))
            && earlier().has_any_header(|header| self.feature.headers.matches(header)).is_yes()
    }

    /// Whether only a compiler that comes with the library reads a directive.
    fn is_for_own_compiler(&self, id: FileId, directive: usize) -> bool {
        let (file, feature) = (self.facts.file(id), self.feature);
        let is_own = |name: &[u8]| is_platform_macro(name) && feature.symbols.matches(name) && !self.is_switch(name);
        let mut tests =
            file.outline.enclosing(file.outline.directives[directive].branch).filter_map(|arm| spelled(file, arm));
        is_its_own(feature, file)
            || self.own_guard(id, directive).is_none()
                && tests.any(|test| macros_in(test.as_bytes()).into_iter().any(is_own))
    }

    /// Whether a directive includes an outside header such as `vendor_zlib.h`.
    fn includes_other_copy(&self, id: FileId, directive: usize) -> bool {
        let file = self.facts.file(id);
        let header = file.outline.directives[directive].include(&file.bytes).map(|it| file.spelling(it.header));
        let is_copy =
            |header: &[u8]| header.split_once_str("_").is_some_and(|(_, rest)| self.feature.headers.matches(rest));
        header.is_some_and(|it| is_copy(it) && !names_stand_in(&it.to_ascii_lowercase()))
            && self.facts.graph().targets(id, directive).next().is_none()
    }

    fn is_about_feature(&self, guard: &str) -> bool {
        let is_opt_out = guard.starts_with('!') && guard.contains("ONLY");
        self.feature.words.is_empty() || is_opt_out || names_feature(self.feature, guard.as_bytes())
    }

    fn is_switch(&self, name: &[u8]) -> bool {
        self.feature.switches.iter().any(|switch| switch.as_bytes() == name)
    }

    /// Whether the `#if` at a place only leads to an `#error`.
    fn is_demand(&self, origin: Place) -> bool {
        let outline = &self.facts.file(origin.file).outline;
        let next = outline.directive_at(origin.offset).and_then(|index| outline.directives.get(index + 1));
        next.is_some_and(|line| line.kind == DirectiveKind::Error)
    }

    /// The guard around the library's names, where a single include has lost its own and no use has.
    fn guard_of_uses(&self, unguarded: &[Place]) -> Option<Guard> {
        let [include] = unguarded else { return None };
        let readers = self.facts.graph().includers([include.file], |_| true);
        let mut guards = Vec::new();
        for id in readers.iter().filter(|&id| self.feature.symbols.may_be_in(&self.facts.file(id).bytes)) {
            let (file, source) = (self.facts.file(id), self.facts.source(id));
            if is_its_own(self.feature, file) {
                continue;
            }
            let is_own = |name: &[u8]| {
                self.facts.globals_named(name).next().is_some() || !self.facts.definitions(name).is_empty()
            };
            let names =
                source.code.all().map(|at| source.at(at)).filter(|it| it.kind().is_name() && it.selector().is_none());
            for name in names.filter(|it| self.feature.symbols.matches(it.text()) && !is_own(it.text())) {
                let arms = file.outline.enclosing(file.outline.branch_at(name.place().offset));
                let tests = arms
                    .filter(|&arm| !file.outline.branches[arm].include_guard)
                    .filter_map(|arm| Some((spelled(file, arm)?, arm)));
                let is_switch = |test: &str| self.tests_option(test, 0) && names_feature(self.feature, test.as_bytes());
                let (test, arm) = tests.filter(|(test, _)| is_switch(test)).last()?;
                guards.push((
                    test,
                    Place { file: id, offset: file.outline.directives[file.outline.branches[arm].opener].span.start },
                ));
            }
        }
        weakest(self.facts, guards)
    }

    /// The tests of build options around a directive.
    fn own_guard(&self, id: FileId, directive: usize) -> Option<Guard> {
        let file = self.facts.file(id);
        let outline = &file.outline;
        let is_option =
            |test: &String| test.contains("__has_include") && self.names_header(test) || self.tests_option(test, 0);
        let mut parts: Vec<String> = Vec::new();
        let mut origin = None;
        for branch in outline.enclosing(outline.directives[directive].branch) {
            let group = outline.group(branch);
            let includes = |arm: &&usize| {
                let inside = outline.branches[**arm].opener..outline.branches[**arm].closer.unwrap_or(0);
                inside.into_iter().any(|index| {
                    self.features.includes_library(self.feature, self.library, id, index)
                        || self.includes_other_copy(id, index)
                })
            };
            let arms: Vec<&usize> = group.iter().filter(includes).collect();
            let test = |arm: usize| spelled(file, arm).filter(is_option);
            let part = match arms.iter().map(|&&arm| spelled(file, arm)).collect::<Option<Vec<_>>>() {
                _ if outline.branches[branch].include_guard => None,
                // Either of two vendors.
                Some(tests) if tests.len() > 1 => Some(joined(&tests, "||")).filter(is_option),
                None if arms.len() == group.len() => None,
                _ if spelled(file, branch).is_some() => test(branch),
                _ => {
                    let others = group.iter().filter(|arm| !arms.contains(arm)).filter_map(|&arm| test(arm));
                    Some(joined(&others.map(|test| negation(&test)).collect::<Vec<_>>(), "&&"))
                        .filter(|all| !all.is_empty())
                }
            };
            if let Some(part) = part.filter(|part| !parts.contains(part)) {
                parts.insert(0, part);
                origin =
                    Some(Place { file: id, offset: outline.directives[outline.branches[group[0]].opener].span.start });
            }
        }
        // Inside `#if USE_GPU`, the test of `USE_HIP` is the switch. No build sets it without the outer one.
        let name = self.feature.name.to_ascii_lowercase();
        let has_name = |part: &String| part.to_ascii_lowercase().contains(&name) && !part.contains(['!', '|']);
        if parts.iter().any(has_name) {
            parts.retain(|part| has_name(part) || !names_feature(self.feature, part.as_bytes()));
        }
        Some((joined(&parts, "&&"), origin?))
    }

    /// Whether a test asks for more than the platform and versions, also through the macros that are derived from those.
    fn tests_option(&self, test: &str, depth: usize) -> bool {
        let is_option = |name: &[u8]| {
            let definitions = self.facts.definitions(name);
            let is_derived = depth < MAX_DERIVATION
                && !definitions.is_empty()
                && definitions.iter().all(|&found| self.follows_from_version(found, depth));
            self.is_switch(name) || !is_platform_macro(name) && !is_version(name) && !is_derived
        };
        macros_in(ORDERING.replace_all(test, "1").as_bytes()).into_iter().any(is_option)
    }

    /// Whether a definition's value, or else the `#if` around it, tests versions and nothing else.
    fn follows_from_version(&self, definition: Definition, depth: usize) -> bool {
        let file = self.facts.file(definition.file);
        let Some(define) = self.facts.define(definition) else { return false };
        let branches = file.outline.enclosing(file.outline.directives[definition.directive].branch);
        let arms = branches.filter(|&arm| !file.outline.branches[arm].include_guard);
        let mut tests: Vec<String> =
            arms.flat_map(|arm| file.outline.group(arm)).filter_map(|arm| spelled(file, arm)).collect();
        tests.push(text::lossy(define.body.of(&file.bytes)));
        let names_version =
            |test: &String| ORDERING.is_match(test) || macros_in(test.as_bytes()).into_iter().any(is_version);
        tests.iter().any(names_version) && !tests.iter().any(|test| self.tests_option(test, depth + 1))
    }

    fn names_header(&self, test: &str) -> bool {
        test.split(['<', '>', '"']).any(|part| self.feature.headers.matches(part.as_bytes()))
    }

    /// The weakest guard on the ways to a header, if every way has one.
    fn guard_of_file(&self, id: FileId, depth: usize) -> Option<Guard> {
        let file = self.facts.file(id);
        let errors = file.outline.live().filter(|(_, line)| line.kind == DirectiveKind::Error);
        let mut demands = errors.filter_map(|(index, _)| self.own_guard(id, index));
        // `#ifndef USE_LIBRARY`, `#error`: only a macro that is named after the feature is taken for its condition.
        if let Some((test, origin)) =
            demands.find(|(test, _)| test.to_lowercase().contains(&self.feature.name.to_lowercase()))
        {
            return Some((negation(&test), origin));
        }
        let edges = self.facts.graph().to(id);
        if file.role != Role::Header || depth >= MAX_WAYS.len() || edges.len() > MAX_WAYS[depth] {
            return None;
        }
        let guards = edges
            .iter()
            .map(|edge| self.own_guard(edge.from, edge.directive).or_else(|| self.guard_of_file(edge.from, depth + 1)));
        weakest(self.facts, guards.collect::<Option<_>>()?)
    }
}
