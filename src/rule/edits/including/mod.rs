//! Adds an `#include` where one is needed, spelled and placed as the project would.

mod placement;

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
pub use placement::{after_includes, after_preamble};

use crate::change::{Blocked, Edit, Fix};
use crate::libraries::{header_year, is_standard_header};
use crate::project::{FileId, Place, generated_as, included_as, is_fragment, normalized, relative, shown};
use crate::sema::{Sema, condition};
use crate::text;

/// Pieces of a file may include each other in a circle.
const MAX_FRAGMENTS: usize = 4;

#[derive(Clone, Copy)]
pub enum Header<'a> {
    /// `<name>` or `"name"`.
    Spelled(&'a [u8]),
    /// A header of the project, which is spelled as its other includers do.
    File(FileId),
}

/// The fix that includes `<name>` or `"name"` before a place.
pub fn include(sema: &Sema, place: Place, operand: &[u8]) -> Result<Fix, Blocked> {
    let Some(edit) = require_include(sema, place, Header::Spelled(operand))? else { return Ok(Fix::default()) };
    Ok(Fix { doubt: needs_newer_standard(sema, place, operand), ..Fix::new(vec![edit]) })
}

/// The edit after which the header is included wherever `place` is compiled; `None` if it already is.
pub fn require_include(sema: &Sema, place: Place, header: Header) -> Result<Option<Edit>, Blocked> {
    let included = sema.included_at(place);
    let operand = match header {
        Header::File(target) if included.has_file(target).is_yes() => return Ok(None),
        Header::File(target) => spelling(sema, place.file, target),
        Header::Spelled(operand) => text::lossy(operand),
    };
    let name = match operand.as_bytes() {
        [b'<', name @ .., b'>'] | [b'"', name @ .., b'"']
            if !name.is_empty() && name.find_byteset("<>\"\r\n").is_none() =>
        {
            name
        }
        _ => return Err(Blocked(format!("`{}` is no header in quotes or angle brackets", operand.escape_debug()))),
    };
    let file = sema.facts.file(place.file);
    let is_itself = file.path.ends_with(&*name.to_str_lossy()) && !is_standard_header(name);
    if matches!(header, Header::Spelled(_)) && (is_itself || included.has_header(name).is_yes()) {
        return Ok(None);
    }
    let is_portable = matches!(header, Header::File(_)) || is_portable(sema, place, name);
    if let Some(nested) = included_inside_braces(sema, place.file, 0) {
        let (own, nested) = (file.name(), sema.facts.describe(nested));
        return Err(Blocked(format!("{own} is included inside braces at {nested}, where {operand} cannot be")));
    }
    placement::edit(sema, place, &operand, is_portable).map(Some)
}

/// Whether every configuration has the header, so that it need not share the conditions around the place.
fn is_portable(sema: &Sema, place: Place, name: &[u8]) -> bool {
    let file = sema.facts.file(place.file);
    let mut around = file.outline.enclosing(file.outline.branch_at(place.offset));
    let tests_toolchain = around.any(|branch| {
        let tested = file.outline.group(branch).into_iter().flat_map(|arm| condition(file, arm));
        !file.outline.branches[branch].include_guard && tested.into_iter().any(|word| word.starts_with(b"_"))
    });
    // Those of POSIX have no twin in C++.
    let in_cxx = name.strip_suffix(b".h").map_or_else(|| name.to_vec(), |stem| [b"c", stem].concat());
    // Any arm may be the one for a newer standard, by a macro that is derived elsewhere or given by the build.
    let is_too_new = header_year(name).is_some_and(|year| sema.facts.standard().is_none_or(|own| own < year));
    !tests_toolchain && !is_too_new && is_standard_header(&in_cxx)
}

/// Says so if the project's oldest standard lacks a header, and no `#if` keeps the place from that standard.
fn needs_newer_standard(sema: &Sema, place: Place, operand: &[u8]) -> Option<String> {
    let (year, own) = (header_year(operand.trim_with(|c| c == '<' || c == '>'))?, sema.facts.standard()?);
    let outline = &sema.facts.file(place.file).outline;
    (own < year && outline.is_unconditional(outline.branch_at(place.offset))).then(|| {
        format!("{} needs C++{:02}, and the project names C++{:02}", text::lossy(operand), year % 100, own % 100)
    })
}

/// An include of the file from within a namespace, a class, a function or an initialiser.
fn included_inside_braces(sema: &Sema, file: FileId, depth: usize) -> Option<Place> {
    if depth > MAX_FRAGMENTS || !is_fragment(sema.facts.file(file)) {
        return None;
    }
    sema.facts.graph().to(file).iter().find_map(|edge| {
        let place = sema.facts.include_place(edge);
        let is_nested = !sema.facts.source(edge.from).code.is_at_file_scope(place.offset);
        is_nested.then_some(place).or_else(|| included_inside_braces(sema, edge.from, depth + 1))
    })
}

/// Where the includes go that a place needs: there, or in its includers if they have it inside braces.
pub fn outside_braces(sema: &Sema, place: Place, depth: usize) -> Vec<Place> {
    if included_inside_braces(sema, place.file, depth).is_none() {
        return vec![place];
    }
    let includes = sema.facts.graph().to(place.file).iter().map(|edge| sema.facts.include_place(edge));
    includes.flat_map(|outer| outside_braces(sema, outer, depth + 1)).collect()
}

/// The commonest spelling that does not depend on the includer's folder, else the relative path.
fn spelling(sema: &Sema, from: FileId, target: FileId) -> String {
    let header = sema.facts.file(target);
    let path = included_as(sema.facts.project, header);
    let folder_of = |file: FileId| sema.facts.file(file).path.parent().unwrap_or(Path::new(""));
    let mut uses: BTreeMap<String, (bool, usize)> = BTreeMap::new();
    for edge in sema.facts.graph().to(target) {
        let includer = sema.facts.file(edge.from);
        let Some(include) = includer.outline.directives[edge.directive].include(&includer.bytes) else { continue };
        let name = text::lossy(includer.spelling(include.header));
        let is_beside = include.quoted && normalized(&folder_of(edge.from).join(&name)).as_ref() == Some(&path);
        let is_neighbour = folder_of(edge.from) == folder_of(from);
        // A generated header is found on the include path, wherever its template lies.
        if is_neighbour || !is_beside || header.is_template() {
            let seen =
                uses.entry(if include.quoted { format!("\"{name}\"") } else { format!("<{name}>") }).or_default();
            *seen = (seen.0 || is_neighbour, seen.1 + 1);
        }
    }
    uses.into_iter().max_by_key(|(_, seen)| *seen).map(|(operand, _)| operand).unwrap_or_else(|| {
        format!(
            "\"{}\"",
            shown(&generated_as(sema.facts.project, header).unwrap_or_else(|| relative(folder_of(from), &path)))
        )
    })
}
