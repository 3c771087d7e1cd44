#![no_main]

#[path = "../../firmware-protocol/tests/protocol/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| invariants::check(data));
