//! Turns a plan into edits: of the header, the source, the device header, their users and the build.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::frames::Enclosure;
use super::plan::{Move, Part, Plan};
use super::routes::Routes;
use super::{frames, members, pieces};
use crate::change::{Blocked, Condition, Edit, EditKind, Fix, Frame, Guard, Line};
use crate::parse::DeclKind;
use crate::project::{Edge, Entity, File, FileId, Language, Place, Role, Splice, relative, shown};
use crate::rule::{CONVENTIONS, SourceLists, after_includes, after_preamble};
use crate::sema::Space;
use crate::text::{self, Span};

/// The text that leaves the header, and what becomes of the header.
#[derive(Default)]
struct Parts {
    source: Vec<(Vec<Enclosure>, Vec<u8>)>,
    shared: Vec<(Vec<Enclosure>, Vec<u8>)>,
    removed: Vec<Span>,
    edits: Vec<Edit>,
}

pub fn write(mut plan: Plan) -> Result<Fix, Blocked> {
    let device = plan.device;
    let header = device.facts.file(plan.header);
    let existing = plan.sibling(|language| language == Language::Device);
    let mut routes = plan.routes(existing);
    if plan.moves.keys().any(|index| !routes.shared.contains(index)) {
        plan.move_unique_definitions(existing.is_none())?;
        routes = plan.routes(existing);
    }
    plan.check_variables(&routes)?;
    let Parts { source, shared, removed, mut edits } = plan.parts(&routes)?;
    edits.extend(frames::gaps(device, plan.header, removed).into_iter().map(|gap| Edit::replace(plan.header, gap, "")));

    let stem = header.path.file_stem().unwrap_or_default().to_string_lossy();
    let device_header =
        (!shared.is_empty()).then(|| header.path.with_file_name(format!("{stem}{}", CONVENTIONS.header_ending)));
    let mut lists = SourceLists::read(device.facts.project);
    let line_break = text::line_break_near(&header.bytes, 0);
    let code = frames::framed(&header.bytes, &source);
    let mut users = routes.users.clone();
    match existing {
        Some(id) => {
            let at = plan.after_includes(id)?;
            let bytes = &device.facts.file(id).bytes;
            let own_break = text::line_break_near(bytes, at);
            let is_next_blank = text::skip_blanks(bytes, at) == text::line_end(bytes, at);
            let mut inserted = if text::starts_line(bytes, at) { Vec::new() } else { own_break.to_vec() };
            let code = bstr::join(own_break, text::split_lines(&code));
            inserted.extend([own_break, &code, if is_next_blank { b"" } else { own_break }].concat());
            if !source.is_empty() {
                edits.push(Edit::insert(id, at, inserted));
            }
            let is_user = plan.moves.values().flat_map(|moved| &moved.uses).any(|loc| loc.source.file == id);
            if is_user || !source.is_empty() || routes.shares_includes {
                users.insert(id);
            }
        }
        None if source.is_empty() => {}
        None => {
            let twin = plan.sibling(|language| language != Language::Device);
            let path =
                twin.map_or(&header.path, |id| &device.facts.file(id).path).with_extension(&CONVENTIONS.source_suffix);
            let mut text = notice(header);
            for included in [Some(&header.path), device_header.as_ref()].into_iter().flatten() {
                text.extend([&b"#include "[..], &plan.operand(twin, &path, included), line_break].concat());
            }
            text.extend([line_break, &code].concat());
            let siblings: Vec<&Path> =
                twin.into_iter().chain([plan.header]).map(|id| &*device.facts.file(id).path).collect();
            lists.add_source(&path, &siblings, &plan.including_sources());
            edits.push(plan.create(path, text)?);
        }
    }
    let mut note = None;
    if let Some(path) = device_header {
        for user in users {
            edits.push(plan.include_in(user, &path));
        }
        lists.add_header(&path, &header.path);
        if device.facts.project.config.host_headers.matches(&path) {
            return Err(Blocked(format!("`host_headers` would also list the device header {}", shown(&path))));
        }
        note = Some(format!("device code outside this tree that uses {} must include {}", header.name(), shown(&path)));
        let text = plan.device_header(&path, &frames::framed(&header.bytes, &shared));
        edits.push(plan.create(path, text)?);
    }
    Ok(note.into_iter().fold(lists.finish(edits), Fix::with_note))
}

