//! What was not read, and so is unknown and not empty: macros and namespaces from outside, and absent headers.

use std::rc::Rc;
use std::sync::OnceLock;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::Sema;
use crate::libraries::{OUTSIDE, cuda, standard};
use crate::parse::{DeclKind, Directive, DirectiveKind, Kind, is_macro_case, is_name_byte, name_hash};
use crate::project::{Answer, Definition, Edge, Entity, File, FileId, FileSet, Loc, Place, Role, is_fragment};

/// The headers that every build of a place includes, and whose declarations are not known.
#[derive(Default)]
pub(super) struct Headers {
    /// One is missing, generated or skipped, and may declare anything.
    has_absent: bool,
    /// For each that belongs to a library whose names are not known: its first folder or its stem, in lower case.
    libraries: Vec<Vec<u8>>,
    /// The templates of generated headers, and lists of macro calls. They may declare any word that they have.
    word_lists: Vec<FileId>,
}

impl<'f> Sema<'f> {
    /// Whether a token is compiled as it is written. A macro from outside may quote it, paste it or declare it.
    pub fn is_compiled_as_written(&self, loc: Loc<'f>) -> Answer {
        if self.outside_macros_around(loc).next().is_some() { Answer::Unknown } else { Answer::Yes }
    }

    /// The macros from outside that have a token among their arguments.
    pub fn outside_macros_around(&self, loc: Loc<'f>) -> impl Iterator<Item = Loc<'f>> {
        let callees = self.outward(loc).flat_map(|loc| {
            loc.groups_around()
                .filter(move |&open| loc.code().kind(open) == Kind::LParen)
                .map(move |open| loc.to(open - 1))
        });
        callees.filter(|&callee| self.is_outside_macro(callee))
    }

    /// A name that is written like a macro and that nothing in the project declares or defines.
    pub fn is_outside_macro(&self, name: Loc<'f>) -> bool {
        let text = name.text();
        name.kind() == Kind::Ident
            && is_named_like_macro(text) && !name.is_macro()
            && name.selector().is_none()
            && !OUTSIDE.plain_macros.matches(text)
            && !self.facts.is_macro_parameter(name)
            && self.facts.member_kinds(text).is_empty()
            && self.lookup(name).is_empty()
            // `TEST(suite, name) { }` is read as a function, and is still a macro.
            && (!self.is_declaration_of(name) || name.named_declaration().is_some_and(|it| it.decl.type_name().is_empty()))
    }

    /// Whether a name that lookup does not find may have been declared where it could not look.
    pub fn may_be_declared_unseen(&self, name: Loc<'f>) -> bool {
        let headers = self.unread_headers(name.place());
        headers.has_absent
            || headers.word_lists.iter().any(|&list| spells(self.facts.file(list), name.text()))
            || headers.libraries.iter().any(|library| self.is_in_namespace_of(name, library))
            || self.made_globals(name.text(), name.source.file).is_open
            || self.may_be_brought_from_outside(name)
            || self.classes_around(name).iter().any(|class| self.may_have_unseen_member(class, name.text()))
            || self.outward(name).any(|here| self.may_be_unseen_local(here, name.text()))
    }

    /// Whether a name stands in a namespace that is called like a library from outside, and so reopens that library's.
    fn is_in_namespace_of(&self, name: Loc<'f>, library: &[u8]) -> bool {
        self.scopes(name).namespace.split_str("::").next().is_some_and(|top| top.eq_ignore_ascii_case(library))
    }

    /// Whether a using-directive for a namespace from outside may bring a name in.
    pub fn may_be_brought_from_outside(&self, name: Loc<'f>) -> bool {
        self.directives_at(name).iter().any(|directive| self.may_bring_unseen(directive, name.text()))
    }

    /// Whether a place has the headers of a library from outside, whose global names may be any.
    pub fn includes_unknown_library(&self, place: Place) -> bool {
        !self.unread_headers(place).libraries.is_empty()
    }

    fn may_bring_unseen(&self, directive: &Entity<'f>, name: &[u8]) -> bool {
        match directive.name() {
            b"std" => standard::is_in_std(name),
            last if OUTSIDE.harmless_namespaces.matches(last) => false,
            _ => self.guessing().name(directive.loc()).binding.namespace.is_none(),
        }
    }

    pub fn may_have_unseen_member(&self, class: &Entity<'f>, name: &[u8]) -> bool {
        self.unread_calls_in(class).into_iter().any(|call| self.may_declare_unseen(call, name))
    }

    /// Whether a macro that cannot be read stands earlier in a block around a token, or heads a statement around it.
    fn may_be_unseen_local(&self, here: Loc<'f>, name: &[u8]) -> bool {
        let body = self.body_at(here);
        let earlier = body.unnamed(here.at).filter(|call| call.kind == DeclKind::MacroCall).map(|call| call.name);
        let heads = body.around(here.at).map(|(_, statement)| here.to(statement.tokens.start)).filter(|head| {
            let is_loop = head.after() == Kind::LParen && here.code().kind(head.macro_call().end) == Kind::LBrace;
            // Only a macro such as Qt's `foreach (...)` is followed by a statement.
            let next = here.code().kind(head.macro_call().end);
            let is_followed =
                (next.is_name() || next.is_keyword()) && (is_macro_case(head.text()) || head.after() == Kind::LParen);
            head.kind().is_name() && head.macro_call().end <= here.at && (is_loop || is_followed)
        });
        self.follows_include_in_body(here)
            || earlier.map(|at| here.to(at)).chain(heads).any(|call| match self.facts.expansion(call) {
                Some(made) => {
                    let body = self.body(made, None);
                    let inner = body.unnamed(made.code.all().end - 1).filter(|inner| inner.kind == DeclKind::MacroCall);
                    inner.map(|inner| made.at(inner.name)).any(|inner| self.may_declare_unseen(inner, name))
                }
                None => self.may_declare_unseen(call, name),
            })
    }

    /// Whether a function includes a file before a token. Its statements may declare anything.
    fn follows_include_in_body(&self, here: Loc<'f>) -> bool {
        let Some(function) = here.declaration().filter(|_| here.source.is_file() && self.is_in_body(here)) else {
            return false;
        };
        let outline = &self.facts.file(here.source.file).outline;
        let [from, to] = [function.decl.body, here.at].map(|at| outline.count_until(here.code().span(at).start));
        outline.directives[from..to].iter().any(|line| line.kind == DirectiveKind::Include)
    }

    /// For a macro without an expansion. One of the project's was too large, but its words are known.
    fn may_declare_unseen(&self, call: Loc<'f>, name: &[u8]) -> bool {
        if call.is_macro() { self.facts.may_declare(call, name) } else { !OUTSIDE.plain_macros.matches(call.text()) }
    }

    fn unread_headers(&self, place: Place) -> Rc<Headers> {
        let branch = self.facts.file(place.file).outline.branch_at(place.offset);
        self.caches.unread_headers.get((place.file, branch), || {
            let mut starts = vec![(place.file, branch)];
            // A piece of a file leans on what that file includes.
            if self.facts.file(place.file).role == Role::Header && is_fragment(self.facts.file(place.file)) {
                let arm = |from: FileId, directive: usize| self.facts.file(from).outline.directives[directive].branch;
                starts.extend(
                    self.facts.graph().to(place.file).iter().map(|edge| (edge.from, arm(edge.from, edge.directive))),
                );
            }
            let mut headers = self.gather_unread(starts);
            let includers = self.facts.graph().to(place.file);
            headers.has_absent |=
                !includers.is_empty() && includers.iter().all(|edge| self.follows_absent_header(edge));
            Rc::new(headers)
        })
    }

    /// Whether an include comes after one of a quoted header that is not found.
    fn follows_absent_header(&self, edge: &Edge) -> bool {
        let file = self.facts.file(edge.from);
        let branch = file.outline.directives[edge.directive].branch;
        file.outline.live().take_while(|(index, _)| *index < edge.directive).any(|(index, line)| {
            line.include(&file.bytes).is_some_and(|it| it.quoted && !self.is_known_header(file.spelling(it.header)))
                && self.facts.graph().targets(edge.from, index).next().is_none()
                && !is_optional(file, line, branch)
        })
    }

    /// Follows the includes of files, each read in some branch. What only one option includes cannot serve all builds.
    fn gather_unread(&self, mut pending: Vec<(FileId, Option<usize>)>) -> Headers {
        let mut headers = Headers::default();
        let mut seen: FileSet = pending.iter().map(|(file, _)| *file).collect();
        while let Some((id, branch)) = pending.pop() {
            let file = self.facts.file(id);
            headers.has_absent |= file.refusal().is_some();
            if file.role == Role::HeaderTemplate || is_macro_list(file) {
                headers.word_lists.push(id);
            }
            let includes = file.outline.live().filter(|(_, line)| line.kind == DirectiveKind::Include);
            for (index, line) in includes.filter(|(_, line)| !is_optional(file, line, branch)) {
                let mut targets = self.facts.graph().targets(id, index).peekable();
                match line.include(&file.bytes) {
                    _ if targets.peek().is_some() => {}
                    Some(include) if self.is_known_header(file.spelling(include.header)) => {}
                    Some(include) if !include.quoted && !self.may_be_own(file.spelling(include.header)) => {
                        let stem = file.spelling(include.header).split(|byte| b"/.".contains(byte)).next();
                        headers.libraries.extend(stem.map(<[u8]>::to_ascii_lowercase));
                    }
                    None if self.computes_angle_include(id, line) => {}
                    _ => headers.has_absent = true,
                }
                pending.extend(targets.filter(|&target| seen.insert(target)).map(|target| (target, None)));
            }
        }
        headers
    }
}

/// The first folders of the includes that lead to the project's own headers, as hashes.
#[derive(Default)]
struct OwnFolders(OnceLock<FxHashSet<u64>>);

impl Sema<'_> {
    /// A header from outside whose names are known, or are kept apart from a program's by a prefix or a namespace.
    pub fn is_known_header(&self, header: &[u8]) -> bool {
        standard::is_standard_header(header)
            || cuda::is_known_header(header)
            || self.facts.project.config.features.iter().any(|feature| feature.headers.matches(header))
    }

