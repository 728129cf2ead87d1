//! What the index of names needs of one file. It names no token, so a skim of the file is enough.
//!
//! A skim and a full scan must give equal digests: an entry finds its declaration again by its number.

use super::declarations::{declares_name, enclosing_namespaces, holder};
use crate::parse::{Code, Decl, DeclKind, Directive, DirectiveKind, Kind, Kinds, Outline, Tok, Traits, name_hash};

/// What an entry says of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    Global,
    Member,
    /// It gets a value among the arguments of a macro that declares, as in `CONSTANT(int, size = 4)`.
    MacroConstant,
    /// It is a macro that is called at namespace scope, or a word among the arguments of one.
    InCall,
    /// The same in a class.
    InMemberCall,
    /// It is the last part of what a using-directive names. The empty name has them all.
    Directive,
    /// It is the path of a namespace.
    Namespace,
    /// It is the name of a declaration that lookup does not find, such as a constructor.
    Unfound,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(super) struct Marks: u8 {
        /// Nothing in its file is around it, so it is a member if the file is included inside a class.
        const OUTERMOST = 1;
        /// It defines what is declared elsewhere, under a qualified name.
        const OUT_OF_LINE = 1 << 1;
        /// A class without its body.
        const FORWARD = 1 << 2;
        const CLASS_BODY = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub hash: u64,
    pub decl: u32,
    pub namespace: u16,
    pub mention: Mention,
    pub kinds: Kinds,
    pub marks: Marks,
}

#[derive(Debug, PartialEq)]
pub struct Digest {
    pub(super) entries: Vec<Entry>,
    pub(super) namespaces: Vec<Box<[u8]>>,
    /// The includes inside a class or a function.
    pub(super) inner_includes: Vec<usize>,
    pub(super) has_namespace: bool,
}

impl Digest {
    pub fn new(code: &Code, outline: &Outline) -> Self {
        let inner = |(index, line): (usize, &Directive)| {
            let next = (line.kind == DirectiveKind::Include).then(|| code.token_from(line.span.end))?;
            let holds = |decl: &&Decl| decl.has_body() && code.skip(decl.body) > next && next > decl.body;
            let around = std::iter::successors(code.decl_at(next), |decl| code.parent(decl)).find(holds)?;
            (around.kind != DeclKind::Namespace).then_some(index)
        };
        Self {
            entries: entries(code),
            namespaces: code.namespaces.clone(),
            inner_includes: outline.live().filter_map(inner).collect(),
            has_namespace: code.decls.iter().any(|decl| decl.kind == DeclKind::Namespace),
        }
    }
}

fn entries(code: &Code) -> Vec<Entry> {
    let entry = |name: &[u8], mention: Mention, decl: u32| Entry {
        hash: name_hash(name),
        decl,
        namespace: 0,
        mention,
        kinds: Kinds::empty(),
        marks: Marks::empty(),
    };
    let mut entries = Vec::with_capacity(code.decls.len());
    entries.extend(
        code.namespaces
            .iter()
            .flat_map(|path| enclosing_namespaces(path))
            .map(|path| entry(path, Mention::Namespace, 0)),
    );
    for decl in &code.decls {
        let holder = holder(code, decl);
        let is_global = decl.is(Traits::FRIEND) || holder.is_none_or(|holder| holder.kind == DeclKind::Namespace);
        let is_call = decl.kind == DeclKind::MacroCall || code.macro_calls.binary_search(&decl.name).is_ok();
        if is_call {
            let mention = if is_global { Mention::InCall } else { Mention::InMemberCall };
            entries.extend(names_in_call(code, decl.name).map(|at| entry(code.text(at), mention, decl.index)));
        }
        let (name, mention) = match decl.kind {
            DeclKind::UsingNamespace => {
                entries.push(Entry { namespace: decl.namespace, ..entry(b"", Mention::Directive, decl.index) });
                (decl.name, Mention::Directive)
            }
            DeclKind::MacroCall => {
                let arguments = code.items(code.inside(decl.name + 1)).skip(1).map(|argument| argument.start);
                let constants = arguments.filter(|&at| code.kind(at + 1) == Kind::Assign);
                entries.extend(constants.map(|at| entry(code.text(at), Mention::MacroConstant, decl.index)));
                continue;
            }
            _ if declares_name(code, decl) => (decl.name, if is_global { Mention::Global } else { Mention::Member }),
            _ if decl.is_named() => (decl.name, Mention::Unfound),
            _ => continue,
        };
        let mut marks = Marks::empty();
        marks.set(Marks::OUTERMOST, holder.is_none() && !decl.is(Traits::FRIEND));
        marks.set(Marks::OUT_OF_LINE, decl.kind != DeclKind::Using && decl.is_qualified(code));
        marks.set(Marks::FORWARD, decl.kind == DeclKind::Class && !decl.has_body());
        marks.set(Marks::CLASS_BODY, matches!(decl.kind, DeclKind::Class | DeclKind::Enum) && decl.has_body());
        let kinds = Kinds::of_one(code, decl);
        entries.push(Entry { namespace: decl.namespace, kinds, marks, ..entry(code.text(name), mention, decl.index) });
    }
    entries.shrink_to_fit();
    entries
}

