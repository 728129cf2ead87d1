//! One-off rewrites with `-p` and `-r`.

use crate::support::Project;

#[track_caller]
fn rewrites(pattern: &str, replacement: &str, pairs: &[(&str, &str)]) {
    let file =
        |lines: Vec<&str>| format!("__global__ void __launch_bounds__(32) kernel() {{\n{}\n}}\n", lines.join("\n"));
    let (before, after): (Vec<&str>, Vec<&str>) = pairs.iter().copied().unzip();
    let project = Project::new(&[("a.cu", &file(before))]);
    project.run(&["fix", "-p", pattern, "-r", replacement]).exits(0);
    assert_eq!(project.read("a.cu"), file(after));
}

#[test]
fn holes_take_one_node_or_any_number() {
    rewrites(
        "f($X, $$$REST)",
        "g($$$REST, $X)",
        &[
            ("f(1, h(2, 3), 4);", "g(h(2, 3), 4, 1);"),
            ("f(1);", "g(1);"),
            ("CHECK(f(1, 2), return false);", "CHECK(g(2, 1), return false);"),
            ("Guard guard(f(a, b));", "Guard guard(g(b, a));"),
            ("f(); a.f(1); ns::f(1); puts(\"f(1)\"); // f(1)", "f(); a.f(1); ns::f(1); puts(\"f(1)\"); // f(1)"),
            ("#define CALL(x) f(x, \\\n  2)", "#define CALL(x) g(2, x)"),
        ],
    );
}

#[test]
fn a_hole_that_is_repeated_takes_the_same_tokens() {
    rewrites("max($X, $X)", "$X", &[("n = max(a + 1, a+1);", "n = a + 1;"), ("max(a, b);", "max(a, b);")]);
}

#[test]
fn parentheses_are_added_only_where_precedence_needs_them() {
    rewrites(
        "scale($A, $B)",
        "$A * $B + 1",
        &[
            ("n = scale(a, b);", "n = a * b + 1;"),
            ("n = scale(a + b, c / d);", "n = (a + b) * (c / d) + 1;"),
            ("n = scale(a / b, -c);", "n = a / b * -c + 1;"),
            ("n = scale(a < b && c > d, t<1>(x));", "n = (a < b && c > d) * t<1>(x) + 1;"),
            ("n = scale(a >> 1, (int)x);", "n = (a >> 1) * (int)x + 1;"),
            ("n = 2 * scale(a, b);", "n = 2 * (a * b + 1);"),
            ("n = 2 - scale(a, b);", "n = 2 - (a * b + 1);"),
            ("n = scale(a, b) - 2;", "n = a * b + 1 - 2;"),
            ("n = (float)scale(a, b) + !scale(a, b);", "n = (float)(a * b + 1) + !(a * b + 1);"),
            ("n = 1 << scale(a, b);", "n = 1 << a * b + 1;"),
            ("if (n) scale(a, b); else h(scale(a, b), 1);", "if (n) a * b + 1; else h(a * b + 1, 1);"),
            ("#define SCALE(x) scale(x, 2)", "#define SCALE(x) ((x) * 2 + 1)"),
        ],
    );
    rewrites("size($X)", "$X.size()", &[("size(*p); size(p->q[1]);", "(*p).size(); p->q[1].size();")]);
    rewrites("negate($X)", "-$X", &[("n = negate(-a) -negate(b);", "n = - -a - -b;")]);
}

#[test]
fn comments_and_line_breaks_stay() {
    rewrites(
        "f($A, $B)",
        "g($B, $A)",
        &[
            ("f(/*n=*/1, a /* inner */ + b);", "g(a /* inner */ + b, /*n=*/1);"),
            ("f(1, 2 // last\n);", "g(2 // last\n, 1\n);"),
        ],
    );
    rewrites("f($A, $B)", "g($A, $B)", &[("f(\n    1,  // one\n    2);", "g(\n    1,  // one\n    2);")]);
    rewrites("f($A, $B)", "g($A, $B, 0)", &[("f(one,\n  two);", "g(one,\n  two, 0);")]);
    rewrites("$F($A, $B)", "$F($B, $A)", &[("{ // Go.\nf(1, 2); f(3, 3); }", "{ // Go.\nf(2, 1); f(3, 3); }")]);
    rewrites("f()", "g(0)", &[("f(/* none */);", "/* none */ g(0);")]);
}

#[test]
fn launches_match_as_launches() {
    rewrites(
        "k<<<$G, $B>>>($$$ARGS)",
        "k<<<$G, $B, 0, stream>>>($$$ARGS)",
        &[
            ("k<<<n / 2, 32>>>(a, b);", "k<<<n / 2, 32, 0, stream>>>(a, b);"),
            ("k<<<grid, block>>>();", "k<<<grid, block, 0, stream>>>();"),
            ("k(grid, block)(a); k<<<1, 2, 3>>>(a);", "k(grid, block)(a); k<<<1, 2, 3>>>(a);"),
        ],
    );
    rewrites(
        "$K<<<$$$SHAPE>>>($$$ARGS)",
        "launch($K, $$$SHAPE, $$$ARGS)",
        &[("ns::k<T, 2><<<g, b>>>(x);", "launch(ns::k<T, 2>, g, b, x);"), ("k<<<g, b>>>();", "launch(k, g, b);")],
    );
    rewrites("old($X)", "fresh($X)", &[("k<<<old(1), 2>>>(old(3));", "k<<<fresh(1), 2>>>(fresh(3));")]);
}

