//! Input past a limit, or built to explode: that file is refused or judged, and the others are still fixed.
//!
//! Work that grows with the square of these sizes, or faster, runs into the time limit that `Ran` sets for every program.

use crate::support::Project;
use crate::support::families::HEADER;

const MANY: usize = 100_000;

/// For each family of codemods, code that it looks at, with a place for an expression.
const FAMILIES: [&str; 3] = [
    "template <class T> struct Odd : T { void f(T a) { a.template g(T::type(1), a.get<0>(inherited), HERE); } };\n",
    "#include <nccl.h>\nstruct Odd { ncclUniqueId id; void f() { ncclGroupEnd(HERE); } };\n",
    "__global__ void odd(int* data) { data[threadIdx.x] = g(HERE); }\n__host__ __device__ int both() { return 1; }\n",
];

/// Fixes a project in which a host source includes the file. Gives what was said of it, and whether it changed.
fn beside_a_sound_file(text: &str) -> (String, bool) {
    let project = Project::with_header("all.h", HEADER);
    project.write("odd.h", text);
    project.write("odd.cpp", "#include \"odd.h\"\n");
    let ran = project.run(&["fix", "--verbose"]);
    assert!(matches!(ran.code, Some(0 | 1)), "{:?}\n{:.2000}\nfor:\n{text:.300}", ran.code, ran.stderr);
    let sound = project.read("all.h");
    for fix in ["#if WITH_NCCL\n  ncclUniqueId", "template process", "#ifdef __CUDACC__\n// NOTE\n__global__"] {
        assert!(sound.contains(fix), "no {fix:?} in:\n{sound}\n{:.2000}\nfor:\n{text:.300}", ran.stderr);
    }
    (ran.stderr, project.read("odd.h") != text)
}

#[track_caller]
fn is_refused(text: &str, limit: &str) {
    let (said, changed) = beside_a_sound_file(text);
    assert!(!changed && said.lines().any(|line| line.contains("odd.h") && line.contains(limit)), "{said:.2000}");
}

