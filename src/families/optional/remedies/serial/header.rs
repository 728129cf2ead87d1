//! One generated header with a stand-in for each name of the library that the project uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::calls::substituted;
use super::cautions::with_cautions;
use super::is_shadowed;
use super::sites::{Sites, meaning_for_macro, sites};
use crate::change::{Blocked, Edit, EditKind, Fix, Line};
use crate::config::{Feature, Meaning};
use crate::families::optional::Features;
use crate::families::optional::optionals::OptionalFeature;
use crate::families::optional::remedies::fallback::home;
use crate::families::optional::remedies::guard::leak;
use crate::families::optional::remedies::stubbing::{is_always_called, is_under_no_test};
use crate::parse::{Kind, Toks};
use crate::project::{FileId, Loc, Place, Site, relative, shown};
use crate::text;

/// No datatype has this many bytes.
const SIZE_RANGE: usize = 1000;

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