#[test]
fn types_statements_and_declarations_are_patterns_too() {
    rewrites("std::vector<$T>", "Vec<$T>", &[("std::vector<std::vector<int>> v;", "Vec<Vec<int>> v;")]);
    rewrites(
        "if ($C) { $$$BODY }",
        "while ($C) { $$$BODY }",
        &[("if (a) {\n  x();\n  y();\n}", "while (a) {\n  x();\n  y();\n}")],
    );
    rewrites(
        "Lock $NAME($M)",
        "auto $NAME = lock($M)",
        &[("Lock a(m); Lock b(*p);", "auto a = lock(m); auto b = lock(*p);")],
    );
    rewrites("trace($$$);", "", &[("  trace(1);\n  run();", "  run();")]);
}

#[test]
fn each_match_is_rewritten_once_and_no_result_is() {
    rewrites("f($X)", "f(f($X))", &[("f(1);", "f(f(1));"), ("f(f(1));", "f(f(f(f(1))));")]);
    rewrites("f($A, $B)", "f($B, $A)", &[("f(f(f(1, 2), 3), 4);", "f(4, f(3, f(2, 1)));")]);
    rewrites("$X.get()", "get($X)", &[("a.get().get();", "get(get(a));")]);
}

#[test]
fn a_macro_that_expands_to_nothing_still_matches() {
    let project = Project::new(&[("a.cpp", "#define TRACE(x)\nvoid f() { TRACE(1 + 2); }\n")]);
    project.run(&["fix", "-p", "TRACE($X)", "-r", "LOG($X)"]).exits(0);
    assert_eq!(project.read("a.cpp"), "#define TRACE(x)\nvoid f() { LOG(1 + 2); }\n");
}

#[test]
fn a_directive_inside_a_match_is_never_lost() {
    let source = "int n = f(1,\n#if WIDE\n  2\n#else\n  3\n#endif\n);\n";
    let project = Project::new(&[("a.cpp", source)]);
    project.run(&["fix", "-p", "f($A, $B)", "-r", "g($B, $A)"]).exits(1).says("`#if WIDE` at a.cpp:2");
    assert_eq!(project.read("a.cpp"), source);
}

#[test]
fn a_pattern_runs_alone_in_every_command() {
    let source = "template <class T> struct A { A<T>() { f(1); } };\r\n";
    let project = Project::new(&[("a.cpp", source), ("cxxmend.toml", "enable = [\"missing-include\"]\n")]);
    let report = project.run(&["check", "-p", "f($X)", "--format", "json"]).exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["column"], 40);
    project.run(&["check", "-p", "g($X)"]).exits(0);
    project
        .run(&["diff", "-p", "f($X)", "-r", "g($X)"])
        .exits(1)
        .says("+template <class T> struct A { A<T>() { g(1); } };\r\n");
    assert_eq!(project.read("a.cpp"), source);
}

#[test]
fn a_bad_pattern_is_an_error() {
    let project = Project::new(&[("a.cpp", "int n = f(1);\n")]);
    let mistakes: [(&[&str], &str); 7] = [
        (&["-p", "f($X"], "not C++"),
        (&["-p", ""], "empty"),
        (&["-p", "$X"], "everything"),
        (&["-p", "a(); b()"], "whole statements"),
        (&["-p", "f($$$ARGS)", "-r", "g($ARGS)"], "did you mean `$$$ARGS`?"),
        (&["-r", "g()"], "--pattern"),
        (&["-p", "f()", "--only", "missing-include"], "runs alone"),
    ];
    for (arguments, cause) in mistakes {
        project.run(&[&["fix"], arguments].concat()).exits(2).says(cause);
    }
}

/// Seeded, so that a failure can be repeated.
struct Expressions(u64);

impl Expressions {
    const OPERATORS: [&str; 12] = ["+", "-", "*", "&", "|", "^", "&&", "||", "==", "!=", "<", ">="];

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn next(&mut self, depth: usize) -> String {
        if depth == 0 {
            return ["1L", "2L", "a", "b"][self.below(4)].to_owned();
        }
        let (kind, operator) = (self.below(9), Self::OPERATORS[self.below(Self::OPERATORS.len())]);
        let [x, y] = [self.below(depth), depth - 1].map(|depth| self.next(depth));
        match kind {
            0..=2 => format!("f({x}, {y})"),
            3..=5 => format!("{x} {operator} {y}"),
            6 => format!("{} {y}", ["-", "!", "~", "(long)"][self.below(4)]),
            7 => format!("{x} ? {y} : {x}"),
            _ => format!("({y})"),
        }
    }
}

/// The compiler is the judge: inlining a function must leave the value of every expression as it was.
#[test]
fn inlining_keeps_the_value_of_any_expression() {
    let mut expressions = Expressions(1);
    for body in ["$A - $B", "$B * -$A", "$A < $B", "$A ? $B : 7", "~$A & $B", "$A || !$B"] {
        let lines: Vec<String> = (0..150).map(|_| expressions.next(4)).collect();
        let checks =
            lines.iter().map(|line| format!("static_assert(({line}) == ({}), \"\");\n", line.replace("f(", "g(")));
        let value = body.replace("$A", "x").replace("$B", "y");
        let top = format!("constexpr long a = 3, b = 0;\nconstexpr long g(long x, long y) {{ return {value}; }}\n");
        let project = Project::new(&[("a.cpp", &(top + &checks.collect::<String>()))]);
        project.run(&["fix", "-p", "f($A, $B)", "-r", body]).exits(0);
        let compiler = std::env::var("CXX").unwrap_or_else(|_| "c++".to_owned());
        crate::support::Ran::of(project.command(compiler).args(["-std=c++17", "-w", "-fsyntax-only", "a.cpp"]), b"")
            .exits(0);
    }
}
