#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| cxxmend::fuzzing::log(bytes));