/// Puts `before` above the code of each family, and the expression into it.
fn survives(before: &str, expression: &str) {
    for family in FAMILIES {
        beside_a_sound_file(&format!("{before}{}", family.replace("HERE", expression)));
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn nested_brackets_are_refused() {
    for (family, (open, close)) in FAMILIES.into_iter().zip([("(", ")"), ("{", "}"), ("a[", "]")]) {
        is_refused(&family.replace("HERE", &format!("{}1{}", open.repeat(MANY), close.repeat(MANY))), "256");
        is_refused(&family.replace("HERE", &open.repeat(MANY)), "256");
    }
}

#[test]
fn nested_conditions_are_refused() {
    let code = FAMILIES.concat().replace("HERE", "1");
    is_refused(&format!("{}{code}{}", "#if A\n".repeat(MANY), "#endif\n".repeat(MANY)), "256");
}

#[test]
fn a_file_of_40_mb_is_refused() {
    is_refused(&format!("{}{}", FAMILIES.concat(), "int n;\n".repeat((40 << 20) / 7)), "32 MB");
}

#[test]
fn nesting_just_within_the_limits_is_fixed() {
    let expression = format!("{}1{}", "(".repeat(250), ")".repeat(250));
    for family in FAMILIES {
        let open = lines(250, |n| format!("#ifndef OPTION_{n}"));
        let text = format!("{open}{}{}", family.replace("HERE", &expression), "#endif\n".repeat(250));
        let (said, changed) = beside_a_sound_file(&text);
        assert!(changed, "{said}");
    }
}

#[test]
fn nested_angles() {
    survives("", &format!("{}int{}()", "A<".repeat(MANY), ">".repeat(MANY)));
}

#[test]
fn brackets_nested_in_a_macro_and_in_a_condition() {
    let nested = format!("{}WITH_NCCL{}", "(".repeat(MANY), ")".repeat(MANY));
    survives(&format!("#define DEEP {nested}\n#if {nested}\nncclComm_t comm;\n#endif\n"), "DEEP");
}

#[test]
fn a_flat_run_of_comparisons() {
    survives("", &format!("{}0", "a.b<c,".repeat(MANY)));
}

#[test]
fn include_cycles() {
    let project = Project::with_header("all.h", HEADER.replace("#pragma once", "#include \"ring0.h\""));
    for n in 0..50 {
        let includes = format!("#include \"ring{n}.h\"\n#include \"ring{}.h\"\n#include \"all.h\"\n", (n + 1) % 50);
        project.write(format!("ring{n}.h"), format!("#if OPTION_{n}\n{includes}#endif\n{includes}"));
    }
    project.run(&["fix"]).exits(0);
    let fixed = project.read("all.h");
    assert!(["#if WITH_NCCL", "template process", "__CUDACC__"].iter().all(|fix| fixed.contains(fix)), "{fixed}");
}

#[test]
fn macros_that_double_sixty_times() {
    let objects = lines(60, |n| format!("#define M{} M{n} M{n}", n + 1));
    for seed in ["a.get<0>(T::type(1)) +", "ncclGroupEnd() +", "threadIdx.x +", "__device__", ""] {
        survives(&format!("#define M0 {seed}\n{objects}M60 int n;\n"), "M60 1");
    }
}

#[test]
fn macros_with_arguments_that_double_sixty_times() {
    let functions = lines(60, |n| format!("#define F{}(x) F{n}(F{n}(x)) + F{n}(x)", n + 1));
    survives(&format!("#define F0(x) x.get<0>() + x\n{functions}"), "F60(a) + F60(ncclSuccess) + F60(threadIdx)");
}

#[test]
fn conditions_that_double_sixty_times() {
    let macros = lines(60, |n| format!("#define C{} (C{n} + C{n})", n + 1));
    let code = FAMILIES.concat().replace("HERE", "1");
    beside_a_sound_file(&format!("#define C0 WITH_NCCL\n{macros}#if C60\n{code}#endif\n"));
}

#[test]
fn macros_aliases_and_bases_that_refer_to_themselves() {
    let knots = "#define SELF SELF OTHER\n#define OTHER SELF\n#if SELF\n#endif\n\
        using A = B; using B = A; typedef C C; namespace n = n; namespace m { using namespace m; }\n\
        struct D : D { ncclUniqueId id; D d; }; struct E : F { A a; }; struct F : E { __device__ E e() { return threadIdx; } };\n\
        template <class T> using G = typename G<T>::type;\n\
        template <class T> struct H : H<H<T>>, I<T> { using J = typename H::J; auto f() { return f().x<1>(y); } };\n\
        template <class T> struct I : H<T*> { void g(G<T> p) { auto q = q; q.x<1>(p.x<1>(I::J::K(y))); } };\n";
    survives(knots, "SELF, A().x<1>(2), D().d.d.id, F().e().a, H<int>().f().f(), n::k, m::k");
}

#[test]
fn long_chains_of_aliases_and_bases() {
    let chain = lines(5000, |n| format!("struct S{m} : S{n} {{}}; using A{m} = A{n};", m = n + 1));
    survives(&format!("struct S0 {{ ncclUniqueId id; }}; using A0 = S0;\n{chain}"), "S5000().id, A5000().x<1>(2)");
}

/// Pairs that are far apart in the order of the macros make a decision diagram double with each.
#[test]
fn conditions_on_hundreds_of_macros() {
    let all = |term: &dyn Fn(usize) -> String, operator| (0..300).map(term).collect::<Vec<_>>().join(operator);
    let order = all(&|n| format!("A{n}"), " || ");
    let code = FAMILIES.concat().replace("HERE", "1");
    for condition in [all(&|n| format!("(A{n} && B{n})"), " || "), all(&|n| format!("A{n}"), " + ") + " > 150"] {
        beside_a_sound_file(&format!("#if {order}\n#endif\n#if {condition} || WITH_NCCL\n{code}#endif\n"));
    }
}

#[test]
fn a_name_of_many_parts() {
    survives("", &format!("T{}", "::x".repeat(MANY)));
}

#[test]
fn guards_of_hundreds_of_macros_around_an_inferred_feature() {
    let guard =
        |step: usize| (0..400).map(|n| format!("(A{n} && B{})", n * step % 400)).collect::<Vec<_>>().join(" || ");
    let project = Project::new(&[("a.cpp", "template <class T> int first(T t) { return t.get<int>(); }\n")]);
    for step in 1..20 {
        project.write(format!("odd{step}.cpp"), format!("#if {}\n#include <nccl.h>\n#endif\n", guard(step)));
    }
    project.run(&["fix"]).exits(0);
    assert!(project.read("a.cpp").contains("t.template get"));
}

#[test]
fn thousands_of_device_operators_of_a_class_that_is_everywhere() {
    let operators = lines(2000, |n| format!("__device__ int operator+(Lane, Tag<{n}>) {{ return threadIdx.x; }}"));
    let users = lines(2000, |n| format!("void use{n}(Lane*);"));
    let header = format!("struct Lane {{}};\ntemplate <int> struct Tag {{}};\n{operators}{users}");
    let report = Project::with_header("odd.h", header).run(&["check"]).exits(1).stdout;
    assert!(report.contains("help: Hide the device code from the host"), "{report:.2000}");
}
