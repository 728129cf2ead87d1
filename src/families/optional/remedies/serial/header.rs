//! One generated header with a stand-in for each name of the library that the project uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::calls::substituted;
use super::cautions::with_cautions;
use super::{is_shadowed, plan_around};
use crate::change::{Blocked, Edit, EditKind, Fix, Line};
use crate::config::{Feature, Meaning};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::families::optional::remedies::fallback::home;
use crate::families::optional::remedies::guard::leak;
use crate::families::optional::remedies::stubbing::{is_always_called, is_under_no_test};
use crate::families::optional::remedies::whole::goes_whole;
use crate::parse::{Kind, Toks};
use crate::project::{FileId, Loc, LocKey, Place, Site, relative, shown};
use crate::text;

/// From this many calls with a serial meaning, one header is less to read than an `#else` at each.
const MANY: usize = 20;
/// Through how many macros the names of the library are sought.
const MAX_MACRO_DEPTH: usize = 4;
/// No datatype has this many bytes.
const SIZE_RANGE: usize = 1000;

/// The uses of the library's own names in code that a build without it needs.
#[derive(Default)]
pub struct Sites {
    names: Vec<LocKey>,
    /// The uses of the project's macros that spell some of those names.
    macro_calls: Vec<LocKey>,
    calls_with_meaning: usize,
    /// Some code runs with the header's stand-ins, and in no other way.
    is_needed: bool,
    fix: OnceLock<Result<Fix, Blocked>>,
}

impl Sites {
    pub fn are_worth_a_header(&self) -> bool {
        self.calls_with_meaning >= MANY || self.is_needed
    }
}

pub fn sites<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature) -> &'f Sites {
    features.present(optional).sites.get_or_init(|| {
        let feature = features.feature(optional);
        let is_compiled = |id: FileId| optional.world.reach(id).meets(&optional.off) && !optional.library.contains(id);
        let files = features.facts.project.files().filter(|(id, file)| {
            !feature.serial.is_empty() && !file.foreign && is_compiled(*id) && feature.symbols.may_be_in(&file.bytes)
        });
        let mut sites = Sites::default();
        for (id, _) in files {
            let source = features.facts.source(id);
            for name in features.leaks_of(optional, id).iter().map(|&at| source.at(at)) {
                let own = library_names(features, optional, name, 0).unwrap_or_default();
                if own.is_empty() || name.declaration().is_some_and(|owner| goes_whole(features, optional, &owner)) {
                    continue;
                }
                let has_meaning = |it: &&Loc| feature.meaning(it.text()).is_some_and(|it| it.parameters.is_some());
                sites.calls_with_meaning += own.iter().filter(has_meaning).count();
                sites.names.extend(own.iter().map(|it| it.key()));
                sites.macro_calls.extend(name.is_macro().then_some(name.key()));
                sites.is_needed = sites.is_needed || only_header_serves(features, optional, name);
            }
        }
        sites
    })
}

/// A leak itself if it is the library's, or those that its macro spells. `None` if it needs a name of the project's.
fn library_names<'f>(
    features: &Features<'_, 'f>,
    optional: &'f OptionalFeature,
    leak: Loc<'f>,
    depth: usize,
) -> Option<Vec<Loc<'f>>> {
    let (definitions, _) = features.exposed_definitions(optional, leak.text(), leak.place());
    if definitions.is_empty() || depth > MAX_MACRO_DEPTH {
        let is_direct = || features.leak_at(optional, leak).is_some_and(|it| it.is_direct);
        let is_library = if depth == 0 { is_direct() } else { features.feature(optional).symbols.matches(leak.text()) };
        return is_library.then(|| vec![leak]);
    }
    if depth == 0 && features.needs_hidden_local(optional, leak) {
        return None;
    }
    let mut names = Vec::new();
    for definition in definitions {
        for inner in features.leaks_in_macro(optional, definition, leak.place(), depth) {
            names.extend(library_names(features, optional, inner, depth + 1)?);
        }
    }
    Some(names)
}

