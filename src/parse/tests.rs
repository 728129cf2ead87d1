//! The parser as its users see it: declarations, statements and expressions of a text.

use std::sync::Arc;

use super::{Body, Code, Decl, DeclKind, Kind, Operand, Outline, Refusal, Shapes, StatementKind, Tok, Toks};
use crate::text::lossy;

fn try_read(text: &str) -> Result<Code, Refusal> {
    let bytes = Arc::new(text.as_bytes().to_vec());
    Code::of_file(&bytes, &Outline::scan(&bytes)?, &Shapes::default(), 0)
}

fn read(text: &str) -> Code {
    try_read(text).unwrap()
}

fn token(code: &Code, word: &str) -> Tok {
    code.all().find(|&at| code.text(at) == word.as_bytes()).unwrap()
}

fn spell(code: &Code, tokens: Toks) -> String {
    lossy(&code.spell(tokens))
}

/// The kind of each declaration that has a name, and that name after those of the declarations around it.
fn skeleton(code: &Code) -> Vec<String> {
    let describe = |decl: &Decl| {
        let around = std::iter::successors(Some(decl), |inner| code.parent(inner));
        let mut names: Vec<String> = around.map(|it| lossy(code.text(it.name))).collect();
        names.reverse();
        format!("{:?} {}", decl.kind, names.join("."))
    };
    code.decls.iter().filter(|decl| decl.is_named()).map(describe).collect()
}

#[test]
fn the_skeleton_goes_into_namespaces_and_classes_but_not_into_functions() {
    let code = read("namespace n { struct S { int a, *b; void f() { int local; } enum E { x }; }; using T = S; }");
    let members = ["Variable n.S.a", "Variable n.S.b", "Function n.S.f", "Enum n.S.E", "Enumerator n.S.E.x"];
    assert_eq!(skeleton(&code), [&["Namespace n", "Class n.S"][..], &members, &["Alias n.T"]].concat());
}

#[test]
fn a_declarator_gives_its_kind_its_name_and_its_type() {
    for (text, kind, name, type_name) in [
        ("static const std::map<int, long> table = {};", DeclKind::Variable, "table", "std::map<int, long>"),
        ("int (*callback)(int);", DeclKind::Variable, "callback", "int"),
        ("Node* find(int key);", DeclKind::Function, "find", "Node"),
        ("int count(3);", DeclKind::Variable, "count", "int"),
        ("typedef Node* Link;", DeclKind::Alias, "Link", "Node"),
        ("template <class T> T Box<T>::get() const { return t; }", DeclKind::Function, "get", "T"),
        ("[[nodiscard]] __device__ float half(float);", DeclKind::Function, "half", "float"),
    ] {
        let code = read(text);
        let decl = &code.decls[0];
        let found = (decl.kind, lossy(code.text(decl.name)), spell(&code, decl.type_name()));
        assert_eq!(found, (kind, name.to_owned(), type_name.to_owned()), "{text}");
    }
}

#[test]
fn every_arm_is_read_but_a_dead_one() {
    let code = read("#if A\nint a;\n#else\nint b;\n#endif\n#if 0\nint dead;\n#endif\n");
    assert_eq!(skeleton(&code), ["Variable a", "Variable b"]);
}

#[test]
fn a_brace_that_each_arm_opens_is_closed_once() {
    let code = read("void f() {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}\nint after;\n");
    assert_eq!(skeleton(&code), ["Function f", "Variable after"]);
}

#[test]
fn a_mistake_costs_only_its_own_declaration() {
    let found = skeleton(&read("int before; + 1 ? ; struct S { int = = ; int kept; }; int after;"));
    for wanted in ["Variable before", "Variable S.kept", "Variable after"] {
        assert!(found.iter().any(|decl| decl == wanted), "{wanted} is not in {found:?}");
    }
}

