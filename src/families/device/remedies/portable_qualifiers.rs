//! `portable-qualifiers`: spells a header's bare CUDA qualifiers as macros that a host compiler can read.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::{Blocked, Condition, Edit, Fix, Frame, Guard, Line};
use crate::families::device::Device;
use crate::libraries::DEVICE_WORDS;
use crate::parse::{DeclKind, DirectiveKind, Kind, Word, without_splices, words};
use crate::project::{Answer, Definition, FileId, Place, Role, Site};
use crate::rule::{Header, after_preamble, require_include};
use crate::text::{self, Span};

/// A macro that reaches its qualifiers through more macros is not reused.
const MAX_MACRO_DEPTH: usize = 2;

pub fn portable_qualifiers<'f>(device: &Device<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    device.shared_fix("portable-qualifiers", site.file(), || whole_file(device, site.file()))
}

const MAX_SPELLINGS: usize = 64;

/// A new macro's name, with the qualifiers that it stands for.
type NewMacros = BTreeMap<String, Vec<String>>;

fn whole_file(device: &Device, file: FileId) -> Result<Fix, Blocked> {
    let bytes = &device.facts.file(file).bytes;
    let guard = Guard { condition: device.device_condition().to_owned(), labelled: false };
    let (mut edits, mut qualifiers, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let rejections = device.rejections(file);
    for span in rejections.iter().filter(|found| found.is_bare).map(|found| found.span) {
        if is_qualifier(&without_splices(bytes, span)) {
            qualifiers.push(span);
            continue;
        }
        for definition in
            definitions_behind(device, &without_splices(bytes, span), Place { file, offset: span.start }, &mut seen)
        {
            let body = words_of(device, definition);
            let bare = body.iter().filter(|word| is_qualifier(&word.text)).map(|word| word.span);
            if definition.file == file && body.iter().any(|word| matches!(word.kind, Kind::LBrace | Kind::Semi)) {
                qualifiers.extend(bare);
            } else if bare.count() > 0 {
                let narrowed = option_arm(device, definition).and_then(|arm| device.narrowed(definition.file, arm));
                edits.push(narrowed.unwrap_or_else(|| define_for_host(device, definition, &guard)));
            }
        }
    }
    qualifiers.sort();
    if let Some(first) = qualifiers.first().map(|span| Place { file, offset: span.start }) {
        let new_macros = respell(device, first, &qualifiers, &mut edits)?;
        if !new_macros.is_empty() {
            edits.push(define(device, first, &new_macros, &guard));
        }
    }
    if edits.is_empty() {
        return Err(Blocked(format!("{} has no qualifier that a macro could replace", device.facts.file(file).name())));
    }
    Ok(Fix::new(edits))
}

fn is_qualifier(word: &[u8]) -> bool {
    std::str::from_utf8(word).is_ok_and(|word| DEVICE_WORDS.portable.contains_key(word))
}

/// Replaces each run of qualifiers with the project's macro for it, or with new ones.
fn respell(device: &Device, first: Place, spans: &[Span], edits: &mut Vec<Edit>) -> Result<NewMacros, Blocked> {
    let (file, bytes) = (first.file, &device.facts.file(first.file).bytes);
    let spell = |run: &[Span]| run.iter().map(|span| text::lossy(&without_splices(bytes, *span))).collect::<Vec<_>>();
    let mut known = FxHashMap::default();
    let mut own = |run: &[Span]| *known.entry(spell(run)).or_insert_with(|| own_macro(device, first, &spell(run)));
    // Where the host gets a word in its place, that word has a macro of its own.
    let is_space = |span: &Span| for_host(&spell(&[*span])).is_empty();
    let (mut new_macros, mut headers) = (NewMacros::new(), FxHashSet::from_iter([file]));
    for run in spans.chunk_by(|a, b| Span::new(a.end, b.start).of(bytes).trim_ascii().is_empty()) {
        let is_one = own(run).is_some();
        for part in run.chunk_by(|a, b| is_one || is_space(a) && is_space(b)) {
            let name = if let Some(own) = own(part) {
                if headers.insert(own.file) {
                    edits.extend(require_include(device.sema, first, Header::File(own.file))?);
                }
                text::lossy(device.facts.macro_name(own))
            } else {
                let name = new_name(device, file, &spell(part));
                new_macros.insert(name.clone(), spell(part));
                name
            };
            edits.push(Edit::replace(file, Span::new(part[0].start, part[part.len() - 1].end), name));
        }
    }
    Ok(new_macros)
}

/// The definitions of the new macros, after the file's includes.
fn define(device: &Device, first: Place, new_macros: &NewMacros, guard: &Guard) -> Edit {
    let file = device.facts.file(first.file);
    let line = |name: &str, spelled: &[String], body: String| {
        let parameter = if DEVICE_WORDS.with_argument.contains(&spelled[0]) { "(n)" } else { "" };
        Line::Directive(format!("define {name}{parameter} {body}{parameter}").trim_end().into())
    };
    let for_device = new_macros.iter().map(|(name, spelled)| line(name, spelled, spelled.join(" ")));
    let otherwise = new_macros.iter().map(|(name, spelled)| line(name, spelled, for_host(spelled)));
    let at = after_preamble(device.sema, first, |branch| file.outline.is_unconditional(branch));
    let is_first = at == text::content_start(&file.bytes);
    let frame = Frame {
        condition: Condition::New(guard.clone(), otherwise.collect()),
        blank_before: !is_first,
        blank_after: is_first,
    };
    Edit::lines(first.file, at, frame, for_device.collect())
}

fn for_host(spelled: &[String]) -> String {
    let kept = spelled.iter().map(|word| DEVICE_WORDS.portable.get(word).map_or(word, |(_, host)| host));
    kept.filter(|word| !word.is_empty()).cloned().collect::<Vec<_>>().join(" ")
}

fn words_of<'f>(device: &Device<'_, 'f>, definition: Definition) -> Vec<Word<'f>> {
    device
        .facts
        .define(definition)
        .map(|define| words(&device.facts.file(definition.file).bytes, define.body))
        .unwrap_or_default()
}

fn body(device: &Device, definition: Definition) -> Option<Vec<String>> {
    let define = device.facts.define(definition).filter(|define| define.parameters.is_none())?;
    Some(
        words(&device.facts.file(definition.file).bytes, define.body)
            .iter()
            .map(|word| text::lossy(&word.text))
            .collect(),
    )
}

/// The definitions that the host gets for a macro and for those in it; for one that it lacks, the device's.
fn definitions_behind(device: &Device, name: &[u8], place: Place, seen: &mut FxHashSet<Vec<u8>>) -> Vec<Definition> {
    let (mut names, mut found) = (vec![name.to_vec()], Vec::new());
    while let Some(name) = names.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        let mut all = device.facts.definitions_at(&name, place);
        if all.iter().any(|&one| is_read(device, one)) {
            all.retain(|&one| is_read(device, one));
        } else {
            all.truncate(1);
        }
        names.extend(all.iter().flat_map(|&one| words_of(device, one)).map(|word| word.text.into_owned()));
        found.extend(all);
    }
    found
}