/// The macro, and the names among its arguments that it could declare. A skim does not have those in braces.
fn names_in_call(code: &Code, call: Tok) -> impl Iterator<Item = Tok> {
    let end = if code.kind(call + 1) == Kind::LParen { code.skip(call + 1) } else { call + 1 };
    let next = |&at: &Tok| Some(if code.kind(at) == Kind::LBrace { code.skip(at) } else { at + 1 });
    (std::iter::successors(Some(call), next).take_while(move |&at| at < end))
        .filter(|&at| code.kind(at).is_name() && code.kind(at + 1) != Kind::Scope)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::parse::Shapes;

    const STATEMENTS: &[&str] = &[
        "int first_local_of_a_body = 1, second_local_of_a_body = 2, third_local_of_a_body;",
        "s = \"}\"; c = '{'; /* } */ // {\n",
        "s = R\"(\" })\"; n = 1'000;",
        "\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}",
        "\n#if 0\n}\n#endif\n",
        "\n#pragma unroll\nfor (;;) {}",
        "\n#include \"piece.h\"\n",
        "TRY {} catch (...) {} END",
        "x = a < b; y = c > d;",
    ];
    const DECLARATIONS: &[&str] = &[
        "void f(int n = a < b) {@}",
        "struct S { S() : m(1), n{2} {@} int g() const {@} void h() override {@} };",
        "auto lambda = [](int) {@};",
        "void t() try {@} catch (...) {@}",
        "struct D : decltype(make()) { int member_with_a_long_name_of_its_own, and_another_member_like_it; };",
        "TEST(suite, name) {@}",
        "REGISTER(a, b = 1, []() {@});",
        "template <class T> bool operator<(T a, T b) noexcept {@}",
        "OPEN int inside; END",
        "namespace n { using Alias = Box<int>; }",
    ];

    #[test]
    fn a_skim_gives_the_digest_of_a_full_scan() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut emptied = 0;
        for _ in 0..500 {
            let mut text =
                "#define TRY { try\n#define END }\n#define OPEN namespace open {\nnamespace outer {\n".to_owned();
            for _ in 0..6 {
                let body: String = (0..3).map(|_| STATEMENTS[random.usize(..STATEMENTS.len())]).collect();
                text += &(DECLARATIONS[random.usize(..DECLARATIONS.len())].replace('@', &body) + "\n");
            }
            let bytes = Arc::new((text.clone() + "}\n").into_bytes());
            let outline = Outline::scan(&bytes).unwrap();
            let shapes = Shapes::learn(&[crate::parse::Text {
                name: b"a.h",
                bytes: &bytes,
                outline: &outline,
                is_header: true,
            }]);
            let [full, skimmed] =
                [Code::of_file, Code::skimmed].map(|read| read(&bytes, &outline, &shapes, 0).unwrap());
            assert_eq!(Digest::new(&full, &outline), Digest::new(&skimmed, &outline), "{text}");
            emptied += usize::from(skimmed.all().len() < full.all().len());
        }
        assert!(emptied > 200, "{emptied}");
    }
}
