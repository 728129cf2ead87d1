//! `compile-as-cuda`: gives the host sources that read the capture the suffix of the device compiler.

use super::Action;
use crate::change::{Blocked, Edit, EditKind, Fix};
use crate::facts::{Answer, DEVICE_WORDS, Edge, FileId, Language, Role, shown};
use crate::scan::DeclKind;
use crate::text::{self, Span};
use crate::vocabulary::Context;
use crate::vocabulary::source_lists::{CONVENTIONS, SourceLists};

pub const ACTION: Action = Action {
    name: "compile-as-cuda",
    keys: &[],
    run: |context, site, _| context.shared_fix(ACTION.name, || rename_readers(context, site.file())),
};

fn is_host_source(context: &Context, file: FileId) -> bool {
    matches!(context.file(file).role, Role::Source(Language::C | Language::Cxx))
}

fn rename_readers(context: &Context, file: FileId) -> Result<Fix, Blocked> {
    let is_read = |edge: &Edge| context.is_host_reached(context.include_place(edge)) != Answer::No;
    let readers = context.graph().includers([file], is_read);
    let own = context.file(file).name();
    if let Some(listed) = readers.iter().find(|&id| context.project.config.host_headers.matches(&context.file(id).path))
    {
        return Err(Blocked(format!("host code outside this tree includes {}", context.file(listed).name())));
    }
    let sources: Vec<FileId> = readers.iter().filter(|&id| is_host_source(context, id)).collect();
    if sources.is_empty() {
        return Err(Blocked(format!("no host source reads {own}")));
    }
    if context.file(file).role == Role::Header {
        let rejections = context.rejections(file);
        let units = rejections.iter().filter(|it| it.is_certain).filter_map(|it| context.unit_of(file, it.what));
        if context.spread().closure(units).is_ok() {
            return Err(Blocked(format!("no host source launches a kernel of {own} or uses its device code")));
        }
        check_definitions(context, file)?;
    }
    let (mut edits, mut lists) = (Vec::new(), SourceLists::read(context.project));
    for &source in &sources {
        let from = &context.file(source).path;
        let to = from.with_extension(&CONVENTIONS.source_suffix);
        let is_twin =
            |other: &FileId| *other != source && context.file(*other).path.with_extension("") == to.with_extension("");
        if context.project.has_path(&to) || sources.iter().any(is_twin) {
            return Err(Blocked(format!("{} cannot become {}, because that name is taken", shown(from), shown(&to))));
        }
        check_linkage(context, source)?;
        edits.extend(context.graph().to(source).iter().filter_map(|edge| follow(context, edge)));
        lists.rename(from, &to);
        edits.push(Edit { file: source, kind: EditKind::Rename { to } });
    }
    let fix = lists.finish(edits);
    Ok(match context.device_condition() == DEVICE_WORDS.guard {
        true => fix,
        false => fix.with_note("the project also builds with HIP; check that this build takes the renamed file".into()),
    })
}

/// The edit to an `#include` of the renamed file.
fn follow(context: &Context, edge: &Edge) -> Option<Edit> {
    let includer = context.file(edge.from);
    let header = includer.outline.directives[edge.directive].include(&includer.bytes)?.header;
    let suffix =
        Span::new(header.start + header.of(&includer.bytes).iter().rposition(|&byte| byte == b'.')? + 1, header.end);
    Some(Edit::replace(edge.from, suffix, CONVENTIONS.source_suffix.as_str()))
}

/// Two sources that include one kernel's definition compile, and then do not link.
fn check_definitions(context: &Context, header: FileId) -> Result<(), Blocked> {
    let includers = context.graph().includers([header], |_| true);
    let is_unit = |&id: &FileId| matches!(context.file(id).role, Role::Source(_)) && context.graph().to(id).is_empty();
    let units: Vec<String> = includers.iter().filter(is_unit).map(|id| context.file(id).name()).collect();
    let mut declared = context.source(header).code.decls.iter().map(|decl| context.entity(header, decl.index));
    match (&units[..], declared.find(|it| context.is_kernel(it) && context.is_defined_once(it))) {
        ([first, second, ..], Some(kernel)) => {
            Err(Blocked(format!("{} would be defined in both {first} and {second}", context.mention(kernel.loc()))))
        }
        _ => Ok(()),
    }
}

/// CUDA is C++, so a function that a C source shares with another needs `extern "C"`.
fn check_linkage(context: &Context, source: FileId) -> Result<(), Blocked> {
    let is_c = |id: FileId| context.file(id).role == Role::Source(Language::C);
    if !is_c(source) {
        return Ok(());
    }
    let others = context.project.files().map(|(id, _)| id).filter(|&id| is_c(id));
    for (file, decl) in others.flat_map(|id| context.source(id).code.decls.iter().map(move |decl| (id, decl))) {
        let function = context.entity(file, decl.index);
        if decl.kind != DeclKind::Function || !context.is_defined_once(&function) || function.name() == b"main" {
            continue;
        }
        let is_across = |id: FileId| is_c(id) && id != file && (id == source || file == source);
        if context.occurrences(function.name()).any(|loc| is_across(loc.source.file))
            && !context.has_c_linkage(&function)
        {
            let (name, place) = (text::lossy(function.name()), context.describe(function.loc().place()));
            return Err(Blocked(format!("`{name}` at {place} is shared with C; declare it `extern \"C\"` first")));
        }
    }
    Ok(())
}
