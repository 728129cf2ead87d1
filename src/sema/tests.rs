//! Lookup, types and references in one small file. In each text, `«` and `»` mark the code that is asked about.

use super::{Dependence, Sema};
use crate::project::Answer::{self, No, Unknown, Yes};
use crate::project::{Facts, Project, Site, SiteKind};
use crate::store::Memory;
use crate::text::{Span, lossy};

fn ask<T>(marked: &str, question: impl for<'f> FnOnce(&Sema<'f>, &Site<'f>) -> T) -> T {
    let (before, rest) = marked.split_once('«').unwrap();
    let (inside, after) = rest.split_once('»').unwrap();
    let project = Project::load(&Memory([("a.cpp".into(), [before, inside, after].concat().into())].into())).unwrap();
    let facts = Facts::new(&project, None);
    let source = facts.source(project.files().next().unwrap().0);
    let span = Span::new(before.len(), before.len() + inside.len());
    question(&Sema::new(&facts), &Site { source, kind: SiteKind::Tokens, tokens: source.code.tokens_in(span), span })
}

/// The kind and the qualified name of each declaration that unqualified lookup finds.
fn looked_up(marked: &str) -> String {
    ask(marked, |sema, site| {
        let found = sema.lookup(site.first()).entities.into_iter();
        Vec::from_iter(found.map(|it| format!("{:?} {}", it.kind(), lossy(&sema.qualified_name(&it))))).join(", ")
    })
}

fn has_type(marked: &str, wanted: &str) -> Answer {
    ask(marked, |sema, site| sema.site_has_type(site, wanted.as_bytes()))
}

#[test]
fn lookup_finds_the_innermost_declaration() {
    for (text, expected) in [
        ("int n; struct S { int n; int f(int n) { return «n»; } };", "Parameter (a.cpp:1)::n"),
        ("int n; struct S { int f() { return «n»; } int n; };", "Variable S::n"),
        ("int n; namespace a { int n; namespace b { int f() { return «n»; } } }", "Variable a::n"),
        ("namespace a { struct S { int n; int f(); }; } int a::S::f() { return «n»; }", "Variable a::S::n"),
        ("struct B { int n; }; struct D : B { int f() { return «n»; } };", "Variable B::n"),
        ("namespace a { int n; } using namespace a; int f() { return «n»; }", "Variable a::n"),
        ("void g(int); void g(char); void f() { «g»(1); }", "Function g, Function g"),
    ] {
        assert_eq!(looked_up(text), expected, "{text}");
    }
}

#[test]
fn lookup_passes_over_what_is_not_in_scope() {
    for (text, expected) in [
        ("namespace a { int n; } struct S { int n; }; int f() { { int n; } return «n»; }", ""),
        ("template <class T> struct B { T n; }; template <class T> struct D : B<T> { T f() { return «n»; } };", ""),
        ("struct S { static int m; }; int f(int S) { return «S»::m; }", "Class S"),
    ] {
        assert_eq!(looked_up(text), expected, "{text}");
    }
}

#[test]
fn lookup_sees_what_macros_declare() {
    for (text, expected) in [
        ("#define FIELD(x) int x##_;\nstruct S { FIELD(n) int f() { return «n_»; } };", "Variable S::n_"),
        ("#define EACH(i) for (int i = 0; i < 3; ++i)\nvoid f() { EACH(k) { g(«k»); } }", "Variable (a.cpp:2)::k"),
        ("#define EACH(i) for (int i = 0; i < 3; ++i)\nvoid f() { EACH(k) { } g(«k»); }", ""),
    ] {
        assert_eq!(looked_up(text), expected, "{text}");
    }
}

#[test]
fn a_name_from_outside_is_followed_through_aliases_and_directives() {
    for (text, expected) in [
        ("namespace fs = std::filesystem; fs::«path» p;", Yes),
        ("using namespace std::filesystem; «path» p;", Yes),
        ("using std::filesystem::path; «path» p;", Yes),
        ("boost::filesystem::«path» p;", No),
        ("struct path {}; «path» p;", No),
    ] {
        let wanted = ["std::filesystem::path".to_owned()];
        assert_eq!(ask(text, |sema, site| sema.resolves_to(site.first(), &wanted)), expected, "{text}");
    }
}

