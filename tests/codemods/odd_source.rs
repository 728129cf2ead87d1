//! Source as people save it gives the same result as clean source, for every family of codemods.

use std::fs;
use std::sync::LazyLock;

use bstr::{BStr, ByteSlice};
use fastrand::Rng;

use crate::support::Project;
use crate::support::families::{HEADER, LIBRARY, SETTINGS};

const BOM: &str = "\u{feff}";

static FINDINGS: LazyLock<Vec<String>> = LazyLock::new(|| Project::with_header("all.h", HEADER).findings());
static FIXED: LazyLock<Vec<u8>> = LazyLock::new(|| fixed(HEADER.as_bytes()));

/// The header after a fix, which must leave no finding.
fn fixed(header: &[u8]) -> Vec<u8> {
    let project = Project::with_header("all.h", header);
    assert_eq!(project.findings(), *FINDINGS, "in:\n{}", header.as_bstr());
    project.run(&["fix"]).exits(0);
    project.run(&["check"]).exits(0);
    fs::read(project.path("all.h")).unwrap()
}

/// Saving and then fixing gives the same bytes as fixing and then saving.
#[track_caller]
fn commutes(save: impl Fn(&[u8]) -> Vec<u8>) {
    assert_eq!(BStr::new(&fixed(&save(HEADER.as_bytes()))), BStr::new(&save(&FIXED)));
}

/// What a compiler reads, without the spaces between tokens.
fn squeezed(text: &[u8]) -> String {
    let comments = regex::Regex::new(r"(?s)/\*.*?\*/|//[^\r\n]*").unwrap();
    comments.replace_all(&text.to_str_lossy().replace("\\\n", ""), "").split_whitespace().collect()
}

#[test]
fn the_header_has_work_for_every_family() {
    let codemods = [
        "guard-include",
        "fallback-typedef",
        "guard-field",
        "stub-function",
        "constructor-template-id",
        "typename-keyword",
        "dependent-base",
        "template-keyword",
        "stray-template-keyword",
        "host-device-macro",
        "guard-device-code",
    ];
    for name in codemods {
        assert!(FINDINGS.iter().any(|finding| finding.starts_with(&format!("\"{name}\""))), "{name}: {FINDINGS:#?}");
    }
}

#[test]
fn a_byte_order_mark() {
    commutes(|text| [BOM.as_bytes(), text].concat());
}

#[test]
fn crlf() {
    commutes(|text| text.replace("\n", "\r\n"));
}

#[test]
fn lone_cr() {
    commutes(|text| text.replace("\n", "\r"));
}

#[test]
fn no_final_newline() {
    commutes(|text| text.trim_ascii_end().to_vec());
}

#[test]
fn mixed_endings() {
    for first in 0..3 {
        // In this order, no blank line makes one CRLF of two endings.
        let endings = ["\n", "\r", "\r\n"].into_iter().cycle().skip(first);
        let header: String = HEADER.lines().zip(endings).flat_map(|(line, ending)| [line, ending]).collect();
        let result = fixed(header.as_bytes()).replace("\r\n", "\n").replace("\r", "\n");
        assert_eq!(result.as_bstr(), FIXED.as_bstr());
    }
}

#[test]
fn latin_1_comments() {
    commutes(|text| text.replace("NOTE", b"caf\xE9 \xA0\xFF\x85"));
}

/// The second byte of a character may be a backslash, a brace or a bracket.
#[test]
fn shift_jis_comments() {
    commutes(|text| text.replace("NOTE", b"\x83\x5C\x83\x7B\x83\x5B\x95\x5C\x8E\xA6"));
}

#[test]
fn tabs() {
    let indentation = regex::bytes::Regex::new(r"(?m)^(  )+").unwrap();
    let tabs = |spaces: &regex::bytes::Captures| b"\t".repeat(spaces[0].len() / 2);
    commutes(|text| indentation.replace_all(text, tabs).into_owned());
}

#[test]
fn form_feeds() {
    let header = HEADER.replace("\n\n", "\n\x0c\n").replace("#include", "\x0c#include").replace(" . ", "\x0c.\x0b");
    let result = fixed(header.as_bytes());
    assert_eq!(squeezed(&result), squeezed(&FIXED));
    assert_eq!(result.find_iter("\x0c").count(), header.matches('\x0c').count());
}

#[test]
fn comments_and_white_space_change_no_finding_and_no_token_of_the_fix() {
    let fillers = ["  ", "\t", "\n", "\n\n", " \\\n", " /* } > */ ", "/*\n#if ncclComm_t\n*/", " // a.f<1>(\" {\n"];
    for seed in 0..10 {
        let mut random = Rng::with_seed(seed);
        let mut header = String::new();
        for line in HEADER.replace("// NOTE", "").replace("/* NOTE */", "").split_inclusive('\n') {
            for piece in line.split_inclusive(' ') {
                header += piece;
                // Qualifiers that are apart get a macro each.
                if !line.starts_with('#') && piece != "__host__ " && random.u8(..3) == 0 {
                    header += fillers[random.usize(..fillers.len())];
                }
            }
        }
        assert_eq!(squeezed(&fixed(header.as_bytes())), squeezed(&FIXED), "seed {seed}:\n{header}");
    }
}