    /// Whether `#include MACRO(name)` gives a header between angle brackets, whichever definition the macro has.
    fn computes_angle_include(&self, id: FileId, line: &Directive) -> bool {
        let definitions = self.facts.definitions(self.facts.file(id).subject(line));
        let has_angles = |&found: &Definition| {
            let body = self.facts.define(found).map(|define| define.body.of(&self.facts.file(found.file).bytes));
            body.is_some_and(|body| body.trim_ascii_start().starts_with(b"<"))
        };
        !definitions.is_empty() && definitions.iter().all(has_angles)
    }

    /// Whether a header that is not found may declare names in the project's own namespaces: it may be a submodule's,
    /// or lies in a folder that the project has too, as the parts of one framework do.
    fn may_be_own(&self, header: &[u8]) -> bool {
        let folders = self.facts.tables::<OwnFolders>().0.get_or_init(|| {
            let edges = self.facts.project.files().flat_map(|(id, _)| self.facts.graph().from(id));
            let spelled = edges.filter(|edge| !self.facts.file(edge.to).foreign).filter_map(|edge| {
                let file = self.facts.file(edge.from);
                let include = file.outline.directives[edge.directive].include(&file.bytes)?;
                Some(name_hash(file.spelling(include.header).split_once_str("/")?.0))
            });
            spelled.collect()
        });
        self.facts.project.lacks_submodule
            || header.split_once_str("/").is_some_and(|(top, _)| folders.contains(&name_hash(top)))
    }

