//! The conditions under which a dependency is switched off.

use crate::support::Project;

#[test]
fn a_condition_that_cannot_be_calculated_is_known_by_its_spelling() {
    let conditions = [
        ("ENABLED(NCCL)", "!ENABLED( NCCL )"),
        ("FLAGS & 4", "!(FLAGS&4)"),
        ("BACKEND == BACKEND_NCCL", "BACKEND != BACKEND_NCCL"),
        ("A + B > 1", "A + B <= 1"),
        ("GPU && HAS(nccl)", "!GPU || !HAS(nccl)"),
    ];
    for (condition, opposite) in conditions {
        let guarded = format!(
            "#if {condition}\n#include <nccl.h>\n#define MULTI 1\n#endif\nstruct Box {{\n\
             #if {opposite}\n  int none;\n#else\n  ncclComm_t comm;\n#endif\n#if MULTI\n  ncclComm_t other;\n#endif\n"
        );
        for settings in [String::new(), format!("[[feature]]\nname = \"nccl\"\ncondition = \"{condition}\"\n")] {
            let header = format!("{guarded}  ncclUniqueId id;\n}};\n");
            let project =
                Project::new(&[("cxxmend.toml", &settings), ("a.h", &header), ("a.cpp", "#include \"a.h\"\n")]);
            project.run(&["fix"]).exits(0);
            assert_eq!(project.read("a.h"), format!("{guarded}#if {condition}\n  ncclUniqueId id;\n#endif\n}};\n"));
        }
    }
}

#[test]
fn no_condition_is_inferred_from_a_guard_that_cannot_be_read() {
    let header = format!("#if {}USE_NCCL\n#include <nccl.h>\n#endif\n", "!".repeat(1000));
    Project::new(&[("a.h", &header)]).run(&["check"]).exits(0);
}
