//! Seeded projects with leaks in random places. After each remedy the compiler must accept both builds, the build with
//! the library must get the same tokens, and the one without it must compute the same result.

use fastrand::Rng;

use crate::support::families::LIBRARY;
use crate::support::{Project, Ran};

/// `CXXMEND_SEEDS=200 cargo test --test codemods random_leaks` tries more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CXXMEND_SEEDS").map_or(5, |number| number.parse().unwrap())
}

/// The condition, its guard, and the compiler's arguments with the feature on and off.
const SWITCHES: [(&str, &str, &str, &str); 4] = [
    ("MULTI", "#if MULTI", "-DMULTI=1", "-DMULTI=0"),
    ("defined(MULTI)", "#ifdef MULTI", "-DMULTI", "-UMULTI"),
    ("!defined(SINGLE)", "#ifndef SINGLE", "-USINGLE", "-DSINGLE"),
    ("RANKS > 1", "#if RANKS > 1", "-DRANKS=8", "-DRANKS=1"),
];

/// Declarations for the header and the source, and a call that gives 0 if all is well.
#[derive(Default)]
struct Part {
    header: String,
    source: String,
    check: Option<String>,
}

struct Maker {
    random: Rng,
    guard: &'static str,
}

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// The items in one of the usual layouts.
    fn list(&mut self, items: impl IntoIterator<Item = String>) -> String {
        items.into_iter().collect::<Vec<_>>().join(self.pick(&[", ", ",\n      ", "\n      , ", ", /* next */ "]))
    }

    /// Fields of a struct with their values: numbers, with handles among them. Also gives how many are numbers.
    fn fields(&mut self) -> (Vec<(&'static str, String, String)>, usize) {
        let numbers = self.random.usize(1..4);
        let mut fields: Vec<_> = (1..=numbers).map(|n| ("int", format!("size{n}"), n.to_string())).collect();
        for n in 0..self.random.usize(1..3) {
            let handle = (self.pick(&["ncclComm_t", "ncclWindow_t"]), format!("handle{n}"), "nullptr".to_owned());
            fields.insert(self.random.usize(..=fields.len()), handle);
        }
        (fields, numbers)
    }

    /// A struct that holds handles, with a function that takes one or, if `main` needs it, makes one.
    fn holder(&mut self, id: usize, is_needed: bool) -> Part {
        let (fields, numbers) = self.fields();
        let gap = self.pick(&["\n  ", "\n\n  ", " ", "  // kept\n  "]);
        let mut members: Vec<String> = fields.iter().map(|(kind, name, _)| format!("{kind} {name};")).collect();
        if self.random.bool() {
            let parameters = self.list(fields.iter().map(|(kind, name, _)| format!("{kind} new_{name}")));
            let initialisers = self.list(fields.iter().map(|(_, name, _)| format!("{name}(new_{name})")));
            members.insert(0, format!("Holder{id}({parameters}) : {initialisers} {{}}"));
        }
        let mut uses = String::new();
        for (kind, name, _) in fields.iter().filter(|(kind, ..)| *kind != "int") {
            match self.random.u8(..5) {
                0 => uses += &format!("  it.{name} = nullptr;\n"),
                1 => uses += &format!("{}\n  if (it.{name}) return 1;\n#endif\n", self.guard),
                2 => members.push(format!("{kind} get_{name}() const {{ return {name}; }}")),
                3 => {
                    members.push(format!("void set_{name}({kind} to) {{ {name} = to; }}"));
                    uses += &format!("  it.set_{name}(nullptr);\n");
                }
                _ => {}
            }
        }
        let values = self.list(fields.iter().map(|(.., value)| value.clone()));
        let wrong: Vec<String> = (1..=numbers).map(|n| format!("it.size{n} != {n}")).collect();
        let test = format!("{uses}  return {};\n", wrong.join(" || "));
        let header = format!("struct Holder{id} {{\n  {}\n}};\n", members.join(gap));
        if is_needed {
            let assign = self.pick(&["", " = "]);
            let source = format!("int check{id}() {{\n  Holder{id} it{assign}{{{values}}};\n{test}}}\n");
            Part { header: format!("{header}int check{id}();\n"), source, check: Some(format!("check{id}()")) }
        } else {
            let source = format!("int check{id}(Holder{id}& it) {{\n{test}}}\n");
            Part { header: format!("{header}int check{id}(Holder{id}& it);\n"), source, check: None }
        }
    }

    /// A function that calls the library only if there are several ranks.
    fn caller(&mut self, id: usize) -> Part {
        let call = self.pick(&["ncclGroupEnd()", "END_GROUP()", "ranks += ncclGroupEnd()"]);
        let body = self.pick(&[
            "if (ranks > 1) {\n    CALL;\n  }",
            "if (ranks > 1) CALL;",
            "if (ranks == 1) return 0;\n  CALL;",
            "if (ranks == 1) {\n    ranks = 1;\n  } else\n    CALL;",
            "for (int peer = 1; peer < ranks; ++peer) { CALL; }",
            "switch (ranks) {\n  case 1: break;\n  default: CALL;\n  }",
        ]);
        let head = format!("int flush{id}(int ranks){}", self.pick(&["", " noexcept"]));
        let definition = format!("{head} {{\n  {}\n  return ranks - 1;\n}}\n", body.replace("CALL", call));
        let check = Some(format!("flush{id}(1)"));
        if self.random.bool() {
            Part { header: format!("inline {definition}"), check, ..Part::default() }
        } else {
            Part { header: format!("{head};\n"), source: definition, check }
        }
    }

    fn part(&mut self, id: usize, remedy: &str) -> Part {
        let is_needed = remedy != "guard-type" && self.random.u8(..4) > 0;
        match remedy {
            "stub-function" => self.caller(id),
            "" if self.random.bool() => self.caller(id),
            _ => self.holder(id, is_needed),
        }
    }
}