/// Whether a leak has no serial form in its place, although all that a stub would drop there has a stand-in.
pub fn only_header_serves<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, leak: Loc<'f>) -> bool {
    let has_stand_in = |name: &Loc| {
        meaning_for_macro(features.feature(optional), *name).is_some() || features.has_stand_in(optional, name.text())
    };
    let is_covered = |region: &Toks| {
        let mut leaks = features.leaks_in(optional, leak, region.clone());
        leaks.all(|(it, _)| library_names(features, optional, it, 0).is_some_and(|all| all.iter().all(has_stand_in)))
    };
    plan_around(features, optional, leak)
        .is_some_and(|plan| plan.stubbed.iter().find(|region| region.contains(&leak.at)).is_some_and(is_covered))
}

pub fn has_header<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> bool {
    let is_listed = |optional| {
        let all = sites(features, optional);
        let is_own = |name: Loc| all.names.contains(&name.key()) || all.macro_calls.contains(&name.key());
        (all.calls_with_meaning > 1 || all.is_needed) && site.name().is_some_and(is_own)
    };
    features.leak(site).is_some_and(|leak| is_listed(leak.optional))
}

pub fn header<'f>(features: &Features<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    let optional = leak(features, site)?.optional;
    let all = sites(features, optional);
    all.fix.get_or_init(|| plan(features, optional, all)).clone()
}

fn plan<'f>(features: &Features<'_, 'f>, optional: &'f OptionalFeature, all: &Sites) -> Result<Fix, Blocked> {
    let (facts, feature) = (features.facts, features.feature(optional));
    let names: Vec<Loc> = all.names.iter().map(|&key| facts.loc(key)).collect();
    let mut firsts: BTreeMap<FileId, Place> = BTreeMap::new();
    let uses = all.macro_calls.iter().map(|&key| facts.loc(key));
    for place in names.iter().copied().filter(|name| name.source.is_file()).chain(uses).map(Loc::place) {
        firsts.entry(place.file).and_modify(|first| *first = place.min(*first)).or_insert(place);
    }
    let homes: BTreeSet<Place> = firsts.into_values().map(|first| home(features, optional, first)).collect();
    let folder_of = |place: &Place| facts.file(place.file).path.parent().unwrap_or(Path::new(""));
    let first = homes.first().ok_or_else(|| Blocked(format!("no name of {} needs a stand-in", feature.name)))?;
    let folder = folder_of(first).ancestors().find(|folder| homes.iter().all(|it| folder_of(it).starts_with(folder)));
    let stem =
        format!("serial_{}", feature.name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let path: PathBuf = folder.unwrap_or(Path::new("")).join(format!("{stem}.h"));
    if facts.project.has_path(&path) {
        return Err(Blocked(format!("{} is there already", shown(&path))));
    }
    let mut writer =
        Writer { feature, stem, types: BTreeSet::new(), macros: BTreeSet::new(), includes: BTreeSet::new() };
    let mut failing: Vec<Loc> = Vec::new();
    for &name in &names {
        if let Some(effect) =
            writer.miscounted_arguments(name).find_map(|argument| features.sema.side_effect_in(name, argument))
        {
            return Err(Blocked(format!(
                "{} may have a side effect, which a stand-in would not keep",
                facts.mention(effect)
            )));
        }
        let code = name.code();
        let has_list = |open: u32| code.kind(open) == Kind::Less && code.items(code.inside(open)).count() > 1;
        let is_split = name.after() == Kind::LParen && code.top_level(code.inside(name.at + 1)).any(has_list);
        let is_captured = feature.meaning(name.text()).is_some_and(|it| is_split || is_shadowed(features, it, name));
        if is_captured || name.before() == Kind::Scope && features.stand_in(optional, name.text()).is_none() {
            return Err(Blocked(format!("no macro can stand in for {}", facts.mention(name))));
        }
        let stand_in = features.stand_in(optional, name.text());
        if writer.add(name, stand_in).is_none() {
            // The stand-ins drop an argument that they do not need.
            let is_dropped = name.groups_around().any(|open| writer.drops(name, open));
            match name.after() {
                Kind::LParen => failing.push(name),
                _ if is_dropped => {}
                _ => return Err(Blocked(format!("no stand-in is known for {}", facts.mention(name)))),
            }
        }
    }
    let missing: BTreeSet<String> = failing.iter().map(|name| text::lossy(name.text())).collect();
    let line_break = text::lossy(text::line_break_near(&facts.file(first.file).bytes, 0));
    let text = writer.finish(&missing).replace('\n', &line_break).into_bytes();
    let mut edits = vec![Edit { file: first.file, kind: EditKind::Create { path: path.clone(), text } }];
    for place in &homes {
        let operand = format!("\"{}\"", shown(&relative(folder_of(place), &path)));
        edits.extend(features.lines_without(optional, *place, vec![Line::Include(operand.into())])?);
    }
    let is_sure = |call: &&Loc<'f>| {
        is_under_no_test(features, **call)
            && call.declaration().is_some_and(|it| is_always_called(features, optional, &it))
    };
    let doubt = match failing.iter().find(is_sure) {
        Some(call) => Some(format!("every run gets to {}, which has no serial meaning", facts.mention(*call))),
        None => (!all.are_worth_a_header()).then(|| "so few sites may not be worth a new header".to_owned()),
    };
    let fix = with_cautions(features, optional, Fix { doubt, ..Fix::new(edits) }, &names);
    let missing = Vec::from_iter(missing).join(", ");
    Ok(if missing.is_empty() {
        fix
    } else {
        fix.with_note(format!("without {}, a run aborts if it gets to {missing}", feature.name))
    })
}

