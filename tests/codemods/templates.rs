//! The template codemods on code that packs many of the language's rules into one file.

use regex::Regex;

use crate::support::{Project, Ran};

const CODEMODS: &str = "template-keyword,stray-template-keyword,typename-keyword,dependent-base";
const EVERY_KEYWORD: &str = include_str!("templates/every_keyword.cpp");
const FALSE_ALARMS: &str = include_str!("templates/false_alarms.cpp");
const MODERN: &str = include_str!("templates/modern.cpp");

/// Each keyword as a pattern, and what is left of a match without it.
const THIS: (&str, &str) = (r"this->(?:template )?([^g]|go)", "$1");
const TEMPLATE: (&str, &str) = (r"(\.|->|::)template ", "$1");
const TYPENAME: (&str, &str) = (r"typename (\w+(?:::|<|\())", "$1");

fn comes_back(keywords: &[(&str, &str)]) {
    let strip = |text: String, (pattern, rest): &(&str, &str)| {
        Regex::new(pattern).unwrap().replace_all(&text, *rest).into_owned()
    };
    let stripped = keywords.iter().fold(EVERY_KEYWORD.to_owned(), strip);
    assert!(stripped.len() + 50 < EVERY_KEYWORD.len());
    let project = Project::new(&[("a.cpp", &stripped)]);
    project.run(&["fix", "--only", CODEMODS]).exits(0);
    assert_eq!(project.read("a.cpp"), EVERY_KEYWORD);
}

#[test]
fn template_comes_back() {
    comes_back(&[TEMPLATE]);
}

#[test]
fn typename_comes_back() {
    comes_back(&[TYPENAME]);
}

#[test]
fn this_comes_back() {
    comes_back(&[THIS]);
}

#[test]
fn all_three_come_back_together() {
    comes_back(&[THIS, TEMPLATE, TYPENAME]);
}

#[test]
fn valid_code_gets_no_finding() {
    for source in [EVERY_KEYWORD, FALSE_ALARMS] {
        let project = Project::new(&[("a.cpp", source)]);
        Ran::of(project.command("c++").args(["-std=c++17", "-w", "-fsyntax-only", "a.cpp"]), b"").exits(0);
        project.run(&["check", "--only", CODEMODS]).exits(0);
        project.run(&["check", "--only", CODEMODS, "--ignore-triggers"]).exits(0);
    }
}

#[test]
fn triggers_hide_no_site_that_cannot_be_judged() {
    for source in [EVERY_KEYWORD, FALSE_ALARMS, &MODERN.replace('@', "")] {
        let project = Project::new(&[("a.cpp", source)]);
        let report = |options: &[&str]| project.run(&[&["check", "--format=json"], options].concat()).json();
        assert_eq!(report(&[]), report(&["--ignore-triggers"]));
    }
}

#[test]
fn a_member_function_that_a_number_hides_is_reached_through_this() {
    let source = "template <class T> struct Grid {\n  int rows() const;\n  int area() const { const int rows = rows(); return rows; }\n};\n";
    let project = Project::new(&[("a.cpp", source)]);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), source.replace("= rows()", "= this->rows()"));
}

#[test]
fn a_log_settles_names_that_come_from_outside_the_project() {
    let source = "#include <sdk.h>\ntemplate <class T> struct Job : sdk::Base<T> {\n  int size() { return count; }\n  int first(T t) { SDK_BIND(item, t); return item.get<int>(); }\n};\n";
    let project = Project::new(&[("a.cpp", source)]);
    project.run(&["check"]).exits(0).says("could not be judged");
    let log = "a.cpp:3:23: error: use of undeclared identifier 'count'\n\
               a.cpp:4:51: error: use 'template' keyword to treat 'get' as a dependent template name\n";
    project.run_with_input(&["fix", "--from-log", "-"], log.as_bytes()).exits(0);
    assert_eq!(project.read("a.cpp"), source.replace("count", "this->count").replace("item.get", "item.template get"));
}

