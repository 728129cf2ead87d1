//! A run on one file only skims the others, and must find there what a run on the whole project finds.

use std::path::Path;

use serde_json::Value;

use crate::support::Project;

const USER: &str =
    "#include \"base.h\"\nnamespace lib {\ntemplate <class T> struct Sum : Base<T> { T get() { return total; } };\n}\n";
const BODY: &str = "{\n  int first_local_of_a_body = 1, second_local_of_a_body = 2, third_local_of_a_body = 3;\n";

fn findings(project: &Project, paths: &[&str]) -> Vec<Value> {
    let report = project.run(&[&["check", "--format", "json"], paths].concat()).json();
    ["findings", "unjudged"].iter().flat_map(|key| report[key].as_array().unwrap().clone()).collect()
}

#[test]
fn each_file_of_the_snapshots_has_the_same_findings_alone() {
    let snapshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    let folders = |parent: &Path| std::fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    let mut compared = 0;
    for case in folders(&snapshots).filter(|path| path.is_dir()).flat_map(|codemod| folders(&codemod)) {
        let project = Project::copy_of(case.join("before"));
        for whole in findings(&project, &[]).chunk_by(|a, b| a["path"] == b["path"]).take(1) {
            let alone = findings(&project, &[whole[0]["path"].as_str().unwrap()]);
            assert_eq!(alone.get(..whole.len()), Some(whole), "{}", case.display());
            compared += 1;
        }
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn no_body_before_a_class_hides_it_from_a_skim() {
    let earlier = [
        format!("inline void quoted() {BODY}  const char* s = \"}}\"; char c = '}}'; /* }} */ // }}\n}}"),
        format!("inline void raw() {BODY}  auto s = R\"(\" }})\"; int n = 1'000;\n}}"),
        format!("inline void arms() {BODY}#if A\n  if (1) {{\n#else\n  if (2) {{\n#endif\n  }}\n}}"),
        format!("inline void ends() {BODY}#if A\n}}\n#else\n}}\n#endif"),
        format!("inline void dead() {BODY}#if 0\n}}\n#endif\n}}"),
        format!("#define END }}\nauto hook = []() {BODY}  TRY {{}} catch (...) {{}} END\n}};"),
        format!("struct Derived : decltype(make()) {BODY}}};"),
        format!("#define TRY {{ try\n#define END }}\ninline void tries() {BODY}  TRY {{}} catch (...) {{}} END\n}}"),
    ];
    for earlier in earlier {
        let base = format!("namespace lib {{\n{earlier}\ntemplate <class T> struct Base {{ static T total; }};\n}}\n");
        // A rival outside the namespace shows whether the class was found in it.
        let rival = "template <class T> struct Base {};\n";
        let project = Project::new(&[("base.h", &format!("{rival}{base}")), ("sum.h", USER)]);
        for paths in [&[][..], &["sum.h"]] {
            let found = findings(&project, paths);
            assert_eq!(found.len(), 1, "{earlier}\n{found:?}");
            assert_eq!(found[0]["fixes"][0]["edits"][0]["text"], "this->", "{earlier}");
        }
    }
}

#[test]
fn of_two_copies_of_a_library_each_header_sees_its_own() {
    let user = "template <class T> int size(T t) { return Traits<T>::Size(1); }\n";
    let project = Project::new(&[
        ("old/lib/traits.h", "template <class T> struct Traits { static int Size(int); };\n"),
        ("new/lib/traits.h", "template <class T> struct Traits { using Size = int; };\n"),
        ("old/lib/user.h", user),
        ("new/lib/user.h", user),
    ]);
    let found = findings(&project, &[]);
    let places: Vec<_> = found.iter().map(|found| (&found["path"], &found["codemod"])).collect();
    assert_eq!(places, [(&"new/lib/user.h".into(), &"typename-keyword".into())]);
    assert!(found[0]["fixes"].is_array());
}

/// The files with a finding, which must be the same when each is checked alone.
fn reported(files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new(files);
    // Enough that a run on all of them is no narrow one.
    (0..30).for_each(|number| project.write(format!("other{number}.cpp"), ""));
    let whole = findings(&project, &[]);
    for (path, _) in files {
        let own: Vec<_> = whole.iter().filter(|found| found["path"] == *path).cloned().collect();
        let is_site = |found: &Value| found["line"].is_number();
        assert!(findings(&project, &[path]).into_iter().filter(is_site).eq(own.into_iter().filter(is_site)), "{path}");
    }
    whole.iter().filter(|found| found["fixes"].is_array()).map(|found| found["path"].as_str().unwrap().into()).collect()
}

const GET: &str = "#define GET(x) x.get<0>()\n";
const CALL: &str = "template <class T> int f(T t) { return GET(t); }\n";

#[test]
fn an_include_goes_before_a_nearer_copy() {
    let user = format!("#include \"../a/detail/m.h\"\n{CALL}");
    let files = [("a/detail/m.h", GET), ("b/detail/m.h", "#define GET(x) x.value\n"), ("b/use.cpp", &user)];
    assert_eq!(reported(&files), ["a/detail/m.h"]);
}

#[test]
fn a_macro_of_a_source_is_judged_by_that_sources_calls() {
    let (source, paths): (_, Vec<_>) =
        (format!("{GET}{CALL}"), (10..50).map(|number| format!("{number}.cpp")).collect());
    let project = Project::new(&paths.iter().map(|path| (path.as_str(), source.as_str())).collect::<Vec<_>>());
    assert_eq!(findings(&project, &[]).iter().filter(|found| found["fixes"].is_array()).count(), paths.len());
}

#[test]
fn a_call_whose_name_is_split_is_found() {
    let user = format!("#include \"m.h\"\n{}", CALL.replace("GET", "GE\\\nT"));
    assert_eq!(reported(&[("m.h", GET), ("use.cpp", &user)]), ["m.h"]);
}

#[test]
fn a_file_that_is_refused_tells_the_same_to_every_run() {
    let deep = format!(
        "template <class T> struct Base {{ int count; }};\nint g() {{ return {}1{}; }}\n",
        "(".repeat(300),
        ")".repeat(300)
    );
    let user = "#include \"lib.h\"\ntemplate <class T> struct D : Base<T> { int f() { return count; } };\n";
    // A skim could read `Base`, but the file as a whole is skipped, so what it declares is unknown.
    assert!(reported(&[("lib.h", &deep), ("use.cpp", user)]).is_empty());
}

#[test]
fn a_typedef_does_not_hide_the_definition_of_its_class() {
    let user = "#include \"fwd.h\"\ntemplate <class T> struct B { int count; };\n\
                template <class T> struct D : B<T>, Foo { int f() { return count; } };\n";
    let files = [
        ("def.h", "struct Foo { int count; };\n"),
        ("fwd.h", "struct Foo;\ntypedef struct Foo Foo;\n"),
        ("use.h", user),
        ("main.cpp", "#include \"def.h\"\n#include \"use.h\"\n"),
    ];
    assert!(reported(&files).is_empty());
}

#[test]
fn a_long_braced_argument_is_no_block() {
    let long = "kNumberOfRowsInOneThreadblockTile, kNumberOfColumnsInOneThreadblockTile";
    let source = format!("template <class T> int g(T t) {{ return t.fetch<Shape<2>{{{long}}}>(); }}\n");
    assert_eq!(reported(&[("a.cpp", &source)]), ["a.cpp"]);
}

/// Each is in a file that could pass for C, or far from the template that it is compiled in.
#[test]
fn no_shortcut_for_plain_c_hides_a_template() {
    let project = Project::new(&[
        ("called.h", "#define INNER(p) p.get<1>(0)\n"),
        ("wrapper.h", "#include \"called.h\"\n#define OUTER(p) INNER(p)\n"),
        ("user.cpp", "#include \"wrapper.h\"\ntemplate <class P> void run(P p) { OUTER(p); }\n"),
        ("head.h", "#define HEAD template <class P>\n"),
        ("headed.h", "#include \"head.h\"\nHEAD void headed(P p) { p.get<2>(0); }\n"),
        ("piece.h", "void piece(P p) { p.get<3>(0); }\n"),
        ("whole.h", "template <class P> struct Whole {\n#include \"piece.h\"\n};\n"),
        ("lambda.h", "inline void generic() { call([](const auto& p) { p.get<4>(0); }); }\n"),
    ]);
    let found = findings(&project, &[]);
    assert_eq!(found, findings(&project, &["--ignore-triggers"]));
    let paths = Vec::from_iter(found.iter().map(|finding| finding["path"].as_str().unwrap()));
    assert_eq!(paths, ["called.h", "headed.h", "lambda.h", "piece.h"]);
}

/// Past some dozens of namesakes, and of names sought, tables take the place of searches.
#[test]
fn each_of_many_namesakes_gets_the_fix_of_one() {
    let one = |number: usize| {
        format!(
            "struct S{number} {{\n  int a;\n  ncclResult_t status;\n  void reset() {{\n    status = {{}};\n  }}\n}};\n"
        )
    };
    let mended = |count: usize| {
        let text = format!("#if WITH_NCCL\n#include <nccl.h>\n#endif\n{}", String::from_iter((0..count).map(one)));
        let project = Project::new(&[("a.h", &text)]);
        project.run(&["fix"]).exits(0);
        project.read("a.h")
    };
    let alone = mended(1);
    let (head, guarded) = alone.split_at(alone.find("struct").unwrap());
    let each = (0..120).map(|number| guarded.replace("S0", &format!("S{number}")));
    assert_eq!(mended(120), head.to_owned() + &String::from_iter(each));
}