/// The copyright notice that opens a file, with a blank line.
fn notice(file: &File) -> Vec<u8> {
    file.legal_notice().map_or_else(Vec::new, |notice| [notice, text::line_break_near(&file.bytes, 0)].concat())
}

impl<'f> Plan<'_, 'f> {
    /// The source that has the header's stem and includes it.
    fn sibling(&self, wanted: impl Fn(Language) -> bool) -> Option<FileId> {
        let (device, header) = (self.device, self.device.facts.file(self.header));
        let includers = device.facts.graph().includers([self.header], |_| true);
        let siblings = includers.iter().filter(|&id| {
            let file = device.facts.file(id);
            matches!(file.role, Role::Source(language) if wanted(language))
                && file.path.file_stem() == header.path.file_stem()
                && device.facts.graph().to(id).is_empty()
                && !file.path.components().any(|part| part.as_os_str().to_string_lossy().starts_with("test"))
                    | (file.path.parent() == header.path.parent())
        });
        let folder = header.path.parent().unwrap_or(Path::new(""));
        siblings.min_by_key(|&id| relative(folder, &device.facts.file(id).path).components().count())
    }

    /// The sources that include the header, at any remove.
    fn including_sources(&self) -> Vec<&'f Path> {
        let facts = self.device.facts;
        let includers = facts.graph().includers([self.header], |_| true);
        let files = includers.iter().map(|id| facts.file(id));
        files.filter(|file| matches!(file.role, Role::Source(_))).map(|file| &*file.path).collect()
    }

    /// The source includes the header too, so what only one source may define has to move into it.
    fn move_unique_definitions(&mut self, is_source_new: bool) -> Result<(), Blocked> {
        let device = self.device;
        for entity in self.declarations() {
            if self.holding(entity.loc().at).is_some() || !device.sema.is_defined_once(&entity) {
                continue;
            }
            if self.can_part(&entity) && device.sema.space_of(&entity) == Space::Host {
                self.add(&entity)?;
            } else if is_source_new
                && self.is_read_by_host(entity.loc().place())
                && device.sema.space_of(&entity) != Space::Device
            {
                let name = device.facts.mention(entity.loc());
                return Err(Blocked(format!("a new source would define {name} a second time; make it `inline` first")));
            }
        }
        Ok(())
    }

    fn parts(&self, routes: &Routes) -> Result<Parts, Blocked> {
        let (device, file) = (self.device, self.device.facts.file(self.header));
        let mut parts = Parts::default();
        for line in self.includes.iter().map(|&index| file.outline.directives[index].span) {
            let pieces = if routes.shares_includes { &mut parts.shared } else { &mut parts.source };
            pieces.push((frames::around(device, self.header, line.start), line.of(&file.bytes).to_vec()));
            parts.removed.push(line);
        }
        for (index, moved) in self.moves.iter().filter(|(_, moved)| !self.is_later_declarator(moved)) {
            let (entity, is_shared) = (&moved.entity, routes.shared.contains(index));
            let span = pieces::span_to_move(device, entity)?;
            let around = frames::around(device, self.header, span.start);
            for checked in around.iter().flat_map(|frame| &frame.opening).chain([&span]) {
                self.check_macros(*checked, !is_shared)?;
            }
            let (mut splices, mut taken) =
                (Vec::new(), file.with_trailing_comment(Span::new(file.comments_above(span.start), span.end)));
            let margin = text::indentation(&file.bytes, span.start);
            if moved.part == Part::Body {
                splices = self.part_from_declaration(moved, span, &mut taken, &mut parts);
            } else {
                parts.removed.push(taken);
                if routes.announced.contains(index) {
                    let head = Span::new(taken.start, span.end);
                    let prototype = pieces::rewritten(entity, head, vec![pieces::without_body(entity, span)]);
                    parts.shared.push((around.clone(), [margin, &prototype].concat()));
                    (splices, taken) = (pieces::without_defaults(entity), Span::new(span.start, taken.end));
                } else if is_shared && entity.kind() == DeclKind::Function && device.sema.is_defined_once(entity) {
                    splices.extend(pieces::made_inline(device, entity));
                }
            }
            let outermost = std::iter::successors(Some(*entity), Entity::outer_class).last().unwrap_or(*entity);
            let new_margin = text::indentation(&file.bytes, outermost.code().span(outermost.decl.first).start);
            let new_margin = if outermost == *entity { margin } else { new_margin };
            let piece = pieces::shifted(&pieces::rewritten(entity, taken, splices), margin, new_margin);
            if is_shared { &mut parts.shared } else { &mut parts.source }.push((around, piece));
        }
        Ok(parts)
    }

    /// Leaves a declaration in the header, and gives what makes the rest a definition that agrees with it.
    fn part_from_declaration(&self, moved: &Move<'f>, span: Span, taken: &mut Span, parts: &mut Parts) -> Vec<Splice> {
        let (device, entity) = (self.device, &moved.entity);
        let is_inline = device.sema.space_of(entity) == Space::Device && !device.sema.is_kernel(entity);
        let external = |function| if is_inline { Vec::new() } else { pieces::made_external(device, function) };
        let mut others = device.sema.declarations_of(entity);
        others.retain(|other| other.source.file == self.header && !other.decl.has_body());
        others.retain(|other| device.sema.class_of(other) == device.sema.class_of(entity));
        for splice in others.iter().flat_map(external) {
            let edit = Edit::replace(self.header, splice.span, splice.text);
            if !parts.edits.contains(&edit) {
                parts.edits.push(edit);
            }
        }
        let mut splices = external(entity);
        let defaults = pieces::without_defaults(entity);
        let is_declared = others.iter().any(|other| other.outer_class().is_none()) && defaults.is_empty();
        if entity.decl.is_qualified(entity.code()) || is_declared {
            parts.removed.push(*taken);
            return splices;
        }
        let mut kept = splices.clone();
        kept.push(pieces::without_body(entity, span));
        parts.edits.push(Edit::replace(self.header, span, pieces::rewritten(entity, span, kept)));
        *taken = span;
        splices.extend(defaults);
        splices.extend(entity.outer_class().into_iter().flat_map(|_| members::out_of_class(device, entity, span)));
        splices
    }

    fn create(&self, path: PathBuf, text: Vec<u8>) -> Result<Edit, Blocked> {
        if self.device.facts.project.has_path(&path) {
            let header = self.device.facts.file(self.header).name();
            return Err(Blocked(format!(
                "the device code of {header} would go to {}, but that name is taken",
                shown(&path)
            )));
        }
        Ok(Edit { file: self.header, kind: EditKind::Create { path, text } })
    }

    /// The include by which a file first gets the header.
    fn way_in(&self, id: FileId) -> Option<&'f Edge> {
        let device = self.device;
        let ways =
            || device.facts.graph().from(id).iter().filter(|edge| device.facts.included(edge.to).contains(self.header));
        let is_early = |edge: &&Edge| {
            let line = &device.facts.file(id).outline.directives[edge.directive];
            line.span.end <= device.facts.source(id).code.span(1).start
        };
        ways().filter(is_early).find(|edge| edge.to == self.header).or_else(|| ways().next())
    }

    /// The line after the includes among which a source gets the header.
    fn after_includes(&self, id: FileId) -> Result<usize, Blocked> {
        let (file, first) = (self.device.facts.file(id), self.way_in(id).map_or(0, |edge| edge.directive));
        match file
            .outline
            .directives
            .get(first)
            .filter(|own| !self.device.facts.source(id).code.is_at_file_scope(own.span.end))
        {
            Some(own) => {
                Err(Blocked(format!("the header is included inside braces at {}", file.place(own.span.start))))
            }
            None => Ok(after_includes(self.device.sema, id, first)),
        }
    }

    /// Names a file from the header's folder in the way that `model` includes the header, else by a relative path.
    fn operand(&self, model: Option<FileId>, from: &Path, path: &Path) -> Vec<u8> {
        let device = self.device;
        let copied = model.and_then(|id| self.way_in(id)).filter(|edge| edge.to == self.header).and_then(|edge| {
            let file = device.facts.file(edge.from);
            let header = file.outline.directives[edge.directive].include(&file.bytes)?.header;
            let folder = file
                .spelling(header)
                .strip_suffix(device.facts.file(self.header).path.file_name()?.as_encoded_bytes())?;
            let (opener, closer) = (file.bytes[header.start - 1], file.bytes[header.end]);
            Some([&[opener], folder, path.file_name()?.as_encoded_bytes(), &[closer]].concat())
        });
        copied.unwrap_or_else(|| format!("\"{}\"", shown(&relative(from.parent().unwrap_or(from), path))).into())
    }

    fn include_in(&self, user: FileId, device_header: &Path) -> Edit {
        let (device, file) = (self.device, self.device.facts.file(user));
        let at = match self.way_in(user) {
            Some(edge) => text::next_line(&file.bytes, file.outline.directives[edge.directive].span.end),
            None => after_preamble(device.sema, Place { file: user, offset: file.bytes.len() }, |branch| {
                file.outline.is_unconditional(branch)
            }),
        };
        let condition = match self.is_read_by_host(Place { file: user, offset: at.saturating_sub(1) }) {
            true => {
                Condition::New(Guard { condition: device.device_condition().to_owned(), labelled: false }, Vec::new())
            }
            false => Condition::Same,
        };
        let include = Line::Include(self.operand(Some(user), &file.path, device_header));
        Edit::lines(user, at, Frame::under(condition), vec![include])
    }

    /// The whole device header, protected against a second inclusion as the header is.
    fn device_header(&self, path: &Path, code: &[u8]) -> Vec<u8> {
        let file = self.device.facts.file(self.header);
        let (bytes, outline) = (&file.bytes[..], &file.outline);
        let header = text::lossy(&self.operand(None, path, &file.path));
        let guard = outline.branches.iter().find(|branch| branch.include_guard).and_then(|branch| {
            let old = text::lossy(file.subject(outline.directives.get(branch.opener + 1)?));
            let suffix = format!("_{}", file.path.extension()?.to_string_lossy().to_ascii_uppercase());
            let (stem, rest) = old
                .rsplit_once(&suffix)
                .filter(|(_, rest)| !rest.starts_with(char::is_alphabetic))
                .unwrap_or((&old, ""));
            let new = format!("{stem}{}{rest}", CONVENTIONS.header_ending.to_ascii_uppercase().replace('.', "_"));
            let closing = text::lossy(outline.directives[branch.closer?].span.of(bytes));
            let closing = if closing.contains(&old) { closing.replace(&old, &new) } else { "#endif".to_owned() };
            let is_free = self.device.facts.definitions(new.as_bytes()).is_empty();
            is_free.then(|| (format!("#ifndef {new}\n#define {new}"), format!("\n{closing}\n")))
        });
        let (opening, closing) = guard.unwrap_or(("#pragma once".to_owned(), String::new()));
        let in_style = |text: &str| text.as_bytes().replace("\n", text::line_break_near(bytes, 0));
        [&notice(file), &in_style(&format!("{opening}\n\n#include {header}\n\n")), code, &in_style(&closing)].concat()
    }
}