fn is_read(device: &Device, definition: Definition) -> bool {
    device.is_host_reached(device.facts.place_of(definition)) != Answer::No
}

/// The arm of an `#if` that gives the host a definition, if it only defines qualifier macros and `#else` has them all.
fn option_arm(device: &Device, definition: Definition) -> Option<usize> {
    let (file, outline) = (device.facts.file(definition.file), &device.facts.file(definition.file).outline);
    let arm = outline.directives[definition.directive].branch.filter(|_| is_read(device, definition))?;
    let [first, last] = outline.group(arm)[..] else { return None };
    let lines = |arm: usize| outline.branches[arm].opener + 1..outline.branches[arm].closer.unwrap_or(0);
    let is_replaced = |directive: usize| {
        let name = file.subject(&outline.directives[directive]);
        let words = words_of(device, Definition { directive, ..definition });
        words.iter().any(|word| is_qualifier(&word.text))
            && lines(last).any(|other| file.subject(&outline.directives[other]) == name)
    };
    let [start, end] = [first, last].map(|arm| &outline.directives[outline.branches[arm].opener]);
    let has_code = device.facts.source(definition.file).code.next_word(start.span.end) < end.span.start;
    (arm == first && end.kind == DirectiveKind::Else && !has_code && lines(first).all(is_replaced)).then_some(arm)
}

/// Gives a macro that holds bare qualifiers a second definition without them.
fn define_for_host(device: &Device, definition: Definition, guard: &Guard) -> Edit {
    let file = device.facts.file(definition.file);
    let directive = &file.outline.directives[definition.directive];
    let (mut spelled, mut done) = (Vec::new(), directive.keyword.start);
    for word in words_of(device, definition).iter().filter(|word| is_qualifier(&word.text)) {
        let host = for_host(&[text::lossy(&word.text)]);
        spelled.extend([&file.bytes[done..word.span.start], host.as_bytes()].concat());
        done = if host.is_empty() { text::skip_blanks(&file.bytes, word.span.end) } else { word.span.end };
    }
    spelled.extend(Span::new(done.min(directive.span.end), directive.span.end).of(&file.bytes));
    let lines = vec![Line::Directive(spelled.trim_ascii_end().to_vec())];
    let group = directive.branch.filter(|_| !is_read(device, definition)).map(|arm| file.outline.group(arm));
    let last = group.and_then(|arms| Some(&file.outline.branches[*arms.last()?]));
    let Some((last, endif)) = last.and_then(|arm| Some((arm, &file.outline.directives[arm.closer?]))) else {
        return Edit::wrap(definition.file, directive.span, guard, lines);
    };
    // It is defined for the device alone, so the host's definition goes in the `#else`.
    let at = text::line_start(&file.bytes, endif.span.start);
    let has_else = file.outline.directives[last.opener].kind == DirectiveKind::Else;
    Edit::lines(definition.file, at, Frame::under(if has_else { Condition::Same } else { Condition::Otherwise }), lines)
}

