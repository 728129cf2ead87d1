//! `compile-as-cuda`: gives the host sources that read the capture the suffix of the device compiler.

use crate::change::{Blocked, Edit, EditKind, Fix};
use crate::families::device::Device;
use crate::families::device::spread::Unit;
use crate::libraries::DEVICE_WORDS;
use crate::parse::DeclKind;
use crate::project::{Answer, Edge, FileId, Language, Role, Site, shown};
use crate::rule::{CONVENTIONS, SourceLists};
use crate::text::{self, Span};

pub fn compile_as_cuda<'f>(device: &Device<'_, 'f>, site: &Site<'f>) -> Result<Fix, Blocked> {
    device.shared_fix("compile-as-cuda", site.file(), || rename_readers(device, site.file()))
}

fn is_host_source(device: &Device, file: FileId) -> bool {
    matches!(device.facts.file(file).role, Role::Source(Language::C | Language::Cxx))
}

fn rename_readers(device: &Device, file: FileId) -> Result<Fix, Blocked> {
    let is_read = |edge: &Edge| device.is_host_reached(device.facts.include_place(edge)) != Answer::No;
    let readers = device.facts.graph().includers([file], is_read);
    let own = device.facts.file(file).name();
    if let Some(listed) =
        readers.iter().find(|&id| device.facts.project.config.host_headers.matches(&device.facts.file(id).path))
    {
        return Err(Blocked(format!("host code outside this tree includes {}", device.facts.file(listed).name())));
    }
    let sources: Vec<FileId> = readers.iter().filter(|&id| is_host_source(device, id)).collect();
    if sources.is_empty() {
        return Err(Blocked(format!("no host source reads {own}")));
    }
    if device.facts.file(file).role == Role::Header {
        let rejections = device.rejections(file);
        let certain = rejections.iter().filter(|it| it.is_certain && device.unit_of(file, it.what).is_some());
        let seeds: Vec<Unit> = certain.filter_map(|it| device.seed_of(file, it)).collect();
        let keeps_function = |(unit, step): &(Unit, &Fix)| matches!(unit, Unit::Inside(..)) && !step.edits.is_empty();
        let is_blocked = seeds.iter().any(|&seed| device.spread().obstacle(seed).is_some());
        if !is_blocked && !device.spread().steps(seeds).iter().any(keeps_function) {
            return Err(Blocked(format!("no host source launches a kernel of {own} or uses its device code")));
        }
        check_definitions(device, file)?;
    }
    let (mut edits, mut lists) = (Vec::new(), SourceLists::read(device.facts.project));
    for &source in &sources {
        let from = &device.facts.file(source).path;
        let to = from.with_extension(&CONVENTIONS.source_suffix);
        let is_twin = |other: &FileId| {
            *other != source && device.facts.file(*other).path.with_extension("") == to.with_extension("")
        };
        if device.facts.project.has_path(&to) || sources.iter().any(is_twin) {
            return Err(Blocked(format!("{} cannot become {}, because that name is taken", shown(from), shown(&to))));
        }
        check_linkage(device, source)?;
        edits.extend(device.facts.graph().to(source).iter().filter_map(|edge| follow(device, edge)));
        lists.rename(from, &to);
        edits.push(Edit { file: source, kind: EditKind::Rename { to } });
    }
    let fix = lists.finish(edits);
    Ok(match device.device_condition() == DEVICE_WORDS.guard {
        true => fix,
        false => fix.with_note("the project also builds with HIP; check that this build takes the renamed file".into()),
    })
}

/// The edit to an `#include` of the renamed file.
fn follow(device: &Device, edge: &Edge) -> Option<Edit> {
    let includer = device.facts.file(edge.from);
    let header = includer.outline.directives[edge.directive].include(&includer.bytes)?.header;
    let suffix =
        Span::new(header.start + header.of(&includer.bytes).iter().rposition(|&byte| byte == b'.')? + 1, header.end);
    Some(Edit::replace(edge.from, suffix, CONVENTIONS.source_suffix.as_str()))
}

/// Two sources that include one kernel's definition compile, and then do not link.
fn check_definitions(device: &Device, header: FileId) -> Result<(), Blocked> {
    let includers = device.facts.graph().includers([header], |_| true);
    let is_unit =
        |&id: &FileId| matches!(device.facts.file(id).role, Role::Source(_)) && device.facts.graph().to(id).is_empty();
    let units: Vec<String> = includers.iter().filter(is_unit).map(|id| device.facts.file(id).name()).collect();
    let mut declared =
        device.facts.source(header).code.decls.iter().map(|decl| device.facts.entity(header, decl.index));
    match (&units[..], declared.find(|it| device.sema.is_kernel(it) && device.sema.is_defined_once(it))) {
        ([first, second, ..], Some(kernel)) => Err(Blocked(format!(
            "{} would be defined in both {first} and {second}",
            device.facts.mention(kernel.loc())
        ))),
        _ => Ok(()),
    }
}

/// CUDA is C++, so a function that a C source shares with another needs `extern "C"`.
fn check_linkage(device: &Device, source: FileId) -> Result<(), Blocked> {
    let is_c = |id: FileId| device.facts.file(id).role == Role::Source(Language::C);
    if !is_c(source) {
        return Ok(());
    }
    let others = device.facts.project.files().map(|(id, _)| id).filter(|&id| is_c(id));
    for (file, decl) in others.flat_map(|id| device.facts.source(id).code.decls.iter().map(move |decl| (id, decl))) {
        let function = device.facts.entity(file, decl.index);
        if decl.kind != DeclKind::Function || !device.sema.is_defined_once(&function) || function.name() == b"main" {
            continue;
        }
        let is_across = |id: FileId| is_c(id) && id != file && (id == source || file == source);
        if device.facts.occurrences(function.name()).any(|loc| is_across(loc.source.file))
            && !device.sema.has_c_linkage(&function)
        {
            let (name, place) = (text::lossy(function.name()), device.facts.describe(function.loc().place()));
            return Err(Blocked(format!("`{name}` at {place} is shared with C; declare it `extern \"C\"` first")));
        }
    }
    Ok(())
}