    /// Why a fix that must see every use of what some files declare cannot.
    pub fn why_uses_are_unknown(&self, files: impl IntoIterator<Item = FileId>) -> Option<String> {
        let unread = self.unread_user_of(files)?;
        Some(format!("{} may use it too, and was not read: {}", unread.name(), unread.refusal()?))
    }

    /// A source or a header that could not be read, and that may include one of these files.
    fn unread_user_of(&self, files: impl IntoIterator<Item = FileId>) -> Option<&File> {
        let is_unread = |file: &&File| {
            file.role.is_code() && file.refusal().is_some() && !self.facts.project.config.exclude.matches(&file.path)
        };
        let mut unread = self.facts.project.files().map(|(_, file)| file).filter(is_unread).peekable();
        unread.peek()?;
        let is_includable =
            |&id: &FileId| self.facts.file(id).role == Role::Header || !self.facts.graph().to(id).is_empty();
        let leading = self.facts.graph().includers(files.into_iter().filter(is_includable), |_| true);
        let may_include = |unread: &File| {
            // Without its NUL bytes, UTF-16 shows its includes.
            let text = unread.bytes.replace(b"\0", b"");
            let mut names = leading.iter().filter_map(|id| self.facts.file(id).path.file_name());
            names.any(|name| text.is_empty() || text.contains_str(name.as_encoded_bytes()))
        };
        unread.find(|file| may_include(file))
    }
}

/// Whether a build that reads the branch `from` may pass over a directive, and get nothing in its place.
fn is_optional(file: &File, line: &Directive, from: Option<usize>) -> bool {
    let outline = &file.outline;
    let has_else = |arm: usize| {
        let last = outline.group(arm).pop().unwrap_or(arm);
        outline.directives[outline.branches[last].opener].kind == DirectiveKind::Else
    };
    let has_include = |arm: usize| {
        let inside = outline.branches[arm].opener..outline.branches[arm].closer.unwrap_or(0);
        inside.into_iter().any(|index| outline.directives[index].kind == DirectiveKind::Include)
    };
    let mut apart = outline.enclosing(line.branch).take_while(|&arm| outline.enclosing(from).all(|own| own != arm));
    // Autoconf defines it for every build.
    let is_for_autoconf = |arm: usize| {
        outline.directives[outline.branches[arm].opener].span.of(&file.bytes).contains_str("HAVE_CONFIG_H")
    };
    apart.any(|arm| {
        let is_in_every_arm = has_else(arm) && outline.group(arm).into_iter().all(has_include);
        !(outline.branches[arm].include_guard || is_for_autoconf(arm) || is_in_every_arm)
    })
}

fn spells(file: &File, name: &[u8]) -> bool {
    file.bytes.split(|&byte| !is_name_byte(byte)).any(|word| word == name)
}

/// `STRINGIFY`, or `Py_STRINGIFY`.
fn is_named_like_macro(name: &[u8]) -> bool {
    is_macro_case(name)
        || name.split_once_str("_").is_some_and(|(_, rest)| is_macro_case(rest) && rest[0].is_ascii_uppercase())
}

/// A file such as `fields.def`, whose macros each includer defines in a way of its own.
pub fn is_macro_list(file: &File) -> bool {
    file.role == Role::Header && file.path.extension().is_some() && Role::of(&file.path).is_none()
}
