#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| cxxmend::fuzzing::pattern(text));