#[test]
fn a_long_chain_of_calls_is_followed_to_its_start() {
    let source = format!("template <class T> int last(T t) {{ return t{}.get<int>(); }}\n", ".next()".repeat(40));
    let project = Project::new(&[("a.cpp", &source)]);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), source.replace(".get", ".template get"));
}

#[test]
fn namespaces_that_macros_double_or_arms_leave_open_do_not_stop_the_run() {
    let doubling: String = (1..=60).map(|level| format!("#define OPEN{level} OPEN{0} OPEN{0}\n", level - 1)).collect();
    let project = Project::new(&[
        ("doubled.h", &format!("#define OPEN0 namespace a {{\n{doubling}OPEN60\n")),
        ("open.h", &"#if A\n#else\nnamespace {\n#endif\n".repeat(7000)),
        ("a.cpp", "template <class T> int first(T t) { return t.get<int>(); }\n"),
    ]);
    project.run(&["fix"]).says("open.h").says("256 levels");
    assert!(project.read("a.cpp").contains("t.template get"));
}

#[test]
fn using_enum_hides_the_members_of_a_dependent_base() {
    let source = "namespace io { enum class State { idle, done }; }\n\
        template <class T> struct Task { int done; };\n\
        template <class T> struct InClass : Task<T> { using enum io::State; auto last() { return done; } };\n\
        template <class T> struct InBody : Task<T> {\n\
          auto last() { using enum io::State; return done; }\n\
          int count() { return done + 1; }\n\
        };\n\
        namespace app { using enum io::State; template <class T> struct Job : Task<T> { auto last() { return done; } }; }\n";
    let project = Project::new(&[("a.cpp", source)]);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), source.replace("done + 1", "this->done + 1"));
}

#[test]
fn modern_code_gets_only_the_keywords_that_it_needs() {
    let (_, marked) = MODERN.split_once('\n').unwrap();
    let (valid, stripped) = (marked.replace('@', ""), marked.split('@').step_by(2).collect::<String>());
    let project = Project::new(&[("a.cpp", &valid)]);
    Ran::of(project.command("c++").args(["-std=c++20", "-w", "-fsyntax-only", "a.cpp"]), b"").exits(0);
    project.run(&["check", "--ignore-triggers"]).exits(0);
    project.write("a.cpp", stripped);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.cpp"), valid);
}

#[test]
fn an_explicit_object_is_a_parameter() {
    let source = "template <class T> struct Node { Node* self; };\n\
        template <class T> struct List : Node<T> { int n; int size(this List& self) { return self.n; } };\n";
    Project::new(&[("a.cpp", source)]).run(&["check"]).exits(0);
}

#[test]
fn the_standard_templates_have_the_members_that_the_table_lists() {
    let table: toml::Table = include_str!("../../data/standard-bases.toml").parse().unwrap();
    let headers = "array atomic deque fstream iterator list map memory optional queue set sstream stack string \
        string_view unordered_map unordered_set vector";
    let mut source: String = headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
    for (number, family) in table["base"].as_array().unwrap().iter().enumerate() {
        let words = |key| family.get(key).map_or("", |list| list.as_str().unwrap()).split_whitespace();
        for template in words("templates") {
            let arguments = match template {
                "array" => "int, 1",
                "iterator" => "std::input_iterator_tag, int",
                "iterator_traits" => "std::vector<int>::iterator",
                _ if template == "pair" || template.ends_with("map") => "int, int",
                _ => "char",
            };
            let base = format!("std::{template}<{arguments}>");
            source += &format!("struct {template}{number} : {base} {{\n");
            source.extend(words("functions").chain(words("fields")).map(|name| format!("using {base}::{name};\n")));
            source.extend(words("types").map(|name| format!("typedef {base}::{name} the_{name};\n")));
            source += "};\n";
        }
    }
    let project = Project::new(&[("a.cpp", &source)]);
    Ran::of(project.command("c++").args(["-std=c++17", "-w", "-fsyntax-only", "a.cpp"]), b"").exits(0);
}