/// A macro of the project that is these words for a device compiler and is right for the host. One in reach comes first.
fn own_macro(device: &Device, place: Place, spelled: &[String]) -> Option<Definition> {
    let fits = |definition: &Definition| {
        let is_in_time = device.facts.is_in_force(*definition, place);
        let all = spellings(device, definition.file, &text::lossy(device.facts.macro_name(*definition)), 0);
        is_in_time
            && all.iter().any(|one| is_reordering(one, spelled))
            && all.iter().any(|one| suits_host(one, spelled))
    };
    let mut found = device.facts.macros_spelling(spelled[0].as_bytes());
    // One such as `#define BOTH HOST DEVICE` names the qualifiers through others.
    let is_part = |part: &&Definition| body(device, **part).is_some_and(|body| body.len() < spelled.len());
    let wrappers =
        found.iter().filter(is_part).flat_map(|&part| device.facts.macros_spelling(device.facts.macro_name(part)));
    found.extend(wrappers.collect::<Vec<_>>());
    found.retain(fits);
    // A header with code in it would give the device compiler that code earlier, or anew.
    let holds_only_macros = |file: FileId| {
        device.facts.file(file).role == Role::Header
            && device
                .sema
                .included_at(Place { file, offset: device.facts.file(file).bytes.len() })
                .files()
                .all(|one| device.facts.source(one).code.all().is_empty())
    };
    // Of two that fit, the one in the same order leaves the device compiler's tokens as they are.
    found.sort_by_key(|&own| body(device, own).is_none_or(|body| body != spelled));
    let in_reach = found.iter().find(|own| device.sema.included_at(place).has_file(own.file).is_yes());
    in_reach.or_else(|| found.iter().find(|own| holds_only_macros(own.file))).copied()
}

fn is_reordering(words: &[String], others: &[String]) -> bool {
    words.len() == others.len() && others.iter().all(|word| words.contains(word))
}

/// What a word may come to under the definitions of one file.
fn spellings(device: &Device, file: FileId, word: &str, depth: usize) -> Vec<Vec<String>> {
    let own =
        device.facts.definitions(word.as_bytes()).iter().filter(|found| found.file == file && depth < MAX_MACRO_DEPTH);
    let expand = |body: Vec<String>| {
        body.iter().fold(vec![Vec::new()], |heads, word| {
            let tails = spellings(device, file, word, depth + 1);
            let joined = heads.iter().flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat()));
            joined.take(MAX_SPELLINGS).collect()
        })
    };
    let all: Vec<_> = own.filter_map(|&found| body(device, found)).flat_map(expand).collect();
    if all.is_empty() { vec![vec![word.to_owned()]] } else { all }
}

/// The host's spelling may be the project's own, such as `inline __attribute__((always_inline))`.
fn suits_host(body: &[String], spelled: &[String]) -> bool {
    let wanted = for_host(spelled);
    body.join(" ") == wanted || body.contains(&wanted) && !body.iter().any(|word| is_qualifier(word.as_bytes()))
}

/// Named after the file's first namespace, or else the file.
fn new_name(device: &Device, file: FileId, spelled: &[String]) -> String {
    let code = &device.facts.source(file).code;
    let opener = code.masked.iter().find(|masked| masked.is_brace).map(|masked| code.masked_text(masked));
    let opened = opener.and_then(|name| name.split(|&byte| byte == b'_').find(|part| !part.is_empty()));
    let first = code.decls.iter().find(|decl| decl.kind == DeclKind::Namespace && decl.is_named());
    let named = first.map(|decl| code.text(code.name_start(decl.name)));
    let is_telling = |name: &String| !DEVICE_WORDS.vague_prefixes.contains(&name.to_ascii_lowercase());
    let namespace = opened.into_iter().chain(named).map(text::lossy).find(is_telling);
    let stem = device.facts.file(file).path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let prefix =
        namespace.unwrap_or(stem).to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let prefix = prefix.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
    let ends = spelled.iter().map(|word| DEVICE_WORDS.portable[word].0.as_str());
    let name =
        [if prefix.is_empty() { "PORTABLE" } else { prefix }].into_iter().chain(ends).collect::<Vec<_>>().join("_");
    let is_free = |name: &String| {
        let has_argument = DEVICE_WORDS.with_argument.contains(&spelled[0]);
        let is_same = |found: &Definition| {
            let body: Vec<String> = words_of(device, *found).iter().map(|word| text::lossy(&word.text)).collect();
            let body =
                if has_argument { body.strip_suffix(&["(", "n", ")"].map(String::from)) } else { Some(&body[..]) };
            body.is_some_and(|body| body == spelled || body.join(" ") == for_host(spelled))
        };
        device.facts.definitions(name.as_bytes()).iter().all(is_same)
    };
    std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}"))).find(is_free).unwrap_or(name)
}