#[test]
fn a_type_is_followed_to_its_class() {
    let declarations = "namespace db { struct Slice { int n; }; } using db::Slice; using Key = Slice;
        struct Wide : Slice {}; struct Row { Key key; Slice* next(); }; Row row;";
    for (statements, expected) in [
        ("const Key& k = get(); use(«k»);", Yes),
        ("auto copy = row.key; use(«copy»);", Yes),
        ("use(«*row.next()»);", Yes),
        ("Slice all[2]; use(«all[0]»);", Yes),
        ("Wide wide; use(«wide»);", Yes),
        ("std::map<int, std::unique_ptr<Slice>> m; use(«*m[1]»);", Yes),
        ("std::vector<Row> rows; for (auto& r : rows) use(«r.key»);", Yes),
        ("use(«row.next()»->n);", Yes),
        ("use(«row.next()»);", No),
        ("use(«row.key.n»);", No),
        ("std::vector<Slice> all; use(«all»);", No),
        ("use(«outside()»);", Unknown),
        ("T t; use(«t»);", Unknown),
    ] {
        let text = format!("{declarations} template <class T> void f() {{ {statements} }}");
        assert_eq!(has_type(&text, "db::Slice"), expected, "{statements}");
    }
}

#[test]
fn a_type_from_outside_keeps_its_name_and_arguments() {
    let text = "typedef std::vector<cudaDeviceProp> Gpus; void f(Gpus gpus) { use(«gpus»); }";
    let wanted = ["Gpus", "std::vector", "std::vector<cudaDeviceProp>", "std::vector<int>", "boost::vector", "Gpus*"];
    assert_eq!(wanted.map(|wanted| has_type(text, wanted)), [Yes, Yes, Yes, No, No, No]);
}

#[test]
fn aliases_in_a_circle_give_no_answer() {
    assert_eq!(has_type("using A = B; using B = A; void f(A a) { use(«a»); }", "Slice"), Unknown);
}

#[test]
fn a_base_that_was_not_read_may_have_any_member() {
    for (class, expected) in [
        ("struct B { bool empty(); }; struct S : B {};", Yes),
        ("struct S : std::vector<int> {};", Yes),
        ("struct S { int size(); };", No),
        ("struct S : lib::Base {};", Unknown),
    ] {
        let text = format!("{class} void f(S s) {{ use(«s»); }}");
        assert_eq!(ask(&text, |sema, site| sema.site_has_member(site, b"empty")), expected, "{class}");
    }
}

#[test]
fn a_type_depends_on_the_parameters_of_its_template() {
    for (statements, expected) in [
        ("Box<T> b; use(«b»);", Dependence::Yes),
        ("using Own = Box<T>; Own b; auto c = b; use(«c»);", Dependence::Yes),
        ("Box<int> b; use(«b»);", Dependence::No),
        ("T t; use(«static_cast<int>(t)»);", Dependence::No),
    ] {
        let text = format!("template <class V> struct Box {{}}; template <class T> void f() {{ {statements} }}");
        let found = ask(&text, |sema, site| sema.strictly().expression(site.source, site.tokens.clone()).dependent);
        assert_eq!(found, expected, "{statements}");
    }
}

#[test]
fn references_are_the_uses_that_mean_a_declaration_or_may() {
    let text = "struct A { int «n»; }; struct B { int n; };
        int f(A a) { return a.n; }
        int g(B b, int n) { return b.n + n; }
        template <class T> int h(T t) { return t.n; }";
    let found = ask(text, |sema, site| {
        let all = sema.references(&[site.first().declaration().unwrap()]).into_iter();
        Vec::from_iter(all.map(|it| (sema.facts.describe(it.written.place()), it.answer)))
    });
    assert_eq!(found, [("a.cpp:2".to_owned(), Yes), ("a.cpp:4".to_owned(), Unknown)]);
}