/// The meaning of a name, if one macro can give it to every use like this one.
fn meaning_for_macro<'a>(feature: &'a Feature, name: Loc) -> Option<&'a Meaning> {
    let fits = |all: &Vec<String>| name.argument_count().is_none_or(|count| count == all.len());
    feature.meaning(name.text()).filter(|it| it.when.is_empty() && it.parameters.as_ref().is_none_or(fits))
}

/// `define NAME VALUE`, for a constant or a call without arguments.
pub(super) fn value_macro(name: &str, meaning: &Meaning) -> Option<String> {
    let value = meaning.value.as_deref()?;
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
    let (list, (open, close)) =
        (if meaning.parameters.is_some() { "()" } else { "" }, if is_word { ("", "") } else { ("(", ")") });
    Some(format!("define {name}{list} {open}{value}{close}"))
}

struct Writer<'a> {
    feature: &'a Feature,
    /// What the header's own names start with.
    stem: String,
    types: BTreeSet<String>,
    macros: BTreeSet<String>,
    includes: BTreeSet<String>,
}

impl Writer<'_> {
    /// `None` if the name has no stand-in.
    fn add(&mut self, name: Loc, stand_in: Option<String>) -> Option<()> {
        let (spelled, meaning) = (text::lossy(name.text()), meaning_for_macro(self.feature, name));
        if let Some(declared) = stand_in.or_else(|| meaning?.declared_as.clone()) {
            self.types.insert(format!("typedef {declared} {spelled};"));
            return Some(());
        }
        let meaning = meaning?;
        self.includes.extend(meaning.include.clone());
        let definition = match (&meaning.parameters, &meaning.datatype) {
            // The size is in the low part, and the rest tells datatypes of one size apart.
            (None, Some(datatype)) => {
                let datatypes = self.feature.serial.iter().filter(|(_, it)| it.datatype.is_some());
                let number = datatypes.take_while(|(name, _)| **name != spelled).count();
                format!("define {spelled} ({} + (int)sizeof({datatype}))", number * SIZE_RANGE)
            }
            (None, None) if meaning.in_place => format!("define {spelled} ((void*)0)"),
            (Some(parameters), _) if !parameters.is_empty() || meaning.value.is_none() => {
                format!("define {spelled}({}) {}", parameters.join(", "), self.call(meaning, parameters))
            }
            _ => value_macro(&spelled, meaning)?,
        };
        self.macros.insert(format!("#{definition}"));
        Some(())
    }

    /// Whether a name is among the arguments of the call at `open` that its stand-in never evaluates.
    fn drops(&self, name: Loc, open: u32) -> bool {
        let (code, callee) = (name.code(), name.code().text(open - 1));
        let position = code.items(code.inside(open)).position(|item| item.contains(&name.at));
        match self.feature.meaning(callee).zip(position) {
            Some((meaning, position)) => {
                meaning.parameters.iter().flatten().nth(position).is_some_and(|it| meaning.uses_of(it) == 0)
            }
            None => self.feature.symbols.matches(callee),
        }
    }

    /// The arguments that the stand-in for a call with a meaning does not evaluate exactly once.
    fn miscounted_arguments(&self, call: Loc) -> impl Iterator<Item = Toks> {
        let meaning = self.feature.meaning(call.text());
        let counts =
            meaning.into_iter().flat_map(|it| it.parameters.iter().flatten().map(move |name| it.uses_of(name)));
        let arguments: Vec<Toks> = call.code().items(call.code().inside(call.at + 1)).collect();
        counts.zip(arguments).filter(|(count, _)| *count != 1).map(|(_, argument)| argument)
    }

    fn call(&self, meaning: &Meaning, parameters: &[String]) -> String {
        let enclosed =
            |text: &str| substituted(text, |name| parameters.iter().any(|it| it == name).then(|| format!("({name})")));
        let mut steps: Vec<String> =
            meaning.store.iter().map(|(target, value)| format!("*({target}) = {}", enclosed(value))).collect();
        if meaning.copy {
            let size = if parameters.iter().any(|it| it == "type") {
                format!("(size_t)(count) * ((type) % {SIZE_RANGE})")
            } else {
                "count".to_owned()
            };
            steps.push(format!("{}_copy(to, from, {size})", self.stem));
        }
        steps.extend(meaning.run.as_deref().map(enclosed));
        steps.push(meaning.value.as_deref().map_or_else(|| format!("{}_done()", self.stem), enclosed));
        if let [only] = &steps[..]
            && meaning.value.is_none()
        {
            only.clone()
        } else {
            format!("({})", steps.join(", "))
        }
    }

    fn finish(mut self, missing: &BTreeSet<String>) -> String {
        let (stem, name) = (&self.stem, &self.feature.name);
        let mut functions = vec![format!("static inline int {stem}_done(void) {{ return 0; }}")];
        if self.macros.iter().any(|line| line.contains("_copy(")) {
            self.includes.insert("<string.h>".to_owned());
            functions.push(format!(
                "static inline void {stem}_copy(void* to, const void* from, size_t size) {{\n  if (to && from) memmove(to, from, size);\n}}"
            ));
        }
        if !missing.is_empty() {
            self.includes.extend(["<stdio.h>", "<stdlib.h>"].map(str::to_owned));
            functions.push(format!(
                "static inline int {stem}_missing(const char* call) {{\n  fprintf(stderr, \"%s requires {name}\\n\", call);\n  abort();\n}}"
            ));
        }
        let mut macros = Vec::from_iter(self.macros);
        if let Some(first) = macros.iter().position(|line| line.contains(" + (int)sizeof(")) {
            macros.insert(first, format!("/* A datatype's number modulo {SIZE_RANGE} is its size. */"));
        }
        let guard = format!("{}_H", stem.to_ascii_uppercase());
        let paragraphs: [Vec<String>; 7] = [
            vec![format!("/* Stands in for {name} in a build without it. */\n#ifndef {guard}\n#define {guard}")],
            self.includes.iter().map(|header| format!("#include {header}")).collect(),
            Vec::from_iter(self.types),
            functions,
            macros,
            missing.iter().map(|call| format!("#define {call}(...) {stem}_missing(\"{call}\")")).collect(),
            vec!["#endif\n".to_owned()],
        ];
        paragraphs
            .iter()
            .filter(|lines| !lines.is_empty())
            .map(|lines| lines.join("\n"))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}