/// Headers that include each other in a chain, with one source for all their definitions.
fn project(seed: u64, remedy: &str, condition: &str, guard: &'static str) -> Project {
    let mut maker = Maker { random: Rng::with_seed(seed), guard };
    let settings = format!("exclude = [\"sdk\"]\n[[feature]]\nname = \"nccl\"\ncondition = \"{condition}\"\n");
    let project = Project::new(&[("sdk/nccl.h", LIBRARY), ("cxxmend.toml", &settings)]);
    let ending = maker.pick(&["\n", "\r\n"]);
    let write = |path: &str, text: String| project.write(path, text.replace('\n', ending));
    let include = maker.pick(&["#include <nccl.h>\n", "GUARD\n#include <nccl.h>\n#endif\n"]).replace("GUARD", guard);
    let mut above = format!("{include}\n#define END_GROUP() ncclGroupEnd()\n");
    let (mut sources, mut checks) = (String::new(), vec!["0".to_owned()]);
    for id in 0..maker.random.usize(2..6) {
        let part = maker.part(id, remedy);
        let (open, close, scope) = maker.pick(&[("", "", ""), ("namespace app {\n", "}\n", "app::")]);
        write(&format!("part{id}.h"), format!("#pragma once\n{above}\n{open}{}{close}", part.header));
        above = format!("#include \"part{id}.h\"\n");
        sources += &format!("\n{open}{}{close}", part.source);
        checks.extend(part.check.map(|check| format!("{scope}{check}")));
    }
    write("parts.cpp", format!("{above}{sources}"));
    write("main.cpp", format!("{above}\nint main() {{ return {}; }}\n", checks.join(" + ")));
    project
}

/// An empty name stands for a plain run.
fn mends(remedy: &str) {
    for seed in seeds() {
        let (condition, guard, on, off) = SWITCHES[usize::try_from(seed).unwrap() % SWITCHES.len()];
        let project = project(seed, remedy, condition, guard);
        let compile = |arguments: &[&str]| {
            Ran::of(project.command("c++").args(["-std=c++17", "main.cpp", "parts.cpp"]).args(arguments), b"")
        };
        let tokens = || compile(&[on, "-Isdk", "-E", "-P"]).exits(0).stdout.split_whitespace().collect::<String>();
        let require = |ran: Ran, code: i32| {
            let files = project.contents().into_iter().filter(|(path, _)| !path.starts_with("sdk"));
            let tree: String = files
                .map(|(path, text)| format!("-- {}\n{}", path.display(), String::from_utf8_lossy(&text)))
                .collect();
            assert!(ran.code == Some(code), "seed {seed}: {:?}\n{}{}\n{tree}", ran.code, ran.stdout, ran.stderr);
        };
        let before = tokens();
        require(compile(&[off, "-fsyntax-only"]), 1);

        let only = format!("--only=guard-include,{remedy}");
        let arguments = if remedy.is_empty() { &["fix"][..] } else { &["fix", &only] };
        require(project.run(arguments), 0);
        require(project.run(&["check"]), 0);
        assert!(tokens() == before, "seed {seed}: the build with the library sees a change");
        require(compile(&[on, "-Isdk", "-fsyntax-only"]), 0);
        let program = project.beside("program.exe");
        require(compile(&[off, "-o", program.to_str().unwrap()]), 0);
        require(Ran::of(&mut project.command(program), b""), 0);
    }
}

#[test]
fn with_fallback_typedef() {
    mends("fallback-typedef");
}

#[test]
fn with_guard_field() {
    mends("guard-field");
}

#[test]
fn with_guard_type() {
    mends("guard-type");
}

#[test]
fn with_stub_function() {
    mends("stub-function");
}

#[test]
fn with_the_remedies_that_a_plain_run_chooses() {
    mends("");
}