#[test]
fn capital_suffixes_and_odd_paths() {
    for folder in ["SRC", "a dir", "é中", "-dash", "it's [1]"] {
        let project = Project::new(&[("cxxmend.toml", SETTINGS), ("sdk/nccl.h", LIBRARY)]);
        project.write(format!("{folder}/all.HPP"), HEADER);
        project.write(format!("{folder} 2/MAIN.CPP"), format!("#include \"../{folder}/all.HPP\"\n"));
        project.write("KERNEL.CU", "__global__ void one(int* n) { *n = threadIdx.x; }\n");
        assert_eq!(project.findings(), *FINDINGS, "{folder}");
        project.run(&["fix"]).exits(0);
        assert_eq!(project.read(format!("{folder}/all.HPP")).as_bytes().as_bstr(), FIXED.as_bstr());
    }
}

#[test]
fn utf_16_is_named_and_left_alone() {
    let project = Project::with_header("all.h", HEADER);
    let encode = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let marked = format!("{BOM}{HEADER}");
    let files = [
        ("little.h", encode(&marked, u16::to_le_bytes)),
        ("big.h", encode(&marked, u16::to_be_bytes)),
        ("unmarked.h", encode(HEADER, u16::to_le_bytes)),
    ];
    files.iter().for_each(|(name, bytes)| project.write(name, bytes));
    let said = project.run(&["fix"]).exits(0).stderr;
    for (name, bytes) in files {
        assert!(said.lines().any(|line| line.contains(name) && line.contains("UTF-16")), "{name}: {said}");
        assert_eq!(fs::read(project.path(name)).unwrap(), bytes);
    }
    assert_eq!(project.read("all.h").as_bytes(), *FIXED);
}

#[test]
fn the_configuration_and_a_codemod_may_have_a_byte_order_mark_and_crlf() {
    let project = Project::with_header("all.h", HEADER);
    project.add_renaming("modern", "old_call", "", &[("new_call", "")]);
    for (path, bytes) in project.contents().into_iter().filter(|(path, _)| path.as_os_str() != "all.h") {
        project.write(path, [BOM.as_bytes(), &bytes.replace("\n", "\r\n")].concat());
    }
    project.write("calls.cpp", crate::support::calls::BROKEN);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("all.h").as_bytes(), *FIXED);
    assert_eq!(project.read("calls.cpp"), crate::support::calls::FIXED);
    project.run(&["list"]).exits(0).says("The library has dropped `old_call`.\n");
}

#[test]
fn backslash_newline_inside_a_token() {
    let words = "include nccl.h ncclWindow_t ncclUniqueId ncclGroupEnd struct template process total Item :: \
        __host__ __global__ blockIdx";
    let differs = |word: &&str| {
        let header = HEADER.replace(word, &format!("{}\\\n{}", &word[..word.len() / 2], &word[word.len() / 2..]));
        let project = Project::with_header("all.h", header);
        project.run(&["fix"]).code != Some(0) || squeezed(project.read("all.h").as_bytes()) != squeezed(&FIXED)
    };
    assert_eq!(words.split_whitespace().filter(differs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn backslash_newline_inside_the_name_in_a_directive() {
    let header = "#ifndef ALL_H\n#define ALL_H\n#if WITH_NCCL\n#define MULTI 1\n#endif\n\
        #if MULTI\n#include <nccl.h>\n#endif\n\
        #define API(tag) inline\n#define FLUSH() ncclGroupEnd()\n#define GONE ncclGroupEnd\n#undef GONE\n\
        struct Buffer {\n#ifdef MULTI\n  ncclUniqueId id;\n#endif\n  ncclComm_t comm;\n  int GONE;\n};\n\
        API(io) void flush() {\n  FLUSH();\n}\n#endif\n";
    let fixed = |header: &str| {
        let project = Project::with_header("all.h", header);
        let findings = project.findings();
        project.run(&["fix"]).exits(0);
        (findings, squeezed(project.read("all.h").as_bytes()))
    };
    let expected = fixed(header);
    assert_eq!(expected.0.len(), 2, "{expected:?}");
    let names = regex::Regex::new(r"#\w+ <?(\w+)").unwrap();
    for name in names.captures_iter(header).map(|found| found.get(1).unwrap()) {
        for at in [name.start() + 1, name.end()] {
            let split = format!("{}\\\n{}", &header[..at], &header[at..]);
            assert_eq!(fixed(&split), expected, "in:\n{split}");
        }
    }
}

#[test]
fn lone_cr_with_tabs() {
    commutes(|text| text.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t").replace("\n", "\r"));
}
