#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| roshambot::fuzzing::LOOPS(data));
