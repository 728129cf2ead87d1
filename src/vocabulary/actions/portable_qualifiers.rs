//! `portable-qualifiers`: spells a header's bare CUDA qualifiers as macros that a host compiler can read.

use std::collections::BTreeMap;

use super::Action;
use super::include::{Header, require_include};
use crate::change::{Blocked, Edit, Fix, Guard};
use crate::facts::{Answer, DEVICE_WORDS, Definition, FileId, Place, Rejected, Role};
use crate::scan::{DeclKind, words};
use crate::text::{self, Span};
use crate::vocabulary::Context;

pub const ACTION: Action = Action {
    name: "portable-qualifiers",
    keys: &[],
    run: |context, site, _| context.shared_fix(ACTION.name, || whole_file(context, site.file())),
};

fn whole_file(context: &Context, file: FileId) -> Result<Fix, Blocked> {
    let bytes = &context.file(file).bytes;
    let guard = Guard { condition: context.device_condition().to_owned(), labelled: false };
    let rejections = context.rejections(file);
    let spans: Vec<Span> = rejections
        .iter()
        .filter(|found| matches!(found.what, Rejected::BareQualifier(_)))
        .map(|found| found.span)
        .collect();
    let Some(first) = spans.first().map(|span| Place { file, offset: span.start }) else { return Ok(Fix::default()) };
    let word = |span: &Span| text::lossy(span.of(bytes));
    let is_qualifier = |span: &Span| DEVICE_WORDS.portable.contains_key(&word(span));
    let mut edits = Vec::new();
    for span in spans.iter().filter(|span| !is_qualifier(span)) {
        guard_definitions(context, span.of(bytes), first, &guard, &mut edits, 0);
    }
    let mut new_macros: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let qualifiers: Vec<Span> = spans.iter().copied().filter(is_qualifier).collect();
    for run in qualifiers.chunk_by(|a, b| Span::new(a.end, b.start).of(bytes).iter().all(|&byte| text::is_blank(byte)))
    {
        let whole: Vec<String> = run.iter().map(word).collect();
        // Where the host gets a word in its place, that word has a macro of its own.
        let is_space = |span: &Span| DEVICE_WORDS.portable[&word(span)].1.is_empty();
        let is_one = own_macro(context, first, &whole).is_some();
        for part in run.chunk_by(|a, b| is_one || is_space(a) && is_space(b)) {
            let spelled: Vec<String> = part.iter().map(word).collect();
            let name = match own_macro(context, first, &spelled) {
                Some(own) if own.file == file => text::lossy(context.macro_name(own)),
                Some(own) => {
                    edits.extend(require_include(context, first, Header::File(own.file))?);
                    text::lossy(context.macro_name(own))
                }
                None => {
                    let name = new_name(context, file, &spelled);
                    new_macros.insert(name.clone(), spelled);
                    name
                }
            };
            edits.push(Edit::replace(file, Span::new(part[0].start, part[part.len() - 1].end), name));
        }
    }
    if !new_macros.is_empty() {
        let define = |name: &str, body: String| format!("#define {name} {body}").trim_end().to_owned();
        let mut lines = vec![String::new(), format!("#{}", guard.opening())];
        lines.extend(new_macros.iter().map(|(name, spelled)| define(name, spelled.join(" "))));
        lines.push("#else".to_owned());
        lines.extend(new_macros.iter().map(|(name, spelled)| define(name, for_host(spelled))));
        lines.push("#endif".to_owned());
        let outline = &context.file(file).outline;
        let at = context.after_preamble(first, |branch| {
            outline.enclosing(branch).all(|branch| outline.branches[branch].include_guard)
        });
        if at == text::content_start(bytes) {
            lines.rotate_left(1);
        }
        edits.push(Edit::lines(file, at, lines));
    }
    Ok(Fix::new(edits))
}

fn for_host(spelled: &[String]) -> String {
    let kept = spelled.iter().map(|word| DEVICE_WORDS.portable.get(word).map_or(word, |(_, host)| host));
    kept.filter(|word| !word.is_empty()).cloned().collect::<Vec<_>>().join(" ")
}

fn body(context: &Context, definition: Definition) -> Option<Vec<String>> {
    let define = context.define(definition).filter(|define| define.parameters.is_none())?;
    Some(words(&context.file(definition.file).bytes, define.body).iter().map(|word| text::lossy(&word.text)).collect())
}

/// A macro that gives the host bare qualifiers gets a second definition.
fn guard_definitions(context: &Context, name: &[u8], place: Place, guard: &Guard, edits: &mut Vec<Edit>, depth: usize) {
    let definitions = context.definitions_at(name, place).into_iter().filter(|_| depth < 8);
    for definition in definitions.filter(|&found| context.is_host_reached(context.place_of(found)) != Answer::No) {
        let spelled = body(context, definition).unwrap_or_default();
        spelled.iter().for_each(|word| guard_definitions(context, word.as_bytes(), place, guard, edits, depth + 1));
        if spelled.iter().any(|word| DEVICE_WORDS.portable.contains_key(word)) {
            let line = format!("#define {} {}", text::lossy(name), for_host(&spelled)).trim_end().to_owned();
            let span = context.file(definition.file).outline.directives[definition.directive].span;
            let edit = Edit::wrap(definition.file, span, guard, vec![line]);
            edits.extend((!edits.contains(&edit)).then_some(edit));
        }
    }
}

/// A macro of the project that is these words for a device compiler and is right for the host. One in reach comes first.
fn own_macro(context: &Context, place: Place, spelled: &[String]) -> Option<Definition> {
    let fits = |definition: &Definition| {
        let mut all =
            context.definitions(context.macro_name(*definition)).iter().filter(|other| other.file == definition.file);
        let is_in_time = definition.file != place.file || context.place_of(*definition).offset < place.offset;
        body(context, *definition).as_deref() == Some(spelled)
            && is_in_time
            && all.any(|&other| body(context, other).is_some_and(|host| host.join(" ") == for_host(spelled)))
    };
    let found: Vec<Definition> = context.macros_spelling(spelled[0].as_bytes()).into_iter().filter(fits).collect();
    // A header with code in it would give the device compiler that code earlier, or anew.
    let holds_only_macros = |file: FileId| {
        context.file(file).role == Role::Header
            && context
                .included(Place { file, offset: context.file(file).bytes.len() })
                .files()
                .all(|one| context.source(one).code.all().is_empty())
    };
    let in_reach = found.iter().find(|own| context.included(place).has_file(own.file).is_yes());
    in_reach.or_else(|| found.iter().find(|own| holds_only_macros(own.file))).copied()
}

/// Named after the file's first namespace, or else the file.
fn new_name(context: &Context, file: FileId, spelled: &[String]) -> String {
    let code = &context.source(file).code;
    let namespace = code
        .decls
        .iter()
        .find(|decl| decl.kind == DeclKind::Namespace && decl.name != 0)
        .map(|decl| text::lossy(code.text(code.name_start(decl.name))));
    let stem = context.file(file).path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let prefix =
        namespace.unwrap_or(stem).to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let prefix = prefix.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
    let ends = spelled.iter().map(|word| DEVICE_WORDS.portable[word].0.as_str());
    let name =
        [if prefix.is_empty() { "PORTABLE" } else { prefix }].into_iter().chain(ends).collect::<Vec<_>>().join("_");
    let is_free = |name: &String| {
        let mut bodies = context.definitions(name.as_bytes()).iter().map(|&found| body(context, found));
        bodies.all(|body| body.is_some_and(|body| body == spelled || body.join(" ") == for_host(spelled)))
    };
    std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}"))).find(is_free).unwrap_or(name)
}