#[test]
fn an_angle_has_a_partner_only_where_it_could_open_arguments() {
    for (text, inside) in [
        ("A<B<int>> x;", Some("B<int>")),
        ("A<(1 > 2)> x;", Some("(1 > 2)")),
        ("bool x = a < b; bool y = c > d;", None),
        ("bool x = f(a < b) > c;", None),
    ] {
        let code = read(text);
        let less = token(&code, "<");
        assert_eq!(code.partner(less).map(|_| spell(&code, code.inside(less))).as_deref(), inside, "{text}");
    }
}

#[test]
fn a_list_is_split_only_at_its_own_commas() {
    let code = read("int n = f(g(1, 2), Pair<int, int>{3, 4}, \"a, b\");");
    let items: Vec<String> = code.items(code.inside(token(&code, "("))).map(|item| spell(&code, item)).collect();
    assert_eq!(items, ["g(1, 2)", "Pair<int, int>{3, 4}", "\"a, b\""]);
}

#[test]
fn a_local_is_in_scope_from_its_declaration_to_the_end_of_its_statement_or_block() {
    let code = read("void f() { first(); int n; for (int i = 0; ; ) { long n; inner(); } last(); }");
    let body = Body::read(&code, &code.decls[0]);
    let type_at = |name: &str, place: &str| {
        body.local(name.as_bytes(), token(&code, place)).map(|local| spell(&code, local.decl.type_name()))
    };
    let found = [("n", "first"), ("n", "inner"), ("n", "last"), ("i", "inner"), ("i", "last")];
    let found = found.map(|(name, place)| type_at(name, place));
    assert_eq!(found.each_ref().map(Option::as_deref), [None, Some("long"), Some("int"), Some("int"), None]);
}

#[test]
fn a_statement_knows_those_around_it() {
    use StatementKind::*;
    let code = read("void f() { while (a) if (b) return here; }");
    let body = Body::read(&code, &code.decls[0]);
    let around: Vec<_> = body.around(token(&code, "here")).map(|(_, statement)| statement).collect();
    assert_eq!(Vec::from_iter(around.iter().map(|it| it.kind)), [Jump, Choice, Loop, Block]);
    assert!(body.needs_stand_in(&code, around[0]) && !body.needs_stand_in(&code, around[2]));
}

#[test]
fn an_expression_is_read_from_its_last_step() {
    for (expression, expected) in [
        ("a.b", "name b"),
        ("a.get<0>(1)", "call get"),
        ("a[1](2)", "indirect call"),
        ("f(1)[2]", "subscript"),
        ("static_cast<Box*>(p)", "cast Box*"),
        ("2 * (a + b)", "parentheses a + b"),
        ("[&] { return 1; }", "lambda"),
    ] {
        let code = read(&format!("auto x = {expression};"));
        let last = code.all().end - 2;
        assert_eq!(code.kind(last + 1), Kind::Semi);
        let found = match code.operand_ending(last) {
            Operand::Name(name) => format!("name {}", lossy(code.text(name))),
            Operand::Call { name, .. } => format!("call {}", lossy(code.text(name))),
            Operand::IndirectCall(_) => "indirect call".to_owned(),
            Operand::Subscript(_) => "subscript".to_owned(),
            Operand::Cast(tokens) => format!("cast {}", spell(&code, tokens)),
            Operand::Parenthesised(tokens) => format!("parentheses {}", spell(&code, tokens)),
            other => format!("{other:?}").to_lowercase(),
        };
        assert_eq!(found, expected, "{expression}");
    }
}

#[test]
fn a_skim_has_the_same_declarations_and_fewer_tokens() {
    let body = "step(\"}\"); ".repeat(20);
    let code = read(&format!("struct S {{ void f() const {{ {body} }} int n; }};\nvoid g() {{ {body} }}\nint last;\n"));
    let skimmed = Code::skimmed(&code.bytes, &Outline::scan(&code.bytes).unwrap(), &Shapes::default(), 0).unwrap();
    assert_eq!(skeleton(&skimmed), skeleton(&code));
    assert!(skimmed.all().len() < code.all().len() / 2);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let nested = |depth: usize| try_read(&format!("int n = {}1{};", "(".repeat(depth), ")".repeat(depth))).err();
    assert_eq!([nested(200), nested(300)], [None, Some(Refusal::DeepBrackets)]);
}
